"""Which memories match a query well enough to be shown, judged on sets of ids: none is loaded.

The score is BM25's sum over terms; its discount for length is stored with each memory. To be
shown, a memory must cover enough of a passage, or share with it more than chance would explain.
"""

from collections.abc import Callable
from itertools import pairwise, product
from math import log, sqrt

from aletheia.store.search.keys import ASIDE, IN_CODE, REPEATED, SHORT_CUE, key, phrase
from aletheia.store.search.query import Clue, Query, QueryPart
from aletheia.store.search.vocabulary import CHAT, GENERAL, related

# What the memories with these ids earn for one clue, the highest first.
Levels = list[tuple[float, set[str]]]
# Total scores, each with the ids of the memories that reach it.
Groups = list[tuple[float, set[str]]]

# The marks that a term may have in the index, and what each form counts for.
_FORMS = (("", 1.0), (ASIDE, 0.7), (IN_CODE, 0.55), (REPEATED, 1.15))

# Weights are in units of one specific word that only one memory has.
_PHRASE = 0.35  # for two terms that are side by side in both
_ENOUGH_COVERED = 0.47  # of a passage's weight
_ON_ONE_WORD = 0.15  # how much more is needed of a memory that has just one word of several
# How much of a clue's weight is asked for, by whether any memory has it.
_PRESENT, _PRESENT_KEYWORD, _ABSENT = 0.75, 0.6, 0.6
_PAIR, _STRADDLING_PAIR = 0.4, 0.15  # of characters, and absent
_BEYOND_CHANCE = 1.5
_PER_WORD, _PER_PASSAGE = 0.1, 0.25  # what a longer text adds to that
_LEAST_IN_LONG_TEXT = 1.15
_SHARE_OF_BEST = 0.55
_MOST_WITH_A_RARE_NAME = 12
# Cues give a memory more words to meet by chance, and more of a task that it does concern.
_COVERED_WITH_CUES, _BEYOND_CHANCE_WITH_CUES = 0.6, 3
_LEAST_IN_LONG_TEXT_WITH_CUES, _SHARE_OF_BEST_WITH_CUES = 1.5, 0.65
_FULL_STORE = 200
_USUAL_FULLNESS = 0.7  # of the 40 memories for which the thresholds with cues were chosen
_RELATED = 0.5  # what a loosely related word counts for among the closest


