"""Packages that a document lists as the project's, and that it neither declares nor uses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from aletheia.code.languages import has_code_ending
from aletheia.documents.document import ITEM, ROW
from aletheia.instructions.audit.losses import LossHistory
from aletheia.instructions.audit.reports import DEPENDENCY, StaleReference
from aletheia.instructions.audit.sentences import Sentence, has_phrase, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, line_around
from aletheia.instructions.audit.written_paths import has_usual_ending
from aletheia.instructions.manifests import entries
from aletheia.instructions.manifests.catalogue import plain_name
from aletheia.repo.paths import base_name
from aletheia.repo.roles import is_generated

_PACKAGE = r"@?[A-Za-z][\w./-]*\w"
_OPENS_AN_ITEM = re.compile(rf"[|*`\s]*({_PACKAGE})[*`]*(?=\s*$|\s*[:(|>=~^—–]|\s+-\s|\s+v?\d)")
_IN_BACKTICKS = re.compile(rf"`({_PACKAGE})(?:[>=~^@][\d=.]+)?`")
_CAPITALISED = re.compile(r"(?<![\w`./-])([A-Z][A-Za-z]{2,}(?:\.js)?)(?![\w`/-]|\.\w)")
_IMPORTS = re.compile(rb"(?:import|from|require|use|extern)\b")
_LEAST_DECLARED = 2  # of a list's names, before the others count as missing


class _Mention(NamedTuple):
    sentence: Sentence
    line: int
    name: str
    is_listed: bool  # as a package of a stack, and not just a word that may name one


def stale_dependencies(
    sentences: list[Sentence], today: WorkTreeIndex, history: LossHistory
) -> Iterator[StaleReference]:
    """Yield a report for each package that was dropped, or is missing from a list of real ones."""
    catalogue = today.catalogue
    loss_of = cache(partial(_loss, history=history))
    for _, section in groupby(sentences, key=lambda each: (each.file, each.passage.headings)):
        mentions = [mention for sentence in section for mention in _mentions_in(sentence)]
        listed = {mention.name for mention in mentions if mention.is_listed}
        declared = [name for name in listed if catalogue.packages_called(name)]
        is_a_real_list = len(declared) >= max(_LEAST_DECLARED, len(listed) / 3)
        for mention in mentions:
            name = mention.name
            if catalogue.packages_called(name) or has_usual_ending(name.removesuffix(".js")):
                continue
            if is_placeholder(name) or today.has_ending(name):
                continue
            if loss := loss_of(name):
                reason = f"({loss[0].file}) {loss[1]}"
            elif _is_sure(mention, is_a_real_list, today):
                reason = "is in no manifest, and nothing imports it"
            else:
                continue
            if _is_in_use(mention, today):
                continue
            cause = f"package {plain_name(name)}"
            yield StaleReference(
                mention.sentence.file, mention.line, name, reason, DEPENDENCY, cause
            )


def _mentions_in(sentence: Sentence) -> Iterator[_Mention]:
    if not sentence.is_set_in_this_project or has_phrase(sentence.prose, "qualifies"):
        return
    text = sentence.text
    is_in_a_stack = any(has_phrase(above, "heads a stack") for above in sentence.context[-3:])
    speaks_of_use = has_phrase(sentence.prose, "uses") or has_phrase(
        sentence.prose, "heads a stack"
    )
    matches: dict[int, tuple[re.Match[str], bool]] = {}
    if sentence.is_code:
        if sentence.passage.language in ("bash", "sh") and sentence.prose:
            comment = _CAPITALISED.finditer(text, text.rfind(sentence.prose))
            matches |= {each.start(1): (each, False) for each in comment}
    else:
        if is_in_a_stack or speaks_of_use:
            matches |= {each.start(1): (each, False) for each in _CAPITALISED.finditer(text)}
            matches |= {
                each.start(1): (each, is_in_a_stack) for each in _IN_BACKTICKS.finditer(text)
            }
        opens_an_item = sentence.start == 0 and sentence.passage.kind in (ITEM, ROW)
        if is_in_a_stack and opens_an_item and (opening := _OPENS_AN_ITEM.match(text)):
            matches[opening.start(1)] = (opening, opening[1].islower())
    for start, (match, is_listed) in matches.items():
        yield _Mention(sentence, sentence.line_at(start), match[1], is_listed)


def _loss(name: str, history: LossHistory) -> tuple[entries.ManifestEntry, str] | None:
    sought = plain_name(name)

    def was_it(entry: entries.ManifestEntry) -> bool:
        spellings = (plain_name(entry.name), plain_name(base_name(entry.name)))
        return entry.kind == entries.DEPENDENCY and sought in spellings

    return history.last_entry(name.removesuffix(".js"), was_it)


def _is_sure(mention: _Mention, is_a_real_list: bool, today: WorkTreeIndex) -> bool:
    """Return whether a name that history never declared is still surely meant as a package."""
    name = mention.name
    if not name.islower() or "_" in name or not mention.sentence.is_firm:
        return False
    if "/" in name and not name.startswith(("@", "github.com/")):
        return False
    if "." in name.rpartition("/")[2]:
        return False
    called_so = (
        rf"(?i)depends on `{re.escape(name)}`|`{re.escape(name)}` (?:library|crate|dependency)"
    )
    if re.search(called_so, mention.sentence.text):
        return any(entry.kind == entries.DEPENDENCY for entry in today.catalogue.entries)
    return mention.is_listed and is_a_real_list


def _is_in_use(mention: _Mention, today: WorkTreeIndex) -> bool:
    """Return whether the project may use it undeclared: as an import, a program or a service."""
    name = mention.name.removesuffix(".js")
    spellings = {name, name.lower(), name.lower().replace("-", "_"), name.lower().replace("-", ".")}
    for spelling in sorted(spellings):
        for path in today.mentioning(spelling):
            if is_generated(path) or base_name(path) == "go.sum":
                continue
            is_plain_use = (
                not mention.is_listed or not has_code_ending(path) or path.endswith(".sh")
            )
            if is_plain_use and spelling.isalnum():
                return True
            source, word = today.source(path), spelling.encode()
            if word in source and (is_plain_use or _imports(source, word)):
                return True
    return False


def _imports(source: bytes, package: bytes) -> bool:
    """Return whether code imports the package, or has a string or a path that starts with it."""
    for match in re.finditer(re.escape(package) + rb"(?![A-Za-z0-9])", source):
        line = line_around(source, match.start())
        is_quoted = source[match.start() - 1 : match.start()] in (b'"', b"'", b"/")
        if is_quoted or b"::" in line or _IMPORTS.match(line.lstrip()):
            return True
    return False
