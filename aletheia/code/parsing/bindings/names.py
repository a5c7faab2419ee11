"""Finds the names in a syntax tree: which are locals, and which chains such as `a.b.c` they form.

Chains are read from the tokens and not from the nodes, since every language writes them alike and
every grammar nests them differently. That also reads the arguments of Rust's macros.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from aletheia.code.bindings import SELF, scope_of
from aletheia.code.chunks import Span
from aletheia.code.parsing.nodes import COMMENTS, is_outside, operands, text
from aletheia.code.parsing.statements.marks import UNMARKED, Marks, Starts, marker_of, usage_of
from aletheia.code.parsing.tree import SourceTree

_DOTS = frozenset({".", "?.", "&.", "::", "->", "?->"})
_SELVES = frozenset({"self", "this", "cls", "Self"})
_KEYWORD_NAMES = frozenset({"this", "self", "super", "crate", "base"})
_CONDITIONAL = frozenset({"blocks", "loops", "conditions", "switches", "handlers", "compounds"})
_FUNCTIONS = frozenset({"functions", "scopes"})


class Context(NamedTuple):
    scope: Span | None  # of a local that is declared here
    block: Span
    usage: str = ""
    is_annotation: bool = False


class Token(NamedTuple):
    text: str
    node: Node
    is_name: bool
    context: Context


class Chain(NamedTuple):
    name: str
    token: Token  # its first
    at: int
    after: str  # the next token


class NameReader:
    def __init__(self, tree: SourceTree, within: Span) -> None:
        self._syntax = syntax = tree.syntax
        self._roles = syntax.roles
        self._marker = marker_of(syntax.statements)
        self.hints = Starts(syntax.statements.hints, tree.source)
        self._tokens: list[Token] = []
        self._globals: set[tuple[str, Span | None]] = set()
        self._receivers: set[tuple[str, int]] = set()  # Go's names for `self`, with their scopes
        self.scopes: dict[str, list[Span]] = {}
        self.inner_functions: list[Token] = []  # their names
        self._walk(tree.root, within)
        self.chains = list(self._chains())
        self.locals = {
            chain.at: chain.token.text
            for chain in self.chains
            if chain.token.context.usage != "words" and self.scope_of(chain.token.text, chain.at)
        }
        self.spelled = dict(self.locals)  # those that count in a digest

    def scope_of(self, name: str, at: int) -> int:
        return scope_of(self.scopes, name, at)

    def _walk(self, root: Node, within: Span) -> None:
        pending = [(root, UNMARKED, Context(None, root.byte_range))]
        while pending:
            node, marks, context = pending.pop()
            is_import = "imports" in marks and self._syntax.imports
            if node.type in COMMENTS or is_import or self.hints.has(node):
                continue
            if marks:
                usage = usage_of(marks) or context.usage
                is_annotation = context.is_annotation or "annotations" in marks
                context = Context(context.scope, context.block, usage, is_annotation)
            role = self._roles.get(node.type) if node.is_named else None
            if role == "name" or "variables" in marks or node.type in _KEYWORD_NAMES:
                self._add_name(node, marks, context)
            elif not node.child_count or (role == "string" and not self._has_holes(node)):
                self._tokens.append(Token(text(node), node, False, context))
            else:
                inner = self._inside(node, marks, context)
                children = node.children
                placed = self._marker.of_children(node, children)
                for child in [each for each in children[::-1] if not is_outside(each, within)]:
                    own = self._marker.of(child)
                    pending.append((child, own | placed[child] if child in placed else own, inner))

    def _has_holes(self, node: Node) -> bool:
        holes = ("hole", "expansion", "name", "member", "string")
        return any(self._roles.get(child.type) in holes for child in node.named_children)

    def _inside(self, node: Node, marks: Marks, outer: Context) -> Context:
        scope, block = outer.scope, outer.block
        if not marks and not outer.usage:
            return outer
        if "types" in marks:
            scope, block = None, node.byte_range
        elif not marks.isdisjoint(_FUNCTIONS):
            name = node.child_by_field_name("name")
            if outer.scope and name:
                self.inner_functions.append(Token(text(name), name, True, outer))
                self.scopes.setdefault(text(name), []).append(outer.scope)
            scope = block = node.byte_range
        elif not marks.isdisjoint(_CONDITIONAL):
            block = node.byte_range
            if scope and self._syntax.has_block_scopes:
                scope = block
        return Context(
            scope, block, outer.usage if "patterns" in marks else "", outer.is_annotation
        )

    def _add_name(self, node: Node, marks: Marks, context: Context) -> None:
        name = text(node).lstrip("$") or "$"
        if name.startswith("@"):
            name = f"{SELF}.{name.lstrip('@')}"
        is_constant = name[:1].isupper() and not self._syntax.statements.capitals_bind
        if context.usage == "globals":
            self._globals.add((name, context.scope))
        elif context.usage == "bindings" and (is_constant or name in _SELVES):
            context = context._replace(usage="")
        elif context.usage == "bindings" and context.scope:
            self._bind(name, node, context.scope)
        self._tokens.append(Token(name, node, "keys" not in marks, context))

    def _bind(self, name: str, node: Node, scope: Span) -> None:
        syntax, spans = self._syntax, self.scopes.setdefault(name, [])
        if (name, scope) in self._globals or any(end == scope[1] for _, end in spans[-1:]):
            return
        parameter = node.parent
        is_assigned = parameter is not None and self._roles.get(parameter.type) == "assignment"
        if syntax.closures_share_locals and is_assigned and self.scope_of(name, node.start_byte):
            return
        spans.append((node.start_byte, scope[1]) if syntax.has_block_scopes else scope)
        listed = parameter.parent if parameter else None
        if listed and listed.parent and listed.parent.child_by_field_name("receiver") == listed:
            self._receivers.add((name, self.scope_of(name, node.start_byte)))

    def _chains(self) -> Iterator[Chain]:
        tokens = self._tokens
        texts = [*(token.text for token in tokens), "", "", ""]
        position = 0
        while position < len(tokens):
            first, start = tokens[position], position
            position += 1
            if not first.is_name or self._is_member(start) or self._is_key(first.node):
                continue
            at = first.node.start_byte
            is_receiver = (first.text, self.scope_of(first.text, at)) in self._receivers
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
            yield Chain(".".join(parts), first, at, texts[position])

    def _is_member(self, position: int) -> bool:
        """Tell whether it is a name after a dot. An arrow may as well open a closure's body."""
        if not position or not self._tokens[position].is_name:
            return False
        dot = self._tokens[position - 1]
        if dot.text == "->":
            around = dot.node.parent
            return around is not None and self._roles.get(around.type) in ("member", "call")
        return dot.text in _DOTS

    def _is_key(self, node: Node) -> bool:
        """Tell whether it is the key of a literal's entry, or the name of an argument."""
        entry = node.parent
        if entry and entry.type == "literal_element":
            node, entry = entry, entry.parent
        if entry is None or node.start_byte != entry.start_byte or len(operands(entry)) != 2:
            return False
        role = self._roles.get(entry.type)
        if role == "assignment" and entry.parent:
            return self._roles.get(entry.parent.type) in ("list", "argument", "arguments")
        is_variable_key = entry.parent is not None and entry.parent.type == "dictionary"
        return role in ("pair", "argument") and not is_variable_key