class Scorer:
    """Scores the memories of one store against one query."""

    def __init__(self, query: Query, ids_with: Callable[[str], set[str]], size: int) -> None:
        """`ids_with` gives the ids of the memories that have a term, and `size` counts them all."""
        self._query = query
        self._ids_with = ids_with
        self._size = size
        self._fullness = min(1, log(size) / log(_FULL_STORE))
        self._known_levels: dict[tuple[object, ...], Levels] = {}

    def groups(self, among: set[str] | None) -> Groups:
        """Return scores with the memories that earn them, best first. No memory is listed twice."""
        overlapping: Groups = []
        for passage in self._query.passages:
            overlapping += self._groups_of(passage, among)
        best = max((score for score, _ in overlapping), default=0)
        overlapping = self._without_cued(overlapping, below=_SHARE_OF_BEST_WITH_CUES * best)
        groups: Groups = []
        seen: set[str] = set()
        for score, ids in sorted(overlapping, key=lambda group: -group[0]):
            if unseen := ids - seen:
                groups.append((score, unseen))
                seen |= unseen
        return groups

    def overlaps(self, among: set[str] | None) -> Groups:
        """Return every memory that shares a subject with the query, however low its score."""
        best: dict[str, float] = {}
        for passage in self._query.passages:
            scores: dict[str, float] = {}
            with_subject: set[str] = set()
            for clue in passage.clues:
                for row, gain in self._loose_gains(clue, passage).items():
                    scores[row] = scores.get(row, 0) + gain
                    if clue.weight > CHAT:
                        with_subject.add(row)
            for row in with_subject if among is None else with_subject & among:
                best[row] = max(best.get(row, 0), scores[row])
        groups: dict[float, set[str]] = {}
        for row, score in best.items():
            groups.setdefault(score, set()).add(row)
        return list(groups.items())

    def beyond_dispute(self, ids: set[str]) -> set[str]:
        """Return those of the memories whose match no model should overrule.

        They have a name from the query or all of its words, or it is too long to have one meaning.
        """
        if len(self._query.passages) != 1:
            return ids
        [passage] = self._query.passages
        with_every_word = set(ids)
        for clue in passage.subjects:
            if not clue.is_echo:
                with_every_word &= self._ids_with(clue.term) | self._with_aside(clue)
        return with_every_word | self._named_in(passage, ids)

    def has_unknown_identifier(self) -> bool:
        """Return whether the query has a name, such as `Redis`, that no memory has."""
        clues = [(clue, passage) for passage in self._query.passages for clue in passage.clues]
        return any(clue.is_proper and not self._levels(clue, passage) for clue, passage in clues)

    def _groups_of(self, passage: QueryPart, among: set[str] | None) -> Groups:
        if not passage.subjects:
            return self._with_every_word(passage, among)
        matches = [(clue, self._levels(clue, passage)) for clue in passage.clues]
        gains = [(levels, clue.weight > CHAT) for clue, levels in matches if levels]
        gains += [(levels, False) for levels in self._phrases(matches)]
        asked = self._asked(matches)
        needed = needed_with_one = self._needed(passage, asked)
        if len(passage.subjects) > 1:
            needed_with_one *= 1 + _ON_ONE_WORD * self._fullness
        groups = _divide(gains, among, needed, needed_with_one)
        groups = self._without_cued(groups, below=self._needed_with_cues(asked))
        # One name is enough, however much else the passage says.
        if named := self._named_in(passage, among):
            groups += _divide(gains, named, 0, 0)
        best = max((score for score, _ in groups), default=0)
        return [(score, ids) for score, ids in groups if score >= _SHARE_OF_BEST * best]

    def _phrases(self, matches: list[tuple[Clue, Levels]]) -> list[Levels]:
        """Return what memories earn for having two words side by side, as the passage does."""
        words = [(clue, levels) for clue, levels in matches if not clue.is_echo]
        phrases = []
        for (first, first_levels), (second, second_levels) in pairwise(words):
            if not (first_levels and second_levels) or second.is_name or second.term.isdigit():
                continue
            if ids := self._ids_with(phrase(first.term, second.term)):
                phrases.append([(_PHRASE * self._rarity(len(ids)), ids)])
        return phrases

    def _with_every_word(self, passage: QueryPart, among: set[str] | None) -> Groups:
        """Return the memories that have all the words of a passage that has only small talk.

        Such words are meant if they are all there is, as in `recall fix`.
        """
        if len(passage.clues) < 2 and not self._query.is_keywords:
            return []
        id_sets = [
            self._ids_with(clue.term) | self._ids_with(ASIDE + clue.term) for clue in passage.clues
        ]
        if among is not None:
            id_sets.append(among)
        ids = set.intersection(*id_sets)
        return [(CHAT, ids)] if ids else []

    def _levels(self, clue: Clue, passage: QueryPart) -> Levels:
        # Some body or other has most words of a long text, so only its names are sought there.
        is_thorough = clue.is_name or passage.is_question or len(self._query.passages) == 1
        case = (clue.term, clue.weight, clue.stand_ins, is_thorough)
        if case in self._known_levels:
            return self._known_levels[case]
        count = self._count(clue)
        if is_thorough and not count:
            count = len(self._with_aside(clue))
        levels: Levels = []
        if count:
            weight = clue.weight * self._rarity(count)
            for mark, strength in _FORMS if is_thorough else _FORMS[:1]:
                levels.append((strength * weight, self._ids_with(mark + clue.term)))
        for term, strength in clue.stand_ins:
            ids = self._ids_with(term)
            levels.append((strength * clue.weight * self._rarity(max(count, len(ids))), ids))
        earned = [(gain, ids) for gain, ids in levels if ids]
        self._known_levels[case] = sorted(earned, key=lambda level: -level[0])
        return self._known_levels[case]

    def _loose_gains(self, clue: Clue, passage: QueryPart) -> dict[str, float]:
        """Return what each memory earns for a clue, or for a word that is only related to it."""
        levels = list(self._levels(clue, passage))
        for term in related(clue.term) if clue.weight > CHAT else ():
            ids = self._ids_with(term)
            rarity = self._rarity(max(self._count(clue), len(ids)))
            levels.append((_RELATED * clue.weight * rarity, ids))
        gains: dict[str, float] = {}
        for gain, ids in sorted(levels, key=lambda level: level[0]):
            gains |= dict.fromkeys(ids, gain)
        return gains

    def _asked(self, matches: list[tuple[Clue, Levels]]) -> float:
        """Return the weight of what a passage is about."""
        # That no memory has a word shows the subject to be another, the more so the more there are.
        absence = _ABSENT * (1 + self._fullness)
        # A word that some memory has may be meant for that one, above all in a list of keywords.
        presence = _PRESENT_KEYWORD if self._query.is_keywords else _PRESENT
        asked = 0.0
        for position, (clue, levels) in enumerate(matches):
            if levels:
                count = self._count(clue) or len(self._with_aside(clue))
                asked += clue.weight * presence * self._rarity(count)
            elif clue.is_word or clue.is_echo or clue.term.isascii():
                share = absence if clue.weight > GENERAL else _ABSENT
                asked += clue.weight * clue.if_absent * share
            else:
                # A pair of characters beside a real word most likely straddles two words.
                beside = matches[max(0, position - 1) : position + 2]
                straddles = any(other_levels or other.is_word for other, other_levels in beside)
                asked += clue.weight * absence * (_STRADDLING_PAIR if straddles else _PAIR)
        return asked

    def _needed(self, passage: QueryPart, asked: float) -> float:
        """Return the least score that answers the passage."""
        # The more memories and the more words, the likelier that some of them meet by chance.
        passages = len(self._query.passages)
        for_length = self._fullness * _PER_PASSAGE * log(passages)
        chance = _BEYOND_CHANCE + self._fullness * _PER_WORD * asked + for_length
        needed = min(_ENOUGH_COVERED * asked, chance)
        if passages > 1 and not passage.is_question:
            return max(needed, _LEAST_IN_LONG_TEXT + for_length)
        return needed

    def _needed_with_cues(self, asked: float) -> float:
        # In a new store, few memories are there to meet a word by chance.
        chance = sqrt(min(1, self._fullness / _USUAL_FULLNESS))
        needed = min(_COVERED_WITH_CUES * asked, _BEYOND_CHANCE_WITH_CUES * chance)
        is_long = len(self._query.passages) > 1
        return max(needed, _LEAST_IN_LONG_TEXT_WITH_CUES * chance) if is_long else needed

    def _without_cued(self, groups: Groups, below: float) -> Groups:
        """Return the groups without the memories that have cues and score below a limit."""
        cued = self._ids_with(key("cues"))
        kept = [(score, ids - cued if score < below else ids) for score, ids in groups]
        return [(score, ids) for score, ids in kept if ids]

    def _named_in(self, passage: QueryPart, among: set[str] | None) -> set[str]:
        """Return the memories that have a rare name from the passage, or a whole cue in it."""
        said = [clue.term for clue in passage.clues if not clue.is_echo]
        id_sets = []
        for start, length in product(range(len(said)), SHORT_CUE):
            id_sets.append(self._ids_with(key("cue", " ".join(said[start : start + length]))))
        for clue in passage.clues:
            if clue.is_name:
                id_sets.append(self._ids_with(clue.term) or self._with_aside(clue))
        named = {row for ids in id_sets if len(ids) <= _MOST_WITH_A_RARE_NAME for row in ids}
        return named if among is None else named & among

    def _with_aside(self, clue: Clue) -> set[str]:
        """Return the memories that have the clue only in their body, paths or code."""
        return self._ids_with(ASIDE + clue.term) | self._ids_with(IN_CODE + clue.term)

    def _count(self, clue: Clue) -> int:
        """Return how many memories have the clue. A Chinese word is no rarer than its English."""
        count = len(self._ids_with(clue.term))
        if clue.is_word and not clue.term.isascii():
            for english, _ in clue.stand_ins:
                count = max(count, len(self._ids_with(english)))
        return count

    def _rarity(self, count: int) -> float:
        """Return the inverse document frequency of a term that `count` memories have, at most 1."""
        padded_size = self._size + 30  # as if a small store had more, unrelated memories
        return log(1 + padded_size / max(1, count)) / log(1 + padded_size)


