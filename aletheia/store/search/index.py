"""Which memories a question or a file concerns, by a full-text index. No anchor is checked here."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from math import inf, log
from typing import NamedTuple, TypeVar

from aletheia.errors import OutOfTime, Unreadable
from aletheia.model import ACTIVE, UNPROVABLE, Memory
from aletheia.repo.fulltext import Described, FullText
from aletheia.repo.tree import Tree
from aletheia.store.reader import Store
from aletheia.store.search.keys import key
from aletheia.store.search.query import read_query
from aletheia.store.search.relevance import Groups, Scorer
from aletheia.text.decoding import with_ascii_intact
from aletheia.text.terms import terms

T = TypeVar("T")

# `index_entry` fills these. Each is best at its highest.
_SORT_COLUMNS = ("weight", "anchored", "confidence", "date")
_BY_TRUST = "anchored DESC, confidence DESC, date DESC, path"
_BY_WEIGHT = f"weight DESC, {_BY_TRUST}"
_USUAL_WEIGHT = 1.8e6  # of a claim of the usual length and confidence
_NO_LIMIT = -1
_FEW_MEMORIES = 50
_MOST_TERMS = 20
Scored = tuple[str, float]  # a file, and a score that compares only within one ranking


class WordMatches(NamedTuple):
    """All that a query's words say about a store, for a model to add to."""

    field: set[str]  # every memory that may answer
    scores: dict[str, float]  # of those that match, best first
    beyond_dispute: set[str]  # the matches that no model should overrule
    with_cues: set[str]
    has_unknown_identifier: bool  # the query has a name that no memory has


