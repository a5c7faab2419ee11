"""Turning notes that were written for agents into memories.

`sources` picks the files and their scopes, and `statements` cuts them up and gives kinds.
No anchor is guessed: a fact is unchecked, and expires, until somebody cites the code for it.
"""

import hashlib
import re
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aletheia.anchors.check import UNANCHORED_LIFE
from aletheia.documents.document import Document
from aletheia.documents.markdown import parse
from aletheia.errors import AletheiaError
from aletheia.instructions.audit import StaleReference, audit
from aletheia.instructions.importing import sources
from aletheia.instructions.importing.sources import scopes_of, source_of
from aletheia.instructions.importing.statements import WrittenStatement, kind_of, statements_of
from aletheia.memory.draft import Draft, checked
from aletheia.model import FACT, IMPORTED, Memory, Verdict
from aletheia.repo.paths import LOCAL, MEMORIES
from aletheia.store.memory_file import header_of
from aletheia.store.writer import Writer
from aletheia.text import credentials
from aletheia.workspace import Workspace

_CONFLICT = re.compile(r"(?ms)^<{7}(?: |$).*?(?:^>{7}[^\n]*|\Z)|^>{7} [^\n]*")
_UNMERGED = "it is a merge conflict; resolve that, and import the file again"
NEW, KNOWN, REFUSED = "new", "known", "refused"
_ID_DIGITS = 10  # more than a random id has, since two that collide cannot be drawn again
_WITHDRAWN = "the file that it was imported from no longer says this"


@dataclass(frozen=True)
class ImportedStatement:
    """A statement of an instruction file, and what became of it."""

    file: str
    line: int
    action: str  # new, known or refused
    id: str = ""  # of its memory; a refused statement has none
    verdict: Verdict | None = None  # of a new one
    reason: str = ""  # why it was refused

    @property
    def needs_citing(self) -> bool:
        """Whether it is a new fact that has no evidence yet."""
        return self.verdict is not None and self.verdict.memory.kind == FACT


@dataclass(frozen=True)
class Import:
    """What was saved or, in a preview, would be."""

    statements: list[ImportedStatement]
    files: int
    applied: bool
    notes: list[str] = field(default_factory=list)  # what could not be read
    outdated: list[Memory] = field(default_factory=list)  # imported earlier, and no longer said

    def with_action(self, action: str) -> list[ImportedStatement]:
        return [statement for statement in self.statements if statement.action == action]


def import_files(workspace: Workspace, files: Sequence[str], start: str, *, apply: bool) -> Import:
    """Import `files`, named from the folder `start`, or else the notes that no client loads."""
    documents, notes = sources.documents_to_import(workspace, files, start)
    importer = _Importer(workspace, documents, apply)
    statements = importer.run()
    outdated = importer.withdraw_all_but({statement.id for statement in statements})
    return Import(statements, len(documents), apply, notes, outdated)


