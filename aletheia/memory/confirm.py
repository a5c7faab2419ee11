"""Saying that memories are still true, by taking their evidence afresh from today's code.

`confirm`, `verify --reseal` and `repair --apply` all come through here, and so refuse alike.
What is written depends only on the memory and the code, so that the same mending on two branches
merges cleanly. The clock has a part only in renewing an expiry.
"""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from aletheia.anchors import check
from aletheia.anchors.anchor import Anchor, Evidence
from aletheia.anchors.kinds import all_anchors
from aletheia.anchors.places import place_of
from aletheia.anchors.seal import Sealed, Sealer
from aletheia.clock import timestamp
from aletheia.errors import AletheiaError, Unreadable
from aletheia.history.change import SET_BY_CONFIRMING
from aletheia.history.contested import contested
from aletheia.history.tracing.git_history import GitHistory, NotFetched
from aletheia.history.tracing.relocate import Relocation
from aletheia.history.tracing.renames import Renames
from aletheia.history.tracing.successors import Successors
from aletheia.memory import rules, sharing
from aletheia.memory.conflicts import clashes
from aletheia.memory.verdict_text import superseding_advice
from aletheia.model import CODE, FACT, STALE, AnchorState, Memory, Note, Saved
from aletheia.store import memory_file, reader
from aletheia.store.personal_writer import writer_for
from aletheia.store.yaml_header import HeaderChanges, MalformedMemory
from aletheia.workspace import Workspace

_CONFLICT = re.compile(
    rb"^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*\n?",
    re.DOTALL | re.MULTILINE,
)
_EVIDENCE = SET_BY_CONFIRMING | {"baseline", "overruled"}


class Request(NamedTuple):
    """The options with which memories are confirmed."""

    cite: Sequence[str] = ()
    cues: Sequence[str] = ()
    life: float | None = None  # in seconds
    force: bool = False
    pin: bool = False


class Plan(NamedTuple):
    """What is to change in one memory's file."""

    memory: Memory
    changes: HeaderChanges
    notes: list[Note]
    content: bytes | None = None  # to be changed in place of the file's own


def confirm(groups: dict[Workspace, list[str]], request: Request) -> list[Saved]:
    """Take each memory's evidence afresh. If one cannot hold, this raises and changes nothing.

    `groups` has the ids, by the workspace that holds them.
    """
    if not request.force:
        sharing.refuse_written_credentials(request.cues)
    if not groups:
        raise AletheiaError("give the id of a memory to confirm; `aletheia review` lists them")
    plans = {workspace: _plans(workspace, groups[workspace], request) for workspace in groups}
    confirmed = []
    for workspace, its_plans in plans.items():
        files = carry_out(workspace, its_plans)
        store = workspace.current_store()
        for file, plan in zip(files, its_plans, strict=True):
            confirmed.append(Saved.of(workspace.checker.verdict(store.load(file)), plan.notes))
    return confirmed


def _plans(workspace: Workspace, prefixes: list[str], request: Request) -> list[Plan]:
    memories = list(dict.fromkeys(map(workspace.store.find, prefixes)))
    confirmer = Confirmer(workspace)
    plans = {}
    for memory in memories:
        try:
            may_merge = memory.error and not memory.personal
            side, content = (may_merge and resolve_conflict(workspace, memory)) or (memory, None)
            _require_confirmable(workspace, side)
            sealed, baseline = confirmer.retake(side, request)
        except AletheiaError as error:
            outcome = "nothing was changed" if len(memories) > 1 else "it is unchanged"
            raise AletheiaError(f"{memory.id} was not confirmed, and {outcome}: {error}") from None
        if memory.archived:
            sealed.notes.append(Note("brought back from the archive"))
        if content:
            sealed.notes.append(Note(f"its merge conflict is settled; now `git add {memory.file}`"))
        changes = _confirmation(side, sealed, baseline, request)
        plans[memory.id] = Plan(memory, changes, sealed.notes, content)
    for clash in clashes(workspace.checker, [], memories):
        plan, other_id = plans[clash.memory.id], clash.other.id
        kept_with = {other_id, *plan.changes.get("kept_with", plan.memory.kept_with)}
        plan.changes["kept_with"] = sorted(kept_with)
        plan.notes.append(Note(f"it stands beside {other_id}, and review will not pair them again"))
    return list(plans.values())


