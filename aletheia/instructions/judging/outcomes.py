"""What `audit` says of the judged statements, and writing the corrections of the false ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aletheia.documents.document import Document
from aletheia.documents.markdown import parse
from aletheia.documents.statements import Statement, rewritten, statements_in, tidied
from aletheia.errors import AletheiaError
from aletheia.instructions.audit import audit
from aletheia.instructions.audit.fixing import editing
from aletheia.instructions.audit.reports import DOUBT, REFUTED, Audit, StaleReference
from aletheia.instructions.finding import judgements, read_documents
from aletheia.instructions.judging.answers import memory_of, write
from aletheia.instructions.judging.queue import evidence_of
from aletheia.model import FALSE, TRUE, Verdict
from aletheia.repo.paths import folder_of
from aletheia.store.writer import Writer
from aletheia.text.display import listed, shorten
from aletheia.workspace import Workspace

_LONGEST_REFERENCE = 80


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
    documents = read_documents(workspace, files, start, judged_too=True)[0] if paths else []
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
    kind, fix = REFUTED, None
    if memory.judged != FALSE:
        kind, reason = DOUBT, f"has changed evidence ({memory.id}): {doubts}"
    elif doubts:
        reason = f"was false, but its evidence changed, so judge it again ({memory.id}): {doubts}"
    else:
        reason = f"is false (see {listed(evidence_of(verdict), 3)})"
        fix = memory.body or None
        if fix and "\n" not in fix:
            reason += f": {memory.claim}"
    return StaleReference(statement.file, statement.line, reference, reason, kind, memory.id, fix)


def _correct(workspace: Workspace, document: Document) -> list[StaleReference]:
    """Write the document's corrections, which inherit their evidence, and return their reports."""
    mendable = [pair for pair in _troubled(workspace, document) if _report(*pair).fix]
    if not mendable:
        return []
    writer = Writer(workspace.root)
    with writer.lock(), editing(workspace.root, document) as draft:
        for statement, verdict in reversed(mendable):  # so that the lines above keep their numbers
            draft.text = rewritten(draft.text, statement, tidied(statement, verdict.memory.body))
        after = parse(document.path, draft.text.replace("\r\n", "\n"))
        if [each.kind for each in document.passages] != [each.kind for each in after.passages]:
            raise AletheiaError("a correction would change its structure; mend it by hand")
        # The memories go first: until the document has their statements, they do nothing.
        refuted = {statement.passage: verdict.memory for statement, verdict in mendable}
        old_passages = dict(zip(after.passages, document.passages, strict=True))
        for new in statements_in(after):
            if memory := refuted.get(old_passages[new.passage]):
                heir = memory_of(new, folder_of(memory.file), new.text, TRUE)
                write(writer, replace(heir, anchors=memory.anchors, exact_names=memory.exact_names))
    return [replace(_report(*pair), fixed=True) for pair in mendable]
