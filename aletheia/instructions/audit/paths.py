"""Paths and globs that fit nothing today: those that history had, and those surely meant to."""

import posixpath
import re
from collections import Counter, defaultdict

from aletheia.code.languages import has_code_ending
from aletheia.documents.markdown import Document, Excerpt, Passage
from aletheia.errors import AletheiaError
from aletheia.history.tracing.git_history import NotFetched
from aletheia.instructions import phrases
from aletheia.instructions.audit.fixing import safe_fix
from aletheia.instructions.audit.losses import LossHistory, describe_fate
from aletheia.instructions.audit.references import Reference, Reports, Sentence, StaleReference
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, by_ending
from aletheia.instructions.finding import is_foreign, places_from
from aletheia.instructions.phrases import WORDS, has_phrase, is_placeholder
from aletheia.repo.globs import choices, fixed_folder, select
from aletheia.repo.paths import base_name, folder_of, folders_above, in_a_store, is_inside
from aletheia.repo.roles import has_generated_notice, is_example, is_test

_MODULE = re.compile(r"[a-z_]\w*(?:\.[a-z_]\w*)+")
_EXACT = ("link", "whole span")  # styles in which a path is never short for another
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
        for _, change in history.changes:
            if not change.new and not in_a_store(change.path):
                self._removed.setdefault(change.path, change.old)
                for folder in folders_above(change.path):
                    self._removed.setdefault(folder, _A_FOLDER)
        self._by_ending = by_ending(self._removed)

    def report(self, reference: Reference) -> StaleReference | None:
        """Return the report on a reference, if it is about a loss."""
        written = reference.path
        path = written and (self._lost_path(reference) or self._lost_module(written))
        if not path or self._is_made_when_needed(path, reference):
            return None
        removal = self._history.renames.removal(path)
        if removal is None:
            return None
        is_certain = path in reference.places or self._by_ending.get(reference.ending) == [path]
        is_part_of_a_glob = written.endswith("/") and reference.after.startswith(phrases.WILDCARDS)
        fix = None
        if removal.successor and is_certain and not is_part_of_a_glob:
            fix = _respelled(reference, path, removal.successor)
            fix = safe_fix(reference, fix, self._history, removal.commit)
        return reference.report("path", path, describe_fate(removal.commit, removal.successor), fix)

    def _lost_path(self, reference: Reference) -> str | None:
        """Return the lost path at one of the reference's places, or for which it is short."""
        written, ending = reference.path, reference.ending
        in_place = [path for path in reference.places if self._fits(path, written)]
        longer = [path for path in self._by_ending.get(ending, []) if self._fits(path, written)]
        if not (in_place or longer) or any(map(self._today.has, reference.places)):
            return None
        # The words may also be short for a path that is there, or the code may have them.
        is_ambiguous = self._today.has_ending(ending) or self._today.uses(written)
        for path in in_place:
            if not is_ambiguous or self._is_meant(reference, path):
                return path
        is_exact = reference.style in _EXACT or written.startswith(("/", ".."))
        if is_ambiguous or is_exact or not phrases.looks_like_a_path(written):
            return None
        # A short name that only test data or an example had is likelier something of the reader's.
        is_distinctive = "/" in ending or (has_code_ending(ending) and is_test(ending))
        return next((path for path in longer if is_distinctive or not _is_sample_data(path)), None)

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
        blob = self._removed.get(path)
        return blob == _A_FOLDER if written.endswith("/") else blob is not None

    def _is_meant(self, reference: Reference, path: str) -> bool:
        if reference.style in _EXACT or reference.folder:
            return True
        if removal := self._history.renames.removal(path):
            was_written_before = self._history.was_written_before(reference, removal.commit)
            if was_written_before is not None:
                return was_written_before
        return "/" in reference.ending

    def _is_made_when_needed(self, path: str, reference: Reference) -> bool:
        """Return whether the path is generated, ignored, or data that the code reads or writes."""
        had_code = any(has_code_ending(file) for file in self._removed if is_inside(file, path))
        if reference.style not in _EXACT and not had_code and self._today.quotes(reference.path):
            return True
        blob = self._removed[path]
        spelled = path + "/" if blob == _A_FOLDER else path
        if is_foreign(spelled) or self._today.is_ignored(spelled):
            return True
        try:
            return blob != _A_FOLDER and has_generated_notice(self._history.objects.read(blob))
        except (AletheiaError, NotFetched):
            return False


