"""A full-text index that follows a set of files, reading only those that changed."""

from __future__ import annotations

import time
from binascii import crc32

from aletheia.errors import Unreadable
from aletheia.files.view import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence

    # Given the changed paths, yields each with its text for every column, or None for no entry.
    Describe = Callable[[list[str]], Iterable[tuple[str, Sequence[str] | None]]]

_SECONDS_BETWEEN_SAVES = 0.15
_FEW_FILES = 100


class FullText:
    """An FTS5 table `name`, whose rowid is the `id` of a row (id, path) in `name_files`.

    Columns hold terms already split and stemmed, with spaces between. The methods raise
    sqlite3.Error, so a sync and the searches that rely on it go in one `Cache.retrying`.
    """

    def __init__(self, view: View, name: str, columns: Sequence[str]) -> None:
        self._view = view
        self._name = name
        self._columns = columns

    def sync(self, versions: Mapping[str, int], describe: Describe) -> None:
        """Make the index hold these files as they are now. Work done survives an interruption."""
        db, name = self._view.cache.db, self._name
        self._create()
        digest = _digest(versions)
        if digest and db.execute(f"SELECT digest FROM {name}_state").fetchone() == (digest,):
            return
        indexed = self._indexed()
        changed, settled = [], []
        for path, version in versions.items():
            known_version, known_id = indexed.get(path, (None, ""))
            if version and version == known_version:
                continue
            self._view.deadline.check()
            if known_version is None or known_id != self._content_id(path):
                changed.append(path)
            elif version != known_version:
                settled.append((version, _encode_path(path), known_id))
        if settled:
            with db:
                update = f"UPDATE {name}_files SET version = ? WHERE path = ? AND content_id = ?"
                db.executemany(update, settled)
        self._write([(path, None) for path in indexed if path not in versions], versions)
        if changed:
            self._write_in_steps(describe(changed), versions)
        if len(changed) > max(_FEW_FILES, len(versions) // 4):
            with db:  # into one segment, which is quicker to search
                db.execute(f"INSERT INTO {name} ({name}) VALUES ('optimize')")
        if digest:
            self._vouch_for(versions, digest)

    def exists(self) -> bool:
        """Whether a sync was ever begun."""
        query = "SELECT 1 FROM sqlite_master WHERE name = ?"
        return bool(self._view.cache.db.execute(query, (self._name,)).fetchone())

    def starting_with(self, prefixes: Iterable[str]) -> dict[str, list[tuple[str, list[str]]]]:
        """For each prefix, the rest of every term that it begins, and the files which hold that."""
        db, name = self._view.cache.db, self._name
        db.execute(
            f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{name}_terms"
            f" USING fts5vocab(main, {name}, instance)"
        )
        holders = (
            f"SELECT term, group_concat(doc) FROM {name}_terms"
            " WHERE term >= ? AND term <= ? GROUP BY term"
        )
        with db:
            db.execute("BEGIN")  # so that no other process renumbers the files between two reads
            rows = db.execute(f"SELECT CAST(id AS TEXT), path FROM {name}_files")
            path_of = {number: decode_path(path) for number, path in rows}.__getitem__
            return {
                prefix: [
                    (term[len(prefix) :], list(map(path_of, numbers.split(","))))
                    for term, numbers in db.execute(holders, (prefix, prefix + "\U0010ffff"))
                ]
                for prefix in prefixes
            }

    def _create(self) -> None:
        name, columns = self._name, ", ".join(self._columns)
        self._view.cache.db.executescript(
            f"CREATE TABLE IF NOT EXISTS {name}_state (digest);"
            f"CREATE TABLE IF NOT EXISTS {name}_files"
            " (id INTEGER PRIMARY KEY, path BLOB UNIQUE, version, content_id);"
            f"CREATE VIRTUAL TABLE IF NOT EXISTS {name} USING fts5({columns}, tokenize = ascii);"
        )

    def _indexed(self) -> dict[str, tuple[int, str]]:
        query = f"SELECT path, version, content_id FROM {self._name}_files"
        rows = self._view.cache.db.execute(query)
        return {decode_path(path): (version, content_id) for path, version, content_id in rows}

    def _content_id(self, path: str) -> str:
        try:
            return self._view.tree.content_id(path)
        except Unreadable:
            return ""

    def _write_in_steps(
        self, entries: Iterable[tuple[str, Sequence[str] | None]], versions: Mapping[str, int]
    ) -> None:
        step = []
        due = time.monotonic() + _SECONDS_BETWEEN_SAVES
        try:
            for entry in entries:
                step.append(entry)
                if time.monotonic() > due:
                    ready, step = step, []
                    self._write(ready, versions)
                    self._view.deadline.check()
                    due = time.monotonic() + _SECONDS_BETWEEN_SAVES
        finally:
            self._write(step, versions)

    def _write(
        self, entries: list[tuple[str, Sequence[str] | None]], versions: Mapping[str, int]
    ) -> None:
        if not entries:
            return
        ids = {path: self._content_id(path) for path, _ in entries if path in versions}
        db, name = self._view.cache.db, self._name
        find_file = f"SELECT id FROM {name}_files WHERE path = ?"
        add_file = f"INSERT INTO {name}_files VALUES (NULL, ?, ?, ?)"
        add_text = (
            f"INSERT INTO {name} (rowid, {', '.join(self._columns)})"
            f" VALUES (?{', ?' * len(self._columns)})"
        )
        with db:
            db.execute(f"DELETE FROM {name}_state")
            for path, texts in entries:
                key = _encode_path(path)
                if row := db.execute(find_file, (key,)).fetchone():
                    db.execute(f"DELETE FROM {name} WHERE rowid = ?", row)
                    db.execute(f"DELETE FROM {name}_files WHERE id = ?", row)
                if path in versions:
                    added = db.execute(add_file, (key, versions[path], ids[path])).lastrowid
                    if texts is not None:
                        db.execute(add_text, (added, *texts))

    def _vouch_for(self, versions: Mapping[str, int], digest: int) -> None:
        """Let the next sync skip its comparison, unless another process wrote meanwhile."""
        db = self._view.cache.db
        with db:
            db.execute(f"DELETE FROM {self._name}_state")
            if {path: version for path, (version, _) in self._indexed().items()} == versions:
                db.execute(f"INSERT INTO {self._name}_state VALUES (?)", (digest,))


def _digest(versions: Mapping[str, int]) -> int | None:
    if not all(versions.values()):
        return None
    return hash((crc32(_encode_path("\0".join(versions))), *versions.values()))


def _encode_path(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def decode_path(path: bytes) -> str:
    """From the `path` column of an index's table of files."""
    return path.decode("utf-8", "surrogateescape")
