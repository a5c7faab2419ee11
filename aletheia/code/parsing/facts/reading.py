"""The facts of a whole source."""

import re
from collections.abc import Iterator

from aletheia.code.chunks import Chunker
from aletheia.code.facts import Fact
from aletheia.code.parsing.facts.collector import FactCollector
from aletheia.code.parsing.facts.lowering import Lowering
from aletheia.code.parsing.facts.terms import Term
from aletheia.code.parsing.nodes import parse
from aletheia.code.parsing.syntax import Syntax
from aletheia.code.parsing.tree import SourceTree

_DEFINE = re.compile(rb"(\s*#\s*define\s+)(\w+)(\([^)]*\))?")
_BEFORE_MACRO = b"void f(){"


def read_facts(tree: SourceTree, chunker: Chunker | None) -> list[Fact]:
    syntax, source = tree.syntax, tree.source
    lowered = Lowering(syntax, source, tree.comment_starts).lower(tree.root, is_lazy=True)
    terms = [lowered, *_macros(syntax, source)]
    return FactCollector(syntax, source, tree.lines, chunker).run(terms)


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
        distance = start - len(_BEFORE_MACRO)
        for term in set(lowered.walk()):
            term.start, term.end = term.start + distance, min(term.end + distance, end)
        for function in lowered.parts:
            yield from (part for part in function.parts if part.kind == "block")
