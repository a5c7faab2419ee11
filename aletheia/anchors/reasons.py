"""The reasons that several kinds of anchor share, and those that concern a whole memory."""

from __future__ import annotations

from dataclasses import dataclass

from aletheia.clock import day_of
from aletheia.model import Reason, Violation
from aletheia.text.display import listed


@dataclass(frozen=True)
class Unexamined(Reason):
    """A file is missing or out of reach, or the anchor is malformed."""

    message: str

    def worded(self) -> str:
        return self.message


@dataclass(frozen=True)
class PrivateChange(Reason):
    path: str

    def worded(self) -> str:
        return f"its evidence in {self.path} has changed, and git keeps that file private"


@dataclass(frozen=True)
class Moved(Reason):
    old: str
    new: str

    def worded(self) -> str:
        return f"{self.old} → {self.new}"


@dataclass(frozen=True)
class NotDeclared(Reason):
    path: str
    name: str
    file_exists: bool
    not_followed: Reason | None = None

    def worded(self) -> str:
        if self.file_exists:
            gone = f"{self.name} is no longer declared in {self.path}"
        else:
            gone = f"{self.name} is gone: {self.path} does not exist"
        return f"{gone}; {self.not_followed.worded()}" if self.not_followed else gone


@dataclass(frozen=True)
class SeveralCopies(Reason):
    paths: tuple[str, ...]

    def worded(self) -> str:
        first, second = self.paths[:2]
        return f"it has {len(self.paths)} identical copies, among them {first} and {second}"


@dataclass(frozen=True)
class NamesakeDiffers(Reason):
    path: str

    def worded(self) -> str:
        return f"the one in {self.path} has different code"


@dataclass(frozen=True)
class ForeignSeal(Reason):
    path: str

    def worded(self) -> str:
        return f"there is one in {self.path}, but a seal of the Go program cannot be compared"


@dataclass(frozen=True)
class ClaimNamesOldPlace(Reason):
    new_path: str

    def worded(self) -> str:
        return f"it moved to {self.new_path}, but the claim names the old place"


@dataclass(frozen=True)
class NeedsGrammar(Reason):
    kind: str
    path: str

    def worded(self) -> str:
        return (
            f"a {self.kind} anchor needs a supported language, and {self.path} is in none; "
            "use a contains or file anchor"
        )


@dataclass(frozen=True)
class Unsealed(Reason):
    anchor: str
    memory_id: str

    def worded(self) -> str:
        remedy = f"aletheia verify {self.memory_id} --reseal"
        return f"{self.anchor} has no seal to compare; `{remedy}` adds it"


@dataclass(frozen=True)
class Violated(Reason):
    """The code is at fault, and not the rule."""

    violations: tuple[Violation, ...]

    def worded(self) -> str:
        places = dict.fromkeys(str(violation) for violation in self.violations)
        return f"the code breaks this rule at {listed(list(places))}"


@dataclass(frozen=True)
class Expired(Reason):
    moment: float

    def worded(self) -> str:
        return f"expired on {day_of(self.moment)}"


@dataclass(frozen=True)
class Superseded(Reason):
    successor: str

    def worded(self) -> str:
        return f"superseded by {self.successor or 'another memory'}"


class Reworded(Reason):
    def worded(self) -> str:
        return "the claim was reworded after its evidence was taken"


class FollowedThroughEdit(Reason):
    def worded(self) -> str:
        return "a repair followed its code through an edit"
