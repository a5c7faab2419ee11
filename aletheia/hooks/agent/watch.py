"""Noticing which of the files that memories rest on have changed on disk, and what they held.

Each conversation has a list of these files with a stamp for each. What a file held at the last look
is in a commit, or else is copied. A conversation claims the changes that it answers for, so that
the others are not blamed for them.
"""

import hashlib
import json
import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from aletheia.clock import DAY
from aletheia.errors import AletheiaError, GitError, Unreadable
from aletheia.repo import atomic, globs, records
from aletheia.repo.git.objects import Objects
from aletheia.repo.git.trees import CommitTree
from aletheia.repo.state import state_folder
from aletheia.repo.tree import LINK, Tree
from aletheia.text.decoding import decode_state
from aletheia.workspace import Workspace

_LATEST = "latest list"  # anybody's, from which a new conversation starts
_CLAIMS = "claims"
_UP_TO_DATE = "list from which no file differs"
_SEPARATOR = "//"  # no path has it, and JSON reads one long text far sooner than many keys
_ABSENT = 0
_UNSEEN = 1  # on the first list, and not yet looked at
_ADDED = 2  # likewise, but for a memory that came later, and may be younger than the commit
_MOST_COPIES_AT_ONCE = 200
_LARGEST_COPY = 1 << 20
_CLOCK_TICK_NS = 10**7  # file times lag the clock by up to this
_LONGEST_COMMAND_NS = 120 * 10**9  # stands for the task where no prompt was seen
_LONGEST_TASK_NS = DAY * 10**9
_KEPT_FOR = 3 * DAY


class OldContent(NamedTuple):
    """What a file held before it was changed."""

    content: bytes | None = None  # None if it did not exist
    is_known: bool = True


UNKNOWN = OldContent(is_known=False)


