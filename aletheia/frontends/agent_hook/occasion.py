"""What the hook's dealings with every store share during one event."""

from __future__ import annotations

from aletheia.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from aletheia.clients.client import Event
    from aletheia.clock import Deadline
    from aletheia.files.versions import Versions
    from aletheia.frontends.agent_hook.reply import Reply
    from aletheia.memory.journal import Journal


class Options(Record):
    """What the hook's command line asks for."""

    budget: int = 800
    map_budget: int | None = None
    limit: int = 100  # the budget is what really limits the memories
    captures: bool = False
    asks_at_stop: bool = True
    only_folder: str = ""  # given by --dir: no other store is looked for


class Occasion:
    """The part of a `Conversation` that a `Turn` may see."""

    event: Event
    reply: Reply
    options: Options
    deadline: Deadline
    disk: Versions
    journal: Journal
    agent: str  # the subagent that hears the reply; empty for the main agent
    home_root: str | None  # of the nearest store above the agent

    def commit(self) -> None:
        """Save what the reply has said so far, so that it is sent even if time then runs out."""
        raise NotImplementedError
