"""Finds what gives each name its value, and takes a digest of that.

The digests come from the terms that facts are read from, in which `30 * 60` is `1800` and any quote
is the same. For `const ttl = base * 2`, with both names local, the digest is that of `= 2 * %`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tree_sitter import Node

from aletheia.code import bindings
from aletheia.code.bindings import ASSIGNMENT, SELF, UPDATE, Definition, NameUse, digest_of
from aletheia.code.chunks import Span
from aletheia.code.declaration import Declaration, leaf_of, owner_of
from aletheia.code.parsing.bindings.names import Chain, NameReader
from aletheia.code.parsing.facts.lowering import Lowering, OpenNode
from aletheia.code.parsing.facts.terms import Term
from aletheia.code.parsing.nodes import COMMENTS, child_of, operands, text
from aletheia.code.parsing.tokens import loose_tokens
from aletheia.code.parsing.tree import SourceTree

_BODIES = ("returns", "block")  # of a property
_VALUED = {"function", "closure", "assignment", "pair", "parameter", "decorator", "call", *_BODIES}
_TELLING_MODIFIERS = ("async", "suspend", "synchronized")
_REMOVALS = ("del ", "delete ")
_DECLARERS = ("const", "let", "val", "var")
_AROUND_TYPES = (":", "->", "?")
_SIGNATURES = ("function", "closure", "parameter")
# A line that only traces what happens. Warnings and errors are behaviour that a claim may state.
_LOGGING = re.compile(
    rb"(?i)(?:(?:\w+\.)?_?(?:s?log|logger|logging|console|tracing)(?:\.|::)(?:log)?"
    rb"(?:debug|trace|info\w*)[fw!]?|console\.log|debug!|trace!|info!)\("
)
_WORD = re.compile(rb"[\w\x80-\xff]+")
_UNSCOPED_ENUM = re.compile(rb"(?:typedef\s+)?enum\b(?!\s+(?:class|struct)\b)")
_TYPE_FIELDS = ("type", "return_type", "returns", "result")
_BASE_HOLDERS = ("bases", "arguments")


class AnonymousLowering(Lowering):
    """Spells every local alike, marks each block, and leaves out types, visibility and hints."""

    def __init__(self, tree: SourceTree, names: NameReader) -> None:
        super().__init__(tree.syntax, tree.source, tree.comment_starts)
        self._locals = names.spelled
        self._hints = names.hints

    def _leaf(self, node: Node, role: str) -> Term:
        if role in ("name", "hole") and node.start_byte in self._locals:
            return Term("name", "%", label="%")
        term = super()._leaf(node, role)
        is_idle = term.kind == "modifier" and term.text not in _TELLING_MODIFIERS
        if role == "token" and term.text in _AROUND_TYPES and node.parent:
            is_idle = self._syntax.roles.get(node.parent.type) in _SIGNATURES
        return Term("spliced", "") if is_idle or term.text in _DECLARERS else term

    def _build(self, finished: OpenNode) -> Term:
        if self._hints.has(finished.node, finished.node.type):
            return Term("spliced", "")
        if finished.role == "block":
            finished.children = [each for each in finished.children if self._is_kept(each)]
        term = super()._build(finished)
        if finished.role == "block" and len(term.parts) > 1:
            return Term("block", f"{{{term.text}}}", term.parts)
        return term

    def _is_kept(self, statement: Term) -> bool:
        if not _LOGGING.match(self._source, max(0, statement.start)):
            return True
        for at in range(statement.start, statement.end):
            self._locals.pop(at, None)
        return False


class DefinitionReader:
    """Reads one chunk, given the declarations that it has a part of and all the file's fields."""

    def __init__(
        self, tree: SourceTree, chunk: Span, outline: list[Declaration], fields: set[str]
    ) -> None:
        self._tree = tree
        self._roles = tree.syntax.roles
        self._names = names = NameReader(tree, chunk)
        lowered = AnonymousLowering(tree, names).lower(tree.root, within=chunk)
        self._chunk = chunk
        self._outline = outline
        self._fields = fields
        self._chain_starts = [chain.at for chain in names.chains]
        self._terms = sorted(_valued(lowered), key=lambda pair: (pair[0].start, -pair[0].end))
        self._term_starts = [term.start for term, _ in self._terms]
        self._defined: set[int] = set()  # where names stand that get a value and give none

    def table(self) -> dict[str, Any]:
        declared = [each for each in self._outline if each.start_byte >= self._chunk[0]]
        definitions = [*map(self._declared, declared), *self._others()]
        definitions.sort(key=lambda each: (each.start_byte, -each.end_byte))
        return {
            "definitions": [list(vars(each).values()) for each in definitions],
            "references": list(self._references()),
            "scopes": self._names.scopes,
        }

    def _references(self) -> Iterator[NameUse]:
        """Yield the names that are read, once all definitions have been."""
        for chain in self._names.chains:
            name = chain.name
            if chain.at in self._defined:  # `a.b = 1` reads `a`, but not the value of a local
                name = "" if chain.at in self._names.locals else owner_of(name)
            is_type = chain.token.context.is_annotation and not name.isupper()
            if name not in ("", SELF) and not is_type:
                yield NameUse(name, chain.at, self._tree.lines.at(chain.at), chain.after == "(")

    def _declared(self, declaration: Declaration) -> Definition:
        span = (declaration.start_byte, declaration.end_byte)
        name = self._name_in(span, leaf_of(declaration.name))
        if name:
            self._defined.add(name.start_byte)
        if declaration.kind == "type":
            return Definition(*declaration, origins=self._bases(name))
        written = self._type_of(name)
        definition = self._definition(declaration.name, declaration.kind, span, type=written)
        source = self._tree.source
        is_enumerator = name and name.parent and name.parent.type == "enumerator"
        if not definition.digest and (is_enumerator or source.startswith(b"#", span[0])):  # of C
            definition = replace(definition, digest=digest_of(*loose_tokens(source[slice(*span)])))
        for each in self._outline if is_enumerator else ():
            if each.holds(span[0]) and _UNSCOPED_ENUM.match(source, each.start_byte):
                tag = f"{leaf_of(each.name)}."  # which its members are named without
                return replace(definition, name="".join(declaration.name.rsplit(tag, 1)))
        if name and name.parent and name.parent.type == "const_spec":
            return self._counted(definition, name.parent)
        return definition

    def _counted(self, constant: Definition, spec: Node) -> Definition:
        """Return a constant of Go with the lines above it, if `iota` gives it its value."""
        specs = operands(spec.parent)
        above = specs[: specs.index(spec) + 1]
        valued = next((each for each in reversed(above) if each.child_by_field_name("value")), spec)
        if "iota" not in text(valued):
            return constant
        value = self._definition("", "", valued.byte_range).digest
        start = self._tree.lines.at(specs[0].start_byte)
        return replace(constant, digest=digest_of(value, len(above)), start=start)

    def _others(self) -> Iterator[Definition]:
        """Yield the definitions that are not in the outline."""
        bound = {each.at: each for each in self._names.chains if each.binds}
        for term, parent in self._terms:
            span = (term.start, term.end)
            if term.kind == "pair":
                yield from self._keys(term, parent)
            elif term.kind == "decorator" and (decorated := self._decorated(term)):
                yield self._definition(term.label, bindings.DECORATOR, span, block=decorated)
            for chain, name, kind in self._written(term):
                bound.pop(chain.at, None)
                yield from self._write(chain, name, kind, span)
        for chain in bound.values():
            yield from self._write(chain, chain.name, ASSIGNMENT, (chain.at, chain.at + 1))
        for token in self._names.inner_functions:
            self._defined.add(token.node.start_byte)
            scope = self._names.scope_of(token.text, token.context.block[0])
            yield self._definition(token.text, "function", token.parent.byte_range, scope=scope)

    def _written(self, term: Term) -> Iterator[tuple[Chain, str, str]]:
        """Yield each name that a term gives a value, with the kind of that definition."""
        if term.kind == "assignment":
            left = term.parts[0]
            starts = [each.start for each in left.items()]
            firsts = [chain for start in starts for chain in self._chains(start, left.end)[:1]]
            for chain in self._chains(left.start, left.end):
                if chain in firsts or chain.binds:
                    is_whole = term.label == "=" and chain.after not in ("[", "(")
                    yield chain, chain.name, ASSIGNMENT if is_whole else UPDATE
        elif term.kind == "parameter":
            for chain in [each for each in self._chains(term.start, term.end) if each.binds][:1]:
                yield chain, chain.name, bindings.PARAMETER
        elif term.kind == "call" and term.parts[0].kind == "name":
            for chain in self._chains(term.start, term.start + 1):
                owner, _, method = chain.name.rpartition(".")
                if owner not in ("", SELF) and bindings.UPDATING.fullmatch(method):
                    yield chain, owner, UPDATE
        elif term.kind in ("code", "unary", "binary"):  # `del a[k]`, or Ruby's `a << b`
            for chain in self._chains(term.start, term.end)[:1]:
                yield chain, chain.name, UPDATE

    def _write(self, chain: Chain, name: str, kind: str, span: Span) -> Iterator[Definition]:
        if kind != UPDATE:
            self._defined.add(chain.at)
        if name == SELF:
            return
        root, dot, rest = name.partition(".")
        scope = 0 if root == SELF else self._names.scope_of(root, chain.at)
        owner = "" if scope else self._owner_at(chain.at)
        if root == SELF:
            name = f"{owner or SELF}{dot}{rest}"
        elif owner and (self._tree.syntax.has_implicit_self or not chain.token.context.scope):
            name = f"{owner}.{name}" if f"{owner}.{root}" in self._fields else name
        if not scope and any(each.name == name and each.holds(chain.at) for each in self._outline):
            return
        written = self._type_of(chain.token.node) if chain.binds else ""
        is_only_keys = any(map(_is_only_keys, self._outermost(span)))
        place = {"scope": scope, "block": chain.token.context.block}
        yield self._definition(name, kind, span, **place, type=written, is_only_keys=is_only_keys)

    def _owner_at(self, at: int) -> str:
        return bindings.owner_among(each for each in self._outline if each.holds(at))

    def _keys(self, pair: Term, literal: Term) -> Iterator[Definition]:
        """Yield a literal's entry, which in a struct's literal also assigns a field."""
        span = (pair.start, pair.end)
        key = self._definition(pair.label, bindings.KEY, span, block=(literal.start, literal.end))
        yield key
        if literal.kind == "map" and literal.parts[0].kind == "name":
            struct = literal.parts[0].text
            struct = self._owner_at(pair.start) if struct == "Self" else struct
            if f"{struct}.{pair.label}" in self._fields:
                yield replace(key, name=f"{struct}.{pair.label}", kind=ASSIGNMENT)

    def _definition(self, name: str, kind: str, span: Span, **more: Any) -> Definition:
        start, end = span
        terms = self._outermost(span)
        spellings = [spelling for term in terms if (spelling := _spelling(term))]
        chains = self._chains(start, end)
        used = [self._names.spelled[each.at] for each in chains if each.at in self._names.spelled]
        distinct = list(dict.fromkeys(used))
        digest = digest_of(*spellings, *map(distinct.index, used)) if spellings else ""
        origins = self._origins(terms[-1]) if terms else []
        local_names = () if kind == "function" else distinct
        place = (*self._tree.lines.of(start, end), start, end)
        return Definition(name, kind, *place, digest, local_names, origins=origins, **more)

    def _outermost(self, span: Span) -> list[Term]:
        terms: list[Term] = []
        position = bisect_left(self._term_starts, span[0])
        while position < len(self._terms) and self._term_starts[position] < span[1]:
            term = self._terms[position][0]
            position += 1
            if term.kind in _BODIES and term.start == span[0]:
                continue  # it is around the definition, and not in it
            overhang = self._tree.source[span[1] : term.end].strip(b"; \t\n")
            if not overhang or term.kind == "function":
                terms.append(term)
                position = max(position, bisect_left(self._term_starts, term.end))
        return terms

    def _origins(self, term: Term) -> list[str]:
        if term.kind not in ("assignment", "pair"):
            return []
        value = term.parts[term.kind == "assignment"]
        while value.kind in ("code", "unary") and len(value.parts) == 1:  # `await a`, `&a`, `a?`
            value = value.parts[0]
        head = value.parts[0] if value.kind in ("call", "map") and value.parts else value
        chains = self._chains(head.start, head.end) if head.kind == "name" else []
        return [chain.name for chain in chains[:1]]

    def _chains(self, start: int, end: int) -> list[Chain]:
        starts = self._chain_starts
        return self._names.chains[bisect_left(starts, start) : bisect_left(starts, end)]

    def _name_in(self, span: Span, name: str) -> Node | None:
        word = (_WORD.findall(name.encode()) or [b""])[-1]
        for match in (each for each in _WORD.finditer(self._tree.source, *span) if each[0] == word):
            node = self._tree.root.descendant_for_byte_range(*match.span())
            if node is None or self._roles.get(node.type) != "name":
                continue
            if not node.parent or node.parent.child_by_field_name("type") != node:
                return node  # and not the first word of C#'s `Color Color`
        return None

    def _type_of(self, name: Node | None) -> str:
        """Return the type that is written beside a name. A `const` counts unless on a copy."""
        node = name.parent if name else None
        beside: list[Node] = []
        while node and node.type.endswith("_declarator") and not node.child_by_field_name("type"):
            beside += node.children
            node = node.parent
        if node is None:
            return ""
        fields = (node.child_by_field_name(field) for field in _TYPE_FIELDS)
        written = next(filter(None, fields), None) or child_of(node, "user_type", "nullable_type")
        marks = [each.type for each in beside + node.children if each.type in ("*", "&", "&&", "?")]
        marks += ["const"] if marks and child_of(node, "type_qualifier") else []
        return " ".join([*text(written).lstrip(":").split(), *marks]) if written else ""

    def _bases(self, name: Node | None) -> list[str]:
        siblings = name.parent.children if name and name.parent else []
        holders = [each for each in siblings if self._roles.get(each.type) in _BASE_HOLDERS]
        return [chain.name for each in holders for chain in self._chains(*each.byte_range)]

    def _decorated(self, decorator: Term) -> Span | None:
        """Return the bytes of the declaration that a decorator belongs to."""
        node = self._tree.root.descendant_for_byte_range(decorator.start, decorator.end)
        while node and self._roles.get(node.type) != "decorator":
            node = node.parent
        if node is None:
            return None
        while node.parent and self._roles.get(node.parent.type) == "spliced":
            node = node.parent
        around = node.parent or node
        is_prefix = node.type == "attribute_item" or around.type == "class_body"
        if not is_prefix:
            return around.byte_range
        following = node.next_named_sibling
        while following and (following.type == node.type or following.type in COMMENTS):
            following = following.next_named_sibling
        return (node.start_byte, following.end_byte) if following else None


def _valued(root: Term) -> Iterator[tuple[Term, Term]]:
    """Yield each term that can give something its value, with the term around it."""
    for parent in root.walk():
        for term in parent.parts:
            is_removal = term.kind in ("code", "unary") and term.text.startswith(_REMOVALS)
            is_appending = term.label == "<<" and (parent.kind == "block" or parent is root)
            if term.start >= 0 and (term.kind in _VALUED or is_removal or is_appending):
                yield term, parent


def _is_only_keys(term: Term) -> bool:
    if term.kind != "assignment" or term.parts[1].kind != "map":
        return False
    literal = term.parts[1]
    entries = literal.parts if literal.text.startswith("{") else literal.parts[1:]
    return all(entry.kind == "pair" for entry in entries)


def _spelling(term: Term) -> str:
    """Return what a term says, without the name that it says it of."""
    if term.kind == "assignment" and term.parts[0].kind == "name":
        return f"{term.label} {term.parts[1].text}"
    if term.kind == "pair":
        return f"= {term.parts[0].text}"
    if term.kind == "parameter":
        return next((f"= {part.text}" for part in term.parts if part.field == "default"), "")
    return term.text
