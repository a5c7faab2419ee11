"""Facts about file contents, kept in SQLite. Losing any of it costs time and nothing else."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
from binascii import crc32

from aletheia import __version__
from aletheia.errors import AletheiaError
from aletheia.files.atomic import make_ignored_folder, remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

_WAIT_FOR_LOCK_SECONDS = 0.3
_MOST_FACTS = 400_000
_MOST_UNSAVED = 2_000
_LIBRARIES = ("tree_sitter", "pystemmer", "PyStemmer", "google_re2")
_decode_json = json.JSONDecoder().raw_decode


class Cache:
    """One connection, for one thread. Without a usable `folder` it lives in memory."""

    def __init__(self, folder: str | None) -> None:
        self._unsaved: dict[bytes, bytes] = {}
        self.path: str | None = None
        try:
            self.path = _database_path(folder) if folder else None
        except (OSError, AletheiaError):
            pass
        try:
            self.db = _connect(self.path)
        except sqlite3.Error as error:
            self._recover(error)

    def get(self, key: str) -> Any:
        """The fact stored under `key`, or None."""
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
        """`compute()`, remembered. It returns JSON data other than None."""
        value: T | None = self.get(key)
        if value is None:
            self.put(key, value := compute())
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
            if _is_damage(error):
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
        self.db.close()

    def _recover(self, error: sqlite3.Error) -> None:
        """Start a damaged file afresh; leave a locked or read-only one, and go on in memory."""
        if hasattr(self, "db"):
            self.db.close()
        if self.path and _is_damage(error):
            remove(self.path)
            remove(self.path + "-journal")
            try:
                self.db = _connect(self.path)
                return
            except sqlite3.Error:
                pass
        self.path = None
        self.db = _connect(None)


def _bytes(key: str) -> bytes:
    return key.encode("utf-8", "surrogatepass")


def _is_damage(error: sqlite3.Error) -> bool:
    passing = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY", "SQLITE_FULL", "SQLITE_CANTOPEN")
    return not getattr(error, "sqlite_errorname", "").startswith(passing)


def _connect(path: str | None) -> sqlite3.Connection:
    db = sqlite3.connect(path or ":memory:", _WAIT_FOR_LOCK_SECONDS, isolation_level="IMMEDIATE")
    try:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("CREATE TABLE IF NOT EXISTS facts (key BLOB UNIQUE, value BLOB, checksum INT)")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        db.close()
        # SQLite quotes a damaged schema in its message, which Python then fails to decode.
        raise error if isinstance(error, sqlite3.Error) else sqlite3.DatabaseError() from None
    return db


def _database_path(folder: str) -> str:
    """Named after this program's version and a marker's inode and change time.

    Neither survives a copy or a commit, so nobody else's database, forged or not, is ever opened.
    """
    make_ignored_folder(folder)
    marker = os.path.join(folder, "owner")
    if not os.path.lexists(marker):
        open(marker, "ab").close()
    owner = os.lstat(marker)
    path = os.path.join(folder, f"{_program_version():08x}-{owner.st_ino}-{owner.st_ctime_ns}.db")
    if not os.path.exists(path):
        # One is spared: pre-commit installs its own copy of this program, maybe another version.
        others = [entry.path for entry in os.scandir(folder) if entry.name.endswith(".db")]
        for old in sorted(others, key=os.path.getmtime)[:-1]:
            remove(old)
    return path


def _program_version() -> int:
    """Changes with this package's files and with the libraries whose answers are cached."""
    package = os.path.dirname(os.path.dirname(__file__))
    parts = [__version__]
    folders = [package]
    for folder in folders:
        for entry in os.scandir(folder):
            if not entry.is_dir():
                parts.append(f"{entry.name} {entry.stat().st_size}")
            elif entry.name not in ("__pycache__", "frontends", "githooks", "install"):
                folders.append(entry.path)
    for folder in sys.path:
        if folder.endswith("-packages") and os.path.isdir(folder):
            parts += [name for name in os.listdir(folder) if name.startswith(_LIBRARIES)]
    return crc32(_bytes("\n".join(sorted(parts))))
