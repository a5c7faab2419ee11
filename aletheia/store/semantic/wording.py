"""The text that a model is given for a query or a memory."""

import re

from aletheia.anchors.kinds import anchors_of
from aletheia.model import Memory
from aletheia.store.search.entry import searched_claim
from aletheia.text.terms import identifier_parts

_INSIDE_AN_IDENTIFIER = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_")
_READ_FROM_EACH_END = 1_000
_MOST_CODE_WORDS = 40
_LAST_LATIN_LETTER = "\u024f"
_MOST_IN_OTHER_SCRIPTS = 0.1


def as_prose(text: str) -> str:
    """Return the text with its identifiers taken apart, or "" if the model cannot read it."""
    if len(text) > 2 * _READ_FROM_EACH_END:
        text = f"{text[:_READ_FROM_EACH_END]} {text[-_READ_FROM_EACH_END:]}"
    # To an English model, any two texts in one foreign script look alike.
    letters = [char for char in text if char.isalpha()]
    foreign = [letter for letter in letters if letter > _LAST_LATIN_LETTER]
    if len(foreign) >= _MOST_IN_OTHER_SCRIPTS * len(letters):
        return ""
    printable = "".join(char if char.isprintable() else " " for char in text)
    return _INSIDE_AN_IDENTIFIER.sub(" ", printable).replace("`", "")


def wordings_of(memory: Memory) -> list[str]:
    """Return the claim, the same with its places and code, and the cues; none if it is foreign."""
    claim = as_prose(searched_claim(memory))
    if not claim:
        return []
    anchors = anchors_of(memory)
    places = " ".join(f"{anchor.path.rpartition('.')[0]} {anchor.name}" for anchor in anchors)
    place_words = dict.fromkeys(identifier_parts(places))
    code = " ".join(anchor.kept_code() for anchor in anchors)
    code_words = list(dict.fromkeys(map(str.lower, identifier_parts(code))))[:_MOST_CODE_WORDS]
    cues = filter(None, map(as_prose, memory.when))
    return [claim, f"{claim} ({' '.join(place_words)}) {' '.join(code_words)}", *cues]
