"""The files and folders that a statement or its context names."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property

from aletheia.claims.paths import path_like_words
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, endings, is_sample
from aletheia.instructions.audit.written_paths import places_from
from aletheia.instructions.importing.evidence.support import Support
from aletheia.instructions.importing.statement import Statement
from aletheia.instructions.importing.wording import code_spans, has_phrase, parts_of
from aletheia.repo.paths import folder_of, folders_above, in_a_store, is_inside

_MOST_NAMES = 200  # of a folder's files, that may bear out what it is for


class Places:
    """Finds the one place that a written path means. What git ignores is never found."""

    def __init__(self, today: WorkTreeIndex) -> None:
        self._today = today

    @cached_property
    def _files(self) -> frozenset[str]:
        return frozenset(path for path in self._today.files if not in_a_store(path))

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        folders = {folder for path in self._files for folder in folders_above(path)}
        by_ending: dict[str, list[str]] = {}
        for path in sorted(self._files | folders):
            for ending in endings(path):
                by_ending.setdefault(ending, []).append(path)
        return by_ending

    def is_file(self, path: str) -> bool:
        return path in self._files

    def setting_of(self, statement: Statement) -> str | None:
        """Return the innermost place that the context names, or None if that one is not there."""
        place = statement.origin.home
        for part in statement.context:
            meanings = {word: self.find(word, place) for word in _paths_in(part)}
            if any(word.endswith("/") and not path for word, path in meanings.items()):
                return None
            paths = [path for path in meanings.values() if path]
            if len(paths) == 1:
                place = paths[0]
        return place

    def find(self, written: str, setting: str) -> str | None:
        """Return the place that the path means in this setting, if there is just one."""
        base = folder_of(setting) if self.is_file(setting) else setting
        if written.startswith(("/", "~")) or not written.strip("./"):
            return None
        ending = posixpath.normpath(written)
        if ending == base:
            return base
        fitting = self._by_ending.get(ending, [])
        if written.endswith("/"):
            fitting = [path for path in fitting if not self.is_file(path)]
        from_root = [""] if "/" in ending or not base else []
        for path in places_from([base, *from_root], [written]):
            if path in fitting:
                return path
        inside = [path for path in fitting if not base or is_inside(path, base)]
        is_certain = len(inside) == 1 and not is_sample(inside[0])
        # "a/b" in prose is more often two words than the end of a path.
        return inside[0] if is_certain and re.search(r"/$|\.\w+$", written) else None

    def supports(self, statement: Statement, text: str, setting: str) -> list[Support]:
        """Return an `exists` for each path that the text is about."""
        supports = []
        for written in _paths_in(text):
            path = self.find(written, setting)
            if not path and statement.origin.is_code:  # a drawing's top may be the repository
                path = self._below_the_top(written)
            if path and _is_the_topic(written, text):
                supports.append(Support(written, (f"exists:{path}",), self._witness(path)))
        return supports

    def _below_the_top(self, written: str) -> str | None:
        top, _, rest = written.partition("/")
        path = rest.rstrip("/")
        is_at_root = path in self._by_ending.get(path, [])
        return path if is_at_root and top not in self._by_ending else None

    def _witness(self, path: str) -> str:
        if self.is_file(path):
            return f"{path}\n{self._today.source(path).decode(errors='replace')}"
        inside = sorted(file for file in self._files if file.startswith(f"{path}/"))
        return "\n".join(sorted(inside, key=lambda file: file.count("/"))[:_MOST_NAMES])


def _paths_in(text: str) -> list[str]:
    """Return the words that may be paths, but not those inside a longer piece of code."""
    prose = text
    for span in code_spans(text):
        if " " in span:
            prose = prose.replace(span, " ")
    return path_like_words(prose)


def _is_the_topic(written: str, text: str) -> bool:
    """Return whether the path is a label, or is what a label or "lives in" points to."""
    path = rf"`?{re.escape(written)}`?"
    for part in parts_of(text):
        before, *after = re.split(path, part, maxsplit=1)
        if not after:
            continue
        lead = re.sub(r"`[^`]*`|,|\b(?:and|or|[Tt]he)\b", " ", before).split()
        if lead:
            return lead[-1] == "(" or has_phrase(lead[-1].lstrip("("), "places")
        return bool(re.match(r"\W*$|,| \(| (?:and|is|contains|holds|has|defines)\b", after[0]))
    return False
