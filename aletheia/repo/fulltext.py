"""A full-text index that follows a set of files, reading only those that changed."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence

from aletheia.errors import Unreadable
from aletheia.repo.tree import digest_of
from aletheia.repo.view import View

# A file's terms, with spaces between, and its number for each of the index's sort columns.
Entry = tuple[str, Sequence[int]]
# A path with its entry, or with None if no search is to find the file.
Described = tuple[str, Entry | None]
Describe = Callable[[list[str]], Iterable[Described]]

_SECONDS_BETWEEN_SAVES = 0.15
_FEW_FILES = 100


class FullText:
    """An FTS5 table `name` of terms, whose rowid is the `id` of a row in the table `name_files`.

    That row has the file's `path`, as `os.fsencode` gives it, and its value for each of the
    `sort_columns`. Terms are split and stemmed beforehand. The methods raise sqlite3.Error, so a
    sync and the searches that rely on it go in one `Cache.retrying`.
    """

    def __init__(self, view: View, name: str, sort_columns: Sequence[str] = ()) -> None:
        self._view = view
        self._name = name
        self._sort_columns = sort_columns

    def sync(self, versions: dict[str, int], describe: Describe) -> None:
        """Make the index hold these files as they are now. Work done survives an interruption.

        A version of 0 is not to be trusted, so that file's content is compared every time.
        """
        db, name = self._view.cache.db, self._name
        columns = ", ".join(["version", "content_id", *self._sort_columns])
        db.executescript(
            f"CREATE TABLE IF NOT EXISTS {name}_state (digest);"
            f"CREATE TABLE IF NOT EXISTS {name}_files"
            f" (id INTEGER PRIMARY KEY, path BLOB UNIQUE, {columns});"
            f"CREATE VIRTUAL TABLE IF NOT EXISTS {name} USING fts5(terms, tokenize = ascii);"
        )
        digest = digest_of(versions)
        if digest and db.execute(f"SELECT digest FROM {name}_state").fetchone() == (digest,):
            return
        indexed = self._indexed()
        changed = []
        only_touched = []
        for path, version in versions.items():
            known_version, known_id = indexed.get(path, (None, ""))
            if version and version == known_version:
                continue
            self._view.deadline.check()
            if known_version is None or known_id != self._content_id(path):
                changed.append(path)
            elif version != known_version:
                only_touched.append((version, os.fsencode(path), known_id))
        if only_touched:
            with db:
                update = f"UPDATE {name}_files SET version = ? WHERE path = ? AND content_id = ?"
                db.executemany(update, only_touched)
        self._write([(path, None) for path in indexed if path not in versions], versions)
        if changed:
            self._write_in_steps(describe(changed), versions)
        if len(changed) > max(_FEW_FILES, len(versions) // 4):
            with db:  # into one segment, which is quicker to search
                db.execute(f"INSERT INTO {name} ({name}) VALUES ('optimize')")
        if digest:
            db = self._view.cache.db  # it is a new one if the cache has recovered meanwhile
            with db:  # the next sync may skip its comparison, unless another process has written
                db.execute(f"DELETE FROM {name}_state")
                if {path: version for path, (version, _) in self._indexed().items()} == versions:
                    db.execute(f"INSERT INTO {name}_state VALUES (?)", (digest,))

    def starting_with(self, prefix: str) -> list[tuple[str, list[str]]]:
        """Return the rest of each term that the prefix begins, with the files that have it."""
        db, name = self._view.cache.db, self._name
        db.execute(
            f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{name}_terms"
            f" USING fts5vocab(main, {name}, instance)"
        )
        query = (
            f"SELECT term, CAST(group_concat(path, '//') AS BLOB)"  # no path has two slashes
            f" FROM {name}_terms CROSS JOIN {name}_files ON id = doc"
            " WHERE term >= ? AND term <= ? GROUP BY term"
        )
        return [
            (term[len(prefix) :], list(map(sys.intern, os.fsdecode(paths).split("//"))))
            for term, paths in db.execute(query, (prefix, prefix + "\U0010ffff"))
        ]

    def _indexed(self) -> dict[str, tuple[int, str]]:
        query = f"SELECT path, version, content_id FROM {self._name}_files"
        rows = self._view.cache.db.execute(query)
        return {os.fsdecode(path): (version, content_id) for path, version, content_id in rows}

    def _content_id(self, path: str) -> str:
        try:
            return self._view.tree.content_id(path)
        except Unreadable:
            return ""

    def _write_in_steps(self, entries: Iterable[Described], versions: dict[str, int]) -> None:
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

    def _write(self, entries: list[Described], versions: dict[str, int]) -> None:
        """Replace the entries of these files, and forget those that `versions` does not list."""
        if not entries:
            return
        content_ids = {path: self._content_id(path) for path, _ in entries if path in versions}
        db, name = self._view.cache.db, self._name
        find_file = f"SELECT id FROM {name}_files WHERE path = ?"
        placeholders = ", ?" * len(self._sort_columns)
        add_file = f"INSERT INTO {name}_files VALUES (NULL, ?, ?, ?{placeholders})"
        add_terms = f"INSERT INTO {name} (rowid, terms) VALUES (?, ?)"
        no_entry = ("", [0] * len(self._sort_columns))
        with db:
            db.execute(f"DELETE FROM {name}_state")
            for path, entry in entries:
                encoded_path = os.fsencode(path)
                if row := db.execute(find_file, (encoded_path,)).fetchone():
                    db.execute(f"DELETE FROM {name} WHERE rowid = ?", row)
                    db.execute(f"DELETE FROM {name}_files WHERE id = ?", row)
                if path not in versions:
                    continue
                terms, sort_values = entry or no_entry
                file_row = (encoded_path, versions[path], content_ids[path], *sort_values)
                file_id = db.execute(add_file, file_row).lastrowid
                if terms:
                    db.execute(add_terms, (file_id, terms))
