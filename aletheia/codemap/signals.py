"""The evidence for each file that the index and the commits give, without opening any."""

from __future__ import annotations

from collections import defaultdict
from math import log, sqrt

from aletheia.codemap import sources
from aletheia.codemap.commits import BETWEEN, Commits
from aletheia.codemap.index import Found
from aletheia.codemap.topic import Topic, squashed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    Signals = dict[str, dict[str, float]]  # by the signal's name, then by path

_MOST_TERMS = 20
_MOST_COMMITS_A_TERM = 80
# A commit of n files counts 1/√n for each of them.
_FOCUSED = 0.5
_HABITUAL = 1.5


class Evidence:
    def __init__(self, topic: Topic, found: Found, commits: Commits) -> None:
        self.topic = topic
        self.found = found
        self._commits = commits
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in found.roles:
            self._by_name[path.rpartition("/")[2]].append(path)
        self.named = topic.files_named(self._by_name)
        self._moved = self._moves()
        self._churn = dict(commits.churn)
        for old, new in self._moved.items():
            sums = zip(self._churn[old], self._churn.get(new, (0, 0, 0)), strict=True)
            self._churn[new] = [before + after for before, after in sums]
        self._telling = sum(map(bool, commits.changes))
        self._changes: dict[int, tuple[float, list[str]]] = {}
        self._said_in = {term: self._commits_saying(term) for term in topic.terms}
        weights = {term: self._weight(term) for term in topic.terms}
        best = sorted(filter(weights.get, weights), key=lambda it: -weights[it])[:_MOST_TERMS]
        self.weights = {term: weights[term] for term in best}  # how much each term tells
        self._together = {term: self._changed_with(term) for term in best}

    def related_files(self) -> set[str]:
        """Those that hold the topic's subject or changed for it, and those that its terms go with."""
        related: set[str] = set()
        for term in self.topic.subject.intersection(self.weights):
            uses = self.found.uses[term]
            related.update(uses.text, uses.file_name, uses.folder)
            related.update(path for path, times in self._together[term].items() if times > _FOCUSED)
        if related:
            for together in self._together.values():
                related.update(path for path, times in together.items() if times > _HABITUAL)
        return related & self.found.roles.keys()

    def of_content(self) -> Signals:
        lengths = self.found.lengths
        average = 1 + sum(lengths.values()) / max(1, len(lengths))
        signals: Signals = defaultdict(lambda: defaultdict(float))
        text = signals["text"]
        for term, weight in self.weights.items():
            uses = self.found.uses[term]
            for path, count in uses.text.items():
                text[path] += weight * count / (count + 1 + 1.5 * lengths.get(path, 0) / average)
            for name, holders in (("file name", uses.file_name), ("folder", uses.folder)):
                rarity = _rarity(len(holders), len(lengths))
                for path in holders:
                    signals[name][path] += rarity
            if term in self.topic.scope:
                signals["folder in scope"].update(dict.fromkeys(uses.folder, 1))
        for path in signals["file name"]:
            stem = path.rpartition("/")[2].partition(".")[0]
            signals["whole file name"][path] = squashed(stem) in self.topic.words
        signals["named"] = {path: certainty for path, (certainty, _) in self.named.items()}
        return signals

    def of_commits(self) -> Signals:
        """`said`: a term goes with the file more than chance. `alike`: so do similar subjects."""
        said: dict[str, float] = defaultdict(float)
        often: dict[str, float] = defaultdict(float)
        alike: dict[str, float] = defaultdict(float)
        likeness: dict[int, float] = defaultdict(float)
        for term, together in self._together.items():
            ages = self._said_in[term][:_MOST_COMMITS_A_TERM]
            rarity = _rarity(len(self._said_in[term]), self._telling)
            for age in ages:
                likeness[age] += rarity
            spread = _rarity(len(together), len(self.found.roles))
            for path, times in together.items():
                ever = self._churn[path][0]
                said[path] += max(0, log((times + 0.5) / (len(ages) * ever / self._telling + 0.5)))
                often[path] += spread * times / (times + 0.6 + 0.06 * ever)
        for age, shared in likeness.items():
            share, paths = self._changes[age]
            length = self._commits.subjects[age].count(" ") + 2
            vote = (shared * share) ** 2 / length * 0.5 ** (age / 500)
            for path in paths:
                alike[path] += vote
        return {"said": said, "often": often, "alike": {p: sqrt(v) for p, v in alike.items()}}

    def of_standing(self, paths: Collection[str]) -> Signals:
        """What makes a file likely whatever the topic."""
        roles, endings, lengths = self.found.roles, self.found.endings, self.found.lengths
        bulk: dict[str, int] = defaultdict(int)
        for path, ending in endings.items():
            bulk[ending] += lengths[path]
        total = 1 + sum(bulk.values())
        share = {ending: log(0.02 + length / total) for ending, length in bulk.items()}
        churn = {path: self._churn[path] for path in paths if path in self._churn}
        unnamed = {path: 1 - self.named.get(path, (0,))[0] for path in paths}
        return {
            "size": {path: log(20 + lengths[path]) for path in paths},
            "main language": {path: share[endings[path]] for path in paths},
            "changed just now": {path: log(1 + 5 * sums[1]) for path, sums in churn.items()},
            "changed lately": {path: log(1 + 5 * sums[2]) for path, sums in churn.items()},
            **{
                role: {path: unnamed[path] for path in paths if roles[path] == role}
                for role in (sources.TEST, sources.ASIDE, sources.MARKUP)
            },
        }

    def _moves(self) -> dict[str, str]:
        """A path of the past is taken to have moved if just one file has its name now."""
        gone = sorted(self._commits.churn.keys() - self.found.roles.keys())
        namesakes = {path: self._by_name.get(path.rpartition("/")[2], ()) for path in gone}
        return {path: today[0] for path, today in namesakes.items() if len(today) == 1}

    def _commits_saying(self, term: str) -> list[int]:
        spaced = f" {term} "
        return [age for age, subject in enumerate(self._commits.subjects) if spaced in subject]

    def _changed_with(self, term: str) -> dict[str, float]:
        """How often each file changed in the latest commits whose subject has `term`."""
        together: dict[str, float] = defaultdict(float)
        for age in self._said_in[term][:_MOST_COMMITS_A_TERM]:
            if age not in self._changes:
                old = self._commits.changes[age].split(BETWEEN)
                self._changes[age] = len(old) ** -0.5, list(map(self._moved.get, old, old))
            share, paths = self._changes[age]
            for path in paths:
                together[path] += share
        return together

    def _weight(self, term: str) -> float:
        """High if few files hold it, and few subjects: "fix" and "add" say little anywhere."""
        uses, said = self.found.uses[term], len(self._said_in[term])
        holders = max(len(uses.text), len(uses.file_name), len(uses.folder))
        if not holders and not said:
            return 0
        freshness = 1 - log(said + 1) / log(self._telling + 20)
        return _rarity(len(uses.text), len(self.found.roles)) * freshness


def _rarity(holders: int, total: int) -> float:
    return log(1 + (max(0, total - holders) + 0.5) / (holders + 0.5))
