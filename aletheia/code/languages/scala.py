"""Scala 2 and 3. A class and its companion object share a name, like overloads."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.parsing import rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, descend, field_text, operands, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types

_BODIES = ("template_body", "with_template_body", "enum_body")
_AROUND_A_BODY = types("instance_expression indented_block call_expression arguments")
_PATTERNS = types("identifiers tuple_pattern case_class_pattern")


def _name(node: Node) -> str:
    return field_text(node, "name").strip("`")


def _members(value: Node | None) -> list[Node]:
    """Return the members of a type's body, or of the anonymous class that a value is."""
    return [each for body in descend(value, _AROUND_A_BODY, *_BODIES) for each in body.children]


def _body(node: Node) -> list[Node]:
    return _members(node.child_by_field_name("body"))


def _class(node: Node) -> Iterator[Declared]:
    yield Declared(_name(node), "type", node, _body(node))
    for position, parameters in enumerate(children_of(node, "class_parameters")):
        for parameter in children_of(parameters, "class_parameter"):
            if child_of(parameter, "val", "var") or (child_of(node, "case") and not position):
                yield Declared(f"{_name(node)}.{_name(parameter)}", "field", parameter)


def _values(node: Node) -> Iterator[Declared]:
    members = _members(node.child_by_field_name("value"))
    for pattern in node.children_by_field_name("pattern") or node.children_by_field_name("name"):
        for name in descend(pattern, _PATTERNS, "identifier", "operator_identifier"):
            yield Declared(text(name).strip("`"), "value", node, members)


def _cases(node: Node) -> Iterator[Declared]:
    cases = children_of(node, "simple_enum_case", "full_enum_case")
    for case in cases:
        yield Declared(field_text(case, "name"), "field", node if len(cases) == 1 else case)


def _extension(node: Node) -> Iterator[Declared]:
    for parameter in operands(node.child_by_field_name("parameters"))[:1]:
        receiver = field_text(parameter, "type").partition("[")[0]
        is_plain = receiver.replace(".", "").isidentifier()
        yield Declared(receiver if is_plain else "", "", node, node.children_by_field_name("body"))


def _interpolation(_node: Node, children: list[Node]) -> Sequence[Part]:
    """The braces of `${a}` hold no statements."""
    value = children[-1]
    return operands(value) if value.type == "block" else [value]


def _without_indentation(_node: Node, children: list[Node]) -> Sequence[Part]:
    """A value is the same on a line of its own."""
    value = children[-1]
    if value.type == "indented_block" and len(operands(value)) == 1:
        return [*children[:-1], *operands(value)]
    return children


_STATEMENTS = StatementSyntax(
    blocks="""block indented_block template_body with_template_body enum_body case_block
        indented_cases""",
    statements="""if_expression.consequence if_expression.alternative for_expression.body
        while_expression.body try_expression.body finally_clause>_ case_clause.body
        function_definition.body lambda_expression+=>""",
    alternatives="if_expression>else",
    types="object_definition trait_definition enum_definition template_body",
    loops="do_while_expression",
    compounds="try_expression catch_clause",
    exit_calls={
        "call_expression": rb"(?:(?:sys|System)\.exit|sys\.error|require|assert|break)\s*\("
    },
    imports="import_declaration",
    words="""field_expression.field infix_expression.operator function_definition.name
        function_declaration.name""",
    bindings="""parameter.name binding.name lambda_expression.parameters val_definition.pattern
        var_definition.pattern case_clause.pattern enumerator<<- enumerator<=""",
    patterns="""identifiers tuple_pattern case_class_pattern typed_pattern capture_pattern
        infix_pattern""",
    ignored="if_expression>then",
    annotations="""type_parameters parameter.type parameter>: binding.type binding>:
        val_definition.type val_definition>: var_definition.type var_definition>:
        function_definition.return_type function_definition>: function_declaration.return_type
        function_declaration>:""",
    declarers="val_definition>val var_definition>var",
    capitals_bind=False,
    rewrites={
        "interpolation": _interpolation,
        "assignment_expression": tokens.naming_within("arguments"),
        "val_definition var_definition": _without_indentation,
    },
)

SYNTAX = Syntax(
    grammar="scala",
    rules={
        "class_definition": _class,
        "object_definition trait_definition": rules.named("type", _name, _body),
        "enum_definition type_definition": rules.named("type", _name, _body),
        "function_definition function_declaration": rules.named("function", _name),
        "val_definition var_definition val_declaration var_declaration": _values,
        "given_definition": rules.named("value", _name, _body),
        "enum_case_definitions": _cases,
        "extension_definition": _extension,
        "package_clause package_object": rules.namespace,
    },
    rewrites={
        "parenthesized_expression": tokens.unwrap_unless_operand,
        "indented_block": tokens.indented,
    },
    literals={
        "string": tokens.exact,
        "interpolated_string": tokens.template("interpolation"),
        "integer_literal floating_point_literal": tokens.number,
    },
    statements=_STATEMENTS,
    roles=roles(
        token="operator_identifier",
        number="floating_point_literal",
        string="interpolated_string",
        last="interpolated_string_expression",
        first="generic_function",
        member="stable_identifier stable_type_identifier",
        new="instance_expression",
        assignment="val_definition var_definition",
        binary="infix_expression",
        block="indented_block",
        parameters="class_parameters",
        type="object_definition trait_definition enum_definition",
        spliced="enum_case_definitions",
        variant="simple_enum_case full_enum_case",
        bases="extends_clause",
        case="case_clause",
        alternatives="alternative_pattern",
        typed="typed_pattern",
    ),
    returns_last=True,
    has_implicit_self=True,
)
