"""Swift. An extension declares nothing, but lends its type's name to its members."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.languages import kotlin
from aletheia.code.parsing import rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, descend, field_text, text
from aletheia.code.parsing.preprocessor import hide_directives
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types


def _type(node: Node) -> list[Declared]:
    members = rules.body_of(node)
    if field_text(node, "declaration_kind") != "extension":
        return [Declared(field_text(node, "name").strip("`"), "type", node, members)]
    extended = node.child_by_field_name("name")
    path = ".".join(text(part).strip("`") for part in children_of(extended, "type_identifier"))
    return [Declared(path or "".join(text(extended).split()), "", node, members)]


def _function(node: Node) -> list[Declared]:
    name = node.child_by_field_name("name") if child_of(node, "func") else None
    name = name or child_of(node, "simple_identifier")
    return [Declared(text(name).strip("`"), "function", node)]


def _variables(node: Node) -> Iterator[Declared]:
    for pattern in children_of(node, "pattern"):
        for name in descend(pattern, types("pattern"), "simple_identifier"):
            yield Declared(text(name).strip("`"), "value", node)


def _cases(node: Node) -> Iterator[Declared]:
    for name in node.children_by_field_name("name"):
        yield Declared(text(name).strip("`"), "field", node)


def _without_result(node: Node, children: list[Node]) -> Sequence[Part]:
    arrow = child_of(node, "->")
    if arrow is None:
        return children
    index = children.index(arrow)
    return children[:index] + children[index + 2 :]


_STATEMENTS = StatementSyntax(
    blocks="enum_class_body protocol_body",
    statements="switch_entry computed_getter computed_setter willset_clause didset_clause",
    lists="array_literal",
    items="enum_entry dictionary_literal.key dictionary_literal.value",
    prefixes="dictionary_literal.key",
    ignored="dictionary_literal>:",
    alternatives="if_statement>else",
    ifs="if_statement",
    functions="""protocol_function_declaration init_declaration deinit_declaration
        subscript_declaration computed_property willset_clause didset_clause""",
    types="protocol_declaration typealias_declaration",
    conditions="guard_statement switch_entry",
    loops="repeat_while_statement",
    compounds="do_statement",
    exits="control_transfer_statement",
    imports="import_declaration",
    variables="simple_identifier",
    words="""navigation_suffix>simple_identifier value_argument_label>_
        function_declaration>simple_identifier parameter.external_name prefix_expression+.""",
    bindings="""parameter>simple_identifier lambda_parameter>simple_identifier
        pattern.bound_identifier if_statement.bound_identifier guard_statement.bound_identifier
        while_statement.bound_identifier property_declaration>pattern for_statement.item""",
    patterns="pattern",
    annotations="""type_parameters type_constraints parameter>: parameter+: lambda_parameter>:
        lambda_parameter+: property_declaration>type_annotation?value""",
    definitions="typealias_declaration",
    declarers="property_declaration>value_binding_pattern",
    exit_calls={"call_expression": rb"(?:fatalError|precondition(?:Failure)?|assert|exit)\s*\("},
    failures={"try_expression": rb"try(?!\?)"},
    rewrites={"function_declaration protocol_function_declaration": _without_result},
    has_directives=True,
)

_ROLES = kotlin.SWIFT_LIKE_ROLES | roles(
    ignored="value_binding_pattern optional_type array_type dictionary_type function_type",
    token="throw_keyword catch_keyword",
    string="line_string_literal multi_line_string_literal",
    wrapper="value_argument_label switch_pattern",
    typename="pattern",
    mapping="dictionary_literal",
    function="init_declaration protocol_function_declaration",
    case="switch_entry",
    decorator="attribute",
    modifier="throws",
)

SYNTAX = Syntax(
    grammar="swift",
    rules={
        "class_declaration": _type,
        "protocol_declaration typealias_declaration associatedtype_declaration": rules.TYPE,
        "function_declaration protocol_function_declaration macro_declaration": _function,
        "property_declaration protocol_property_declaration": _variables,
        "enum_entry": _cases,
        "init_declaration": rules.always("init", "function"),
        "deinit_declaration": rules.always("deinit", "function"),
        "subscript_declaration": rules.always("subscript", "function"),
    },
    rewrites={"tuple_expression": tokens.unwrap_unless_operand, "statements": tokens.block},
    literals={
        "line_string_literal": tokens.template("interpolated_expression"),
        "multi_line_string_literal": tokens.text_block(tokens.template("interpolated_expression")),
        "raw_string_literal": tokens.text_block(tokens.exact),
        "hex_literal real_literal": tokens.number,
    },
    mask=hide_directives,
    statements=_STATEMENTS,
    roles=_ROLES,
    zero_means_octal=False,
    has_implicit_self=True,
)
