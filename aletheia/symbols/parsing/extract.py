"""The parsing layer's interface. Sources are UTF-8, with LF line ends and no BOM."""

from __future__ import annotations

from functools import cache, lru_cache
from importlib import import_module

from tree_sitter import Node, Parser

from aletheia.symbols.declaration import Declaration, Details
from aletheia.symbols.parsing.grammars import load_grammar
from aletheia.symbols.parsing.syntax import Syntax
from aletheia.symbols.parsing.walk import Located, walk


def prepare(language_name: str) -> None:
    """Does the work that is needed once for a language, so that it can go untimed."""
    _load(language_name)


def outline(language_name: str, source: bytes) -> list[Declaration]:
    """What the source declares, in order, a type before its members."""
    _, located = _parse(language_name, source)
    return [item.declaration for item in located]


def details(language_name: str, source: bytes) -> Details:
    from aletheia.symbols.parsing.fingerprint import fingerprints

    syntax, _ = _load(language_name)
    root, located = _parse(language_name, source)
    comments = sorted(set(syntax.comments(root, source)))
    return Details(fingerprints(syntax, located, source), comments)


@cache
def _load(language_name: str) -> tuple[Syntax, Parser]:
    syntax: Syntax = import_module(f"{__package__}.syntaxes.{language_name}").SYNTAX
    return syntax, Parser(load_grammar(syntax.grammar))


@lru_cache(maxsize=1)  # the details are usually wanted right after the outline
def _parse(language_name: str, source: bytes) -> tuple[Node, list[Located]]:
    syntax, parser = _load(language_name)
    root = parser.parse(syntax.mask(source) if syntax.mask else source).root_node
    located = list(walk(syntax, root, source))
    located.sort(key=lambda item: (item.declaration.start_byte, -item.declaration.end_byte))
    return root, located
