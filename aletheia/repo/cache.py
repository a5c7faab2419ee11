"""Facts about file contents, kept in SQLite. Losing any of it costs time and nothing else.

The file is opened only if this program, here, was the last to write it.
"""

import json
import os
import sqlite3
import sys
import time
from binascii import crc32
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, TypeVar

from aletheia.errors import AletheiaError
from aletheia.repo.atomic import make_ignored_folder, remove, write_atomically

T = TypeVar("T")

_SCHEMA = "CREATE TABLE IF NOT EXISTS facts (key BLOB UNIQUE, value BLOB, checksum INT)"
_MOST_BYTES = 512 << 20  # of the file
_MOST_UNSAVED = 2_000
_MOST_DECODED_BYTES = 3 << 20  # as JSON; they take about ten times that
_BYTES_AN_ENTRY = 40
_decode_json = json.JSONDecoder().raw_decode
_WAIT_FOR_LOCK_SECONDS = 0.3
_MARKER = "owner"
_LIBRARIES = ("tree_sitter", "pystemmer", "PyStemmer", "google_re2", "charset_normalizer")
# SQLite has no checksums. So each of our writes ends by setting the file's time to this moment,
# and any other writer gives itself away by leaving the present there.
_SIGNED = 1_000_000_000


class Cache:
    """One connection, for one thread at a time. Without a usable `folder` it lives in memory."""

    def __init__(self, folder: str | None) -> None:
        self._unsaved: dict[bytes, bytes] = {}
        self._decoded: OrderedDict[str, tuple[Any, int]] = OrderedDict()  # with sizes, by last use
        self._decoded_bytes = 0
        self.path: str | None = None
        with suppress(OSError, AletheiaError):
            self.path = _file_in(folder) if folder else None
        try:
            self.db = _connect(self.path)
        except sqlite3.Error as error:
            self._recover(error)

    def is_still_in(self, folder: str | None) -> bool:
        """Tell whether a new `Cache` of that folder would open the same file."""
        if folder and self.path and os.path.exists(self.path):
            with suppress(OSError, AletheiaError):
                return _file_in(folder) == self.path and not _was_tampered_with(self.path)
        return False

    def get(self, key: str) -> Any:
        """Return the fact stored under `key`, or None. Others get it too, so never alter it."""
        if key in self._decoded:
            self._decoded.move_to_end(key)
            return self._decoded[key][0]
        name = key.encode("utf-8", "surrogatepass")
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
        name = key.encode("utf-8", "surrogatepass")
        self._unsaved[name] = json.dumps(value, separators=(",", ":")).encode()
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
        if self.path and _is_damage(error):
            with suppress(sqlite3.Error, OSError, AletheiaError):
                self.path = _replacement_for(self.path)
                self.db = _connect(self.path)
                return
        self.path = None
        self.db = _connect(None)


class Database(sqlite3.Connection):
    file: str | None = None

    def __exit__(self, *error: Any) -> Literal[False]:
        try:
            return super().__exit__(*error)
        finally:
            self.sign()

    def executescript(self, script: str, /) -> sqlite3.Cursor:
        cursor = super().executescript(script)
        self.sign()
        return cursor

    def sign(self) -> None:
        with suppress(OSError):
            if self.file and os.path.getmtime(self.file) != _SIGNED:
                os.utime(self.file, (_SIGNED, _SIGNED))
                os.chmod(self.file, 0o600)


def _connect(file: str | None) -> Database:
    """Open the database, in memory if there is no `file`, or raise sqlite3.Error."""
    if file and _was_tampered_with(file):
        raise sqlite3.DatabaseError("written by another program")
    db = sqlite3.connect(
        file or ":memory:",
        timeout=_WAIT_FOR_LOCK_SECONDS,
        isolation_level="IMMEDIATE",
        factory=Database,
        check_same_thread=False,  # a kept one serves one request after another, on any thread
    )
    db.file = file
    try:
        db.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        db.close()
        # SQLite quotes a damaged schema in its message, which Python then fails to decode.
        raise error if isinstance(error, sqlite3.Error) else sqlite3.DatabaseError() from None
    return db


def _is_damage(error: sqlite3.Error) -> bool:
    """Tell a broken file from one that is only locked, read-only or out of space."""
    passing = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY", "SQLITE_FULL", "SQLITE_CANTOPEN")
    name = getattr(error, "sqlite_errorname", None) or ""
    return not name.startswith(passing)


def _was_tampered_with(file: str) -> bool:
    for _ in range(40):  # another of our processes may be just about to sign
        try:
            if os.path.getmtime(file) == _SIGNED or os.path.exists(file + "-journal"):
                return False
        except OSError:
            return False
        time.sleep(0.005)
    return True


def _file_in(folder: str) -> str:
    """Return the database's path, named after this program's files and a marker's identity.

    The marker's inode and change time survive no copy or commit, so nobody else's database,
    forged or not, is ever opened.
    """
    make_ignored_folder(folder)
    marker = os.path.join(folder, _MARKER)
    if not os.path.lexists(marker):
        os.close(os.open(marker, os.O_WRONLY | os.O_CREAT, 0o600))
    owner = os.lstat(marker)
    path = os.path.join(folder, f"{LOADED_VERSION:08x}-{owner.st_ino}-{owner.st_ctime_ns}.db")
    if not os.path.exists(path):
        # Two are spared: pre-commit and an editor may each run their own copy of this program.
        others = [entry.path for entry in os.scandir(folder) if entry.name.endswith(".db")]
        for old in sorted(others, key=os.path.getctime)[:-2]:
            remove(old)
            remove(old + "-journal")
    return path


def _replacement_for(damaged: str) -> str:
    """Return a new path, since a process that has the old file open would share its journal."""
    folder = os.path.dirname(damaged)
    if _file_in(folder) == damaged:
        write_atomically(os.path.join(folder, _MARKER), b"", durable=False, private=True)
    remove(damaged)
    return _file_in(folder)


def program_version() -> int:
    """Return a number that changes with this package's files and the libraries that it caches.

    Reading the files would be too slow for the hook, but no edit or install keeps their times.
    """
    package = os.path.dirname(os.path.dirname(__file__))
    parts = []
    folders = [package]
    for folder in folders:
        for entry in os.scandir(folder):
            if not entry.is_dir():
                stat = entry.stat()
                parts.append(f"{entry.name} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}")
            elif entry.name != "__pycache__":
                folders.append(entry.path)
    for folder in sys.path:
        if folder.endswith("-packages") and os.path.isdir(folder):
            parts += [name for name in os.listdir(folder) if name.startswith(_LIBRARIES)]
    return crc32(os.fsencode("\n".join(sorted(parts))))


# Taken once: a process that outlives an upgrade must not write to the new version's cache.
LOADED_VERSION = program_version()
