"""The declarations and the files that a claim names in its own words."""

import contextlib
from collections.abc import Sequence

from aletheia.anchors.anchor import Anchor
from aletheia.anchors.kinds.mention import Mention
from aletheia.anchors.patterns import escape
from aletheia.claims.paths import mentions, path_like_words
from aletheia.claims.words import NAME, Word, read
from aletheia.code import names
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.repo import roles
from aletheia.repo.paths import base_name, in_a_store, normalise
from aletheia.repo.tree import FILE, Tree

_MOST_MENTIONS = 8


def mentions_in(symbols: Symbols, claim: str, anchors: Sequence[Anchor]) -> list[Mention]:
    """Return an anchor for each declaration that the claim surely names and no other follows."""
    paths = list(dict.fromkeys(anchor.path for anchor in anchors if is_code(anchor.path)))
    followed = [anchor.name for anchor in anchors if anchor.locates_others or anchor.is_quote]
    found: list[Mention] = []
    for word in read(claim):
        is_named = word.kind == NAME and word.looks_like_code and not word.negated
        if is_named and not names.meanings(followed, ".".join(word.parts)):
            with contextlib.suppress(AletheiaError):
                found += _mention(symbols, word, paths)
        if len(found) == _MOST_MENTIONS:
            break
    return found


def _mention(symbols: Symbols, word: Word, paths: list[str]) -> list[Mention]:
    """Find the name in the quoted files, or else at its one place in the project's own code."""
    whole = ".".join(word.parts)
    for spelling in dict.fromkeys([whole, word.parts[-1]]):
        for path in paths:
            if names.meanings(symbols.names(path), spelling):
                return [Mention(path, spelling)]
    homes = {path for path, _ in names.in_project(symbols, whole) if is_own_code(symbols, path)}
    return [Mention(homes.pop(), whole)] if len(homes) == 1 else []


def is_own_code(symbols: Symbols, path: str) -> bool:
    """Tell whether the file is no test, example or dependency."""
    return not (
        roles.is_test(path) or roles.is_example(path) or symbols.view.tree.is_vendored(path)
    )


def files_in(tree: Tree, root: str, claim: str, anchors: Sequence[Anchor]) -> list[str]:
    """Return each file that the claim names by its path, or by an ending that only it has."""
    anchored = [anchor.path for anchor in anchors if not anchor.is_glob]
    # In "the default is out.json", the name is a value in the code and no file of the project.
    code = " ".join(anchor.pattern for anchor in anchors if anchor.name)
    facts = " ".join(anchor.kept_code() for anchor in anchors if anchor.kind == "fact")
    named = [path for path in anchored if "/" in path and mentions(claim, path)]
    for word in path_like_words(claim):
        if escape(word) not in code and word not in facts:
            with contextlib.suppress(AletheiaError):
                named += _file_meant(tree, normalise(word, root), anchored)
    files = {path: tree.resolve(path) for path in named if _is_file(tree, path)}
    unignored = [path for path, real in files.items() if real in tree.files_from(real)]
    return [path for path in unignored if not in_a_store(path)]


def _file_meant(tree: Tree, path: str, anchored: list[str]) -> list[str]:
    near = {other for other in anchored if other.endswith(f"/{path}")}
    if path in anchored or (not near and _is_file(tree, path)):
        return [path]
    namesakes = tree.files_by_name().get(base_name(path), [])
    fitting = near or {other for other in namesakes if other.endswith(f"/{path}")}
    return list(fitting) if len(fitting) == 1 else []


def _is_file(tree: Tree, path: str) -> bool:
    try:
        return tree.kind(tree.resolve(path)) == FILE
    except AletheiaError:
        return False
