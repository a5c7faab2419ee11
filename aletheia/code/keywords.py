"""Finding declarations in a language with no grammar here: a declaring keyword, then a name."""

import re

from aletheia.code.declaration import Declaration
from aletheia.code.notebook import code_cells, is_notebook

_FUNCTIONS = "function|func|fun|fn|defp|defn|defun|defmacro|def|sub|procedure|proc|subroutine|rpc"
_TYPES = (
    "class|struct|interface|enum|trait|typedef|type|defmodule|module|record|object|protocol|union"
    "|message|service|contract|table|view|mixin|macro"
)
_VALUES = "const|var|let|val"
_MODIFIERS = (
    "pub|public|private|protected|internal|static|export|default|async|abstract|final|inline|extern"
    "|local|override|open|sealed|data|create|or|replace|temporary|pure|recursive"
)
# Only modifiers may come first, so that prose and comments which use a keyword declare nothing.
_DECLARATION = re.compile(
    rf"(?<![^\r\n])[ \t(@]{{0,200}}(?:(?:{_MODIFIERS})[ \t]+){{0,6}}"
    rf"(?:(?P<function>{_FUNCTIONS})|(?P<type>{_TYPES})|(?P<value>{_VALUES}))[ \t]+"
    r"(?:if not exists |rec |mut )?(?P<name>[\w$\x80-\xff]+(?:[.-]\w+)*[?!]?)[^\r\n]*".encode(),
    re.IGNORECASE,
)
# The lines of a comment that opens a line; elsewhere `/*` is as often part of a glob.
_BLOCK_COMMENT = re.compile(rb"(?ms)^[^\S\n]*+(?:(?=/\*).*?(?:\*/|\Z)|(?=<!--).*?(?:-->|\Z))[^\n]*")


def outline(source: bytes) -> list[Declaration]:
    """Return the declarations that keywords announce, each as one line."""
    declarations = []
    line, counted_to = 1, 0
    code = code_cells(source) if is_notebook(source) else _BLOCK_COMMENT.sub(_blanked, source)
    for match in _DECLARATION.finditer(code):
        line += source.count(b"\n", counted_to, match.start())
        counted_to = match.start()
        kind = next(kind for kind in ("function", "type", "value") if match[kind])
        name = match["name"].decode(errors="replace")
        declarations.append(Declaration(name, kind, line, line, match.start(), match.end()))
    return declarations


def _blanked(comment: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b" ", comment[0])
