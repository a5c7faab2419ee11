"""Why a fact fails, or is in doubt."""

from __future__ import annotations

from dataclasses import dataclass

from aletheia.anchors.anchor import Place
from aletheia.model import Pointer, Reason


@dataclass(frozen=True)
class FactGone(Reason):
    place: Place
    spelling: str
    instead: str = ""  # today's code, in backticks

    def worded(self) -> str:
        gone = f"{self.place.worded()} no longer shows `{self.spelling}`"
        return f"{gone}; it now has {self.instead}" if self.instead else gone

    def as_refusal(self) -> str:
        missing = f"{self.place.worded()} does not show `{self.spelling}`"
        return f"{missing}; it has {self.instead}" if self.instead else missing


@dataclass(frozen=True)
class FactInHelper(Reason):
    spelling: str
    helper: Place

    def worded(self) -> str:
        return f"`{self.spelling}` is now out of sight, in the helper {self.helper.worded()}"


@dataclass(frozen=True)
class DenialBroken(Reason):
    place: Place
    spelling: str
    at: Pointer

    def worded(self) -> str:
        return f"`{self.spelling}` is not true of {self.place.worded()}: see {self.at}"


@dataclass(frozen=True)
class DeniedInHelper(Reason):
    spelling: str
    helper: Place

    def worded(self) -> str:
        return f"`{self.spelling}` is not true of its helper {self.helper.worded()}"


@dataclass(frozen=True)
class FactNeverRuns(Reason):
    spelling: str
    at: Pointer

    def worded(self) -> str:
        return f"`{self.spelling}` is in code that never runs, at {self.at}"
