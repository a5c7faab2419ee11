"""Writing the user's own memories. It is apart, since every prompt reads them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from aletheia.errors import AletheiaError
from aletheia.repo.atomic import Lock, read_disposable, write_atomically
from aletheia.repo.paths import folder_of
from aletheia.repo.state import can_write_in
from aletheia.store.personal import VARIABLE, folders, problem_with
from aletheia.store.reader import Store
from aletheia.store.writer import Writer


class PersonalWriter(Writer):
    """Writes in the first personal folder, whose lock keeps out the writers of every project."""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self.local_folder = folders()[0]
        self._all_folders += folders()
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
