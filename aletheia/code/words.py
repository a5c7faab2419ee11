"""Which files have certain words, so that a search parses only those."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from aletheia.code.languages import code_files, language_of
from aletheia.code.word_table import WordTable
from aletheia.errors import Unreadable
from aletheia.repo.tree import MIB
from aletheia.repo.view import View
from aletheia.text.decoding import is_binary, with_ascii_intact

# Reading every file once a name is quickest for a few names; for many, an index of words is.
_SCANS_BEFORE_INDEXING = 8
_COST_OF_A_CACHED_SCAN = 0.25
_FEW_TO_READ = 300
_LARGEST_DATA_FILE = 2 * MIB
_WORD_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
_BLANK_THE_REST = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))


def words_in(text: bytes) -> set[bytes]:
    """Return the ASCII words of a file. Those of a declaration's name are among them."""
    return set(text.translate(_BLANK_THE_REST).split())


def words_of(name: str) -> set[bytes]:
    """Return the ASCII words of a name, as `words_in` would find them in a file."""
    return words_in(name.encode("utf-8", "replace"))


class WordIndex:
    """Lists the files that have each word. A file goes by its path or by its content's id."""

    def __init__(self) -> None:
        self._files: set[str] = set()
        self._files_by_word: dict[bytes, list[str]] = {}

    def __contains__(self, file: str) -> bool:
        return file in self._files

    def add(self, file: str, content: bytes) -> None:
        self._files.add(file)
        for word in words_in(with_ascii_intact(content)):
            self._files_by_word.setdefault(word, []).append(file)

    def files_with(self, words: set[bytes]) -> set[str]:
        """Return the files that have every one of the words."""
        if not words:
            return set(self._files)
        rarest, *others = sorted((self._files_by_word.get(word, []) for word in words), key=len)
        return set(rarest).intersection(*others)


class Mentions:
    """Finds the files of one tree that have every word of a text, sorted by path.

    A file that cannot be read is included, because it might. A text with no words is in all.
    """

    def __init__(self, view: View) -> None:
        self._view = view
        self._index = WordIndex()
        self._groups: dict[object, _FileGroup] = {}

    def in_code(self, text: str, family: str | None = None, origin: str = "") -> list[str]:
        """Return the code files of one family, or of any and of submodules too, with the words.

        Given an `origin`, only those to which code can move from that file are looked at.
        """
        tree = self._view.tree
        own_only = bool(origin) and not tree.is_vendored(origin)
        if (family, own_only) not in self._groups:
            nested = tree.nested_files() if family is None else []
            paths = code_files(tree.files() + nested, family)
            if own_only:
                paths = [path for path in paths if not tree.is_vendored(path)]
            self._groups[family, own_only] = _FileGroup(self._view, paths, self._index, self._table)
        return self._groups[family, own_only].files_with(words_of(text))

    def in_text(self, text: str, among: Callable[[str], bool] | None = None) -> list[str]:
        """Return the text files that have the words, of those whose path `among` accepts.

        Pass the same function each time: what has been read is kept under it.
        """
        if among not in self._groups:
            paths = list(filter(among, self._view.tree.files()))
            self._groups[among] = _FileGroup(self._view, paths, self._index)
        return self._groups[among].files_with(words_of(text))

    def refresh(self) -> None:
        """Put the words of the project's own code in the cache, so that no search reads it all."""
        tree = self._view.tree
        self._table.refresh([path for path in tree.files() if not tree.is_vendored(path)])

    @cached_property
    def _table(self) -> WordTable:
        return WordTable(self._view)


class _FileGroup:
    """Files that are asked about together.

    Those that the table cannot speak for are scanned for the first few questions, and indexed in
    memory for the rest.
    """

    def __init__(
        self, view: View, paths: list[str], index: WordIndex, table: WordTable | None = None
    ) -> None:
        self._view = view
        self._index = index
        self._table = table
        self._to_read = table.unknown_among(paths) if table else paths
        self._in_table = set(paths).difference(self._to_read)
        self._scans = 0.0
        self._unreadable: set[str] = set()
        if table and len(self._to_read) > _FEW_TO_READ:
            view.deadline.has_put_off_work = True

    def files_with(self, words: set[bytes]) -> list[str]:
        listed = self._table.files_with(words) if self._table and self._in_table else set()
        if listed is None:
            return self._scan([*self._in_table, *self._to_read], words)
        listed &= self._in_table
        if self._scans < _SCANS_BEFORE_INDEXING:
            return sorted(listed.union(self._scan(self._to_read, words)))
        indexed = self._indexed
        return sorted(listed | (self._index.files_with(words) & indexed) | self._unreadable)

    def _scan(self, paths: list[str], words: set[bytes]) -> list[str]:
        longest_first = sorted(words, key=len, reverse=True)
        files_read = 0

        def has_the_words(path: str) -> bool:
            nonlocal files_read
            files_read += 1
            try:
                source = with_ascii_intact(self._searchable_content(path))
            except Unreadable:
                return True  # it might, and a "no" would be cached
            return all(_has_word(source, word) for word in longest_first)

        matching = self._view.paths_where(paths, f"mentions:{sorted(words)}", has_the_words)
        was_mostly_cached = 2 * files_read <= len(paths)
        self._scans += _COST_OF_A_CACHED_SCAN if was_mostly_cached else 1
        return matching

    @cached_property
    def _indexed(self) -> set[str]:
        """The files to read, once they are in the index, which other groups add to as well."""
        for path in self._to_read:
            self._view.deadline.check()
            if path in self._index or self._view.tree.version(path) is None:
                continue
            try:
                self._index.add(path, self._searchable_content(path))
            except Unreadable:
                self._unreadable.add(path)
        return set(self._to_read)

    def _searchable_content(self, path: str) -> bytes:
        """Return the file's bytes, or none for a binary or very large file that is not code."""
        content = self._view.tree.read(path)
        if len(content) > _LARGEST_DATA_FILE or is_binary(content):
            language = language_of(path)
            if language is None or not language.is_code:
                return b""
        return content


def _has_word(text: bytes, word: bytes) -> bool:
    start = text.find(word)
    while start >= 0:
        end = start + len(word)
        neighbours = text[start - 1 : start] + text[end : end + 1]
        if not words_in(neighbours):
            return True
        start = text.find(word, start + 1)
    return False
