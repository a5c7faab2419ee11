"""What every kind of anchor must know about itself, and what it is given in order to tell."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import CODE, Memory, Note, Pointer, Violation
from aletheia.repo.paths import normalise

T = TypeVar("T")


class Changes(Protocol):
    """What a change to the project reaches. In doubt, each answer is yes."""

    symbols: Symbols  # after the change

    def touch_name(self, file_name: str) -> bool: ...

    def touch_words(self, text: str) -> bool:
        """Tell whether the changed files have, or had, all the words of the text."""


class Relocator(Protocol):
    """What history says became of one memory's files and declarations."""

    evidence: Evidence
    places: dict[Place, Place]

    def place_today(self, anchor: Anchor) -> Place:
        """Return where the declaration is today; raises if none has clearly taken its place."""

    def file_today(self, path: str) -> str:
        """Return the file's name today; raises if no file has clearly taken its place."""

    def glob_today(self, glob: str) -> str: ...

    def is_only_renamed(self, old_name: str, seal: str, place: Place) -> bool:
        """Tell whether the declaration at `place` had this seal under its old name."""

    def respelled(self, text: str, old_name: str, new_name: str) -> str: ...


MAX_ANCHORS = 64
SEAL_DIGITS = 16
LINE_END = r"[,;]?\s*("  # in the pattern of a line, what follows the code
_ESCAPE = r"""(?P<quote>\[["']{2}\]\??)|\\[A-Za-z][*+?]?|\\(?P<literal>.)"""


@dataclass(frozen=True)
class Place:
    """Where a declaration stands."""

    path: str
    name: str

    def __str__(self) -> str:
        return f"{self.path}::{self.name}"

    def worded(self) -> str:
        return f"{self.name} in {self.path}" if self.name else self.path


class CheckResult(NamedTuple):
    """The outcome of an anchor that holds."""

    pointers: list[Pointer]
    doubts: tuple[str, ...] = ()
    changed_lines: tuple[str, ...] = ()  # the code behind the doubts, then and now
    moved: str = ""  # within its file; a new path shows in the pointers
    is_edited: bool = False


class Broken(AletheiaError):
    """An anchor does not hold."""

    violations: tuple[Violation, ...] = ()

    def __init__(self, reason: str, *, refusal: str = "") -> None:
        """`refusal` words it for an anchor that is being saved, and so has never held."""
        super().__init__(reason)
        self.refusal = refusal or reason


class Forbidden(Broken):
    """The code has what an `absent` anchor forbids. In a rule, these are its new violations."""

    def __init__(self, reason: str, violations: Sequence[Violation] = ()) -> None:
        super().__init__(reason)
        self.violations = tuple(violations)


@dataclass(eq=False)
class Evidence:
    """One memory's anchors against one tree. They go together, as some travel with others."""

    symbols: Symbols
    memory: Memory
    anchors: Sequence[Anchor]
    may_search: bool = True  # in other files, for what finds itself
    seeks_edits: bool = True  # that leave an anchor holding

    def __post_init__(self) -> None:
        self.view = self.symbols.view
        self._outcomes: dict[object, Any] = {}

    def once(self, key: object, work: Callable[[], T]) -> T:
        """Return what `work` returns or raise what it raises, doing it only once for a key."""
        if key not in self._outcomes:
            try:
                self._outcomes[key] = work()
            except AletheiaError as error:
                self._outcomes[key] = error
        outcome: T = self._outcomes[key]
        if isinstance(outcome, AletheiaError):
            raise outcome
        return outcome


