"""The terms of every source file, kept up to date in a full-text index.

FTS5 gives only a finished BM25 score, and the ranking needs the counts behind it. So each term of
a file is indexed once with its count attached, as in `retri§12`, and found by its prefix.
A term of the path is indexed as `retri§name` or `retri§folder`.
"""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from aletheia.code import keywords, worker
from aletheia.code.declaration import Declaration
from aletheia.code.languages import language_of
from aletheia.code.notebook import code_cells, is_notebook
from aletheia.code.pool import ParseFailure, ParserCrash, run_many
from aletheia.code.symbols import MAX_PARSED_BYTES, Symbols
from aletheia.codemap import sources
from aletheia.errors import OutOfTime, Unreadable
from aletheia.repo.fulltext import Described, FullText
from aletheia.text.terms import terms

Progress = Callable[[int, int], None]  # given how many files are done, and of how many

_MARK = "§"  # the tokenizer keeps it inside a term, and no word contains it
_FILE = f"{_MARK}file{_MARK}"  # then its role, its extension and its length in terms
_FAILED = f"{_MARK}failed{_MARK}"
_IN_NAME, _IN_FOLDER = "name", "folder"  # in place of a count
_SLOW = "slow to index"  # a question to the cache
_SLOW_SECONDS = 0.5
_HURRY_SECONDS = 60
_LONGEST_WORD = 100
_WORD_BYTES = b"_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
# Several times quicker than a pattern. Beyond ASCII, `terms` finds the word ends itself.
_SEPARATORS = bytes(range(128)).translate(None, _WORD_BYTES)
_ONLY_WORDS = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))


class TermCounts:
    """How often one term occurs in each file's text, and which names and folders have it."""

    def __init__(self, entries: Iterable[tuple[str, list[str]]]) -> None:
        paths_by_count = dict(entries)
        self.file_name = set(paths_by_count.pop(_IN_NAME, ()))
        self.folder = set(paths_by_count.pop(_IN_FOLDER, ()))
        self.text: dict[str, int] = {}
        for count, paths in paths_by_count.items():
            self.text |= dict.fromkeys(paths, int(count))
        self.is_known = bool(self.text or self.file_name or self.folder)


@dataclass(frozen=True)
class IndexedFiles:
    """What the index knows of the project's files, by path, and of the terms asked for."""

    roles: dict[str, str]
    endings: dict[str, str]
    lengths: dict[str, int]
    counts: dict[str, TermCounts]  # by term
    skipped: list[str]  # why each source file that could not be read is missing


class SourceIndex:
    """The index of one tree's source files."""

    def __init__(self, symbols: Symbols, progress: Progress | None = None) -> None:
        self._symbols = symbols
        self._progress = progress
        self._full_text = FullText(symbols.view, "code")

    def build(self) -> None:
        self._symbols.view.cache.retrying(self._sync)

    def look_up(self, wanted: Sequence[str]) -> IndexedFiles:
        """Bring the index up to date, and return its files with the counts of these terms."""
        return self._symbols.view.cache.retrying(lambda: self._look_up(wanted))

    def _look_up(self, wanted: Sequence[str]) -> IndexedFiles:
        tree, db = self._symbols.view.tree, self._symbols.view.cache.db
        files: IndexedFiles | None
        read_from, files = tree.kept(_FILE) or (None, None)
        if files is None or read_from is not db:
            files = self._files()
            if not files.skipped:
                tree.keep(_FILE, (db, files))
        entries = self._full_text.starting_with(term + _MARK for term in wanted)
        return replace(files, counts={term: TermCounts(entries[term + _MARK]) for term in wanted})

    def _files(self) -> IndexedFiles:
        current, postponed = self._sync()
        entries = self._full_text.starting_with([_FILE, _FAILED])
        roles, endings, lengths = {}, {}, {}
        for facts, paths in entries[_FILE]:
            role, ending, length = facts.split(_MARK)
            size = int(length)
            for path in current.intersection(paths):
                roles[path], endings[path], lengths[path] = role, ending, size
        failed = [path for _, paths in entries[_FAILED] for path in paths]
        skipped = sorted([*postponed.values(), *self._causes(failed)])
        return IndexedFiles(roles, endings, lengths, {}, skipped)

    def _sync(self) -> tuple[set[str], dict[str, str]]:
        """Return the paths whose entries are now right, and why each of the others has none."""
        tree = self._symbols.view.tree
        versions = tree.versions(sources.source_files_in(tree))
        # A version of 0 is a file just written, or else one outside a sparse checkout.
        for path in [path for path, version in versions.items() if not version]:
            if not self._exists(path):
                del versions[path]
        indexer = _Indexer(self._symbols, self._progress)
        self._full_text.sync(versions, indexer.entries)
        return versions.keys() - indexer.postponed.keys(), indexer.postponed

    def _exists(self, path: str) -> bool:
        try:
            return self._symbols.view.tree.kind(path) is not None
        except Unreadable:
            return False

    def _causes(self, failed: Iterable[str]) -> Iterator[str]:
        for path in failed:
            try:
                self._symbols.outline(path)
            except Unreadable as error:
                yield str(error)


