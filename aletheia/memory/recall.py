"""Answering a question: rank first, then check only as many memories as the budget has room for."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from aletheia.anchors.kinds import anchors_of
from aletheia.code.declaration import Declaration, owner_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import OutOfTime, Unreadable
from aletheia.memory.rules import rules_for_file, rules_for_folder
from aletheia.memory.session import Session
from aletheia.memory.verdict_text import line
from aletheia.model import FACT, NO_BASIS, RULE, TRUE, Memory, Verdict
from aletheia.repo import globs
from aletheia.repo.state import CHOSEN_MODEL, state_file
from aletheia.repo.tree import FOLDER
from aletheia.store.search.index import Scored
from aletheia.store.search.keys import key
from aletheia.text.display import count_tokens, json_length, one_line
from aletheia.workspace import Workspace

DEFAULT_BUDGET = 1_500
DEFAULT_LIMIT = 10
CLOSEST_HEADING = "No memory matches well. The closest, which may be beside the point:"
_FIRST_BATCH = 40
_MOST_TRIED_AS_CLOSEST = 12
_MOST_CLOSEST = 3
_WORTH_IN_DOUBT = 0.85  # of its score
_MOST_HELD_BACK = 10
_MOST_IDS_NAMED = 8
_MOST_TOO_LONG = 5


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


class _Candidates:
    """The memories that answer a question, best first, each loaded only when its turn comes."""

    def __init__(self, workspace: Workspace, question: Question) -> None:
        self._workspace = workspace
        self._question = question
        self._within = _files_within(workspace, question.path, question.lines)
        self._by_words = partial(workspace.search.best, tag=question.tag, files=self._within)
        self._likeness: dict[str, float] = {}
        self._field: set[str] = set()
        wants_model = question.by_meaning and question.query.strip()
        if wants_model and os.path.exists(state_file(workspace.root, CHOSEN_MODEL)):
            self._first = self._with_model()
            self.matches = len(self._first)
        else:
            self._first, self.matches = self._by_words(question.query, _FIRST_BATCH)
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
            every, _ = self._by_words(self._question.query, self.matches)
            yield from self._loaded([scored for scored in every if scored not in self._first])
        if self._question.stale:  # now that they are shown, they must not displace the answers
            yield from unreadable

    def closest(self) -> Iterator[tuple[Memory, float]]:
        """Yield the memories that have most in common with the question, each with its score."""
        query, tag, count = self._question.query, self._question.tag, _MOST_TRIED_AS_CLOSEST
        ranked = self._workspace.search.closest(query, count, tag=tag, files=self._within)
        if self._likeness:
            from aletheia.store.semantic import meaning

            ranked = meaning.closest(self._field, ranked, self._likeness)
        return self._loaded(ranked[:count])

    def _loaded(self, ranked: list[Scored]) -> Iterator[tuple[Memory, float]]:
        for file, score in ranked:
            yield self._workspace.store.load(file), score

    def _with_model(self) -> list[Scored]:
        """Return every match. If the model is missing or late, they are those of the words."""
        from aletheia.store.semantic import meaning  # only for those who chose a model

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


@dataclass(frozen=True)
class Recall:
    """The answer to a question."""

    hits: tuple[Verdict, ...] = ()
    hidden_stale: tuple[Verdict, ...] = ()
    already_sent: int = 0
    omitted: int = 0  # left out for lack of room or time, unchecked
    text: str = ""  # the hits or the closest, and the closing line, within the budget
    out_of_time: bool = False
    closing: str = ""  # counts what is not among the hits
    brief: frozenset[str] = frozenset()  # the hits for whose changed lines there was no room
    closest: tuple[Verdict, ...] = ()  # only when nothing matches well
    needless: int = 0  # statements that are gone, or that the asker has read in their document


def recall(sessions: dict[Workspace, Session], question: Question) -> Recall:
    """Answer from each store in turn, since their scores do not compare.

    The sessions are told of the hits, and saving them is left to the caller.
    """
    found = {workspace: _Candidates(workspace, question) for workspace in sessions}
    verdicts = _in_turns([_checked(each, found[each], sessions[each]) for each in found])
    answer = _chosen(verdicts, question, list(sessions.values()))
    dealt_with = len(answer.hits) + len(answer.hidden_stale) + answer.already_sent + answer.needless
    omitted = sum(each.count for each in found.values()) - dealt_with
    answer = replace(answer, omitted=max(0, omitted))
    if question.closest and not any(each.matches for each in found.values()) and not answer.hits:
        # No session counts the closest as sent, so a real match still brings them.
        verdicts = _in_turns([_checked(each, found[each].closest(), None) for each in found])
        closest = _chosen(verdicts, question._replace(limit=min(question.limit, _MOST_CLOSEST)), [])
        hidden = answer.hidden_stale + closest.hidden_stale
        answer = replace(answer, closest=closest.hits, hidden_stale=hidden, brief=closest.brief)
    answer = _with_text(answer, question)
    for workspace, session in sessions.items():
        for verdict in answer.hits:
            if verdict.memory.personal == workspace.store.is_personal:
                session.tell(verdict)
    return answer


def _in_turns(rankings: list[Iterator[Verdict]]) -> Iterator[Verdict]:
    return (verdict for turn in zip_longest(*rankings) for verdict in turn if verdict)


def _checked(
    workspace: Workspace, ranked: Iterable[tuple[Memory, float]], session: Session | None
) -> Iterator[Verdict]:
    """Yield the verdicts, holding one in doubt back until those about as good have had a turn."""

    def verdict_on(scored: tuple[Memory, float]) -> Verdict:
        checker, memory = workspace.checker, scored[0]
        return session.verdict_on(checker, memory) if session else checker.verdict(memory)

    held: list[tuple[Verdict, float]] = []
    try:
        for (_, score), verdict in workspace.view.deadline.in_turn(ranked, verdict_on):
            while held and (held[0][1] > score or len(held) > _MOST_HELD_BACK):
                yield held.pop(0)[0]
            if verdict.doubts and not verdict.stale:
                held.append((verdict, _WORTH_IN_DOUBT * score))
            else:
                yield verdict
    except OutOfTime:
        yield from (verdict for verdict, _ in held)
        raise
    yield from (verdict for verdict, _ in held)


def _chosen(verdicts: Iterable[Verdict], question: Question, sessions: list[Session]) -> Recall:
    """Take verdicts until the limit, the budget or the time is used up."""
    hits: list[Verdict] = []
    hidden: list[Verdict] = []
    brief: set[str] = set()
    already_sent = needless = too_long = 0
    out_of_time = False
    room = _Budget(question)
    try:
        for verdict in verdicts:
            statement, has_read = verdict.statement, question.has_read
            is_loaded = statement and has_read and has_read(statement.path)
            agrees = verdict.memory.judged == TRUE and not verdict.stale and not verdict.doubts
            if verdict.is_dormant or (is_loaded and agrees):
                needless += 1
            elif verdict.stale and not question.stale and not is_loaded:
                hidden.append(verdict)
            elif any(session.knows(verdict) for session in sessions):
                already_sent += 1
            elif room.take(line(verdict, with_body=question.full)):
                hits.append(verdict)
            elif room.take(line(verdict, with_body=question.full, brief=True)):
                hits.append(verdict)
                brief.add(verdict.id)
            else:
                too_long += 1
            if len(hits) >= question.limit or too_long >= _MOST_TOO_LONG:
                break
    except OutOfTime:
        out_of_time = True
    hits.sort(key=lambda verdict: (verdict.stale, _lacks_evidence(verdict), bool(verdict.doubts)))
    return Recall(
        tuple(hits),
        tuple(hidden),
        already_sent,
        out_of_time=out_of_time,
        brief=frozenset(brief),
        needless=needless,
    )


def _lacks_evidence(verdict: Verdict) -> bool:
    """Tell whether it is a fact that nothing checks. A rule or a decision needs no evidence."""
    return verdict.basis == NO_BASIS and verdict.memory.kind == FACT


class _Budget:
    """What is left of a question's budget."""

    def __init__(self, question: Question) -> None:
        self._tokens = question.budget
        self._characters = question.max_characters

    def take(self, text: str) -> bool:
        """Make room for a line of text, and tell whether there was any."""
        tokens = count_tokens(text + "\n")
        if tokens > self._tokens or json_length(text) > self._characters:
            return False
        self._tokens -= tokens
        self._characters -= json_length(text + "\n")
        return True


