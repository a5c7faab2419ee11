"""The terms of every source file, kept up to date."""

from __future__ import annotations

from aletheia.codemap import sources
from aletheia.errors import Unreadable
from aletheia.files.fulltext import FullText
from aletheia.symbols.index import MAX_PARSED_BYTES, Symbols
from aletheia.symbols.languages import language_of
from aletheia.text import is_binary
from aletheia.words import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Progress = Callable[[int, int], None]


class Index:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._view = symbols.view
        self.text = FullText(symbols.view, "code", ("place", "names", "text"))

    def sync(self, progress: Progress | None) -> None:
        tree = self._view.tree
        found = ((path, tree.version(path)) for path in sources.listed(tree.files()))
        versions = {path: version for path, version in found if version is not None}
        self.text.sync(versions, self._describe)

    def _describe(self, paths: list[str]) -> Iterator[tuple[str, list[str] | None]]:
        from aletheia.codemap.describe import is_generated
        from aletheia.symbols.pool import ParseFailure, run_many

        passed = []

        def jobs() -> Iterator[tuple[str, str, bytes]]:
            for path in paths:
                try:
                    source = self._view.source(path)
                except Unreadable:
                    continue
                if len(source) > MAX_PARSED_BYTES or is_binary(source) or is_generated(source):
                    passed.append(path)
                else:
                    language = language_of(path)
                    yield path, language.name if language else "", source

        task = "aletheia.codemap.describe.describe"
        for path, result in run_many(task, jobs(), len(paths), self._view.deadline):
            if isinstance(result, ParseFailure):
                passed.append(path)
            else:
                self._view.cache.put(self._symbols.outline_key(path), result["outline"])
                yield path, [" ".join(it) for it in (terms(path), result["names"], result["text"])]
        for path in passed:
            yield path, None
