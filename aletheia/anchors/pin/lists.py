"""Holding the things that a claim lists against the list that the code has."""

from __future__ import annotations

from aletheia.anchors.fact.file_facts import members_of
from aletheia.anchors.pin import matching
from aletheia.anchors.pin.findings import Findings
from aletheia.anchors.pin.scope import Site, squeezed
from aletheia.claims.series import Item, series_in
from aletheia.claims.words import NAME, NUMBER, PLAIN, Word
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import kind_of
from aletheia.text.display import listed
from aletheia.text.terms import terms

_FEWEST_PRESENT = 2  # items that the code must have for the series to be about it


def examine_lists(findings: Findings) -> None:
    for series in series_in(findings.words):
        if not any(word.negated or word.supposed for item in series for word in item):
            _pin_whole_list(findings, series)
            _find_stranger(findings, series)


def _pin_whole_list(findings: Findings, series: list[Item]) -> None:
    """Pin a list that has just these members, so that one more or one less is noticed."""
    for site in findings.scope.sites:
        if site.fact.verb != "lists" or kind_of(site.fact.value) != "list":
            continue
        members = members_of(site.fact.value)
        if len(members) != len(series) or site.fact.name in ("parameters", "cases"):
            continue
        words = [_word_for(member, series, site) for member in members]
        if all(words) and len(set(words)) == len(words):
            findings.pin(site, matching.fact_at(site, site.fact.value), *filter(None, words))
            return


def _word_for(member: str, series: list[Item], site: Site) -> Word | None:
    words = (word for item in series for word in item)
    return next((word for word in words if matching.is_it(word, member, site)), None)


def _find_stranger(findings: Findings, series: list[Item]) -> None:
    """Contradict the one item that the code lacks, where it has all the others."""
    scope = findings.scope
    own_terms = set(terms(scope.text))

    def is_present(word: Word) -> bool:
        if word.kind == NUMBER:
            return any(matching.is_it(word, site.values[-1], site) for site in scope.sites)
        if word.kind == PLAIN:
            return own_terms.issuperset(terms(word.text))
        return scope.has(word.parts[-1] if word.parts else word.text)

    absent = [item for item in series if not any(map(is_present, item))]
    present = [item for item in series if item not in absent]
    if len(absent) != 1 or len(absent[0]) > 1 or not squeezed(absent[0][0].text):
        return
    stranger = absent[0][0]
    is_uniform = all(len(item) == 1 for item in present)
    if len(present) < _FEWEST_PRESENT or not is_uniform or findings.is_settled(stranger):
        return
    previous = findings.words[findings.words.index(stranger) - 1]
    is_an_ending = stranger.kind == PLAIN and (previous.kind == NAME or "-" in previous.text)
    if absent[0] is series[0] and is_an_ending:
        return  # of a longer item, as in "the X variants, Y and Z"
    holder = _list_with(findings, present)
    others = listed([item[0].text for item in present])
    has = f"has {holder.shown}" if holder else f"has only {others} of those"
    findings.contradict(stranger, has, holder or scope.areas[0])


def _list_with(findings: Findings, items: list[Item]) -> Site | None:
    for site in findings.scope.sites:
        if site.fact.verb == "lists":
            members = {squeezed(leaf_of(member)) for member in members_of(site.fact.value)}
            if all(squeezed(item[0].text) in members for item in items):
                return site
    return None
