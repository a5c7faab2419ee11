"""Telling which statements the store already has, or has had."""

from __future__ import annotations

import hashlib
import unicodedata

from aletheia.instructions.importing.intent import scopes_of
from aletheia.instructions.importing.statement import Statement
from aletheia.model import FACT, IMPORTED, Memory
from aletheia.workspace import Workspace

_ID_DIGITS = 10  # more than a random id has, since two that collide cannot be drawn again


def id_of(statement: Statement, is_local: bool) -> str:
    """Return an id that depends on the statement alone, so that every clone gives the same."""
    scopes = sorted(scopes_of(statement.document, FACT))
    key = "\n".join([_plain(statement.claim), *scopes, "local" if is_local else "shared"])
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:_ID_DIGITS]


def _plain(claim: str) -> str:
    return " ".join(unicodedata.normalize("NFC", claim).split()).rstrip(".")


class Known:
    """The store's memories, the superseded and the archived ones too."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        memories = self._store.as_written()
        self._ids = {each for memory in memories for each in (memory.id, *memory.supersedes)}
        by_hand = [memory for memory in memories if IMPORTED not in memory.tags]
        self._by_claim = {(_plain(memory.claim), memory.local): memory.id for memory in by_hand}

    def id_for(self, statement: Statement, is_local: bool) -> str | None:
        """Return the id of the memory that stands for the statement. A local one is no team's."""
        for local in {False, is_local}:
            if (memory_id := id_of(statement, local)) in self._ids:
                return memory_id
            for claim in (statement.claim, statement.text):
                if same := self._by_claim.get((_plain(claim), local)):
                    return same
        return None

    def no_longer_said(self, sources: set[str], said: set[str]) -> list[Memory]:
        """Return the active memories from these sources that are not among those `said` now."""
        imported = [memory for memory in self._store.active() if IMPORTED in memory.tags]
        return [each for each in imported if each.source in sources and each.id not in said]
