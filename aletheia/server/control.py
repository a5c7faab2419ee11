"""Starting, finding and ending a work tree's resident process.

Its listening socket is the only sign of it. There is no lock or process id to be left behind.
"""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress

from aletheia.errors import AletheiaError
from aletheia.repo.atomic import remove
from aletheia.server.connection import address, connect, socket_folder, top_of, why_not_used

_SECONDS_TO_CONNECT = 1
_SECONDS_TO_END = 2
_MOST_WAITING = 1024


def start(top: str, module: str, roots: Sequence[str]) -> None:
    """Run a module as the resident process, unless there is one or sockets are refused here.

    Its standard input is the socket, and its arguments are `top` and the stores to index.
    """
    assert sys.platform == "linux"
    import fcntl

    with suppress(OSError, subprocess.SubprocessError):
        os.makedirs(socket_folder(), 0o700, exist_ok=True)
        with open(address(top) + ".starting", "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            try:
                connect(top, _SECONDS_TO_CONNECT).socket.close()
            except (FileNotFoundError, ConnectionRefusedError):
                # -P keeps the user's folder, which may hold any module, off the import path.
                _launch([sys.executable, "-P", "-m", module, top, *roots], address(top))
            finally:
                remove(lock.name)


def _launch(command: list[str], path: str) -> None:
    assert sys.platform == "linux"
    remove(path)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        subprocess.Popen(
            command,
            stdin=listener.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=os.sep,
            start_new_session=True,
            # Whoever listens is the peer that a client is told of.
            preexec_fn=lambda: listener.listen(_MOST_WAITING),
        )


def find(folder: str) -> int | None:
    """Return the id of the process for the work tree around a folder, even if it is stalled."""
    if top := top_of(folder):
        with suppress(OSError):
            connection = connect(top, _SECONDS_TO_CONNECT)
            with closing(connection.socket):
                return connection.peer() or None  # 0 is for one that a sandbox hides
    return None


def describe(pid: int | None) -> str:
    """Put in words what `find` has returned."""
    if pid:
        return f"running as process {pid}"
    if reason := why_not_used():
        return f"not running, as {reason}"
    return "not running; the next hook starts it"


def stop(folder: str) -> bool:
    """End the process for the work tree around a folder, and tell whether there was one."""
    pid = find(folder)
    if pid is None:
        return False
    assert sys.platform == "linux"
    for signals in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
        with suppress(ProcessLookupError):
            for number in signals:
                os.kill(pid, number)
        for _ in range(_SECONDS_TO_END * 50):
            time.sleep(0.02)
            if (successor := find(folder)) != pid:
                if successor is None:  # one that was killed, or still loading, leaves its socket
                    remove(address(top_of(folder) or folder))
                return True
    raise AletheiaError(f"the resident process, {pid}, does not end; is its disk unreachable?")
