"""Finding the declaration that a name means, as somebody typed it."""

from difflib import get_close_matches

from aletheia.code.declaration import leaf_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.text.display import listed


def dotted(name: str) -> str:
    """Return `Foo::bar`, `Foo#bar`, `M:f`, `(*Foo).Bar` and `bar()` in the stored spelling."""
    name = name.removesuffix("()").replace("(*", "").replace(").", ".").lstrip("(")
    for separator in ("::", "#", ":"):
        name = name.replace(separator, ".")
    return name


def meanings(names: list[str], typed: str) -> list[str]:
    """Return those of `names` that `typed` may stand for; an exact name wins over a short one."""
    spellings = dict.fromkeys([typed, typed.replace("::", "."), dotted(typed)])
    for spelling in spellings:
        if spelling in names:
            return [spelling]
    endings = tuple("." + spelling for spelling in spellings)
    return [name for name in dict.fromkeys(names) if name.endswith(endings)]


def resolve(symbols: Symbols, path: str, typed: str) -> str:
    """Return the full name of the one declaration in `path` that `typed` means."""
    if symbols.declared(path, typed):
        return typed
    names = symbols.names(path)
    found = meanings(names, typed)
    if len(found) == 1:
        return found[0]
    if found:
        raise AletheiaError(f"{typed} is ambiguous in {path}; write one of {listed(found)}")
    if near := _near(names, dotted(typed)):
        raise AletheiaError(f"{path} does not declare {typed}; did you mean {listed(near)}?")
    others = f"it declares {listed(names)}" if names else "no declaration was found there"
    remedy = f"for other evidence use contains:{path}::REGEX"
    raise AletheiaError(f"{path} does not declare {typed} ({others}); {remedy}")


def in_project(symbols: Symbols, typed: str) -> list[tuple[str, str]]:
    """Return each (path, full name) in the project's code that `typed` may mean."""
    declared = names_by_file(symbols, symbols.files_mentioning(dotted(typed)))
    found = [(path, name) for path in declared for name in meanings(declared[path], typed)]
    exact = [(path, name) for path, name in found if name in (typed, dotted(typed))]
    return exact or found


def names_by_file(symbols: Symbols, paths: list[str]) -> dict[str, list[str]]:
    """Return what each file declares, passing over those that cannot be read."""
    declared = {}
    for path in paths:
        try:
            declared[path] = symbols.names(path)
        except AletheiaError:
            symbols.view.deadline.check()
    return declared


def _near(names: list[str], typed: str) -> list[str]:
    by_spelling: dict[str, list[str]] = {}
    for name in names:
        for spelling in (name, leaf_of(name)):
            by_spelling.setdefault(spelling.lower(), []).append(name)
    wanted = dict.fromkeys([typed.lower(), leaf_of(typed.lower())])
    close = (match for word in wanted for match in get_close_matches(word, by_spelling, 3))
    return list(dict.fromkeys(name for match in close for name in by_spelling[match]))[:3]
