"""Running as somebody else's hook: always on time, always with exit status 0."""

from __future__ import annotations

import _thread
import os
import sys
import time
from collections.abc import Callable
from typing import NoReturn


def run_and_exit(
    work: Callable[[], None], finish: Callable[[bool], None], limit: float
) -> NoReturn:
    """Call `finish(is_late)` once, when `work` ends or after `limit` seconds, and exit.

    The limit is a backstop for work that is stuck in a system call or in a library.
    """
    finishing = _thread.allocate_lock()

    def end(is_late: bool) -> NoReturn:
        finishing.acquire()
        try:
            finish(is_late)
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(0)  # also spares the interpreter's own tidying, a tenth of the run

    def watch() -> None:
        time.sleep(limit)
        end(is_late=True)

    try:
        _thread.start_new_thread(watch, ())
        work()
    finally:
        end(is_late=False)


def take_option(arguments: list[str], name: str) -> str | None:
    """Remove `name VALUE` or `name=VALUE` from `arguments`, and return the value."""
    for at, argument in enumerate(arguments):
        if argument.startswith(name + "="):
            return arguments.pop(at).partition("=")[2]
        if argument == name and arguments[at + 1 :]:
            del arguments[at]
            return arguments.pop(at)
    return None
