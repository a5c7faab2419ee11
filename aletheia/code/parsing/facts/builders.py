"""Builds the term for an expression, statement or declaration from the terms of its children.

A node with the role `call` is built by the function `call`, and so on.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from aletheia.code.facts import quote
from aletheia.code.parsing.facts import terms
from aletheia.code.parsing.facts.terms import LITERALS, Term, joined, name_of, operands
from aletheia.code.parsing.syntax import types

MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
MIRRORED |= {sign: sign for sign in ("==", "!=", "===", "!==")}

_ASSIGNS = re.compile(r"(?:[-+*/%&|^.:]|\*\*|//|<<|>>>?|&&|\|\||\?\?)?=")
_ENDS_A_LABEL = (":", "=>", "->", ")", "then")
_SAME_SIGN = {"~=": "!=", "-eq": "==", "-ne": "!=", "-lt": "<", "-le": "<=", "-gt": ">"}
_SAME_SIGN |= {"-ge": ">=", "=": "==", "not": "!"}
_AFTER_CALLEE = ("arguments", "initializer", "value")
_CLOSINGS = (")", "]", "}")
# The idioms of standard libraries.
_ADD_NOTHING = types("to_string to_owned into freeze")  # after a literal
_WRAP_A_VALUE = types("String.from Object.freeze frozenset Collections.unmodifiableList")
_MAKE_A_LIST = types(
    """vec! listOf setOf arrayOf mutableListOf mutableSetOf List.of Set.of Arrays.asList EnumSet.of
    List Seq Vector"""
)


def code(children: Sequence[Term], kind: str = "code", label: str = "") -> Term:
    """Return a term that is spelled as its tokens, less those that formatters add."""
    words: list[str] = []
    for child in children:
        if child.text in _CLOSINGS and words[-1:] == [","]:
            words.pop()
        if child.text != ";":
            words.append(child.text)
    parts = [child for child in children if child.kind != "token"]
    return Term(kind, " ".join(words), parts, label)


def wrapper(children: list[Term]) -> Term:
    inner = operands(children)
    return inner[0] if len(inner) == 1 else code(children)


def spliced(children: list[Term]) -> Term:
    """Return a term that gives way to its parts."""
    return Term("spliced", "", children)


def first(children: list[Term]) -> Term:
    inner = operands(children)
    if not inner or inner[-1].field == "condition":  # a guarded pattern
        return code(children)
    return inner[0]


def last(children: list[Term]) -> Term:
    inner = operands(children)
    return inner[-1] if inner and inner[-1].kind != "code" else code(children)


def member(children: Sequence[Term]) -> Term:
    links = operands(children)
    if len(links) < 2:
        return links[0] if links else code(children)
    if links[-1].kind == "code":
        return code(children)
    text = ".".join([_tight(link) for link in links])
    if {link.kind for link in links} == {"name"}:
        return Term("name", text, label=text).over(links[0], links[-1])
    receiver, label = links[0], links[-1].label or links[-1].text
    if receiver.kind == "number" or receiver.text == name_of(receiver):
        label = text
    return Term("member", text, links[:-1], label).over(links[0], links[-1])


def typename(children: list[Term]) -> Term:
    names = [child for child in operands(children) if child.kind == "name"]
    if names and names[0].field == "type":
        return names[0]
    return member(names) if names else wrapper(children)


def index(children: list[Term]) -> Term:
    inner = operands(children)
    if not inner:
        return code(children)
    label = name_of(inner[0])
    if len(inner) == 2 and inner[1].kind == "string":
        label = f"{label}.{inner[1].label}".lstrip(".")
    return Term("index", f"{_tight(inner[0])}[{joined(inner[1:])}]", inner, label)


def arguments(children: list[Term]) -> Term:
    given = [_as_entry(child) for child in operands(children)]
    return Term("arguments", f"({joined(given)})", given)


def _as_entry(term: Term) -> Term:
    if term.kind == "assignment" and term.label == "=" and term.parts[0].kind == "name":
        return pair(list(term.parts[:2])).over(term, term)
    return term


def argument(children: list[Term]) -> Term:
    return pair(children) if len(operands(children)) == 2 else wrapper(children)


def pair(children: list[Term]) -> Term:
    inner = operands(children)
    if len(inner) != 2:
        return code(children)
    key, value = inner
    label = key.label if key.kind in ("name", "string") and key.label else key.text
    spelled = label if label.isidentifier() or key.kind != "string" else quote(label)
    parts = [value] if key.kind in LITERALS else [value, key]
    return Term("pair", f"{spelled}: {value.text}", parts, label).over(key, value)


def collection(children: Sequence[Term]) -> Term:
    items = [_as_entry(child) for child in operands(children)]
    marks = [child.text for child in children if child.kind == "token"]
    if ";" in marks and "[" in marks:  # a value and how often it is repeated
        return Term("code", f"[{'; '.join([item.text for item in items])}]", items)
    if any(item.kind == "pair" for item in items) or (not items and "{" in marks):
        return Term("map", f"{{{joined(items)}}}", items)
    return Term("list", f"[{joined(items)}]", items)


def several(children: list[Term]) -> Term:
    """Return values that stand side by side, as the results of one `return` do."""
    if len(children) == 1:
        return children[0]
    term = collection(children)
    term.label = "several"
    return term


def mapping(children: list[Term]) -> Term:
    inner = operands(children)
    return collection([pair(inner[at : at + 2]) for at in range(0, len(inner) - 1, 2)])


def table(children: list[Term]) -> Term:
    inner = operands(children)
    if len(inner) < 2:
        return code(children)
    return pair([inner[0], collection(inner[1:]).over(inner[1], inner[-1])])


def composite(children: list[Term]) -> Term:
    """Return the term for a literal with a type before it, which only counts for a struct."""
    inner = operands(children)
    if not inner:
        return code(children)
    if inner[0].kind != "name" or inner[-1].kind != "map":
        return inner[-1]
    return Term("map", inner[0].text + inner[-1].text, [inner[0], *inner[-1].parts])


def alternatives(children: list[Term]) -> Term:
    return collection([choice for child in operands(children) for choice in child.items()])


def call(children: Sequence[Term]) -> Term:
    """Return a term whose parts are the callee, the arguments and whatever trails them."""
    inner = operands(children)
    head: list[Term] = []
    for term in inner:
        if head and (term.kind in ("arguments", "closure") or term.field in _AFTER_CALLEE):
            break
        head.append(term)
    if not head:
        return code(children)
    callee, rest = member(head), inner[len(head) :]
    suffix = "!" if any(child.text == "!" for child in children) else ""
    label = name_of(callee) + suffix if callee.kind != "call" else ""
    has_arguments = bool(rest) and rest[0].kind == "arguments"
    given = rest.pop(0) if has_arguments else arguments([])
    if not rest and (plainer := _without_call(label, head, given)):
        return plainer
    text = " ".join([callee.text + suffix + given.text * has_arguments, *[t.text for t in rest]])
    return Term("call", text, [callee, given, *rest], label).over(inner[0], inner[-1])


def _without_call(label: str, head: list[Term], given: Term) -> Term | None:
    """Return what a call amounts to, if it only makes a list or hands on a literal."""
    if label in _MAKE_A_LIST:
        return collection(given.parts)
    inner = None
    if label in _WRAP_A_VALUE and len(given.parts) == 1:
        inner = given.parts[0]
    elif label.rpartition(".")[2] in _ADD_NOTHING and not given.parts:
        inner = head[0].parts[0] if head[0].kind == "member" else head[0]
    return inner if inner and inner.kind in ("string", "list", "map") else None


def command(children: list[Term]) -> Term:
    words = [child for child in children if child.field in ("name", "argument")]
    if not words or words[0].kind not in ("string", "name"):
        return code(children)
    callee = Term("name", words[0].text, label=words[0].label).over(words[0], words[0])
    given = arguments(words[1:])
    if callee.label == "return":
        return Term("returns", "return" + given.text, words[1:])
    rest = [child for child in operands(children) if child not in words]
    return Term("call", callee.label + given.text, [callee, given, *rest], callee.label)


def expansion(children: list[Term]) -> Term:
    marks = [child.text for child in children if child.kind == "token"]
    inner = operands(children)
    if len(inner) == 2 and marks[1:-1] in ([":-"], [":="], ["-"], ["="]):
        return Term("binary", f"{inner[0].text} ?? {inner[1].text}", inner, "??")
    return wrapper(children) if marks in (["$"], ["${", "}"]) else code(children)


def strings(children: list[Term]) -> Term:
    pieces = operands(children)
    content = "".join([piece.label for piece in pieces])
    if all(piece.kind == "string" for piece in pieces):
        return terms.from_content(content)
    holes = [hole for piece in pieces for hole in piece.parts]
    spelled = "".join([re.sub(r'^f?"|"$', "", piece.text) for piece in pieces])
    return Term("template", f'f"{spelled}"', holes, content)


def binary(children: list[Term]) -> Term:
    if len(children) != 3:
        return _chain(children)
    left, right = children[0], children[2]
    sign = _SAME_SIGN.get(children[1].text, children[1].text)
    if folded := terms.fold(left.number, sign, right.number):
        return folded
    if left.kind == right.kind == "string" and sign in ("+", ".", ".."):
        return terms.from_content(left.label + right.label)
    if sign in MIRRORED and left.kind in LITERALS and right.kind not in LITERALS:
        left, sign, right = right, MIRRORED[sign], left
    elif sign == "*" and right.kind == "number" and left.kind == "name":
        left, right = right, left
    opening = left.text if left.label == sign else _tight(left)
    term = Term("binary", f"{opening} {sign} {_tight(right)}", [left, right], sign)
    return term.over(children[0], children[2])


def _chain(children: list[Term]) -> Term:
    """Return `a < b < c` as its two comparisons."""
    signs = children[1::2]
    if not signs or len(children) % 2 == 0 or any(sign.kind != "token" for sign in signs):
        return code(children)
    starts = range(0, len(children), 2)
    return code([binary(children[start : end + 1]) for start, end in pairwise(starts)])


def unary(children: list[Term]) -> Term:
    if len(children) != 2:
        return code(children)
    sign, operand = _SAME_SIGN.get(children[0].text, children[0].text), children[1]
    if sign == "-" and operand.number is not None:
        return terms.from_number(-operand.number)
    if sign == "." or (sign == "&" and operand.kind in ("map", "list")):
        return operand
    if sign in ("++", "--"):
        return step(children)
    return Term("unary", sign + " " * sign.isalpha() + _tight(operand), [operand], sign)


def step(children: list[Term]) -> Term:
    signs = [child for child in children if child.text in ("++", "--")]
    inner = operands(children)
    if not signs or len(inner) != 1:
        return code(children)
    one = terms.number("1").over(signs[0], signs[0])
    return Term("assignment", code(children).text, [inner[0], one], signs[0].text[0] + "=")


def tokens(children: list[Term]) -> Term:
    """Return the arguments of a macro, of which the grammar knows only tokens and brackets."""
    groups: list[list[Term]] = [[]]
    for child in children[1:-1]:
        if child.text == ",":
            groups.append([])
        else:
            _add_token(groups[-1], child)
    given = arguments([_from_tokens(group) for group in groups if group])
    given.label = children[0].text if children else ""
    return given


def _add_token(group: list[Term], token: Term) -> None:
    before = [term.text for term in group[-2:]]
    is_declared = before[:1] == ["fn"]
    if token.kind == "name" and before[1:] in (["."], ["::"]):
        group[-2:] = [member([group[-2], token]).over(group[-2], token)]
    elif token.kind != "arguments":
        group.append(token)
    elif before[1:] == ["!"] and group[-2].kind == "name":
        group[-2:] = [call([*group[-2:], token]).over(group[-2], token)]
    elif token.label == "(" and group and group[-1].kind in ("name", "member") and not is_declared:
        group[-1] = call([group[-1], token]).over(group[-1], token)
    elif token.label == "[":
        group.append(collection(token.parts).over(token, token))
    else:
        group.append(token)


def _from_tokens(group: list[Term]) -> Term:
    if len(group) == 1:
        return group[0]
    if len(group) == 3 and group[1].kind == "token":
        build = pair if group[1].text in ("=", ":") else binary
        return build(group).over(group[0], group[-1])
    return code(group).over(group[0], group[-1])


def _tight(term: Term) -> str:
    """Return a term's spelling as an operand, in parentheses if it has an operator of its own."""
    return f"({term.text})" if term.kind in ("binary", "code", "assignment") else term.text


