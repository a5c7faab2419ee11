"""The words that a claim denies, or only supposes."""

from __future__ import annotations

from itertools import takewhile

from aletheia.anchors.pin.sentence import (
    DENIES_CLAUSE,
    DENIES_NEXT,
    JOINS,
    ends_clause,
    prose_at,
    word_set,
)
from aletheia.anchors.pin.words import PLAIN, Word

_CONDITIONS = word_set("if when whenever unless until given 如果")
# "Never more than 5" states the 5, and "not called by f" the f.
_ENDS_DENIAL = word_set("than exceed exceeds beyond above below over under past only by 由 被")


def mark(words: list[Word]) -> None:
    for at in range(len(words)):
        for word in _denied(words, at):
            word.negated = True
        if words[at].prose in _CONDITIONS:
            for word in _rest_of_clause(words, at):
                word.supposed = True


def _denied(words: list[Word], at: int) -> list[Word]:
    word, following = words[at].prose, prose_at(words, at + 1)
    if (word, following) == ("not", "only") or words[at].role:
        return []
    is_past = (word, following) == ("used", "to") and prose_at(words, at - 1) not in ("is", "are")
    if word in DENIES_CLAUSE or (word, following) == ("no", "longer") or is_past:
        before = takewhile(lambda each: not ends_clause(each), reversed(words[:at]))
        return _rest_of_clause(words, at) + [each for each in before if each.passive]
    if word == "was" or (word == "from" and prose_at(words, at + 2) == "to"):
        has_changed = word == "was" or prose_at(words, at - 1).endswith("ed")
        return [each for each in words[at + 1 : at + 2] if has_changed and each.is_value]
    if word not in DENIES_NEXT or (word == "instead" and following != "of"):
        return []
    rest = _rest_of_clause(words, at + (following == "than"))
    ends = ("for", "in", "with", "on", "at", "is", "are")
    return rest[:1] + list(takewhile(lambda each: each.prose not in ends, rest[1:]))


def _rest_of_clause(words: list[Word], at: int) -> list[Word]:
    end = at + 1
    while end < len(words) and words[end].prose not in _ENDS_DENIAL:
        if ends_clause(words[end]) and not _is_in_a_list(words, end):
            break
        end += 1
    return words[at + 1 : end]


def _is_in_a_list(words: list[Word], at: int) -> bool:
    """As the commas are in "never calls a, b, or c"."""
    following = words[at + 1 : at + 3]
    if words[at].prose not in JOINS or not following:
        return False
    return bool(following[0].role) or (following[0].prose == "or" and following[-1].kind != PLAIN)
