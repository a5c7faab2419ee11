"""Taking quotes: from the lines that somebody cites to whole statements, sealed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from aletheia.anchors.quote import copies, guards, likeness, search
from aletheia.anchors.quote.quoted import ELISION, MANY_TWINS, NEAR_TWINS, Quoted, storable
from aletheia.anchors.quote.runs import Statements
from aletheia.claims import extent
from aletheia.claims.words import read
from aletheia.code.languages import is_code
from aletheia.code.statement import FUNCTION, IMPORT, LIST, TYPE
from aletheia.code.symbols import Symbols
from aletheia.errors import Unreadable
from aletheia.model import Pointer

Span = tuple[int, int]  # a first and a last line
Run = tuple[Statements, range]

_SHORT_STATEMENT = 12  # in lines; of a longer one, only the cited parts are quoted
_SHORT_SIGNATURE = 4
_MOST_WATCHED_LINES = 30
_LONGEST_SIMPLE_CLAIM = 25  # words
_MOST_PIECES = 6
_MOST_LINES = 120
_MOST_CHARACTERS = 6_000
_LINES_AT_EACH_END = 10
_MOST_WORDS = 3
_MOST_TWINS = 8
# A line that is only a hint, or only closes something.
_IDLE = re.compile(rb"\s*#.*|(?:<\?php|</[\w.]+>|\b(?:end|fi|done|esac|do)\b|[^\w\x80-\xff])*+")
_SEARCHABLE = re.compile(r"(?!any$)[A-Za-z_]\w{2,}", re.ASCII)  # Go's `any` may be `interface{}`


def cited_lines(symbols: Symbols, path: str, spans: list[Span], claim: str) -> list[Pointer]:
    """Return the lines that would be quoted."""
    runs = cut(symbols, path, spans, claim)
    return [statements.stretch(run).pointer for statements, run in runs]


def cut(symbols: Symbols, path: str, spans: list[Span], claim: str) -> list[Run]:
    """Return the runs to quote for these spans of lines, in source order."""
    statements = Statements.of(symbols, path)
    parts = [span for span in spans if _is_part_of_a_long_statement(statements, *span)]
    wholes = [span for span in spans if span not in parts]
    runs = [(statements, run) for run in _runs_for(statements, wholes, claim)]
    if parts := [*parts, *_left_out(statements, wholes, runs)]:
        lines = Statements.of(symbols, path, by_lines=True)
        runs += [(lines, run) for run in _runs_for(lines, parts, "")]
    return sorted(runs, key=lambda pair: pair[0].all[pair[1].start].start)


def _is_part_of_a_long_statement(statements: Statements, first: int, last: int) -> bool:
    """Tell whether the lines are, say, one parameter of a signature, which has no statement."""
    run = statements.at_lines(first, last)
    if len(run) != 1 or not is_code(statements.path):
        return False
    statement = statements.all[run.start]
    if statement.head_end < first:  # they are between the statements that are nested in it
        return last < statement.end and statement.end - statement.start >= _SHORT_STATEMENT
    if not statement.start < first <= last <= statement.head_end:
        return False
    head = Pointer(statements.path, statement.start, statement.head_end)
    own_lines = likeness.code_of(statements.symbols, head)
    is_signature = statement.role in (FUNCTION, TYPE)
    return len(own_lines) > (_SHORT_SIGNATURE if is_signature else _SHORT_STATEMENT)


def _left_out(statements: Statements, spans: list[Span], runs: list[Run]) -> Iterator[Span]:
    """Yield the cited lines of statements that go on after a nested one, as in `}, delay)`."""
    taken: set[int] = set()
    for _, run in runs:
        end = statements.stretch(run).end
        for statement in statements.all[run.start : run.stop]:
            taken.update(range(statement.start, min(statement.end, end) + 1))
    code = statements.symbols.code(statements.path).split(b"\n")
    for first, last in spans:
        lines = enumerate(code[first - 1 : last], first)
        if left := [at for at, line in lines if at not in taken and not _IDLE.fullmatch(line)]:
            yield left[0], left[-1]


def _runs_for(statements: Statements, spans: list[Span], claim: str) -> list[range]:
    cited = [_completed(statements, run) for span in spans if (run := statements.at_lines(*span))]
    runs = [_watched(statements, run, claim) for run in cited]
    pieces = []
    for run in _merged(runs):
        pieces += _by_declaration(statements, run) if run in _merged(cited) else [run]
    return pieces


def take(statements: Statements, run: range, claim: str) -> Quoted:
    """Return the quote of this run, with what tells it from the same code elsewhere."""
    symbols, stretch = statements.symbols, statements.stretch(run)
    code = likeness.code_of(symbols, stretch)
    neighbours = statements.mark_at(run.start - 1), statements.mark_at(run.stop)
    sealed = {word for position in run for word in statements.all[position].words}
    words = sorted(filter(_SEARCHABLE.fullmatch, sealed), key=lambda word: (-len(word), word))
    quote = Quoted(
        stretch.path,
        stretch.name,
        seal=statements.seal(run),
        code=_abridged(code),
        size=len(run),
        lines=int(statements.by_lines),
        first=statements.all[run.start].shape[:4],
        locals=storable(statements.locals(run)),
        named=_unsealed_names(sealed, code, claim),
        words=tuple(words[:_MOST_WORDS]),
        under=tuple(guard.stored for guard in guards.conditions_around(statements, run.start)),
        exits=tuple(guard.stored for guard in guards.exits_before(statements, run.start)),
        between=neighbours if statements.between(neighbours, len(run)) == [run] else (),
        later=len(statements.redeclarations(stretch)),
    )
    return _with_twins(symbols, _with_context(statements, run, quote), words)


def _completed(statements: Statements, run: range) -> range:
    """Return the run with the rest of each short statement that it is only a part of."""
    for position in run:
        statement = statements.all[position]
        is_short = statement.end - statement.start < _SHORT_STATEMENT
        if is_short and not _is_declaration(statements, position):
            run = _union(run, statements.whole(position))
    return run


def _watched(statements: Statements, run: range, claim: str) -> range:
    """For a claim that denies or lists, take in the innermost function or list if it is short.

    A line that is added there can make such a claim false while every cited line stays. In a long
    claim, a "never" or an "only" is mostly an aside.
    """
    if len(claim.split()) > _LONGEST_SIMPLE_CLAIM:
        return run
    is_denial, is_listing = extent.is_about_absence(claim), extent.is_about_a_whole_list(claim)
    if not (is_denial or is_listing):
        return run
    for position in [run.start, *statements.ancestors(run.start)]:
        statement, whole = statements.all[position], statements.whole(position)
        is_function = statement.role == FUNCTION and _is_declaration(statements, position)
        is_list = statement.role == LIST or (statement.role == TYPE and is_listing)
        if (is_function or is_list) and whole.stop >= run.stop:
            is_short = statement.end - statement.start < _MOST_WATCHED_LINES
            # In a group of settings, a cited key's neighbours may be secret.
            keys = [] if is_code(statements.path) or position == run.start else statements.outline
            inside = range(statement.start_byte + 1, statement.end_byte)
            return whole if is_short and not any(key.start_byte in inside for key in keys) else run
    return run


def _is_declaration(statements: Statements, position: int) -> bool:
    """Tell whether it is a named function or type, as opposed to a closure or a statement."""
    statement = statements.all[position]
    ending_there = (each for each in statements.outline if each.end == statement.end)
    is_function_or_type = statement.role in (FUNCTION, TYPE)
    return is_function_or_type and any(each.start <= statement.head_end for each in ending_there)


def _by_declaration(statements: Statements, run: range) -> list[range]:
    """Cut a run of a few declarations into one for each, since their order means nothing."""
    depth = min(statements.all[position].depth for position in run)
    starts = [position for position in run if statements.all[position].depth == depth]
    pieces = [range(*ends) for ends in pairwise(sorted({run.start, *starts, run.stop}))]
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


def _unsealed_names(sealed: set[str], code: list[str], claim: str) -> tuple[str, ...]:
    """Return the claim's names that the seal passes over here: locals, and words of annotations."""
    said = " ".join(word.text for word in read(claim) if word.looks_like_code)
    names = set(likeness.words_of(said)).intersection(likeness.words_of(" ".join(code)))
    return tuple(sorted(name for name in names - sealed if name.isidentifier()))


