"""Paths and globs that fit nothing today: those that history had, and those surely meant to."""

import posixpath
import re
from collections import defaultdict

from aletheia.code.languages import has_code_ending
from aletheia.documents.document import Document, Excerpt, Passage
from aletheia.errors import AletheiaError
from aletheia.history.tracing.git_history import NotFetched
from aletheia.instructions.audit.fixing import safe_fix
from aletheia.instructions.audit.losses import LossHistory, describe_fate
from aletheia.instructions.audit.references import (
    FENCE,
    LINK,
    PROSE,
    WHOLE_SPAN,
    Reference,
    Sentence,
)
from aletheia.instructions.audit.reports import GLOB, PATH, Reports, StaleReference, report_of
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, endings
from aletheia.instructions.audit.written_paths import (
    DocumentRelevance,
    ending_of,
    has_usual_ending,
    looks_like_a_path,
    possible_places,
    respelled,
    written_path,
)
from aletheia.instructions.finding import is_foreign
from aletheia.instructions.phrases import WORDS, has_phrase, is_placeholder
from aletheia.repo.globs import choices, fixed_folder, select
from aletheia.repo.paths import base_name, folder_of, folders_above, in_a_store, is_inside
from aletheia.repo.roles import has_generated_notice, is_example, is_test

_MODULE = re.compile(r"[a-z_]\w*(?:\.[a-z_]\w*)+")
_EXACT = (LINK, WHOLE_SPAN)  # styles in which a path is never short for another
_A_FOLDER = ""  # in place of a blob id
_LEAST_DRAWN = 3  # entries of a drawn tree that must be there before the others count as missing
_GLOB_IN_A_FOLDER = re.compile(r"(?:\./)?([\w-]+)/[\w./{},-]*\*[\w./*{},-]*")
_PLAIN_GLOB = re.compile(r"(?:[\w./*{}\[\],@-]|(?<![^/])\([\w.-]+\))+")
_BRACES = re.compile(r"\{.*\}")


class LostPaths:
    """Finds the references to paths that history had and the work tree lacks."""

    def __init__(self, history: LossHistory, today: WorkTreeIndex) -> None:
        self._history = history
        self._today = today
        # The last content of each path that was ever removed, the most recent removal first.
        self._removed: dict[str, str] = {}
        for change in history.changes:
            if not change.new and not in_a_store(change.path):
                self._removed.setdefault(change.path, change.old)
                for folder in folders_above(change.path):
                    self._removed.setdefault(folder, _A_FOLDER)
        self._by_ending: dict[str, list[str]] = {}
        for path in self._removed:
            for ending in endings(path):
                self._by_ending.setdefault(ending, []).append(path)

    def among(self, references: list[Reference]) -> dict[Reference, StaleReference]:
        """Return the report on each reference that is about a loss."""
        return {reference: loss for reference in references if (loss := self._loss(reference))}

    def _loss(self, reference: Reference) -> StaleReference | None:
        written = written_path(reference)
        if written is None:
            return None
        path = self._lost_path(reference, written) or self._lost_module(written)
        if path is None or self._is_made_when_needed(path, reference, written):
            return None
        removal = self._history.renames.removal(path)
        if removal is None:
            return None
        fix = None
        if removal.successor and self._is_only_candidate(reference, written, path):
            fix = respelled(reference, written, path, removal.successor)
            fix = safe_fix(reference, fix, self._history, removal.commit)
        fate = describe_fate(removal.commit, removal.successor)
        return report_of(reference, PATH, path, fate, fix)

    def _is_only_candidate(self, reference: Reference, written: str, path: str) -> bool:
        """Return whether the words can mean no other lost path, and name all of this one."""
        if reference.after.startswith(("*", "{", "<", "[")) and written.endswith("/"):
            return False
        if path in possible_places(reference, written):
            return True
        return self._by_ending.get(ending_of(written)) == [path]

    def _lost_path(self, reference: Reference, written: str) -> str | None:
        places = possible_places(reference, written)
        was_at_a_place = any(path in self._removed for path in places)
        if not was_at_a_place and ending_of(written) not in self._by_ending:
            return None
        if any(self._today.has(path) for path in places):
            return None
        for path in places:
            if self._fits(path, written) and self._is_meant(reference, written, path):
                return path
        if reference.style in _EXACT or written.startswith(("/", "..")):
            return None
        return self._lost_by_ending(written)

    def _lost_by_ending(self, written: str) -> str | None:
        """Return the lost path for which `written` is short, if nothing of today fits as well."""
        if not looks_like_a_path(written) or self._may_mean_something_else(written):
            return None
        ending = ending_of(written)
        # A short name that only test data or an example had is likelier something of the reader's.
        is_distinctive = "/" in ending or (has_code_ending(ending) and is_test(ending))
        for path in self._by_ending.get(ending, []):
            if self._fits(path, written) and (is_distinctive or not _is_sample_data(path)):
                return path
        return None

    def _lost_module(self, written: str) -> str | None:
        """Return the lost file of a Python module that is written with dots."""
        if not _MODULE.fullmatch(written) or self._today.has_ending(written):
            return None
        stem = written.replace(".", "/")
        forms = (f"{stem}.py", f"{stem}/__init__.py")
        lost = [path for form in forms for path in self._by_ending.get(form, [])]
        if not lost or any(self._today.has_ending(form) for form in (stem, *forms)):
            return None
        return None if self._today.uses(written) else lost[0]

    def _fits(self, path: str, written: str) -> bool:
        """Return whether the path was removed, and was a folder if it is written as one."""
        if path not in self._removed:
            return False
        return self._removed[path] == _A_FOLDER or not written.endswith("/")

    def _may_mean_something_else(self, written: str) -> bool:
        """Return whether the words are short for a path that is there, or the code has them."""
        return self._today.has_ending(ending_of(written)) or self._today.uses(written)

    def _is_meant(self, reference: Reference, written: str, path: str) -> bool:
        if reference.style in _EXACT or reference.folder:
            return True
        if not self._may_mean_something_else(written):
            return True
        if removal := self._history.renames.removal(path):
            was_written_before = self._history.was_written_before(reference, removal.commit)
            if was_written_before is not None:
                return was_written_before
        return "/" in ending_of(written)

    def _is_made_when_needed(self, path: str, reference: Reference, written: str) -> bool:
        """Return whether the path is generated, ignored, or data that the code reads or writes."""
        is_data = reference.style not in _EXACT and not self._had_code(path)
        if is_data and self._today.quotes(written):
            return True
        blob = self._removed[path]
        spelled = path + "/" if blob == _A_FOLDER else path
        if is_foreign(spelled) or self._today.is_ignored(spelled):
            return True
        try:
            return blob != _A_FOLDER and has_generated_notice(self._history.objects.read(blob))
        except (AletheiaError, NotFetched):
            return False

    def _had_code(self, path: str) -> bool:
        if self._removed[path] != _A_FOLDER:
            return has_code_ending(path)
        return any(has_code_ending(file) for file in self._removed if is_inside(file, path))


