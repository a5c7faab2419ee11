"""Where the watch keeps its lists and its copies of files: a folder that only the user can read."""

from __future__ import annotations

import hashlib
import json
import os
import time
from contextlib import suppress
from typing import Any

from aletheia.clock import DAY
from aletheia.errors import AletheiaError
from aletheia.repo import records
from aletheia.repo.atomic import make_ignored_folder, read_disposable
from aletheia.repo.state import state_folder

_KEPT_FOR = 3 * DAY


class WatchFolder:
    """One work tree's entries, by name. A write that fails leaves the watch knowing less."""

    def __init__(self, root: str) -> None:
        self._folder = os.path.join(state_folder(root), "watch")
        self._is_made = False

    def read(self, name: str) -> bytes | None:
        path = self._path(name)
        if (waiting := records.replacement(path)) is not None:
            return waiting
        return read_disposable(path) if os.path.isfile(path) else None

    def read_json(self, name: str) -> dict[str, Any]:
        try:
            data = json.loads(self.read(name) or "{}")
        except ValueError:
            return {}
        return data if isinstance(data, dict) else {}

    def write(self, name: str, data: bytes) -> None:
        with suppress(OSError, AletheiaError):
            if not self._is_made:
                make_ignored_folder(self._folder)
                self._is_made = True
            records.replace(self._path(name), data)

    def renew(self, name: str) -> bool:
        """Keep an entry for some more days, and tell whether it is there."""
        try:
            os.utime(self._path(name))
        except OSError:
            return False
        return True

    def remove_old_entries(self) -> None:
        too_old = time.time() - _KEPT_FOR
        with suppress(OSError, AletheiaError):
            make_ignored_folder(self._folder)  # it refuses a link, which could lead anywhere
            for entry in list(os.scandir(self._folder)):
                if entry.name != ".gitignore" and entry.stat().st_mtime < too_old:
                    os.unlink(entry.path)

    def _path(self, name: str) -> str:
        key = name.encode("utf-8", "surrogatepass")
        return os.path.join(self._folder, hashlib.sha256(key).hexdigest()[:32])
