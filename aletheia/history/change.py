"""A change to a project, and what it does to memories: through the code, and to their own files."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from aletheia.anchors import baseline
from aletheia.anchors.check import Checker
from aletheia.code.symbols import Symbols
from aletheia.errors import GitError, Unreadable
from aletheia.model import AnchorState, Memory, Verdict, Violation
from aletheia.repo.git.command import Git
from aletheia.repo.git.log import FileChange, TreeEntry, raw_diff
from aletheia.repo.git.objects import Objects
from aletheia.repo.git.trees import EarlierTree, IndexTree
from aletheia.repo.view import View
from aletheia.store.dependents import ChangedFiles
from aletheia.store.reader import Store, id_of, is_shared_memory, load, load_each
from aletheia.store.retirement import settled
from aletheia.workspace import Workspace

_DIFF = ("diff", "--relative", "--no-ext-diff")
_MERGED = "GITHEAD_"  # with a commit's id, a variable that `git merge` sets

DELETED = "deleted"
ARCHIVED = "archived"
SUPERSEDED = "superseded"
UNTRACKED = "untracked"  # it supersedes a tracked memory, and is not part of the commit
REWORDED = "reworded"
EDITED = "edited"
RESTORED = "restored"
ADDED = "added"
CONFIRMED = "confirmed"
# In the order in which a reviewer should hear of them.
ACTIONS = (DELETED, ARCHIVED, SUPERSEDED, UNTRACKED, REWORDED, EDITED, RESTORED, ADDED, CONFIRMED)

_BOOKKEEPING = {"file", "superseded_by"}
SET_BY_CONFIRMING = {"anchors", "updated", "expires", "claim_seal", "doubts", "exact_names"}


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

    def shared_after(self, store: Store) -> list[Memory]:
        """Return what each shared memory's file says after the change, archived ones too."""
        tree = self.after.tree
        if not isinstance(tree, IndexTree):
            return [memory for memory in store.as_written() if not memory.local]
        if self._staged is None:
            files = filter(is_shared_memory, tree.entries)
            self._staged = load_each(self.after, files)
        return self._staged

    def shared_before(self, after: list[Memory]) -> list[Memory]:
        """Return the same for before the change, given the answer for after it."""
        unchanged = [memory for memory in after if memory.file not in self._old]
        changed = (file for file in self._old if self._old[file] and is_shared_memory(file))
        return unchanged + load_each(self.before, changed)

    def earlier(self, memory: Memory) -> Memory | None:
        """Return the memory as its file stood before, or None if the change added it."""
        if memory.file not in self._old:
            return memory
        return load(self.before, memory.file) if self._old[memory.file] else None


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


@dataclass(frozen=True)
class MemoryEdit:
    """What became of one memory."""

    action: str
    memory: Memory  # as it is now, or as it was if it is deleted
    earlier: Memory | None = None
    untracked_file: str = ""  # which belongs to this edit, and which the commit would lack

    @property
    def retires(self) -> bool:
        """Tell whether it ends a memory that was active."""
        was_active = self.earlier is not None and not self.earlier.is_retired
        return was_active and self.action in (DELETED, ARCHIVED, SUPERSEDED)

    @property
    def leaves_it_active(self) -> bool:
        return self.action != DELETED and not self.memory.is_retired

    @property
    def old_claim(self) -> str | None:
        """Return what it said before, if that was something else."""
        if self.earlier is None or self.earlier.error or self.memory.error:
            return None
        is_rewrapped = self.earlier.claim.split() == self.memory.claim.split()
        return None if is_rewrapped else self.earlier.claim

    @property
    def fields(self) -> list[str]:
        """Return the names of the fields that differ."""
        then = vars(self.earlier) if self.earlier else {}
        differing = (name for name in then if then[name] != getattr(self.memory, name))
        return [name for name in differing if name not in _BOOKKEEPING]


