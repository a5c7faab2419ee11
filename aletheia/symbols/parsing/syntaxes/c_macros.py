"""Hides the macros that annotate C and C++ declarations, which no grammar can know.

`API int CALL f(void) NOEXCEPT;` is not C until they are expanded. A word in capitals is taken
for such a macro where the declaration is complete without it. Bodies are left as they are.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from aletheia.symbols.parsing.comments import Span
from aletheia.symbols.parsing.preprocessor import (
    COMMENT,
    DIRECTIVE,
    STRING,
    hide,
    hide_conditionals,
)

_SKIPPED = b"%b|%b" % (DIRECTIVE, COMMENT)
_TOKEN = re.compile(rb"%b|(?P<token>%b|\w+|::|->|\S)" % (_SKIPPED, STRING))
_BRACE = re.compile(rb"%b|%b|(?P<brace>[{}])" % (_SKIPPED, STRING))
_MACRO = re.compile(rb"_*[A-Z][A-Z0-9_]{2,}|__[a-z_]+|_[A-Z][A-Za-z_]+_|[a-z]+_?[A-Z]{3}[A-Z_]*")
_WORD = re.compile(rb"[A-Za-z_~]")

_TAGS = {b"class", b"struct", b"union", b"enum"}
_QUALIFIERS = set(
    b"""const volatile static extern inline constexpr virtual explicit friend typedef mutable
    register thread_local typename""".split()
)
_TYPES = set(b"void bool char short int long float double signed unsigned auto".split())
_NOT_TYPES = {b"operator", b"namespace", b"using", b"public", b"protected", b"private", b"concept"}
_AFTER_PARAMETERS = {b"const", b"noexcept", b"override", b"final", b"&"}
_AFTER_NAME = {b"(", b")", b";", b"=", b",", b"[", b"{", b":", b""}

Token = tuple[bytes, int, int]


def hide_macros(source: bytes) -> bytes:
    source = hide_conditionals(source)
    return hide(source, _annotations(source))


def _annotations(source: bytes) -> Iterator[Span]:
    for statement in _statements(source):
        words = [token[0] for token in statement]
        closers = _closers(words)
        kept: list[bytes] = []
        index = 0
        while index < len(words) and words[index] != b"=":
            word, last = words[index], closers.get(index + 1, index)
            if _MACRO.fullmatch(word) and last + 1 < len(words):
                ends_line = b"\n" in source[statement[last][2] : statement[last + 1][1]]
                after = [*words[last + 1 : last + 8], b"", b""]
                if _is_annotation(kept, after, last > index, ends_line):
                    yield statement[index][1], statement[last][2]
                    index = last + 1
                    continue
            if word in (b"slots", b"signals", b"Q_SLOTS", b"Q_SIGNALS") and words[index + 1 :][
                :1
            ] == [b":"]:
                yield statement[index][1], statement[index + (not kept)][2]
                kept = []
            elif word == b":" and kept[-1:] in ([], [b"public"], [b"protected"], [b"private"]):
                kept = []
            else:
                kept.append(word)
            index += 1


def _is_annotation(before: list[bytes], after: list[bytes], is_call: bool, ends_line: bool) -> bool:
    previous = before[-1] if before else b""
    if previous in _TAGS:  # class API Foo {
        return (
            _is_word(after[0])
            and after[0] != b"final"
            and (
                is_call
                or after[1] in (b"{", b":", b"final", b"::", b"<")
                or bool(_MACRO.fullmatch(after[0]))
            )
        )
    if previous == b")" or (previous in _AFTER_PARAMETERS and b")" in before[-3:-1]):  # f() PURE;
        return after[0] in (b";", b"{", b"=", b":", b",", b"->", *_AFTER_PARAMETERS) or bool(
            _MACRO.fullmatch(after[0])
        )
    if previous in (b"::", b"~") or previous in _NOT_TYPES:
        return False
    if not before and ends_line and after[0] == b"}":  # a macro as the last member
        return True
    if not _is_word(after[0]) and after[0] != b"[":  # int size GUARDED_BY(lock);
        return after[0] in _AFTER_NAME and (previous == b"]" or _ends_in_name(before))
    if after[0] == b"[":
        return after[1] == b"["
    if previous in (b"*", b"&") or _is_type(previous):  # int CALL f(
        return after[0] not in _QUALIFIERS or is_call
    if (
        not before and is_call and ends_line and _MACRO.fullmatch(after[0])
    ):  # one call after another
        return True
    rest = [word for word in after if word not in (b"const", b"volatile")]
    if rest[0] in _QUALIFIERS | _TYPES | _TAGS | {b"template", b"~"} or rest[0] in _NOT_TYPES:
        return rest[0] != b"operator"
    return _is_word(rest[0]) and rest[1] not in _AFTER_NAME  # API Type name


def _is_word(token: bytes) -> bool:
    return _WORD.match(token) is not None


def _is_type(token: bytes) -> bool:
    return _is_word(token) and token not in _QUALIFIERS and token not in _TAGS


def _ends_in_name(before: list[bytes]) -> bool:
    if len(before) < 2 or not _is_type(before[-1]) or before[-1] in _TYPES:
        return False
    if before[-2] == b">":
        return before[0] != b"template"
    return before[-2] in (b"*", b"&") or (_is_type(before[-2]) and before[-2] not in _NOT_TYPES)


def _closers(words: list[bytes]) -> dict[int, int]:
    pairs, opened = {}, []
    for index, word in enumerate(words):
        if word == b"(":
            opened.append(index)
        elif word == b")" and opened:
            pairs[opened.pop()] = index
    return pairs


def _statements(source: bytes) -> Iterator[list[Token]]:
    """The tokens up to each `;`, `{` or `}` that is outside function bodies and initialisers."""
    statement: list[Token] = []
    position = 0
    while match := _TOKEN.search(source, position):
        position = match.end()
        if token := match["token"]:
            statement.append((token, match.start(), position))
            if token in (b";", b"{", b"}"):
                if token == b"{" and not _opens_declarations([each[0] for each in statement]):
                    position = _end_of_block(source, position)
                yield statement
                statement = []
    if statement:
        yield [*statement, (b"}", len(source), len(source))]


def _opens_declarations(words: list[bytes]) -> bool:
    if b"namespace" in words or (len(words) > 2 and words[-3] == b"extern"):
        return True
    tags = [index for index, word in enumerate(words) if word in _TAGS]
    if not tags or b"enum" in words:
        return False
    head = words[tags[-1] : (*words, b":").index(b":", tags[-1])]
    depth = head.count(b"(") - head.count(b")")
    calls = [head[index - 1] for index, word in enumerate(head) if word == b"("]
    is_function = depth or any(not _MACRO.fullmatch(name) and name != b"alignas" for name in calls)
    return not is_function and b"=" not in head


def _end_of_block(source: bytes, position: int) -> int:
    depth = 1
    for match in _BRACE.finditer(source, position):
        if match["brace"]:
            depth += 1 if match["brace"] == b"{" else -1
            if not depth:
                return match.end()
    return len(source)
