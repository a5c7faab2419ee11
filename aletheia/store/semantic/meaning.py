"""Asking a model how like a query each memory is, and ranking by that and by words together.

Likeness is a cosine. Words decide where they are sure; elsewhere the model adds, drops and orders.
A model that is missing or late never fails a hook or keeps it waiting.
"""

from contextlib import suppress
from math import inf, log
from threading import Thread
from typing import TYPE_CHECKING

from aletheia.clock import Deadline
from aletheia.errors import OutOfTime
from aletheia.repo.state import log_failure
from aletheia.store.reader import Store
from aletheia.store.search.index import Scored, WordMatches
from aletheia.store.semantic.choice import chosen_folder
from aletheia.store.semantic.wording import as_prose

if TYPE_CHECKING:
    from aletheia.store.semantic.encoder import Vector
    from aletheia.store.semantic.vectors import Vectors

# What matches by meaning alone. A fuller store has a near miss for more of the questions on its
# subject, and a name that no memory has suggests that the question is one of those.
_ENOUGH, _AT_SIZE, _PER_LOG_OF_SIZE = 0.41, 100, 0.14
_LEAST_ENOUGH, _MOST_ENOUGH = 0.37, 0.53
_FOR_AN_UNKNOWN_NAME = 0.2
_WITH_CUES = 0.16  # they are worded as prompts are, so they resemble any prompt more

_CONFIRMS_WORDS = 0.32  # below it, words met by chance
_IN_COMMON = 0.22  # below it, a memory is not even close
_PER_WORD_SCORE = 0.03
_BEYOND_DISPUTE = 10
# Without cues, the right memory is often second or third, so a match brings its near rivals.
_RIVALS, _NEAR = 3, 0.15

_SECONDS_KEPT_FOR_CHECKING = 0.45
_SECONDS_FOR_A_BATCH = 0.25


def prepare(root: str, store: Store) -> None:
    """Load the model, if one is chosen, and embed the memories until the store's deadline."""
    if folder := chosen_folder(root):
        with suppress(Exception):  # `doctor` says what is wrong with the model
            from aletheia.store.semantic.vectors import Vectors

            Vectors(root, store, folder).catch_up(store.view.deadline)


class Meaning:
    """One query's meaning. The model loads on a thread, which is left behind if it is late."""

    def __init__(self, root: str, store: Store, query: str) -> None:
        self._root = root
        self._deadline = store.view.deadline
        self._is_hurried = self._deadline.remaining != inf
        self._embedded: tuple[Vectors, Vector] | None = None
        folder, prose = chosen_folder(root), as_prose(query)
        self._loading = Thread(target=self._embed, args=(store, folder, prose), daemon=True)
        if folder and prose and store.versions() and self._spare_seconds() > 0:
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
        vectors, query = self._embedded
        seconds = min(_SECONDS_FOR_A_BATCH, self._spare_seconds()) if self._is_hurried else inf
        vectors.catch_up(Deadline(seconds))
        return vectors.likeness_to(query)

    def _embed(self, store: Store, folder: str, prose: str) -> None:
        with suppress(Exception):  # onnxruntime's errors have no base; `doctor` names the cause
            from aletheia.store.semantic.vectors import Vectors

            vectors = Vectors(self._root, store, folder)
            self._embedded = vectors, vectors.encoder.vector(prose)

    def _spare_seconds(self) -> float:
        return max(0, self._deadline.remaining - _SECONDS_KEPT_FOR_CHECKING)


def matches(words: WordMatches, likeness: dict[str, float]) -> list[Scored]:
    """Return the memories that match well, best first."""
    enough = _ENOUGH + _PER_LOG_OF_SIZE * log(len(likeness) / _AT_SIZE)
    enough = min(max(enough, _LEAST_ENOUGH), _MOST_ENOUGH)
    if words.has_unknown_identifier:
        enough += _FOR_AN_UNKNOWN_NAME
    near = (file for file, cosine in likeness.items() if cosine >= _CONFIRMS_WORDS)
    scores = {file: likeness[file] for file in words.field.intersection(near)}
    matching = {file for file, cosine in scores.items() if cosine >= enough}
    matching -= {file for file in matching & words.with_cues if scores[file] < enough + _WITH_CUES}
    for file, word_score in words.scores.items():
        cosine = likeness.get(file, enough)  # with no vector, its words are believed
        if file in words.beyond_dispute:
            scores[file] = _BEYOND_DISPUTE * (1 + word_score)
            matching.add(file)
        elif cosine >= _CONFIRMS_WORDS:
            scores[file] = cosine + _PER_WORD_SCORE * word_score
            matching.add(file)
    if not matching:
        return []
    ranked = _best_first(scores)
    least = max(ranked[0][1] - _NEAR, _CONFIRMS_WORDS)
    matching |= {file for file, score in ranked[:_RIVALS] if score >= least} - words.with_cues
    return [(file, score) for file, score in ranked if file in matching]


def closest(field: set[str], by_words: list[Scored], likeness: dict[str, float]) -> list[Scored]:
    """Return the memories that have a word or some meaning in common with the query."""
    scores = {file: likeness[file] for file in field if likeness.get(file, 0) >= _IN_COMMON}
    for file, _ in by_words:
        scores[file] = likeness.get(file, _CONFIRMS_WORDS)
    return _best_first(scores)


def _best_first(scores: dict[str, float]) -> list[Scored]:
    return sorted(scores.items(), key=lambda scored: (-scored[1], scored[0]))
