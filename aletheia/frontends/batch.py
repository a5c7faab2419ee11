"""Reading and running a batch, in which each item saves or settles a memory, or fails alone."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, TypeVar

from aletheia.errors import AletheiaError
from aletheia.frontends.render import Confirmed, Outcome
from aletheia.memory.draft import Draft, checked_keys, from_data
from aletheia.model import Memory
from aletheia.project import Project

T = TypeVar("T")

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


def run_batch(project: Project, items: Iterable[object], defaults: Draft) -> Iterator[Outcome]:
    """Yield one outcome for each item, in order. An item that is an error is its own outcome."""
    for settles, run in groupby(items, _settles):
        if settles:
            yield from (_attempt(_settle, project, item) for item in run)
        else:
            yield from _save(project, [_attempt(_draft, item, defaults) for item in run])


def _settles(item: object) -> bool:
    return isinstance(item, dict) and any(
        item.get(key) is not None for key in ("confirm", "forget")
    )


def _attempt(work: Callable[..., T], *arguments: object) -> T | AletheiaError:
    try:
        return work(*arguments)
    except AletheiaError as error:
        return error


def _draft(item: object, defaults: Draft) -> Draft:
    if isinstance(item, AletheiaError):
        raise item
    return from_data(item, defaults)


def _save(project: Project, drafts: list[Draft | AletheiaError]) -> Iterator[Outcome]:
    outcomes = project.remember_all(draft for draft in drafts if isinstance(draft, Draft))
    for draft in drafts:
        yield next(outcomes) if isinstance(draft, Draft) else draft
    yield from outcomes  # none is left, but reaching the end is what saves the cache


def _settle(project: Project, item: dict[str, Any]) -> Confirmed | Memory:
    if item.get("confirm") is None:
        return project.forget(checked_keys(item, ["forget"])["forget"])
    given = checked_keys(item, ["confirm", "cite", "when", "force"])
    [saved] = project.confirm(given.pop("confirm"), **given)
    return Confirmed(saved.verdict, saved.notes, saved.unexpected)
