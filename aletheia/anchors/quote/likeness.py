"""Finding the lines that a quote has become, by the words that the two share.

It assumes that edited code keeps some of its rarer words. So for a quote of `sleep(backoff(n))`,
the lines that have `backoff` are tried first, and around each the window of lines whose words are
most nearly the quote's. `counterpart` then pairs the quote's lines with those in and around the
chosen window, so that a diff has no line at either edge that did not change.
"""

import heapq
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from aletheia.anchors.diff import without_layout
from aletheia.anchors.quote.quoted import ELISION, LineRange, Quoted
from aletheia.code.declaration import Declaration
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.model import Pointer
from aletheia.text.display import lines_of, shorten

_WORD = re.compile(r"\w+")
_LONGEST_LINE = 1_000
_MOST_STARTING_POINTS = 24
_MOST_LINES_A_WORD = 200  # a commoner word says nothing of where to look
_MOST_CANDIDATES = 6
_LEAST_SCORE = 0.25
_LEAST_LIKENESS_OF_LINES = 0.34
_COST_OF_AN_INSERTED_LINE = 0.04
_REACH = 60  # lines around the window in which a line of the quote may stand

Line = tuple[int, list[str]]  # its number, and its words
Counterpart = tuple[LineRange, int, int]  # and how many of the quote's lines it lacks at each end


class Window(NamedTuple):
    start: int
    end: int
    score: float


class Resemblance(NamedTuple):
    stretch: LineRange
    score: float  # from 0 to 1


class _Text:
    """A file's code by lines, with the lines on which each word stands."""

    def __init__(self, code: bytes) -> None:
        self.lines = lines_of(code)
        self.words = [words_of(line) for line in self.lines]
        self.lines_with: dict[str, list[int]] = {}
        for number, words in enumerate(self.words, 1):
            for word in set(words):
                self.lines_with.setdefault(word, []).append(number)

    def likeliest(self, wanted: set[str], first: int, last: int, skipped: set[int]) -> list[int]:
        """Return the lines in this range that have most of the rarer words."""
        if last - first < _MOST_STARTING_POINTS:
            return list(range(first, last + 1))
        weights: dict[int, float] = {}
        for word in sorted(wanted, key=lambda each: (len(self.lines_with.get(each, ())), each)):
            numbers = self.lines_with.get(word, [])
            if len(numbers) > _MOST_LINES_A_WORD and weights:
                break
            for number in numbers:
                if first <= number <= last and number not in skipped:
                    weights[number] = weights.get(number, 0) + 1 / len(numbers)
        return heapq.nlargest(_MOST_STARTING_POINTS, weights, key=weights.__getitem__)


_text_of = lru_cache(maxsize=4)(_Text)
_lines_of = lru_cache(maxsize=4)(lines_of)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def _legible_code(symbols: Symbols, path: str) -> bytes:
    return symbols.view.legible(path, symbols.code(path))


def quoted_lines(symbols: Symbols, path: str, quote: Quoted) -> list[str]:
    """Return the quote's lines, read as the file's are: an older quote has legacy text garbled."""
    return symbols.view.legible(path, quote.code.encode()).decode().split("\n")


def code_of(symbols: Symbols, at: LineRange | Pointer) -> list[str]:
    """Return these lines as a quote keeps them: no comments, credentials, blanks or margin."""
    lines = _lines_of(_legible_code(symbols, at.path))[at.start - 1 : at.end]
    kept = [shorten(line.rstrip(), _LONGEST_LINE) for line in lines if line.strip()]
    return textwrap.dedent("\n".join(kept)).split("\n") if kept else []


def closest(
    symbols: Symbols, path: str, quote: Quoted, left_out: list[LineRange], *, at_home: bool
) -> list[Resemblance]:
    """Return the best lines in the quote's own declaration, or else in a few others, best first."""
    text = _text_of(_legible_code(symbols, path))
    outline = symbols.outline(path) if language_of(path) else []
    skipped = {line for lines in left_out for line in range(lines.start, lines.end + 1)}
    then = quoted_lines(symbols, path, quote)
    best: dict[str, Resemblance] = {}
    for name, first, last in _regions(text, outline, quote, skipped, at_home=at_home):
        numbers = (number for number in range(first, last + 1) if number not in skipped)
        lines = [(number, text.words[number - 1]) for number in numbers if text.words[number - 1]]
        start, end, score = _best_stretch(lines, then)
        if name != quote.name:
            around = [each for each in outline if each.start <= start and end <= each.end]
            name = min(around, key=lambda each: each.end - each.start).name if around else ""
        if (name == quote.name) == at_home and score > (best[name].score if name in best else 0):
            best[name] = Resemblance(LineRange(path, name, start, end), round(score, 3))
    return sorted(best.values(), key=lambda each: -each.score)[:_MOST_CANDIDATES]


