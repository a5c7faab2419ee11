"""The lines that a changed quote has become, and how they differ from it."""

from aletheia.anchors import diff
from aletheia.anchors.anchor import Evidence
from aletheia.anchors.quote import likeness
from aletheia.anchors.quote.copies import cached, intact_copies, statements_of
from aletheia.anchors.quote.quoted import ELISION, LineRange, Quoted
from aletheia.anchors.quote.runs import Statements
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.repo.git.objects import Objects
from aletheia.repo.git.trees import CommitTree, git_of

_MOST_COMMITS = 20
_NOT_KEPT = f"{ELISION} the quote is too long to keep, and no commit has its middle"


def compared(evidence: Evidence, quote: Quoted, near: LineRange) -> tuple[LineRange, list[str]]:
    """Return just what stands in the quote's place, given roughly where, and the changed lines."""
    symbols, then = evidence.symbols, _whole_text(evidence, quote, near.path)

    def compare() -> tuple[LineRange, list[str]]:
        lines = near if ELISION in then else _in_place_of(symbols, quote, then, near)
        return lines, _difference(then, likeness.code_of(symbols, lines))

    question = f"difference:{near}:{quote.heading}:{then}"
    lines, changed_lines = cached(symbols, near.path, question, compare)
    return LineRange(*lines), changed_lines


def _difference(then: list[str], now: list[str]) -> list[str]:
    if ELISION not in then:
        return diff.changed_lines(then, now) or diff.hidden_changes(now)
    middle = then.index(ELISION)
    head, tail = then[:middle], then[middle + 1 :]
    # Lines that were pushed from an end into the middle are not lost.
    at_the_ends = [*diff.changed_lines(head, now), *diff.changed_lines(tail, now)]
    return [line for line in at_the_ends if line.startswith("-")] + [_NOT_KEPT]


def _in_place_of(symbols: Symbols, quote: Quoted, then: list[str], near: LineRange) -> LineRange:
    statements = statements_of(symbols, near.path, quote)
    bounds = _bounds(symbols, near)
    found = likeness.counterpart(symbols, near, bounds, then)
    run = statements.at_lines(found.start, found.end)
    if not run:
        return near._replace(start=found.start, end=found.end)
    start = _first_position(statements, quote, run, found.lost_above, bounds)
    stop = _stop_position(statements, quote, run, found.lost_below, bounds)
    if statements.seal(range(start, stop)) != quote.seal and not _differs(statements, then, run):
        stop = max(stop, *(statements.whole(position).stop for position in run))
    lines = statements.stretch(range(start, stop))
    return near._replace(start=lines.start, end=lines.end)


def _differs(statements: Statements, then: list[str], run: range) -> bool:
    now = likeness.code_of(statements.symbols, statements.stretch(run))
    return list(map(diff.without_layout, then)) != list(map(diff.without_layout, now))


def _bounds(symbols: Symbols, near: LineRange) -> range:
    """Return the lines of the declaration around it, or else those of the file."""
    for each in symbols.declared(near.path, near.name) if near.name else []:
        if each.start <= near.end and near.start <= each.end:
            return range(min(each.start, near.start), max(each.end, near.end) + 1)
    return range(1, symbols.view.source(near.path).removesuffix(b"\n").count(b"\n") + 2)


def _first_position(
    statements: Statements, quote: Quoted, run: range, lost: int, bounds: range
) -> int:
    """Take in what has replaced the quote's first lines, back to the statement before them."""
    if not (lost and quote.between):
        return run.start
    earlier = range(run.start, max(-1, run.start - 2 * lost - 3), -1)
    possible = [position for position in earlier if statements.all[position].start in bounds]
    for position in possible:
        if statements.mark_at(position - 1) == quote.between[0]:
            return position
    return possible[:2][-1] if possible else run.start  # its neighbour has changed too


def _stop_position(
    statements: Statements, quote: Quoted, run: range, lost: int, bounds: range
) -> int:
    """Take in what has replaced its last lines or was added to its last block, likewise."""
    if not quote.between:
        return run.stop
    end_of_blocks = max(statements.whole(position).stop for position in run)
    furthest = max(end_of_blocks, run.stop + 2 * lost + 2 if lost else 0)
    later = range(run.stop, min(furthest, len(statements.all)) + 1)
    possible = [stop for stop in later if statements.all[stop - 1].start in bounds]
    for stop in possible:
        if statements.mark_at(stop) == quote.between[1]:
            return stop
    return possible[:2][-1] if lost and possible else run.stop


def _whole_text(evidence: Evidence, quote: Quoted, path: str) -> list[str]:
    """Return the quoted lines, from git's history if the memory keeps only a part of them."""
    kept = likeness.quoted_lines(evidence.symbols, path, quote)
    if not any(line.endswith(ELISION) for line in kept):
        return kept
    cache, key = evidence.view.cache, f"whole text:{quote}"
    if (whole := cache.get(key)) is None and (whole := _from_history(evidence, quote)):
        cache.put(key, whole)
    return whole or kept


def _from_history(evidence: Evidence, quote: Quoted) -> list[str]:
    view = evidence.view
    if (git := git_of(view.tree)) is None:
        return []
    try:
        log = ("log", "--format=%H", "HEAD")
        commits = git.text(*log, "-1", "--", f":(literal){evidence.memory.file}").split()
        commits += git.text(*log, f"-{_MOST_COMMITS}", "--", f":(literal){quote.path}").split()
    except AletheiaError:
        return []
    objects = Objects(git)
    for commit in commits:
        earlier = Symbols(view.of(CommitTree(objects, commit, view.tree)))
        try:
            for copy in intact_copies(earlier, quote.path, quote):
                return likeness.code_of(earlier, copy.stretch)
        except AletheiaError:
            continue
    return []
