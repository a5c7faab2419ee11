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
from aletheia.repo.hook_log import log_failure
from aletheia.repo.paths import has_store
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


# In the order in which a conversation needs them. Each keeps what it has done if it is broken off.
_STEPS: tuple[Callable[[Workspace], object], ...] = (
    lambda workspace: workspace.search.refresh(),
    lambda workspace: mapper.prepare(workspace.symbols, workspace.git),
    lambda workspace: meaning.prepare(workspace.root, workspace.store),
    lambda workspace: workspace.symbols.mentions.refresh(),
    _check_memories,
    lambda workspace: workspace.dependents.refresh(),
)


class _UntilARequest(Deadline):
    def __init__(self, listener: socket) -> None:
        super().__init__(_SECONDS_A_STEP)
        self._listener = listener

    @property
    def remaining(self) -> float:
        is_asked = select.select([self._listener], [], [], 0)[0]
        return 0 if is_asked else super().remaining


class IdleWork:
    """The steps that are left for each store."""

    def __init__(self, listener: socket) -> None:
        self._listener = listener
        self._done: dict[str, int] = {}  # how many steps, by root

    def add(self, root: str, *, again: bool = False) -> None:
        if again or root not in self._done:
            self._done[root] = 0

    def waiting(self) -> list[str]:
        return [root for root, done in self._done.items() if done < len(_STEPS)]

    def take_step(self) -> None:
        """Work on the next step until it is done, or a request comes."""
        root = self.waiting()[0]
        try:
            if has_store(root):
                with Workspace(root, _UntilARequest(self._listener)) as workspace:
                    _STEPS[self._done[root]](workspace)
                    workspace.view.deadline.check()
        except OutOfTime:
            return
        except AletheiaError:
            pass  # the next command meets the same fault, and names it
        except Exception as error:
            if has_store(root):
                log_failure(root, "indexing", error)
        self._done[root] += 1
        gc.collect()  # in full, since a long step's objects have aged
        if self._done[root] == len(_STEPS):
            keep_one_worker()