def _require_confirmable(workspace: Workspace, memory: Memory) -> None:
    if memory.archived and not memory.personal and memory in contested(workspace):
        return
    if memory.error:
        raise AletheiaError(memory.error)
    if memory.is_retired:
        state = "archived" if memory.archived else "superseded"
        raise AletheiaError(f"it is {state}; save the claim anew if it holds again")


def carry_out(workspace: Workspace, plans: list[Plan]) -> list[str]:
    """Carry out the plans, and return each memory's file."""
    writer = writer_for(workspace.root, workspace.store)
    files = []
    with writer.lock():
        store = workspace.current_store()
        for plan in plans:
            if store.load(plan.memory.file) != plan.memory:
                raise AletheiaError(f"another process has just changed {plan.memory.id}; try again")
            if plan.changes or plan.content:  # fail before anything is written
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


def _confirmation(
    memory: Memory, sealed: Sealed, baseline: tuple[str, ...], request: Request
) -> HeaderChanges:
    """Return the header fields that say that the claim holds on these anchors; maybe none."""
    changes = anchor_changes(memory, sealed) | _renewal(memory, sealed, request.life)
    if check.is_reworded(memory) or ("anchors" in changes and not memory.claim_seal):
        changes["claim_seal"] = check.seal_of_claim(memory.claim)
    cues = tuple(request.cues) or memory.when
    lists = {"doubts": (), "overruled": sealed.doubts, "baseline": baseline, "when": cues}
    return changes | {key: value for key, value in lists.items() if value != getattr(memory, key)}


def lifetime(memory: Memory) -> float:
    """Return how long a memory was given to live when it was last confirmed; 0 if unknown."""
    end, start = check.expiry(memory), memory.updated or memory.created
    return end - start if end and start else 0


def _renewal(memory: Memory, sealed: Sealed, life: float | None) -> HeaderChanges:
    """Return the new expiry. Without a `life`, it gets as long again as it had, never less."""
    if not memory.can_expire:
        return {}
    now, end = time.time(), check.expiry(memory)
    if life is None:
        if end is None:
            return {}
        had = lifetime(memory)
        if sealed.anchors and not memory.anchors and had == check.UNANCHORED_LIFE:
            return {"expires": ""}  # it was to expire only for lack of evidence
        if memory.expires is None:
            return {"updated": timestamp(now)}
        life = max(had if had > 0 else check.UNANCHORED_LIFE, end - now)
    return {"updated": timestamp(now), "expires": timestamp(now + life)}


def resolve_conflict(workspace: Workspace, memory: Memory) -> tuple[Memory, bytes] | None:
    """Return the side whose evidence fits the merged code best, and its file's content."""
    try:
        raw = workspace.tree.read(memory.file)
        contents = [_CONFLICT.sub(side, raw) for side in (rb"\1", rb"\2")]
        ours, theirs = map(_without_evidence, contents)
        sides = [reader.from_fields(memory.file, memory_file.read(each)) for each in contents]
    except (Unreadable, MalformedMemory):
        return None
    if contents[0] == raw or ours != theirs:
        return None
    return min(zip(sides, contents, strict=True), key=lambda pair: _misfit(workspace, pair[0]))


def _without_evidence(content: bytes) -> object:
    header, body = memory_file.parse(memory_file.text_of(content))
    return {key: value for key, value in header.items() if key not in _EVIDENCE}, body


def _misfit(workspace: Workspace, side: Memory) -> tuple[bool, int, int]:
    verdict = workspace.checker.verdict(side)
    return verdict.has_failed_anchor, -len(side.anchors), len(verdict.changed_lines)


