"""The terms of every source file, kept up to date."""

from __future__ import annotations

from aletheia.codemap import sources
from aletheia.codemap.entries import FAILED, FILE, MARK, Uses
from aletheia.errors import Unreadable
from aletheia.files.fulltext import FullText
from aletheia.record import Record
from aletheia.symbols.index import Symbols

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    Progress = Callable[[int, int], None]


class Found(Record):
    """What the index knows of the project's files, and of some terms."""

    roles: dict[str, str]
    endings: dict[str, str]
    lengths: dict[str, int]
    uses: dict[str, Uses]
    skipped: list[str]  # why each source file that could not be read is missing


class Index:
    def __init__(self, symbols: Symbols, progress: Progress | None = None) -> None:
        self._symbols = symbols
        self._progress = progress
        self._text = FullText(symbols.view, "code", ["entry"])
        self._postponed: dict[str, str] = {}

    def refresh(self) -> bool:
        """Bring the index up to date if it was ever begun, and say whether it was."""

        def work() -> bool:
            if begun := self._text.exists():
                self._sync()
            return begun

        return self._symbols.view.cache.retrying(work)

    def look_up(self, terms: Sequence[str]) -> Found:
        return self._symbols.view.cache.retrying(lambda: self._look_up(terms))

    def _look_up(self, terms: Sequence[str]) -> Found:
        current = self._sync()
        entries = self._text.starting_with([FILE, FAILED, *(term + MARK for term in terms)])
        roles, endings, lengths = {}, {}, {}
        for facts, paths in entries[FILE]:
            role, ending, length = facts.split(MARK)
            for path in current.intersection(paths):
                roles[path], endings[path], lengths[path] = role, ending, int(length)
        failed = [path for _, paths in entries[FAILED] for path in paths]
        skipped = sorted([*self._postponed.values(), *self._causes(failed)])
        uses = {term: Uses(entries[term + MARK]) for term in terms}
        return Found(roles, endings, lengths, uses, skipped)

    def _sync(self) -> set[str]:
        """Returns the paths whose entries are now right."""
        tree = self._symbols.view.tree
        found = ((path, tree.version(path)) for path in sources.listed_in(tree))
        # A version of 0 is a file just written, or else one outside a sparse checkout.
        versions = {path: it for path, it in found if it or (it == 0 and self._is_there(path))}
        self._postponed = {}
        self._text.sync(versions, self._describe)
        return versions.keys() - self._postponed.keys()

    def _is_there(self, path: str) -> bool:
        try:
            return self._symbols.view.tree.kind(path) is not None
        except Unreadable:
            return False

    def _describe(self, paths: list[str]) -> Iterator[tuple[str, list[str] | None]]:
        from aletheia.codemap.indexing import Batch

        for path, entry in Batch(self._symbols, self._postponed, self._progress).entries(paths):
            yield path, [entry] if entry else None

    def _causes(self, failed: Iterable[str]) -> Iterator[str]:
        for path in failed:
            try:
                self._symbols.outline(path)
            except Unreadable as error:
                yield str(error)
