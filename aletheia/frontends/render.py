"""Verdicts as JSON and as text, for the command line and the MCP server alike."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from aletheia.anchors.kinds import anchors_with_states
from aletheia.clock import timestamp
from aletheia.errors import AletheiaError, Conflict
from aletheia.memory import verdict_text
from aletheia.memory.verdict_text import Paint
from aletheia.model import ABSENT, MOVED, STALE, UNVERIFIABLE, VERIFIED, Memory, Saved, Verdict
from aletheia.repo.git.log import Commit
from aletheia.store import memory_file, yaml_header
from aletheia.text.display import error_line, one_line, plural, shorten

_SHOWN_APART = ("id", "claim", "anchors", "exact_names", "claim_seal", "doubts", "baseline")
_LONGEST_ECHO = 100


class Confirmed(Saved):
    """A memory that was not new, but said to be still true."""


Outcome = Saved | Memory | AletheiaError  # of one item of a batch; a Memory has been archived


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    keys = {
        "id": verdict.id,
        "claim": verdict.memory.claim,
        "freshness": verdict.freshness,
        "reasons": list(verdict.reasons),
        "pointers": [str(pointer) for pointer in verdict.pointers],
        "doubts": list(verdict.doubts),
        "basis": verdict.basis,
        "edited": verdict.edited,
        "changed_lines": verdict.changed_lines,
        "kind": verdict.memory.kind,
        "personal": verdict.memory.personal,
        "scopes": list(verdict.memory.scopes),
        "violations": [str(violation) for violation in verdict.violations],
    }
    if verdict.statement:
        keys |= {"statement": str(verdict.statement), "judged": verdict.memory.judged}
    return keys


def saved_json(saved: Saved) -> dict[str, Any]:
    verdict = saved.verdict
    return verdict_json(verdict) | {"anchors": verdict.memory.anchors, "notes": saved.notes}


def listed_json(verdict: Verdict) -> dict[str, Any]:
    memory = verdict.memory
    place = {"file": memory.file, "local": memory.local, "archived": memory.archived}
    return verdict_json(verdict) | {"tags": list(memory.tags), "status": memory.status} | place


def record_json(record: Any, *left_out: str) -> dict[str, Any]:
    """Return the keys of a record's verdict, and its other fields."""
    keys = verdict_json(record.verdict)
    for name, value in vars(record).items():
        if name not in ("verdict", *left_out):
            keys[name] = _commit_json(value) if isinstance(value, Commit) else value
    return keys


def _commit_json(commit: Commit) -> dict[str, str]:
    date = timestamp(commit.time)
    return {"id": commit.id, "author": commit.author, "date": date, "subject": commit.subject}


def details_json(verdict: Verdict, root: str) -> dict[str, Any]:
    """Return every stored field, unknown ones too, and each anchor's state."""
    memory = verdict.memory
    states = [
        {
            "anchor": state.anchor,
            "freshness": state.freshness,
            "reason": state.reason or None,
            "doubts": state.doubts,
            "pointers": [str(pointer) for pointer in state.pointers],
        }
        for state in verdict.anchors
    ]
    known = memory_file.header_of(memory) | listed_json(verdict)
    known |= {"body": memory.body, "anchor_states": states}
    if memory.error:
        return known
    header, _ = memory_file.parse(memory_file.text_of(Path(root, memory.file).read_bytes()))
    return known | {key: _typed(value) for key, value in header.items() if key not in known}


def _typed(value: Any) -> Any:
    """Return a bare number or truth value of an unknown key, as JSON would spell it."""
    if isinstance(value, yaml_header.Bare) and value[0] in "-0123456789tf" and len(value) < 19:
        with suppress(ValueError):
            typed = json.loads(value)
            if json.dumps(typed, allow_nan=False) == value:
                return typed
    return value


