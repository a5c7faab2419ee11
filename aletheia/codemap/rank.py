"""Ordering files by the weighted sum of their signals.

For the topic "retry failed uploads", the index gives every file with those terms in its text, its
path or the subjects of its commits. The best 200 are weighed again by size, recent changes and
role. The best 10 are then opened, to see whether one line or declaration has the terms together.

A weight is in log odds that a task changes the file. The weights were fitted to real commits in
many languages, except those of a named file and of the roles: the measure counts no test or
template as right, and users do. `bench/map_ranking.py` measures the result.
"""

from collections import defaultdict
from collections.abc import Sized
from contextlib import suppress
from heapq import nsmallest
from math import log
from typing import NamedTuple

from aletheia.code.symbols import Symbols
from aletheia.codemap.commit_signals import CommitSignals, RecentCommits, Scores, rarity
from aletheia.codemap.index import IndexedFiles
from aletheia.codemap.rerank import FileMatches
from aletheia.codemap.sources import ASIDE, MARKUP, TEST
from aletheia.codemap.topic import Topic, normalised
from aletheia.errors import Unreadable
from aletheia.repo.paths import base_name

_MOST_TERMS = 20
_FILES_TO_WEIGH = 200
_FILES_TO_READ = 10
_BUSY = 3  # changes lately
_FOCUSED = 0.5  # more than one commit of four files
_LONG_TOPIC = 16  # the total weight of terms beyond which sums would drown the other signals
_TEST_MAY_TRAIL_BY = 2  # in log odds, behind the second file

# The weights of the signals from the index, the commits' subjects and a close reading.
_TEXT, _NAMED = 2.9, 5.0
_FILE_NAME, _WHOLE_FILE_NAME = 1.3, 0.85
_FOLDER, _FOLDER_IN_SCOPE = 0.28, 1.9
_OFTEN_WITH_TERMS, _BEYOND_CHANCE, _IN_SIMILAR_COMMITS = 1.3, 0.15, 0.36
_BEST_LINE, _BEST_DECLARATION, _PHRASES = 0.19, 0.17, 1.1
_DECLARES_IDENTIFIER, _DECLARES_WORD = 0.6, 0.45


class _Priors(NamedTuple):
    """The weights of the signals that make a file likely whatever the topic."""

    size: float
    main_language: float
    changed_just_now: float
    changed_lately: float
    roles: dict[str, float]


_WITH_TOPIC = _Priors(0.1, 0.44, 0.18, 0.13, {TEST: -4.5, ASIDE: -1, MARKUP: -1.5})
# With no topic, what has always mattered beats what was touched last.
_WITHOUT_TOPIC = _Priors(0.5, 1, 0, 0.6, {TEST: -9, ASIDE: -5, MARKUP: -3})


