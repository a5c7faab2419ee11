"""The one queue of memories that need somebody's decision."""

import math
import textwrap
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum

from aletheia.anchors.check import UNANCHORED_LIFE
from aletheia.anchors.kinds import all_anchors, anchors_of, anchors_with_states
from aletheia.anchors.kinds.symbol import Body, Symbol
from aletheia.anchors.seal import Sealed
from aletheia.errors import AletheiaError
from aletheia.history.contested import contested
from aletheia.history.why import Explainer, Explanation
from aletheia.memory import rules
from aletheia.memory.confirm import Confirmer, Request, lifetime, resolve_conflict
from aletheia.memory.conflicts import Clash, clashes
from aletheia.memory.draft import Draft
from aletheia.memory.verdict_text import command_on, superseding_advice
from aletheia.model import CODE, EVERYWHERE, FACT, STALE, VERIFIED, Memory, Pointer, Verdict
from aletheia.repo.git.log import Commit
from aletheia.text.credentials import redact
from aletheia.text.display import shorten
from aletheia.workspace import Workspace

# History is read for the head of a long queue only; `why` tells of the rest.
_SECONDS_OF_HISTORY = 8
_MOST_LINES_SHOWN = 12


class Problem(StrEnum):
    """Why a memory is in the queue, most urgent first; docs/upkeep.md explains each."""

    BROKEN = "broken"
    CONTRADICTS = "contradicts"
    DOUBTED = "doubted"
    STALE = "stale"
    ARCHIVED = "archived"
    REPEATS = "repeats"
    SCOPE = "scope"
    EDITED = "edited"
    WEAK = "weak"
    NO_CUES = "no-cues"


PAIRED = frozenset({Problem.CONTRADICTS, Problem.REPEATS})


@dataclass(frozen=True)
class Concern:
    """One memory in the queue, with what is needed to decide about it."""

    verdict: Verdict
    problems: tuple[Problem, ...]
    remarks: tuple[str, ...] = ()  # what its verdict does not say
    rivals: tuple[str, ...] = ()  # the ids of the memories that it repeats or contradicts
    then: str = ""  # the code that it quotes
    now: str = ""  # what stands there today
    commit: Commit | None = None  # that changed it
    hunk: str = ""
    command: str = ""  # that settles it
    contents: tuple[str, ...] = ()  # the ids of its files' contents, as it was judged


def review(workspace: Workspace, *, include_all: bool = False) -> list[Concern]:
    """Return the queue, most urgent first, with each memory once."""
    concerns = _concerns(workspace, include_all)
    order = list(Problem)
    concerns.sort(key=lambda concern: (order.index(concern.problems[0]), concern.verdict.id))
    inquiry = Inquiry(workspace, _SECONDS_OF_HISTORY)
    return [inquiry.completed(concern) for concern in concerns]


def is_current(workspace: Workspace, concern: Concern) -> bool:
    """Tell whether the memory and its code are still what the concern shows."""
    verdict = workspace.checker.verdict(workspace.store.find(concern.verdict.id))
    return verdict == concern.verdict and _contents(workspace, verdict) == concern.contents


def _contents(workspace: Workspace, verdict: Verdict) -> tuple[str, ...]:
    paths = {at.path for at in (*verdict.pointers, *verdict.violations)}
    paths.update(anchor.path for anchor in anchors_of(verdict.memory) if not anchor.is_glob)
    contents = []
    for path in sorted(paths):
        with suppress(AletheiaError):
            contents.append(workspace.tree.content_id(path))
    return tuple(contents)


