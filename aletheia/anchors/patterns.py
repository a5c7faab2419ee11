"""Anchor patterns: RE2, multi-line, and forgiving about how wide a gap is."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from aletheia.errors import AletheiaError, BeyondLimits

_MOST_MATCHES = 200
# At worst, a search takes a step for each byte and each instruction of the compiled pattern.
_STEPS_WITHOUT_TRIAL = 100_000_000
_TRIAL_BYTES = 16_384
_SECONDS, _SECONDS_A_BYTE = 0.5, 1e-7
_MOST_AT_ONCE = 200
_SYNTAX = re.compile(
    r"""\\Q.*?(?:\\E|\Z)                             # quoted text
      | \\.                                          # an escape
      | \[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*+\]? # a class
      | (?P<gap>(?:[ ](?![*+?]|\{\d+(?:,\d*)?\}))+)  # spaces with no quantifier
    """,
    re.VERBOSE | re.DOTALL,
)


def escape(text: str) -> str:
    """Return a pattern for `text`, with no more backslashes than it needs."""
    return re.sub(r"[ \t]+", " ", re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", text))


def find(pattern: str, text: bytes) -> list[tuple[int, int]]:
    """Return the byte spans of the first matches."""
    return [match.span() for match in islice(every(pattern, text), _MOST_MATCHES)]


def occurs(pattern: str, text: bytes) -> bool:
    return first(pattern, text) is not None


def first(pattern: str, text: bytes) -> Any:
    """Return the first match, or None. Raises BeyondLimits if the search would be slow."""
    _refuse_slow_search(pattern, text, stops_at_match=True)
    return compiled(pattern).search(text)


def every(pattern: str, text: bytes) -> Iterator[Any]:
    """Yield each match. Raises BeyondLimits if the search would be slow."""
    _refuse_slow_search(pattern, text, stops_at_match=False)
    yield from compiled(pattern).finditer(text)


def _refuse_slow_search(pattern: str, text: bytes, *, stops_at_match: bool) -> None:
    """Try a search that might be slow piece by piece, since RE2 cannot be interrupted."""
    program = compiled(pattern)
    if program.programsize * len(text) <= _STEPS_WITHOUT_TRIAL:
        return
    give_up = time.thread_time() + _SECONDS + _SECONDS_A_BYTE * len(text)
    for start in range(0, len(text), _TRIAL_BYTES):
        if program.search(text, start, start + _TRIAL_BYTES) and stops_at_match:
            return
        if time.thread_time() > give_up:
            raise BeyondLimits(
                f"pattern `{pattern}` is too slow on {len(text):,} bytes of text; "
                "use smaller counts in { }, or cite the lines"
            )


def occurring(some_patterns: list[str], text: bytes) -> list[str]:
    """Return those that match, or are invalid. Many are tried at once, since few will."""
    count = len(some_patterns)
    joined = some_patterns[0] if count == 1 else "|".join(f"(?:{each})" for each in some_patterns)
    # `\Q` quotes to the end, if nothing closes it.
    if count == 1 or (count <= _MOST_AT_ONCE and "\\Q" not in joined):
        with suppress(AletheiaError):
            if not some_patterns or not occurs(joined, text):
                return []
    if count == 1:
        return some_patterns
    middle = count // 2
    return occurring(some_patterns[:middle], text) + occurring(some_patterns[middle:], text)


@lru_cache(maxsize=512)
def compiled(pattern: str) -> Any:
    import re2  # it is slow to load, and most prompts need no pattern

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    relaxed = _SYNTAX.sub(lambda part: r"[ \t]+" if part["gap"] else part[0], pattern)
    try:
        return re2.compile(f"(?m){relaxed}".encode("utf-8", "replace"), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if error.args else "invalid"
        raise AletheiaError(
            f"pattern `{pattern}` is not valid RE2 ({cause.partition(': ')[0]}); "
            "escape ( [ . * + ? with a backslash, and use no lookaround or backreference"
        ) from None
