"""A statement while its tree is still being walked, and the scopes of its variables."""

from __future__ import annotations

from dataclasses import dataclass, field

from aletheia.code.statement import (
    BLOCK,
    CONDITION,
    FUNCTION,
    HANDLER,
    ITEM,
    LIST,
    LOOP,
    PLAIN,
    SWITCH,
    TYPE,
    shape_of,
)

_LOCAL = b"\xfd"  # does not occur in UTF-8
# A statement with no role of its own takes the last of these that what is nested in it suggests.
_SUGGESTED_ROLES = (PLAIN, ITEM, LIST, BLOCK, HANDLER, SWITCH, LOOP, CONDITION, TYPE, FUNCTION)


class LocalScope:
    """The names that a function binds, anywhere in it. A file or a type binds none."""

    __slots__ = ("bound", "globals", "has_locals", "is_in_function", "outer")

    def __init__(self, outer: LocalScope | None, *, has_locals: bool) -> None:
        self.outer = outer
        self.has_locals = has_locals
        self.is_in_function: bool = has_locals or (outer is not None and outer.is_in_function)
        self.bound: set[bytes] = set()
        self.globals: set[bytes] = set()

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
    role: str = PLAIN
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
        if not self.has_own_role and role in _SUGGESTED_ROLES:
            self.role = max(self.role, role, key=_SUGGESTED_ROLES.index)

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
        return (
            shape_of(tokens),
            b",".join(local_names).decode(errors="replace"),
            b",".join(words).decode(errors="replace"),
        )
