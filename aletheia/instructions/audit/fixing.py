"""Writing the successors of paths and names into the documents."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from dataclasses import replace

from aletheia.errors import AletheiaError
from aletheia.instructions.audit.reports import StaleReference
from aletheia.instructions.document import Document
from aletheia.repo.atomic import remove_drafts, write_atomically
from aletheia.text.decoding import decode, decode_losslessly

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_COMMENT = r"<!--.*?(?:-->|$)"


def apply_fixes(
    root: str, documents: list[Document], reports: list[StaleReference]
) -> tuple[list[StaleReference], list[str]]:
    """Rewrite what has a fix. Return the reports, marked, and a note for each file left alone."""
    by_file = defaultdict(list)
    for report in reports:
        if report.fix:
            by_file[report.file].append(report)
    fixed: set[StaleReference] = set()
    notes = []
    for document in documents:
        if document.path in by_file:
            try:
                fixed |= _rewrite(
                    os.path.join(root, document.path), document, by_file[document.path]
                )
            except (AletheiaError, OSError, UnicodeError) as error:
                notes.append(f"{document.path} was not fixed: {error}")
    return [replace(report, fixed=report in fixed) for report in reports], notes


def _rewrite(
    location: str, document: Document, reports: list[StaleReference]
) -> set[StaleReference]:
    with open(location, "rb") as file:
        content = file.read()
    if decode(content).replace("\r", "\n") != document.text:
        raise AletheiaError("it changed during the audit; run this again")
    bom, text, encoding = decode_losslessly(content)
    lines = _LINE.findall(text)
    fixed: set[StaleReference] = set()
    for number in {report.line for report in reports}:
        on_line = [report for report in reports if report.line == number]
        fixes = {report.reference: str(report.fix) for report in on_line}
        lines[number - 1], replaced = _with_fixes(lines[number - 1], fixes)
        fixed.update(report for report in on_line if report.reference in replaced)
    if fixed:
        write_atomically(location, bom + "".join(lines).encode(encoding, "surrogateescape"))
        remove_drafts(location)
    return fixed


def _with_fixes(line: str, fixes: dict[str, str]) -> tuple[str, set[str]]:
    """Return the line with whole words replaced outside comments, and those that it had."""
    replaced = set()

    def successor(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        replaced.add(match[1])
        return fixes[match[1]]

    olds = "|".join(map(re.escape, sorted(fixes, key=len, reverse=True)))
    whole = rf"(?<![\w./\\-])({olds})(?![\w/\\-]|\.\w)"
    return re.sub(f"{_COMMENT}|{whole}", successor, line, flags=re.ASCII), replaced
