"""Patterns for what a declaration does with a name: calls it, raises it, extends it, uses it."""

from __future__ import annotations

import re
from collections.abc import Callable

from aletheia.anchors import patterns
from aletheia.anchors.pin import grammar, literals, spelling
from aletheia.anchors.pin.code import DOTS, SHELLS, Code
from aletheia.anchors.pin.findings import Pin, pins
from aletheia.anchors.pin.words import NAME, PLAIN, STRING, Word

_DEFINES = ("def", "function", "fn", "func", "fun", "class")
_RAISES = ("raise", "throw", "panic", "Err", "bail", "fail", "reject", "error", "abort")
_CATCHES = ("except", "catch", "rescue")
_INHERITS = ("extends", "implements", "with", "include", "prepend", "use")
_OUTSIDE_STRINGS = "^[^'\"\\n]*"


class Use:
    """A name of the claim in one declaration. Each method gives its pin, if the code has it so."""

    def __init__(self, code: Code, word: Word) -> None:
        self._code = code
        self._word = word
        parts = word.parts
        self._name = parts[-1].rstrip("!") if code.language == "rust" else parts[-1]
        self._places = code.places(self._name)
        self._qualifier = ""
        owner = parts[-2] if len(parts) > 1 and parts[-2] not in ("self", "this") else ""
        dotted = [at for at in self._places if code[at - 1].text in DOTS]
        qualified = [at for at in dotted if code[at - 2].bare == owner]
        is_receiver = code.language == "go" and code[2].text == owner != code.short_name
        if qualified and not is_receiver:
            gap = r"\s*" if code.language == "javascript" else ""
            joint = patterns.escape(code[qualified[0] - 1].text)
            self._places, self._qualifier = qualified, patterns.escape(owner) + gap + joint
        self._spelled = self._qualifier + patterns.escape(self._name)
        self._qualified = spelling.qualifier(code.language) + self._spelled
        self._start = r"\b" * self._spelled[0].isascii()
        self._end = r"\b" * bool(re.search(r"\w$", self._name, re.ASCII))
        self._shown = (
            code.between(qualified[0] - 2, qualified[0] + 1) if self._qualifier else self._name
        )

    def pins(self) -> tuple[Pin, ...]:
        role, code = self._word.role, self._code
        ways: tuple[Callable[[], tuple[Pin, ...]], ...]
        if role == grammar.CALL:
            ways = (self._called, self._interpolated)
        elif role == grammar.RAISE:
            ways = (self._raised, self._called, self._in_a_string)
        elif role == grammar.BASE and code.kind == "type":
            ways = (self._inherited,)
        else:
            first = {grammar.RETURN: self._returned, grammar.CATCH: self._caught}.get(role)
            ways = (first or self._inherited, self._called, self._mentioned, self._in_a_string)
            ways += (self._in_a_longer_name,)
        return next(filter(None, (way() for way in ways)), ())

    def _first(self, ladder: list[str], places: list[int], shown: str) -> tuple[Pin, ...]:
        pattern = spelling.tightest(self._code, ladder, places) if places else None
        return pins(self._code, pattern, shown)

    def _called(self) -> tuple[Pin, ...]:
        code = self._code
        calls = {at: it for at in self._places if (it := _call_opening(code, at)) is not None}
        if not calls:
            return ()
        first = next(iter(calls))
        tail = self._spelled + (calls[first] or self._end)
        ladder = [self._start + tail, _OUTSIDE_STRINGS + self._start + tail]
        if code[first - 1].text in DOTS and not self._qualifier:
            joint = patterns.escape(code[first - 1].text)
            ladder.insert(1, joint + r"\s*" * code[first].starts_line + tail)
        if self._name == code.short_name:  # its own header is no call
            ladder = [
                ladder[1] if len(ladder) > 2 else rf"(?s){self._start}{self._name}\b.*\b{tail}"
            ]
        return self._first(ladder, list(calls), f"{self._shown}(…)")

    def _interpolated(self) -> tuple[Pin, ...]:
        code, call = self._code, rf"{self._start}{self._spelled}"
        inside = re.compile(rf"\{{[^}}]*{call}\(|\$\({call}\b")
        places = [
            at for at, it in enumerate(code.tokens) if it.kind == STRING and inside.search(it.text)
        ]
        ending = self._end if code.language in SHELLS else r"\("
        return self._first([call + ending], places, f"{self._shown}(…)")

    def _raised(self) -> tuple[Pin, ...]:
        code = self._code
        for at in self._places:
            keyword = _leader(code, at)
            if code[keyword].text in _RAISES:
                start = code[keyword].text + "!" * (code[keyword + 1].text == "!")
                opening = r"\(\s*" if code[keyword + 1 + start.endswith("!")].text == "(" else " "
                new = "new " * (code[keyword + 1].text == "new")
                pattern = rf"\b{start}{opening}{new}{self._qualified}{self._end}"
                if found := self._first(
                    [pattern],
                    [at],
                    f"{start}({self._shown})" if opening != " " else f"{start} {self._shown}",
                ):
                    return found
        return self._returned() if code.language in ("go", "c", "rust", "lua") else ()

    def _returned(self) -> tuple[Pin, ...]:
        return self._after("return", r" (\(\s+)?.*")

    def _caught(self) -> tuple[Pin, ...]:
        found = (self._after(keyword, r"\b[^:{]*") for keyword in _CATCHES)
        return next(filter(None, found), ())

    def _after(self, keyword: str, between: str) -> tuple[Pin, ...]:
        pattern = rf"\b{keyword}{between}{self._start}{self._spelled}{self._end}"
        return self._first([pattern], self._places, f"{keyword} {self._shown}")

    def _inherited(self) -> tuple[Pin, ...]:
        code = self._code
        verb = "embeds" if code.language == "go" else "extends"
        for at in self._places if code.kind == "type" else ():
            ladder = _as_base(code, at, self._qualified)
            if found := self._first(ladder, [at], f"{verb} {self._shown}"):
                return found
        return ()

    def _mentioned(self) -> tuple[Pin, ...]:
        pattern = self._start + self._spelled + self._end
        return self._first([pattern, _OUTSIDE_STRINGS + pattern], self._places, self._shown)

    def _in_a_string(self) -> tuple[Pin, ...]:
        code = self._code
        if self._word.kind == PLAIN:
            return ()
        for at in literals.fragment_places(code, self._word):
            if code[at].bare == self._word.text:
                return self._first([spelling.alone(code, code[at])], [at], code[at].text)
            if self._word.firm:
                return self._first([spelling.fragment(self._word.text)], [at], self._word.text)
        return ()

    def _in_a_longer_name(self) -> tuple[Pin, ...]:
        """HS256 is in `SigningMethodHS256` and SHA-256 in `sha256`; `get` is not in `get_all`."""
        said = _parts(self._word.text)
        if not is_a_code(self._word) and not (self._word.text.isupper() and self._word.role):
            return ()
        for at, token in enumerate(self._code.tokens):
            if (
                token.kind in (NAME, STRING)
                and at != self._code.own_name
                and said in _parts(token.bare)
            ):
                return self._first([spelling.fragment(token.bare)], [at], token.bare)
        return ()


