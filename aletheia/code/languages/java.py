"""Java. A constructor is named after its class: `Uploader.Uploader`."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.bindings import WILDCARD, ImportedName
from aletheia.code.parsing import rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types

_DECLARES_A_LOCAL = types(
    """local_variable_declaration formal_parameter spread_parameter catch_formal_parameter
    enhanced_for_statement resource"""
)
_HINT = rb"@(?:Override|Suppress\w+|SafeVarargs|CanIgnoreReturnValue|CheckReturnValue)\b"


def _fields(node: Node) -> Iterator[Declared]:
    for declarator in node.children_by_field_name("declarator"):
        anonymous_class = child_of(declarator.child_by_field_name("value"), "class_body")
        yield Declared(field_text(declarator, "name"), "field", node, children_of(anonymous_class))


def _modifiers(node: Node, children: list[Node]) -> Sequence[Part]:
    """`final` does not count on a local variable."""
    if node.parent and node.parent.type in _DECLARES_A_LOCAL:
        children = [child for child in children if child.type != "final"]
    return tokens.sorted_words(node, children)


def _creation(node: Node, children: list[Node]) -> Sequence[Part]:
    """`new List<T>()` is `new List<>()`, but an anonymous class can ask for its `T`."""
    if child_of(node, "class_body"):
        return children
    return [child.children[0] if child.type == "generic_type" else child for child in children]


def _imports(node: Node) -> Iterator[ImportedName]:
    path = text(child_of(node, "scoped_identifier", "identifier"))
    name = WILDCARD if child_of(node, "asterisk") else path.rpartition(".")[2]
    yield ImportedName("" if node.type == "package_declaration" else name, path)


_STATEMENTS = StatementSyntax(
    blocks="""block constructor_body interface_body annotation_type_body enum_body_declarations
        module_body""",
    statements="""if_statement.consequence if_statement.alternative for_statement.body
        enhanced_for_statement.body while_statement.body do_statement.body
        switch_block_statement_group+: switch_rule+->""",
    lists="array_initializer element_value_array_initializer enum_body",
    alternatives="if_statement>else",
    ifs="if_statement",
    functions="compact_constructor_declaration static_initializer class_body>block",
    types="annotation_type_declaration class_body",
    conditions="switch_block_statement_group switch_rule",
    loops="do_statement enhanced_for_statement",
    handlers="catch_clause",
    compounds="synchronized_statement try_with_resources_statement",
    exits="yield_statement",
    imports="import_declaration package_declaration",
    words="""field_access.field method_invocation.name method_reference+:: method_declaration.name
        constructor_declaration.name element_value_pair.key annotation.name
        marker_annotation.name""",
    bindings="""formal_parameter.name variable_declarator.name catch_formal_parameter.name
        resource.name enhanced_for_statement.name lambda_expression.parameters
        instanceof_expression.name type_pattern>identifier record_pattern_component>identifier""",
    patterns="inferred_parameters",
    annotations="""type_parameters method_declaration.type formal_parameter.type
        spread_parameter<... field_declaration.type?= constant_declaration.type resource.type
        enhanced_for_statement.type""",
    definitions="record_declaration.parameters",
    declarers="local_variable_declaration.type",
    hints={"annotation marker_annotation": _HINT},
    exit_calls={
        "method_invocation": rb"(?:System\.exit|(?:\w+\.)?check(?:Argument|State))\s*\(",
    },
    failures={"method_invocation": rb"(?:\w+\.)?(?:requireNonNull|checkNotNull)\s*\("},
    rewrites={
        "modifiers": _modifiers,
        "object_creation_expression": _creation,
        "lambda_expression": tokens.unchanged,
        "inferred_parameters formal_parameters": tokens.unwrap,
    },
)

SYNTAX = Syntax(
    grammar="java",
    rules={
        """class_declaration interface_declaration enum_declaration
        annotation_type_declaration""": rules.TYPE,
        """method_declaration constructor_declaration compact_constructor_declaration
        annotation_type_element_declaration""": rules.FUNCTION,
        "record_declaration": rules.record,
        "field_declaration constant_declaration": _fields,
        "enum_constant": rules.named("field", members=rules.body_of),
    },
    containers="enum_body_declarations",
    rewrites={
        "parenthesized_expression": tokens.unwrap,
        "binary_expression": tokens.joined_strings,
        "for_statement": tokens.loop_header,
        "lambda_expression": tokens.lambda_of_one,
        "modifiers": tokens.sorted_words,
        "enum_body": tokens.without(","),
    },
    literals={
        "string_literal": tokens.text_block(tokens.exact),
        "decimal_integer_literal hex_integer_literal decimal_floating_point_literal": tokens.number,
    },
    statements=_STATEMENTS,
    roles=roles(
        number="""decimal_integer_literal hex_integer_literal octal_integer_literal
            binary_integer_literal decimal_floating_point_literal""",
        member="field_access method_reference",
        index="array_access",
        call="method_invocation explicit_constructor_invocation",
        arguments="annotation_argument_list",
        pair="element_value_pair",
        list="array_initializer element_value_array_initializer",
        last="array_creation_expression spread_parameter",
        block="constructor_body",
        parameter="formal_parameter",
        parameters="inferred_parameters",
        variant="enum_constant",
        bases="superclass super_interfaces extends_interfaces",
        alternatives="type_list catch_type",
        first="catch_formal_parameter",
        ignored="throws",
        case="switch_label",
        decorator="marker_annotation",
    ),
    imports={"import_declaration package_declaration": _imports},
    has_implicit_self=True,
)
