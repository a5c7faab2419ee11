"""The request to save what took work to find, and the signs that something did."""

import os
import re
from binascii import crc32

from aletheia.hooks.agent.conversation import Conversation
from aletheia.hooks.clients.client import Action, Read

_FILES_OF_AN_INVESTIGATION = 12
_MOST_FAILURES = 20
_SAVING = re.compile(r"\baletheia(\.exe)? (--dir[ =]\S+ )?remember (?!--help|-h\b)")
_REQUEST = (
    "Aletheia, before you stop: save what took work to find and will help later tasks, one fact "
    'each: `aletheia remember --pin --cite PATH:LINES --when "TASK" --when "SYMPTOM" "CLAIM"`. '
    "Cite few lines; word --when unlike the claim. If no line proves it, use `--kind lesson` "
    "without --pin and --cite. Skip the obvious. Saving nothing is fine."
)


def note_tool(conversation: Conversation, reads: list[Read], work: list[list[str]]) -> None:
    """Note the files that were read, and whether a program that had failed has now succeeded."""
    event, journal = conversation.event, conversation.journal
    files = {_fingerprint(os.path.join(event.folder, read.path)) for read in reads}
    journal.files_read = list({*journal.files_read, *files})[:_FILES_OF_AN_INVESTIGATION]
    journal.has_investigated |= len(journal.files_read) == _FILES_OF_AN_INVESTIGATION
    if event.has_failed:
        failed = [_fingerprint(program) for program, *_ in work]
        journal.failed_programs = [*journal.failed_programs, *failed][-_MOST_FAILURES:]
    elif event.action == Action.SAVES or any(_SAVING.search(" ".join(words)) for words in work):
        journal.is_capture_done = True
    elif not event.is_in_background:
        # Any word will do, since `uv run pytest` overcomes a failure of `pytest`.
        names = {_fingerprint(os.path.basename(word)) for words in work for word in words}
        journal.has_investigated |= not names.isdisjoint(journal.failed_programs)


def ask(conversation: Conversation) -> None:
    journal = conversation.journal
    if journal.roots and journal.has_investigated and not journal.is_capture_done:
        journal.is_capture_done = True
        if journal.save():  # a request that left no record could be made again and again
            conversation.message.add("", [_REQUEST])


def _fingerprint(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))
