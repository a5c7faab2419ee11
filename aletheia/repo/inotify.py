"""Learning from Linux which files have changed, so that the others need not be looked at.

The kernel queues an event before the call that caused it returns. So whoever empties the queue has
heard of every finished edit, provided that the file is watched and that its file system is local.
Each file has a watch of its own: a folder's watch misses a write through a hard link elsewhere.
"""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags

_LOCAL = {"bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}
_SHARE_OF_LIMIT = 4  # the user's editor and build tools draw on the same watches
_ITSELF = flags.ATTRIB | flags.DELETE_SELF | flags.MOVE_SELF | flags.DONT_FOLLOW
_OF_A_FILE = _ITSELF | flags.MODIFY | flags.CLOSE_WRITE
_OF_A_FOLDER = _ITSELF | flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO


class Watcher:
    """Watches paths under one root, which is the empty path. Making one may raise OSError."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._setting = self._root_and_mounts()
        self._device, _, mounts = self._setting
        if _file_system(os.path.realpath(root), mounts) not in _LOCAL:
            raise OSError(errno.ENOTSUP, "others may write to this file system unseen")
        limit = Path("/proc/sys/fs/inotify/max_user_watches").read_bytes()
        self._most = int(limit) // _SHARE_OF_LIMIT
        self._inotify = INotify()
        self._watches: dict[str, int] = {}
        self._paths: dict[int, list[str]] = {}
        self.is_exhausted = False  # the user has no watches left, and should get ours back

    def add(self, path: str, status: os.stat_result) -> bool:
        """Watch what was just seen to have this status, and tell whether that has succeeded."""
        if status.st_dev != self._device or len(self._paths) >= self._most:
            return False
        location = os.path.join(self._root, path)
        mask = _OF_A_FOLDER if stat.S_ISDIR(status.st_mode) else _OF_A_FILE
        self.remove(path)
        try:
            watch = self._inotify.add_watch(location, mask)
            self._watches[path] = watch
            self._paths.setdefault(watch, []).append(path)
            now = os.lstat(location)
        except OSError as error:
            self.is_exhausted |= error.errno == errno.ENOSPC
            return False
        # It may have changed before the watch began.
        return now == status and now.st_ctime_ns == status.st_ctime_ns

    def remove(self, path: str) -> None:
        watch = self._watches.pop(path, None)
        if watch is None:
            return
        self._paths[watch].remove(path)
        if not self._paths[watch]:
            del self._paths[watch]
            with suppress(OSError):  # the kernel removes that of a deleted file itself
                self._inotify.rm_watch(watch)

    def events(self) -> set[tuple[str, str]] | None:
        """Return the watched paths that have changed, or None if that may be any of them.

        Each comes with the name of the folder's entry that has changed, which is empty for itself.
        """
        events = self._inotify.read(timeout=0)
        try:
            if self.is_exhausted or self._root_and_mounts() != self._setting:
                return None
        except OSError:
            return None
        if any(event.mask & flags.Q_OVERFLOW for event in events):
            return None
        return {(path, event.name) for event in events for path in self._paths.get(event.wd, ())}

    def close(self) -> None:
        self._inotify.close()

    def _root_and_mounts(self) -> tuple[int, int, bytes]:
        """Return what can change with no event: a folder above may be moved, or one mounted on."""
        status = os.stat(self._root)
        return status.st_dev, status.st_ino, Path("/proc/self/mounts").read_bytes()


def _file_system(folder: str, mounts: bytes) -> str:
    """Return the type of the last mount that lies over a folder."""
    found = ""
    for line in os.fsdecode(mounts).split("\n")[:-1]:
        _, place, kind, *_ = line.split(" ")
        if f"{folder}/".startswith(os.path.join(place.replace("\\040", " "), "")):
            found = kind
    return found
