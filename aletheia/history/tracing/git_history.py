"""The project as it stood at any commit, ready for the checker."""

import stat
from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial

from aletheia.anchors.check import Checker
from aletheia.anchors.kinds import anchors_of
from aletheia.code.languages import is_code
from aletheia.code.words import WordIndex, words_of
from aletheia.errors import Withheld
from aletheia.model import Memory
from aletheia.repo.git.log import FOLDER_MODE, FirstParents
from aletheia.repo.git.objects import Objects
from aletheia.repo.git.trees import CommitTree
from aletheia.repo.paths import STORE
from aletheia.repo.tree import Tree, version_of_blob
from aletheia.repo.view import View
from aletheia.workspace import Workspace


class NotFetched(Exception):
    """The clone lacks an old file. Were this an AletheiaError, it would read as `stale`."""


class _StrictObjects(Objects):
    """Raises NotFetched for an object that the clone lacks."""

    def _missing(self, object_id: str) -> Exception:
        remedy = "run `git fetch --refetch --no-filter`"
        return NotFetched(f"this partial clone lacks the old files that would tell; {remedy}")

    def read_file(self, path: str, object_id: str) -> bytes:
        try:
            return super().read_file(path, object_id)
        except Withheld as error:
            raise NotFetched(f"an old version of a file could not be checked: {error}") from None


class _NarrowedTree(CommitTree):
    """A commit whose listing, which only a search asks for, is just what `listing` gives."""

    def __init__(
        self, objects: Objects, commit: str, work_tree: Tree, listing: Callable[[str], list[str]]
    ) -> None:
        super().__init__(objects, commit, work_tree)
        self._listing = listing

    def _list(self) -> list[str]:
        root = self.entry("")
        return self._listing(root.id) if root and root.mode == FOLDER_MODE else []


class GitHistory:
    """Opens old commits, and shares what it reads between them. Methods may raise NotFetched."""

    def __init__(self, workspace: Workspace, *, strict: bool = False) -> None:
        self.workspace = workspace
        self.strict = strict  # a memory does not hold while an anchor has doubts
        self.git = workspace.git
        self.head = self.git.commit("HEAD") if self.git.in_repository else None
        self.objects: Objects = _StrictObjects(self.git)
        self.line = cache(partial(FirstParents, self.git))  # given the commit at its tip
        # A search comes back to the same few commits, and listing one is slow.
        self.tree = lru_cache(8)(partial(CommitTree, self.objects, work_tree=workspace.tree))
        self._code_in = cache(self._read_code_in)

    @cached_property
    def is_shallow(self) -> bool:
        return self.git.is_shallow

    def view(self, commit: str) -> View:
        return self.workspace.view.of(self.tree(commit))

    def search(self, commit: str | None, *names: str) -> Checker:
        """Return a checker that can search for just these names. None stands for the work tree."""
        if commit is None:
            return self.workspace.checker

        def listing(root: str) -> list[str]:
            code = self._code_in(root)
            return sorted({path for name in names for path in self.mentioning(code, name)})

        tree = _NarrowedTree(self.objects, commit, self.workspace.tree, listing)
        return Checker(self.workspace.view.of(tree))

    def checker(self, commit: str, memory: Memory) -> Checker:
        """Return a checker that can search for what this memory alone needs."""
        anchors = anchors_of(memory)
        for anchor in anchors:
            resolves_names = self.strict and anchor.is_derived
            moves_beyond_code = anchor.is_self_locating and not is_code(anchor.path)
            if resolves_names or moves_beyond_code or anchor.is_glob:
                return Checker(self.view(commit))
        return self.search(commit, *{text for anchor in anchors for text in anchor.search_texts})

    def holds(self, commit: str, memory: Memory) -> bool:
        """Return whether the memory's anchors were valid at the commit."""
        return self.checker(commit, memory).holds(memory, strict=self.strict)

    def mentioning(self, files: list[tuple[str, str]], name: str) -> list[str]:
        """Return the paths of those (path, blob id) whose text has every word of `name`."""
        blobs, filters = dict(files), self.objects.filters.version
        versions = {path: version_of_blob(path, blob) ^ filters for path, blob in files}
        view, read_file = self.workspace.view, self.objects.read_file
        index = WordIndex(view, versions, lambda path: read_file(path, blobs[path]))
        return index.files_with(words_of(name))

    def _read_code_in(self, folder: str) -> list[tuple[str, str]]:
        """Return the path and blob id of each code file in a folder, given by its id."""
        files = []
        for name, entry in self.objects.folder(folder).items():
            if entry.mode == FOLDER_MODE and name != STORE:
                files += [(f"{name}/{path}", blob) for path, blob in self._code_in(entry.id)]
            elif stat.S_ISREG(entry.mode) and is_code(name):
                files.append((name, entry.id))
        return files
