"""The words of every code file, kept in the cache so that a search need not read the files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from aletheia.code.languages import code_files
from aletheia.errors import Unreadable
from aletheia.repo.fulltext import Described, FullText
from aletheia.repo.view import View
from aletheia.text.decoding import with_ascii_intact

# FTS5 would fold capitals and split at `_`. It leaves alone the letters that stand in for them.
_PLAIN, _SHIFTED = b"abcdefghijklmnopqrstuvwxyz0123456789", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
_STAND_INS = {byte: byte for byte in _PLAIN} | {byte: byte + 0x80 for byte in _SHIFTED}
_AS_TERMS = bytes(_STAND_INS.get(byte, ord(" ")) for byte in range(256))
_UNREADABLE = "§"


class WordTable:
    """It speaks only for files that are as they were when it read them, and so is never stale."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._full_text = FullText(view, "words", keeps_positions=False)
        self._versions: dict[str, int] = {}
        self._read_from: object = None

    def refresh(self, paths: Iterable[str]) -> None:
        """Make it speak for the code files among these. Work done survives the deadline."""
        versions = {}
        for path in code_files(paths):
            if version := self._view.tree.version(path):
                versions[path] = version
        self._view.cache.retrying(lambda: self._full_text.sync(versions, self._describe))

    def unknown_among(self, paths: list[str]) -> list[str]:
        """Return the paths for which it cannot speak."""
        known = self._view.cache.retrying(self._known)
        pairs = zip(paths, self._view.tree.versions(paths), strict=True)
        return [path for path, version in pairs if not version or known.get(path) != version]

    def files_with(self, words: set[bytes]) -> set[str] | None:
        """Return the files that had all the words, or None if the cache has been lost meanwhile."""
        terms = " AND ".join(f'"{_terms_of(word)}"' for word in words)

        def look_up() -> set[str] | None:
            if self._read_from is not self._view.cache.db:
                return None
            if not self._versions or not words:
                return set(self._versions)
            return self._full_text.paths_matching(f'({terms}) OR "{_UNREADABLE}"')

        return self._view.cache.retrying(look_up)

    def _known(self) -> dict[str, int]:
        if self._read_from is None:
            self._versions = self._full_text.versions() if self._full_text.exists() else {}
            self._read_from = self._view.cache.db
        return self._versions

    def _describe(self, paths: list[str]) -> Iterator[Described]:
        tree = self._view.tree
        for path in paths:
            try:
                tree.content_id(path)  # so that the entry is filed under the bytes that it is of
                terms = _terms_of(with_ascii_intact(tree.read(path)))
            except Unreadable:
                terms = _UNREADABLE
            yield path, (terms, ())


def _terms_of(text: bytes) -> str:
    return b" ".join(set(text.translate(_AS_TERMS).split())).decode("latin-1")
