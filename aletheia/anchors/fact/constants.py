"""Following a name to the constant that another file declares."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aletheia.anchors.fact.file_facts import facts_of
from aletheia.anchors.places import may_move_to
from aletheia.code.declaration import leaf_of, owner_of
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import BeyondLimits, Missing
from aletheia.model import Pointer
from aletheia.repo import roles

_MOST_FILES = 200


@dataclass(frozen=True)
class Constant:
    name: str
    value: str
    shown: str  # its line of code
    at: Pointer


def constant_for(
    symbols: Symbols, path: str, name: str, among: Sequence[str] | None = None
) -> Constant | None:
    """Return the constant that code in `path` means by a name, unless that is unclear."""
    language = language_of(path)
    if language is None or not language.is_code:
        return None
    if among is None:
        among = symbols.mentions.in_code(leaf_of(name), language.family, path)
        if len(among) > _MOST_FILES:
            return None
        symbols.prepare(among)
    constants = [
        constant
        for other in among
        if may_move_to(symbols, path, other) and (other == path or not roles.is_test(other))
        for constant in _declared_in(symbols, other, leaf_of(name))
        if _is_in_reach(symbols, path, name, constant)
    ]
    return constants[0] if len({constant.value for constant in constants}) == 1 else None


def _is_in_reach(symbols: Symbols, path: str, name: str, constant: Constant) -> bool:
    """Tell whether the name's qualifier, or else the file's own text, points to the constant."""
    folder, file_name = posixpath.split(constant.at.path)
    module, owner = file_name.partition(".")[0], leaf_of(owner_of(constant.name))
    ways = {owner} if owner else {module, posixpath.basename(folder)} - {""}
    qualifier = leaf_of(owner_of(name))
    if qualifier and qualifier != "self":
        return qualifier in ways
    if constant.at.path == path:
        return bool(qualifier and owner)  # an inherited field
    if not owner and folder == posixpath.dirname(path):
        return not qualifier
    source = symbols.view.source(path)
    return any(re.search(rb"\b%s\b" % re.escape(way.encode()), source) for way in ways)


def _declared_in(symbols: Symbols, path: str, short_name: str) -> list[Constant]:
    def rows() -> list[list[Any]]:
        outline = symbols.outline(path)
        names = [each.name for each in outline if each.kind in ("value", "field")]
        constants = []
        for name in dict.fromkeys(name for name in names if leaf_of(name) == short_name):
            file = facts_of(symbols, path)
            for fact in file.inside(name):
                if fact.verb in ("sets", "lists") and leaf_of(fact.name) == short_name:
                    *_, value = file.values(fact)
                    constants.append([name, value, file.shown(fact), fact.start, fact.end])
        return constants

    language = language_of(path)
    try:
        declared = symbols.view.fact(
            path, f"constant:{language and language.name}:{short_name}", rows
        )
    except (Missing, BeyondLimits):
        return []
    return [
        Constant(name, value, shown, Pointer(path, *at)) for name, value, shown, *at in declared
    ]
