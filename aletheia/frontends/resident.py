"""The resident process's program. The hook's client starts it, with the socket as its input."""

import gc
import io
import os
import signal
import socket
import sys
from contextlib import redirect_stderr, redirect_stdout

from aletheia.frontends import cli
from aletheia.frontends.hook_client import HOOK_SECONDS
from aletheia.hooks.answer import answer
from aletheia.hooks.request import HandOver, Reply, Request
from aletheia.repo import records
from aletheia.server.loop import Server


class _Output(io.TextIOWrapper):
    """Collects what is printed, and passes for a terminal if the client's output is one."""

    def __init__(self, is_terminal: bool = False) -> None:
        self._bytes = io.BytesIO()
        self._is_terminal = is_terminal
        super().__init__(self._bytes, write_through=True)

    def isatty(self) -> bool:
        return self._is_terminal

    def printed(self) -> bytes:
        return self._bytes.getvalue()


def _answer(request: Request, hand_over: HandOver) -> Reply:
    if request.command in HOOK_SECONDS:
        return answer(request, hand_over)
    stdout, stderr = _Output(request.has_terminal), _Output()
    with (
        request.surroundings(),
        records.HeldBack() as held,
        redirect_stdout(stdout),
        redirect_stderr(stderr),
    ):
        status = cli.main(list(request.arguments))
    reply = Reply(stdout.printed(), stderr.printed(), status, held)
    hand_over(reply)
    return reply


def main(top: str, *roots: str) -> None:
    gc.set_threshold(100_000)  # the library makes many objects and next to no cycles
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    listener = socket.socket(fileno=os.dup(0))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)  # or a child would keep the socket open
    Server(listener, top, _answer).run(roots)


if __name__ == "__main__":
    main(*sys.argv[1:])
