"""What can be said against a quote that is no longer plainly as it was."""

from __future__ import annotations

from dataclasses import dataclass

from aletheia.anchors.anchor import Place
from aletheia.model import Pointer, Reason


@dataclass(frozen=True)
class QuoteGone(Reason):
    place: Place

    def worded(self) -> str:
        return f"the code quoted from {self.place.worded()} is gone"


@dataclass(frozen=True)
class QuoteChanged(Reason):
    old: Place
    new: Place

    def worded(self) -> str:
        changed = f"the code quoted from {self.old.worded()} has changed"
        return changed if self.old == self.new else f"{changed}, and is now in {self.new.worded()}"


@dataclass(frozen=True)
class NewGuard(Reason):
    at: Pointer

    def worded(self) -> str:
        return f"a new or changed condition at {self.at} decides whether the quoted code runs"


class LostCondition(Reason):
    def worded(self) -> str:
        return "the quoted code is no longer inside the condition, loop or list that held it"


@dataclass(frozen=True)
class OtherArguments(Reason):
    helper: Place

    def worded(self) -> str:
        return f"the quoted code is now in {self.helper.worded()}, which may get other values"


@dataclass(frozen=True)
class Redeclared(Reason):
    name: str
    at: Pointer

    def worded(self) -> str:
        return f"{self.name} is now declared again at {self.at}, after the quoted code"


@dataclass(frozen=True)
class OtherVariable(Reason):
    old: str
    new: str

    def worded(self) -> str:
        return f"the quoted code has `{self.new}` where it had `{self.old}`"


@dataclass(frozen=True)
class LostName(Reason):
    name: str

    def worded(self) -> str:
        return f"the claim names `{self.name}`, which the quoted code no longer has"


class Reordered(Reason):
    def worded(self) -> str:
        return "the quoted statements now come in another order"


@dataclass(frozen=True)
class LeftNamedPlace(Reason):
    name: str
    new: Place

    def worded(self) -> str:
        return f"the claim names {self.name}, but the quoted code is now in {self.new.worded()}"


@dataclass(frozen=True)
class MayBeAnother(Reason):
    old: Place
    new: Place

    def worded(self) -> str:
        return (
            f"the quoted code has left {self.old.worded()}, and the same code in "
            f"{self.new.worded()} may be unrelated"
        )
