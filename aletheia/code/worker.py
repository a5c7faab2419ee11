"""The questions that a worker process answers about one source file.

Each takes a language's name and the source, and returns JSON data. `Symbols` caches the answers.
Only a worker may import a language's module, which loads tree-sitter.
"""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Protocol, cast

from aletheia.code.chunks import Chunker, Row, Span
from aletheia.code.declaration import Declaration

if TYPE_CHECKING:
    from aletheia.code.parsing.parsed_code import ParsedCode


class ParsedFile(Protocol):
    """What a language makes of one source, which is UTF-8 with LF line ends and no BOM."""

    def outline(self) -> list[Declaration]:
        """Return what the source declares, in order, a type before its members."""

    def fingerprints(self, name: str = "") -> dict[str, str]:
        """Return the fingerprint of each name that is declared, or at least of this one."""

    def comments(self) -> list[Span]:
        """Return where the comments and docstrings are, in order."""

    def statement_rows(self) -> list[list[Any]]:
        """Return the fields of each statement, in source order."""

    def fact_rows(self) -> list[Row]:
        """Return the fields of each fact, in source order."""


# The questions that are answered in chunks: how to get the rows, and which bytes a row is about.
_ROWS: dict[str, Callable[..., list[Row]]] = {
    "outline": lambda parsed, *chunker: parsed.outline(*chunker),
    "statements": lambda parsed, *chunker: parsed.statement_rows(*chunker),
    "facts": lambda parsed, *chunker: parsed.fact_rows(*chunker),
}
_SPAN_OF = {"outline": itemgetter(4, 5), "statements": itemgetter(2, 3), "facts": itemgetter(8, 9)}
_MOST_BYTES_KEPT = 150_000  # of source, whose trees take some thirty times as much

_kept: dict[tuple[str, bytes], ParsedFile] = {}  # oldest first


def read(language: str, source: bytes) -> ParsedFile:
    """Return the parsed file. The latest are kept, as questions go back and forth between files."""
    parsed = _kept.pop((language, source), None) or _parsed(language, source)
    while _kept and len(source) + sum(len(each) for _, each in _kept) > _MOST_BYTES_KEPT:
        del _kept[next(iter(_kept))]
    _kept[language, source] = parsed
    return parsed


def _parsed(language: str, source: bytes) -> ParsedFile:
    from aletheia.code.parsing.parsed_code import ParsedCode

    module = import_module(f"aletheia.code.languages.{language}")
    if hasattr(module, "read"):
        return cast(ParsedFile, module.read(source))
    return ParsedCode(module.SYNTAX, source)


@cache
def prepare(language: str) -> None:
    """Do the work that is needed once for a language, so that it can go untimed."""
    read(language, b"").outline()


def outline(language: str, source: bytes) -> list[Declaration]:
    return read(language, source).outline()


def fingerprints(language: str, source: bytes, name: str) -> list[tuple[str, str]]:
    return list(read(language, source).fingerprints(name).items())


def comments(language: str, source: bytes) -> list[Span]:
    return read(language, source).comments()


def binding_chunks(language: str, source: bytes) -> dict[str, Any]:
    return cast("ParsedCode", read(language, source)).binding_chunks()


def first_pass(language: str, source: bytes, question: str) -> Sequence[Row | dict[str, Any]]:
    """Return the rows that answer a question, with chunks in the place of most of them."""
    from aletheia.code.parsing.parsed_code import ParsedCode

    parsed = read(language, source)
    # The recovery from an error looks at the whole file, and so does a component's markup.
    if type(parsed) is not ParsedCode or parsed.tree.root.has_error:
        return _ROWS[question](parsed)
    chunker = Chunker()
    rows = _ROWS[question](parsed, chunker)
    return chunker.rows_and_chunks(rows, _SPAN_OF[question], source, parsed.surroundings)


def second_pass(language: str, source: bytes, question: str, spans: list[Span]) -> list[Any]:
    """Return the rows of the chunks with these spans."""
    if question == "bindings":
        return cast("ParsedCode", read(language, source)).bindings(spans)
    chunker = Chunker(spans)
    rows = _ROWS[question](read(language, source), chunker)
    return chunker.rows_by_chunk(rows, _SPAN_OF[question])
