"""A close look at one of the best files: which of its lines and declarations match the topic.

A declaration is known here by its position in the file's outline.
"""

from bisect import bisect_left
from collections.abc import Iterator

from aletheia.code.declaration import Declaration, leaf_of, owner_of
from aletheia.code.symbols import Symbols
from aletheia.codemap import signals
from aletheia.codemap.index import positions_by_term
from aletheia.codemap.index_signals import TopicMatches
from aletheia.codemap.topic import normalised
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

    def __init__(self, symbols: Symbols, path: str, matches: TopicMatches) -> None:
        self._topic = matches.topic
        named = matches.named_files.get(path)
        self._lines_named = sorted(named.lines) if named else []
        self._weights = {
            term: weight
            for term, weight in matches.term_weights.items()
            if path in matches.files.counts[term].text
        }
        self._source = symbols.view.source(path).lower() + b"\n" if self._weights else b""
        self._outline = symbols.outline(path)
        self._offsets = {term: self._find(term) for term in list(self._weights)[:_MOST_TERMS]}
        self._line_scores = self._score_lines()
        self._line_ends = sorted(self._line_scores)
        self._name_scores = self._score_names(positions_by_term(symbols, path))

    def signal_values(self) -> dict[signals.Signal, float]:
        """Return this file's value for each signal that takes a close reading."""
        names = {
            normalised(leaf_of(self._outline[position].name)) for position in self._name_scores
        }
        return {
            signals.BEST_LINE: max(self._line_scores.values(), default=0),
            signals.BEST_DECLARATION: max(self._name_scores.values(), default=0),
            signals.DECLARES_IDENTIFIER: bool(names & self._topic.identifiers),
            signals.DECLARES_WORD: bool(names & self._topic.words),
            signals.PHRASES: sum(self._score_phrase(*pair) for pair in self._topic.pairs),
        }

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
            around = [
                position
                for position, declaration in enumerate(self._outline)
                if declaration.start <= line <= declaration.end
            ]
            if around:
                yield around[-1]  # the innermost
        yield from sorted(self._name_scores, key=self._sort_key)
        yield from sorted(range(len(self._outline)), key=self._sort_key)

    def _sort_key(self, position: int) -> tuple[float, float, int]:
        declaration = self._outline[position]
        kind_weight = _KIND_WEIGHTS.get(declaration.kind, _OTHER_KIND)
        own_name = leaf_of(declaration.name)

        line_weight = _LINE_IN_TYPE if declaration.kind == "type" else _LINE_IN_OTHER
        match = self._best_line_in(declaration) * line_weight
        if name_score := self._name_scores.get(position, 0):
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
        if last <= first:
            return 0
        return max(self._line_scores[end] for end in self._line_ends[first:last])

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

    def _score_names(self, positions: dict[str, list[int]]) -> dict[int, float]:
        """Return scores by position. A term counts in full in a name, and half in its owner's."""
        terms_by_position: dict[int, list[str]] = {}
        for term in self._weights:
            for position in positions.get(term, ()):
                terms_by_position.setdefault(position, []).append(term)
        scores = {}
        terms_by_owner: dict[str, list[str]] = {}
        for position, own_terms in terms_by_position.items():
            owner = owner_of(self._outline[position].name)
            if owner not in terms_by_owner:
                terms_by_owner[owner] = sorted(self._weights.keys() & terms(owner))
            score = sum(self._weights[term] for term in own_terms)
            for term in terms_by_owner[owner]:
                if term not in own_terms:
                    score += self._weights[term] / 2
            scores[position] = score
        return scores

    def _score_phrase(self, first: str, second: str) -> float:
        """Return a score that grows with how often `second` comes just after `first`."""
        if not self._offsets.get(first) or not self._offsets.get(second):
            return 0
        second_offsets = [*self._offsets[second], float("inf")]
        reach = len(first) + _LONGEST_GAP
        count = 0
        for offset in self._offsets[first]:
            following = second_offsets[bisect_left(second_offsets, offset + 1)]
            if following <= offset + reach:
                count += 1
        return (self._weights[first] + self._weights[second]) * count / (count + 1)
