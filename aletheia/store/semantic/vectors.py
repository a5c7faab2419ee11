"""The vectors of a store's memories, cached by content in one file that is read in one go.

It stands beside the cache's database, which every upgrade starts afresh: vectors take too long.
The file is a checksum, a line of JSON, and the matrix.
"""

import json
import os
from binascii import crc32
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from typing import Any

import numpy

from aletheia.clock import Deadline
from aletheia.errors import AletheiaError
from aletheia.repo.atomic import make_ignored_folder, read_disposable, write_atomically
from aletheia.repo.state import user_folder
from aletheia.store.reader import Store
from aletheia.store.semantic import encoder
from aletheia.store.semantic.choice import vectors_file
from aletheia.store.semantic.wording import wordings_of

_CHECKSUM_SIZE = 4


class Vectors:
    """The vectors that the model in a folder gives to one store. Making one loads the model."""

    def __init__(self, root: str, store: Store, folder: str) -> None:
        self.encoder = encoder.encoder_in(folder)
        self._path = f"{user_folder(root)}/vectors" if store.is_personal else vectors_file(root)
        self._store = store
        self._model_name = os.path.basename(folder)
        # By memory file, its version and the key of its wordings, which is empty if it has none.
        self._files: dict[str, list[int | str]] = {}
        self._by_key: dict[str, encoder.Vector] = {}
        checksum = read_disposable(self._path, _CHECKSUM_SIZE)
        with suppress(ValueError):
            self._files, self._by_key = _stored(self._path, checksum, self._model_name)

    def catch_up(
        self, deadline: Deadline, progress: Callable[[int, int], None] | None = None
    ) -> None:
        """Embed what is new or changed until the deadline. The next call goes on from there."""
        versions = self._store.versions()
        files = {
            file: [version, key]
            for file, (version, key) in self._files.items()
            if version and version == versions.get(file)
        }
        waiting = [file for file in versions if file not in files]
        try:
            for done, file in enumerate(waiting, 1):
                if deadline.remaining <= 0:
                    break
                files[file] = [versions[file], self._embedded(file)]
                if progress:
                    progress(done, len(waiting))
        finally:
            if files != self._files:
                self._files = files
                self._write()

    def likeness_to(self, query: encoder.Vector) -> dict[str, float]:
        """Return the cosine with the query for each memory file that has a vector."""
        keys = {file: str(key) for file, (_, key) in self._files.items() if key}
        if not keys:
            return {}
        matrix = numpy.array([self._by_key[key] for key in keys.values()])
        return dict(zip(keys, (matrix @ query).tolist(), strict=True))

    def _embedded(self, file: str) -> str:
        """Return the key of the memory's vector, which is made unless its wordings have one."""
        wordings = wordings_of(self._store.load(file))
        if not wordings:
            return ""
        key = sha256(json.dumps(wordings).encode()).hexdigest()[:16]
        if key not in self._by_key:
            self._by_key[key] = self.encoder.vector(*wordings)
        return key

    def _write(self) -> None:
        keys = list(self._by_key)
        # While some files wait, a vector that nothing uses may be the one that they need.
        if len(self._files) == len(self._store.versions()):
            keys = list(dict.fromkeys(str(key) for _, key in self._files.values() if key))
        header = json.dumps([self._model_name, self._files, keys]).encode()
        content = b"".join([header, b"\n", *(self._by_key[key].tobytes() for key in keys)])
        checksum = crc32(content).to_bytes(_CHECKSUM_SIZE)
        with suppress(AletheiaError):  # a cache that cannot be written costs only time
            make_ignored_folder(os.path.dirname(self._path))
            write_atomically(self._path, checksum + content, durable=False, private=True)


@lru_cache(maxsize=2)  # a long-lived process reads the file again only when its checksum changes
def _stored(path: str, checksum: bytes, model_name: str) -> tuple[Any, dict[str, encoder.Vector]]:
    content = read_disposable(path)[_CHECKSUM_SIZE:]
    if crc32(content) != int.from_bytes(checksum):
        raise ValueError(path)
    header, _, matrix = content.partition(b"\n")
    name, files, keys = json.loads(header)
    rows = numpy.frombuffer(matrix, numpy.float32).reshape(len(keys), -1) if keys else ()
    return (files, dict(zip(keys, rows, strict=True))) if name == model_name else ({}, {})
