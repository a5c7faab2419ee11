"""References to files and folders that are gone."""

from __future__ import annotations

import re

from aletheia.code.languages import has_code_ending
from aletheia.errors import AletheiaError
from aletheia.history.tracing.old_trees import NotFetched
from aletheia.instructions.audit.intent import safe_fix
from aletheia.instructions.audit.losses import LossHistory, describe_fate, report_of
from aletheia.instructions.audit.references import LINK, WHOLE_SPAN, Reference
from aletheia.instructions.audit.reports import PATH, StaleReference
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, endings
from aletheia.instructions.audit.written_paths import (
    ending_of,
    looks_like_a_path,
    possible_places,
    respelled,
    written_path,
)
from aletheia.instructions.finding import is_foreign
from aletheia.repo.paths import folders_above, in_a_store, is_inside
from aletheia.repo.roles import has_generated_notice, is_example, is_test

_MODULE = re.compile(r"[a-z_]\w*(?:\.[a-z_]\w*)+")
_EXACT = (LINK, WHOLE_SPAN)  # styles in which a path is never short for another
_A_FOLDER = ""  # in place of a blob id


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
        is_telling = "/" in ending or (has_code_ending(ending) and is_test(ending))
        for path in self._by_ending.get(ending, []):
            if self._fits(path, written) and (is_telling or not _is_sample_data(path)):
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
        if is_foreign(spelled):
            return True
        if self._today.is_ignored(spelled):
            return True
        past = self._history.past
        try:
            return blob != _A_FOLDER and has_generated_notice(past.objects.read(blob))
        except (AletheiaError, NotFetched):
            return False

    def _had_code(self, path: str) -> bool:
        if self._removed[path] != _A_FOLDER:
            return has_code_ending(path)
        return any(has_code_ending(file) for file in self._removed if is_inside(file, path))


def _is_sample_data(path: str) -> bool:
    """Return whether the path is a test's or an example's, and not a page of documentation."""
    return is_test(path) or (is_example(path) and not path.endswith(".md"))
