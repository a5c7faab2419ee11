"""One ranking from what a query's words matched and what a model finds alike.

Likeness is a cosine. Words decide where they are sure; elsewhere the model adds, drops and orders.
"""

from __future__ import annotations

from math import log

from aletheia.store.search.index import Scored, WordMatches

# What matches by meaning alone. A fuller store has a near miss for more of the questions on its
# subject, and a name that no memory has suggests that the question is one of those.
_ENOUGH, _AT_SIZE, _PER_LOG_OF_SIZE = 0.41, 100, 0.14
_LEAST_ENOUGH, _MOST_ENOUGH = 0.37, 0.53
_FOR_A_STRANGER = 0.2
_WITH_CUES = 0.16  # they are worded as prompts are, so they resemble any prompt more

_CONFIRMS_WORDS = 0.32  # below it, words met by chance
_IN_COMMON = 0.22  # below it, a memory is not even close
_PER_WORD_SCORE = 0.03
_BEYOND_DISPUTE = 10
# Without cues, the right memory is often second or third, so a match brings its near rivals.
_RIVALS, _NEAR = 3, 0.15


def matches(words: WordMatches, likeness: dict[str, float]) -> list[Scored]:
    """Return the memories that match well, best first."""
    enough = _enough(len(likeness), words.has_unknown_identifier)
    scores = {file: cosine for file, cosine in likeness.items() if file in words.field}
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
    scores = {
        file: cosine for file, cosine in likeness.items() if file in field and cosine >= _IN_COMMON
    }
    for file, _ in by_words:
        scores[file] = likeness.get(file, _CONFIRMS_WORDS)
    return _best_first(scores)


def _enough(size: int, has_unknown_identifier: bool) -> float:
    enough = _ENOUGH + _PER_LOG_OF_SIZE * log(size / _AT_SIZE)
    enough = min(max(enough, _LEAST_ENOUGH), _MOST_ENOUGH)
    return enough + _FOR_A_STRANGER if has_unknown_identifier else enough


def _best_first(scores: dict[str, float]) -> list[Scored]:
    return sorted(scores.items(), key=lambda scored: (-scored[1], scored[0]))
