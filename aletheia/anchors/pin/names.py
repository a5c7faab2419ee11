"""Finding the names that a claim states or denies: what the code calls, raises, extends or uses."""

from __future__ import annotations

from aletheia.anchors.fact.search import lines_using
from aletheia.anchors.pin.findings import Findings, Pin, quoted
from aletheia.anchors.pin.scope import Area, Site, squeezed
from aletheia.anchors.pin.vocabulary import WORDS
from aletheia.claims import grammar, sentence
from aletheia.claims.words import NAME, PLAIN, Word
from aletheia.code.declaration import leaf_of
from aletheia.code.facts import Fact, kind_of
from aletheia.text.display import listed
from aletheia.text.terms import identifier_parts

# For each role, the verbs that show it, best first.
_VERBS = {
    grammar.CALL: ("calls",),
    grammar.RAISE: ("raises", "returns"),
    grammar.BASE: ("extends", "passes"),
    grammar.RETURN: ("returns", "raises"),
    grammar.CATCH: ("catches",),
}
_INFINITIVES = {grammar.CALL: "call", grammar.RAISE: "raise", grammar.BASE: "extend"}
_MOST_SHOWN = 4


def examine_names(findings: Findings) -> None:
    for word in findings.words:
        is_subject = word in findings.named and not (word.role and len(findings.scope.areas) > 1)
        if word.kind not in (NAME, PLAIN) or not word.parts or is_subject:
            continue
        if findings.is_settled(word):
            continue
        if word.negated:
            _examine_denied(findings, word)
        elif word.role in _VERBS and (word.firm or word.kind == NAME or word.role == grammar.CALL):
            _examine_related(findings, word)
        elif word.looks_like_code:
            _examine_used(findings, word)
        elif sentence.is_content(word):
            _examine_ordinary(findings, word)


def _examine_related(findings: Findings, word: Word) -> None:
    """Each subject that the claim names must have it; of the others, any one will do."""
    subjects = findings.subjects_of(word)
    shown = {area: _showing(area, word) for area in findings.scope.areas}
    having = [area for area in subjects if shown[area]]
    if not having:
        others = [area for area in shown if shown[area]]
        having = sorted(others, key=lambda area: not shown[area][0][0].is_cited)[:1]
    for area in having:
        findings.pin(*shown[area][0], word)
    if having:
        return
    if _is_lacking(findings, word):
        area = (subjects or findings.scope.areas)[0]
        findings.contradict(word, _what_it_does(area, word), area)
    elif word.looks_like_code:
        _examine_used(findings, word)


def _showing(area: Area, word: Word) -> list[tuple[Site, Fact]]:
    """Return the sites that show the word in its role, the cited first, each with its fact."""
    for verb in _VERBS[word.role]:
        sites = [site for site in area.sites if site.fact.verb == verb]
        if verb == "passes":
            sites = [site for site in sites if site.fact.target == "derive"]
        if verb == "calls":
            sites += [site for site in area.sites if site.fact.verb == "decorated"]
        showing = [(site, fact) for site in sites if (fact := _fact_naming(site, word))]
        if showing:
            return sorted(showing, key=lambda pair: not pair[0].is_cited)
    return []


def _fact_naming(site: Site, word: Word) -> Fact | None:
    """Return the site's fact with as much of its name as the claim states, if it has that name."""
    fact = site.fact
    is_a_value = fact.verb in ("returns", "passes")
    name = fact.value if is_a_value else fact.name
    if is_a_value and kind_of(name) != "name":
        return None
    own = name.split(".")
    said = [part for part in word.parts if part not in ("self", "this")] or word.parts
    if own[-1].lstrip("#").rstrip("!") != said[-1].rstrip("!"):
        return None
    if own[-len(said) : -1] == said[:-1]:
        name = ".".join(own[-len(said) :])
    elif said[-2][:1].isupper() or site.area.file.is_bound(own[0], fact) or own[0] == "self":
        name = own[-1]  # the claim names the type, and the code an instance of it
    elif len(own) > 1:
        return None
    if is_a_value:
        return Fact(fact.verb, value=fact.value, target=fact.target)
    return Fact(fact.verb, name)


def _is_lacking(findings: Findings, word: Word) -> bool:
    """Tell whether the code surely does not do what the claim says with the word."""
    scope = findings.scope
    if word.role not in _INFINITIVES or word.supposed or not word.firm:
        return _is_replaced(findings, word)
    if not all(area.file.has_grammar and area.kind in ("function", "type") for area in scope.areas):
        return _is_replaced(findings, word)
    if word.kind == PLAIN and word.role != grammar.CALL:
        return False  # errors and types are not named in lower case
    if (word.passive and not findings.subjects_of(word)) or _is_done_by_a_user(findings, word):
        return False
    is_cited = any(area.cited for area in scope.areas)
    if word.role == grammar.RAISE and not any(site.fact.verb == "raises" for site in scope.sites):
        # What it calls may raise it.
        return not scope.file_has(word.parts[-1])
    if word.role == grammar.CALL and len(word.parts) > 1 and word.parts[-2].islower():
        return not scope.has(word.text)
    return not (is_cited or word.role == grammar.RAISE) or not scope.has(word.parts[-1])


def _is_done_by_a_user(findings: Findings, word: Word) -> bool:
    """Tell whether it is as in "calling X twice fails" or "call X first", with no subject."""
    clause = [other for other in findings.words if other.clause == word.clause]
    opener = next((other for other in clause if sentence.is_content(other)), word)
    return opener.prose in ("call", "calling", "invoke", "invoking")


