"""Taking quotes: from the lines that somebody cites to whole statements, sealed."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TypeVar

from aletheia.anchors.anchor import Place
from aletheia.anchors.quote import guards, likeness, other_files, sightings
from aletheia.anchors.quote.quoted import ELISION, MANY_TWINS, Quoted, storable
from aletheia.anchors.quote.runs import Statements
from aletheia.claims import extent, reader
from aletheia.code.languages import is_code
from aletheia.code.statement import FUNCTION, IMPORT, ITEM, LIST, TYPE
from aletheia.code.symbols import Symbols
from aletheia.errors import Unreadable

Q = TypeVar("Q", bound=Quoted)

_SHORT_STATEMENT = 12  # in lines; of a longer one, only the cited parts are quoted
_MOST_PIECES = 6
_MOST_LINES = 60
_MOST_CHARACTERS = 3_000
_LINES_AT_EACH_END = 10
_MOST_WORDS = 3
_MOST_TWINS = 8
_SEARCHABLE = re.compile(r"[A-Za-z_]\w{2,}", re.ASCII)


def runs_for(statements: Statements, spans: list[tuple[int, int]], claim: str) -> list[range]:
    """Return the runs that prove a claim, given the first and last line of each cited span."""
    runs = [_widened(statements, run) for span in spans if (run := _cited(statements, *span))]
    if extent.is_about_absence(claim):
        return _merged([_whole_declaration(statements, run) for run in runs])
    if extent.states_whole_list(claim) or extent.is_about_a_whole_list(claim):
        is_sure = extent.is_about_a_whole_list(claim)
        runs = [_whole_list(statements, run, is_sure=is_sure) for run in runs]
        if is_sure:
            return _merged(runs)
    return [piece for run in _merged(runs) for piece in _by_declaration(statements, run)]


def take(symbols: Symbols, statements: Statements, run: range, claim: str, blank: Q) -> Q:
    """Fill a blank anchor with this run, and with what tells it from the same code elsewhere."""
    stretch = statements.stretch(run)
    code = likeness.code_of(symbols, stretch.path, stretch.start, stretch.end)
    neighbours = statements.neighbours(run)
    quote = replace(
        blank.at(stretch.place),
        seal=statements.seal(run),
        code=_abridged(code),
        size=len(run),
        first=statements.all[run.start].shape[:4],
        locals=storable(statements.locals(run)),
        named=_unsealed_names(statements, run, code, claim),
        words=_telling_words(statements, run),
        under=tuple(guard.stored for guard in guards.conditions_around(statements, run.start)),
        exits=tuple(guard.stored for guard in guards.exits_before(statements, run.start)),
        between=neighbours if statements.between(neighbours, len(run)) == [run] else (),
        later=len(statements.redeclarations(stretch)),
    )
    return _with_twins(symbols, _with_context(statements, run, quote))


def _cited(statements: Statements, first: int, last: int) -> range:
    """Return the run from the first to the last statement that has any of these lines itself."""
    touched = []
    for position, statement in enumerate(statements.all):
        if statement.end < first or last < statement.start:
            continue
        inner = (statements.all[child] for child in statements.children(position))
        has_cited_child = any(child.start <= last and first <= child.end for child in inner)
        if first <= statement.head_end or not has_cited_child:
            touched.append(position)
    return range(touched[0], touched[-1] + 1) if touched else range(0)


def _widened(statements: Statements, run: range) -> range:
    """Return the run with the rest of each short statement that it is only a part of."""
    wholes = [position for position in run if not _is_declaration(statements, position)]
    if is_code(statements.path) and statements.all[run.start].role in (ITEM, LIST):
        wholes += _lists_around(statements, run.start)
    for position in wholes:
        statement = statements.all[position]
        if statement.end - statement.start < _SHORT_STATEMENT:
            run = _union(run, statements.whole(position))
    return run


def _whole_list(statements: Statements, run: range, *, is_sure: bool) -> range:
    """Return the run with every member of the lists that it shows.

    If it shows none, a claim that surely is about a list rests on the whole declaration.
    """
    roles = (LIST, TYPE) if is_sure else (LIST,)
    lists = [position for position in run if statements.all[position].role in roles]
    # One whole function or list is all that is meant: its siblings are not.
    is_complete = run == statements.whole(run.start) and (
        _is_declaration(statements, run.start) or run.start in lists
    )
    for parent in [] if is_complete else list(statements.ancestors(run.start))[:1]:
        # Keys that a claim merely names together are no list of all the keys.
        is_meant = is_code(statements.path) or (is_sure and not _holds_keys(statements, parent))
        if statements.all[parent].role in roles and is_meant:
            lists.append(parent)
    if not lists and is_sure:
        return _whole_declaration(statements, run)
    for position in lists:
        run = _union(run, statements.whole(position))
    return run


def _whole_declaration(statements: Statements, run: range) -> range:
    """Return the run with all of the declaration around each of its ends."""
    for end in (run.start, run[-1]):
        around = [end, *statements.ancestors(end)]
        declarations = [outer for outer in around if _is_declaration(statements, outer)]
        if declarations:
            run = _union(run, statements.whole(declarations[0]))
        elif statements.all[end].role == ITEM and around[1:]:
            whole = end if _holds_keys(statements, around[1]) else around[1]
            run = _union(run, statements.whole(whole))
        else:
            run = _union(run, statements.whole(around[-1] if is_code(statements.path) else end))
    return run


def _holds_keys(statements: Statements, position: int) -> bool:
    """Tell whether it is a group of settings, in which a cited key's neighbours may be secret."""
    group = statements.all[position]
    return not is_code(statements.path) and any(
        group.start_byte < key.start_byte < group.end_byte for key in statements.outline
    )


