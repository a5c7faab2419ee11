"""The four tools, each of which takes a folder first. Its other parameters are its schema.

Every call looks at the files afresh, so it sees edits made while the server runs.
"""

import contextlib
import json
import os
from difflib import get_close_matches
from typing import Annotated, Any

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from aletheia.codemap import MAP_BUDGET
from aletheia.errors import AletheiaError, NoStore
from aletheia.frontends import render, review_text
from aletheia.frontends.batch import run_batch
from aletheia.frontends.queue_text import queue_text
from aletheia.memory import verdict_text
from aletheia.memory.draft import Draft, draft_of
from aletheia.memory.recall import DEFAULT_BUDGET, DEFAULT_LIMIT
from aletheia.model import ACTIVE, DEFAULT_CONFIDENCE, FACT, MOVED, Saved, Verdict
from aletheia.project import Project
from aletheia.store.personal import folder_problems
from aletheia.text.display import count_tokens, one_line

_WHEN = "2-3 tasks or symptoms, in words the claim lacks"
_ANCHORS = (
    "For a claim about every place: sites:GLOB::REGEX. Also symbol:PATH::NAME, body:PATH::NAME, "
    "within:PATH::NAME::REGEX, contains:PATH::REGEX, absent:GLOB::REGEX, exists:PATH, file:PATH"
)
_MEMORIES = "Several: claims, confirms, forgets or queue answers"
_STATE = "List, and do not search: active, ok, check, stale, broken, superseded or archived"
_NOTHING_DONE = "Nothing was read or saved."
_MOST_LISTED = 50
_MOST_REVIEWED = 20
_MOST_QUEUED = 30
_LONGEST_ARGUMENT = 4_000_000


def no_store_text(error: NoStore) -> str:
    return one_line(f"Nothing was read or saved: {error}. These tools work as soon as it has run.")


def _urgency(verdict: Verdict) -> tuple[bool, ...]:
    has_moved = verdict.freshness == MOVED
    return bool(verdict.violations), verdict.stale, bool(verdict.doubts), has_moved


