"""What there is to doubt about an intact copy of a quote: its variables, and what guards it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aletheia.anchors.anchor import Evidence
from aletheia.anchors.quote.changes import compared
from aletheia.anchors.quote.copies import Copy, Guarded
from aletheia.anchors.quote.guards import Guard
from aletheia.anchors.quote.quoted import LineRange, Quoted
from aletheia.model import Pointer
from aletheia.text.display import lines_of, shorten

_MOST_SHOWN = 3
_LONGEST_SHOWN = 160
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


def changed(evidence: Evidence, quote: Quoted, stretch: LineRange, doubt: str) -> QuoteStatus:
    """Return the standing of a quote that has become these lines."""
    stretch, lines = compared(evidence, quote, stretch)
    return QuoteStatus(stretch, False, (doubt,), tuple(lines) or new_place(evidence, stretch))


def new_place(evidence: Evidence, lines: LineRange) -> tuple[str, ...]:
    """Show where code that reads as it did now stands: its declaration, and its first line."""
    holders = evidence.symbols.declared(lines.path, lines.name) if lines.name else []
    headings = [each.start for each in holders if each.start < lines.start <= each.end]
    shown = [Pointer(lines.path, line) for line in [*headings[:1], lines.start]]
    return (f"@@ {shown[0]}", *(f"+ {_text_at(evidence, line)}" for line in shown))


def judged(
    evidence: Evidence, quote: Quoted, copy: Copy, call: Guarded | None = None
) -> QuoteStatus:
    """Return a copy's standing. `call` leads to it, if it is in a helper."""
    stretch = copy.stretch
    if replaced := _replaced(quote.locals, copy.code.locals, copy.code):
        old, new = replaced[0]
        return changed(
            evidence, quote, stretch, f"the quoted code has `{new}` where it had `{old}`"
        )
    if copy.lost_names:
        doubt = f"the claim names `{copy.lost_names[0]}`, which the quoted code no longer has"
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
        return doubted(doubt, call.at)
    if len(copy.redeclarations) > quote.later:
        again = Pointer(stretch.path, copy.redeclarations[-1])
        doubt = f"{stretch.name} is now declared again at {again}, after the quoted code"
        return doubted(doubt, again)
    return QuoteStatus(stretch, True)


def _unknown(guards: list[tuple[Guarded, Guard]], stored: tuple[str, ...]) -> Iterator[Pointer]:
    """Yield the lines of the guards that are not among the stored ones, which each count once."""
    left = [each.split(":") for each in stored]
    for code, guard in guards:
        marked = [known for known in left if known[0] == guard.mark]
        if fitting := [known for known in marked if not _replaced(known[1:], guard.locals, code)]:
            left.remove(min(fitting, key=lambda known: known[1:] != list(guard.locals)))
        else:
            yield Pointer(code.at.path, guard.line, guard.line)


def _replaced(then: Sequence[str], now: Sequence[str], code: Guarded) -> list[tuple[str, str]]:
    """Return each variable with the one that has taken its place. A renamed one is the same."""
    pairs = zip(then, now, strict=False)
    return [(old, new) for old, new in pairs if old != new and old in code.still_used]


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
