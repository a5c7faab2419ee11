"""What the hook's dealings with every store share during one event."""

from __future__ import annotations

from dataclasses import dataclass

from aletheia.clock import Deadline
from aletheia.hooks.agent.message import Message
from aletheia.hooks.clients.client import Event
from aletheia.memory.journal import Journal


@dataclass(frozen=True)
class Options:
    """What the hook's command line asks for."""

    budget: int = 800
    map_budget: int | None = None
    limit: int = 100  # the budget is what really limits the memories
    captures: bool = False
    asks_at_stop: bool = True
    only_folder: str = ""  # given by --dir: no other store is looked for


class HookContext:
    """The part of a `Conversation` that a `StoreContext` may see."""

    event: Event
    message: Message
    options: Options
    deadline: Deadline
    journal: Journal
    agent: str  # the subagent that hears the reply; empty for the main agent
    home_root: str | None  # of the nearest store above the agent

    def commit(self) -> None:
        """Save what the reply has said so far, so that it is sent even if time then runs out."""
        raise NotImplementedError
