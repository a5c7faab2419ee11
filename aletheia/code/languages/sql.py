"""SQL: what CREATE statements name, and the columns of tables.

It is read by its brackets and semicolons, since no one grammar knows every dialect.
"""

import re
from collections.abc import Iterator

from aletheia.code.chunks import Span
from aletheia.code.parsing.entries import DataEntry, ParsedEntries, comments_in, unquoted
from aletheia.code.parsing.preprocessor import hide

_TEXT = rb"(?s:'[^']*'|(?P<fence>\$\w*\$).*?(?P=fence))"
_NAME = rb"""(?:"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\]|[\w$\x80-\xff]+)"""
_QUALIFIED = rb"%b(?:\.%b)*" % (_NAME, _NAME)
_START = rb"(?im)(?:^|(?<=;))[ \t]*(?=(?:create|alter)\s)"
_CREATE = (
    rb"(?i)create\s+(?:\w+\s+){0,4}?"
    rb"(table|view|index|type|domain|sequence|schema|function|procedure|trigger|policy)\s+"
    rb"(?:concurrently\s+)?(?:if\s+not\s+exists\s+)?(?!on\s)(%b)\s*(\()?" % _QUALIFIED
)
_ALTER = rb"(?i)alter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?(%b)" % _QUALIFIED
_ADD = rb"(?i)add\s+(?:column\s+)?(?:if\s+not\s+exists\s+)?"
_CONSTRAINT = (
    rb"(?i)(?:constraint|primary|foreign|unique|check|exclude|like|fulltext)\b"
    rb"|(?:key|index)\s*\w*\s*\((?!\d)"
)
_DEFAULT = r"(?i)\bdefault ('[^']+'|-?\d+(?:\.\d+)?|true|false)(?= [a-z]|::|$)"
_ROUTINES = (b"function", b"procedure", b"trigger")


def read(source: bytes) -> ParsedEntries:
    comments = comments_in(source, rb"--[^\n]*|(?s:/\*.*?\*/)", quoted=_TEXT)
    code = hide(source, comments)
    # What is quoted may hold anything, so only its two ends are left to be seen.
    masked = hide(code, [(text.start() + 1, text.end() - 1) for text in re.finditer(_TEXT, code)])
    starts = [match.end() for match in re.finditer(_START, masked)]
    entries = []
    for start, limit in zip(starts, [*starts[1:], len(masked)], strict=False):
        if created := re.compile(_CREATE).match(masked, start, limit):
            what, name = created[1].lower(), _plain(created[2])
            end = _end_of(masked, start, limit, is_routine=what in _ROUTINES)
            kind = "function" if what in _ROUTINES else "type"
            entries.append(DataEntry(name, start, end, kind=kind))
            if what == b"table" and created[3]:
                entries += _columns(code, name, _items(masked, created.end(), end))
        elif altered := re.compile(_ALTER).match(masked, start, limit):
            actions = _items(masked, altered.end(), _end_of(masked, start, limit))
            additions = (re.compile(_ADD).match(masked, *action) for action in actions)
            added = [(addition.end(), addition.endpos) for addition in additions if addition]
            entries += _columns(code, _plain(altered[1]), added)
    return ParsedEntries(source, entries, comments)


def _end_of(masked: bytes, start: int, limit: int, *, is_routine: bool = False) -> int:
    """Return the end of a statement: its semicolon, or the one after a routine's last END."""
    text = masked[start:limit]
    body_ends = [match.end() for match in re.finditer(rb"(?i)\bend\b", text)] if is_routine else []
    semicolon = text.find(b";", body_ends[-1] if body_ends else 0)
    return start + (semicolon + 1 if semicolon >= 0 else len(text.rstrip()))


def _items(masked: bytes, start: int, end: int) -> list[Span]:
    """Return the stretches between commas, up to the bracket or semicolon that closes them."""
    items, depth = [], 0
    for mark in re.compile(rb"[(),;]|\Z").finditer(masked, start, end):
        if mark[0] == b"(":
            depth += 1
        elif depth and mark[0] == b")":
            depth -= 1
        elif not depth:
            text = masked[start : mark.start()]
            items.append((mark.start() - len(text.lstrip()), start + len(text.rstrip())))
            if mark[0] != b",":
                break
            start = mark.end()
    return items


def _columns(code: bytes, table: str, items: list[Span]) -> Iterator[DataEntry]:
    for start, end in items:
        name = re.compile(_NAME).match(code, start, end)
        if name and not re.compile(_CONSTRAINT).match(code, start, end):
            definition = " ".join(code[name.end() : end].decode(errors="replace").split())
            given = re.search(_DEFAULT, definition)
            default = unquoted(given[1]) if given else ""
            yield DataEntry(f"{table}.{_plain(name[0])}", start, end, definition, "field", default)


def _plain(name: bytes) -> str:
    return name.translate(None, b'"`[]').decode(errors="replace")
