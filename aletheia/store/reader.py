"""Reading the memories of one tree. Files are the truth; every answer starts from them."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from aletheia.errors import AletheiaError, Unreadable
from aletheia.model import ACTIVE, Memory
from aletheia.repo.git.worktree import WorkTree
from aletheia.repo.paths import ARCHIVE, LOCAL, LOCAL_ARCHIVE, MEMORIES, base_name
from aletheia.repo.state import clone_folder
from aletheia.repo.tree import digest_of
from aletheia.repo.view import View
from aletheia.store import retirement
from aletheia.text.decoding import decode, with_ascii_intact

_ID = re.compile(r"[a-z0-9][a-z0-9-]{2,31}")
_GENERATED_ID = re.compile(r"[0-9a-f]{6}(-\d+)?")
_HAS_CLAIM = re.compile(r"""\s*(?:---|<<<<<<<|\w+:).*?\bclaim["']?\s*:|\s*claim:""", re.DOTALL)
_PAGE = re.compile(r"\s*(#|<!--|---\s+title:)")
_SUPERSEDING = "what each memory supersedes"
_RETIRED = "retired memories"

Parsed = dict[str, tuple[int, Memory]]  # by file, each with the version that it was read at


def id_of(file: str) -> str:
    return base_name(file).removesuffix(".md")


def is_shared_memory(path: str) -> bool:
    """Tell whether it is the file of a shared memory, archived or not."""
    folder, _, name = path.rpartition("/")
    return folder in (MEMORIES, ARCHIVE) and name.endswith(".md") and not name.startswith(".")


def _is_other_file(view: View, file: str) -> bool:
    """Tell whether it is a page for people, such as a README, rather than a damaged memory."""
    name = id_of(file)
    if _GENERATED_ID.fullmatch(name):
        return False

    def is_a_page() -> bool:
        text = decode(view.tree.read(file))
        if _HAS_CLAIM.match(text):
            return False
        return name == "readme" or not _ID.fullmatch(name) or bool(_PAGE.match(text))

    try:
        return view.fact(file, f"is a page:{name}", is_a_page)
    except Unreadable:
        return False


def load_each(view: View, files: Iterable[str]) -> list[Memory]:
    return [load(view, file) for file in files if not _is_other_file(view, file)]


def load(view: View, file: str) -> Memory:
    """Return a file's memory. For a bad file, its `error` gives the line and the cause."""
    memory_id = id_of(file)
    if not _ID.fullmatch(memory_id):
        remedy = "rename it to 3 to 32 lower-case letters, digits and dashes"
        return Memory(memory_id, file, error=f"{file}: its name is not an id; {remedy}")
    try:
        try:
            stored = view.fact(file, "memory", lambda: _parse(view, file))
        except Unreadable:  # once more, in case another process was just replacing it
            stored = view.fact(file, "memory", lambda: _parse(view, file))
    except Unreadable as error:
        return Memory(memory_id, file, error=str(error))
    if "error" in stored:
        return Memory(memory_id, file, error=f"{file}:{stored['error']}")
    return from_fields(file, stored)


def from_fields(file: str, fields: dict[str, Any]) -> Memory:
    """Return the memory in a file, given what `memory_file.read` makes of it."""
    lists = [key for key in fields if isinstance(fields[key], list)]
    fields = fields | {key: tuple(fields[key]) for key in lists}
    return Memory(id_of(file), file, **fields)


def _parse(view: View, file: str) -> dict[str, Any]:
    # YAML is slow to load, and is needed only where the cache has no answer.
    from aletheia.store import memory_file
    from aletheia.store.yaml_header import MalformedMemory

    try:
        return memory_file.read(view.tree.read(file))
    except MalformedMemory as error:
        return {"error": f"{error.line}: {error}"}


