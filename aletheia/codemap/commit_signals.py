"""What the latest commits say of a file: how often it changes, and under which subjects.

Throughout, a commit of n files counts 1/√n for each of them, and its age is counted in commits.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from math import log, sqrt
from operator import add
from typing import NamedTuple

from aletheia.codemap.sources import source_files
from aletheia.errors import GitError
from aletheia.repo.git.command import Git
from aletheia.repo.git.log import CommitSummary, read_position, read_summaries
from aletheia.repo.paths import base_name
from aletheia.repo.view import View
from aletheia.text.terms import terms

Scores = dict[str, float]  # by path

_CACHE_KEY = "map:commits"
_SEPARATOR = "//"  # no path has it, and unlike NUL it is quick to read from JSON
_MOST_COMMITS = 3_000
_COMMITS_A_STEP = 750
_MOST_TO_ADD = 100
_MOST_FILES = 40  # a sweep over more says nothing about any one of them
_LONGEST_SUBJECT = 300
_MOST_COMMITS_A_TERM = 80
_JUST_NOW, _LATELY, _SIMILAR = 15, 250, 500  # half-lives


class RecentCommits(NamedTuple):
    """The latest commits, newest first. Each is one string, since every map loads thousands."""

    head: str
    depth_stamp: int
    log: list[str]  # of each: its terms, then its source files; empty if it says nothing
    churn: dict[str, list[float]]  # by path: how often it changed ever, just now and lately
    ages: dict[str, list[int]]  # by term: of the commits whose subjects have it
    is_complete: bool


def rarity(count: int, total: int) -> float:
    """Return BM25's inverse document frequency for `count` of `total`, never below zero."""
    return log(1 + (max(0, total - count) + 0.5) / (count + 0.5))


class CommitSignals:
    """What the recent commits say of today's files."""

    def __init__(
        self, commits: RecentCommits, paths: Collection[str], paths_by_name: dict[str, list[str]]
    ) -> None:
        self._commits = commits
        self._file_count = len(paths)
        self._commit_count = len(commits.log) - commits.log.count("")
        self._moved = {}  # the new path of each file that is gone, if just one has its name now
        self.churn = dict(commits.churn)
        for old, before in commits.churn.items():
            if old not in paths and len(namesakes := paths_by_name.get(base_name(old), [])) == 1:
                self._moved[old] = new = namesakes[0]
                self.churn[new] = list(map(add, before, self.churn.get(new, (0, 0, 0))))

    def times_said(self, term: str) -> int:
        """Return how many subjects have the term."""
        return len(self._commits.ages.get(term, ()))

    def freshness(self, term: str) -> float:
        """Return 1 for a term that no subject has, down to nearly 0 for one that all have."""
        return 1 - log(self.times_said(term) + 1) / log(self._commit_count + 20)

    def changed_with(self, term: str) -> Scores:
        """Return how often each file changed in the latest commits whose subjects have the term."""
        times: Scores = defaultdict(float)
        for age in self._latest_with(term):
            share, paths = self._change(age)
            for path in paths:
                times[path] += share
        return times

    def often_with(self, changed_with: dict[str, Scores]) -> tuple[Scores, Scores]:
        """Return how often each file changed with some terms, and how far beyond chance that is."""
        often: Scores = defaultdict(float)
        beyond_chance: Scores = defaultdict(float)
        for term, times_by_path in changed_with.items():
            spread = rarity(len(times_by_path), self._file_count)
            chance = len(self._latest_with(term)) / max(1, self._commit_count)
            for path, times in times_by_path.items():
                ever = self.churn[path][0]
                often[path] += spread * times / (times + 0.6 + 0.06 * ever)
                beyond_chance[path] += max(0, log((times + 0.5) / (chance * ever + 0.5)))
        return often, beyond_chance

    def in_similar(self, topic_terms: Iterable[str]) -> Scores:
        """Return each file's votes from the commits whose subjects are like the topic."""
        similarity_by_age: dict[int, float] = defaultdict(float)
        for term in topic_terms:
            weight = rarity(self.times_said(term), self._commit_count)
            for age in self._latest_with(term):
                similarity_by_age[age] += weight
        votes: Scores = defaultdict(float)
        for age, similarity in similarity_by_age.items():
            share, paths = self._change(age)
            length = self._commits.log[age].partition(_SEPARATOR)[0].count(" ") + 4
            vote = (similarity * share) ** 2 / length * 0.5 ** (age / _SIMILAR)
            for path in paths:
                votes[path] += vote
        return {path: sqrt(vote) for path, vote in votes.items()}

    def _latest_with(self, term: str) -> list[int]:
        return self._commits.ages.get(term, [])[:_MOST_COMMITS_A_TERM]

    def _change(self, age: int) -> tuple[float, list[str]]:
        """Return what a commit counts for each of its files, and their paths today."""
        _subject, *paths = self._commits.log[age].split(_SEPARATOR)
        return len(paths) ** -0.5, [self._moved.get(path, path) for path in paths]


