"""Moving a memory to the archive."""

from collections.abc import Sequence
from dataclasses import replace

from aletheia.history.contested import keep_archived
from aletheia.model import Memory
from aletheia.store.personal_writer import writer_for
from aletheia.store.reader import Store
from aletheia.store.writer import Writer
from aletheia.workspace import Workspace


def forget_all(workspace: Workspace, prefixes: Sequence[str], tag: str | None) -> list[Memory]:
    """Archive memories, and return each at its new place. One that is there already stays there."""
    for memory in list(map(workspace.store.find, prefixes)):
        if memory.archived and not memory.personal:
            keep_archived(workspace, memory)
    writer = writer_for(workspace.root, workspace.store)
    if not prefixes and not _tagged(workspace.store, tag, writer):
        return []  # with no need for a lock
    with writer.lock():
        store = workspace.current_store()
        memories = [*map(store.find, prefixes), *_tagged(store, tag, writer)]
        return [
            memory if memory.archived else replace(memory, file=writer.archive(memory))
            for memory in dict.fromkeys(memories)
        ]


def _tagged(store: Store, tag: str | None, writer: Writer) -> list[Memory]:
    if tag is None:
        return []
    own = [memory for memory in store.all() if writer.may_change(memory.file)]
    return [memory for memory in own if tag.strip().casefold() in map(str.casefold, memory.tags)]
