"""Starting the process that does what a hook had no time for. There is at most one a project."""

from __future__ import annotations

import os
import sys

from aletheia.errors import AletheiaError
from aletheia.repo.atomic import Lock
from aletheia.repo.process import detach
from aletheia.repo.state import cache_folder

THOROUGH = "--thorough"


def is_allowed() -> bool:
    return os.environ.get("ALETHEIA_BACKGROUND") != "0"


def lock_of(root: str) -> Lock:
    """Return the lock that the process holds for as long as it works."""
    return Lock(os.path.join(cache_folder(root), "warming.lock"), wait=False)


def is_running(root: str) -> bool:
    try:
        with lock_of(root):
            return False
    except AletheiaError as error:
        return error.__cause__ is None  # or else there is no folder to hold a lock in


def start(root: str, *, is_thorough: bool) -> None:
    """Start it unless it is running. If `is_thorough`, it also checks every memory."""
    if is_allowed() and os.access(cache_folder(root), os.W_OK) and not is_running(root):
        # -P keeps the user's folder, which may hold any module, off the import path.
        command = [sys.executable, "-P", "-m", "aletheia.hooks.warming", root]
        detach([*command, THOROUGH] if is_thorough else command)
