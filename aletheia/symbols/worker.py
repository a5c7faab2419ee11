"""The child process that parses, so that a parser's crash or hang costs only one file."""

from __future__ import annotations

import faulthandler
import json
import os
import signal
import sys
from importlib import import_module

from aletheia.symbols.declaration import as_rows
from aletheia.symbols.pipe import receive, send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO


def outline(language: str, source: bytes) -> list[list[Any]]:
    from aletheia.symbols.parsing.extract import outline as extract_outline

    return as_rows(extract_outline(language, source))


def details(language: str, source: bytes) -> dict[str, Any]:
    from aletheia.symbols.parsing.extract import details as extract_details

    return extract_details(language, source).as_dict()


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    """Answer each request with `task(language, source)`, until the parent hangs up."""
    with open(os.devnull, "w") as nowhere:
        while (header := receive(requests)) and (source := receive(requests)) is not None:
            task, language, seconds = json.loads(header)
            # A thread in C, so it ends the process even while the parser holds the interpreter.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            answer = _answer(task, language, source)
            faulthandler.cancel_dump_traceback_later()
            send(answers, json.dumps(answer).encode())


def _answer(task: str, language: str, source: bytes) -> dict[str, Any]:
    try:
        module, _, function = task.rpartition(".")
        work = getattr(import_module(module), function)
        if language:
            import_module("aletheia.symbols.parsing.extract").prepare(language)
        _limit_processor_time(1 + 5 * len(source) / 1e6)
        return {"result": work(language, source)}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}
    finally:
        _limit_processor_time(0)


def _limit_processor_time(seconds: float) -> None:
    """Unlike the clock on the wall, this limit does not depend on how busy the machine is."""
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)


if __name__ == "__main__":
    serve(sys.stdin.buffer, sys.stdout.buffer)
