"""Which memories are retired by other files, whatever their own say.

A merge, a stash or a crash can undo the edit that retired a memory, or put an archived one back.
So both are worked out from all the files together.
"""

from collections.abc import Callable, Collection, Iterable

from aletheia.model import Memory
from aletheia.repo.paths import base_name, folder_of


def successors(files: Iterable[str], superseding: Iterable[Memory]) -> dict[str, str]:
    """Return the id of the newest successor for each of `files` that has one.

    A successor counts even if it is retired itself. A local one retires only local memories.
    """
    oldest_first = sorted(superseding, key=_age)
    by_id = {memory.id: memory for memory in oldest_first}
    named_by: dict[str, list[Memory]] = {}
    for memory in oldest_first:
        for old_id in memory.supersedes:
            if not _closes_a_circle(memory, by_id.get(old_id), by_id):
                named_by.setdefault(old_id, []).append(memory)
    retired = {}
    for file in files:
        old_id = base_name(file).removesuffix(".md")
        for successor in named_by.get(old_id, ()):
            if Memory(old_id, file).local or not successor.local:
                retired[file] = successor.id
    return retired


def put_back(files: Collection[str], load: Callable[[str], Memory]) -> dict[str, str]:
    """Return the files that hold an archived memory once more, each with the archive's copy."""
    copies = {}
    for archived in files:
        if folder_of(archived).endswith("/archive"):
            file = file_before_archiving(archived)
            if file in files and _is_same_memory(load(file), load(archived)):
                copies[file] = archived
    return copies


def file_before_archiving(archived: str) -> str:
    above = folder_of(folder_of(archived))
    is_private = above.endswith("/local") or Memory("", archived).personal
    folder = above if is_private else f"{above}/memories"
    return f"{folder}/{base_name(archived)}"


def settled(memories: Iterable[Memory]) -> list[Memory]:
    """Return a whole store's memories as they stand, given them as their files have them."""
    by_file = {memory.file: memory for memory in memories}
    retired = successors(by_file, (memory for memory in by_file.values() if memory.supersedes))
    copies = put_back(by_file, by_file.__getitem__)
    for file, successor_id in retired.items():
        by_file[file] = by_file[file].retired_by(successor_id)
    return [memory for file, memory in by_file.items() if file not in copies]


def _age(memory: Memory) -> tuple[float, str]:
    return memory.created or 0, memory.id


def _closes_a_circle(memory: Memory, old: Memory | None, by_id: dict[str, Memory]) -> bool:
    """Tell whether `old` is the newest of a circle through `memory`, and so must outlive it."""
    if old is None or _age(old) < _age(memory):
        return False
    reached, pending = {old.id}, [old]
    while pending:
        for older_id in pending.pop().supersedes:
            older = by_id.get(older_id)
            if older and older_id not in reached and _age(older) < _age(old):
                reached.add(older_id)
                pending.append(older)
    return memory.id in reached


def _is_same_memory(one: Memory, other: Memory) -> bool:
    """Tell two copies of a memory from two memories that were given the same name."""
    are_readable = not one.error and not other.error
    return are_readable and one.created == other.created and one.claim == other.claim
