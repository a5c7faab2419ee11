"""Starting processes without importing subprocess, which would cost a hook a tenth of its time."""

from __future__ import annotations

import gc
import marshal
import os
import select
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
Outcome = tuple[int, bytes, bytes]  # exit status, output and error output


def start(command: list[str], environment: dict[str, str], stdin: bytes) -> Callable[[], Outcome]:
    """Start a command and return a function that waits for it. Either may raise OSError."""
    if sys.platform == "win32" or stdin:
        return lambda: _run(command, environment, stdin)
    output, errors = os.pipe(), os.pipe()
    plumbing = [
        (os.POSIX_SPAWN_DUP2, output[1], 1),
        (os.POSIX_SPAWN_DUP2, errors[1], 2),
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
    ]
    try:
        child = os.posix_spawnp(command[0], command, environment, file_actions=plumbing)
    except (OSError, ValueError):
        os.close(output[0])
        os.close(errors[0])
        raise
    finally:
        os.close(output[1])
        os.close(errors[1])

    def wait() -> Outcome:
        said, complained = _drain(output[0], errors[0])
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), said, complained

    return wait


def _drain(*pipes: int) -> list[bytes]:
    """Read the pipes to their ends side by side, since the program stops when either is full."""
    assert sys.platform != "win32"
    chunks: dict[int, list[bytes]] = {pipe: [] for pipe in pipes}
    poll, still_open = select.poll(), len(pipes)
    for pipe in pipes:
        poll.register(pipe, select.POLLIN)
    while still_open:
        for pipe, _ in poll.poll():
            chunk = os.read(pipe, 1 << 16)
            chunks[pipe].append(chunk)
            if not chunk:
                poll.unregister(pipe)
                os.close(pipe)
                still_open -= 1
    return [b"".join(parts) for parts in chunks.values()]


def _run(command: list[str], environment: dict[str, str], stdin: bytes) -> Outcome:
    done = subprocess.run(command, env=environment, input=stdin, capture_output=True)
    return done.returncode, done.stdout, done.stderr


def detach(command: list[str]) -> None:
    """Start a command that shares no pipe or terminal with this process, if that can be done."""
    try:
        if sys.platform == "win32":
            flags = subprocess.DETACHED_PROCESS | subprocess.BELOW_NORMAL_PRIORITY_CLASS
            nowhere = subprocess.DEVNULL
            subprocess.Popen(
                command, stdin=nowhere, stdout=nowhere, stderr=nowhere, creationflags=flags
            )
        else:
            plumbing = [(os.POSIX_SPAWN_OPEN, at, os.devnull, os.O_RDWR, 0) for at in (0, 1, 2)]
            os.posix_spawn(command[0], command, os.environ, file_actions=plumbing, setsid=True)
    except (OSError, NotImplementedError):
        pass


def start_aside(work: Callable[[], T]) -> Callable[[], T]:
    """Start `work` on another core, and return a function that waits for its result.

    That must be plain data. Where no child can do the work, the function does it itself.
    """
    if not may_fork() or (os.cpu_count() or 1) < 2:
        return work

    def work_and_send() -> None:
        with open(1, "wb") as pipe:
            pipe.write(marshal.dumps(work()))  # type: ignore[arg-type]

    reading, writing = os.pipe()
    try:
        wait = fork(work_and_send, stdout=writing)
    except OSError:
        os.close(reading)
        return work
    finally:
        os.close(writing)

    def result() -> T:
        with open(reading, "rb") as pipe:
            data = pipe.read()
        wait()
        try:
            sent: T = marshal.loads(data)
        except (EOFError, ValueError):
            return work()
        return sent

    return result


def may_fork() -> bool:
    """Tell whether forking is safe here. It is far quicker than starting Python again."""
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
