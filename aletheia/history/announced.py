"""What the git hooks of this clone have said, so that they do not say it again."""

import hashlib
import os
from contextlib import suppress

from aletheia.errors import AletheiaError
from aletheia.model import Memory
from aletheia.repo import records
from aletheia.repo.atomic import make_ignored_folder, read_disposable
from aletheia.repo.state import clone_folder

_MOST_KEPT = 20_000


class Announced:
    """Digests of news, shared by the work trees. If they are lost, something is said twice."""

    def __init__(self, root: str) -> None:
        self._path = os.path.join(root, clone_folder(root), "announced")
        self._known = set(read_disposable(self._path).split())
        self._unsaved: list[bytes] = []

    def is_new(self, memory: Memory, *news: object) -> bool:
        """Tell whether this is unheard of since the memory was last confirmed, and note it."""
        said = ascii((memory.id, memory.claim, memory.anchors, news)).encode()
        digest = hashlib.sha256(said).hexdigest()[:16].encode()
        if digest in self._known:
            return False
        self._known.add(digest)
        self._unsaved.append(digest)
        return True

    def save(self) -> None:
        if not self._unsaved:
            return
        digests = (
            records.replacement(self._path) or read_disposable(self._path)
        ).split() + self._unsaved
        with suppress(OSError, AletheiaError):
            make_ignored_folder(os.path.dirname(self._path))
            records.replace(self._path, b"\n".join(digests[-_MOST_KEPT:]))
        self._unsaved = []
