"""Writes that a crash or a full disk cannot leave half done, and a lock between processes."""

import glob
import os
import sys
import time
from contextlib import suppress

from aletheia.errors import AletheiaError

_LARGEST_DISPOSABLE = 512 << 20
_LOCK_WAIT_SECONDS = 60


def write_atomically(
    path: str, data: bytes, *, durable: bool = True, private: bool = False
) -> None:
    """Replace `path` in one step, keeping its mode unless it is `private` to this user.

    What is `durable` also outlasts a power cut.
    """
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    try:
        os.makedirs(folder or ".", exist_ok=True)
        with open(draft, "xb") as file:
            if private or os.path.exists(path):
                os.chmod(draft, 0o600 if private else os.stat(path).st_mode & 0o777)
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        rename(draft, path)
    except OSError as error:
        remove(draft)
        raise AletheiaError(
            f"cannot write {path}: {error.strerror}; it is unchanged, "
            "so check space and permissions and try again"
        ) from error


def remove_drafts(path: str) -> None:
    """Delete what `write_atomically` left beside `path` when its process was killed."""
    folder, name = os.path.split(path)
    start = glob.escape(os.path.join(folder, f".{name}."))
    for draft in glob.glob(start + "[0-9a-f]" * 8 + ".tmp"):
        remove(draft)


def rename(source: str, target: str) -> None:
    # Windows refuses while another process has the target open, which a reader does only briefly.
    for _ in range(50 if sys.platform == "win32" else 0):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(0.02)
    return os.replace(source, target)


def remove(path: str) -> None:
    """Delete a disposable file if that is possible."""
    with suppress(OSError):
        os.unlink(path)


def read_disposable(path: str, most_bytes: int = 1 << 29) -> bytes:
    """Return the bytes of a regular file, else none: a pull request can plant a symlink here."""
    if os.path.islink(path) or not os.path.isfile(path):
        return b""
    try:
        if os.path.getsize(path) > _LARGEST_DISPOSABLE:
            raise AletheiaError(f"{path} is over the limit of 512 MiB; delete or shorten it")
        with open(path, "rb") as file:
            return file.read(min(most_bytes, os.fstat(file.fileno()).st_size))
    except OSError:
        return b""


def make_ignored_folder(path: str) -> None:
    """Make a private folder that git ignores, even on a branch with no .gitignore in the store."""
    if os.path.islink(path) or os.path.islink(os.path.dirname(path)):
        raise AletheiaError(f"{path} is reached through a symlink; replace that with a folder")
    marker = os.path.join(path, ".gitignore")
    if not os.path.exists(marker):
        write_atomically(marker, b"*\n", durable=False, private=True)
    with suppress(OSError):  # it may be another user's, or on a disk without modes
        if os.stat(path).st_mode & 0o077:
            os.chmod(path, 0o700)


def remove_old_files(folder: str, seconds: float) -> None:
    """Make a private folder if need be, and delete its files that are older than so long."""
    make_ignored_folder(folder)  # it refuses a link, which could lead anywhere
    for entry in os.scandir(folder):
        if entry.name != ".gitignore" and entry.stat().st_mtime < time.time() - seconds:
            remove(entry.path)


class Lock:
    """A lock among processes and threads, which the system releases when its holder dies."""

    def __init__(self, path: str, *, wait: bool = True) -> None:
        from filelock import FileLock  # it loads asyncio, and most runs take no lock

        self._path = path
        seconds = _LOCK_WAIT_SECONDS if wait else 0
        self._lock = FileLock(path, timeout=seconds, mode=0o600, thread_local=False)

    def __enter__(self) -> None:
        try:
            self._lock.acquire(poll_interval=0.002)
        except TimeoutError:
            message = f"another process is holding {self._path}; try again later"
            raise AletheiaError(message) from None
        except OSError as error:
            message = f"cannot open {self._path}: {error.strerror}; make the store writable"
            raise AletheiaError(message) from error

    def __exit__(self, *_error: object) -> None:
        self._lock.release()
