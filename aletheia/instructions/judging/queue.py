"""The statements that nobody has judged yet, each with places to start looking."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

from aletheia.anchors.kinds import anchors_of
from aletheia.code import names
from aletheia.code.languages import is_code
from aletheia.documents.statements import Statement, statements_in
from aletheia.errors import Unreadable
from aletheia.instructions.audit.references import PROSE, Reference, references_in
from aletheia.instructions.audit.sentences import Sentence, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_sample
from aletheia.instructions.finding import home_of, judgements, read_documents
from aletheia.memory.review import quoted_lines
from aletheia.model import Verdict
from aletheia.store.memory_file import conflict_marker_line
from aletheia.text.display import shorten
from aletheia.workspace import Workspace

_MOST_CANDIDATES = 4
_MOST_HOMES = 2  # a name that is in more files than this leads nowhere
_LONGEST_CONTEXT = 50
_PATH = re.compile(r"[\w.@/-]*(?:/[\w.-]*|\w\w\.[a-z]{1,5})")
_NAME = re.compile(r"[A-Za-z_][\w.]*")
_LIKE_CODE = re.compile(r"[a-z][A-Z]|\w_\w")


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
    """Return the queue for `files`, or for all that `audit` reads. `code` adds blocks of code."""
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
                if statement.id not in judged and (code or not statement.is_code):
                    waiting.setdefault(statement.id, statement)
    today = WorkTreeIndex(workspace, {document.path: document.text for document in documents})
    verdicts = workspace.checker.verdicts([each for each in judged.values() if each.anchors])
    earlier = {verdict.memory.claim: verdict for verdict in verdicts if not verdict.statement}
    entries = [_entry(statement, today, earlier) for statement in islice(waiting.values(), limit)]
    return Queue(entries, len(waiting), notes)


def _entry(statement: Statement, today: WorkTreeIndex, earlier: dict[str, Verdict]) -> Entry:
    passage = statement.passage
    titles = " | ".join(title for title, _ in passage.cells)
    context = [shorten(each, _LONGEST_CONTEXT) for each in (*passage.lead_ins, titles) if each]
    sentences = [Sentence(statement.document, passage, *each[1:]) for each in passage.sentences()]
    leads = [lead for each in references_in(sentences) for lead in _leads(each, today)]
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
    """Return where the evidence stands for the lost statement that is most like this one."""
    for claim in get_close_matches(statement.text, earlier, n=1, cutoff=0.5):
        verdict = earlier[claim]
        exact = [str(place) for place in quoted_lines(verdict)]
        return exact or [anchor.path for anchor in anchors_of(verdict.memory)]
    return []


def _leads(reference: Reference, today: WorkTreeIndex) -> Iterator[str]:
    """Yield where a path or a name is, or that it is nowhere."""
    text = reference.text.removeprefix("./").rstrip("/")
    is_path = bool(_PATH.fullmatch(reference.text))
    is_marked = reference.fills_its_span and not text.islower()
    is_name = _NAME.fullmatch(text) and (_LIKE_CODE.search(text) or is_marked)
    if is_path:
        for folder in (home_of(reference.file), ""):
            if today.has(path := posixpath.join(folder, reference.folder, text)):
                yield path
                return
        if today.has_ending(text):
            files = [path for path in today.files if path.endswith(f"/{text}")]
            yield from files if len(files) <= _MOST_HOMES else ()
            return
    if not is_path and not is_name:
        return
    if files := today.mentioning(text):
        yield from _places_of(text, [path for path in files if not is_sample(path)], today)
    elif reference.style != PROSE and not is_placeholder(text):
        yield f"not found: {text}"


def _places_of(name: str, files: list[str], today: WorkTreeIndex) -> list[str]:
    """Return the name's declarations, or else the files that have it, if there are few."""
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
