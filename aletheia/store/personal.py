"""The user's own memories, which follow them into every project.

They are a store of their own, seen through the project's tree. So they are ranked apart from the
project's memories, and cannot retire them or clash with them. Their anchors only say where they
apply: one with `exists:go.mod` is in the index of a Go project, and in no other project's.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from platformdirs import user_data_path

from aletheia.anchors.check import Checker
from aletheia.errors import AletheiaError
from aletheia.repo.atomic import Lock, read_disposable, write_atomically
from aletheia.repo.disk import Disk
from aletheia.repo.paths import folder_of
from aletheia.repo.state import can_write_in
from aletheia.store.reader import Store
from aletheia.store.writer import Writer

VARIABLE = "ALETHEIA_PERSONAL"


def folders() -> list[str]:
    """Return the personal folders, of which the first is the one that is written."""
    listed = [entry for entry in os.environ.get(VARIABLE, "").split(os.pathsep) if entry]
    if not listed:
        listed = [str(user_data_path("aletheia", appauthor=False) / "personal")]
    return list(dict.fromkeys(_spelled(os.path.expanduser(entry)) for entry in listed))


def _spelled(folder: str) -> str:
    if not os.path.isabs(folder):
        return folder
    real = os.path.realpath(folder).replace(os.sep, "/")
    return f"{real}/." if real.endswith("/archive") else real  # or its files would seem archived


def problem_with(folder: str) -> str:
    """Say why a folder cannot be read, and what to do. The first need not exist yet."""
    if not os.path.isabs(folder):  # it would be another folder in every project
        cause = f"is a relative path; give a whole one in {VARIABLE}"
    elif not os.path.lexists(folder):
        if folder == folders()[0]:
            return ""
        cause = f"does not exist; create it, or take it out of {VARIABLE}"
    elif not os.path.isdir(folder):
        cause = f"is not a folder; move it away, or name another in {VARIABLE}"
    elif not os.access(folder, os.R_OK | os.X_OK):
        cause = "cannot be read; check its permissions"
    else:
        return ""
    return f"the personal folder {folder} {cause}"


def folder_problems() -> list[str]:
    return list(filter(None, map(problem_with, folders())))


def exist() -> bool:
    """Tell whether the user has any personal memories, archived or not."""
    return bool(_versions("") or _versions("/archive"))


def _versions(subfolder: str) -> dict[str, int]:
    """Look at the files afresh. No watch is kept, since each request may name other folders."""
    versions: dict[str, int] = {}
    for folder in filter(os.path.isabs, folders()):
        with suppress(OSError):  # `folder_problems` names it
            versions |= Disk("").markdown_in(folder + subfolder)
    return versions


class PersonalStore(Store):
    """Its files are known by their absolute paths."""

    is_personal = True

    def unretired_versions(self) -> dict[str, int]:
        """Return those that apply here, so that no search counts or finds the others."""
        holds = Checker(self.view, seeks_edits=False).holds
        versions = super().unretired_versions()
        return {file: version for file, version in versions.items() if holds(self.load(file))}

    @cached_property
    def _unarchived(self) -> dict[str, int]:
        return self._tree.admit_outside(_versions(""))

    @cached_property
    def _archived(self) -> dict[str, int]:
        return self._tree.admit_outside(_versions("/archive"))


class PersonalWriter(Writer):
    """Writes in the first personal folder, whose lock keeps out the writers of every project."""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self.local_folder = folders()[0]
        self._state = f"{self.local_folder}/.state"  # it ignores itself, in case this is a clone

    @contextmanager
    def lock(self, *, wait: bool = True) -> Iterator[None]:
        folder = self.local_folder
        if problem := problem_with(folder):
            raise AletheiaError(problem)
        with suppress(OSError):
            os.makedirs(folder, 0o700, exist_ok=True)
        if not (os.access(folder, os.W_OK) and can_write_in(self._state)):
            raise AletheiaError(
                f"the personal folder {folder} cannot be written, so nothing was changed; "
                f"make it writable, or put another first in {VARIABLE}"
            )
        with Lock(f"{self._state}/lock", wait=wait):
            yield

    def revision(self) -> bytes:
        return read_disposable(f"{self._state}/revision")

    def new_id(self) -> str:
        while True:
            memory_id = super().new_id()
            if not any(self.has(f"{folder}/{memory_id}.md") for folder in folders()):
                return memory_id

    def may_change(self, file: str) -> bool:
        return folder_of(file).removesuffix("/archive") == self.local_folder

    def _prepare_write(self, file: str) -> None:
        if not self.may_change(file):
            raise AletheiaError(
                f"{file} is in a personal folder that is only read; "
                f"change it there, or put that folder first in {VARIABLE}"
            )
        write_atomically(f"{self._state}/revision", os.urandom(8), durable=False, private=True)


def writer_for(root: str, store: Store) -> Writer:
    return PersonalWriter(root) if store.is_personal else Writer(root)
