"""Which rules bear on a file, a folder or a whole conversation. The agent hook asks often."""

from __future__ import annotations

from aletheia.anchors.anchor import reach_of
from aletheia.anchors.kinds import anchors_of
from aletheia.errors import AletheiaError
from aletheia.model import FACT, Memory
from aletheia.repo import globs
from aletheia.repo.paths import folders_above
from aletheia.store.search import key
from aletheia.workspace import Workspace


def rules_at_start(workspace: Workspace) -> list[Memory]:
    """Return the memories with the scope `**`, which every conversation starts with."""
    return workspace.search.with_keys([key("everywhere")])


def rules_for_file(workspace: Workspace, path: str) -> list[Memory]:
    """Return the memories whose scope covers a file, and the rules anchored on a glob or folder
    that does. The file need not exist yet, and no anchor is checked."""
    folders = ["", *folders_above(path), path]
    candidates = workspace.search.with_keys(key("under", folder) for folder in folders)
    every_glob = sorted({glob for memory in candidates for glob in globs_of(memory)})
    fitting = set(globs_fitting(every_glob, path))
    return [memory for memory in candidates if not fitting.isdisjoint(globs_of(memory))]


def rules_for_folder(workspace: Workspace, folder: str) -> list[Memory]:
    """Return the memories that `rules_for_file` gives for any file in a folder or of a glob."""
    scoped = [memory for memory in workspace.store.active() if globs_of(memory)]
    if not scoped:
        return []
    paths = [path for path in workspace.tree.files() if globs.covers(folder, path)] or [folder]
    every_glob = {glob for memory in scoped for glob in globs_of(memory)}
    fitting = {glob for glob in every_glob if _fits_any(glob, paths)}
    return [memory for memory in scoped if not fitting.isdisjoint(globs_of(memory))]


def globs_of(memory: Memory) -> list[str]:
    return reach_of(memory.scopes, [] if memory.kind == FACT else anchors_of(memory))


def globs_fitting(every_glob: list[str], path: str) -> list[str]:
    """Return the globs that fit the path, or all that is in it."""
    whole = f"{path}/**"
    return [glob for glob in every_glob if glob.lstrip("/") == whole or _fits_any(glob, [path])]


def _fits_any(glob: str, paths: list[str]) -> bool:
    try:
        return bool(globs.select(glob, paths))
    except AletheiaError:
        return False  # a scope that was mistyped by hand; `review` names it
