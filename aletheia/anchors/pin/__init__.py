"""Pinning: storing the values and names that a claim states as facts about its code.

Take "Uploader.send tries 5 times". The code is the cited lines, or else the declaration that the
claim names (subjects, scope). It has `range(5)`, so the fact `calls range with (5)` is stored
(examination). With `range(3)` there would be a contradiction instead. Wherever the reading is
unsure, nothing is pinned and nothing is reported, and a quote watches the code.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from aletheia.anchors.anchor import Anchor, Place
from aletheia.anchors.kinds import parse
from aletheia.anchors.kinds.fact import FactAnchor
from aletheia.anchors.kinds.quote import Quote, quotes_of
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.pin.examination import examine
from aletheia.anchors.pin.scope import WORDS, Area, Findings, Pin, squeezed
from aletheia.anchors.pin.subjects import find_subjects, is_named_by
from aletheia.claims.words import is_content, read
from aletheia.code.declaration import owner_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import OWN_ID, Note
from aletheia.text.display import listed

_MOST_FACTS = 12
_MOST_SETTINGS = 6  # lines that are quoted of a file of settings
_FRAMING = WORDS["framing"] | WORDS["links"] | WORDS["states"]
_HOW_TO_SETTLE = (
    f"It is served with that doubt until you correct it with --supersedes {OWN_ID}, "
    f"or run `aletheia confirm {OWN_ID} --force`"
)


@dataclass
class Pinning:
    anchors: list[Anchor] = field(default_factory=list)  # to add, unsealed
    notes: list[Note] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def pin(
    symbols: Symbols, claim: str, anchors: Sequence[Anchor], named_files: Sequence[Anchor] = ()
) -> Pinning:
    """Return the evidence to add to a claim's anchors, and what the author should know."""
    pinning = Pinning()
    if not any(anchor.name or anchor.is_self_locating for anchor in anchors):
        subjects = find_subjects(symbols, read(claim), pinning.notes)
        pinning.anchors = [Symbol(place.path, place.name) for place in subjects]
    findings = examine(symbols, claim, [*anchors, *pinning.anchors, *named_files])
    if not (findings.areas or anchors or pinning.notes):
        names = [word.text for word in findings.words if word.looks_like_code]
        cause = f"no source file declares {listed(names)}" if names else "it names no declaration"
        remedy = "give --cite PATH:LINE, or name what it is about"
        pinning.notes.append(Note(f"could not pin anything: {cause}; {remedy}"))

    facts = _holding(symbols, findings.pins)
    is_quoted = any(area.is_quoted for area in findings.areas)
    if is_quoted or not _is_covered(findings, list(facts)):
        if not is_quoted and (quotes := _quotes(symbols, findings)):
            pinning.anchors = [*quotes]
            # Read it as it will be from now on, so that a reseal comes to the same.
            findings = examine(symbols, claim, [*anchors, *quotes])
        # A quote already notices a lost name. A value is kept, to hide the memory if it changes.
        facts = _holding(symbols, [each for each in findings.pins if each.site.gives_a_value])
    pinning.anchors += dict.fromkeys(facts.values())
    pinning.doubts = findings.contradictions
    pinning.notes += [Note(f"WARNING: {doubt}. {_HOW_TO_SETTLE}") for doubt in pinning.doubts]
    return pinning


def _holding(symbols: Symbols, pins: list[Pin]) -> dict[Pin, FactAnchor]:
    """Return the anchor for each pin that can be stored and that holds today beyond doubt."""
    anchors = {}
    for each in pins[:_MOST_FACTS]:
        place = each.site.place
        with suppress(AletheiaError, ValueError):
            anchor = FactAnchor(place.path, place.name, spelling=each.fact.spelling())
            if parse(str(anchor)) == anchor:
                anchors[each] = anchor.as_it_holds(symbols)
    return anchors


def _is_covered(findings: Findings, pins: list[Pin]) -> bool:
    """Tell whether each word names a subject, is accounted for by a fact, or only frames one."""
    if findings.contradictions or {pin.site.area for pin in pins} != set(findings.areas):
        return False
    for each in pins:
        twins = [site for site in each.site.area.sites if site.fact.shows(each.fact)]
        if each.site.gives_a_value and len(twins) > 1:
            return False  # one could change while the other went on showing the fact
    places = [area.place for area in findings.areas]
    places += [Place(place.path, owner_of(place.name)) for place in places]
    pinned = {word for each in pins for word in each.words}
    return all(
        word in pinned or word.prose in _FRAMING or any(is_named_by(word, each) for each in places)
        for word in findings.words
    )


def _quotes(symbols: Symbols, findings: Findings) -> list[Quote]:
    spans: dict[str, list[tuple[int, int]]] = {}
    for area in findings.areas:
        own = [(area.start, area.end)] if area.name else _named_settings(findings, area)
        spans.setdefault(area.file.path, []).extend(own)
    claim = findings.claim
    return [quote for path in spans for quote in quotes_of(symbols, path, spans[path], claim)]


def _named_settings(findings: Findings, area: Area) -> list[tuple[int, int]]:
    """Return the lines of a file of settings that have most of the claim's words."""
    said = {squeezed(word.text) for word in findings.words if is_content(word)} - {""}
    lines = map(squeezed, area.file.lines)
    counts = {number: sum(text in line for text in said) for number, line in enumerate(lines, 1)}
    best = sorted(filter(counts.__getitem__, counts), key=lambda number: -counts[number])
    return [(number, number) for number in best[:_MOST_SETTINGS]]
