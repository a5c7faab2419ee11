"""Facts about file contents, kept in SQLite. Losing any of it costs time and nothing else."""

import contextlib
import json
import os
import sqlite3
from binascii import crc32
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

from aletheia.errors import AletheiaError
from aletheia.repo import database

T = TypeVar("T")

_SCHEMA = "CREATE TABLE IF NOT EXISTS facts (key BLOB UNIQUE, value BLOB, checksum INT)"
_MOST_BYTES = 512 << 20  # of the file
_MOST_UNSAVED = 2_000
_MOST_DECODED_BYTES = 3 << 20  # as JSON; they take about ten times that
_BYTES_AN_ENTRY = 40
_decode_json = json.JSONDecoder().raw_decode


class Cache:
    """One connection, for one thread at a time. Without a usable `folder` it lives in memory."""

    def __init__(self, folder: str | None) -> None:
        self._unsaved: dict[bytes, bytes] = {}
        self._decoded: OrderedDict[str, tuple[Any, int]] = OrderedDict()  # with sizes, by last use
        self._decoded_bytes = 0
        self.path: str | None = None
        with contextlib.suppress(OSError, AletheiaError):
            self.path = database.file_in(folder) if folder else None
        try:
            self.db = database.connect(self.path, _SCHEMA)
        except sqlite3.Error as error:
            self._recover(error)

    def is_still_in(self, folder: str | None) -> bool:
        """Tell whether a new `Cache` of that folder would open the same file."""
        if not folder or not self.path or not os.path.exists(self.path):
            return False
        try:
            is_same = database.file_in(folder) == self.path
        except (OSError, AletheiaError):
            return False
        return is_same and not database.was_tampered_with(self.path)

    def get(self, key: str) -> Any:
        """Return the fact stored under `key`, or None. Others get it too, so never alter it."""
        if key in self._decoded:
            self._decoded.move_to_end(key)
            return self._decoded[key][0]
        name = _bytes(key)
        if (value := self._unsaved.get(name)) is None:
            try:
                query = "SELECT value, checksum FROM facts WHERE key = ?"
                value, checksum = self.db.execute(query, (name,)).fetchone() or (None, None)
            except sqlite3.Error as error:
                self._recover(error)
                return None
            if not isinstance(value, bytes) or crc32(name + value) != checksum:
                return None
        fact, size = _decode_json(value.decode())[0], len(value) + _BYTES_AN_ENTRY
        self._decoded[key] = (fact, size)
        self._decoded_bytes += size
        while self._decoded_bytes > _MOST_DECODED_BYTES:
            self._decoded_bytes -= self._decoded.popitem(last=False)[1][1]
        return fact

    def put(self, key: str, value: object) -> None:
        self._decoded_bytes -= self._decoded.pop(key, (None, 0))[1]
        self._unsaved[_bytes(key)] = json.dumps(value, separators=(",", ":")).encode()
        if len(self._unsaved) >= _MOST_UNSAVED and not self.db.in_transaction:
            self.save()

    def fact(self, key: str, compute: Callable[[], T]) -> T:
        """Return the stored fact, or store what `compute` gives: JSON data other than None."""
        value: T | None = self.get(key)
        if value is None:
            value = compute()
            self.put(key, value)
        return value

    def save(self) -> None:
        rows = [(key, value, crc32(key + value)) for key, value in self._unsaved.items()]
        self._unsaved.clear()
        if not rows:
            return
        try:
            with self.db:
                self.db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", rows)
                self._make_room()
        except sqlite3.Error as error:
            if database.is_damage(error):
                self._recover(error)

    def retrying(self, work: Callable[[], T]) -> T:
        """Run `work`, which uses `db`; if the database fails it, run it again on a sound one."""
        for _ in range(2):
            db = self.db
            try:
                result = work()
            except sqlite3.Error as error:
                self._recover(error)
            else:
                if db is self.db:
                    return result
        return work()

    def close(self) -> None:
        self.save()
        self.db.sign()
        self.db.close()

    def _make_room(self) -> None:
        """Drop the older half of the facts if the file is full. SQLite uses their pages again."""
        if self._bytes_in_use() > _MOST_BYTES:
            middle = "SELECT rowid FROM facts LIMIT 1 OFFSET (SELECT count(*) / 2 FROM facts)"
            self.db.execute(f"DELETE FROM facts WHERE rowid <= ({middle})")
            if self._bytes_in_use() > 2 * _MOST_BYTES:
                raise sqlite3.DatabaseError("the indexes have outgrown the cache")  # start afresh

    def _bytes_in_use(self) -> int:
        pragmas = "pragma_page_count, pragma_freelist_count, pragma_page_size"
        query = f"SELECT (page_count - freelist_count) * page_size FROM {pragmas}"
        return int(self.db.execute(query).fetchone()[0])

    def _recover(self, error: sqlite3.Error) -> None:
        """Start a damaged file afresh; leave a locked or read-only one, and go on in memory."""
        if hasattr(self, "db"):
            self.db.close()
        if self.path and database.is_damage(error):
            with contextlib.suppress(sqlite3.Error, OSError, AletheiaError):
                self.path = database.replacement_for(self.path)
                self.db = database.connect(self.path, _SCHEMA)
                return
        self.path = None
        self.db = database.connect(None, _SCHEMA)


def _bytes(key: str) -> bytes:
    return key.encode("utf-8", "surrogatepass")
