"""One memory's anchors, each at the place where its evidence stands today."""

import posixpath
from contextlib import suppress
from dataclasses import replace

from aletheia.anchors.anchor import Anchor, Evidence, Place
from aletheia.anchors.kinds import parse
from aletheia.anchors.kinds.file import File, file_seal
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.places import place_of
from aletheia.code.languages import is_code
from aletheia.errors import AletheiaError, Unreadable
from aletheia.history.hunks import FileVersion, focused_diff
from aletheia.history.tracing.similarity import DeclaredCode, respelled
from aletheia.history.tracing.successors import Successors
from aletheia.model import Memory
from aletheia.repo.paths import folders_above
from aletheia.text.display import listed


class Relocation:
    """Tells anchors where code went. Raises, with the reason, if one has no single successor."""

    def __init__(self, successors: Successors, memory: Memory) -> None:
        self._workspace = workspace = successors.history.workspace
        self._renames = successors.renames
        self._successors = successors
        old = [parse(text) for text in memory.anchors]
        self.evidence = Evidence(workspace.symbols, memory, old)
        self.places: dict[Place, Place] = {}
        self.files: dict[str, str] = {}
        self.diffs: list[str] = []  # empty for code that is the same
        self.is_edited = False  # beyond being moved or renamed
        # Without the claim, a move is followed even if the claim names the old place.
        self._unworded = Evidence(workspace.symbols, replace(memory, claim=""), old)
        for anchor in sorted(old, key=lambda each: (not each.locates_others, not each.seal)):
            if anchor.name and not anchor.is_self_locating:
                self.place_today(anchor)
        self.anchors = list(dict.fromkeys(new for anchor in old for new in anchor.relocated(self)))

    def place_today(self, anchor: Anchor) -> Place:
        if anchor.place not in self.places:
            named = Symbol(anchor.path, anchor.name) if anchor.is_self_locating else anchor
            self.places[anchor.place] = self._place(named)
        return self.places[anchor.place]

    def file_today(self, path: str) -> str:
        if self._workspace.tree.kind(path):
            return path
        new = self._renames.successor(path) or self._by_content(path)
        if new is None:
            raise AletheiaError(f"{path} does not exist, and no file has clearly taken its place")
        self.files[path] = new
        return new

    def glob_today(self, glob: str) -> str:
        """Return the glob with the deepest of its folders that was renamed under its new name."""
        fixed = [part for part in (*folders_above(glob), glob) if not set(part) & set("*?")]
        for old in reversed(fixed):
            if not self._workspace.tree.kind(old) and (new := self._renames.successor(old)):
                self.files[old] = new
                return new + glob[len(old) :]
        return glob

    def is_only_renamed(self, old_name: str, seal: str, place: Place) -> bool:
        code = DeclaredCode(self._workspace.symbols, place.path, place.name)
        return code.had_fingerprint(old_name, seal, self._workspace.git)

    def respelled(self, text: str, old_name: str, new_name: str) -> str:
        return respelled(text, old_name, new_name)

    def _place(self, anchor: Anchor) -> Place:
        try:
            return place_of(self._unworded, anchor)
        except AletheiaError as error:
            gone = error
        symbol = Symbol(anchor.path, anchor.name, seal=anchor.seal)
        exact_names = self.evidence.memory.exact_names
        old, _commit, candidates = self._successors.follow(symbol, exact_names=exact_names)
        if len(candidates) > 1:
            options = listed([str(code) for code in candidates])
            raise AletheiaError(f"{anchor.name} has several candidates: {options}")
        if not candidates:
            raise AletheiaError(f"{gone}, and no declaration has clearly taken its place")
        [new] = candidates
        if old:
            before, after = FileVersion(str(old), old.lines), FileVersion(str(new), new.lines)
            self.diffs.append(focused_diff(before, after))
        seal = old.fingerprint if old else anchor.seal
        place = Place(new.path, new.name)
        if is_code(anchor.path) and not self.is_only_renamed(anchor.name, seal or "", place):
            self.is_edited = True
        return place

    def _by_content(self, path: str) -> str | None:
        """Return the one file that has a `file` anchor's seal, where history says nothing."""
        whole_files = [anchor for anchor in self.evidence.anchors if isinstance(anchor, File)]
        seal = max((anchor.seal for anchor in whole_files if anchor.path == path), default="")
        if not seal or self._renames.removal(path):
            return None
        view, ending = self._workspace.view, posixpath.splitext(path)[1]
        same = []
        for other in view.tree.files():
            with suppress(Unreadable):
                if other.endswith(ending) and file_seal(view, other).startswith(seal):
                    same.append(other)
        return same[0] if len(same) == 1 else None
