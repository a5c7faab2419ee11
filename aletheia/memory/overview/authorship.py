"""Which commit added each memory, from one pass over git's log."""

from aletheia.errors import GitError
from aletheia.repo.git.command import Git
from aletheia.repo.git.log import Commit, read_log
from aletheia.repo.paths import MEMORIES


class Authorship:
    """Tells who wrote a memory's file. Without a usable history it cannot, and `gap` says why."""

    def __init__(self, git: Git) -> None:
        self.gap = ""
        self._first: dict[str, Commit] = {}
        self._is_shallow = False
        try:
            self._read(git)
        except GitError as error:
            self.gap = str(error) if git.in_repository else "this is not a git repository"

    def added(self, file: str) -> Commit | None:
        commit = self._first.get(file)
        # Where a shallow clone is cut off, one commit seems to add every file.
        if commit and self._is_shallow and not commit.parents:
            return None
        return commit

    def is_committed(self, file: str) -> bool:
        return file in self._first

    def _read(self, git: Git) -> None:
        if git.commit("HEAD") is None:
            return
        self._is_shallow = git.is_shallow
        if self._is_shallow:
            self.gap = "this clone is shallow; `git fetch --unshallow` brings the rest"
        # Parents come first, so a branch's author is met before whoever merged the branch.
        for commit in read_log(git, "--topo-order", "--reverse", "HEAD", paths=[MEMORIES]):
            for change in commit.changes:
                self._first.setdefault(change.path, commit)
