"""Which files a teammate would not get from git in the clear."""

import os

from aletheia.errors import GitError
from aletheia.repo.git.command import Git
from aletheia.repo.ignore import is_ignored
from aletheia.repo.paths import find_top, folders_above

_OPEN_FILTERS = ("unspecified", "unset", "lfs")


def private_paths(root: str, paths: list[str]) -> set[str]:
    """Return the paths that are private, or lead to what is. In doubt, a path is private."""
    root = os.path.realpath(root)
    stops = {path: _stops(root, path) for path in paths}
    try:
        private = _private(Git(root), {stop for each in stops.values() for stop in each})
    except GitError:
        return set(paths)
    return {path for path in paths if not stops[path] or not private.isdisjoint(stops[path])}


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


def _private(git: Git, paths: set[str]) -> set[str]:
    """Judge paths that pass through no symlink, each by the repository that holds it."""
    private: set[str] = set()
    own: dict[str, str] = {}  # what this repository knows of each path
    for path in paths - {"."}:
        own[path] = _nested_repository(git.root, path) or path
        if own[path] != path:
            inner = Git(os.path.join(git.root, own[path]))
            if _private(inner, {path.removeprefix(own[path] + "/")}):
                private.add(path)
    withheld = _withheld(git, sorted(set(own.values())))
    return private | {path for path in own if own[path] in withheld}


def _nested_repository(root: str, path: str) -> str | None:
    for folder in folders_above(path):
        if find_top(location := os.path.join(root, *folder.split("/"))) == location:
            return folder
    return None


def _withheld(git: Git, paths: list[str]) -> set[str]:
    if not paths:
        return set()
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
    return not git.run(
        "ls-files", "-co", "--exclude-standard", "--directory", "--no-empty-directory"
    )
