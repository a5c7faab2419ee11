"""Changing the store. Every write is atomic, and made while holding `lock`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.model import Memory
from aletheia.repo import atomic
from aletheia.repo.atomic import read_disposable, write_atomically
from aletheia.repo.paths import ARCHIVE, LOCAL, LOCAL_ARCHIVE, MEMORIES, STORE, folder_of, is_inside
from aletheia.repo.state import can_write_in, clone_folder
from aletheia.store import memory_file
from aletheia.store.absence import refuse_left_out
from aletheia.store.retirement import file_before_archiving
from aletheia.store.yaml_header import HeaderChanges, MalformedMemory

FORGOTTEN = "forgotten"  # the key that records a second decision to archive a memory
_IGNORED = ("cache/", "local/", ".*.tmp")


def create_store(root: str) -> None:
    refuse_left_out(root)  # an empty store would pass for the one that is out of sight
    ignore_file = os.path.join(root, STORE, ".gitignore")
    try:
        for folder in (MEMORIES, ARCHIVE):
            os.makedirs(os.path.join(root, folder), exist_ok=True)
    except OSError as error:
        raise AletheiaError(f"cannot create {error.filename}: {error.strerror}") from error
    old = read_disposable(ignore_file)
    lacking = "".join(f"{rule}\n" for rule in _IGNORED if rule.encode() not in old.split())
    if old and not old.endswith(b"\n"):
        old += b"\n"
    if lacking:
        write_atomically(ignore_file, old + lacking.encode())


class Writer:
    def __init__(self, root: str) -> None:
        self._root = root
        self._clone_folder = clone = clone_folder(root)
        self._all_folders = [MEMORIES, LOCAL, ARCHIVE, LOCAL_ARCHIVE, clone, f"{clone}/archive"]

    @cached_property
    def local_folder(self) -> str:
        """Where local memories are saved: in the work tree if a sandbox guards git's folder."""
        is_writable = self._clone_folder != LOCAL and can_write_in(self._path(self._clone_folder))
        return self._clone_folder if is_writable else LOCAL

    @contextmanager
    def lock(self, *, wait: bool = True) -> Iterator[None]:
        """Keep out other writers: first those in this work tree's sandbox, then the clone's."""
        folders = [self.local_folder]
        if self.local_folder == LOCAL or os.path.isdir(self._path(LOCAL)):
            atomic.make_ignored_folder(self._path(LOCAL))
            folders.insert(0, LOCAL)
        with ExitStack() as locks:
            for folder in dict.fromkeys(folders):
                locks.enter_context(atomic.Lock(self._path(f"{folder}/lock"), wait=wait))
            yield

    def revision(self) -> bytes:
        """Return a value that changes with every write, to spare a batch listing the store."""
        folders = (LOCAL, self._clone_folder)
        return b"".join(read_disposable(self._path(f"{folder}/revision")) for folder in folders)

    def new_id(self) -> str:
        while True:
            memory_id = os.urandom(3).hex()
            if not any(self.has(f"{at}/{memory_id}.md") for at in self._all_folders):
                return memory_id

    def may_change(self, file: str) -> bool:
        return True

    def has(self, file: str) -> bool:
        return os.path.lexists(self._path(file))

    def create(self, file: str, header: Mapping[str, object], body: str) -> None:
        self._write(file, memory_file.render(header, body).encode())

    def update(self, memory: Memory, changes: HeaderChanges, content: bytes | None = None) -> None:
        """Set header fields, keeping unknown keys, comments, line ends and the body.

        They are set in `content`, if that is to stand in for the file's own.
        """
        self._write(memory.file, self.updated(memory, changes, content))

    def updated(
        self, memory: Memory, changes: HeaderChanges, content: bytes | None = None
    ) -> bytes:
        """Return what `update` would write, or raise if that cannot be done safely."""
        if memory.error and not content:
            raise AletheiaError(f"{memory.error}; nothing was changed")
        data = memory_file.edit(content or Path(self._root, memory.file).read_bytes(), changes)
        if data is None:
            raise AletheiaError(
                f"{memory.file} is spelled in a way that cannot be rewritten safely, so it is "
                "unchanged; write its header as plain key: value lines and try again"
            )
        return data

    def archive(self, memory: Memory) -> str:
        """Move the file as it is. A local memory stays local, and nothing is overwritten."""
        is_private = memory.local or memory.personal
        folder = f"{folder_of(memory.file)}/archive" if is_private else ARCHIVE
        file, copy = f"{folder}/{memory.id}.md", 1
        while self.has(file) and not self._are_equal(file, memory.file):
            copy += 1
            file = f"{folder}/{memory.id[:28]}-{copy}.md"
        self._move(memory, file)
        return file

    def restore(self, memory: Memory) -> Memory:
        """Move a memory out of the archive, and return it at its new place.

        Another file of its name is archived under a new one.
        """
        restored = replace(memory, file=file_before_archiving(memory.file))
        if self.has(restored.file):
            self.archive(restored)
        self._move(memory, restored.file)
        if FORGOTTEN.encode() in read_disposable(self._path(restored.file)):
            self.update(restored, {FORGOTTEN: ""})
        return restored

    def _move(self, memory: Memory, target: str) -> None:
        self._prepare_write(memory.file)
        self._prepare_write(target)
        # If a branch empties a folder, git takes it for renamed, and moves what others add to it.
        keeper = self._path(f"{folder_of(memory.file)}/.gitkeep")
        if not (memory.local or memory.personal or os.path.lexists(keeper)):
            write_atomically(keeper, b"")
        try:
            os.makedirs(self._path(folder_of(target)), exist_ok=True)
            atomic.rename(self._path(memory.file), self._path(target))
        except OSError as error:
            verb = "restore" if memory.archived else "archive"
            raise AletheiaError(f"cannot {verb} {memory.file}: {error.strerror}") from error

    def _are_equal(self, file: str, other: str) -> bool:
        content = read_disposable(self._path(file))
        return bool(content) and content == read_disposable(self._path(other))

    def _write(self, file: str, data: bytes) -> None:
        try:
            memory_file.read(data)
        except MalformedMemory as error:
            raise AletheiaError(f"the memory was not written, as {error}") from None
        self._prepare_write(file)
        place = Memory("", file)
        write_atomically(self._path(file), data, private=place.local or place.personal)

    def _prepare_write(self, file: str) -> None:
        is_the_clones = self._clone_folder != LOCAL and is_inside(file, self._clone_folder)
        folder = os.path.realpath(os.path.dirname(self._path(file)))
        if not is_the_clones and not folder.startswith(os.path.join(self._root, "")):
            raise AletheiaError(f"{file} leads outside the project through a symlink; remove that")
        revision_file = self._path(f"{self.local_folder}/revision")
        write_atomically(revision_file, os.urandom(8).hex().encode(), durable=False, private=True)

    def _path(self, file: str) -> str:
        return os.path.join(self._root, file)