def assignment(children: list[Term]) -> Term:
    """Return a term whose parts are the left side, the right side and whatever else it holds."""
    for at, child in enumerate(children):
        if child.kind == "token" and _ASSIGNS.fullmatch(child.text):
            before, after = operands(children[:at]), operands(children[at + 1 :])
            if before and after:
                return _assigned(children, before, child.text, after[0])
    if len(children) == 1 and children[0].kind == "name":
        return children[0]
    return code([child for child in children if child.kind != "name"])


def _assigned(children: list[Term], before: list[Term], sign: str, right: Term) -> Term:
    names = [term for term in before if term.field == "name"] or before[-1:]
    left = names[0] if len(names) == 1 else collection(names).over(names[0], names[-1])
    rest = [term for term in children if term.kind != "token" and term not in (*names, right)]
    sign = "=" if sign == ":=" else sign
    return Term("assignment", f"{left.text} {sign} {right.text}", [left, right, *rest], sign)


def parameter(children: list[Term]) -> Term:
    """Return a term whose parts are marked `name` and `default`."""
    follows_sign = False
    names = []
    for child in children:
        if child.kind == "token":
            follows_sign = child.text == "="
        elif follows_sign or child.field == "value":
            child.field = "default"
        elif child.kind == "name" and child.field != "external_name":
            child.field = "name"
            names.append(child)
    return code(children, "parameter", names[-1].text if names else "")


