"""What there is to doubt about the code that a quote has been found in, and the lines to show."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from aletheia.anchors import diff
from aletheia.anchors.anchor import Evidence
from aletheia.anchors.quote import likeness
from aletheia.anchors.quote.copies import Copy, Guarded, cached, intact_copies, statements_of
from aletheia.anchors.quote.guards import Guard
from aletheia.anchors.quote.quoted import ELISION, LineRange, Quoted
from aletheia.anchors.quote.runs import Statements
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import Pointer
from aletheia.repo.git.objects import Objects
from aletheia.repo.git.trees import CommitTree, git_of
from aletheia.text.display import lines_of, shorten

_MOST_COMMITS = 20
_NOT_KEPT = f"{ELISION} the quote is too long to keep, and no commit has its middle"
_MOST_SHOWN = 3
_LONGEST_SHOWN = 160
_TYPE = re.compile(
    r"(?!(?:Optional|Union|None)$)[A-Z]\w*|\w+_t|(?:u?int|float|[uif](?=\d))\d*|[ui]size"
    r"|double|long|short|char|bytes?|bool|boolean|str|string|number"
)
# What makes a type a pointer, a reference or optional, and says whether it may be written through.
_TYPE_MARK = re.compile(r"[*?]|=>|&(?:mut\b)?|\binout\b|\bconst\b(?=[^=;()]*[*&])")
LOST_CONDITION = "the quoted code is no longer inside the condition, loop or list that held it"


class QuoteStatus(NamedTuple):
    stretch: LineRange
    is_intact: bool
    doubts: tuple[str, ...] = ()
    changed_lines: tuple[str, ...] = ()


def own_copies(quote: Quoted, copies: list[Copy]) -> list[Copy]:
    """Return those in the quote's declaration that are not the look-alikes which it always had."""
    at_home = [copy for copy in copies if copy.stretch.name == quote.name]
    if not quote.copies:
        return at_home
    if in_context := [copy for copy in at_home if copy.after == quote.after]:
        return in_context
    return at_home[quote.copy - 1 : quote.copy] if len(at_home) == quote.copies else []


def new_place(evidence: Evidence, lines: LineRange) -> tuple[str, ...]:
    """Show where code that reads as it did now stands: its declaration, and its first line."""
    holders = evidence.symbols.declared(lines.path, lines.name) if lines.name else []
    headings = [each.start for each in holders if each.start < lines.start <= each.end]
    shown = [Pointer(lines.path, line) for line in [*headings[:1], lines.start]]
    return (f"@@ {shown[0]}", *(f"+ {_text_at(evidence, line)}" for line in shown))


def judged(
    evidence: Evidence, quote: Quoted, copy: Copy, call: Guarded | None = None
) -> QuoteStatus:
    """Return an intact copy's status. `call` leads to it, if it is in a helper."""
    stretch = copy.stretch
    if doubt := _unsealed_change(quote, copy):
        return changed(evidence, quote, stretch, doubt)

    def doubted(doubt: str, *lines: Pointer) -> QuoteStatus:
        shown = [f"+ {_text_at(evidence, line)}" for line in lines[:_MOST_SHOWN]]
        return QuoteStatus(stretch, True, (doubt,), tuple(shown))

    way = [call, copy.code] if call else [copy.code]
    conditions = [(code, guard) for code in way for guard in code.conditions]
    exits = [(code, guard) for code in way for guard in code.exits]
    new_guards = {*_unknown(conditions, quote.under), *_unknown(exits, quote.exits)}
    if lines := sorted(new_guards, key=lambda at: (at.start, at.path)):
        doubt = f"a new or changed condition at {lines[0]} decides whether the quoted code runs"
        return doubted(doubt, *lines)
    if len(conditions) < len(quote.under):
        return QuoteStatus(stretch, True, (LOST_CONDITION,), new_place(evidence, stretch))
    if call and not _passes_the_same(quote, copy, call):
        doubt = f"the quoted code is now in {stretch.place.worded()}, which may get other values"
        return doubted(doubt, Pointer(call.path, call.line))
    if len(copy.redeclarations) > quote.later:
        again = Pointer(stretch.path, copy.redeclarations[-1])
        doubt = f"{stretch.name} is now declared again at {again}, after the quoted code"
        return doubted(doubt, again)
    return QuoteStatus(stretch, True)


def _unknown(guards: list[tuple[Guarded, Guard]], stored: tuple[str, ...]) -> Iterator[Pointer]:
    """Yield the lines of the guards that are not among the stored ones, which each count once."""
    left = [each.split(":") for each in stored]
    for code, (mark, line, names) in guards:
        marked = [known for known in left if known[0] == mark]
        if fitting := [known for known in marked if not _replaced(known[1:], names, code)]:
            left.remove(min(fitting, key=lambda known: known[1:] != list(names)))
        else:
            yield Pointer(code.path, line)


