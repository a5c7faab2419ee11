"""Choosing, among the places that have a stated value, the one that the claim means."""

from __future__ import annotations

from aletheia.anchors.pin import constants, holds, literals, spelling
from aletheia.anchors.pin.code import MARK, Code
from aletheia.anchors.pin.findings import Finding, Pin, pins
from aletheia.anchors.pin.lookup import Lookup
from aletheia.anchors.pin.sites import Site
from aletheia.anchors.pin.words import NAME, NUMBER, PLAIN, SNIPPET, STRING, Word
from aletheia.words import terms

Trail = tuple[Site, ...]  # a value, preceded by the uses of the constants that lead to it

_MOST_PINNED, _MOST_LOOKUPS, _MOST_WEIGHED = 3, 12, 200
_BOUND = 1.0  # the score of a value whose name stands next to it in the claim
# Words that prose and code use for one thing.
_KINDRED_TEXT = (
    "times retry attempts tries range repeat 重试",
    "wait sleep delay pause backoff interval",
    "timeout deadline times 超时",
    "expiry expire expiration ttl lifetime age",
    "max maximum limit cap",
    "min minimum floor",
    "return 返回",
    "exit status code",
)
_KINDRED = [set(terms(text)) for text in _KINDRED_TEXT]


class Value:
    """One stated value, with the words near it and their weights."""

    def __init__(self, lookup: Lookup, word: Word, labels: list[tuple[Word, float]]) -> None:
        self._lookup = lookup
        self._word = word
        self._labels = [
            (label, set(terms(label.parts[-1])), weight)
            for label, weight in labels
            if label.parts and label.kind in (NAME, PLAIN, STRING)
        ]
        self._is_default = any(label.prose.startswith(("default", "默认")) for label, _ in labels)

    def find(self, codes: list[Code]) -> Finding:
        trails: list[Trail] = [(it,) for code in codes for it in literals.sites(code, self._word)]
        held: list[Trail] = []
        if self._best(trails) < 2 * _BOUND and self._word.kind != SNIPPET:
            held = self._through_constants(codes, is_found=bool(trails))
            trails += [trail for trail in held if literals.is_it(trail[-1], self._word)]
        trails = trails[:_MOST_WEIGHED]
        best = self._best(trails)
        if rival := self._rival(codes, held, best):
            return Finding(instead=" with ".join(f"`{site.shown}`" for site in rival))
        if self._word.kind in (NAME, PLAIN) or not self._word.firm:
            trails = [trail for trail in trails if self._is_singled_out(trail)]
        # Where the claim fits several places alike, each is held; of one constant's uses, one.
        chosen: dict[tuple[Code, int], Trail] = {}
        for trail in trails:
            if self._score(trail) == best and len(chosen) < _MOST_PINNED:
                chosen.setdefault((trail[-1].code, trail[-1].at), trail)
        found = tuple(pin for trail in chosen.values() for pin in self._pins(trail, best))
        return Finding(found or self._fragments(codes))

    def _is_singled_out(self, trail: Trail) -> bool:
        """An ordinary word or a name is a value only where the claim says of what."""
        return trail[0].is_own_value or (trail[0].is_assigned and self._score(trail) >= _BOUND)

    def _best(self, trails: list[Trail]) -> float:
        return max(map(self._score, trails[:_MOST_WEIGHED]), default=-1.0)

    def _score(self, trail: Trail) -> float:
        site = trail[-1]
        names = {each.name.lower() for each in trail}
        named = set(terms(" ".join(each.name for each in trail)))
        near = set(terms(" ".join(each.surroundings for each in trail)))
        user = set(terms(trail[0].name))
        score = 0.0
        for label, said, weight in self._labels:
            if label.parts[-1].lower() in names:
                score += 2 * weight
            elif said & (named | near):
                score += weight * len(said & named) / len(said) or weight / 2
            elif any(said & group and (named | near) & group for group in _KINDRED):
                score += weight / 3
            score += any(said & group and user & group for group in _KINDRED) / 50
        unit = literals.unit_at(site)
        score += 0.3 * bool(unit and self._word.unit and unit.measure == self._word.unit.measure)
        score += 0.3 * (self._is_default and trail[0].is_default) + 0.2 * trail[0].is_own_value
        return score - 0.05 * (site.code[site.at].kind == STRING and self._word.kind == NUMBER)

    def _through_constants(self, codes: list[Code], *, is_found: bool) -> list[Trail]:
        trails: list[Trail] = []
        distant: dict[str, tuple[Code, int]] = {}
        said = {term for _, each, weight in self._labels if weight > 0.2 for term in each}
        for code in codes:
            for at in constants.uses(code)[: 5 * _MOST_WEIGHED]:
                name = constants.name_at(code, at)
                values = constants.nearby(self._lookup, code, at)
                trails += [it for value in values for it in self._onward(Site(code, at), value)]
                is_likely = bool(said & set(terms(name))) or not is_found
                if not values and is_likely and _may_be_imported(code, at, said):
                    distant.setdefault(name, (code, at))
        if self._word.firm and not any(literals.is_it(it[-1], self._word) for it in trails):
            likeliest = sorted(
                distant, key=lambda it: (not said & set(terms(it)), not it.isupper())
            )
            for code, at in (distant[name] for name in likeliest[:_MOST_LOOKUPS]):
                values = constants.elsewhere(self._lookup, code, at)
                trails += [it for value in values for it in self._onward(Site(code, at), value)]
        return trails

    def _onward(self, use: Site, value: Site) -> list[Trail]:
        """A constant may be set to another."""
        if value.code[value.at].kind != NAME:
            return [(use, value)]
        further = constants.nearby(self._lookup, value.code, value.at)
        return [(use, value, last) for last in further]

    def _rival(self, codes: list[Code], held: list[Trail], best: float) -> Trail | None:
        """Another value in the very place that the claim speaks of."""
        if not self._word.firm or not self._word.is_value or best >= 2 * _BOUND:
            return None
        direct = [
            (Site(code, at),)
            for code in codes
            for at, token in enumerate(code.tokens[: 20 * _MOST_WEIGHED])
            if token.kind not in (NAME, MARK)
        ]
        rivals = [it for it in (*direct, *held) if not literals.is_it(it[-1], self._word)]
        alike = [it for it in rivals if it[-1].code[it[-1].at].kind == self._word.kind]
        if best < 0:
            rival = max(alike or rivals, key=self._score, default=None)
            is_plain = rival and (
                self._score(rival) >= 0.2 or (len(alike) == 1 and len(rival) == 1)
            )
            return rival if is_plain and not self._fragments(codes) else None
        rival = max(rivals, key=self._score, default=None)
        if rival and self._score(rival) >= 2 * _BOUND and best < _BOUND / 3:
            return rival if rival[0].is_assigned or rival in alike else None
        return None

    def _pins(self, trail: Trail, score: float) -> tuple[Pin, ...]:
        first, code = trail[0], trail[0].code
        token = code[first.at]
        is_loose = len(trail) == 1 and not first.is_own_value and score < _BOUND
        if is_loose and token.kind == STRING and len(token.bare) > 2 and not first.is_default:
            return pins(code, spelling.alone(code, token), token.text)
        if self._word.kind == SNIPPET and is_loose and first.key < 0 and first.length > 2:
            return pins(code, holds.snippet(first), code.between(first.start, first.end))
        found = [pins(site.code, holds.pattern(site), site.shown) for site in trail]
        return tuple(pin for each in found for pin in each) if all(found) else ()

    def _fragments(self, codes: list[Code]) -> tuple[Pin, ...]:
        if self._word.kind not in (STRING, SNIPPET):
            return ()
        pattern = spelling.fragment(self._word.text)
        for code in codes:
            places = literals.fragment_places(code, self._word)
            if places and not any(
                Site(code, at).is_assigned and self._is_whole(code, at) for at in places
            ):
                return pins(code, spelling.tightest(code, [pattern], places), self._word.text)
        return ()

    def _is_whole(self, code: Code, at: int) -> bool:
        """The claim says what the string is, not what it has in it."""
        name = Site(code, at).name
        return " " not in code[at].bare and any(
            label.text == name and weight >= 1 for label, _, weight in self._labels
        )


def _may_be_imported(code: Code, at: int, said: set[str]) -> bool:
    name = constants.name_at(code, at)
    is_type = code[at + 1].text == "{" or code[at - 1].text in ("*", "]", "->", "new")
    is_type = is_type or (
        code[at + 1].kind == NAME and not code[at + 1].starts_line and code.ends_operand(at + 1)
    )
    if name.isupper() or said & set(terms(name)):
        return len(name) > 1
    return not name.islower() and not is_type