class _Importer:
    """Knows the superseded and archived memories too. In a preview it has no writer."""

    def __init__(self, workspace: Workspace, documents: list[Document], apply: bool) -> None:
        self._workspace = workspace
        self._documents = documents
        self._writer = Writer(workspace.root) if apply else None
        self._always_loaded = sources.always_loaded(documents)
        paths = [document.path for document in documents]
        self._reports = audit(workspace, paths).reports if paths else []
        memories = workspace.store.as_written()
        self._ids = {each for memory in memories for each in (memory.id, *memory.supersedes)}
        marked = [memory for memory in memories if _WITHDRAWN in memory.doubts]
        # One that was only doubted, and is now in the archive, was forgotten on purpose.
        self._withdrawn = {m.id: m for m in marked if IMPORTED in m.tags or not m.archived}
        by_hand = [memory for memory in memories if IMPORTED not in memory.tags]
        self._by_claim = {(_comparable(each.claim), each.local): each.id for each in by_hand}

    def run(self) -> list[ImportedStatement]:
        """Import each statement once, the team's before the personal ones."""
        outcomes = []
        seen: set[str] = set()
        personal = {each for each in self._documents if sources.is_personal(self._workspace, each)}
        for document in sorted(self._documents, key=lambda each: each in personal):
            is_local = document in personal
            for conflict in _CONFLICT.finditer(document.text):
                line = document.text.count("\n", 0, conflict.start()) + 1
                outcomes.append(ImportedStatement(document.path, line, REFUSED, reason=_UNMERGED))
            text = _CONFLICT.sub(lambda conflict: "\n" * conflict[0].count("\n"), document.text)
            merged = document if text == document.text else parse(document.path, text)
            for statement in statements_of(merged):
                memory_id = _id_of(statement, is_local)
                if seen.isdisjoint([memory_id, _id_of(statement, is_local=False)]):
                    seen.add(memory_id)
                    outcomes.append(self._import(statement, is_local))
        return outcomes

    def withdraw_all_but(self, said: set[str]) -> list[Memory]:
        """Archive and return the memories from these documents that are not among those `said` now.

        One that has been cited is put in doubt instead, and from then on stands by itself.
        """
        whole = {source_of(each) for each in self._documents if not _CONFLICT.search(each.text)}
        imported = [memory for memory in self._workspace.store.active() if IMPORTED in memory.tags]
        outdated = [each for each in imported if each.source in whole and each.id not in said]
        if self._writer:
            with self._writer.lock():
                for memory in outdated:
                    self._writer.update(memory, {"doubts": [*memory.doubts, _WITHDRAWN]})
                    if memory.anchors and memory.kind == FACT:
                        tags = [tag for tag in memory.tags if tag != IMPORTED]
                        self._writer.update(memory, {"tags": tags})
                    else:
                        self._writer.archive(memory)
        return outdated

    def _reinstate(self, memory_id: str) -> None:
        """Undo the withdrawal of a statement that is back in its file."""
        if self._writer and (memory := self._withdrawn.pop(memory_id, None)):
            with self._writer.lock():
                if memory.archived:
                    memory = self._writer.restore(memory)
                tags = list(dict.fromkeys([IMPORTED, *memory.tags]))
                doubts = [doubt for doubt in memory.doubts if doubt != _WITHDRAWN]
                self._writer.update(memory, {"tags": tags, "doubts": doubts})

    def _known_id(self, statement: WrittenStatement, is_local: bool) -> str | None:
        """Return the id of the memory that stands for the statement. A local one is no team's."""
        for local in {False, is_local}:
            if (memory_id := _id_of(statement, local)) in self._ids:
                return memory_id
            for claim in (statement.claim, statement.text):
                if same := self._by_claim.get((_comparable(claim), local)):
                    return same
        return None

    def _import(self, statement: WrittenStatement, is_local: bool) -> ImportedStatement:
        place = (statement.origin.file, statement.origin.line)
        if known_id := self._known_id(statement, is_local):
            self._reinstate(known_id)
            return ImportedStatement(*place, KNOWN, known_id)
        if reason := _refusal(statement):
            return ImportedStatement(*place, REFUSED, reason=reason)
        memory = self._memory(statement, is_local)
        if self._writer:
            with self._writer.lock():
                if not self._writer.has(memory.file):
                    self._writer.create(memory.file, header_of(memory), memory.body)
        return ImportedStatement(*place, NEW, memory.id, self._workspace.checker.verdict(memory))

    def _memory(self, statement: WrittenStatement, is_local: bool) -> Memory:
        document, memory_id = statement.origin.document, _id_of(statement, is_local)
        reports = [report for report in self._reports if _bears_on(report, statement)]
        doubts = [credentials.redact_eagerly(f"{each.reference} {each.reason}") for each in reports]
        kind = kind_of(statement, is_doubted=bool(doubts))
        local_folder = self._writer.local_folder if self._writer and is_local else LOCAL
        date = _start_of_month() if kind == FACT else None
        return Memory(
            id=memory_id,
            file=f"{local_folder if is_local else MEMORIES}/{memory_id}.md",
            claim=statement.claim,
            tags=(IMPORTED,),
            body=statement.body,
            source=source_of(document),
            updated=date,
            expires=date + UNANCHORED_LIFE if date else None,
            doubts=tuple(dict.fromkeys(doubts)),
            kind=kind,
            scopes=scopes_of(document, kind, document.path in self._always_loaded),
        )


def _start_of_month() -> float:
    """Return a date so coarse that two branches which import a file write the same bytes."""
    now = datetime.fromtimestamp(time.time(), UTC)
    return datetime(now.year, now.month, 1, tzinfo=UTC).timestamp()


def _bears_on(report: StaleReference, statement: WrittenStatement) -> bool:
    origin = statement.origin
    if report.file != origin.file or report.line > origin.line + origin.text.rstrip().count("\n"):
        return False
    if report.line < origin.line:
        return any(report.reference in part for part in statement.context)
    # Several sentences may share the line. If none has the reference as it is spelled, all count.
    return report.reference in statement.text or report.reference not in origin.passage.text


def _refusal(statement: WrittenStatement) -> str:
    """Return why the statement cannot be a memory, if it cannot."""
    for text in (statement.claim, statement.origin.text, statement.body):
        if kind := credentials.find(text):
            return f"it seems to hold a credential ({kind}); say where the secret is kept instead"
    try:
        checked(Draft(statement.claim, body=statement.body))
    except AletheiaError as error:
        return str(error)
    return ""


def _id_of(statement: WrittenStatement, is_local: bool) -> str:
    """Return an id that depends on the statement alone, so that every clone gives the same."""
    scopes = sorted(scopes_of(statement.origin.document, FACT))
    key = "\n".join([_comparable(statement.claim), *scopes, "local" if is_local else "shared"])
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:_ID_DIGITS]


def _comparable(claim: str) -> str:
    return " ".join(unicodedata.normalize("NFC", claim).split()).rstrip(".")
