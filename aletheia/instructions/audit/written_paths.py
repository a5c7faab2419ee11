"""Which references are meant as paths, and where each would be."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable

from aletheia.code.languages import has_code_ending
from aletheia.errors import AletheiaError
from aletheia.instructions.audit.references import (
    LINK,
    PROSE,
    SPAN,
    WHOLE_SPAN,
    Reference,
    Sentence,
)
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.finding import is_instruction_file
from aletheia.instructions.phrases import WORDS, has_phrase, is_placeholder, is_surely_made_up
from aletheia.repo.paths import normalise

_FILE_NAME = re.compile(r"\.[A-Za-z][\w-]*$|^[A-Z][a-z]+file$")
_RUNNER = re.compile(r"\b(?:npm|pnpm|yarn) +run +$")
_RUNTIMES = re.compile(r"[A-Z][a-z]+\.js|node\.js")  # Node.js, Next.js and so on, in prose


def written_path(reference: Reference) -> str | None:
    """Return the path in a reference, without a line number, a name in it or a wildcard's part."""
    if reference.style in (LINK, WHOLE_SPAN):
        return reference.text or None
    if _RUNNER.search(reference.before):
        return None
    text = re.split("[:#]", reference.text.replace("\\", "/").removeprefix("@"))[0]
    if reference.style != PROSE and reference.after.startswith(("*", "{", "<", "[")):
        text = text[: text.rfind("/") + 1]
    if not text.strip("./") or text.startswith(("~", "$", "-")):
        return None
    if _follows_a_placeholder(reference, text):
        return None
    if "/" not in text:
        return text if _is_bare_file_name(reference, text) else None
    is_route = text.startswith("/") and not looks_like_a_path(text)
    is_in_a_tutorial = not reference.sentence.is_firm and is_surely_made_up(text)
    return None if is_route or is_in_a_tutorial else text


def looks_like_a_path(text: str) -> bool:
    return text.endswith("/") or bool(_FILE_NAME.search(text))


def has_usual_ending(path: str) -> bool:
    """Return whether the path ends as source, configuration and documents do."""
    return posixpath.splitext(path)[1][1:] in WORDS["file endings"]


def ending_of(written: str) -> str:
    return posixpath.normpath(written).lstrip("/")


def bases_of(sentence: Sentence) -> list[str]:
    """Return the folders from which a sentence may name a path."""
    return list(dict.fromkeys([posixpath.dirname(sentence.file), sentence.home, ""]))


def possible_places(reference: Reference, written: str) -> list[str]:
    """Return where the path would be: from the document's folder, the root or a drawn tree."""
    relative_paths = [written]
    if reference.folder:  # the top of a drawing is often the repository's own name
        tops = (reference.folder, reference.folder.partition("/")[2])
        relative_paths = [posixpath.join(top, written) for top in tops]
    bases = [""] if written.startswith("/") else bases_of(reference.sentence)
    return places_from(bases, relative_paths)


def places_from(bases: Iterable[str], paths: list[str]) -> list[str]:
    """Return each path from each folder, but for those that leave the project."""
    places = []
    for base in bases:
        for path in paths:
            try:
                places.append(normalise(posixpath.join(base, path.lstrip("/"))))
            except AletheiaError:
                continue
    return places


def respelled(reference: Reference, written: str, old: str, new: str) -> str | None:
    """Return the reference as it would name `new` in place of `old`, if it can do that."""
    if written not in reference.text or not re.fullmatch(r"[\w./@\[\]-]+", new):
        return None
    if reference.is_drawn:
        stayed = posixpath.dirname(old) == posixpath.dirname(new)
        spelled = posixpath.basename(new) if stayed and "/" not in ending_of(written) else None
    elif reference.style == LINK or written.startswith(("./", "../", "/")):
        spelled = _from_the_same_folder(reference, written, old, new)
    else:
        unsaid = old.removesuffix(ending_of(written))
        spelled = new.removeprefix(unsaid) if unsaid != old else None
    if spelled is None:
        return None
    slash = "/" if written.endswith("/") else ""
    return reference.text.replace(written, spelled + slash, 1)


def _from_the_same_folder(reference: Reference, written: str, old: str, new: str) -> str | None:
    if written.startswith("/"):
        return f"/{new}"
    for base in bases_of(reference.sentence):
        if places_from([base], [written]) == [old]:
            path = posixpath.relpath(f"/{new}", f"/{base}")
            return f"./{path}" if written.startswith("./") and not path.startswith("../") else path
    return None


def _follows_a_placeholder(reference: Reference, text: str) -> bool:
    """Return whether the text is only a path's tail, as in `{name}/index.ts` or `*.test.ts`."""
    if reference.style != PROSE and reference.before.endswith("*"):
        return True
    return not text[0].isalnum() and reference.before.endswith(("}", "]", ")", ">"))


def _is_bare_file_name(reference: Reference, text: str) -> bool:
    if reference.after.startswith("("):
        return False
    if reference.folder:
        return True
    if reference.style == PROSE and _RUNTIMES.fullmatch(text):
        return False
    if is_instruction_file(text):  # said of whichever file the agent reads
        return False
    if text in WORDS["usual files"] and has_phrase(reference.sentence.prose, "generalises"):
        return False
    return bool(_FILE_NAME.search(text))


class DocumentRelevance:
    """Whether a document speaks of this repository, judged by how many of its paths are there.

    Rules are often copied from other projects, or describe another's code. What such a text names
    is missing here without being out of date.
    """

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


def without_copied_skills(references: list[Reference], today: WorkTreeIndex) -> list[Reference]:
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