def parameters(children: list[Term]) -> Term:
    return code(_with_defaults(children), "parameters")


def _with_defaults(children: list[Term]) -> list[Term]:
    """Return the children with each default moved into the parameter that it stands after."""
    merged: list[Term] = []
    for child in children:
        if len(merged) > 1 and merged[-1].text == "=" and merged[-2].kind == "parameter":
            declared = merged[-2]
            merged[-2:] = [parameter([*declared.parts, merged[-1], child]).over(declared, child)]
        else:
            merged.append(child)
    return merged


def definition(children: list[Term], kind: str) -> Term:
    """Return a function, a closure or a type, whose own name is no part of it."""
    children = _with_defaults(children)
    loose = [child for child in children if _is_loose_parameter(child)]
    if loose:
        children = [child for child in children if child not in loose]
        children.insert(0, parameters(loose).over(loose[0], loose[-1]))
    names = [child for child in children if child.kind == "name" and child.field != "body"]
    rest = [child for child in children if child not in names]
    names = [name for name in names if name.field == "name"] or names
    return code(rest, kind, names[-1].text if names else "")


def _is_loose_parameter(term: Term) -> bool:
    is_bare_name = term.kind == "name" and term.field in ("parameter", "parameters")
    return is_bare_name or term.kind == "parameter"


