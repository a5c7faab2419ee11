"""The commands that other programs start, and `version`."""

from __future__ import annotations

import gc

import click

from aletheia import __version__
from aletheia.frontends.cli.base import command, echo, is_folder_named


# The two hooks are here for their help alone: __main__ runs them without loading click.
@command(example='aletheia hook --dry-run "why do uploads fail"')
@click.argument("prompt", required=False)
@click.option("--budget", type=int, help="The most tokens of memories. Default: 800.")
@click.option("--map-budget", type=int, help="The most tokens of map. Default: by project size.")
@click.option("--limit", type=int, help="The most memories for one event.")
@click.option("--client", metavar="NAME", help="Who sends the events. Default: told from each.")
@click.option("--capture", is_flag=True, help="Once a conversation, ask to save what was learnt.")
@click.option("--no-stop-request", is_flag=True, help="Never ask to settle memories at a stop.")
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
    gc.disable()  # the client is waiting, and loading the SDK makes no garbage
    from aletheia.frontends.mcp import build_server

    server = build_server(start, is_named=is_folder_named())
    gc.freeze()
    gc.enable()
    server.run()


@command(example="aletheia version")
def version(start: str) -> None:
    """Print the version."""
    echo(f"aletheia {__version__}")
