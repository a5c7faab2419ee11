"""Dockerfiles: named stages, the variables of ARG and ENV, and instructions such as EXPOSE."""

import re

from aletheia.code.parsing.entries import Line, ParsedEntries, comments_in, lines_in, unquoted

_SETTINGS = ("EXPOSE", "CMD", "ENTRYPOINT", "USER", "WORKDIR", "VOLUME", "HEALTHCHECK")
_ASSIGNMENT = r"""([\w.-]+)=("[^"]*"|'[^']*'|\S*)"""


def read(source: bytes) -> ParsedEntries:
    comments = comments_in(source, rb"(?m:^[ \t]*#[^\n]*)", quoted=rb"(?!)")
    entries = []
    stage: int | None = None  # the position of the entry for the stage that is open
    for line in _instructions(lines_in(source, comments)):
        instruction, _, rest = " ".join(line.text.split()).partition(" ")
        instruction = instruction.upper()
        if instruction == "FROM":
            image, *naming = [word for word in rest.split() if not word.startswith("--")] or [""]
            entries.append(line.entry("FROM", image))
            stage = len(entries) if len(naming) == 2 else None
            entries += [line.entry(name, image) for name in naming[1:2]]
        elif instruction in ("ARG", "ENV"):
            entries += [line.entry(name, value) for name, value in _variables(rest)]
        elif instruction in _SETTINGS:
            entries.append(line.entry(instruction, rest))
        if stage is not None:
            entries[stage] = entries[stage]._replace(end=line.end)
    return ParsedEntries(source, entries, comments)


def _instructions(lines: list[Line]) -> list[Line]:
    """Return the lines with each here-document made part of the one that opens it."""
    instructions: list[Line] = []
    closer = ""
    for line in lines:
        if closer:
            instructions[-1] = instructions[-1]._replace(end=line.end)
            closer = "" if line.text == closer else closer
        else:
            instructions.append(line)
            opening = re.search(r"""<<-?["']?([A-Za-z_]\w*)""", line.text)
            closer = opening[1] if opening else ""
    return instructions


def _variables(text: str) -> list[tuple[str, str]]:
    name, _, value = text.partition(" ")
    if "=" not in name:  # `ARG NAME`, or the older `ENV NAME value`
        return [(name, unquoted(value))]
    return [(name, unquoted(value)) for name, value in re.findall(_ASSIGNMENT, text)]
