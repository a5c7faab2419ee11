"""What a quote depends on through the names that it reads, sets and declares."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from aletheia.anchors.quote.quoted import LineRange
from aletheia.anchors.uses import dependency as kinds
from aletheia.anchors.uses.dependency import Dependency
from aletheia.anchors.uses.surroundings import Surroundings
from aletheia.code import bindings
from aletheia.code.bindings import Bindings, Definition, ImportedName, NameUse, digest_of, overlap
from aletheia.code.declaration import Declaration, leaf_of, owner_of
from aletheia.code.resolve import EXTERNAL, FOUND, Resolution, Resolver
from aletheia.code.sources import Sources

_SETTING = (bindings.ASSIGNMENT, "value", "field")
_SCRATCH_NAMES = ("_", "err", "ok")
_CONSTRUCTOR = re.compile(r"(?i)_*(?:init|post_init|initialize|construct(?:or)?|new\w*|default)_*")
_IDLE_DECORATORS = ("Override", "SuppressWarnings", "Deprecated", "Obsolete", "doc", "deprecated")
_INFERRED_TYPES = ("", "var")
_LONGEST_LOCAL = 40  # in lines; a longer one is an inner function, which counts as a long callee
_LINES_WITH_TYPES = 10  # as many as the longest quote keeps of its start


class NameDependencies:
    def __init__(self, sources: Sources, quote: LineRange, around: Surroundings) -> None:
        self._resolver = Resolver(sources.symbols, sources)
        self._file = sources.symbols.bindings(quote.path)
        self._quote = quote
        self._other_branches = around.other_branches()
        self._loops = around.loops()
        near = self._file.near_lines(quote.start, quote.end)
        self._quoted = [each for each in near if self._is_quoted(each)]

    def read(self, wanted: Collection[str] | None) -> Iterator[Dependency]:
        """Yield what the names that it reads stand for; of other files' names, only the wanted."""
        imported = {each.name for each in self._file.imports}
        for reference in self._file.references(self._quote.start, self._quote.end):
            root, *others = reference.name.split(".")
            if scope := self._file.scope_of(root, reference.at):
                yield from self._reaching(reference, scope)
            is_wanted = wanted is None or any(each in wanted for each in [root, *others])
            if is_wanted or root in imported:
                meant = self._resolver.resolve(self._quote.path, reference.name, reference.at)
                yield from self._imports(root, meant)
                yield from self._values(reference, meant)

    def wildcards(self) -> Iterator[Dependency]:
        imports = [each for each in self._file.imports if each.name == bindings.WILDCARD]
        if imports:
            digest = digest_of(*sorted(each.module for each in imports))
            lines = sorted({line for each in imports for line in range(each.start, each.end + 1)})
            yield Dependency(kinds.WILDCARDS, "", digest, lines=lines)

    def overrides(self, words: Collection[str]) -> Iterator[Dependency]:
        """Yield what sets again what it sets. A part of that counts if it is among the words."""
        for own in self._quoted:
            if own.kind == bindings.KEY:
                keys = self._file.near(own.start_byte, bindings.KEY)
                later = [each for each in keys if (each.name, each.block) == (own.name, own.block)]
            elif own.kind in _SETTING and own.name not in _SCRATCH_NAMES:
                writes = self._file.writes(own.name, own.scope)
                later = [each for each in writes if self._may_override(each, own)]
            else:
                continue
            for each in later:
                is_later = each.start_byte >= own.end_byte and not self._is_quoted(each)
                part = each.name[len(own.name) + 1 :].partition(".")[0]
                if is_later and self._may_run(each) and (not part or part.lower() in words):
                    name = own.name if own.scope else leaf_of(own.name)
                    yield from self._dependencies(kinds.OVERRIDE, name, [each])

    def _may_override(self, write: Definition, own: Definition) -> bool:
        """Tell whether it follows in the same function, or changes what was set up at the start."""
        keys = self._file.near(write.start_byte, bindings.KEY)
        if any(key.start_byte == write.start_byte for key in keys):
            return False  # it fills in a new object
        function = self._file.function_at(own.start_byte)
        return function is None or function.holds(write.start_byte) or _is_constructor(function)

    def decorators(self, start_byte: int, end_byte: int) -> Iterator[Dependency]:
        heads = [each.start_byte for each in self._file.around(start_byte)]
        heads += [start_byte, end_byte - 1]
        for each in chain.from_iterable(self._file.near(at, bindings.DECORATOR) for at in heads):
            is_around = each.block[0] < end_byte and start_byte < each.block[1]
            if is_around and each.name not in _IDLE_DECORATORS and not self._is_quoted(each):
                yield from self._dependencies(kinds.DECORATOR, each.name, [each])

    def types(self) -> Iterator[Dependency]:
        first = self._quote.start
        for each in self._quoted:
            is_declared_here = first <= each.start < first + _LINES_WITH_TYPES
            if each.kind == "function" and each.start < first:  # which may be for its decorators
                decorators = self._file.near(each.start_byte, bindings.DECORATOR)
                above = [decorator for decorator in decorators if decorator.end + 1 == first]
                is_declared_here = any(each.holds(decorator.start_byte) for decorator in above)
            if is_declared_here and each.type not in _INFERRED_TYPES:
                name = each.name if each.scope else leaf_of(each.name)
                yield Dependency(kinds.TYPE, name, digest_of(*_type_words(each.type)))

    def _reaching(self, reference: NameUse, scope: int) -> Iterator[Dependency]:
        """Yield the assignments that can have given a local the value that it has here."""
        (root, *keys), at = reference.name.split("."), reference.at
        writes = [each for each in self._file.writes(reference.name, scope) if self._may_run(each)]
        earlier = [each for each in writes if each.end_byte <= at]
        replacing = [each for each in earlier if self._replaces(each, root, at)]
        since = replacing[-1].start_byte if replacing else 0
        reaching = [each for each in earlier if each.start_byte >= since]
        for loop in self._loops:
            if since <= loop.start:
                reaching += [each for each in writes if at < each.start_byte < loop.stop]
        narrowed = self._unquoted(_narrowed(self._file, reaching, root, keys))
        if keys and not reference.is_called:  # a literal that lacks the key says nothing of it
            narrowed = [each for each in narrowed if not (each.is_only_keys and each.name == root)]
        short = [each for each in narrowed if each.end - each.start < _LONGEST_LOCAL]
        yield from self._dependencies(kinds.LOCAL, root, short)
        if replacing and not self._is_quoted(replacing[-1]):
            yield from self._dependencies(kinds.SHADOWED, root, replacing[-2:-1])

    def _replaces(self, write: Definition, name: str, at: int) -> bool:
        """Tell whether nothing of a local's earlier value is left at this byte, after a write."""
        if write.kind == bindings.UPDATE or write.name != name:
            return False
        read = self._file.references(write.start, write.end)
        reads_itself = any(write.holds(each.at) and overlap(each.name, name) for each in read)
        return write.block[0] <= at < write.block[1] and not reads_itself

    def _imports(self, name: str, meant: Resolution) -> Iterator[Dependency]:
        first = meant.steps[0]
        target = f"{first.path}::{first.name}" if first.status == FOUND else ""
        for path, each in first.imports:
            found = Dependency(kinds.IMPORT, name, each.digest, self._other(path), target=target)
            yield replace(found, lines=self._import_lines(path, each))

    def _import_lines(self, path: str, imported: ImportedName) -> list[int]:
        """Return the lines of an import that have this name or its module."""
        numbers = range(imported.start, imported.end + 1)
        if len(numbers) == 1:
            return list(numbers)
        lines = self._resolver.sources.text(path).split("\n")
        words = {imported.name, *re.findall(r"\w+", imported.module)}
        having = [each for each in numbers if words & set(re.findall(r"\w+", lines[each - 1]))]
        return having or [imported.start]

    def _values(self, reference: NameUse, meant: Resolution) -> Iterator[Dependency]:
        """Yield the values and functions that a name leads through."""
        parts, steps = reference.name.split("."), meant.steps
        first_count = len(parts) - len(meant.rest) - len(steps) + 1
        for count, step in enumerate(steps, first_count):
            if not step.definitions or step.kind == "type" or step.definitions[0].scope:
                continue
            name, file = ".".join(parts[:count]), self._resolver.sources.bindings(step.path)
            assert file
            if step.kind in ("function", bindings.KEY):
                writes = [each for each in step.definitions if not _is_setter(file, each)]
            else:
                whole = ".".join([step.name, *parts[count:]])
                at = reference.at if step.path == self._quote.path else -1
                writes = [each for each in file.writes(whole) if self._counts(each, file, at)]
                writes = _narrowed(file, writes, step.name, parts[count:])
            if step.path == self._quote.path:
                writes = self._unquoted(writes)
            kind = kinds.FUNCTION if step.kind == "function" else kinds.VALUE
            yield from self._dependencies(kind, name, writes, step.path)
        if meant.steps[0].imports or meant.status == EXTERNAL:  # which this file may then change
            own = [each for each in self._file.writes(reference.name) if each.kind != "value"]
            own = [each for each in own if "." in each.name or each.kind == bindings.UPDATE]
            at_top = [each for each in own if not self._file.function_at(each.start_byte)]
            yield from self._dependencies(kinds.LOCAL, parts[0], self._unquoted(at_top))

    def _counts(self, write: Definition, file: Bindings, used_at: int) -> bool:
        """Tell whether a write sets a value up, or comes before its use in the same function."""
        function = file.function_at(write.start_byte)
        if write.kind in ("type", "function"):
            return False
        if function is None or (write.kind != bindings.UPDATE and "." not in write.name):
            return True
        if function.holds(used_at):
            return write.end_byte <= used_at and self._may_run(write)
        return _is_constructor(function)

    def _is_quoted(self, definition: Definition) -> bool:
        return definition.start <= self._quote.end and self._quote.start <= definition.end

    def _unquoted(self, definitions: list[Definition]) -> list[Definition]:
        return [each for each in definitions if not self._is_quoted(each)]

    def _may_run(self, write: Definition) -> bool:
        return not any(write.start_byte in branch for branch in self._other_branches)

    def _other(self, path: str) -> str:
        return "" if path == self._quote.path else path

    def _dependencies(
        self, kind: str, name: str, definitions: Iterable[Definition], path: str = ""
    ) -> Iterator[Dependency]:
        for each in definitions:
            if each.digest:
                found = Dependency(kind, name, each.digest, self._other(path), each.locals)
                yield replace(found, lines=range(each.start, each.end + 1), at=each.start_byte)


