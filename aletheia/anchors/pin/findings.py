"""What comes of holding a claim against its code: facts to store, and contradictions."""

import re
from dataclasses import dataclass
from functools import cached_property

from aletheia.anchors.anchor import Place
from aletheia.anchors.pin.scope import Area, Site, squeezed
from aletheia.claims.reader import read
from aletheia.claims.words import Word
from aletheia.code.facts import Fact
from aletheia.model import OWN_ID, Note
from aletheia.text.display import listed
from aletheia.text.wordlists import word_sets

WORDS = word_sets("claims_pin")

_MOST_WORDS = 300
_SECOND_STATEMENT = re.compile(r"[.!?]\s+\S|[;:]\s|[；。]\S")


def contradiction(said: str, place: Place, code_has: str) -> str:
    """`code_has` is a predicate, such as "has `range(3)`"."""
    return f"the claim says {said}, but {place.name or place.path} {code_has}"


@dataclass(frozen=True)
class Pin:
    site: Site
    fact: Fact
    words: tuple[Word, ...]  # those of the claim that it accounts for


class Findings:
    def __init__(self, claim: str, areas: list[Area]) -> None:
        self.claim = claim
        self.words = read(claim)[:_MOST_WORDS]
        self.areas = areas
        self.sites = [site for area in areas for site in area.sites]
        self.pins: list[Pin] = []
        self.contradictions: list[str] = []
        # A longer claim also speaks of code that it does not cite, so less follows from it.
        self.is_one_statement = not _SECOND_STATEMENT.search(claim)

    def contradict(self, word: Word, site: Site) -> None:
        self.contradictions.append(contradiction(word.shown, site.area.place, f"has {site.shown}"))

    def code_has(self, text: str) -> bool:
        """Tell whether the text is in the areas, their functions or their constants."""
        return squeezed(text) in self._code

    @cached_property
    def _code(self) -> str:
        texts = [area.surroundings for area in self.areas] + [site.value for site in self.sites]
        return squeezed(" ".join(texts))


def contradicted(reason: str) -> Note:
    return Note(
        f"WARNING: {reason}. It is served with that doubt until you correct it "
        f"with --supersedes {OWN_ID}, or run `aletheia confirm {OWN_ID} --force`"
    )


def ambiguous(name: str, places: tuple[Place, ...]) -> Note:
    where = listed([f"symbol:{place}" for place in places])
    return Note(f"could not pin {name}, which is ambiguous; give --anchor one of {where}")


def no_subject(names: tuple[str, ...]) -> Note:
    cause = "the claim names no declaration"
    if names:
        cause = f"no source file declares {listed(list(names))}"
    return Note(f"could not pin anything: {cause}; give --cite PATH:LINE, or name what it is about")
