"""What stands at each path on disk, and a number for each file that changes with its content.

That number, its version, comes from the file's status. It is 0 if the file changed so lately that
it could change again without its times showing it; then only its content can tell.

A `Disk` that is watched keeps its answers, each only if the path and all the folders on the way to
it have a watch. Once `app/upload.py` has been looked at, say, the root, `app` and the file are
watched. `refresh` forgets the file if it was written, and all of `app` if that was renamed.
Whatever has no watch, such as a path through a symlink, is looked at every time.
"""

import os
import posixpath
import stat
import sys
import time
from binascii import crc32
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from aletheia.repo.paths import folder_of
from aletheia.repo.tree import FILE, FOLDER, LINK, SPECIAL

if TYPE_CHECKING:
    from aletheia.repo.inotify import Watcher

clock = time.time_ns  # tests put it forward, so that files need not wait to be trusted

_SETTLING_NS = 2_000_000_000
_KINDS = {stat.S_IFREG: FILE, stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK}
_WINDOWS_EPOCH = 116_444_736_000_000_000  # 1970, in tenths of a microsecond since 1601


class Disk:
    """Paths are relative to the root, which is the empty path."""

    def __init__(self, root: str, *, is_watched: bool = False) -> None:
        self.root = root
        self._base = os.path.join(root, "")
        self.unwatched_looks = 0  # how often an answer was given that it could not keep
        self.results: dict[object, Any] = {}  # for `WorkTree.keep`; replaced at any change
        self._start(is_watched)

    @property
    def is_watched(self) -> bool:
        return self._watcher is not None

    def refresh(self) -> None:
        """Forget all that may have changed, so that every finished edit is seen from now on."""
        if self._watcher is None:
            return
        events = self._watcher.events()
        if events is None or ("", "") in events:
            self.close()
            self._start(not self._watcher.is_exhausted)
            return
        for folder in {path for path, name in events if name}:
            self._entries.pop(folder, None)
            if self._markdown.pop(folder, None) is not None:
                self.results = {}
            # Where case is ignored, a missing path may have come in another spelling.
            for path in self._missing.pop(folder, ()):
                self._forget(path)
        for path, name in events:
            self._forget(posixpath.join(path, name) if name else path)

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()

    def look_at(self, path: str) -> tuple[str | None, int | None]:
        """Return what stands at the path itself, and its version if that is a regular file.

        Raises OSError, or ValueError for a NUL, if that cannot be known.
        """
        if path in self.kinds:
            return self.kinds[path], self.versions[path]
        may_keep = self._watcher is not None and self._is_way_watched(path)
        try:
            status = os.lstat(self._base + path)
        except (FileNotFoundError, NotADirectoryError):
            status = None
        kind = _KINDS.get(stat.S_IFMT(status.st_mode), SPECIAL) if status else None
        version = version_of(status, self._base + path) if status and kind == FILE else None
        if may_keep and version != 0 and self._watch(path, status):
            self.kinds[path], self.versions[path] = kind, version
            if path:
                self._children.setdefault(folder_of(path), set()).add(path)
        else:
            self.unwatched_looks += 1
        return kind, version

    def entries(self, folder: str) -> dict[str, bool]:
        """Return the names in a folder, each with whether it is a folder. May raise OSError."""
        if folder in self._entries:
            return self._entries[folder]
        self.look_at(folder)
        try:
            with os.scandir(self._base + folder) as listed:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listed}
        except (FileNotFoundError, NotADirectoryError):
            entries = {}
        if self.kinds.get(folder, LINK) != LINK:
            self._entries[folder] = entries
        return entries

    def has_entries(self, by_folder: dict[str, dict[str, bool]]) -> bool:
        """Tell whether each of these folders has just these entries. May raise OSError."""
        if by_folder.items() <= self._entries.items():  # as a rule, they are the very same
            return True
        return all(self.entries(folder) == entries for folder, entries in by_folder.items())

    def markdown_in(self, folder: str) -> dict[str, int]:
        """Return the versions of a folder's own visible Markdown files. May raise OSError."""
        if folder in self._markdown:
            return self._markdown[folder]
        names = self.entries(folder)
        paths = [f"{folder}/{name}" for name in names if name.endswith(".md") and name[0] != "."]
        versions = {path: self.versions.get(path) or self._followed(path) for path in paths}
        if folder in self._entries and all(map(self.versions.get, paths)):
            self._markdown[folder] = versions
        return versions

    def _followed(self, path: str) -> int:
        """Return the version of the file that a path leads to, or 0 if there is none."""
        try:
            version = self.look_at(path)[1] if self._watcher else None
            return version or version_of(os.stat(self._base + path), self._base + path)
        except OSError:
            return 0

    def _start(self, is_watched: bool) -> None:
        self.kinds: dict[str, str | None] = {}
        self.versions: dict[str, int | None] = {}
        self.results = {}
        self._entries: dict[str, dict[str, bool]] = {}
        self._markdown: dict[str, dict[str, int]] = {}
        self._children: dict[str, set[str]] = {}
        self._missing: dict[str, set[str]] = {}
        self._watcher: Watcher | None = None
        if is_watched and sys.platform == "linux":
            from aletheia.repo import inotify

            with suppress(OSError):
                self._watcher = inotify.Watcher(self.root)

    def _is_way_watched(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        if name in ("", "."):
            return not path  # no event would spell it so
        if folder not in self.kinds:
            self.look_at(folder)
        return self.kinds.get(folder, LINK) != LINK

    def _watch(self, path: str, status: os.stat_result | None) -> bool:
        if status is None:  # its folder's watch tells when it comes
            self._missing.setdefault(folder_of(path), set()).add(path)
            return True
        return self._watcher is not None and self._watcher.add(path, status)

    def _forget(self, path: str) -> None:
        if self._watcher:
            self._watcher.remove(path)
        if path not in self.kinds:
            return
        del self.kinds[path], self.versions[path]
        self.results = {}
        self._entries.pop(path, None)
        self._missing.pop(path, None)
        for folder in (path, folder_of(path)):
            self._markdown.pop(folder, None)
        self._children.get(folder_of(path), set()).discard(path)
        for child in self._children.pop(path, ()):
            self._forget(child)


def version_of(status: os.stat_result, location: str) -> int:
    """Return the version of the file at `location`, which was just seen to have this status."""
    modified, changed, identity = status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    if sys.platform == "win32":
        try:
            changed, identity = _change_time_ns(location), crc32(os.fsencode(location))
        except OSError:
            return 0
    settled_before = clock() - _SETTLING_NS
    if changed > settled_before or modified > settled_before:
        return 0
    return hash((status.st_size, identity, modified, changed))


def _change_time_ns(location: str) -> int:
    """Return when a file last changed on Windows, where `st_ctime` is the time of its creation."""
    if sys.platform != "win32":
        raise NotImplementedError
    import ctypes
    import msvcrt

    info = (ctypes.c_int64 * 5)()  # FILE_BASIC_INFO: four times, of which this is the last
    descriptor = os.open(location, os.O_RDONLY)
    try:
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        ask = ctypes.windll.kernel32.GetFileInformationByHandleEx
        if not ask(handle, 0, info, ctypes.sizeof(info)):
            raise ctypes.WinError()
    finally:
        os.close(descriptor)
    return (int(info[3]) - _WINDOWS_EPOCH) * 100
