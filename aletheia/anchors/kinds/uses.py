"""`uses:` follows a quote, and keeps what that depends on. A change there is only a doubt."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from aletheia.anchors.anchor import Anchor, Changes, CheckResult, Evidence
from aletheia.anchors.quote.likeness import words_of
from aletheia.anchors.quote.quoted import Quoted
from aletheia.anchors.quote.runs import Statements
from aletheia.anchors.quote.search import status_of
from aletheia.anchors.quote.status import QuoteStatus
from aletheia.anchors.uses import dependency, finding
from aletheia.anchors.uses.comparison import Comparison
from aletheia.anchors.uses.dependency import FUNCTION, IMPORT, LOCAL, VALUE, Dependency
from aletheia.code.bindings import digest_of
from aletheia.code.declaration import leaf_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError, Unreadable
from aletheia.model import NO_BASIS, Memory
from aletheia.text.credentials import REDACTED

# Raise it when more is found than before: what an older anchor lacks is then not taken for new.
VERSION = 1
_INCOMPLETE = 0
_MOST_DEPENDENCIES = 60
_HEADING = re.compile(r"(.+)@([0-9a-f]{16}) v=(\d{1,4})(?: \w+=\S*)*")


@dataclass(frozen=True)
class Uses(Anchor):
    """The path and the seal are its quote's."""

    version: int = _INCOMPLETE
    dependencies: tuple[Dependency, ...] = ()

    kind = "uses"
    form = "uses:PATH@SEAL v=N, then what the quote uses; `remember --cite` writes it"
    basis = NO_BASIS
    is_self_locating = True
    is_derived = True
    is_kept_in_repair = True

    @classmethod
    def parse(cls, text: str, root: str | None) -> Self:
        heading, *lines = text.split("\n")
        with suppress(ValueError):
            if match := _HEADING.fullmatch(heading.rstrip()):
                read = dependency.read(lines)
                kept = [replace(d, path=d.path and cls.parse_path(d.path, root)) for d in read]
                path = cls.parse_path(match[1], root)
                return cls(path, seal=match[2], version=int(match[3]), dependencies=tuple(kept))
        raise AletheiaError(f"anchor {'uses:' + heading!r} is incomplete; it is {cls.form}")

    def __str__(self) -> str:
        heading = f"{self.kind}:{self.path}@{self.seal} v={self.version}"
        return "\n".join([heading, *dependency.written(self.dependencies)])

    @property
    def paths(self) -> tuple[str, ...]:
        others = (each.path for each in self.dependencies if each.path)
        return tuple(dict.fromkeys([self.path, *others]))

    def check(self, evidence: Evidence) -> CheckResult:
        try:
            comparisons = [self._comparison(evidence, each) for each in self._quotes(evidence)]
            differences = [each for one in comparisons if one for each in one.differences()]
        except Unreadable as error:
            doubt = f"what the quoted code uses is unknown: {error}"
            return CheckResult([], (doubt,), tuple(self._unexamined_lines(evidence.symbols)))
        hunks = dict.fromkeys(tuple(lines) for _, lines in differences)
        doubts = tuple(reason for reason, _ in differences)
        return CheckResult([], doubts, tuple(line for hunk in hunks for line in hunk))

    def _unexamined_lines(self, symbols: Symbols) -> Iterator[str]:
        """Yield the stored lines that a file's text has lost, or else the first as it was."""
        for each in self.dependencies:
            if not (each.path and each.text):
                continue
            try:
                text = symbols.view.source(each.path).decode(errors="replace")
                legible = (line for line in each.text if REDACTED not in line)
                lost = [line for line in legible if line.strip().rstrip("…") not in text]
            except AletheiaError:
                lost = []
            yield f"@@ {each.path}"
            yield from [f"- {line}" for line in lost] or [f"  {each.text[0]}"]

    def changed_conditions(self, evidence: Evidence, quote: Quoted) -> list[str]:
        """Return the conditions and loops around an intact quote, as they were and as they are."""
        with suppress(Unreadable):
            if quote in self._quotes(evidence) and (found := self._comparison(evidence, quote)):
                return found.changed_conditions()
        return []

    def as_meant(self, symbols: Symbols) -> Self:
        raise AletheiaError("`uses` is not written by hand; --cite PATH:LINE adds it to its quote")

    def renewed(self, evidence: Evidence) -> list[Anchor]:
        return []  # each quote is given a new one

    def is_affected(self, changes: Changes) -> bool:
        named = [each for each in self.dependencies if each.kind in (VALUE, FUNCTION, IMPORT)]
        names = {leaf_of(each.name) for each in named}
        names |= {leaf_of(each.target.partition("::")[2]) for each in named if each.target}
        may_be_there = any(map(changes.touch_words, names))
        return may_be_there and not all(self._is_at_home(changes.symbols, each) for each in named)

    def _is_at_home(self, symbols: Symbols, stored: Dependency) -> bool:
        """Tell whether its file still has it, so that no file but the stored ones can matter."""
        try:
            file = symbols.bindings(stored.path or self.path)
            if stored.kind == IMPORT:
                return any(each.digest == stored.digest for each in file.imports)
            text = " ".join(stored.text[:3])
            same = (each for each in file.near_text(stored.text) if each.digest == stored.digest)
            return any(leaf_of(each.name) in text for each in same)
        except Unreadable:
            return False

    def _quotes(self, evidence: Evidence) -> list[Quoted]:
        """Return the quote that it follows, or else those with its seal."""
        quotes = [a for a in evidence.anchors if isinstance(a, Quoted) and a.seal == self.seal]
        followed = {one for one, other in pairwise(evidence.anchors) if other == self}
        return [each for each in quotes if each in followed] or quotes[:1]

    def _comparison(self, evidence: Evidence, quote: Quoted) -> Comparison | None:
        if self.version != VERSION and not self.dependencies:
            return None
        try:
            status = status_of(evidence, quote)
        except AletheiaError:
            return None  # the quote says so itself
        symbols, lines = evidence.symbols, status.stretch
        wanted = {word for each in self.dependencies for word in words_of(leaf_of(each.name))}
        now, _ = finding.dependencies_of(symbols, lines, evidence.memory.claim, wanted)
        then = _with_todays_locals(symbols, quote, status, self.dependencies)
        counts_additions = self.version == VERSION
        return Comparison(symbols, quote, lines, then, now, status.is_intact, counts_additions)


