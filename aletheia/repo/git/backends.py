"""The two ways to read git's objects: pygit2, and the `git` command where pygit2 cannot."""

import os

import pygit2

from aletheia.repo.git.command import Conversation, Git
from aletheia.repo.git.diff import TreeEntry


class CommandBackend:
    """Reads through one long-lived `git cat-file`, which opens every repository that git does.

    None means that the clone lacks the object.
    """

    def __init__(self, git: Git) -> None:
        self._cat_file = Conversation(git, "cat-file", "--batch")

    def read(self, object_id: str) -> bytes | None:
        answer = self._cat_file.ask(object_id.encode() + b"\n")
        match answer.readline().split():
            case [_id, _type, size]:
                return answer.read(int(size) + 1).removesuffix(b"\n")
        self._cat_file.end()
        return None

    def top_folder(self, commit: str) -> str | None:
        if (content := self.read(commit)) is None:
            return None
        _keyword, tree_id, _rest = content.split(maxsplit=2)
        return tree_id.decode()

    def folder(self, tree_id: str) -> dict[str, TreeEntry] | None:
        # `git ls-tree` would cost a process for each folder, so the object is parsed here.
        # Each entry is a mode, a space, a name, a NUL and the bytes of an id.
        if (content := self.read(tree_id)) is None:
            return None
        id_length = len(tree_id) // 2
        entries = {}
        start = 0
        while start < len(content):
            name_end = content.index(b"\0", start)
            mode, name = content[start:name_end].split(b" ", 1)
            start = name_end + 1 + id_length
            object_id = content[name_end + 1 : start].hex()
            entries[os.fsdecode(name)] = TreeEntry(int(mode, 8), object_id)
        return entries


class LibraryBackend:
    """Reads in this process. Git is more lenient, so it gets what pygit2 will not parse."""

    def __init__(self, repository: pygit2.Repository, command: CommandBackend) -> None:
        self._command = command
        self._repository = repository

    def read(self, object_id: str) -> bytes | None:
        try:
            _type, content, *_ = self._repository.odb.read(object_id)
        except (KeyError, pygit2.GitError):
            return None
        return bytes(content)

    def top_folder(self, commit: str) -> str | None:
        tree = self._tree(commit)
        return self._command.top_folder(commit) if tree is None else str(tree.id)

    def folder(self, tree_id: str) -> dict[str, TreeEntry] | None:
        if (tree := self._tree(tree_id)) is None:
            return self._command.folder(tree_id)
        return {
            os.fsdecode(entry.raw_name or b""): TreeEntry(int(entry.filemode), str(entry.id))
            for entry in tree
        }

    def _tree(self, object_id: str) -> pygit2.Tree | None:
        try:
            return self._repository[object_id].peel(pygit2.Tree)
        except (KeyError, ValueError, pygit2.GitError):
            return None


Backend = LibraryBackend | CommandBackend


def open_backend(git: Git) -> Backend:
    """Return the quickest back end that can open the repository."""
    top = git.require_top()
    try:
        return LibraryBackend(pygit2.Repository(top), CommandBackend(git))
    except (pygit2.GitError, OSError, ValueError):  # SHA-256, reftable, partial clone
        return CommandBackend(git)
