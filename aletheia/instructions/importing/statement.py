"""One thing that an instruction file says, with what it takes to understand it alone."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from aletheia.instructions.audit.sentences import Sentence
from aletheia.instructions.document import Document


@dataclass(frozen=True, eq=False)
class Statement:
    """A sentence, an item, a row, a command, or an entry of a drawn tree."""

    origin: Sentence  # the part of a passage that it was made from
    text: str
    context: tuple[str, ...] = ()  # headings and lead-ins, outermost first
    body: str = ""  # an example or a reason that goes with it

    @property
    def document(self) -> Document:
        return self.origin.document

    @property
    def lines(self) -> range:
        last = self.origin.line + self.origin.text.rstrip().count("\n")
        return range(self.origin.line, last + 1)

    @cached_property
    def claim(self) -> str:
        return f"{' > '.join(self.context)}: {self.text}" if self.context else self.text
