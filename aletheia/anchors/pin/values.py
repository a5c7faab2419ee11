"""Finding each value that a claim states, or the other value that stands in its place."""

from __future__ import annotations

from aletheia.anchors.fact.file_facts import members_of
from aletheia.anchors.pin import matching
from aletheia.anchors.pin.findings import Findings
from aletheia.anchors.pin.relevance import RELATED, Relevance
from aletheia.anchors.pin.rivals import RivalSearch
from aletheia.anchors.pin.scope import Area, Site
from aletheia.claims import grammar, quantities, sentence
from aletheia.claims.words import FILE, KEYWORD, NUMBER, PLAIN, SNIPPET, STRING, Word
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import Fact, kind_of
from aletheia.text.terms import terms

_ANYWHERE = ("uses", "says")
_MOST_PINNED = 3  # places that fit one value alike


def examine_values(findings: Findings) -> None:
    """Pin the stated values, and then contradict those for which the code has another."""
    stated = [_Stated(findings, word) for word in findings.words if _may_be_a_value(findings, word)]
    for value in stated:
        value.find()
    taken = {site for value in stated for site in value.chosen}
    for value in stated:
        value.settle({site.fact.start_byte for site in taken - set(value.chosen)})


def _may_be_a_value(findings: Findings, word: Word) -> bool:
    if word.negated or word in findings.named or findings.is_settled(word):
        return False
    if word.role not in ("", grammar.USE, grammar.RETURN) and not word.is_value:
        return False
    return sentence.is_content(word)


class _Stated:
    """One word that may be a value, with the places that have it."""

    def __init__(self, findings: Findings, word: Word) -> None:
        self._findings = findings
        self._word = word
        self._is_literal = word.is_value or word.kind == SNIPPET
        functions = [
            name for name, areas in findings.named.items() if areas[0].kind in ("function", "type")
        ]
        self._relevance = Relevance(word, sentence.labels(findings.words, word, functions))
        self._score = self._relevance.of
        self._label = findings.words[findings.words.index(word) - 1].text
        self._own_areas = _settings_named_with(findings, word)
        self._facts: dict[Site, Fact] = {}
        self.chosen: list[Site] = []

    @property
    def _sites(self) -> list[Site]:
        own = [site for area in self._own_areas for site in area.sites]
        return own or self._findings.scope.sites

    def find(self) -> None:
        self._search()
        is_sure = any(self._score(site) >= RELATED for site in self._facts)
        if not is_sure and self._word.firm and (self._word.is_value or self._word.is_a_code):
            self._findings.scope.follow_constants(self._findings.said)
            self._search()
        sites = list(self._facts)
        sites = [site for site in sites if site.fact.verb not in _ANYWHERE] or sites
        if self._word.kind == NUMBER:  # the 1 of `from_millis(1)` outlives a respelled callee
            sites = [site for site in sites if not self._wraps_another(site)]
        best = max(map(self._score, sites), default=0)
        self.chosen = [site for site in sites if self._score(site) == best]

    def _wraps_another(self, site: Site) -> bool:
        outer = site.fact
        if not outer.value.endswith(")") or site.is_own_value:
            return False
        return any(
            other.area is site.area
            and other.fact.verb == "passes"
            and outer.start_byte < other.fact.start_byte < outer.end_byte
            for other in self._facts
        )

    def _search(self) -> None:
        for site in self._sites:
            if fact := self._fact_at(site):
                self._facts[site] = fact

    def _fact_at(self, site: Site) -> Fact | None:
        word, verb = self._word, site.fact.verb
        if word.kind == SNIPPET and (whole := _as_snippet(word, site)):
            return whole
        if verb not in _ANYWHERE and not matching.gives_a_part(site.fact):
            return None
        for value in site.values:
            if matching.is_it(word, value, site, self._label):
                return matching.fact_at(site, value)
        if word.is_value and kind_of(site.values[-1]) == "list":
            members = members_of(site.values[-1])
            member = next((each for each in members if matching.is_it(word, each, site)), None)
            if member and verb == "uses":
                return Fact("includes", value=member)
            if member and verb == "passes" and site.fact.name and word.unit:
                return matching.fact_at(site, site.values[-1])  # its place there gives it meaning
        is_distinct = word.firm and word.kind in (NUMBER, STRING, SNIPPET, FILE)
        return matching.mention_in(word, site) if is_distinct else None

    def settle(self, taken: set[int]) -> None:
        """Pin it, or contradict it by a value that starts at none of the `taken` offsets."""
        if rival := self._rival(taken):
            self._findings.contradict(self._word, f"has {rival.shown}", rival)
            return
        sure = [site for site in self.chosen if self._is_sure(site)]
        facts = {self._facts[site]: site for site in reversed(sure)}
        for fact, site in facts.items() if len(facts) <= _MOST_PINNED else []:
            self._findings.pin(site, fact, self._word)
            self._pin_unit(site)

    def _pin_unit(self, site: Site) -> None:
        """Hold the `SECONDS` of `get(5, SECONDS)` as well."""
        for other in site.area.sites if self._word.unit and site.fact.position else []:
            fact = other.fact
            is_next = (fact.start, fact.position) == (site.fact.start, site.fact.position + 1)
            is_a_unit = kind_of(fact.value) == "name" and quantities.unit_named(leaf_of(fact.value))
            if is_next and is_a_unit:
                self._findings.pin(other, matching.fact_at(other, fact.value), self._word)

    def _is_sure(self, site: Site) -> bool:
        """Tell whether the claim means this place, and does not share a word with it by chance."""
        word, by_words = self._word, self._relevance.by_words(site)
        value = self._facts[site].value
        if self._is_literal or word.kind == FILE:
            is_common = word.kind == KEYWORD or value in ("0", "1", '""') or not word.firm
            if not is_common or site.is_own_value or by_words >= RELATED / 2:
                return True
            is_alone = len(self.chosen) == 1 and site.fact.verb not in (*_ANYWHERE, "compares")
            return word.firm and is_alone and (site.fact.verb == "default" or not site.area.cited)
        is_a_variable = value.islower() and site.area.file.is_bound(value, site.fact)
        if kind_of(value) == "name" and is_a_variable:
            return False
        if _is_a_key(site):
            return False  # it says which value is meant
        if site.is_own_value or word.is_a_code:
            return True
        if kind_of(value) == "name":
            is_member = "." in value and not value.rpartition(".")[2].islower()
            owner_is_said = is_member and not self._findings.said.isdisjoint(_owner_terms(value))
            is_given = site.fact.verb in ("default", "sets", "passes") and bool(site.fact.name)
            is_labelled = is_given and by_words >= RELATED and not value.islower()
            return is_labelled or (owner_is_said and word.kind == PLAIN)
        is_distinct = word.firm or word.looks_like_code or "-" in word.text
        return is_distinct or (by_words >= RELATED and site.fact.verb != "includes")

    def _rival(self, taken: set[int]) -> Site | None:
        """Return the place that contradicts it, among those that no other stated value explains."""
        if self._word.kind == PLAIN and not self._word.firm:
            return None
        sites = [site for site in self._sites if site.fact.start_byte not in taken]
        if not self._own_areas:
            sites = [site for site in sites if not self._is_stated_too(site)]
        return RivalSearch(self._findings, self._word, self._relevance, self._facts).among(sites)

    def _is_stated_too(self, site: Site) -> bool:
        others = (word for word in self._findings.words if word.is_value and word is not self._word)
        return any(matching.is_it(word, site.values[-1], site) for word in others)


