"""A C or C++ header, where prototypes and `extern` variables are declarations too."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.parsing import rules, syntax, tokens
from aletheia.code.parsing.c_macros import hide_macros
from aletheia.code.parsing.nodes import child_of, children_of, field_text, operands, raw, text
from aletheia.code.parsing.preprocessor import defined_macros, lexed_comments
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types

_TAGGED = types("struct_specifier union_specifier enum_specifier class_specifier")
_WITHOUT_FIELDS = types("parenthesized_declarator reference_declarator attributed_declarator")
_INDIRECT = types("pointer_declarator reference_declarator array_declarator")


def _spelled(name: Node | None) -> str:
    """Return a name without template arguments, dotted where it is qualified."""
    path = []
    while name and name.type == "qualified_identifier":
        path.append(field_text(name, "scope").partition("<")[0].strip())
        name = name.child_by_field_name("name")
    if name and name.type == "operator_cast":
        path.append("operator " + field_text(name, "type").partition("<")[0].rpartition("::")[2])
    elif name and name.type == "operator_name":
        path.append(re.sub(r"^operator(?=\w)", "operator ", "".join(text(name).split())))
    else:
        path.append("".join(text(name).partition("<")[0].split()))
    return ".".join(part for part in path if part)


def _declared(declarator: Node) -> tuple[str, bool]:
    """Return the name in a declarator, and whether it is a function and not a pointer to one."""
    is_function = False
    while declarator.type.endswith("_declarator"):
        if declarator.type == "function_declarator":
            is_function = True
        elif declarator.type in _INDIRECT:
            is_function = False
        inner = declarator.child_by_field_name("declarator")
        if inner is None and declarator.type in _WITHOUT_FIELDS:
            candidates = [each for each in operands(declarator) if "modifier" not in each.type]
            inner = next(iter(candidates), None)
        if inner is None:
            return "", False
        declarator = inner
    name = _spelled(declarator)
    return name, is_function or "operator " in name


def _without_namespaces(name: str, node: Node) -> str:
    """Drop from `net::Uploader::send` what the file shows to be a namespace."""
    *scopes, last = name.split(".")
    if not scopes:
        return name
    known = {"std"}
    around = node.parent
    while around:
        if around.type == "namespace_definition":
            known.update(field_text(around, "name").split("::"))
        around = around.parent
    return ".".join([*(scope for scope in scopes if scope not in known), last])


def _function(node: Node) -> Iterator[Declared]:
    declarator = node.child_by_field_name("declarator")
    if declarator is None:
        return
    name, is_function = _declared(declarator)
    written, arguments = field_text(node, "type"), declarator.child_by_field_name("parameters")
    if declarator.type == "parenthesized_declarator" and not is_function:
        name, written, arguments = written, "", declarator  # how C reads `TEST(name) {`
    elif not is_function:
        return
    name, is_member = _without_namespaces(name, node), is_in_class(node)
    yield Declared(name, "function", node, role="" if is_member else syntax.FULFILS)
    if name.isupper() and not is_member and not written:
        # TEST(Suite, Case) { ... } is told from its fellows by the macro's arguments.
        words = [text(each) for each in operands(arguments)]
        if words and all(word.isidentifier() for word in words):
            yield Declared(".".join([name, *words]), "function", node)


def _tagged(node: Node, statement: Node | None = None) -> Iterator[Declared]:
    """Yield a struct, union, enum or class. Without a body it is only a mention."""
    if body := node.child_by_field_name("body"):
        name = _spelled(node.child_by_field_name("name"))
        yield Declared(name, "type" if name else "", statement or node, body.children)


def _declaration(node: Node) -> Iterator[Declared]:
    written = node.child_by_field_name("type")
    tagged = written if written and written.type in _TAGGED else None
    tag = _spelled(tagged.child_by_field_name("name")) if tagged else ""
    members = rules.body_of(tagged) if tagged else []
    names = [_declared(each) for each in node.children_by_field_name("declarator")]
    is_typedef = node.type == "type_definition"
    if tagged and (tag or not names) and not (is_typedef and (tag, False) in names):
        yield from _tagged(tagged, node)
        members = members if is_typedef else []
    for name, is_function in names:
        if is_typedef:
            yield Declared(name, "type", node, members)
            members = []
        else:
            yield from _variable_or_prototype(node, name, members, is_function=is_function)


def _variable_or_prototype(
    node: Node, name: str, members: list[Node], *, is_function: bool
) -> Iterator[Declared]:
    storage = {text(each) for each in children_of(node, "storage_class_specifier")}
    is_member = node.type == "field_declaration" or is_in_class(node)
    has_type = node.child_by_field_name("type") is not None
    if not is_function:
        role = "" if is_member else syntax.FULFILS
        if "extern" in storage and not child_of(node, "init_declarator"):
            role = syntax.ANNOUNCES
        yield Declared(_without_namespaces(name, node), "value", node, members, role=role)
    elif is_member:
        if has_type or not name.isupper():  # else it is the call of a macro
            yield Declared(name, "function", node, role=syntax.ANNOUNCES)
    elif has_type and not storage & {"static", "inline"}:  # else it is defined in this file
        yield Declared(name, "function", node, role=syntax.ANNOUNCES)


def is_in_class(node: Node) -> bool:
    around = node.parent
    while around and around.type == "template_declaration":
        around = around.parent
    return around is not None and around.type == "field_declaration_list"


def _friend(node: Node) -> list[Declared]:
    return [Declared("", "", node, children_of(node, "function_definition"))]


def _adjacent_strings(_node: Node, children: list[Node]) -> Sequence[Part]:
    """clang-format splits a long string in two."""
    parts: list[bytes] = []
    for child in children:
        content = raw(child)
        if parts and parts[-1].endswith(b'"') and child.type == "string_literal":
            parts[-1] = parts[-1][:-1] + content.partition(b'"')[2]
        else:
            parts.append(content)
    return parts


def _subscript(_node: Node, children: list[Node]) -> Sequence[Part]:
    """The C++ grammar has a node for the brackets, and the C grammar none."""
    brackets = children[-1]
    return [*children[:-1], *brackets.children] if brackets.is_named else children


def _without_local_const(node: Node, children: list[Node]) -> Sequence[Part]:
    if node.parent and node.parent.type in ("compound_statement", "case_statement"):
        return [child for child in children if raw(child) != b"const"]
    return children


_STATEMENTS = StatementSyntax(
    statements="""if_statement.consequence else_clause+else for_statement.body
        for_range_loop.body while_statement.body do_statement.body case_statement+:""",
    lists="initializer_list enumerator_list",
    ifs="if_statement",
    types="class_specifier struct_specifier union_specifier enum_specifier alias_declaration",
    conditions="case_statement",
    loops="do_statement for_range_loop",
    handlers="catch_clause",
    compounds="namespace_definition linkage_specification",
    exits="co_return_statement",
    imports="using_declaration",
    wrappers="template_declaration attributed_statement",
    words="namespace_identifier qualified_identifier.name function_declarator>identifier",
    scopes="declaration>function_declarator field_declaration>function_declarator",
    bindings="""parameter_declaration.declarator optional_parameter_declaration.declarator
        declaration.declarator for_range_loop.declarator""",
    patterns="""init_declarator pointer_declarator reference_declarator array_declarator
        structured_binding_declarator""",
    uses="init_declarator.value array_declarator.size",
    annotations="""template_parameter_list template_declaration>template trailing_return_type
        function_definition.type parameter_declaration.type?declarator
        parameter_declaration>type_qualifier optional_parameter_declaration.type
        optional_parameter_declaration>type_qualifier declaration.type?= for_range_loop.type
        for_range_loop>type_qualifier""",
    definitions="alias_declaration",
    indirections="""function_definition>pointer_declarator
        function_definition>reference_declarator parameter_declaration>pointer_declarator
        parameter_declaration>reference_declarator init_declarator>pointer_declarator
        init_declarator>reference_declarator for_range_loop>reference_declarator""",
    exit_calls={"call_expression": rb"(?:std::)?(?:_?exit|abort|terminate|longjmp|assert)\s*\("},
    rewrites={"declaration": _without_local_const},
    has_directives=True,
)

SYNTAX = Syntax(
    grammar="cpp",
    rules={
        "function_definition": _function,
        "declaration field_declaration type_definition": _declaration,
        " ".join(_TAGGED): _tagged,
        "alias_declaration concept_definition": rules.TYPE,
        "enumerator": rules.VALUE,
        "friend_declaration": _friend,
        "namespace_definition": rules.namespace,
    },
    containers="template_declaration linkage_specification declaration_list",
    prefixes="template template_parameter_list requires_clause",
    rewrites={
        "parenthesized_expression condition_clause": tokens.unwrap,
        "subscript_expression": _subscript,
        "for_statement": tokens.loop_header,
        "concatenated_string": _adjacent_strings,
    },
    literals={
        "string_literal raw_string_literal char_literal": tokens.exact,
        "number_literal": tokens.number,
    },
    comments=lexed_comments,
    layout="braces",
    mask=hide_macros,
    masked_declarations=defined_macros,
    statements=_STATEMENTS,
    roles=roles(
        member="qualified_identifier",
        first="""pointer_declarator reference_declarator array_declarator template_type
            template_function template_method field_designator""",
        wrapper="condition_clause",
        assignment="init_declarator field_declaration",
        list="initializer_list",
        pair="initializer_pair",
        call="field_initializer",
        spliced="function_declarator",
        parameter="optional_parameter_declaration",
        type="class_specifier struct_specifier enum_specifier",
        members="enumerator_list",
        variant="enumerator",
        bases="base_class_clause",
        case="case_statement",
        modifier="storage_class_specifier type_qualifier access_specifier",
    ),
    has_implicit_self=True,
)
