"""A change to a project: the paths that differ, and a tree for before and for after."""

import os
from collections.abc import Iterable, Mapping
from itertools import chain

from aletheia.code.symbols import Symbols
from aletheia.errors import GitError
from aletheia.model import Memory
from aletheia.repo.git.command import Git
from aletheia.repo.git.diff import FileChange, TreeEntry, raw_diff
from aletheia.repo.git.objects import Objects
from aletheia.repo.git.trees import EarlierTree, IndexTree
from aletheia.repo.view import View
from aletheia.store import reader
from aletheia.store.dependents import ChangedFiles
from aletheia.store.retirement import settled
from aletheia.workspace import Workspace

_DIFF = ("diff", "--relative", "--no-ext-diff")
_MERGED = "GITHEAD_"  # with a commit's id, a variable that `git merge` sets


class Change:
    """Two trees, of which `before` is `after` with just the changed paths put back."""

    def __init__(self, after: View, objects: Objects, old: Mapping[str, TreeEntry | None]) -> None:
        self.after = after
        self.before = after.of(EarlierTree(objects, after.tree, old))
        self.paths = old.keys()
        self.files = ChangedFiles(self.paths, self.before, Symbols(after))
        self.objects = objects
        self._old = old
        self._staged: list[Memory] | None = None

    def affected(self, workspace: Workspace) -> list[Memory]:
        """Return the active memories whose verdict the change can have altered, in order of id."""
        tree = self.after.tree
        if isinstance(tree, IndexTree):
            # A memory that git does not track yet is still one that a commit can break.
            untracked = set(workspace.store.versions()) - tree.entries.keys() - self.paths
            every = settled(self.shared_after(workspace.store))
            every += map(workspace.store.load, untracked)
            memories = [each for each in every if not each.is_retired and self.files.affect(each)]
        else:
            memories = list(chain.from_iterable(workspace.dependents.affected_by(self.files)))
        return sorted(memories, key=lambda memory: (memory.id, memory.file))

    def shared_after(self, store: reader.Store) -> list[Memory]:
        """Return what each shared memory's file says after the change, archived ones too."""
        tree = self.after.tree
        if not isinstance(tree, IndexTree):
            return [memory for memory in store.as_written() if not memory.local]
        if self._staged is None:
            files = filter(reader.is_shared_memory, tree.entries)
            self._staged = reader.load_each(self.after, files)
        return self._staged

    def shared_before(self, after: list[Memory]) -> list[Memory]:
        """Return the same for before the change, given the answer for after it."""
        unchanged = [memory for memory in after if memory.file not in self._old]
        changed = (file for file in self._old if self._old[file] and reader.is_shared_memory(file))
        return unchanged + reader.load_each(self.before, changed)

    def earlier(self, memory: Memory) -> Memory | None:
        """Return the memory as its file stood before, or None if the change added it."""
        if memory.file not in self._old:
            return memory
        return reader.load(self.before, memory.file) if self._old[memory.file] else None


def staged(workspace: Workspace, *parent: str) -> Change:
    """Return the change to the index from a parent of the coming commit, by default HEAD."""
    objects = Objects(workspace.git)
    deltas = raw_diff(workspace.git, *_DIFF, "--cached", *parent, "--")
    old = {delta.path: delta.old_entry for delta in deltas}
    return Change(workspace.view.of(IndexTree(objects, workspace.tree)), objects, old)


def since(workspace: Workspace, revision: str) -> Change:
    """Return the change from the merge base with `revision` to the work tree."""
    git = workspace.git
    deltas = raw_diff(git, *_DIFF, _merge_base(git, revision), "--")
    old = {delta.path: delta.old_entry for delta in deltas}
    untracked = dict.fromkeys(git.fields("ls-files", "-oz", "--exclude-standard"))
    return Change(workspace.view, Objects(git), untracked | old)


def of_deltas(workspace: Workspace, deltas: Iterable[FileChange]) -> Change:
    """Return the change that `deltas`, with paths from the repository's top, made on disk."""
    prefix = workspace.git.prefix
    inside = (delta for delta in deltas if delta.path.startswith(prefix))
    old = {delta.path.removeprefix(prefix): delta.old_entry for delta in inside}
    return Change(workspace.view, Objects(workspace.git), old)


def commits_being_merged(git: Git) -> list[str]:
    """Return the parents other than HEAD that the coming commit will have."""
    try:
        location = os.path.join(git.root, git.text("rev-parse", "--git-path", "MERGE_HEAD"))
        with open(location, encoding="ascii", errors="replace") as file:
            named = file.read().split()
    except OSError:
        # Git runs the pre-merge-commit hook before it writes that file.
        named = [name.removeprefix(_MERGED) for name in os.environ if name.startswith(_MERGED)]
    return [commit for commit in map(git.commit, named) if commit]


def _merge_base(git: Git, revision: str) -> str:
    commit = git.commit(revision)
    if commit and not git.commit("HEAD"):
        raise GitError("this branch has no commit yet, so nothing can be compared; use --staged")
    ours = ["HEAD", *commits_being_merged(git)]
    if commit and (base := git.text("merge-base", commit, *ours, ok=(0, 1))):
        return base
    fault = f"HEAD and {revision} share no history" if commit else f"unknown revision {revision!r}"
    if git.is_shallow:
        raise GitError(f"{fault} in this shallow clone; fetch more with `git fetch --unshallow`")
    raise GitError(f"{fault}; give a branch, tag or commit of this repository, such as origin/main")
