"""The statements that nobody has judged yet, each with places to start looking."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

from aletheia.anchors.kinds import anchors_of
from aletheia.code import names
from aletheia.code.languages import is_code
from aletheia.documents.document import CODE, HEADING
from aletheia.documents.statements import Statement, statements_in
from aletheia.errors import Unreadable
from aletheia.instructions.audit.names import name_of
from aletheia.instructions.audit.references import (
    LINK,
    PROSE,
    Reference,
    references_in,
    sentences_in,
)
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.finding import judgements, read_documents
from aletheia.instructions.phrases import is_placeholder
from aletheia.memory.review import quoted_lines
from aletheia.model import Verdict
from aletheia.repo.paths import has_store
from aletheia.store.memory_file import conflict_marker_line
from aletheia.text.display import shorten
from aletheia.workspace import Workspace

_MOST_CANDIDATES = 4
_MOST_HOMES = 2  # a name that is in more files than this leads nowhere
_LONGEST_CONTEXT = 50


@dataclass(frozen=True)
class Entry:
    """One statement in the queue."""

    id: str
    file: str
    line: int
    section: str  # the heading above it
    context: str  # the items or the paragraph that lead to it, and its table's titles
    text: str
    candidates: list[str]  # places to look, and names that could not be found


@dataclass(frozen=True)
class Queue:
    """The first of the statements that are still to be judged."""

    entries: list[Entry]
    waiting: int  # in all
    notes: list[str]


def queue(
    workspace: Workspace, files: Sequence[str], start: str, limit: int | None, *, code: bool
) -> Queue:
    """Return the queue for `files`, or for all that `audit` reads. `code` adds the other kinds."""
    documents, notes = read_documents(workspace, files, start, judged_too=True)
    if not documents and not notes:
        notes.append("found no CLAUDE.md, AGENTS.md or the like; name a file")
    if not files:  # what every conversation loads matters most
        documents.sort(key=lambda document: document.path.count("/"))
    judged = judgements(workspace)
    waiting: dict[str, Statement] = {}
    for document in documents:
        if os.path.isabs(document.path):
            notes.append(f"skipped {document.path}, as only the project's own files can be watched")
        elif line := conflict_marker_line(document.text):
            notes.append(f"skipped {document.path}, as line {line} has a merge conflict; settle it")
        else:
            for statement in statements_in(document):
                is_wanted = code or statement.passage.kind not in (CODE, HEADING)
                if is_wanted and statement.id not in judged:
                    waiting.setdefault(statement.id, statement)
    if waiting and not has_store(workspace.root):
        notes.insert(0, "there is no store to keep answers in; run `aletheia init` first")
    today = WorkTreeIndex(workspace, documents)
    verdicts = workspace.checker.verdicts([each for each in judged.values() if each.anchors])
    earlier = {verdict.memory.claim: verdict for verdict in verdicts if not verdict.statement}
    entries = [_entry(statement, today, earlier) for statement in islice(waiting.values(), limit)]
    return Queue(entries, len(waiting), notes)


def _entry(statement: Statement, today: WorkTreeIndex, earlier: dict[str, Verdict]) -> Entry:
    passage = statement.passage
    titles = " | ".join(title for title, _ in passage.cells)
    context = [shorten(each, _LONGEST_CONTEXT) for each in (*passage.lead_ins, titles) if each]
    references = references_in(sentences_in(statement.document, passage))
    leads = [lead for each in references for lead in _leads(each, today)]
    leads.sort(key=lambda lead: lead in statement.text)
    candidates = list(dict.fromkeys([*_old_evidence(statement, earlier), *leads]))
    return Entry(
        statement.id,
        statement.file,
        statement.line,
        section="".join(passage.headings[-1:]),
        context=" > ".join(context),
        text=statement.text,
        candidates=candidates[:_MOST_CANDIDATES],
    )


def _old_evidence(statement: Statement, earlier: dict[str, Verdict]) -> list[str]:
    """Return the evidence for the lost statement that is most like this one."""
    claims = get_close_matches(statement.text, earlier, n=1, cutoff=0.5)
    return evidence_of(earlier[claims[0]]) if claims else []


def evidence_of(verdict: Verdict) -> list[str]:
    """Return where the quotes stand today, and the anchors that were given beside them."""
    places = [str(place) for place in quoted_lines(verdict)]
    anchors = anchors_of(verdict.memory)
    given = [each.heading for each in anchors if each.is_glob or each.pattern]
    return places + given or [each.path if each.is_self_locating else str(each) for each in anchors]


def _leads(reference: Reference, today: WorkTreeIndex) -> list[str]:
    """Return where a path or a name is. Only what is surely one is said to be nowhere."""
    is_marked = reference.style != PROSE and not is_placeholder(reference.text)
    if reference.path:
        places, ending = reference.places, reference.ending
        if present := [place for place in places if today.has(place)]:
            return present[:1]
        if any(path.endswith(ending) for path in today.files):
            namesakes = [path for path in today.files_ending(ending) if path[0] != "."]
            return namesakes if len(namesakes) <= _MOST_HOMES else []
        is_whole = reference.fills_its_span or reference.is_drawn or reference.style == LINK
        is_a_path = is_marked and is_whole and reference.is_plausible_path
        if is_a_path and places and not today.has_ending(ending):
            return [] if today.may_be_made(places[0], reference.path) else [f"not found: {ending}"]
    name = name_of(reference)
    if name is None:
        return []
    text = ".".join([*name.qualifiers, name.leaf])
    if today.mentioning(name.leaf):
        return _places_of(text, today.own_code_with(text), today)
    return [f"not found: {text}"] if is_marked and not name.is_plain else []


def _places_of(name: str, files: list[str], today: WorkTreeIndex) -> list[str]:
    """Return the name's declarations, or else the source files that have it, if there are few."""
    declared = []
    for path in filter(is_code, files[:30]):
        try:
            outline = today.symbols.outline(path)
        except Unreadable:
            continue
        meant = names.meanings([each.name for each in outline], name)
        declared += [f"{path}:{each.start}" for each in outline if each.name in meant]
    places = declared or files
    return places if len(places) <= _MOST_HOMES else []
