"""The `aletheia` command. The two hooks go around click, which takes longer to load than to run."""

import gc
import sys

from aletheia.frontends import hook_client

# The resident process runs these, unless an option has them write, read input or fit a terminal.
_READING_COMMANDS = ("get", "list", "map", "recall", "stats", "verify")
_LOCAL_OPTIONS = ("--diff", "--format", "--help", "--reseal")


def main() -> None:
    gc.set_threshold(100_000)  # the library makes many objects and next to no cycles
    arguments = sys.argv[1:]
    at = _command_position(arguments)
    command, others = "".join(arguments[at : at + 1]), arguments[:at] + arguments[at + 1 :]
    if command in hook_client.HOOK_SECONDS and "--help" not in others:
        hook_client.HookCall(command, others).run()
    if command in _READING_COMMANDS and not any(word.startswith(_LOCAL_OPTIONS) for word in others):
        hook_client.try_resident_process(command, arguments)
    from aletheia.frontends import cli

    sys.exit(cli.main(arguments))


def _command_position(arguments: list[str]) -> int:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in ("--dir", "--budget", "--map-budget") else 1
    return at


if __name__ == "__main__":
    main()