def _with_text(answer: Recall, question: Question) -> Recall:
    """Add the text. Its closing line counts too, and may cost the last hits their place."""
    while True:
        lines = [
            line(verdict, with_body=question.full, brief=verdict.id in answer.brief)
            for verdict in answer.hits or answer.closest
        ]
        if answer.closest:
            lines.insert(0, CLOSEST_HEADING)
        for closing in (_closing(answer, _MOST_IDS_NAMED), _closing(answer, 0)):
            text = "\n".join([*lines, f"({closing})"] if closing else lines)
            if _Budget(question).take(text):
                return replace(answer, text=text, closing=closing)
        if answer.closest:
            answer = replace(answer, closest=answer.closest[:-1])
        elif answer.hits:
            answer = replace(answer, hits=answer.hits[:-1], omitted=answer.omitted + 1)
        else:  # no room for any text, but the caller can still tell that from no match
            return replace(answer, closing=_closing(answer, 0))


def _closing(answer: Recall, most_ids: int) -> str:
    parts = []
    if hidden := answer.hidden_stale:
        named = [_name(verdict) for verdict in hidden[:most_ids]]
        more = ", …" if len(hidden) > most_ids else ""
        which = f": {', '.join(named)}{more}" if named else ""
        parts.append(f"{len(hidden)} stale hidden{which}")
    if answer.already_sent:
        parts.append(f"{answer.already_sent} already sent")
    if answer.omitted:
        cause = " for lack of time" if answer.out_of_time else ""
        parts.append(f"{answer.omitted} left out{cause}")
    return "; ".join(parts)


def _name(verdict: Verdict) -> str:
    error = verdict.memory.error
    return one_line(f"{verdict.id} [{error}]" if error else verdict.id)
