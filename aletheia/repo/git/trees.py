"""Trees that git holds: a commit, the index, and any tree as it was before a change."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from aletheia.errors import BeyondLimits, Unreadable, Withheld
from aletheia.repo.git.command import Git
from aletheia.repo.git.log import FOLDER_MODE, LINK_MODE, SUBMODULE_MODE, TreeEntry
from aletheia.repo.git.objects import Objects
from aletheia.repo.git.worktree import WorkTree
from aletheia.repo.paths import STORE, base_name, folders_above, in_a_store
from aletheia.repo.tree import FILE, FOLDER, LINK, Tree, blob_id, require_size, version_of_blob

_ATTRIBUTES = ".gitattributes"
_KINDS = {FOLDER_MODE: FOLDER, SUBMODULE_MODE: FOLDER, LINK_MODE: LINK}


class _EntryTree(Tree):
    """Paths with a git entry are read from git; `_beneath` names the tree for any other."""

    def __init__(self, objects: Objects, other: Tree) -> None:
        super().__init__()
        self._objects = objects
        self._other = other
        self._converted_ids: dict[str, str] = {}

    def entry(self, path: str) -> TreeEntry | None:
        """Return what git records at `path`, if anything."""
        raise NotImplementedError

    def _beneath(self, path: str) -> Tree | None:
        # Git holds only a submodule's commit id, so its files are taken as they are checked out.
        is_in_submodule = any(_is_submodule(self.entry(folder)) for folder in folders_above(path))
        return self._other if is_in_submodule else None

    def is_vendored(self, path: str) -> bool:
        return self._other.is_vendored(path)

    def version(self, path: str) -> int | None:
        if entry := self.entry(path):
            if entry.mode in _KINDS:
                return None
            version = version_of_blob(path, entry.id)
            is_final = entry.id in self._objects.in_memory
            return version if is_final else version ^ self._objects.filters.version
        if tree := self._beneath(path):
            return tree.version(path)
        return None

    def link_target(self, path: str) -> str:
        if entry := self.entry(path):
            return os.fsdecode(self._objects.read(entry.id))
        return self._other.link_target(path)

    def _kind(self, path: str) -> str | None:
        if path == ".":
            return FOLDER
        if entry := self.entry(path):
            return _KINDS.get(entry.mode, FILE)
        if tree := self._beneath(path):
            return tree.kind(path)
        return None

    def _content_id(self, path: str) -> str:
        if (entry := self.entry(path)) is None:
            return self._other.content_id(path)
        if entry.id in self._objects.in_memory or not self._objects.filters.attributes(path):
            return entry.id
        if path not in self._converted_ids:
            self._converted_ids[path] = blob_id(self._read(path))
        return self._converted_ids[path]

    def _read(self, path: str) -> bytes:
        if (entry := self.entry(path)) is None:
            return self._other.read(path)
        try:
            if entry.id not in self._objects.in_memory and self._predates_its_filter(path):
                data = self._objects.read(entry.id)
            else:
                data = self._objects.read_file(path, entry.id)
        except (BeyondLimits, Withheld):
            raise
        except Unreadable as error:
            raise Unreadable(f"{path} cannot be read: {error}") from None
        require_size(path, len(data))
        return data

    def _predates_its_filter(self, path: str) -> bool:
        """Tell whether the filter that the file has today had yet to be named in this tree."""
        driver = self._objects.filters.attributes(path).get("filter")
        if driver is None or base_name(path) == _ATTRIBUTES:
            return False
        files = [_ATTRIBUTES, *(f"{folder}/{_ATTRIBUTES}" for folder in folders_above(path))]

        def is_named_in(tree: Tree) -> bool:
            texts = [tree.read(file) for file in files if tree.kind(file) == FILE]
            return os.fsencode(f"filter={driver}") in b"\n".join(texts).split()

        return is_named_in(self._other) and not is_named_in(self)


class CommitTree(_EntryTree):
    """The project's folder in one commit."""

    def __init__(self, objects: Objects, commit: str, work_tree: Tree) -> None:
        super().__init__(objects, work_tree)
        root: TreeEntry | None = TreeEntry(FOLDER_MODE, objects.top_folder(commit))
        for name in objects.git.prefix.split("/")[:-1]:
            root = self._children(root).get(name)
        self._entries = {"": root}

    def entry(self, path: str) -> TreeEntry | None:
        if path not in self._entries:
            folder, _, name = path.rpartition("/")
            self._entries[path] = self._children(self.entry(folder)).get(name)
        return self._entries[path]

    def _children(self, entry: TreeEntry | None) -> Mapping[str, TreeEntry]:
        if entry is None or entry.mode != FOLDER_MODE:
            return {}
        return self._objects.folder(entry.id)

    def _list(self) -> list[str]:
        return sorted(self._walk("", self._entries[""]))

    def _walk(self, prefix: str, folder: TreeEntry | None) -> Iterator[str]:
        for name, entry in self._children(folder).items():
            self._entries[prefix + name] = entry
            if entry.mode != FOLDER_MODE:
                yield prefix + name
            elif name != STORE:
                yield from self._walk(f"{prefix}{name}/", entry)


