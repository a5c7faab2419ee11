"""The command line: thin over the library, with the one place where errors become exit codes."""

import io
import os
import sys
from importlib import import_module

import click

from aletheia import __version__
from aletheia.errors import AletheiaError, Conflict
from aletheia.frontends.cli.base import dir_option
from aletheia.text.display import error_line

# In the order of the help. A module is imported only when one of its commands is wanted.
_MODULES = {
    "setup": ("init", "doctor", "uninstall"),
    "memories": ("remember", "recall", "get", "list", "forget", "map", "stats", "report"),
    "verify": ("verify",),
    "upkeep": ("review", "confirm", "why", "repair", "lethe"),
    "instructions": ("audit", "import"),
    "services": ("prompt", "hook", "git-hook", "serve", "daemon", "version"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in _MODULES.items():
            if cmd_name in names:
                defined = vars(import_module(f"{__name__}.{module}")).values()
                commands = (each for each in defined if isinstance(each, click.Command))
                return next(command for command in commands if command.name == cmd_name)
        return None


@click.group(
    cls=_Commands,
    epilog='\b\nExample:\n  aletheia remember --pin --cite app/upload.py:4 "send retries 5 times"\n'
    "  aletheia recall upload retries",
)
@dir_option
@click.version_option(__version__, message="aletheia %(version)s")
def aletheia(folder: str | None) -> None:
    """Memory for coding agents that checks itself against the code."""


def main(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return aletheia.main(arguments, "aletheia", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "aletheia"
        return _fail(f"{error.format_message()} See `{command} --help`.", 2)
    except click.Abort:
        return _fail("interrupted", 130)
    except AletheiaError as error:
        return _fail(str(error), 3 if isinstance(error, Conflict) else 1)
    except OSError as error:
        return _fail(f"{error.filename or 'input or output'}: {error.strerror or error}", 1)
    except Exception as error:
        if os.environ.get("ALETHEIA_DEBUG"):
            raise
        return _fail(f"a bug: {error!r}; please report it, with ALETHEIA_DEBUG=1 for details", 1)


def _fail(message: str, code: int) -> int:
    click.echo(f"aletheia: {error_line(message)}", err=True)
    return code
