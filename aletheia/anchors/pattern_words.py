"""Reading a pattern back as the code that it looks for, to explain why it fails.

It knows the fragments of which the first release built its pins, since those are still stored.
"""

import re

from aletheia.anchors import patterns
from aletheia.errors import AletheiaError

_LONGEST_QUOTE, _MOST_PROBES = 70, 80
_CLASS = r"\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*+\]"
_ATOM = re.compile(rf"{_CLASS}|\\.|.", re.DOTALL)
_QUANTIFIER = re.compile(r"(?:[*+?]|\{\d+(?:,\d*)?\})\??")
_EDGES = ("^", "$", r"\b", r"\A", r"\z")
_QUOTES = ("['\"]", "[\"']")
# Repeated, these pass over other code, which an ellipsis stands for.
_SKIPS = (".", "[^,]", "([^,]*,)", "([^()]|", "[^{]", "[^:{]", "[^)]")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_GAP, _ELLIPSIS = "\0", "…"

Piece = tuple[str, str]  # a character, class or group, and its quantifier


def code_instead(pattern: str, text: bytes) -> str:
    """Return the code in `text` that has taken the place of a match; empty if that is unclear."""
    successor = _successor(_pieces(pattern), text)
    if successor is None or _bare(in_words(pattern) or "").startswith(_bare(successor)):
        return ""
    return successor


def in_words(pattern: str) -> str | None:
    """Return the code that `pattern` stands for, or None if no one piece of code shows it."""
    pieces = _pieces(pattern)
    while pieces and _is_punctuation(pieces[-1]):
        pieces.pop()
    while pieces and _is_punctuation(pieces[0]):
        pieces.pop(0)
    texts = [_text(*piece) for piece in pieces]
    if None in texts:
        return None
    text = _spaced("".join(filter(None, texts)))
    return _closed(text) if re.search(r"\w|[\"'\[{(]", text) else None


def _bare(code: str) -> str:
    return re.sub(r"[\s'\"]", "", code)


def _pieces(pattern: str) -> list[Piece]:
    pieces: list[Piece] = []
    at = start = depth = 0
    while atom := _ATOM.match(pattern, at):
        at = atom.end()
        depth += _NESTING.get(atom[0], 0) if atom[0] in "()" else 0
        if depth <= 0:
            quantifier = _QUANTIFIER.match(pattern, at)
            pieces.append((pattern[start:at], quantifier[0] if quantifier else ""))
            start = at = quantifier.end() if quantifier else at
    return pieces


def _is_punctuation(piece: Piece) -> bool:
    """Tell whether it is a class or a choice that only marks where a value starts or ends."""
    atom, quantifier = piece
    if atom in (*_EDGES, r"\s", "(?s)") or (quantifier == "*" and atom.startswith(("[^", "([^"))):
        return True
    bare = re.sub(r"\\[sz]|\[a-z\]", "", atom)
    is_quote = atom in _QUOTES
    return atom[0] in "[(" and not is_quote and not re.search(r"[\w^]", bare.replace("(^|", ""))


def _text(atom: str, quantifier: str) -> str | None:
    if atom in _EDGES or atom == "(?s)":
        return ""
    if atom in (r"\s", " ", r"[\s(]"):
        return " " if quantifier in ("", "+") else _GAP
    if atom in _QUOTES:
        return "" if quantifier == "?" else '"'
    if atom == r"[(\[{]":
        return "("
    if atom == "[:,+]":
        return ":"
    if atom == r"\w" and quantifier == "+":
        return _ELLIPSIS
    if quantifier[:1] in ("*", "?", "{") and atom[0] in "[(.":
        if atom.startswith(("(([^()]|", r"([^)\]}]*,")):
            return f"{_ELLIPSIS}, "
        if atom.startswith(_SKIPS):
            return _ELLIPSIS
        return _GAP if atom == "[^=]" else ""
    if atom.startswith("(?i:") and not quantifier:
        return in_words(atom[4:-1])
    is_literal = atom not in (".", "|") if len(atom) == 1 else re.fullmatch(r"\\\W", atom)
    if not is_literal or quantifier not in ("", "?", "*"):
        return None
    return atom[-1] if not quantifier or (quantifier == "?" and atom in "0_") else ""


def _spaced(text: str) -> str:
    """Space the optional gaps as code usually is spaced."""
    text = text.replace(_ELLIPSIS, _GAP + _ELLIPSIS + _GAP)
    text = re.sub(rf"(?<=[(\[{{.$]){_GAP}+|{_GAP}+(?=[)\]}},.(]|:(?!=))", "", text)
    return " ".join(text.replace(_GAP, " ").split())


def _closed(text: str) -> str:
    """Close open brackets, so that `flush(` is `flush(…)` and `range(5` is `range(5)`."""
    opened = []
    for char in re.sub(r'"[^"]*"', "", text):
        if char in _CLOSERS:
            opened.append(_CLOSERS[char])
        elif opened and char == opened[-1]:
            opened.pop()
    if text[-1] in _CLOSERS:
        text += _ELLIPSIS
    return text + "".join(reversed(opened))


def _successor(pieces: list[Piece], text: bytes) -> str | None:
    """Return the code at the one place where most of the pattern's beginning still matches."""
    if ("|", "") in pieces:
        return None
    for count in reversed(range(2, min(len(pieces), _MOST_PROBES))):
        head = "".join(atom + quantifier for atom, quantifier in pieces[:count])
        # Only a whole name and what follows it say that this is the same place.
        spelled = "".join(_text(*piece) or "" for piece in pieces[:count])
        if not re.search(r"\w\w[^\w.]", spelled):
            continue
        try:
            found = patterns.find(head, text)
        except AletheiaError:
            continue
        if found:
            quotes = {_through_value(text, *span) for span in found[:5]}
            return quotes.pop() if len(quotes) == 1 else None
    return None


def _through_value(text: bytes, start: int, end: int) -> str:
    """Return the text from `start` to the close of the argument, value or line open at `end`."""
    if text[start - 1 : start] in (b'"', b"'"):
        start -= 1
    matched = len(text[start:end].decode(errors="replace"))
    rest = text[start : end + 4 * _LONGEST_QUOTE].decode(errors="replace")
    depth, stop = 0, len(rest)
    for token in re.finditer(r"\"[^\"\n]*\"|'[^'\n]*'|[\s\S]", rest):
        depth += _NESTING.get(token[0], 0)
        is_end = depth < 0 or (depth == 0 and token[0] in (",", ";", "\n"))
        if token.start() >= matched and is_end:
            stop = token.start()
            break
    return re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", " ".join(rest[:stop].split())).rstrip(" :{")
