"""After files have changed, by a tool or a command: the task map, what broke, and the rules.

A change that cannot be judged in time is put aside with what its files held before. Later events
give it a part of their time, and the stop says if any is still left.
"""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from aletheia.errors import GitError, OutOfTime, Unreadable
from aletheia.hooks.agent import breakage
from aletheia.hooks.agent.breakage import UNSEEN, ChangeSet
from aletheia.hooks.agent.conversation import Conversation, StoreContext
from aletheia.hooks.agent.watch import UNKNOWN, OldContent, Watch, WatchFolder, may_have_changes
from aletheia.hooks.clients.client import Edit, Moment
from aletheia.memory.rules import rules_for_file
from aletheia.memory.tasks import names_containing, save_task_map
from aletheia.repo.git.objects import Objects
from aletheia.repo.paths import STORE, has_store
from aletheia.text.decoding import decode

EDITED = "edited:"  # in the shared session, by path: the declarations that the task has changed
_MOST_NESTED_STORES = 20
_MOST_FILES_OF_A_TASK = 12  # more at once come from a checkout or a formatter
_SECONDS_TO_START = 2  # at most, from a command's end to its hook's start
_POSTPONED = "postponed:"  # in the shared session, by a name under which the old files are kept
_MOST_FAILURES = 3  # tries that get no further; then it waits for the stop, and holds up nothing


def after_edits(conversation: Conversation) -> None:
    """Deal with the files that an editing tool names."""
    edits_by_store: dict[StoreContext, dict[str, Edit]] = {}
    spellings: set[str] = set()
    for edit in conversation.event.edits:
        for store, paths in conversation.places_of(edit.path):
            edits_by_store.setdefault(store, {})[paths[-1]] = edit
            spellings.update(paths)
    was_looking, conversation.journal.is_looking = conversation.journal.is_looking, True
    conversation.commit()
    for store, edits in edits_by_store.items():
        watch = _watch(store)
        watch.note_edit(spellings)
        changes = {}
        for path, edit in edits.items():
            changes[path] = _before_edit(store, path, edit, watch)
            _record(store, path, [new for _, new in edit.replacements])
        _judge_new(store, watch, ChangeSet(changes, sorted(spellings), conversation.agent))
    conversation.journal.is_looking = was_looking


def after_command(
    conversation: Conversation,
    folders: Sequence[str] = (),
    named: Sequence[str] = (),
    *,
    is_unseen: bool = False,
) -> None:
    """Deal with what has changed on disk, in the stores near the agent and a command's `folders`.

    If it `is_unseen`, no tool is known to have run, so a change is told but blamed on nobody.
    """
    roots = [store.root for store in conversation.stores_visited()]
    if not conversation.options.only_folder:
        for store in conversation.stores_here()[:1]:
            roots += _nested_roots(store)
        for folder in folders:
            roots += conversation.roots_over(folder)
    journal, seconds = conversation.journal, conversation.event.command_seconds
    began = journal.excused_until if is_unseen else None
    if seconds is not None and not journal.may_have_missed_changes:
        began = int((conversation.started - seconds - _SECONDS_TO_START) * 10**9)
        journal.excused_until = began
    author = UNSEEN if is_unseen else conversation.agent
    # A look that is cut short is taken again, but must not hold up one prompt after another.
    journal.is_looking = conversation.event.moment != Moment.PROMPT
    conversation.commit()
    for root in dict.fromkeys(roots):
        store = conversation.store_at(root)
        if not may_have_changes(store.workspace, conversation.event.session):
            continue
        watch = _watch(store)
        is_timed = bool(began) and not is_unseen
        if changes := watch.changes_by_command(named, began, is_timed=is_timed):
            conversation.visit(root)
            if len(changes) <= _MOST_FILES_OF_A_TASK and not is_unseen:
                for path, old in changes.items():
                    _record(store, path, _new_lines(store, path, old))
            _judge_new(store, watch, ChangeSet(changes, list(changes), author))
        if watch.saw_others_work and conversation.event.moment != Moment.STOP:
            store.retract()
    journal.is_looking = False


def judge_postponed(conversation: Conversation) -> None:
    """Go on with the changes that there was no time for. What they broke is told as usual."""
    moment = conversation.event.moment
    with conversation.deadline.share(0.5, 0.7), suppress(OutOfTime):
        if conversation.journal.is_looking and moment in (Moment.PROMPT, Moment.STOP):
            after_command(conversation)
        for store in conversation.stores_visited():
            for name, progress in store.shared.with_prefix(_POSTPONED).items():
                if moment == Moment.STOP or progress["failures"] < _MOST_FAILURES:
                    _resume(store, name, progress)


def give_up_postponed(conversation: Conversation) -> bool:
    """Tell whether some change has still not been judged, and try it no more."""
    is_left, conversation.journal.is_looking = conversation.journal.is_looking, False
    for store in conversation.stores_visited():
        is_left |= bool(store.shared.with_prefix(_POSTPONED))
        store.shared.clear(_POSTPONED)
    return is_left


