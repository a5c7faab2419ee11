"""Globs that fit no file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from aletheia.errors import AletheiaError
from aletheia.instructions.audit.grounding import Grounding
from aletheia.instructions.audit.reports import GLOB, StaleReference
from aletheia.instructions.audit.sentences import Sentence, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.document import Document
from aletheia.repo.globs import choices, fixed_folder, select

_GLOB_IN_A_FOLDER = re.compile(r"(?:\./)?([\w-]+)/[\w./{},-]*\*[\w./*{},-]*")
_PLAIN_GLOB = re.compile(r"(?:[\w./*{}\[\],@-]|(?<![^/])\([\w.-]+\))+")
_BRACES = re.compile(r"\{.*\}")


def idle_scopes(document: Document, today: WorkTreeIndex) -> Iterator[StaleReference]:
    """Yield the globs of a rule that can never apply, or that lead into a folder that is gone."""
    globs = [glob for glob in document.globs if _PLAIN_GLOB.fullmatch(glob.text)]
    idle = [glob for glob in globs if not _fits_anything(glob.text, today)]
    for glob in idle:
        folder = fixed_folder("/" + glob.text.removeprefix("./").rpartition("/")[0])
        has_lost_its_folder = bool(folder) and not today.has_ending(folder)
        is_useless = len(idle) == len(document.globs) or has_lost_its_folder
        if is_useless and not today.is_ignored(glob.text.replace("*", "x")):
            yield StaleReference(
                document.path, glob.line, glob.text, "fits no file", GLOB, glob.text
            )


def idle_globs(
    sentence: Sentence, today: WorkTreeIndex, grounding: Grounding
) -> Iterator[StaleReference]:
    """Yield the globs in a sentence that start in a folder of the project and fit nothing."""
    for span in sentence.spans:
        match = _GLOB_IN_A_FOLDER.fullmatch(span.text)
        if not match or not sentence.is_firm or is_placeholder(_BRACES.sub("", span.text)):
            continue
        names_files = re.search(r"\.[\w{]", span.text.rpartition("/")[2]) is not None
        if not names_files or _fits_anything(span.text, today):
            continue
        is_the_projects = today.has_ending(match[1]) and grounding.holds_for(sentence)
        if is_the_projects and not today.is_ignored(span.text.replace("*", "x")):
            yield StaleReference(
                sentence.file, span.line, span.text, "fits no file", GLOB, span.text
            )


def _fits_anything(glob: str, today: WorkTreeIndex) -> bool:
    """Return whether the glob fits a file from any folder, since documents often leave that out."""
    try:
        for choice in choices(glob.removeprefix("./").lstrip("/")):
            # People write `**.ts` and `a/*.ts` for files at any depth.
            lenient = re.sub(r"(?<![^/])\*+(?=[^/*]*$)", "**/*", choice)
            longest_word = max(re.split(r"\[.*\]|[*/]", choice), key=len)
            if select(f"**/{lenient}", [file for file in today.files if longest_word in file]):
                return True
    except AletheiaError:
        return True
    return False
