"""Running tasks in worker processes, so that a parser's crash or hang costs only one file.

Both ends of the pipe are here. A request is a line of JSON followed by the source, and its answer
is a line of JSON.
"""

import atexit
import contextlib
import faulthandler
import gc
import json
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import IO, Any

from aletheia.clock import Deadline
from aletheia.code.worker import prepare
from aletheia.errors import AletheiaError

# A function at the top level of a module, given a language's name, a file's source and JSON data.
Task = Callable[..., Any]
Job = tuple[str, str, bytes]  # a key of the caller's choosing, a language's name, the source
_Connection = tuple[IO[bytes], IO[bytes], Callable[[], int]]  # requests, answers, wait

_LONGEST_WAIT_SECONDS = 60
_TOO_SLOW = "the parser took too long"
_MOST_WORKERS = 8
_FILES_TO_JUSTIFY_A_WORKER = 12


class ParseFailure(AletheiaError):
    """There is no result for a file, through no fault of its content."""


class ParserCrash(ParseFailure):
    """The parser crashed. If that happens twice, the content is to blame."""


class ParserTooSlow(ParseFailure):
    """The parser used up its processor time, which a quicker or cooler machine might not."""


class _Worker:
    def __init__(self, *, is_lasting: bool = False) -> None:
        self.parent = os.getpid()
        # A fork starts sooner, but in time comes to hold a copy of all its parent's memory.
        may_fork = sys.platform == "linux" and threading.active_count() == 1
        start = _fork if may_fork and not is_lasting else _spawn
        self._requests, self._answers, self._wait = start()

    def ask(self, task: Task, language: str, source: bytes, deadline: Deadline, *more: Any) -> Any:
        seconds = max(0.001, min(deadline.remaining_for_a_step, _LONGEST_WAIT_SECONDS))
        request = [task.__module__, task.__name__, language, len(source), more, seconds]
        try:
            _send(self._requests, request, source)
            message = self._answers.readline()
        except OSError:
            message = b""
        if not message.endswith(b"\n"):
            status = self.stop()
            deadline.check()
            raise _explain(status)
        _idle.append(self)
        answer = json.loads(message)
        if "error" in answer:
            raise ParseFailure(answer["error"])
        return answer["result"]

    def stop(self) -> int:
        for pipe in (self._requests, self._answers):
            with contextlib.suppress(OSError):
                pipe.close()
        return self._wait()


_idle: list[_Worker] = []
_too_slow: set[int] = set()  # this process does not wait for them again


def run(task: Task, language: str, source: bytes, deadline: Deadline, *more: Any) -> Any:
    """Return the JSON data that `task(language, source, *more)` gives in a worker."""
    deadline.check()
    job = hash((task, language, source, repr(more)))
    if job in _too_slow:
        raise ParserTooSlow(_TOO_SLOW)
    try:
        try:
            return _take().ask(task, language, source, deadline, *more)
        except ParserCrash:
            return _take().ask(task, language, source, deadline, *more)
    except ParserTooSlow:
        _too_slow.add(job)
        raise


def run_many(
    task: Task, jobs: Iterable[Job], count: int, deadline: Deadline
) -> Iterator[tuple[str, Any]]:
    """Yield each key with its result or ParseFailure, for about `count` jobs.

    `jobs` is drawn on the caller's thread, a little ahead of the results.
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
    from concurrent.futures import Future, ThreadPoolExecutor

    # Started before any thread is, while forking is still safe.
    _idle.extend([_take() for _ in range(width)])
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
    """Return an idle worker or a new one. Those inherited through a fork are the parent's."""
    with contextlib.suppress(IndexError):  # asking first would race with other threads
        while True:
            worker = _idle.pop()
            if worker.parent == os.getpid():
                return worker
    try:
        return _Worker()
    except OSError as error:
        raise ParseFailure(f"no worker process could be started: {error.strerror}") from error


@atexit.register
def stop_workers() -> None:
    """End the idle workers, of which each holds on to memory."""
    while _idle:
        if (worker := _idle.pop()).parent == os.getpid():
            worker.stop()


def keep_one_worker() -> None:
    """Replace the idle workers with a small one, for a process that goes on for long."""
    stop_workers()
    with contextlib.suppress(OSError):
        _idle.append(_Worker(is_lasting=True))


def _explain(status: int) -> ParseFailure:
    if sys.platform != "win32" and status == -signal.SIGPROF:
        return ParserTooSlow(_TOO_SLOW)
    if -status in (signal.SIGSEGV, signal.SIGABRT, signal.SIGILL):
        return ParserCrash("the parser crashed, as it does on very deep nesting")
    return ParseFailure(f"the parser stopped with status {status}")


def _fork() -> _Connection:
    """Start a worker far more quickly than Python starts, with no files open but its pipes."""
    assert sys.platform == "linux"
    requests, answers = os.pipe(), os.pipe()
    if (child := os.fork()) == 0:
        try:
            gc.freeze()  # the parent's objects must not be finalised here
            nowhere = os.open(os.devnull, os.O_RDWR)
            for target, source in enumerate((requests[0], answers[1], nowhere)):
                os.dup2(source, target)
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # above all, the store's lock
            os.chdir(os.sep)  # it may outlive the request, whose folder must not stay in use
            _serve(os.fdopen(0, "rb"), os.fdopen(1, "wb"))
        finally:
            os._exit(0)

    def wait() -> int:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    os.close(requests[0])
    os.close(answers[1])
    return os.fdopen(requests[1], "wb"), os.fdopen(answers[0], "rb"), wait


def _spawn() -> _Connection:
    # -P keeps the user's folder, which may hold any module, off the import path.
    search_path = os.pathsep.join(entry for entry in sys.path if entry)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": search_path},
    )
    assert process.stdin and process.stdout
    return process.stdin, process.stdout, process.wait


def _send(pipe: IO[bytes], data: object, source: bytes = b"") -> None:
    pipe.write(json.dumps(data).encode() + b"\n" + source)
    pipe.flush()


def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    """Answer each request, in the worker, until the parent hangs up."""
    for request in requests:
        module, function, language, size, more, seconds = json.loads(request)
        source = requests.read(size)
        _end_after(seconds)
        try:
            task = getattr(import_module(module), function)
            if language:
                prepare(language)  # loading a grammar must not count against the file
            _limit_processor_time(1 + 5 * size / 1e6)
            gc.disable()  # what a task builds lives to its end, and the search for cycles is slow
            answer = {"result": task(language, source, *more)}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"}
        _limit_processor_time(0)
        _end_after(0)
        gc.enable()
        _send(answers, answer)


def _end_after(seconds: float) -> None:
    """End the worker then, even while the parser holds the interpreter. 0 calls that off."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _limit_processor_time(seconds: float) -> None:
    """End the worker after this much work. Unlike a timeout, that ignores the machine's load."""
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)


if __name__ == "__main__":
    _serve(sys.stdin.buffer, sys.stdout.buffer)
