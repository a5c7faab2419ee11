"""Finding the code that a quote has become, by the words that the two share, and comparing them."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

from aletheia.anchors.quote.quoted import ELISION, LineRange, Quoted
from aletheia.code.declaration import Declaration
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.text.display import lines_of, shorten

_WORD = re.compile(r"\w+")
_LAYOUT = re.compile(r"[\s'\"]|[,;]$")
_DECORATOR = re.compile(r"\s*(?:@[\w.]+(?:\(.*\))?|#?\[\w.*\])\s*$")
_LONGEST_LINE = 300
_LONGEST_SHOWN = 160
_MOST_SHOWN = 8
_MOST_CANDIDATES = 6
_LEAST_SCORE = 0.25

Line = tuple[int, list[str]]  # its number, and its words


class Window(NamedTuple):
    start: int
    end: int
    score: float


def code_of(symbols: Symbols, path: str, start: int, end: int) -> list[str]:
    """Return these lines as a quote keeps them: no comments, credentials, blanks or margin."""
    lines = lines_of(symbols.view.legible(path, symbols.code(path)))[start - 1 : end]
    kept = [shorten(line.rstrip(), _LONGEST_LINE) for line in lines if line.strip()]
    return textwrap.dedent("\n".join(kept)).split("\n") if kept else []


def quoted_code(symbols: Symbols, path: str, quote: Quoted) -> list[str]:
    """Return the quote's lines, read as the file's are: an older quote has legacy text garbled."""
    return symbols.view.legible(path, quote.code.encode()).decode().split("\n")


def closest(
    symbols: Symbols, path: str, quote: Quoted, left_out: list[LineRange]
) -> list[tuple[LineRange, float]]:
    """Return the best stretch of the quote's own declaration and of a few others, best first."""
    text = symbols.view.legible(path, symbols.code(path)).decode(errors="replace").split("\n")
    skipped = {line for stretch in left_out for line in range(stretch.start, stretch.end + 1)}
    lines = [
        (number, [] if number in skipped else words_of(line)) for number, line in enumerate(text, 1)
    ]
    outline = symbols.outline(path) if language_of(path) else []
    then = quoted_code(symbols, path, quote)
    best: dict[str, tuple[LineRange, float]] = {}
    for name, first, last in _scopes(outline, quote.name, len(text)):
        inside = [(number, words) for number, words in lines[first - 1 : last] if words]
        start, end, score = _best_stretch(inside, then)
        while name and start > first and _DECORATOR.match(text[start - 2]):
            start -= 1
        if name != quote.name:
            name = _name_around(outline, start, end)
        if score > (best[name][1] if name in best else 0):
            best[name] = LineRange(path, name, start, end), round(score, 3)
    own = [best.pop(quote.name)] if quote.name in best else []
    others = sorted(best.values(), key=lambda pair: -pair[1])
    return own + others[:_MOST_CANDIDATES]


def _scopes(outline: list[Declaration], own_name: str, length: int) -> list[tuple[str, int, int]]:
    """Return the stretches to search apart: the file, each function, and the quote's own home."""
    scopes = [("", 1, length)]
    for declaration in outline:
        if declaration.kind == "function" or declaration.name == own_name:
            scopes.append((declaration.name, declaration.start, declaration.end))
    return scopes


def _best_stretch(lines: list[Line], then: list[str]) -> Window:
    """Return the lines that the quote has most likely become; a long one goes by its two ends."""
    if ELISION not in then:
        return _with_changed_edges(
            lines, then, _best_window(lines, Counter(words_of(" ".join(then))))
        )
    middle = then.index(ELISION)
    head = _best_stretch(lines, then[:middle])
    tail = _best_stretch([line for line in lines if line[0] > head.end], then[middle + 1 :])
    return Window(head.start or tail.start, tail.end or head.end, (head.score + tail.score) / 2)


def _with_changed_edges(lines: list[Line], then: list[str], window: Window) -> Window:
    """Add what stands in place of the quote's first and last lines, if they were left behind."""
    if not window.score:
        return window
    numbers = [number for number, _ in lines]
    first, last = numbers.index(window.start), numbers.index(window.end)
    old = [words for words in map(words_of, then) if words]
    above = _likest(old, lines[first][1])
    below = _likest(old[::-1], lines[last][1])
    start, end = numbers[max(0, first - above)], numbers[min(len(lines) - 1, last + below)]
    return Window(start, end, window.score)


def _likest(lines: list[list[str]], words: list[str]) -> int:
    """Return the position of the first of the lines that shares most of its words with these."""
    shares = [len(set(line) & set(words)) / len(set(line) | set(words)) for line in lines]
    return shares.index(max(shares))


def _best_window(lines: list[Line], wanted: Counter[str]) -> Window:
    """Return the consecutive lines whose words are most nearly those of the quote."""
    size = wanted.total()
    best = Window(0, 0, 0.0)
    for last in range(len(lines)):
        if wanted.keys().isdisjoint(lines[last][1]):
            continue
        lacking = dict(wanted)
        shared = length = 0
        for first in range(last, -1, -1):
            number, words = lines[first]
            for word in words:
                if lacking.get(word):
                    lacking[word] -= 1
                    shared += 1
            length += len(words)
            score = 2 * shared / (size + length)
            if score > best.score:
                best = Window(number, lines[last][0], score)
            # Not even finding all that is lacking could make a longer window the best.
            if 2 * size / (2 * size + length - shared) <= max(best.score, _LEAST_SCORE):
                break
    return best


def _name_around(outline: list[Declaration], start: int, end: int) -> str:
    around = [each for each in outline if each.start <= start and end <= each.end]
    return min(around, key=lambda each: each.end - each.start).name if around else ""


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def changed_lines(then: list[str], now: list[str], claim: str) -> list[str]:
    """Return the lines that differ behind `-` and `+`; of many, those nearest to the claim."""
    then, now = _telling(then), _telling(now)
    matcher = SequenceMatcher(None, _without_layout(then), _without_layout(now), autojunk=False)
    lines: list[str] = []
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        old, new = then[start:end], now[new_start:new_end]
        is_rewrapped = "".join(_without_layout(old)) == "".join(_without_layout(new))
        if change != "equal" and ELISION not in old and not is_rewrapped:
            lines += [*_signed("-", old), *_signed("+", new)]
    if not lines and ELISION in then:
        return [f"{ELISION} the change is in the middle, which is too long to keep"]
    return _abridged(lines, claim)


def _telling(lines: list[str]) -> list[str]:
    return [line for line in lines if line.strip(" \t()[]{},;")]


def _without_layout(lines: list[str]) -> list[str]:
    return [_LAYOUT.sub("", line) for line in lines]


def _signed(sign: str, lines: list[str]) -> list[str]:
    return [f"{sign} {shorten(line.strip(), _LONGEST_SHOWN)}" for line in lines]


def _abridged(lines: list[str], claim: str) -> list[str]:
    if len(lines) <= _MOST_SHOWN:
        return lines
    said = set(words_of(claim.lower()))

    def bearing(position: int) -> tuple[int, bool]:
        words = words_of(lines[position].lower())
        return len(said.intersection(words)), bool(words)

    # Each side gets its share, so that the reader sees both then and now.
    kept = []
    for sign in "-+":
        side = [position for position, line in enumerate(lines) if line.startswith(sign)]
        kept += sorted(side, key=bearing, reverse=True)[: _MOST_SHOWN // 2]
    shown = [lines[position] for position in sorted(kept)]
    return [*shown, f"{ELISION} and {len(lines) - len(shown)} more"]
