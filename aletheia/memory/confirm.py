"""Saying that memories are still true: all of those named, or none.

What is written depends only on the memory and the code, so that the same mending on two branches
merges cleanly. The clock has a part only in renewing an expiry.
"""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from aletheia.anchors.check import UNANCHORED_LIFE, expiry, is_reworded, seal_of_claim
from aletheia.anchors.seal import Sealed
from aletheia.clock import parse_duration, timestamp
from aletheia.errors import AletheiaError, Unreadable
from aletheia.history.affected import SET_BY_CONFIRMING
from aletheia.history.contested import contested
from aletheia.memory import sharing
from aletheia.memory.conflicts import clashes
from aletheia.memory.draft import checked_cues
from aletheia.memory.renewal import Confirmer
from aletheia.model import Memory, Note, Saved
from aletheia.store import memory_file, reader
from aletheia.store.personal_writer import writer_for
from aletheia.store.yaml_header import HeaderChanges, MalformedMemory
from aletheia.workspace import Workspace

_CONFLICT = re.compile(
    rb"^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*\n?",
    re.DOTALL | re.MULTILINE,
)
_EVIDENCE = SET_BY_CONFIRMING | {"baseline", "overruled"}


@dataclass(frozen=True)
class Plan:
    """What is to change in one memory's file."""

    memory: Memory
    changes: HeaderChanges
    notes: list[Note]
    content: bytes | None = None  # to be changed in place of the file's own


def confirm(
    groups: dict[Workspace, list[str]],
    cite: Sequence[str] = (),
    *,
    force: bool = False,
    pin: bool = False,
    ttl: str | None = None,
    when: Sequence[str] = (),
) -> list[Saved]:
    """Take each memory's evidence afresh. If one cannot hold, this raises and changes nothing.

    `groups` has the ids, by the workspace that holds them.
    """
    life = parse_duration(ttl) if ttl else None
    cues = checked_cues(when)
    if not force:
        sharing.refuse_written_credentials(cues)
    if not groups:
        raise AletheiaError("give the id of a memory to confirm; `aletheia review` lists them")
    plans = {
        workspace: _plans(workspace, prefixes, cite, cues, life, force=force, pin=pin)
        for workspace, prefixes in groups.items()
    }
    confirmed = []
    for workspace, its_plans in plans.items():
        files = carry_out(workspace, its_plans)
        store = workspace.current_store()
        for file, plan in zip(files, its_plans, strict=True):
            confirmed.append(Saved.of(workspace.checker.verdict(store.load(file)), plan.notes))
    return confirmed


def _plans(
    workspace: Workspace,
    prefixes: list[str],
    cite: Sequence[str],
    cues: list[str],
    life: float | None,
    *,
    force: bool,
    pin: bool,
) -> list[Plan]:
    memories = list(dict.fromkeys(map(workspace.store.find, prefixes)))
    confirmer = Confirmer(workspace)
    plans = {}
    for memory in memories:
        try:
            may_merge = memory.error and not memory.personal
            side, content = (may_merge and resolve_conflict(workspace, memory)) or (memory, None)
            _require_confirmable(workspace, side)
            sealed, baseline = confirmer.retake(side, cite, force=force, pin=pin)
            plan = _plan(side, sealed, baseline, life)
            if cues and tuple(cues) != side.when:
                plan.changes["when"] = cues
            if content:
                note = Note(f"its merge conflict is settled; now `git add {memory.file}`")
                plan.notes.append(note)
            plans[memory.id] = replace(plan, memory=memory, content=content)
        except AletheiaError as error:
            outcome = "nothing was changed" if len(memories) > 1 else "it is unchanged"
            raise AletheiaError(f"{memory.id} was not confirmed, and {outcome}: {error}") from None
    for clash in clashes(workspace.checker, [], memories):
        plan = plans[clash.memory.id]
        kept_with = {clash.other.id, *plan.changes.get("kept_with", plan.memory.kept_with)}
        plan.changes["kept_with"] = sorted(kept_with)
        plan.notes.append(
            Note(f"it stands beside {clash.other.id}, and review will not pair them again")
        )
    return list(plans.values())


def _require_confirmable(workspace: Workspace, memory: Memory) -> None:
    may_return = memory.archived and not memory.personal
    if may_return and any(each.memory == memory for each in contested(workspace)):
        return
    if memory.error:
        raise AletheiaError(memory.error)
    if memory.is_retired:
        state = "archived" if memory.archived else "superseded"
        raise AletheiaError(f"it is {state}; save the claim anew if it holds again")


