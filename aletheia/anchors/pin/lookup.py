"""Finding declarations by name, and reading their code. A batch asks each question once."""

from __future__ import annotations

import re
from weakref import WeakKeyDictionary, proxy

from aletheia.anchors.pin.code import Code, last_part
from aletheia.errors import Unreadable
from aletheia.files.paths import in_a_store
from aletheia.record import Record
from aletheia.symbols.declaration import Declaration, owner_of
from aletheia.symbols.index import Symbols
from aletheia.symbols.languages import language_of
from aletheia.symbols.mentions import words_in, words_of

_MOST_KEPT = 256  # lexed declarations


class Place(Record):
    path: str
    name: str
    kind: str = ""

    def __str__(self) -> str:
        return f"{self.path}::{self.name}"

    @property
    def owner(self) -> str:
        return owner_of(self.name)


class Lookup:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._outlines: dict[str, dict[str, list[Declaration]]] = {}
        self._in_code: dict[str, list[Place]] = {}
        self._config_words: dict[bytes, list[str]] | None = None
        self._sources: dict[str, bytes] = {}
        self._codes: dict[tuple[str, str], list[Code]] = {}

    def place(self, path: str, name: str) -> Place:
        declarations = self._symbols.declared(path, name)
        return Place(path, name, declarations[0].kind if declarations else "")

    def in_file(self, path: str, short_name: str) -> list[Place]:
        """The declarations whose names end in `short_name`."""
        if path not in self._outlines:
            self._outlines[path] = {}
            try:
                for found in self._symbols.outline(path):
                    self._outlines[path].setdefault(last_part(found.name), []).append(found)
            except Unreadable:
                self._symbols.view.deadline.check()
        kinds = {found.name: found.kind for found in self._outlines[path].get(short_name, [])}
        return [Place(path, name, kind) for name, kind in kinds.items()]

    def in_code(self, name: str) -> list[Place]:
        """As `in_file` for the last part of `name`, in the code files that have all its parts."""
        if name not in self._in_code:
            paths = self._symbols.files_mentioning(name)
            short_name = last_part(name)
            self._in_code[name] = [it for path in paths for it in self.in_file(path, short_name)]
        return self._in_code[name]

    def in_config(self, name: str) -> list[Place]:
        index = self._config_index()
        paths = min((index.get(word, []) for word in words_of(name)), key=len, default=[])
        self._symbols.prepare(paths)
        return [place for path in paths for place in self.in_file(path, last_part(name))]

    def codes(self, place: Place) -> list[Code]:
        """One for each overload; none in a file with no grammar."""
        language = language_of(place.path)
        if language is None:
            return []
        if len(self._codes) > _MOST_KEPT:
            self._codes.clear()
            self._sources.clear()
        if (key := (place.path, place.name)) not in self._codes:
            source = self.source(place.path)
            self._codes[key] = [
                Code(text, language.family, place.path, found)
                for found in self._symbols.declared(*key)
                if (text := source[found.start_byte : found.end_byte].decode(errors="replace"))
            ]
        return self._codes[key]

    def source(self, path: str) -> bytes:
        """Without comments; empty if the file cannot be parsed."""
        if path not in self._sources:
            try:
                self._sources[path] = self._symbols.code(path)
            except Unreadable:
                self._sources[path] = b""
        return self._sources[path]

    def _config_index(self) -> dict[bytes, list[str]]:
        if self._config_words is None:
            self._config_words = {}
            for path in filter(_is_settings, self._symbols.view.tree.files()):
                try:
                    words = words_in(self._symbols.view.source(path))
                except Unreadable:
                    continue
                for word in words:
                    self._config_words.setdefault(word, []).append(path)
        return self._config_words


_lookups: WeakKeyDictionary[Symbols, Lookup] = WeakKeyDictionary()


def lookup_for(symbols: Symbols) -> Lookup:
    """The same one for as long as `symbols` lives."""
    if symbols not in _lookups:
        _lookups[symbols] = Lookup(proxy(symbols))
    return _lookups[symbols]


def _is_settings(path: str) -> bool:
    language = language_of(path)
    is_generated = re.search(r"[.-]lock(\.\w+)?$|(^|/)(node_modules|vendor)/", path)
    return bool(language and not language.is_code and not is_generated and not in_a_store(path))
