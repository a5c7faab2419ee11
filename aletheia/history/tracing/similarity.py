"""How alike two declarations are, and whether they differ in nothing but their names."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from aletheia.code.declaration import leaf_of
from aletheia.code.symbols import Symbols
from aletheia.errors import Unreadable
from aletheia.repo.git.command import Git
from aletheia.repo.git.objects import Objects
from aletheia.repo.git.trees import EarlierTree

_WORD = re.compile(rb"[\w\x80-\xff]+")


class DeclaredCode:
    """One name's declarations in one file of one tree."""

    def __init__(self, symbols: Symbols, path: str, name: str) -> None:
        self.symbols = symbols
        self.path = path
        self.name = name
        self.declarations = symbols.declared(path, name)

    def __str__(self) -> str:
        return f"{self.path}::{self.name}"

    @property
    def lines(self) -> list[str]:
        lines = self.symbols.view.lines(self.path)
        return [line for each in self.declarations for line in lines[each.start - 1 : each.end]]

    @property
    def kind(self) -> str:
        return self.declarations[0].kind

    @property
    def fingerprint(self) -> str | None:
        return self.symbols.fingerprint(self.path, self.name)

    @property
    def text(self) -> bytes:
        source = self.symbols.view.source(self.path)
        return b"\n".join(source[each.start_byte : each.end_byte] for each in self.declarations)

    @cached_property
    def words(self) -> Counter[bytes]:
        """Count how often each word stands in the code, comments apart."""
        code = self.symbols.code(self.path)
        texts = [code[each.start_byte : each.end_byte] for each in self.declarations]
        return Counter(_WORD.findall(b" ".join(texts)))

    def body_words(self, *other_names: str) -> set[bytes]:
        """Return the words of the code, without those of its name and of any other names."""
        names = " ".join([self.name, *other_names])
        return self.words.keys() - _WORD.findall(names.encode())

    def similarity(self, other: DeclaredCode) -> float:
        """Return the share of their words that the two have in common, from 0 to 1."""
        shared = (self.words & other.words).total()
        return 2 * shared / (self.words.total() + other.words.total()) if shared else 0

    def neighbours(self) -> tuple[str, str]:
        """Return the last parts of the names declared just before and after it, at its depth."""
        depth = self.name.count(".")
        names = dict.fromkeys(self.symbols.names(self.path))
        siblings = ["", *(name for name in names if name.count(".") == depth), ""]
        position = siblings.index(self.name)
        return leaf_of(siblings[position - 1]), leaf_of(siblings[position + 1])

    def had_fingerprint(self, old_name: str, fingerprint: str | None, git: Git) -> bool:
        """Return whether putting the old name back gives this fingerprint."""
        if self.fingerprint == fingerprint:
            return True
        source = self.symbols.view.source(self.path)
        # The old name may have been in the declaration alone, or also where it uses itself.
        for count in (1, 0):
            text = self._renamed_in(source, old_name, count)
            if fingerprint and text != source and self._fingerprint_in(text, git) == fingerprint:
                return True
        return False

    def _renamed_in(self, source: bytes, old_name: str, count: int) -> bytes:
        """Return the file with the old name put back `count` times; 0 means everywhere."""
        text = source
        for declaration in reversed(self.declarations):
            start, end = declaration.start_byte, declaration.end_byte
            code = respelled(source[start:end].decode(errors="replace"), self.name, old_name, count)
            text = text[:start] + code.encode() + text[end:]
        return text

    def _fingerprint_in(self, text: bytes, git: Git) -> str | None:
        """Return the fingerprint of what stands in this code's place, were the file `text`."""
        objects, view = Objects(git), self.symbols.view
        tree = EarlierTree(objects, view.tree, {self.path: objects.entry_for(text)})
        symbols = Symbols(view.of(tree))
        position = self.symbols.outline(self.path).index(self.declarations[0])
        names = symbols.names(self.path)
        return symbols.fingerprint(self.path, names[position]) if position < len(names) else None


def declared_in(symbols: Symbols, path: str, name: str) -> DeclaredCode | None:
    """Return the code of `name` in a file, or None if it is not there or cannot be read."""
    try:
        code = DeclaredCode(symbols, path, name)
    except Unreadable:
        return None
    return code if code.declarations else None


def declarations_in(symbols: Symbols, path: str) -> list[DeclaredCode]:
    """Return the code of each name in a file; none if the file cannot be read."""
    try:
        return [DeclaredCode(symbols, path, name) for name in dict.fromkeys(symbols.names(path))]
    except Unreadable:
        return []


def changed_parts(name: str, other: str) -> list[tuple[str, str]]:
    """Return the parts of two dotted names that differ, paired from the end."""
    pairs = zip(reversed(name.split(".")), reversed(other.split(".")), strict=False)
    return [(part, other_part) for part, other_part in pairs if part != other_part]


def respelled(text: str, old_name: str, new_name: str, count: int = 0) -> str:
    """Return `text` with each changed part of a name replaced `count` times; 0 means everywhere."""
    for old, new in changed_parts(old_name, new_name):
        whole = rf"(?:(?<=\\b)|(?<!\w)){re.escape(old)}(?!\w)"  # a pattern may have \b before it
        text = re.sub(whole, new.replace("\\", r"\\"), text, count=count, flags=re.ASCII)
    return text
