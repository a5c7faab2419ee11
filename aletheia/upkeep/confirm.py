"""Saying that memories are still true: all of those named, or none."""

from __future__ import annotations

from collections.abc import Sequence

from aletheia.anchors.seal import Sealed
from aletheia.clock import parse_duration
from aletheia.errors import AletheiaError
from aletheia.history.contested import contested
from aletheia.memory.conflicts import clashes
from aletheia.model import Memory, Note, Saved
from aletheia.record import Record
from aletheia.store.writer import Writer
from aletheia.upkeep.header_changes import HeaderChanges, confirmation
from aletheia.upkeep.retaking import Retaker
from aletheia.workspace import Workspace


class KeptWith(Note):
    other_id: str

    def worded(self, memory_id: str) -> str:
        return f"it stands beside {self.other_id}, and review will not pair them again"


class Restored(Note):
    def worded(self, memory_id: str) -> str:
        return "brought back from the archive"


class Plan(Record):
    """What is to change in one memory's file."""

    memory: Memory
    changes: HeaderChanges
    notes: list[Note]


def confirm(
    workspace: Workspace,
    prefixes: Sequence[str],
    cite: Sequence[str] = (),
    *,
    force: bool = False,
    pin: bool = False,
    ttl: str | None = None,
) -> list[Saved]:
    """Take each memory's evidence afresh. If one cannot hold, this raises and changes nothing."""
    life = parse_duration(ttl) if ttl else None
    if not prefixes:
        raise AletheiaError("give the id of a memory to confirm; `aletheia review` lists them")
    memories = list(dict.fromkeys(map(workspace.store.find, prefixes)))
    retaker = Retaker(workspace)
    plans = {}
    for memory in memories:
        try:
            _require_confirmable(workspace, memory)
            sealed, baseline = retaker.retake(memory, cite, force=force, pin=pin)
            plans[memory.id] = _plan(memory, sealed, baseline, life)
        except AletheiaError as error:
            outcome = "nothing was changed" if len(memories) > 1 else "it is unchanged"
            raise AletheiaError(f"{memory.id} was not confirmed, and {outcome}: {error}") from None
    for clash in clashes(workspace.checker, [], memories):
        plan = plans[clash.memory.id]
        kept_with = {clash.other.id, *plan.changes.get("kept_with", plan.memory.kept_with)}
        plan.changes["kept_with"] = sorted(kept_with)
        plan.notes.append(KeptWith(clash.other.id))
    files = carry_out(workspace, list(plans.values()))
    store = workspace.current_store()
    verdicts = [workspace.checker.verdict(store.load(file)) for file in files]
    return [Saved.of(verdict, plans[verdict.id].notes) for verdict in verdicts]


def _require_confirmable(workspace: Workspace, memory: Memory) -> None:
    if memory.archived and any(each.memory == memory for each in contested(workspace)):
        return
    if memory.error:
        raise AletheiaError(memory.error)
    if memory.is_retired:
        state = "archived" if memory.archived else "superseded"
        raise AletheiaError(f"it is {state}; save the claim anew if it holds again")


def _plan(memory: Memory, sealed: Sealed, baseline: tuple[str, ...], life: float | None) -> Plan:
    changes = confirmation(memory, sealed, life)
    if baseline != memory.baseline:
        changes["baseline"] = baseline
    notes = list(sealed.notes)
    if memory.archived:
        notes.append(Restored())
    return Plan(memory, changes, notes)


def carry_out(workspace: Workspace, plans: list[Plan]) -> list[str]:
    """Carry out the plans, and return each memory's file."""
    writer = Writer(workspace.root)
    files = []
    with writer.lock():
        store = workspace.current_store()
        for plan in plans:
            if store.load(plan.memory.file) != plan.memory:
                raise AletheiaError(f"another process has just changed {plan.memory.id}; try again")
            if plan.changes:
                writer.updated(plan.memory, plan.changes)  # fail before anything is written
        for plan in plans:
            memory = writer.restore(plan.memory) if plan.memory.archived else plan.memory
            if plan.changes:
                writer.update(memory, plan.changes)
            files.append(memory.file)
    return files
