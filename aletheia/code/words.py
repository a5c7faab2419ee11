"""Which files have certain words, so that a search parses only those.

The cache has one full-text table for all trees, in which a file's words are filed under its
version. So an entry is never out of date, and a search reads only the files that have none yet.
"""

from collections.abc import Callable, Mapping

from aletheia.code.languages import code_files, is_code
from aletheia.errors import Unreadable
from aletheia.repo.tree import MIB, blob_id, version_of_blob
from aletheia.repo.view import View
from aletheia.text.decoding import is_binary, with_ascii_intact

_LARGEST_DATA_FILE = 2 * MIB
_FILES_A_STEP = 200
_PLAIN, _SHIFTED = b"abcdefghijklmnopqrstuvwxyz0123456789", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
_BLANK_THE_REST = bytes(byte if byte in _PLAIN + _SHIFTED else ord(" ") for byte in range(256))
# FTS5 would fold capitals and split at `_`. It leaves alone the letters that stand in for them.
_STAND_INS = bytes(byte + 0x80 if byte in _SHIFTED else byte for byte in range(256))
_SCHEMA = """
CREATE TABLE IF NOT EXISTS word_files (id INTEGER PRIMARY KEY, version INTEGER UNIQUE);
CREATE VIRTUAL TABLE IF NOT EXISTS words
USING fts5(terms, tokenize = ascii, detail = none, content = '', columnsize = 0);
"""


def words_in(text: bytes) -> set[bytes]:
    """Return the ASCII words of a file. Those of a declaration's name are among them."""
    return set(text.translate(_BLANK_THE_REST).split())


def words_of(name: str) -> set[bytes]:
    """Return the ASCII words of a name, as `words_in` would find them in a file."""
    return words_in(name.encode("utf-8", "replace"))


class WordIndex:
    """Some files, by path with their versions. One that cannot be read might have any word."""

    def __init__(
        self, view: View, versions: Mapping[str, int], read: Callable[[str], bytes]
    ) -> None:
        self._view = view
        self._versions = versions
        self._read = read
        self._paths: dict[int, list[str]] = {}  # by version
        self._unreadable: list[str] = []
        self._filled: object = None

    def files_with(self, words: set[bytes]) -> list[str]:
        """Return the files that have every one of the words, sorted."""
        if not words or not self._versions:
            return sorted(self._versions)
        return self._view.cache.retrying(lambda: self._look_up(words))

    def _look_up(self, words: set[bytes]) -> list[str]:
        db = self._view.cache.db
        if self._filled is not db:
            self._fill()
            self._filled = db
        query = "SELECT version FROM words JOIN word_files ON id = words.rowid WHERE words MATCH ?"
        rows = db.execute(query, (" AND ".join(f'"{term}"' for term in _terms(words).split(" ")),))
        having = [path for [version] in rows for path in self._paths.get(version, ())]
        return sorted(having + self._unreadable)

    def _fill(self) -> None:
        """Give each file an entry. Work done survives the deadline."""
        db = self._view.cache.db
        db.executescript(_SCHEMA)
        known = {version for [version] in db.execute("SELECT version FROM word_files")}
        self._paths, self._unreadable = {}, []
        new: dict[int, str] = {}
        try:
            for path, version in self._versions.items():
                if version not in known:
                    self._view.deadline.check()
                    try:
                        content = self._read(path)
                    except Unreadable:
                        self._unreadable.append(path)
                        continue
                    version = version or version_of_blob(path, blob_id(content))
                    if version not in known:
                        new[version] = _terms(words_in(_searchable(path, content)))
                    if len(new) >= _FILES_A_STEP:
                        self._write(new)
                self._paths.setdefault(version, []).append(path)
        finally:
            self._write(new)

    def _write(self, new: dict[int, str]) -> None:
        with self._view.cache.db as db:
            while new:
                version, terms = new.popitem()
                row = db.execute("INSERT OR IGNORE INTO word_files VALUES (NULL, ?)", (version,))
                if row.rowcount:  # or else another process was quicker
                    add = "INSERT INTO words (rowid, terms) VALUES (?, ?)"
                    db.execute(add, (row.lastrowid, terms))


class Mentions:
    """Finds the files of one tree that have every word of a text, sorted by path.

    A file that cannot be read is included, because it might. A text with no words is in all.
    """

    def __init__(self, view: View) -> None:
        self._view = view
        self._indexes: dict[object, WordIndex] = {}

    def in_code(self, text: str, family: str | None = None, origin: str = "") -> list[str]:
        """Return the code files of one family, or of any and of submodules too, with the words.

        Given an `origin`, only those to which code can move from that file are looked at.
        """
        own_only = bool(origin) and not self._view.tree.is_vendored(origin)
        return self._of_code(family, own_only=own_only).files_with(words_of(text))

    def in_text(self, text: str, among: Callable[[str], bool] | None = None) -> list[str]:
        """Return the text files that have the words, of those whose path `among` accepts.

        Pass the same function each time: the files are kept under it.
        """
        if among not in self._indexes:
            self._indexes[among] = self._index(list(filter(among, self._view.tree.files())))
        return self._indexes[among].files_with(words_of(text))

    def refresh(self) -> None:
        """Put the words of the project's own code in the cache, so that no search reads it all."""
        self._of_code(None, own_only=True).files_with({b"_"})

    def _of_code(self, family: str | None, *, own_only: bool) -> WordIndex:
        tree, name = self._view.tree, f"code:{family}:{own_only}"

        def listed() -> list[str]:
            paths = code_files(tree.files() + ([] if family else tree.nested_files()), family)
            return [path for path in paths if not (own_only and tree.is_vendored(path))]

        if name not in self._indexes:
            self._indexes[name] = self._index(tree.derived(name, listed))
        return self._indexes[name]

    def _index(self, paths: list[str]) -> WordIndex:
        return WordIndex(self._view, self._view.tree.versions(paths), self._view.tree.read)


def _searchable(path: str, content: bytes) -> bytes:
    """Return the file's text, or none for a binary or very large file that is not code."""
    if (len(content) > _LARGEST_DATA_FILE or is_binary(content)) and not is_code(path):
        return b""
    return with_ascii_intact(content)


def _terms(words: set[bytes]) -> str:
    return b" ".join(words).translate(_STAND_INS).decode("latin-1")
