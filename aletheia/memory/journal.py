"""What a conversation is doing, and where. It is kept where all of a clone's work trees see it."""

import json
import os
import sqlite3
import time
from contextlib import suppress
from typing import Any

from aletheia.errors import AletheiaError
from aletheia.memory.session import SESSION_LIFE, file_name
from aletheia.repo import paths, records
from aletheia.repo.atomic import read_disposable, remove_old_files
from aletheia.repo.git import submodules
from aletheia.repo.state import clone_folder, user_folder
from aletheia.text.decoding import decode_state

# Not every client says when a conversation ends.
_LIVE_FOR_SECONDS = 30 * 60


class Journal:
    """One conversation's state, whichever store it is near. Public attributes are what is saved."""

    def __init__(self, folder: str, session: str) -> None:
        """`folder` is where the agent stands. Without a `session`, nothing is read or saved."""
        self.task: str | None = None  # the prompt being worked on, shortened
        self.task_started = 0  # in nanoseconds since 1970
        self.has_background_command = False  # one that the task left running
        self.was_compacted = False  # and what was lost has yet to be sent again
        self.has_history = False  # a transcript from another conversation, yet to be read
        self.is_looking = False  # for changes; it stays set if that is cut short
        self.excused_until = 0  # when its last timed command began; older changes are not its own
        self.files_read: list[int] = []  # the fingerprints of the first few
        self.failed_programs: list[int] = []  # likewise, of the latest
        self.has_investigated = False
        self.is_capture_done = False  # the agent has saved a memory, or was asked to
        self.roots: list[str] = []  # of the stores that it has met
        self.places: dict[str, list[Any]] = {}  # each agent's work tree, and when it was there
        self.delegations: dict[str, dict[str, str]] = {}  # the tasks for subagents, by call
        self.briefed_subagents: list[str] = []
        self.unnamed_subagents: list[str] = []  # running, in a client that marks no event as theirs
        self.events: list[int] = []  # the fingerprints of the latest
        self.last_closed = 0.0
        home = _folder_of_journals(folder) if session else None
        self._path = os.path.join(home, file_name(session)) if home else None
        self._lock: sqlite3.Connection | None = None
        self._is_open = False

    @property
    def may_have_missed_changes(self) -> bool:
        """Tell whether a change may be the agent's though it was not made by the last command."""
        return self.has_background_command or self.is_looking

    def exists(self) -> bool:
        """Tell whether any conversation has been noted here, so that a store must be near."""
        return self._path is not None and os.path.isdir(os.path.dirname(self._path))

    def open(self, seconds_to_wait: float) -> None:
        """Read it, and keep the conversation's other hooks waiting until `unlock`."""
        if self._is_open or self._path is None:
            return
        self._is_open = True
        with suppress(OSError, AletheiaError, sqlite3.Error):  # at worst, something is said twice
            if not os.path.exists(self._path + ".json"):
                remove_old_files(os.path.dirname(self._path), SESSION_LIFE)
            # SQLite is loaded anyway, and a library for locks would add a tenth to a hook's time.
            records.append(self._path + ".lock", b"")
            self._lock = sqlite3.connect(self._path + ".lock", timeout=seconds_to_wait)
            self._lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        defaults = self._state()
        for name, value in decode_state(read_disposable(self._path + ".json")).items():
            if name in defaults and (defaults[name] is None or type(value) is type(defaults[name])):
                setattr(self, name, value)

    def save(self) -> bool:
        """Write it if it is open, and tell whether that was done."""
        if not (self._is_open and self._path and os.access(os.path.dirname(self._path), os.W_OK)):
            return False
        try:
            records.replace(f"{self._path}.json", json.dumps(self._state()).encode())
        except OSError:
            return False
        return True

    def close(self) -> None:
        self.last_closed = time.time()
        self.save()

    def unlock(self) -> None:
        if self._lock:
            self._lock.close()

    def note_place(self, agent: str, folder: str) -> None:
        self.places = _live(self.places)
        self.places[agent] = [submodules.outermost_top(folder) or folder, time.time()]

    def _state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


def trees_in_use(folder: str) -> list[str]:
    """Return the tops of the work trees in which agents are working, the most recent first.

    These are of the clone that `folder` is in, and known only where the hook is installed.
    """
    home = _folder_of_journals(folder)
    if not os.path.isdir(home):
        return []
    places: list[list[Any]] = []
    for name in os.listdir(home):
        if name.endswith(".json"):
            state = decode_state(read_disposable(os.path.join(home, name)))
            places += _live(state.get("places")).values()
    places.sort(key=lambda place: -place[1])
    return list(dict.fromkeys(tree for tree, _ in places if os.path.isdir(tree)))


def _live(places: Any) -> dict[str, list[Any]]:
    oldest = time.time() - _LIVE_FOR_SECONDS
    try:
        return {agent: [str(tree), when] for agent, (tree, when) in places.items() if when > oldest}
    except (AttributeError, TypeError, ValueError):
        return {}


def _folder_of_journals(folder: str) -> str:
    root = submodules.outermost_top(folder) or paths.find_root(folder)
    if root is None:
        return os.path.join(user_folder(folder), "conversations")
    return os.path.normpath(os.path.join(root, clone_folder(root), "conversations"))
