"""The evidence for each file that the index and the commits give, without opening any."""

from __future__ import annotations

from collections import defaultdict
from math import log

from aletheia.codemap import sources
from aletheia.codemap.commits import Commits
from aletheia.codemap.habits import Habits, rarity
from aletheia.codemap.index import Found
from aletheia.codemap.topic import Topic, squashed
from aletheia.files.paths import base_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from aletheia.codemap.habits import Signals

_MOST_TERMS = 20
_FOCUSED = 0.5  # more than one commit of four files
_BUSY = 3


class Evidence:
    def __init__(self, topic: Topic, found: Found, commits: Commits) -> None:
        self.topic = topic
        self.found = found
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in found.roles:
            self._by_name[base_name(path)].append(path)
        self.named = topic.files_named(self._by_name)
        self._habits = Habits(commits, topic.terms, found.roles, self._by_name)
        weights = {term: self._weight(term) for term in topic.terms}
        best = sorted(filter(weights.get, weights), key=lambda it: -weights[it])[:_MOST_TERMS]
        self.weights = {term: weights[term] for term in best}  # how much each term tells
        self._together = {term: self._habits.changed_with(term) for term in best}

    def related_files(self) -> set[str]:
        """A word such as "add", or a broad commit, vouches only for a file that changes often."""
        busy = {path for path, (_, _, lately) in self._habits.churn.items() if lately > _BUSY}
        related = set(self.named)
        for term, together in self._together.items():
            uses = self.found.uses[term]
            related |= busy & (uses.text.keys() | together.keys())
            if term in self.topic.subject:
                related.update(uses.text, uses.file_name, uses.folder)
                related.update(path for path, times in together.items() if times > _FOCUSED)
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
                rare = rarity(len(holders), len(lengths))
                for path in holders:
                    signals[name][path] += rare
            if term in self.topic.scope:
                signals["folder in scope"].update(dict.fromkeys(uses.folder, 1))
        for path in signals["file name"]:
            stem = base_name(path).partition(".")[0]
            signals["whole file name"][path] = squashed(stem) in self.topic.words
        signals["in file name"] = self._inside_file_names()
        signals["named"] = {path: certainty for path, (certainty, _) in self.named.items()}
        return signals

    def of_commits(self) -> Signals:
        return self._habits.signals(self._together)

    def of_standing(self, paths: Collection[str]) -> Signals:
        """What makes a file likely whatever the topic."""
        roles, endings, lengths = self.found.roles, self.found.endings, self.found.lengths
        bulk: dict[str, int] = defaultdict(int)
        for path, ending in endings.items():
            bulk[ending] += lengths[path]
        total = 1 + sum(bulk.values())
        share = {ending: log(0.02 + length / total) for ending, length in bulk.items()}
        churn = {path: self._habits.churn[path] for path in paths if path in self._habits.churn}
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

    def _inside_file_names(self) -> dict[str, float]:
        """For names such as `templatestore.go`, in which nothing marks where a word ends."""
        inside: dict[str, float] = defaultdict(float)
        names = [(name.lower(), paths) for name, paths in self._by_name.items()]
        for term in self.weights:
            if len(root := self.topic.spellings(term)[0]) > 3:
                holders = [path for name, paths in names if root in name for path in paths]
                for path in holders:
                    if path not in self.found.uses[term].file_name:
                        inside[path] += rarity(len(holders), len(self.found.roles))
        return inside

    def _weight(self, term: str) -> float:
        """High if few files hold it, and few subjects: "fix" and "add" say little anywhere."""
        uses = self.found.uses[term]
        if not (uses.text or uses.file_name or uses.folder or self._habits.times_said(term)):
            return 0
        return rarity(len(uses.text), len(self.found.roles)) * self._habits.freshness(term)