class Store:
    """The work tree's memories, shared and local, each retired if another supersedes it."""

    is_personal = False

    def __init__(self, view: View, tree: WorkTree, parsed: Parsed) -> None:
        self.view = view
        self._parsed = parsed
        self._tree = tree
        self._as_written: dict[str, Memory] = {}
        self._clone_folder = clone_folder(tree.root)
        if self._clone_folder != LOCAL:
            tree.admit(self._clone_folder)
            tree.admit(f"{self._clone_folder}/archive")

    def versions(self) -> dict[str, int]:
        """Return the version of every memory file that is not archived."""
        return self._versions

    @cached_property
    def version(self) -> int | None:
        """A number that changes with the memories that are not archived, or None if unsure."""
        return digest_of(self._unarchived)

    def unretired_versions(self) -> dict[str, int]:
        """Return `versions` without the memories that another one supersedes."""
        return _without(self._versions, self._retired["successors"])

    def archived_files(self) -> list[str]:
        return list(_without(self._archived, self._retired["other files"]))

    def put_back(self) -> dict[str, str]:
        """Return the files that are passed over as copies of archived ones, each with that one."""
        return self._retired["put back"]

    def load(self, file: str) -> Memory:
        memory = self._read(file)
        successor_id = self._retired["successors"].get(file)
        return memory.retired_by(successor_id) if successor_id else memory

    def all(self) -> list[Memory]:
        """Return the memories in order of id, superseded and unreadable ones too."""
        return sorted(map(self.load, self.versions()), key=lambda memory: (memory.id, memory.file))

    def as_written(self) -> list[Memory]:
        """Return what each file says by itself, those in the archive too."""
        files = _without(self._unarchived | self._archived, self._retired["other files"])
        return [self._read(file) for file in files]

    def active(self) -> list[Memory]:
        return [memory for memory in self.all() if memory.status == ACTIVE]

    def files_named(self, prefix: str) -> list[str]:
        """Return the file with this id, or else all whose ids start so, in the archive too."""
        wanted = prefix.strip().lower()
        files = [*self.versions(), *self.archived_files()]
        matches = [file for file in files if id_of(file).lower() == wanted][:1]
        if wanted and not matches:
            matches = [file for file in files if id_of(file).startswith(wanted)]
        return matches

    def find(self, prefix: str) -> Memory:
        """Return the memory with this id or unique prefix."""
        matches = self.files_named(prefix)
        ids = sorted({id_of(file) for file in matches})
        if not ids:
            raise AletheiaError(f"no memory has the id {prefix!r}; `aletheia recall` lists them")
        if len(ids) > 1:
            raise AletheiaError(f"{prefix!r} starts several ids ({', '.join(ids[:6])}); give more")
        return self.load(matches[0])

    @cached_property
    def _versions(self) -> dict[str, int]:
        return _without(self._unarchived, self.put_back() | self._retired["other files"])

    @cached_property
    def _unarchived(self) -> dict[str, int]:
        return self._files_in(MEMORIES) | self._local_files(LOCAL, self._clone_folder)

    @cached_property
    def _archived(self) -> dict[str, int]:
        local = self._local_files(LOCAL_ARCHIVE, f"{self._clone_folder}/archive")
        return self._files_in(ARCHIVE) | local

    @cached_property
    def _retired(self) -> dict[str, dict[str, str]]:
        """What the files say of each other. While none changes, that costs one look-up."""
        digests = [self.version, digest_of(self._archived)]
        known: dict[str, dict[str, str]]
        known_digests, known = self.view.cache.get(_RETIRED) or (None, {})
        if digests == known_digests:
            return known
        files = self._unarchived | self._archived
        for gone in self._parsed.keys() - files.keys():
            del self._parsed[gone]
        retired = {
            "successors": retirement.successors(files, self._superseding(files)),
            "put back": retirement.put_back(files, self._read),
            "other files": {file: "" for file in files if _is_other_file(self.view, file)},
        }
        if None not in digests:
            self.view.cache.put(_RETIRED, (digests, retired))
        return retired

    def _superseding(self, files: dict[str, int]) -> list[Memory]:
        """Return the age and `supersedes` of each memory that has any, reading only new files."""
        known = self.view.cache.get(_SUPERSEDING) or {}
        current = {file: known[file] for file in files if file in known}
        try:
            for file, version in files.items():
                if not version or file not in known or known[file][0] != version:
                    current[file] = self._links_of(file, version)
        finally:  # if time ran out, the next call carries on
            if current != known:
                self.view.cache.put(_SUPERSEDING, current)
        return [
            Memory(id_of(file), file, created=entry[1], supersedes=tuple(entry[2:]))
            for file, entry in current.items()
            if len(entry) > 1
        ]

    def _links_of(self, file: str, version: int) -> list[Any]:
        """Return the version for which it is true, then any age and the ids that it supersedes."""
        with suppress(Unreadable):
            if b"supersedes" not in with_ascii_intact(self._tree.read(file)):
                return [version]  # most are spared the parsing
        memory = self._read(file)
        links = [memory.created, *memory.supersedes] if memory.supersedes else []
        return [0 if memory.error else version, *links]

    def _read(self, file: str) -> Memory:
        if file not in self._as_written:
            version = self._unarchived.get(file) or self._archived.get(file)
            known_version, memory = self._parsed.get(file, (None, None))
            if memory is None or version != known_version:
                memory = load(self.view, file)
                if version and not memory.error:
                    self._parsed[file] = (version, memory)
            self._as_written[file] = memory
        return self._as_written[file]

    def _local_files(self, own: str, shared: str) -> dict[str, int]:
        """Return the clone's local memories, and any in this work tree that cannot join them."""
        if own == shared:
            return self._files_in(own)
        if left := self._files_in(own):
            from aletheia.store.carry_over import carry_over  # it loads the writer

            carry_over(self._tree.root, list(left))
            left = self._files_in(own)
        # An earlier release left links to the clone's memories, which a sandbox cannot clear away.
        left = {
            file: version
            for file, version in left.items()
            if not os.path.islink(os.path.join(self._tree.root, file))
        }
        outdated = {f"{shared}/{base_name(file)}": file for file in left}
        return _without(self._files_in(shared), outdated) | left

    def _files_in(self, folder: str) -> dict[str, int]:
        try:
            return self._tree.disk.markdown_in(folder)
        except OSError as error:
            raise AletheiaError(f"cannot list {folder}: {error.strerror}; check access") from error


def _without(versions: dict[str, int], files: dict[str, str]) -> dict[str, int]:
    if not files:
        return versions
    rest = dict(versions)
    for file in files:
        rest.pop(file, None)
    return rest
