"""TypeScript: JavaScript, and types."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from aletheia.code.languages import javascript
from aletheia.code.parsing import rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, descend, field_text, operands, text
from aletheia.code.parsing.syntax import Declared, StatementSyntax, types

_GENERIC_SIGNATURE = rb"\n[ \t]+<(?:\n|(?:const )?[A-Z]\w*(?: extends |,| =|>\())"
_LOOK_BACK = 4096  # bytes, enough for a long comment
_AROUND_MEMBERS = types("type_annotation intersection_type union_type parenthesized_type")


def _members(written: Node | None) -> list[Node]:
    objects = descend(written, _AROUND_MEMBERS, "object_type")
    return [member for each in objects for member in each.children]


def _alias(node: Node) -> list[Declared]:
    members = _members(node.child_by_field_name("value"))
    return [Declared(field_text(node, "name"), "type", node, members)]


def _property(node: Node) -> list[Declared]:
    members = _members(node.child_by_field_name("type"))
    return [Declared(javascript.member_name(node), "field", node, members)]


def _enum(node: Node) -> Iterator[Declared]:
    name, body = field_text(node, "name"), node.child_by_field_name("body")
    yield Declared(name, "type", node, children_of(body))
    for plain in children_of(body, "property_identifier", "string"):
        yield Declared(name + "." + text(plain).strip("'\""), "field", plain)


def _method(node: Node) -> Iterator[Declared]:
    yield Declared(javascript.member_name(node), "function", node)
    if field_text(node, "name") == "constructor":
        for parameter in operands(node.child_by_field_name("parameters")):
            if child_of(parameter, "accessibility_modifier", "readonly"):
                yield Declared(field_text(parameter, "pattern"), "field", parameter)


def _end_signatures(source: bytes) -> bytes:
    """With no semicolon before it, the grammar takes `<T>(x: T): T` for part of the line above."""
    masked = bytearray(source)
    for signature in re.finditer(_GENERIC_SIGNATURE, source):
        above = source[max(signature.start() - _LOOK_BACK, 0) : signature.start()].split(b"\n")
        lines = (line.partition(b" //")[0].strip() for line in reversed(above))
        code = next((line for line in lines if line and not line.startswith((b"/", b"*"))), b"")
        if re.search(rb"(?<!=)[\w>\])}]$", code[-2:]):
            masked[signature.start() + 1] = ord(";")
    return source if masked == source else bytes(masked)


_STATEMENTS = StatementSyntax(
    blocks="interface_body object_type",
    lists="enum_body",
    functions="""function_signature method_signature abstract_method_signature call_signature
        construct_signature""",
    types="abstract_class_declaration type_alias_declaration",
    compounds="internal_module module",
    imports="import_alias",
    wrappers="ambient_declaration",
    words="function_signature.name",
    keys="""public_field_definition.name property_signature.name method_signature.name
        enum_assignment.name enum_body.name""",
    scopes="function_type",
    patterns="required_parameter optional_parameter",
    uses="required_parameter.value optional_parameter.value",
    ignored="""as_expression>as as_expression+as as_expression>const
        satisfies_expression>satisfies satisfies_expression+satisfies non_null_expression>!
        type_assertion>type_arguments variable_declarator>! public_field_definition>!""",
    annotations="""type_parameters asserts_annotation type_predicate_annotation
        required_parameter.type optional_parameter.type optional_parameter>?
        variable_declarator.type catch_clause.type public_field_definition.type?value
        call_expression.type_arguments new_expression.type_arguments
        function_declaration.return_type generator_function_declaration.return_type
        function_expression.return_type generator_function.return_type
        arrow_function.return_type method_definition.return_type function_signature.return_type
        method_signature.return_type abstract_method_signature.return_type""",
    definitions="type_alias_declaration type_annotation",
    flat="required_parameter optional_parameter",
    rewrites={
        """public_field_definition property_signature method_signature
        enum_assignment""": tokens.unchanged
    },
)

SYNTAX = replace(
    javascript.SYNTAX,
    grammar="typescript",
    rules={
        **javascript.SYNTAX.rules,
        "function_signature": rules.FUNCTION,
        "abstract_class_declaration interface_declaration": rules.TYPE,
        "type_alias_declaration": _alias,
        "enum_declaration": _enum,
        "enum_assignment public_field_definition": javascript.member,
        "property_signature": _property,
        "method_definition": _method,
        "method_signature abstract_method_signature": javascript.SYNTAX.rules["method_definition"],
        "internal_module module": rules.namespace,
    },
    containers=f"{javascript.SYNTAX.containers} ambient_declaration",
    prefixes=f"{javascript.SYNTAX.prefixes} declare",
    mask=_end_signatures,
    statements=javascript.SYNTAX.statements.extended(_STATEMENTS),
)