@dataclass(frozen=True)
class Impact:
    """What a change did to one memory."""

    verdict: Verdict
    before: Verdict | None  # None if the change added the memory
    touched: bool  # the change edited the evidence itself
    fails: bool  # the change is to be refused for it
    raised_doubt: bool  # it is to be refused if doubts count too
    broke: bool  # it went stale through the change, or would have if that had not retired it
    new_violations: tuple[Violation, ...] = ()
    edit: MemoryEdit | None = None  # what the change did to the memory itself


def impacts(change: Change, memories: list[Memory], *, spare_old_debt: bool = True) -> list[Impact]:
    """Judge these memories on both sides of the change."""
    after, before = Checker(change.after), Checker(change.before)
    old_text, new_text = _AnchoredText(change.before), _AnchoredText(change.after)
    affected = []
    for verdict in after.live_verdicts(memories):
        earlier = change.earlier(verdict.memory)
        was = before.verdict(earlier) if earlier else None
        if was and was.is_dormant:  # the change has brought its statement back
            was = None
        is_same = earlier == verdict.memory
        old_states = was.anchors if was and is_same else before.states(verdict.memory)
        pairs = zip(old_states, verdict.anchors, strict=True)
        touched = any(old_text.of(old) != new_text.of(new) for old, new in pairs)
        broke = _broke(verdict, was)
        violations = tuple(baseline.added(verdict.violations, was.violations if was else ()))
        fails = bool(violations) or (broke if spare_old_debt else verdict.stale)
        was_doubted = spare_old_debt and was is not None and bool(was.doubts or was.stale)
        is_new_doubt = bool(verdict.doubts) and not was_doubted
        affected.append(Impact(verdict, was, touched, fails, is_new_doubt, broke, violations))
        if verdict.stale and was and was.unchecked and change.objects.gap:  # as in a partial clone
            raise GitError(f"cannot tell what this change broke: {change.objects.gap}")
    return affected


def _broke(now: Verdict, before: Verdict | None) -> bool:
    """Tell whether it is stale through this change, as opposed to old debt."""
    if not now.stale or before is None or not before.stale:
        return now.stale
    return before.unchecked and not now.unchecked  # nothing shows that it is old


class _AnchoredText:
    def __init__(self, view: View) -> None:
        self._lines = lru_cache(maxsize=16)(lambda path: view.source(path).split(b"\n"))

    def of(self, state: AnchorState) -> object:
        """Return the file in which an anchor holds and what stands there, but not the lines."""
        if not state.pointers or not state.pointers[0].start:
            return state.freshness
        path = state.pointers[0].path
        try:
            return path, [self._lines(path)[at.start - 1 : at.end] for at in state.pointers]
        except Unreadable:
            return None


def report(workspace: Workspace, change: Change, *, spare_old_debt: bool = True) -> list[Impact]:
    """Return an impact for each memory that the change affects or edits, in order of id."""
    edits = _memory_edits(change, workspace.store)
    active = {edit.memory.file: edit for edit in edits if edit.leaves_it_active}
    affected = impacts(change, change.affected(workspace), spare_old_debt=spare_old_debt)
    listed = [replace(each, edit=active.get(each.verdict.memory.file)) for each in affected]
    judged = {impact.verdict.memory.file for impact in affected}
    after, before = Checker(change.after), Checker(change.before)
    for edit in edits:
        if not edit.leaves_it_active or edit.memory.file not in judged:
            listed.append(_of_edit(edit, after, before))
    return sorted(listed, key=lambda impact: impact.verdict.id)


def staged_report(workspace: Workspace) -> list[Impact]:
    """Report on the index. A merge answers only for what is wrong on none of its sides."""
    listed = report(workspace, staged(workspace))
    for parent in commits_being_merged(workspace.git):
        if any(impact.fails or impact.raised_doubt or impact.broke for impact in listed):
            from_there = report(workspace, staged(workspace, parent))
            by_file = {impact.verdict.memory.file: impact for impact in from_there}
            listed = [_on_both(each, by_file.get(each.verdict.memory.file)) for each in listed]
    return listed


