"""Reading and running a batch, in which each item saves or settles a memory, or fails alone."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from itertools import groupby
from typing import Any, TypeVar

from aletheia.errors import AletheiaError
from aletheia.frontends.render import Confirmed, Outcome
from aletheia.instructions.answers import Answer
from aletheia.memory.draft import Draft, checked_keys, from_data
from aletheia.model import Memory, Saved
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
    for key, run in groupby(items, _leading_key):
        if key == "statement":
            answers = [_attempt(_answer, item, defaults) for item in run]
            yield from _in_order(project.answer_all, answers)
        elif key:
            yield from (_attempt(_settle, item, project) for item in run)
        else:
            drafts = [_attempt(from_data, item, defaults) for item in run]
            yield from _in_order(project.remember_all, drafts)


def _leading_key(item: object) -> str:
    """Return the key that says what an item is for; nothing for a new memory."""
    given = item if isinstance(item, dict) else {}
    keys = (key for key in ("statement", "confirm", "forget") if given.get(key) is not None)
    return next(keys, "")


def _attempt(work: Callable[..., T], item: object, context: object) -> T | AletheiaError:
    try:
        return item if isinstance(item, AletheiaError) else work(item, context)
    except AletheiaError as error:
        return error


def _answer(item: dict[str, Any], defaults: Draft) -> Answer:
    if isinstance(item.get("verdict"), bool):
        item = item | {"verdict": json.dumps(item["verdict"])}
    if defaults.personal:
        raise AletheiaError("an answer is about the project, and cannot be personal; drop that")
    blank = Answer("", local=defaults.local, shared=defaults.shared, force=defaults.force)
    try:
        return replace(blank, **checked_keys(item, [field.name for field in fields(Answer)]))
    except AletheiaError as error:
        raise AletheiaError(f"{item['statement']}: {error}") from None


def _in_order(
    save_all: Callable[[Iterable[T]], Iterator[Saved | AletheiaError]],
    items: list[T | AletheiaError],
) -> Iterator[Outcome]:
    outcomes = save_all([item for item in items if not isinstance(item, AletheiaError)])
    for item in items:
        yield item if isinstance(item, AletheiaError) else next(outcomes)
    yield from outcomes  # none is left, but reaching the end is what saves the cache


def _settle(item: dict[str, Any], project: Project) -> Confirmed | Memory:
    if item.get("confirm") is None:
        return project.forget(checked_keys(item, ["forget"])["forget"])
    given = checked_keys(item, ["confirm", "cite", "when", "force"])
    [saved] = project.confirm(given.pop("confirm"), **given)
    return Confirmed(**vars(saved))
