"""Which memories a change to some files can affect: the one index from a path to its dependents.

A memory depends on its own file, on the `paths` of its anchors, and on the files that fit their
globs. While its evidence stands in those paths it is *at home*, and no other file matters. Once it
has left, its anchors are asked about every change, and go by the words of the changed files.

Take `symbol:app/upload.py::send`. While upload.py declares `send`, only a change to that file
reaches the memory. After `send` has moved out, so does a change to any file with the word `send`.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from aletheia.anchors import patterns
from aletheia.anchors.anchor import Anchor, reach_of
from aletheia.anchors.kinds import anchors_of
from aletheia.code.symbols import Symbols
from aletheia.code.words import words_in, words_of
from aletheia.errors import AletheiaError, Unreadable
from aletheia.model import ACTIVE, EVERYWHERE, FACT, Memory
from aletheia.repo import globs
from aletheia.repo.paths import base_name, folder_of, folders_above, in_a_store
from aletheia.repo.tree import FOLDER
from aletheia.repo.view import View
from aletheia.store.reader import Store
from aletheia.text.decoding import is_uncertain, to_source

_KEY = "dependents"
_MEMORIES_A_STEP = 100
_WORTH_SAVING = 1 / 50  # the share of the entries that must be new


class ChangedFiles:
    """Tells anchors what a change reaches. It errs only towards including a memory."""

    def __init__(self, paths: Collection[str], before: View, after: Symbols) -> None:
        self.paths = frozenset(paths)
        self.symbols = after
        self._views = (before, after.view)
        self._outside_stores = [path for path in paths if not in_a_store(path)]
        self.folders = {folder for path in paths for folder in folders_above(path)}
        self._file_names = set(map(base_name, self._outside_stores))
        # These decide which files are searched at all.
        self._ignores_changed = ".gitignore" in self._file_names
        self._by_path: dict[str, bool] = {}

    def affect(self, memory: Memory) -> bool:
        """Tell whether they can have altered the memory's verdict."""
        if memory.file in self.paths:
            return True
        return any(map(self._affect_anchor, anchors_of(memory)))

    def spare(self, memories: list[Memory], *, is_past_known: bool = True) -> set[str]:
        """Return the files of the memories that they reach only by a glob, and never match.

        Such a verdict is the same on both sides, and no other file need be searched to know that.
        """
        if self._ignores_changed:
            return set()
        by_glob: dict[str, list[tuple[Memory, Anchor]]] = {}
        for memory in memories:
            anchors = [anchor for anchor in anchors_of(memory) if self._affect_anchor(anchor)]
            # Only a ban cannot be harmed by a match that has gone unseen.
            may_spare = all(each.is_glob and (is_past_known or each.is_ban) for each in anchors)
            if may_spare and memory.file not in self.paths:
                for anchor in anchors:
                    by_glob.setdefault(anchor.path, []).append((memory, anchor))
        spared = {memory.file for pairs in by_glob.values() for memory, _ in pairs}
        for glob, pairs in by_glob.items():
            spared -= self._at_stake(glob, pairs)
        return spared

    def touch_path(self, path: str) -> bool:
        """Tell whether it changed, or anything in it, above it or along its symlinks."""
        if path not in self._by_path:
            then, now = (_resolved(view, path) for view in self._views)
            self._by_path[path] = then != now or any(map(self._is_changed, {path, now or path}))
        return self._by_path[path]

    def touch_glob(self, glob: str) -> bool:
        try:
            return self._ignores_changed or bool(globs.select(glob, self._outside_stores))
        except AletheiaError:
            return False

    def touch_name(self, file_name: str) -> bool:
        return file_name in self._file_names

    def touch_words(self, text: str) -> bool:
        return self._ignores_changed or words_of(text) <= self._words

    def _affect_anchor(self, anchor: Anchor) -> bool:
        if anchor.is_glob:
            return self.touch_glob(anchor.path)
        return any(map(self.touch_path, anchor.paths)) or anchor.is_affected(self)

    def _is_changed(self, path: str) -> bool:
        return path in self.folders or not self.paths.isdisjoint([path, *folders_above(path)])

    def _at_stake(self, glob: str, pairs: list[tuple[Memory, Anchor]]) -> set[str]:
        """Return the files of the memories whose pattern a changed file has, had or might have."""
        unseen = {anchor.pattern for _, anchor in pairs}
        has_other_files = False
        for view in self._views:
            for path in globs.select(glob, self._outside_stores):
                if view.tree.version(path) is None:
                    has_other_files = True
                elif unseen:
                    unseen.difference_update(_patterns_in(view, path, list(unseen)))
        # A glob must fit some file, and a baseline goes by which files there are.
        if has_other_files and not all(globs.files_fitting(view, glob) for view in self._views):
            unseen.clear()
        return {
            memory.file
            for memory, anchor in pairs
            if anchor.pattern not in unseen or (has_other_files and memory.baseline)
        }

    @cached_property
    def _words(self) -> set[bytes]:
        """The words of the changed files, old and new: a name may have come or gone."""
        words: set[bytes] = set()
        for path in self._outside_stores:
            for view in self._views:
                view.deadline.check()
                with suppress(Unreadable):
                    words |= words_in(view.source(path))
        return words


