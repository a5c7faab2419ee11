"""Moving a memory to the archive."""

from __future__ import annotations

from dataclasses import replace

from aletheia.history.contested import keep_archived
from aletheia.model import Memory
from aletheia.store.writer import Writer
from aletheia.workspace import Workspace


def forget(workspace: Workspace, prefix: str) -> Memory:
    """Archive a memory, and return it at its new place. One that is there already stays there."""
    if (memory := workspace.store.find(prefix)).archived:
        keep_archived(workspace, memory)
    writer = Writer(workspace.root)
    with writer.lock():
        memory = workspace.current_store().find(prefix)
        return memory if memory.archived else replace(memory, file=writer.archive(memory))
