"""The facts of a whole source."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from aletheia.code.chunks import Chunker, Span
from aletheia.code.facts import Fact
from aletheia.code.parsing.facts.collector import FactCollector, Noted
from aletheia.code.parsing.facts.lowering import Lowering
from aletheia.code.parsing.facts.terms import Term
from aletheia.code.parsing.layout import LineIndex
from aletheia.code.parsing.nodes import parse
from aletheia.code.parsing.syntax import Syntax

_DEFINE = re.compile(rb"(\s*#\s*define\s+)(\w+)(\([^)]*\))?")
_BEFORE_MACRO = b"void f(){"


def read_facts(
    syntax: Syntax, source: bytes, root: Node, comments: list[Span], chunker: Chunker | None
) -> list[Fact]:
    lowered = Lowering(syntax, source, {start for start, _ in comments}).lower(root, is_lazy=True)
    return facts_of([lowered, *_macros(syntax, source)], syntax, source, chunker)


def facts_of(
    terms: list[Term], syntax: Syntax, source: bytes, chunker: Chunker | None = None
) -> list[Fact]:
    """Return the facts in source order, the outer before the inner."""
    return _placed(FactCollector(syntax, source, chunker).run(Term("code", "", terms)), source)


def _macros(syntax: Syntax, source: bytes) -> Iterator[Term]:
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
        lowered = Lowering(syntax, code, set()).lower(parse(syntax.grammar, code))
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
    line_at = LineIndex(source).line_at
    facts = []
    for note in sorted(dict.fromkeys(noted), key=lambda note: (note.start, -note.end)):
        first_line = line_at(note.start)
        last_line = line_at(max(note.start, note.end - 1))
        said = (note.verb, note.name, note.value, note.target, note.operator, note.position)
        place = (first_line, last_line, note.start, note.end, note.nested, note.scope)
        facts.append(Fact(*said, *place))
    return facts
