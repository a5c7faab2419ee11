"""Holding the order in which a claim puts two steps against the order of the code."""

from __future__ import annotations

from itertools import pairwise

from aletheia.anchors.pin.findings import Findings, quoted
from aletheia.anchors.pin.scope import Area, Site
from aletheia.claims import sentence
from aletheia.claims.words import NAME, PLAIN, Word
from aletheia.code.declaration import leaf_of
from aletheia.text.terms import terms

_THEN = ("before", "then", "followed", "precedes")
_LATER = ("afterwards", "last", "finally", "later")
_STEPS = ("calls", "uses", "says")


def examine_order(findings: Findings) -> None:
    """Contradict "A before B" where all of B stands before all of A in one function."""
    if findings.is_conditional or any(word.negated for word in findings.words):
        return
    steps = _steps(findings.words)
    for area in findings.scope.areas:
        if area.kind != "function":
            continue
        located = [found for step in steps if (found := _locate(findings, area, step, steps))]
        for (first, early), (second, late) in pairwise(located):
            if max(site.fact.end for site in late) < min(site.fact.start for site in early):
                said = f"{quoted(first)} comes before {quoted(second)}"
                has = f"has {late[0].shown} before {early[0].shown}"
                findings.contradict(first, has, late[0], said)
                findings.rivals.append(early[0])
                return


def _steps(words: list[Word]) -> list[list[Word]]:
    """Return the parts of the claim in the order in which it says that they happen."""
    steps: list[list[Word]] = [[]]
    has_later = any(word.prose in _LATER for word in words)
    said = [word.prose for word in words]
    if said.count("after") == 1 and not {*_THEN, "first"}.intersection(said):
        at = said.index("after")
        return [words[at + 1 :], words[:at]] if at else []
    for previous, word in pairwise(words):
        steps[-1].append(previous)
        if word.prose in _THEN or (previous.prose == "first" and has_later):
            steps.append([])
    steps[-1] += words[-1:]
    return steps if len(steps) > 1 else []


def _locate(
    findings: Findings, area: Area, step: list[Word], steps: list[list[Word]]
) -> tuple[Word, list[Site]] | None:
    """Return the word that tells a step best, and the code that has it."""
    elsewhere = {term for other in steps if other is not step for term in _terms(other)}
    sites = [site for site in area.sites if site.fact.verb in _STEPS and not site.fact.nested]
    sites = [site for site in sites if site.is_cited] or sites
    found = []
    for word in step:
        if (
            word.kind not in (NAME, PLAIN)
            or word in findings.named
            or not sentence.is_content(word)
        ):
            continue
        own = set(terms(word.parts[-1])) if word.parts else set()
        if own - elsewhere:
            having = [site for site in sites if own <= set(terms(_name(site)))]
            found += [(word, having)] if having else []
    named = [pair for pair in found if pair[0].looks_like_code or pair[0].role] or found
    if not named:
        return None
    return named[0][0], [site for _, having in named for site in having]


def _name(site: Site) -> str:
    return site.fact.name or leaf_of(site.fact.value)


def _terms(words: list[Word]) -> list[str]:
    return terms(" ".join(word.text for word in words))
