"""One event's view of its conversation: the stores that it reaches, and what outlasts the event."""

from __future__ import annotations

import os
import time
from binascii import crc32
from collections.abc import Callable

from aletheia.clock import Deadline
from aletheia.errors import AletheiaError, Unreadable
from aletheia.hooks.agent import harm
from aletheia.hooks.agent.message import Message
from aletheia.hooks.agent.occasion import HookContext, Options
from aletheia.hooks.agent.turn import StoreContext
from aletheia.hooks.clients.client import STOP, Client, Event
from aletheia.memory.journal import Journal
from aletheia.repo import paths
from aletheia.repo.git import submodules

_MOST_STORES = 20
_MOST_EVENTS = 16
_SECONDS_TO_WAIT = 60


class Conversation(HookContext):
    """Use it in a `with`, during which other hooks of the same conversation wait."""

    def __init__(
        self,
        client: Client,
        event: Event,
        message: Message,
        options: Options,
        deadline: Deadline,
        checkpoint: Callable[[], None],
    ) -> None:
        self.started = time.time()
        self._folder = options.only_folder or os.path.realpath(event.folder)
        self._roots_above = submodules.roots_above(self._folder)
        self._turns: dict[str, StoreContext] = {}
        self._checkpoint = checkpoint
        self.client = client
        self.event = event
        self.message = message
        self.options = options
        self.deadline = deadline
        self.journal = Journal(self._folder, event.session)
        self.agent = event.agent
        self.home_root = self._roots_above[0] if self._roots_above else None

    def __enter__(self) -> Conversation:
        if self.home_root or self.journal.exists():
            self._open_journal()
        return self

    def _open_journal(self) -> None:
        # A stalled process may hold its lock, and must leave time for the answer.
        self.journal.open(min(self.deadline.remaining / 2, _SECONDS_TO_WAIT))

    def __exit__(self, *_error: object) -> None:
        for turn in self._turns.values():
            turn.save()
            turn.close()
        self.journal.close()

    @property
    def roots(self) -> list[str]:
        """Those of the stores that the event has reached."""
        return list(dict.fromkeys([*self._roots_above[:1], *self._turns]))

    def commit(self) -> None:
        self.journal.save()
        for turn in self._turns.values():
            turn.save()
        self._checkpoint()

    def is_twin(self, raw_event: bytes) -> bool:
        """Note the event, unless another hook has answered it: a plugin's, or another client's."""
        journal, fingerprint = self.journal, crc32(raw_event)
        if self.event.moment == STOP:  # each hook's flags may ask for something else
            fingerprint = crc32(
                bytes([self.options.captures, self.options.asks_at_stop]), fingerprint
            )
        if self.event.is_unique and fingerprint in journal.events:
            return True
        if journal.events[-1:] == [fingerprint] and self.started < journal.last_closed:
            return True
        journal.events = [*journal.events, fingerprint][-_MOST_EVENTS:]
        if journal.unnamed_subagents and not self.agent:
            self.agent = journal.unnamed_subagents[-1]
        journal.note_place(self.event.agent, self._folder)
        return False

    def end(self) -> None:
        self.journal.places.clear()

    def turn(self, root: str) -> StoreContext:
        """Return this event's dealings with one store."""
        if root not in self._turns:
            self._turns[root] = StoreContext(self, root)
        return self._turns[root]

    def visit(self, root: str) -> StoreContext:
        """Return `turn`, and have later events look after that store too."""
        self._open_journal()
        if root not in self.journal.roots:
            self.journal.roots = [*self.journal.roots, root][-_MOST_STORES:]
        return self.turn(root)

    def turns_here(self) -> list[StoreContext]:
        """Return a turn for each store above the agent, the nearest first."""
        return [self.visit(root) for root in self._roots_above]

    def turns_visited(self) -> list[StoreContext]:
        """Return `turns_here`, and a turn for each other store that the conversation has met."""
        here = self.turns_here()
        others = [root for root in self.journal.roots if root not in self._roots_above]
        return here + [self.turn(root) for root in others if paths.has_store(root)]

    def report_harm(self) -> None:
        """Pass on what changes have harmed, where the listener has yet to hear of it."""
        for turn in self.turns_visited():
            if turn.unheard_harm():
                harm.report(turn)

    def roots_over(self, folder: str) -> list[str]:
        """Return the roots of the stores that a folder belongs to, the nearest first."""
        if self.options.only_folder:
            return self._roots_above[:1]
        # With none, it may be in a nested clone, which the agent's own store can have anchors in.
        return submodules.roots_above(os.path.realpath(folder)) or self._roots_above

    def places_of(self, given: str) -> list[tuple[StoreContext, list[str]]]:
        """Return the stores that a file belongs to, with its path in each, then any real path."""
        if not given or "\0" in given:
            return []
        file = os.path.normpath(os.path.join(self.event.folder, given))
        places = []
        for root in self.roots_over(os.path.dirname(file)):
            if path := _project_path(file, root):
                turn = self.visit(root)
                places.append((turn, _spellings(turn, path)))
        return places


def _project_path(file: str, root: str) -> str | None:
    """Return a file's path from the root, unless it is outside the project or in a store."""
    try:
        path = paths.normalise(file, root)
    except (AletheiaError, ValueError):
        return None
    if path == "." or paths.in_a_store(path) or path.startswith(".git/"):
        return None
    return path


def _spellings(turn: StoreContext, path: str) -> list[str]:
    try:
        return list(dict.fromkeys([path, turn.workspace.tree.resolve(path)]))
    except Unreadable:
        return [path]
