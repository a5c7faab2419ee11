"""Which of today's files change often, and which change when a commit's subject has some term."""

from __future__ import annotations

from collections import defaultdict
from math import log, sqrt

from aletheia.codemap.commits import BETWEEN, Commits
from aletheia.files.paths import base_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping

    Signals = dict[str, dict[str, float]]  # by the signal's name, then by path

_MOST_COMMITS_A_TERM = 80
_HALF_LIFE = 500  # in commits


class Habits:
    """Throughout, a commit of n files counts 1/√n for each of them."""

    def __init__(
        self,
        commits: Commits,
        terms: Iterable[str],
        paths: Collection[str],
        by_name: Mapping[str, list[str]],
    ) -> None:
        self._commits = commits
        self._file_count = len(paths)
        self._total = sum(map(bool, commits.changes))
        self._saying = {term: self._commits_saying(f" {term} ") for term in terms}
        self._changes: dict[int, tuple[float, list[str]]] = {}
        # A path of the past is taken to have moved if just one file has its name now.
        gone = (path for path in commits.churn if path not in paths)
        namesakes = ((path, by_name.get(base_name(path), ())) for path in gone)
        self._moved = {path: today[0] for path, today in namesakes if len(today) == 1}
        self.churn = dict(commits.churn)
        for old, new in self._moved.items():
            sums = zip(self.churn[old], self.churn.get(new, (0, 0, 0)), strict=True)
            self.churn[new] = [before + after for before, after in sums]

    def times_said(self, term: str) -> int:
        return len(self._saying[term])

    def freshness(self, term: str) -> float:
        """From 1 for a term that no subject has, to near 0 for one that all have."""
        return 1 - log(self.times_said(term) + 1) / log(self._total + 20)

    def changed_with(self, term: str) -> dict[str, float]:
        together: dict[str, float] = defaultdict(float)
        for age in self._saying[term][:_MOST_COMMITS_A_TERM]:
            share, paths = self._change(age)
            for path in paths:
                together[path] += share
        return together

    def signals(self, changed_with: Mapping[str, dict[str, float]]) -> Signals:
        often: dict[str, float] = defaultdict(float)
        beyond_chance: dict[str, float] = defaultdict(float)
        for term, together in changed_with.items():
            spread = rarity(len(together), self._file_count)
            chance = min(self.times_said(term), _MOST_COMMITS_A_TERM) / max(1, self._total)
            for path, times in together.items():
                ever = self.churn[path][0]
                often[path] += spread * times / (times + 0.6 + 0.06 * ever)
                beyond_chance[path] += max(0, log((times + 0.5) / (chance * ever + 0.5)))
        return {
            "often with terms": often,
            "with terms beyond chance": beyond_chance,
            "in similar commits": self._in_similar_commits(changed_with),
        }

    def _in_similar_commits(self, terms: Iterable[str]) -> dict[str, float]:
        likeness: dict[int, float] = defaultdict(float)
        for term in terms:
            weight = rarity(self.times_said(term), self._total)
            for age in self._saying[term][:_MOST_COMMITS_A_TERM]:
                likeness[age] += weight
        votes: dict[str, float] = defaultdict(float)
        for age, shared in likeness.items():
            share, paths = self._change(age)
            length = self._commits.subjects[age].count(" ") + 2
            vote = (shared * share) ** 2 / length * 0.5 ** (age / _HALF_LIFE)
            for path in paths:
                votes[path] += vote
        return {path: sqrt(vote) for path, vote in votes.items()}

    def _commits_saying(self, spaced: str) -> list[int]:
        return [age for age, subject in enumerate(self._commits.subjects) if spaced in subject]

    def _change(self, age: int) -> tuple[float, list[str]]:
        if age not in self._changes:
            old = self._commits.changes[age].split(BETWEEN)
            self._changes[age] = len(old) ** -0.5, list(map(self._moved.get, old, old))
        return self._changes[age]


def rarity(holders: int, total: int) -> float:
    """The inverse document frequency of BM25, in the form that is never negative."""
    return log(1 + (max(0, total - holders) + 0.5) / (holders + 0.5))