def _is_sample_data(path: str) -> bool:
    """Return whether the path is a test's or an example's, and not a page of documentation."""
    return is_test(path) or (is_example(path) and not path.endswith(".md"))


def _respelled(reference: Reference, old: str, new: str) -> str | None:
    """Return the reference as it would name `new` in place of `old`, if it can do that."""
    written, spelled = reference.path, None
    if reference.is_drawn:
        if folder_of(old) == folder_of(new) and "/" not in reference.ending:
            spelled = base_name(new)
    elif written.startswith("/"):
        spelled = f"/{new}"
    elif reference.style == "link" or written.startswith(("./", "../")):
        if bases := [at for at in reference.sentence.bases if places_from([at], written) == [old]]:
            spelled = posixpath.relpath(f"/{new}", f"/{bases[0]}")
            if written.startswith("./") and not spelled.startswith("../"):
                spelled = f"./{spelled}"
    elif old.endswith(reference.ending):
        spelled = new.removeprefix(old.removesuffix(reference.ending))
    if not spelled or written not in reference.text or not re.fullmatch(r"[\w./@\[\]-]+", new):
        return None
    slash = "/" if written.endswith("/") else ""
    return reference.text.replace(written, spelled + slash, 1)


def _is_there(reference: Reference, today: WorkTreeIndex) -> bool:
    """Return whether the path is at one of its places, or is short for one that exists."""
    return today.has_ending(reference.ending) or any(map(today.has, reference.places))


def copied_documents(references: list[Reference], today: WorkTreeIndex) -> set[str]:
    """Return the documents that name more missing paths than present ones, bar the one in question.

    Rules are often copied from other projects, or describe another's code. What such a text names
    is missing here without being out of date.
    """
    presence = {}
    for reference in references:
        is_marked = reference.style in ("span", "link")
        if is_marked and reference.sentence.is_firm and reference.is_plausible_path:
            presence[reference.sentence.file, reference.path] = _is_there(reference, today)
    counts = Counter((file, is_present) for (file, _), is_present in presence.items())
    return {file for file, _ in counts if counts[file, False] > counts[file, True] + 1}


def without_copied_skills(references: list[Reference], today: WorkTreeIndex) -> list[Reference]:
    """Return the references, less the vague ones of procedures that name no file of the project.

    A skill about some library has names and short paths that this project once had by chance.
    """
    in_procedures = [each for each in references if each.sentence.is_in_a_procedure]
    copied = {reference.sentence.file for reference in in_procedures}
    for reference in filter(_is_a_full_path, in_procedures):
        path = reference.text.removeprefix("@")
        if has_code_ending(path) and not path.startswith((".", "/")) and today.has(path):
            copied.discard(reference.sentence.file)
    return [ref for ref in references if ref.sentence.file not in copied or _is_a_full_path(ref)]


def _is_a_full_path(reference: Reference) -> bool:
    """Return whether it is a link, or a path that is more particular than `src/index.ts`."""
    *folders, name = reference.text.split("/")
    is_particular = bool(folders and name) and name not in WORDS["usual files"]
    return reference.style == "link" or len(folders) > 1 or is_particular


def missing_paths(references: list[Reference], today: WorkTreeIndex, copied: set[str]) -> Reports:
    """Yield a report for each path that is not there, whether or not history had it."""
    drawings: dict[Passage, list[Reference]] = defaultdict(list)
    for reference in references:
        if reference.is_drawn:
            drawings[reference.sentence.passage].append(reference)
        elif reference.sentence.file not in copied and (path := _missing_path(reference, today)):
            yield from report_missing(reference, path, today)
    for entries in drawings.values():
        yield from _missing_from_drawing(entries, today)