def _plan(memory: Memory, sealed: Sealed, baseline: tuple[str, ...], life: float | None) -> Plan:
    changes = _confirmation(memory, sealed, life)
    if baseline != memory.baseline:
        changes["baseline"] = baseline
    notes = list(sealed.notes)
    if memory.archived:
        notes.append(Note("brought back from the archive"))
    return Plan(memory, changes, notes)


def carry_out(workspace: Workspace, plans: list[Plan]) -> list[str]:
    """Carry out the plans, and return each memory's file."""
    writer = writer_for(workspace.root, workspace.store)
    files = []
    with writer.lock():
        store = workspace.current_store()
        for plan in plans:
            if store.load(plan.memory.file) != plan.memory:
                raise AletheiaError(f"another process has just changed {plan.memory.id}; try again")
            if plan.changes or plan.content:
                # Fail before anything is written.
                writer.updated(plan.memory, plan.changes, plan.content)
        for plan in plans:
            memory = writer.restore(plan.memory) if plan.memory.archived else plan.memory
            if plan.changes or plan.content:
                writer.update(memory, plan.changes, plan.content)
            files.append(memory.file)
    return files


def anchor_changes(memory: Memory, sealed: Sealed) -> HeaderChanges:
    """Return the header fields that give `memory` these anchors."""
    changes: HeaderChanges = {}
    if sealed.texts != memory.anchors:
        changes["anchors"] = sealed.texts
    if sealed.needs_exact_names and not memory.exact_names:
        changes["exact_names"] = "true"
    return changes


def _confirmation(memory: Memory, sealed: Sealed, life: float | None = None) -> HeaderChanges:
    """Return the header fields that say that the claim holds on these anchors; maybe none."""
    changes = anchor_changes(memory, sealed) | _renewal(memory, sealed, life)
    if is_reworded(memory) or ("anchors" in changes and not memory.claim_seal):
        changes["claim_seal"] = seal_of_claim(memory.claim)
    if memory.doubts:
        changes["doubts"] = ()
    if sealed.doubts != memory.overruled:
        changes["overruled"] = sealed.doubts
    return changes


def lifetime(memory: Memory) -> float:
    """Return how long a memory was given to live when it was last confirmed; 0 if unknown."""
    end, start = expiry(memory), memory.updated or memory.created
    return end - start if end and start else 0


def _renewal(memory: Memory, sealed: Sealed, life: float | None) -> HeaderChanges:
    """Return the new expiry. Without a `life`, it gets as long again as it had, never less."""
    if not memory.can_expire:
        return {}
    now, end = time.time(), expiry(memory)
    if life is None:
        if end is None:
            return {}
        had = lifetime(memory)
        if sealed.anchors and not memory.anchors and had == UNANCHORED_LIFE:
            return {"expires": ""}  # it was to expire only for lack of evidence
        if memory.expires is None:
            return {"updated": timestamp(now)}
        life = max(had if had > 0 else UNANCHORED_LIFE, end - now)
    return {"updated": timestamp(now), "expires": timestamp(now + life)}


def resolve_conflict(workspace: Workspace, memory: Memory) -> tuple[Memory, bytes] | None:
    """Return the side whose evidence fits the merged code best, and its file's content."""
    try:
        raw = workspace.tree.read(memory.file)
        contents = [_CONFLICT.sub(side, raw) for side in (rb"\1", rb"\2")]
        parsed = [memory_file.parse(memory_file.text_of(content)) for content in contents]
        sides = [reader.from_fields(memory.file, memory_file.read(each)) for each in contents]
    except (Unreadable, MalformedMemory):
        return None
    ours, theirs = (
        ({key: value for key, value in header.items() if key not in _EVIDENCE}, body)
        for header, body in parsed
    )
    if contents[0] == raw or ours != theirs:
        return None
    return min(zip(sides, contents, strict=True), key=lambda pair: _misfit(workspace, pair[0]))


def _misfit(workspace: Workspace, side: Memory) -> tuple[bool, int, int]:
    verdict = workspace.checker.verdict(side)
    return verdict.has_failed_anchor, -len(side.anchors), len(verdict.changed_lines)
