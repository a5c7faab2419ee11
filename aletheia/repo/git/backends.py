"""The two ways to read git's objects: pygit2, and the `git` command where pygit2 cannot."""

import os

import pygit2
from pygit2.enums import DiffOption

from aletheia.repo.git.command import Conversation, Git
from aletheia.repo.git.diff import FileChange, TreeEntry, raw_diff


class CommandBackend:
    """Reads through one long-lived `git cat-file`, which opens every repository that git does.

    None means that the clone lacks the object.
    """

    def __init__(self, git: Git) -> None:
        self._git = git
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

    def diff(self, old: str | None, new: str) -> list[FileChange]:
        if old is None:
            old = self._git.text("hash-object", "-t", "tree", "--stdin")  # the empty tree
        return raw_diff(self._git, "diff-tree", "-r", old, new)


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

    def diff(self, old: str | None, new: str) -> list[FileChange]:
        flags = DiffOption.INCLUDE_TYPECHANGE  # or a file that became a symlink is listed twice
        try:
            after = self._repository[new].peel(pygit2.Tree)
            if old is None:
                difference = after.diff_to_tree(flags=flags, swap=True)
            else:
                difference = self._repository[old].peel(pygit2.Tree).diff_to_tree(after, flags)
        except (KeyError, pygit2.GitError):
            return self._command.diff(old, new)
        return [_as_change(delta.old_file, delta.new_file) for delta in difference.deltas]

    def _tree(self, object_id: str) -> pygit2.Tree | None:
        try:
            return self._repository[object_id].peel(pygit2.Tree)
        except (KeyError, ValueError, pygit2.GitError):
            return None


def _as_change(old: pygit2.DiffFile, new: pygit2.DiffFile) -> FileChange:
    old_id = str(old.id) if old.mode else ""
    new_id = str(new.id) if new.mode else ""
    return FileChange(os.fsdecode(old.raw_path), old_id, new_id, int(old.mode))


Backend = LibraryBackend | CommandBackend


def open_backend(git: Git) -> Backend:
    """Return the quickest back end that can open the repository."""
    top = git.require_top()
    try:
        return LibraryBackend(pygit2.Repository(top), CommandBackend(git))
    except (pygit2.GitError, OSError, ValueError):  # SHA-256, reftable, partial clone
        return CommandBackend(git)
