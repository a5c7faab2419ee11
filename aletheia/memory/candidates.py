"""A question, and the memories that may answer it, ranked but not yet checked."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from aletheia.anchors.kinds import anchors_of
from aletheia.code.declaration import Declaration, owner_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import Unreadable
from aletheia.memory.rules import rules_for_file, rules_for_folder
from aletheia.model import RULE, Memory
from aletheia.repo import globs
from aletheia.repo.state import CHOSEN_MODEL, state_file
from aletheia.repo.tree import FOLDER
from aletheia.store.search.index import Scored
from aletheia.store.search.keys import key
from aletheia.store.semantic import meaning
from aletheia.workspace import Workspace

DEFAULT_BUDGET = 1_500
DEFAULT_LIMIT = 10
_FIRST_BATCH = 40
_MOST_TRIED_AS_CLOSEST = 12


class Question(NamedTuple):
    query: str = ""
    budget: int = DEFAULT_BUDGET
    limit: int = DEFAULT_LIMIT
    full: bool = False
    stale: bool = False
    tag: str | None = None
    path: str | None = None  # normalised
    lines: range | None = None  # of that file, if only some were read
    max_characters: int = sys.maxsize  # of the text inside a JSON string, in UTF-16 units
    by_meaning: bool = False  # with the model, if this developer has one
    closest: bool = False  # if nothing matches well
    has_read: Callable[[str], bool] | None = None  # tells which documents the asker knows


class Candidates:
    """The memories that answer a question, best first, each loaded only when its turn comes."""

    def __init__(self, workspace: Workspace, question: Question) -> None:
        self._workspace = workspace
        self._question = question
        self._within = _files_within(workspace, question.path, question.lines)
        self._likeness: dict[str, float] = {}
        self._field: set[str] = set()
        wants_model = question.by_meaning and question.query.strip()
        if wants_model and os.path.exists(state_file(workspace.root, CHOSEN_MODEL)):
            self._first = self._with_model()
            self.matches = len(self._first)
        else:
            self._first, self.matches = self._by_words(_FIRST_BATCH)
        # An unreadable file might be the answer, so it is always named.
        is_narrowed = question.path or question.tag
        self._unreadable = [] if is_narrowed else workspace.search.with_keys([key("error")])
        self.count = self.matches + len(self._unreadable)

    def __iter__(self) -> Iterator[tuple[Memory, float]]:
        """Yield each memory with its score."""
        unreadable = [(memory, 0.0) for memory in self._unreadable]
        if not self._question.stale:
            yield from unreadable
        yield from self._loaded(self._first)
        if self.matches > len(self._first):
            every, _ = self._by_words(self.matches)
            yield from self._loaded([scored for scored in every if scored not in self._first])
        if self._question.stale:  # now that they are shown, they must not displace the answers
            yield from unreadable

    def closest(self) -> Iterator[tuple[Memory, float]]:
        """Yield the memories that have most in common with the question, each with its score."""
        query, tag, count = self._question.query, self._question.tag, _MOST_TRIED_AS_CLOSEST
        ranked = self._workspace.search.closest(query, count, tag=tag, files=self._within)
        if self._likeness:
            ranked = meaning.closest(self._field, ranked, self._likeness)
        return self._loaded(ranked[:count])

    def _loaded(self, ranked: list[Scored]) -> Iterator[tuple[Memory, float]]:
        for file, score in ranked:
            yield self._workspace.store.load(file), score

    def _by_words(self, count: int) -> tuple[list[Scored], int]:
        query, tag = self._question.query, self._question.tag
        return self._workspace.search.best(query, count, tag=tag, files=self._within)

    def _with_model(self) -> list[Scored]:
        """Return every match. If the model is missing or late, they are those of the words."""
        workspace, query, tag = self._workspace, self._question.query, self._question.tag
        model = meaning.Meaning(workspace.root, workspace.store, query)
        words = workspace.search.word_matches(query, tag=tag, files=self._within)
        self._field, self._likeness = words.field, model.likeness()
        if not self._likeness:
            return list(words.scores.items())
        return meaning.matches(words, self._likeness)


def _outline(symbols: Symbols, path: str) -> list[Declaration]:
    try:
        return symbols.outline(path) if is_code(path) else []
    except Unreadable:
        return []


def _files_within(workspace: Workspace, path: str | None, lines: range | None) -> set[str] | None:
    """Return the files of the memories that are anchored in this file or folder, or rule it."""
    if not path:
        return None
    kind = workspace.tree.kind(path)
    if path != "." and kind not in (FOLDER, None):
        # By their names, those are found too that may have moved here.
        names = {key("name", each.name) for each in _outline(workspace.symbols, path)}
        memories = workspace.search.with_keys({key("path", path), *names})
        is_many = False
    else:
        memories = workspace.store.active()
        is_many = kind == FOLDER or globs.has_wildcard(path)
    rules = rules_for_folder(workspace, path) if is_many else rules_for_file(workspace, path)
    anchored = [memory for memory in memories if _is_in(workspace, memory, path)]
    if lines is not None and anchored:
        lines = _with_declarations(_outline(workspace.symbols, path), lines)
        anchored = [memory for memory in anchored if _is_about(workspace, memory, path, lines)]
    return {memory.file for memory in [*anchored, *rules]}


def _with_declarations(outline: list[Declaration], lines: range) -> range:
    """Widen the lines to the declarations that they touch, but not to all of a class."""
    owners = {owner_of(each.name) for each in outline}
    units = [each for each in outline if each.kind == "function" or each.name not in owners]
    for each in [each for each in units if each.start < lines.stop and lines.start <= each.end]:
        lines = range(min(lines.start, each.start), max(lines.stop, each.end + 1))
    return lines


def _is_about(workspace: Workspace, memory: Memory, path: str, lines: range) -> bool:
    """Tell whether a memory of a file is about some of these lines, or about all of the file."""
    if memory.kind == RULE:
        return True
    verdict = workspace.checker.verdict(memory)
    here = [place for place in verdict.pointers if place.path == path and place.start]
    if not here:
        return not verdict.stale
    return any(at.start < lines.stop and lines.start <= max(at.start, at.end) for at in here)


def _is_in(workspace: Workspace, memory: Memory, path: str) -> bool:
    """Tell whether the memory is anchored there, or has moved there."""
    anchors = [anchor for anchor in anchors_of(memory) if not anchor.is_derived]
    if any(globs.covers(path, own) for anchor in anchors for own in anchor.paths):
        return True
    if not any(anchor.is_followed for anchor in anchors):
        return False
    return any(globs.covers(path, at.path) for at in workspace.checker.verdict(memory).pointers)
