"""The manifest's key behind each version and dependency that a statement names."""

from __future__ import annotations

import re

from aletheia.anchors.kinds.fact import FactAnchor
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.patterns import escape
from aletheia.anchors.pin import pin
from aletheia.code.declaration import Declaration
from aletheia.instructions.audit.sentences import has_phrase
from aletheia.instructions.audit.versions import StatedVersion, stated_versions
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_sample
from aletheia.instructions.importing.evidence.support import Support
from aletheia.instructions.importing.statement import Statement
from aletheia.instructions.importing.wording import parts_of
from aletheia.instructions.manifests.catalogue import plain_name
from aletheia.instructions.manifests.offers import DEPENDENCY, REQUIRED, Offer
from aletheia.instructions.manifests.versions import ranges_of
from aletheia.repo.paths import folder_of

_PACKAGE = re.compile(r"(?<![\w/.@-])@?[A-Za-z][\w./-]*\w")


def package_supports(statement: Statement, today: WorkTreeIndex) -> list[Support]:
    """Return the support for each stated version, and each package that is named as one."""
    home = statement.origin.home
    supports = []
    text = statement.text
    for version in stated_versions(statement.origin, today):
        offer = _own([offer for offer in version.offers if _states(offer, version)], home)
        written = re.search(_pattern_for(version), text)
        if offer and written and (support := _version_support(written[0], offer, today)):
            supports.append(support)
            text = text.replace(written[0], " ")
    for written_name in _named_as_packages(statement, text):
        offers = today.catalogue.packages_called(written_name)
        exact = [offer for offer in offers if _is_called(offer, written_name)]
        offer = _own(exact, home)
        if offer and (support := _presence_support(written_name, offer, today)):
            supports.append(support)
    return supports


def is_in_a_stack(statement: Statement) -> bool:
    return any(has_phrase(part, "heads a stack") for part in statement.context)


def _states(offer: Offer, version: StatedVersion) -> bool:
    """Return whether the manifest has this very version, and does not merely admit it."""
    ranges = ranges_of(offer)
    stated = version.release
    if len(ranges) != 1 or (version.is_floor and offer.kind not in (REQUIRED, DEPENDENCY)):
        return False
    return bool(ranges[0].lowest) and (*ranges[0].lowest, 0, 0)[: len(stated)] == stated


def _pattern_for(version: StatedVersion) -> str:
    """Return a pattern for the version's words, whose emphasis the statement has lost."""
    pieces = re.findall(r"[^\s*`|]+", version.match[0])
    return r"[\s`:-]*".join(map(re.escape, pieces))


def _named_as_packages(statement: Statement, text: str) -> list[str]:
    """Return the words that are set off as names, where the talk is of what the project uses."""
    is_listed = is_in_a_stack(statement)
    if statement.origin.is_code or not (is_listed or has_phrase(text, "uses")):
        return []
    labels = parts_of(text) if is_listed else []
    names = []
    for match in _PACKAGE.finditer(text):
        word = match[0]
        is_capitalised = not word.islower() and match.start() > 0
        if word in labels or is_capitalised or f"`{word}`" in text or "-" in word:
            names.append(word)
    return names


def _is_called(offer: Offer, written: str) -> bool:
    spellings = (plain_name(offer.name), plain_name(offer.name).removesuffix("css"))
    return offer.kind == DEPENDENCY and plain_name(written) in spellings


def _own(offers: list[Offer], home: str) -> Offer | None:
    """Return the offer in the document's own folder, or else that of the only manifest."""
    offers = [offer for offer in offers if not is_sample(offer.file)]
    for folder in (home, ""):
        for offer in offers:
            if folder_of(offer.file) == folder:
                return offer
    return offers[0] if len({offer.file for offer in offers}) == 1 else None


def _declaration(offer: Offer, today: WorkTreeIndex) -> Declaration | None:
    keys = [offer.key] if offer.key else [offer.name, f"require.{offer.name}"]
    return next((each for key in keys for each in today.symbols.declared(offer.file, key)), None)


def _presence_support(written: str, offer: Offer, today: WorkTreeIndex) -> Support | None:
    declaration = _declaration(offer, today)
    if declaration is None:
        return None
    place = f"{offer.file}::{declaration.name}"
    if declaration.name.lower().endswith(offer.name.lower()):
        return Support(written, (f"symbol:{place}",), offer.name)
    in_a_list = rf"""["']{escape(offer.name)}[^\w.-]"""
    return Support(written, (f"within:{place}::{in_a_list}",), offer.name)


def _version_support(written: str, offer: Offer, today: WorkTreeIndex) -> Support | None:
    """Pin the version to its key. Where it has none of its own, a pattern has to hold it."""
    number = re.findall(r"\d+(?:\.\d+)*", written)[-1]
    declaration = _declaration(offer, today)
    if declaration is None:
        is_the_whole_file = today.source(offer.file).strip() == offer.value.encode()
        anchor = rf"contains:{offer.file}::^v?{escape(number)}\b"
        return Support(written, (anchor,), offer.name) if is_the_whole_file else None
    place = f"{offer.file}::{declaration.name}"
    if offer.kind == DEPENDENCY and not declaration.name.lower().endswith(offer.name.lower()):
        in_a_list = rf"""["']{escape(offer.name)}(?:\[.*\])? *[=~>]=* *{escape(number)}\b"""
        return Support(written, (f"within:{place}::{in_a_list}",), offer.name)
    key = Symbol(offer.file, declaration.name)
    pinning = pin(today.symbols, f"The version is {number}", [key])
    facts = [str(anchor) for anchor in pinning.anchors if isinstance(anchor, FactAnchor)]
    if facts and not pinning.doubts:
        return Support(written, (f"symbol:{place}", *facts), offer.name)
    as_a_whole = rf"[^\d.]{escape(number)}\b"
    return Support(written, (f"within:{place}::{as_a_whole}",), offer.name)