def _regions(
    text: _Text, outline: list[Declaration], quote: Quoted, skipped: set[int], *, at_home: bool
) -> list[tuple[str, int, int]]:
    """Return the lines worth searching, each stretch within one function or the quote's home."""
    whole_file = ("", 1, len(text.lines))
    homes = [(each.name, each.start, each.end) for each in outline if each.name == quote.name]
    functions = [(each.name, each.start, each.end) for each in outline if each.kind == "function"]
    reach = sys.maxsize if ELISION in quote.code else 2 * quote.code.count("\n") + 6
    regions: list[tuple[str, int, int]] = []
    for searched in homes if at_home and quote.name else [whole_file]:
        for line in sorted(text.likeliest(set(words_of(quote.code)), *searched[1:], skipped)):
            around = [] if at_home else [each for each in functions if each[1] <= line <= each[2]]
            name, first, last = around[-1] if around else searched
            first, last = max(first, line - reach), min(last, line + reach)
            if regions and regions[-1][0] == name and first <= regions[-1][2]:
                first = regions.pop()[1]
            regions.append((name, first, last))
    return regions


def _best_stretch(lines: list[Line], then: list[str]) -> Window:
    """Return the lines that the quote has most likely become; a long one goes by its two ends."""
    if ELISION not in then:
        return _best_window(lines, Counter(words_of(" ".join(then))))
    middle = then.index(ELISION)
    head = _best_stretch(lines, then[:middle])
    tail = _best_stretch([line for line in lines if line[0] > head.end], then[middle + 1 :])
    return Window(head.start or tail.start, tail.end or head.end, (head.score + tail.score) / 2)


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


def counterpart(symbols: Symbols, window: LineRange, bounds: range, then: list[str]) -> Counterpart:
    """Pair the quote's lines, in order, with those in and around a window, but within bounds."""
    lines = _lines_of(_legible_code(symbols, window.path))
    near = range(max(bounds.start, window.start - _REACH), min(bounds.stop, window.end + _REACH))
    numbers = [number for number in near if lines[number - 1].strip()]
    inside = [window.start <= number <= window.end for number in numbers]
    pairs = _aligned(then, [lines[number - 1] for number in numbers], inside)
    if not pairs:
        return window, 0, 0
    (old_first, new_first), (old_last, new_last) = pairs
    paired = window._replace(start=numbers[new_first], end=numbers[new_last])
    return paired, old_first, len(then) - 1 - old_last


def _aligned(then: Sequence[str], now: Sequence[str], inside: list[bool]) -> list[tuple[int, int]]:
    """Return the first and last pair of the best pairing that has a line `inside` the window."""
    new = [(without_layout(line), set(words_of(line))) for line in now]
    nothing: tuple[float, bool, list[tuple[int, int]]] = (0, False, [])
    # For each line of today's, the best pairing so far that ends on it or is carried past it.
    row = [nothing] * (len(now) + 1)
    best = nothing
    for old_at, line in enumerate(then):
        old = (without_layout(line), set(words_of(line)))
        above, row = row, [nothing]
        for new_at in range(len(now)):
            score, is_inside, pairs = row[new_at]
            options = [above[new_at + 1], (score - _COST_OF_AN_INSERTED_LINE, is_inside, pairs)]
            if gain := _worth(old, new[new_at]):
                score, is_inside, pairs = above[new_at]
                pair = (old_at, new_at)
                paired = (score + gain, is_inside or inside[new_at], [(pairs or [pair])[0], pair])
                options.append(paired)
                best = max(best, paired, key=lambda each: (each[1], each[0]))
            row.append(max(options, key=lambda each: each[0]))
    return best[2] if best[1] else []


def _worth(old: tuple[str, set[str]], new: tuple[str, set[str]]) -> float:
    """Return how strongly two lines suggest that they are one, which a bare bracket hardly does."""
    weight = min(1, 0.05 + 0.3 * len(old[1]))
    if old[0] == new[0]:
        return weight
    likeness = 2 * len(old[1] & new[1]) / max(1, len(old[1]) + len(new[1]))
    return weight * likeness**2 * 0.9 if likeness >= _LEAST_LIKENESS_OF_LINES else 0
