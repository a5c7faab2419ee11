"""The `import` command: instruction files become memories."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import Any

import click

from aletheia.frontends import render
from aletheia.frontends.cli.base import command, echo, echo_json, json_option, paint
from aletheia.instructions.importing.outcome import KNOWN, NEW, REFUSED, Import, ImportedStatement
from aletheia.memory import verdict_text
from aletheia.model import FACT, Verdict
from aletheia.project import Project
from aletheia.text.display import listed, one_line, plural

_MOST_IDS = 12


@command(
    name="import",
    example="aletheia import\naletheia import --apply\naletheia import docs/notes.md --apply",
)
@click.argument("files", metavar="[FILE|FOLDER]...", nargs=-1)
@click.option("--apply", is_flag=True, help="Save the memories. Without it, this is a preview.")
@json_option
def import_files(start: str, files: tuple[str, ...], apply: bool, as_json: bool) -> None:
    """Turn a memory bank, or the notes that you name, into memories."""
    project = Project.open(start) if apply else Project.around(start)
    outcome = project.import_files(files, start=start, apply=apply)
    for note in outcome.notes:
        click.echo(f"note: {one_line(note)}", err=True)
    if as_json:
        echo_json([_as_json(statement) for statement in outcome.statements])
        return
    shown = [statement for statement in outcome.statements if statement.action != KNOWN]
    for file, statements in groupby(shown, key=lambda statement: statement.file):
        echo(one_line(file), *map(_line, statements))
    echo(_summary(outcome), *_next_steps(outcome))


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


def _summary(outcome: Import) -> str:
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


def _names_no_code(statement: ImportedStatement) -> bool:
    """Order by this: a claim that names code is the easiest to prove, and the first to rot."""
    return statement.verdict is None or "`" not in statement.verdict.memory.claim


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
    if uncited := [each for each in new if each.needs_citing and each.id not in doubted]:
        ids = listed([each.id for each in sorted(uncited, key=_names_no_code)], _MOST_IDS)
        steps.append(
            f"next: have an agent cite {ids}, with `aletheia confirm ID --cite PATH:LINES`; "
            f"`aletheia list --tag imported --state unverifiable --kind fact` has them all"
        )
    if (new or outcome.outdated) and not outcome.applied:
        steps.append("this was a preview; `--apply` saves them")
    return steps
