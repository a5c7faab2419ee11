"""The steps of pinning: find the subjects, hold the claim against their code, and keep evidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from aletheia.anchors.anchor import MAX_ANCHORS, Anchor, Place
from aletheia.anchors.fact.file_facts import facts_of
from aletheia.anchors.fact.sightings import sighting_of
from aletheia.anchors.kinds import parse
from aletheia.anchors.kinds.fact import FactAnchor
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.pin import coverage, notes, quoting
from aletheia.anchors.pin.findings import Contradiction, Findings, Pin
from aletheia.anchors.pin.flags import examine_flags
from aletheia.anchors.pin.lists import examine_lists
from aletheia.anchors.pin.lookup import DeclarationRef, lookup_for
from aletheia.anchors.pin.names import examine_names
from aletheia.anchors.pin.order import examine_order
from aletheia.anchors.pin.scope import Area, Scope, scope_of
from aletheia.anchors.pin.subjects import find_subjects, words_naming
from aletheia.anchors.pin.values import examine_values
from aletheia.claims.reader import read
from aletheia.claims.words import NAME, Word
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import Note

_MOST_WORDS = 150  # of a claim, since each takes a search
_ROOM_FOR_OTHERS = 18  # the names and files in a claim get their anchors afterwards


@dataclass
class Pinning:
    anchors: list[Anchor] = field(default_factory=list)  # to add, unsealed
    notes: list[Note] = field(default_factory=list)
    doubts: list[Contradiction] = field(default_factory=list)
    examined: set[str] = field(default_factory=set)  # words with a subject, a fact or a doubt


def contradictions(symbols: Symbols, claim: str, anchors: Sequence[Anchor]) -> list[Contradiction]:
    """Return what the code behind these anchors says against the claim, which is mostly nothing."""
    return _examine(claim, scope_of(symbols, claim, anchors)).contradictions


def pin(
    symbols: Symbols, claim: str, anchors: Sequence[Anchor], named_files: Sequence[Anchor] = ()
) -> Pinning:
    """Return the evidence to add to a claim's anchors, and what the author should know."""
    pinning = Pinning()
    subjects: list[Anchor] = []
    if not any(anchor.name or anchor.is_self_locating for anchor in anchors):
        subjects = _subjects(symbols, claim, pinning.notes)
    scope = scope_of(symbols, claim, [*anchors, *subjects, *named_files])
    if not scope.areas:
        if not (anchors or subjects or pinning.notes):
            names = [word.text for word in read(claim) if word.kind == NAME and word.firm]
            pinning.notes.append(notes.NoSubject(tuple(names)))
        pinning.anchors = subjects
        return pinning

    findings = _examine(claim, scope)
    facts = _holding(symbols, findings.pins)
    is_cited = any(area.cited for area in scope.areas)
    if not is_cited and not coverage.is_covered(findings, _unmistakable(symbols, facts)):
        pinning.anchors += quoting.quotes_for(findings, claim)
    if pinning.anchors:
        # Read as it will be from now on, so that a reseal comes to the same facts and doubts.
        findings = _examine(claim, scope_of(symbols, claim, [*anchors, *pinning.anchors]))
        facts = _holding(symbols, findings.pins)
        pinning.notes.append(notes.QuotedToo())
    else:
        pinning.anchors += subjects

    wanted = list(dict.fromkeys(facts.values()))
    room = max(MAX_ANCHORS - _ROOM_FOR_OTHERS - len(anchors) - len(pinning.anchors), 0)
    kept = [fact for fact in wanted if fact in anchors]
    kept += [fact for fact in wanted if fact not in anchors][:room]
    pinning.anchors += kept
    pinning.doubts = findings.contradictions
    pinned_words = [word for each in facts if facts[each] in kept for word in each.words]
    examined = (*findings.named, *pinned_words, *findings.contradicted)
    pinning.examined = {word.written for word in examined}
    if kept:
        pinning.notes.append(notes.Pinned(tuple(kept)))
    if len(kept) < len(wanted) or len(findings.words) == _MOST_WORDS:
        pinning.notes.append(notes.TooLong())
    pinning.notes += map(notes.Contradicted, pinning.doubts)
    return pinning


def _subjects(symbols: Symbols, claim: str, remarks: list[Note]) -> list[Anchor]:
    """Return an anchor for each declaration that the claim is about, going by its words."""
    words = read(coverage.unframed(claim))[:_MOST_WORDS]

    def is_borne_out(subject: Word, place: DeclarationRef) -> bool:
        """Tell whether the declaration has something else that the claim states of the word."""
        try:
            area = Area(facts_of(symbols, place.path), place.name)
        except AletheiaError:
            return False
        findings = _run(Findings(claim, words, Scope(symbols, [area]), {subject: [area]}))
        pinned = (word for pin in findings.pins if not pin.fact.denied for word in pin.words)
        return any(word.firm or word.role for word in pinned)

    subjects = find_subjects(lookup_for(symbols), words, is_borne_out)
    places = tuple(Place(place.path, place.name) for place in subjects.places)
    if places:
        remarks.append(notes.Anchored(places))
    remarks += subjects.notes
    return [Symbol(place.path, place.name) for place in places]


def _examine(claim: str, scope: Scope) -> Findings:
    claim = coverage.unframed(claim)
    words = read(claim)[:_MOST_WORDS]
    areas = {DeclarationRef(area.file.path, area.name): area for area in scope.areas if area.name}
    naming = words_naming(words, list(areas))
    named = {word: [areas[place] for place in places] for word, places in naming.items()}
    findings = Findings(claim, words, scope, named)
    return _run(findings) if scope.areas else findings


def _run(findings: Findings) -> Findings:
    for examine in (examine_lists, examine_flags, examine_values, examine_names, examine_order):
        examine(findings)
    return findings


def _holding(symbols: Symbols, pins: list[Pin]) -> dict[Pin, FactAnchor]:
    """Return the anchor for each pin that can be stored and that holds today beyond doubt."""
    anchors = {}
    for each in pins:
        try:
            anchor = FactAnchor(each.place.path, each.place.name, spelling=each.fact.spelling())
            if parse(str(anchor)) == anchor:
                anchors[each] = anchor.as_it_holds(symbols)
        except (AletheiaError, ValueError):
            continue
    return anchors


def _unmistakable(symbols: Symbols, facts: dict[Pin, FactAnchor]) -> list[Pin]:
    """Return the pins less those for a value that a second place would go on showing."""
    return [
        each
        for each, anchor in facts.items()
        if not each.words[0].is_value
        or len(sighting_of(symbols, each.place, anchor.spelling).lines) < 2
    ]