class _Entry(NamedTuple):
    """What one version of a memory's file names."""

    version: int
    paths: list[str]
    globs: list[str]  # of its anchors
    scopes: list[str]  # globs of all the files that it rules over


@dataclass
class DependentsTable:
    """The index itself, which outlives a request and is saved in the cache."""

    entries: dict[str, _Entry] = field(default_factory=dict)  # by a memory's file
    by_path: dict[str, set[str]] = field(default_factory=dict)
    by_glob: dict[str, set[str]] = field(default_factory=dict)
    is_at_home: dict[str, bool] = field(default_factory=dict)  # by file, where that is known
    homes: dict[str, int] = field(default_factory=dict)  # the versions for which it is known
    memories: dict[str, int] | None = None  # the versions that the entries were compared with
    unsaved: int = 0

    def add(self, file: str, entry: _Entry) -> None:
        self.entries[file] = entry
        for index, names in ((self.by_path, entry.paths), (self.by_glob, entry.globs)):
            for name in names:
                index.setdefault(name, set()).add(file)

    def remove(self, file: str) -> None:
        entry = self.entries.pop(file)
        self.is_at_home.pop(file, None)
        for index, names in ((self.by_path, entry.paths), (self.by_glob, entry.globs)):
            for name in names:
                index[name].discard(file)
                if not index[name]:
                    del index[name]


