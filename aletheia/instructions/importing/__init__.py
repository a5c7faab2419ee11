"""Turning what a team has written for its agents into memories.

`cutting` finds the statements, `intent` their kinds and scopes, and `evidence` their anchors. A
memory's file has no date and no line number, so two people who import a file write the same bytes.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property

from aletheia.anchors.check import seal_of_claim
from aletheia.anchors.seal import Sealed
from aletheia.errors import AletheiaError
from aletheia.instructions.audit import StaleReference, audit
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.document import Document
from aletheia.instructions.importing import intent
from aletheia.instructions.importing.cutting import statements_of
from aletheia.instructions.importing.evidence import Anchorer
from aletheia.instructions.importing.known import Known, id_of
from aletheia.instructions.importing.outcome import KNOWN, NEW, REFUSED, Import, ImportedStatement
from aletheia.instructions.importing.sources import documents_to_import, is_personal, source_of
from aletheia.instructions.importing.statement import Statement
from aletheia.memory.draft import Draft, checked
from aletheia.model import FACT, IMPORTED, Memory
from aletheia.repo.paths import LOCAL, MEMORIES
from aletheia.store.memory_file import header_of
from aletheia.store.writer import Writer
from aletheia.text import credentials
from aletheia.workspace import Workspace

__all__ = ["Import", "import_files"]

_NO_EVIDENCE = Sealed([], [])


def import_files(workspace: Workspace, files: Sequence[str], start: str, *, apply: bool) -> Import:
    """Import `files`, named from the folder `start`, or else all that `audit` reads."""
    documents, notes = documents_to_import(workspace, files, start)
    if not documents and not notes:
        notes = ["found no CLAUDE.md, AGENTS.md or the like; name a file or folder"]
    importer = _Importer(workspace, documents, apply)
    statements = importer.run()
    sources = {source_of(document) for document in documents}
    outdated = importer.known.no_longer_said(sources, {each.id for each in statements})
    return Import(statements, len(documents), apply, notes, outdated)


class _Importer:
    def __init__(self, workspace: Workspace, documents: list[Document], apply: bool) -> None:
        self.known = Known(workspace)
        self._workspace = workspace
        self._documents = documents
        self._writer = Writer(workspace.root) if apply else None
        self._today = WorkTreeIndex(workspace, {each.path: each.text for each in documents})
        self._anchorer = Anchorer(workspace, self._today)

    def run(self) -> list[ImportedStatement]:
        """Import each statement once, the team's before the personal ones."""
        outcomes = []
        seen: set[str] = set()
        personal = {each for each in self._documents if is_personal(each, self._today)}
        for document in sorted(self._documents, key=lambda each: each in personal):
            is_local = document in personal
            for statement in statements_of(document):
                memory_id = id_of(statement, is_local)
                if seen.isdisjoint([memory_id, id_of(statement, is_local=False)]):
                    seen.add(memory_id)
                    outcomes.append(self._import(statement, memory_id, is_local))
        return outcomes

    def _import(self, statement: Statement, memory_id: str, is_local: bool) -> ImportedStatement:
        place = (statement.document.path, statement.origin.line)
        if known_id := self.known.id_for(statement, is_local):
            return ImportedStatement(*place, KNOWN, known_id)
        if reason := _refusal(statement):
            return ImportedStatement(*place, REFUSED, reason=reason)
        memory = self._memory(statement, memory_id, is_local)
        if self._writer:
            with self._writer.lock():
                if not os.path.lexists(os.path.join(self._workspace.root, memory.file)):
                    self._writer.create(memory.file, header_of(memory), memory.body)
        return ImportedStatement(*place, NEW, memory_id, self._workspace.checker.verdict(memory))

    def _memory(self, statement: Statement, memory_id: str, is_local: bool) -> Memory:
        doubts = self._doubts(statement)
        kind = intent.stated_kind(statement)
        sealed = None
        if not doubts:
            is_fact = kind in (None, FACT)
            find = self._anchorer.for_fact if is_fact else self._anchorer.for_rule
            sealed = find(statement)
        kind = kind or (FACT if sealed or doubts else intent.likely_kind(statement))
        sealed = sealed or _NO_EVIDENCE
        local_folder = self._writer.local_folder if self._writer and is_local else LOCAL
        return Memory(
            id=memory_id,
            file=f"{local_folder if is_local else MEMORIES}/{memory_id}.md",
            claim=statement.claim,
            anchors=sealed.texts,
            tags=(IMPORTED,),
            body=statement.body,
            source=source_of(statement.document),
            exact_names=sealed.needs_exact_names,
            claim_seal=seal_of_claim(statement.claim) if sealed.anchors else "",
            doubts=doubts or sealed.doubts,
            kind=kind,
            scopes=intent.scopes_of(statement.document, kind),
        )

    def _doubts(self, statement: Statement) -> tuple[str, ...]:
        """Return what `audit` has against the statement's own lines, or against its context."""
        doubts = []
        for report in self._reports.get(statement.document.path, []):
            if _bears_on(report, statement):
                doubts.append(credentials.redact_eagerly(f"{report.reference} {report.reason}"))
        return tuple(dict.fromkeys(doubts))

    @cached_property
    def _reports(self) -> dict[str, list[StaleReference]]:
        paths = [document.path for document in self._documents]
        by_file: dict[str, list[StaleReference]] = {}
        for report in audit(self._workspace, paths).reports:
            by_file.setdefault(report.file, []).append(report)
        return by_file


def _bears_on(report: StaleReference, statement: Statement) -> bool:
    if report.line < statement.origin.line:
        return any(report.reference in part for part in statement.context)
    if report.line not in statement.lines:
        return False
    # Several sentences may share the line. If none has the reference as it is spelled, all count.
    is_spelled_otherwise = report.reference not in statement.origin.passage.text
    return report.reference in statement.text or is_spelled_otherwise


def _refusal(statement: Statement) -> str:
    """Return why the statement cannot be a memory, if it cannot."""
    for text in (statement.claim, statement.origin.text, statement.body):
        if kind := credentials.find(text):
            return f"it seems to hold a credential ({kind}); say where the secret is kept instead"
    try:
        checked(Draft(statement.claim, body=statement.body))
    except AletheiaError as error:
        return str(error)
    return ""
