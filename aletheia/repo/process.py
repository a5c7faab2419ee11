"""Forking, which is far quicker than starting Python again."""

import gc
import os
import sys
from collections.abc import Callable


def may_fork() -> bool:
    """Tell whether forking is safe here."""
    threading = sys.modules.get("threading")
    return sys.platform == "linux" and (threading is None or threading.active_count() == 1)


def fork(work: Callable[[], object], stdin: int = -1, stdout: int = -1) -> Callable[[], int]:
    """Do `work` in a child that has no files open but these, and return a wait for it."""
    assert sys.platform == "linux"
    if (child := os.fork()) == 0:
        try:
            gc.freeze()  # the parent's objects must not be finalised here
            nowhere = os.open(os.devnull, os.O_RDWR)
            for target, source in enumerate((stdin, stdout, nowhere)):
                os.dup2(nowhere if source < 0 else source, target)
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # above all, the store's lock
            work()
        finally:
            os._exit(0)
    return lambda: os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
