"""Commits, and the files of the project that each one changed."""

import math
import os
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from aletheia.clock import day_of
from aletheia.repo.git.command import Git
from aletheia.repo.git.diff import RAW_FORMAT, FileChange, parse_change
from aletheia.repo.paths import folders_above
from aletheia.text.display import shorten

# Every option that a user's configuration could turn is spelled out.
_LOG = (
    *("log", *RAW_FORMAT, "--root", "--relative", "--no-notes", "--diff-merges=first-parent"),
    *("--encoding=UTF-8", "--format=%H %ct %at %P%x00%an%x00%s"),
)
_FIRST_PAGE = 256
_SUMMARY_LOG = (
    *("log", "--no-merges", "--no-renames", "--name-only", "--relative", "-z"),
    *("--encoding=UTF-8", "--format=%x00%H:%P:%s"),
)


class Commit(NamedTuple):
    id: str
    time: int  # the committer's
    parents: list[str]
    author: str
    subject: str
    changes: list[FileChange]  # against the first parent
    written: int  # the author's time, which a rebase keeps

    def __str__(self) -> str:
        day = day_of(self.time)
        return f'{self.id[:10]} ({self.author}, {day}, "{shorten(self.subject, 100)}")'


def read_log(git: Git, *selection: str, paths: Iterable[str] = ()) -> list[Commit]:
    """Return the commits that `git log` lists for these arguments, newest first."""
    fields = iter(git.fields(*_LOG, *selection, "--", *paths))
    commits: list[Commit] = []
    for field in fields:
        header = field.strip()
        if header.startswith(":"):
            commits[-1].changes.append(parse_change(header, path=next(fields)))
        elif header:
            commit_id, time, written, *parents = header.split()
            author, subject = next(fields), next(fields)
            commits.append(Commit(commit_id, int(time), parents, author, subject, [], int(written)))
    return commits


class FirstParents:
    """A commit and its first parents, newest first, read only as far back as is asked."""

    def __init__(self, git: Git, tip: str) -> None:
        self._git = git
        self._unread: str | None = tip
        self._touching: dict[str, list[int]] = {}  # for each path, indexes into `commits`
        self.commits: list[Commit] = []
        self._read_more()

    def has(self, index: int) -> bool:
        """Return whether history goes back as far as `index`, and read up to it if so."""
        while index >= len(self.commits) and self._unread:
            self._read_more()
        return index < len(self.commits)

    def next_touching(self, paths: Iterable[str], start: int, stop: int | None) -> int | None:
        """Return the first index from `start` up to `stop` whose commit changed any such path."""
        wanted = list(paths)
        limit = math.inf if stop is None else stop
        while (index := self._first_read_touching(wanted, start)) is None:
            if limit <= len(self.commits) or not self._unread:
                return None
            self._read_more()
        return index if index < limit else None

    def _first_read_touching(self, paths: list[str], start: int) -> int | None:
        firsts = []
        for indexes in (self._touching.get(path, []) for path in paths):
            position = bisect_left(indexes, start)
            firsts += indexes[position : position + 1]
        return min(firsts, default=None)

    def _read_more(self) -> None:
        count = max(_FIRST_PAGE, len(self.commits))
        for commit in read_log(self._git, "--first-parent", f"-{count}", str(self._unread)):
            files = {change.path for change in commit.changes}
            for path in files.union(*map(folders_above, files), {"."}):
                self._touching.setdefault(path, []).append(len(self.commits))
            self.commits.append(commit)
        parents = self.commits[-1].parents
        self._unread = parents[0] if parents else None


class CommitSummary(NamedTuple):
    """A commit that is no merge."""

    id: str
    parent: str  # empty for the first commit, and for the oldest one of a shallow clone
    subject: str
    paths: list[str]


def read_summaries(git: Git, *selection: str) -> list[CommitSummary]:
    """Return the commits that these arguments of `git log` select, newest first, but no merge."""
    output = git.run(*_SUMMARY_LOG, *selection, "--")
    summaries = []
    for record in os.fsdecode(b"\0" + output).split("\0\0")[1:]:
        header, _, names = record.partition("\0")
        commit_id, parent, subject = header.split(":", 2)
        paths = names.removeprefix("\n").split("\0")
        summaries.append(CommitSummary(commit_id, parent, subject, list(filter(None, paths))))
    return summaries


def read_position(git: Git) -> tuple[str, int]:
    """Return HEAD's id, and a stamp that changes when a shallow clone is deepened.

    While both stay the same, so does the log.
    """
    output = git.text("rev-parse", "--git-path", "shallow", "--verify", "HEAD")
    shallow_file, _, head = output.rpartition("\n")
    try:
        status = os.stat(os.path.join(git.root, shallow_file))
    except OSError:
        return head, 0
    return head, hash((status.st_ino, status.st_mtime_ns, status.st_size))
