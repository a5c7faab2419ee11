"""Reading git's objects through the `git` command."""

from __future__ import annotations

import os
import subprocess

from aletheia.repo.git.command import Git
from aletheia.repo.git.diff import FileChange, TreeEntry, raw_diff


class CommandBackend:
    """Reads through one long-lived `git cat-file`, which opens every repository that git does."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._cat_file: subprocess.Popen[bytes] | None = None

    def read(self, object_id: str) -> bytes | None:
        process = self._running_cat_file()
        assert process.stdin and process.stdout
        process.stdin.write(object_id.encode() + b"\n")
        process.stdin.flush()
        match process.stdout.readline().split():
            case [_id, _type, size]:
                return process.stdout.read(int(size) + 1).removesuffix(b"\n")
            case _:
                self._stop()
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

    def _running_cat_file(self) -> subprocess.Popen[bytes]:
        if self._cat_file is None or self._cat_file.poll() is not None:
            self._cat_file = self._git.converse("cat-file", "--batch")
        return self._cat_file

    def _stop(self) -> None:
        if self._cat_file is not None:
            self._cat_file.communicate()
            self._cat_file = None

    def __del__(self) -> None:
        self._stop()