def details_text(verdict: Verdict, paint: Paint = str) -> str:
    memory = verdict.memory
    shown = [listed_line(verdict, paint)]
    if verdict.doubts and verdict.changed_lines:
        shown.append(verdict_text.quoted("\n".join(verdict.changed_lines)))
    for anchor, state in anchors_with_states(verdict):
        fine = "has changed" if state.doubts else "holds"
        outcome = state.reason or ", ".join(map(str, state.pointers)) or fine
        word = "check" if state.doubts else state.freshness
        shown.append(f"  {word:<8}  " + one_line(f"{anchor.heading} ({outcome})"))
        if anchor.is_quote:
            shown.append(verdict_text.quoted(anchor.kept_code()))
    header = {} if memory.error else memory_file.header_of(memory)
    for key, value in (header | {"file": memory.file}).items():
        if value not in (None, []) and key not in _SHOWN_APART:
            text = ", ".join(value) if isinstance(value, list) else str(value)
            shown.append(f"  {key}: {one_line(text)}")
    if memory.body:
        shown.append(verdict_text.quoted(memory.body, is_authors=True))
    return "\n".join(shown)


def tally(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdict.freshness for verdict in verdicts)
    order = (VERIFIED, MOVED, UNVERIFIABLE, STALE, ABSENT)
    parts = ", ".join(f"{counts[name]} {name}" for name in order if counts[name])
    if doubted := len([verdict for verdict in verdicts if verdict.doubts]):
        parts += f"; {doubted} to check"
    if broken := len([verdict for verdict in verdicts if verdict.violations]):
        parts += f"; the code breaks {plural(broken, 'rule')}"
    return plural(len(verdicts), "memory", "memories") + (f": {parts}" if parts else "")


def outcome_line(outcome: Outcome, paint: Paint = str) -> str:
    """Say how one attempt to save or settle a memory ended."""
    if isinstance(outcome, Memory):
        return archived_line(outcome)
    if isinstance(outcome, AletheiaError):
        start = f"conflict {outcome.existing_id}" if isinstance(outcome, Conflict) else "error"
        return error_line(f"{start} {outcome}")
    verdict = outcome.verdict
    if isinstance(outcome, Confirmed):
        return f"confirmed {_receipt(verdict, paint)}"
    if verdict.memory.judged:  # an answer to the queue
        quotes = _quotes(verdict, _LONGEST_ECHO // 3)
        return " ".join([verdict.id, verdict.memory.judged, *quotes[:1]])
    return f"saved {_receipt(verdict, paint)}"


def _receipt(verdict: Verdict, paint: Paint) -> str:
    """Name the memory, with each quoted range and its first line, so that a slip shows."""
    claim = shorten(one_line(verdict.memory.claim), _LONGEST_ECHO)
    headline = f"{one_line(verdict.id)} {verdict_text.labels(verdict, paint)} {claim}"
    places = _quotes(verdict, _LONGEST_ECHO // 2)
    return f"{headline} ({', '.join(places)})" if places else headline


def _quotes(verdict: Verdict, longest_line: int) -> list[str]:
    places = []
    for anchor, state in anchors_with_states(verdict):
        if anchor.is_quote and state.pointers:
            first_line = shorten(anchor.kept_code().partition("\n")[0].strip(), longest_line)
            places.append(one_line(f"{state.pointers[0]} `{first_line}`"))
    return places


def note_lines(saved: Saved, *, with_id: bool = False, verbose: bool = False) -> list[str]:
    """Return the notes that the author could not expect; if `verbose`, all, and the quoted code."""
    ending = f" ({saved.verdict.id})" if with_id else ""
    notes = saved.notes if verbose else saved.unexpected
    lines = [f"note: {one_line(note)}{ending}" for note in notes]
    for anchor, state in anchors_with_states(saved.verdict) if verbose else []:
        if anchor.is_quote:
            heading = one_line(f"quoted {', '.join(map(str, state.pointers))}")
            lines.append(f"note: {heading}{ending}\n{verdict_text.quoted(anchor.kept_code())}")
    return lines


def confirmed_text(
    saved: Saved, paint: Paint = str, *, verb: str = "confirmed", verbose: bool = False
) -> str:
    notes = note_lines(saved, verbose=verbose)
    return "\n".join([f"{verb} {_receipt(saved.verdict, paint)}", *notes])


def archived_line(memory: Memory) -> str:
    return one_line(f"archived {memory.id} as {memory.file}")


def listed_line(verdict: Verdict, paint: Paint = str) -> str:
    remark = "archived" if verdict.memory.archived else ""
    return verdict_text.line(verdict, paint, remark=remark, brief=True)