def report_missing(reference: Reference, path: str, today: WorkTreeIndex) -> Reports:
    """Yield the report on a path that nothing makes, with its namesake if it has just one."""
    if not today.may_be_made(path, reference.path or reference.text):
        namesakes = today.files_ending(base_name(path))
        hint = f"; there is {namesakes[0]}" if len(namesakes) == 1 else ""
        yield reference.report("path", path, f"does not exist{hint}")


def _missing_path(reference: Reference, today: WorkTreeIndex) -> str | None:
    """Return the place that is meant, if nothing is there and the path is surely this project's."""
    written = reference.path
    if reference.style in ("fence", "whole span") or not reference.is_plausible_path:
        return None
    places = [] if written.startswith("/") else reference.places
    if not places or not reference.is_firm or _is_there(reference, today):
        return None
    imports = [f"@{imported}" for imported in reference.sentence.document.imports]
    if reference.style == "link" or (reference.text in imports and written.endswith(".md")):
        return places[0]
    near = [place for place in places if folder_of(place) and today.has(folder_of(place))]
    if written.startswith("..") or not _is_the_projects(reference, bool(near), today):
        return None
    return near[0] if near else places[-1]


def _is_the_projects(reference: Reference, has_folder: bool, today: WorkTreeIndex) -> bool:
    """Return whether a path's form shows that it is this project's, and no pattern or package."""
    if reference.style != "prose" and not reference.fills_its_span:
        return False
    written = reference.path
    if "/" in reference.ending:
        first_folder = reference.ending.partition("/")[0]
        if reference.style == "prose" or written.endswith("/"):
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
        return is_referred_to and reference.style != "prose"
    has_several_words = re.search(r"[a-z][A-Z]|[a-z][_-][a-z]", stem) is not None
    is_its_kind = has_code_ending(written) and any(file.endswith(ending) for file in today.files)
    return has_several_words and is_its_kind and not today.mentioning(stem)


def _missing_from_drawing(entries: list[Reference], today: WorkTreeIndex) -> Reports:
    """Yield the missing entries of a drawn tree, if most of the others are where it puts them."""
    found = [(entry, place) for entry in entries for place in entry.places if today.has(place)]
    present = {entry for entry, _ in found}
    if len(present) < max(_LEAST_DRAWN, len(entries) / 2):
        return
    folders_in_use = {(entry.folder, folder_of(place)) for entry, place in found}
    for entry in entries:
        is_whole = not entry.after.strip() or entry.after.startswith((" ", "\t"))
        if entry in present or not is_whole or not entry.is_firm or is_placeholder(entry.text):
            continue
        if beside := [at for at in entry.places if (entry.folder, folder_of(at)) in folders_in_use]:
            yield from report_missing(entry, beside[0], today)


def unmatched_scopes(document: Document, today: WorkTreeIndex) -> Reports:
    """Yield the globs of a rule that can never apply, or that lead into a folder that is gone."""
    globs = [glob for glob in document.globs if _PLAIN_GLOB.fullmatch(glob.text)]
    unmatched = [glob for glob in globs if not _fits_anything(glob.text, today)]
    for glob in unmatched:
        folder = fixed_folder("/" + glob.text.removeprefix("./").rpartition("/")[0])
        has_lost_its_folder = bool(folder) and not today.has_ending(folder)
        if len(unmatched) == len(document.globs) or has_lost_its_folder:
            yield from _report_on_glob(document.path, glob, today)


def unmatched_globs(sentence: Sentence, today: WorkTreeIndex) -> Reports:
    """Yield the globs in a sentence that start in a folder of the project and fit nothing."""
    for span in sentence.spans:
        match = _GLOB_IN_A_FOLDER.fullmatch(span.text)
        if not match or not sentence.is_firm or is_placeholder(_BRACES.sub("", span.text)):
            continue
        names_files = re.search(r"\.[\w{]", base_name(span.text))
        if names_files and today.has_ending(match[1]) and not _fits_anything(span.text, today):
            yield from _report_on_glob(sentence.file, span, today)


def _report_on_glob(file: str, glob: Excerpt, today: WorkTreeIndex) -> Reports:
    if not today.is_ignored(glob.text.replace("*", "x")):
        yield StaleReference(file, glob.line, glob.text, "fits no file", "glob", glob.text)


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