def _lists_around(statements: Statements, position: int) -> list[int]:
    lists = []
    for outer in statements.ancestors(position):
        if statements.all[outer].role != LIST:
            break
        lists.append(outer)
    return lists


def _is_declaration(statements: Statements, position: int) -> bool:
    """Tell whether it is a named function or type, as opposed to a closure or a statement."""
    statement = statements.all[position]
    if statement.role not in (FUNCTION, TYPE):
        return False
    return any(
        each.start <= statement.head_end and each.end == statement.end
        for each in statements.outline
    )


def _by_declaration(statements: Statements, run: range) -> list[range]:
    """Cut a run of a few declarations into one for each, since their order means nothing."""
    depth = min(statements.all[position].depth for position in run)
    starts = [position for position in run if statements.all[position].depth == depth]
    starts = sorted({run.start, *starts})
    pieces = [range(start, end) for start, end in zip(starts, [*starts[1:], run.stop], strict=True)]
    if len(pieces) > _MOST_PIECES:
        return [run]
    own = [piece for piece in pieces if statements.all[piece.start].role != IMPORT]
    names = {statements.stretch(piece).name for piece in own}
    is_one_each = len(names) == len(own) and statements.stretch(run).name not in names
    return pieces if is_one_each else [run]


def _merged(runs: list[range]) -> list[range]:
    merged: list[range] = []
    for run in sorted(runs, key=lambda each: each.start):
        if merged and run.start < merged[-1].stop:
            merged[-1] = _union(merged[-1], run)
        else:
            merged.append(run)
    return merged


def _union(one: range, other: range) -> range:
    return range(min(one.start, other.start), max(one.stop, other.stop))


def _abridged(lines: list[str]) -> str:
    """Return the code, or only its two ends if it is long; the seal covers all of it."""
    if len(lines) <= _MOST_LINES and sum(map(len, lines)) <= _MOST_CHARACTERS:
        return "\n".join(lines)
    count = _LINES_AT_EACH_END
    while count > 1 and sum(map(len, lines[:count] + lines[-count:])) > _MOST_CHARACTERS:
        count -= 1
    return "\n".join([*lines[:count], ELISION, *lines[-count:]])


def _unsealed_names(
    statements: Statements, run: range, code: list[str], claim: str
) -> tuple[str, ...]:
    """Return the claim's names that the seal passes over here: locals, and words of annotations."""
    said = " ".join(word.text for word in reader.read(claim) if word.looks_like_code)
    sealed = {word for position in run for word in statements.all[position].words}
    names = set(likeness.words_of(said)).intersection(likeness.words_of(" ".join(code)))
    return tuple(sorted(name for name in names - sealed if name.isidentifier()))


def _telling_words(statements: Statements, run: range) -> tuple[str, ...]:
    words = {word for position in run for word in statements.all[position].words}
    longest_first = sorted(
        filter(_SEARCHABLE.fullmatch, words), key=lambda word: (-len(word), word)
    )
    return tuple(longest_first[:_MOST_WORDS])


def _with_context(statements: Statements, run: range, quote: Q) -> Q:
    """Add as much of what precedes it as tells it from its copies in the same declaration."""
    same = statements.copies_of(quote)
    copies = [other for other in same if statements.stretch(other).name == quote.name]
    others = [other for other in copies if other != run]
    if not others:
        return quote
    count = 1
    while any(
        statements.context(other, count) == statements.context(run, count) for other in others
    ):
        count += count // 4 + 1
        if count > len(statements.all):
            break
    after = statements.context(run, count)
    return replace(
        quote, copy=copies.index(run) + 1, copies=len(copies), context=count, after=after
    )


def _with_twins(symbols: Symbols, quote: Q) -> Q:
    """Note the other places that have the same code, as deleting it must not look like a move."""
    paths = other_files.files_with_all_words(symbols, quote)
    if len(paths) > other_files.MOST_FILES:
        return replace(quote, twins=MANY_TWINS)
    places = set()
    for path in [quote.path, *paths]:
        try:
            places |= {copy.stretch.place for copy in sightings.intact_copies(symbols, path, quote)}
        except Unreadable:
            return replace(quote, twins=MANY_TWINS)
    twins = sorted(map(quote.twin_mark, places - {Place(quote.path, quote.name)}))
    return replace(quote, twins=tuple(twins) if len(twins) <= _MOST_TWINS else MANY_TWINS)
