"""The files on which a store's memories rest, or over which they rule."""

from __future__ import annotations

from dataclasses import dataclass

from aletheia.anchors.kinds import anchors_of
from aletheia.errors import AletheiaError
from aletheia.memory.scopes import globs_of
from aletheia.model import EVERYWHERE
from aletheia.repo import globs
from aletheia.repo.paths import folders_above
from aletheia.workspace import Workspace

_NAMED = "paths and globs that memories name"


@dataclass(frozen=True)
class Reach:
    """Each path stands once in each list, however many memories name it."""

    anchored: list[str]  # named by an anchor, whether or not they exist
    covered: list[str]  # the files that fit a glob or a scope
    folders: list[str]  # those in which a new file may come to fit one


def reach_of_store(workspace: Workspace) -> Reach:
    version = workspace.store.rough_version()
    known_version, anchored, every_glob = workspace.cache.get(_NAMED) or (None, [], [])
    if version is None or version != known_version:
        anchored, every_glob = _named_by_memories(workspace)
        workspace.cache.put(_NAMED, (version, anchored, every_glob))
    covered = set()
    for glob in every_glob:
        workspace.view.deadline.check()
        try:
            covered.update(globs.files_fitting(workspace.view, glob))
        except AletheiaError:
            continue  # mistyped by hand, which its verdict says
    return Reach(anchored, sorted(covered), _folders_for(workspace, every_glob))


def _named_by_memories(workspace: Workspace) -> tuple[list[str], list[str]]:
    """Return the paths and the globs that the active memories name."""
    anchored: set[str] = set()
    every_glob: set[str] = set()
    for memory in workspace.store.active():
        # A rule for every conversation is sent at its start, whatever is touched.
        every_glob.update(glob for glob in globs_of(memory) if glob != EVERYWHERE)
        for anchor in anchors_of(memory):
            if anchor.is_glob:
                every_glob.add(anchor.path)
            else:
                anchored.update(anchor.paths)
    return sorted(anchored), sorted(every_glob)


def _folders_for(workspace: Workspace, every_glob: list[str]) -> list[str]:
    if not every_glob:
        return []
    tops = {globs.fixed_folder(glob) or "." for glob in every_glob}
    parents = {path[: path.rfind("/") + 1] for path in workspace.tree.files()}
    every_folder = {folder for parent in parents for folder in folders_above(parent)}
    if "." in tops:
        return sorted(tops | every_folder)
    inside = {folder for folder in every_folder if not tops.isdisjoint(folders_above(folder))}
    return sorted(tops | inside)
