"""Reading a shell command for the files that it shows or names, and whether it may write.

Nothing is run and no variable is expanded. An argument counts only if it is a path that exists,
so no program's options need to be known.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from fnmatch import fnmatch

from aletheia.text.shell import simple_commands

_READERS = ("cat", "head", "tail", "less", "more", "nl", "bat", "batcat", "get-content", "gc")
_LOOKERS = ("ls", "dir", "pwd", "echo", "grep", "rg", "wc", "stat", "diff", "which", "sleep")
_GIT_LOOKERS = ("status", "log", "diff", "show", "blame", "grep", "ls-files", "rev-parse")
_SHELLS = ("sh", "bash", "zsh", "dash", "pwsh", "powershell")
_MOVERS = ("cd", "pushd", "set-location")
_PREFIXES = ("if", "then", "else", "do", "{", "!", "time", "command", "sudo", "env", "exec")
_LONGEST = 20_000
_MOST_PATHS = 40


@dataclass(frozen=True)
class Command:
    """What can be told from a command's text. Paths are absolute."""

    files_shown: list[str]
    folders: list[str]
    paths: list[str]  # all that it names
    may_write: bool
    goes_on: bool  # a part of it is left running


def read(text: str, folder: str) -> Command:
    """Read a command that ran in `folder`, or ended there: some clients report it after a `cd`."""
    shown: list[str] = []
    folders = [folder]
    paths: list[str] = []
    may_write = len(text) > _LONGEST or "$(" in text or "`" in text
    goes_on = False
    here = folder
    for step in simple_commands(text[:_LONGEST]):
        program, arguments = _program_of(step.words)
        paths += _paths_among(step.targets, here, folder)
        may_write |= bool(step.targets)
        goes_on |= step.goes_on
        if program in _SHELLS and arguments[1:]:
            inner = read(arguments[-1], here)
            shown += inner.files_shown
            folders += inner.folders
            paths += inner.paths
            may_write |= inner.may_write or not arguments[-2].lower().endswith(("c", "-command"))
            goes_on |= inner.goes_on
            continue
        named = _paths_among(arguments[:_MOST_PATHS], here, folder)
        paths += named
        may_write |= not _only_looks(program, arguments)
        folders += [path if os.path.isdir(path) else os.path.dirname(path) for path in named]
        if program in _MOVERS and named:
            here = named[0]
        elif _shows_files(program, arguments) and not step.is_diverted:
            shown += filter(os.path.isfile, named)
    folders = list(dict.fromkeys(folders))[:_MOST_PATHS]
    return Command(list(dict.fromkeys(shown)), folders, paths, may_write, goes_on)


def _program_of(words: list[str]) -> tuple[str, list[str]]:
    """Return the program's plain name and its arguments, past keywords and assignments."""
    for position, word in enumerate(words):
        if word not in _PREFIXES and "=" not in word:
            name = os.path.basename(word).lower().removesuffix(".exe")
            return name, words[position + 1 :]
    return "", []


def _only_looks(program: str, arguments: list[str]) -> bool:
    if program == "git":
        return bool(arguments) and arguments[0] in _GIT_LOOKERS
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
