"""Turns a syntax tree into terms, from the leaves up and without recursion."""

import re
import sys
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from tree_sitter import Node

from aletheia.code.chunks import Span
from aletheia.code.parsing.facts import builders, terms
from aletheia.code.parsing.facts.terms import Term, Unread
from aletheia.code.parsing.nodes import parse
from aletheia.code.parsing.syntax import Syntax, types
from aletheia.code.parsing.tree import SourceTree

# The roles that have no builder of their own name.
_PLAIN = types("bases block catch code members raises returns statement switch")
_DEFINED = {"function": "function", "closure": "closure", "type": "type", "typespec": "type"}
_BUILT_AS = {"hole": "wrapper", "list": "collection", "new": "call", "typed": "last"}

_MODIFIERS = types(
    """async static public private protected abstract final synchronized volatile transient unsafe
    readonly override sealed virtual"""
)
_LEAVES = {"name", "number", "constant", "word", "lines", "verbatim", "modifier", "token"}
HOLD_DECLARATIONS = ("code", "block", "type", "implementation")
HOLES = ("hole", "expansion", "name", "member")
# A type is left out, so that annotations come and go freely, except where it is the point.
_TYPE_FIELDS = frozenset({"type", "return_type", "returns"})
_NEED_TYPES = {"new", "bases", "catch", "composite", "decorator", "embedding", "implementation"}
_NEED_TYPES |= {"typename", "typed", "typespec", "case", "alternatives"}
_CONSTANTS = {"true": "true", "false": "false"}
_CONSTANTS |= dict.fromkeys(("null", "nil", "none", "nullptr"), "null")
_EVERYWHERE = (-1, sys.maxsize)
_DEFINE = re.compile(rb"(\s*#\s*define\s+)(\w+)(\([^)]*\))?")
_BEFORE_MACRO = b"void f(){"


def lower_file(tree: SourceTree) -> list[Term]:
    """Return the file's term, and each `#define` as an assignment or as the body of a function."""
    syntax, source = tree.syntax, tree.source
    lowered = [Lowering(syntax, source, tree.comment_starts).lower(tree.root, is_lazy=True)]
    for macro in syntax.masked_declarations(source) if syntax.masked_declarations else ():
        start, end = macro.declaration.start_byte, macro.declaration.end_byte
        head = _DEFINE.match(source, start, end)
        if head is None or head.end() == end:
            continue
        opening = b" " * len(head[1]) + head[2] + b"="
        if head[3]:
            opening = b" " * (len(head[0]) + 1)
        body = source[head.end() + 1 : end].replace(b"\\\n", b" \n")
        code = _BEFORE_MACRO + opening + body + b"\n;}"
        expanded = Lowering(syntax, code, set()).lower(parse(syntax.grammar, code))
        distance = start - len(_BEFORE_MACRO)
        for term in set(expanded.walk()):
            term.start, term.end = term.start + distance, min(term.end + distance, end)
        for function in expanded.parts:
            lowered += [part for part in function.parts if part.kind == "block"]
    return lowered


@dataclass(eq=False, slots=True)
class OpenNode:
    """A node whose children are still being read."""

    node: Node
    role: str
    field: str
    keeps_types: bool
    children: list[Term]


