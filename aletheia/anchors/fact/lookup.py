"""The constants and the functions that a declaration's names stand for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from aletheia.anchors.anchor import Place
from aletheia.anchors.fact.file_facts import facts_of
from aletheia.code import modules
from aletheia.code.declaration import leaf_of
from aletheia.code.resolve import Resolver
from aletheia.code.symbols import Symbols
from aletheia.errors import BeyondLimits, Missing
from aletheia.model import Pointer


class Constant(NamedTuple):
    value: str
    shown: str  # its line of code
    at: Pointer


class Lookup:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._resolver = Resolver(symbols)

    def constant(self, path: str, name: str, at: int, via: Sequence[str] = ()) -> Constant | None:
        """Return the one value that a name has at a byte of a file, if it has one.

        Where a language's imports cannot be followed, the files in `via` stand for them.
        """
        found = self._resolver.resolve(path, name, at)
        if found.definitions or modules.resolves_imports(path):
            is_declared = found.definitions and not (found.rest or found.definitions[0].scope)
            constants = self._values(found.path, found.name) if is_declared else []
        else:
            constants = [each for other in via for each in self._ending_in(other, leaf_of(name))]
        return constants[0] if len({each.value for each in constants}) == 1 else None

    def function(self, path: str, name: str, at: int) -> Place | None:
        found = self._resolver.resolve(path, name, at)
        return (
            Place(found.path, found.name) if found.kind == "function" and not found.rest else None
        )

    def imports(self, path: str, name: str, at: int) -> list[Pointer]:
        """Return the lines that import a name."""
        imports = self._resolver.resolve(path, name, at).steps[0].imports
        return [Pointer(file, each.start, each.end) for file, each in imports]

    def _ending_in(self, path: str, short_name: str) -> list[Constant]:
        try:
            names = {name for name in self._symbols.names(path) if leaf_of(name) == short_name}
        except (Missing, BeyondLimits):
            return []
        return [constant for name in sorted(names) for constant in self._values(path, name)]

    def _values(self, path: str, name: str) -> list[Constant]:
        def rows() -> list[list[Any]]:
            file = facts_of(self._symbols, path)
            return [
                [file.value(fact), file.shown(fact), fact.start, fact.end]
                for fact in file.bindings_of(name)
            ]

        question = f"constant:{path.rpartition('.')[2]}:{name}"
        found = self._symbols.view.fact(path, question, rows)
        return [Constant(value, shown, Pointer(path, *lines)) for value, shown, *lines in found]
