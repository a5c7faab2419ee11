"""Cutting a command line into the calls that it makes."""

from __future__ import annotations

import posixpath
import re
import shlex
from typing import NamedTuple

_SEPARATORS = frozenset(("&&", "||", ";", "|", "&", "(", ")"))
_ASSIGNMENT = re.compile(r"\w+=")
_WRAPPERS = frozenset(("sudo", "time", "env", "exec", "corepack", "cross-env", "$"))
_PLACEHOLDER = re.compile(r"<([\w][^<>]*)>")
_LONGEST = 2000


class ShellCall(NamedTuple):
    """One program with its arguments."""

    words: tuple[str, ...]
    folder: str = ""  # where a `cd` earlier on its line went

    @property
    def program(self) -> str:
        return self.words[0]


def calls_in(line: str) -> list[ShellCall]:
    """Return the calls of a line, each `cd` among them. A line that is no shell's has none."""
    # A document's `<name>` is no redirection.
    code = _PLACEHOLDER.sub("{}", re.split(r"(?:^|\s)(?:#|//\s)", line[:_LONGEST])[0])
    lexer = shlex.shlex(code.replace("\\", "/"), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        tokens = list(lexer)
    except ValueError:
        return []
    calls = []
    folder = ""
    words: list[str] = []
    for token in [*tokens, ";"]:
        if token not in _SEPARATORS:
            if words or not (token in _WRAPPERS or _ASSIGNMENT.match(token)):
                words.append(token)
        elif words:
            calls.append(ShellCall(tuple(words), folder))
            if words[0] == "cd" and len(words) > 1:
                folder = posixpath.normpath(posixpath.join(folder, words[1]))
            words = []
    return calls
