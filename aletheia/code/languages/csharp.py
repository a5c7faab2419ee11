"""C#. Properties and events are fields, an indexer is `this`, and `+` is `operator+`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from aletheia.code.bindings import WILDCARD, ImportedName
from aletheia.code.parsing import rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, operands, text
from aletheia.code.parsing.preprocessor import hide_directives
from aletheia.code.parsing.syntax import Declared, StatementSyntax, Syntax, roles


def _fields(node: Node) -> Iterator[Declared]:
    for declarator in children_of(child_of(node, "variable_declaration"), "variable_declarator"):
        yield Declared(field_text(declarator, "name"), "field", node)


def _operator(node: Node) -> list[Declared]:
    symbol = field_text(node, "operator") or " " + re.sub(r"<.*", "", field_text(node, "type"))
    return [Declared("operator" + symbol, "function", node)]


def _destructor(node: Node) -> list[Declared]:
    return [Declared("~" + field_text(node, "name"), "function", node)]


def _usings(node: Node) -> Iterator[ImportedName]:
    for path in operands(node)[-1:]:
        name = field_text(node, "name") or WILDCARD
        yield ImportedName(name, text(path).removeprefix("global::"))


def _own_namespace(node: Node) -> Iterator[ImportedName]:
    yield ImportedName("", field_text(node, "name"))


_STATEMENTS = StatementSyntax(
    blocks="block accessor_list extension_body global_statement",
    statements="""if_statement.consequence if_statement.alternative for_statement.body
        foreach_statement.body while_statement+) do_statement.body using_statement+)
        lock_statement+) switch_section+:
        file_scoped_namespace_declaration+; switch_expression_arm""",
    lists="initializer_expression collection_expression enum_member_declaration_list",
    alternatives="if_statement>else",
    ifs="if_statement",
    functions="""destructor_declaration operator_declaration conversion_operator_declaration
        indexer_declaration accessor_declaration local_function_statement
        anonymous_method_expression""",
    types="struct_declaration delegate_declaration",
    conditions="switch_section switch_expression_arm",
    loops="do_statement",
    handlers="catch_clause",
    compounds="using_statement lock_statement namespace_declaration",
    imports="using_directive",
    variables="identifier implicit_parameter",
    words="""member_access_expression.name member_binding_expression.name argument.name
        method_declaration.name constructor_declaration.name local_function_statement.name
        generic_name>identifier qualified_name>_""",
    bindings="""parameter.name implicit_parameter variable_declarator.name
        variable_declarator>tuple_pattern declaration_expression.name declaration_pattern.name
        parenthesized_variable_designation.name foreach_statement.left catch_declaration.name
        from_clause.name""",
    patterns="tuple_pattern",
    ignored="local_declaration_statement>modifier",
    annotations="""type_parameter_list type_parameter_constraints_clause parameter.type
        method_declaration.returns local_function_statement.type variable_declaration.type?=
        declaration_expression.type foreach_statement.type""",
    definitions="record_declaration>parameter_list delegate_declaration",
    exit_calls={
        "invocation_expression": rb"(?:Environment\.(?:Exit|FailFast)|\w+\.ThrowIf\w+)\s*\(",
        "yield_statement": rb"yield\s+break",
    },
    rewrites={
        "lambda_expression": tokens.unchanged,
        "parameter_list": tokens.unwrap,
        "assignment_expression": tokens.naming_within("initializer_expression"),
    },
    has_directives=True,
)

SYNTAX = Syntax(
    grammar="csharp",
    rules={
        """class_declaration struct_declaration interface_declaration enum_declaration
        delegate_declaration""": rules.TYPE,
        "method_declaration constructor_declaration local_function_statement": rules.FUNCTION,
        "property_declaration event_declaration enum_member_declaration": rules.FIELD,
        "field_declaration event_field_declaration": _fields,
        "operator_declaration conversion_operator_declaration": _operator,
        "record_declaration": rules.record,
        "destructor_declaration": _destructor,
        "indexer_declaration": rules.always("this", "function"),
        "namespace_declaration extension_declaration": rules.namespace,
    },
    containers="global_statement file_scoped_namespace_declaration",
    rewrites={
        "parenthesized_expression": tokens.unwrap,
        "binary_expression": tokens.joined_strings,
        "for_statement": tokens.loop_header,
        "lambda_expression": tokens.lambda_of_one,
        # In `Dictionary<,>` and `int[,]` the commas count the dimensions.
        "type_argument_list array_rank_specifier": tokens.every_child,
    },
    literals={
        """string_literal verbatim_string_literal character_literal
        interpolation_format_clause""": tokens.exact,
        "raw_string_literal": tokens.text_block(tokens.exact),
        "interpolated_string_expression": tokens.text_block(tokens.template("interpolation")),
        "integer_literal real_literal": tokens.number,
    },
    mask=hide_directives,
    statements=_STATEMENTS,
    roles=roles(
        ignored="interpolation_brace",
        string="verbatim_string_literal interpolated_string_expression",
        member="qualified_name member_binding_expression",
        typename="generic_name catch_declaration",
        call="invocation_expression",
        arguments="attribute_argument_list",
        argument="attribute_argument",
        assignment="property_declaration",
        step="postfix_unary_expression",
        list="initializer_expression collection_expression",
        last="array_creation_expression implicit_array_creation_expression",
        wrapper="collection_element expression_element constant_pattern",
        returns="arrow_expression_clause",
        function="local_function_statement",
        members="enum_member_declaration_list",
        variant="enum_member_declaration",
        bases="base_list",
        case="switch_section switch_expression_arm",
        alternatives="or_pattern",
        decorator="attribute",
        spliced="attribute_list",
    ),
    zero_means_octal=False,
    imports={
        "using_directive": _usings,
        "namespace_declaration file_scoped_namespace_declaration": _own_namespace,
    },
    has_implicit_self=True,
)
