"""Cutting a command line into the calls that it makes."""

from __future__ import annotations

import posixpath
import re
from itertools import dropwhile
from typing import NamedTuple

from aletheia.text.shell import has_open_quote, simple_commands

_ASSIGNMENT = re.compile(r"\w+=")
_WRAPPERS = frozenset(("sudo", "time", "env", "exec", "corepack", "cross-env", "$"))
_PLACEHOLDER = re.compile(r"<([\w][^<>]*)>")
_LONGEST = 2000


class ShellCall(NamedTuple):
    """One program with its arguments."""

    words: tuple[str, ...]
    folder: str = ""  # where a `cd` earlier on its line went
    targets: tuple[str, ...] = ()  # the files that it is redirected to

    @property
    def program(self) -> str:
        return self.words[0]


def calls_in(line: str) -> list[ShellCall]:
    """Return the calls of a line, each `cd` among them. A line that is no shell's has none."""
    # A document's `<name>` is no redirection.
    code = _PLACEHOLDER.sub("{}", re.split(r"(?:^|\s)//\s", line[:_LONGEST])[0])
    code = code.replace("\\", "/")
    if has_open_quote(code):
        return []
    calls = []
    folder = ""
    for command in simple_commands(code):
        if words := tuple(dropwhile(_is_prefix, command.words)):
            calls.append(ShellCall(words, folder, tuple(command.targets)))
            if words[0] == "cd" and len(words) > 1:
                folder = posixpath.normpath(posixpath.join(folder, words[1]))
    return calls


def _is_prefix(word: str) -> bool:
    return word in _WRAPPERS or bool(_ASSIGNMENT.match(word))