class Dependents:
    """The index of the work tree's active memories. Work done survives the deadline."""

    def __init__(self, store: Store, table: DependentsTable) -> None:
        self._store = store
        self._view = store.view
        self._table = table

    def paths(self) -> Collection[str]:
        """Return the paths that anchors name, whether or not they exist."""
        return self._current.by_path.keys()

    def globs(self) -> set[str]:
        """Return the globs of anchors and of scopes, but for that of the standing rules."""
        scopes = {glob for entry in self._current.entries.values() for glob in entry.scopes}
        return (scopes - {EVERYWHERE}) | self._current.by_glob.keys()

    def affected_by(self, changes: ChangedFiles) -> Iterator[list[Memory]]:
        """Yield the memories that name the changed files, then those that may have moved there.

        The second lot can take far longer to find. Each is in order of id.
        """
        table = self._current
        files = table.entries.keys() & changes.paths
        named = changes.paths | changes.folders
        # A submodule, or a folder that has taken the place of a link.
        plain = [path for path in changes.paths if _resolved(self._view, path) == path]
        if folders := tuple(f"{path}/" for path in plain if self._view.tree.kind(path) == FOLDER):
            named |= {path for path in table.by_path if path.startswith(folders)}
        for path in named:
            files.update(table.by_path.get(path, ()))
        for glob in filter(changes.touch_glob, table.by_glob):
            files |= table.by_glob[glob]
        yield [memory for memory in self._loaded(files) if memory.status == ACTIVE]
        others = self._loaded(self._away(leaving_out=files))
        yield [memory for memory in others if changes.affect(memory)]

    def refresh(self) -> None:
        """Find out now which memories are at home, so that a later change need not."""
        self._away(leaving_out=set())

    def _loaded(self, files: Iterable[str]) -> list[Memory]:
        return sorted(map(self._store.load, files), key=lambda memory: (memory.id, memory.file))

    @cached_property
    def _current(self) -> DependentsTable:
        """The table, with an entry for each of today's memories."""
        table, versions = self._table, self._store.unretired_versions()
        if table.memories == versions and all(versions.values()):
            return table
        if not table.entries:
            entries, is_at_home, homes = self._view.cache.get(_KEY) or ({}, {}, {})
            table.is_at_home, table.homes = dict(is_at_home), dict(homes)
            for file, entry in entries.items():
                table.add(file, _Entry(*entry))
        table.memories = None
        for file, entry in list(table.entries.items()):
            if not entry.version or entry.version != versions.get(file):
                table.remove(file)
        try:
            for file in versions.keys() - table.entries.keys():
                table.add(file, _entry(self._store.load(file), versions[file]))
                table.unsaved += 1
        finally:
            self._save()
        table.memories = versions
        return table

    def _away(self, leaving_out: set[str]) -> set[str]:
        """Return the memories that are not known to be at home, having looked at the new ones."""
        table, homes = self._current, self._plain_files()
        for path in {path for path, _ in table.homes.items() ^ homes.items()}:
            for file in table.by_path.get(path, ()):
                table.is_at_home.pop(file, None)
        table.homes = homes
        unknown = table.entries.keys() - table.is_at_home.keys() - leaving_out
        settled = [file for file in unknown if all(map(homes.get, table.entries[file].paths))]
        settled.sort(key=lambda file: table.entries[file].paths)
        try:
            for start in range(0, len(settled), _MEMORIES_A_STEP):
                self._find_homes(settled[start : start + _MEMORIES_A_STEP])
        finally:
            self._save()
        away = {file for file, is_at_home in table.is_at_home.items() if not is_at_home}
        away = (away | unknown.difference(settled)) - leaving_out
        return {file for file in away if table.entries[file].paths}

    def _find_homes(self, files: list[str]) -> None:
        table, symbols = self._table, Symbols(self._view)  # which holds on to what it has parsed
        symbols.prepare({path for file in files for path in table.entries[file].paths})
        elsewhere = _EverythingElse(symbols)
        for file in files:
            self._view.deadline.check()
            anchors = anchors_of(self._store.load(file))
            table.is_at_home[file] = not any(anchor.is_affected(elsewhere) for anchor in anchors)
            table.unsaved += 1

    def _plain_files(self) -> dict[str, int]:
        """Return the versions of the named paths that are files, reached through no symlink."""
        tree = self._view.tree
        versions = tree.versions(list(self._table.by_path))
        folders = set(map(folder_of, versions)) - {""}
        indirect = {each for each in folders if _resolved(self._view, each) != each}
        if not indirect:
            return versions
        return {path: each for path, each in versions.items() if folder_of(path) not in indirect}

    def _save(self) -> None:
        table = self._table
        if table.unsaved > _WORTH_SAVING * len(table.entries):
            self._view.cache.put(_KEY, (table.entries, table.is_at_home, table.homes))
            table.unsaved = 0


def _entry(memory: Memory, version: int) -> _Entry:
    if memory.status != ACTIVE:
        return _Entry(version, [], [], [])
    anchors = anchors_of(memory)
    return _Entry(
        0 if memory.error else version,
        paths=sorted({path for anchor in anchors if not anchor.is_glob for path in anchor.paths}),
        globs=list({anchor.path for anchor in anchors if anchor.is_glob}),
        scopes=reach_of(memory.scopes, [] if memory.kind == FACT else anchors),
    )


@dataclass
class _EverythingElse:
    """A change to all but an anchor's own paths."""

    symbols: Symbols

    def touch_name(self, file_name: str) -> bool:
        return True

    def touch_words(self, text: str) -> bool:
        return True


def _patterns_in(view: View, path: str, wanted: list[str]) -> list[str]:
    """Return the patterns that the file has; all of them if it is hard to read."""
    view.deadline.check()
    try:
        raw = view.tree.read(path)
    except Unreadable:
        return wanted
    return wanted if is_uncertain(raw) else patterns.occurring(wanted, to_source(raw))


def _resolved(view: View, path: str) -> str | None:
    try:
        return view.tree.resolve(path)
    except Unreadable:
        return None
