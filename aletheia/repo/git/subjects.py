"""The subjects of commits and the paths that they changed, read in bulk."""

from __future__ import annotations

import os
from dataclasses import dataclass

from aletheia.repo.git.command import Git

_LOG = (
    *("log", "--no-merges", "--no-renames", "--name-only", "--relative", "-z"),
    *("--encoding=UTF-8", "--format=%x00%H:%P:%s"),
)


@dataclass(frozen=True)
class CommitSummary:
    """A commit that is no merge."""

    id: str
    parent: str  # empty for the first commit, and for the oldest one of a shallow clone
    subject: str
    paths: list[str]


def read_summaries(git: Git, *selection: str) -> list[CommitSummary]:
    """Return the commits that these arguments of `git log` select, newest first, but no merge."""
    output = git.run(*_LOG, *selection, "--")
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
