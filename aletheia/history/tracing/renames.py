"""Where a file or folder went: by renames that were committed, staged, or only made on disk."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from aletheia.errors import Unreadable
from aletheia.history.tracing.git_history import GitHistory, NotFetched
from aletheia.repo.git.log import Commit, read_log, renamed_files
from aletheia.repo.paths import base_name, is_inside
from aletheia.repo.tree import FILE, FOLDER, Tree
from aletheia.text.decoding import to_source

_LEAST_ALIKE = 0.5  # git's own threshold
_MOST_STEPS = 20

_NewPaths = Mapping[str, str | None]  # for each removed file, its new path if it has one


class Removal(NamedTuple):
    commit: Commit | None  # that removed the path; None if that is not committed
    successor: str | None  # the path today, if it is still there under another name


class Renames:
    """Follows the paths that the work tree no longer has."""

    def __init__(self, history: GitHistory) -> None:
        self._history = history
        self._tree = history.workspace.tree
        self._by_commit: dict[str, _NewPaths] = {}
        self.removal = cache(self._removal)

    def successor(self, path: str) -> str | None:
        """Return what a path that is gone is called today, if it is still there."""
        removal = self.removal(path)
        return removal.successor if removal else None

    def step(self, commit: Commit | None, path: str) -> str | None:
        """Return the name that one commit gave a file. None stands for all up to the work tree."""
        if commit:
            return self._committed(commit).get(path)
        return None if self._tree.kind(path) else self.successor(path)

    def _removal(self, path: str) -> Removal | None:
        """Return how a path left the work tree, or None if history never had it."""
        if (head := self._history.head) is None:
            return None
        steps: list[Commit | None] = []
        current: str | None = path
        while current and not self._tree.kind(current) and len(steps) < _MOST_STEPS:
            if self._history.tree(head).kind(current):
                steps.append(None)
                current = _destination(current, self._uncommitted(head, current))
            elif commit := self._removing_commit(current):
                steps.append(commit)
                current = _destination(current, self._committed(commit))
            else:
                break
        successor = current if current and self._tree.kind(current) else None
        return Removal(steps[0], successor) if steps else None

    def _removing_commit(self, path: str) -> Commit | None:
        git = self._history.git
        # Without --full-history, git passes over a file that came and went on a merged branch.
        for options in ((), ("--full-history", "--no-merges")):
            if commit_id := git.text("rev-list", "-1", *options, "HEAD", "--", f":(literal){path}"):
                return read_log(git, "-1", commit_id)[0]
        return None

    def _committed(self, commit: Commit) -> _NewPaths:
        if commit.id not in self._by_commit:
            self._by_commit[commit.id] = self._new_paths_in(commit)
        return self._by_commit[commit.id]

    def _new_paths_in(self, commit: Commit) -> _NewPaths:
        """Return each file that the commit removed, with its new name if git sees one."""
        removed = [change for change in commit.changes if not change.new]
        if not removed:
            return {}
        added = [change for change in commit.changes if not change.old]
        added_paths = {change.path for change in added}
        added_contents = Counter(change.new for change in added)
        # Among identical files, such as empty ones, git's choice is arbitrary.
        unsure = {change.path for change in removed if added_contents[change.old] > 1}
        renamed = renamed_files(self._history.git, commit.parents[0], commit.id)
        sure = {old: new for old, new in renamed.items() if old not in unsure}
        new_paths = {change.path: sure.get(change.path) for change in removed}
        # Files that content cannot tell apart go where their folder went.
        for old in unsure.intersection(renamed):
            folder, name = posixpath.split(old)
            new_folder = _destination(folder, sure)
            if new_folder and f"{new_folder}/{name}" in added_paths:
                new_paths[old] = f"{new_folder}/{name}"
        return new_paths

    def _uncommitted(self, head: str, path: str) -> _NewPaths:
        """Return each file of HEAD at or under `path`, with the new file that is most like it.

        Git cannot be asked, since it pairs no untracked file.
        """
        committed = self._history.tree(head)
        files = committed.files() if committed.kind(path) == FOLDER else [path]
        files = [file for file in files if is_inside(file, path) and committed.kind(file) == FILE]
        return {file: self._most_alike(committed, file) for file in files}

    def _most_alike(self, committed: Tree, path: str) -> str | None:
        try:
            lines = _lines(committed.read(path))
            scores = {new: _similarity(lines, other) for new, other in self._new_files.items()}
        except (Unreadable, NotFetched):
            return None
        best = max([*scores.values(), _LEAST_ALIKE])
        tied = [new for new, score in scores.items() if score == best]
        if len(tied) > 1:
            tied = [new for new in tied if base_name(new) == base_name(path)]
        return tied[0] if len(tied) == 1 else None

    @cached_property
    def _new_files(self) -> dict[str, Counter[bytes]]:
        """Return the lines of each file of the work tree that HEAD lacks."""
        committed = set(self._history.tree(str(self._history.head)).files())
        new_files = {}
        for path in self._tree.files():
            if path not in committed:
                with suppress(Unreadable):
                    new_files[path] = _lines(self._tree.read(path))
        return new_files


def _destination(path: str, new_paths: _NewPaths) -> str | None:
    """Return a file's new name, or the folder to which most of a folder's files went."""
    if path in new_paths:
        return new_paths[path]
    inside = [old for old in new_paths if is_inside(old, path)]
    votes: Counter[str] = Counter()
    for old in inside:
        subfolder = posixpath.dirname(old)[len(path) :]
        new_folder = posixpath.dirname(new_paths[old] or "")
        if new_folder.endswith(subfolder):
            votes[new_folder.removesuffix(subfolder)] += 1
    return next((folder for folder in votes if folder and votes[folder] > len(inside) / 2), None)


def _lines(content: bytes) -> Counter[bytes]:
    """Return how many bytes each line takes up in all, whatever its indentation."""
    lines = Counter(line.strip() for line in to_source(content).split(b"\n"))
    return Counter({line: len(line) * count for line, count in lines.items()})


def _similarity(old: Counter[bytes], new: Counter[bytes]) -> float:
    """Return the share of the larger file's bytes that is in lines which both files have."""
    shared = (old & new).total()
    return shared / max(old.total(), new.total()) if shared else 0
