"""A memory's evidence, taken afresh from today's code, or the reason that it cannot be.

`confirm`, `verify --reseal` and `repair --apply` all come through here, and so refuse alike.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from aletheia.anchors.anchor import Anchor, Evidence
from aletheia.anchors.check import first_failure, is_reworded, state_of
from aletheia.anchors.kinds import all_anchors
from aletheia.anchors.places import place_of
from aletheia.anchors.seal import Sealed, Sealer
from aletheia.errors import AletheiaError
from aletheia.history.tracing.git_history import GitHistory, NotFetched
from aletheia.history.tracing.relocate import Relocation
from aletheia.history.tracing.renames import Renames
from aletheia.history.tracing.successors import Successors
from aletheia.memory import rules, sharing
from aletheia.memory.verdict_text import superseding_advice
from aletheia.model import CODE, FACT, STALE, AnchorState, Memory, Note
from aletheia.workspace import Workspace


class Confirmer:
    """Retakes any number of memories, and shares what it reads of history between them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._sealer = Sealer(workspace.symbols, workspace.root)

    def retake(
        self, memory: Memory, cite: Sequence[str] = (), *, force: bool = False, pin: bool = False
    ) -> tuple[Sealed, tuple[str, ...]]:
        """Return the anchors and the baseline that the memory would have if it were confirmed.

        The doubts beside the anchors are those that have been overruled.
        """
        if memory.personal:
            sharing.refuse_project_code((), cite, pin)
            return Sealed(all_anchors(memory), []), ()
        notes: list[Note] = []
        if cite:
            evidence = self._with_citations(memory, cite, notes)
        else:
            evidence = self._with_successors(memory, notes)
        evidence = self._without_failures(evidence, notes, is_cited=bool(cite), force=force)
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
        baseline = rules.take_baseline(self._workspace.view, bans, notes)
        return Sealed(sealed.anchors, notes, overruled), baseline

    def follow(self, memory: Memory, moves: Relocation) -> Sealed:
        """Return the anchors at their new places, for a claim that nobody has vouched for."""
        evidence = self._on_anchors(memory, moves.anchors)
        # Resealing would accept any content for a `body` or `file` anchor, so they are tried first.
        if failure := first_failure(evidence):
            raise AletheiaError(failure.reason)
        sealed = self._resealed(evidence, confirm=False)
        if memory.kind == FACT:
            self._read_claim(memory, sealed, [], force=False)
        self._refuse_leaks(memory, sealed, force=False)
        return sealed

    def _on_anchors(self, memory: Memory, anchors: list[Anchor]) -> Evidence:
        """Return its evidence with anchors from today's code, whose names are never abbreviated."""
        return Evidence(self._workspace.symbols, replace(memory, exact_names=True), anchors)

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
            sharing.refuse_private_source(self._workspace.view, new)
        if not force:
            sharing.refuse_kept_credentials(self._workspace.symbols, new)

    def _needs_pins(self, memory: Memory, sealed: Sealed, *, is_cited: bool) -> bool:
        """Tell whether, without new pins, the memory could be checked less well than it was."""
        verdict = self._workspace.checker.verdict(memory)
        if verdict.basis == CODE and all(anchor.basis != CODE for anchor in sealed.anchors):
            return True
        was_pinned = any(anchor.is_pin for anchor in all_anchors(memory))
        return was_pinned and (is_cited or verdict.stale or bool(verdict.doubts))

    def _with_citations(self, memory: Memory, cite: Sequence[str], notes: list[Note]) -> Evidence:
        """Return the evidence with the cited lines in place of the quotes that are not intact."""
        cited = self._sealer.seal(memory.claim, [], cite=cite, pin=False)
        notes += cited.notes
        kept = []
        for anchor, state in _outcomes(self._workspace.checker.evidence(memory)):
            if not (anchor.is_quote and state.fails(strict=True)):
                kept.append(anchor)
        anchors = list(dict.fromkeys([*kept, *cited.anchors]))
        return Evidence(self._workspace.symbols, memory, anchors)

    def _with_successors(self, memory: Memory, notes: list[Note]) -> Evidence:
        """Return the evidence at its new places if it fails, and each part has one successor."""
        evidence = self._workspace.checker.evidence(memory)
        if not _failures(evidence):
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
        history = GitHistory(self._workspace)
        return Successors(history, Renames(history))

    def _without_failures(
        self, evidence: Evidence, notes: list[Note], *, is_cited: bool, force: bool
    ) -> Evidence:
        """Drop the anchors that fail, or raise if nothing vouches for the claim in their place."""
        memory = evidence.memory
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
        is_vouched_for = is_cited or (has_a_place and (force or is_reworded(memory)))
        if lost and memory.kind == FACT and not is_vouched_for:
            raise AletheiaError(
                f"{next(iter(lost.values()))}. If it still holds, give the lines that prove it "
                f"with --cite PATH:LINES; if not, {_superseding(memory)}"
            )
        for anchor, reason in lost.items():
            notes.append(Note(f"dropped {anchor.heading}: {reason}"))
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


def _outcomes(evidence: Evidence) -> list[tuple[Anchor, AnchorState]]:
    return [(anchor, state_of(evidence, anchor)) for anchor in evidence.anchors]


def _failures(evidence: Evidence) -> list[tuple[Anchor, AnchorState]]:
    """Return the anchors that fail, but for a digest of code that is there to be taken anew."""
    failures = []
    for anchor, state in _outcomes(evidence):
        if state.freshness == STALE and not _can_be_sealed_anew(evidence, anchor):
            failures.append((anchor, state))
    return failures


def _can_be_sealed_anew(evidence: Evidence, anchor: Anchor) -> bool:
    if not anchor.reseal_accepts_change:
        return False
    try:
        if anchor.name:
            anchor = anchor.at(place_of(evidence, anchor))
        return state_of(evidence, anchor.sealed(evidence.symbols)).freshness != STALE
    except AletheiaError:
        return False


def _remedy(memory: Memory) -> str:
    if memory.kind != FACT:
        return "Change the code, or excuse it with --force"
    return f"Use --force if it is true all the same; if not, {_superseding(memory)}"


def _superseding(memory: Memory) -> str:
    return f"say what is with `{superseding_advice(memory)}`"
