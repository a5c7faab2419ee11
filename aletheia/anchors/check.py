"""The only source of verdicts: a memory, checked against one tree."""

import time
from binascii import crc32
from dataclasses import replace
from itertools import chain

from aletheia import model
from aletheia.anchors.anchor import Anchor, Broken, Evidence, Forbidden, private_change
from aletheia.anchors.kinds import all_anchors, anchors_of, parse_stored
from aletheia.clock import DAY, day_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError, Missing, Unreadable
from aletheia.model import MOVED, STALE, UNVERIFIABLE, VERIFIED, AnchorState, Memory, Verdict
from aletheia.repo.view import View
from aletheia.text.decoding import decode

UNANCHORED_LIFE = 90 * DAY


class Checker:
    def __init__(self, view: View, *, seeks_edits: bool = True) -> None:
        """`seeks_edits` can be turned off, to save time, where `Verdict.edited` is not read."""
        self._seeks_edits = seeks_edits
        self.view = view
        self.symbols = Symbols(view)
        self.now = time.time()

    def verdict(self, memory: Memory) -> Verdict:
        """Judge one memory. Raises OutOfTime, and never guesses, if the deadline passes."""
        return self._verdict(memory, self.states(memory))

    def _verdict(self, memory: Memory, states: tuple[AnchorState, ...]) -> Verdict:
        if not memory.personal:
            verdict = self._verdict_on_claim(memory, states)
            return _with_statement(self.view, verdict) if memory.statement_of else verdict
        # A personal memory's anchors say where it applies, and make it neither verified nor stale.
        states = tuple(
            replace(state, freshness=model.ABSENT) if state.freshness == STALE else state
            for state in states
        )
        if any(state.freshness == model.ABSENT for state in states):
            return Verdict(memory, model.ABSENT, anchors=states)
        verdict = self._verdict_on_claim(memory, ())
        return replace(verdict, anchors=states, basis=model.NO_BASIS, doubts=())

    def _verdict_on_claim(self, memory: Memory, states: tuple[AnchorState, ...]) -> Verdict:
        if memory.error:
            return Verdict(memory, STALE, (memory.error,))
        if not memory.local:
            states = tuple(map(self._without_private_text, states))
        end = expiry(memory)
        has_expired = end is not None and end <= self.now
        if _is_intent(memory) and not has_expired:
            return _verdict_on_intent(memory, states)
        failures = _causes(states, STALE)
        if end is not None and has_expired:
            failures += (f"expired on {day_of(end)}",)
        if memory.status != model.ACTIVE:
            failures = (f"superseded by {memory.superseded_by or 'another memory'}", *failures)
        basis = _basis(memory)
        if failures:
            return Verdict(memory, STALE, failures, states, basis=basis)
        moves = _causes(states, MOVED)
        unmoved = VERIFIED if states else UNVERIFIABLE
        freshness = MOVED if moves else unmoved
        return Verdict(memory, freshness, moves, states, _doubts(memory, states), basis)

    def presumed_verdict(self, memory: Memory) -> Verdict | None:
        """Return a rule's verdict if its bans hold, searching no file; None if it has no bans.

        It is never to be served, only compared with a verdict that was.
        """
        evidence = self.evidence(memory)
        has_bans = any(anchor.is_ban for anchor in evidence.anchors)
        if memory.personal or not (_is_intent(memory) and has_bans):
            return None
        states = [
            AnchorState(text, VERIFIED) if anchor.is_ban else state_of(evidence, anchor, text)
            for anchor, text in zip(evidence.anchors, memory.anchors, strict=True)
        ]
        return _verdict_on_intent(memory, tuple(states))

    def verdicts(self, memories: list[Memory]) -> list[Verdict]:
        """Judge each memory; what must be parsed first is parsed on all cores."""
        new = (memory for memory in memories if self._kept_states(memory) is None)
        anchors = (anchor for memory in new for anchor in anchors_of(memory))
        self.symbols.prepare(dict.fromkeys(anchor.path for anchor in anchors if anchor.name))
        outcomes = [self.states(memory) for memory in memories]
        # One question to git is far quicker than one for each memory.
        self.view.private_paths(path for each in chain(*outcomes) for path in _shown_files(each))
        return [self._verdict(*pair) for pair in zip(memories, outcomes, strict=True)]

    def live_verdicts(self, memories: list[Memory]) -> list[Verdict]:
        """Do as `verdicts`, but leave out statements that are unprovable or gone."""
        return [verdict for verdict in self.verdicts(memories) if not verdict.is_dormant]

    def _without_private_text(self, state: AnchorState) -> AnchorState:
        """Leave out what a private file has today, since a shared verdict goes into CI's logs."""
        if private := self.view.private_paths(_shown_files(state)):
            change = private_change(min(private))
            if state.freshness == STALE:
                return replace(state, reason=change)
            return replace(state, doubts=(change,), changed_lines=())
        return state

    def evidence(self, memory: Memory) -> Evidence:
        return Evidence(self.symbols, memory, all_anchors(memory), seeks_edits=self._seeks_edits)

    def states(self, memory: Memory) -> tuple[AnchorState, ...]:
        """Return each anchor's outcome, whatever the memory's status and age."""
        if (states := self._kept_states(memory)) is not None:
            return states
        evidence = self.evidence(memory)
        pairs = zip(evidence.anchors, memory.anchors, strict=True)
        states = tuple(state_of(evidence, anchor, text) for anchor, text in pairs)
        # What is said of a failure or a doubt also draws on git, which nothing watches.
        if not any(state.fails(strict=True) for state in states):
            self.view.tree.keep((memory.file, self._seeks_edits), (memory, states))
        return states

    def _kept_states(self, memory: Memory) -> tuple[AnchorState, ...] | None:
        then, states = self.view.tree.kept((memory.file, self._seeks_edits)) or (None, None)
        return states if then is memory else None

    def holds(self, memory: Memory, *, strict: bool = False) -> bool:
        return not any(state.fails(strict) for state in self.states(memory))


