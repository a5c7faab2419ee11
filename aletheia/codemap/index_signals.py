"""The signals for each file that the index and the commits give, without opening any file."""

from collections import defaultdict
from collections.abc import Collection
from math import log

from aletheia.codemap import signals, sources
from aletheia.codemap.commit_signals import CommitSignals, RecentCommits
from aletheia.codemap.index import IndexedFiles
from aletheia.codemap.signals import Signals, rarity
from aletheia.codemap.topic import Topic, normalised
from aletheia.repo.paths import base_name
from aletheia.repo.tree import by_name

_MOST_TERMS = 20
_FOCUSED = 0.5  # more than one commit of four files
_SIGNAL_OF_ROLE = {
    sources.TEST: signals.IS_TEST,
    sources.ASIDE: signals.IS_EXAMPLE,
    sources.MARKUP: signals.IS_MARKUP,
}


class TopicMatches:
    """How the project's files match one topic."""

    def __init__(self, topic: Topic, files: IndexedFiles, commits: RecentCommits) -> None:
        self.topic = topic
        self.files = files
        self._paths_by_name = by_name(files.roles)
        self.named_files = topic.named_files(self._paths_by_name)
        self._commits = CommitSignals(commits, topic.terms, files.roles, self._paths_by_name)
        self.term_weights = self._heaviest_terms()
        self._changed_with = {term: self._commits.changed_with(term) for term in self.term_weights}

    def related_files(self) -> set[str]:
        """Return the files that have anything to do with the topic.

        A word such as "add", or a broad commit, vouches only for a file that changes often.
        """
        busy = self._commits.busy_files()
        related = set(self.named_files)
        for term, times_by_path in self._changed_with.items():
            counts = self.files.counts[term]
            related |= busy & (counts.text.keys() | times_by_path.keys())
            if term in self.topic.subject:
                related.update(counts.text, counts.file_name, counts.folder)
                related.update(path for path, times in times_by_path.items() if times > _FOCUSED)
        return related & self.files.roles.keys()

    def topic_signals(self) -> Signals:
        """Return the signals that come from the topic's terms and paths."""
        return {
            signals.TEXT: self._text_scores(),
            **self._path_signals(),
            **self._commits.of_terms(self._changed_with),
        }

    def prior_signals(self, paths: Collection[str]) -> Signals:
        """Return the signals that make these files likely whatever the topic."""
        endings, lengths = self.files.endings, self.files.lengths
        bulk_by_ending: dict[str, int] = defaultdict(int)
        for path, ending in endings.items():
            bulk_by_ending[ending] += lengths[path]
        total = 1 + sum(bulk_by_ending.values())
        shares = {ending: log(0.02 + bulk / total) for ending, bulk in bulk_by_ending.items()}
        return {
            signals.SIZE: {path: log(20 + lengths[path]) for path in paths},
            signals.MAIN_LANGUAGE: {path: shares[endings[path]] for path in paths},
            **self._commits.of_churn(paths),
            **self._role_signals(paths),
        }

    def _role_signals(self, paths: Collection[str]) -> Signals:
        """Return the signals against tests and the like. They spare a file that the topic names."""
        by_signal: Signals = defaultdict(dict)
        for path in paths:
            if signal := _SIGNAL_OF_ROLE.get(self.files.roles[path]):
                named = self.named_files.get(path)
                by_signal[signal][path] = 1 - named.certainty if named else 1
        return by_signal

    def _text_scores(self) -> dict[str, float]:
        """Return the BM25 score of each file's text."""
        lengths = self.files.lengths
        average = 1 + sum(lengths.values()) / max(1, len(lengths))
        scores: dict[str, float] = defaultdict(float)
        for term, weight in self.term_weights.items():
            for path, count in self.files.counts[term].text.items():
                scores[path] += weight * count / (count + 1 + 1.5 * lengths.get(path, 0) / average)
        return scores

    def _path_signals(self) -> Signals:
        by_file_name: dict[str, float] = defaultdict(float)
        by_folder: dict[str, float] = defaultdict(float)
        in_scope: dict[str, float] = {}
        for term in self.term_weights:
            counts = self.files.counts[term]
            for scores, paths in ((by_file_name, counts.file_name), (by_folder, counts.folder)):
                weight = rarity(len(paths), len(self.files.roles))
                for path in paths:
                    scores[path] += weight
            if term in self.topic.scope:
                in_scope.update(dict.fromkeys(counts.folder, 1))
        named_whole = filter(self._is_name_in_topic, by_file_name)
        return {
            signals.FILE_NAME: by_file_name,
            signals.WHOLE_FILE_NAME: dict.fromkeys(named_whole, 1),
            signals.INSIDE_FILE_NAME: self._inside_file_names(),
            signals.FOLDER: by_folder,
            signals.FOLDER_IN_SCOPE: in_scope,
            signals.NAMED: {path: named.certainty for path, named in self.named_files.items()},
        }

    def _is_name_in_topic(self, path: str) -> bool:
        return normalised(base_name(path).partition(".")[0]) in self.topic.words

    def _inside_file_names(self) -> dict[str, float]:
        """Return scores for names like `templatestore.go`, where nothing marks a word's end."""
        scores: dict[str, float] = defaultdict(float)
        names = [(name.lower(), paths) for name, paths in self._paths_by_name.items()]
        for term in self.term_weights:
            root = self.topic.spellings(term)[0]
            if len(root) <= 3:
                continue
            matching = [path for name, paths in names if root in name for path in paths]
            for path in matching:
                if path not in self.files.counts[term].file_name:
                    scores[path] += rarity(len(matching), len(self.files.roles))
        return scores

    def _heaviest_terms(self) -> dict[str, float]:
        """Return the topic's heaviest terms with their weights, the heaviest first."""
        weights = {}
        for term in self.topic.terms:
            if weight := self._weight(term):
                weights[term] = weight
        heaviest = sorted(weights, key=weights.__getitem__, reverse=True)
        return {term: weights[term] for term in heaviest[:_MOST_TERMS]}

    def _weight(self, term: str) -> float:
        """Return how much a term tells, which is most when few files and few subjects have it."""
        counts = self.files.counts[term]
        if not any((counts.text, counts.file_name, counts.folder, self._commits.times_said(term))):
            return 0
        return rarity(len(counts.text), len(self.files.roles)) * self._commits.freshness(term)
