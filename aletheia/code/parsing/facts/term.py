"""A piece of code in a shape that is the same in every language."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from hashlib import blake2b

MAX_SPELLING = 240
_KEPT_OF_LONG = 48

LITERALS = frozenset({"number", "string", "constant"})


class Term:
    __slots__ = ("end", "field", "kind", "label", "number", "parts", "start", "text")

    def __init__(self, kind: str, text: str, parts: Sequence[Term] = (), label: str = "") -> None:
        self.kind = kind
        self.text = text if len(text) <= MAX_SPELLING else digest(text)  # the canonical spelling
        self.parts = parts
        self.label = label  # a callee, key, operator, declared name or string's content
        self.number: Fraction | None = None
        self.field = ""  # what the grammar calls it in its parent
        self.start = self.end = -1

    def over(self, first: Term, last: Term) -> Term:
        self.start, self.end = first.start, last.end
        return self


class Unread(Term):
    """An outermost function, which is only lowered when its facts are wanted."""

    __slots__ = ("lower", "size")

    def __init__(self, kind: str, size: int, lower: Callable[[], Term]) -> None:
        super().__init__(kind, "")
        self.size = size  # in nodes
        self.lower = lower


def digest(text: str) -> str:
    fingerprint = blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()
    return f"{text[:_KEPT_OF_LONG]}…#{fingerprint}"


def operands(terms: Sequence[Term]) -> list[Term]:
    """Return the terms that are neither punctuation, keywords nor modifiers."""
    return [term for term in terms if term.kind not in ("token", "modifier", "decorator")]


def joined(terms: Sequence[Term]) -> str:
    return ", ".join([term.text for term in terms])


def name_of(term: Term) -> str:
    """Return the dotted name by which a term is known, or nothing."""
    return term.label if term.kind in ("name", "member", "call", "index") else ""
