"""The files that git lists in a work tree. On a watched disk, it is asked only after a change.

Git's answer follows from the names in the folders that it does not ignore, the ignore rules, its
configuration and its index. So these are noted before it is asked, and compared at the next use.
"""

import os
import posixpath
from dataclasses import dataclass, field
from typing import Any

from aletheia.errors import GitError
from aletheia.repo.disk import Disk, version_of
from aletheia.repo.git.command import Git
from aletheia.repo.paths import STORE, in_a_store, upward
from aletheia.repo.state import find_checkout
from aletheia.repo.tree import MAX_FILE_BYTES
from aletheia.text.decoding import decode

_RULE_FILES = (".gitignore", ".gitattributes", ".gitmodules")
_IN_GIT = ("config", "config.worktree", "info/exclude", "info/attributes")
_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG", "GIT_ATTR")
_NEVER_LISTED = (".git", ".hg", ".svn", STORE)

Rules = list[tuple[str, Any]]  # each GitIgnoreSpec with the folder it governs, outermost first


@dataclass
class Listing:
    """One answer of git's. Without a repository, the .gitignore files are read here."""

    files: list[str]
    tracked: set[str] = field(default_factory=set)
    sparse: set[str] = field(default_factory=set)
    derived: dict[str, Any] = field(default_factory=dict)  # for `Tree.derived`

    @classmethod
    def of(cls, git: Git) -> "Listing":
        try:
            tagged = git.fields("ls-files", "-tcoz", "--exclude-standard", "-x", STORE)
        except GitError:
            tagged = []
        if not tagged:
            return cls(_walk(git.root))
        paths = [entry[2:] for entry in tagged if STORE not in entry or not in_a_store(entry[2:])]
        return cls(
            files=sorted(dict.fromkeys(paths)),  # git names a file in conflict more than once
            tracked={entry[2:] for entry in tagged if entry[0] != "?"},
            sparse={entry[2:] for entry in tagged if entry[0] == "S"},
        )


class Lister:
    """Gives the same `Listing` for as long as git would."""

    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self._inputs: _Inputs | None = None
        self._proven: Listing | None = None  # known to follow from `_inputs` alone

    def listing(self, git: Git) -> Listing:
        if not self.disk.is_watched or not git.in_repository:
            return Listing.of(git)
        try:
            if self._proven and self._inputs and self._inputs.are_unchanged(git):
                return self._proven
            self._proven = None
            self._inputs = _Inputs(self.disk, git, self._inputs)
            listing = Listing.of(git)
            self._proven = listing if self._inputs.account_for(listing) else None
        except (OSError, GitError):
            return Listing.of(git)
        return listing


class _Inputs:
    """All that a listing depends on, at one moment."""

    def __init__(self, disk: Disk, git: Git, earlier: "_Inputs | None") -> None:
        self._disk = disk
        self._setting = _setting(git)
        self._config = {file: _version(file) for file in _config_files(git)}
        self._entries: dict[str, dict[str, bool]] = {}  # by folder
        self._rules: dict[str, int | None] = {}  # by path
        self._repositories: list[str] = []  # the folders that seem to be one of their own
        self._is_ignored: dict[str, bool] = {}  # by folder
        if earlier and (0 in self._config.values() or earlier._config != self._config):
            earlier = None
        level = [""]
        while level:
            subfolders = [subfolder for folder in level for subfolder in self._note(folder)]
            if earlier and not self._has_rules_of(earlier, level):
                earlier = None
            known = earlier._is_ignored if earlier else {}
            ignored = git.ignored(set(subfolders) - known.keys(), tracked_too=True)
            self._is_ignored |= {each: known.get(each, each in ignored) for each in subfolders}
            level = [folder for folder in subfolders if not self._is_ignored[folder]]

    def are_unchanged(self, git: Git) -> bool:
        return (
            self._setting == _setting(git)
            and all(_version(file) == version for file, version in self._config.items())
            and all(self._disk.look_at(path)[1] == then for path, then in self._rules.items())
            and self._disk.has_entries(self._entries)
        )

    def account_for(self, listing: Listing) -> bool:
        """Tell whether a listing that was made after them rests on nothing else."""
        listed = set(listing.files)
        has_entered = any(listed.isdisjoint([at, at + "/"]) for at in self._repositories)
        if not listing.tracked or has_entered:
            return False  # git was not the one to list, or it entered such a folder after all
        if 0 in (*self._setting, *self._config.values(), *self._rules.values()):
            return False
        self._disk.refresh()  # a name may have gone and come back meanwhile
        return all(self._disk.entries(folder) is then for folder, then in self._entries.items())

    def _note(self, folder: str) -> list[str]:
        """Note a folder's names and rules, and return the folders in it that git may enter."""
        entries = self._entries[folder] = self._disk.entries(folder)
        is_repository = bool(folder) and ".git" in entries
        rules = [name for name in _RULE_FILES if name in entries]
        for name in (".git", ".git/HEAD") if is_repository else rules:
            path = posixpath.join(folder, name)
            self._rules[path] = self._disk.look_at(path)[1]
        if is_repository:
            self._repositories.append(folder)
            return []
        subfolders = (name for name, is_folder in entries.items() if is_folder)
        return [posixpath.join(folder, name) for name in subfolders if name not in (".git", STORE)]

    def _has_rules_of(self, earlier: "_Inputs", folders: list[str]) -> bool:
        for path in (posixpath.join(folder, ".gitignore") for folder in folders):
            if self._rules.get(path) == 0 or self._rules.get(path) != earlier._rules.get(path):
                return False
        return True


def _setting(git: Git) -> tuple[object, ...]:
    """Return the repository, the versions of its index and HEAD, and the variables that count."""
    checkout = find_checkout(git.root)
    own = checkout.own if checkout else ""
    index = git.index_being_committed() or os.path.join(own, "index")
    variables = {name: os.environ[name] for name in os.environ if name.startswith(_VARIABLES)}
    return checkout, _version(index), _version(os.path.join(own, "HEAD")), variables


def _config_files(git: Git) -> set[str]:
    """Return the files with settings or rules outside the project, those that are missing too."""
    top, checkout = git.require_top(), find_checkout(git.root)
    home = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    files = {f"{home}/git/{name}" for name in ("config", "ignore", "attributes")}
    files.add(os.environ.get("GIT_CONFIG_GLOBAL", "~/.gitconfig"))
    files.add(os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"))
    for folder in (checkout.own, checkout.common) if checkout else ():
        files.update(os.path.join(folder, name) for name in _IN_GIT)
    for folder in upward(git.root)[1 : git.prefix.count("/") + 1]:
        files.update(os.path.join(folder, name) for name in _RULE_FILES)
    fields = Git(top).fields("config", "--list", "--show-origin", "-z")
    for origin, entry in zip(fields[::2], fields[1::2], strict=True):
        file = origin.removeprefix("file:")
        key, _, value = entry.partition("\n")
        files.add(file)
        if key in ("core.excludesfile", "core.attributesfile"):
            files.add(value)
        elif key.startswith("include"):
            files.add(os.path.join(os.path.dirname(file), os.path.expanduser(value)))
    return {os.path.join(top, os.path.expanduser(file)) for file in files}


def _version(location: str) -> int | None:
    try:
        return version_of(os.stat(location), location) if os.path.isfile(location) else None
    except OSError:
        return 0


def _walk(root: str) -> list[str]:
    """Return the files of a project that git cannot list, sorted, without the ignored ones."""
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
    """Return whether `_walk` would leave the path out, whether or not it exists."""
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
            return bool(verdict)
    return False
