"""One thing that a quote depends on, and its spelling in a memory's file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote, unquote

from aletheia.anchors.diff import without_layout
from aletheia.anchors.quote.quoted import ELISION
from aletheia.code.bindings import digest_of

LOCAL = "local"  # an assignment that reaches the quote, or a parameter's default
SHADOWED = "shadowed"  # the assignment that those replace, which is not new if it reaches again
VALUE = "value"  # of a constant or field
FUNCTION = "function"
IMPORT = "import"
WILDCARDS = "wildcards"  # the imports from which an unknown name may come
OVERRIDE = "override"  # sets again what the quote sets
SWITCH = "switch"  # a key beside a quoted one, such as `if` or `enabled`
DECORATOR = "decorator"
AROUND = "around"  # a `try`, `with`, lock or transaction
UNDER = "under"  # a condition or loop, whose change the quote itself notices
TYPE = "type"
VIA = "via"  # a file of settings through which an import was followed

_KEPT_LINES = 12
_MARK_DIGITS = 3
_HEADING = re.compile(r"(\w+) (\S+) ([0-9a-f]{8})((?: \w+=\S*)*)(?: in (.+))?")
_MARGIN = "  "


@dataclass(frozen=True)
class Dependency:
    kind: str
    name: str  # as the quote has it
    digest: str
    path: str = ""  # if it is not in the quote's own file
    locals: Sequence[str] = ()  # that the digest knows only by their order
    target: str = ""  # of an import: `PATH::NAME`, if that is in the project
    # Only a stored one has these.
    text: Sequence[str] = ()
    marks: str = ""  # of the lines after those, which are too many to keep
    # Only one of today's has these.
    lines: Sequence[int] = ()
    at: int = 0  # in bytes

    def stored(self, code: Sequence[str]) -> Self:
        marks = "".join(map(_mark, code[_KEPT_LINES:]))
        kept = tuple(code[:_KEPT_LINES])
        return replace(self, locals=tuple(self.locals), text=kept, marks=marks, lines=(), at=0)

    def old_code(self, today: Sequence[str]) -> list[str]:
        """Return its lines. One that was not kept is known only if it is among today's."""
        known = {_mark(line): line for line in today}
        marks = re.findall("." * _MARK_DIGITS, self.marks)
        return [*self.text, *(known.get(mark, ELISION) for mark in marks)]


def written(dependencies: Sequence[Dependency]) -> list[str]:
    """Return each one's heading and text. Neighbours with one text have it once, after the last."""
    lines = []
    for position, each in enumerate(dependencies, 1):
        settings = {"locals": ",".join(each.locals), "target": each.target, "marks": each.marks}
        pairs = [f"{key}={_word(value)}" for key, value in settings.items() if value]
        place = [f"in {each.path}"] if each.path else []
        lines.append(" ".join([each.kind, _word(each.name) or "-", each.digest, *pairs, *place]))
        if all(other.text != each.text for other in dependencies[position : position + 1]):
            lines += [_MARGIN + line for line in each.text]
    return lines


def read(lines: Iterable[str]) -> tuple[Dependency, ...]:
    """Read what `written` returned, or raise ValueError."""
    dependencies = []
    text: list[str] = []
    is_in_text = False
    for line in reversed([line for line in lines if line.strip()]):
        if line.startswith(_MARGIN):
            text = [line.removeprefix(_MARGIN), *(text if is_in_text else [])]
        elif heading := _HEADING.fullmatch(line.rstrip()):
            dependencies.append(_from_heading(heading, text))
        else:
            raise ValueError(line)
        is_in_text = line.startswith(_MARGIN)
    return tuple(reversed(dependencies))


def _from_heading(heading: re.Match[str], text: list[str]) -> Dependency:
    kind, name, digest, pairs, path = heading.groups("")
    settings = {key: unquote(value) for key, value in re.findall(r"(\w+)=(\S*)", pairs)}
    names = tuple(filter(None, settings.get("locals", "").split(",")))
    target, marks = settings.get("target", ""), settings.get("marks", "")
    return Dependency(kind, unquote(name), digest, path, names, target, tuple(text), marks)


def _word(text: str) -> str:
    return re.sub(r"[\s%]", lambda match: quote(match[0]), text)


def _mark(line: str) -> str:
    return digest_of(without_layout(line))[:_MARK_DIGITS]
