"""The hook's own process: always on time, and always with exit status 0."""

import _thread
import os
import sys
import time

from aletheia.repo import records

# For the work, and in all. Of an agent's 2 seconds, some go on starting Python.
_SECONDS = {"hook": (1.3, 1.75), "git-hook": (5.0, 6.0)}
_LARGEST_EVENT = 16 << 20


def run_hook(command: str, arguments: list[str]) -> None:
    started = time.time()
    seconds, limit = _SECONDS[command]
    latest: list[Reply] = []  # noqa: F821
    finishing = _thread.allocate_lock()

    def finish() -> None:
        finishing.acquire()
        try:
            for reply in latest[-1:]:
                for stream, data in ((sys.stdout, reply.stdout), (sys.stderr, reply.stderr)):
                    stream.buffer.write(data)
                    stream.flush()
                records.write_all(list(reply.records))
                for root in [] if reply.is_final else reply.roots[:1]:
                    log_failure(root, command, TimeoutError("stopped at the deadline"))
                if reply.has_work_left:
                    for root in reply.roots:
                        background.start(root, is_thorough=True)
        finally:
            os._exit(0)

    def watch() -> None:
        time.sleep(limit)
        finish()

    def take(reply: "Reply") -> None:
        latest.append(reply)
        if reply.is_final:
            finish()

    try:
        _thread.start_new_thread(watch, ())
        stdin = _read_event() if command == "hook" and "--dry-run" not in arguments else b""
        from aletheia.hooks import background
        from aletheia.hooks.answer import answer
        from aletheia.hooks.request import Reply, Request
        from aletheia.repo.hook_log import log_failure

        answer(Request(command, arguments, stdin, started=started, seconds=seconds), take)
    finally:
        finish()


def _read_event() -> bytes:
    raw = sys.stdin.buffer.read(_LARGEST_EVENT + 1)
    if len(raw) > _LARGEST_EVENT:
        for _ in range(16):  # a client may fail if its write is cut short, but input may be endless
            sys.stdin.buffer.read(_LARGEST_EVENT)
    return raw
