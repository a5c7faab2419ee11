"""Hides the macros that annotate C and C++ declarations, which no grammar can know.

`API int CALL f(void) NOEXCEPT;` is not C until they are expanded. A word in capitals is taken
for such a macro where the declaration is complete without it. Bodies are left as they are.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aletheia.code.chunks import Span
from aletheia.code.parsing.preprocessor import COMMENT, STRING, hide, hide_directives

_QUALIFIERS = set(
    b"""const volatile static extern inline constexpr virtual explicit friend typedef mutable
    register thread_local typename""".split()
)
_TYPES = set(b"void bool char short int long float double signed unsigned auto".split())
_TAGS = {b"class", b"struct", b"union", b"enum"}
_ACCESS = {b"public", b"protected", b"private"}
_NOT_TYPES = {b"operator", b"namespace", b"using", b"concept", *_ACCESS}
_OPENERS = {b"template", b"~", *_QUALIFIERS, *_TYPES, *_TAGS, *_NOT_TYPES} - {b"operator"}
_QT_SECTIONS = {b"slots", b"signals", b"Q_SLOTS", b"Q_SIGNALS"}
_AFTER_PARAMETERS = {b"const", b"noexcept", b"override", b"final", b"&"}
_AFTER_NAME = {b"(", b")", b";", b"=", b",", b"[", b"{", b":", b""}
_AFTER_FUNCTION = {b";", b"{", b"=", b":", b"->", *_AFTER_PARAMETERS}
_AFTER_TYPE_NAME = {b"{", b":", b"final", b"::", b"<"}
_FUNCTION_POINTER = (b"(", b"*", b")", b"(")  # around the macro and the name in (CALL *name)(
_MACRO = re.compile(rb"_*[A-Z][A-Z0-9_]{2,}|__[a-z_]+|_[A-Z][A-Za-z_]+_")

_TOKEN = re.compile(rb"%b|(?P<token>%b|\w+|::|->|\S)" % (COMMENT, STRING))
_BRACE = re.compile(rb"%b|%b|[{}]" % (COMMENT, STRING))


class _CToken(NamedTuple):
    text: bytes
    start: int
    end: int


def hide_macros(source: bytes) -> bytes:
    """Return the source with its directives and annotating macros hidden."""
    source = hide_directives(source)
    return hide(source, [span for each in _statements(source) for span in _macros(each, source)])


def _macros(statement: list[_CToken], source: bytes) -> Iterator[Span]:
    """Yield what to hide in one statement, going through it word by word."""
    words = [token.text for token in statement]
    closers = _closers(words)
    kept: list[bytes] = []
    index = value_end = 0
    while index < len(words) - 1:
        word, first = words[index], index
        last = closers.get(first + 1, first)  # of its arguments, if it has any
        index += 1
        if word == b"=" and kept[:1] != [b"template"] and b"operator" not in kept[-3:]:
            # A default ends with the parameters around it. Any other value ends the statement.
            value_end = min((end for at, end in closers.items() if at < first < end), default=0)
            if not value_end:
                return
        if word in _QT_SECTIONS and words[index] == b":":
            # In `public slots:` the colon stays with `public`.
            yield statement[first].start, statement[first if kept else index].end
            continue
        if word == b":" and _ACCESS.issuperset(kept):
            kept = []
            continue
        if first < value_end or last + 1 == len(words) or not _MACRO.fullmatch(word):
            kept.append(word)
            continue
        ends_line = b"\n" in source[statement[last].end : statement[last + 1].start]
        arguments, rest = words[first + 1 : last + 1], words[last + 1 :]
        opens_with_call = arguments and not kept
        is_listed = kept[-1:] == [b","] and rest[0] in (b">", b",")
        if arguments and is_listed and kept[0] == b"template":  # template <class T, ENABLE_IF(...)>
            first -= 1  # with the comma before it
        elif opens_with_call and rest[0] == b"{":  # TEST("title") {
            if not all(_is_word(token) or token == b"," for token in arguments[1:-1]):
                yield statement[first + 1].end, statement[last].start
            return
        elif opens_with_call and rest[0] == b";" and b"_" in word:  # DECLARE_THING(1);
            last += 1  # with its semicolon
        elif not _is_annotation(kept, arguments, rest, ends_line):
            kept.append(word)
            continue
        yield statement[first].start, statement[last].end
        index = last + 1


def _is_annotation(
    before: list[bytes], arguments: list[bytes], rest: list[bytes], ends_line: bool
) -> bool:
    """Tell whether a declaration is complete without a macro, given what stands around that.

    The `arguments` keep their parentheses, and `before` lacks the macros that are already hidden.
    """
    after = [*rest[:7], b"", b""]
    previous = before[-1] if before else b""
    following = after[0]
    precedes_macro = _MACRO.fullmatch(following) is not None
    if _is_word(following) and after[1] == b"(" and b":" in rest:  # INLINE Foo() : size_(0) {
        return True
    if previous in _TAGS:  # class API Foo {
        is_name = _is_word(following) and following != b"final"
        return is_name and (after[1] in _AFTER_TYPE_NAME or precedes_macro or bool(arguments))
    if previous == b")" or (previous in _AFTER_PARAMETERS and b")" in before[-3:-1]):  # f() PURE;
        return precedes_macro or following in _AFTER_FUNCTION
    if previous in (b"::", b"~") or previous in _NOT_TYPES:
        return False
    is_own_line = ends_line and not before
    if is_own_line and (following == b"}" or (arguments and precedes_macro)):
        return True  # the last line of a block, or one of several lines of macros
    if after[:2] == [b"[", b"["] or (previous, following, *after[2:4]) == _FUNCTION_POINTER:
        return True
    if not _is_word(following):  # int size GUARDED_BY(lock);
        return following in _AFTER_NAME and (previous == b"]" or _ends_in_name(before))
    if previous in (b"*", b"&") or _is_type(previous):  # int CALL f(
        return following not in _QUALIFIERS or bool(arguments)
    # It stands as in `API Type name`, unless it is itself the type.
    after = [word for word in after if word not in (b"const", b"volatile")]
    if after[0] in _OPENERS or any(token[:1] in b'"0123456789' for token in arguments):
        return True
    return _is_type(after[0]) and after[1] not in _AFTER_NAME


def _is_word(token: bytes) -> bool:
    return token[:1].isalpha() or token[:1] in (b"_", b"~")


def _is_type(token: bytes) -> bool:
    return _is_word(token) and not (token in _QUALIFIERS or token in _TAGS or token in _NOT_TYPES)


def _ends_in_name(before: list[bytes]) -> bool:
    """Tell whether these words already have both a type and the name that is declared."""
    if len(before) < 2 or not _is_type(before[-1]) or before[-1] in _TYPES:
        return False
    if before[-2] == b">":
        return before[0] != b"template"
    return b"*" in before[-3:-1] or before[-2] == b"&" or _is_type(before[-2])


def _closers(words: list[bytes]) -> dict[int, int]:
    """Return the index of each closing parenthesis, by that of its opening one."""
    pairs, opened = {}, []
    for index, word in enumerate(words):
        if word == b"(":
            opened.append(index)
        elif word == b")" and opened:
            pairs[opened.pop()] = index
    return pairs


def _statements(source: bytes) -> Iterator[list[_CToken]]:
    """Yield the tokens up to and including each `;`, `{` or `}`."""
    statement: list[_CToken] = []
    position = parentheses = 0
    while match := _TOKEN.search(source, position):
        position = match.end()
        text = match["token"]
        if text == b"{" and parentheses > 0:
            position = _end_of_block(source, position)
        elif text:
            statement.append(_CToken(text, match.start(), position))
            if text == b"(":
                parentheses += 1
            elif text == b")":
                parentheses -= 1
            if text in (b";", b"{", b"}"):
                if text == b"{" and not _opens_declarations([each.text for each in statement]):
                    position = _end_of_block(source, position)
                yield statement
                statement, parentheses = [], 0
    yield [*statement, _CToken(b"}", len(source), len(source))]


def _opens_declarations(words: list[bytes]) -> bool:
    if b"namespace" in words or words[-3:-2] == [b"extern"]:
        return True
    tags = [index for index, word in enumerate(words) if word in _TAGS]
    if not tags or b"enum" in words:
        return False
    head = words[tags[-1] : (*words, b":").index(b":", tags[-1])]
    calls = [head[index - 1] for index, word in enumerate(head) if word == b"("]
    is_function = len(calls) != head.count(b")") or any(
        not _MACRO.fullmatch(name) and name not in (b"alignas", b"(", b"decltype") for name in calls
    )
    return not is_function and b"=" not in head


def _end_of_block(source: bytes, position: int) -> int:
    depth = 1
    for match in _BRACE.finditer(source, position):
        if match[0] == b"{":
            depth += 1
        elif match[0] == b"}":
            depth -= 1
        if not depth:
            return match.end()
    return len(source)
