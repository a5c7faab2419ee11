"""The facts of a whole source."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from tree_sitter import Parser

from aletheia.code.facts import Fact
from aletheia.code.parsing.extract import load
from aletheia.code.parsing.facts.dialects import DIALECTS, Dialect
from aletheia.code.parsing.facts.lowering import Lowering
from aletheia.code.parsing.facts.makefile import makefile_terms
from aletheia.code.parsing.facts.term import Term
from aletheia.code.parsing.facts.walk import Noted, Walk
from aletheia.code.parsing.syntax import Syntax
from aletheia.code.parsing.walk import DeclarationReader

_DEFINE = re.compile(rb"(\s*#\s*define\s+)(\w+)(\([^)]*\))?")
_BEFORE_MACRO = b"void f(){"


def read_facts(language_name: str, source: bytes) -> list[Fact]:
    """Return the facts in source order, the outer before the inner."""
    if language_name == "make":
        dialect, terms = DIALECTS["bash"], list(makefile_terms(source))
    else:
        dialect = DIALECTS[language_name]
        terms = list(_terms(language_name, dialect, source))
    noted = Walk(dialect, len(source)).run(Term("code", "", terms))
    return _placed(noted, source)


def _terms(language_name: str, dialect: Dialect, source: bytes) -> Iterator[Term]:
    syntax, parser = load(language_name)
    root = DeclarationReader(syntax, parser, source).parse()
    comments = set(syntax.comments(root, source))
    yield Lowering(dialect, source, {start for start, _ in comments}).lower(root)
    yield from _macros(syntax, parser, dialect, source)


def _macros(syntax: Syntax, parser: Parser, dialect: Dialect, source: bytes) -> Iterator[Term]:
    """Yield each `#define`, read as an assignment or as the body of a function."""
    for macro in syntax.masked_declarations(source) if syntax.masked_declarations else ():
        start, end = macro.declaration.start_byte, macro.declaration.end_byte
        head = _DEFINE.match(source, start, end)
        if head is None or head.end() == end:
            continue
        opening = b" " * len(head[1]) + head[2] + b"="
        if head[3]:
            opening = b" " * (len(head[0]) + 1)
        body = source[head.end() + 1 : end].replace(b"\\\n", b" \n")
        code = _BEFORE_MACRO + opening + body + b"\n;}"
        lowered = Lowering(dialect, code, set()).lower(parser.parse(code).root_node)
        _move(lowered, start - len(_BEFORE_MACRO), end)
        for function in lowered.parts:
            yield from (part for part in function.parts if part.kind == "block")


def _move(root: Term, distance: int, limit: int) -> None:
    pending, moved = [root], set()
    while pending:
        term = pending.pop()
        if term not in moved:
            moved.add(term)
            term.start, term.end = term.start + distance, min(term.end + distance, limit)
            pending += term.parts


def _placed(noted: list[Noted], source: bytes) -> list[Fact]:
    line_starts = [0, *(match.end() for match in re.finditer(b"\n", source))]
    facts = []
    for note in sorted(dict.fromkeys(noted), key=lambda note: (note.start, -note.end)):
        first_line = bisect_right(line_starts, note.start)
        last_line = bisect_right(line_starts, max(note.start, note.end - 1))
        said = (note.verb, note.name, note.value, note.target, note.operator, note.position)
        place = (first_line, last_line, note.start, note.end, note.nested, note.scope)
        facts.append(Fact(*said, *place))
    return facts