def implementation(children: list[Term]) -> Term:
    texts = {child.field: child.text for child in children}
    parts = [child for child in children if child.field in ("trait", "body")]
    return code(parts, "type", texts.get("type", ""))


def embedding(children: list[Term]) -> Term:
    """Return a field of a struct, which is a base if it has only a type."""
    inner = operands(children)
    if inner and inner[0].field == "type":
        return code(inner[:1], "bases")
    return code([term for term in inner if term.kind != "name"])


def variant(children: list[Term]) -> Term:
    """Return the members of an enum that one entry declares, each a name or a pair."""
    entries: list[Term] = []
    for child in operands(children):
        if not entries or child.field == "name":
            entries.append(child)
        elif child.kind == "arguments" or child.field in ("value", "raw_value"):
            entries[-1] = pair([entries[-1], child])
    rest = [child for child in children if child.kind in ("decorator", "code")]
    return spliced([*entries, *rest])


def jump(children: list[Term]) -> Term:
    keyword = children[0].text if children else ""
    return code(children, {"return": "returns", "throw": "raises"}.get(keyword, "code"))


def case(children: list[Term]) -> Term:
    """Return a branch of a switch, with the parts that select it marked `label`."""
    for child in children:
        if child.kind == "block" or (child.kind == "token" and child.text in _ENDS_A_LABEL):
            break
        if child.field != "guard":
            child.field = "label"
    return code(children, "case")


def condition(children: list[Term]) -> Term:
    is_negated = any(child.text == "unless" for child in children)
    return code(children, "condition", "unless" if is_negated else "if")


def decorator(children: list[Term]) -> Term:
    inner = operands(children)
    if not inner:
        return code(children)
    applied = call(inner) if inner[-1].kind == "arguments" else member(inner)
    return Term("decorator", "@" + applied.text, [applied], name_of(applied))
