"""Facts about file contents, kept in SQLite. Losing any of it costs time and nothing else."""

from __future__ import annotations

import contextlib
import json
import sqlite3
from binascii import crc32
from collections.abc import Callable
from typing import Any, TypeVar

from aletheia.errors import AletheiaError
from aletheia.repo import database

T = TypeVar("T")

_SCHEMA = "CREATE TABLE IF NOT EXISTS facts (key BLOB UNIQUE, value BLOB, checksum INT)"
_MOST_FACTS = 400_000
_MOST_UNSAVED = 2_000
_decode_json = json.JSONDecoder().raw_decode


class Cache:
    """One connection, for one thread. Without a usable `folder` it lives in memory."""

    def __init__(self, folder: str | None) -> None:
        self._unsaved: dict[bytes, bytes] = {}
        self.path: str | None = None
        with contextlib.suppress(OSError, AletheiaError):
            self.path = database.file_in(folder) if folder else None
        try:
            self.db = database.connect(self.path, _SCHEMA)
        except sqlite3.Error as error:
            self._recover(error)

    def get(self, key: str) -> Any:
        """Return the fact stored under `key`, or None."""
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
        return _decode_json(value.decode())[0]

    def put(self, key: str, value: object) -> None:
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
                oldest = "DELETE FROM facts WHERE rowid < (SELECT max(rowid) FROM facts) - ?"
                self.db.execute(oldest, (_MOST_FACTS,))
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

    def _recover(self, error: sqlite3.Error) -> None:
        """Start a damaged file afresh; leave a locked or read-only one, and go on in memory."""
        if hasattr(self, "db"):
            self.db.close()
        if self.path and database.is_damage(error):
            try:
                self.path = database.replacement_for(self.path)
                self.db = database.connect(self.path, _SCHEMA)
                return
            except (sqlite3.Error, OSError, AletheiaError):
                pass
        self.path = None
        self.db = database.connect(None, _SCHEMA)


def _bytes(key: str) -> bytes:
    return key.encode("utf-8", "surrogatepass")
