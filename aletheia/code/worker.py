"""The questions that a worker process answers about one source file.

Each takes a language's name and the source, and returns JSON data. `Symbols` caches the answer
under the function's name. The parser is imported inside, since only a worker may load it.
"""

from __future__ import annotations

from typing import Any, Protocol

from aletheia.code.declaration import Declaration, Details, as_rows
from aletheia.code.languages import COMPONENTS, FORMATS, Language


class SourceReader(Protocol):
    """A module that reads one group of languages."""

    def prepare(self, language: str, /) -> None: ...

    def outline(self, language: str, source: bytes, /) -> list[Declaration]: ...

    def details(self, language: str, source: bytes, /) -> Details: ...

    def statement_rows(self, language: str, source: bytes, /) -> list[list[Any]]: ...


def prepare(language: str) -> None:
    """Do the work that is needed once for a language, so that it can go untimed."""
    _reader_of(language).prepare(language)


def outline(language: str, source: bytes) -> list[list[Any]]:
    """Return a row for each declaration."""
    return as_rows(_reader_of(language).outline(language, source))


def details(language: str, source: bytes) -> dict[str, Any]:
    """Return the fingerprint of each declaration, and where the comments are."""
    return vars(_reader_of(language).details(language, source))


def statements(language: str, source: bytes) -> list[list[Any]]:
    """Return a row for each statement."""
    return _reader_of(language).statement_rows(language, source)


def facts(language: str, source: bytes) -> dict[str, Any]:
    """Return a table of what the code does."""
    from aletheia.code.facts import as_table
    from aletheia.code.parsing import components, formats
    from aletheia.code.parsing.facts.reading import read_facts

    if _is_among(COMPONENTS, language):
        return as_table(components.facts(source))
    read = formats.facts if _is_among(FORMATS, language) else read_facts
    return as_table(read(language, source))


def _reader_of(language: str) -> SourceReader:
    if _is_among(FORMATS, language):
        from aletheia.code.parsing import formats

        return formats
    if _is_among(COMPONENTS, language):
        from aletheia.code.parsing import components

        return components
    from aletheia.code.parsing import extract

    return extract


def _is_among(group: tuple[Language, ...], name: str) -> bool:
    return any(language.name == name for language in group)
