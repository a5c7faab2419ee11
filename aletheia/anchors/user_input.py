"""Anchors as people type them: short forms, short names, absolute paths."""

import re
from dataclasses import replace
from difflib import get_close_matches

from aletheia.anchors import patterns
from aletheia.anchors.anchor import Anchor
from aletheia.anchors.kinds import KINDS, parse
from aletheia.anchors.kinds.contains import Contains
from aletheia.anchors.kinds.quote import quotes_of
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.kinds.within import Within
from aletheia.code import names
from aletheia.code.declaration import Declaration, innermost
from aletheia.code.languages import is_code, language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError, Missing
from aletheia.repo.paths import base_name, normalise
from aletheia.repo.tree import Tree
from aletheia.text.decoding import line_at
from aletheia.text.display import listed

_LONGEST_LINE = 400
_PATH_AND_LINES = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")


def read(symbols: Symbols, root: str, text: str) -> list[Anchor]:
    """Return the anchors that `text` stands for, with full names."""
    kind, _, rest = text.strip().partition(":")
    if kind not in KINDS:
        if lines := _PATH_AND_LINES.fullmatch(text.strip()):
            path = normalise(lines[1], root)
            require_existing(symbols.view.tree, root, path)
            if lines[3]:
                return [_from_range(symbols, path, int(lines[2]), int(lines[3]))]
            return _from_line(symbols, path, int(lines[2]))
        if "::" in text and language_of(text.partition("::")[0]):
            text = f"{Symbol.kind}:{text}"
    elif kind == Symbol.kind and rest and _is_bare_name(symbols, rest):
        return [_from_name(symbols, rest)]
    anchor = parse(text, root)
    if not anchor.is_glob:
        require_existing(symbols.view.tree, root, anchor.path)
    anchor = anchor.as_meant(symbols)
    if anchor.name:
        anchor = replace(anchor, name=names.resolve(symbols, anchor.path, anchor.name))
    return [anchor]


def require_existing(
    tree: Tree, root: str, path: str, fault: str = "the anchor does not hold"
) -> None:
    try:
        tree.resolve(path)
    except Missing as error:
        advice = f"paths start at {root}"
        if near := _paths_like(tree, path):
            advice = f"did you mean {' or '.join(near[:3])}? ({advice})"
        raise AletheiaError(f"{fault}: {error}; {advice}") from None


def _paths_like(tree: Tree, path: str) -> list[str]:
    for ending in ("/" + path, "/" + base_name(path)):
        if near := [file for file in tree.files() if file.endswith(ending)]:
            return near
    return get_close_matches(path, tree.files(), 3, 0.8)


def _is_bare_name(symbols: Symbols, text: str) -> bool:
    first, separator, _ = text.partition("::")
    if "/" in first or "\\" in first or language_of(first) or symbols.view.tree.kind(first):
        return False
    return not separator or "." not in first


def _from_name(symbols: Symbols, typed: str) -> Anchor:
    candidates = [Symbol(path, name) for path, name in names.in_project(symbols, typed)]
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        options = listed([str(anchor) for anchor in candidates])
        count = len(candidates)
        raise AletheiaError(f"{typed} is declared in {count} places; write one of {options}")
    raise AletheiaError(
        f"no source file declares {typed}; check the name, or write symbol:PATH::NAME"
    )


def _from_range(symbols: Symbols, path: str, first: int, last: int) -> Anchor:
    for declaration in reversed(symbols.outline(path)):
        if declaration.start <= first <= last <= declaration.end:
            return Symbol(path, declaration.name)
    raise AletheiaError(f"no declaration holds {path}:{first}-{last}; give one line, as PATH:LINE")


def _from_line(symbols: Symbols, path: str, number: int) -> list[Anchor]:
    """Return a `contains` for the line's code, and an anchor for the declaration around it."""
    source = symbols.view.source(path)
    lines = source.removesuffix(b"\n").split(b"\n")
    if not 1 <= number <= len(lines):
        raise AletheiaError(f"{path} has no line {number}; it ends at line {len(lines)}")
    line = lines[number - 1]
    offset = sum(len(earlier) + 1 for earlier in lines[: number - 1])
    code = symbols.code(path)[offset : offset + len(line)]
    shown = code if code.strip() else line
    start = len(shown) - len(shown.lstrip())
    end = len(shown.rstrip().rstrip(b",;"))
    if not 0 < end - start <= _LONGEST_LINE:
        fault = "too long" if end > start else "blank"
        raise AletheiaError(f"{path}:{number} is {fault}; give another line, or a contains anchor")
    pattern = _line_pattern(path, line, start, end)
    contains = Contains(path, pattern=pattern)
    if not code.strip():
        return [contains]
    if len(patterns.find(pattern, source)) > 1:
        # The same line elsewhere in the file must not vouch for this one.
        return [contains, *_own_copy(symbols, path, number, pattern)]
    holder = _holder(symbols, path, offset + start) if is_code(path) else None
    return [contains, Symbol(path, holder.name)] if holder else [contains]


def _own_copy(symbols: Symbols, path: str, number: int, pattern: str) -> list[Anchor]:
    """Return what tells a line from its copies: its declaration, or else a quote."""
    source = symbols.view.source(path)
    holders = {}
    for start, end in patterns.find(pattern, source):
        first = end - len(source[start:end].lstrip())
        holders[line_at(source, first)] = _holder(symbols, path, first)
    own = holders.get(number)
    names_around = [holder.name for holder in holders.values() if holder]
    if own and names_around.count(own.name) == 1:
        return [Within(path, own.name, pattern)]
    return [*quotes_of(symbols, path, [(number, number)], "")]


def _holder(symbols: Symbols, path: str, offset: int) -> Declaration | None:
    return innermost(symbols.outline(path), offset, offset + 1) if language_of(path) else None


def _line_pattern(path: str, line: bytes, start: int, end: int) -> str:
    """Return a pattern for these bytes of the line, in any quotes."""
    line_start = "" if line[:start].strip() else r"^\s*"
    in_any_quotes = re.sub("[\"']", "[\"']", patterns.escape(line[start:end].decode()))
    language = language_of(path)
    openers = language.comments.split() if language else []
    comment = "".join("|" + opener.replace("*", r"\*") for opener in openers)
    # The line may gain a comment or a closing comma, but `x = 5` must not pass for `x = 50`.
    pattern = rf"{line_start}{in_any_quotes}[,;]?\s*(${comment})"
    return pattern if patterns.occurs(pattern, line) else patterns.escape(line.strip().decode())
