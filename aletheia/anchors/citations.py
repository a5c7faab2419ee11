"""Lines that somebody cites, as `PATH:LINE` or `PATH:START-END`, checked and made into anchors."""

from __future__ import annotations

import re
from collections.abc import Sequence

from aletheia.anchors.anchor import Anchor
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


def cited_quotes(
    symbols: Symbols, root: str, claim: str, specs: Sequence[str], remarks: list[Note]
) -> list[Quote]:
    """Return the quotes for all these citations. Raises, with a remedy, if one is no good."""
    spans: dict[str, list[tuple[int, int]]] = {}
    empty: list[str] = []
    for spec in specs:
        lines = _read(symbols, root, spec)
        if _lines_at(symbols.code(lines.path), lines).strip():
            spans.setdefault(lines.path, []).append((lines.start, lines.end))
        else:
            is_comment = bool(_lines_at(symbols.view.source(lines.path), lines).strip())
            comment = "only a comment, which can outlive the code that it describes"
            empty.append(f"{lines} is {comment if is_comment else 'blank'}")
    quotes = [quote for path in spans for quote in quotes_of(symbols, path, spans[path], claim)]
    if specs and not quotes:
        fault = empty[0] if empty else f"{specs[0]} holds no statement"
        raise AletheiaError(f"{fault}; cite the code that proves the claim")
    remarks += [Note(f"{fault}, so it was not quoted") for fault in empty]
    remarks += _widenings(symbols, claim, spans)
    return quotes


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
            if names.meanings(names.names_in(symbols, path), spelling):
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
