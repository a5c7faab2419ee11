"""Walks terms from the top and notes the facts that each one yields."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from aletheia.code.chunks import Chunker, Row
from aletheia.code.facts import quote
from aletheia.code.parsing.facts.builders import MIRRORED, collection, several
from aletheia.code.parsing.facts.terms import LITERALS, Term, Unread, digest, name_of, operands
from aletheia.code.parsing.syntax import Syntax, types
from aletheia.code.parsing.tree import LineIndex

_MAX_SAID = 2000
_MAX_PATH = 200
_COMPARISONS = {*MIRRORED, "in", "not in", "is", "is not", "instanceof", "=~"}
_VALUES = {*LITERALS, "name", "member", "call", "index", "list", "map", "template"}
_VALUES |= {"binary", "unary"}
# The idioms of standard libraries, by the last part of the callee's name.
_LOOK_UP = types(
    """get fetch getenv env pop setdefault getattr getOrDefault getOrElse getProperty getint
    getbool getfloat GetValueOrDefault"""
)
_FALL_BACK = types("unwrap_or orElse getOrElse value_or GetValueOrDefault")
_VISITED_AS = {"closure": "function", "map": "list", "number": "member", "template": "string"}

_Scope = tuple[int, int, str]


class _Place(NamedTuple):
    """What surrounds a term."""

    scope: _Scope
    type_scope: _Scope
    in_function: bool = False
    nested: bool = False
    in_inner_closure: bool = False
    receiver: str = ""  # what a method calls its own object, if not `self`
    cases: list[Term] | None = None  # the labels of the switch around it, as they are met


class FactCollector:
    """A term is visited by the method for its kind, and entered if there is none."""

    def __init__(
        self, syntax: Syntax, source: bytes, lines: LineIndex, chunker: Chunker | None = None
    ) -> None:
        self._source = source
        self._lines = lines
        self._chunker = chunker
        self._skipped: Unread | None = None  # the latest function, if its locals are not known
        self._rows: dict[Row, None] = {}
        self._syntax = syntax
        self._place = _Place((0, len(source), ""), (0, len(source), ""))
        self._path = self._callee = ""  # what the term at hand is the value or an argument of
        self._pending: list[tuple[Term, _Place, str, str]] = []
        self._switches: list[tuple[Term, _Place]] = []
        self._locals = {"self"}
        self._parameter_defaults: set[tuple[_Scope, str]] = set()

    def run(self, terms: list[Term]) -> list[Row]:
        """Return the fields of each fact in source order, the outer before the inner."""
        self._enter(terms)
        while self._pending:
            term, self._place, self._path, self._callee = self._pending.pop()
            if visit := _visitor(term.kind):
                visit(self, term)
            else:
                self._enter(term.parts)
        for switch, place in self._switches:
            self._place = place
            self._note_list(switch, "cases", place.cases or ())
        return sorted(self._rows, key=lambda row: (row[8], -row[9]))  # by start and end byte

    def _enter(self, terms: Sequence[Term], path: str = "", callee: str = "") -> None:
        for term in reversed(terms):
            self._pending.append((term, self._place, path, callee))

    def _note(
        self,
        term: Term,
        verb: str,
        name: str = "",
        value: str = "",
        target: str = "",
        operator: str = "",
        position: int = 0,
    ) -> None:
        if not name and not value:
            return
        place = self._place
        if place.receiver:
            name, value, target = self._as_self(name), self._as_self(value), self._as_self(target)
        nested = place.nested or (verb == "returns" and place.in_inner_closure)
        scope = place.type_scope if name.startswith("self.") else place.scope
        said = (verb, name, value, target, operator, position)
        lines = self._lines.of(term.start, term.end)
        self._rows[*said, *lines, term.start, term.end, nested, scope] = None

    def _as_self(self, text: str) -> str:
        head, dot, rest = text.partition(".")
        return f"self.{rest}" if dot and head == self._place.receiver else text

    # Values

    def _visit_name(self, term: Term) -> None:
        is_plain = term.text[:1].islower() and "." not in term.text
        if is_plain and self._syntax.calls_bare and not self._is_local(term.text):
            self._note(term, "calls", term.text, "()")
        elif not is_plain or not self._is_local(term.text):
            self._visit_member(term)

    def _is_local(self, name: str) -> bool:
        """A function's locals count until the next one, so a skipped one may have to be read."""
        skipped, word = self._skipped, name.rpartition(".")[2].encode()
        if skipped and word in self._source[skipped.start : skipped.end]:
            collector = FactCollector(self._syntax, self._source, self._lines)
            collector.run([skipped])
            self._locals |= collector._locals
            self._skipped = None
        return name in self._locals

    def _visit_member(self, term: Term) -> None:
        if term.kind != "member" or term.text == term.label:
            self._note(term, "uses", value=term.text)
        self._enter(term.parts)

    def _visit_string(self, term: Term) -> None:
        if term.label.strip():
            said = quote(term.label)
            self._note(term, "says", value=said if len(said) <= _MAX_SAID else digest(said))
        self._enter(term.parts)

    def _visit_list(self, term: Term) -> None:
        if term.kind == "list" and term.parts and not self._path:
            self._note(term, "lists", value=term.text)
        self._note_items(self._path, term.parts)
        self._enter(term.parts, self._path, self._callee)

    def _note_items(self, name: str, items: Sequence[Term]) -> None:
        for item in items:
            if item.kind == "pair":
                self._note(item, "includes", name, quote(item.label))
            elif item.kind in _VALUES:
                self._note(item, "includes", name, item.text)

    def _note_list(self, whole: Term, name: str, items: Sequence[Term]) -> None:
        """Note a list that is no value, so that no name is ever followed to it."""
        around = self._place
        self._place = around._replace(scope=(whole.start, whole.start, ""))
        self._note(whole, "lists", name, collection(items).text)
        self._place = around
        self._note_items(name, items)

    def _visit_pair(self, term: Term) -> None:
        path = f"{self._path}.{term.label}" if self._path else term.label
        self._enter(term.parts[1:] if term.parts[-1].kind != "name" else ())
        self._enter(term.parts[:1], path[-_MAX_PATH:], self._callee)
        if not self._path:  # an entry of a map with no name is no variable
            self._place = self._place._replace(scope=(term.start, term.start, ""))
        self._note_value(term, path[-_MAX_PATH:], term.parts[0], self._callee)

    def _note_value(self, term: Term, name: str, value: Term, target: str = "") -> None:
        if name and value.kind not in ("closure", "type"):
            verb = "lists" if value.kind == "list" else "sets"
            self._note(term, verb, name, value.text, target=target)

    def _visit_binary(self, term: Term) -> None:
        left, right = term.parts
        if term.label in _COMPARISONS:
            self._note(term, "compares", left.text, right.text, operator=term.label)
        elif term.label in self._syntax.fallbacks and self._is_fallback(term):
            self._note_default(term, _key_of(left) or self._path, right)
        elif term.label == "*" and left.kind == "number" and right.kind == "name":
            self._note(term, "uses", value=term.text)  # an amount with its unit
        self._enter(term.parts)

    def _is_fallback(self, term: Term) -> bool:
        """Tell `x or 5` from the `a or b` of logic."""
        right = term.parts[1]
        if term.label in ("??", "?:") or right.kind in (*LITERALS, "list", "map", "template"):
            return right.kind in _VALUES
        return bool(self._path or self._callee) and right.kind in ("name", "call")

    def _note_default(self, term: Term, name: str, value: Term) -> None:
        # What a parameter's own default says is not overruled further down.
        if (self._place.scope, name.rpartition(".")[2]) not in self._parameter_defaults:
            self._note(term, "default", name, value.text)

    # Calls

    def _visit_call(self, term: Term) -> None:
        callee, given, *trailing = term.parts
        if term.label:
            self._note(term, "calls", term.label, given.text)
            if given.parts:
                self._note_idioms(term, callee, given.parts)
        self._enter(trailing, callee=term.label)
        self._arguments(given.parts, term.label)
        if callee.kind == "member":
            self._enter(callee.parts)
        elif callee.kind != "name":
            self._enter([callee])
        elif "." in callee.text:
            receiver = callee.text.rpartition(".")[0]
            if receiver != "self" and not self._is_local(receiver):
                self._note(callee, "uses", value=receiver)

    def _arguments(self, arguments: Sequence[Term], callee: str) -> None:
        if not callee:
            self._enter(arguments)
            return
        position = 0
        for argument in arguments:
            if argument.kind == "pair":
                value = argument.parts[0]
                self._note(argument, "passes", argument.label, value.text, target=callee)
                self._enter([value], argument.label, callee)
                continue
            position += 1
            if argument.kind != "closure":
                self._note(argument, "passes", "", argument.text, target=callee, position=position)
            self._enter([argument], callee=callee)

    def _note_idioms(self, term: Term, callee: Term, arguments: Sequence[Term]) -> None:
        receiver, _, method = term.label.rpartition(".")
        if term.label in self._syntax.raisers:
            self._note(term, "raises", name_of(arguments[0]) or term.label)
        elif term.label in self._syntax.includers:
            self._note(term, "extends", name_of(arguments[0]))
        elif method in _FALL_BACK and len(arguments) == 1:
            name = receiver or self._path or (_key_of(callee.parts[0]) if callee.parts else "")
            self._note_default(term, name, arguments[0])
        elif method in _LOOK_UP and len(arguments) == 2 + (method == "getattr"):
            key, fallback = arguments[-2:]
            if fallback.kind == "pair" and fallback.label == "default":
                fallback = fallback.parts[0]
            if key.kind in ("string", "name") and fallback.kind in _VALUES:
                self._note_default(term, key.label, fallback)

    def _visit_decorator(self, term: Term) -> None:
        self._note(term, "decorated", term.label)
        applied = term.parts[0]
        if applied.kind == "call":
            self._arguments(applied.parts[1].parts, term.label)

    # Statements

    def _visit_assignment(self, term: Term) -> None:
        left, right, *rest = term.parts
        self._enter(rest)
        if left.kind != "list":
            self._assign(term, left, right)
        elif right.kind == "list" and len(right.parts) == len(left.parts):
            for name, value in zip(left.parts, right.parts, strict=True):
                self._assign(term, name, value)
        else:
            for name in left.parts:
                if name_of(name):
                    self._note(term, "updates", name.label, right.text, operator="=")
                    self._declare(name)
            self._enter([right])

    def _assign(self, term: Term, left: Term, right: Term) -> None:
        name = name_of(left)
        if left.kind == "index" and left.parts[-1].kind != "string":
            if name:
                self._note(term, "updates", name, right.text, operator=".=")
            name = ""
        elif term.label == "=":
            self._note_value(term, name, right)
        elif name:
            self._note(term, "updates", name, right.text, operator=term.label)
            if term.label[:-1] in self._syntax.fallbacks:
                self._note_default(term, name, right)
        self._declare(left)
        self._enter([right], name)
        if left.kind != "name":
            self._enter(left.parts)

    def _declare(self, name: Term) -> None:
        if self._place.in_function and name.kind == "name":
            self._locals.add(name.text)

    def _visit_condition(self, term: Term) -> None:
        tests = [part for part in term.parts if part.field == "condition"]
        branches = [part for part in term.parts if part.field != "condition"]
        if tests and branches:
            unset = name_of(tests[0]) if term.label == "unless" else _tested_as_unset(tests[0])
            action = branches[0]
            while action.kind in ("block", "statement") and len(action.parts) == 1:
                action = action.parts[0]
            if unset and action.kind == "assignment" and action.label == "=":
                left, right = action.parts[:2]
                if name_of(left) == unset:
                    self._note_default(action, unset, right)
        self._enter(term.parts)

    def _visit_returns(self, term: Term) -> None:
        for result in operands(term.parts):
            self._note_result(result)
        self._enter(term.parts)

    def _note_result(self, result: Term) -> None:
        if result.kind == "arguments":
            result = several(list(result.parts)).over(result, result)
        self._note(result, "returns", value=result.text)
        if result.kind == "list" and result.label == "several":
            for part in result.parts:
                self._note(part, "returns", value=part.text)

    def _note_last_expression(self, body: Term) -> None:
        pending = [body]
        while pending:
            term = pending.pop()
            if term.kind == "block":
                pending += [part for part in term.parts if part.kind != "catch"][-1:]
            elif term.kind == "condition":
                pending += [part for part in term.parts if part.field != "condition"]
            elif term.kind == "switch":
                branches = [inner for part in term.parts for inner in (part, *part.parts)]
                pending += [branch for branch in branches if branch.kind == "case"]
            elif term.kind == "case":
                pending += [part for part in term.parts if part.field != "label"][-1:]
            elif term.kind in _VALUES:
                self._note_result(term)

    def _visit_raises(self, term: Term) -> None:
        for raised in operands(term.parts)[:1]:
            self._note(term, "raises", name_of(raised))
        self._enter(term.parts)

    def _visit_catch(self, term: Term) -> None:
        heads = [part for part in operands(term.parts) if part.kind != "block"]
        names = [head for head in heads if head.kind in ("name", "list", "parameters")]
        if names:
            # Of a variable and its type, the type comes last unless the grammar marks the variable.
            caught = [name for name in names if name.field not in ("name", "variable")][-1:]
            self._locals.update(name.text for name in names if name not in caught)
        else:
            branches = [branch for head in heads for branch in head.parts if branch.kind == "case"]
            caught = [part for branch in branches for part in branch.parts if part.field == "label"]
        while caught:
            error = caught.pop()
            if error.kind in ("list", "parameters"):
                caught += error.parts
            elif error.kind == "parameter":
                caught += error.parts[:1]
            else:
                self._note(error, "catches", name_of(error))
        self._place = self._place._replace(cases=None)
        self._enter([part for part in term.parts if part not in names])

    def _visit_switch(self, term: Term) -> None:
        self._place = self._place._replace(cases=[])
        self._switches.append((term, self._place))
        self._enter(term.parts)

    def _visit_case(self, term: Term) -> None:
        cases = self._place.cases
        for part in term.parts:
            if part.field == "label" and cases is not None and part.text not in ("", "_"):
                cases += part.items()
        self._enter(term.parts)

    # Declarations

    def _visit_modifier(self, term: Term) -> None:
        self._note(term, "is", term.text)

    def _visit_bases(self, term: Term) -> None:
        for part in term.parts:
            for base in part.items():
                self._note(base, "extends", name_of(base))
        self._enter([part for part in term.parts if part.kind not in ("name", "list", "modifier")])

    def _visit_type(self, term: Term) -> None:
        scope = (term.start, term.end, term.label)
        self._place = self._place._replace(scope=scope, type_scope=scope)
        for part in reversed(term.parts):
            if part.field == "superclasses":
                self._visit_bases(part)
            elif part.field == "trait":
                self._note(part, "extends", name_of(part), target=term.label)
            elif part.kind == "parameters":
                self._parameters(part)
            else:
                self._enter([part], term.label if part.kind == "members" else "")

    def _visit_members(self, term: Term) -> None:
        members = [part for part in term.parts if part.kind in ("name", "pair")]
        names = [Term("name", member.label).over(member, member) for member in members]
        self._note_list(term, self._path or "members", names)
        for member in members:
            if member.kind == "pair":
                self._note_value(member, member.label, member.parts[0])
                self._enter(member.parts[:1], member.label)
        self._enter([part for part in term.parts if part.kind not in ("name", "pair")])

    def _visit_function(self, term: Term) -> None:
        around = self._place
        if not around.in_function:
            self._locals, self._skipped = {"self"}, None
        if isinstance(term, Unread):
            # At the very start of a file, a function's scope could be mistaken for the file's.
            chunker = self._chunker if term.start else None
            if chunker and chunker.skips(term.start, term.end, term.size, around.type_scope):
                self._skipped = term
                return
            term = term.lower().over(term, term)
        is_named = term.kind == "function" or bool(self._path and not self._callee)
        inside = around._replace(
            scope=(term.start, term.end, ""),
            in_function=True,
            nested=around.nested or (around.in_function and is_named),
            in_inner_closure=around.in_function,
            cases=None,
        )
        signature = inside._replace(nested=around.nested or around.in_function)
        for part in term.parts:
            if part.field == "receiver" and part.parts:
                inside = inside._replace(receiver=part.parts[0].label or around.receiver)
        for part in reversed(term.parts):
            if part.field in ("receiver", "result"):
                continue
            self._place = signature if part.kind in ("parameters", "modifier") else inside
            if part.kind == "parameters":
                self._parameters(part)
                continue
            returns_last = self._syntax.returns_last or part.text.startswith("= ")
            is_result = returns_last if part.kind == "block" else part.field == "body"
            if is_result:
                self._note_last_expression(part)
            self._enter([part])

    def _parameters(self, term: Term) -> None:
        names = []
        for part in term.parts:
            if part.kind == "name":
                names.append(part)
            elif part.kind == "parameter":
                names += [name for name in part.parts if name.field == "name"]
        self._locals.update(name.text for name in names)
        self._note_list(term, "parameters", [name for name in names if name.text != "self"])
        self._enter([part for part in term.parts if part.kind != "name"])

    def _visit_parameter(self, term: Term) -> None:
        for part in term.parts:
            if part.field == "default":
                self._note(term, "default", term.label, part.text)
                if part.text != "null":
                    self._parameter_defaults.add((self._place.scope, term.label))
                self._enter([part], term.label)
            elif part.field not in ("name", "external_name"):
                self._enter([part])


@cache
def _visitor(kind: str) -> Callable[[FactCollector, Term], None] | None:
    return getattr(FactCollector, f"_visit_{_VISITED_AS.get(kind, kind)}", None)


def _key_of(term: Term) -> str:
    """Return the name of what is read: `PORT` of `getenv("PORT")`."""
    if term.kind == "call":
        arguments = term.parts[1].parts
        if len(arguments) == 1 and arguments[0].kind == "string":
            return arguments[0].label
    return name_of(term)


def _tested_as_unset(test: Term) -> str:
    """Return the name that a condition finds to have no value, or nothing."""
    if test.kind == "unary" and test.label == "!":
        return name_of(test.parts[0])
    if test.kind == "call" and test.label.endswith(".nil?"):
        return test.label.rpartition(".")[0]
    if test.kind == "binary" and test.label in ("==", "===", "is"):
        left, right = test.parts
        if right.text in ("null", "undefined", "0", '""'):
            return name_of(left)
    return ""