class Confirmer:
    """Retakes any number of memories, and shares what it reads of history between them."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._sealer = Sealer(workspace.symbols, workspace.root)

    def retake(self, memory: Memory, request: Request) -> tuple[Sealed, tuple[str, ...]]:
        """Return the anchors and the baseline that the memory would have if it were confirmed.

        The doubts beside the anchors are those that have been overruled.
        """
        cite, force, pin = request.cite, request.force, request.pin
        if memory.personal:
            sharing.refuse_project_code((), cite, pin)
            return Sealed(all_anchors(memory), []), ()
        notes: list[Note] = []
        if cite:
            evidence = self._with_citations(memory, cite, notes)
        else:
            evidence = self._with_successors(memory, notes)
        evidence = self._without_failures(evidence, notes, request)
        sealed = self._resealed(evidence, confirm=True)
        overruled: tuple[str, ...] = ()
        if memory.kind == FACT:
            pinned = self._read_claim(memory, sealed, notes, force)
            overruled = pinned.doubts
            if pin:
                sealed = replace(pinned, notes=[*sealed.notes, *pinned.notes])
            elif self._needs_pins(memory, sealed, is_cited=bool(cite)):
                sealed = replace(sealed, anchors=pinned.anchors)
        self._refuse_leaks(memory, sealed, force=force)
        notes += sealed.notes
        bans = rules.bans_among(memory, sealed.anchors)
        baseline = rules.take_baseline(self.workspace.view, bans, notes)
        return Sealed(sealed.anchors, notes, overruled), baseline

    def follow(self, memory: Memory, moves: Relocation) -> Sealed:
        """Return the anchors at their new places, for a claim that nobody has vouched for."""
        evidence = self._on_anchors(memory, moves.anchors)
        # Resealing would accept any content for a `body` or `file` anchor, so they are tried first.
        if failure := check.first_failure(evidence):
            raise AletheiaError(failure.reason)
        sealed = self._resealed(evidence, confirm=False)
        if memory.kind == FACT:
            self._read_claim(memory, sealed, [], force=False)
        self._refuse_leaks(memory, sealed, force=False)
        return sealed

    def _on_anchors(self, memory: Memory, anchors: list[Anchor]) -> Evidence:
        """Return its evidence with anchors from today's code, whose names are never abbreviated."""
        return Evidence(self.workspace.symbols, replace(memory, exact_names=True), anchors)

    def _resealed(self, evidence: Evidence, *, confirm: bool) -> Sealed:
        """Do as `Sealer.reseal`, but leave a rule's `absent` anchors to its baseline."""
        bans = rules.bans_among(evidence.memory, evidence.anchors)
        others = [anchor for anchor in evidence.anchors if anchor not in bans]
        unbanned = Evidence(evidence.symbols, evidence.memory, others)
        sealed = self._sealer.reseal(unbanned, confirm=confirm)
        return replace(sealed, anchors=[*bans, *sealed.anchors])

    def _refuse_leaks(self, memory: Memory, sealed: Sealed, *, force: bool) -> None:
        old = all_anchors(memory)
        new = [anchor for anchor in sealed.anchors if anchor not in old]
        if not memory.local:
            sharing.refuse_private_source(self.workspace.view, new)
        if not force:
            sharing.refuse_kept_credentials(self.workspace.symbols, new)

    def _needs_pins(self, memory: Memory, sealed: Sealed, *, is_cited: bool) -> bool:
        """Tell whether, without new pins, the memory could be checked less well than it was."""
        verdict = self.workspace.checker.verdict(memory)
        if verdict.basis == CODE and all(anchor.basis != CODE for anchor in sealed.anchors):
            return True
        was_pinned = any(anchor.is_pin for anchor in all_anchors(memory))
        return was_pinned and (is_cited or verdict.stale or bool(verdict.doubts))

    def _with_citations(self, memory: Memory, cite: Sequence[str], notes: list[Note]) -> Evidence:
        """Return the evidence with the cited lines in place of the quotes that are not intact."""
        cited = self._sealer.seal(memory.claim, [], cite=cite, pin=False)
        notes += cited.notes
        old = self.workspace.checker.evidence(memory)
        quotes = [anchor for anchor in old.anchors if anchor.is_quote]
        changed = [quote for quote in quotes if check.state_of(old, quote).fails(strict=True)]
        kept = [anchor for anchor in old.anchors if anchor not in changed]
        anchors = list(dict.fromkeys([*kept, *cited.anchors]))
        return Evidence(self.workspace.symbols, memory, anchors)

    def _with_successors(self, memory: Memory, notes: list[Note]) -> Evidence:
        """Return the evidence at its new places if it fails, and each part has one successor."""
        evidence = self.workspace.checker.evidence(memory)
        if not any(_failures(evidence)):
            return evidence
        try:
            moves = Relocation(self.successors, memory)
        except (AletheiaError, NotFetched):
            return evidence
        for old, new in (*moves.files.items(), *moves.places.items()):
            if old != new:
                advice = "supersede the claim if it names the old one"
                notes.append(Note(f"followed {old!s} to {new!s}; {advice}"))
        return self._on_anchors(memory, moves.anchors)

    @cached_property
    def successors(self) -> Successors:
        history = GitHistory(self.workspace)
        return Successors(history, Renames(history))

    def _without_failures(
        self, evidence: Evidence, notes: list[Note], request: Request
    ) -> Evidence:
        """Drop the anchors that fail, or raise if nothing vouches for the claim in their place."""
        memory, force = evidence.memory, request.force
        lost = {}
        for anchor, state in _failures(evidence):
            if state.is_forbidden and not force:
                raise AletheiaError(f"{state.reason}. {_remedy(memory)}")
            if state.unchecked and not force:
                raise AletheiaError(f"{state.reason}. Mend that, or drop the anchor with --force")
            if not state.violations:
                lost[anchor] = state.reason
        kept = [anchor for anchor in evidence.anchors if anchor not in lost]
        has_a_place = any(anchor.locates_others or anchor.is_quote for anchor in kept)
        is_vouched_for = request.cite or (has_a_place and (force or check.is_reworded(memory)))
        if lost and memory.kind == FACT and not is_vouched_for:
            raise AletheiaError(
                f"{next(iter(lost.values()))}. If it still holds, give the lines that prove it "
                f"with --cite PATH:LINES; if not, say what is with `{superseding_advice(memory)}`"
            )
        notes += [Note(f"dropped {anchor.heading}: {reason}") for anchor, reason in lost.items()]
        return Evidence(evidence.symbols, memory, kept)

    def _read_claim(self, memory: Memory, sealed: Sealed, notes: list[Note], force: bool) -> Sealed:
        """Return the anchors with the claim's pins. Raises if the code contradicts the claim."""
        renewed = self._on_anchors(memory, sealed.anchors)
        pinned = self._sealer.reseal(renewed, pin=True)
        objections = [doubt for doubt in pinned.doubts if doubt not in memory.overruled]
        if objections and not force:
            raise AletheiaError(f"{'; '.join(objections)}. {_remedy(memory)}")
        notes += [Note(f"forced, although {objection}") for objection in objections]
        return pinned


def _failures(evidence: Evidence) -> Iterator[tuple[Anchor, AnchorState]]:
    """Yield the anchors that fail, but for a digest of code that is there to be taken anew."""
    for anchor in evidence.anchors:
        state = check.state_of(evidence, anchor)
        if state.freshness == STALE and not _can_be_sealed_anew(evidence, anchor):
            yield anchor, state


def _can_be_sealed_anew(evidence: Evidence, anchor: Anchor) -> bool:
    if not anchor.reseal_accepts_change:
        return False
    try:
        if anchor.name:
            anchor = anchor.at(place_of(evidence, anchor))
        return check.state_of(evidence, anchor.sealed(evidence.symbols)).freshness != STALE
    except AletheiaError:
        return False


def _remedy(memory: Memory) -> str:
    if memory.kind != FACT:
        return "Change the code, or excuse it with --force"
    superseding = superseding_advice(memory)
    return f"Use --force if it is true all the same; if not, say what is with `{superseding}`"