def _of_edit(edit: MemoryEdit, after: Checker, before: Checker) -> Impact:
    """Return the impact on a memory that is only listed, and so never fails the change."""
    was = before.verdict(edit.earlier) if edit.earlier else None
    broke = False
    if was and edit.retires:
        if_kept = after.verdict(was.memory)
        has_new_violation = len(if_kept.violations) > len(was.violations)
        broke = has_new_violation or (if_kept.stale and not was.stale)
    now = after.verdict(edit.memory)
    return Impact(now, was, touched=False, fails=False, raised_doubt=False, broke=broke, edit=edit)


def _on_both(ours: Impact, theirs: Impact | None) -> Impact:
    """Keep of the blame only what the change also has when seen from its other parent."""
    if theirs is None:
        return replace(ours, fails=False, raised_doubt=False, broke=False, new_violations=())
    broke = ours.broke and theirs.broke
    violations = tuple(new for new in ours.new_violations if new in theirs.new_violations)
    return replace(
        ours,
        fails=ours.fails and (broke or bool(violations)),
        raised_doubt=ours.raised_doubt and theirs.raised_doubt,
        broke=broke,
        new_violations=violations,
    )


def _memory_edits(change: Change, store: Store) -> list[MemoryEdit]:
    """Return an edit for each memory that differs, even if only through another one's file."""
    edits = []
    if any(map(is_shared_memory, change.paths)):
        written = change.shared_after(store)
        after, before = _by_id(written), _by_id(change.shared_before(written))
        for memory_id in sorted(after.keys() | before.keys()):
            if memory_id not in after:
                edits.append(MemoryEdit(DELETED, before[memory_id], before[memory_id]))
            elif edit := _edit(after[memory_id], before.get(memory_id)):
                edits.append(edit)
    if isinstance(tree := change.after.tree, IndexTree):
        return _with_untracked(edits, tree, store)
    return edits


def _by_id(written: Iterable[Memory]) -> dict[str, Memory]:
    archived_first = sorted(settled(written), key=lambda memory: not memory.archived)
    return {memory.id: memory for memory in archived_first}


def _edit(memory: Memory, earlier: Memory | None) -> MemoryEdit | None:
    edit = MemoryEdit(EDITED, memory, earlier)
    if memory.archived and not (earlier and earlier.archived):
        return replace(edit, action=ARCHIVED)
    if earlier is None:
        return replace(edit, action=ADDED)
    if memory.is_retired != earlier.is_retired:
        return replace(edit, action=SUPERSEDED if memory.is_retired else RESTORED)
    if edit.old_claim is not None:
        return replace(edit, action=REWORDED)
    if not edit.fields:
        return None
    keeps_its_evidence = len(memory.anchors) >= len(earlier.anchors)
    if keeps_its_evidence and SET_BY_CONFIRMING.issuperset(edit.fields):
        return replace(edit, action=CONFIRMED)
    return edit


def _with_untracked(edits: list[MemoryEdit], index: IndexTree, store: Store) -> list[MemoryEdit]:
    """Add what `git commit -a` leaves out: a new successor, and the archive's copy of a memory."""
    tracked_ids = set(map(id_of, filter(is_shared_memory, index.entries)))
    by_id = {edit.memory.id: edit for edit in edits}
    replaceable = tracked_ids | by_id.keys()
    for file in (*store.versions(), *store.archived_files()):
        if file in index.entries or not is_shared_memory(file):
            continue
        memory = store.load(file)
        edit = by_id.get(memory.id)
        if edit and edit.action == DELETED and memory.archived:
            by_id[memory.id] = replace(edit, untracked_file=file)
        elif memory.id not in replaceable and not replaceable.isdisjoint(memory.supersedes):
            by_id[memory.id] = MemoryEdit(UNTRACKED, memory, untracked_file=file)
    return list(by_id.values())