class Watch:
    def __init__(self, workspace: Workspace, session: str = "", task_started: int = 0) -> None:
        """Times are in nanoseconds since 1970."""
        self._workspace = workspace
        self._folder = WatchFolder(workspace.root)
        self._name = _list_of(session)
        self._task_started = task_started or time.time_ns() - _LONGEST_COMMAND_NS
        self._base = os.path.join(workspace.root, "")
        state = self._folder.read_json(self._name) or self._folder.read_json(_LATEST)
        self._is_new = "stamps" not in state
        paths = state.get("paths", "").split(_SEPARATOR)
        self._stamps: dict[str, int] = dict(zip(paths, state.get("stamps", ()), strict=False))
        self._has_globs: bool = state.get("has globs", False)
        self._commit: str = state.get("commit", "")  # it holds each file that has no copy
        self._copied: set[str] = set(state.get("copied", ()))
        self._moved_to: list[str] = state.get("moved to", [])
        self._trees: dict[str, Tree] = {}
        self._current: dict[str, int] = {}  # stamps that were read, and are yet to be accepted
        self._to_claim: dict[str, bool] = {}  # by path, whether the change is surely ours
        self.saw_others_work = False

    def accept_all(self) -> None:
        """Take the files as they are now for what later changes are compared with."""
        self._look_at_all()
        for path in self._copied - self._current.keys():
            stamp = self._stamps[path]
            if not self._folder.renew(_copy_of(path, stamp)) and self._content(path) is not None:
                self._current[path] = stamp
        self.accept()

    def note_edit(self, paths: Collection[str]) -> None:
        """Look at these files, which an editing tool has changed."""
        listed = self._stamps if self._stamps.keys() >= set(paths) else self._listed()
        self._look(path for path in paths if path in listed)
        self._to_claim = dict.fromkeys(self._current, True)
        self._take_over_claimed(may_dispute=self._current)

    def before_edit(self, path: str) -> OldContent:
        """Return what one of those files held, if it is seen to differ from that."""
        return self._changes([path]).get(path, UNKNOWN) if path in self._current else UNKNOWN

    def changes_by_command(
        self, named: Collection[str], began: int | None, *, is_timed: bool
    ) -> dict[str, OldContent]:
        """Return the changes that are put down to a command, until `accept` is called.

        `named` are the absolute paths in it, and `began` is when it did, if that is known.
        """
        self._look_at_all()
        real_paths = set(map(os.path.realpath, named)) if self._current else set()
        suspects = {
            path for path in self._current if os.path.normpath(self._base + path) in real_paths
        }
        self._take_over_claimed(may_dispute=self._current if is_timed else suspects)
        recent = [path for path in self._current if self._changed_after(path, self._task_started)]
        for path in recent:
            if self._current[path] == self._stamps[path]:
                continue
            if not began or self._changed_after(path, began):
                self._to_claim[path] = path in suspects
            else:
                # It is not accepted, since an earlier command of ours may still be running.
                del self._current[path]
        if not (changes := self._changes(list(self._to_claim))):
            self.accept()
        return changes

    def follow(self, paths: Iterable[str]) -> None:
        """Watch also these files, to which anchored code has moved."""
        for path in paths:
            if path not in self._stamps:
                self._moved_to = [*self._moved_to, path][-_MOST_COPIES_AT_ONCE:]
                self._current[path] = self._stamp(path)

    def accept(self) -> None:
        """Take the files that were just looked at as they are now."""
        if not self._current:
            return
        self._stamps.update(self._current)
        to_copy: Collection[str] = self._current
        if len(to_copy) > _MOST_COPIES_AT_ONCE and (altered := self._altered_files()) is not None:
            self._commit = self._workspace.git.commit("HEAD") or ""
            self._copied.clear()
            to_copy = altered & self._stamps.keys()
        self._copied.update(to_copy)
        for number, path in enumerate(to_copy):
            if number < _MOST_COPIES_AT_ONCE and (content := self._content(path)) is not None:
                self._folder.write_copy(_copy_of(path, self._stamps[path]), content)
        self._claim()
        self._current = {}
        self._save()

    def _take_over_claimed(self, may_dispute: Collection[str]) -> None:
        """Go on from where other conversations left the changed files during this task.

        A change that another only guessed to be its own stays ours too, if we `may_dispute` it.
        """
        claims = self._folder.read_json(_CLAIMS) if self._current else {}
        for path in claims.keys() & self._current.keys():
            stamp, when, is_sure = claims[path]
            is_disputed = stamp == self._current[path] and path in may_dispute and not is_sure
            if when > self._task_started and stamp != self._stamps[path] and not is_disputed:
                self._stamps[path] = stamp
                self._copied.add(path)
                self.saw_others_work = True

    def _claim(self) -> None:
        if not self._to_claim:
            return
        now = time.time_ns()
        earlier = self._folder.read_json(_CLAIMS).items()
        claims = {path: claim for path, claim in earlier if claim[1] > now - _LONGEST_TASK_NS}
        for path, is_sure in self._to_claim.items():
            claims[path] = [self._stamps[path], now, is_sure]
        self._folder.write(_CLAIMS, json.dumps(claims).encode())
        self._to_claim = {}

    def _changes(self, recent: list[str]) -> dict[str, OldContent]:
        unseen = {path for path in recent if self._stamps[path] in (_UNSEEN, _ADDED)}
        if unseen and (altered := self._altered_files()) is not None:
            # All the files of a new work tree are recent, but nobody has changed them.
            recent = [path for path in recent if path in altered or path not in unseen]
        changes: dict[str, OldContent] = {}
        for path in sorted(recent):
            change = self._before(path) if self._workspace.view.deadline.remaining > 0 else UNKNOWN
            if not change.is_known or change.content != self._content(path):
                changes[path] = change
        return changes

    def _listed(self) -> dict[str, int]:
        """Return the stamps of the files that today's memories rest on, or rule over."""
        dependents, known = self._workspace.dependents, self._stamps
        every_glob = dependents.globs()
        covered: set[str] = set()
        for glob in every_glob:
            self._workspace.view.deadline.check()
            with suppress(AletheiaError):  # mistyped by hand, which its verdict says
                covered.update(globs.files_fitting(self._workspace.view, glob))
        named = {*dependents.paths(), *self._moved_to}
        unseen = _UNSEEN if self._is_new else _ADDED
        new = dict.fromkeys(covered.difference(known), _ABSENT if self._has_globs else unseen)
        new |= dict.fromkeys(named.difference(known), unseen)
        # One that no longer fits a glob stays until its loss has been seen.
        unneeded = known.keys() - covered - named
        dropped = [path for path in unneeded if known[path] == _ABSENT or self._stamp(path)]
        if new or dropped or self._has_globs != bool(every_glob):
            known |= new
            for path in dropped:
                del known[path]
            self._copied &= known.keys()
            self._has_globs = bool(every_glob)
            self._save()
        return known

    def _look_at_all(self) -> None:
        stamps, tree = self._listed(), self._workspace.tree
        self._look(stamps)
        has_links = LINK in map(tree.disk.kinds.get, stamps)  # where one leads is not watched
        if tree.disk.is_watched and not self._current and not has_links:
            tree.keep(_UP_TO_DATE, (self._as_text(), self._workspace.store.version))

    def _look(self, paths: Iterable[str]) -> None:
        wanted, stamps = list(paths), self._stamps
        versions = self._workspace.tree.versions(wanted)
        for path in wanted:
            if (now := versions.get(path) or self._stamp(path)) != stamps[path]:
                self._current[path] = now

    def _stamp(self, path: str) -> int:
        """Return the path's version, or its like for one that has none to be trusted."""
        try:
            status = os.stat(self._base + path)
        except (OSError, ValueError):
            return _ABSENT
        return hash((status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns))

    def _changed_after(self, path: str, moment: int) -> bool:
        """Go by the nearest folder that is left, if the file is gone."""
        while path and self._stamp(path) == _ABSENT:
            path = path.rpartition("/")[0]
        status = os.stat(self._base + path)
        return max(status.st_mtime_ns, status.st_ctime_ns) >= moment - _CLOCK_TICK_NS

    def _before(self, path: str) -> OldContent:
        stamp = self._stamps[path]
        if stamp == _ABSENT or os.path.isdir(self._base + path):  # a folder never has content
            return OldContent()
        if stamp == _ADDED:
            return UNKNOWN
        if path in self._copied:
            content = self._folder.read(_copy_of(path, stamp))
            return UNKNOWN if content is None else OldContent(content)
        revision = "HEAD" if stamp == _UNSEEN else self._commit
        with suppress(GitError, Unreadable):
            if revision and (tree := self._tree_at(revision)):
                return OldContent(tree.read(path))
        return UNKNOWN

    def _tree_at(self, revision: str) -> Tree | None:
        git = self._workspace.git
        if revision not in self._trees and (commit := git.commit(revision)):
            self._trees[revision] = CommitTree(Objects(git), commit, self._workspace.tree)
        return self._trees.get(revision)

    def _content(self, path: str) -> bytes | None:
        with suppress(OSError, ValueError, Unreadable):
            if os.path.getsize(self._base + path) <= _LARGEST_COPY:
                return self._workspace.tree.read(path)
        return None

    def _altered_files(self) -> set[str] | None:
        """Return the files that differ from the present commit, or None if git cannot say."""
        git = self._workspace.git
        status = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "-uall")
        with suppress(GitError):
            if git.in_repository:
                prefix = git.prefix
                return {entry[3:].removeprefix(prefix) for entry in git.fields(*status, "--", ".")}
        return None

    def _save(self) -> None:
        text = self._as_text()
        for name in {self._name, _LATEST}:
            self._folder.write(name, text)

    def _as_text(self) -> bytes:
        state = {
            "paths": _SEPARATOR.join(self._stamps),
            "stamps": list(self._stamps.values()),
            "has globs": self._has_globs,
            "commit": self._commit,
            "copied": sorted(self._copied),
            "moved to": self._moved_to,
        }
        return json.dumps(state).encode()


