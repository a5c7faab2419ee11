"""The facts of one file, by declaration, with each name followed to its value."""

import re
from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from aletheia.anchors.anchor import Place
from aletheia.code import modules
from aletheia.code.chunks import Chunk, Span
from aletheia.code.declaration import Declaration, innermost, leaf_of
from aletheia.code.facts import Fact, kind_of, quote, setter_of
from aletheia.code.languages import language_of
from aletheia.code.resolve import Resolver
from aletheia.code.symbols import Symbols
from aletheia.errors import BeyondLimits, Missing
from aletheia.model import Pointer
from aletheia.text.display import one_line, shorten

_STRING_OR_NAME = re.compile(r'f?"(?:[^"\\]|\\.)*"|(?<![\w.])([^\W\d][\w$]*(?:\.[\w$]+)*+)(?![(:])')
_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*"|(?<![\w.])(?:-?\d+(?:\.\d+)?|true|false|null)\b')
_PLACEHOLDER = re.compile(r"\{([^\W\d][\w.]*)\}")
_COMMENT_OPENERS = (b"#", b";", b"//", b"<!--", b"-- ")
_OF_THE_HEADING = ("is", "decorated")
_BINDING = ("sets", "lists", "updates")
_LONGEST_CHAIN = 4  # of names that stand for one another
_start_byte = attrgetter("start_byte")
_LONGEST_LINE = 2000
_LONGEST_SHOWN = 100


