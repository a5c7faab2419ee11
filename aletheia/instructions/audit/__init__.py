"""Checking instruction files against the repository as it is today.

A document is cut into sentences, and those into `references`: words that may name a path or a
declaration. Each check holds one sort of them against the `worktree_index`. Take "Jobs are in
`app/jobs.py`", where there is no such file. If git once had it, that is reported with the commit
that removed it. If not, it is reported only from a *firm* sentence: a plain statement about this
project, and no example, plan or piece of advice. In doubt, a check says nothing.
"""

from collections.abc import Iterator, Sequence

from aletheia.documents.document import Document
from aletheia.instructions.audit import commands, dependencies, lost_names, names, paths, values
from aletheia.instructions.audit.fixing import apply_fixes
from aletheia.instructions.audit.losses import LossHistory
from aletheia.instructions.audit.references import Reference, Sentence, references_in, sentences_of
from aletheia.instructions.audit.reports import (
    NAME,
    Audit,
    Reports,
    StaleReference,
    report_of,
    without_repeats,
)
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.audit.written_paths import DocumentRelevance, without_copied_skills
from aletheia.instructions.finding import read_documents
from aletheia.workspace import Workspace

__all__ = ["Audit", "StaleReference", "audit"]


def audit(
    workspace: Workspace, files: Sequence[str] = (), start: str | None = None, *, fix: bool = False
) -> Audit:
    """Audit `files`, named from the folder `start`, or else CLAUDE.md, AGENTS.md and their kin."""
    documents, notes = read_documents(workspace, files, start, judged_too=True)
    if not documents:
        return Audit([], 0, notes or ["found no CLAUDE.md, AGENTS.md or the like; name a file"])
    history = LossHistory(workspace)
    today = WorkTreeIndex(workspace, {document.path: document.text for document in documents})
    sentences = [sentence for document in documents for sentence in sentences_of(document)]
    reports = list(_reports(documents, sentences, today, history))
    notes += _gaps_in(history)
    if fix:
        reports, failures = apply_fixes(workspace.root, documents, reports)
        notes += failures
    return Audit(without_repeats(reports), len(documents), notes)


def _reports(
    documents: list[Document], sentences: list[Sentence], today: WorkTreeIndex, history: LossHistory
) -> Reports:
    """Yield what each check finds; first what history explains, as a later repeat is dropped."""
    references = without_copied_skills(references_in(sentences), today)
    relevance = DocumentRelevance(references, today)
    lost_paths = paths.LostPaths(history, today).among(references)
    yield from lost_paths.values()
    others = [reference for reference in references if reference not in lost_paths]
    yield from dependencies.stale_dependencies(sentences, today, history)
    yield from _stale_names(others, today, history, relevance)
    yield from paths.missing_paths(others, today, relevance)
    shown = list(commands.commands_in(sentences, today))
    yield from commands.stale_arguments(shown, today)
    yield from commands.stale_commands(shown, today, history)
    yield from values.stale_lengths(others, today)
    for document in documents:
        yield from paths.unmatched_scopes(document, today)
    for sentence in sentences:
        yield from paths.unmatched_globs(sentence, today, relevance)
        yield from dependencies.stale_versions(sentence, today)
        yield from dependencies.stale_release(sentence, today, history)
        yield from values.stale_values(sentence, today)
        yield from values.stale_amounts(sentence, today)
        yield from names.missing_parameters(sentence, today)
        yield from values.stale_counts(sentence, today)


def _stale_names(
    references: list[Reference],
    today: WorkTreeIndex,
    history: LossHistory,
    relevance: DocumentRelevance,
) -> Reports:
    written = names.own_names(today, references)
    lacking = {name for name in set(written.values()) if not names.is_still_used(today, name)}
    unused = {reference: name for reference, name in written.items() if name in lacking}
    variables = lost_names.variables_among(references, today)
    strings = lost_names.unused_strings(references, today)
    words = {variable.text for variable in variables} | set(strings.values())
    declarations = lost_names.LostDeclarations(history, lacking, words)
    lost = declarations.among(unused)
    yield from lost.values()
    yield from lost_names.missing_variables(variables, declarations.once_used, today)
    for reference, string in strings.items():
        if declarations.was_quoted(string):
            yield report_of(reference, NAME, string, "is no longer in the code")
    unexplained = [reference for reference in unused if reference not in lost]
    missing = names.MissingNames(written, today, relevance)
    yield from missing.among(unexplained, declarations.once_used)


def _gaps_in(history: LossHistory) -> Iterator[str]:
    """Yield a note for each way in which the history falls short."""
    if history.head is None:
        lack = "has no commit yet" if history.git.in_repository else "is not a git repository"
        yield f"this {lack}, so only what is sure without history is reported"
    elif history.is_shallow:
        yield "this clone is shallow, so older losses may be missed; `git fetch --unshallow`"
    if history.lacked_old_files:
        yield "this partial clone lacks some old files, so lost names may be missed"
