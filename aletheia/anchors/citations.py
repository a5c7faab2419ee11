"""Lines that somebody cites, as `PATH:LINE` or `PATH:START-END`, checked and made into anchors."""

import re
from collections.abc import Sequence

from aletheia.anchors import patterns
from aletheia.anchors.anchor import Anchor
from aletheia.anchors.kinds.contains import Contains
from aletheia.anchors.kinds.mention import Mention
from aletheia.anchors.kinds.quote import Quote, quotes_of
from aletheia.anchors.quote.taking import cited_lines
from aletheia.anchors.user_input import require_existing
from aletheia.claims import reader
from aletheia.claims.words import NAME, Word
from aletheia.code import names
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import Note, Pointer
from aletheia.repo import roles
from aletheia.repo.paths import in_a_store, normalise
from aletheia.text.decoding import is_binary

# Editors and code hosts also write `a.py:3:7` with a column, and `a.py#L3-L5`.
_CITATION = re.compile(r"(.+?)(?::|#(?=L))L?(\d{1,9})(?::\d+)?(?:\s*[-–]\s*L?(\d{1,9}))?")
_MOST_MENTIONS = 8
# The forms of comment that a compiler, an interpreter or a linter obeys.
_DIRECTIVE = re.compile(
    r"""\#! | //[a-z]+(?::\w|$) | //(?:export|line)\b | //\ ?\+\w | ///\ *<reference
    | (?://|/\*+|\#|--)\ *(?:
        -\*- | \#cgo | @(?:ts-|jsx|flow|\w+-environment) | [a-z]+(?:[-_][a-z]+)*\ ?[:=]\ ?\S+$
      | (?:eslint|biome|prettier|noqa|pylint|ruff|mypy|pyright|rubocop|shellcheck|pragma)\b
    )""",
    re.VERBOSE,
)


def cited_anchors(
    symbols: Symbols, root: str, claim: str, specs: Sequence[str], remarks: list[Note]
) -> list[Anchor]:
    """Return the anchors for all these citations. Raises, with a remedy, if one is no good."""
    directives: list[Anchor] = []
    spans: dict[str, list[tuple[int, int]]] = {}
    empty: list[str] = []
    for spec in specs:
        lines = _read(symbols, root, spec)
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
    remarks += _widenings(symbols, claim, spans)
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


def _widenings(symbols: Symbols, claim: str, spans: dict[str, list[tuple[int, int]]]) -> list[Note]:
    """Return a note for each quote that the claim's wording has made longer than its cite."""
    exact = {lines for path in spans for lines in cited_lines(symbols, path, spans[path], "")}
    watched = [lines for path in spans for lines in cited_lines(symbols, path, spans[path], claim)]
    return [
        Note(f"the claim denies or lists, so all of {lines} is watched")
        for lines in watched
        if lines not in exact
    ]


def mentions_in(symbols: Symbols, claim: str, anchors: Sequence[Anchor]) -> list[Mention]:
    """Return an anchor for each declaration that the claim surely names and no other follows."""
    paths = list(dict.fromkeys(anchor.path for anchor in anchors if is_code(anchor.path)))
    followed = [
        anchor.name for anchor in anchors if anchor.locates_others or isinstance(anchor, Quote)
    ]
    mentions: list[Mention] = []
    for word in reader.read(claim):
        if word.kind == NAME and not word.negated and len(mentions) < _MOST_MENTIONS:
            spelled = ".".join(word.parts)
            if names.meanings(followed, spelled):
                continue
            try:
                mention = _mention(symbols, word, paths)
            except AletheiaError:
                continue
            mentions += [mention] if mention else []
    return mentions


def _mention(symbols: Symbols, word: Word, paths: list[str]) -> Mention | None:
    """Find the name in the quoted files, or else at its one place in the project's own code."""
    if not word.looks_like_code:
        return None
    whole = ".".join(word.parts)
    for spelling in dict.fromkeys([whole, word.parts[-1]]):
        for path in paths:
            if names.meanings(symbols.names(path), spelling):
                return Mention(path, spelling)
    homes = {
        path
        for path, _ in names.in_project(symbols, whole)
        if not (
            roles.is_test(path) or symbols.view.tree.is_vendored(path) or roles.is_example(path)
        )
    }
    return Mention(homes.pop(), whole) if len(homes) == 1 else None


def _read(symbols: Symbols, root: str, spec: str) -> Pointer:
    match = _CITATION.fullmatch(spec.strip())
    if match is None:
        raise AletheiaError(f"cannot cite {spec!r}; write PATH:LINE or PATH:START-END")
    path = normalise(match[1], root)
    if in_a_store(path):
        raise AletheiaError(f"{path} is part of the store; cite the project's own files")
    require_existing(symbols.view.tree, root, path, "the lines cannot be cited")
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
