"""A piece of code in a shape that is the same in every language, and has one spelling.

So `0x10` and `4 * 4` are both the number `16`. A change here changes what stored facts mean.
"""

from __future__ import annotations

import operator
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from hashlib import blake2b

from aletheia.code.facts import quote

_MAX_SPELLING = 240
_KEPT_OF_LONG = 48

LITERALS = frozenset({"number", "string", "constant"})
_LARGEST = 1 << 256
_NUMBER = re.compile(
    r"([-+]?)(?:(0x[0-9a-f]{1,64}|0b[01]{1,256}|0o[0-7]{1,64})"
    r"|((?:\d{1,64}\.?\d{0,64}|\.\d{1,64})(?:e[-+]?\d{1,2})?))(?:[ulfdmn]*|[iuf](?:\d+|size))"
)
_OPENING = re.compile(r"""([A-Za-z@$:]{0,3}8?)(#*)(\"{3}|'{3}|["'`])""")
_OTHER_QUOTES = (
    re.compile(r'(?s)\w*R"(?P<fence>\w*)\((?P<content>.*)\)(?P=fence)"'),
    re.compile(r"(?s)\[(?P<fence>=*)\[\n?(?P<content>.*)\](?P=fence)\]"),
    re.compile(r"(?s)%[qQ]?[^\w\s](?P<content>.*)[^\w\s]"),
)
_ESCAPE = re.compile(r"(?s)\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,5}\}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": "", **{mark: mark for mark in "\\'\"`$/"}}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}


class Term:
    __slots__ = ("end", "field", "kind", "label", "number", "parts", "start", "text")

    def __init__(self, kind: str, text: str, parts: Sequence[Term] = (), label: str = "") -> None:
        self.kind = kind
        self.text = text if len(text) <= _MAX_SPELLING else digest(text)  # the canonical spelling
        self.parts = parts
        self.label = label  # a callee, key, operator, declared name or string's content
        self.number: Fraction | None = None
        self.field = ""  # what the grammar calls it in its parent
        self.start = self.end = -1

    def over(self, first: Term, last: Term) -> Term:
        self.start, self.end = first.start, last.end
        return self

    def items(self) -> Sequence[Term]:
        """Return the parts of a list, or else the term itself."""
        return self.parts if self.kind == "list" else [self]

    def walk(self) -> Iterator[Term]:
        """Yield this term and all that are in it."""
        pending = [self]
        while pending:
            term = pending.pop()
            pending += term.parts
            yield term


class Unread(Term):
    """An outermost function, which is only lowered when its facts are wanted."""

    __slots__ = ("lower", "size")

    def __init__(self, kind: str, size: int, lower: Callable[[], Term]) -> None:
        super().__init__(kind, "")
        self.size = size  # in nodes
        self.lower = lower


def digest(text: str) -> str:
    fingerprint = blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()
    return f"{text[:_KEPT_OF_LONG]}…#{fingerprint}"


def operands(terms: Sequence[Term]) -> list[Term]:
    """Return the terms that are neither punctuation, keywords nor modifiers."""
    return [term for term in terms if term.kind not in ("token", "modifier", "decorator")]


def joined(terms: Sequence[Term]) -> str:
    return ", ".join([term.text for term in terms])


def name_of(term: Term) -> str:
    """Return the dotted name by which a term is known, or nothing."""
    return term.label if term.kind in ("name", "member", "call", "index") else ""


def from_number(value: Fraction) -> Term:
    term = Term("number", str(value.numerator) if value.denominator == 1 else repr(float(value)))
    term.number = value
    return term


def number(spelling: str, *, zero_means_octal: bool = True) -> Term:
    plain = spelling.lower().replace("_", "").replace("'", "")
    if zero_means_octal:
        plain = re.sub(r"^0(?=[0-7]+[ul]*$)", "0o", plain)
    match = _NUMBER.fullmatch(plain)
    if match is None:
        return Term("code", plain)
    sign, based, decimal = match.groups()
    value = Fraction(int(based, 0)) if based else Fraction(decimal)
    return from_number(-value if sign == "-" else value)


def fold(left: Fraction | None, sign: str, right: Fraction | None) -> Term | None:
    """Return the result of arithmetic on two numbers, where every language agrees on it."""
    if left is None or right is None:
        return None
    are_whole = left.denominator == right.denominator == 1
    if sign in _ARITHMETIC:
        value = _ARITHMETIC[sign](left, right)
    elif sign in ("<<", "shl") and are_whole and 0 <= right <= 128:
        value = left * 2 ** int(right)
    elif sign == "**" and are_whole and 0 <= right <= 128:
        value = left ** int(right)
    elif sign in ("/", "//") and are_whole and right and not left % right:
        value = left / right
    else:
        return None
    return from_number(value) if max(abs(value.numerator), value.denominator) < _LARGEST else None


def from_content(content: str) -> Term:
    return Term("string", quote(content), label=content)


def word(spelling: str) -> Term:
    """Return the term for a value without quotes, as in a shell, a Makefile or YAML."""
    if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d*[1-9]|\.0)?", spelling):
        return number(spelling)
    if spelling.lower() in ("true", "false", "null"):
        return Term("constant", spelling.lower())
    return from_content(re.sub(r"\s*\n\s*", " ", spelling))


def string(spelling: str, holes: Sequence[Term], raw_quotes: str) -> Term:
    """Return the term for a string, given its source text with a NUL in place of each hole."""
    content = _unquoted(spelling, raw_quotes)
    if not holes:
        return from_content(content)
    fillings = iter(["{" + hole.text + "}" for hole in holes])
    filled = re.sub("\0", lambda _: next(fillings, ""), content)
    return Term("template", "f" + quote(filled), holes, content.replace("\0", "{}"))


def _unquoted(spelling: str, raw_quotes: str) -> str:
    for quotes in _OTHER_QUOTES:
        if match := quotes.fullmatch(spelling):
            return match["content"]
    opening = _OPENING.match(spelling)
    if opening is None:
        return spelling.removeprefix(":").removesuffix(":")
    prefix, fence, mark = opening.groups()
    content = spelling[opening.end() :].removesuffix(fence).removesuffix(mark)
    if len(mark) == 3:
        content = textwrap.dedent(content).removeprefix("\n")
    if mark in raw_quotes or fence or set(prefix) & set("rR@"):
        return content
    return _ESCAPE.sub(_unescape, content)


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if len(escape) == 1:
        return _ESCAPED.get(escape, match[0])
    code = int(escape[1:].strip("{}"), 16)
    is_character = code and not 0xD800 <= code <= 0xDFFF
    return chr(code) if is_character else match[0]
