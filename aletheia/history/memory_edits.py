"""What a change does to the shared memories themselves."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from aletheia.history.change import Change
from aletheia.model import Memory
from aletheia.repo.git.trees import IndexTree
from aletheia.store.reader import Store, id_of, is_shared_memory
from aletheia.store.retirement import settled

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


def memory_edits(change: Change, store: Store) -> list[MemoryEdit]:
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
