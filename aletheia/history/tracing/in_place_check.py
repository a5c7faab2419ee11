"""Checking a memory with its anchors fixed to given files, which takes no search."""

from __future__ import annotations

from dataclasses import replace

from aletheia.anchors.anchor import SEAL_DIGITS, Anchor, Evidence
from aletheia.anchors.check import state_of
from aletheia.anchors.kinds import anchors_of
from aletheia.anchors.kinds.body import Body
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.code.words import words_of
from aletheia.errors import AletheiaError
from aletheia.model import Memory
from aletheia.repo import globs
from aletheia.repo.paths import folders_above
from aletheia.repo.tree import LINK, Tree
from aletheia.repo.view import View


class InPlaceCheck:
    """A memory with no move to search for, and the declarations in `homes` in those files."""

    def __init__(self, memory: Memory, homes: dict[str, str], *, strict: bool) -> None:
        self._strict = strict
        anchors = anchors_of(memory)
        has_full_names = any(len(anchor.seal) == SEAL_DIGITS for anchor in anchors if anchor.name)
        self._memory = replace(memory, exact_names=memory.exact_names or has_full_names)
        moved = [anchor for anchor in anchors if anchor.is_followed and anchor.name in homes]
        fixed = (_fixed(anchor, moved, homes) for anchor in anchors)
        self._anchors = [anchor for anchor in fixed if anchor]

    def obstacle(self, view: View) -> list[str] | None:
        """Return paths of which one has to change before the memory holds; None if it does."""
        for anchor in self._anchors:
            if anchor.name and not anchor.is_self_locating and _is_never_mentioned(view, anchor):
                return _ways_to(view.tree, anchor.path)
        evidence = Evidence(Symbols(view), self._memory, self._anchors, may_search=False)
        cheapest_first = sorted(self._anchors, key=lambda each: (each.is_glob, bool(each.name)))
        for anchor in cheapest_first:
            if not state_of(evidence, anchor).fails(self._strict):
                continue
            if not anchor.is_glob:
                return _ways_to(view.tree, anchor.path)
            if suspects := anchor.suspects(evidence.symbols):
                return [suspects[0].path]
            return [globs.fixed_folder(anchor.path) or "."]
        return None


def _fixed(anchor: Anchor, moved: list[Anchor], homes: dict[str, str]) -> Anchor | None:
    """Return the anchor where it is to be checked, or None if only the full check can tell."""
    if anchor in moved:
        return Body(homes[anchor.name], anchor.name, seal=anchor.seal)
    beside = [leader for leader in moved if leader.path == anchor.path]
    if beside and anchor.pattern and not anchor.name:
        return None  # it may stay or travel
    for leader in beside:
        if not anchor.is_followed and f"{anchor.name}.".startswith(f"{leader.name}."):
            return replace(anchor, path=homes[leader.name])
    return replace(anchor, seal="") if anchor.locates_others else anchor


def _is_never_mentioned(view: View, anchor: Anchor) -> bool:
    """Tell whether the file lacks a word of the name, which spares parsing each old version."""
    try:
        source = view.source(anchor.path)
    except AletheiaError:
        return True
    return is_code(anchor.path) and any(word not in source for word in words_of(anchor.name))


def _ways_to(tree: Tree, path: str) -> list[str]:
    links = [part for part in (*folders_above(path), path) if tree.kind(part) == LINK]
    try:
        return [path, *links, tree.resolve(path)]
    except AletheiaError:
        return ["."] if links else [path]
