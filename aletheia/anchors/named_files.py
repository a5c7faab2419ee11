"""The files that a claim names in its own words."""

from aletheia.anchors.anchor import Anchor
from aletheia.anchors.patterns import escape
from aletheia.claims.paths import mentions, path_like_words
from aletheia.errors import AletheiaError
from aletheia.repo.paths import base_name, in_a_store, normalise
from aletheia.repo.tree import FILE, Tree


class NamedFiles:
    def __init__(self, tree: Tree, root: str) -> None:
        self._tree = tree
        self._root = root
        self._by_name: dict[str, list[str]] | None = None

    def of(self, claim: str, anchors: list[Anchor]) -> list[str]:
        """Return each file that the claim names by its path, or by an ending that only it has."""
        anchored = [anchor.path for anchor in anchors if not anchor.is_glob]
        # In "the default is out.json", the name is a value in the code and no file of the project.
        code = " ".join(anchor.pattern for anchor in anchors if anchor.name)
        facts = " ".join(anchor.kept_code() for anchor in anchors if anchor.kind == "fact")
        named = [path for path in anchored if "/" in path and mentions(claim, path)]
        for word in path_like_words(claim):
            is_a_value = escape(word) in code or word in facts
            if not is_a_value and (path := self._file(word, anchored)):
                named.append(path)
        files = [path for path in dict.fromkeys(named) if self._is_file(path)]
        return [path for path in files if not in_a_store(path) and not self._is_ignored(path)]

    def _file(self, word: str, anchored: list[str]) -> str | None:
        try:
            path = normalise(word, self._root)
        except AletheiaError:
            return None
        if path in anchored:
            return path
        ending = "/" + path
        near = {other for other in anchored if other.endswith(ending)}
        if not near and self._is_file(path):
            return path
        named = self._files_named(base_name(path))
        fitting = near or {other for other in named if other.endswith(ending)}
        return fitting.pop() if len(fitting) == 1 else None

    def _files_named(self, name: str) -> list[str]:
        if self._by_name is None:
            self._by_name = {}
            for path in self._tree.files():
                self._by_name.setdefault(base_name(path), []).append(path)
        return self._by_name.get(name, [])

    def _is_file(self, path: str) -> bool:
        try:
            return self._tree.kind(self._tree.resolve(path)) == FILE
        except AletheiaError:
            return False

    def _is_ignored(self, path: str) -> bool:
        real = self._tree.resolve(path)
        return real not in self._files_named(base_name(real))