def _concerns(workspace: Workspace, include_all: bool) -> list[Concern]:
    checker, active = workspace.checker, workspace.store.active()
    pairs: dict[str, list[Clash]] = {}
    for clash in clashes(checker, [], active):
        pairs.setdefault(clash.memory.file, []).append(clash)
        pairs.setdefault(clash.other.file, []).append(Clash(clash.other, clash.memory, clash.how))
    concerns = []
    for verdict in checker.live_verdicts(active):
        memory = verdict.memory
        problems = _of_verdict(verdict, include_all)
        remarks = []
        own_pairs = pairs.get(memory.file, [])
        for clash in own_pairs:
            problems.add(Problem.CONTRADICTS if clash.is_contradiction else Problem.REPEATS)
            remarks.append(f'it {clash.how} {clash.other.id} ("{shorten(clash.other.claim, 200)}")')
        for scope in memory.scopes:
            if scope != EVERYWHERE and not rules.files_under(workspace.view, scope):
                problems.add(Problem.SCOPE)
                remarks.append(f"its scope {scope} fits no file; mend that in {memory.file}")
        if problems:
            ordered = tuple(problem for problem in Problem if problem in problems)
            rivals = tuple(clash.other.id for clash in own_pairs)
            concerns.append(Concern(verdict, ordered, tuple(remarks), rivals))
    for memory, reason in contested(workspace).items():
        concerns.append(Concern(checker.verdict(memory), (Problem.ARCHIVED,), (reason,)))
    return concerns


def _of_verdict(verdict: Verdict, include_all: bool) -> set[Problem]:
    applies = {
        Problem.BROKEN: verdict.violations,
        Problem.DOUBTED: verdict.doubts,
        Problem.STALE: verdict.stale,
    }
    if include_all and not verdict.stale:
        applies[Problem.EDITED] = verdict.edited and not verdict.doubts
        is_claim = verdict.memory.kind == FACT and not verdict.statement
        applies[Problem.WEAK] = is_claim and verdict.basis != CODE
        needs_none = verdict.statement or EVERYWHERE in verdict.memory.scopes
        applies[Problem.NO_CUES] = not (verdict.memory.when or needs_none)
    return {problem for problem in applies if applies[problem]}


class Inquiry:
    """Finds who changed a memory's code, and which command settles it, while time lasts."""

    def __init__(self, workspace: Workspace, seconds: float) -> None:
        self._workspace = workspace
        self._confirmer = Confirmer(workspace)
        self._explainer = Explainer(workspace)
        self._end = time.monotonic() + seconds

    @property
    def _has_time(self) -> bool:
        return time.monotonic() < self._end

    def completed(self, concern: Concern) -> Concern:
        verdict = concern.verdict
        quotes = [anchor for anchor in anchors_of(verdict.memory) if anchor.is_quote]
        concern = replace(
            concern,
            then="\n".join(quote.kept_code() for quote in quotes),
            now=self._code_today(verdict),
            contents=_contents(self._workspace, verdict),
            command=self._command(concern),
        )
        if not (verdict.has_problem or Problem.EDITED in concern.problems):
            return concern
        why = self.explanation(verdict)
        if why is None:
            asking = command_on(verdict.memory, "why")
            remark = f"there was no time to read its history; `{asking}` names the commit"
            return replace(concern, remarks=(*concern.remarks, remark))
        # Beside a commit, the summary has only the reasons that the verdict already gives.
        remark = f"changed by {why.commit}" if why.commit else why.summary
        remarks = (*concern.remarks, remark)
        return replace(concern, remarks=remarks, commit=why.commit, hunk=why.hunk)

    def explanation(self, verdict: Verdict) -> Explanation | None:
        """Return the change that broke, doubted or only edited it; None if time is up."""
        if not self._has_time:
            return None
        if verdict.has_problem:
            return self._explainer.explain(verdict)
        # A `body` anchor with the same seal stops holding at just the edit that is wanted.
        sealed = [anchor for anchor in anchors_of(verdict.memory) if anchor.is_followed]
        bodies = [Body(anchor.path, anchor.name, seal=anchor.seal) for anchor in sealed]
        stricter = replace(verdict.memory, anchors=tuple(map(str, bodies)), kind=FACT, expires=None)
        return self._explainer.explain(self._workspace.checker.verdict(stricter))

    def confirm_command(self, verdict: Verdict) -> str:
        """Return `confirm` with the options that it needs, if the claim is still true."""
        memory, confirm = verdict.memory, command_on(verdict.memory, "confirm")
        if verdict.violations:
            return f"{confirm} --force"
        if not self._has_time:
            return f"{confirm} --cite PATH:LINES" if has_lost_evidence(verdict) else confirm
        if self._retaken(memory):
            return confirm
        forced = self._retaken(memory, force=True)
        is_refuted = any(state.unchecked or state.is_forbidden for state in verdict.anchors)
        if forced and (is_refuted or forced.doubts):
            return f"{confirm} --force"
        return f"{confirm}{' --force' if is_refuted else ''} --cite PATH:LINES"

    def _retaken(self, memory: Memory, *, force: bool = False) -> Sealed | None:
        try:
            return self._confirmer.retake(memory, Request(force=force))[0]
        except AletheiaError:
            return None

    def _code_today(self, verdict: Verdict) -> str:
        if verdict.violations:
            return "\n".join(f"{at}: {at.code}" for at in verdict.violations[:_MOST_LINES_SHOWN])
        places = quoted_lines(verdict) or verdict.pointers[:1]
        return "\n".join(filter(None, (self._lines_at(at) for at in places if at.start)))

    def _lines_at(self, place: Pointer) -> str:
        try:
            lines = self._workspace.view.lines(place.path)
        except AletheiaError:
            return ""
        shown = lines[place.start - 1 : place.end or place.start]
        if len(shown) > _MOST_LINES_SHOWN:
            shown[_MOST_LINES_SHOWN:] = ["…"]
        return textwrap.dedent("\n".join(map(redact, shown)))

    def _command(self, concern: Concern) -> str:
        """Return the command that settles it. Where that is `confirm`, it is tried out first."""
        memory, problem = concern.verdict.memory, concern.problems[0]
        confirm, forget = command_on(memory, "confirm"), command_on(memory, "forget")
        supersede = superseding_advice(memory)
        if memory.error and (merged := resolve_conflict(self._workspace, memory)):
            memory = merged[0]
        if memory.error or problem in PAIRED:
            return forget
        if problem == Problem.SCOPE:
            return superseding_advice(replace(memory, scopes=("GLOB",)))
        if problem == Problem.BROKEN:
            return f"{confirm} --force"
        if problem == Problem.NO_CUES:
            return f'{confirm} --when "TASK OR SYMPTOM"'
        if problem == Problem.WEAK:
            return f"{confirm} --cite PATH:LINES"
        if not self._has_time:
            return supersede if concern.verdict.stale else confirm
        if self._retaken(memory):
            return confirm
        return forget if memory.archived else supersede


