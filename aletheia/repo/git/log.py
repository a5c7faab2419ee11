"""Commits, and the files that differ between two states, as git lists them."""

import math
import os
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from aletheia.clock import day_of
from aletheia.errors import GitError
from aletheia.repo.git.command import Git
from aletheia.repo.paths import folders_above
from aletheia.text.display import shorten

RAW_FORMAT = ("--raw", "-z", "--no-abbrev", "--no-renames")
FILE_MODE = 0o100644
FOLDER_MODE = 0o040000
LINK_MODE = 0o120000
SUBMODULE_MODE = 0o160000
_RENAMES_ONLY = ("-z", "-M", "-l20000", "--relative", "--name-status", "--diff-filter=R")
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


class TreeEntry(NamedTuple):
    """What git records for one name in a folder."""

    mode: int
    id: str


class FileChange(NamedTuple):
    """One file's object ids before and after. An id is empty where there was no file.

    An id of zeros stands for content in the work tree that git does not have.
    """

    path: str
    old: str
    new: str
    old_mode: int

    @property
    def old_entry(self) -> TreeEntry | None:
        """What stood at the path before, if anything."""
        return TreeEntry(self.old_mode, self.old) if self.old else None


def raw_diff(git: Git, command: str, *arguments: str) -> list[FileChange]:
    """Run one of git's diff commands, and return the changes that it lists."""
    fields = git.fields(command, *RAW_FORMAT, *arguments)
    return list(map(parse_change, fields[::2], fields[1::2]))


def parse_change(header: str, path: str) -> FileChange:
    """Return the change that a header such as `:100644 100644 OLD_ID NEW_ID M` describes."""
    old_mode, new_mode, old, new, _status = header.removeprefix(":").split()
    old_id = old if int(old_mode, 8) else ""
    new_id = new if int(new_mode, 8) else ""
    return FileChange(path, old_id, new_id, int(old_mode, 8))


def committed_changes(git: Git, old: str | None, new: str) -> list[FileChange]:
    """Return the changes between two commits, with paths from the top. None precedes the first."""
    # pygit2 would walk even the folders that are the same in both.
    old = old or git.text("hash-object", "-t", "tree", "--stdin")
    return raw_diff(git, "diff-tree", "-r", old, new)


def renamed_files(git: Git, old: str, new: str | None = None) -> dict[str, str]:
    """Return the new path of each file that was renamed from commit `old` to commit `new`.

    Without `new`, the comparison is with the tracked files of the work tree. The answer is empty
    where git cannot compare the two: a commit is unknown, or a partial clone lacks the contents.
    """
    command = ["diff-index"] if new is None else ["diff-tree", "-r"]
    commits = [old] if new is None else [old, new]
    try:
        fields = git.fields(*command, *_RENAMES_ONLY, "--end-of-options", *commits, "--")
    except GitError:
        return {}
    # Each rename is three fields: its score, the old path and the new one.
    return dict(zip(fields[1::3], fields[2::3], strict=True))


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