def state_of(evidence: Evidence, anchor: Anchor, text: str = "") -> AnchorState:
    """Check one anchor, which its file spells as `text`."""
    text = text or str(anchor)
    try:
        result = anchor.check(evidence)
    except Broken as error:
        state = AnchorState(text, STALE, reason=str(error), refusal=error.refusal)
        is_forbidden = isinstance(error, Forbidden)
        return replace(state, is_forbidden=is_forbidden, violations=error.violations)
    except AletheiaError as error:
        unchecked = not isinstance(error, Missing)
        return AnchorState(text, STALE, reason=str(error), unchecked=unchecked)
    pointers, move = tuple(result.pointers), result.moved
    if pointers and pointers[0].path != anchor.path and not anchor.is_glob:
        move = f"{anchor.path} → {pointers[0].path}"
    remarks = (result.doubts, result.changed_lines, result.is_edited)
    return AnchorState(text, MOVED if move else VERIFIED, pointers, move, False, *remarks)


def _shown_files(state: AnchorState) -> tuple[str, ...]:
    """Return the files whose text an outcome may repeat."""
    if not (state.refusal or state.doubts):
        return ()
    anchor = parse_stored(state.anchor)
    shows_code = anchor.pattern or anchor.kept_code() or anchor.is_derived
    return anchor.paths if shows_code and not anchor.is_glob else ()


def first_failure(evidence: Evidence) -> AnchorState | None:
    states = (state_of(evidence, anchor) for anchor in evidence.anchors)
    return next((state for state in states if state.freshness == STALE), None)


def expiry(memory: Memory) -> float | None:
    if not memory.can_expire:
        return None
    confirmed = memory.updated or memory.created
    if memory.expires is None and not memory.anchors and confirmed is not None:
        return confirmed + UNANCHORED_LIFE
    return memory.expires


def seal_of_claim(claim: str) -> str:
    """Return a digest that shows whether a claim was reworded, as opposed to rewrapped."""
    words = " ".join(claim.split())
    return f"{crc32(words.encode('utf-8', 'replace')):08x}"


def is_reworded(memory: Memory) -> bool:
    return bool(memory.claim_seal) and memory.claim_seal != seal_of_claim(memory.claim)


def _is_intent(memory: Memory) -> bool:
    return memory.kind != model.FACT and memory.status == model.ACTIVE


def _verdict_on_intent(memory: Memory, states: tuple[AnchorState, ...]) -> Verdict:
    """Judge a rule, decision or lesson. A failed anchor is the code's fault, or only a doubt."""
    failures, moves = _causes(states, STALE), _causes(states, MOVED)
    breaches = [state.reason for state in states if state.violations]
    losses = [cause for cause in failures if cause not in breaches]
    freshness = MOVED if moves else VERIFIED
    if failures or not states:
        freshness = UNVERIFIABLE
    doubts = (*_doubts(memory, states), *losses)
    violations = tuple(dict.fromkeys(each for state in states for each in state.violations))
    remarks = tuple(dict.fromkeys([*breaches, *moves]))
    return Verdict(memory, freshness, remarks, states, doubts, _basis(memory), violations)


def _basis(memory: Memory) -> str:
    bases = {anchor.basis for anchor in anchors_of(memory)}
    strongest_first = (model.CODE, model.EXISTENCE)
    return next((basis for basis in strongest_first if basis in bases), model.NO_BASIS)


def _doubts(memory: Memory, states: tuple[AnchorState, ...]) -> tuple[str, ...]:
    doubts = [doubt for state in states for doubt in state.doubts]
    if is_reworded(memory):
        doubts.insert(0, "the claim was reworded after its evidence was taken")
    return (*memory.doubts, *dict.fromkeys(doubts))


def _causes(states: tuple[AnchorState, ...], freshness: str) -> tuple[str, ...]:
    causes = (state.reason for state in states if state.reason and state.freshness == freshness)
    return tuple(dict.fromkeys(causes))


def _with_statement(view: View, verdict: Verdict) -> Verdict:
    """Return the verdict with the statement's line today, and what the evidence means for it."""
    memory, path = verdict.memory, verdict.memory.statement_of

    def lines_by_id() -> dict[str, int]:
        # The Markdown parser is slow to load, and the cache mostly spares it.
        from aletheia.documents.markdown import parse
        from aletheia.documents.statements import statements_in

        statements = statements_in(parse(path, decode(view.tree.read(path))))
        return {statement.id: statement.line for statement in reversed(statements)}

    try:
        line = view.fact(path, f"statements:{path}", lines_by_id).get(memory.id)
    except Missing:
        line = None
    except Unreadable as error:
        if memory.judged != model.UNPROVABLE:
            reasons = (str(error),)
            return Verdict(memory, STALE, reasons, verdict.anchors, statement=model.Pointer(path))
        line = 0
    if line is None:
        gone = f"its statement is no longer in {path}"
        return Verdict(memory, UNVERIFIABLE, (gone,), verdict.anchors)
    verdict = replace(verdict, statement=model.Pointer(path, line))
    warning = f"this puts {verdict.statement} in doubt"
    if verdict.stale:
        return replace(verdict, reasons=(warning, *verdict.reasons))
    return replace(verdict, doubts=(warning, *verdict.doubts)) if verdict.doubts else verdict
