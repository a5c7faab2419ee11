"""Keeping an agent's answers as memories.

A memory's id is its statement's, and its file has no date or author. So two branches that give the
same answer write the same file, and a second answer takes the place of the first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from aletheia.anchors.check import seal_of_claim
from aletheia.anchors.seal import Sealed, Sealer
from aletheia.documents.statements import Statement, id_prefix, statements_in, tidied
from aletheia.errors import AletheiaError
from aletheia.instructions.finding import documents_where
from aletheia.memory import sharing
from aletheia.memory.draft import Draft, as_list
from aletheia.model import FALSE, JUDGEMENTS, UNPROVABLE, Memory, Note, Saved
from aletheia.repo.paths import ARCHIVE, MEMORIES, folder_of
from aletheia.store.memory_file import MAX_CLAIM_CHARACTERS, header_of
from aletheia.store.writer import Writer
from aletheia.text.credentials import REDACTED
from aletheia.text.display import shorten
from aletheia.workspace import Workspace


@dataclass(frozen=True)
class Answer:
    """What an agent has found of one statement. The fields are the keys of a batch line."""

    statement: str
    verdict: str = ""
    cite: Sequence[str] = ()
    anchors: Sequence[str] = ()
    correction: str = ""
    local: bool = False
    shared: bool = False
    force: bool = False


class AnswerSaver:
    """Saves any number of answers, each on its own, against one view of the project."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._sealer = Sealer(workspace.symbols, workspace.root)
        self._writer = Writer(workspace.root)
        self._by_prefix: dict[str, dict[str, Statement]] = {}

    def save(self, answer: Answer) -> Saved:
        try:
            return self._save(self._statement(answer.statement.strip()), answer)
        except AletheiaError as error:
            raise AletheiaError(f"{shorten(answer.statement, 40)}: {error}") from None

    def _statement(self, wanted: str) -> Statement:
        prefix = wanted[: len(id_prefix(""))]
        if prefix not in self._by_prefix:
            documents = documents_where(self._workspace, lambda path: id_prefix(path) == prefix)
            statements = [each for document in documents for each in statements_in(document)]
            self._by_prefix[prefix] = {each.id: each for each in reversed(statements)}
        if wanted not in self._by_prefix[prefix]:
            raise AletheiaError("its statement changed or is unknown; run `aletheia audit --queue`")
        return self._by_prefix[prefix][wanted]

    def _save(self, statement: Statement, answer: Answer) -> Saved:
        judged = answer.verdict.strip().lower()
        if judged not in JUDGEMENTS:
            raise AletheiaError('its verdict must be "true", "false" or "unprovable"')
        correction = _correction(statement, answer) if judged == FALSE else ""
        text = correction or statement.text
        sealed = Sealed([], []) if judged == UNPROVABLE else self._evidence(statement, text, answer)
        if judged == FALSE and not correction:
            text = f"This is false: {text}"
        notes: list[Note] = []
        view, path = self._workspace.view, statement.file
        is_private = path.endswith(".local.md") or bool(view.private_paths([path]))
        if is_private and answer.shared:
            raise AletheiaError(f"it cannot be shared, because {path} is not")
        draft = Draft("", local=answer.local, shared=answer.shared)
        with self._writer.lock():
            files = [f"{at}/{statement.id}.md" for at in (MEMORIES, self._writer.local_folder)]
            old = [Memory(statement.id, file) for file in files if self._writer.has(file)]
            is_local = is_private or sharing.is_local(view, draft, sealed.anchors, old, notes)
            folder = self._writer.local_folder if is_local else MEMORIES
            memory = replace(memory_of(statement, folder, text, judged), body=correction)
            memory = replace(memory, anchors=sealed.texts, exact_names=sealed.needs_exact_names)
            write(self._writer, memory)
            for each in old:
                if each.local and not is_local:
                    self._writer.archive(each)
        return Saved.of(self._workspace.checker.verdict(memory), notes)

    def _evidence(self, statement: Statement, text: str, answer: Answer) -> Sealed:
        cite, anchors = as_list(answer.cite), as_list(answer.anchors)
        anchors = [spec.replace("\b", r"\b") for spec in anchors]  # JSON took it for a backspace
        if not cite and not anchors:
            raise AletheiaError('true and false need "cite": ["PATH:LINES"] to show it')
        is_prose = not statement.is_code
        sealed = self._sealer.seal(text, anchors, cite=cite, pin=False, is_prose=is_prose)
        if any(anchor.is_quote and anchor.path == statement.file for anchor in sealed.anchors):
            raise AletheiaError(f"{statement.file} cannot prove itself; cite the code")
        if not answer.force:
            sharing.refuse_kept_credentials(self._workspace.symbols, sealed.anchors)
        return sealed


def _correction(statement: Statement, answer: Answer) -> str:
    if not answer.correction.strip():
        return ""
    correction = tidied(statement, answer.correction)
    if correction == statement.text:
        raise AletheiaError("its correction is the statement itself; say what is true")
    if REDACTED in correction:
        raise AletheiaError(f"its correction would write {REDACTED}; edit the file by hand")
    if not answer.force:
        sharing.refuse_written_credentials([correction])
    return correction


def memory_of(statement: Statement, folder: str, text: str, judged: str) -> Memory:
    """Return the memory of a judged statement, with `text` for its claim and as yet no evidence."""
    claim = shorten(" ".join(text.split()), MAX_CLAIM_CHARACTERS)
    memory = Memory(statement.id, f"{folder}/{statement.id}.md", claim, judged=judged)
    return replace(memory, claim_seal=seal_of_claim(claim), statement_of=statement.file)


def write(writer: Writer, memory: Memory) -> None:
    """Write a statement's memory in place of any earlier one. The caller holds the lock."""
    # Left in the archive, that one would make the new one pass for a copy that a merge put back.
    archive = f"{folder_of(memory.file)}/archive" if memory.local else ARCHIVE
    archived = Memory(memory.id, f"{archive}/{memory.id}.md")
    if writer.has(archived.file):
        writer.restore(archived)
    writer.create(memory.file, header_of(memory), memory.body)
