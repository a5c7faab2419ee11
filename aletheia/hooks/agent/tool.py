"""After a tool: what it read brings memories, and so do its error and what it changed."""

from __future__ import annotations

import os

from aletheia.hooks.agent import shell
from aletheia.hooks.agent.changes import after_changes, after_edits
from aletheia.hooks.agent.conversation import Conversation
from aletheia.hooks.agent.prompt import catch_up
from aletheia.hooks.agent.subagent import after_delegation, brief
from aletheia.hooks.agent.watch import Watch, nested_roots
from aletheia.hooks.clients.client import DELEGATES, RUNS
from aletheia.repo.paths import folders_above
from aletheia.store.search import key

_MOST_FILES_READ = 8
_ERROR_END = 2_000  # the characters at each end of a long output, where the cause stands
_SECONDS_TO_START = 2  # at most, from a command's end to its hook's start


def answer(conversation: Conversation) -> None:
    event, journal = conversation.event, conversation.journal
    files_read = [event.file_read]
    if event.action == DELEGATES:
        after_delegation(conversation)
    elif event.action == RUNS:
        command = shell.read(event.command, os.path.join(event.folder, event.command_folder))
        if event.is_in_background or command.goes_on:
            journal.has_background_command = True
        if command.may_write or journal.may_have_missed_changes:
            _look_for_changes(conversation, command)
        files_read = command.files_shown
    elif event.edits:
        after_edits(conversation)
    elif journal.is_behind or journal.is_looking:
        _look_for_changes(conversation, shell.read("", event.folder))
    journal.has_used_tools = True
    conversation.report_harm()
    _answer_what_waits(conversation)
    if event.error.strip():
        for turn in conversation.turns_here():
            turn.add_answer(_both_ends(event.error))
    for file in files_read[:_MOST_FILES_READ]:
        _after_read(conversation, file)


def _look_for_changes(conversation: Conversation, command: shell.Command) -> None:
    """Deal with what has changed on disk, in the stores near the agent and its command."""
    roots = [turn.root for turn in conversation.turns_visited()]
    if not conversation.options.only_folder:
        for turn in conversation.turns_here()[:1]:
            roots += nested_roots(turn.workspace)
        for folder in command.folders:
            roots += conversation.roots_over(folder)
    journal, seconds = conversation.journal, conversation.event.command_seconds
    began = None
    if seconds is not None and not journal.may_have_missed_changes:
        began = int((conversation.started - seconds - _SECONDS_TO_START) * 10**9)
    journal.is_looking = True
    conversation.commit()
    for root in dict.fromkeys(roots):
        turn = conversation.turn(root)
        watch = Watch(turn.workspace, conversation.event.session, journal.task_started)
        if changes := watch.changes_by_command(command.paths, began):
            after_changes(conversation.visit(root), watch, changes)
        if watch.saw_others_work:
            turn.retract()
    journal.is_looking = False


def _answer_what_waits(conversation: Conversation) -> None:
    """Send what could not be sent at its own moment, as this is the first that the client hears."""
    journal = conversation.journal
    if conversation.agent:
        if conversation.agent not in journal.briefed_subagents:
            brief(conversation)
    elif journal.was_compacted:
        catch_up(conversation)


def _after_read(conversation: Conversation, file: str) -> None:
    for turn, spellings in conversation.places_of(file):
        for path in spellings:
            turn.add_answer(path=path)
            keys = [key("path", folder) for folder in folders_above(path)]
            turn.add_memories(turn.workspace.search.with_keys(keys))


def _both_ends(output: str) -> str:
    if len(output) <= 2 * _ERROR_END:
        return output
    return f"{output[:_ERROR_END]}\n{output[-_ERROR_END:]}"
