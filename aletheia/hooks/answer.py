"""The one way into the hooks, whether the resident process runs it or the hook's own.

Answering changes nothing that a later answer depends on. What the agent was told, and what it
changed, come back as the reply's records, for whoever prints the reply to write. So a request may
be answered twice, or given up halfway, and nothing is lost or said twice.
"""

from contextlib import ExitStack
from dataclasses import replace

from aletheia.hooks.request import HandOver, Reply, Request
from aletheia.repo import records


def keep_records(reply: Reply) -> None:
    """Take a reply as a caller in the same process does, who cannot fail to get it."""
    if reply.is_final:
        records.write_all(list(reply.records))


def answer(request: Request, hand_over: HandOver = keep_records) -> Reply:
    """Answer `hook` or `git-hook`.

    Work can get stuck in a system call, so `hand_over` is given provisional replies along the way.
    Last it is given the final one, while the conversation's other hooks are still kept waiting.
    """
    with request.surroundings(), records.HeldBack() as held, ExitStack() as cleanup:

        def with_records(reply: Reply) -> Reply:
            reply = replace(reply, records=list(held))
            hand_over(reply)
            return reply

        # With no resident process, each would pay for loading the other.
        if request.command == "hook":
            from aletheia.hooks.agent import AgentHook

            return with_records(AgentHook(request, with_records).answer(cleanup))
        from aletheia.hooks.git import answer_git

        return with_records(answer_git(request, with_records))
