"""Git's object database, together with content that is held beside it in memory."""

from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from aletheia.errors import Unreadable
from aletheia.repo.git.command import Git
from aletheia.repo.git.diff import FILE_MODE, TreeEntry
from aletheia.repo.git.filters import Filters
from aletheia.repo.tree import blob_id

if TYPE_CHECKING:
    from aletheia.repo.git.backends import Backend

T = TypeVar("T")


class Objects:
    """Reads files and folders by their ids. Methods raise Unreadable if the clone lacks one."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self.filters = Filters(git)
        self.gap: Unreadable | None = None  # set once an object has been found missing
        self._folders: dict[str, dict[str, TreeEntry]] = {}
        self.in_memory: dict[str, bytes] = {}

    def entry_for(self, content: bytes) -> TreeEntry:
        """Return an entry by which `content` can be read back. Nothing is written to git."""
        object_id = blob_id(content)
        self.in_memory[object_id] = content
        return TreeEntry(FILE_MODE, object_id)

    def read_file(self, path: str, object_id: str) -> bytes:
        """Return a version of one of the project's files as git would check it out."""
        if object_id in self.in_memory:
            return self.in_memory[object_id]
        return self.filters.checked_out(path, object_id, self.read(object_id))

    def file_at(self, revision: str, path: str) -> bytes:
        """Return the same for a commit, or for the index if `revision` is empty."""
        return self.read_file(path, self.git.text("rev-parse", "--verify", f"{revision}:./{path}"))

    def read(self, object_id: str) -> bytes:
        """Return the content of a file as git stores it."""
        if object_id in self.in_memory:
            return self.in_memory[object_id]
        return self._required(object_id, self._backend.read(object_id))

    def top_folder(self, commit: str) -> str:
        """Return the id of the folder at the top of a commit."""
        return self._required(commit, self._backend.top_folder(commit))

    def folder(self, tree_id: str) -> dict[str, TreeEntry]:
        """Return the entries of a folder by their names."""
        if tree_id not in self._folders:
            self._folders[tree_id] = self._required(tree_id, self._backend.folder(tree_id))
        return self._folders[tree_id]

    @cached_property
    def _backend(self) -> "Backend":
        # The agent's hook reads only what `entry_for` was given, and cannot wait for pygit2.
        from aletheia.repo.git.backends import open_backend

        return open_backend(self.git)

    def _required(self, object_id: str, found: T | None) -> T:
        if found is None:
            raise self._missing(object_id)
        return found

    def _missing(self, object_id: str) -> Exception:
        self.gap = Unreadable(
            f"git object {object_id[:10]} is not in this partial or shallow clone; "
            "fetch it with `git fetch --refetch --no-filter`"
        )
        return self.gap