def _divide(
    gains: list[tuple[Levels, bool]], among: set[str] | None, needed: float, needed_with_one: float
) -> Groups:
    """Return the memories that score enough and have a subject, grouped by score.

    `gains` has each clue's levels, and whether the clue is a subject. A memory with a single
    subject must also reach `needed_with_one`.
    """
    gains = sorted(gains, key=lambda clue_gains: -_highest(clue_gains[0]))
    highest_gains = [_highest(levels) for levels, _ in gains]
    still_to_gain = [sum(highest_gains[start:]) for start in range(len(gains))]
    groups: Groups = []

    def split(ids: set[str] | None, start: int, score: float, subjects: int) -> None:
        """Divide `ids` by the clues from `start` on, giving up on those that cannot do well."""
        nonlocal needed
        dealt_with: set[str] = set()  # used only when `ids` is None, which stands for all
        for position in range(start, len(gains)):
            if score + still_to_gain[position] < needed:
                return
            levels, is_subject = gains[position]
            for gain, earners in levels:
                part = earners - dealt_with if ids is None else ids & earners
                if not part:
                    continue
                split(part, position + 1, score + gain, subjects + is_subject)
                if ids is None:
                    dealt_with |= part
                elif len(part) == len(ids):
                    return
                else:
                    ids = ids - part
        if not ids or not subjects or score < needed:
            return
        if subjects > 1 or score >= needed_with_one:
            groups.append((score, ids))
            needed = max(needed, _SHARE_OF_BEST * score)

    split(among, 0, 0, 0)
    return [(score, ids) for score, ids in groups if score >= needed]


def _highest(levels: Levels) -> float:
    return levels[0][0]