class FileFacts:
    """The facts of one file. Those of a function are read when a question first needs them."""

    def __init__(self, symbols: Symbols, path: str) -> None:
        self.path = path
        self.has_grammar = language_of(path) is not None
        self.outline = symbols.outline(path)
        self.code = symbols.code(path)
        self._symbols = symbols
        self._facts: list[Fact] = []
        self._bindings: dict[str, list[Fact]] = {}
        self._words_read: set[str] = set()
        self._unread: list[Chunk] = []
        if self.has_grammar:
            facts, self._unread = symbols.facts_outside_chunks(path)
        self._add(facts if self.has_grammar else _lines_as_facts(self.code))

    def _add(self, facts: list[Fact]) -> None:
        self._facts = sorted(self._facts + facts, key=_start_byte)
        for fact in facts:
            is_parameter = (fact.verb, fact.name) == ("includes", "parameters")
            if is_parameter or fact.verb in _BINDING:
                name = fact.value if is_parameter else leaf_of(fact.name)
                insort(self._bindings.setdefault(name, []), fact, key=_start_byte)

    def _read(self, spans: Iterable[Span]) -> None:
        wanted: set[int] = set()
        for start, end in spans:
            first = bisect_right(self._unread, start, key=lambda chunk: chunk.end_byte)
            wanted.update(range(first, bisect_left(self._unread, end, key=_start_byte)))
        if wanted:
            self._add(self._symbols.facts_in(self.path, [self._unread[i] for i in sorted(wanted)]))
            self._unread = [each for i, each in enumerate(self._unread) if i not in wanted]

    def _bindings_for(self, name: str, use: Fact) -> list[Fact]:
        """Return the facts that bind a name's last part: at least all that can matter to `use`."""
        word = leaf_of(name)
        self._read([(use.start_byte, use.end_byte)])
        own = (each for each in self._bindings.get(name, ()) if each.scope == use.scope)
        is_in_function = use.scope[0] > 0 and not use.scope[2]
        is_local = is_in_function and any(each.name in (name, "parameters") for each in own)
        if word not in self._words_read and not is_local:
            self._read(match.span() for match in re.finditer(re.escape(word.encode()), self.code))
            self._words_read.add(word)
        return self._bindings.get(word, [])

    def between(self, start: int, end: int) -> list[Fact]:
        """Return the facts that start in these bytes, in source order."""
        self._read([(start, end)])
        first, last = (bisect_left(self._facts, at, key=_start_byte) for at in (start, end))
        return self._facts[first:last]

    def at_lines(self, first: int, last: int) -> list[Fact]:
        starts = self._line_starts
        return self.between(starts[min(first, len(starts)) - 1], starts[min(last, len(starts) - 1)])

    def arguments_with(self, fact: Fact) -> list[str]:
        """Return all the arguments of the call that a fact's value is passed to."""
        count = bisect_right(self._facts, fact.start_byte, key=_start_byte)
        for call in reversed(self._facts[:count]):
            if fact.start_byte < call.end_byte and (call.verb, call.name) == ("calls", fact.target):
                return members_of(call.value)
        return []

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.code.split(b"\n"))]

    @cached_property
    def lines(self) -> list[str]:
        """The lines of its code, without comments."""
        return self.code.decode(errors="replace").split("\n")

    def declared(self, name: str) -> list[Declaration]:
        return self._symbols.declared(self.path, name)

    def inside(self, name: str) -> list[Fact]:
        """Return the facts of a declaration, or with no name those of the whole file."""
        if not name:
            return self.between(0, len(self.code) + 1)
        facts = []
        for declaration in self.declared(name):
            facts += self.between(declaration.start_byte, declaration.end_byte)
            # Its assignment may start before it does, as in `a, b = 1, 2`.
            first = bisect_left(self._facts, declaration.start_byte, key=_start_byte)
            for fact in self._facts[max(first - 20, 0) : first]:
                binds_it = fact.verb in _BINDING and leaf_of(fact.name) == leaf_of(name)
                if binds_it and fact.end_byte > declaration.start_byte:
                    facts.append(fact)
        return facts

    def holder(self, fact: Fact) -> str:
        """Return the name of the smallest declaration around a fact, or nothing."""
        declaration = innermost(self.outline, fact.start_byte, fact.start_byte + 1)
        return declaration.name if declaration else ""

    def about(self, name: str, wanted: Fact) -> list[Fact]:
        """Return the declaration's facts that speak of what `wanted` does, whatever they say.

        Its own overrule those of what is nested in it, and `t` overrules `other.t`.
        """
        if wanted.verb == "mentions":
            return [fact for fact in self.inside(name) if fact.verb in ("says", "uses")]
        facts = [fact for fact in self.inside(name) if fact.is_about(wanted)]
        if wanted.verb == "includes" and not wanted.name:  # a list may stand behind a name
            return facts + [fact for fact in self.inside(name) if fact.verb == "uses"]
        if wanted.verb == "extends":  # what Go embeds is a field as well
            inner_types = {each.name for each in self.outline if each.kind == "type"} - {name}
            return [fact for fact in facts if not name or self.holder(fact) not in inner_types]
        if wanted.verb not in (*_OF_THE_HEADING, "default", "sets", "lists"):
            return facts
        own = [fact for fact in facts if not fact.nested and self.holder(fact) == name]
        if name and wanted.verb in _OF_THE_HEADING:
            return own
        facts = own or facts
        return [fact for fact in facts if fact.name == wanted.name] or facts

    def setter(self, name: str, use: Fact) -> Fact | None:
        """Return the fact in this file that gives a name its one value, as seen from `use`."""
        return setter_of(name, use, self._bindings_for(name, use))

    def setters(self, use: Fact) -> list[Fact]:
        """Return the facts that give the names in a value their values."""
        return list(filter(None, (self.setter(name, use) for name in names_in(use.value))))

    def is_bound(self, name: str, use: Fact) -> bool:
        """Tell whether a name, or what it is a field of, is a variable that `use` can see."""
        head = name.partition(".")[0]
        if head == "self":
            return bool(self._bindings_for(name, use))
        variables = (fact for fact in self._bindings_for(head, use) if "." not in fact.name)
        return any(fact.scope[0] <= use.start_byte < fact.scope[1] for fact in variables)

    def values(self, fact: Fact) -> Iterator[str]:
        """Yield a fact's value as it is written, and then with ever more of its names replaced."""

        def value_of(name: str) -> str | None:
            setter = self.setter(name, fact)
            return setter.value if setter and setter is not fact else None

        value = fact.value
        for _ in range(_LONGEST_CHAIN):
            yield value
            value, before = substituted(value, value_of), value
            if value == before:
                return

    def value(self, fact: Fact) -> str:
        """Return a fact's value with all the names replaced that this file explains."""
        *_, value = self.values(fact)
        return value

    def shown(self, fact: Fact) -> str:
        """Return the code of a fact for a person to read, with its line if it needs that."""
        start = self.code.rfind(b"\n", 0, fact.start_byte) + 1
        end = self.code.find(b"\n", fact.end_byte - 1)
        line = self.code[start : end if end >= 0 else None].strip()
        speaks_for_itself = fact.verb in ("calls", "compares", "default") and bool(fact.name)
        if speaks_for_itself or len(line) > _LONGEST_SHOWN:
            line = self.code[fact.start_byte : fact.end_byte]
        return shorten(one_line(line.decode(errors="replace")).rstrip(",;:{ "), _LONGEST_SHOWN)


