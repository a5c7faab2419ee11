"""Timestamps, durations and deadlines."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TypeVar

from aletheia.errors import AletheiaError, OutOfTime

T = TypeVar("T")
Result = TypeVar("Result")

DAY = 86_400
_UNITS = {"s": 1, "m": 60, "h": 3_600, "d": DAY, "w": 7 * DAY, "y": 365 * DAY}
_LONGEST = 100 * 365 * DAY
# Of the time that is left: until when a step may begin, and when it is broken off and lost.
_FIRST_SHARES, _SECOND_SHARES = (0.25, 0.75), (0.8, 1)
_GRACE_SECONDS = 0.1


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def day_of(seconds: float) -> str:
    return timestamp(seconds)[:10]


def parse_timestamp(text: str) -> float:
    """Return seconds since 1970 for an ISO date or time, in UTC unless it says otherwise."""
    moment = datetime.fromisoformat(text.strip().upper())
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def parse_duration(text: str) -> int:
    """Return the seconds in a duration such as `30d` or `1h30m`."""
    spelled = text.strip().lower()
    seconds = 0.0
    if re.fullmatch(r"(?:[0-9]{1,12}(?:\.[0-9]+)?[smhdwy])+", spelled):
        parts = re.findall(r"([0-9.]+)(.)", spelled)
        seconds = sum(float(count) * _UNITS[unit] for count, unit in parts)
    if not 1 <= seconds <= _LONGEST:
        raise AletheiaError(
            f"ttl {text!r} is not a duration between 1s and 100y; write it like 12h, 30d or 2w"
        )
    return int(seconds)


class Deadline:
    """A moment after which slow work gives up. Without `seconds` it never comes."""

    def __init__(self, seconds: float = float("inf")) -> None:
        self._end = self._end_of_step = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return self._end - time.monotonic()

    @property
    def remaining_for_a_step(self) -> float:
        """How long work may go on that would be lost if it were broken off."""
        return self._end_of_step - time.monotonic()

    def check(self) -> None:
        if self.remaining <= 0:
            raise OutOfTime("the deadline passed before the check was complete")

    def in_turn(
        self, items: Iterable[T], work: Callable[[T], Result]
    ) -> Iterator[tuple[T, Result]]:
        """Yield each item with the result of its work, so that no slow one holds up the others.

        A slow one comes last. If it is too slow then too, OutOfTime is raised after all the rest.
        """
        for shares in (_FIRST_SHARES, _SECOND_SHARES):
            put_off = []
            for item in items:
                try:
                    with self.share(*shares):
                        result = work(item)
                except OutOfTime:
                    put_off.append(item)
                else:
                    yield item, result
                # What the cache answers needs no time to speak of, so it may come a little late.
                if self.remaining < -_GRACE_SECONDS:
                    self.check()
            items = put_off
        if put_off:
            raise OutOfTime("a check needs more than its share of the time")

    @contextmanager
    def share(self, to_begin: float, to_end: float) -> Iterator[None]:
        """Leave the work inside only these shares of the time, to begin a step and to end it."""
        ends, now, remaining = (self._end, self._end_of_step), time.monotonic(), self.remaining
        if remaining > 0:
            self._end, self._end_of_step = now + to_begin * remaining, now + to_end * remaining
        try:
            yield
        finally:
            self._end, self._end_of_step = ends
