"""The commands on instruction files: `audit` and `import`."""

from collections import Counter
from itertools import groupby
from typing import Any

import click

from aletheia.frontends import github, render
from aletheia.frontends.cli import base
from aletheia.frontends.cli.base import command, echo, echo_json, echo_notes, paint
from aletheia.frontends.queue_text import entry_json, queue_text
from aletheia.instructions.audit import Audit
from aletheia.instructions.audit.references import StaleReference
from aletheia.instructions.importing import KNOWN, NEW, REFUSED, Import, ImportedStatement
from aletheia.memory import verdict_text
from aletheia.model import FACT, Pointer, Verdict
from aletheia.project import Project
from aletheia.text.display import listed, one_line, plural

_TITLES = {"refuted": "False statement", "doubt": "Statement in doubt"}
_MOST_IDS = 12


@command(
    example="aletheia audit --fix\naletheia audit CONTRIBUTING.md --format github\n"
    "aletheia audit --queue README.md --limit 20"
)
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--fix", is_flag=True, help="Write corrections, and certain successors of names.")
@click.option("--strict", is_flag=True, help="Fail on statements in doubt too.")
@click.option("--queue", is_flag=True, help="List the statements that no agent has judged yet.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="With --queue: the first N.")
@click.option("--code", is_flag=True, help="With --queue: blocks of code and headings too.")
@base.format_option
@base.json_option
def audit(
    start: str,
    files: tuple[str, ...],
    fix: bool,
    strict: bool,
    queue: bool,
    limit: int | None,
    code: bool,
    style: str,
    as_json: bool,
) -> int:
    """Find what is out of date in CLAUDE.md and its kin.

    The exit code is 1 if anything is.
    """
    if (limit or code) and not queue:
        raise click.UsageError("--limit and --code go with --queue.")
    if queue and (fix or strict or style == "github"):
        raise click.UsageError("--queue only lists, and takes no --fix, --strict or --format.")
    project = Project.around(start)
    if queue:
        waiting = project.queue(files, start=start, limit=limit, code=code)
        echo_notes(waiting.notes)
        if as_json:
            echo_json([entry_json(entry) for entry in waiting.entries])
        else:
            echo(queue_text(waiting))
        return 0
    outcome = project.audit(files, start=start, fix=fix)
    summary = _summary(outcome, offers_fix=not fix)
    if as_json:
        echo_json([vars(report) for report in outcome.reports])
    else:
        for group in outcome.groups():
            _echo_group(group)
        echo(summary)
    echo_notes(outcome.notes)
    remaining = [report for report in outcome.reports if not report.fixed]
    if style == "github":
        _tell_github(remaining, summary, project.root, strict)
    return int(any(report.fails(strict) for report in remaining))


def _echo_group(reports: list[StaleReference]) -> None:
    """Print the first report with its reason, and the other places that have its cause below it."""
    for report in reports:
        place = f"{report.file}:{report.line}: {_subject(report)}"
        text = f"{place} {report.reason}" if report is reports[0] else f"also {place}"
        mending = f"; rewritten as {report.fix}" if report.fixed else ""
        if report.fixed and report.kind == "refuted":
            mending = " (rewritten)"
        indent = "" if report is reports[0] else "  "
        echo(indent + one_line(text + mending))
        if report.fix and "\n" in report.fix:
            echo(verdict_text.quoted(report.fix))


def _subject(report: StaleReference) -> str:
    return f'"{report.reference}"' if report.kind in _TITLES else report.reference


def _summary(outcome: Audit, offers_fix: bool) -> str:
    reports = outcome.reports
    files = len({report.file for report in reports}) or outcome.files
    kinds = Counter(report.kind for report in reports)
    counts = [plural(len(reports) - kinds["refuted"] - kinds["doubt"], "stale reference")]
    if kinds["refuted"]:
        counts.append(plural(kinds["refuted"], "false statement"))
    if kinds["doubt"]:
        counts.append(f"{plural(kinds['doubt'], 'statement')} in doubt")
    summary = f"{', '.join(counts)} in {plural(files, 'file')}"
    if fixed := sum(report.fixed for report in reports):
        return f"{summary}; {fixed} rewritten"
    if offers_fix and (fixable := [report for report in reports if report.fix]):
        return f"{summary}; --fix rewrites {len(fixable)}"
    return summary


def _tell_github(reports: list[StaleReference], summary: str, root: str, strict: bool) -> None:
    rows = []
    for report in reports:
        message, at = f"{_subject(report)} {report.reason}", Pointer(report.file, report.line)
        level = "error" if report.fails(strict) else "warning"
        title = _TITLES.get(report.kind, "Stale reference")
        echo(github.annotation(root, level, title, message, at))
        rows.append((f"{report.file}:{report.line}", report.reference, report.reason))
    github.write_summary(summary, ("Where", "Reference", "Reason"), rows)


@command(
    name="import",
    example="aletheia import\naletheia import --apply\naletheia import docs/notes.md --apply",
)
@click.argument("files", metavar="[FILE|FOLDER]...", nargs=-1)
@click.option("--apply", is_flag=True, help="Save the memories. Without it, this is a preview.")
@base.json_option
def import_files(start: str, files: tuple[str, ...], apply: bool, as_json: bool) -> None:
    """Turn a memory bank, or the notes that you name, into memories."""
    project = Project.open(start) if apply else Project.around(start)
    outcome = project.import_files(files, start=start, apply=apply)
    echo_notes(outcome.notes)
    if as_json:
        echo_json([_as_json(statement) for statement in outcome.statements])
        return
    shown = [statement for statement in outcome.statements if statement.action != KNOWN]
    for file, statements in groupby(shown, key=lambda statement: statement.file):
        echo(one_line(file), *map(_line, statements))
    echo(_import_summary(outcome), *_next_steps(outcome))


def _as_json(statement: ImportedStatement) -> dict[str, Any]:
    fate = {"action": statement.action, "source": statement.file, "line": statement.line}
    if statement.verdict is None:
        return fate | {"id": statement.id or None, "reason": statement.reason or None}
    memory = statement.verdict.memory
    stored = {"anchors": memory.anchors, "local": memory.local}
    return fate | render.verdict_json(statement.verdict) | stored | {"cite": statement.needs_citing}


def _line(statement: ImportedStatement) -> str:
    if statement.verdict is None:
        return f"  line {statement.line} is refused: {one_line(statement.reason)}"
    return f"  {verdict_text.line(statement.verdict, paint, brief=True)}"


def _import_summary(outcome: Import) -> str:
    verdicts = [statement.verdict for statement in outcome.statements if statement.verdict]
    verb = "saved" if outcome.applied else "would save"
    summary = f"{verb} {plural(len(verdicts), 'memory', 'memories')}"
    summary += f" from {plural(outcome.files, 'file')}"
    if counts := Counter(map(_word_for, verdicts)):
        summary += ": " + ", ".join(f"{count} [{word}]" for word, count in counts.most_common())
    if local := sum(verdict.memory.local for verdict in verdicts):
        summary += f"; {local} local"
    if known := outcome.with_action(KNOWN):
        summary += f"; {len(known)} already known"
    if refused := outcome.with_action(REFUSED):
        summary += f"; {len(refused)} refused"
    return summary


def _word_for(verdict: Verdict) -> str:
    if verdict.memory.kind != FACT:
        return verdict.memory.kind
    return "check" if verdict.doubts else "?"


def _next_steps(outcome: Import) -> list[str]:
    steps = []
    new = outcome.with_action(NEW)
    if outcome.outdated:
        ids = listed([memory.id for memory in outcome.outdated], _MOST_IDS)
        verb = "are" if outcome.applied else "would be"
        steps.append(f"their files no longer say {ids}; they {verb} archived, or doubted if cited")
    if doubted := [each.id for each in new if each.verdict and each.verdict.doubts]:
        ids = listed(doubted, _MOST_IDS)
        steps.append(f"next: the code speaks against {ids}; `aletheia review` settles them")
    if uncited := [each.id for each in new if each.needs_citing and each.id not in doubted]:
        ids = listed(uncited, _MOST_IDS)
        steps.append(
            f"next: have an agent cite {ids}, with `aletheia confirm ID --cite PATH:LINES`; "
            f"`aletheia list --tag imported --state unverifiable --kind fact` has them all"
        )
    if (new or outcome.outdated) and not outcome.applied:
        steps.append("this was a preview; `--apply` saves them")
    return steps
