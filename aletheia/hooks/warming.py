"""Filling a project's cache, so that later hooks are quick. `background.py` runs this module."""

from __future__ import annotations

import os
import sys

from aletheia.clock import Deadline
from aletheia.codemap import mapper
from aletheia.errors import AletheiaError, OutOfTime
from aletheia.history.homebound import Homebound
from aletheia.hooks import background
from aletheia.hooks.agent.watch import Watch
from aletheia.repo.hook_log import log_failure
from aletheia.repo.paths import has_store
from aletheia.workspace import Workspace

_SECONDS_AT_MOST = 600
_NICENESS = 10
_MEMORIES_A_STEP = 200


def warm(root: str, *, is_thorough: bool) -> None:
    """Take the steps in the order in which a conversation needs them, each on today's files."""
    steps = [_index_memories, _index_for_map, _list_watched_files, _index_words]
    if is_thorough:
        steps.append(_check_memories)
    deadline = Deadline(_SECONDS_AT_MOST)
    for step in steps:
        if not has_store(root):
            return
        with Workspace(root, deadline) as workspace:
            step(workspace)


def _index_memories(workspace: Workspace) -> None:
    workspace.search.refresh()


def _index_for_map(workspace: Workspace) -> None:
    mapper.prepare(workspace.symbols, workspace.git)


def _index_words(workspace: Workspace) -> None:
    workspace.symbols.mentions.refresh()


def _list_watched_files(workspace: Workspace) -> None:
    Watch(workspace).begin()


def _check_memories(workspace: Workspace) -> None:
    """Leave in the cache all that the verdicts rest on."""
    memories = workspace.store.active()
    for start in range(0, len(memories), _MEMORIES_A_STEP):
        if not has_store(workspace.root):
            return
        workspace.checker.verdicts(memories[start : start + _MEMORIES_A_STEP])
        workspace.cache.save()
    Homebound(workspace).refresh()


def _work(root: str) -> None:
    try:
        with background.lock_of(root):
            warm(root, is_thorough=background.THOROUGH in sys.argv)
    except (AletheiaError, OutOfTime):
        pass  # another is at work, or else the next command meets the same fault and names it
    except Exception as error:
        if has_store(root):
            log_failure(root, "warming the cache", error)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # a client may be waiting on any of them
        os.nice(_NICENESS)
    os.chdir(os.path.abspath(os.sep))  # so that the project's folder can be removed
    _work(sys.argv[1])