def _replaced(then: Sequence[str], now: Sequence[str], code: Guarded) -> list[tuple[str, str]]:
    """Return each variable with the one that has taken its place. A renamed one is the same."""
    pairs = zip(then, now, strict=False)
    return [(old, new) for old, new in pairs if old != new and old in code.still_used]


def _unsealed_change(quote: Quoted, copy: Copy) -> str:
    """Return a doubt about the variables or the types. Annotations may only come and go."""
    skipped = {*quote.locals, *copy.code.locals, "const", "mut", "inout"}
    then = [word for word in likeness.words_of(quote.code) if word not in skipped]
    now = [word for word in likeness.words_of(copy.text) if word not in skipped]
    lost, added = _beyond(then, now), _beyond(now, then)
    retyped = zip(filter(_TYPE.fullmatch, lost), filter(_TYPE.fullmatch, added), strict=False)
    if replaced := [*_replaced(quote.locals, copy.code.locals, copy.code), *retyped]:
        return f"the quoted code has `{replaced[0][1]}` where it had `{replaced[0][0]}`"
    if lost_names := [name for name in quote.named if name not in likeness.words_of(copy.text)]:
        return f"the claim names `{lost_names[0]}`, which the quoted code no longer has"
    has_other_marks = _TYPE_MARK.findall(quote.code) != _TYPE_MARK.findall(copy.text)
    if has_other_marks and not (lost or added):
        return "a type in the quoted code has changed"
    return ""


def _beyond(words: list[str], others: list[str]) -> list[str]:
    surplus = Counter(map(str.lower, words)) - Counter(map(str.lower, others))
    return [word for word in words if surplus[word.lower()]]


def _passes_the_same(quote: Quoted, copy: Copy, call: Guarded) -> bool:
    """Tell whether a helper is given the variables that the quote had, each in its own place."""
    old_names = dict(zip(copy.code.locals, quote.locals, strict=False))
    wanted = [old_names.get(name) for name in dict.fromkeys(copy.parameters)]
    passed = iter(call.locals)
    # Each search goes on from the last, so that their order counts.
    return all(name in passed for name in wanted if name in call.still_used)


def _text_at(evidence: Evidence, at: Pointer) -> str:
    lines = lines_of(evidence.view.legible(at.path, evidence.view.source(at.path)))
    return shorten(lines[at.start - 1].strip(), _LONGEST_SHOWN)


def changed(evidence: Evidence, quote: Quoted, near: LineRange, doubt: str) -> QuoteStatus:
    """Return the status of a quote that has become other code, given roughly where that is."""
    symbols, then = evidence.symbols, _whole_text(evidence, quote, near.path)

    def compare() -> tuple[LineRange, list[str]]:
        if ELISION not in then:
            lines = _in_place_of(symbols, quote, then, near)
            now = likeness.code_of(symbols, lines)
            return lines, diff.changed_lines(then, now) or diff.hidden_changes(now)
        middle, now = then.index(ELISION), likeness.code_of(symbols, near)
        head, tail = then[:middle], then[middle + 1 :]
        # Lines that were pushed from an end into the middle are not lost.
        at_the_ends = [*diff.changed_lines(head, now), *diff.changed_lines(tail, now)]
        return near, [line for line in at_the_ends if line.startswith("-")] + [_NOT_KEPT]

    row, shown = cached(symbols, near.path, f"difference:{near}:{quote.heading}:{then}", compare)
    stretch = LineRange(*row)
    return QuoteStatus(stretch, False, (doubt,), tuple(shown) or new_place(evidence, stretch))


def _in_place_of(symbols: Symbols, quote: Quoted, then: list[str], near: LineRange) -> LineRange:
    """Return just the lines that stand in the quote's place, within the declaration there."""
    statements = statements_of(symbols, near.path, quote)
    bounds = range(1, symbols.view.source(near.path).removesuffix(b"\n").count(b"\n") + 2)
    for each in symbols.declared(near.path, near.name) if near.name else []:
        if each.start <= near.end and near.start <= each.end:
            bounds = range(min(each.start, near.start), max(each.end, near.end) + 1)
            break
    found, lost_above, lost_below = likeness.counterpart(symbols, near, bounds, then)
    run = statements.at_lines(found.start, found.end)
    if not run:
        return found
    start = _first_position(statements, quote, run, lost_above, bounds)
    stop = _stop_position(statements, quote, run, lost_below, bounds)
    now = likeness.code_of(symbols, statements.stretch(run))
    reads_the_same = list(map(diff.without_layout, then)) == list(map(diff.without_layout, now))
    if reads_the_same and statements.seal(range(start, stop)) != quote.seal:
        stop = max(stop, *(statements.whole(position).stop for position in run))
    lines = statements.stretch(range(start, stop))
    return near._replace(start=lines.start, end=lines.end)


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
        with suppress(AletheiaError):
            for copy in intact_copies(earlier, quote.path, quote):
                return likeness.code_of(earlier, copy.stretch)
    return []
