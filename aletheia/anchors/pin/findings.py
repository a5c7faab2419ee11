"""What the code has to say to one word of a claim."""

from __future__ import annotations

from aletheia.anchors.pin.code import Code
from aletheia.anchors.spec import Anchor
from aletheia.record import Record


class Pin(Record):
    anchor: Anchor
    shown: str  # the code that it holds, for the note


class Finding(Record):
    pins: tuple[Pin, ...] = ()
    instead: str = ""  # with no pins: what the code has in the word's place, if anything


def pins(code: Code, pattern: str | None, shown: str) -> tuple[Pin, ...]:
    return (Pin(Anchor("within", code.path, code.name, pattern), shown),) if pattern else ()
