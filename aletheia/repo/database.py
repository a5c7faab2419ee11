"""The cache's SQLite file, which is opened only if this program, here, was the last to write it."""

import os
import sqlite3
import sys
import time
from binascii import crc32
from contextlib import suppress
from typing import Any, Literal

from aletheia.repo.atomic import make_ignored_folder, remove, write_atomically

_WAIT_FOR_LOCK_SECONDS = 0.3
_MARKER = "owner"
_LIBRARIES = ("tree_sitter", "pystemmer", "PyStemmer", "google_re2", "charset_normalizer")
# SQLite has no checksums. So each of our writes ends by setting the file's time to this moment,
# and any other writer gives itself away by leaving the present there.
_SIGNED = 1_000_000_000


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


def connect(file: str | None, schema: str) -> Database:
    """Open the database, in memory if there is no `file`, or raise sqlite3.Error."""
    if file and was_tampered_with(file):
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
        db.executescript(f"PRAGMA synchronous = OFF; {schema}")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        db.close()
        # SQLite quotes a damaged schema in its message, which Python then fails to decode.
        raise error if isinstance(error, sqlite3.Error) else sqlite3.DatabaseError() from None
    return db


def is_damage(error: sqlite3.Error) -> bool:
    """Tell a broken file from one that is only locked, read-only or out of space."""
    passing = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY", "SQLITE_FULL", "SQLITE_CANTOPEN")
    name = getattr(error, "sqlite_errorname", None) or ""
    return not name.startswith(passing)


def was_tampered_with(file: str) -> bool:
    for _ in range(40):  # another of our processes may be just about to sign
        try:
            if os.path.getmtime(file) == _SIGNED or os.path.exists(file + "-journal"):
                return False
        except OSError:
            return False
        time.sleep(0.005)
    return True


def file_in(folder: str) -> str:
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


def replacement_for(damaged: str) -> str:
    """Return a new path, since a process that has the old file open would share its journal."""
    folder = os.path.dirname(damaged)
    if file_in(folder) == damaged:
        write_atomically(os.path.join(folder, _MARKER), b"", durable=False, private=True)
    remove(damaged)
    return file_in(folder)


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
