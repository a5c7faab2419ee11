"""The commands that other programs start, `daemon`, `prompt` and `version`."""

import os

import click

from aletheia import __version__
from aletheia.frontends.cli.base import command, echo, echo_json, json_option
from aletheia.frontends.prompts import PURPOSES, prompt_text
from aletheia.server import control


# The two hooks are here for their help alone: __main__ runs them without loading click.
@command(example='aletheia hook --dry-run "why do uploads fail"')
@click.argument("prompt", required=False)
@click.option("--budget", type=int, help="The most tokens of memories. Default: 800.")
@click.option("--map-budget", type=int, help="The most tokens of map. Default: by project size.")
@click.option("--limit", type=int, help="The most memories for one event.")
@click.option("--client", metavar="NAME", help="Who sends the events. Default: told from each.")
@click.option("--no-capture", is_flag=True, help="Never ask to save what took work to find.")
@click.option("--no-stop-request", is_flag=True, help="Never ask for anything at a stop.")
@click.option("--capture", is_flag=True, help="Ask to save even with --no-stop-request.")
@click.option("--dry-run", is_flag=True, help="Show what PROMPT would get; record nothing.")
def hook(start: str, **_options: object) -> None:
    """Answer one event of a coding agent.

    The event is read as JSON from standard input. `init --hooks` has agents call this.
    """
    raise click.UsageError("Put `hook` first.")


@command(name="git-hook", example="aletheia git-hook post-commit")
@click.argument("name")
@click.argument("arguments", nargs=-1)
def git_hook(start: str, **_options: object) -> None:
    """Report what a git operation did to the memories.

    The hooks that `init --git-hooks` installs call this.
    """
    raise click.UsageError("Put `git-hook` first.")


@command(example="aletheia serve --dir ~/code/shop")
def serve(start: str) -> None:
    """Run the MCP server on standard input and output."""
    from aletheia.frontends.mcp import Server

    context = click.get_current_context()
    given = context.params["folder"] or context.find_root().params["folder"]
    Server(start, is_named=bool(given or os.environ.get("ALETHEIA_DIR"))).run()


@command(example="aletheia daemon status --json\naletheia daemon stop")
@click.argument("action", type=click.Choice(["status", "stop"]))
@json_option
def daemon(start: str, action: str, as_json: bool) -> None:
    """Show or end the process that keeps the hooks quick.

    There is one for each work tree. The next hook starts it again.
    """
    was_stopped = action == "stop" and control.stop(start)
    pid = control.find(start)
    if as_json:
        echo_json({"running": pid is not None, "pid": pid})
    else:
        echo("stopped" if was_stopped else control.describe(pid))


@command(example='claude "$(aletheia prompt check)"\naletheia prompt learn billing')
@click.argument("name", type=click.Choice(list(PURPOSES)))
@click.argument("subject", metavar="[FILE|TOPIC]...", nargs=-1)
def prompt(start: str, name: str, subject: tuple[str, ...]) -> None:
    """Print a short job for your own agent.

    check tries to refute the instruction files, learn saves what would spare work, and review
    settles the doubts.
    """
    click.echo(prompt_text(name, " ".join(subject)), nl=False)


@command(example="aletheia version")
def version(start: str) -> None:
    """Print the version."""
    echo(f"aletheia {__version__}")