def _is_sample_data(path: str) -> bool:
    """Return whether the path is a test's or an example's, and not a page of documentation."""
    return is_test(path) or (is_example(path) and not path.endswith(".md"))


def missing_paths(
    references: list[Reference], today: WorkTreeIndex, relevance: DocumentRelevance
) -> Reports:
    """Yield a report for each path that is not there, whether or not history had it."""
    drawings: dict[Passage, list[Reference]] = defaultdict(list)
    for reference in references:
        if reference.is_drawn:
            drawings[reference.sentence.passage].append(reference)
        elif reference.is_firm and (path := _missing_path(reference, today, relevance)):
            yield report_missing(reference, path, today)
    for entries in drawings.values():
        yield from _missing_from_drawing(entries, today)


def report_missing(reference: Reference, path: str, today: WorkTreeIndex) -> StaleReference:
    """Return the report on a path that is not there, with its namesake if it has just one."""
    namesakes = [file for file in today.files if base_name(file) == base_name(path)]
    hint = f"; there is {namesakes[0]}" if len(namesakes) == 1 else ""
    return report_of(reference, PATH, path, f"does not exist{hint}")


def _missing_path(
    reference: Reference, today: WorkTreeIndex, relevance: DocumentRelevance
) -> str | None:
    written = written_path(reference)
    if not written or reference.style in (FENCE, WHOLE_SPAN) or written.startswith("/"):
        return None
    if not (has_usual_ending(written) or written.endswith("/")) or is_placeholder(written):
        return None
    places = possible_places(reference, written)
    if not places or any(map(today.has, places)) or today.has_ending(ending_of(written)):
        return None
    path = _place_meant(reference, written, places, today)
    if not path or not relevance.holds_for(reference.sentence):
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


def _missing_from_drawing(entries: list[Reference], today: WorkTreeIndex) -> Reports:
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


def unmatched_scopes(document: Document, today: WorkTreeIndex) -> Reports:
    """Yield the globs of a rule that can never apply, or that lead into a folder that is gone."""
    globs = [glob for glob in document.globs if _PLAIN_GLOB.fullmatch(glob.text)]
    unmatched = [glob for glob in globs if not _fits_anything(glob.text, today)]
    for glob in unmatched:
        folder = fixed_folder("/" + glob.text.removeprefix("./").rpartition("/")[0])
        has_lost_its_folder = bool(folder) and not today.has_ending(folder)
        if len(unmatched) == len(document.globs) or has_lost_its_folder:
            yield from _report_on_glob(document.path, glob, today)


def unmatched_globs(
    sentence: Sentence, today: WorkTreeIndex, relevance: DocumentRelevance
) -> Reports:
    """Yield the globs in a sentence that start in a folder of the project and fit nothing."""
    for span in sentence.spans:
        match = _GLOB_IN_A_FOLDER.fullmatch(span.text)
        if not match or not sentence.is_firm or is_placeholder(_BRACES.sub("", span.text)):
            continue
        names_files = re.search(r"\.[\w{]", span.text.rpartition("/")[2]) is not None
        if not names_files or _fits_anything(span.text, today):
            continue
        if today.has_ending(match[1]) and relevance.holds_for(sentence):
            yield from _report_on_glob(sentence.file, span, today)


def _report_on_glob(file: str, glob: Excerpt, today: WorkTreeIndex) -> Reports:
    if not today.is_ignored(glob.text.replace("*", "x")):
        yield StaleReference(file, glob.line, glob.text, "fits no file", GLOB, glob.text)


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
