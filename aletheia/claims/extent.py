"""Whether a claim denies or lists something, so that an added line could falsify it."""

import re

from aletheia.claims.words import JOINS, KEYWORD, Word, ends_clause, is_content, prose_at, read
from aletheia.text.wordlists import sections, word_sets

_PHRASES = sections("claims_extent")
_WORDS = word_sets("claims_extent")
_ASIDE = r", so\b| (?:rather than|instead of|except|even|with no|without) "
_LONGEST_ITEM = 3  # words
_CHINESE_COUNTERS = ("个", "种", "类", "项")


def is_about_absence(claim: str) -> bool:
    """Return whether an absence is what the claim asserts, and not a contrast or a consequence."""
    sentences = re.split(r"[;.；。](?:\s|$)", claim)
    asserted = [re.split(_ASIDE, sentence)[0] for sentence in sentences]
    # A negation in a condition, as in "fails if there is no token", states no absence.
    words = [word for word in read(". ".join(asserted)) if not word.supposed]
    return _has_phrase(words, "absence")


def is_about_a_whole_list(claim: str) -> bool:
    """Return whether the claim surely gives all of something: it counts them, or lists them."""
    words = read(claim)
    if _has_phrase(words, "whole list"):
        return True
    for at, word in enumerate(words):
        may_open = word.prose in _WORDS["before a list"] and not word.supposed
        if _is_a_count(words, at) or (may_open and _opens_a_list(words, at)):
            return True
    return False


def _has_phrase(words: list[Word], heading: str) -> bool:
    """Return whether a phrase under the heading is in the prose. Code and quotations are not."""
    prose = _spaced(" ".join(map(_as_prose, words)))
    for look_alike in ",".join(_PHRASES[f"not {heading}"]).split(","):
        prose = prose.replace(_spaced(look_alike), " _ ")
    return any(_spaced(phrase) in prose for phrase in ",".join(_PHRASES[heading]).split(","))


def _as_prose(word: Word) -> str:
    if word.written.lower() in ("one", "once") or (word.kind == KEYWORD and not word.firm):
        return word.written.lower()
    return word.prose or "_"


def _spaced(text: str) -> str:
    """Return the text with one space on each side of every word and every Chinese character."""
    pieces = re.findall(r"[!-~]+|\S", text)
    return f" {' '.join(pieces)} "


def _is_a_count(words: list[Word], at: int) -> bool:
    """Return whether the word counts things, as in "three modes" but not "three times"."""
    word = words[at]
    if word.amount is None or word.amount < 2 or word.unit or word.supposed:
        return False
    if prose_at(words, at + 1) in _CHINESE_COUNTERS:
        return True
    is_spelled = word.text.isalpha()
    if not is_spelled and prose_at(words, at - 1) not in _WORDS["before a count"]:
        return False
    for following in words[at + 1 : at + 1 + _LONGEST_ITEM]:
        if not is_content(following) or following.prose in _WORDS["not counted"]:
            break
        if following.text.endswith("s"):
            return True
    return is_spelled and prose_at(words, at - 1) in ("the", "all", "these")


def _opens_a_list(words: list[Word], at: int) -> bool:
    """Return whether a list follows, as after the verb of "takes A and B" or "takes A, B"."""
    if prose_at(words, at + 2) in (",", "，", "、"):
        return True
    end = at + 1
    while end < len(words) and not ends_clause(words[end]) and words[end].prose not in JOINS:
        end += 1
    item = words[at + 1 : end]
    if not any(map(is_content, item)) or len(item) > _LONGEST_ITEM:
        return False
    if prose_at(words, end) not in JOINS or end + 1 == len(words):
        return False
    following = words[end + 1]
    return following.prose in JOINS or not ends_clause(following)
