"""A close look at one of the best files: which of its lines and declarations match the topic.

A declaration is known here by its position in the file's outline.
"""

from bisect import bisect, bisect_left
from collections.abc import Iterator

from aletheia.code.declaration import Declaration, leaf_of, owner_of
from aletheia.code.symbols import Symbols
from aletheia.codemap.topic import Topic, normalised
from aletheia.text.terms import terms

_MOST_TERMS = 8
_MOST_LINES_A_TERM = 100
_LONGEST_GAP = 6  # between two stems of a phrase: the rest of one word, and a separator
_KIND_WEIGHTS = {"type": 1.5, "function": 1.0, "value": 0.5}
_OTHER_KIND = 0.2
_PRIVATE = 0.3
_LINE_IN_TYPE, _LINE_IN_OTHER = 0.1, 0.3  # what a matching line is worth to its declaration
_NAMED_AS_CODE, _NAMED_AS_WORD = 2, 1.3


class FileMatches:
    """The matches in one file. Making one raises Unreadable if the file cannot be read now."""

    def __init__(
        self, symbols: Symbols, path: str, topic: Topic, weights: dict[str, float], lines: list[int]
    ) -> None:
        """`weights` has the terms that are in the file, and `lines` those that the topic names."""
        self._topic = topic
        self._weights = weights
        self._lines_named = lines
        self._source = symbols.view.source(path).lower() + b"\n" if weights else b""
        self._outline = symbols.outline(path)
        self._offsets = {term: self._find(term) for term in list(weights)[:_MOST_TERMS]}
        self.line_scores = self._score_lines()
        self._line_ends = sorted(self.line_scores)
        key = f"{symbols.outline_key(path)}:terms of names"
        self.name_scores = self._score_names(symbols.view.cache.fact(key, self._positions_by_term))

    def declares_any(self, names: set[str]) -> bool:
        matching = (self._outline[position].name for position in self.name_scores)
        return any(normalised(leaf_of(name)) in names for name in matching)

    def phrase_score(self) -> float:
        """Return a score that grows with how often two terms stand together as in the topic."""
        score = 0.0
        for first, second in self._topic.pairs:
            if first in self._offsets and second in self._offsets:
                reach = len(first) + _LONGEST_GAP
                starts, others = self._offsets[first], self._offsets[second]
                count = sum(bisect(others, at) < bisect(others, at + reach) for at in starts)
                score += (self._weights[first] + self._weights[second]) * count / (count + 1)
        return score

    def declarations(self) -> Iterator[Declaration]:
        """Yield one declaration for each name: those that match, then the largest public ones."""
        seen = set()
        for position in self._positions_best_first():
            declaration = self._outline[position]
            if declaration.name not in seen:
                seen.add(declaration.name)
                yield declaration

    def _positions_best_first(self) -> Iterator[int]:
        """Yield positions, with repeats. The whole outline is sorted only if it comes to that."""
        for line in self._lines_named:
            around = [at for at, each in enumerate(self._outline) if each.start <= line <= each.end]
            yield from around[-1:]  # the innermost
        yield from sorted(self.name_scores, key=self._sort_key)
        yield from sorted(range(len(self._outline)), key=self._sort_key)

    def _sort_key(self, position: int) -> tuple[float, float, int]:
        declaration = self._outline[position]
        kind_weight = _KIND_WEIGHTS.get(declaration.kind, _OTHER_KIND)
        own_name = leaf_of(declaration.name)

        line_weight = _LINE_IN_TYPE if declaration.kind == "type" else _LINE_IN_OTHER
        match = self._best_line_in(declaration) * line_weight
        if name_score := self.name_scores.get(position, 0):
            if normalised(own_name) in self._topic.identifiers:
                name_score *= _NAMED_AS_CODE
            elif normalised(own_name) in self._topic.words:
                name_score *= _NAMED_AS_WORD
            match += name_score * min(1, 0.5 + kind_weight)

        prominence = (declaration.end - declaration.start + 1) * kind_weight
        if own_name.startswith(("_", "#")):
            prominence *= _PRIVATE
        return -match, -prominence, position

    def _best_line_in(self, declaration: Declaration) -> float:
        first = bisect_left(self._line_ends, declaration.start_byte)
        last = bisect_left(self._line_ends, self._source.find(b"\n", declaration.end_byte))
        return max((self.line_scores[end] for end in self._line_ends[first:last]), default=0)

    def _find(self, term: str) -> list[int]:
        """Return a term's offsets, found by substring: loose, but far quicker than splitting."""
        for spelling in map(str.encode, self._topic.spellings(term)):
            offsets: list[int] = []
            offset = self._source.find(spelling)
            while offset >= 0 and len(offsets) < _MOST_LINES_A_TERM:
                offsets.append(offset)
                offset = self._source.find(spelling, offset + 1)
            if offsets:
                return offsets
        return []

    def _score_lines(self) -> dict[int, float]:
        """Return the score of each line that has a term, by the offset of its last byte."""
        scores: dict[int, float] = {}
        for term, offsets in self._offsets.items():
            for line_end in {self._source.find(b"\n", offset) - 1 for offset in offsets}:
                scores[line_end] = scores.get(line_end, 0) + self._weights[term]
        return scores

    def _positions_by_term(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, declaration in enumerate(self._outline):
            for term in dict.fromkeys(terms(leaf_of(declaration.name))):
                positions.setdefault(term, []).append(position)
        return positions

    def _score_names(self, positions: dict[str, list[int]]) -> dict[int, float]:
        """Return scores by position. A term counts in full in a name, and half in its owner's."""
        scores: dict[int, float] = {}
        named_with = {term: set(positions.get(term, ())) for term in self._weights}
        for position in sorted(set().union(*named_with.values())):
            owners_terms = terms(owner_of(self._outline[position].name))
            scores[position] = 0
            for term, weight in self._weights.items():
                if position in named_with[term]:
                    scores[position] += weight
                elif term in owners_terms:
                    scores[position] += weight / 2
        return scores