def recall(
    start: str,
    query: str = "",
    map: bool = False,
    budget: Annotated[int, Field(ge=0, description="In tokens")] = DEFAULT_BUDGET,
    limit: Annotated[int, Field(ge=1)] = DEFAULT_LIMIT,
    full: Annotated[bool, Field(description="Add the bodies")] = False,
    stale: Annotated[bool, Field(description="Show stale memories too")] = False,
    tag: str | None = None,
    path: Annotated[str | None, Field(description="A file or folder to keep to")] = None,
    session: Annotated[str | None, Field(description="Skip what this id already got")] = None,
    state: Annotated[str | None, Field(description=_STATE)] = None,
    kind: Annotated[str | None, Field(description="List all of this kind")] = None,
) -> str:
    """Find what is known about a topic, verified against today's code, with file:line.
    Call it before searching. map: true adds the files and declarations that matter most."""
    project = Project.around(start)
    filters = {"tag": tag, "path": path}
    if state or kind:
        if query:
            raise AletheiaError("state and kind list memories, and take no query")
        verdicts = project.list(state=state or ACTIVE, kind=kind, **filters)
        lines = [render.listed_line(verdict) for verdict in verdicts[:_MOST_LISTED]]
        return "\n".join([*lines, render.tally(verdicts)])
    code = project.map(query, budget=min(MAP_BUDGET, budget // 2)) if map else None
    map_text = f"Code map:\n{code.text.rstrip()}" if code and code.text else ""
    if map_text:
        budget -= count_tokens(map_text + "\n\n")
    try:
        answer = project.recall(
            query, budget=budget, limit=limit, full=full, stale=stale, session=session, **filters
        )
    except NoStore as error:
        text = no_store_text(error)
    else:
        silence = f"({answer.closing})" if answer.closing else "No memory matches."
        text = "\n".join([answer.text or silence, *[one_line(it) for it in folder_problems()]])
    return f"{text}\n\n{map_text}".rstrip()


def remember(
    start: str,
    claim: str | None = None,
    cite: Annotated[list[str] | None, Field(description="The fewest lines that prove it")] = None,
    when: Annotated[list[str] | None, Field(description=_WHEN)] = None,
    anchors: Annotated[list[str] | None, Field(description=_ANCHORS)] = None,
    pin: Annotated[bool, Field(description="Check its names and values")] = False,
    kind: Annotated[str, Field(description="fact, rule, decision, lesson")] = FACT,
    scope: Annotated[list[str] | None, Field(description="A rule's globs")] = None,
    body: str = "",
    tags: list[str] | None = None,
    ttl: Annotated[str | None, Field(description="Such as 30d")] = None,
    confidence: float = DEFAULT_CONFIDENCE,
    supersedes: Annotated[list[str] | None, Field(description="Ids it replaces")] = None,
    source: str = "",
    local: Annotated[bool, Field(description="Not in git")] = False,
    personal: Annotated[bool, Field(description="This user's, across projects; no cite")] = False,
    shared: Annotated[bool, Field(description="Share a local one's successor")] = False,
    force: Annotated[bool, Field(description="Despite a conflict")] = False,
    confirm: Annotated[list[str] | None, Field(description="Ids still true")] = None,
    forget: Annotated[list[str] | None, Field(description="Ids to archive")] = None,
    memories: Annotated[list[dict[str, Any]] | None, Field(description=_MEMORIES)] = None,
) -> str:
    """Save one lasting fact, saying what the code does: {"claim": "Uploader.send retries 5
    times", "cite": ["app/upload.py:4-5"], "pin": true, "when": ["files go missing", "flaky
    network"]}. If a fact changed, give supersedes. Or settle several: {"memories":
    [{"confirm": "ID"}, {"forget": "ID"}]}. Confirming a stale one needs cite."""
    project = Project.around(start)
    items = ([] if claim is None else [{"claim": claim}]) + (memories or [])
    if items and (confirm or forget):
        raise AletheiaError("give confirm and forget in a call with no claim")
    if items:
        source = source or os.environ.get("ALETHEIA_SOURCE") or "mcp"
        return _save(project, items, draft_of(locals() | {"claim": ""}))
    if not confirm and not forget:
        raise AletheiaError("give a claim, a list of them as memories, confirm or forget")
    forgotten = [project.get(prefix).id for prefix in forget or []]  # fail before any is changed
    report: list[str] = []
    if confirm:
        confirmed = project.confirm(confirm, cite=cite or [], force=force, when=when or [])
        report += map(render.confirmed_text, confirmed)
    report += map(render.archived_line, project.forget_all(forgotten))
    return "\n".join(report)


def _save(project: Project, items: list[dict[str, Any]], defaults: Draft) -> str:
    outcomes = list(run_batch(project, items, defaults))
    no_store = [outcome for outcome in outcomes if isinstance(outcome, NoStore)]
    if no_store == outcomes:
        raise no_store[0]
    report = []
    for outcome in outcomes:
        report.append(render.outcome_line(outcome))
        if isinstance(outcome, Saved):
            report += render.note_lines(outcome)
    if all(isinstance(outcome, AletheiaError) for outcome in outcomes):
        raise ToolError("\n".join(report))
    return "\n".join(report)


def get(start: str, id: str) -> str:
    """Show one memory in full: its body, and the state of each anchor."""
    return render.details_text(Project.around(start).get(id))


def verify(
    start: str,
    id: str | None = None,
    reseal: bool = False,
    pin: bool = False,
    ttl: str | None = None,
    review: bool = False,
    all: Annotated[bool, Field(description="With review: weak ones too")] = False,
    queue: Annotated[bool, Field(description="List CLAUDE.md's unjudged statements")] = False,
    files: Annotated[list[str] | None, Field(description="With queue: other documents")] = None,
    limit: Annotated[int, Field(ge=1, description="With queue")] = _MOST_QUEUED,
    code: Annotated[bool, Field(description="With queue: code, headings")] = False,
) -> str:
    """Check one memory, or all. review: true lists those to settle through remember, with
    their diffs. With an id, reseal: true confirms it, and pin: true anchors its values."""
    if queue or files:
        waiting = Project.around(start).queue(files or (), limit=limit, code=code)
        notes = [f"note: {one_line(note)}" for note in waiting.notes]
        return "\n".join([*notes, queue_text(waiting)])
    project = Project.open(start)
    if (reseal and not id) or ((pin or ttl) and not reseal):
        raise AletheiaError("reseal needs an id, and pin and ttl go with reseal")
    if review:
        if id:
            raise AletheiaError("review takes no id")
        return review_text.queue_text(project.review(all=all), most=_MOST_REVIEWED)
    if id and reseal:
        return render.confirmed_text(project.reseal(id, pin=pin, ttl=ttl), verb="resealed")
    if id:
        return verdict_text.line(project.get(id))
    verdicts = project.verify()
    shown = sorted(verdicts, key=_urgency, reverse=True)[:_MOST_LISTED]
    return "\n".join([*map(verdict_text.line, shown), render.tally(verdicts)])


def as_meant(arguments: dict[str, Any], schemas: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments with no nulls, and with a list wherever one item stands for one.

    An unknown key is refused. Dropped in silence, a misspelt `anchors` would save a bare claim.
    """
    meant = {}
    for key, value in arguments.items():
        if value is None:
            continue
        if key not in schemas:
            keys = ", ".join(schemas)
            guesses = get_close_matches(key.lower(), schemas, n=1)
            hint = f"did you mean {guesses[0]!r}?" if guesses else f"the keys are {keys}."
            raise ToolError(one_line(f"unknown key {key[:80]!r}; {hint} {_NOTHING_DONE}"))
        if len(value if isinstance(value, str) else str(value)) > _LONGEST_ARGUMENT:
            limit = f"the limit of {_LONGEST_ARGUMENT:,} characters"
            raise ToolError(f"{key} is over {limit}; send less at a time. {_NOTHING_DONE}")
        types = [choice.get("type") for choice in schemas[key].get("anyOf", [schemas[key]])]
        meant[key] = _listed(value) if "array" in types else value
    return meant


def _listed(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)  # some clients send a list as its JSON text
    if value == "":
        return []
    return value if isinstance(value, list) else [value]
