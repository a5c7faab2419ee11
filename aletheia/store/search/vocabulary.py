"""What a small store cannot teach: which words say little, and which say much the same."""

from functools import cache, lru_cache

from aletheia.text import wordlists
from aletheia.text.terms import listed_stems, stems

CHAT, GENERAL, SPECIFIC = 0.15, 0.55, 1.0

_PREFIXES = ("auto", "multi", "pre", "re", "sub", "un")


def weight(term: str, word: str = "") -> float:
    """Return how much `term`, the stem of `word`, says of a subject, whatever the store holds."""
    is_small_number = term.isdigit() and len(term) < 3
    if is_small_number or word in wordlists.word_sets("recall")["chat as spelt"]:
        return CHAT
    return _weights().get(term, SPECIFIC)


@cache
def _weights() -> dict[str, float]:
    words = wordlists.word_sets("recall")
    chat = [*listed_stems("chores"), *stems(list(words["chat"]))]
    return dict.fromkeys(chat, CHAT) | dict.fromkeys(stems(list(words["general"])), GENERAL)


@lru_cache(maxsize=4_096)
def synonyms(term: str) -> list[str]:
    """Return the other terms that share a meaning with this one."""
    meanings = _stemmed_lines("recall", "synonyms")
    return [other for line in meanings if term in line for other in line if other != term]


def related(term: str) -> set[str]:
    """Return the terms that people use loosely in place of this one."""
    subjects = _stemmed_lines("related", "")
    return {other for line in subjects if term in line for other in line} - {term}


@cache
def _stemmed_lines(word_list: str, heading: str) -> list[list[str]]:
    return [stems(line.split()) for line in wordlists.sections(word_list)[heading]]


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
