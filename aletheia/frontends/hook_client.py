"""The small process that an agent or git starts. It asks the resident process, or else answers.

Its start is most of what a hook costs, so it imports next to nothing unless it has to do the work.
"""

import _thread
import os
import sys
import time

from aletheia.repo import records
from aletheia.server import connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    Fields = dict[str, Any]  # of a Request or a Reply

# For the work, and in all. Of an agent's 2 seconds, some go on starting Python.
HOOK_SECONDS = {"hook": (1.3, 1.75), "git-hook": (5.0, 6.0)}
_SECONDS_TO_BEGIN = 0.4
_SECONDS_FOR_A_COMMAND = 20
_LARGEST_EVENT = 16 << 20


class HookCall:
    """One run of a hook, which always ends on time and with status 0."""

    def __init__(self, command: str, arguments: list[str]) -> None:
        self._command = command
        self._arguments = arguments
        self._seconds, self._limit = HOOK_SECONDS[command]
        self._reply: Fields | None = None
        self._top: str | None = None  # set if a resident process may have to be started for it
        self._ending = _thread.allocate_lock()

    def run(self) -> "NoReturn":
        try:
            _thread.start_new_thread(self._end_at_the_limit, ())
            _leave_deleted_folder()
            request = _request(self._command, self._arguments)
            request["seconds"] = self._seconds
            if self._command == "hook" and "--dry-run" not in self._arguments:
                request["stdin"] = _read_event()
            if top := _top(self._arguments):
                _ask(top, request, self._limit, self._take)
            self._top = top
            from aletheia.hooks.answer import answer
            from aletheia.hooks.request import Request

            answer(Request(**request), lambda reply: self._take(vars(reply)))
        finally:
            self._end()

    def _take(self, reply: "Fields") -> None:
        self._reply = reply
        if reply["is_final"]:
            self._end()

    def _end_at_the_limit(self) -> None:
        time.sleep(self._limit)
        self._end()

    def _end(self) -> "NoReturn":
        self._ending.acquire()
        try:
            if self._reply:
                _deliver(self._reply)
            if "--dry-run" not in self._arguments:
                self._look_after_stores()
        finally:
            os._exit(0)

    def _look_after_stores(self) -> None:
        """Log a run that was cut short, and start the process that was missing."""
        if self._reply:
            roots = self._reply["roots"]
        else:  # even loading took too long, so that process is needed all the more
            roots = [self._top] if self._top and os.path.isdir(f"{self._top}/.aletheia") else []
        if roots and self._reply and not self._reply["is_final"]:
            from aletheia.repo.state import log_failure

            log_failure(roots[0], self._command, TimeoutError("stopped at the deadline"))
        if roots and self._top:
            from aletheia.server import control

            control.start(self._top, "aletheia.frontends.resident", roots)


def try_resident_process(command: str, arguments: list[str]) -> None:
    """Have a command that only reads run there, and exit. Return if that cannot be done."""

    def take(reply: "Fields") -> None:
        try:
            _deliver(reply)
        except OSError:
            os._exit(1)
        os._exit(reply["status"])

    try:
        if top := _top(arguments):
            request = _request(command, arguments) | {"has_terminal": os.isatty(1)}
            _ask(top, request, _SECONDS_FOR_A_COMMAND, take)
    except OSError:
        return  # the folder is gone, which the command itself says better
    except KeyboardInterrupt:
        print("\naletheia: interrupted", file=sys.stderr)
        sys.exit(130)


def _leave_deleted_folder() -> None:
    """Go where relative paths work. The event or --dir may still name a project."""
    try:
        os.getcwd()
    except OSError:
        os.chdir(os.sep)


def _request(command: str, arguments: list[str]) -> "Fields":
    return {
        "command": command,
        "arguments": arguments,
        "folder": os.getcwd(),
        "environment": dict(os.environ),
        "started": time.time(),
    }


def _top(arguments: list[str]) -> str | None:
    """Return the work tree whose process to ask. Any could answer, but this one is warm."""
    folder = os.environ.get("ALETHEIA_DIR") or "."
    for argument, following in zip(arguments, [*arguments[1:], "."], strict=False):
        if argument.partition("=")[0] == "--dir":
            folder = argument.partition("=")[2] or following
    return None if connection.why_not_used() else connection.top_of(os.path.expanduser(folder))


def _ask(top: str, request: "Fields", seconds: float, take: "Callable[[Fields], None]") -> None:
    """Give each reply to `take`, which exits at the final one. Return if that does not come."""
    try:
        server = connection.connect(top, _SECONDS_TO_BEGIN)
    except OSError:
        return
    try:
        server.send((connection.installation(), request))
        server.receive()
        server.socket.settimeout(seconds)
        while True:
            take(server.receive())
    except OSError:
        server.socket.close()


def _deliver(reply: "Fields") -> None:
    for descriptor, data in ((1, reply["stdout"]), (2, reply["stderr"])):
        while data:
            data = data[os.write(descriptor, data) :]
    records.write_all(reply["records"])


def _read_event() -> bytes:
    raw = sys.stdin.buffer.read(_LARGEST_EVENT + 1)
    if len(raw) > _LARGEST_EVENT:
        for _ in range(16):  # a client may fail if its write is cut short, but input may be endless
            sys.stdin.buffer.read(_LARGEST_EVENT)
    return raw
