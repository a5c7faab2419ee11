"""The statements in a block of code: its commands, or the entries of a drawn tree."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from aletheia.instructions.audit.references import references_in
from aletheia.instructions.audit.sentences import Sentence
from aletheia.instructions.document import Document, Excerpt, Passage
from aletheia.instructions.importing.statement import Statement
from aletheia.instructions.importing.wording import WORDS, as_code
from aletheia.instructions.manifests.shell import calls_in

_TRAILING_COMMENT = re.compile(r"\s+#+\s+(?=[^\"']*(?:(?:\"[^\"]*\"|'[^']*')[^\"']*)*$|[^\"]*$)")
_REMARK = re.compile(r"\S*\s+(?:#+|//|<-+|←|-+|—|–)?\s*(\S.*)")


def statements_in_block(
    document: Document, block: Passage, context: tuple[str, ...]
) -> list[Statement]:
    """Return the block's statements. An example, a script or a diagram has none of its own."""
    if re.search(r"[├└]─|[|`+]-- ", block.text):
        return list(_entries(document, block, context))
    commands = block.commands()
    if not commands or _is_a_script(commands):
        return []
    program = commands[0].text.split()[0]
    if not (block.language or program in WORDS["programs"] or program.startswith("./")):
        return []
    return list(_commands(document, block, context))


def _is_a_script(commands: list[Excerpt]) -> bool:
    """Return whether the lines make sense only together."""
    for command in commands:
        code = _TRAILING_COMMENT.split(command.text)[0]
        if code.split()[0] in WORDS["shell keywords"] or "<<" in code or code.count('"') % 2:
            return True
    return False


def _commands(document: Document, block: Passage, context: tuple[str, ...]) -> Iterator[Statement]:
    folder = ""
    for comment, commands in _under_comments(block):
        steps = []
        for command in commands:
            code, *remark = _TRAILING_COMMENT.split(command.text, maxsplit=1)
            steps.append(as_code(code) + "".join(f" - {words}" for words in remark))
        calls = calls_in(" && ".join(_TRAILING_COMMENT.split(each.text)[0] for each in commands))
        moves = [call for call in calls if call.program == "cd" and len(call.words) > 1]
        if not calls or len(moves) < len(calls):
            text = f"{comment}: {', '.join(steps)}" if comment else ", ".join(steps)
            first, last = commands[0], commands[-1]
            origin = Sentence(document, block, first.line, first.start, last.end)
            place = (f"after {as_code('cd ' + folder)}",) if folder and not moves else ()
            yield Statement(origin, text, (*context, *place))
        # A `cd` that is joined to a command is meant for that line alone.
        for command in commands:
            if match := re.fullmatch(r"cd +([^\s;&|]+)(?:\s+#.*)?", command.text):
                folder = posixpath.normpath(posixpath.join(folder, match[1])).removeprefix(".")


def _under_comments(block: Passage) -> Iterator[tuple[str, list[Excerpt]]]:
    """Yield each comment with the commands below it. One with its own remark stands alone."""
    comment, end = "", 0
    group: list[Excerpt] = []
    for command in block.commands():
        between = block.text[end : command.start]
        end = command.end
        is_new_part = "#" in between or between.count("\n") > 1
        has_remark = any(_TRAILING_COMMENT.search(each.text) for each in (command, *group))
        if group and (is_new_part or has_remark or not comment):
            yield comment, group
            group = []
        if is_new_part:
            remarks = re.findall(r"(?m)^\s*#+ +(.*\w.*)", between.rpartition("\n\n")[2])
            comment = " ".join(remark.strip() for remark in remarks).rstrip(":.")
        group.append(command)
    yield comment, group


def _entries(document: Document, block: Passage, context: tuple[str, ...]) -> Iterator[Statement]:
    """Yield each entry that has a remark, under its whole path."""
    lines = [Sentence(document, block, *line[1:]) for line in block.sentences()]
    entries = {entry.line: entry for entry in references_in(lines) if entry.is_drawn}
    for entry in entries.values():
        remark = _REMARK.match(entry.after)
        if remark and re.search(r"\w", remark[1]):
            name = entry.text + entry.after.partition(" ")[0]
            path = as_code(posixpath.join(entry.folder, name))
            yield Statement(entry.sentence, f"{path} - {' '.join(remark[1].split())}", context)
