"""The commands that set a project up, check the setup and take it out again."""

from pathlib import Path
from typing import Any

import click

from aletheia.frontends.cli.base import command, echo, progress_line
from aletheia.frontends.prompts import PURPOSES
from aletheia.install import installer, semantic
from aletheia.install.doctor import examine
from aletheia.install.hook_settings import HOOKS
from aletheia.install.installer import InitOptions, clients_present, parts_for
from aletheia.install.mcp_clients import SERVERS
from aletheia.project import Project
from aletheia.text.display import defused, plural

_FIRST_STEPS = {
    'aletheia remember --pin --cite PATH:LINES "FACT"': "save a fact with the lines that prove it",
    "aletheia recall TOPIC": "get the facts that still hold",
}


@command(
    example="aletheia init --auto --git-hooks\naletheia init --agents --hooks codex --mcp codex"
)
@click.argument("target", metavar="[DIR]", required=False, default=".")
@click.option("--auto", is_flag=True, help="Set up each agent that you or the project have.")
@click.option("--agents", is_flag=True, help="Keep a block of advice in CLAUDE.md and AGENTS.md.")
@click.option(
    "--hooks",
    type=click.Choice(list(HOOKS), case_sensitive=False),
    multiple=True,
    help="Call the hook at every moment that this client offers. May be repeated.",
)
@click.option("--claude-hooks", is_flag=True, help="The same as --hooks claude.")
@click.option(
    "--mcp",
    "servers",
    type=click.Choice(list(SERVERS), case_sensitive=False),
    multiple=True,
    help="Add the MCP server to this client's project file. May be repeated.",
)
@click.option("--no-capture", is_flag=True, help="Never ask the agent to save what it found out.")
@click.option("--capture", is_flag=True, help="Ask that again, as is the default.")
@click.option("--no-stop-request", is_flag=True, help="Never ask it for anything at a stop.")
@click.option("--allow-reads", is_flag=True, help="Let Claude Code read memories without asking.")
@click.option("--git-hooks", is_flag=True, help="Report on memories after git commands.")
@click.option("--semantic", "by_meaning", is_flag=True, help="Recall by meaning too (23 MB model).")
@click.option(
    "--model",
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Do as --semantic, with the model in this folder and no download.",
)
def init(start: str, target: str, auto: bool, git_hooks: bool, **flags: Any) -> None:
    """Create the store, and wire it into git and agents.

    It also builds the index, and is safe to repeat.
    """
    root = Path(start, target).resolve()
    by_meaning, model = flags.pop("by_meaning"), flags.pop("model")
    options = InitOptions(**flags)
    present = clients_present(root) if auto else []
    parts = parts_for(root, options, present)
    root.mkdir(parents=True, exist_ok=True)
    steps, notes = installer.init(root, parts, git_hooks)
    if auto and not present:
        notes.append("found no agent here or in your home; name one with --hooks and --mcp")
    _print(steps, notes)
    echo(defused(installer.build_index(root, progress_line())))
    if by_meaning or model:
        semantic.turn_on(root, model, progress_line())
        echo("turned on recall by meaning, for you alone")

    if parts or git_hooks:
        last = {"aletheia doctor": "check the setup"}
    else:
        last = {"aletheia init --help": "see how to wire in agents and git hooks"}
    echo("\nNext steps:")
    for line, purpose in (_FIRST_STEPS | last).items():
        echo(f"  {line:<50}{purpose}")
    echo("Commit .aletheia/ to share the memories.")
    if present or options.hooks or options.claude_hooks or options.servers:
        echo("Restart your agent so that it reads its new settings.")
    job = "check" if Project(root).queue(limit=0).waiting else "learn"
    echo(f"Ask your agent to run `aletheia prompt {job}` and do what it says:")
    echo(f"  {PURPOSES[job]}.")


@command(example="aletheia doctor")
def doctor(start: str) -> int:
    """Check the store, the cache, hooks and PATH; exit 1 on a fault."""
    faults = 0
    for diagnosis in examine(Path(Project.around(start).root)):
        faults += diagnosis.level == "fault"
        echo(defused(f"{diagnosis.level:<6}{diagnosis.subject}: {diagnosis.detail}"))
        if diagnosis.remedy:
            echo(defused(f"{'':<8}{diagnosis.remedy}"))
    echo(plural(faults, "fault") if faults else "no faults")
    return int(faults > 0)


@command(example="aletheia uninstall")
def uninstall(start: str) -> None:
    """Remove what the flags of init added. The memories stay."""
    steps, notes = installer.uninstall(Path(Project.around(start).root))
    _print(steps or ["nothing was installed"], notes)


def _print(steps: list[str], notes: list[str]) -> None:
    echo(*map(defused, steps), *(defused(f"note: {note}") for note in notes))
