"""The lines that differ between some code then and now, for a reader who must judge a claim.

Layout is no difference, so a rewrapped call or a new margin shows nothing, unless nothing else has
changed. A line that has left its block does count, and is shown with its indentation:

    -     db.commit()
    + db.commit()
"""

import re
import textwrap
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from aletheia.text.credentials import REDACTED, redact
from aletheia.text.display import shorten

_LAYOUT = re.compile(r"[\s'\"]|[,;]$")
_PUNCTUATION = " \t()[]{},;"
_LONGEST_SHOWN = 160
_CONTEXT_SHOWN = 40  # characters before the change in a long line


def changed_lines(then: Sequence[str], now: Sequence[str]) -> list[str]:
    """Return the lines that differ, behind `- ` and `+ `."""
    then, now = list(map(redact, then)), list(map(redact, now))
    old, new = ([line for line in lines if line.strip(_PUNCTUATION)] for lines in (then, now))
    return (
        _differences(old, new, without_layout)
        or _differences(then, now, str.strip)
        or _differences(then, now, str)
    )


def hidden_changes(lines: Sequence[str]) -> list[str]:
    """Return the lines in which code that reads as it did can have changed out of sight."""
    hiding = [line for line in lines if REDACTED in line or line.endswith("…")]
    return _hunk(hiding, hiding)


def without_layout(line: str) -> str:
    return _LAYOUT.sub("", line)


def _differences(then: Sequence[str], now: Sequence[str], key: Callable[[str], str]) -> list[str]:
    old_keys, new_keys = list(map(key, then)), list(map(key, now))
    opcodes = SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes()
    kept: dict[int, int] = {}  # the new position of each line that is still there
    lines = []
    for change, start, end, new_start, new_end in opcodes:
        if change == "equal":
            kept.update(zip(range(start, end), range(new_start, new_end), strict=True))
            moved = [at for at in range(start, end) if _is_in_another_block(then, now, at, kept)]
            lines += [f"- {shorten(then[at], _LONGEST_SHOWN)}" for at in moved]
            lines += [f"+ {shorten(now[kept[at]], _LONGEST_SHOWN)}" for at in moved]
        elif "".join(old_keys[start:end]) != "".join(new_keys[new_start:new_end]) or key is str:
            lines += _hunk(then[start:end], now[new_start:new_end])
    return lines


def _is_in_another_block(
    then: Sequence[str], now: Sequence[str], at: int, kept: dict[int, int]
) -> bool:
    """Tell whether a line has left or entered a block whose heading is still there."""
    if _indentation(then[at]) == _indentation(now[kept[at]]):
        return False
    old_headings = {kept[heading] for heading in _headings(then, at) if heading in kept}
    return old_headings != _headings(now, kept[at]).intersection(kept.values())


def _headings(lines: Sequence[str], at: int) -> set[int]:
    headings, margin = set(), _indentation(lines[at])
    for earlier in reversed(range(at)):
        if _indentation(lines[earlier]) < margin:
            headings.add(earlier)
            margin = _indentation(lines[earlier])
    return headings


def _indentation(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip())


def _hunk(old: Sequence[str], new: Sequence[str]) -> list[str]:
    if len(old) == len(new):
        pairs = [_from_the_change(*pair) for pair in zip(old, new, strict=True)]
        old, new = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return [*_signed("-", old), *_signed("+", new)]


def _from_the_change(old: str, new: str) -> tuple[str, str]:
    """Drop the start that two long lines share, or else their change would be cut off."""
    pairs = enumerate(zip(old.strip(), new.strip(), strict=False))
    shared = next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))
    if shared < _LONGEST_SHOWN - _CONTEXT_SHOWN or max(len(old), len(new)) <= _LONGEST_SHOWN:
        return old, new
    start = shared - _CONTEXT_SHOWN
    return f"…{old.strip()[start:]}", f"…{new.strip()[start:]}"


def _signed(sign: str, lines: Sequence[str]) -> list[str]:
    dedented = textwrap.dedent("\n".join(lines)).split("\n") if lines else []
    return [f"{sign} {shorten(line, _LONGEST_SHOWN)}" for line in dedented]
