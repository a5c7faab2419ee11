"""Which files a teammate would not get from git in the clear."""

import os
from collections.abc import Callable, Collection

from aletheia.errors import GitError
from aletheia.repo.git.command import Git
from aletheia.repo.git.listing import is_ignored
from aletheia.repo.paths import find_top, folders_above

_OPEN_FILTERS = ("unspecified", "unset", "lfs")
_FEW_QUESTIONS = 3
_FILES_A_QUESTION = 500  # about so many, git answers in the time that it takes to start


class Privacy:
    """It keeps git's answers, so it is good only until the index, a rule or a setting changes."""

    def __init__(self, root: str) -> None:
        self._git = Git(os.path.realpath(root))
        self._is_withheld: dict[str, bool] = {}
        self._questions = 0

    def private_paths(self, paths: set[str], tracked: Callable[[], Collection[str]]) -> set[str]:
        """Return the paths that are private, or lead to what is. In doubt, a path is private."""
        stops = {path: _stops(self._git.root, path) for path in paths}
        try:
            private = self._private({stop for each in stops.values() for stop in each}, tracked)
        except GitError:
            return paths
        return {path for path in paths if not stops[path] or not private.isdisjoint(stops[path])}

    def _private(self, paths: set[str], tracked: Callable[[], Collection[str]]) -> set[str]:
        """Judge paths that pass through no symlink, each by the repository that holds it."""
        root, private = self._git.root, set()
        own = {path: _nested_repository(root, path) or path for path in paths - {"."}}
        for path, folder in own.items():
            inner_path = path.removeprefix(folder + "/")
            if folder != path and Privacy(f"{root}/{folder}")._private({inner_path}, set):
                private.add(path)
        if unknown := {path for path in own.values() if path not in self._is_withheld}:
            self._questions += 1
            is_asked_often = self._questions > _FEW_QUESTIONS
            if is_asked_often and self._questions * _FILES_A_QUESTION > len(tracked()):
                unknown |= set(tracked()) - self._is_withheld.keys()
            withheld = _withheld(self._git, sorted(unknown))
            self._is_withheld |= {path: path in withheld for path in unknown}
        return private | {path for path in own if self._is_withheld[own[path]]}


def _stops(root: str, path: str) -> list[str]:
    """Return the file that a path leads to and its first symlink; nothing if it is outside."""
    try:
        real = os.path.relpath(os.path.realpath(os.path.join(root, path)), root)
    except (OSError, ValueError):
        return []
    parts = real.lower().split(os.sep)
    if ".." in parts or ".git" in parts:
        return []
    on_the_way = [*folders_above(path), path]
    links = [each for each in on_the_way if os.path.islink(os.path.join(root, each))]
    return [real.replace(os.sep, "/"), *links[:1]]


def _nested_repository(root: str, path: str) -> str | None:
    for folder in folders_above(path):
        if find_top(location := os.path.join(root, *folder.split("/"))) == location:
            return folder
    return None


def _withheld(git: Git, paths: list[str]) -> set[str]:
    # In a folder that an outer repository ignores as a whole, the project's own rules count.
    if not git.in_repository or (git.prefix and _is_unknown_to_git(git)):
        return {path for path in paths if is_ignored(git.root, path)}
    # A long command line would be refused, and the whole index is quick to list.
    asked = [f":(literal){path}" for path in paths] if len(paths) < 50 else []
    tags = {entry[2:]: entry[0] for entry in git.fields("ls-files", "-vz", "--", *asked)}
    withheld = git.ignored((path for path in paths if path not in tags), tracked_too=True)
    for path, attributes in git.attributes(paths, "filter").items():
        # With skip-worktree or assume-unchanged, people keep their own values in a tracked file.
        has_own_text = tags.get(path, "H") in "Ssh" and os.path.exists(os.path.join(git.root, path))
        if has_own_text or attributes["filter"] not in _OPEN_FILTERS:
            withheld.add(path)
    return withheld


def _is_unknown_to_git(git: Git) -> bool:
    options = ("-co", "--exclude-standard", "--directory", "--no-empty-directory")
    return not git.run("ls-files", *options)