class Ranking:
    """How the project's files match one topic."""

    def __init__(
        self, symbols: Symbols, topic: Topic, files: IndexedFiles, commits: RecentCommits
    ) -> None:
        self._symbols = symbols
        self._topic = topic
        self._files = files
        self._named, self._lines_named = topic.named_files(files.by_name)
        self._commits = CommitSignals(commits, files.roles, files.by_name)
        self._weights = self._heaviest_terms()
        self._changed_with = {term: self._commits.changed_with(term) for term in self._weights}
        # The factor on each signal that is a sum over the terms.
        self._dilution = _LONG_TOPIC / max(_LONG_TOPIC, sum(self._weights.values()))

    def best_files(self, count: int) -> dict[str, FileMatches]:
        """Return up to `count` files that match the topic, best first.

        Each of three rounds adds dearer signals for fewer files.
        """
        scores = dict.fromkeys(self._related_files(), 0.0)
        self._add_topic_signals(scores)

        scores = {path: scores[path] for path in _best_first(scores)}
        self._add_priors(scores, _WITH_TOPIC)
        order = _best_first(scores)

        readings = self._read(order[:_FILES_TO_READ])
        self._add_readings(scores, readings)
        order[:_FILES_TO_READ] = _best_first({path: scores[path] for path in readings})
        if "test" in self._topic.terms:
            self._promote_test(order, scores)

        chosen = order[:count]
        readings |= self._read([path for path in chosen if path not in readings])
        return {path: readings[path] for path in chosen if path in readings}

    def central_files(self, count: int) -> dict[str, FileMatches]:
        """Return up to `count` files that matter most to the project as a whole, best first."""
        scores = dict.fromkeys(self._files.roles, 0.0)
        self._add_priors(scores, _WITHOUT_TOPIC)
        return self._read(_best_first(scores, count))

    def _heaviest_terms(self) -> dict[str, float]:
        """Return the terms that tell most, which few files and few subjects have, with weights."""
        weights = {}
        for term, matches in self._files.matches.items():
            if matches.is_known or self._commits.times_said(term):
                weights[term] = self._rarity(matches.text) * self._commits.freshness(term)
        heaviest = sorted(weights, key=weights.__getitem__, reverse=True)
        return {term: weights[term] for term in heaviest[:_MOST_TERMS]}

    def _rarity(self, paths: Sized) -> float:
        return rarity(len(paths), len(self._files.roles))

    def _related_files(self) -> set[str]:
        """Return the files that have anything to do with the topic.

        A word such as "add", or a broad commit, vouches only for a file that changes often.
        """
        busy = {path for path, (_, _, lately) in self._commits.churn.items() if lately > _BUSY}
        related = set(self._named)
        for term, times_by_path in self._changed_with.items():
            matches = self._files.matches[term]
            related.update(path for path in busy if path in matches.text or path in times_by_path)
            if term in self._topic.subject:
                related.update(matches.text, matches.file_name, matches.folder)
                related.update(path for path, times in times_by_path.items() if times > _FOCUSED)
        return related & self._files.roles.keys()

    def _add_topic_signals(self, scores: Scores) -> None:
        by_file_name: Scores = defaultdict(float)
        in_scope: Scores = {}
        for term in self._weights:
            matches = self._files.matches[term]
            weight = self._rarity(matches.file_name)
            for path in matches.file_name:
                by_file_name[path] += weight
            in_folder = dict.fromkeys(matches.folder, 1.0)
            _add(scores, _FOLDER * self._dilution * self._rarity(matches.folder), in_folder)
            if term in self._topic.scope:
                in_scope |= in_folder
        for path in scores.keys() & by_file_name.keys():
            if normalised(base_name(path).partition(".")[0]) in self._topic.words:
                scores[path] += _WHOLE_FILE_NAME
        _add_relative(scores, _TEXT, self._text_scores())
        _add_relative(scores, _FILE_NAME, by_file_name)
        _add(scores, _FOLDER_IN_SCOPE, in_scope)
        _add(scores, _NAMED, self._named)
        often, beyond_chance = self._commits.often_with(self._changed_with)
        _add_relative(scores, _OFTEN_WITH_TERMS, often)
        _add(scores, _BEYOND_CHANCE * self._dilution, beyond_chance)
        _add(scores, _IN_SIMILAR_COMMITS * self._dilution, self._commits.in_similar(self._weights))

    def _text_scores(self) -> Scores:
        """Return the BM25 score of each file's text."""
        scores: Scores = defaultdict(float)
        for term, weight in self._weights.items():
            for path, frequency in self._files.matches[term].text.items():
                scores[path] += weight * frequency
        return scores

    def _add_priors(self, scores: Scores, weights: _Priors) -> None:
        endings, lengths, bulk = self._files.endings, self._files.lengths, self._files.bulk
        total = 1 + bulk.total()
        for path in scores:
            _ever, just_now, lately = self._commits.churn.get(path, (0, 0, 0))
            # A role, such as being a test, does not count against a file that the topic names.
            unnamed = 1 - self._named.get(path, 0)
            scores[path] += (
                weights.size * log(20 + lengths[path])
                + weights.main_language * log(0.02 + bulk[endings[path]] / total)
                + weights.changed_just_now * log(1 + 5 * just_now)
                + weights.changed_lately * log(1 + 5 * lately)
                + weights.roles.get(self._files.roles[path], 0) * unnamed
            )

    def _add_readings(self, scores: Scores, readings: dict[str, FileMatches]) -> None:
        for path, reading in readings.items():
            scores[path] += (
                _BEST_LINE * self._dilution * max(reading.line_scores.values(), default=0)
                + _BEST_DECLARATION * self._dilution * max(reading.name_scores.values(), default=0)
                + _DECLARES_IDENTIFIER * reading.declares_any(self._topic.identifiers)
                + _DECLARES_WORD * reading.declares_any(self._topic.words)
            )
        _add_relative(scores, _PHRASES, {path: readings[path].phrase_score() for path in readings})

    def _promote_test(self, order: list[str], scores: Scores) -> None:
        """Move the best test to second place: a task about tests needs the code, and then that."""
        test = next((path for path in order if self._files.roles[path] == TEST), None)
        if test is None or test in order[:2]:
            return
        score_as_code = scores[test] - _WITH_TOPIC.roles[TEST]
        if score_as_code > scores[order[1]] - _TEST_MAY_TRAIL_BY:
            order.remove(test)
            order.insert(1, test)

    def _read(self, paths: list[str]) -> dict[str, FileMatches]:
        matches, readings = self._files.matches, {}
        for path in paths:
            weights = {
                term: weight for term, weight in self._weights.items() if path in matches[term].text
            }
            lines = sorted(self._lines_named.get(path, ()))
            with suppress(Unreadable):
                readings[path] = FileMatches(self._symbols, path, self._topic, weights, lines)
        return readings


def _add(scores: Scores, weight: float, values: Scores) -> None:
    for path, value in values.items():
        if path in scores:
            scores[path] += weight * value


def _add_relative(scores: Scores, weight: float, values: Scores) -> None:
    """Add a signal that has no scale of its own, and so is measured against the best file's."""
    _add(scores, weight / (1 + max(values.values(), default=0)), values)


def _best_first(scores: Scores, count: int = _FILES_TO_WEIGH) -> list[str]:
    """Return the best paths by falling score, and equals in alphabetical order."""
    best = nsmallest(count, ((-score, path) for path, score in scores.items()))
    return [path for _, path in best]
