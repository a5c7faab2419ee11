"""Finds the names in a syntax tree: which are locals, and which chains such as `a.b.c` they form.

Chains are read from the tokens and not from the nodes, since every language writes them alike and
every grammar nests them differently. That also reads the arguments of Rust's macros.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node

from aletheia.code.bindings import SELF, scope_of
from aletheia.code.chunks import Span
from aletheia.code.parsing.facts.lowering import HOLES
from aletheia.code.parsing.nodes import COMMENTS, operands, text
from aletheia.code.parsing.statements.marks import UNMARKED, Marks, Starts, marker_of, usage_of
from aletheia.code.parsing.tree import SourceTree

_DOTS = frozenset({".", "?.", "&.", "::", "->", "?->"})
_SELVES = frozenset({"self", "this", "cls", "Self"})
_KEYWORD_NAMES = frozenset({"this", "self", "super", "crate", "base", "relative_scope"})
_CONDITIONAL = frozenset({"blocks", "loops", "conditions", "switches", "handlers", "compounds"})
_CAPTURE = re.compile(r"(?<!\{)\{([A-Za-z_]\w*)[:}]")  # Rust's `format!("{name}")`
_FUNCTIONS = frozenset({"functions", "scopes"})


class Context(NamedTuple):
    scope: Span | None  # of a local that is declared here
    block: Span
    usage: str = ""
    is_annotation: bool = False


@dataclass(slots=True)
class Token:
    text: str
    node: Node
    parent: Node  # kept, since a node finds its own by descending from the root
    is_name: bool
    context: Context


class Chain(NamedTuple):
    name: str
    token: Token  # its first
    at: int
    after: str  # the next token
    binds: bool


class NameReader:
    def __init__(self, tree: SourceTree, within: Span) -> None:
        self._syntax = syntax = tree.syntax
        self._roles = syntax.roles
        self._masked = tree.masked
        self._marker = marker_of(syntax.statements)
        self.hints = Starts(syntax.statements.hints, tree.source)
        self._tokens: list[Token] = []
        self._globals: set[tuple[str, Span | None]] = set()
        self._receivers: set[tuple[str, int]] = set()  # Go's names for `self`, with their scopes
        self.scopes: dict[str, list[Span]] = {}
        self.inner_functions: list[Token] = []  # their names
        self.locals: dict[int, str] = {}  # by where they stand
        self._walk(tree.root, within)
        self.chains = list(self._chains())
        self.spelled = dict(self.locals)  # those that count in a digest

    def scope_of(self, name: str, at: int) -> int:
        return scope_of(self.scopes, name, at)

    def _walk(self, root: Node, within: Span) -> None:
        pending = [(root, root, UNMARKED, Context(None, root.byte_range))]
        while pending:
            node, parent, marks, context = pending.pop()
            node_type = node.type
            is_import = "imports" in marks and self._syntax.imports
            if node_type in COMMENTS or is_import or self.hints.has(node, node_type):
                continue
            if usage := usage_of(marks):
                context = Context(context.scope, context.block, usage, context.is_annotation)
            if "annotations" in marks:
                context = context._replace(is_annotation=True)
            start, end = node.byte_range
            role = self._roles.get(node_type) if node.is_named else None
            is_name = role == "name" or "variables" in marks or node_type in _KEYWORD_NAMES
            if is_name or not node.child_count or (role == "string" and not self._has_holes(node)):
                spelling = self._masked[start:end].decode(errors="replace")
                token = Token(spelling, node, parent, is_name and "keys" not in marks, context)
                if is_name:
                    self._read_name(token)
                for name in _CAPTURE.findall(spelling) if parent.type == "token_tree" else ():
                    self._tokens.append(Token(name, node, parent, True, context))
                self._tokens.append(token)
                continue
            inner = self._inside(node, marks, context) if marks or context.usage else context
            children = node.children
            placed = self._marker.of_children(node, node_type, children)
            if start <= within[0] or within[1] <= end:
                first = bisect_right(children, within[0], key=attrgetter("end_byte"))
                last = bisect_left(children, within[1], key=attrgetter("start_byte"))
                children = children[first:last]
            for child in reversed(children):
                own = self._marker.of(child)
                if placed and child in placed:
                    own |= placed[child]
                pending.append((child, node, own, inner))

    def _has_holes(self, node: Node) -> bool:
        roles = (self._roles.get(child.type) for child in node.named_children)
        return any(role in HOLES or role == "string" for role in roles)

    def _inside(self, node: Node, marks: Marks, outer: Context) -> Context:
        scope, block = outer.scope, outer.block
        if "types" in marks:
            scope, block = None, node.byte_range
        elif not marks.isdisjoint(_FUNCTIONS):
            name = node.child_by_field_name("name")
            if outer.scope and name:
                self.inner_functions.append(Token(text(name), name, node, True, outer))
                self.scopes.setdefault(text(name), []).append(outer.scope)
            scope = block = node.byte_range
        elif not marks.isdisjoint(_CONDITIONAL):
            block = node.byte_range
            if scope and self._syntax.has_block_scopes:
                scope = block
        usage = outer.usage if "patterns" in marks else ""
        return Context(scope, block, usage, outer.is_annotation)

    def _read_name(self, token: Token) -> None:
        """Spell a name without its sigil, and note what it declares."""
        name, context = token.text.lstrip("$") or "$", token.context
        if name.startswith("@"):
            name = f"{SELF}.{name.lstrip('@')}"
        token.text = SELF if (name, token.node.type) == ("static", "relative_scope") else name
        if context.usage == "globals":
            self._globals.add((name, context.scope))
        elif context.usage == "bindings":
            is_constant = name[:1].isupper() and not self._syntax.statements.capitals_bind
            if is_constant or name in _SELVES:
                token.context = context._replace(usage="")
            elif context.scope:
                self._bind(name, token.node.start_byte, token.parent, context.scope)

    def _bind(self, name: str, at: int, parameter: Node, scope: Span) -> None:
        syntax, spans = self._syntax, self.scopes.setdefault(name, [])
        if (name, scope) in self._globals or any(end == scope[1] for _, end in spans[-1:]):
            return
        is_assigned = self._roles.get(parameter.type) == "assignment"
        if syntax.closures_share_locals and is_assigned and self.scope_of(name, at):
            return
        spans.append((at, scope[1]) if syntax.has_block_scopes else scope)
        listed = parameter.parent
        if listed and listed.parent and listed.parent.child_by_field_name("receiver") == listed:
            self._receivers.add((name, self.scope_of(name, at)))

    def _chains(self) -> Iterator[Chain]:
        tokens = self._tokens
        texts = [*(token.text for token in tokens), "", "", ""]
        position = 0
        while position < len(tokens):
            first, start = tokens[position], position
            position += 1
            if not first.is_name or self._is_member(start) or self._is_key(first):
                continue
            at, usage = first.node.start_byte, first.context.usage
            scope = self.scope_of(first.text, at)
            if scope and usage != "words":
                self.locals[at] = first.text
            is_receiver = (first.text, scope) in self._receivers
            parts = [SELF if first.text in _SELVES or is_receiver else first.text]
            while True:
                one, two, three = texts[position : position + 3]
                if one in ("?", "!", "!!") and two == ".":
                    position += 1
                elif position + 1 < len(tokens) and self._is_member(position + 1):
                    parts.append(two)
                    position += 2
                elif (one, three) == ("[", "]") and two[:1] in "'\":" and two.strip("'\":"):
                    parts.append(two.strip("'\":"))
                    position += 3
                else:
                    break
            yield Chain(".".join(parts), first, at, texts[position], usage == "bindings")

    def _is_member(self, position: int) -> bool:
        """Tell whether it is a name after a dot. An arrow may as well open a closure's body."""
        if not position or not self._tokens[position].is_name:
            return False
        dot = self._tokens[position - 1]
        if dot.text == "->":
            return self._roles.get(dot.parent.type) in ("member", "call")
        return dot.text in _DOTS

    def _is_key(self, token: Token) -> bool:
        """Tell whether it is the key of a literal's entry, or the name of an argument."""
        node, entry = token.node, token.parent
        if entry.type == "literal_element":
            node, entry = entry, entry.parent or entry
        role = self._roles.get(entry.type)
        if role not in ("assignment", "pair", "argument") or node.start_byte != entry.start_byte:
            return False
        if len(operands(entry)) != 2:
            return False
        around = entry.parent.type if entry.parent else ""
        if role == "assignment":
            return self._roles.get(around) in ("list", "argument", "arguments")
        return around != "dictionary"  # whose keys are variables
