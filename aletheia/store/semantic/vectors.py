"""The vectors of a store's memories, cached by content in one file that is read in one go.

It stands beside the cache's database, which every upgrade starts afresh: vectors take too long.
The file is a checksum, a line of JSON, and the matrix.
"""

import json
import os
from binascii import crc32
from collections.abc import Callable
from hashlib import sha256

import numpy

from aletheia.clock import Deadline
from aletheia.errors import AletheiaError
from aletheia.repo.atomic import make_ignored_folder, read_disposable, write_atomically
from aletheia.repo.state import user_folder
from aletheia.store.reader import Store
from aletheia.store.semantic.choice import vectors_file
from aletheia.store.semantic.encoder import Encoder, Vector
from aletheia.store.semantic.wording import wordings_of

_CHECKSUM_SIZE = 4


class Vectors:
    """The vectors that one model gives to one store."""

    def __init__(self, root: str, store: Store, model_name: str) -> None:
        self._path = f"{user_folder(root)}/vectors" if store.is_personal else vectors_file(root)
        self._store = store
        self._model_name = model_name
        # By memory file, its version and the key of its wordings, which is empty if it has none.
        self._files: dict[str, list[int | str]] = {}
        self._by_key: dict[str, Vector] = {}
        self._read()

    def catch_up(
        self,
        encoder: Encoder,
        deadline: Deadline,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        """Embed what is new or changed until the deadline. The next call goes on from there."""
        versions = self._store.versions()
        waiting = self.waiting()
        files = {file: known for file, known in self._files.items() if file in versions}
        for file in waiting:
            files.pop(file, None)
        try:
            for done, file in enumerate(waiting, 1):
                if deadline.remaining <= 0:
                    break
                files[file] = [versions[file], self._embedded(file, encoder)]
                if progress:
                    progress(done, len(waiting))
        finally:
            if files != self._files:
                self._files = files
                self._write()

    def waiting(self) -> list[str]:
        """Return the memory files that may have changed since they were embedded."""
        known = self._files
        return [
            file
            for file, version in self._store.versions().items()
            if not version or file not in known or known[file][0] != version
        ]

    def likeness_to(self, query: Vector) -> dict[str, float]:
        """Return the cosine with the query for each memory file that has a vector."""
        keys = {file: str(key) for file, (_, key) in self._files.items() if key}
        if not keys:
            return {}
        matrix = numpy.array([self._by_key[key] for key in keys.values()])
        return dict(zip(keys, (matrix @ query).tolist(), strict=True))

    def _embedded(self, file: str, encoder: Encoder) -> str:
        """Return the key of the memory's vector, which is made unless its wordings have one."""
        wordings = wordings_of(self._store.load(file))
        if not wordings:
            return ""
        key = sha256(json.dumps(wordings).encode()).hexdigest()[:16]
        if key not in self._by_key:
            self._by_key[key] = encoder.vector(*wordings)
        return key

    def _read(self) -> None:
        data = read_disposable(self._path)
        checksum, content = data[:_CHECKSUM_SIZE], data[_CHECKSUM_SIZE:]
        if checksum != _checksum(content):
            return
        header, _, matrix = content.partition(b"\n")
        try:
            model_name, files, keys = json.loads(header)
            rows = numpy.frombuffer(matrix, numpy.float32).reshape(len(keys), -1) if keys else ()
        except ValueError:
            return
        if model_name == self._model_name:
            self._files, self._by_key = files, dict(zip(keys, rows, strict=True))

    def _write(self) -> None:
        files, by_key = self._files, self._by_key
        keys = list(by_key)
        # While some files wait, a vector that nothing uses may be the one that they need.
        if len(files) == len(self._store.versions()):
            keys = list(dict.fromkeys(str(key) for _, key in files.values() if key))
        header = json.dumps([self._model_name, files, keys]).encode()
        content = b"".join([header, b"\n", *(by_key[key].tobytes() for key in keys)])
        try:
            make_ignored_folder(os.path.dirname(self._path))
            write_atomically(self._path, _checksum(content) + content, durable=False, private=True)
        except AletheiaError:
            pass  # a cache that cannot be written costs only time


def _checksum(content: bytes) -> bytes:
    return crc32(content).to_bytes(_CHECKSUM_SIZE)
