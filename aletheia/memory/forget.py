"""Moving a memory to the archive."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from aletheia.history.contested import keep_archived
from aletheia.model import Memory
from aletheia.store.writer import Writer
from aletheia.workspace import Workspace


def forget(workspace: Workspace, prefix: str) -> Memory:
    """Archive a memory, and return it at its new place. One that is there already stays there."""
    return forget_all(workspace, [prefix], None)[0]


def forget_all(workspace: Workspace, prefixes: Sequence[str], tag: str | None) -> list[Memory]:
    for memory in list(map(workspace.store.find, prefixes)):
        if memory.archived:
            keep_archived(workspace, memory)
    writer = Writer(workspace.root)
    with writer.lock():
        store = workspace.current_store()
        memories = list(map(store.find, prefixes))
        if tag is not None:
            wanted = tag.strip().casefold()
            memories += [each for each in store.all() if wanted in map(str.casefold, each.tags)]
        return [
            memory if memory.archived else replace(memory, file=writer.archive(memory))
            for memory in dict.fromkeys(memories)
        ]
