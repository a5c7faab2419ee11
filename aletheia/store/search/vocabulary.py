"""What a small store cannot teach: which words say little, and which say much the same."""

from functools import cache

from aletheia.text import wordlists
from aletheia.text.terms import listed_stems, stems

CHAT, GENERAL, SPECIFIC = 0.15, 0.55, 1.0

_DESCRIPTIVE_ENDINGS = ("able", "ed", "ful", "ify", "ing", "ive", "ize", "less", "ly", "ous")
_PREFIXES = ("auto", "multi", "pre", "re", "sub", "un")

_LISTS = wordlists.sections("recall")
_CHAT_AS_SPELT = frozenset(" ".join(_LISTS["chat as spelt"]).split())
_WEIGHTS = dict.fromkeys(listed_stems("chores"), CHAT)
_WEIGHTS |= dict.fromkeys(stems(" ".join(_LISTS["chat"]).split()), CHAT)
_WEIGHTS |= dict.fromkeys(stems(" ".join(_LISTS["general"]).split()), GENERAL)
_MEANINGS = [stems(line.split()) for line in _LISTS["synonyms"]]
_WITH_SYNONYMS = frozenset().union(*_MEANINGS)


def weight(term: str, word: str = "") -> float:
    """Return how much `term`, the stem of `word`, says of a subject, whatever the store holds."""
    is_small_number = term.isdigit() and len(term) < 3
    if is_small_number or word in _CHAT_AS_SPELT:
        return CHAT
    return _WEIGHTS.get(term, SPECIFIC)


def is_descriptive(word: str) -> bool:
    """Return whether the word is shaped like a verb, an adjective or an adverb.

    A memory may well put such a word in other words, so its absence shows little.
    """
    return word.endswith(_DESCRIPTIVE_ENDINGS)


def synonyms(term: str) -> list[str]:
    """Return the other terms that share a meaning with this one."""
    if term not in _WITH_SYNONYMS:
        return []
    others = []
    for meaning in _MEANINGS:
        if term in meaning:
            others += [other for other in meaning if other != term]
    return others


def related(term: str) -> set[str]:
    """Return the terms that people use loosely in place of this one."""
    return {other for subject in _subjects() if term in subject for other in subject} - {term}


@cache
def _subjects() -> list[list[str]]:
    return [stems(line.split()) for line in wordlists.sections("related")[""]]


def derivations(term: str) -> list[str]:
    """Return the related stems that the stemmer often misses, as parser is to parse."""
    if len(term) < 3 or not term.isalpha():
        return []
    if len(term) > 5 and term.endswith(("er", "or")):
        root = term[:-2]
        forms = [root, root + "e"]
        if root[-1] == root[-2]:  # as in "runner"
            forms.append(root[:-1])
    else:
        forms = [term.removesuffix("e") + "er", term + term[-1] + "er", term + "or"]
    forms += [term.removeprefix(prefix) for prefix in _PREFIXES if len(term) > len(prefix) + 3]
    return [stem for stem in stems(forms) if stem != term]
