"""Listing a project that git cannot list, honouring its .gitignore files all the same."""

import os
from typing import TYPE_CHECKING

from aletheia.repo.paths import STORE
from aletheia.repo.tree import MAX_FILE_BYTES
from aletheia.text.decoding import decode

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NEVER_LISTED = (".git", ".hg", ".svn", STORE)

Rules = list[tuple[str, "GitIgnoreSpec"]]  # each with the folder it governs, outermost first


def walk(root: str) -> list[str]:
    """Return the files under `root` that are not ignored, sorted."""
    paths = []
    pending: list[tuple[str, Rules]] = [("", [])]
    while pending:
        folder, rules = pending.pop()
        rules = rules + _rules_in(root, folder)
        try:
            entries = list(os.scandir(os.path.join(root, folder)))
        except OSError:
            continue
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + ("/" if is_folder else "")
            if entry.name in _NEVER_LISTED or _is_ignored(path, rules):
                continue
            if is_folder:
                pending.append((path, rules))
            else:
                paths.append(path)
    return sorted(paths)


def is_ignored(root: str, path: str) -> bool:
    """Return whether `walk` would leave the path out, whether or not it exists."""
    rules: Rules = []
    folder = ""
    *folders, name = path.split("/")
    for part in folders:
        rules += _rules_in(root, folder)
        folder += part + "/"
        if part in _NEVER_LISTED or _is_ignored(folder, rules):
            return True
    return _is_ignored(folder + name, rules + _rules_in(root, folder))


def _rules_in(root: str, folder: str) -> Rules:
    from pathspec import GitIgnoreSpec  # slow to load, and needed only without git

    path = os.path.join(root, folder, ".gitignore")
    if not os.path.isfile(path):
        return []
    try:
        with open(path, "rb") as file:
            lines = decode(file.read(MAX_FILE_BYTES)).split("\n")
        return [(folder, GitIgnoreSpec.from_lines(lines))]
    except (OSError, ValueError):
        return []


def _is_ignored(path: str, rules: Rules) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path[len(folder) :]).include
        if verdict is not None:
            return verdict
    return False
