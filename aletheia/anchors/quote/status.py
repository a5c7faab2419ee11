"""What there is to doubt about an intact copy of a quote: its variables, and what guards it."""

from typing import NamedTuple

from aletheia.anchors.anchor import Evidence, Place
from aletheia.anchors.quote.copies import Call, Copy, GuardAt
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


def least_doubted(statuses: list[QuoteStatus]) -> QuoteStatus:
    return min(statuses, key=lambda status: len(status.doubts))


def changed(evidence: Evidence, quote: Quoted, stretch: LineRange, doubt: str) -> QuoteStatus:
    """Return the standing of a quote that has become these lines."""
    from aletheia.anchors.quote.changes import compared  # an intact quote needs no history

    stretch, lines = compared(evidence, quote, stretch)
    status = QuoteStatus(stretch, False, (doubt,))
    return status._replace(changed_lines=tuple(lines) or new_place(evidence, status))


def new_place(evidence: Evidence, status: QuoteStatus) -> tuple[str, ...]:
    """Show where code that reads as it did now stands: its declaration, and its first line."""
    lines = status.stretch
    holders = evidence.symbols.declared(lines.path, lines.name) if lines.name else []
    headings = [each.start for each in holders if each.start < lines.start <= each.end]
    shown = [Pointer(lines.path, line) for line in [*headings[:1], lines.start]]
    return (f"@@ {shown[0]}", *(f"+ {_text_at(evidence, line)}" for line in shown))


def judged(evidence: Evidence, quote: Quoted, copy: Copy, call: Call | None = None) -> QuoteStatus:
    """Return a copy's standing. `call` leads to it, if it is in a helper."""
    for old, new in zip(quote.locals, copy.locals, strict=False):
        if old != new and old in copy.still_used:
            return changed(
                evidence, quote, copy.stretch, f"the quoted code has `{new}` where it had `{old}`"
            )
    if copy.lost_names:
        return changed(
            evidence,
            quote,
            copy.stretch,
            f"the claim names `{copy.lost_names[0]}`, which the quoted code no longer has",
        )

    def doubted(doubt: str, *lines: Pointer) -> QuoteStatus:
        shown = [f"+ {_text_at(evidence, line)}" for line in lines[:_MOST_SHOWN]]
        return QuoteStatus(copy.stretch, True, (doubt,), tuple(shown))

    conditions, exits = copy.guards.conditions, copy.guards.exits
    if call:
        conditions, exits = call.guards.conditions + conditions, call.guards.exits + exits
    new_guards = _unknown(conditions, quote.under) + _unknown(exits, quote.exits)
    if lines := sorted({guard.at for guard in new_guards}, key=lambda at: at.start):
        return doubted(
            f"a new or changed condition at {lines[0]} decides whether the quoted code runs", *lines
        )
    if len(conditions) < len(quote.under):
        lost = doubted(LOST_CONDITION)
        return lost._replace(changed_lines=new_place(evidence, lost))
    if call and not _passes_the_same(quote, copy, call):
        return doubted(
            f"the quoted code is now in {copy.stretch.place.worded()}, which may get other values",
            call.at,
        )
    if len(copy.redeclarations) > quote.later:
        again = Pointer(copy.stretch.path, copy.redeclarations[-1])
        return doubted(
            f"{copy.stretch.name} is now declared again at {again}, after the quoted code", again
        )
    return QuoteStatus(copy.stretch, True)


def _unknown(guards: list[GuardAt], stored: tuple[str, ...]) -> list[GuardAt]:
    """Return the guards that are not among the stored ones, each of which counts once."""
    left = [each.split(":") for each in stored]
    unknown = []
    for guard in guards:
        fitting = [known for known in left if _is_the_same(guard, known[0], known[1:])]
        if fitting:
            left.remove(min(fitting, key=lambda known: known[1:] != guard.locals))
        else:
            unknown.append(guard)
    return unknown


def _is_the_same(guard: GuardAt, mark: str, names: list[str]) -> bool:
    """Tell whether it has this mark and these variables, which may have been renamed."""
    pairs = zip(names, guard.locals, strict=False)
    is_replaced = any(old != new and old in guard.still_used for old, new in pairs)
    return guard.mark == mark and not is_replaced


def _passes_the_same(quote: Quoted, copy: Copy, call: Call) -> bool:
    """Tell whether a helper is given the variables that the quote had, each in its own place."""
    old_names = dict(zip(copy.locals, quote.locals, strict=False))
    wanted = [old_names.get(name) for name in dict.fromkeys(copy.parameters)]
    passed = iter(call.locals)
    # Each search goes on from the last, so that their order counts.
    return all(name in passed for name in wanted if name in call.still_used)


def _text_at(evidence: Evidence, at: Pointer) -> str:
    lines = lines_of(evidence.view.legible(at.path, evidence.view.source(at.path)))
    return shorten(lines[at.start - 1].strip(), _LONGEST_SHOWN)


def quote_changed(old: Place, new: Place) -> str:
    changed = f"the code quoted from {old.worded()} has changed"
    return changed if old == new else f"{changed}, and is now in {new.worded()}"


def left_named_place(name: str, new: Place) -> str:
    return f"the claim names {name}, but the quoted code is now in {new.worded()}"


def may_be_another(old: Place, new: Place) -> str:
    return (
        f"the quoted code has left {old.worded()}, and the same code in "
        f"{new.worded()} may be unrelated"
    )
