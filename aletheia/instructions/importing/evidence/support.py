"""What the repository has for one part of a statement, and whether the rest says much more."""

from __future__ import annotations

import re
from dataclasses import dataclass

from aletheia.claims.reader import read_in_full
from aletheia.claims.words import ASIDE, NAME, Word
from aletheia.instructions.audit.sentences import WORDS as AUDIT_WORDS
from aletheia.instructions.importing.wording import WORDS, parts_of
from aletheia.text.terms import terms

_ROLE_TERMS = frozenset(terms(" ".join(WORDS["roles"])))


@dataclass(frozen=True)
class Support:
    """Evidence for the words `written`."""

    written: str
    anchors: tuple[str, ...]
    witness: str = ""  # the text behind it, in which the statement's other words may be found
    lines: str = ""  # to cite if the statement rests on that text, as PATH:START-END


@dataclass(frozen=True)
class Allowance:
    """How much a statement may say beyond what its anchors check, in terms."""

    in_all: int
    unwitnessed: int
    takes_jargon: bool = False  # an acronym or a language counts as an ordinary word


def without(text: str, written: list[str]) -> str:
    """Return the text with a neutral word in place of each of these pieces."""
    for piece in sorted(written, key=len, reverse=True):
        text = re.sub(rf"`?(?<![\w/.-]){re.escape(piece)}(?![\w/-]|\.\w)`?", "it", text)
    return text


def telling_terms(text: str) -> set[str]:
    """Return the terms that say more than that a thing is there."""
    return set(terms(text)) - _ROLE_TERMS


def is_hedged(text: str) -> bool:
    """Return whether the text denies, supposes or generalises, which no presence can show."""
    words = read_in_full(text)
    return any(
        word.negated or word.supposed or word.prose in WORDS["quantifiers"] for word in words
    )


def is_checkable(word: Word) -> bool:
    """Return whether the word is a name or a value, which only an anchor can vouch for."""
    return word.looks_like_code or word.is_value or word.kind == ASIDE


def is_a_brand(word: Word) -> bool:
    """Return whether the word is spelled as code only in the way that OpenAI and SQLite are."""
    is_bare = word.kind == NAME and word.written == word.text
    return is_bare and word.text in AUDIT_WORDS["products"]


def only_describes(rest: str, witness: str, allowance: Allowance) -> bool:
    """Return whether the rest of a statement just says, in a few words, what the thing is."""
    said = telling_terms(rest)
    if len(said) > allowance.in_all or is_hedged(rest):
        return False
    letters = re.sub(r"[\W_]", "", witness).lower()
    for part in parts_of(rest):
        words = read_in_full(part)
        for word in words:
            if is_checkable(word) and not is_a_brand(word):
                return False
            is_alone = len(words) == 1 and part != parts_of(rest)[0]  # as in "Linter: Biome"
            if _must_be_witnessed(word, is_alone, allowance) and word.text.lower() not in letters:
                return False
    return len(said.difference(terms(witness))) <= allowance.unwitnessed


def _must_be_witnessed(word: Word, is_alone: bool, allowance: Allowance) -> bool:
    """Return whether the word names a product, which may since have been replaced by another."""
    lower = word.text.lower()
    if lower in WORDS["tools"]:
        return True
    if allowance.takes_jargon and (word.text.isupper() or lower in WORDS["languages"]):
        return False
    is_a_name = word.kind == NAME or (is_alone and word.text.istitle())
    return is_a_name and bool(telling_terms(word.text))
