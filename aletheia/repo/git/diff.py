"""Git's `--raw` format, which lists the files that differ between two states."""

from typing import NamedTuple

from aletheia.errors import GitError
from aletheia.repo.git.command import Git

RAW_FORMAT = ("--raw", "-z", "--no-abbrev", "--no-renames")
FILE_MODE = 0o100644
FOLDER_MODE = 0o040000
LINK_MODE = 0o120000
SUBMODULE_MODE = 0o160000
_RENAMES_ONLY = ("-z", "-M", "-l20000", "--relative", "--name-status", "--diff-filter=R")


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
