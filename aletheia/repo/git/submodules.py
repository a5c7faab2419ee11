"""Submodules, and the work trees and stores around one."""

import os

from aletheia.errors import GitError
from aletheia.repo.git.command import Git
from aletheia.repo.paths import find_root, find_top, has_store, upward


def submodule_paths(top: str) -> set[str]:
    """Return the paths that a work tree's .gitmodules declares."""
    if not os.path.isfile(os.path.join(top, ".gitmodules")):
        return set()
    try:
        return set(Git(top).settings(r"^submodule\..*\.path$", "-f", ".gitmodules").values())
    except GitError:
        return set()


def outermost_top(start: str) -> str | None:
    """Return the top of the work tree around `start`, or of the one whose submodule that is."""
    top = find_top(start)
    outer = find_top(os.path.dirname(top)) if top else None
    if top is None or outer is None or outer == top:
        return top
    path = os.path.relpath(top, outer).replace(os.sep, "/")
    return outermost_top(outer) if path in submodule_paths(outer) else top


def roots_above(start: str) -> list[str]:
    """Return every folder with a store around `start`, the nearest first, past submodules too."""
    top = outermost_top(start)
    if top is None:
        return list(filter(None, [find_root(start)]))
    return [folder for folder in upward(start) if len(folder) >= len(top) and has_store(folder)]
