"""What one conversation has been told, so that it is not told again."""

from __future__ import annotations

import json
import os
from binascii import crc32
from collections import Counter
from contextlib import suppress
from typing import Any

from aletheia.anchors.check import Checker
from aletheia.clock import DAY
from aletheia.errors import AletheiaError
from aletheia.model import FALSE, STALE, TRUE, Memory, Verdict
from aletheia.repo import atomic, records
from aletheia.repo.state import SERVED, SESSIONS, state_folder

SESSION_LIFE = 14 * DAY  # after its last event
_SENT = "sent:"
_SENT_AS_TRUE = "true:"  # statements of documents, whose memories a second answer overwrites
_OUT_OF_SIGHT = "out of sight"  # the agent may still believe it, but no longer has its words
_LONGEST_SERVED = 512 * 1024


class Session:
    """Values by key, in a file that is only appended to, so hooks that run at once lose nothing."""

    def __init__(self, root: str, name: str | None, *, personal: bool = False) -> None:
        """Without a name, the session knows nothing, and only counts what it is told."""
        self._root = root
        if name and personal:  # each store retracts what it has sent, and only that
            name = f"personal {name}"
        file = f"{file_name(name)}.jsonl" if name else None
        self._path = os.path.join(state_folder(root), SESSIONS, file) if file else None
        self._values = _read(self._path) if self._path else {}
        self._unsaved: dict[str, Any] = {}
        self._served: list[str] = []

    def copy(self) -> Session:
        """Return a session that knows the same and records nothing, for what may not be sent."""
        copy = Session(self._root, None)
        copy._values = dict(self._values)
        return copy

    def get(self, key: str) -> Any:
        return self._values.get(key)

    def set(self, key: str, value: object) -> None:
        if self._values.get(key) != value:
            self._values[key] = self._unsaved[key] = value

    def with_prefix(self, prefix: str) -> dict[str, Any]:
        """Return the values whose keys start with `prefix`, by the rest of the key."""
        return {
            key.removeprefix(prefix): value
            for key, value in self._values.items()
            if key.startswith(prefix) and value is not None
        }

    def clear(self, prefix: str) -> None:
        for key in self.with_prefix(prefix):
            self.set(prefix + key, None)

    def forget_memories(self) -> None:
        self.clear(_SENT)

    def lose_sight(self) -> None:
        """Let every memory be sent again, as after a compaction, and still be retracted."""
        for file in self.believed():
            self.set(_SENT + file, _OUT_OF_SIGHT)

    def assume(self, verdict: Verdict, *, is_in_sight: bool) -> None:
        """Take it that the memory was once sent as true, though not by this session."""
        self.set(_SENT + verdict.memory.file, _summary(verdict) if is_in_sight else _OUT_OF_SIGHT)

    def knows(self, verdict: Verdict) -> bool:
        """Tell whether this very verdict has been sent already."""
        return bool(self.get(_SENT + verdict.memory.file) == _summary(verdict))

    def verdict_on(self, checker: Checker, memory: Memory) -> Verdict:
        """Return the memory's verdict, or one that it `knows` for a rule that was sent.

        A rule stands whatever the code does, so its files are not searched only to say nothing.
        """
        presumed = checker.presumed_verdict(memory)
        return presumed if presumed and self.knows(presumed) else checker.verdict(memory)

    def tell(self, verdict: Verdict) -> None:
        self.set(_SENT + verdict.memory.file, _summary(verdict))
        self.set(_SENT_AS_TRUE + verdict.memory.file, verdict.memory.judged == TRUE or None)
        if not verdict.stale and not verdict.memory.personal:
            self._served.append(verdict.id)

    def is_refuted(self, memory: Memory) -> bool:
        """Tell whether a statement that was sent as true has since been judged false."""
        return memory.judged == FALSE and bool(self.get(_SENT_AS_TRUE + memory.file))

    def withdraw(self, file: str) -> None:
        self.set(_SENT + file, None)

    def believed(self) -> list[str]:
        """Return the files of the memories that were last reported as true."""
        return [file for file, told in self.with_prefix(_SENT).items() if told != STALE]

    def save(self) -> bool:
        """Append what changed, and tell whether that could be done."""
        if self._served:
            with suppress(OSError, AletheiaError):
                _count_served(self._root, self._served)
            self._served = []
        if not self._path or not self._unsaved:
            return self._path is not None
        try:
            if not os.path.exists(self._path):
                atomic.make_ignored_folder(state_folder(self._root))
                atomic.remove_old_files(os.path.dirname(self._path), SESSION_LIFE)
            _append(self._path, [json.dumps(self._unsaved)])
        except (OSError, AletheiaError):
            return False
        self._unsaved = {}
        return True


def _summary(verdict: Verdict) -> str:
    if verdict.stale:
        return STALE
    said = f"{verdict.reasons}{verdict.doubts}{verdict.memory.claim}".encode("utf-8", "replace")
    return f"{verdict.freshness} {crc32(said):x}"


def file_name(name: str) -> str:
    """Return a name without a suffix for the files of the conversation with this id."""
    plain = "".join(char for char in name[:80] if char.isascii() and char.isalnum())
    return f"{plain}-{crc32(name.encode('utf-8', 'replace')):x}"


def _append(path: str, lines: list[str]) -> None:
    records.append(path, "".join(f"\n{line}" for line in lines).encode())


def _read(path: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for line in filter(None, atomic.read_disposable(path).split(b"\n")):
        with suppress(ValueError, TypeError):  # cut off by a crash
            values.update(json.loads(line))
    return values


def served_counts(root: str) -> Counter[str]:
    """Return the count for each id. A line holds an id, and a count unless that is 1."""
    counts: Counter[str] = Counter()
    lines = Counter(atomic.read_disposable(os.path.join(state_folder(root), SERVED)).split(b"\n"))
    for line, repeats in lines.items():
        memory_id, _, count = line.partition(b" ")
        if memory_id and not count:
            count = b"1"
        if count.isdigit() and len(count) < 12:
            counts[os.fsdecode(memory_id)] += int(count) * repeats
    return counts


def _count_served(root: str, ids: list[str]) -> None:
    """Append the ids. A long file is rewritten with one line an id, less the least served.

    It takes no lock, since a prompt must not wait: a line appended meanwhile goes uncounted.
    """
    atomic.make_ignored_folder(state_folder(root))
    path = os.path.join(state_folder(root), SERVED)
    _append(path, ids)
    if os.path.getsize(path) <= _LONGEST_SERVED:
        return
    text = bytearray()
    for memory_id, count in served_counts(root).most_common():
        line = os.fsencode(f"\n{memory_id} {count}")
        if len(text) + len(line) > _LONGEST_SERVED // 2:
            break
        text += line
    atomic.write_atomically(path, bytes(text), durable=False, private=True)