def _with_context(statements: Statements, run: range, quote: Quoted) -> Quoted:
    """Add as much of what precedes it as tells it from its copies in the same declaration."""
    same = statements.copies_of(quote)
    copies = [other for other in same if statements.stretch(other).name == quote.name]
    others = [other for other in copies if other != run]
    if not others:
        return quote
    count, context = 1, statements.context
    while any(context(other, count) == context(run, count) for other in others):
        count += count // 4 + 1
        if count > len(statements.all):
            break
    number, after = copies.index(run) + 1, context(run, count)
    return replace(quote, copy=number, copies=len(copies), context=count, after=after)


def _with_twins(symbols: Symbols, quote: Quoted, words: list[str]) -> Quoted:
    """Note the other places that have the same code, as deleting it must not look like a move."""
    paths = set(search.files_with(symbols, quote, " ".join(quote.words))) - {quote.path}
    if is_common := len(paths) > search.MOST_FILES:
        paths &= {path for path in search.candidate_files(symbols, quote) if quote.is_beside(path)}
    # A copy has every word, not only those that are stored. That spares parsing most of the files.
    paths.intersection_update(search.files_with(symbols, quote, " ".join(words)))
    places = set()
    for path in [quote.path, *paths]:
        try:
            places |= {copy.stretch.place for copy in copies.intact_copies(symbols, path, quote)}
        except Unreadable:
            return replace(quote, twins=MANY_TWINS)
    places.discard(quote.place)
    if not is_common and len(places) <= _MOST_TWINS:
        return replace(quote, twins=tuple(sorted(map(quote.twin_mark, places))))
    is_near = any(quote.is_beside(at.path) and search.has_own_name(quote, at) for at in places)
    return replace(quote, twins=NEAR_TWINS if is_near else MANY_TWINS)