def recent_commits(view: View, git: Git) -> RecentCommits:
    """Return the latest commits, asking git only for those that the cache lacks.

    There are none wherever git cannot tell: no repository, no commit, a clone without its trees.
    """
    try:
        return _brought_up_to_date(view, git)
    except GitError:
        return RecentCommits("", 0, [], {}, {}, is_complete=True)


def _brought_up_to_date(view: View, git: Git) -> RecentCommits:
    stored = view.cache.get(_CACHE_KEY)
    head, depth_stamp = read_position(git)
    known = nothing = RecentCommits(head, depth_stamp, [], {}, {}, is_complete=False)
    if stored and stored["depth_stamp"] == depth_stamp:
        known = RecentCommits(**stored)
    if known.head != head:
        known = _with_newer(known, head, git) or nothing
    elif known.is_complete:
        return known
    while not known.is_complete:
        view.cache.put(_CACHE_KEY, known._asdict())
        view.deadline.check()
        wanted = min(_COMMITS_A_STEP, _MOST_COMMITS - len(known.log))
        older = read_summaries(git, f"--skip={len(known.log)}", f"--max-count={wanted}", head)
        is_complete = len(older) < wanted or len(known.log) + wanted == _MOST_COMMITS
        known = known._replace(log=[*known.log, *map(_packed, older)], is_complete=is_complete)
    ages: dict[str, list[int]] = {}
    for age, packed in enumerate(known.log):
        for term in packed.partition(_SEPARATOR)[0].split():
            ages.setdefault(term, []).append(age)
    known = known._replace(churn=_churn(known.log), ages=ages)
    view.cache.put(_CACHE_KEY, known._asdict())
    return known


def _with_newer(known: RecentCommits, head: str, git: Git) -> RecentCommits | None:
    """Return the known commits with the new ones on top, or None if all must be read again.

    That is so unless the new ones form a plain line, because git would order them all anew.
    """
    try:
        newer = read_summaries(git, f"--max-count={_MOST_TO_ADD}", f"{known.head}..{head}")
    except GitError:  # the old head has been pruned
        return None
    ids = [commit.id for commit in newer]
    parents = [commit.parent for commit in newer]
    if [head, *parents] != [*ids, known.head]:
        return None
    return known._replace(head=head, log=[*map(_packed, newer), *known.log][:_MOST_COMMITS])


def _packed(commit: CommitSummary) -> str:
    """Return a commit in the form that `RecentCommits` keeps."""
    is_telling = commit.parent and len(commit.paths) <= _MOST_FILES
    if not is_telling or not (paths := source_files(commit.paths)):
        return ""
    subject = " ".join(dict.fromkeys(terms(commit.subject[:_LONGEST_SUBJECT])))
    return _SEPARATOR.join([subject, *paths])


def _churn(commits: list[str]) -> dict[str, list[float]]:
    churn: dict[str, list[float]] = {}
    for age, packed in enumerate(filter(None, commits)):
        _subject, *paths = packed.split(_SEPARATOR)
        share = len(paths) ** -0.5
        just_now = share * 0.5 ** (age / _JUST_NOW)
        lately = share * 0.5 ** (age / _LATELY)
        for path in paths:
            sums = churn.setdefault(path, [0.0, 0.0, 0.0])
            sums[0] += share
            sums[1] += just_now
            sums[2] += lately
    return {path: [int(value * 100) / 100 for value in sums] for path, sums in churn.items()}
