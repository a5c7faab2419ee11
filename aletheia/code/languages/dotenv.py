"""Examples of a `.env` file: each variable, with its value."""

import re

from aletheia.code.parsing.entries import ParsedEntries, comments_in, lines_in, unquoted


def read(source: bytes) -> ParsedEntries:
    comments = comments_in(source)
    entries = []
    for line in lines_in(source, comments):
        if variable := re.fullmatch(r"(?:export\s+)?([A-Za-z_][\w.]*)\s*=(.*)", line.text):
            entries.append(line.entry(variable[1], unquoted(variable[2])))
    return ParsedEntries(source, entries, comments)