class Lowering:
    def __init__(self, syntax: Syntax, source: bytes, comment_starts: set[int]) -> None:
        self._comment_starts = comment_starts  # docstrings among them
        self._syntax = syntax
        self._source = source

    def lower(
        self, root: Node, role: str = "code", *, is_lazy: bool = False, within: Span = _EVERYWHERE
    ) -> Term:
        """If `is_lazy`, each function whose spelling is part of no fact is left `Unread`.

        Given some bytes `within` the root, what lies outside them is left out.
        """
        roles, cursor = self._syntax.roles, root.walk()
        stack = [OpenNode(root, role, "", False, [])]
        has_node = cursor.goto_first_child()
        while True:
            parent = stack[-1]
            node = cursor.node if has_node else None
            if node is None or node.start_byte >= within[1]:
                term = self._build(stack.pop())
                if not stack:
                    return term
                _attach(stack[-1], term, parent.node, parent.field)
                cursor.goto_parent()
            elif node.end_byte > within[0]:
                field = cursor.field_name or ""
                role = roles.get(node.type, "code") if node.is_named else "token"
                if role in ("string", "strings") and node.start_byte in self._comment_starts:
                    role = "ignored"
                if _is_left_out(parent, role, field) or node.is_missing:
                    pass
                elif is_lazy and role in ("function", "closure") and _stands_alone(stack, field):
                    unread = Unread(role, node.descendant_count, partial(self.lower, node, role))
                    _attach(parent, unread, node, field)
                elif role not in _LEAVES and cursor.goto_first_child():
                    is_caught = role == "parameter" and len(stack) > 1 and stack[-2].role == "catch"
                    stack.append(OpenNode(node, role, field, is_caught or role in _NEED_TYPES, []))
                    continue
                else:
                    _attach(parent, self._leaf(node, role), node, field)
            has_node = cursor.goto_next_sibling()

    def _leaf(self, node: Node, role: str) -> Term:
        text = self._source[node.start_byte : node.end_byte].decode(errors="replace")
        if role == "token":
            if text == "nil":
                return Term("constant", "null")
            return Term("modifier" if text in _MODIFIERS else "token", " ".join(text.split()))
        if role in ("name", "hole"):
            return _name(text)
        if role == "number":
            return terms.number(text, zero_means_octal=self._syntax.zero_means_octal)
        if role == "constant":
            canonical = _CONSTANTS.get(text.lower())
            return Term("constant", canonical) if canonical else _name(text)
        if role == "word":
            return terms.word(text.strip())
        if role == "string":
            return terms.string(text, (), self._syntax.raw_quotes)
        if role == "lines":
            return terms.from_content(textwrap.dedent(text.partition("\n")[2]).rstrip())
        if role == "verbatim":
            return Term("template", text, label=text)
        if role == "modifier":
            return Term("modifier", "".join(text.split()))
        return Term("code", " ".join(text.split()))

    def _build(self, finished: OpenNode) -> Term:
        role = finished.role
        if role in _PLAIN:
            return builders.code(finished.children, role)
        if role in _DEFINED:
            return builders.definition(finished.children, _DEFINED[role])
        if role == "string":
            return self._string(finished)
        build: Callable[[list[Term]], Term] = getattr(builders, _BUILT_AS.get(role, role))
        return build(finished.children)

    def _string(self, finished: OpenNode) -> Term:
        pieces, position = [], finished.node.start_byte
        for hole in finished.children:
            pieces.append(self._source[position : hole.start])
            position = hole.end
        pieces.append(self._source[position : finished.node.end_byte])
        if pieces == [b'"', b'"'] and self._syntax.unquotes_variable:
            return finished.children[0]
        spelling = b"\0".join(pieces).decode(errors="replace")
        if self._syntax.hole_marks:
            spelling = re.sub(self._syntax.hole_marks, "\0", spelling)
        return terms.string(spelling, finished.children, self._syntax.raw_quotes)


def _is_left_out(parent: OpenNode, role: str, field: str) -> bool:
    if parent.role == "string":
        return role not in HOLES
    if role == "ignored":
        return True
    if parent.keeps_types:
        return False
    is_annotation = role == "typename" and parent.role in ("parameter", "function")
    return is_annotation or field in _TYPE_FIELDS


def _stands_alone(stack: list[OpenNode], field: str) -> bool:
    """Tell whether a function is a statement or a variable's value, outside any expression."""
    around = stack[:-1] if stack[-1].role == "assignment" and field == "value" else stack
    return all(each.role in HOLD_DECLARATIONS for each in around)


def _attach(parent: OpenNode, term: Term, node: Node, field: str) -> None:
    if term.kind == "spliced":
        parent.children += term.parts
        return
    term.start, term.end = node.byte_range
    term.field = field
    parent.children.append(term)


def _name(spelling: str) -> Term:
    """Return a name without its sigil, and with one word for the object at hand."""
    name = spelling.lstrip("$\\").replace("\\", ".") or spelling
    if name in ("None", "NULL"):
        return Term("constant", "null")
    if name == "this":
        name = "self"
    elif name.startswith("@"):
        name = "self." + name.lstrip("@")
    return Term("name", name, label=name)
