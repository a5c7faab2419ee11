"""After files have changed, by a tool or a command: the task map, the harm done, and the rules."""

from __future__ import annotations

from aletheia.errors import GitError, OutOfTime, Unreadable
from aletheia.hooks.agent import harm
from aletheia.hooks.agent.conversation import Conversation
from aletheia.hooks.agent.turn import EDITED, StoreContext
from aletheia.hooks.agent.watch import UNKNOWN, Change, Watch
from aletheia.hooks.clients.client import Edit
from aletheia.memory.scopes import rules_for_file
from aletheia.memory.tasks import names_containing
from aletheia.repo.git.objects import Objects
from aletheia.text.decoding import decode

_MOST_FILES_OF_A_TASK = 12  # more at once come from a checkout or a formatter


def after_edits(conversation: Conversation) -> None:
    """Deal with the files that an editing tool names."""
    edits_by_turn: dict[StoreContext, dict[str, Edit]] = {}
    spellings: set[str] = set()
    for edit in conversation.event.edits:
        for turn, paths in conversation.places_of(edit.path):
            edits_by_turn.setdefault(turn, {})[paths[-1]] = edit
            spellings.update(paths)
    for turn, edits in edits_by_turn.items():
        watch = Watch(turn.workspace, conversation.event.session, conversation.journal.task_started)
        seen = watch.changes_by_edit(spellings)
        changes = {}
        for path, edit in edits.items():
            changes[path] = _before_edit(turn, path, edit, seen.get(path, UNKNOWN))
            _record(turn, path, [new for _, new in edit.replacements])
        _judge(turn, watch, changes, spellings)


def after_changes(turn: StoreContext, watch: Watch, changes: dict[str, Change]) -> None:
    """Deal with the files that were found changed after a command."""
    if len(changes) <= _MOST_FILES_OF_A_TASK:
        for path, change in changes.items():
            _record(turn, path, _new_lines(turn, path, change))
    _judge(turn, watch, changes, set(changes))


def _judge(turn: StoreContext, watch: Watch, changes: dict[str, Change], paths: set[str]) -> None:
    journal = turn.occasion.journal
    is_second_try, journal.is_behind = journal.is_behind, False
    try:
        verdicts = harm.record(turn, changes, paths)
        watch.follow(pointer.path for verdict in verdicts for pointer in verdict.pointers)
    except OutOfTime:
        # One more try and no third, or a slow change would hold up every later command.
        journal.is_behind = not is_second_try
        turn.message.is_late = True
    finally:
        if not journal.is_behind:
            turn.occasion.commit()  # the harm is noted before its traces go
            watch.accept()
    harm.report(turn)
    for path in list(changes)[:_MOST_FILES_OF_A_TASK]:
        turn.add_memories(rules_for_file(turn.workspace, path))


def _record(turn: StoreContext, path: str, written: list[str]) -> None:
    if turn.occasion.journal.task:
        names = names_containing(turn.workspace.symbols, path, written)
        earlier = turn.shared.get(EDITED + path) or []
        turn.shared.set(EDITED + path, list(dict.fromkeys(earlier + names)))


def _new_lines(turn: StoreContext, path: str, change: Change) -> list[str]:
    if change.content is None:
        return []
    try:
        lines = decode(turn.workspace.tree.read(path)).splitlines()
    except Unreadable:
        return []
    old_lines = set(decode(change.content).splitlines())
    return [line for line in lines if line not in old_lines][:50]


def _before_edit(turn: StoreContext, path: str, edit: Edit, seen: Change) -> Change:
    """Take it from the client, else undo the edit, else as it was last `seen`, else as staged."""
    if original := turn.occasion.event.original_file:
        return Change(original.encode("utf-8", "replace"))
    try:
        text = decode(turn.workspace.tree.read(path)) if edit.replacements else ""
        if edit.replacements and all(new and text.count(new) == 1 for _, new in edit.replacements):
            for old, new in reversed(edit.replacements):
                text = text.replace(new, old)
            return Change(text.encode("utf-8", "replace"))
        if seen.is_known:
            return seen
        staged = Objects(turn.workspace.git).file_at("", path)
    except (Unreadable, GitError):
        return UNKNOWN
    # What is staged may be older than the code that the edit replaced.
    is_current = all(old in decode(staged) for old, _ in edit.replacements[:1])
    return Change(staged) if is_current else UNKNOWN
