"""Checking instruction files against the repository as it is today.

A document is cut into `sentences`, and those into `references`: words that may name a path or a
declaration. Each check holds one sort of them against the `worktree_index`. Take "Jobs are in
`app/jobs.py`", where there is no such file. If git once had it, that is reported with the commit
that removed it. If not, it is reported only from a *firm* sentence: a plain statement about this
project, and no example, plan or piece of advice. In doubt, a check says nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from aletheia.documents.document import Document
from aletheia.instructions.audit.commands import commands_in, stale_commands
from aletheia.instructions.audit.counts import stale_counts, stale_lengths
from aletheia.instructions.audit.dependencies import stale_dependencies
from aletheia.instructions.audit.fixing import apply_fixes
from aletheia.instructions.audit.losses import LossHistory
from aletheia.instructions.audit.lost_declarations import LostDeclarations
from aletheia.instructions.audit.lost_strings import lost_strings, unused_strings
from aletheia.instructions.audit.missing_names import MissingNames, missing_parameters
from aletheia.instructions.audit.paths import (
    LostPaths,
    missing_paths,
    unmatched_globs,
    unmatched_scopes,
)
from aletheia.instructions.audit.programs import stale_arguments
from aletheia.instructions.audit.references import Reference, references_in
from aletheia.instructions.audit.reports import Audit, StaleReference, without_repeats
from aletheia.instructions.audit.sentences import Sentence, sentences_of
from aletheia.instructions.audit.values import stale_amounts, stale_values
from aletheia.instructions.audit.variables import missing_variables, variables_among
from aletheia.instructions.audit.versions import stale_release, stale_versions
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.audit.written_names import is_still_used, own_names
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
) -> Iterator[StaleReference]:
    """Yield what each check finds; first what history explains, as a later repeat is dropped."""
    references = without_copied_skills(references_in(sentences), today)
    relevance = DocumentRelevance(references, today)
    lost_paths = LostPaths(history, today).among(references)
    yield from lost_paths.values()
    others = [reference for reference in references if reference not in lost_paths]
    yield from stale_dependencies(sentences, today, history)
    yield from _stale_names(others, today, history, relevance)
    yield from missing_paths(others, today, relevance)
    commands = list(commands_in(sentences, today))
    yield from stale_arguments(commands, today)
    yield from stale_commands(commands, today, history)
    yield from stale_lengths(others, today)
    for document in documents:
        yield from unmatched_scopes(document, today)
    for sentence in sentences:
        yield from unmatched_globs(sentence, today, relevance)
        yield from stale_versions(sentence, today)
        yield from stale_release(sentence, today, history)
        yield from stale_values(sentence, today)
        yield from stale_amounts(sentence, today)
        yield from missing_parameters(sentence, today)
        yield from stale_counts(sentence, today)


def _stale_names(
    references: list[Reference],
    today: WorkTreeIndex,
    history: LossHistory,
    relevance: DocumentRelevance,
) -> Iterator[StaleReference]:
    names = own_names(today, references)
    lacking = {name for name in set(names.values()) if not is_still_used(today, name)}
    unused = {reference: name for reference, name in names.items() if name in lacking}
    variables = variables_among(references, today)
    strings = unused_strings(references, today)
    words = {variable.text for variable in variables} | set(strings.values())
    declarations = LostDeclarations(history, lacking, words)
    lost = declarations.among(unused)
    yield from lost.values()
    yield from missing_variables(variables, declarations.once_used, today)
    yield from lost_strings(strings, declarations)
    unexplained = [reference for reference in unused if reference not in lost]
    yield from MissingNames(names, today, relevance).among(unexplained, declarations.once_used)


def _gaps_in(history: LossHistory) -> Iterator[str]:
    """Yield a note for each way in which the history falls short."""
    if history.head is None:
        lack = "has no commit yet" if history.git.in_repository else "is not a git repository"
        yield f"this {lack}, so only what is sure without history is reported"
    elif history.is_shallow:
        yield "this clone is shallow, so older losses may be missed; `git fetch --unshallow`"
    if history.lacked_old_files:
        yield "this partial clone lacks some old files, so lost names may be missed"
