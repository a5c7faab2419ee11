"""Following a sealed declaration that has left its file."""

from __future__ import annotations

from aletheia.anchors.spec import Anchor
from aletheia.errors import AletheiaError, Unreadable
from aletheia.symbols.index import Symbols
from aletheia.symbols.languages import language_of


class Lost(AletheiaError):
    """The declaration cannot be followed. The message is why, if there is more to say."""


def can_move(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.is_code


def namesakes(symbols: Symbols, path: str, name: str, *, certain: bool = False) -> list[str]:
    """The other files, in languages of `path`'s family, that declare `name`."""
    language = language_of(path)
    if language is None or not language.is_code:
        return []
    found = symbols.files_declaring(name, language.family, certain=certain)
    return [other for other in found if other != path]


def copies(symbols: Symbols, paths: list[str], name: str, seal: str) -> list[str]:
    """Those of `paths` where `name` has this fingerprint."""
    return [path for path in paths if symbols.fingerprint(path, name) == seal]


def follow(symbols: Symbols, anchor: Anchor, claim: str) -> str:
    """The one file that now holds the declaration, unchanged."""
    if not anchor.seal:
        raise Lost()
    try:
        others = namesakes(symbols, anchor.path, anchor.name, certain=True)
        found = copies(symbols, others, anchor.name, anchor.seal)
    except Unreadable as error:
        raise Unreadable(
            f"{anchor.name} has left {anchor.path}, and the search for it is incomplete: {error}"
        ) from None
    if len(found) > 1:
        raise Lost(f"it has {len(found)} identical copies, among them {found[0]} and {found[1]}")
    if not found:
        raise Lost(f"the one in {others[0]} has different code" if len(others) == 1 else "")
    if names_old_place(claim, anchor.path, found[0]):
        raise Lost(f"it moved to {found[0]}, but the claim names the old place")
    return found[0]


def names_old_place(claim: str, old: str, new: str) -> bool:
    """Whether the claim names a file, folder or module that fits `old` but not `new`."""
    return any(mentions(claim, place) for place in _places(old) - _places(new))


def mentions(claim: str, place: str) -> bool:
    """Whether `place` stands in the claim as a whole, not as part of a longer name."""
    text = claim.replace("\\", "/")
    at = text.find(place)
    while at >= 0:
        before, after = text[at - 1 : at], text[at + len(place) : at + len(place) + 1]
        if not _joins(before) and (place.endswith("/") or not _joins(after)):
            return True
        at = text.find(place, at + 1)
    return False


def _joins(char: str) -> bool:
    return char.isascii() and (char.isalnum() or char in ("_", "-"))


def _places(path: str) -> set[str]:
    """`a/b/c.py` is named by `c.py`, `b/`, `a/b`, `b.c` and their like."""
    parts = path.split("/")
    modules = [*parts[:-1], parts[-1].rpartition(".")[0] or parts[-1]]
    found = {parts[-1], *(folder + "/" for folder in parts[:-1])}
    for start in range(len(parts)):
        for end in range(start + 2, len(parts) + 1):
            found |= {"/".join(modules[start:end]), ".".join(modules[start:end])}
    return found
