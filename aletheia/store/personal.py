"""The user's own memories, which follow them into every project.

They are a store of their own, seen through the project's tree. So they are ranked apart from the
project's memories, and cannot retire them or clash with them. Their anchors only say where they
apply: one with `exists:go.mod` is in the index of a Go project, and in no other project's.
"""

import os
from contextlib import suppress
from functools import cached_property

from platformdirs import user_data_path

from aletheia.anchors.check import Checker
from aletheia.repo.disk import Disk
from aletheia.store.reader import Store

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