def _is_constructor(function: Declaration) -> bool:
    name = leaf_of(function.name)
    return name == leaf_of(owner_of(function.name)) or bool(_CONSTRUCTOR.fullmatch(name))


def _is_setter(file: Bindings, function: Definition) -> bool:
    decorators = file.near(function.start_byte, bindings.DECORATOR)
    own = [each for each in decorators if function.holds(each.start_byte)]
    return any(each.name.endswith(".setter") for each in own)


def _narrowed(
    file: Bindings, writes: list[Definition], name: str, keys: list[str]
) -> list[Definition]:
    """Return the writes, with only its own entry of a literal of which one key is used."""
    narrowed = []
    for write in writes:
        if any(other != write and other.holds(write.start_byte) for other in writes):
            continue
        entries = [write]
        for key in keys if write.name == name else ():
            if not (inner := file.keys_in(entries, key)):
                break
            entries = inner
        narrowed += entries
    return narrowed


def _type_words(written: str) -> list[str]:
    """Return a type without what only differs between versions and styles of one language."""
    plain = re.sub(r"\b(?:typing|t|abc|collections)\.", "", written).replace("interface{}", "any")
    words = re.findall(r"\w+|\[\]|[*&?]", plain.lower())
    others = [word for word in words if word not in ("optional", "none", "union")]
    return [*others, "?"] if "optional" in words or "none" in words else others
