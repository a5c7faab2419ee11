"""Anchors as people type them: short forms, short names, absolute paths."""

from __future__ import annotations

import re

from aletheia.anchors import mistakes, names, patterns
from aletheia.anchors.spec import FORMS, Anchor, parse
from aletheia.errors import AletheiaError, Missing
from aletheia.files.paths import normalise
from aletheia.symbols.declaration import Declaration
from aletheia.symbols.index import Symbols
from aletheia.symbols.languages import language_of

_LONGEST_LINE = 400
_PATH_AND_LINES = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")
_COMMENT_OPENERS = {
    **dict.fromkeys(("bash", "make", "python", "ruby", "toml", "yaml"), "|#"),
    "lua": "|--",
    "php": r"|#|//|/\*",
}


def read(symbols: Symbols, root: str, text: str) -> list[Anchor]:
    """The anchors that `text` stands for, with full names."""
    kind, _, rest = text.strip().partition(":")
    if kind not in FORMS and (short := _PATH_AND_LINES.fullmatch(text.strip())):
        path = _existing(symbols, root, normalise(short[1], root))
        if short[3]:
            return [_from_range(symbols, path, int(short[2]), int(short[3]))]
        return _from_line(symbols, path, int(short[2]))
    if kind not in FORMS and language_of(text.partition("::")[0]) and "::" in text:
        text = "symbol:" + text
    if kind == "symbol" and rest and _is_bare_name(symbols, rest):
        return [_from_name(symbols, rest)]
    anchor = parse(text, root)
    if anchor.kind != "absent":
        _existing(symbols, root, anchor.path)
    if anchor.kind == "within":
        anchor = _rejoin_name(symbols, anchor)
    if anchor.name:
        anchor = anchor.replace(name=names.resolve(symbols, anchor.path, anchor.name))
    return [anchor]


def innermost(outline: list[Declaration], start: int, end: int) -> Declaration | None:
    """The smallest declaration that holds these bytes."""
    around = (found for found in outline if found.start_byte <= start and end <= found.end_byte)
    return min(around, key=lambda found: found.end_byte - found.start_byte, default=None)


def _existing(symbols: Symbols, root: str, path: str) -> str:
    try:
        symbols.view.tree.resolve(path)
    except Missing as error:
        advice = mistakes.advice_on_missing(symbols.view.tree, root, path)
        raise AletheiaError(f"the anchor does not hold: {error}; {advice}") from None
    return path


def _is_bare_name(symbols: Symbols, text: str) -> bool:
    first, separator, _ = text.partition("::")
    if "/" in first or "\\" in first or language_of(first) or symbols.view.tree.kind(first):
        return False
    return not separator or "." not in first


def _from_name(symbols: Symbols, typed: str) -> Anchor:
    found = [Anchor("symbol", path, name) for path, name in names.in_project(symbols, typed)]
    if len(found) == 1:
        return found[0]
    if found:
        options = names.listed([str(anchor) for anchor in found])
        raise AletheiaError(f"{typed} is declared in {len(found)} places; write one of {options}")
    raise AletheiaError(
        f"no source file declares {typed}; check the name, or write symbol:PATH::NAME"
    )


def _rejoin_name(symbols: Symbols, anchor: Anchor) -> Anchor:
    """In `within:a.rs::Foo::bar::x`, `bar` belongs to the name if `Foo.bar` is declared."""
    declared = names.names_in(symbols, anchor.path)
    parts = [anchor.name, *anchor.pattern.split("::")]
    for count in range(len(parts) - 1, 1, -1):
        name = ".".join(parts[:count])
        if names.meanings(declared, name):
            return anchor.replace(name=name, pattern="::".join(parts[count:]))
    return anchor


def _from_range(symbols: Symbols, path: str, first: int, last: int) -> Anchor:
    for declaration in reversed(symbols.outline(path)):
        if declaration.start <= first <= last <= declaration.end:
            return Anchor("symbol", path, declaration.name)
    raise AletheiaError(f"no declaration holds {path}:{first}-{last}; give one line, as PATH:LINE")


def _from_line(symbols: Symbols, path: str, number: int) -> list[Anchor]:
    source = symbols.view.source(path)
    lines = source.removesuffix(b"\n").split(b"\n")
    if not 1 <= number <= len(lines):
        raise AletheiaError(f"{path} has no line {number}; it ends at line {len(lines)}")
    line, offset = lines[number - 1], sum(len(line) + 1 for line in lines[: number - 1])
    code = symbols.code(path)[offset : offset + len(line)]
    shown = code if code.strip() else line
    start, end = len(shown) - len(shown.lstrip()), len(shown.rstrip().rstrip(b",;"))
    if not 0 < end - start <= _LONGEST_LINE:
        fault = "too long" if end > start else "blank"
        raise AletheiaError(f"{path}:{number} is {fault}; give another line, or a contains anchor")
    line_start = "" if line[:start].strip() else r"^\s*"
    in_any_quotes = re.sub("[\"']", "[\"']", patterns.escape(line[start:end].decode()))
    language = language_of(path)
    comment = _COMMENT_OPENERS.get(language.name, r"|//|/\*") if language else ""
    # The line may gain a comment or a closing comma, but `x = 5` must not pass for `x = 50`.
    pattern = rf"{line_start}{in_any_quotes}[,;]?\s*(${comment})"
    if not patterns.occurs(pattern, line):
        pattern = patterns.escape(line.strip().decode())
    anchors = [Anchor("contains", path, pattern=pattern)]
    outline = symbols.outline(path) if language else []
    holder = innermost(outline, offset + start, offset + start + 1)
    if holder and language and code.strip():
        repeated = len(patterns.find(pattern, source)) > 1
        if repeated and patterns.occurs(pattern, source[holder.start_byte : holder.end_byte]):
            # The same line elsewhere in the file must not vouch for this one.
            anchors.append(Anchor("within", path, holder.name, pattern))
        elif language.is_code:
            anchors.append(Anchor("symbol", path, holder.name))
    return anchors
