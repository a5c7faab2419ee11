"""After a tool: what it read brings memories, and so do its error and what it changed."""

import os

from aletheia.hooks.agent import breakage, capture, reads, shell
from aletheia.hooks.agent.changes import after_command, after_edits
from aletheia.hooks.agent.conversation import Conversation
from aletheia.hooks.agent.prompt import catch_up
from aletheia.hooks.agent.subagent import after_delegation, brief
from aletheia.hooks.clients.client import Action

_ERROR_END = 2_000  # the characters at each end of a long output, where the cause stands


def answer(conversation: Conversation) -> None:
    event, journal = conversation.event, conversation.journal
    shown, work = list(event.reads), []
    if event.action == Action.DELEGATES:
        after_delegation(conversation)
    elif event.action == Action.RUNS:
        command = shell.read(event.command, os.path.join(event.folder, event.command_folder))
        if event.is_in_background or command.goes_on:
            journal.has_background_command = True
        if command.may_write or journal.may_have_missed_changes:
            after_command(conversation, command.folders, command.paths)
        shown, work = command.reads, command.work
    elif event.edits:
        after_edits(conversation)
    elif event.action == Action.MAY_WRITE or journal.is_looking:
        after_command(conversation)
    capture.note_tool(conversation, shown, work)
    breakage.report_all(conversation)
    # What could not be sent at its own moment goes now, as this is the first that the client hears.
    if conversation.agent:
        brief(conversation)
    elif journal.was_compacted:
        catch_up(conversation)
    error = event.error
    if len(error) > 2 * _ERROR_END:
        error = f"{error[:_ERROR_END]}\n{error[-_ERROR_END:]}"
    if event.error.strip():
        for store in conversation.stores_here() + conversation.personal:
            store.add_answer(error)
    for edit in event.edits[: reads.MOST_FILES]:
        conversation.add_personal_rules(edit.path)
    reads.answer(conversation, shown)
