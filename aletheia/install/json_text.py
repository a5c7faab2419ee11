"""Editing JSON as text, so that every byte outside the edit stays as its owner wrote it.

Comments are blanked first, which keeps all offsets, and the standard decoder then finds where each
value ends. To add `hooks.Stop`, `append` follows that route as far as it exists, and writes the
rest after the last item there, indented as its neighbours are. `delete` undoes just that.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

from aletheia.errors import AletheiaError
from aletheia.install.paragraphs import line_end

Route = tuple[str | int, ...]
"""The keys and indexes that lead from the top of a document to one value."""

_SPACE = " \t\r\n"
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|(//[^\r\n]*|/\*(?s:.*?)\*/)')
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()
# Prettier keeps an array of plain values on one line while that is no longer than this.
_WIDTH = 80


@dataclass(frozen=True)
class _Item:
    """A member of an object or an element of an array, as offsets into the text."""

    key: str | int
    start: int
    value_start: int
    end: int


def parse(text: str, comments: bool = False) -> dict[str, Any]:
    """Return the object that the text holds; a blank text holds an empty one."""
    plain = _without_comments(text) if comments else text
    try:
        document = json.loads(plain) if plain.strip(_SPACE) else {}
    except json.JSONDecodeError as error:
        raise AletheiaError(_explain(error)) from None
    except (RecursionError, ValueError):
        raise AletheiaError("line 1: a value is nested too deeply or is too long") from None
    if not isinstance(document, dict):
        raise AletheiaError("line 1: the top level must be an object")
    return document


def value_at(text: str, route: Route, comments: bool = False) -> Any:
    """Return the value under these keys, or None."""
    value: Any = parse(text, comments)
    for key in route:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def append(text: str, route: Route, value: Any) -> str:
    """Put a value last in its container, creating the containers that are missing.

    The route ends in the new member's key, or in any index for an element of an array.
    """
    if not _without_comments(text).strip(_SPACE):
        gap = "" if not text or text.endswith("\n") else line_end(text)
        text += gap + "{}" + line_end(text)
    plain = _without_comments(text)
    opening = _skip(plain, 0)
    for depth, key in enumerate(route):
        if plain[opening] != ("{" if isinstance(key, str) else "["):
            line = plain.count("\n", 0, opening) + 1
            kind = "an object" if isinstance(key, str) else "an array"
            raise AletheiaError(f'line {line}: "{route[depth - 1]}" must be {kind}')
        items, _ = _items(plain, opening)
        member = {item.key: item for item in items}.get(key)
        if _is_formatted_line(text, plain, opening) and isinstance(key, str):
            return append(_broken(text, opening), route, value)
        if member is None or depth == len(route) - 1:
            break
        opening = member.value_start
    for inner in reversed(route[depth + 1 :]):
        value = {inner: value} if isinstance(inner, str) else [value]
    added = _put_last(text, plain, opening, key, value)
    if _is_formatted_line(text, plain, opening) and len(_line_at(added, opening)) > _WIDTH:
        return _broken(added, opening)
    return added


def indented_like(sample: str, text: str) -> str:
    """Return a text that only `append` has indented, with the indentation of another."""
    step = _indent_step(sample)
    return re.sub(r"(?m)^(  )+", lambda margin: step * (len(margin[0]) // 2), text)


def _is_formatted_line(text: str, plain: str, opening: int) -> bool:
    """Tell whether a container is on one line as a formatter writes it, which a longer is not."""
    items, closing = _items(plain, opening)
    inside = text[opening:closing]
    if not items or "\n" in inside or inside != plain[opening:closing]:
        return False
    return inside.startswith("{ ") or (inside.startswith("[") and "\n" in plain[:opening])


def _broken(text: str, opening: int) -> str:
    """Give each item of a one-line container a line of its own."""
    plain = _without_comments(text)
    items, closing = _items(plain, opening)
    newline = line_end(text) + _margin(plain, opening)
    lines = [newline + _indent_step(plain) + text[item.start : item.end] for item in items]
    return text[: opening + 1] + ",".join(lines) + newline + text[closing:]


def _written(value: Any, step: str) -> str:
    """Lay a value out as Prettier does: an object a member a line, a short array on one."""
    if isinstance(value, dict) and value:
        lines = [f"{json.dumps(key)}: {_written(inner, step)}" for key, inner in value.items()]
    elif isinstance(value, list) and any(isinstance(inner, dict) for inner in value):
        lines = [_written(inner, step) for inner in value]
    else:
        return json.dumps(value)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return opening + ("\n" + ",\n".join(lines)).replace("\n", "\n" + step) + "\n" + closing


def _put_last(text: str, plain: str, opening: int, key: str | int, value: Any) -> str:
    """Add a value to the container that opens at an offset, laid out as its items are."""
    items, closing = _items(plain, opening)
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    place = len(text[:closing].rstrip(_SPACE))
    tail = text[place:]
    if items and "\n" not in plain[opening:closing]:
        addition = " " + label + json.dumps(value)
    elif plain[opening : closing + 1] == "[]" and not isinstance(value, dict):
        addition = json.dumps(value)
    else:
        step = _indent_step(plain)
        margin = _margin(plain, opening)
        newline = line_end(text) + (_margin(plain, items[-1].start) if items else margin + step)
        addition = ("\n" + label + _written(value, step)).replace("\n", newline)
        if not items and "\n" not in text[place:closing]:
            tail = line_end(text) + margin + text[closing:]
    if items:
        # The comma follows the last value, but the new item follows any comment about that value.
        return text[: items[-1].end] + "," + text[items[-1].end : place] + addition + tail
    return text[:place] + addition + tail


def replace(text: str, route: Route, value: Any) -> str:
    """Put another value, on one line, in the place of the one at a route."""
    plain = _without_comments(text)
    start = _start_of(plain, route)
    end = _DECODER.raw_decode(plain, start)[1]
    return text[:start] + json.dumps(value) + text[end:]


def delete(text: str, route: Route) -> str:
    """Remove the value at a route, and each container that this leaves empty."""
    plain = _without_comments(text)
    opening = _start_of(plain, route[:-1])
    items, closing = _items(plain, opening)
    item = {item.key: item for item in items}[route[-1]]
    start, end = len(text[: item.start].rstrip(_SPACE)), item.end
    if len(items) == 1 and start == opening + 1 and not text[end:closing].strip(_SPACE):
        if len(route) > 1:
            return delete(text, route[:-1])
        rest = text[:start] + text[closing:]
        return "" if rest.strip(_SPACE) == "{}" else rest
    below_comment = plain[start - 1] != text[start - 1] and "\n" in text[start : item.start]
    if below_comment and not re.match(r",?[ \t]*\r?\n", text[end:]):
        start = item.start  # what follows must not join the line of a comment
    if len(items) == 1:
        return text[:start] + text[end:]
    if item is items[-1]:
        comma = plain.index(",", items[-2].end)
        return text[:comma] + text[comma + 1 : start] + text[end:]
    comma = plain.index(",", end)
    return text[:start] + text[end:comma] + text[comma + 1 :]


def _start_of(plain: str, route: Route) -> int:
    start = _skip(plain, 0)
    for key in route:
        start = {item.key: item for item in _items(plain, start)[0]}[key].value_start
    return start


def _items(plain: str, opening: int) -> tuple[list[_Item], int]:
    """Return the items of the container that opens at an offset, and where it closes."""
    items: list[_Item] = []
    position = _skip(plain, opening + 1)
    while plain[position] not in "}]":
        key: str | int = len(items)
        value_start = position
        if plain[opening] == "{":
            key, key_end = _DECODER.raw_decode(plain, position)
            value_start = _skip(plain, key_end)
        end = _DECODER.raw_decode(plain, value_start)[1]
        items.append(_Item(key, position, value_start, end))
        position = _skip(plain, end)
    return items, position


def _skip(plain: str, position: int) -> int:
    separators = _SEPARATORS.match(plain, position)
    return separators.end() if separators else position


def _without_comments(text: str) -> str:
    """Return the text with its comments turned to spaces, so that offsets and lines stay."""
    return _STRING_OR_COMMENT.sub(
        lambda match: re.sub(r"[^\r\n]", " ", match[1]) if match[1] else match[0], text
    )


def _line_at(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 :].splitlines()[0]


def _margin(plain: str, position: int) -> str:
    line = plain[plain.rfind("\n", 0, position) + 1 : position]
    return line.removesuffix(line.lstrip(" \t"))


def _indent_step(plain: str) -> str:
    first = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
    return first[1] if first else "  "


def _explain(error: json.JSONDecodeError) -> str:
    # From Python 3.13 the position is that of a trailing comma, not of what follows it.
    at = error.pos
    if error.msg.startswith("Illegal trailing comma"):
        at += 1
    before, rest = error.doc[:at].rstrip(_SPACE), error.doc[at:].lstrip(_SPACE)
    if before.endswith(",") and rest.startswith(("}", "]")):
        line = before.count("\n") + 1
        return f"line {line}: JSON allows no trailing comma"
    if rest.startswith(("//", "/*", "#")):
        return f"line {error.lineno}: this file allows no such comment"
    return f"line {error.lineno}: not valid JSON at column {error.colno} ({error.msg})"
