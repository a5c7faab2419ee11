"""Telling by its status whether a file on disk has changed.

This imports little, so that a hook can start on the memory files before it loads the rest.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable

from aletheia.repo.process import start_aside
from aletheia.repo.windows import change_time_ns

# A file can change again within one tick of a coarse clock without its times showing it.
_SETTLING_NS = 2_000_000_000
_CROWDED_BYTES = 70_000  # of a folder's own size, of which a name takes about thirty


class Versions:
    """Gives each file a number, which is 0 if it changed too lately for its times to be trusted."""

    def __init__(self) -> None:
        self._settled_before = time.time_ns() - _SETTLING_NS
        self._under_way: dict[tuple[str, str], Callable[[], dict[str, int]]] = {}

    def of(self, status: os.stat_result, location: str | None = None) -> int:
        """Return the version of a folder, or of the file at `location`."""
        modified, changed, inode = status.st_mtime_ns, status.st_ctime_ns, status.st_ino
        if sys.platform == "win32" and location:
            try:
                changed, inode = change_time_ns(location), 0  # a folder's listing has no inodes
            except OSError:
                return 0
        if changed > self._settled_before or modified > self._settled_before:
            return 0
        return hash((status.st_size, inode, modified, changed))

    def start_on(self, root: str, folder: str) -> None:
        """Have another core work on `in_folder`, if there is enough to do."""
        if is_crowded(os.path.join(root, folder)):
            self._under_way[root, folder] = start_aside(lambda: self._in_folder(root, folder))

    def in_folder(self, root: str, folder: str) -> dict[str, int]:
        """Return the versions of a folder's own visible Markdown files, by path from the root."""
        if wait := self._under_way.pop((root, folder), None):
            return wait()
        return self._in_folder(root, folder)

    def _in_folder(self, root: str, folder: str) -> dict[str, int]:
        location = os.path.join(root, folder)
        try:
            # Through a descriptor, the system need not walk the whole path again for each file.
            if os.scandir not in os.supports_fd:
                return self._of_entries(location, folder + "/")
            descriptor = os.open(location, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
            try:
                return self._of_entries(descriptor, folder + "/")
            finally:
                os.close(descriptor)
        except (FileNotFoundError, NotADirectoryError):
            return {}

    def _of_entries(self, folder: str | int, prefix: str) -> dict[str, int]:
        versions = {}
        version_of = self.of
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name
                if name.endswith(".md") and name[0] != ".":
                    try:
                        versions[prefix + name] = version_of(entry.stat(), entry.path)
                    except OSError:
                        versions[prefix + name] = 0
        return versions


def is_crowded(folder: str) -> bool:
    """Tell whether a folder seems to hold thousands of files, without listing it."""
    try:
        return os.stat(folder).st_size > _CROWDED_BYTES
    except OSError:
        return False
