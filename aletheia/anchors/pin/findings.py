"""What comes of holding a claim against its code: facts to store, and contradictions."""

from __future__ import annotations

from dataclasses import dataclass, field

from aletheia.anchors.anchor import Place
from aletheia.anchors.pin.scope import Area, Scope, Site
from aletheia.claims import sentence
from aletheia.claims.words import NAME, PLAIN, Word
from aletheia.code.facts import Fact
from aletheia.model import Reason
from aletheia.text.display import one_line, shorten
from aletheia.text.terms import terms

_LONGEST_SHOWN = 60


@dataclass(frozen=True)
class Contradiction(Reason):
    said: str  # the claim's own words
    place: Place
    code_has: str  # a predicate, such as "has `range(3)`"

    def worded(self) -> str:
        return (
            f"the claim says {self.said}, but {self.place.name or self.place.path} {self.code_has}"
        )


@dataclass(frozen=True)
class Pin:
    area: Area
    fact: Fact
    words: tuple[Word, ...]  # those of the claim that it settles
    site: Site | None = None  # a denial has none, and neither has a name that is only seen

    @property
    def place(self) -> Place:
        return Place(self.area.file.path, self.site.holder if self.site else self.area.name)


@dataclass
class Findings:
    claim: str
    words: list[Word]
    scope: Scope
    named: dict[Word, list[Area]]  # the words that stand for subjects
    pins: list[Pin] = field(default_factory=list)
    contradictions: list[Contradiction] = field(default_factory=list)
    rivals: list[Site] = field(default_factory=list)  # the code behind the contradictions
    contradicted: set[Word] = field(default_factory=set)

    def pin(self, site: Site, fact: Fact, *words: Word) -> None:
        self.pins.append(Pin(site.area, fact, words, site))

    def contradict(self, word: Word, code_has: str, where: Site | Area, said: str = "") -> None:
        area = where.area if isinstance(where, Site) else where
        self.contradictions.append(Contradiction(said or quoted(word), area.place, code_has))
        self.contradicted.add(word)
        if isinstance(where, Site):
            self.rivals.append(where)

    def is_settled(self, word: Word) -> bool:
        return word in self.contradicted or any(word in pin.words for pin in self.pins)

    def subjects_of(self, word: Word) -> list[Area]:
        """Return the subjects that were named last before a word, or else the first ones."""
        current: list[Area] = []
        is_open = True
        for other in self.words:
            if other is word and current:
                break
            if other in self.named and other is not word:
                current = [*(current if is_open else []), *self.named[other]]
                is_open = True
            elif current and (other.is_value or other.role):
                if self.words.index(other) > self.words.index(word):
                    break
                is_open = False
        return list(dict.fromkeys(current))

    def before(self, word: Word) -> str:
        """Return the ordinary word before this one, passing over an article."""
        at = self.words.index(word) - 1
        if sentence.prose_at(self.words, at) in ("a", "an", "the"):
            at -= 1
        return sentence.prose_at(self.words, at)

    def after(self, word: Word) -> str:
        return sentence.prose_at(self.words, self.words.index(word) + 1)

    @property
    def said(self) -> set[str]:
        """The terms of the claim's words and names."""
        texts = (word.text for word in self.words if word.kind in (NAME, PLAIN))
        return set(terms(" ".join(texts)))

    @property
    def is_conditional(self) -> bool:
        return any(word.supposed for word in self.words)


def quoted(word: Word) -> str:
    return shorten(one_line(word.written), _LONGEST_SHOWN)
