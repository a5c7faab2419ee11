"""Files that git stores in another form than it checks them out: encrypted, in LFS, re-encoded.

Anchors are about the form in the work tree. Nothing is fetched to get it.
"""

import hashlib
import os
import re
from binascii import crc32
from functools import cached_property

from aletheia.errors import GitError, Withheld
from aletheia.repo.atomic import read_disposable
from aletheia.repo.git.command import Conversation, Git
from aletheia.repo.tree import MAX_FILE_BYTES, require_size

_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")
_OFF = ("unspecified", "unset")
_ENCRYPTED = b"\0GITCRYPT\0"
_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*"
    rb"oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,20})\s*"
)


def require_clear(path: str, content: bytes) -> bytes:
    """Return the content, unless it only stands in for the file."""
    if content.startswith(_ENCRYPTED):
        raise Withheld(f"{path} is encrypted; run `git-crypt unlock`")
    if _LFS_POINTER.fullmatch(content):
        raise Withheld(f"{path} is in Git LFS, and not on this machine; run `git lfs pull`")
    return content


class Filters:
    """Turns what git stores for a path of the project into what it would check out."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._attributes: dict[str, dict[str, str]] = {}
        # One process answers for all paths, as a search reads thousands.
        self._check_attr = Conversation(git, "check-attr", "-z", "--stdin", *_ATTRIBUTES)

    def attributes(self, path: str) -> dict[str, str]:
        """Return those of today's attributes that make git convert the file."""
        if path not in self._attributes:
            values = zip(_ATTRIBUTES, self._ask(path), strict=True)
            self._attributes[path] = {name: value for name, value in values if value not in _OFF}
        return self._attributes[path]

    @cached_property
    def version(self) -> int:
        """A number that changes when a filter is set up or taken away."""
        return crc32(os.fsencode(repr(self._settings)))

    def checked_out(self, path: str, object_id: str, stored: bytes) -> bytes:
        """Return the file as it would be on disk. Raises Withheld if that cannot be known."""
        if pointer := _LFS_POINTER.fullmatch(stored):
            require_size(path, int(pointer[2]))
            return self._from_lfs(path, pointer[1].decode()) or require_clear(path, stored)
        attributes = self.attributes(path)
        driver = attributes.get("filter")
        if not attributes or driver == "lfs":
            return require_clear(path, stored)
        # A filter may drop something for good, which only the file on disk still has.
        if self._unmodified.get(path) == object_id and (content := self._on_disk(path)):
            return require_clear(path, content)
        # Unless a filter is required, git answers its failure with the stored form.
        can_smudge = self._settings.keys() & {f"filter.{driver}.smudge", f"filter.{driver}.process"}
        strictly = ["-c", f"filter.{driver}.required=true"] if can_smudge else []
        command = ("cat-file", "--filters", f"--path={self._git.prefix}{path}", object_id)
        try:
            return require_clear(path, self._git.run(*strictly, *command))
        except GitError:
            message = f"{path} is stored through git's filter {driver}, which failed"
            raise Withheld(message) from None

    def _from_lfs(self, path: str, digest: str) -> bytes:
        """Look where LFS keeps its files, since asking it would make it download one."""
        kept = os.path.join(self._lfs_folder, "objects", digest[:2], digest[2:4], digest)
        for location in (kept, path):
            if hashlib.sha256(content := self._on_disk(location)).hexdigest() == digest:
                return content
        return b""

    def _on_disk(self, path: str) -> bytes:
        return read_disposable(os.path.join(self._git.root, path), MAX_FILE_BYTES + 1)

    @cached_property
    def _lfs_folder(self) -> str:
        common = self._git.text("rev-parse", "--git-common-dir")
        return os.path.join(common, self._settings.get("lfs.storage", "lfs"))

    @cached_property
    def _settings(self) -> dict[str, str]:
        return self._git.settings(r"^(filter\.|lfs\.storage$)")

    @cached_property
    def _unmodified(self) -> dict[str, str]:
        """The staged id of each file that is on disk just as it was staged."""
        try:
            modified = set(self._git.fields("diff", "--name-only", "--relative", "-z"))
        except GitError:  # a filter failed
            return {}
        staged = (line.split("\t", 1) for line in self._git.fields("ls-files", "--stage", "-z"))
        return {path: header.split()[1] for header, path in staged if path not in modified}

    def _ask(self, path: str) -> list[str]:
        stream = self._check_attr.ask(os.fsencode(f"./{path}\0"))
        answer = b""
        while answer.count(b"\0") < 3 * len(_ATTRIBUTES):  # the path, a name and a value for each
            if not (more := os.read(stream.fileno(), 4_096)):
                self._check_attr.end()
                raise GitError(f"git check-attr failed for {path}")
            answer += more
        return os.fsdecode(answer).split("\0")[2::3]
