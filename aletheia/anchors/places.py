"""Where an anchored declaration stands today: in its file, or moved unchanged to another."""

from contextlib import suppress

from aletheia.anchors.anchor import Anchor, Broken, Evidence, Place
from aletheia.claims.paths import names_old_place
from aletheia.code import names
from aletheia.code.declaration import innermost
from aletheia.code.languages import language_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError, Missing, Unreadable
from aletheia.model import Pointer


def place_of(evidence: Evidence, anchor: Anchor) -> Place:
    """Return where the anchor's declaration is; raises if it is nowhere."""
    return evidence.once((anchor.path, anchor.name), lambda: _locate(evidence, anchor))


def places_of(evidence: Evidence, anchors: list[Anchor]) -> list[Place]:
    """Return the places of those declarations that are still somewhere."""
    places = []
    for anchor in anchors:
        with suppress(AletheiaError):
            places.append(place_of(evidence, anchor))
    return places


def lines_of(symbols: Symbols, place: Place) -> list[Pointer]:
    overloads = symbols.declared(place.path, place.name)
    return [Pointer(place.path, overload.start, overload.end) for overload in overloads]


def is_declared(symbols: Symbols, place: Place) -> bool:
    try:
        return bool(symbols.declared(place.path, place.name))
    except Missing:
        return False


def name_at(symbols: Symbols, path: str, at: int) -> str:
    """Return the name of the smallest declaration around a byte, or nothing."""
    holder = innermost(symbols.outline(path), at, at + 1) if language_of(path) else None
    return holder.name if holder else ""


def require_grammar(anchor: Anchor) -> None:
    if language_of(anchor.path) is None:
        raise Broken(
            f"a {anchor.kind} anchor needs a supported language, and {anchor.path} is in none; "
            "use a contains or file anchor"
        )


def namesakes(symbols: Symbols, path: str, name: str, *, certain: bool = False) -> list[str]:
    """Return the other files, in languages of `path`'s family, that declare `name`."""
    language = language_of(path)
    if language is None or not language.is_code:
        return []
    declaring = symbols.files_declaring(name, language.family, path, certain=certain)
    return [other for other in declaring if other != path]


def copies(symbols: Symbols, paths: list[str], name: str, seal: str) -> list[str]:
    """Return those of `paths` where `name` has this fingerprint."""
    return [path for path in paths if symbols.fingerprint(path, name) == seal]


def _locate(evidence: Evidence, anchor: Anchor) -> Place:
    symbols, path, name = evidence.symbols, anchor.path, anchor.name
    holders = [other for other in evidence.anchors if other.is_followed and is_in(anchor, other)]
    own = next((holder for holder in holders if holder.name == name), None)
    try:
        if symbols.declared(path, name):
            return Place(path, name)
        if full_name := _full_name(evidence, own or anchor):
            return Place(path, full_name)
        gone = f"{name} is no longer declared in {path}"
    except Missing:
        gone = f"{name} is gone: {path} does not exist"
    if own:
        return Place(_follow(evidence, own, gone), name)
    for outer in places_of(evidence, holders):
        if symbols.declared(outer.path, name):
            return Place(outer.path, name)
    raise Broken(gone)


def is_in(anchor: Anchor, outer: Anchor) -> bool:
    return anchor.path == outer.path and f"{anchor.name}.".startswith(f"{outer.name}.")


def _full_name(evidence: Evidence, anchor: Anchor) -> str | None:
    """Return the full name behind one that a person wrote short, or with `::`.

    A name that this program wrote is never short, and must not pass to a namesake: with `send`
    deleted, `Uploader.send` is no evidence.
    """
    if evidence.memory.exact_names or anchor.has_own_seal:
        return None
    meanings = names.meanings(evidence.symbols.names(anchor.path), anchor.name)
    # The Go program let a short name stand for any declaration that has it.
    return meanings[0] if len(meanings) == 1 or (meanings and anchor.seal) else None


def _follow(evidence: Evidence, anchor: Anchor, gone: str) -> str:
    """Return the one file that now holds the declaration, unchanged."""
    try:
        others = namesakes(evidence.symbols, anchor.path, anchor.name, certain=True)
        unchanged = copies(evidence.symbols, others, anchor.name, anchor.seal)
    except Unreadable as error:
        fault = f"the search for it is incomplete: {error}"
        raise Unreadable(f"{anchor.name} has left {anchor.path}, and {fault}") from None
    if len(unchanged) > 1:
        among = " and ".join(unchanged[:2])
        raise Broken(f"{gone}; it has {len(unchanged)} identical copies, among them {among}")
    if others and not anchor.has_own_seal:
        fault = "a seal of the Go program cannot be compared"
        raise Broken(f"{gone}; there is one in {others[0]}, but {fault}")
    if not unchanged:
        why = f"; the one in {others[0]} has different code" if len(others) == 1 else ""
        raise Broken(gone + why)
    if names_old_place(evidence.memory.claim, anchor.path, unchanged[0]):
        raise Broken(f"{gone}; it moved to {unchanged[0]}, but the claim names the old place")
    return unchanged[0]
