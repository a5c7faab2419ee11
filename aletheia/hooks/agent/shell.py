"""Reading a shell command for the files that it shows or names, and whether it may write.

Nothing is run and no variable is expanded. An argument counts only if it is a path that exists,
so the only options that need to be known are those that choose lines.
"""

import os
import re
from dataclasses import dataclass, field
from fnmatch import fnmatch

from aletheia.hooks.clients.client import Read
from aletheia.repo.paths import find_top
from aletheia.text.shell import simple_commands

_READERS = ("cat", "head", "tail", "less", "more", "nl", "bat", "batcat", "get-content", "gc")
_LOOKERS = ("ls", "dir", "pwd", "echo", "grep", "rg", "wc", "stat", "diff", "which", "sleep")
_GIT_LOOKERS = ("status", "log", "diff", "show", "blame", "grep", "ls-files", "rev-parse")
_SHELLS = ("sh", "bash", "zsh", "dash", "pwsh", "powershell")
_MOVERS = ("cd", "pushd", "set-location")
_PREFIXES = ("if", "then", "else", "do", "{", "!", "time", "command", "sudo", "env", "exec")
_COUNT = re.compile(r" (?:-n ?|--lines[= ]|-(?=\d))([-+]?\d{1,9}) ")  # of head and tail
_PRINTED = re.compile(r"(\d{1,9})(?:,(\+?\d{1,9}|\$))? ?p")  # by sed
_LONGEST = 20_000
_MOST_PATHS = 40


@dataclass
class Command:
    """What can be told from a command's text. Paths are absolute."""

    folders: list[str]
    may_write: bool
    reads: list[Read] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # all that it names
    work: list[list[str]] = field(default_factory=list)  # each part that does more than look
    goes_on: bool = False  # a part of it is left running


def read(text: str, folder: str) -> Command:
    """Read a command that ran in `folder`, or ended there: some clients report it after a `cd`."""
    command = Command([folder], may_write=len(text) > _LONGEST or "$(" in text or "`" in text)
    piped: list[Read] = []  # the file that the last step printed, of which a pipe may show less
    here = folder
    for step in simple_commands(text[:_LONGEST]):
        program, arguments = _program_of(step.words)
        command.paths += _paths_among(step.targets, here, folder)
        command.may_write |= bool(step.targets)
        command.goes_on |= step.goes_on
        if program in _SHELLS and arguments[1:]:
            inner = read(arguments[-1], here)
            command.reads += inner.reads
            command.work += inner.work
            command.folders += inner.folders
            command.paths += inner.paths
            is_script = not arguments[-2].lower().endswith(("c", "-command"))
            command.may_write |= inner.may_write or is_script
            command.goes_on |= inner.goes_on
            continue
        named = _paths_among(arguments[:_MOST_PATHS], here, folder)
        command.paths += named
        if not _only_looks(program, arguments):
            command.may_write = True
            command.work.append([program, *arguments])
        command.folders += [
            path if os.path.isdir(path) else os.path.dirname(path) for path in named
        ]
        if program in _MOVERS and named:
            here = named[0]
        sources = [Read(path) for path in named if os.path.isfile(path)]
        if not _shows_files(program, arguments):
            sources = []
        elif step.is_piped and not sources:
            sources = piped
            del command.reads[len(command.reads) - len(piped) :]
        cuts = _cuts(program, arguments)
        piped = [Read(source.path, (*source.cuts, cut)) for source in sources for cut in cuts]
        if not step.is_diverted:
            command.reads += piped + (_shown_by_git(arguments, here) if program == "git" else [])
        if step.is_diverted or len(sources) > 1:
            piped = []
    command.folders = list(dict.fromkeys(command.folders))[:_MOST_PATHS]
    return command


def _cuts(program: str, arguments: list[str]) -> list[slice]:
    """Return the runs of lines that a program prints; all of them, where that cannot be told."""
    if program in ("head", "tail") and not any(re.match("-c|--bytes", word) for word in arguments):
        given = _COUNT.search(f" {' '.join(arguments)} ")
        count = given[1] if given else "10"
        if program == "head":
            return [slice(int(count))]
        return [slice(max(int(count) - 1, 0) if count[0] == "+" else -abs(int(count)), None)]
    cuts = []
    if program == "sed" and any(re.fullmatch(r"-\w*n\w*|--quiet", word) for word in arguments):
        commands = (part.strip() for word in arguments for part in word.split(";"))
        for printed in filter(None, map(_PRINTED.fullmatch, commands)):
            first, last = int(printed[1]), printed[2] or printed[1]
            end = None if last == "$" else int(last) + (first if last[0] == "+" else 0)
            cuts.append(slice(max(first - 1, 0), end))
    return cuts[:_MOST_PATHS] or [slice(None)]


def _shown_by_git(arguments: list[str], folder: str) -> list[Read]:
    """Return the files of `git show` or `git diff`, whole, as their lines are not today's."""
    command, *words = _past_git_options(arguments) or [""]
    if command not in ("show", "diff"):
        return []
    if arguments[0] == "-C":
        folder = os.path.join(folder, arguments[1])
    names = [word.rpartition(":")[2] for word in words[:_MOST_PATHS]]
    paths = _paths_among(names, folder, find_top(folder) or folder)  # REV:PATH starts at the top
    return [Read(path) for path in paths if os.path.isfile(path)]


def _past_git_options(arguments: list[str]) -> list[str]:
    while arguments and arguments[0].startswith("-"):
        arguments = arguments[2 if arguments[0] in ("-C", "-c") else 1 :]
    return arguments


def _program_of(words: list[str]) -> tuple[str, list[str]]:
    """Return the program's plain name and its arguments, past keywords and assignments."""
    for position, word in enumerate(words):
        if word not in _PREFIXES and "=" not in word:
            name = os.path.basename(word).lower().removesuffix(".exe")
            return name, words[position + 1 :]
    return "", []


def _only_looks(program: str, arguments: list[str]) -> bool:
    if program == "git":
        return any(word in _GIT_LOOKERS for word in _past_git_options(arguments)[:1])
    return program in ("", *_LOOKERS, *_MOVERS) or _shows_files(program, arguments)


def _shows_files(program: str, arguments: list[str]) -> bool:
    if program != "sed":
        return program in _READERS
    short_options = [word for word in arguments if word[:1] == "-" and word[:2] != "--"]
    is_in_place = any(word.startswith("--in-place") for word in arguments)
    return not is_in_place and not any("i" in option for option in short_options)


def _paths_among(words: list[str], *folders: str) -> list[str]:
    """Return the paths that these words name, each from the first folder in which it exists."""
    named = []
    for word in words:
        if not word or word[0] == "-" or "\0" in word or "\n" in word:
            continue
        for folder in dict.fromkeys(folders):
            if paths := _expanded(os.path.expanduser(word), folder):
                named += paths
                break
    return named


def _expanded(word: str, folder: str) -> list[str]:
    path = os.path.normpath(os.path.join(folder, word))
    if os.path.exists(path):
        return [path]
    parent, pattern = os.path.split(path)
    if "*" not in pattern or not os.path.isdir(parent):
        return []
    try:
        names = sorted(name for name in os.listdir(parent) if fnmatch(name, pattern))
    except OSError:
        return []
    return [os.path.join(parent, name) for name in names[:_MOST_PATHS]]
