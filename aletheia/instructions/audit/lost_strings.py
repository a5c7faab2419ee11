"""Flags, routes, settings' keys and the like that were strings in the code, and are no more."""

from __future__ import annotations

import re
from collections.abc import Iterator

from aletheia.instructions.audit.losses import report_of
from aletheia.instructions.audit.lost_declarations import LostDeclarations
from aletheia.instructions.audit.references import FENCE, SPAN, Reference
from aletheia.instructions.audit.reports import NAME, StaleReference
from aletheia.instructions.audit.sentences import is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, spellings

# A bare `a-b` is left out: it may be a program that has moved to another repository.
_FLAG_OR_EVENT = re.compile(r"(?:--|(?=.*:))([a-z]{2,}(?:[-:][a-z]{2,})+)")
_ROUTE = re.compile(r"/(?:[\w:-]+/)*([a-z][a-z_-]{3,})")
_DATA_FILE = re.compile(r"(?:~|\$\w+)/.*/(\w[\w-]*\.[a-z]{2,7})")
_KEY = re.compile(r"([a-z]+(?:[_-][a-z]+|[A-Z][a-z]+)+)")
_SETTINGS = ("toml", "yaml", "yml", "json", "jsonc", "ini")
_METHOD = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE)[ `|]+$")


def unused_strings(references: list[Reference], today: WorkTreeIndex) -> dict[Reference, str]:
    """Return the string that each reference stands for, where no code or path has it today."""
    strings = {}
    for reference in references:
        string = _string_in(reference)
        if not string or is_placeholder(string) or not reference.is_firm:
            continue
        if not _is_there(string, today):
            strings[reference] = string
    return strings


def lost_strings(
    strings: dict[Reference, str], history: LostDeclarations
) -> Iterator[StaleReference]:
    """Yield a report for each of them that old code had."""
    for reference, string in strings.items():
        if history.was_quoted(string):
            yield report_of(reference, NAME, string, "is no longer in the code")


def _string_in(reference: Reference) -> str | None:
    if reference.style in (SPAN, FENCE) and _METHOD.search(reference.before):
        match = _ROUTE.fullmatch(reference.text)
    elif _is_a_key(reference):
        match = _KEY.fullmatch(reference.text)
    elif reference.fills_its_span:
        match = _FLAG_OR_EVENT.fullmatch(reference.text) or _DATA_FILE.fullmatch(reference.text)
    else:
        match = _DATA_FILE.fullmatch(reference.text)
    return match[1] if match else None


def _is_a_key(reference: Reference) -> bool:
    """Return whether a block of settings gives it a plain value."""
    if reference.sentence.passage.language not in _SETTINGS or reference.before.strip(' "'):
        return False
    return bool(re.match(r'"? *[=:] *[^\s{]', reference.after))


def _is_there(string: str, today: WorkTreeIndex) -> bool:
    if today.uses(string) or any(string in path for path in today.files):
        return True
    if "." in string:
        return False
    return any(map(today.uses, spellings(string.removeprefix("no-").replace(":", "-"))))
