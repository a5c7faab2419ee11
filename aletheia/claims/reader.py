"""Reading a claim: its words, and which of them it denies or only supposes."""

from functools import lru_cache

from aletheia.claims.words import LEXICON, NUMBER, PLAIN, STOP, Word, tokenize
from aletheia.text.terms import FILLER

JOINS = LEXICON["joins"]
CONDITIONS = LEXICON["conditions"]
NEGATIONS = LEXICON["negates the clause"] | LEXICON["negates the phrase"]

_DENIALS = NEGATIONS | LEXICON["sets aside"]
_NAMES_NOTHING = FILLER | LEXICON["breaks"] | _DENIALS


@lru_cache(maxsize=8)
def read(claim: str) -> list[Word]:
    """Return the words of a claim. A denial or a condition reaches to the end of its clause.

    Others get the same words, so never alter them.
    """
    words = tokenize(claim)
    is_negated = is_supposed = False
    for at, word in enumerate(words):
        if ends_clause(word) and not _joins_names(words, at):
            is_negated = is_supposed = False
        if word.prose in LEXICON["ends a negation"] and prose_at(words, at - 1) != "rather":
            is_negated = False
        word.negated, word.supposed = is_negated, is_supposed
        is_negated = is_negated or word.prose in _DENIALS
        is_supposed = is_supposed or word.prose in CONDITIONS
        if word.kind == NUMBER and says_which(words, at):
            word.firm = False
    return words


def prose_at(words: list[Word], at: int) -> str:
    """Return the ordinary word at an index. Beyond either end there is a full stop."""
    return words[at].prose if 0 <= at < len(words) else "."


def is_content(word: Word) -> bool:
    """Return whether the word could name something, as filler and punctuation cannot."""
    if word.kind != PLAIN:
        return word.kind != STOP
    return word.text.isascii() and word.prose not in _NAMES_NOTHING


def ends_clause(word: Word) -> bool:
    """Return whether the word is a mark or a conjunction, at which a clause may end."""
    return word.kind == STOP or word.prose in LEXICON["breaks"]


def says_which(words: list[Word], at: int) -> bool:
    """Return whether a number names one of many, as in "step 2" but not "each step 2 times"."""
    if at == 0 or words[at].unit or prose_at(words, at + 1) == "times":
        return False
    has_article = prose_at(words, at - 2) in LEXICON["articles"]
    return words[at - 1].text.lower() in LEXICON["labels"] and not has_article


def _joins_names(words: list[Word], at: int) -> bool:
    """Return whether a comma or an `and` adds one more word, as in "never calls a, b and c"."""
    if words[at].prose not in JOINS:
        return False
    after_next = prose_at(words, at + 2)
    return prose_at(words, at + 1) in ("or", "nor") or after_next in JOINS or after_next == "."
