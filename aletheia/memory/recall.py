"""Answering a question: rank first, then check only as many memories as the budget has room for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from aletheia.errors import OutOfTime
from aletheia.memory.candidates import Candidates, Question
from aletheia.memory.session import Session
from aletheia.memory.verdict_text import line
from aletheia.model import FACT, NO_BASIS, TRUE, Memory, Verdict
from aletheia.text.display import count_tokens, json_length, one_line
from aletheia.workspace import Workspace

CLOSEST_HEADING = "No memory matches well. The closest, which may be beside the point:"
_MOST_CLOSEST = 3
_WORTH_IN_DOUBT = 0.85  # of its score
_MOST_HELD_BACK = 10
_MOST_IDS_NAMED = 8
_MOST_TOO_LONG = 5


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
    found = {workspace: Candidates(workspace, question) for workspace in sessions}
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
            if verdict.is_dormant or (is_loaded and _only_repeats(verdict)):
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


def _only_repeats(verdict: Verdict) -> bool:
    """Tell whether it has nothing to say against the statement that it is evidence for."""
    return verdict.memory.judged == TRUE and not verdict.stale and not verdict.doubts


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
