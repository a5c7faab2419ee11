"""What the resident process does between requests, so that the next one finds it done."""

import gc
import select
from collections.abc import Callable
from socket import socket

from aletheia.anchors.check import Checker
from aletheia.clock import Deadline
from aletheia.code.pool import keep_one_worker
from aletheia.codemap import mapper
from aletheia.errors import AletheiaError, OutOfTime
from aletheia.repo.paths import has_store
from aletheia.repo.state import log_failure
from aletheia.store.semantic import meaning
from aletheia.workspace import Workspace

_SECONDS_A_STEP = 30
_MEMORIES_A_CHECKER = 50


def _check_memories(workspace: Workspace) -> None:
    """Leave in the cache all that the verdicts rest on."""
    memories = sorted(workspace.store.active(), key=lambda memory: memory.anchors)  # so, by file
    for start in range(0, len(memories), _MEMORIES_A_CHECKER):
        checker = Checker(workspace.view)  # each holds on to what it has parsed
        for memory in memories[start : start + _MEMORIES_A_CHECKER]:
            workspace.view.deadline.check()
            checker.verdict(memory)
        del checker
        gc.collect(1)  # now, since the process keeps the size of its peak


Step = Callable[[Workspace], object]
# In the order in which a conversation needs them. Each keeps what it has done if it is broken off.
STEPS: tuple[Step, ...] = (
    lambda workspace: workspace.search.refresh(),
    lambda workspace: mapper.prepare(workspace.symbols, workspace.git),
    lambda workspace: meaning.prepare(workspace.root, workspace.store),
    lambda workspace: workspace.symbols.mentions.refresh(),
    _check_memories,
    lambda workspace: workspace.dependents.refresh(),
    lambda workspace: workspace.tree.private_paths(workspace.dependents.paths()),
)


class _UntilARequest(Deadline):
    def __init__(self, listener: socket) -> None:
        super().__init__(_SECONDS_A_STEP)
        self._listener = listener

    @property
    def remaining(self) -> float:
        is_asked = select.select([self._listener], [], [], 0)[0]
        return 0 if is_asked else super().remaining


def take_step(root: str, steps: list[Step], listener: socket) -> None:
    """Work on the first of a store's steps until it is done and taken off, or a request comes."""
    try:
        if has_store(root):
            with Workspace(root, _UntilARequest(listener)) as workspace:
                steps[0](workspace)
                workspace.view.deadline.check()
    except OutOfTime:
        return
    except AletheiaError:
        pass  # the next command meets the same fault, and names it
    except Exception as error:
        if has_store(root):
            log_failure(root, "indexing", error)
    del steps[0]
    gc.collect()  # in full, since a long step's objects have aged
    if not steps:
        keep_one_worker()
