"""Holding the names in a claim against its code: what is called, raised, extended or listed."""

from collections.abc import Iterator

from aletheia.anchors.pin.scope import WORDS, Findings, Pin, Site, squeezed
from aletheia.claims.words import NAME, PLAIN, Word, ends_clause, is_content, prose_at
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import Fact
from aletheia.text.display import listed
from aletheia.text.terms import identifier_parts

_VERBS = {word: verb for verb in ("calls", "raises", "extends", "returns") for word in WORDS[verb]}
_FEWEST_LISTED = 3


def verb_for(words: list[Word], at: int) -> str:
    """Return the fact's verb for the `flush` of "calls flush" or "flush is called by"."""
    if (prose_at(words, at + 1), prose_at(words, at + 3)) == ("is", "by"):
        return _VERBS.get(prose_at(words, at + 2), "")
    before = at - 2 if prose_at(words, at - 1) in ("a", "an", "the", "of", "from") else at - 1
    return _VERBS.get(prose_at(words, before), "")


def examine_names(findings: Findings) -> None:
    """Pin what the claim says is called, raised, extended or returned, or find what replaced it."""
    words = findings.words
    for at, word in enumerate(words):
        if word.kind not in (NAME, PLAIN) or word.negated or word.supposed or not word.parts:
            continue
        verb = verb_for(words, at)
        sites = [site for site in findings.sites if site.fact.verb == verb]
        name = ".".join(word.parts)
        fact = Fact(verb, value=name) if verb == "returns" else Fact(verb, name)
        if site := next((site for site in sites if site.fact.shows(fact)), None):
            said = [each for each in words[max(at - 2, 0) : at + 3] if each.prose in WORDS[verb]]
            findings.pins.append(Pin(site, fact, (*said, word)))
        elif findings.is_one_statement and (other := _in_its_place(findings, at)):
            findings.contradict(word, other.area, other.shown)


def _in_its_place(findings: Findings, at: int) -> Site | None:
    """Return the `addFirst` that stands for the claim's `addLast`, which the code has nowhere."""
    word = findings.words[at]
    said = identifier_parts(word.parts[-1])
    before = prose_at(findings.words, at - 1)
    is_an_object = verb_for(findings.words, at) or before in ("with", "uses", "is", "the")
    if not (is_an_object and word.looks_like_code) or findings.code_has(word.parts[-1]):
        return None
    for site in findings.sites:
        if site.fact.verb not in ("calls", "uses", "raises"):
            continue
        name = site.fact.name or site.fact.value
        own = identifier_parts(leaf_of(name))
        if len(own) < 2 or len(said) < 2 or squeezed(leaf_of(name)) in squeezed(findings.claim):
            continue
        has_its_owner = len(word.parts) > 1 and name.split(".")[-2:-1] == word.parts[-2:-1]
        if has_its_owner or own[0] == said[0] or own[-1] == said[-1]:
            return site
    return None


def examine_lists(findings: Findings) -> None:
    """Contradict the one item of "A, B and C" that the code lacks, where it has all the others."""
    if not findings.is_one_statement:
        return
    for items in _series_in(findings.words):
        absent = [item for item in items if not findings.code_has(item.parts[-1])]
        if len(absent) != 1 or any(item.negated or item.supposed for item in items):
            continue
        others = [item.text for item in items if item not in absent]
        is_listed = absent[0] is not items[0] and _are_members(findings, others)
        if absent[0].kind == PLAIN and not is_listed:
            continue  # it may only lead up to the list, or be another word for what the code has
        findings.contradict(absent[0], findings.areas[0], f"only {listed(others)} of those")


def _are_members(findings: Findings, texts: list[str]) -> bool:
    """Tell whether the code has each text as a key or as a member of a list."""
    members = {squeezed(site.value) for site in findings.sites if site.fact.verb == "includes"}
    return members.issuperset(map(squeezed, texts))


def _series_in(words: list[Word]) -> Iterator[list[Word]]:
    """Yield each series of single words, such as "GET, HEAD and POST"."""
    for end, word in enumerate(words[:-1]):
        if word.prose not in ("and", "or") or end < _FEWEST_LISTED:
            continue
        at = end - 2 if prose_at(words, end - 1) == "," else end - 1
        items = [words[at], words[end + 1]]
        while at > 1 and prose_at(words, at - 1) == ",":
            at -= 2
            items.insert(0, words[at])
        is_a_word = [is_content(item) and bool(item.parts) for item in items]
        # An ordinary word after the last item may be the rest of it: "GET, HEAD and other verbs".
        is_closed = end + 2 == len(words) or ends_clause(words[end + 2]) or items[-1].kind != PLAIN
        if len(items) >= _FEWEST_LISTED and all(is_a_word) and is_closed:
            yield items
