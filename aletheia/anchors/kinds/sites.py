"""`sites:GLOB::REGEX` keeps every place in the code that matches. Any more or fewer is a doubt.

As in a rule's baseline, a place is known by the words of its expression and not by its line. It is
also known by the declaration around it, so that "only `finalize` does this" notices a move.
"""

from binascii import crc32
from dataclasses import dataclass, replace
from typing import Self

from aletheia.anchors import baseline, matches
from aletheia.anchors.anchor import Anchor, Broken, CheckResult, Evidence, Relocator
from aletheia.anchors.kinds.absent import Absent
from aletheia.anchors.places import name_at
from aletheia.code.declaration import leaf_of
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError, BeyondLimits
from aletheia.model import Pointer, Violation
from aletheia.repo import globs
from aletheia.text.display import listed, plural

_MOST_PLACES = 200


@dataclass(frozen=True)
class Sites(Absent):
    """Below its first line it has a count, and then a line `MARK PATH: CODE` for each place."""

    places: tuple[Violation, ...] = ()

    kind = "sites"
    form = "sites:GLOB::REGEX"
    is_ban = False
    is_self_locating = True
    reseal_accepts_change = True

    @classmethod
    def parse(cls, text: str, root: str | None) -> Self:
        heading, *lines = text.split("\n")
        places = []
        for line in lines[1:]:
            mark, _, rest = line.partition(" ")
            path, _, code = rest.partition(": ")
            places.append(Violation(path.removesuffix(":"), mark=mark, code=code))
        anchor = super().parse(heading, root)
        return anchor._keeping(places) if lines else anchor

    def __str__(self) -> str:
        if not self.seal:
            return self.heading
        lines = [f"{place.mark} {place.path}: {place.code}".rstrip() for place in self.places]
        return "\n".join([self.heading, plural(len(lines), "place"), *lines])

    @property
    def heading(self) -> str:
        return f"{self.kind}:{self.path}::{self.pattern}"

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, *dict.fromkeys(place.path for place in self.places))

    def check(self, evidence: Evidence) -> CheckResult:
        self.require_seal(evidence.memory)
        today = self._today(evidence.symbols)
        pointers = [Pointer(place.path, place.start, place.end) for place in today]
        added, lost = self._differences(evidence, today)
        if not (added or lost):
            return CheckResult(pointers)
        lines = []
        for place in {str(each): each for each in added}.values():  # a line may match twice
            lines += [f"@@ {place}", f"+ {_without_private(evidence.symbols, [place])[0].code}"]
        for place in {(each.path, each.code): each for each in lost}.values():
            lines += [f"@@ {place.path}", f"- {place.code}"]
        news = [f"is new at {listed(list(map(str, added)))}"] if added else []
        news += [f"has lost a place in {listed(list(map(str, lost)))}"] if lost else []
        return CheckResult(pointers, (f"`{self.pattern}` {' and '.join(news)}",), tuple(lines))

    def as_meant(self, symbols: Symbols) -> Self:
        return replace(super().as_meant(symbols), seal="", places=())

    def sealed(self, symbols: Symbols) -> Self:
        today = self._today(symbols)
        if len(today) > _MOST_PLACES:
            raise AletheiaError(
                f"{self.heading} has {len(today):,} places, and at most {_MOST_PLACES} can be "
                "kept; narrow the glob or the pattern"
            )
        places = [replace(place, start=0, end=0) for place in _without_private(symbols, today)]
        return self._keeping(sorted(places, key=lambda each: (each.path, each.mark, each.code)))

    def suspects(self, symbols: Symbols) -> list[Pointer]:
        return []  # its pointers have them all

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        return super().relocated(relocator)[:1]

    def _keeping(self, places: list[Violation]) -> Self:
        seal = crc32(" ".join(place.mark for place in places).encode("utf-8", "replace"))
        return replace(self, places=tuple(places), seal=f"{seal:08x}")

    def _today(self, symbols: Symbols) -> list[Violation]:
        paths = globs.files_fitting(symbols.view, self.path)
        if not paths:
            raise Broken(f"no file fits {self.path}")
        return [
            Violation(path, line, line, mark, code)
            for path in matches.files_matching(symbols.view, paths, self.pattern)
            for line, mark, code in _in_code(symbols, path, self.pattern)
        ]

    def _differences(self, evidence: Evidence, today: list[Violation]) -> baseline.Unpaired:
        """Return the places that were added, and those that were lost."""
        # Of several with one mark, the last are paired first: those whose line is still there.
        lines = {place.code for place in today}
        kept = sorted(self.places, key=lambda place: place.code in lines)
        added, left = baseline.unpaired(today, kept)
        renamed = [each for each in left if evidence.view.tree.kind(each.path) is None]
        stayed = [each for each in left if each not in renamed]
        added, left = baseline.unpaired(added, renamed, in_any_file=True)
        return added, stayed + left


def _in_code(symbols: Symbols, path: str, pattern: str) -> list[baseline.Row]:
    """Return the matches outside comments."""
    view, language = symbols.view, language_of(path)

    def holder_at(at: int) -> bytes:
        return leaf_of(name_at(symbols, path, at)).encode("utf-8", "replace")

    def scan() -> list[baseline.Row]:
        return baseline.matches_in(view, path, symbols.code(path), pattern, holder_at)

    try:
        return view.fact(path, f"sites:{language and language.name}:{pattern}", scan)
    except BeyondLimits:  # it cannot be parsed, so its comments count too
        return baseline.matches_in(view, path, view.source(path), pattern, lambda at: b"")


def _without_private(symbols: Symbols, places: list[Violation]) -> list[Violation]:
    private = symbols.view.private_paths(place.path for place in places)
    return [replace(place, code="…") if place.path in private else place for place in places]
