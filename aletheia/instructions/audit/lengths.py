"""Stated lengths of files, and numbers of lines in them, that are far from today's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from aletheia.instructions.audit.counts import _DRIFT
from aletheia.instructions.audit.references import Reference
from aletheia.instructions.audit.reports import VALUE, StaleReference
from aletheia.instructions.audit.sentences import has_phrase
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.audit.written_paths import (
    ending_of,
    has_usual_ending,
    possible_places,
    written_path,
)

# The count stands apart from the words around it: in brackets, a cell or a clause of its own.
_LENGTH = re.compile(r"[(|,:#—–-] *((~ ?)?(\d[\d,]*\d)(\+)? (?:lines|LOC))\b(?= *(?:$|[)|,;.—–-]))")
_ROUND_DRIFT = 0.5


def stale_lengths(references: list[Reference], today: WorkTreeIndex) -> Iterator[StaleReference]:
    """Yield a report for each length that follows a file's name, and is far from today's."""
    for sentence, in_sentence in groupby(references, key=lambda reference: reference.sentence):
        if not re.search(r"\d (?:lines|LOC)", sentence.text):
            continue
        for reference in in_sentence:
            path = _file_meant(reference, today) if reference.is_firm else None
            if path and (lines := today.source(path).count(b"\n")):
                yield from _contradicted(reference, path, lines)


def _contradicted(reference: Reference, path: str, lines: int) -> Iterator[StaleReference]:
    length = _LENGTH.search(reference.after)
    if not length or has_phrase(reference.lead, "limits"):
        return
    names_something_else = re.search(r"\w\.[a-z]|\w\(|\w/| `", reference.after[: length.start()])
    written, about, digits, or_more = length.groups()
    stated = int(digits.replace(",", ""))
    if names_something_else or (or_more and lines >= stated):
        return
    drift = _ROUND_DRIFT if about or stated % 10 == 0 else _DRIFT
    if max(lines, stated) > (1 + drift) * min(lines, stated):
        reason = f"is not the length of {path}: {lines}"
        yield StaleReference(
            reference.file, reference.line, written, reason, VALUE, f"length of {path}"
        )


def _file_meant(reference: Reference, today: WorkTreeIndex) -> str | None:
    written = written_path(reference)
    if not written or not has_usual_ending(written):
        return None
    if "/" in written or reference.folder:
        for place in possible_places(reference, written):
            if today.has(place):
                return place
    namesakes = [file for file in today.files if f"/{file}".endswith("/" + ending_of(written))]
    return namesakes[0] if len(namesakes) == 1 else None