class MemoryIndex:
    """The index of a store's active memories, brought up to date before it is read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache = store.view.cache
        self._index = FullText(store.view, "memories", _SORT_COLUMNS)
        self._synced_with: object = None
        self._ids_by_term: dict[str, set[str]] = {}

    def refresh(self) -> None:
        """Bring the index up to date now, so that a later search need not."""
        self._cache.retrying(self._sync)

    def refresh_in_haste(self, topic: str) -> bool:
        """Do as `refresh` for half of the time that is left, and tell whether that was enough.

        If not, as in a fresh clone, searches go by the memories that seemed nearest to the topic.
        """
        try:
            self._cache.retrying(lambda: self._sync(urgent_topic=topic))
        except OutOfTime:
            self._synced_with = self._cache.db
            return False
        return True

    def with_keys(self, keys: Iterable[str]) -> list[Memory]:
        """Return the active memories that have any of these keys, in the order of their files."""
        expression = " OR ".join(f'"{term}"' for term in keys)
        if not expression:
            return []
        rows = self._reading(lambda: self._rows(self._matching(expression), "path", _NO_LIMIT))
        return [self._store.load(file) for file, _ in rows]

    def best(
        self, query: str, count: int, *, tag: str | None = None, files: set[str] | None = None
    ) -> tuple[list[Scored], int]:
        """Return the `count` best answers to `query`, and how many answer it at all.

        Every memory answers a blank query. `tag` and `files` narrow the field beforehand.
        """

        def look_up() -> tuple[list[Scored], int]:
            among = self._among(tag, files)
            if query.strip():
                groups = self._scorer(query).groups(among)
                return self._ranked(groups, count), sum(len(ids) for _, ids in groups)
            if among is None:
                among = self._ids_with(key("readable"))
            return [(file, 1) for file, _ in self._rows(among, _BY_TRUST, count)], len(among)

        return self._reading(look_up)

    def closest(
        self, query: str, count: int, *, tag: str | None = None, files: set[str] | None = None
    ) -> list[Scored]:
        """Return the `count` memories that share most with `query`, however little that is."""
        return self._reading(
            lambda: self._ranked(self._scorer(query).overlaps(self._among(tag, files)), count)
        )

    def word_matches(
        self, query: str, *, tag: str | None = None, files: set[str] | None = None
    ) -> WordMatches:
        """Return every match for `query`, with what a model must know in order to add its own."""

        def look_up() -> WordMatches:
            among = self._among(tag, files)
            scorer = self._scorer(query)
            groups = scorer.groups(among)
            matching = {row for _, ids in groups for row in ids}
            return WordMatches(
                field=self._files_of(self._ids_with(key("readable")) if among is None else among),
                scores=dict(self._ranked(groups, len(matching))),
                beyond_dispute=self._files_of(scorer.beyond_dispute(matching)),
                with_cues=self._files_of(self._ids_with(key("cues"))),
                has_unknown_identifier=scorer.has_unknown_identifier(),
            )

        return self._reading(look_up)

    def _reading(self, look_up: Callable[[], T]) -> T:
        def on_a_current_index() -> T:
            self._sync()
            self._ids_by_term.clear()
            with self._cache.db as db:
                db.execute("BEGIN")  # so that no other process renumbers the rows meanwhile
                return look_up()

        return self._cache.retrying(on_a_current_index)

    def _scorer(self, text: str) -> Scorer:
        return Scorer(read_query(text), self._ids_with, max(1, len(self._store.versions())))

    def _ranked(self, groups: Groups, count: int) -> list[Scored]:
        ranked = []
        for score, ids in groups:
            for file, (weight, anchored, confidence, date) in self._rows(ids, _BY_WEIGHT, count):
                weighted = score * weight / _USUAL_WEIGHT
                ranked.append((-weighted, -anchored, -confidence, -date, file))
        return [(file, -negated) for negated, *_, file in sorted(ranked)[:count]]

    def _files_of(self, ids: Collection[str]) -> set[str]:
        query = f"SELECT path FROM memories_files WHERE id IN ({','.join(ids)})"
        paths = b"\0".join(row[0] for row in self._cache.db.execute(query))
        return set(os.fsdecode(paths).split("\0")) - {""}  # decoding them one by one is slow

    def _among(self, tag: str | None, files: set[str] | None) -> set[str] | None:
        """Return the ids of the memories with this tag and in these files, or None for all."""
        tagged = self._ids_with(key("tag", tag.strip().casefold())) if tag else None
        if files is None:
            return tagged
        query, db = "SELECT id FROM memories_files WHERE path = ?", self._cache.db
        ids = {str(row[0]) for file in files for row in db.execute(query, (os.fsencode(file),))}
        return ids if tagged is None else ids & tagged

    def _rows(self, ids: Collection[str], order: str, count: int) -> list[tuple[str, list[int]]]:
        """Return the file and the sort columns of the first `count` of these memories."""
        query = (
            f"SELECT path, {', '.join(_SORT_COLUMNS)} FROM memories_files"
            f" WHERE id IN ({','.join(ids)}) ORDER BY {order} LIMIT ?"
        )
        rows = self._cache.db.execute(query, (count,))
        return [(os.fsdecode(path), sort_values) for path, *sort_values in rows]

    def _ids_with(self, term: str) -> set[str]:
        if term not in self._ids_by_term:
            self._ids_by_term[term] = self._matching(f'"{term}"')
        return self._ids_by_term[term]

    def _matching(self, expression: str) -> set[str]:
        """Return the ids of the rows that match an FTS5 expression.

        They are left as text, because a row or an integer for each costs more than the search.
        """
        query = "SELECT group_concat(rowid) FROM memories WHERE memories MATCH ?"
        [ids] = self._cache.db.execute(query, (expression,)).fetchone()
        return set(ids.split(",")) if ids else set()

    def _sync(self, urgent_topic: str | None = None) -> None:
        if self._synced_with is not self._cache.db:
            versions = self._store.unretired_versions()
            self._index.sync(versions, lambda files: self._describe(files, urgent_topic))
            self._synced_with = self._cache.db

    def _describe(self, files: list[str], urgent_topic: str | None) -> Iterator[Described]:
        from aletheia.store.search.entry import index_entry  # only for a new memory

        view, kept_free = self._store.view, -inf
        if urgent_topic is not None and len(files) > _FEW_MEMORIES:
            files = _likeliest_first(view.tree, files, urgent_topic)
            kept_free = view.deadline.remaining / 2
        for file in files:
            if view.deadline.remaining < kept_free:
                raise OutOfTime("there was no time to index every memory")
            memory = self._store.load(file)
            is_served = memory.status == ACTIVE and memory.judged != UNPROVABLE
            yield file, index_entry(memory) if is_served else None


def _likeliest_first(tree: Tree, files: list[str], topic: str) -> list[str]:
    """Put rules first, then the files whose raw text has most of the topic's rarer words."""
    texts = dict.fromkeys(files, b"")
    for file in files:
        with suppress(Unreadable):
            texts[file] = with_ascii_intact(tree.read(file)).lower()
    scores = {file: inf if b"\nscope" in text else 0 for file, text in texts.items()}
    for term in list(dict.fromkeys(terms(topic)))[:_MOST_TERMS]:
        # A stem may end in a letter that its word lacks, as `retri` does.
        root = term.removesuffix("i").encode("utf-8", "replace")
        having = [file for file, text in texts.items() if root in text]
        for file in having:
            scores[file] += log(len(files) / len(having))
    return sorted(files, key=scores.__getitem__, reverse=True)
