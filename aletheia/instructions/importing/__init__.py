"""Turning notes that were written for agents into memories.

The files and their scopes are picked here, and `statements` cuts them up and gives kinds.
No anchor is guessed: a fact is unchecked, and expires, until somebody cites the code for it.
"""

import hashlib
import os
import posixpath
import re
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from aletheia.anchors.check import UNANCHORED_LIFE
from aletheia.documents.markdown import Document, parse
from aletheia.errors import AletheiaError
from aletheia.instructions import finding
from aletheia.instructions.audit import audit
from aletheia.instructions.audit.references import StaleReference
from aletheia.instructions.importing.statements import WrittenStatement, kind_of, statements_of
from aletheia.memory.draft import Draft, checked
from aletheia.model import EVERYWHERE, FACT, IMPORTED, RULE, Memory, Verdict
from aletheia.repo.globs import choices, plain
from aletheia.repo.paths import LOCAL, MEMORIES
from aletheia.store.memory_file import header_of
from aletheia.store.writer import Writer
from aletheia.text import credentials
from aletheia.text.display import listed
from aletheia.workspace import Workspace

_CONFLICT = re.compile(r"(?ms)^<{7}(?: |$).*?(?:^>{7}[^\n]*|\Z)|^>{7} [^\n]*")
_UNMERGED = "it is a merge conflict; resolve that, and import the file again"
NEW, KNOWN, REFUSED = "new", "known", "refused"
_ID_DIGITS = 10  # more than a random id has, since two that collide cannot be drawn again
_WITHDRAWN = "the file that it was imported from no longer says this"
_NOTES = re.compile(r"(?:^|/)(?:memory-bank|\.serena/memories)/")
_README = re.compile(r"(?i)(?:^|/)readme(?:\.[\w-]+)*$")
# Skills, slash commands and subagents, which say how to do one job and nothing of the project.
_PROCEDURE = re.compile(
    r"(?:^|/)(?:\.[\w-]+/(?:skills?|commands?|agents?|prompts|workflows)/|SKILL\.md$)"
)
_LONGEST_SOURCE = 100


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
    notes: list[str]  # what could not be read
    outdated: list[Memory]  # imported earlier, and no longer said

    def with_action(self, action: str) -> list[ImportedStatement]:
        return [statement for statement in self.statements if statement.action == action]


def import_files(workspace: Workspace, files: Sequence[str], start: str, *, apply: bool) -> Import:
    """Import `files`, named from the folder `start`, or else the notes that no client loads."""
    documents, notes = _documents_to_import(workspace, files, start)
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
        loaded = [document.path for document in documents if _is_always_loaded(document)]
        self._always_loaded = _with_imports(loaded, documents)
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
        personal = {each for each in self._documents if _is_personal(self._workspace, each)}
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
        whole = {_source_of(each) for each in self._documents if not _CONFLICT.search(each.text)}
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
            source=_source_of(document),
            updated=date,
            expires=date + UNANCHORED_LIFE if date else None,
            doubts=tuple(dict.fromkeys(doubts)),
            kind=kind,
            scopes=_scopes_of(document, kind, document.path in self._always_loaded),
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
    scopes = sorted(_scopes_of(statement.origin.document, FACT))
    key = "\n".join([_comparable(statement.claim), *scopes, "local" if is_local else "shared"])
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:_ID_DIGITS]


def _comparable(claim: str) -> str:
    return " ".join(unicodedata.normalize("NFC", claim).split()).rstrip(".")


def _documents_to_import(
    workspace: Workspace, given: Sequence[str], start: str
) -> tuple[list[Document], list[str]]:
    """Return the documents that were `given`, or else the notes that no client loads."""
    documents, notes = finding.read_documents(workspace, given, start)
    if not given:
        return _unloaded_notes(documents, notes), notes
    if indexed := [path for each in documents for path in _listed_in(each, workspace.root)]:
        documents, notes = finding.read_documents(workspace, [*given, *indexed], start)
    named = [finding.locate(workspace, name, start) for name in given]
    if unasked := [each.path for each in documents if _is_unasked(each.path, named)]:
        notes.append(f"left out {listed(unasked, 5)}; name a README, skill or command to import it")
    return [each for each in documents if each.path not in unasked], notes


