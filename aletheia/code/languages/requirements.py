"""pip's requirements files: each package, with the versions that it allows."""

import re

from aletheia.code.parsing.entries import ParsedEntries, comments_in, lines_in

_REQUIREMENT = (
    r"([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:([<>=!~][^;]*?)|@.*?)?\s*(?:;.*| --.*)?"
)


def read(source: bytes) -> ParsedEntries:
    comments = comments_in(source)
    entries = []
    for line in lines_in(source, comments):
        if requirement := re.fullmatch(_REQUIREMENT, line.text):
            versions = (requirement[2] or "").replace(" ", "")
            entries.append(line.entry(requirement[1], versions))
    return ParsedEntries(source, entries, comments)
