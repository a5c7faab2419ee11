"""What a quote depends on in a file of settings: keys set again, switches and variables."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from aletheia.anchors.diff import without_layout
from aletheia.anchors.quote.likeness import code_of
from aletheia.anchors.quote.quoted import LineRange
from aletheia.anchors.quote.runs import Statements
from aletheia.anchors.uses.dependency import OVERRIDE, SWITCH, VALUE, Dependency
from aletheia.code.bindings import digest_of
from aletheia.code.declaration import leaf_of
from aletheia.code.symbols import Symbols
from aletheia.model import Pointer

_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".txt", ".adoc", ".html")
_KEY = re.compile(rb"(?:export\s+)?([\w.-]+)\s*(?:=|:(?!//))")
_SECTION = re.compile(rb"(?i)\[.*\]\s*$|FROM\s|---")
_VARIABLE = re.compile(r"(?:\$[{(]?|%\(|\b(?:var|local|env)\.|(?<!\S)\*)(\w+(?:[.-]\w+)*)")
_HOLDERS = r"(?:(?:.*\.)?(?:env|variables?|locals|properties)\.)?"  # of variables
_SWITCHES = ("if", "when", "enabled", "disabled", "continue-on-error", "allow_failure")
_ADDING_UP = ("FROM", "EXPOSE", "VOLUME")  # in a Dockerfile, a second is no override


class _Key(NamedTuple):
    name: str
    start: int
    end: int
    group: tuple[int | None, int]  # the statement around it, and its section's number


def of_settings(symbols: Symbols, statements: Statements, quote: LineRange) -> Iterator[Dependency]:
    if statements.language is None and quote.path.lower().endswith(_PROSE):
        return

    def dependency(kind: str, name: str, key: _Key) -> Dependency:
        lines = symbols.code(quote.path).decode(errors="replace").split("\n")
        digest = digest_of(without_layout("".join(lines[key.start - 1 : key.end])))
        return Dependency(kind, name, digest, lines=range(key.start, key.end + 1))

    keys = list(_keys(statements))
    own = {(key.name, key.group) for key in keys if key.start <= quote.end <= key.end}
    own |= {(key.name, key.group) for key in keys if quote.start <= key.start <= quote.end}
    groups = {group for _, group in own}
    outside = [key for key in keys if key.end < quote.start or quote.end < key.start]
    for key in outside:
        if key.start > quote.end and (key.name, key.group) in own and key.name not in _ADDING_UP:
            yield dependency(OVERRIDE, key.name, key)
        elif leaf_of(key.name) in _SWITCHES and key.group in groups:
            yield dependency(SWITCH, leaf_of(key.name), key)
    quoted = "\n".join(code_of(symbols, quote))
    for name in dict.fromkeys(_VARIABLE.findall(quoted)):
        named = re.compile(_HOLDERS + re.escape(name))
        anchor = re.compile(rf"&{re.escape(name)}(?!\S)")
        for key in outside:
            heading = Pointer(quote.path, key.start, key.start)
            is_aliased = f"*{name}" in quoted and anchor.search("".join(code_of(symbols, heading)))
            if is_aliased or named.fullmatch(key.name):
                yield dependency(VALUE, name, key)


def _keys(statements: Statements) -> Iterator[_Key]:
    declared: dict[int, list[tuple[str, int]]] = {}
    starts = [statement.start_byte for statement in statements.all]
    for each in statements.outline:
        position = bisect_right(starts, each.start_byte) - 1
        declared.setdefault(position, []).append((each.name, each.end))
    section = 0
    for position, statement in enumerate(statements.all):
        text = statements.text(position)
        section += bool(_SECTION.match(text))
        named = declared.get(position, [])
        if statements.language is None and (key := _KEY.match(text)):
            named = [(key[1].decode(), statement.end)]
        group = (next(statements.ancestors(position), None), section)
        yield from (_Key(name, statement.start, end, group) for name, end in named)