def is_a_code(word: Word) -> bool:
    """HS256, SHA-256, utf8: a value, although it is spelled like a name."""
    return word.kind == NAME and bool(re.fullmatch(r"[A-Za-z]{2,}-?\d+[A-Z]*", word.text))


def _parts(name: str) -> str:
    return f" {' '.join(re.findall(r'[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+', name)).lower()} "


def _as_base(code: Code, at: int, base: str) -> list[str]:
    own, start = spelling.starting(code.short_name), code.chain_start(at)
    if code.language == "go":
        opening = r"\{" if code[start - 1].text == "{" and not code[start].starts_line else "^"
        ending = r"\[" if code[at + 1].text == "[" else r"\s*([`}]|$)"
        return [rf"{opening}\s*\*?{base}{ending}"] * (
            code[at].end == code[at + 1].start or code[at + 1].text != "["
        )
    if code.language == "python":
        generic = r"\[.*\]" * (code[code.own_name + 1].text == "[")
        return [rf"{own}{generic}\(([^()]*,)?\s*{base}\s*[,)\[]"]
    header = [token.text for token in code.tokens[code.own_name : start]]
    keyword = next((text for text in reversed(header) if text in _INHERITS), "")
    if code.language == "ruby" and not keyword:
        return [rf"{own}\s*<\s*{base}\b"]
    if "".join(header).count("<") > "".join(header).count(">") and code.language != "ruby":
        return []  # a type argument
    if keyword:
        return [rf"\b{keyword}\s+([^\s,<]+(<[^{{]*>)?,\s*)*{base}\b"]
    access = r"(\w+ )*" * (code.language == "c")
    return [rf"{own}\b[^{{]*[:,+]\s*{access}{base}\b"] * (code.parent[at] < 0)


def _leader(code: Code, at: int) -> int:
    """The word before `new a.B` or `(a.B`."""
    before = code.chain_start(at) - 1
    while code[before].text in ("new", "(", "!", "\\", "::") or (
        code[before + 1].text == "\\" and code[before].end == code[before + 1].start
    ):
        before -= 1
    return before


def _call_opening(code: Code, at: int) -> str | None:
    """The pattern for what makes this name a call; empty where a bare name is one."""
    following = code[at + 1]
    if code[at - 1].text in _DEFINES:
        return None
    if following.text == "(" and not following.starts_line and code.language != "ruby":
        return (
            r"\s*\("
            if code.language in ("c", "php", "lua") or following.start > code[at].end
            else r"\("
        )
    if code.language in ("ruby", *SHELLS):
        return None if following.text == "=" else ""
    is_attached = following.start == code[at].end
    if following.text == "!" and code.language == "rust":
        return "!"
    if is_attached and re.match(
        r"(\?\.|(::)?<[^;(){}]*>|\[[^\]]*\])\(", code.text[following.start :][:200]
    ):
        return r"\W.*\("
    if following.text == "{" and code.language in ("kotlin", "swift", "scala", "lua"):
        return r"\s*[({]"
    if following.kind == STRING and code.language in ("lua", "javascript"):
        return "\\s*[('\"`]"
    if code[at - 1].text == "<" and code.language == "javascript" and code[at].text[0].isupper():
        return r"[\s/>]"
    return "" if code.language == "scala" and code[at - 1].text == "." else None
