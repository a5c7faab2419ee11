"""Which memories a question or a file concerns, by a full-text index. No anchor is checked here."""

from __future__ import annotations

from binascii import crc32
from math import log

from aletheia.anchors.spec import parse_valid
from aletheia.files.fulltext import FullText
from aletheia.memory.store import Store
from aletheia.model import ACTIVE, Memory
from aletheia.words import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_COLUMNS = {"claim": 1.0, "names": 0.8, "tags": 1.0, "body": 0.3, "keys": 0.0}
_MOST_QUERY_TERMS = 64
_MOST_CANDIDATES = 60
_SHARE_OF_BEST = 0.4
_SHARE_OF_QUESTION = 0.3


def key(kind: str, text: str = "") -> str:
    """An index term for a fact about a memory; no word of a question can equal it."""
    return f"§{kind}{crc32(text.encode('utf-8', 'surrogatepass')):x}"


class Search:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._index = FullText(store.view, "memories", list(_COLUMNS))
        self._synced_with: object = None

    def refresh(self) -> None:
        self._store.view.cache.retrying(self._sync)

    def with_keys(self, keys: Iterable[str]) -> list[Memory]:
        """The active memories that have any of these keys: a path, a name, a kind or `error`."""
        wanted = list(keys)

        def look_up() -> list[tuple[str, float]]:
            self._sync()
            return self._index.search(wanted, list(_COLUMNS.values()))

        return [self._store.load(file) for file, _ in self._store.view.cache.retrying(look_up)]

    def matching(self, query: str, *, exhaustive: bool = False) -> list[tuple[Memory, float]]:
        """The memories that answer `query`, with their scores, best first."""
        return self._store.view.cache.retrying(lambda: self._matching(query, exhaustive))

    def _matching(self, query: str, exhaustive: bool) -> list[tuple[Memory, float]]:
        self._sync()
        asked = list(dict.fromkeys(terms(query)))[:_MOST_QUERY_TERMS]
        total = len(self._store.versions())
        counts = {term: self._index.count(term) for term in asked}
        weight = {term: log(2 + total / max(1, count)) for term, count in counts.items()}
        known = [term for term in asked if counts[term]]
        limit = -1 if exhaustive else _MOST_CANDIDATES
        found = []
        for file, _ in self._index.search(known, list(_COLUMNS.values()), limit):
            memory = self._store.load(file)
            held = set(" ".join(_texts(memory)).split())
            shared = [term for term in known if term in held]
            score = sum(weight[term] for term in shared)
            is_wordy = len(asked) == len(shared) or any(not term.isdigit() for term in shared)
            if is_wordy and (len(shared) > 2 or score >= _SHARE_OF_QUESTION * sum(weight.values())):
                found.append((memory, score))
        best = max((score for _, score in found), default=0)
        return sorted(
            ((memory, score) for memory, score in found if score >= _SHARE_OF_BEST * best),
            key=lambda pair: -pair[1],
        )

    def _sync(self) -> None:
        if self._synced_with is not self._store.view.cache.db:
            self._index.sync(self._store.versions(), self._describe)
            self._synced_with = self._store.view.cache.db

    def _describe(self, files: list[str]) -> Iterator[tuple[str, list[str] | None]]:
        for file in files:
            memory = self._store.load(file)
            yield file, _texts(memory) if memory.status == ACTIVE else None


def _texts(memory: Memory) -> list[str]:
    anchors = parse_valid(memory.anchors)
    names = dict.fromkeys(anchor.name for anchor in anchors)
    paths = dict.fromkeys(anchor.path for anchor in anchors)
    keys = [key("path", path) for path in paths]
    keys += [key("name", anchor.name) for anchor in anchors if anchor.kind == "symbol"]
    keys += [key("absent") for anchor in anchors if anchor.kind == "absent"]
    keys += [key("error")] if memory.error else []
    prose = (memory.claim, " ".join([*names, *paths]), " ".join(memory.tags), memory.body)
    return [*(" ".join(terms(text)) for text in prose), " ".join(keys)]
