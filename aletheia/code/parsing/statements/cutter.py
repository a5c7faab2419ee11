"""Walks a tree once, and hands each token to the statement that owns it.

As in the fingerprint, no node type counts, and a node that is left with one part is that part.
A node with more is followed by their number, so `(a + b) * c` differs from `a + b * c`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from tree_sitter import Node

from aletheia.code import statement
from aletheia.code.chunks import Chunker
from aletheia.code.parsing.nodes import ends_in_comment, operands
from aletheia.code.parsing.statements.marks import AS_BLOCK, UNMARKED, Marks, Starts, usage_of
from aletheia.code.parsing.statements.parts import Marked, Nested, PartReader, Unparsed
from aletheia.code.parsing.syntax import Syntax, by_type
from aletheia.code.parsing.tokens import PlainName, Variable, plain_escapes

_LOCAL = b"\xfd"  # does not occur in UTF-8
_ROLES = {
    "functions": statement.FUNCTION,
    "types": statement.TYPE,
    "conditions": statement.CONDITION,
    "loops": statement.LOOP,
    "switches": statement.SWITCH,
    "handlers": statement.HANDLER,
    "compounds": statement.BLOCK,
    "exits": statement.EXIT,
    "imports": statement.IMPORT,
}
# A statement with no role of its own takes the first of these that what is nested in it suggests.
_SUGGESTED_ROLES = (*_ROLES.values(), statement.LIST, statement.ITEM, statement.PLAIN)
_AS_EXIT = frozenset({"exits"})
_KEY = re.compile(rb"[\w$.\x80-\xff-]+")


@dataclass(eq=False, slots=True)
class LocalScope:
    """The names that a function binds, anywhere in it. A file or a type binds none."""

    outer: LocalScope | None = None
    has_locals: bool = False
    is_in_function: bool = False
    bound: set[bytes] = field(default_factory=set)
    globals: set[bytes] = field(default_factory=set)

    def is_local(self, name: bytes) -> bool:
        scope: LocalScope | None = self
        while scope and name not in scope.globals:
            if scope.has_locals and name in scope.bound:
                return True
            scope = scope.outer
        return False


@dataclass(eq=False, slots=True)
class StatementDraft:
    """A statement whose variables are not yet known to be local or not."""

    parent: StatementDraft | None
    start: int
    end: int  # may lie behind trailing comments
    role: str = statement.PLAIN
    has_own_role: bool = False
    is_alternative: bool = False
    may_fail: bool = False
    block: object = None  # the same object for all the statements of a block
    branch: int = 0
    depth: int = -1  # the file itself is a draft too
    last_child: StatementDraft | None = None
    tokens: list[bytes] = field(default_factory=list)
    # Each is the index of a token, and the scope if it is a variable.
    identifiers: list[tuple[int, LocalScope | None]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.parent:
            self.depth = self.parent.depth + 1

    def adopt(self, child: StatementDraft, block: object) -> None:
        """Number the branch of a nested statement. An `else` is never the first."""
        previous = self.last_child
        if previous:
            child.branch = previous.branch if previous.block is block else previous.branch + 1
        elif child.is_alternative:
            child.branch = 1
        child.block = block
        self.last_child = child

    def claim_role(self, role: str) -> None:
        if not self.has_own_role:
            self.role = role
            self.has_own_role = True

    def suggest_role(self, role: str) -> None:
        if not self.has_own_role and role not in (statement.EXIT, statement.IMPORT):
            self.role = min(self.role, role, key=_SUGGESTED_ROLES.index)

    def digest(self) -> tuple[str, str, str]:
        """Return the shape, the locals and the words, once every scope is complete."""
        tokens = self.tokens.copy()
        local_names: list[bytes] = []
        words: dict[bytes, None] = {}
        for index, scope in self.identifiers:
            name = tokens[index].lstrip(b"$@") or tokens[index]
            if scope and scope.is_local(tokens[index]):
                local_names.append(name)
                tokens[index] = _LOCAL
            else:
                words[name] = None
        listed = b",".join(local_names).decode(errors="replace")
        return statement.shape_of(tokens), listed, b",".join(words).decode(errors="replace")


@dataclass(eq=False, slots=True)
class _Frame:
    """A node that is being read, with what it inherits from the nodes around it."""

    parts: Iterator[Marked | Nested]
    draft: StatementDraft
    scope: LocalScope
    is_definition: bool = False
    role: str = ""  # what the statements found here suggest for the one around them
    block: object = None  # what those statements have in common, if not this frame
    count: int = 0  # of the parts that gave a token
    usage: str = ""
    is_flat: bool = False
    is_root: bool = False  # whether a node here gives the statement its role
    opens_draft: bool = False


class StatementCutter:
    """Collects the drafts of one source. It keeps its own stack, as trees can be very deep."""

    def __init__(self, syntax: Syntax, source: bytes, chunker: Chunker | None) -> None:
        self._chunker = chunker
        self.drafts: list[StatementDraft] = []
        self.file = StatementDraft(None, 0, len(source))
        self.reader = PartReader(syntax, source)
        self._source = source
        self._table = table = syntax.statements
        self._literals = {**syntax.literals, **by_type(table.literals)}
        self._exit_calls = Starts(table.exit_calls, source)
        self._failures = Starts(table.failures, source)

    def walk(self, root: Node) -> None:
        # The root's own span leaves out hidden text at either end.
        parts = self.reader.parts(root, AS_BLOCK, (0, len(self._source)))
        stack = [_Frame(iter(parts), self.file, LocalScope())]
        while stack:
            frame = stack[-1]
            for part in frame.parts:
                if isinstance(part, Nested):
                    inner = self._open_statement(part, frame)
                else:
                    inner = self._read(part[0], part[1], frame)
                if inner:
                    stack.append(inner)
                    break
            else:
                stack.pop()
                if stack:
                    self._close(frame, stack[-1])

    def _close(self, frame: _Frame, outer: _Frame) -> None:
        draft = frame.draft
        if frame.opens_draft:
            if not draft.tokens and not draft.last_child:
                self.drafts.pop()  # a lone semicolon
        elif frame.is_flat:
            outer.count += frame.count
        elif frame.count:
            outer.count += 1
            if frame.count > 1:
                draft.tokens.append(b"\xff%d" % frame.count)

    def _open_statement(self, nested: Nested, outer: _Frame) -> _Frame | None:
        placed = [part for part, _ in nested.parts if not isinstance(part, bytes)]
        start, end = placed[0].start_byte, placed[-1].end_byte
        is_item, is_alternative = "items" in nested.marks, "alternatives" in nested.marks
        parent = outer.draft
        if is_alternative and parent.is_alternative and parent.parent:
            parent.end = start  # all the links of a chain belong to its first `if`
            parent = parent.parent
        role = statement.ITEM if is_item else statement.PLAIN
        draft = StatementDraft(parent, start, end, role, is_alternative=is_alternative)
        is_own_branch = is_alternative or "clauses" in nested.marks
        parent.adopt(draft, draft if is_own_branch else outer.block or outer)
        parent.suggest_role(statement.LIST if is_item else outer.role or statement.BLOCK)
        if self._chunker and not outer.scope.is_in_function and self._chunker.ignores(start, end):
            return None
        is_skipped = self._is_skipped(nested, draft, outer)
        self.drafts.append(draft)
        if is_skipped:
            return None

        parts: Iterable[Marked | Nested] = nested.parts
        if is_alternative:
            draft.claim_role(statement.CONDITION)
            parts = self._alternative(nested)
        frame = _Frame(iter(parts), draft, outer.scope, outer.is_definition)
        frame.opens_draft = frame.is_root = True
        frame.usage = outer.usage if is_item else ""
        return frame

    def _is_skipped(self, nested: Nested, draft: StatementDraft, outer: _Frame) -> bool:
        """Offer the chunker a statement, unless its rows and those around it affect each other."""
        if self._chunker is None or outer.scope.is_in_function or draft.is_alternative:
            return False
        if self._chunker.enters(draft.start, draft.end) and "functions" not in nested.marks:
            return False
        # The first statement ends its parent's head, and a comment is cut off its parent's end.
        last = nested.parts[-1][0]
        is_first = bool(self.drafts) and self.drafts[-1] is draft.parent
        if is_first or not isinstance(last, Node) or last.type == ";" or ends_in_comment(last):
            return False
        parts = [
            (sorted(marks), getattr(part, "descendant_count", 0)) for part, marks in nested.parts
        ]
        context = (draft.depth, draft.branch, outer.is_definition, outer.usage, parts)
        return self._chunker.skips(draft.start, draft.end, context)

    def _alternative(self, nested: Nested) -> Iterable[Marked | Nested]:
        """Return the parts of an `else`, where an `if` that follows is no statement of its own."""
        first, marks = nested.parts[0]
        if isinstance(first, Node) and first.child_count:
            parts = list(self.reader.parts(first, marks, first.byte_range))
        else:
            parts = self.reader.grouped(nested.parts, UNMARKED)
        last = parts[-1].parts[0][0] if isinstance(parts[-1], Nested) else parts[-1][0]
        if len(parts) == 2 and isinstance(last, Node):
            while last.child_count == 1:
                last = last.children[0]
            if "ifs" in self.reader.marker.of(last):
                parts[-1] = (last, self.reader.marker.of(last))
        return parts

    def _read(self, part: Node | Unparsed | bytes, marks: Marks, frame: _Frame) -> _Frame | None:
        """Add a token to the statement, or return the frame in which to read a larger node."""
        if isinstance(part, Node):
            if marks or part.is_named or part.child_count:
                return self._read_node(part, marks, frame)
            self._add(self._text(part), frame)
        elif isinstance(part, Unparsed):
            for token in part.tokens:
                if token.decode(errors="replace").isidentifier():
                    self._add_identifier(token, "words", frame)
                else:
                    self._add(token, frame)
        elif isinstance(part, Variable):
            self._add_identifier(part, frame.usage, frame)
        elif isinstance(part, PlainName):
            self._add_identifier(part, "words", frame)
        else:
            self._add(part, frame)
        return None

    def _read_node(self, node: Node, marks: Marks, frame: _Frame) -> _Frame | None:
        if "annotations" in marks and not frame.is_definition:
            return None
        if "declarers" in marks and frame.scope.has_locals:
            self._add(b"let", frame)
            return None
        node_type = node.type
        if "indirections" in marks and not frame.is_definition:
            while node.type == node_type and operands(node):
                node = operands(node)[-1]
            node_type = node.type
            marks |= self.reader.marker.of(node)
        if "words" not in marks and self._exit_calls.has(node, node_type):
            marks |= _AS_EXIT
        if self._failures.has(node, node_type):
            frame.draft.may_fail = True
        role = _role_of(marks) if marks else ""
        if role == statement.EXIT and not frame.is_root:
            frame.draft.suggest_role(frame.role or statement.CONDITION)  # as in `x or return`
            return self._open_statement(Nested([(node, marks)], UNMARKED), frame)
        if role and frame.is_root:
            frame.draft.claim_role(role)

        is_rewritten = node_type in self.reader.rewrites and node.is_named
        if "keys" in marks and (key := self._key(node)):
            self._add_identifier(key, "words", frame)
        elif node_type in self._literals and node.is_named:
            parts = [
                (part, UNMARKED if isinstance(part, bytes) else self.reader.marker.of(part))
                for part in self._literals[node_type](node)
            ]
            return self._enter(parts, marks, role, frame)
        elif "variables" in marks:
            self._add_identifier(self._text(node), usage_of(marks) or frame.usage, frame)
        elif node.child_count or "blocks" in marks or is_rewritten:
            if node.is_error and node.start_point[0] < node.end_point[0]:
                marks |= AS_BLOCK
            return self._enter(self.reader.parts(node, marks, node.byte_range), marks, role, frame)
        elif "words" in marks:
            self._add_identifier(self._text(node), "words", frame)
        else:
            self._add(self._text(node), frame)
        return None

    def _enter(
        self, parts: Iterable[Marked | Nested], marks: Marks, role: str, outer: _Frame
    ) -> _Frame:
        frame = _Frame(iter(parts), outer.draft, outer.scope, outer.is_definition, outer.role)
        if not marks:
            return frame
        if role and outer.role != statement.FUNCTION:
            frame.role = role
        if role == statement.TYPE:
            frame.scope = LocalScope(outer.scope, is_in_function=outer.scope.is_in_function)
        elif role == statement.FUNCTION or "scopes" in marks:
            frame.scope = LocalScope(outer.scope, has_locals=True, is_in_function=True)
        if "blocks" in marks and "statements" in marks:
            frame.block = outer.block or outer
        if "patterns" in marks:
            frame.usage = usage_of(marks) or outer.usage
        if "definitions" in marks:
            frame.is_definition = True
        frame.is_flat = "flat" in marks
        frame.is_root = outer.is_root and "wrappers" in marks
        return frame

    def _text(self, node: Node) -> bytes:
        return self._source[node.start_byte : node.end_byte].strip()

    def _key(self, node: Node) -> bytes | None:
        """Return a key without its quotes, unless it is computed or is no word."""
        key = self._text(node)
        if key.startswith((b'"', b"'")):
            key = plain_escapes(key[1:-1])
        return key if _KEY.fullmatch(key) else None

    def _add(self, token: bytes, frame: _Frame) -> None:
        if token:
            frame.draft.tokens.append(token)
            frame.count += 1

    def _add_identifier(self, name: bytes, usage: str, frame: _Frame) -> None:
        if not name:
            return
        scope = frame.scope
        if usage == "globals":
            scope.globals.add(name)
        elif usage == "bindings" and (self._table.capitals_bind or not name[:1].isupper()):
            scope.bound.add(name)
        draft = frame.draft
        draft.identifiers.append((len(draft.tokens), None if usage == "words" else scope))
        self._add(name, frame)


@cache
def _role_of(marks: Marks) -> str:
    return next((_ROLES[mark] for mark in _ROLES if mark in marks), "")
