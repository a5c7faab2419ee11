"""Keeping a document true in place, with the user's agent as the judge.

The queue offers each statement once, and the agent's `answers` become memories. From then on the
checker watches their evidence, and `full_audit` tells of those that are false or in doubt.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice

from aletheia.anchors.kinds import anchors_of
from aletheia.code import names
from aletheia.code.languages import is_code
from aletheia.documents.markdown import CODE, HEADING, Document, parse
from aletheia.documents.statements import Statement, rewritten, statements_in, tidied
from aletheia.errors import AletheiaError, Unreadable
from aletheia.instructions.answers import memory_of, write
from aletheia.instructions.audit import Audit, audit, references
from aletheia.instructions.audit.fixing import OpenFile
from aletheia.instructions.audit.names import name_of
from aletheia.instructions.audit.references import Reference, StaleReference
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.finding import judgements, read_documents
from aletheia.instructions.phrases import is_placeholder
from aletheia.memory.review import quoted_lines
from aletheia.model import FALSE, TRUE, Verdict
from aletheia.repo.paths import folder_of, has_store
from aletheia.store.memory_file import conflict_marker_line
from aletheia.store.writer import Writer
from aletheia.text.display import listed, shorten
from aletheia.workspace import Workspace

_MOST_CANDIDATES = 4
_MOST_HOMES = 2  # a name that is in more files than this leads nowhere
_LONGEST_CONTEXT = 50
_LONGEST_REFERENCE = 80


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
    documents, notes = read_documents(workspace, files, start)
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
    named = references.references_in(references.sentences_in(statement.document, passage))
    leads = [lead for each in named for lead in _leads(each, today)]
    leads.sort(key=lambda lead: lead in statement.text)
    # The evidence for a lost statement that is much like this one is the best lead.
    if alike := get_close_matches(statement.text, earlier, n=1, cutoff=0.5):
        leads = [*_evidence_of(earlier[alike[0]]), *leads]
    return Entry(
        statement.id,
        statement.file,
        statement.line,
        section="".join(passage.headings[-1:]),
        context=" > ".join(context),
        text=statement.text,
        candidates=list(dict.fromkeys(leads))[:_MOST_CANDIDATES],
    )


def _evidence_of(verdict: Verdict) -> list[str]:
    """Return where the quotes stand today, and the anchors that were given beside them."""
    places = [str(place) for place in quoted_lines(verdict)]
    anchors = anchors_of(verdict.memory)
    given = [each.heading for each in anchors if each.is_glob or each.pattern]
    return places + given or [each.path if each.is_self_locating else str(each) for each in anchors]


def _leads(reference: Reference, today: WorkTreeIndex) -> list[str]:
    """Return where a path or a name is. Only what is surely one is said to be nowhere."""
    is_marked = reference.style != "prose" and not is_placeholder(reference.text)
    if reference.path:
        places, ending = reference.places, reference.ending
        if present := [place for place in places if today.has(place)]:
            return present[:1]
        if any(path.endswith(ending) for path in today.files):
            namesakes = [path for path in today.files_ending(ending) if path[0] != "."]
            return namesakes if len(namesakes) <= _MOST_HOMES else []
        is_whole = reference.fills_its_span or reference.is_drawn or reference.style == "link"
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
        with suppress(Unreadable):
            outline = today.symbols.outline(path)
            meant = names.meanings([each.name for each in outline], name)
            declared += [f"{path}:{each.start}" for each in outline if each.name in meant]
    places = declared or files
    return places if len(places) <= _MOST_HOMES else []


def full_audit(root: str, files: Sequence[str], start: str, *, fix: bool) -> Audit:
    """Do as `audit`, and add the judged statements that are false or in doubt."""
    reports: list[StaleReference] = []
    notes = []
    if fix:  # first, since a path that is rewritten makes another statement of its passage
        with Workspace(root) as workspace:
            for document in _judged_documents(workspace, files, start):
                try:
                    reports += _correct(workspace, document)
                except (AletheiaError, OSError, UnicodeError) as error:
                    notes.append(f"{document.path} was not corrected: {error}")
    with Workspace(root) as workspace:
        for document in _judged_documents(workspace, files, start):
            reports += [_report(*pair) for pair in _troubled(workspace, document)]
        found = audit(workspace, files, start, fix=fix)
    reports = sorted([*reports, *found.reports], key=lambda report: (report.file, report.line))
    return Audit(reports, found.files, [*notes, *found.notes])


def _judged_documents(workspace: Workspace, files: Sequence[str], start: str) -> list[Document]:
    paths = {memory.statement_of for memory in judgements(workspace).values()}
    documents = read_documents(workspace, files, start)[0] if paths else []
    return [document for document in documents if document.path in paths]


def _troubled(workspace: Workspace, document: Document) -> Iterator[tuple[Statement, Verdict]]:
    judged = judgements(workspace)
    statements = [each for each in statements_in(document) if each.id in judged]
    verdicts = workspace.checker.verdicts([judged[each.id] for each in statements])
    for statement, verdict in zip(statements, verdicts, strict=True):
        if verdict.memory.judged == FALSE or verdict.stale or verdict.doubts:
            yield statement, verdict


def _report(statement: Statement, verdict: Verdict) -> StaleReference:
    memory = verdict.memory
    reference = shorten(" ".join(statement.text.split()), _LONGEST_REFERENCE)
    doubts = "; ".join(verdict.reasons if verdict.stale else verdict.doubts)
    fix = None
    if memory.judged != FALSE:
        reason = f"has changed evidence ({memory.id}): {doubts}"
    elif doubts:
        reason = f"was false, but its evidence changed, so judge it again ({memory.id}): {doubts}"
    else:
        reason = f"is false (see {listed(_evidence_of(verdict), 3)})"
        fix = memory.body or None
        if fix and "\n" not in fix:
            reason += f": {memory.claim}"
    kind: references.Kind = "refuted" if memory.judged == FALSE else "doubt"
    return StaleReference(statement.file, statement.line, reference, reason, kind, memory.id, fix)


def _correct(workspace: Workspace, document: Document) -> list[StaleReference]:
    """Write the document's corrections, which inherit their evidence, and return their reports."""
    mendable = [pair for pair in _troubled(workspace, document) if _report(*pair).fix]
    if not mendable:
        return []
    writer = Writer(workspace.root)
    with writer.lock():
        file = OpenFile(workspace.root, document)
        text = file.text
        for statement, verdict in reversed(mendable):  # so that the lines above keep their numbers
            text = rewritten(text, statement, tidied(statement, verdict.memory.body))
        after = parse(document.path, text.replace("\r\n", "\n"))
        if [each.kind for each in document.passages] != [each.kind for each in after.passages]:
            raise AletheiaError("a correction would change its structure; mend it by hand")
        # The memories go first: until the document has their statements, they do nothing.
        refuted = {statement.passage: verdict.memory for statement, verdict in mendable}
        old_passages = dict(zip(after.passages, document.passages, strict=True))
        for new in statements_in(after):
            if memory := refuted.get(old_passages[new.passage]):
                heir = memory_of(new, folder_of(memory.file), new.text, TRUE)
                write(writer, replace(heir, anchors=memory.anchors, exact_names=memory.exact_names))
        file.save(text)
    return [replace(_report(*pair), fixed=True) for pair in mendable]
