"""What a hook is asked, and what it replies. Both can travel to another process."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from math import inf

from aletheia.clock import Deadline
from aletheia.repo.records import Record


@dataclass(frozen=True)
class Request:
    """One run of the command, with all that a process of its own would have had."""

    command: str
    arguments: Sequence[str] = ()
    stdin: bytes = b""
    folder: str = field(default_factory=os.getcwd)
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))
    started: float = field(default_factory=time.time)
    seconds: float = inf  # for the work, counted from `started`
    has_terminal: bool = False  # as its output

    def deadline(self) -> Deadline:
        return Deadline(self.seconds - max(0, time.time() - self.started))

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        """Give this process the request's folder and environment for a while."""
        own = dict(os.environ)
        _set_environment(self.environment)
        try:
            with chdir(self.folder):
                yield
        finally:
            _set_environment(own)


@dataclass(frozen=True)
class Reply:
    """What to print, and what to record once it has been printed."""

    stdout: bytes = b""
    stderr: bytes = b""
    status: int = 0
    records: Sequence[Record] = ()
    roots: Sequence[str] = ()  # of the stores that it concerns
    has_work_left: bool = False  # in those stores, for which there was no time
    is_final: bool = True  # if not, it serves only if time runs out before the next one comes


HandOver = Callable[[Reply], object]


def take_option(arguments: list[str], name: str) -> str | None:
    """Remove `name VALUE` or `name=VALUE` from `arguments`, and return the value."""
    for at, argument in enumerate(arguments):
        if argument.startswith(name + "="):
            return arguments.pop(at).partition("=")[2]
        if argument == name and arguments[at + 1 :]:
            del arguments[at]
            return arguments.pop(at)
    return None


def _set_environment(wanted: Mapping[str, str]) -> None:
    present = dict(os.environ)
    for name in present.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted.items() - present.items())
