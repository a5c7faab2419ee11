"""The `aletheia` command. The two hooks go around click, which takes longer to load than to run."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    at = _command_position(arguments)
    command, others = arguments[at : at + 1], arguments[:at] + arguments[at + 1 :]
    if command in (["hook"], ["git-hook"]) and "--help" not in others:
        from aletheia.frontends.hook_client import run_hook

        run_hook(command[0], others)
    else:
        from aletheia.frontends.cli import main as run_cli

        sys.exit(run_cli(arguments))


def _command_position(arguments: list[str]) -> int:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in ("--dir", "--budget", "--map-budget") else 1
    return at


if __name__ == "__main__":
    main()