def facts_of(symbols: Symbols, path: str) -> FileFacts:
    """Return the file's facts, which a batch builds only once."""
    return symbols.built(FileFacts, path)


def names_in(value: str) -> list[str]:
    """Return the variables and constants in a value."""
    names: list[str] = []
    substituted(value, names.append)
    return names


def substituted(value: str, value_of: Callable[[str], str | None]) -> str:
    """Return the value with each name replaced for which `value_of` has an answer."""

    def text_for(placeholder: re.Match[str]) -> str:
        known = value_of(placeholder[1]) or ""
        return known[1:-1] if kind_of(known) == "string" else placeholder[0]

    def replacement(match: re.Match[str]) -> str:
        if match[0].startswith('f"'):
            return _PLACEHOLDER.sub(text_for, match[0])
        if not match[1] or kind_of(match[1]) == "constant":
            return match[0]
        return value_of(match[1]) or match[0]

    return _STRING_OR_NAME.sub(replacement, value) if len(value) < _LONGEST_LINE else value


def members_of(value: str) -> list[str]:
    """Return the items of a list or the arguments of a call, given with their brackets."""
    members, depth, start = [], 0, 1
    for piece in re.finditer(r'"(?:[^"\\]|\\.)*"|[][(){},]', value):
        if piece[0] in ("[", "(", "{"):
            depth += 1
        elif piece[0] in ("]", ")", "}"):
            depth -= 1
        if depth == 0 or (depth == 1 and piece[0] == ","):
            members.append(value[start : piece.start()].strip())
            start = piece.end()
    return [member for member in members if member]


def bears_out(fact: Fact, value: str, wanted: Fact) -> bool:
    """Tell whether a fact shows the wanted one, once its value is taken to be `value`."""
    if wanted.verb == "mentions":
        return Fact("says", value=value.removeprefix("f")).shows(wanted)
    if (wanted.verb, fact.verb) == ("includes", "uses"):
        return kind_of(value) == "list" and wanted.value in members_of(value)
    if wanted.verb == "lists" and kind_of(value) == kind_of(wanted.value) == "list":
        return sorted(members_of(value)) == sorted(members_of(wanted.value))
    return replace(fact, value=value).shows(wanted)


def is_another_value(value: str, wanted: str) -> bool:
    """Tell whether the two differ only in their literals, as `(3)` and `(5)` do, or are lists."""
    if kind_of(value) == kind_of(wanted) == "list":
        return sorted(members_of(value)) != sorted(members_of(wanted))
    return value != wanted and _LITERAL.sub("0", value) == _LITERAL.sub("0", wanted)


def _lines_as_facts(source: bytes) -> list[Fact]:
    """Return what a file with no grammar shows: it says each of its lines."""
    facts, offset = [], 0
    for number, line in enumerate(source.split(b"\n"), 1):
        text = line.strip()
        if text and len(text) < _LONGEST_LINE and not text.startswith(_COMMENT_OPENERS):
            said = Fact("says", value=quote(text.decode(errors="replace")))
            end = offset + len(line)
            facts.append(replace(said, start=number, end=number, start_byte=offset, end_byte=end))
        offset += len(line) + 1
    return facts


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
        is_a_function = found.kind == "function" and not found.rest
        return Place(found.path, found.name) if is_a_function else None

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
        def find() -> list[tuple[str, str, int, int]]:
            file = facts_of(self._symbols, path)
            setting = (fact for fact in file.inside(name) if fact.verb in ("sets", "lists"))
            facts = (fact for fact in setting if leaf_of(fact.name) == leaf_of(name))
            return [(file.value(fact), file.shown(fact), fact.start, fact.end) for fact in facts]

        found = self._symbols.view.fact(path, f"constant:{path.rpartition('.')[2]}:{name}", find)
        return [Constant(value, shown, Pointer(path, *lines)) for value, shown, *lines in found]
