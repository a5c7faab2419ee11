"""Answering one request after another, for as long as that is of use."""

import gc
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from socket import socket

from inotify_simple import INotify, flags

from aletheia.hooks.request import HandOver, Reply, Request
from aletheia.repo.atomic import remove
from aletheia.repo.cache import LOADED_VERSION, program_version
from aletheia.server.connection import Connection, installation, top_of
from aletheia.server.idle import STEPS, Step, take_step
from aletheia.workspace import keep_state, save_kept_state

IDLE_SECONDS = 15 * 60
LOOK_AROUND_SECONDS = 30
_QUIET_SECONDS = 0.1  # before idle work, as requests tend to come together
_SECONDS_FOR_A_CLIENT = 1
_HUNG_SECONDS = 120
_ANY_CHANGE = flags.MODIFY | flags.ATTRIB | flags.CREATE | flags.DELETE | flags.MOVED_TO


class _Program:
    """This package's files, which are looked at again only after something has stirred there."""

    def __init__(self) -> None:
        self._is_stirred = True
        self._events: INotify | None = None
        with suppress(OSError):
            events = INotify()
            for folder, _, _ in os.walk(Path(__file__).parents[1]):
                events.add_watch(folder, _ANY_CHANGE)
            self._events = events

    def has_changed(self) -> bool:
        if self._events is None or self._events.read(timeout=0) or self._is_stirred:
            self._is_stirred = program_version() != LOADED_VERSION
        return self._is_stirred


class Server:
    def __init__(
        self, listener: socket, top: str, answer: Callable[[Request, HandOver], Reply]
    ) -> None:
        self._listener = listener
        self._top = top
        self._answer = answer
        self._address = listener.getsockname()
        self._socket_file = os.stat(self._address)
        self._program = _Program()
        self._installation = installation()
        self._confinement = _confinement(os.getpid())
        self._steps_left: dict[str, list[Step]] = {}  # by a store's root
        self._last_request = time.monotonic()
        self._is_outdated = False

    def run(self, roots: Sequence[str]) -> None:
        """Serve until there is a reason to end. `roots` are the stores to index first."""
        assert sys.platform == "linux"
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        keep_state()
        self._steps_left = {root: list(STEPS) for root in roots}
        try:
            while self._is_wanted():
                waiting = [root for root, steps in self._steps_left.items() if steps]
                seconds = _QUIET_SECONDS if waiting else LOOK_AROUND_SECONDS
                is_asked = select.select([self._listener], [], [], seconds)[0]
                signal.alarm(_HUNG_SECONDS)  # it ends a process that is stuck, wherever that is
                if is_asked:
                    self._accept()
                    gc.collect(1)  # what the request has left, now that nobody waits
                elif self._program.has_changed():
                    return
                elif waiting:
                    take_step(waiting[0], self._steps_left[waiting[0]], self._listener)
                save_kept_state()
                signal.alarm(0)
        finally:
            if self._has_socket_file():
                remove(self._address)

    def _is_wanted(self) -> bool:
        if self._is_outdated or time.monotonic() - self._last_request > IDLE_SECONDS:
            return False
        return top_of(self._top) == self._top and self._has_socket_file()

    def _has_socket_file(self) -> bool:
        try:
            return os.path.samestat(os.stat(self._address), self._socket_file)
        except OSError:
            return False

    def _accept(self) -> None:
        """Serve one client. If anything goes wrong, it finds the line dead and helps itself."""
        with suppress(Exception), self._listener.accept()[0] as client:
            client.settimeout(_SECONDS_FOR_A_CLIENT)
            connection = Connection(client)
            # Work for a client in a sandbox would be done outside it.
            if _confinement(connection.peer()) == self._confinement:
                self._serve(connection)

    def _serve(self, connection: Connection) -> None:
        theirs, fields = connection.receive()
        # Of two installations in use, the later one gets the process.
        self._is_outdated = theirs > self._installation or self._program.has_changed()
        if self._is_outdated:
            remove(self._address)  # before the client hears, so that it can start another
        if self._is_outdated or theirs != self._installation:
            return
        connection.send("begun")

        def hand_over(reply: Reply) -> None:
            with suppress(OSError):
                connection.send(vars(reply))
                if reply.is_final:
                    connection.socket.recv(1)  # it hangs up once it has written the records

        reply = self._answer(Request(**fields), hand_over)
        self._last_request = time.monotonic()
        for root in reply.roots:
            if reply.has_work_left or root not in self._steps_left:
                self._steps_left[root] = list(STEPS)


def _confinement(pid: int) -> list[object]:
    """Return what differs between a process in a sandbox and one outside it."""
    spaces = [os.readlink(f"/proc/{pid}/ns/{name}") for name in ("mnt", "net", "user")]
    status = Path(f"/proc/{pid}/status").read_bytes().split(b"\n")
    return [*spaces, *(line for line in status if line.startswith((b"NoNewPrivs", b"Seccomp")))]
