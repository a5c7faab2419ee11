"""Archived memories that another branch still wanted.

If one branch archives a memory while another mends it, git carries the mending into the archive
without a conflict. Such a memory stays retired until somebody confirms it or forgets it again.
"""

from binascii import crc32

from aletheia.errors import GitError, Unreadable
from aletheia.model import ACTIVE, Memory
from aletheia.repo.git.command import Git
from aletheia.repo.git.log import FileChange, read_log
from aletheia.repo.git.objects import Objects
from aletheia.repo.paths import ARCHIVE, MEMORIES
from aletheia.store import memory_file
from aletheia.store.retirement import file_before_archiving
from aletheia.store.writer import FORGOTTEN, Writer
from aletheia.store.yaml_header import MalformedMemory
from aletheia.workspace import Workspace

_SUBSTANCE = ("claim", "anchors", "updated", "expires", "claim_seal", "doubts", "baseline")
_Edits = dict[str, list[tuple[FileChange, int]]]  # by file, each with its author's time


def contested(workspace: Workspace) -> dict[Memory, str]:
    """Return the archived memories that need a decision, in order of id, each with the reason.

    `Writer.restore` decides for a memory, and `keep_archived` against it.
    """
    store = workspace.store
    with_a_copy = set(store.put_back().values())
    archived = [store.load(file) for file in sorted(store.archived_files())]
    forgotten = [memory for memory in archived if memory.status == ACTIVE and not memory.error]
    edits = _edits(workspace.git) if forgotten else {}
    objects = Objects(workspace.git)
    undecided = {}
    for memory in forgotten:
        if memory.file in with_a_copy:
            undecided[memory] = "it was archived, but a merge or a checkout has put a copy back"
        elif _was_mended(workspace, objects, memory, edits):
            undecided[memory] = "it was archived on one branch while another mended it"
    return undecided


def keep_archived(workspace: Workspace, memory: Memory) -> None:
    """Record that an archived memory is to stay so, if that was contested."""
    if memory not in contested(workspace):
        return
    writer = Writer(workspace.root)
    with writer.lock():
        store = workspace.current_store()
        for copy, archived in store.put_back().items():
            if archived == memory.file:
                writer.archive(store.load(copy))
        seal = _seal(store.view.tree.read(memory.file))
        writer.update(store.load(memory.file), {FORGOTTEN: seal})


def _edits(git: Git) -> _Edits:
    """Return what commits other than merges did to each shared memory's file."""
    try:
        commits = read_log(git, "--no-merges", "--full-history", paths=(MEMORIES, ARCHIVE))
    except GitError:  # no repository, or no commit
        return {}
    edits: _Edits = {}
    for commit in commits:
        for change in commit.changes:
            edits.setdefault(change.path, []).append((change, commit.written))
    return edits


def _was_mended(workspace: Workspace, objects: Objects, memory: Memory, edits: _Edits) -> bool:
    """Tell whether it says something that whoever archived it had not seen."""
    archivings = [(change, time) for change, time in edits.get(memory.file, ()) if not change.old]
    if not archivings:
        return False
    # A rebase can put the archiving after the mending, but not its author's time.
    latest = max(time for _, time in archivings)
    earlier_edits = edits.get(file_before_archiving(memory.file), ())
    was_rebased = any(change.old and change.new and time > latest for change, time in earlier_edits)
    seen = [] if was_rebased else [change.new for change, _ in archivings]
    try:
        if workspace.tree.content_id(memory.file) in seen:
            return False
        content = workspace.tree.read(memory.file)
        header, _ = memory_file.parse(memory_file.text_of(content))
        accepted = [header.get(FORGOTTEN), *(_seal(objects.read(blob)) for blob in seen)]
        return _seal(content) not in accepted
    except (Unreadable, MalformedMemory):
        return False


def _seal(content: bytes) -> str:
    """Return a digest of what mending a memory changes, however its file is laid out."""
    fields = memory_file.read(content)
    return f"{crc32(ascii([fields.get(key) for key in _SUBSTANCE]).encode()):08x}"