def save_recorded_task(store: StoreContext) -> None:
    edited = store.shared.with_prefix(EDITED)
    if edited and (prompt := store.conversation.journal.task):
        save_task_map(store.workspace, prompt, edited)
    store.shared.clear(EDITED)


def _nested_roots(store: StoreContext) -> list[str]:
    """Return the roots of the stores below this one. Git is asked again when its index changes."""
    git, cache = store.workspace.git, store.workspace.cache
    if git.top is None:
        return []
    index = os.path.join(git.top, ".git", "index")
    status = os.stat(index if os.path.exists(index) else os.path.dirname(index))
    stamp, roots = cache.get("nested stores") or (None, [])
    if stamp != status.st_mtime_ns:
        marker = f"/{STORE}/.gitignore"
        try:
            markers = git.fields("ls-files", "-z", "--recurse-submodules", "--", "*" + marker)
        except GitError:
            markers = []
        roots = [path.removesuffix(marker) for path in markers[:_MOST_NESTED_STORES]]
        cache.put("nested stores", (status.st_mtime_ns, roots))
    folders = [os.path.normpath(os.path.join(store.root, root)) for root in roots]
    return list(filter(has_store, folders))


def _watch(store: StoreContext) -> Watch:
    conversation = store.conversation
    return Watch(store.workspace, conversation.event.session, conversation.journal.task_started)


def _judge_new(store: StoreContext, watch: Watch, changes: ChangeSet) -> None:
    if not _judge(store, watch, changes):
        store.message.is_late = True
        name = str(time.time_ns())
        texts = {
            path: [None if content is None else content.decode("latin-1"), is_known]
            for path, (content, is_known) in changes.before.items()
        }
        WatchFolder(store.root).write_copy(name, json.dumps(texts).encode())
        _note_progress(store, name, changes, failures=0)
    store.conversation.commit()
    if store.conversation.event.moment == Moment.STOP:
        return  # anything said here would keep the agent going
    breakage.report(store)
    for path in list(changes.before)[:_MOST_FILES_OF_A_TASK]:
        store.add_memories(rules_for_file(store.workspace, path))
        store.conversation.add_personal_rules(f"{store.root}/{path}")


def _judge(store: StoreContext, watch: Watch, changes: ChangeSet) -> bool:
    """Note what the changes broke, and tell whether there was time for all of it."""
    try:
        for verdict in breakage.record(store, changes):
            watch.follow(pointer.path for pointer in verdict.pointers)
    except OutOfTime:
        return False
    finally:
        watch.accept()
    return True


def _resume(store: StoreContext, name: str, progress: dict[str, Any]) -> None:
    paths, judged = progress["paths"], progress["judged"]
    kept = {
        path: OldContent(None if text is None else text.encode("latin-1"), is_known)
        for path, (text, is_known) in WatchFolder(store.root).read_json(name).items()
    }
    before = kept or dict.fromkeys(paths, UNKNOWN)
    changes = ChangeSet(before, paths, progress["by"], list(judged), is_postponed=True)
    if _judge(store, _watch(store), changes):
        store.shared.set(_POSTPONED + name, None)
    else:
        failures = progress["failures"] + (changes.judged == judged)
        _note_progress(store, name, changes, failures)


def _note_progress(store: StoreContext, name: str, changes: ChangeSet, failures: int) -> None:
    progress = {"paths": changes.paths, "by": changes.author, "judged": changes.judged}
    store.shared.set(_POSTPONED + name, {**progress, "failures": failures})


def _record(store: StoreContext, path: str, written: list[str]) -> None:
    if store.conversation.journal.task:
        names = names_containing(store.workspace.symbols, path, written)
        earlier = store.shared.get(EDITED + path) or []
        store.shared.set(EDITED + path, list(dict.fromkeys(earlier + names)))


def _new_lines(store: StoreContext, path: str, old: OldContent) -> list[str]:
    if old.content is None:
        return []
    try:
        lines = decode(store.workspace.tree.read(path)).splitlines()
    except Unreadable:
        return []
    old_lines = set(decode(old.content).splitlines())
    return [line for line in lines if line not in old_lines][:50]


def _before_edit(store: StoreContext, path: str, edit: Edit, watch: Watch) -> OldContent:
    """Take it from the client, else undo the edit, else as it was last seen, else as staged."""
    if original := store.conversation.event.original_file:
        return OldContent(original.encode("utf-8", "replace"))
    try:
        text = decode(store.workspace.tree.read(path)) if edit.replacements else ""
        if edit.replacements and all(new and text.count(new) == 1 for _, new in edit.replacements):
            for old, new in reversed(edit.replacements):
                text = text.replace(new, old)
            return OldContent(text.encode("utf-8", "replace"))
        if (seen := watch.before_edit(path)).is_known:
            return seen
        staged = Objects(store.workspace.git).file_at("", path)
    except (Unreadable, GitError):
        return UNKNOWN
    # What is staged may be older than the code that the edit replaced.
    is_current = all(old in decode(staged) for old, _ in edit.replacements[:1])
    return OldContent(staged) if is_current else UNKNOWN
