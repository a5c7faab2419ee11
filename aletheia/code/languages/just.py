"""justfiles: recipes with their attributes and bodies, variables and aliases."""

import re

from aletheia.code.parsing.entries import DataEntry, ParsedEntries, comments_in, lines_in, unquoted

_VARIABLE = r"(?:export\s+|alias\s+|set\s+)?([A-Za-z_][\w-]*)\s*:=(.*)"
_RECIPE = r"""@?([A-Za-z_][\w-]*)(?:"[^"]*"|'[^']*'|[^:])*:(?!=).*"""


def read(source: bytes) -> ParsedEntries:
    comments = comments_in(source, rb"(?<!\S)#(?!!)[^\n]*")
    entries: list[DataEntry] = []
    attributes_start: int | None = None
    for line in lines_in(source, comments):
        is_indented = line.start > 0 and source[line.start - 1 : line.start] != b"\n"
        start = line.start if attributes_start is None else attributes_start
        attributes_start = None
        if is_indented:
            entries[-1:] = [entry._replace(end=line.end) for entry in entries[-1:]]
        elif line.text.startswith("["):
            attributes_start = start
        elif variable := re.fullmatch(_VARIABLE, line.text):
            entries.append(DataEntry(variable[1], start, line.end, unquoted(variable[2])))
        elif recipe := re.fullmatch(_RECIPE, line.text):
            entries.append(DataEntry(recipe[1], start, line.end))
    return ParsedEntries(source, entries, comments)
