"""Answering a question: rank first, then check only as many memories as the budget has room for."""

from __future__ import annotations

from aletheia.anchors.moves import can_move
from aletheia.anchors.spec import parse_valid
from aletheia.errors import OutOfTime, Unreadable
from aletheia.files.paths import is_inside
from aletheia.files.tree import FOLDER
from aletheia.memory.lines import line
from aletheia.memory.search import key
from aletheia.memory.session import Session
from aletheia.memory.workspace import Workspace
from aletheia.model import Memory, Verdict
from aletheia.record import Record
from aletheia.text import count_tokens, one_line

DEFAULT_BUDGET = 1_500
DEFAULT_LIMIT = 10
_MOST_IDS_NAMED = 8
_MOST_TOO_LONG = 5


class Recall(Record):
    hits: tuple[Verdict, ...] = ()
    hidden_stale: tuple[Verdict, ...] = ()
    already_sent: int = 0
    omitted: int = 0  # left out for lack of room or time, unchecked
    text: str = ""  # the hits and a closing line, within the budget
    out_of_time: bool = False


class Question(Record):
    query: str = ""
    budget: int = DEFAULT_BUDGET
    limit: int = DEFAULT_LIMIT
    full: bool = False
    stale: bool = False
    tag: str | None = None
    path: str | None = None  # normalised


def recall(workspace: Workspace, question: Question, session: Session) -> Recall:
    """Tells `session` of the hits; saving it is left to the caller."""
    hits: list[Verdict] = []
    hidden: list[Verdict] = []
    already_sent = too_long = used = 0
    out_of_time = False
    waiting = _candidates(workspace, question)[::-1]
    while waiting and len(hits) < question.limit and too_long < _MOST_TOO_LONG:
        try:
            verdict = workspace.checker.verdict(waiting[-1])
        except OutOfTime:
            out_of_time = True
            break
        waiting.pop()
        if question.path and not _is_anchored_in(verdict, question.path):
            continue
        cost = count_tokens(line(verdict, with_body=question.full) + "\n")
        if verdict.stale and not question.stale:
            hidden.append(verdict)
        elif session.knows(verdict):
            already_sent += 1
        elif used + cost > question.budget:
            too_long += 1
        else:
            hits.append(verdict)
            used += cost
    hits.sort(key=lambda verdict: verdict.stale)
    omitted = too_long + len(waiting)
    found = Recall(tuple(hits), tuple(hidden), already_sent, omitted, out_of_time=out_of_time)
    found = _with_text(found, question)
    for verdict in found.hits:
        session.tell(verdict)
    return found


def anchored_in(workspace: Workspace, path: str) -> list[Memory]:
    """The memories whose evidence is in this file, and some that may have moved into it."""
    keys = [key("path", path)]
    try:
        if can_move(path):
            keys += {key("name", found.name) for found in workspace.checker.symbols.outline(path)}
    except Unreadable:
        pass
    return workspace.search.with_keys(keys)


def _candidates(workspace: Workspace, question: Question) -> list[Memory]:
    """Best first. A claim with no anchors comes after all that have some."""
    path, tag = question.path, question.tag
    if question.query.strip():
        scored = workspace.search.matching(question.query, exhaustive=bool(path or tag))
        # An unreadable file might be the answer, so it is always named.
        unreadable = workspace.search.with_keys([key("error")])
        scored += [(memory, 0) for memory in unreadable]
    elif path and path != "." and workspace.tree.kind(path) != FOLDER:
        scored = [(memory, 1) for memory in anchored_in(workspace, path)]
    else:
        scored = [(memory, 1) for memory in workspace.store.active()]
    if path:
        scored = [pair for pair in scored if _may_be_in(workspace, pair[0], path)]
    if tag:
        scored = [pair for pair in scored if tag.casefold() in map(str.casefold, pair[0].tags)]

    def rank(pair: tuple[Memory, float]) -> tuple[bool, bool, float, float, str]:
        memory, score = pair
        weighted = score * (0.5 + memory.confidence / 2)
        return not memory.error, not memory.anchors, -weighted, -(memory.updated or 0), memory.id

    return [memory for memory, _ in sorted(scored, key=rank)]


def _may_be_in(workspace: Workspace, memory: Memory, path: str) -> bool:
    """Without a search for moves: anchored there, or sealed and no longer at home."""
    for anchor in parse_valid(memory.anchors):
        if is_inside(anchor.path, path):
            return True
        try:
            is_sealed = anchor.kind == "symbol" and anchor.seal
            if is_sealed and not workspace.checker.symbols.declared(anchor.path, anchor.name):
                return True
        except Unreadable:
            return True
    return False


def _is_anchored_in(verdict: Verdict, path: str) -> bool:
    stored = [anchor.path for anchor in parse_valid(verdict.memory.anchors)]
    today = [pointer.path for pointer in verdict.pointers]
    return any(is_inside(place, path) for place in stored + today)


def _with_text(found: Recall, question: Question) -> Recall:
    """The closing line counts against the budget too, and may cost the last hits their place."""
    while True:
        lines = [line(verdict, with_body=question.full) for verdict in found.hits]
        for closing in (_closing(found, _MOST_IDS_NAMED), _closing(found, 0)):
            text = "\n".join(filter(None, [*lines, closing]))
            if count_tokens(text + "\n") <= question.budget:
                return found.replace(text=text)
        if not found.hits:
            return found
        found = found.replace(hits=found.hits[:-1], omitted=found.omitted + 1)


def _closing(found: Recall, most_ids: int) -> str:
    parts = []
    if hidden := found.hidden_stale:
        named = [_name(verdict) for verdict in hidden[:most_ids]]
        more = ", …" if len(hidden) > most_ids else ""
        parts.append(
            f"{len(hidden)} stale hidden" + (f": {', '.join(named)}{more}" if named else "")
        )
    if found.already_sent:
        parts.append(f"{found.already_sent} already sent")
    if found.omitted:
        parts.append(
            f"{found.omitted} left out" + (" for lack of time" if found.out_of_time else "")
        )
    return f"({'; '.join(parts)})" if parts else ""


def _name(verdict: Verdict) -> str:
    return one_line(
        f"{verdict.id} [{verdict.memory.error}]" if verdict.memory.error else verdict.id
    )
