"""What an import gives back."""

from __future__ import annotations

from dataclasses import dataclass, field

from aletheia.model import FACT, Memory, Verdict

NEW, KNOWN, REFUSED = "new", "known", "refused"


@dataclass(frozen=True)
class ImportedStatement:
    """A statement of an instruction file, and what became of it."""

    file: str
    line: int
    action: str  # new, known or refused
    id: str = ""  # of its memory; a refused statement has none
    verdict: Verdict | None = None  # of a new one
    reason: str = ""  # why it was refused

    @property
    def needs_citing(self) -> bool:
        """Whether it is a new fact that has no evidence yet."""
        return self.verdict is not None and self.verdict.memory.kind == FACT


@dataclass(frozen=True)
class Import:
    """What was saved or, in a preview, would be."""

    statements: list[ImportedStatement]
    files: int
    applied: bool
    notes: list[str] = field(default_factory=list)  # what could not be read
    outdated: list[Memory] = field(default_factory=list)  # imported earlier, and no longer said

    def with_action(self, action: str) -> list[ImportedStatement]:
        return [statement for statement in self.statements if statement.action == action]
