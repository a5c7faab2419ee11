"""The terms in which a language is described to the language-neutral engine."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tree_sitter import Node

from aletheia.code.bindings import ImportedName
from aletheia.code.chunks import Span
from aletheia.code.declaration import Declaration
from aletheia.code.parsing.dialect import Dialect
from aletheia.code.parsing.nodes import comment_nodes, field_text, inside

Part = Node | bytes  # a subtree still to be read, or a finished token

# Roles. A prototype announces a name, and gives way when the same file fulfils it.
ANNOUNCES = "announces"
FULFILS = "fulfils"


@dataclass(eq=False, slots=True)
class Located:
    """A declaration with what its fingerprint covers."""

    declaration: Declaration
    parts: Sequence[Part]
    role: str = ""

    def order(self) -> tuple[int, int]:
        return self.declaration.start_byte, -self.declaration.end_byte


@dataclass(eq=False, slots=True)
class Declared:
    """A declaration as a rule sees it, before the enclosing types qualify its name."""

    name: str
    kind: str  # empty for what declares nothing but has members, such as an `impl`
    node: Node
    members: Sequence[Node] = ()  # the nodes in which to look for further declarations
    last: Node | None = None  # where the range ends, if not with `node`
    sealed: Sequence[Part] = ()  # what the fingerprint covers, if not `node`
    role: str = ""


Rule = Callable[[Node], Iterable[Declared]]
Rewrite = Callable[[Node, list[Node]], Sequence[Part]]
Literal = Callable[[Node], Sequence[Part]]


class PlainName(bytes):
    """A finished token that is an identifier, but never a variable."""


class Variable(bytes):
    """A finished token that names a variable."""


@dataclass(frozen=True)
class StatementSyntax:
    """How a language is cut into statements. Each string is a list of selectors.

    | Selector         | Selects                                                     |
    |------------------|-------------------------------------------------------------|
    | `type`           | a node of that type                                         |
    | `parent.field`   | the children in that field                                  |
    | `parent>type`    | the children or tokens of that type; `_` is any named child |
    | `parent+token`   | the named children after the first such token               |
    | `parent<token`   | the named children before it                                |

    A selector with a parent may end in `?x`. It then applies only where the parent has a field `x`,
    or a child or grandchild of the type `x`.
    """

    # Where statements are.
    blocks: str = ""  # their named children are statements, and their other tokens do not count
    statements: str = ""  # a statement wherever it stands, unless it is a block
    lists: str = ""  # their named children are items
    items: str = ""
    clauses: str = ""  # a statement that is a branch of its own, such as `catch`
    alternatives: str = ""  # an `elif` or `else` clause; a keyword takes along what follows it
    ifs: str = ""  # after `else`, these continue the chain
    prefixes: str = ""  # belong to the statement after them
    suffixes: str = ""  # belong to the statement before them

    # Their roles.
    functions: str = ""
    types: str = ""
    conditions: str = ""
    loops: str = ""
    switches: str = ""  # their cases are conditions
    handlers: str = ""  # `catch` and its like
    compounds: str = ""  # `try`, `with` and the like, which always run; their role is "block"
    exits: str = ""
    # By node type, a pattern for how such a call starts.
    exit_calls: Mapping[str, bytes] = field(default_factory=dict)
    failures: str = ""  # pass on an error from within an expression, as Rust's `?` does
    failing_calls: Mapping[str, bytes] = field(default_factory=dict)  # the same, by how they start
    imports: str = ""
    wrappers: str = ""  # take the role of their child

    # Their identifiers.
    variables: str = "identifier"
    words: str = ""  # never a variable
    keys: str = ""  # a word, with or without quotes
    scopes: str = ""  # have locals, as functions do
    bindings: str = ""  # declare a local
    patterns: str = ""  # if they are a binding or a word, so are their children
    uses: str = ""  # the children of a pattern that are not, such as a default value
    globals: str = ""  # declare that a name is not local
    capitals_bind: bool = True  # otherwise `None` in a pattern is a constant

    # What does not count.
    ignored: str = ""
    # To a linter or compiler, by node type and how they start.
    hints: Mapping[str, bytes] = field(default_factory=dict)
    annotations: str = ""
    definitions: str = ""  # types that are all that is said, so that annotations in them count
    declarers: str = ""  # `let`, `const` and the like, which are all one inside a function
    indirections: str = ""  # stand for their last named child, as `*p` does in a parameter
    flat: str = ""  # their tokens count as their parent's
    # In addition to the fingerprint's, or in their place.
    rewrites: Mapping[str, Rewrite] = field(default_factory=dict)
    literals: Mapping[str, Literal] = field(default_factory=dict)
    has_directives: bool = False  # of a preprocessor, which the mask hides

    def extended(self, more: StatementSyntax) -> StatementSyntax:
        """Return the table of a dialect, which has the selectors and rewrites of both."""
        changes: dict[str, Any] = {}
        for name, value in vars(more).items():
            if isinstance(value, str):
                changes[name] = f"{getattr(self, name)} {value}"
            elif isinstance(value, Mapping):
                changes[name] = {**getattr(self, name), **value}
        return replace(self, **changes)


@dataclass(frozen=True)
class NameSyntax:
    """How a language finds what a name means, beyond what its statements tell."""

    # By node type. An import with no name is the package that the file itself is in.
    imports: Mapping[str, Callable[[Node], Iterable[ImportedName]]] = field(default_factory=dict)
    has_block_scopes: bool = True  # otherwise a local belongs to its whole function
    closures_share_locals: bool = (
        False  # assigning to a local of the function around makes no other
    )
    has_implicit_self: bool = False  # a member can be named without its object


@dataclass(frozen=True)
class Syntax:
    """One language. Every key and set member is a node type of its grammar."""

    grammar: str

    # What is declared. No other node is ever entered, which keeps function bodies out.
    rules: Mapping[str, Rule]
    containers: frozenset[str] = frozenset()  # looked through, as if their children stood here
    prefixes: frozenset[str] = frozenset()  # belong to the declaration that follows them
    embedded: frozenset[str] = frozenset()  # brackets around code that the grammar left unparsed

    # What the fingerprint sees, where that is not simply every token.
    # Given a node and its children, comments left out.
    rewrites: Mapping[str, Rewrite] = field(default_factory=dict)
    # Read as a whole, since their spaces may matter.
    literals: Mapping[str, Literal] = field(default_factory=dict)
    optional: frozenset[str] = frozenset({";"})  # dropped wherever they stand

    statements: StatementSyntax = field(default_factory=StatementSyntax)
    names: NameSyntax = field(default_factory=NameSyntax)
    facts: Dialect = field(default_factory=Dialect)

    comments: Callable[[Node, bytes], Iterable[Span]] = comment_nodes
    # Hides from the grammar what it cannot parse, keeping every offset.
    mask: Callable[[bytes], bytes] | None = None
    masked_declarations: Callable[[bytes], Iterable[Located]] | None = None
    layout: str = "indentation"  # or "braces", or empty: what guides the recovery from an error
    preamble: bytes = b""  # a pattern for what any piece of the file needs before it


def types(names: str) -> frozenset[str]:
    return frozenset(names.split())


def named(kind: str, body: str | None = None) -> Rule:
    """Declares what the node's `name` field says, with members in the field `body`."""

    def rule(node: Node) -> list[Declared]:
        members = inside(node.child_by_field_name(body)) if body else ()
        return [Declared(field_text(node, "name"), kind, node, members)]

    return rule


def always(name: str, kind: str) -> Rule:
    """Return a rule for what has a keyword in place of a name, such as Swift's `init`."""
    return lambda node: [Declared(name, kind, node)]


def namespace(node: Node) -> list[Declared]:
    """Neither declares a name nor qualifies those inside it."""
    return [Declared("", "", node, inside(node.child_by_field_name("body")))]


FUNCTION = named("function")
TYPE = named("type", "body")
FIELD = named("field")
VALUE = named("value")
