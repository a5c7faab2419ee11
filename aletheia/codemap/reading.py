"""A close look at one of the best files: which of its lines and declarations match the topic."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from aletheia.codemap.signals import Evidence
from aletheia.codemap.topic import squashed
from aletheia.symbols.declaration import Declaration
from aletheia.symbols.index import Symbols
from aletheia.words import terms

_MOST_LINES_A_TERM = 200
_LONGEST_GAP = 6  # between two stems of a phrase: the rest of one word, and a separator
_KIND_WEIGHTS = {"type": 1.5, "function": 1.0, "value": 0.5}


class Reading:
    """Raises Unreadable if the file has gone or changed since it was indexed."""

    def __init__(self, symbols: Symbols, path: str, evidence: Evidence) -> None:
        self._topic = evidence.topic
        self._outline = symbols.outline(path)
        self._lines_named = evidence.named[path][1] if path in evidence.named else set()
        uses = evidence.found.uses
        self._weights = {
            t: weight for t, weight in evidence.weights.items() if path in uses[t].text
        }
        self._source = symbols.view.source(path).lower() if self._weights else b""
        self._offsets = {term: self._find(term) for term in self._weights}
        self._lines = self._score_lines()
        self._names = self._score_names(
            {term: uses[term].names[path] for term in self._weights if path in uses[term].names}
        )

    def signals(self) -> dict[str, float]:
        names = {squashed(name.rpartition(".")[2]) for name in self._names}
        return {
            "best line": max(self._lines.values(), default=0),
            "best declaration": max(self._names.values(), default=0),
            "declares identifier": bool(names & self._topic.identifiers),
            "declares word": bool(names & self._topic.words),
            "phrases": sum(self._phrase(*pair) for pair in self._topic.pairs),
        }

    def declarations(self) -> list[Declaration]:
        """One for each name: those that match the topic, then the largest public ones."""
        line_starts = sorted(self._lines)

        def merit(it: Declaration) -> tuple[float, ...]:
            own_name = it.name.rpartition(".")[2]
            size = it.end - it.start + 1
            is_named = any(it.start <= line <= it.end for line in self._lines_named)
            first = bisect_left(line_starts, it.start_byte)
            inside = line_starts[first : bisect_left(line_starts, it.end_byte)]
            by_body = max(map(self._lines.__getitem__, inside), default=0)
            kind = _KIND_WEIGHTS.get(it.kind, 0.2)
            by_name = self._names.get(it.name, 0)
            if by_name and squashed(own_name) in self._topic.words:
                by_name *= 2 if squashed(own_name) in self._topic.identifiers else 1.3
            match = by_name * min(1, 0.5 + kind) + by_body * (0.1 if it.kind == "type" else 0.3)
            standing = size * kind * (0.3 if own_name.startswith(("_", "#")) else 1)
            return (is_named / size, bool(by_name), match, standing)

        best: dict[str, Declaration] = {}
        for declaration in sorted(self._outline, key=merit, reverse=True):
            best.setdefault(declaration.name, declaration)
        return list(best.values())

    def _find(self, term: str) -> list[int]:
        """By substring, which is loose, but a hundred times quicker than splitting the file."""
        root, at = self._spelling(term).encode(), -1
        offsets: list[int] = []
        while len(offsets) < _MOST_LINES_A_TERM and (at := self._source.find(root, at + 1)) >= 0:
            offsets.append(at)
        return offsets

    def _score_lines(self) -> dict[int, float]:
        """By the offset of each line's last byte."""
        scores: dict[int, float] = {}
        source = self._source + b"\n"
        for term, offsets in self._offsets.items():
            for line in {source.find(b"\n", offset) - 1 for offset in offsets}:
                scores[line] = scores.get(line, 0) + self._weights[term]
        return scores

    def _score_names(self, occurrences: dict[str, int]) -> dict[str, float]:
        """A term counts in full in the declaration's own name, and half in its type's."""
        own_names = [it.name.rpartition(".")[2] for it in self._outline]
        lowered = list(map(squashed, own_names))
        split: dict[int, list[str]] = {}
        for term, expected in occurrences.items():
            # Splitting is slow, so try the names that look right, and then the rest if need be.
            root = self._spelling(term)
            for likely in (
                [at for at, name in enumerate(lowered) if root in name],
                range(len(lowered)),
            ):
                split |= {at: terms(own_names[at]) for at in likely if at not in split}
                if sum(split[at].count(term) for at in likely) >= expected:
                    break
        scores = {}
        for at, own in split.items():
            if shared := [term for term in occurrences if term in own]:
                name = self._outline[at].name
                around = self._weights.keys() & terms(name.rpartition(".")[0])
                weights = [self._weights[term] / 2 for term in sorted(around.difference(own))]
                scores[name] = sum(weights) + sum(self._weights[term] for term in shared)
        return scores

    def _spelling(self, term: str) -> str:
        spellings = self._topic.spellings(term)
        return next((it for it in spellings if it.encode() in self._source), spellings[0])

    def _phrase(self, first: str, second: str) -> float:
        if first not in self._offsets or second not in self._offsets:
            return 0
        later, reach = self._offsets[second], len(first) + _LONGEST_GAP
        count = sum(
            bisect_right(later, at + reach) > bisect_right(later, at) for at in self._offsets[first]
        )
        return (self._weights[first] + self._weights[second]) * count / (count + 1)
