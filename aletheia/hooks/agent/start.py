"""When a conversation begins or goes on: the standing rules, and whatever it has lost."""

import os
import time

from aletheia.hooks.agent import breakage, transcript
from aletheia.hooks.agent.conversation import TOLD, Conversation, StoreContext
from aletheia.hooks.agent.watch import start_watching
from aletheia.hooks.clients.client import Moment
from aletheia.memory.verdict_text import headline
from aletheia.store.reader import id_of


def answer(conversation: Conversation) -> None:
    event, journal = conversation.event, conversation.journal
    stores = conversation.stores_visited() + conversation.personal
    is_compaction = event.moment == Moment.COMPACTION or event.source == "compact"
    if is_compaction:
        journal.was_compacted = True
    elif event.source == "clear":
        for store in stores:
            store.listener.forget_memories()
            store.listener.clear(TOLD)
    elif event.source in ("fork", "resume") and not journal.task_started:
        journal.has_history = True
        own = os.path.expanduser(event.transcript)
        # A fork's transcript is written only after its first prompt, so guess at its parent's.
        is_unwritten = event.source == "fork" and not os.path.isfile(own)
        if is_unwritten and (parent := transcript.latest_beside(own)):
            _inherit(conversation, parent, is_certain=False)
    if not event.is_heard:
        return
    restore(conversation)
    breakage.report_all(conversation)
    for store in stores:
        store.retract()
    for store in conversation.stores_here() + conversation.personal:
        store.add_standing_rules()
    if not is_compaction:  # that comes in the middle of a task
        journal.task_started = time.time_ns()
        for store in conversation.stores_here():
            start_watching(store.workspace, event.session)


def restore(conversation: Conversation) -> None:
    """Bring the record of what the agent knows up to date, and send again what it has lost."""
    journal = conversation.journal
    transcript_path = os.path.expanduser(conversation.event.transcript)
    if journal.has_history and os.path.isfile(transcript_path):  # it may be written late
        journal.has_history = False
        _inherit(conversation, transcript_path, is_certain=True)
    if journal.was_compacted:
        journal.was_compacted = False
        for store in conversation.stores_visited() + conversation.personal:
            _send_again(store)


def _inherit(conversation: Conversation, transcript_path: str, *, is_certain: bool) -> None:
    """Take over what another conversation was sent: a fork does not name its parent.

    A guess leads to retractions, but keeps nothing from being sent.
    """
    for store in conversation.stores_here() + conversation.personal:
        memories = store.workspace.store
        files = {id_of(file): file for file in [*memories.archived_files(), *memories.versions()]}
        for memory_id, sent in transcript.memories_sent(transcript_path).items():
            if memory_id in files:
                verdict = store.workspace.checker.verdict(memories.load(files[memory_id]))
                is_in_sight = is_certain and sent.startswith(headline(verdict))
                store.listener.assume(verdict, is_in_sight=is_in_sight)


def _send_again(store: StoreContext) -> None:
    """Send what the budget allows, the latest first. The rest can still be retracted."""
    memories = store.workspace.store
    lost = [file for file in reversed(store.listener.believed()) if file in memories.versions()]
    store.listener.lose_sight()
    store.listener.clear(TOLD)
    store.add_standing_rules()
    store.add_memories([memories.load(file) for file in lost])
