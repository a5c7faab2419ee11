"""Asking the model how like a query each memory is, without ever failing or keeping a hook."""

from __future__ import annotations

import os
from contextlib import suppress
from math import inf
from threading import Thread
from typing import TYPE_CHECKING

from aletheia.clock import Deadline
from aletheia.errors import OutOfTime
from aletheia.repo.hook_log import log_failure
from aletheia.store.reader import Store
from aletheia.store.semantic.choice import chosen_folder
from aletheia.store.semantic.wording import as_prose

if TYPE_CHECKING:
    from aletheia.store.semantic.encoder import Encoder, Vector


_SECONDS_KEPT_FOR_CHECKING = 0.45
_SECONDS_FOR_A_BATCH = 0.25


def prepare(root: str, store: Store) -> None:
    """Load the model, if one is chosen, and embed the memories until the store's deadline."""
    if folder := chosen_folder(root):
        with suppress(Exception):  # `doctor` says what is wrong with the model
            from aletheia.store.semantic.encoder import encoder_in
            from aletheia.store.semantic.vectors import Vectors

            vectors = Vectors(root, store, os.path.basename(folder))
            vectors.catch_up(encoder_in(folder), store.view.deadline)


class Meaning:
    """One query's meaning. The model loads on a thread, which is left behind if it is late."""

    def __init__(self, root: str, store: Store, query: str) -> None:
        self._root = root
        self._store = store
        self._folder = chosen_folder(root) or ""
        self._deadline = store.view.deadline
        self._embedded: tuple[Encoder, Vector] | None = None
        self._is_hurried = self._deadline.remaining != inf
        prose = as_prose(query)
        self._loading = Thread(target=self._embed, args=(prose,), daemon=True)
        if self._folder and prose and store.versions() and self._spare_seconds() > 0:
            self._loading.start()

    def likeness(self) -> dict[str, float]:
        """Return the cosine for each memory with a vector; none if the model is missing or late."""
        if self._loading.is_alive():
            self._loading.join(self._spare_seconds() if self._is_hurried else None)
        if self._loading.is_alive():
            late = OutOfTime("the model loaded too late, so words served this prompt")
            log_failure(self._root, "recall by meaning", late)
            return {}
        if self._embedded is None:
            return {}
        from aletheia.store.semantic.vectors import Vectors

        encoder, query = self._embedded
        vectors = Vectors(self._root, self._store, os.path.basename(self._folder))
        seconds = min(_SECONDS_FOR_A_BATCH, self._spare_seconds()) if self._is_hurried else inf
        vectors.catch_up(encoder, Deadline(seconds))
        return vectors.likeness_to(query)

    def _embed(self, prose: str) -> None:
        with suppress(Exception):  # onnxruntime's errors have no base; `doctor` names the cause
            from aletheia.store.semantic.encoder import encoder_in

            encoder = encoder_in(self._folder)
            self._embedded = encoder, encoder.vector(prose)

    def _spare_seconds(self) -> float:
        return max(0, self._deadline.remaining - _SECONDS_KEPT_FOR_CHECKING)
