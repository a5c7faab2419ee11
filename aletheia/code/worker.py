"""The questions that a worker process answers about one source file.

Each takes a language's name and the source, and returns JSON data. `Symbols` caches the answer
under the function's name. Only a worker may import a language's module, which loads tree-sitter.
"""

from __future__ import annotations

from functools import cache, lru_cache
from importlib import import_module
from typing import Any, cast

from aletheia.code.declaration import as_rows
from aletheia.code.facts import as_table
from aletheia.code.languages import ParsedFile, ParsedProgram


@lru_cache(maxsize=1)  # the questions about one file come one after another
def read(language: str, source: bytes) -> ParsedFile:
    parsed: ParsedFile = import_module(f"aletheia.code.languages.{language}").read(source)
    return parsed


@cache
def prepare(language: str) -> None:
    """Do the work that is needed once for a language, so that it can go untimed."""
    read(language, b"")


def outline(language: str, source: bytes) -> list[list[Any]]:
    """Return a row for each declaration."""
    return as_rows(read(language, source).outline())


def details(language: str, source: bytes) -> dict[str, Any]:
    """Return the fingerprint of each declaration, and where the comments are."""
    return vars(read(language, source).details())


def statements(language: str, source: bytes) -> list[list[Any]]:
    """Return a row for each statement."""
    return read(language, source).statement_rows()


def facts(language: str, source: bytes) -> dict[str, Any]:
    """Return a table of what the code does."""
    return as_table(read(language, source).facts())


def bindings(language: str, source: bytes) -> dict[str, Any]:
    """Return a table of what the code defines, refers to and imports."""
    return cast(ParsedProgram, read(language, source)).bindings()
