"""What one file shows of a quote: its intact copies, and the code most like it. All is cached."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from aletheia.anchors.anchor import Place
from aletheia.anchors.places import is_declared
from aletheia.anchors.quote import likeness
from aletheia.anchors.quote.guards import Guard, conditions_around, exits_before
from aletheia.anchors.quote.likeness import Resemblance
from aletheia.anchors.quote.quoted import LineRange, Quoted, storable
from aletheia.anchors.quote.runs import Statements, may_have_copy
from aletheia.code.declaration import leaf_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols


class Guarded(NamedTuple):
    """Some code and what decides whether it runs: a copy of a quote, or a call of a helper."""

    path: str
    line: int
    conditions: list[Guard]  # from the cache, each guard is a plain list
    exits: list[Guard]
    locals: Sequence[str]  # of a copy, today's names for the quote's; of a call, all, with repeats
    still_used: list[str]  # the names in the quote and its guards that this function has today


class Copy(NamedTuple):
    """An intact copy of a quote."""

    stretch: LineRange
    code: Guarded
    after: str
    text: str  # with what the seal passes over, such as types
    parameters: list[str]  # of its function
    redeclarations: list[int]  # the lines further down that declare its declaration's name


class Gap(NamedTuple):
    """What now stands between the statements that were a quote's neighbours."""

    is_closed: bool = False
    filling: LineRange | None = None  # the one statement in the place of a quote of one

    @staticmethod
    def left_by(symbols: Symbols, quote: Quoted) -> "Gap":
        def find() -> Gap:
            statements = statements_of(symbols, quote.path, quote)
            runs = statements.between(quote.between, quote.size)
            if len(runs) != 1 or len(runs[0]) != 1:
                return Gap(is_closed=len(runs) == 1 and not runs[0])
            return Gap(filling=statements.stretch(runs[0]))

        is_closed, filling = cached(symbols, quote.path, f"gap:{quote.heading}", find)
        return Gap(is_closed, LineRange(*filling) if filling else None)


def intact_copies(symbols: Symbols, path: str, quote: Quoted) -> list[Copy]:
    def find() -> list[Copy]:
        if path != quote.path and not may_have_copy(symbols, path, quote):
            return []
        statements = statements_of(symbols, path, quote)
        return [_copy(statements, run, quote) for run in statements.copies_of(quote)]

    rows = cached(symbols, path, f"copies:{quote.heading}", find)
    return [Copy(LineRange(*stretch), Guarded(*code), *rest) for stretch, code, *rest in rows]


def statements_of(symbols: Symbols, path: str, quote: Quoted) -> Statements:
    return Statements.of(symbols, path, by_lines=bool(quote.lines))


def _copy(statements: Statements, run: range, quote: Quoted) -> Copy:
    stretch = statements.stretch(run)
    code = _guarded(statements, run.start, quote, storable(statements.locals(run)))
    text = " ".join(likeness.code_of(statements.symbols, stretch))
    after, parameters = statements.context(run, quote.context), statements.parameters(run.start)
    return Copy(stretch, code, after, text, parameters, statements.redeclarations(stretch))


def _guarded(statements: Statements, at: int, quote: Quoted, names: Sequence[str]) -> Guarded:
    of_guards = [name for stored in quote.under + quote.exits for name in stored.split(":")[1:]]
    still_used = {*quote.locals, *of_guards}.intersection(statements.locals(statements.scope(at)))
    conditions, exits = conditions_around(statements, at), exits_before(statements, at)
    line = statements.all[at].start
    return Guarded(statements.path, line, conditions, exits, names, sorted(still_used))


def calls_to(symbols: Symbols, quote: Quoted, place: Place) -> list[Guarded]:
    """Return each use of a declaration by the one that held the quote."""
    if not (place.name and is_code(place.path) and is_declared(symbols, quote.place)):
        return []
    word = leaf_of(place.name).lstrip("#")
    if word == leaf_of(quote.name):
        return []  # its own heading has that word, which tells nothing

    def find() -> list[Guarded]:
        statements = statements_of(symbols, quote.path, quote)
        overloads = symbols.declared(quote.path, quote.name)
        return [
            _guarded(statements, position, quote, statement.locals)
            for position, statement in enumerate(statements.all)
            if word in statement.words
            and any(each.start <= statement.start <= each.end for each in overloads)
        ]

    rows = cached(symbols, quote.path, f"calls:{word}:{quote.heading}", find)
    return [Guarded(*row) for row in rows]


def resemblances(symbols: Symbols, path: str, quote: Quoted, *, at_home: bool) -> list[Resemblance]:
    """Return the lines most like the quote, in a declaration of its name or else in the others."""

    def find() -> list[Resemblance]:
        intact = [copy.stretch for copy in intact_copies(symbols, path, quote)]
        return likeness.closest(symbols, path, quote, intact, at_home=at_home)

    closest = cached(symbols, path, f"like:{at_home}:{quote}", find)
    return [Resemblance(LineRange(*stretch), score) for stretch, score in closest]


def cached(symbols: Symbols, path: str, question: str, compute: Callable[[], object]) -> Any:
    """Return what `compute` does. From the cache, each tuple in that comes back as a list."""
    return symbols.view.fact(path, f"quote:{path}:{question}", compute)
