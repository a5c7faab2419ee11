"""What the parser sees in code, and its spelling in plain words.

The spelling is stored in users' repositories: add to it, but never change it.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

# What may follow each verb. The first form that fits a text is its meaning.
_FORMS = {
    "calls": ("{name} with {value}", "{name}"),
    "catches": ("{name}",),
    "compares": ("_ {operator} {value}", "{left} {operator} {value}"),
    "decorated": ("{name}",),
    "default": ("{name} = {value}", "{value}"),
    "extends": ("{name} for {target}", "{name}"),
    "includes": ("{value} in {name}", "{value}"),
    "is": ("{name}",),
    "lists": ("{name} = {value} for {target}", "{name} = {value}", "{value}"),
    "mentions": ("{value}",),
    "passes": (
        "{name} = {value} to {target}",
        "{value} to {target} as argument {position}",
        "{value} to {target}",
    ),
    "raises": ("{name}",),
    "returns": ("{value}",),
    "says": ("{value}",),
    "sets": ("{name} = {value} for {target}", "{name} = {value}"),
    "updates": ("{name} {operator} {value}",),
    "uses": ("{value}",),
}
VERBS = tuple(_FORMS)
ANY_CALLEE = "_"
_NEVER = "never "

_FENCED = r"`(?:[^`\\]|\\.)*`"
_WORD = rf"{_FENCED}|[\w.$@!?/-]+"
_CODE = rf"{_FENCED}|[^`\s](?:.*?\S)??"
_OPERATOR = rf"{_FENCED}|[-+*/%&|^<>=!~.?]+|not in|is not|in|is|instanceof"
# For each blank in a form: the field that fills it, and what it looks like.
_BLANKS = {
    "name": ("name", _WORD),
    "left": ("name", _CODE),
    "value": ("value", _CODE),
    "target": ("target", _WORD),
    "operator": ("operator", _OPERATOR),
    "position": ("position", "[1-9][0-9]{0,8}"),
}
_SPELLED = ("name", "value", "target", "operator", "position")
_FENCINGS = ((), ("name",), ("value",), ("target",), ("name", "value", "target", "operator"))
_BLANK = r"\{(\w+)\}"
_UNSEEN = "[\x00-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"

_KIND = re.compile(
    r"""(?P<number>-?\d+(?:\.\d+)?(?:e[-+]\d+)?)
    |(?P<string>"(?:[^"\\]|\\.)*")
    |(?P<constant>true|false|null)
    |(?P<name>[^\W\d][\w$]*(?:\.[\w$]+)*)
    |(?P<digest>.*…[#][0-9a-f]{12})
    |(?P<list>\[.*\])""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Fact:
    """One thing that code does. A field that is left empty stands for anything."""

    verb: str
    name: str = ""  # dotted; of a comparison, its left side
    value: str = ""  # a whole expression in its canonical spelling
    target: str = ""  # the function that it is an argument of
    operator: str = ""
    position: int = 0  # among the arguments that have no keyword, counted from 1

    start: int = 0  # first and last line, counted from 1
    end: int = 0
    start_byte: int = 0
    end_byte: int = 0  # exclusive
    # In a function defined inside another. What a lambda does counts for the function around
    # it, but what it takes and returns does not.
    nested: bool = False
    scope: tuple[int, int, str] = (0, 0, "")  # bytes and name of the function or type around it
    denied: bool = False  # it says that the code does no such thing

    @classmethod
    def from_row(cls, row: Sequence[Any], lines: int = 0, offset: int = 0) -> Self:
        """Read a row of the cache, whose code has since moved by so many lines and bytes."""
        verb, name, value, target, operator, position = row[:6]
        start, end, start_byte, end_byte, nested, (scope_start, scope_end, owner) = row[6:]
        place = (start + lines, end + lines, start_byte + offset, end_byte + offset)
        scope = (scope_start + offset, scope_end + offset, owner)
        return cls(verb, name, value, target, operator, position, *place, nested, scope)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the fact that `spelling` wrote, with no place, or raise ValueError."""
        verb, _, rest = text.removeprefix(_NEVER).partition(" ")
        if verb not in _FORMS:
            raise ValueError(f"a fact starts with one of: {', '.join(VERBS)}")
        for form in _FORMS[verb]:
            if match := re.fullmatch(re.sub(_BLANK, _blank_pattern, form), rest):
                fields = {field: _read(field, part) for field, part in match.groupdict().items()}
                return cls(verb, **fields, denied=text.startswith(_NEVER))
        raise ValueError(f"write it as `{verb} {_FORMS[verb][-1]}`")

    def spelling(self) -> str:
        """Return one line that `parse` reads back, with backticks around what would mislead it."""
        plain = self.unplaced()
        filled = {field for field in _SPELLED if getattr(self, field)}
        for form in _FORMS.get(self.verb, ()):
            if {_BLANKS[blank][0] for blank in re.findall(_BLANK, form)} != filled:
                continue
            for fenced in _FENCINGS:
                text = f"{_NEVER if self.denied else ''}{self.verb} {self._fill(form, fenced)}"
                if not re.search(_UNSEEN, text) and _means(text, plain):
                    return text
        raise ValueError(f"no form of `{self.verb}` has just these parts: {sorted(filled)}")

    def _fill(self, form: str, fenced: tuple[str, ...]) -> str:
        parts = vars(self) | {field: _fence(getattr(self, field)) for field in fenced}
        return form.format(left=parts["name"], **parts)

    def unplaced(self) -> "Fact":
        """Return what the fact says, without where it stands."""
        said = (self.verb, self.name, self.value, self.target, self.operator, self.position)
        return Fact(*said, denied=self.denied)

    def shows(self, wanted: Self) -> bool:
        """Tell whether this fact bears out one that may say less, such as `flush` for `f.flush`."""
        if wanted.verb == "mentions":
            return self.verb == "says" and _has_words(self.value, wanted.value)
        if not self.is_about(wanted) or wanted.operator not in ("", self.operator):
            return False
        if self.verb == "uses" and kind_of(self.value) == "name":
            return _ends_with(self.value, wanted.value)
        return not wanted.value or wanted.value == self.value

    def is_about(self, wanted: Self) -> bool:
        """Tell whether the two speak of the same thing, whatever values they give it."""
        if self.verb != wanted.verb or wanted.position not in (0, self.position):
            return False
        if self.verb == "compares":
            return wanted.name in ("", self.name)
        if wanted.target == ANY_CALLEE:
            return _ends_with(self.name, wanted.name)
        if self.verb in ("sets", "lists") and self.target and not wanted.target:
            return False  # an entry of an argument is no variable
        return _ends_with(self.name, wanted.name) and _ends_with(self.target, wanted.target)


def kind_of(value: str) -> str:
    """Return number, string, constant (true, false, null), name, digest, list or code."""
    match = _KIND.fullmatch(value)
    return str(match.lastgroup) if match else "code"


def is_literal(value: str) -> bool:
    return kind_of(value) in ("number", "string", "constant")


def quote(content: str) -> str:
    """Return the canonical spelling of a string, which `json.loads` reads back."""
    spelled = json.dumps(content, ensure_ascii=False)
    if spelled.isascii() and "\x7f" not in spelled:
        return spelled
    return re.sub(_UNSEEN, lambda match: f"\\u{ord(match[0]):04x}", spelled)


def setter_of(name: str, use: Fact, facts: Sequence[Fact]) -> Fact | None:
    """Return the fact of the same file that gives `name` its one value, as seen from `use`.

    A parameter has none, and neither has a name that is given several values.
    """
    candidates = [fact for fact in facts if _binds(fact, name, use)]
    if not candidates:
        return None
    start, end, _ = max((fact.scope for fact in candidates), key=lambda span: (span[0], -span[1]))
    bindings = [fact for fact in candidates if fact.scope[:2] == (start, end)]
    # An inner function that writes to the name may well mean the same variable.
    for fact in facts:
        is_inside = start <= fact.scope[0] < fact.scope[1] <= end and not fact.scope[2]
        if is_inside and fact.name == name and fact.verb in ("sets", "lists", "updates"):
            bindings.append(fact)
    if any(fact.verb not in ("sets", "lists") for fact in bindings):
        return None
    return bindings[0] if len({fact.value for fact in bindings}) == 1 else None


def _binds(fact: Fact, name: str, use: Fact) -> bool:
    start, end, owner = fact.scope
    is_in_sight = start <= use.start_byte < end
    if fact.verb == "includes":
        return is_in_sight and fact.name == "parameters" and fact.value == name
    if fact.verb not in ("sets", "lists", "updates"):
        return False
    bound = fact.name.removeprefix("self.")
    if name == f"{owner}.{bound}":
        return True
    if name.startswith("self.") and not owner and fact.name != name:
        return False  # a local or a global, which is no field
    return is_in_sight and bound == name.removeprefix("self.")


def _blank_pattern(blank: re.Match[str]) -> str:
    field, pattern = _BLANKS[blank[1]]
    return f"(?P<{field}>{pattern})"


def _fence(text: str) -> str:
    return "`" + quote(text)[1:-1].replace("`", "\\u0060") + "`"


def _read(field: str, part: str) -> Any:
    if field == "position":
        return int(part)
    return json.loads(f'"{part[1:-1]}"') if part.startswith("`") else part


def _means(text: str, fact: Fact) -> bool:
    try:
        return Fact.parse(text) == fact
    except ValueError:
        return False


def _ends_with(dotted: str, ending: str) -> bool:
    return not ending or dotted == ending or dotted.endswith("." + ending)


def _has_words(said: str, words: str) -> bool:
    if kind_of(said) != "string" or kind_of(words) != "string":
        return False
    try:
        content, sought = json.loads(said), json.loads(words)
    except ValueError:
        return False
    # The 18 of 19.18 is no number of its own.
    before = r"(?<!\w)(?<!\d\.)" if sought[:1].isalnum() and sought[0].isascii() else ""
    after = r"(?!\w)" if sought[-1:].isalnum() and sought[-1].isascii() else ""
    return re.search(before + re.escape(sought) + after, content) is not None
