"""The code behind each anchor: as it was kept, and as it stands."""

import textwrap
from dataclasses import dataclass, replace
from functools import cache

from aletheia.anchors.anchor import Anchor
from aletheia.anchors.kinds import anchors_with_states
from aletheia.anchors.kinds.mention import Mention
from aletheia.anchors.kinds.uses import Uses
from aletheia.anchors.pattern_words import in_words
from aletheia.anchors.uses.dependency import FUNCTION, IMPORT, VALUE
from aletheia.errors import AletheiaError
from aletheia.model import STALE, AnchorState, Pointer, Verdict
from aletheia.repo.view import View
from aletheia.text.display import listed, shorten

_MOST_LINES = 16
_MOST_QUOTED_LINES = 60
_MOST_PLACES = 20
_LONGEST_LINE = 200


@dataclass(frozen=True)
class AnchorExcerpt:
    """One anchor as a reader would want it shown. Its state has the changed lines."""

    anchor: Anchor
    state: AnchorState
    statement: str = ""  # a fact, the code that a pattern looks for, or the names that are used
    quoted: tuple[str, ...] = ()  # the kept code, if it is gone
    today: tuple[str, ...] = ()  # the first lines of the state's first pointer
    places: tuple[tuple[Pointer, str], ...] = ()  # the first few that a glob's pattern matches


class ExcerptReader:
    """Makes the excerpts of any number of memories, and reads each file once."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._lines = cache(view.lines)

    def of(self, verdict: Verdict) -> tuple[AnchorExcerpt, ...]:
        """Return one for each anchor, quotes first, with no code shown twice."""
        pairs = sorted(anchors_with_states(verdict), key=lambda pair: not pair[0].is_quote)
        excerpts: list[AnchorExcerpt] = []
        shown: list[Pointer] = []
        for anchor, state in pairs:
            excerpt = AnchorExcerpt(anchor, state, _statement(anchor, state))
            pointers = self._showable(verdict, state.pointers)
            if anchor.is_quote and state.freshness == STALE:
                then = anchor.kept_code().split("\n")[:_MOST_QUOTED_LINES]
                excerpt = replace(excerpt, quoted=_shortened(then))
            elif anchor.is_glob:
                excerpt = replace(excerpt, places=self._first_lines(pointers))
            elif pointers and not any(_shows(lines, pointers[0]) for lines in shown):
                shown.append(pointers[0])
                excerpt = replace(excerpt, today=self._lines_at(pointers[0]))
            # What was added by itself and holds is worth a line only if it has something to say.
            is_automatic = isinstance(anchor, (Uses, Mention))
            if not is_automatic or state.fails(strict=True) or excerpt.statement:
                excerpts.append(excerpt)
        return tuple(excerpts)

    def violations(self, verdict: Verdict) -> tuple[tuple[Pointer, str], ...]:
        return self._first_lines(self._showable(verdict, verdict.violations))

    def _showable(self, verdict: Verdict, places: tuple[Pointer, ...]) -> list[Pointer]:
        """Return the first few that have lines. A private file's are for local memories only."""
        first = [place for place in places[:_MOST_PLACES] if place.start]
        private = self._view.private_paths(place.path for place in first)
        return [place for place in first if verdict.memory.local or place.path not in private]

    def _first_lines(self, places: list[Pointer]) -> tuple[tuple[Pointer, str], ...]:
        return tuple((at, "".join(self._lines_at(at)[:1]).strip()) for at in places)

    def _lines_at(self, at: Pointer) -> tuple[str, ...]:
        try:
            lines = self._lines(at.path)[at.start - 1 : _last_shown(at)]
        except AletheiaError:
            return ()
        return _shortened(textwrap.dedent("\n".join(map(str.rstrip, lines))).split("\n"))


def _statement(anchor: Anchor, state: AnchorState) -> str:
    if isinstance(anchor, Uses):
        named = [each for each in anchor.dependencies if each.kind in (VALUE, FUNCTION, IMPORT)]
        names = list(dict.fromkeys(each.name for each in named))
        return listed(names) if names and not state.doubts else ""  # a doubt names its own
    if anchor.pattern:
        return in_words(anchor.pattern) or anchor.pattern
    return "" if anchor.is_quote else anchor.kept_code()


def _last_shown(at: Pointer) -> int:
    return min(max(at.start, at.end), at.start + _MOST_LINES - 1)


def _shows(excerpt: Pointer, at: Pointer) -> bool:
    return excerpt.path == at.path and excerpt.start <= at.start <= _last_shown(excerpt)


def _shortened(lines: list[str]) -> tuple[str, ...]:
    return tuple(shorten(line, _LONGEST_LINE) for line in lines)