def start_watching(workspace: Workspace, session: str) -> None:
    """Accept the files as a task finds them."""
    folder = WatchFolder(workspace.root)
    if not folder.renew(_list_of(session)):
        with suppress(OSError, AletheiaError):
            atomic.remove_old_files(folder.path, _KEPT_FOR)
    if (latest := folder.read(_LATEST)) and latest != folder.read(_list_of(session)):
        folder.write(_list_of(session), latest)
    if may_have_changes(workspace, session):
        Watch(workspace, session).accept_all()


def may_have_changes(workspace: Workspace, session: str) -> bool:
    """Tell whether a look could find anything. It cannot if all is as at one that found nothing."""
    text, version = workspace.tree.kept(_UP_TO_DATE) or (None, None)
    if version is None or version != workspace.store.version:
        return True
    return bool(text != WatchFolder(workspace.root).read(_list_of(session)))


def _list_of(session: str) -> str:
    return f"list of {session}" if session else _LATEST


def _copy_of(path: str, stamp: int) -> str:
    return f"copy {stamp} of {path}"


class WatchFolder:
    """One work tree's entries, by name. A write that fails leaves the watch knowing less."""

    def __init__(self, root: str) -> None:
        self.path = os.path.join(state_folder(root), "watch")

    def read(self, name: str) -> bytes | None:
        path = self._path(name)
        if (waiting := records.replacement(path)) is not None:
            return waiting
        return atomic.read_disposable(path) if os.path.isfile(path) else None

    def read_json(self, name: str) -> dict[str, Any]:
        return decode_state(self.read(name))

    def write(self, name: str, data: bytes) -> None:
        with suppress(OSError, AletheiaError):
            atomic.make_ignored_folder(self.path)
            records.replace(self._path(name), data)

    def write_copy(self, name: str, data: bytes) -> None:
        """Write at once what means nothing until a list refers to it."""
        with suppress(AletheiaError):
            atomic.make_ignored_folder(self.path)
            atomic.write_atomically(self._path(name), data, durable=False, private=True)

    def renew(self, name: str) -> bool:
        """Keep an entry for some more days, and tell whether it is there."""
        try:
            os.utime(self._path(name))
        except OSError:
            return False
        return True

    def _path(self, name: str) -> str:
        key = name.encode("utf-8", "surrogatepass")
        return os.path.join(self.path, hashlib.sha256(key).hexdigest()[:32])
