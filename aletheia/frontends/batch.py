"""Reading and saving a list of memories, of which any may be malformed."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator

from aletheia.errors import AletheiaError
from aletheia.memory.draft import Draft
from aletheia.model import Saved
from aletheia.project import Project

_BACKSLASH = re.compile(r'\\(["\\/nrt]|u[0-9a-fA-F]{4})?')  # with the escape that it starts, if any


def read_batch(text: str) -> list[object]:
    """Return the items of a JSON array or of a row of JSON objects, with an error for a bad one."""
    # A shell eats one backslash of each pair, so a lone one stands for itself, as in `\b` or `\(`.
    text = _BACKSLASH.sub(lambda match: match[0] if match[1] else "\\\\", text)
    text = text.replace("\r", "\n")
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        array = _parsed(text, 1)
        return array if isinstance(array, list) else [array]
    objects = _lines_of_objects(text).items()
    return [_parsed("\n".join(lines).rstrip(", \t\n"), number) for number, lines in objects]


def _lines_of_objects(text: str) -> dict[int, list[str]]:
    """Group the lines by the number of the first. An object goes on while it is indented."""
    objects: dict[int, list[str]] = {}
    unclosed: list[str] = []
    margin = 0
    for number, line in enumerate(text.split("\n"), 1):
        content, indent = line.strip(), len(line) - len(line.lstrip())
        if unclosed and (indent > margin or content[:1] in ("", "}")):
            unclosed.append(line)
        elif content:
            objects[number], margin = [line], indent
            is_open = content.startswith("{") and not content.endswith(("}", "},"))
            unclosed = objects[number] if is_open else []
    return objects


def _parsed(text: str, first_line: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"{error.msg}, in line {first_line + error.lineno - 1}"
    except (ValueError, RecursionError):
        cause = "it is too deep or long"
    return AletheiaError(f'not valid JSON ({cause}); write {{"claim": "…"}} on one line')


def save_each(
    project: Project, items: Iterable[object], read: Callable[[object], Draft]
) -> Iterator[Saved | AletheiaError]:
    """Yield one outcome for each item, in order. An item that is an error is its own outcome."""
    drafts: list[Draft | AletheiaError] = []
    for item in items:
        try:
            drafts.append(item if isinstance(item, AletheiaError) else read(item))
        except AletheiaError as error:
            drafts.append(error)
    outcomes = project.remember_all(draft for draft in drafts if isinstance(draft, Draft))
    for draft in drafts:
        yield next(outcomes) if isinstance(draft, Draft) else draft
    yield from outcomes  # none is left, but reaching the end is what saves the cache
