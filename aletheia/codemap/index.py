"""The terms of every source file, kept up to date in a full-text index.

FTS5 gives only a finished BM25 score, and the ranking needs the counts behind it. So each term of
a file is indexed once with its count attached, as in `retri§12`, and found by its prefix.
A term of the path is indexed as `retri§name` or `retri§folder`.
"""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from aletheia.code import keywords, worker
from aletheia.code.declaration import Declaration
from aletheia.code.languages import language_of
from aletheia.code.notebook import code_cells, is_notebook
from aletheia.code.pool import ParseFailure, ParserCrash, run_many
from aletheia.code.symbols import MAX_PARSED_BYTES, Symbols
from aletheia.codemap import sources
from aletheia.errors import OutOfTime, Unreadable
from aletheia.repo.fulltext import Described, FullText
from aletheia.repo.tree import by_name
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
_MOST_TERMS_KEPT = 40
_WORD_BYTES = b"_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
# Several times quicker than a pattern. Beyond ASCII, `terms` finds the word ends itself.
_SEPARATORS = bytes(range(128)).translate(None, _WORD_BYTES)
_ONLY_WORDS = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))


class TermMatches:
    """How much of each file's text is one term, and which names and folders have it."""

    def __init__(self, entries: Iterable[tuple[str, list[str]]], files: "IndexedFiles") -> None:
        paths_by_count, lengths = dict(entries), files.lengths
        self.file_name = set(paths_by_count.pop(_IN_NAME, ()))
        self.folder = set(paths_by_count.pop(_IN_FOLDER, ()))
        self.text: dict[str, float] = {}  # BM25's term frequency
        per_term = 1.5 / (1 + files.bulk.total() / max(1, len(lengths)))
        for written, paths in paths_by_count.items():
            count = int(written)
            for path in paths:
                self.text[path] = count / (count + 1 + per_term * lengths.get(path, 0))
        self.is_known = bool(self.text or self.file_name or self.folder)


class IndexedFiles(NamedTuple):
    """What the index knows of the project's files, by path, and of the terms asked for."""

    roles: dict[str, str]
    endings: dict[str, str]
    lengths: dict[str, int]
    bulk: Counter[str]  # the length of all the files with each ending
    by_name: dict[str, list[str]]
    matches: dict[str, TermMatches]  # by term, the latest last
    skipped: list[str]  # why each source file that could not be read is missing


def look_up(
    symbols: Symbols, wanted: Sequence[str], progress: Progress | None = None
) -> IndexedFiles:
    """Bring the index up to date, and return its files with the matches of these terms."""
    view, full_text = symbols.view, FullText(symbols.view, "code")

    def attempt() -> IndexedFiles:
        files: IndexedFiles | None
        read_from, files = view.tree.kept(_FILE) or (None, None)
        if files is None or read_from is not view.cache.db:
            files = _synced_files(symbols, full_text, progress)
            if not files.skipped:
                view.tree.keep(_FILE, (view.cache.db, files))
        # Common terms cost the most, and come again in one prompt after another.
        kept = files.matches
        for term in wanted:
            known = kept.pop(term, None)
            kept[term] = known or TermMatches(full_text.starting_with(term + _MARK), files)
        matches = {term: kept[term] for term in wanted}
        for term in list(kept)[:-_MOST_TERMS_KEPT]:
            del kept[term]
        return files._replace(matches=matches)

    return view.cache.retrying(attempt)


def _synced_files(symbols: Symbols, full_text: FullText, progress: Progress | None) -> IndexedFiles:
    tree = symbols.view.tree
    listed = tree.versions(sources.source_files_in(tree))
    # A version of 0 is a file just written, or else one outside a sparse checkout.
    versions = {path: version for path, version in listed.items() if version or tree.kind(path)}
    indexer = _Indexer(symbols, progress)
    full_text.sync(versions, indexer.entries)
    current = versions.keys() - indexer.postponed.keys()

    roles, endings, lengths = {}, {}, {}
    bulk: Counter[str] = Counter()
    for facts, paths in full_text.starting_with(_FILE):
        role, ending, length = facts.split(_MARK)
        for path in current.intersection(paths):
            roles[path], endings[path], lengths[path] = role, ending, int(length)
            bulk[ending] += int(length)
    skipped = list(indexer.postponed.values())
    for path in [path for _, paths in full_text.starting_with(_FAILED) for path in paths]:
        try:
            symbols.outline(path)
        except Unreadable as error:
            skipped.append(str(error))
    return IndexedFiles(roles, endings, lengths, bulk, by_name(roles), {}, sorted(skipped))


class _Indexer:
    """Reads the files that the index lacks, on all cores."""

    def __init__(self, symbols: Symbols, progress: Progress | None) -> None:
        self._symbols = symbols
        self._view = symbols.view
        self._progress = progress or (lambda _done, _total: None)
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
            is_own = self._view.tree.is_declared_own(path)
            in_a_hurry = self._view.deadline.remaining < _HURRY_SECONDS
            if len(source) > MAX_PARSED_BYTES:
                self._unparsed.append((path, (_FAILED, ()) if surely_source else None))
            elif not sources.is_handwritten(path, source, is_declared_own=is_own):
                self._unparsed.append((path, None))
            elif in_a_hurry and self._view.cache.get(self._view.key(path, _SLOW)):
                self.postponed[path] = f"{path} is slow to parse; `aletheia map` will index it"
            else:
                self._under_way[path] = key
                language = language_of(path)
                yield path, language.name if language else "", os.fsencode(path) + b"\0" + source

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
    code = code_cells(source) if is_notebook(source) else source
    counts: dict[str, int] = defaultdict(int)
    for word, times in Counter(code.translate(_ONLY_WORDS).split()).items():
        for term in _terms_of(word):
            counts[term] += times
    written = [f"{term}{_MARK}{_rounded(count)}" for term, count in counts.items()]
    for place, text in ((_IN_NAME, file_name.rsplit(".", 1)[0]), (_IN_FOLDER, folder)):
        written += [f"{term}{_MARK}{place}" for term in dict.fromkeys(terms(text))]
    length = _rounded(sum(counts.values()))
    facts = _MARK.join([sources.role(path), sources.ending(path), str(length)])
    return " ".join([_FILE + facts, *written])


@lru_cache(maxsize=200_000)
def _terms_of(word: bytes) -> list[str]:
    is_data = len(word) > _LONGEST_WORD and word.isascii()
    return [] if is_data else terms(word.decode())


def _rounded(count: int) -> int:
    """Return the count cut to three binary digits, so that files share entries to read."""
    spare_bits = max(0, count.bit_length() - 3)
    return count >> spare_bits << spare_bits
