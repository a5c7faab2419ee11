"""Telling which statements the store already has, or has had."""

from __future__ import annotations

import hashlib
import unicodedata

from aletheia.instructions.importing.intent import scopes_of
from aletheia.instructions.importing.statements import WrittenStatement
from aletheia.model import FACT, IMPORTED, Memory
from aletheia.store.writer import Writer
from aletheia.workspace import Workspace

_ID_DIGITS = 10  # more than a random id has, since two that collide cannot be drawn again
_WITHDRAWN = "the file that it was imported from no longer says this"


def id_of(statement: WrittenStatement, is_local: bool) -> str:
    """Return an id that depends on the statement alone, so that every clone gives the same."""
    scopes = sorted(scopes_of(statement.document, FACT))
    key = "\n".join([_plain(statement.claim), *scopes, "local" if is_local else "shared"])
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:_ID_DIGITS]


def _plain(claim: str) -> str:
    return " ".join(unicodedata.normalize("NFC", claim).split()).rstrip(".")


class Known:
    """The store's memories, the superseded and the archived ones too. Only a writer changes any."""

    def __init__(self, workspace: Workspace, writer: Writer | None) -> None:
        self._writer = writer
        self._store = workspace.store
        memories = self._store.as_written()
        self._ids = {each for memory in memories for each in (memory.id, *memory.supersedes)}
        marked = [memory for memory in memories if _WITHDRAWN in memory.doubts]
        # One that was only doubted, and is now in the archive, was forgotten on purpose.
        self._withdrawn = {m.id: m for m in marked if IMPORTED in m.tags or not m.archived}
        by_hand = [memory for memory in memories if IMPORTED not in memory.tags]
        self._by_claim = {(_plain(memory.claim), memory.local): memory.id for memory in by_hand}

    def id_for(self, statement: WrittenStatement, is_local: bool) -> str | None:
        """Return the id of the memory that stands for the statement. A local one is no team's."""
        for local in {False, is_local}:
            if (memory_id := id_of(statement, local)) in self._ids:
                return memory_id
            for claim in (statement.claim, statement.text):
                if same := self._by_claim.get((_plain(claim), local)):
                    return same
        return None

    def withdraw(self, sources: set[str], said: set[str]) -> list[Memory]:
        """Archive and return the memories from these sources that are not among those `said` now.

        One that has been cited is put in doubt instead, and from then on stands by itself.
        """
        imported = [memory for memory in self._store.active() if IMPORTED in memory.tags]
        outdated = [each for each in imported if each.source in sources and each.id not in said]
        if self._writer:
            with self._writer.lock():
                for memory in outdated:
                    self._writer.update(memory, {"doubts": [*memory.doubts, _WITHDRAWN]})
                    if memory.anchors and memory.kind == FACT:
                        self._writer.update(memory, {"tags": _without(memory.tags, IMPORTED)})
                    else:
                        self._writer.archive(memory)
        return outdated

    def reinstate(self, memory_id: str) -> None:
        """Undo `withdraw` for a statement that is back in its file."""
        if self._writer and (memory := self._withdrawn.pop(memory_id, None)):
            with self._writer.lock():
                if memory.archived:
                    memory = self._writer.restore(memory)
                tags = [IMPORTED, *_without(memory.tags, IMPORTED)]
                doubts = _without(memory.doubts, _WITHDRAWN)
                self._writer.update(memory, {"tags": tags, "doubts": doubts})


def _without(entries: tuple[str, ...], unwanted: str) -> list[str]:
    return [entry for entry in entries if entry != unwanted]
