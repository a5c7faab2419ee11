"""Whether a document speaks of this repository, judged by how many of its paths are there.

Rules are often copied from other projects, or describe another's code. What such a text names is
missing here without being out of date.
"""

from __future__ import annotations

from collections import Counter

from aletheia.code.languages import has_code_ending
from aletheia.instructions.audit.references import LINK, SPAN, Reference
from aletheia.instructions.audit.sentences import WORDS, Sentence, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.audit.written_paths import (
    ending_of,
    has_usual_ending,
    possible_places,
    written_path,
)


class Grounding:
    def __init__(self, references: list[Reference], today: WorkTreeIndex) -> None:
        paths: dict[tuple[str, str], bool] = {}
        for reference in references:
            if reference.style not in (SPAN, LINK) or not reference.sentence.is_firm:
                continue
            written = written_path(reference) or ""
            if (has_usual_ending(written) or written.endswith("/")) and not is_placeholder(written):
                is_there = today.has_ending(ending_of(written))
                is_there = is_there or any(map(today.has, possible_places(reference, written)))
                paths[reference.file, written] = is_there
        self._present = Counter(file for (file, _), is_there in paths.items() if is_there)
        self._absent = Counter(file for (file, _), is_there in paths.items() if not is_there)

    def holds_for(self, sentence: Sentence) -> bool:
        """Return whether the sentence's document names no more missing paths than present ones.

        One more is allowed, as the path in question is among them.
        """
        return self._absent[sentence.file] <= self._present[sentence.file] + 1


def without_borrowed(references: list[Reference], today: WorkTreeIndex) -> list[Reference]:
    """Return the references, less the vague ones of procedures that name no file of the project.

    A skill about some library has names and short paths that this project once had by chance.
    """
    at_home = set()
    for reference in references:
        if reference.sentence.is_in_a_procedure and _is_a_full_path(reference):
            path = reference.text.removeprefix("@")
            if has_code_ending(path) and not path.startswith((".", "/")) and today.has(path):
                at_home.add(reference.file)
    return [
        reference
        for reference in references
        if not reference.sentence.is_in_a_procedure
        or reference.file in at_home
        or _is_a_full_path(reference)
    ]


def _is_a_full_path(reference: Reference) -> bool:
    """Return whether it is a link, or a path that is more particular than `src/index.ts`."""
    *folders, name = reference.text.split("/")
    is_particular = bool(folders and name) and name not in WORDS["usual files"]
    return reference.style == LINK or len(folders) > 1 or is_particular
