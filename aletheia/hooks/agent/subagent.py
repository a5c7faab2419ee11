"""Subagents: each gets what matches its task, which only the call that starts it names."""

from binascii import crc32

from aletheia.hooks.agent import reads
from aletheia.hooks.agent.conversation import Conversation
from aletheia.hooks.clients.client import Moment
from aletheia.text import credentials

_MOST_REMEMBERED = 50
_LONGEST_TASK = 4_000


def answer(conversation: Conversation) -> None:
    event = conversation.event
    if event.moment != Moment.DELEGATION:
        brief(conversation, event.prompt)
        return
    call = _note_task(conversation)
    running = conversation.journal.unnamed_subagents
    if not conversation.message.client.names_subagents and call not in running:
        running.append(call)


def after_delegation(conversation: Conversation) -> None:
    """Take note of a call that has returned: its subagent has ended, or runs in the background."""
    call = _note_task(conversation)
    running = conversation.journal.unnamed_subagents
    if call in running:
        running.remove(call)
    conversation.agent = conversation.event.agent


def brief(conversation: Conversation, task: str = "") -> None:
    """Send a subagent the standing rules and what matches its task, once that is known."""
    journal, agent = conversation.journal, conversation.agent
    if not agent or agent in journal.briefed_subagents:
        return
    task = task or _take_task(conversation)
    if task:
        journal.briefed_subagents = [*journal.briefed_subagents, agent][-_MOST_REMEMBERED:]
    for store in conversation.stores_here() + conversation.personal:
        store.add_standing_rules()
        if task:
            store.add_answer(task, is_task=True)
    reads.answer(conversation, reads.named_in(conversation, task))


def _note_task(conversation: Conversation) -> str:
    """Keep the task for the subagent to come, and return what its call is known by."""
    event = conversation.event
    call = event.call or f"{crc32(event.prompt.encode('utf-8', 'replace')):x}"
    words = credentials.redact_eagerly(event.prompt[: 2 * _LONGEST_TASK])[:_LONGEST_TASK]
    task = {"type": event.agent_type, "task": words}
    conversation.journal.delegations.setdefault(call, task)
    return call


def _take_task(conversation: Conversation) -> str:
    """Return the oldest task that is left for a subagent of this type; they start in order."""
    delegations, agent_type = conversation.journal.delegations, conversation.event.agent_type
    if conversation.agent in delegations:  # an unnamed one is known by its call
        return delegations[conversation.agent].pop("task", "")
    waiting = [delegation for delegation in delegations.values() if "task" in delegation]
    of_its_type = [delegation for delegation in waiting if delegation["type"] == agent_type]
    candidates = of_its_type or waiting
    return candidates[0].pop("task") if candidates else ""
