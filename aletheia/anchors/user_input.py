"""Evidence as people give it: anchors in their short forms, and lines that they cite."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from aletheia.anchors import patterns
from aletheia.anchors.anchor import LINE_END, Anchor
from aletheia.anchors.kinds import KINDS, parse
from aletheia.anchors.kinds.contains import Contains, Within
from aletheia.anchors.kinds.quote import quotes_of
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.places import name_at
from aletheia.anchors.quote.taking import cited_lines
from aletheia.code import names
from aletheia.code.languages import is_code, language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError, Missing
from aletheia.model import Note, Pointer
from aletheia.repo.paths import base_name, in_a_store, normalise
from aletheia.repo.tree import Tree
from aletheia.text.decoding import is_binary, line_at
from aletheia.text.display import listed

_LONGEST_LINE = 400
_PATH_AND_LINES = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")
# Editors and code hosts also write `a.py:3:7` with a column, and `a.py#L3-L5`.
_CITATION = re.compile(r"(.+?)(?::|#(?=L))L?(\d{1,9})(?::\d+)?(?:\s*[-–]\s*L?(\d{1,9}))?")
# The forms of comment that a compiler, an interpreter or a linter obeys.
_DIRECTIVE = re.compile(
    r"""\#! | //[a-z]+(?::\w|$) | //(?:export|line)\b | //\ ?\+\w | ///\ *<reference
    | (?://|/\*+|\#|--)\ *(?:
        -\*- | \#cgo | @(?:ts-|jsx|flow|\w+-environment) | [a-z]+(?:[-_][a-z]+)*\ ?[:=]\ ?\S+$
      | (?:eslint|biome|prettier|noqa|pylint|ruff|mypy|pyright|rubocop|shellcheck|pragma)\b
    )""",
    re.VERBOSE,
)


def read(symbols: Symbols, root: str, text: str) -> list[Anchor]:
    """Return the anchors that `text` stands for, with full names."""
    kind, _, rest = text.strip().partition(":")
    if kind not in KINDS:
        if lines := _PATH_AND_LINES.fullmatch(text.strip()):
            path = normalise(lines[1], root)
            _require_existing(symbols.view.tree, root, path)
            if lines[3]:
                return [_from_range(symbols, path, int(lines[2]), int(lines[3]))]
            return _from_line(symbols, path, int(lines[2]))
        if "::" in text and language_of(text.partition("::")[0]):
            text = f"{Symbol.kind}:{text}"
    elif kind == Symbol.kind and rest and _is_bare_name(symbols, rest):
        return [_from_name(symbols, rest)]
    anchor = parse(text, root)
    if not anchor.is_glob:
        _require_existing(symbols.view.tree, root, anchor.path)
    anchor = anchor.as_meant(symbols)
    if anchor.name:
        anchor = replace(anchor, name=names.resolve(symbols, anchor.path, anchor.name))
    return [anchor]


def _require_existing(
    tree: Tree, root: str, path: str, fault: str = "the anchor does not hold"
) -> None:
    try:
        tree.resolve(path)
    except Missing as error:
        advice = f"paths start at {root}"
        namesakes = [file for file in tree.files() if file.endswith(f"/{base_name(path)}")]
        near = [file for file in namesakes if file.endswith(f"/{path}")] or namesakes
        if near := near or get_close_matches(path, tree.files(), 3, 0.8):
            advice = f"did you mean {' or '.join(near[:3])}? ({advice})"
        raise AletheiaError(f"{fault}: {error}; {advice}") from None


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
        count, options = len(candidates), listed([str(anchor) for anchor in candidates])
        raise AletheiaError(f"{typed} is declared in {count} places; write one of {options}")
    remedy = "check the name, or write symbol:PATH::NAME"
    raise AletheiaError(f"no source file declares {typed}; {remedy}")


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
    matches = patterns.find(pattern, source)
    if len(matches) <= 1:
        holder = name_at(symbols, path, offset + start) if is_code(path) else ""
        return [contains, Symbol(path, holder)] if holder else [contains]
    # A copy of the line must not vouch for it, so its declaration or a quote tells them apart.
    starts = [last - len(source[first:last].lstrip()) for first, last in matches]
    holders = {line_at(source, at): name_at(symbols, path, at) for at in starts}
    own = holders.get(number)
    if own and list(holders.values()).count(own) == 1:
        return [contains, Within(path, own, pattern)]
    return [contains, *quotes_of(symbols, path, [(number, number)], "")]


def _line_pattern(path: str, line: bytes, start: int, end: int) -> str:
    """Return a pattern for these bytes of the line, in any quotes."""
    line_start = "" if line[:start].strip() else r"^\s*"
    in_any_quotes = re.sub("[\"']", "[\"']", patterns.escape(line[start:end].decode()))
    language = language_of(path)
    openers = language.comments.split() if language else []
    comment = "".join("|" + opener.replace("*", r"\*") for opener in openers)
    # The line may gain a comment or a closing comma, but `x = 5` must not pass for `x = 50`.
    pattern = f"{line_start}{in_any_quotes}{LINE_END}${comment})"
    return pattern if patterns.occurs(pattern, line) else patterns.escape(line.strip().decode())


def cited_anchors(
    symbols: Symbols, root: str, claim: str, specs: Sequence[str], remarks: list[Note]
) -> list[Anchor]:
    """Return the anchors for all these citations. Raises, with a remedy, if one is no good."""
    directives: list[Anchor] = []
    spans: dict[str, list[tuple[int, int]]] = {}
    empty: list[str] = []
    for spec in specs:
        lines = _citation(symbols, root, spec)
        directives += (opening := _opening_directives(symbols, lines))
        if _lines_at(symbols.code(lines.path), lines).strip():
            spans.setdefault(lines.path, []).append((lines.start, lines.end))
        elif not opening:
            is_comment = bool(_lines_at(symbols.view.source(lines.path), lines).strip())
            comment = "only a comment, which can outlive the code that it describes"
            empty.append(f"{lines} is {comment if is_comment else 'blank'}")
    quotes = [quote for path in spans for quote in quotes_of(symbols, path, spans[path], claim)]
    if specs and not quotes and not directives:
        fault = empty[0] if empty else f"{specs[0]} holds no statement"
        raise AletheiaError(f"{fault}; cite the code that proves the claim")
    remarks += [Note(f"{fault}, so it was not quoted") for fault in empty]
    for path, cited in spans.items():
        exact = cited_lines(symbols, path, cited, "")
        for lines in cited_lines(symbols, path, cited, claim):
            if lines not in exact:
                remarks.append(Note(f"the claim denies or lists, so all of {lines} is watched"))
    return [*quotes, *directives]


def _opening_directives(symbols: Symbols, lines: Pointer) -> list[Contains]:
    """Return an anchor for each directive before the cited code, as a quote keeps no comment."""
    source, code = symbols.view.source(lines.path), symbols.code(lines.path)
    written, as_code = (_lines_at(text, lines).split(b"\n") for text in (source, code))
    anchors = []
    for line, its_code in zip(written, as_code, strict=True):
        if its_code.strip():
            break
        if _DIRECTIVE.match(comment := line.strip().decode(errors="replace")):
            anchors.append(Contains(lines.path, pattern=rf"^\s*{patterns.escape(comment)}\s*$"))
    return anchors


def _citation(symbols: Symbols, root: str, spec: str) -> Pointer:
    match = _CITATION.fullmatch(spec.strip())
    if match is None:
        raise AletheiaError(f"cannot cite {spec!r}; write PATH:LINE or PATH:START-END")
    path = normalise(match[1], root)
    if in_a_store(path):
        raise AletheiaError(f"{path} is part of the store; cite the project's own files")
    _require_existing(symbols.view.tree, root, path, "the lines cannot be cited")
    if is_binary(symbols.view.tree.read(path)):
        raise AletheiaError(f"{path} is binary, and has no lines; use --anchor file:{path}")
    start, end = int(match[2]), int(match[3] or match[2])
    if start > end:
        raise AletheiaError(f"{spec} ends before it starts; write {path}:{end}-{start}")
    length = symbols.view.source(path).removesuffix(b"\n").count(b"\n") + 1
    if start < 1 or end > length:
        missing = end if start else 0
        raise AletheiaError(f"{path} has no line {missing}; it has lines 1 to {length}")
    return Pointer(path, start, end)


def _lines_at(text: bytes, lines: Pointer) -> bytes:
    return b"\n".join(text.split(b"\n")[lines.start - 1 : lines.end])
