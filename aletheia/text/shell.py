"""Cutting shell text into simple commands. Nothing is run, and no variable is expanded.

`cd app && make 2> log` gives the words `cd app`, and then `make` with the target `log`. shlex only
takes the quotes off: as a lexer it cannot tell `"|"` from a pipe, and fails on a here-document.
"""

import os
import re
import shlex
from dataclasses import dataclass, field

_OPERATORS = ";&|()`\n"
_COMMENT = r"#[^\n]*"
_REDIRECTION = r"[0-9&]?[<>]+[&-]?"
_WORD = r"""(?:[^\s'"\\;&|()`<>]+|\\.|'[^']*'|"(?:\\.|[^"\\])*")+"""
_TOKEN = re.compile(f"(?s){_COMMENT}|{_REDIRECTION}|&&|[{_OPERATORS}]|{_WORD}")


@dataclass
class SimpleCommand:
    """One program with its arguments. A file that is its input counts as one of them."""

    words: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)  # the files that any of its streams go to
    is_diverted: bool = False  # its output goes to a file
    goes_on: bool = False  # it is left running
    is_piped: bool = False  # its input is the output of the one before


def simple_commands(text: str) -> list[SimpleCommand]:
    """Return the commands in order, some of them empty, without comments and here-documents."""
    text = text.replace("\\\n", "")
    commands = [SimpleCommand()]
    redirection = ""
    documents: list[str] = []  # the words that end this line's here-documents
    position = 0
    while match := _TOKEN.search(text, position):
        token, position = match[0], match.end()
        if token[0] == "#":
            continue
        if token.lstrip("0123456789&").startswith(("<", ">")):
            redirection = token
        elif token[0] in _OPERATORS:
            commands[-1].goes_on = token == "&"
            commands.append(SimpleCommand(is_piped=token == "|"))
            while token == "\n" and documents:
                position = _after_line(text, documents.pop(0), position)
        else:
            if redirection.endswith(">") and token not in ("/dev/null", "$null"):
                commands[-1].targets.append(_unquoted(token))
            if redirection in ("<<", "<<-"):
                documents.append(_unquoted(token))
            elif redirection.lstrip("1&") in (">", ">>"):
                commands[-1].is_diverted = True
            elif redirection in ("", "<"):
                commands[-1].words.append(_unquoted(token))
            redirection = ""
    return commands


def has_open_quote(line: str) -> bool:
    return bool(_TOKEN.sub("", line).strip())


def _after_line(text: str, last_line: str, position: int) -> int:
    """Return the position after the next line that is `last_line`, or the end."""
    for line in text[position:].split("\n"):
        position += len(line) + 1
        if line.strip() == last_line:
            break
    return position


def _unquoted(word: str) -> str:
    if not any(mark in word for mark in "'\"\\"):
        return word
    if os.sep == "\\":  # a backslash parts folders there
        return word.strip("'\"")
    return "".join(shlex.split(word))
