"""What a name means at one place in the code: found in the project, external, or unknown.

A name is followed through scopes and imports, and never matched by its spelling. Nothing is
inferred beyond what is written: an object has a type only where one is declared or constructed.

Take `self.store.LIMIT` in a method of `Uploader`. `self` is `Uploader`, whose field `store` is
assigned `Store()`. The file imports `Store` from `app.db`, whose `__init__.py` imports it from
`.store`, which declares the class and `Store.LIMIT` in it. That definition is the answer, and the
field and the two imports are kept as the way there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from aletheia.code import modules
from aletheia.code.bindings import SELF, WILDCARD, Definition, ImportedName, named_type, owner_among
from aletheia.code.declaration import owner_of
from aletheia.code.languages import is_code
from aletheia.code.sources import Sources
from aletheia.code.symbols import Symbols

FOUND = "found"
EXTERNAL = "external"  # imported from something that is not in the project
UNKNOWN = "unknown"

_SUPER = ("super", "base", "parent")
_CONSTRUCTORS = ("new", "default")
_MOST_NESTED = 80


@dataclass(frozen=True)
class Resolution:
    status: str
    path: str = ""
    definitions: tuple[Definition, ...] = ()  # its declarations and assignments, in source order
    rest: tuple[str, ...] = ()  # the last parts of the name, if they could not be followed
    imports: tuple[tuple[str, ImportedName], ...] = ()  # that led to it, each with its file
    holder: Resolution | None = None  # the object or type that it is a member of

    @property
    def name(self) -> str:
        return self.definitions[0].name if self.definitions else ""

    @property
    def kind(self) -> str:
        return self.definitions[0].kind if self.definitions else ""

    @property
    def steps(self) -> list[Resolution]:
        """Return what each part of the name has led to, ending with itself."""
        return [*self.holder.steps, self] if self.holder else [self]


_UNKNOWN = Resolution(UNKNOWN)


class Resolver:
    """Raises Unreadable only for a file that is out of reach for now, rather than guess."""

    def __init__(self, symbols: Symbols, sources: Sources | None = None) -> None:
        self.sources = sources or Sources(symbols)
        self._tried: dict[object, None] = {}  # in order, for `_once`
        self._depth = 0

    def resolve(self, path: str, name: str, at: int = -1) -> Resolution:
        """Return what a dotted name means at a byte of a file, or else at its top level."""
        file = self.sources.bindings(path) if is_code(path) else None
        if file is None or not name:
            return _UNKNOWN
        names = name.split(".")
        owner = owner_among(file.around(at))
        if names[0] == SELF:
            found = self._of_self(path, owner or SELF, names[1:])
        elif scope := file.scope_of(name, at):
            found = self._descended(_found(path, file.defining(names[0], scope)), names[1:])
        elif names[0] in _SUPER and owner and not path.endswith(".rs"):
            found = self._inherited(self._visible(path, owner.split(".")), names[1:])
        else:
            sees_members = file.has_implicit_self or file.function_at(at) is None
            around = _outward(owner) if sees_members else ()
            tries = (self._of_self(path, each, names) for each in around)
            found = _first(tries) or self._visible(path, names)
        return found or _UNKNOWN

    def _of_self(self, path: str, owner: str, names: list[str]) -> Resolution | None:
        """Look for a member of the type whose code this is, which need not be declared here."""
        if not names:
            return None
        own = self._defined(path, f"{owner}.{names[0]}")
        if own and not path.endswith((".go", ".rs")):
            return self._descended(own, names[1:])
        declared = self._defined(path, owner) or self._visible(path, owner.split("."))
        member = self._member(declared, names[0]) if declared else None
        return self._descended(member or own, names[1:])

    def _visible(self, path: str, names: list[str]) -> Resolution | None:
        """Look for a name that is used outside any scope of its own."""
        file = self.sources.bindings(path)
        if file is None:
            return None
        beside = modules.package_files(self.sources, path, file.packages, names[0])
        importing = modules.files_importing_for(self.sources, path)
        return (
            self._named_in(path, names)
            or _first(self._declared_in(each, names) for each in beside)
            or _first(self._through_wildcards(each, names) for each in importing)
            or self._by_full_name(path, names)
        )

    def _declared_in(self, path: str, names: list[str]) -> Resolution | None:
        return self._descended(self._defined(path, names[0]), names[1:])

    def _named_in(self, path: str, names: list[str]) -> Resolution | None:
        """Look for what a file declares, or imports by name."""
        file = self.sources.bindings(path)
        if file is None:
            return None
        imports = [each for each in file.imports if each.name == names[0]]
        lines = [each.start for each in file.defining(names[0]) if each.digest or not imports]
        if any(all(not each.start <= line <= each.end for each in imports) for line in lines):
            return self._declared_in(path, names)
        if not imports:
            return None
        outcomes = [self._imported(path, each, names[1:]) for each in imports]
        best = next((each for each in outcomes if each.status == FOUND), outcomes[0])
        return _reached_by(best, path, imports)

    def _through_wildcards(self, path: str, names: list[str]) -> Resolution | None:
        def search() -> Resolution | None:
            imports = file.imports if (file := self.sources.bindings(path)) else []
            for each in reversed([each for each in imports if each.name == WILDCARD]):
                found = self._imported(path, each, names)
                if found.definitions and len(found.rest) < len(names):  # not only the type's name
                    return _reached_by(found, path, [each])
            return None

        # Only by the first name, since a circle may put more names before it each time round.
        return self._once((path, names[0]), search)

    def _by_full_name(self, path: str, names: list[str]) -> Resolution | None:
        """Look for a name such as `crate::limits::MAX`, which needs no import."""
        if len(names) < 2 or not path.endswith((".rs", ".java", ".kt", ".cs")):
            return None
        found = self._imported(path, ImportedName("", ""), names)
        return found if found.status == FOUND else None

    def _imported(self, path: str, imported: ImportedName, names: list[str]) -> Resolution:
        names = [*filter(None, imported.member.split(".")), *names]

        def search() -> Resolution | None:
            if imported.member and not imported.module:  # another name for one of its own
                return self._declared_in(path, names) or self._named_in(path, names)
            is_external = modules.resolves_imports(path)
            for files, rest in modules.candidates(self.sources, path, imported.module, names):
                is_external = False
                if rest and (found := _first(self._exported(each, rest) for each in files)):
                    return found
                if imported.name == WILDCARD and len(rest) == len(names):
                    break  # that was the very module, so those around it are not meant
            return Resolution(EXTERNAL) if is_external else None

        return self._once((path, imported, *names), search) or _UNKNOWN

    def _once(self, question: object, search: Callable[[], Resolution | None]) -> Resolution | None:
        """Run a search unless it is under way or has failed, or circles would be walked forever."""
        if question in self._tried or self._depth > _MOST_NESTED:
            return None
        count, has_failed = len(self._tried), False
        self._tried[question] = None
        self._depth += 1
        try:
            has_failed = (found := search()) is None
            return found
        finally:
            self._depth -= 1
            # Those inside it may have failed only because they led back to it.
            while not (has_failed and self._depth) and len(self._tried) > count:
                self._tried.popitem()

    def _exported(self, path: str, names: list[str]) -> Resolution | None:
        if not modules.passes_on_imports(path):
            return self._declared_in(path, names)
        return self._named_in(path, names) or self._through_wildcards(path, names)

    def _descended(self, found: Resolution | None, names: list[str]) -> Resolution | None:
        """Follow the members that come after a name, as far as they are known."""
        for position, name in enumerate(names):
            if found is None or found.status != FOUND:
                break
            member = self._member(found, name)
            if member is None:
                return replace(found, rest=tuple(names[position:]))
            found = replace(member, holder=found, imports=())
        return found

    def _member(self, holder: Resolution, name: str) -> Resolution | None:
        file = self.sources.bindings(holder.path) if holder.definitions else None
        if file is None:
            return None

        def search() -> Resolution | None:
            path, full_name = holder.path, f"{holder.name}.{name}"
            if holder.kind == "type":
                beside = modules.files_sharing_types(self.sources, path, file.packages, full_name)
                tries = (self._defined(each, full_name) for each in chain([path], beside))
                return _first(tries) or self._inherited(holder, [name])
            if key := _found(path, file.keys_in(holder.definitions, name)):
                return key
            made = self._made_from(holder)
            return self._member(made, name) if made else None

        places = [each.start_byte for each in holder.definitions]
        return self._once((holder.path, holder.name, name, *places), search)

    def _defined(self, path: str, name: str) -> Resolution | None:
        file = self.sources.bindings(path)
        return _found(path, file.defining(name)) if file else None

    def _inherited(self, holder: Resolution | None, names: list[str]) -> Resolution | None:
        if holder is None or not names:
            return None
        for declared in holder.definitions:
            for origin in declared.origins:
                base = self._visible(holder.path, origin.split("."))
                if base and not base.rest and (member := self._member(base, names[0])):
                    return self._descended(member, names[1:])
        return None

    def _made_from(self, value: Resolution) -> Resolution | None:
        """Return the type that a value has, or else the function or value that it comes from."""
        for each in value.definitions:
            for name in filter(None, [named_type(each.type), *each.origins]):
                if name == "Self":
                    name = owner_of(each.name)
                made = self.resolve(value.path, name, each.end_byte - 1)
                if made.definitions and all(part in _CONSTRUCTORS for part in made.rest):
                    return made
        return None


def _found(path: str, definitions: list[Definition]) -> Resolution | None:
    return Resolution(FOUND, path, tuple(definitions)) if definitions else None


def _first(tries: Iterable[Resolution | None]) -> Resolution | None:
    return next(filter(None, tries), None)


def _outward(owner: str) -> Iterator[str]:
    while owner:
        yield owner
        owner = owner_of(owner)


def _reached_by(found: Resolution, path: str, imports: list[ImportedName]) -> Resolution:
    """Note the imports at the first step of a resolution."""
    if found.holder:
        return replace(found, holder=_reached_by(found.holder, path, imports))
    return replace(found, imports=(*((path, each) for each in imports), *found.imports))