def _unloaded_notes(documents: list[Document], notes: list[str]) -> list[Document]:
    """Return the documents that no client loads, and add to `notes` what became of the rest."""
    own = [each for each in documents if finding.is_instruction_file(each.path)]
    loaded = _with_imports([each.path for each in own if not _NOTES.search(each.path)], documents)
    taken = [each for each in own if each.path not in loaded and not _README.search(each.path)]
    if loaded:
        notes.append(f"left {listed(loaded, 5)} to `aletheia audit`, as clients load them anyway")
    if not taken:
        notes.append("found no memory bank or other notes; name a file or folder to import it")
    return taken


def _is_unasked(path: str, named: list[str]) -> bool:
    if path in named:
        return False
    if _PROCEDURE.search(path):
        return not any(path.startswith(f"{at}/") and _PROCEDURE.search(f"{at}/") for at in named)
    return bool(_README.search(path))


def _with_imports(paths: list[str], documents: list[Document]) -> list[str]:
    """Return the paths, and those of the documents that they import with `@path`, at any depth."""
    by_path = {document.path: document for document in documents}
    reached = list(paths)
    for path in reached:
        for imported in by_path[path].imports:
            for folder in (posixpath.dirname(path), finding.home_of(path)):
                target = posixpath.normpath(posixpath.join(folder, imported))
                if target in by_path and target not in reached:
                    reached.append(target)
    return reached


def _is_always_loaded(document: Document) -> bool:
    """Return whether a client reads the document for any work in its folder."""
    path, settings = document.path, document.front_matter
    if when := settings.get("trigger") or settings.get("inclusion"):  # Windsurf's key, and Kiro's
        return when in ("always_on", "always")
    is_on_request = any(form.search(path) for form in (_NOTES, _PROCEDURE, finding.ON_REQUEST))
    return finding.is_instruction_file(path) and not document.globs and not is_on_request


def _listed_in(document: Document, root: str) -> list[str]:
    folder, name = os.path.split(os.path.join(root, document.path))
    if name != "MEMORY.md":
        return []
    targets = [link.text for passage in document.passages for link in passage.links]
    names = [target.removeprefix("./") for target in targets if target.endswith(".md")]
    paths = [os.path.join(folder, name) for name in names if name == posixpath.basename(name)]
    return [path for path in paths if os.path.isfile(path) and not os.path.islink(path)]


def _is_personal(workspace: Workspace, document: Document) -> bool:
    """Return whether the team does not share the file, and so must not get its memories."""
    path = document.path
    return os.path.isabs(path) or path.endswith(".local.md") or finding.is_ignored(workspace, path)


def _source_of(document: Document) -> str:
    """Return the file's name for a memory. It has no line, which would differ between branches."""
    path = document.path
    home = os.path.join(os.path.realpath(os.path.expanduser("~")), "")
    if path.startswith(home):
        path = f"~/{path.removeprefix(home)}"
    return path if len(path) <= _LONGEST_SOURCE else f"…{path[1 - _LONGEST_SOURCE :]}"


def _scopes_of(document: Document, kind: str, is_always_loaded: bool = False) -> tuple[str, ...]:
    """Return the globs of the files for which a statement of this document is delivered."""
    home = finding.home_of(document.path)
    all_of_home = f"{home}/**" if home else EVERYWHERE
    if document.always_applies:
        return (all_of_home,)
    globs = [choice for glob in document.globs for choice in _choices(glob.text)]
    scopes = [_from_root(glob, home) or all_of_home for glob in globs if not glob.startswith("!")]
    if not scopes and ((home and kind != FACT) or (is_always_loaded and kind == RULE)):
        return (all_of_home,)
    return tuple(dict.fromkeys(scopes))


def _from_root(glob: str, home: str) -> str:
    """Return the glob as .gitignore at the root would spell it, or nothing if it fits all."""
    glob = plain(glob).removeprefix("./")
    if not glob.strip("*/."):
        return ""
    if not home or glob.startswith(f"{home}/"):
        return glob
    return f"{home}/{glob.lstrip('/')}" if "/" in glob.rstrip("/") else f"{home}/**/{glob}"


def _choices(glob: str) -> list[str]:
    """Return the glob's choices, since each may start in another folder."""
    try:
        return choices(glob)
    except AletheiaError:
        return [re.sub(r"\{.*\}", "*", glob)]