@dataclass(frozen=True)
class Anchor:
    """One piece of evidence. A kind is a subclass in `kinds/` that overrides what it needs."""

    path: str
    name: str = ""  # of a declaration
    pattern: str = ""
    seal: str = ""

    kind = ""
    form = ""  # how it is written, such as `symbol:PATH::NAME`
    has_seal = False
    locates_others = False  # other anchors in its declaration travel with it
    is_glob = False  # its path stands for many files
    basis = CODE
    is_self_locating = False  # when its declaration has gone, with no `symbol` to lead it
    reseal_accepts_change = False
    is_kept_in_repair = False
    is_quote = False  # `kept_code` is lines that somebody cited
    is_pin = False  # it checks a name or a value that the claim states
    is_derived = False  # it is taken with a quote, and the memory is not about its other files
    is_ban = False  # in a rule, it checks the code, and not the memory

    @classmethod
    def parse(cls, text: str, root: str | None) -> Self:
        """Read what follows the kind. Given `root`, an absolute path inside it is accepted."""
        rest, seal = split_seal(text) if cls.has_seal else (text, "")
        separators = cls.form.count("::")
        parts = rest.split("::", separators)
        spelled = f"{cls.kind}:{text}"
        if len(parts) <= separators or not all(part.strip() for part in parts):
            raise AletheiaError(f"anchor {spelled!r} is incomplete; write {cls.form}")
        path = cls.parse_path(parts[0].strip(), root)
        name = parts[1].strip() if "NAME" in cls.form else ""
        # Either would be read back as something else.
        if path != path.strip() or path.endswith(":") or name.endswith(":"):
            raise AletheiaError(f"anchor {spelled!r} has a stray colon or space; write {cls.form}")
        pattern = parts[-1] if "REGEX" in cls.form else ""
        return cls(path, name, pattern, seal)

    @classmethod
    def parse_path(cls, text: str, root: str | None) -> str:
        return normalise(text, root)

    def kept_code(self) -> str:
        """Return the project's text that it stores, which must hold no credential."""
        text = self.pattern.removeprefix("^").partition(LINE_END)[0]
        return re.sub(_ESCAPE, lambda part: '"' if part["quote"] else part["literal"] or " ", text)

    def __str__(self) -> str:
        place = "::".join(part for part in (self.path, self.name, self.pattern) if part)
        return f"{self.kind}:{place}@{self.seal}" if self.seal else f"{self.kind}:{place}"

    @property
    def heading(self) -> str:
        """Return how it is shown on one line, without any code that it quotes."""
        return str(self).partition("\n")[0]

    @property
    def place(self) -> Place:
        return Place(self.path, self.name)

    @property
    def paths(self) -> tuple[str, ...]:
        """Return the files that it is known to rest on."""
        return (self.path,)

    @property
    def is_followed(self) -> bool:
        """Tell whether the project is searched for it once it has left its file."""
        return self.locates_others and bool(self.seal)

    @property
    def has_own_seal(self) -> bool:
        """Tell whether this program wrote its seal, as opposed to the Go program or nobody."""
        return len(self.seal) == SEAL_DIGITS

    def check(self, evidence: Evidence) -> CheckResult:
        """Return how it holds today. Raises Broken if it does not, or why that is unknown."""
        raise NotImplementedError

    def require_seal(self, memory: Memory) -> None:
        if not self.seal:
            remedy = f"aletheia verify {memory.id} --reseal"
            raise Broken(f"{self.heading} has no seal to compare; `{remedy}` adds it")

    def as_meant(self, symbols: Symbols) -> Self:
        """Return an anchor that somebody typed as it is to be stored; raises for a slip."""
        return self

    def sealed(self, symbols: Symbols) -> Self:
        """Return it with the seal of today's code."""
        return self

    def renewed(self, evidence: Evidence) -> list[Anchor]:
        """Return what stands for it in today's code. Only what finds itself is asked."""
        return [self.sealed(evidence.symbols)]

    def carried_places(self, evidence: Evidence) -> list[Place]:
        """Return where its own code stands today, for the facts that were beside it."""
        return []

    def holder(self, symbols: Symbols, others: Sequence[Anchor], notes: list[Note]) -> str:
        """Name the declaration that needs a `symbol` anchor for this one to travel, if any."""
        return "" if self.is_self_locating else self.name

    @property
    def search_texts(self) -> list[str]:
        """Return texts of which any other file where it may stand has one."""
        return [self.name] if self.name else []

    def is_affected(self, changes: Changes) -> bool:
        """Tell whether changes outside its `paths` can alter its outcome. No glob is asked."""
        return False

    def suspects(self, symbols: Symbols) -> list[Pointer]:
        """Return the code elsewhere that may have broken it by appearing."""
        return []

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        """Return what takes its place in a repair."""
        if self.is_kept_in_repair:
            return [self]
        if not self.name:
            return [replace(self, path=relocator.file_today(self.path))]
        return [self.at(relocator.place_today(self))]

    def at(self, place: Place) -> Self:
        return replace(self, path=place.path, name=place.name)


def split_seal(text: str) -> tuple[str, str]:
    """Return the text before a closing `@seal`, and that seal, which is empty if there is none."""
    head, at_sign, tail = text.rstrip().rpartition("@")
    seal = tail.lower()
    if at_sign and 6 <= len(seal) <= 64 and not seal.strip("0123456789abcdef"):
        return head, seal
    return text, ""


def reach_of(scopes: tuple[str, ...], anchors: list[Anchor]) -> list[str]:
    """Return globs for the files that a rule with these scopes and anchors bears on."""
    own = (each.path if each.is_glob or each.path == "." else f"/{each.path}" for each in anchors)
    return [*scopes, *own]


def private_change(path: str) -> str:
    return f"its evidence in {path} has changed, and git keeps that file private"
