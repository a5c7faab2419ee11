"""Finding the other value that stands where a claim puts its own."""

from __future__ import annotations

import re
from collections.abc import Collection

from aletheia.anchors.pin import matching
from aletheia.anchors.pin.findings import Findings
from aletheia.anchors.pin.relevance import HINTED, NAMED, RELATED, Relevance
from aletheia.anchors.pin.scope import Site
from aletheia.claims import extent, grammar
from aletheia.claims.words import FILE, KEYWORD, NAME, NUMBER, PLAIN, SNIPPET, STRING, Word
from aletheia.code.facts import is_literal, kind_of

_BEFORE_A_VALUE = ("is", "to", "of", "as", "be", "are", "为", "是")
_BEFORE_AN_EXAMPLE = ("like", "such", "example", "so")
_LARGEST_COMMON = 2  # numbers up to this stand in all code
_VERSION = re.compile(r"(?<![\w.])v?\d+(?:\.\d+)+")


class RivalSearch:
    """For one word, given the places that do have its value."""

    def __init__(
        self, findings: Findings, word: Word, relevance: Relevance, matches: Collection[Site]
    ) -> None:
        self._findings = findings
        self._word = word
        self._relevance = relevance
        self._matches = matches
        self._at = findings.words.index(word)
        self._previous = findings.words[self._at - 1]

    def among(self, sites: list[Site]) -> Site | None:
        """Return the place that the claim surely speaks of, if that has another value."""
        if not self._is_asserted():
            return None
        rivals = [site for site in sites if self._is_alike(site) and not self._holds_a_match(site)]
        best = max(rivals, key=self._relevance.of, default=None)
        if best is None:
            return None
        is_meant = self._outdoes_the_matches(best) if self._matches else self._is_meant(best)
        return best if is_meant else None

    def _outdoes_the_matches(self, rival: Site) -> bool:
        """Tell whether the stated value is there only by chance, as the 5 of `sleep(5)` may be."""
        if not self._word.is_value:
            return False
        fit = self._relevance.by_words(rival)
        own_fit = max(map(self._relevance.by_words, self._matches))
        if fit >= NAMED:
            return own_fit < (RELATED if rival.is_own_value else HINTED)
        is_passed_over = not rival.is_cited and any(site.is_cited for site in self._matches)
        return fit >= RELATED and own_fit < HINTED and not is_passed_over

    def _is_meant(self, rival: Site) -> bool:
        """Tell whether the claim speaks of this place, when no place has the stated value."""
        word, fit = self._word, self._relevance.by_words(rival)
        if word.kind not in (KEYWORD, NUMBER) and self._findings.scope.has(word.text):
            return False
        if fit >= RELATED or rival.is_own_value:
            return True
        if word.kind == KEYWORD:
            return word.role == grammar.RETURN and rival.fact.verb == "returns"
        if word.kind == NUMBER and self._follows_a_product():
            return fit >= HINTED / 2 or kind_of(rival.values[-1]) != "number"
        if word.supposed or not (self._is_spelled_as_in_code() or self._is_a_default()):
            return False
        if rival.area.cited:
            return rival.is_cited
        return bool(rival.area.name) or fit >= HINTED / 2

    # What the claim says

    def _is_asserted(self) -> bool:
        """Tell whether the claim states that the code has the word as a value."""
        word, words = self._word, self._findings.words
        if word.kind == NUMBER:
            is_in_a_name = self._findings.claim[: word.start].endswith("/")  # HTTP/2
            return word.firm and not is_in_a_name and not extent.is_a_count(words, self._at)
        if word.kind == KEYWORD:
            return not word.supposed and (word.firm or word.text in ("True", "False"))
        if word.is_value or word.is_a_code:
            is_an_example = any(other.prose in _BEFORE_AN_EXAMPLE for other in words[: self._at])
            return word.firm and not is_an_example
        if word.kind == SNIPPET:
            return word.text.startswith("[") and not word.supposed
        if word.kind == PLAIN:
            return word.firm and not word.role
        return self._is_a_default()

    def _is_a_default(self) -> bool:
        """Tell whether it is as in "defaults to X" or "the default mode is X"."""
        findings = self._findings
        if not any(other.says_default for other in findings.words):
            return False
        ends_phrase = findings.after(self._word) in (".", ",", "by")
        return ends_phrase and findings.before(self._word) in _BEFORE_A_VALUE

    def _is_spelled_as_in_code(self) -> bool:
        """Tell it from a number in words, which is often worked out from another."""
        word = self._word
        if word.in_quotes or word.is_a_code:
            return True
        return word.kind in (NUMBER, STRING) and not word.text.isalpha()

    def _follows_a_product(self) -> bool:
        """Tell whether it is as the 8 of "Java 8", to which a mere number is no rival."""
        return self._previous.kind == NAME and not self._previous.looks_like_code

    # What the code has

    def _is_alike(self, site: Site) -> bool:
        """Tell whether the site has a value of the kind that the word is."""
        word, fact, value = self._word, site.fact, site.values[-1]
        kind = kind_of(value)
        if fact.verb == "says":
            return self._is_another_version(value)
        if fact.verb == "uses":
            if kind == "number" and word.kind == NUMBER:
                return not self._matches and abs(float(value)) > _LARGEST_COMMON
            return kind == "name" and self._has_another_number(value)
        if not matching.gives_a_part(fact) or (fact.verb == "includes" and not fact.name):
            return False
        if word.kind == NUMBER:
            return bool(matching.quantity_of(value, site)) or self._is_another_version(value)
        if word.kind == KEYWORD and word.text.lower() in ("true", "false"):
            return value in ("true", "false")
        if word.kind in (KEYWORD, PLAIN):
            return is_literal(value) or value == "undefined"
        if word.kind == SNIPPET:
            return kind == "list" and site.is_own_value
        if word.kind in (STRING, FILE):
            return kind == "string" or (is_literal(value) and site.is_own_value)
        return kind == "string" or (kind == "name" and not value.islower())

    def _is_another_version(self, value: str) -> bool:
        if not _VERSION.match(self._word.text):
            return False
        return kind_of(value) == "string" and _VERSION.search(value) is not None

    def _has_another_number(self, name: str) -> bool:
        """Tell whether the name is as `VersionTLS12` is for "TLS 1.3"."""
        if self._word.kind == NUMBER:
            letters = self._previous.text
        elif self._word.is_a_code:
            letters = re.sub(r"[\d-]+", "", self._word.text)
        else:
            return False
        return letters.isupper() and re.search(rf"{re.escape(letters)}_?\d", name) is not None

    def _holds_a_match(self, site: Site) -> bool:
        """Tell whether the stated value is this one or a part of it, as 18 is of ">=18"."""
        start, end = site.fact.start_byte, site.fact.end_byte
        return any(
            match.area is site.area and start <= match.fact.start_byte < end
            for match in self._matches
        )
