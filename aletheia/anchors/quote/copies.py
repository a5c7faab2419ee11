"""What one file shows of a quote: its intact copies, and the code most like it. All is cached."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from aletheia.anchors.quote import likeness
from aletheia.anchors.quote.guards import conditions_around, exits_before
from aletheia.anchors.quote.quoted import LineRange, Quoted, storable
from aletheia.anchors.quote.runs import Statements, may_have_copy
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.model import Pointer


class GuardAt(NamedTuple):
    """Something that decides whether code runs."""

    at: Pointer
    mark: str
    locals: list[str]
    still_used: list[str]  # the names that the quote's guards had, if its function has them today


class Guards(NamedTuple):
    conditions: list[GuardAt]
    exits: list[GuardAt]


class Copy(NamedTuple):
    """An intact copy of a quote."""

    stretch: LineRange
    guards: Guards
    locals: list[str]  # today's names for those of the quote
    still_used: list[str]  # the quote's names for them that its function has today
    after: str
    lost_names: list[str]  # those of the quote's `named` that it lacks
    parameters: list[str]  # of its function
    redeclarations: list[int]  # the lines further down that declare its declaration's name


class Call(NamedTuple):
    """A statement of the quote's own declaration that uses another."""

    at: Pointer
    guards: Guards
    locals: list[str]  # in order, with repeats
    still_used: list[str]


class Gap(NamedTuple):
    """What now stands between the statements that were a quote's neighbours."""

    is_closed: bool = False
    filling: LineRange | None = None  # the one statement in the place of a quote of one


class Resemblance(NamedTuple):
    stretch: LineRange
    score: float  # from 0 to 1


def intact_copies(symbols: Symbols, path: str, quote: Quoted) -> list[Copy]:
    def rows() -> list[list[Any]]:
        if path != quote.path and not may_have_copy(symbols, path, quote):
            return []
        statements = statements_of(symbols, path, quote)
        copies = []
        for run in statements.copies_of(quote):
            stretch = statements.stretch(run)
            copies.append(
                [
                    [stretch.name, stretch.start, stretch.end],
                    _guard_rows(statements, run.start, quote),
                    list(storable(statements.locals(run))),
                    _still_used(statements, run.start, quote.locals),
                    statements.context(run, quote.context),
                    _lacking(symbols, stretch, quote.named),
                    statements.parameters(run.start),
                    statements.redeclarations(stretch),
                ]
            )
        return copies

    question = f"copies:{quote.heading}"
    return [
        Copy(LineRange(path, *stretch), _guards(path, guards), *rest)
        for stretch, guards, *rest in cached(symbols, path, question, rows)
    ]


def statements_of(symbols: Symbols, path: str, quote: Quoted) -> Statements:
    return Statements.of(symbols, path, by_lines=bool(quote.lines))


def _guard_rows(statements: Statements, position: int, quote: Quoted) -> list[Any]:
    names = {name for stored in quote.under + quote.exits for name in stored.split(":")[1:]}
    return [
        conditions_around(statements, position),
        exits_before(statements, position),
        _still_used(statements, position, sorted(names)),
    ]


def _guards(path: str, rows: list[Any]) -> Guards:
    conditions, exits, still_used = rows

    def guard(mark: str, line: int, names: Sequence[str]) -> GuardAt:
        return GuardAt(Pointer(path, line, line), mark, list(names), still_used)

    return Guards([guard(*row) for row in conditions], [guard(*row) for row in exits])


def _still_used(statements: Statements, position: int, names: Sequence[str]) -> list[str]:
    in_scope = statements.locals(statements.scope(position))
    return [name for name in names if name in in_scope]


def _lacking(symbols: Symbols, stretch: LineRange, names: tuple[str, ...]) -> list[str]:
    if not names:
        return []
    code = likeness.code_of(symbols, stretch.path, stretch.start, stretch.end)
    words = likeness.words_of(" ".join(code))
    return [name for name in names if name not in words]


def calls_from_home(symbols: Symbols, quote: Quoted, word: str) -> list[Call]:
    """Return the statements of the quote's own declaration that use a name."""

    def rows() -> list[list[Any]]:
        statements = statements_of(symbols, quote.path, quote)
        overloads = symbols.declared(quote.path, quote.name)
        return [
            [
                statement.start,
                _guard_rows(statements, position, quote),
                list(statement.locals),
                _still_used(statements, position, quote.locals),
            ]
            for position, statement in enumerate(statements.all)
            if word in statement.words
            and any(each.start <= statement.start <= each.end for each in overloads)
        ]

    calls = cached(symbols, quote.path, f"calls:{word}:{quote.heading}", rows)
    return [
        Call(Pointer(quote.path, line, line), _guards(quote.path, guards), *rest)
        for line, guards, *rest in calls
    ]


def gap_left_by(symbols: Symbols, quote: Quoted) -> Gap:
    def row() -> list[Any]:
        statements = statements_of(symbols, quote.path, quote)
        runs = statements.between(quote.between, quote.size)
        if len(runs) != 1 or len(runs[0]) != 1:
            return [len(runs) == 1 and not runs[0], None]
        stretch = statements.stretch(runs[0])
        return [False, [stretch.name, stretch.start, stretch.end]]

    is_closed, filling = cached(symbols, quote.path, f"gap:{quote.heading}", row)
    return Gap(is_closed, LineRange(quote.path, *filling) if filling else None)


def resemblances(symbols: Symbols, path: str, quote: Quoted, *, at_home: bool) -> list[Resemblance]:
    """Return the lines most like the quote, in a declaration of its name or else in the others."""

    def rows() -> list[list[Any]]:
        intact = [copy.stretch for copy in intact_copies(symbols, path, quote)]
        return [
            [stretch.name, stretch.start, stretch.end, score]
            for stretch, score in likeness.closest(symbols, path, quote, intact, at_home=at_home)
        ]

    closest = cached(symbols, path, f"like:{at_home}:{quote}", rows)
    return [Resemblance(LineRange(path, *stretch), score) for *stretch, score in closest]


def cached(
    symbols: Symbols, path: str, question: str, compute: Callable[[], list[Any]]
) -> list[Any]:
    language = language_of(path)
    return symbols.view.fact(path, f"quote:{language and language.name}:{question}", compute)
