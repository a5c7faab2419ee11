"""Finding declarations by name, and reading their code. A batch asks each question once."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import WeakKeyDictionary, ref

from aletheia.anchors.fact.file_facts import facts_of
from aletheia.code.declaration import Declaration, leaf_of, owner_of
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.code.words import words_of
from aletheia.errors import Unreadable
from aletheia.repo import roles
from aletheia.repo.paths import in_a_store


def last_part(name: str) -> str:
    """Return the last part of a name without its sigil, as a claim has it."""
    return leaf_of(name).lstrip("@$#")


@dataclass(frozen=True)
class DeclarationRef:
    """A declaration by its file and full name. It stands for all overloads of that name."""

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
        self._reference = ref(symbols)  # weak, or `_lookups` would keep it alive
        self.tree = symbols.view.tree
        self._outlines: dict[str, dict[str, list[Declaration]]] = {}
        self._in_code: dict[str, list[DeclarationRef]] = {}

    @property
    def _symbols(self) -> Symbols:
        symbols = self._reference()
        assert symbols is not None
        return symbols

    def in_file(self, path: str, short_name: str) -> list[DeclarationRef]:
        """Return the file's declarations whose names end in `short_name`."""
        declarations = self._by_short_name(path).get(short_name, [])
        kinds = {declaration.name: declaration.kind for declaration in declarations}
        return [DeclarationRef(path, name, kind) for name, kind in kinds.items()]

    def in_code(self, name: str) -> list[DeclarationRef]:
        """Return the declarations of the name's last part, in code that has all of its parts."""
        if name not in self._in_code:
            self._in_code[name] = self._in_files(self._symbols.files_mentioning(name), name)
        return self._in_code[name]

    def in_config(self, name: str) -> list[DeclarationRef]:
        """Return the keys named as its last part, in files of settings that have all its parts."""
        if not words_of(name):
            return []  # the index would offer every file
        paths = self._symbols.mentions.in_text(name, among=_is_settings)
        paths = [path for path in paths if not self.tree.is_vendored(path)]
        self._symbols.prepare(paths)
        return self._in_files(paths, name)

    def texts(self, place: DeclarationRef) -> list[bytes]:
        """Return the source of each overload."""
        source = self._symbols.view.source(place.path)
        overloads = self._symbols.declared(place.path, place.name)
        return [source[overload.start_byte : overload.end_byte] for overload in overloads]

    def names_inside(self, place: DeclarationRef) -> tuple[set[str], set[str]]:
        """Return the names that a declaration gives a value, and the others that it uses."""
        try:
            file = facts_of(self._symbols, place.path)
        except Unreadable:
            return set(), set()
        given, used = set(), set()
        for fact in file.inside(place.name) if file.has_grammar else []:
            if fact.name == "parameters":
                given.add(fact.value)
            elif fact.verb in ("sets", "lists", "default", "passes"):
                given.add(last_part(fact.name))
            elif fact.verb != "says":
                used.update((fact.name or fact.value).split("."))
        return given, used

    def _in_files(self, paths: list[str], name: str) -> list[DeclarationRef]:
        short_name = last_part(name)
        return [place for path in paths for place in self.in_file(path, short_name)]

    def _by_short_name(self, path: str) -> dict[str, list[Declaration]]:
        if path not in self._outlines:
            outline = self._outlines[path] = {}
            try:
                for declaration in self._symbols.outline(path):
                    outline.setdefault(last_part(declaration.name), []).append(declaration)
            except Unreadable:
                self._symbols.view.deadline.check()
        return self._outlines[path]


_lookups: WeakKeyDictionary[Symbols, Lookup] = WeakKeyDictionary()


def lookup_for(symbols: Symbols) -> Lookup:
    """Return the same lookup for as long as `symbols` lives."""
    if symbols not in _lookups:
        _lookups[symbols] = Lookup(symbols)
    return _lookups[symbols]


def _is_settings(path: str) -> bool:
    """Return whether the file is configuration that people write."""
    language = language_of(path)
    if language is None or language.is_code:
        return False
    return not (roles.is_generated(path) or in_a_store(path))