def _settings_named_with(findings: Findings, value: Word) -> list[Area]:
    """Return the constant that a clause such as "A is 5" is about, among several subjects."""
    words = findings.words
    at = words.index(value)
    if at < 2 or findings.before(value) != "is" or len(findings.scope.areas) < 2:
        return []
    areas = findings.named.get(words[at - 2], [])
    return [area for area in areas if area.kind not in ("function", "type")]


def _is_a_key(site: Site) -> bool:
    """Tell whether the member of a collection is the key of an entry."""
    if site.fact.verb != "includes":
        return False
    return site.area.kind == "key" or any(
        other.fact.verb in ("sets", "lists") and other.fact.start_byte == site.fact.start_byte
        for other in site.area.sites
    )


def _as_snippet(word: Word, site: Site) -> Fact | None:
    """Return the comparison or the call that a piece of quoted code is, if this is it."""
    fact, said = site.fact, matching.as_code(word.text)
    if fact.verb == "compares":
        is_same = said == matching.as_code(f"{fact.name}{fact.operator}{fact.value}")
        return fact.unplaced() if is_same else None
    if fact.verb == "calls" and "(" in said:
        whole = matching.as_code(fact.name + fact.value)
        if f".{whole}".replace(":", "=").endswith(f".{said}".replace(":", "=")):
            return Fact("calls", fact.name.rpartition(".")[2], fact.value)
    return None


def _owner_terms(name: str) -> list[str]:
    return terms(name.rpartition(".")[0].rpartition(".")[2])
