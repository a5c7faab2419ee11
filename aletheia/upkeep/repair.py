"""New anchors for stale memories whose evidence can be found again."""

from __future__ import annotations

from aletheia.anchors.reasons import FollowedThroughEdit
from aletheia.anchors.seal import Sealed
from aletheia.errors import AletheiaError
from aletheia.history.relocate import Relocation
from aletheia.history.tracing.old_trees import NotFetched
from aletheia.model import Memory, Verdict
from aletheia.record import Record
from aletheia.upkeep.confirm import Plan, carry_out
from aletheia.upkeep.header_changes import anchor_changes
from aletheia.upkeep.repair_wording import names_the_old, superseding_command
from aletheia.upkeep.retaking import Retaker
from aletheia.workspace import Workspace


class Repair(Record):
    """What can be done for one stale memory."""

    verdict: Verdict  # before the repair
    summary: str  # what was found, or why nothing is proposed
    anchors: tuple[str, ...] = ()
    diff: str = ""
    command: str = ""  # to run instead, where the claim's own words have to change
    applied: bool = False


def repairs(
    workspace: Workspace, prefix: str | None = None, *, apply: bool = False
) -> list[Repair]:
    """Return one repair for the memory named, or for each that is stale."""
    checker, store = workspace.checker, workspace.store
    if prefix is None:
        verdicts = [verdict for verdict in checker.verdicts(store.active()) if verdict.stale]
    else:
        verdicts = [checker.verdict(store.find(prefix))]
    repairer = _Repairer(workspace, apply)
    return [repairer.repair(verdict) for verdict in verdicts]


class _Repairer:
    def __init__(self, workspace: Workspace, apply: bool) -> None:
        self._workspace = workspace
        self._apply = apply
        self._retaker = Retaker(workspace)

    def repair(self, verdict: Verdict) -> Repair:
        if needless := _nothing_to_find(verdict):
            return Repair(verdict, needless)
        try:
            return self._proposal(verdict)
        except AletheiaError as error:
            return Repair(verdict, f"no repair: {error}")
        except NotFetched:
            return Repair(verdict, "no repair: this clone lacks the old files to compare")

    def _proposal(self, verdict: Verdict) -> Repair:
        workspace, memory = self._workspace, verdict.memory
        moves = Relocation(self._retaker.successors, memory)
        sealed = self._retaker.follow(memory, moves)
        paths = moves.files | {old.path: new.path for old, new in moves.places.items()}
        paths = {old: new for old, new in paths.items() if old != new}
        names = {old.name: new.name for old, new in moves.places.items() if old.name != new.name}
        changes = "; ".join(f"{old} → {new}" for old, new in (names | paths).items())
        repair = Repair(verdict, f"found again: {changes}", sealed.texts, "\n".join(moves.diffs))
        if names_the_old(memory.claim, paths, names):
            advice = "the claim names what has changed, so check this wording and run it"
            command = superseding_command(workspace.checker, memory, sealed, paths, names)
            return repair.replace(summary=f"{repair.summary}; {advice}", command=command)
        if self._apply:
            self._write(memory, sealed, is_edited=moves.is_edited)
            return repair.replace(summary=f"repaired: {changes}", applied=True)
        return repair

    def _write(self, memory: Memory, sealed: Sealed, *, is_edited: bool) -> None:
        changes = anchor_changes(memory, sealed)
        if is_edited:
            doubts = [*memory.doubts, FollowedThroughEdit().worded()]
            changes["doubts"] = list(dict.fromkeys(doubts))
        carry_out(self._workspace, [Plan(memory, changes, [])])


def _nothing_to_find(verdict: Verdict) -> str | None:
    memory = verdict.memory
    if memory.error:
        return f"no repair: its file cannot be read; mend {memory.file}"
    if memory.is_retired:
        return f"no repair: it is {'archived' if memory.archived else 'superseded'}"
    if verdict.has_failed_anchor:
        return None
    if verdict.stale:
        return f"it has only expired; `aletheia confirm {memory.id}` renews it"
    if verdict.doubts:
        return f"it needs no repair; if it is still true, run `aletheia confirm {memory.id}`"
    return "it holds, so there is nothing to repair"
