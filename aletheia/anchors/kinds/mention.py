"""`mention:PATH::NAME` notes a declaration that the claim names. Its loss is only a doubt."""

from dataclasses import dataclass, replace
from typing import Self

from aletheia.anchors.anchor import Anchor, Changes, CheckResult, Evidence
from aletheia.code import names
from aletheia.code.declaration import leaf_of
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import BeyondLimits, Missing
from aletheia.model import EXISTENCE
from aletheia.text.display import shorten

_LONGEST_LINE = 100


@dataclass(frozen=True)
class Mention(Anchor):
    """The name is spelled as the claim has it, and so may be short."""

    declaration: str = ""  # its first line, to show once it is gone

    kind = "mention"
    form = "mention:PATH::NAME"
    basis = EXISTENCE
    is_self_locating = True
    is_kept_in_repair = True

    @classmethod
    def parse(cls, text: str, root: str | None) -> Self:
        heading, _, declaration = text.strip().partition("\n")
        return replace(super().parse(heading, root), declaration=declaration)

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.declaration}".rstrip()

    def check(self, evidence: Evidence) -> CheckResult:
        if self._home(evidence):
            return CheckResult([])
        doubt = f"the claim names {self.name}, which is no longer declared"
        return CheckResult([], (doubt,), (f"@@ {self.path}", f"- {self.declaration or self.name}"))

    def sealed(self, symbols: Symbols) -> Self:
        if self.declaration:
            return self
        meant = names.meanings(symbols.names(self.path), self.name)
        lines = symbols.view.lines(self.path)
        for each in symbols.declared(self.path, meant[0] if meant else self.name):
            for line in lines[each.start - 1 : each.end]:
                if leaf_of(self.name) in line:
                    return replace(self, declaration=shorten(line.strip(), _LONGEST_LINE))
        return self

    def renewed(self, evidence: Evidence) -> list[Anchor]:
        home = self._home(evidence)
        return [replace(self, path=home)] if home else []

    def is_affected(self, changes: Changes) -> bool:
        return changes.touch_words(self.name) and not self._is_in(changes.symbols, self.path)

    def _home(self, evidence: Evidence) -> str | None:
        """Return a file that declares the name: its own, or else any to which it can have moved."""
        symbols, language = evidence.symbols, language_of(self.path)
        if self._is_in(symbols, self.path):
            return self.path
        if language is None or not language.is_code or not evidence.may_search:
            return None
        others = symbols.files_mentioning(self.name, language.family, self.path)
        return next((path for path in others if self._is_in(symbols, path)), None)

    def _is_in(self, symbols: Symbols, path: str) -> bool:
        try:
            return bool(names.meanings(symbols.names(path), self.name))
        except (Missing, BeyondLimits):
            return False
