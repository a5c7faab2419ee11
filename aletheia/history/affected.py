"""What a change does to memories, through the code and to their own files."""

from dataclasses import dataclass, replace
from functools import lru_cache

from aletheia.anchors import baseline
from aletheia.anchors.check import Checker
from aletheia.errors import Unreadable
from aletheia.history import change as changes
from aletheia.history.change import Change
from aletheia.history.memory_edits import MemoryEdit, memory_edits
from aletheia.model import AnchorState, Memory, Verdict, Violation
from aletheia.repo.view import View
from aletheia.workspace import Workspace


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
        if was and earlier == verdict.memory:
            old_states = was.anchors
        else:
            old_states = before.states(verdict.memory)
        pairs = zip(old_states, verdict.anchors, strict=True)
        touched = any(old_text.of(old) != new_text.of(new) for old, new in pairs)
        broke = _broke(verdict, was)
        violations = tuple(baseline.added(verdict.violations, was.violations if was else ()))
        fails = bool(violations) or (broke if spare_old_debt else verdict.stale)
        was_doubted = spare_old_debt and was is not None and bool(was.doubts or was.stale)
        is_new_doubt = bool(verdict.doubts) and not was_doubted
        affected.append(Impact(verdict, was, touched, fails, is_new_doubt, broke, violations))
    for impact in affected:
        if impact.verdict.stale and impact.before and impact.before.unchecked:
            change.require_history()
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
    edits = memory_edits(change, workspace.store)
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
    listed = report(workspace, changes.staged(workspace))
    for parent in changes.commits_being_merged(workspace.git):
        if any(impact.fails or impact.raised_doubt or impact.broke for impact in listed):
            from_there = report(workspace, changes.staged(workspace, parent))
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
