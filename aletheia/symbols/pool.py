"""Handing source files to worker processes: one at a time, or many on all cores."""

from __future__ import annotations

import atexit
import json
import os
import sys

from aletheia.clock import Deadline
from aletheia.errors import AletheiaError
from aletheia.files.process import fork, may_fork
from aletheia.symbols.pipe import receive, send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import IO, Any

_LONGEST_WAIT_SECONDS = 60
_MOST_WORKERS = 8
_FILES_TO_JUSTIFY_A_WORKER = 12


class ParseFailure(AletheiaError):
    """No result for a file. If `lasting`, the content is to blame and will fail again."""

    def __init__(self, cause: str, lasting: bool = False) -> None:
        super().__init__(cause)
        self.lasting = lasting


class _Worker:
    def __init__(self) -> None:
        self.parent = os.getpid()
        self._requests, self._answers, self._wait = _fork() if may_fork() else _spawn()

    def ask(self, task: str, language: str, source: bytes, deadline: Deadline) -> Any:
        seconds = max(0.001, min(deadline.remaining, _LONGEST_WAIT_SECONDS))
        try:
            send(self._requests, json.dumps([task, language, seconds]).encode(), source)
            message = receive(self._answers)
        except OSError:
            message = None
        if message is None:
            failure = _explain(self.stop())
            if not failure.lasting:
                deadline.check()
            raise failure
        _idle.append(self)
        answer = json.loads(message)
        if "error" in answer:
            raise ParseFailure(answer["error"])
        return answer["result"]

    def stop(self) -> int:
        for pipe in (self._requests, self._answers):
            try:
                pipe.close()
            except OSError:
                pass
        return self._wait()


_idle: list[_Worker] = []


def run(task: str, language: str, source: bytes, deadline: Deadline) -> Any:
    """The JSON data that the function with the dotted name `task` returns, in a worker."""
    deadline.check()
    return _take().ask(task, language, source, deadline)


def run_many(
    task: str, jobs: Iterable[tuple[str, str, bytes]], count: int, deadline: Deadline
) -> Iterator[tuple[str, Any]]:
    """For about `count` jobs of (key, language, source): each key and its result or ParseFailure.

    `jobs` is drawn on the caller's thread, a little ahead of the results, which come in any order.
    """

    def attempt(key: str, language: str, source: bytes) -> tuple[str, Any]:
        try:
            return key, run(task, language, source, deadline)
        except ParseFailure as failure:
            return key, failure

    width = min(os.cpu_count() or 1, _MOST_WORKERS, count // _FILES_TO_JUSTIFY_A_WORKER)
    if width < 2:
        yield from (attempt(*job) for job in jobs)
        return
    # Started before any thread is, while forking is still safe.
    _idle.extend([_take() for _ in range(width)])
    yield from _on_threads(attempt, jobs, width)


def _on_threads(
    attempt: Callable[[str, str, bytes], tuple[str, Any]],
    jobs: Iterable[tuple[str, str, bytes]],
    width: int,
) -> Iterator[tuple[str, Any]]:
    from collections import deque
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = ThreadPoolExecutor(width)
    pending: deque[Future[tuple[str, Any]]] = deque()
    try:
        for job in jobs:
            pending.append(threads.submit(attempt, *job))
            if len(pending) > 32 * width:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        threads.shutdown(cancel_futures=True)


def _take() -> _Worker:
    try:
        while (worker := _idle.pop()).parent != os.getpid():
            pass
    except IndexError:
        try:
            return _Worker()
        except OSError as error:
            raise ParseFailure(f"no worker process could be started: {error.strerror}") from error
    return worker


@atexit.register
def _stop_all() -> None:
    while _idle:
        if (worker := _idle.pop()).parent == os.getpid():
            worker.stop()


def _explain(status: int) -> ParseFailure:
    import signal

    if sys.platform != "win32" and status == -signal.SIGPROF:
        return ParseFailure("the parser took too long", lasting=True)
    if -status in (signal.SIGSEGV, signal.SIGABRT, signal.SIGILL):
        return ParseFailure("the parser crashed, as it does on very deep nesting", lasting=True)
    return ParseFailure(f"the parser stopped with status {status}")


def _fork() -> tuple[IO[bytes], IO[bytes], Callable[[], int]]:
    def work() -> None:
        from aletheia.symbols.worker import serve

        serve(os.fdopen(0, "rb"), os.fdopen(1, "wb"))

    requests, answers = os.pipe(), os.pipe()
    wait = fork(work, requests[0], answers[1])
    os.close(requests[0])
    os.close(answers[1])
    return os.fdopen(requests[1], "wb"), os.fdopen(answers[0], "rb"), wait


def _spawn() -> tuple[IO[bytes], IO[bytes], Callable[[], int]]:
    import subprocess

    # -P keeps the user's folder, which may hold any module, off the import path.
    search_path = os.pathsep.join(entry for entry in sys.path if entry)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "aletheia.symbols.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": search_path},
    )
    assert process.stdin and process.stdout
    return process.stdin, process.stdout, process.wait