def quoted_lines(verdict: Verdict) -> list[Pointer]:
    """Return where the memory's quotes stand today."""
    states = [state for anchor, state in anchors_with_states(verdict) if anchor.is_quote]
    return [pointer for state in states for pointer in state.pointers]


def has_lost_evidence(verdict: Verdict) -> bool:
    """Tell whether a fact's successor would rest on less than it did, unless lines are cited."""
    outcomes = anchors_with_states(verdict)
    failed = [anchor for anchor, state in outcomes if state.freshness == STALE]
    if quoted_lines(verdict):  # the new claim is pinned to those lines
        failed = [anchor for anchor in failed if not anchor.is_pin]
    return verdict.memory.kind == FACT and bool(failed)


def reworded(verdict: Verdict, claim: str, cite: Sequence[str] = ()) -> Draft:
    """Return the draft that supersedes the memory, and keeps all of it that still applies."""
    memory = verdict.memory
    specs = [str(ban) for ban in rules.bans_among(memory, all_anchors(memory))]
    for anchor, state in anchors_with_states(verdict):
        if anchor.locates_others and state.pointers:
            specs.append(str(Symbol(state.pointers[0].path, anchor.name)))
        elif state.freshness == VERIFIED and not anchor.is_self_locating:
            specs.append(str(anchor))
    return Draft(
        claim,
        specs,
        cite=[*map(str, quoted_lines(verdict)), *cite],
        pin=memory.kind == FACT,
        body=memory.body,
        tags=memory.tags,
        ttl=_ttl_of(memory),
        confidence=memory.confidence,
        supersedes=[memory.id],
        source="review",
        local=memory.local,
        kind=memory.kind,
        scope=memory.scopes,
    )


def _ttl_of(memory: Memory) -> str | None:
    """Return the ttl that its author gave it. The one that comes from having no anchor is none."""
    life = lifetime(memory)
    if life <= 0 or (life == UNANCHORED_LIFE and not memory.anchors):
        return None
    return f"{math.ceil(life)}s"
