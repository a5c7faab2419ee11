"""Paths that the work tree lacks, where the document leaves no doubt that they should be there."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from aletheia.code.languages import has_code_ending
from aletheia.instructions.audit.grounding import Grounding
from aletheia.instructions.audit.losses import report_of
from aletheia.instructions.audit.references import FENCE, LINK, PROSE, WHOLE_SPAN, Reference
from aletheia.instructions.audit.reports import PATH, StaleReference
from aletheia.instructions.audit.sentences import WORDS, has_phrase, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.audit.written_paths import (
    ending_of,
    has_usual_ending,
    possible_places,
    written_path,
)
from aletheia.instructions.document import Passage
from aletheia.repo.paths import base_name, folder_of

_LEAST_DRAWN = 3  # entries of a drawn tree that must be there before the others count as missing


def missing_paths(
    references: list[Reference], today: WorkTreeIndex, grounding: Grounding
) -> Iterator[StaleReference]:
    """Yield a report for each path that is not there, whether or not history had it."""
    drawings: dict[Passage, list[Reference]] = defaultdict(list)
    for reference in references:
        if reference.is_drawn:
            drawings[reference.sentence.passage].append(reference)
        elif reference.is_firm and (path := _missing_path(reference, today, grounding)):
            yield report_missing(reference, path, today)
    for entries in drawings.values():
        yield from _missing_from_drawing(entries, today)


def report_missing(reference: Reference, path: str, today: WorkTreeIndex) -> StaleReference:
    """Return the report on a path that is not there, with its namesake if it has just one."""
    namesakes = [file for file in today.files if base_name(file) == base_name(path)]
    hint = f"; there is {namesakes[0]}" if len(namesakes) == 1 else ""
    return report_of(reference, PATH, path, f"does not exist{hint}")


def _missing_path(reference: Reference, today: WorkTreeIndex, grounding: Grounding) -> str | None:
    written = written_path(reference)
    if not written or reference.style in (FENCE, WHOLE_SPAN) or written.startswith("/"):
        return None
    if not (has_usual_ending(written) or written.endswith("/")) or is_placeholder(written):
        return None
    places = possible_places(reference, written)
    if not places or any(map(today.has, places)) or today.has_ending(ending_of(written)):
        return None
    path = _place_meant(reference, written, places, today)
    if not path or not grounding.holds_for(reference.sentence):
        return None
    return None if today.may_be_made(path, written) else path


def _place_meant(
    reference: Reference, written: str, places: list[str], today: WorkTreeIndex
) -> str | None:
    """Return the one of `places` that is meant, unless the path may not be this project's."""
    if reference.style == LINK or _is_an_import(reference):
        leaves_project = written.startswith("../") and posixpath.dirname(reference.file) == ""
        return None if leaves_project else places[0]
    near = [place for place in places if folder_of(place) and today.has(folder_of(place))]
    if written.startswith("..") or not _is_the_projects(reference, written, bool(near), today):
        return None
    return near[0] if near else places[-1]


def _is_an_import(reference: Reference) -> bool:
    imports = reference.sentence.document.imports
    is_listed = any(f"@{imported.text}" == reference.text for imported in imports)
    return is_listed and reference.text.endswith(".md")


def _is_the_projects(
    reference: Reference, written: str, has_folder: bool, today: WorkTreeIndex
) -> bool:
    """Return whether a path's form shows that it is this project's, and no pattern or package."""
    if reference.style != PROSE and not reference.fills_its_span:
        return False
    short = ending_of(written)
    if "/" in short:
        first_folder = short.partition("/")[0]
        if reference.style == PROSE or written.endswith("/"):
            return has_folder
        return has_folder or (today.has(first_folder) and not first_folder.startswith("."))
    if written.endswith("/"):
        is_called_a_folder = reference.after.startswith(("` directory", "` folder"))
        return is_called_a_folder and not written.startswith(".")
    if written in WORDS["usual files"] or written.startswith("."):
        return False
    stem, ending = posixpath.splitext(written)
    if ending == ".md":
        is_referred_to = has_phrase(" ".join(reference.lead.split()[-2:]), "refers")
        return is_referred_to and reference.style != PROSE
    has_several_words = re.search(r"[a-z][A-Z]|[a-z][_-][a-z]", stem) is not None
    is_its_kind = has_code_ending(written) and any(file.endswith(ending) for file in today.files)
    return has_several_words and is_its_kind and not today.mentioning(stem)


def _missing_from_drawing(
    entries: list[Reference], today: WorkTreeIndex
) -> Iterator[StaleReference]:
    """Yield the missing entries of a drawn tree, if most of the others are where it puts them."""
    places = {entry: possible_places(entry, entry.text) for entry in entries}
    present = [entry for entry in entries if any(map(today.has, places[entry]))]
    if len(present) < max(_LEAST_DRAWN, len(entries) / 2):
        return
    folders_in_use = {
        (entry.folder, folder_of(place))
        for entry in present
        for place in places[entry]
        if today.has(place)
    }
    for entry in entries:
        is_whole = not entry.after.strip() or entry.after.startswith((" ", "\t"))
        if entry in present or not is_whole or not entry.is_firm:
            continue
        for place in places[entry]:
            is_beside_others = (entry.folder, folder_of(place)) in folders_in_use
            if is_beside_others and not is_placeholder(entry.text):
                if not today.may_be_made(place, entry.text):
                    yield report_missing(entry, place, today)
                break
