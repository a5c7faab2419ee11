"""Manifests and schemas: files that name things, but have no code to cut into statements.

Each format is a module here whose `read` returns a file's entries and comments. All else is derived
from those, in the same way for every format.
"""

from __future__ import annotations

import re
from importlib import import_module
from typing import Any

from aletheia.code.declaration import Declaration, Details
from aletheia.code.facts import Fact, quote
from aletheia.code.parsing.facts import literals
from aletheia.code.parsing.fingerprint import fingerprints
from aletheia.code.parsing.formats.entries import Entry, Reading
from aletheia.code.parsing.layout import Rows
from aletheia.code.parsing.preprocessor import hide
from aletheia.code.parsing.syntax import Located, Syntax
from aletheia.code.statement import line_rows

_TOKEN = rb"""(?:"[^"\n]*"|'[^'\n]*'|\w+|[^\s\\,;])"""


def prepare(language_name: str) -> None:
    _read(language_name, b"")


def outline(language_name: str, source: bytes) -> list[Declaration]:
    rows = Rows(source)
    return [_declaration(entry, rows) for entry in _read(language_name, source).entries]


def details(language_name: str, source: bytes) -> Details:
    entries, comments = _read(language_name, source)
    code, rows = hide(source, comments), Rows(source)
    located = [
        Located(_declaration(entry, rows), re.findall(_TOKEN, code[entry.start : entry.end]))
        for entry in entries
    ]
    return Details(fingerprints(Syntax(language_name, {}), located, source), sorted(comments))


def statement_rows(language_name: str, source: bytes) -> list[list[Any]]:
    """Return a row for each line. A comma at its end does not count, as the next may be new."""
    code = hide(source, _read(language_name, source).comments)
    return line_rows(re.sub(rb"(?m),(?=[ \t]*$)", b" ", code))


def facts(language_name: str, source: bytes) -> list[Fact]:
    """Return what each entry that has a value sets."""
    rows = Rows(source)
    settings = []
    for entry in _read(language_name, source).entries:
        if entry.value:
            declared = _declaration(entry, rows)
            place = (declared.start, declared.end, entry.start, entry.end)
            # With a dot it is more often a version than a number, and 1.20 is not 1.2.
            value = quote(entry.value) if "." in entry.value else literals.word(entry.value).text
            settings.append(Fact("sets", entry.name, value, "", "", 0, *place))
            if "." in entry.value:  # so that "Go 1.24" is found in 1.24.3
                settings.append(Fact("says", "", value, "", "", 0, *place))
            if entry.default:
                default = literals.word(entry.default).text
                settings.append(Fact("default", entry.name, default, "", "", 0, *place))
    return settings


def _read(language_name: str, source: bytes) -> Reading:
    entries, comments = import_module(f"{__name__}.{language_name}").read(source)
    named = [entry._replace(name=entry.name.replace("::", ".")) for entry in entries if entry.name]
    return Reading(sorted(named, key=lambda entry: (entry.start, -entry.end)), comments)


def _declaration(entry: Entry, rows: Rows) -> Declaration:
    lines = rows.line_at(entry.start), rows.line_at(entry.end - 1)
    return Declaration(entry.name, entry.kind, *lines, entry.start, entry.end)
