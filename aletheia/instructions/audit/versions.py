"""Stated versions of languages, tools and dependencies that the manifests rule out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from aletheia.instructions.audit.losses import LossHistory
from aletheia.instructions.audit.reports import VERSION, StaleReference
from aletheia.instructions.audit.sentences import Sentence, has_phrase
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_sample
from aletheia.instructions.manifests.catalogue import plain_name
from aletheia.instructions.manifests.entries import (
    DEPENDENCY,
    PINNED,
    RELEASE,
    REQUIRED,
    ManifestEntry,
)
from aletheia.instructions.manifests.versions import ranges_of, release_of

_STATED = re.compile(
    r"""(?<![\w./@-]) (?P<name>@?[A-Za-z][\w./-]*?) [*`]*
        (?P<gap> [ ]version[*:]*[ ] | [*:]*[ ]\(? | [ ]*\|[ ]* | (?=[>=@^~]) ) [*`]*
        (?P<operator>>=|≥|==|@|\^|~=?)?[ ]? v?
        (?P<number>\d{1,4}(?:\.\d{1,4}){0,2}) (?:\.[x*])?
        (?P<plus>\+|[*`]*[ ](?:or|and)[ ](?:later|higher|newer|above|up))?
        (?![\w%/–-]|\.\w)""",
    re.VERBOSE,
)
_OWN = re.compile(
    r"(?i)^\W*((?:current|latest|project|package) )?(?:version|release|status)(?: is)?[*:|` ]+"
    r"(v?(\d+\.\d+\.\d+))(?![\w+-]|\.\w)"
)
_OTHER_NAMES = {"golang": "go", "nodejs": "node", "rustc": "rust", "msrv": "rust"}


def stale_versions(sentence: Sentence, today: WorkTreeIndex) -> Iterator[StaleReference]:
    """Yield a report for each version in a sentence that no manifest admits."""
    for match in () if sentence.is_code else _STATED.finditer(sentence.text):
        if not sentence.is_set_in_this_project or has_phrase(sentence.prose, "dates"):
            return
        is_floor = bool(match["plus"]) or match["operator"] in (">=", "≥")
        entries = _declaring(match, is_floor, today)
        if not entries or not _is_a_version(match, sentence, entries[0]):
            continue
        stated = release_of(match["number"])
        ranges = [each for entry in entries for each in ranges_of(entry)]
        if any(each.admits(stated) or (is_floor and each.lowest <= stated) for each in ranges):
            continue
        entry = entries[0]
        written = " ".join(re.sub(r"[*`|(:]", " ", match[0]).split())
        reason = f"is not what {entry.file} has: {entry.name} {entry.value}"
        line, cause = sentence.line_at(match.start()), f"version of {entry.name}"
        yield StaleReference(sentence.file, line, written, reason, VERSION, cause)


def stale_release(
    sentence: Sentence, today: WorkTreeIndex, history: LossHistory
) -> Iterator[StaleReference]:
    """Yield a report if the version given as the project's own is one that it has left behind."""
    match = _OWN.match(sentence.text)
    if not match or sentence.is_code or not sentence.is_set_in_this_project:
        return
    is_called_current, written, number = match.groups()
    releases = [entry for entry in today.catalogue.entries if entry.kind == RELEASE]
    may_be_the_documents = number.endswith(".0.0") and not is_called_current
    if may_be_the_documents or any(entry.value == number for entry in releases):
        return
    former = history.last_entry(number, lambda old: (old.kind, old.value) == (RELEASE, number))
    for entry in releases:
        if former and entry.file == former[0].file:
            reason, cause = f"is not the version in {entry.file}: {entry.value}", "own version"
            yield StaleReference(sentence.file, sentence.line, written, reason, VERSION, cause)


def _declaring(match: re.Match[str], is_floor: bool, today: WorkTreeIndex) -> list[ManifestEntry]:
    """Return the entries that a stated version can be held against."""
    name = plain_name(match["name"])
    name = _OTHER_NAMES.get(name, name)
    tools = [each for each in today.catalogue.entries if each.kind in (REQUIRED, PINNED)]
    if tools := [each for each in tools if each.name == name and not is_sample(each.file)]:
        # That developers use a newer version does not rule out an older one.
        return [each for each in tools if each.kind == REQUIRED or not is_floor]
    if match["plus"] or name in ("node", "go", "python", "rust", "bun"):
        return []  # "React 18+" stays true with 19, and @types/node is not Node
    packages = today.catalogue.packages_called(match["name"])
    if any(package.kind != DEPENDENCY for package in packages):
        return []
    return [package for package in packages if name in _exact_names(package)]


def _exact_names(package: ManifestEntry) -> set[str]:
    return {plain_name(package.name), plain_name(package.name).removesuffix("css")}


def _is_a_version(match: re.Match[str], sentence: Sentence, entry: ManifestEntry) -> bool:
    """Return whether the number is a version of the package, and no count or a protocol's."""
    is_marked = bool(match["operator"]) or "v" + match["number"] in match[0]
    if is_marked or (entry.kind != DEPENDENCY and "." in match["number"]):
        return True
    is_in_a_stack = any(
        has_phrase(text, "heads versions") for text in (sentence.prose, *sentence.context)
    )
    return is_in_a_stack and (match["name"][0].isupper() or "." in match["number"])
