"""Whether a new claim repeats an active memory, or gives another value for the same fact."""

from __future__ import annotations

import re

from aletheia.anchors.check import Checker
from aletheia.anchors.spec import parse_valid
from aletheia.model import Memory
from aletheia.words import terms

_RESEMBLANCE = 0.75
_RESEMBLANCE_BUT_FOR_A_VALUE = 0.6
# Bounds the work for each new claim, so that a batch takes time in proportion to its size.
_MOST_RIVALS_A_WORD = 30

_TOKEN = re.compile(
    r"""(?P<value>(?<![\w'"])(?:"[^"]{1,80}"|'[^']{1,80}')(?!\w)|\bv?\d[\d_,.]*[A-Za-z%]{0,3}\b
                 |\b[A-Z]+-?\d+\b|\b(?i:true|false|yes|none|null|nil|one|two|three|four|five|six
                 |seven|eight|nine|ten|twice|once|enabled|disabled|always|never|not|no)\b|n't\b)
      | (?P<name>\w+(?:[./]\w+)+|\w*(?:_|[a-z][A-Z]|[A-Za-z]\d)\w*|(?<=`)\w+(?=`))
      | \w+ | [^\x00-\x7f]+""",
    re.VERBOSE | re.ASCII,
)
_UNITS = frozenset(terms("ms millisecond sec second minute hour day week month year byte kb mb gb"))
# "The database is Postgres": a proper name after the verb is the value.
_CHOICE = re.compile(r"(.{6,}\b(?:is|are|uses?|to|with|on) )`?([A-Z][\w.+-]*)`?\.?")


class _Statement:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.text = " ".join(memory.claim.casefold().split()).rstrip(".!。")
        self.words: set[str] = set()
        self.names: set[str] = set()
        self.values: list[str] = []
        for token in _TOKEN.finditer(memory.claim):
            if token["value"]:
                self.values.append(token[0].lower().strip("\"'"))
            elif token["name"]:
                self.names.add(token[0].lower())
            else:
                self.words.update(terms(token[0]))
        self.values += sorted(self.words & _UNITS)
        self.words = (self.words - _UNITS) | self.names
        choice = _CHOICE.fullmatch(memory.claim)
        self.question = choice[1].casefold() if choice else None
        anchors = parse_valid(memory.anchors)
        self.paths = {anchor.path for anchor in anchors}
        self.declarations = {(anchor.path, anchor.name) for anchor in anchors if anchor.name}

    def keys(self) -> list[object]:
        return [("text", self.text), *self.declarations, *filter(None, [self.question])]


class Rivals:
    """The active memories, arranged for finding those that a claim might clash with."""

    def __init__(self, checker: Checker, memories: list[Memory]) -> None:
        self._checker = checker
        self._by_key: dict[object, list[_Statement]] = {}
        self._retired: set[str] = set()
        for memory in memories:
            self.add(memory)

    def add(self, memory: Memory) -> None:
        if not memory.error:
            statement = _Statement(memory)
            for key in [*statement.keys(), *statement.words]:
                self._by_key.setdefault(key, []).append(statement)

    def retire(self, memory_id: str) -> None:
        self._retired.add(memory_id)

    def clash(self, memory: Memory) -> tuple[Memory, str] | None:
        """The memory that `memory` clashes with and does not supersede, and how they clash."""
        new = _Statement(memory)
        by_rarity = sorted(new.words, key=lambda word: (len(self._by_key.get(word, ())), word))
        # Whatever resembles the claim closely enough shares one of its rarest words.
        keys = [*new.keys(), *by_rarity[: len(by_rarity) // 2 + 1]]
        rivals = (old for key in keys for old in self._by_key.get(key, [])[-_MOST_RIVALS_A_WORD:])
        for old in dict.fromkeys(rivals):
            if old.memory.id in self._retired or old.memory.id in memory.supersedes:
                continue
            if (how := _relation(new, old)) and not self._about_other_code(new, old):
                return old.memory, how
        return None

    def _about_other_code(self, new: _Statement, old: _Statement) -> bool:
        if new.declarations and old.declarations:
            if new.declarations & old.declarations:
                return False
            if not {name for _, name in new.declarations} & {name for _, name in old.declarations}:
                return new.text != old.text or not self._checker.verdict(old.memory).stale
        elif new.text == old.text or not new.paths or not old.paths or new.paths & old.paths:
            return False
        # The old memory's code may have moved, changed or not, to where the new one points.
        verdict = self._checker.verdict(old.memory)
        return not verdict.stale and not new.paths & {pointer.path for pointer in verdict.pointers}


def _relation(new: _Statement, old: _Statement) -> str | None:
    if new.text == old.text:
        return "repeats"
    if new.question and new.question == old.question:
        return "gives another value than"
    if new.names - old.names and old.names - new.names:
        return None
    shared = len(new.words & old.words) / (len(new.words | old.words) or 1)
    if sorted(new.values) == sorted(old.values):
        return "closely resembles" if shared >= _RESEMBLANCE else None
    # A word replaced, not added, makes another fact: "the read timeout", "the write timeout".
    only_added = new.words <= old.words or old.words <= new.words
    enough = _RESEMBLANCE_BUT_FOR_A_VALUE if only_added else _RESEMBLANCE
    return "gives another value than" if shared >= enough else None
