"""Fitting a map into its budget: each file gets a line before any gets a second declaration."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from aletheia.code.declaration import Declaration, file_line
from aletheia.codemap import MAP_BUDGET
from aletheia.text.display import count_tokens, defused

_LONGEST_NAME = 100
_MOST_DECLARATIONS = (8, 6, 6, 5, 5, 4)  # by the file's rank; the last goes for the rest
_MOST_GENEROUS = 4  # a larger budget multiplies those, up to this


@dataclass(frozen=True)
class MappedFile:
    """A file on the map, with the declarations that are shown for it."""

    path: str
    declarations: Sequence[Declaration]


def build_line(paths: Sequence[str], budget: int) -> tuple[list[str], str]:
    """Return as many of the build files as fit the budget, and their line."""
    for count in range(len(paths), 0, -1):
        line = defused(f"build and CI: {', '.join(paths[:count])}") + "\n"
        if count_tokens(line) <= budget:
            return list(paths[:count]), line
    return [], ""


def file_lines(
    files: Mapping[str, Iterable[Declaration]], budget: int
) -> tuple[list[MappedFile], str]:
    """Return as many files and declarations as fit, both in the order given, and their lines."""
    page = _Page(budget)
    waiting: dict[str, list[Declaration]] = {}
    for rank, (path, declarations) in enumerate(files.items()):
        candidates = _candidates(declarations, rank, budget)
        fits = page.try_showing(path, candidates[:1])
        if not fits and rank == 0:  # the best file is worth naming even by itself
            fits = page.try_showing(path, [])
        if not fits:
            break
        waiting[path] = candidates
    while waiting:
        for path, candidates in list(waiting.items()):
            count = len(page.shown[path]) + 1
            if count > len(candidates) or not page.try_showing(path, candidates[:count]):
                del waiting[path]
    mapped = [MappedFile(path, declarations) for path, declarations in page.shown.items()]
    return mapped, "".join(page.lines.values())


class _Page:
    """The lines so far, and the tokens that are left."""

    def __init__(self, budget: int) -> None:
        self.shown: dict[str, list[Declaration]] = {}
        self.lines: dict[str, str] = {}
        self._tokens_left = budget

    def try_showing(self, path: str, declarations: list[Declaration]) -> bool:
        """Add or replace a file's line if the budget allows, and return whether it did."""
        line = file_line(path, declarations) + "\n"
        extra_tokens = count_tokens(line) - count_tokens(self.lines.get(path, ""))
        if extra_tokens > self._tokens_left:
            return False
        self._tokens_left -= extra_tokens
        self.shown[path] = declarations
        self.lines[path] = line
        return True


def _candidates(declarations: Iterable[Declaration], rank: int, budget: int) -> list[Declaration]:
    """Return the declarations that a file of this rank shows if there is room."""
    generosity = min(max(1, budget // MAP_BUDGET), _MOST_GENEROUS)
    most = _MOST_DECLARATIONS[min(rank, len(_MOST_DECLARATIONS) - 1)] * generosity
    usable = filter(lambda declaration: len(declaration.name) <= _LONGEST_NAME, declarations)
    return list(islice(usable, most))