class _Indexer:
    """Reads the files that the index lacks, on all cores."""

    def __init__(self, symbols: Symbols, progress: Progress | None) -> None:
        self._symbols = symbols
        self._view = symbols.view
        self._progress = progress
        self.postponed: dict[str, str] = {}  # why each path has no entry now, but may get one
        self._unparsed: list[Described] = []  # these needed no worker
        self._under_way: dict[str, str] = {}  # the cache key of each outline, oldest first

    def entries(self, paths: list[str]) -> Iterator[Described]:
        """Yield each path with its entry, which is None for a file that is not source after all."""
        last_result = time.monotonic()
        results = run_many(describe_file, self._jobs(paths), len(paths), self._view.deadline)
        try:
            for done, (path, result) in enumerate(results):
                if entry := self._keep(path, result):
                    yield path, (entry, ())
                while self._unparsed:
                    yield self._unparsed.pop()
                if self._progress:
                    self._progress(done, len(paths))
                last_result = time.monotonic()
        except OutOfTime:
            # Otherwise a file that outlasts the deadline would be tried first every time.
            if self._under_way and time.monotonic() - last_result > _SLOW_SECONDS:
                oldest = next(iter(self._under_way))
                self._view.cache.put(self._view.key(oldest, _SLOW), True)
            yield from self._unparsed
            raise
        yield from self._unparsed
        if self._progress:
            self._progress(len(paths), len(paths))

    def _jobs(self, paths: list[str]) -> Iterator[tuple[str, str, bytes]]:
        for path in paths:
            self._view.deadline.check()
            surely_source = bool(sources.ending(path))  # else it may be any file at all
            try:
                key, source = self._symbols.outline_key(path), self._view.source(path)
            except Unreadable as error:
                if surely_source:
                    self.postponed[path] = str(error)
                continue
            if len(source) > MAX_PARSED_BYTES:
                self._unparsed.append((path, (_FAILED, ()) if surely_source else None))
            elif not sources.is_handwritten(
                path, source, is_declared_own=self._view.tree.is_declared_own(path)
            ):
                self._unparsed.append((path, None))
            elif self._is_too_slow(path):
                self.postponed[path] = f"{path} is slow to parse; `aletheia map` will index it"
            else:
                self._under_way[path] = key
                language = language_of(path)
                yield path, language.name if language else "", os.fsencode(path) + b"\0" + source

    def _is_too_slow(self, path: str) -> bool:
        in_a_hurry = self._view.deadline.remaining < _HURRY_SECONDS
        return in_a_hurry and bool(self._view.cache.get(self._view.key(path, _SLOW)))

    def _keep(self, path: str, result: Any) -> str | None:
        """Cache the outline, so that nothing is parsed twice, and return the entry."""
        key = self._under_way.pop(path)
        if not isinstance(result, ParseFailure):
            outline, entry = result
            self._view.cache.put(key, outline)
            return str(entry)
        if isinstance(result, ParserCrash):
            self._view.cache.put(key, {"failed": str(result)})
            return _FAILED
        self.postponed[path] = f"{path} was not parsed: {result}"
        return None


def describe_file(language: str, job: bytes) -> tuple[list[Declaration], str]:
    """Return a file's outline and its index entry.

    This runs in a worker process. `job` is the path, a NUL and the source.
    """
    path, _, source = job.partition(b"\0")
    outline = worker.outline(language, source) if language else keywords.outline(source)
    return outline, _entry(os.fsdecode(path), source)


def _entry(path: str, source: bytes) -> str:
    """Return all that the index keeps of one file, as terms with spaces between."""
    folder, _, file_name = path.rpartition("/")
    counts = _count_terms(code_cells(source) if is_notebook(source) else source)
    written = [f"{term}{_MARK}{_rounded(count)}" for term, count in counts.items()]
    for place, text in ((_IN_NAME, file_name.rsplit(".", 1)[0]), (_IN_FOLDER, folder)):
        written += [f"{term}{_MARK}{place}" for term in dict.fromkeys(terms(text))]
    length = _rounded(sum(counts.values()))
    facts = _MARK.join([sources.role(path), sources.ending(path), str(length)])
    return " ".join([_FILE + facts, *written])


def _count_terms(source: bytes) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word, times in Counter(source.translate(_ONLY_WORDS).split()).items():
        for term in _terms_of(word):
            counts[term] = counts.get(term, 0) + times
    return counts


@lru_cache(maxsize=200_000)
def _terms_of(word: bytes) -> list[str]:
    is_data = len(word) > _LONGEST_WORD and word.isascii()
    return [] if is_data else terms(word.decode())


@lru_cache(maxsize=1_024)
def _rounded(count: int) -> int:
    """Return the count cut to three binary digits, so that files share entries to read."""
    spare_bits = max(0, count.bit_length() - 3)
    return count >> spare_bits << spare_bits