def uses_of(symbols: Symbols, quote: Quoted, claim: str) -> Uses:
    """Return the anchor for what a quote depends on today."""
    blank = Uses(quote.path, seal=quote.seal)
    try:
        lines = status_of(Evidence(symbols, Memory("ID", "", claim), [quote]), quote).stretch
        found, settings = finding.dependencies_of(symbols, lines, claim)
        stored = finding.worth_storing(symbols, lines, claim, found)
    except Unreadable:
        return blank
    if any(each.path for each in stored):
        shared = sorted(set(settings) - symbols.view.private_paths(settings))
        stored += [Dependency(dependency.VIA, "", digest_of(), path) for path in shared]
    version = VERSION if len(stored) <= _MOST_DEPENDENCIES else _INCOMPLETE
    if version == _INCOMPLETE:  # the locals must not crowd out the others
        stored = sorted(stored, key=lambda each: each.kind == LOCAL)[:_MOST_DEPENDENCIES]
    # Those with no text come last, or they would be read as sharing the next one's.
    stored.sort(key=lambda each: (not each.text, each.kind != IMPORT))
    return replace(blank, version=version, dependencies=tuple(stored))


def _with_todays_locals(
    symbols: Symbols, quote: Quoted, status: QuoteStatus, stored: Sequence[Dependency]
) -> Sequence[Dependency]:
    """Return the stored dependencies under the names that the quote's locals have today."""
    if not (status.is_intact and quote.locals and stored):
        return stored
    lines = status.stretch

    def locals_today() -> list[str]:
        statements = Statements.of(symbols, lines.path)
        copies = statements.copies_of(quote)
        runs = (run for run in copies if statements.all[run.start].start == lines.start)
        return next((statements.locals(run) for run in runs), [])

    today = symbols.view.fact(lines.path, f"locals:{quote.seal}:{lines.start}", locals_today)
    renamed = dict(zip(quote.locals, today, strict=False))
    parts = [each.name.partition(".") for each in stored]
    names = [renamed.get(root, root) + dot + rest for root, dot, rest in parts]
    return [replace(each, name=name) for each, name in zip(stored, names, strict=True)]
