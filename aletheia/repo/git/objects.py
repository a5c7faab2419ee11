"""Git's object database, together with content that is held beside it in memory.

It is read through pygit2, or through a long-lived `git cat-file` where pygit2 cannot.
"""

import os
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

from aletheia.errors import Unreadable
from aletheia.repo.git.command import Conversation, Git
from aletheia.repo.git.filters import Filters
from aletheia.repo.git.log import FILE_MODE, TreeEntry
from aletheia.repo.tree import blob_id


class Objects:
    """Reads files and folders by their ids. Methods raise Unreadable if the clone lacks one."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self.filters = Filters(git)
        self.gap: Unreadable | None = None  # set once an object has been found missing
        self._folders: dict[str, dict[str, TreeEntry]] = {}
        self._cat_file = Conversation(git, "cat-file", "--batch")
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
        """Return the content of an object as git stores it."""
        if object_id in self.in_memory:
            return self.in_memory[object_id]
        import pygit2  # it is slow to load, and the agent's hook seldom gets here

        if self._database is not None:
            with suppress(KeyError, pygit2.GitError):
                return bytes(self._database.read(object_id)[1])
        answer = self._cat_file.ask(object_id.encode() + b"\n")
        match answer.readline().split():
            case [_id, _type, size]:
                return answer.read(int(size) + 1).removesuffix(b"\n")
        self._cat_file.end()
        raise self._missing(object_id)

    def top_folder(self, commit: str) -> str:
        """Return the id of the folder at the top of a commit."""
        _keyword, tree_id, _rest = self.read(commit).split(maxsplit=2)
        return tree_id.decode()

    def folder(self, tree_id: str) -> dict[str, TreeEntry]:
        """Return the entries of a folder by their names."""
        if tree_id not in self._folders:
            # Each is a mode, a space, a name, a NUL and the bytes of an id.
            entry = rb"(?s)(\d+) ([^\0]*)\0(.{%d})" % (len(tree_id) // 2)
            self._folders[tree_id] = {
                os.fsdecode(name): TreeEntry(int(mode, 8), raw_id.hex())
                for mode, name, raw_id in re.findall(entry, self.read(tree_id))
            }
        return self._folders[tree_id]

    @cached_property
    def _database(self) -> Any:
        import pygit2

        try:
            return pygit2.Repository(self.git.require_top()).odb
        except (pygit2.GitError, OSError, ValueError):  # SHA-256, reftable, partial clone
            return None

    def _missing(self, object_id: str) -> Exception:
        self.gap = Unreadable(
            f"git object {object_id[:10]} is not in this partial or shallow clone; "
            "fetch it with `git fetch --refetch --no-filter`"
        )
        return self.gap
