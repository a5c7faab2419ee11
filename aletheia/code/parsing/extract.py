"""The parsing layer's interface. Sources are UTF-8, with LF line ends and no BOM."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from tree_sitter import Parser
from tree_sitter_language_pack import get_language

from aletheia.code.declaration import Declaration, Details
from aletheia.code.parsing.comments import Span
from aletheia.code.parsing.fingerprint import fingerprints
from aletheia.code.parsing.layout import Rows
from aletheia.code.parsing.makefile import read_makefile
from aletheia.code.parsing.recovery import recover
from aletheia.code.parsing.statements.rows import cut_into_rows
from aletheia.code.parsing.syntax import ANNOUNCES, FULFILS, Located, Syntax
from aletheia.code.parsing.walk import DeclarationReader

_MAKE = "make"  # read without a grammar


def prepare(language_name: str) -> None:
    """Do the work that is needed once for a language, so that it can go untimed."""
    if language_name != _MAKE:
        load(language_name)


def outline(language_name: str, source: bytes) -> list[Declaration]:
    """Return what the source declares, in order, a type before its members."""
    located, _ = _read(language_name, source)
    return [item.declaration for item in located]


def details(language_name: str, source: bytes) -> Details:
    """Return the fingerprint of each declaration, and where the comments are."""
    syntax = Syntax(_MAKE, {}) if language_name == _MAKE else load(language_name)[0]
    located, find_comments = _read(language_name, source)
    return Details(fingerprints(syntax, located, source), sorted(set(find_comments())))


def statement_rows(language_name: str, source: bytes) -> list[list[Any]]:
    """Return the statements of the source as the rows that the cache keeps."""
    syntax, parser = load(language_name)
    gc.disable()  # the drafts live to the end, and searching them for cycles doubles the time
    try:
        return cut_into_rows(syntax, DeclarationReader(syntax, parser, source))
    finally:
        gc.enable()


@cache
def load(language_name: str) -> tuple[Syntax, Parser]:
    syntax: Syntax = import_module(f"{__package__}.syntaxes.{language_name}").SYNTAX
    return syntax, Parser(get_language(syntax.grammar))  # type: ignore[arg-type]


@lru_cache(maxsize=1)  # the details are usually wanted right after the outline
def _read(language_name: str, source: bytes) -> tuple[list[Located], Callable[[], Iterable[Span]]]:
    if language_name == _MAKE:
        located, comments = read_makefile(source)
        return located, lambda: comments

    syntax, parser = load(language_name)
    reader = DeclarationReader(syntax, parser, source)
    root = reader.parse()
    if root.has_error and syntax.layout:
        located = recover(syntax, reader, root)
    else:
        located = list(reader.walk(root))
    if syntax.masked_declarations:
        located += syntax.masked_declarations(source)
    if reader.masked is not source and reader.masked.count(b"\n") != source.count(b"\n"):
        _renumber(located, source)
    return _in_order(located), lambda: syntax.comments(root, source)


def _renumber(located: list[Located], source: bytes) -> None:
    """Count the lines anew, since the tree's are wrong once a mask has joined lines."""
    line_at = Rows(source).line_at
    for item in located:
        declaration = item.declaration
        start, end = line_at(declaration.start_byte), line_at(declaration.end_byte)
        item.declaration = replace(declaration, start=start, end=end)


def _in_order(located: list[Located]) -> list[Located]:
    fulfilled = {item.declaration.name for item in located if item.role == FULFILS}
    kept = [
        item for item in located if item.role != ANNOUNCES or item.declaration.name not in fulfilled
    ]
    return sorted(kept, key=Located.order)
