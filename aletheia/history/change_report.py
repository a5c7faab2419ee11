"""The report of a change: what it does to memories through the code, and to their own files."""

from __future__ import annotations

from dataclasses import replace

from aletheia.anchors.check import Checker
from aletheia.history import change as changes
from aletheia.history.affected import Impact, impacts
from aletheia.history.change import Change
from aletheia.history.memory_edits import MemoryEdit, memory_edits
from aletheia.workspace import Workspace


def report(workspace: Workspace, change: Change, *, spare_old_debt: bool = True) -> list[Impact]:
    """Return an impact for each memory that the change affects or edits, in order of id."""
    edits = memory_edits(change, workspace.store)
    active = {edit.memory.file: edit for edit in edits if edit.leaves_it_active}
    affected = impacts(change, change.affected(workspace), spare_old_debt=spare_old_debt)
    listed = []
    for impact in affected:
        listed.append(replace(impact, edit=active.get(impact.verdict.memory.file)))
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