def _what_it_does(area: Area, word: Word) -> str:
    if word.role not in _INFINITIVES:
        return "does not have it"
    verb = _VERBS[word.role][0]
    sites = [site for site in area.sites if site.fact.verb == verb]
    sites = [site for site in sites if site.is_cited] or sites
    names = list(dict.fromkeys(leaf_of(site.fact.name) for site in sites))
    lacking = f"does not {_INFINITIVES[word.role]} it"
    return f"{lacking}; it {verb} {listed(names, _MOST_SHOWN)}" if names else lacking


def _examine_used(findings: Findings, word: Word) -> None:
    """Pin a name that is spelled as code is, whatever the code does with it."""
    scope, name = findings.scope, word.parts[-1]
    if any(pin.site and name in pin.site.names for pin in findings.pins):
        return  # it says which value is meant
    for area in scope.areas:
        if name in area.name.split(".") or not area.file.has_grammar:
            continue
        lines = lines_using(scope.symbols, area.place, name)
        in_view = area.cited or area.spans
        if any(start <= line <= end for line in lines for start, end in in_view):
            decorators = (site for site in area.sites if site.fact.verb == "decorated")
            site = next((site for site in decorators if leaf_of(site.fact.name) == name), None)
            fact = Fact("decorated", name) if site else Fact("uses", value=name)
            findings.pins.append(Pin(area, fact, (word,), site))
            return
    if _is_replaced(findings, word):
        sibling = _sibling(findings, word)
        has = f"has {sibling.shown}" if sibling else "does not have it"
        findings.contradict(word, has, sibling or scope.areas[0])


def _is_replaced(findings: Findings, word: Word) -> bool:
    """Tell whether a name that the code should have is not there."""
    scope, name = findings.scope, word.parts[-1]
    if word.supposed or not word.looks_like_code or scope.has(name):
        return False
    first = next(filter(sentence.is_content, findings.words))
    if word is first or not all(area.file.has_grammar for area in scope.areas):
        return False
    is_a_means = word.role == grammar.USE or findings.before(word) in WORDS["before a tool"]
    return is_a_means or _sibling(findings, word) is not None


def _sibling(findings: Findings, word: Word) -> Site | None:
    """Return a cited name that is built like the word, as `item_dropped` is like `item_error`."""
    said = [part.lower() for part in identifier_parts(word.parts[-1])]
    stated = squeezed(findings.claim)
    for site in findings.scope.sites if len(said) > 1 else []:
        if site.fact.verb in ("calls", "uses", "raises") and site.is_cited:
            name = leaf_of(site.fact.name or site.fact.value)
            own = [part.lower() for part in identifier_parts(name)]
            is_alike = len(own) > 1 and (own[0] == said[0] or own[-1] == said[-1])
            same_case = name[:1].isupper() == word.parts[-1][:1].isupper()
            if is_alike and same_case and squeezed(name) not in stated:
                return site
    return None


def _examine_ordinary(findings: Findings, word: Word) -> None:
    """An ordinary word is pinned only in a telling place: as a modifier, or as the tool in use."""
    before = findings.before(word)
    for site in findings.scope.sites:
        fact = site.fact
        if fact.verb in ("is", "decorated") and leaf_of(fact.name) == word.text:
            is_predicate = fact.verb == "decorated" or before == "is"
            if is_predicate and site.area.file.holder(fact) == site.holder:
                findings.pin(site, Fact(fact.verb, word.text), word)
                return
        if before in WORDS["before a tool"] and fact.verb == "calls":
            head, dot, _ = fact.name.partition(".")
            if head == word.text and not site.area.file.is_bound(head, fact):
                findings.pin(site, Fact("uses", value=head) if dot else Fact("calls", head), word)
                return


def _examine_denied(findings: Findings, word: Word) -> None:
    """Pin that something is never called or raised, or contradict a denial of what is there."""
    if findings.is_conditional or _is_qualified(findings, word):
        return
    subjects = findings.subjects_of(word) or findings.scope.areas
    if word.role in (grammar.CALL, grammar.RAISE) and (word.firm or word.kind == NAME):
        for area in subjects:
            if showing := _showing(area, word):
                site = showing[0][0]
                findings.contradict(word, f"has {site.shown}", site, f"no {quoted(word)}")
            elif area.kind in ("function", "type") and area.file.has_grammar:
                denial = Fact(_VERBS[word.role][0], ".".join(word.parts), denied=True)
                findings.pins.append(Pin(area, denial, (word,)))
    elif word.kind == NAME and _denies_having(findings, word):
        for site in findings.scope.sites:
            names = (leaf_of(site.fact.name), leaf_of(site.fact.value))
            if squeezed(word.parts[-1]) in map(squeezed, names) and site.area in subjects:
                findings.contradict(word, f"has {site.shown}", site, f"no {quoted(word)}")
                return


def _is_qualified(findings: Findings, word: Word) -> bool:
    """Tell whether the denial holds only in some case, as in "never calls X for a redirect"."""
    later = findings.words[findings.words.index(word) + 1 :]
    rest = [other for other in later if other.clause == word.clause]
    qualifiers = (
        "for",
        "on",
        "with",
        "before",
        "after",
        "while",
        "twice",
        "again",
        "in",
        "directly",
    )
    return any(other.written in qualifiers for other in rest) or findings.after(word) in qualifiers


def _denies_having(findings: Findings, word: Word) -> bool:
    """Tell whether it is as in "has no X" or "does not check X"."""
    clause = [other for other in findings.words if other.clause == word.clause]
    earlier = clause[: clause.index(word)]
    denied = [other for other in earlier if other.negated and sentence.is_content(other)]
    negations = [other.prose for other in earlier if other.prose in ("no", "not", "never")]
    if (
        not negations
        or findings.before(word) == "of"
        or any(other.kind == NAME for other in denied)
    ):
        return False
    return negations[-1] == "no" or (bool(denied) and denied[0].prose in WORDS["having"])