class IndexTree(_EntryTree):
    """What is staged for the next commit."""

    def __init__(self, objects: Objects, work_tree: Tree) -> None:
        super().__init__(objects, work_tree)
        self.entries: dict[str, TreeEntry] = {}
        for line in objects.git.fields("ls-files", "--stage", "-z"):
            header, _, path = line.partition("\t")
            mode, object_id, _stage = header.split()
            self.entries[path] = TreeEntry(int(mode, 8), object_id)
        parents = {path[: path.rfind("/") + 1] for path in self.entries}
        self._folders = _folders_of(parents)

    def entry(self, path: str) -> TreeEntry | None:
        return TreeEntry(FOLDER_MODE, "") if path in self._folders else self.entries.get(path)

    def _list(self) -> list[str]:
        return sorted(path for path in self.entries if not in_a_store(path))


class EarlierTree(_EntryTree):
    """`later`, with each changed path put back as it was; None stands for nothing there."""

    def __init__(self, objects: Objects, later: Tree, old: Mapping[str, TreeEntry | None]) -> None:
        super().__init__(objects, later)
        self._old = old
        self._submodules = [path for path, entry in old.items() if _is_submodule(entry)]
        self._old_folders = _folders_of(path for path, entry in old.items() if entry)
        self._new_folders = _folders_of(old) - self._old_folders

    def entry(self, path: str) -> TreeEntry | None:
        return TreeEntry(FOLDER_MODE, "") if path in self._old_folders else self._old.get(path)

    def versions(self, paths: list[str]) -> dict[str, int]:
        changed = self._old.keys() & paths
        versions = self._other.versions(paths)
        if self._submodules or any(self._old[path] and path not in versions for path in changed):
            return super().versions(paths)
        for path in changed:
            if (version := self.version(path)) is None:
                versions.pop(path, None)
            else:
                versions[path] = version
        return versions

    def _kept_with_listing(self) -> dict[str, Any]:
        if self.files() is self._other.files() and not self._other.nested_files():
            return self._other._kept_with_listing()
        return super()._kept_with_listing()

    def _beneath(self, path: str) -> Tree | None:
        for submodule in self._submodules:
            if path.startswith(submodule + "/"):
                raise Unreadable(f"{path} is in submodule {submodule}, which was at another commit")
        return None if path in self._old else self._other

    def _kind(self, path: str) -> str | None:
        is_new = path in self._new_folders and not self.entry(path) and not in_a_store(path + "/")
        if is_new and not any(file.startswith(path + "/") for file in self.files()):
            return None  # the folder has nothing but files that the change added
        return super()._kind(path)

    def _absence(self, path: str) -> Unreadable:
        return super()._absence(path) if path in self._old else self._other._absence(path)

    def _list(self) -> list[str]:
        later = self._other.files()
        restored = {path for path, entry in self._old.items() if entry and not in_a_store(path)}
        if restored == self._old.keys() & later:
            return later
        return sorted([*(path for path in later if path not in self._old), *restored])


def _is_submodule(entry: TreeEntry | None) -> bool:
    return entry is not None and entry.mode == SUBMODULE_MODE


def _folders_of(paths: Iterable[str]) -> set[str]:
    return {folder for path in paths for folder in folders_above(path)}


def git_of(tree: Tree) -> Git | None:
    """Return the repository behind any tree of a project."""
    while isinstance(tree, _EntryTree):
        tree = tree._other
    return tree.git if isinstance(tree, WorkTree) else None
