"""The terms in which a language is described to the language-neutral engine."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from tree_sitter import Node

from aletheia.record import Record
from aletheia.symbols.parsing.comments import Span, comment_nodes
from aletheia.symbols.parsing.located import Located, Part


class Found:
    """A declaration as a rule sees it, before the enclosing types qualify its name."""

    __slots__ = ("kind", "last", "members", "name", "node", "role", "sealed")

    def __init__(
        self,
        name: str,
        kind: str,
        node: Node,
        members: Sequence[Node] = (),
        *,
        last: Node | None = None,
        sealed: Sequence[Part] = (),
        role: str = "",
    ) -> None:
        self.name = name
        self.kind = kind  # empty for what declares nothing but has members, such as an `impl`
        self.node = node
        self.members = members  # the nodes in which to look for further declarations
        self.last = last or node  # where the range ends
        self.sealed: Sequence[Part] = sealed or (node,)  # what the fingerprint covers
        self.role = role


Rule = Callable[[Node], Iterable[Found]]
Rewrite = Callable[[Node, list[Node]], Sequence[Part]]
Literal = Callable[[Node], Sequence[Part]]


class Syntax(Record):
    """One language. Every key and set member is a node type of its grammar."""

    grammar: str

    # What is declared. No other node is ever entered, which keeps function bodies out.
    rules: Mapping[str, Rule]
    containers: frozenset[str] = frozenset()  # looked through, as if their children stood here
    prefixes: frozenset[str] = frozenset()  # belong to the declaration that follows them
    embedded: frozenset[str] = frozenset()  # brackets around code that the grammar left unparsed

    # What the fingerprint sees, where that is not simply every token.
    rewrites: Mapping[str, Rewrite] = {}  # given a node and its children, comments left out
    literals: Mapping[str, Literal] = {}  # read as a whole, since their spaces may matter
    optional: frozenset[str] = frozenset({";"})  # dropped wherever they stand

    comments: Callable[[Node, bytes], Iterable[Span]] = staticmethod(comment_nodes)
    # Hides from the grammar what it cannot parse, keeping every offset.
    mask: Callable[[bytes], bytes] | None = None
    masked_declarations: Callable[[bytes], Iterable[Located]] | None = None
    layout: str = "indentation"  # or "braces", or empty: what guides the recovery from an error
    preamble: bytes = b""  # a pattern for what any piece of the file needs before it


def types(names: str) -> frozenset[str]:
    return frozenset(names.split())
