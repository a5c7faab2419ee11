"""Checking instruction files against the repository as it is today.

A document is cut into sentences, and those into `references`: words that may name a path or a
declaration. Each check holds one sort of them against the `worktree_index`. Take "Jobs are in
`app/jobs.py`", where there is no such file. If git once had it, that is reported with the commit
that removed it. If not, it is reported only from a *firm* sentence: a plain statement about this
project, and no example, plan or piece of advice. In doubt, a check says nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aletheia.documents.markdown import Document
from aletheia.instructions.audit import commands, dependencies, lost_names, names, paths, values
from aletheia.instructions.audit.fixing import apply_fixes
from aletheia.instructions.audit.losses import LossHistory
from aletheia.instructions.audit.references import StaleReference, references_in, sentences_of
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.finding import read_documents
from aletheia.workspace import Workspace


@dataclass(frozen=True)
class Audit:
    """What an audit found, and in how many files it looked."""

    reports: list[StaleReference]
    files: int
    notes: list[str]  # what could not be looked at

    def groups(self) -> list[list[StaleReference]]:
        """Return the reports by their cause, in the order in which the causes first appear."""
        by_cause: dict[str, list[StaleReference]] = {}
        for report in self.reports:
            by_cause.setdefault(report.cause, []).append(report)
        return list(by_cause.values())


def audit(
    workspace: Workspace, files: Sequence[str] = (), start: str | None = None, *, fix: bool = False
) -> Audit:
    """Audit `files`, named from the folder `start`, or else CLAUDE.md, AGENTS.md and their kin."""
    documents, notes = read_documents(workspace, files, start)
    if not documents:
        return Audit([], 0, notes or ["found no CLAUDE.md, AGENTS.md or the like; name a file"])
    history = LossHistory(workspace)
    reports = list(_reports(documents, history))
    notes += history.gaps()
    if fix:
        reports, failures = apply_fixes(workspace.root, documents, reports)
        notes += failures
    return Audit(_without_repeats(reports), len(documents), notes)


def _reports(documents: list[Document], history: LossHistory) -> Iterator[StaleReference]:
    """Yield what each check finds; first what history explains, as a later repeat is dropped."""
    today = WorkTreeIndex(history.workspace, documents)
    sentences = [sentence for document in documents for sentence in sentences_of(document)]
    references = paths.without_copied_skills(references_in(sentences), today)
    copied = paths.copied_documents(references, today)
    lost_paths = paths.LostPaths(history, today)
    losses = {reference: loss for reference in references if (loss := lost_paths.report(reference))}
    yield from losses.values()
    others = [reference for reference in references if reference not in losses]
    yield from dependencies.stale_dependencies(sentences, today, history)
    yield from lost_names.stale_names(others, today, history, copied)
    yield from paths.missing_paths(others, today, copied)
    shown = list(commands.commands_in(sentences, today))
    yield from commands.stale_arguments(shown, today)
    yield from commands.stale_commands(shown, today, history)
    for reference in others:
        yield from values.stale_length(reference, today)
    for document in documents:
        yield from paths.unmatched_scopes(document, today)
    for sentence in sentences:
        if sentence.file not in copied:
            yield from paths.unmatched_globs(sentence, today)
        yield from dependencies.stale_versions(sentence, today)
        yield from dependencies.stale_release(sentence, today, history)
        yield from values.stale_values(sentence, today)
        yield from values.stale_amounts(sentence, today)
        yield from names.missing_parameters(sentence, today)
        yield from values.stale_enum_sizes(sentence, today)
        yield from values.stale_test_counts(sentence, today)


def _without_repeats(reports: list[StaleReference]) -> list[StaleReference]:
    """Return one report for each thing on each line, in the order of the files.

    Of two on the same words the first is kept, and of two with one cause the fuller spelling.
    """
    by_words: dict[tuple[str, int, str], StaleReference] = {}
    for report in reports:
        by_words.setdefault((report.file, report.line, report.reference), report)
    by_cause = {}
    for report in sorted(by_words.values(), key=lambda report: len(report.reference)):
        by_cause[report.file, report.line, report.cause] = report
    return [by_cause[key] for key in sorted(by_cause)]
