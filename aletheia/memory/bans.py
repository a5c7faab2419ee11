"""Which memories with `absent` anchors a change can break, found by searching only its files."""

from __future__ import annotations

from aletheia.anchors import patterns
from aletheia.anchors.kinds import anchors_of
from aletheia.errors import Unreadable
from aletheia.memory.scopes import globs_fitting
from aletheia.model import Memory
from aletheia.repo.paths import base_name, folders_above
from aletheia.store.search import key
from aletheia.text.decoding import is_uncertain, to_source
from aletheia.workspace import Workspace


def bans_at_stake(workspace: Workspace, paths: set[str]) -> list[Memory]:
    """Return those whose pattern now matches in one of these files, or may do so."""
    if ".gitignore" in map(base_name, paths):  # it decides which files any glob covers
        return workspace.search.with_keys([key("glob")])
    at_stake: dict[str, Memory] = {}
    for path in paths:
        at_stake |= {memory.file: memory for memory in _at_stake_in(workspace, path)}
    return list(at_stake.values())


def _at_stake_in(workspace: Workspace, path: str) -> list[Memory]:
    folders = ["", *folders_above(path), path]
    near = workspace.search.with_keys(key("glob under", folder) for folder in folders)
    bans = [(memory, ban) for memory in near for ban in anchors_of(memory) if ban.is_glob]
    fitting = set(globs_fitting(sorted({ban.path for _, ban in bans}), path))
    bans = [(memory, ban) for memory, ban in bans if ban.path in fitting]
    if not bans:
        return []
    present = _present(workspace, path, list({ban.pattern for _, ban in bans}))
    return [memory for memory, ban in bans if ban.pattern in present]


def _present(workspace: Workspace, path: str, banned: list[str]) -> set[str]:
    """Return the patterns that the file has; all of them if it is gone or hard to read."""
    workspace.view.deadline.check()
    try:
        raw = workspace.tree.read(path)
    except Unreadable:
        return set(banned)
    return set(banned if is_uncertain(raw) else patterns.occurring(banned, to_source(raw)))
