"""When a conversation begins or goes on: the standing rules, and whatever it has lost."""

from __future__ import annotations

import os
import time

from aletheia.hooks.agent import transcript
from aletheia.hooks.agent.conversation import Conversation
from aletheia.hooks.agent.turn import TOLD, StoreContext
from aletheia.hooks.agent.watch import start_watching
from aletheia.hooks.clients.client import COMPACTION
from aletheia.memory.verdict_text import headline
from aletheia.store.reader import id_of


def answer(conversation: Conversation) -> None:
    event, journal = conversation.event, conversation.journal
    turns = conversation.turns_visited()
    is_compaction = event.moment == COMPACTION or event.source == "compact"
    if is_compaction:
        journal.was_compacted = True
    elif event.source == "clear":
        for turn in turns:
            turn.listener.forget_memories()
            turn.listener.clear(TOLD)
    elif event.source in ("fork", "resume") and not journal.task_started:
        journal.has_history = True
        if event.source == "fork":
            _inherit_from_likely_parent(conversation)
    if not event.is_heard:
        return
    restore(conversation)
    conversation.report_harm()
    for turn in turns:
        turn.retract()
    for turn in conversation.turns_here():
        turn.add_standing_rules()
    if not is_compaction:  # that comes in the middle of a task
        journal.task_started = time.time_ns()
        for turn in conversation.turns_here():
            start_watching(turn.workspace, event.session)


def restore(conversation: Conversation) -> None:
    """Bring the record of what the agent knows up to date, and send again what it has lost."""
    journal = conversation.journal
    transcript_path = os.path.expanduser(conversation.event.transcript)
    if journal.has_history and os.path.isfile(transcript_path):  # it may be written late
        journal.has_history = False
        for turn in conversation.turns_here():
            _inherit(turn, transcript_path)
    if journal.was_compacted:
        journal.was_compacted = False
        for turn in conversation.turns_visited():
            _send_again(turn)


def _inherit_from_likely_parent(conversation: Conversation) -> None:
    """Go by the latest transcript beside the fork's, which is written only after its first prompt.

    As that is a guess, it leads to retractions, but keeps nothing from being sent.
    """
    own = os.path.expanduser(conversation.event.transcript)
    if not os.path.isfile(own) and (parent := transcript.latest_beside(own)):
        for turn in conversation.turns_here():
            _inherit(turn, parent, is_certain=False)


def _inherit(turn: StoreContext, transcript_path: str, is_certain: bool = True) -> None:
    """Take over what another conversation was sent: a fork does not name its parent."""
    store = turn.workspace.store
    files = {id_of(file): file for file in [*store.archived_files(), *store.versions()]}
    for memory_id, sent in transcript.memories_sent(transcript_path).items():
        if memory_id not in files:
            continue
        verdict = turn.workspace.checker.verdict(store.load(files[memory_id]))
        turn.listener.assume(verdict, is_in_sight=is_certain and sent.startswith(headline(verdict)))


def _send_again(turn: StoreContext) -> None:
    """Send what the budget allows, the latest first. The rest can still be retracted."""
    store = turn.workspace.store
    lost = [file for file in reversed(turn.listener.believed()) if file in store.versions()]
    turn.listener.lose_sight()
    turn.listener.clear(TOLD)
    turn.add_standing_rules()
    turn.add_memories([store.load(file) for file in lost])
