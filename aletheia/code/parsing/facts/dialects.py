"""What is known of each language: mostly the role that each type of node plays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from aletheia.code.parsing.nodes import COMMENTS


def _roles(**types_by_role: str) -> dict[str, str]:
    return {name: role for role, names in types_by_role.items() for name in names.split()}


def _words(names: str) -> frozenset[str]:
    return frozenset(names.split())


# The types that mean the same in every grammar that has them.
_SHARED = dict.fromkeys(COMMENTS, "ignored") | _roles(
    ignored="""import_statement import_from_statement import_declaration import_header
    use_declaration using_directive package_clause package_declaration package_header
    type_arguments type_argument_list template_argument_list type_parameters type_parameter_list
    type_annotation line_continuation optional_chain empty_statement""",
    name="""identifier simple_identifier type_identifier field_identifier property_identifier
    package_identifier namespace_identifier this self this_expression self_expression""",
    number="""integer float number integer_literal float_literal number_literal real_literal
    hex_literal bin_literal oct_literal""",
    constant="true false none nil null null_literal boolean boolean_literal",
    string="string string_literal raw_string_literal char_literal character_literal",
    hole="interpolation template_substitution interpolated_expression",
    strings="concatenated_string",
    wrapper="parenthesized_expression",
    member="field_expression scoped_identifier scoped_type_identifier member_access_expression",
    index="subscript_expression index_expression",
    typename="generic_type user_type",
    call="call call_expression",
    new="new_expression object_creation_expression",
    arguments="arguments argument_list value_arguments",
    argument="argument value_argument",
    pair="pair",
    assignment="""assignment assignment_expression assignment_statement variable_declarator
    augmented_assignment_expression""",
    binary="binary_expression comparison_expression equality_expression instanceof_expression",
    unary="unary_expression prefix_expression prefix_unary_expression",
    step="update_expression",
    list="array array_literal",
    several="tuple tuple_expression expression_list",
    last="cast_expression",
    block="block statement_block compound_statement statements function_body",
    statement="expression_statement",
    function="function_definition function_declaration method_declaration constructor_declaration",
    closure="lambda lambda_expression lambda_literal arrow_function",
    parameters="parameters formal_parameters parameter_list lambda_parameters",
    parameter="parameter parameter_declaration class_parameter",
    type="""class_definition class_declaration interface_declaration struct_declaration
    record_declaration object_declaration enum_declaration""",
    members="enum_body enum_class_body",
    returns="return_statement return_expression",
    raises="throw_statement throw_expression",
    catch="catch_clause catch_block",
    condition="if_statement if_expression",
    switch="switch_statement switch_expression match_expression",
    decorator="decorator annotation",
    modifier="""modifier visibility_modifier accessibility_modifier access_modifier
    function_modifier member_modifier property_modifier class_modifier inheritance_modifier""",
    spliced="modifiers",
)


@dataclass(frozen=True)
class Dialect:
    roles: Mapping[str, str]
    unquotes_variable: bool = False  # quotes around one variable add nothing
    fallbacks: frozenset[str] = _words("?? ?:")  # operators that supply a default
    raisers: frozenset[str] = frozenset()  # calls that raise their first argument
    includers: frozenset[str] = frozenset()  # calls that add a base
    raw_quotes: str = ""  # between which a backslash is only a backslash
    returns_last: bool = False  # a function's last expression is its result
    hole_marks: str = ""  # a pattern for what the grammar leaves around a hole in a string
    calls_bare: bool = False  # a call needs no parentheses
    zero_means_octal: bool = True


def _with(**types_by_role: str) -> dict[str, str]:
    return _SHARED | _roles(**types_by_role)


_PYTHON = Dialect(
    _with(
        member="attribute dotted_name",
        index="subscript",
        pair="keyword_argument",
        assignment="augmented_assignment named_expression",
        binary="binary_operator boolean_operator comparison_operator",
        unary="unary_operator not_operator",
        list="list set dictionary pattern_list",
        parameter="default_parameter typed_parameter typed_default_parameter",
        first="as_pattern list_splat_pattern dictionary_splat_pattern",
        wrapper="case_pattern",
        raises="raise_statement",
        catch="except_clause",
        switch="match_statement",
        case="case_clause",
        alternatives="union_pattern",
    ),
    fallbacks=_words("or"),
)
_JAVASCRIPT = Dialect(
    _with(
        name="""private_property_identifier shorthand_property_identifier undefined
        shorthand_property_identifier_pattern""",
        string="template_string",
        verbatim="regex",
        word="jsx_text",
        member="member_expression nested_type_identifier",
        first="as_expression satisfies_expression non_null_expression type_assertion rest_pattern",
        wrapper="jsx_expression literal_type",
        pair="jsx_attribute enum_assignment",
        assignment="field_definition public_field_definition type_alias_declaration",
        list="object",
        alternatives="union_type",
        function="method_definition generator_function_declaration method_signature",
        closure="function_expression generator_function",
        parameter="""required_parameter optional_parameter assignment_pattern
        object_assignment_pattern""",
        type="class abstract_class_declaration",
        bases="class_heritage extends_clause implements_clause extends_type_clause",
        case="switch_case",
        code="catch_clause",
    ),
    fallbacks=_words("?? ||"),
)
_GO = Dialect(
    _with(
        number="int_literal",
        string="interpreted_string_literal rune_literal",
        member="selector_expression qualified_type",
        wrapper="literal_element",
        composite="composite_literal",
        list="literal_value",
        pair="keyed_element",
        assignment="const_spec var_spec short_var_declaration",
        step="inc_statement dec_statement",
        spliced="statement_list",
        closure="func_literal",
        parameter="variadic_parameter_declaration",
        typespec="type_spec",
        embedding="field_declaration",
        bases="type_elem",
        switch="expression_switch_statement type_switch_statement",
        case="expression_case type_case",
    ),
    raisers=_words("panic"),
    raw_quotes="`",
)
_RUST = Dialect(
    _with(
        ignored="lifetime mutable_specifier self_parameter macro_definition",
        first="generic_function type_cast_expression reference_expression match_pattern",
        call="macro_invocation attribute",
        tokens="token_tree",
        composite="struct_expression",
        list="array_expression field_initializer_list",
        pair="field_initializer",
        wrapper="shorthand_field_initializer",
        assignment="let_declaration const_item static_item compound_assignment_expr",
        function="function_item function_signature_item",
        closure="closure_expression",
        parameters="closure_parameters",
        spliced="function_modifiers",
        type="struct_item enum_item trait_item",
        implementation="impl_item",
        members="enum_variant_list",
        variant="enum_variant",
        bases="trait_bounds",
        case="match_arm",
        alternatives="or_pattern",
        decorator="attribute_item",
    ),
    raisers=_words("Err"),
    returns_last=True,
    zero_means_octal=False,
)
_JAVA = Dialect(
    _with(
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
    )
)
_C = Dialect(
    _with(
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
    )
)
_CSHARP = Dialect(
    _with(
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
)
_RUBY = Dialect(
    _with(
        name="constant instance_variable class_variable global_variable",
        string="""simple_symbol hash_key_symbol delimited_symbol bare_string bare_symbol
        heredoc_body""",
        strings="chained_string",
        ignored="heredoc_beginning",
        first="exception_variable",
        verbatim="regex",
        member="scope_resolution",
        index="element_reference",
        wrapper="parenthesized_statements pattern",
        assignment="operator_assignment",
        binary="binary",
        unary="unary",
        list="hash string_array symbol_array left_assignment_list right_assignment_list",
        block="body_statement block_body then else",
        function="method singleton_method",
        closure="block do_block",
        parameters="method_parameters block_parameters",
        parameter="""optional_parameter keyword_parameter block_parameter splat_parameter
        hash_splat_parameter""",
        type="class module",
        bases="superclass",
        returns="return",
        catch="rescue",
        alternatives="exceptions",
        condition="if unless if_modifier unless_modifier",
        switch="case",
        case="when",
    ),
    fallbacks=_words("||"),
    raisers=_words("raise fail"),
    includers=_words("include extend prepend"),
    raw_quotes="'",
    returns_last=True,
    calls_bare=True,
)
_PHP = Dialect(
    _with(
        ignored="namespace_use_declaration text",
        name="name variable_name qualified_name relative_scope",
        string="encapsed_string heredoc nowdoc",
        member="""class_constant_access_expression scoped_property_access_expression
        nullsafe_member_access_expression""",
        call="""function_call_expression member_call_expression scoped_call_expression
        nullsafe_member_call_expression""",
        argument="array_element_initializer",
        assignment="const_element property_element",
        unary="unary_op_expression",
        list="array_creation_expression",
        closure="anonymous_function",
        parameter="simple_parameter property_promotion_parameter variadic_parameter",
        members="enum_declaration_list",
        variant="enum_case",
        bases="base_clause class_interface_clause use_declaration",
        typename="named_type",
        alternatives="type_list match_condition_list",
        case="case_statement match_conditional_expression",
        decorator="attribute",
        modifier="static_modifier final_modifier abstract_modifier readonly_modifier",
        spliced="attribute_list attribute_group",
    ),
    raw_quotes="'",
)
_KOTLIN_AND_SWIFT = _with(
    member="navigation_expression directly_assignable_expression",
    spliced="navigation_suffix call_suffix",
    assignment="property_declaration",
    binary="""additive_expression multiplicative_expression conjunction_expression infix_expression
    disjunction_expression elvis_expression nil_coalescing_expression bitwise_operation""",
    jump="jump_expression control_transfer_statement",
    variant="enum_entry",
    bases="delegation_specifier inheritance_specifier",
    step="postfix_expression",
)
_KOTLIN = Dialect(
    _KOTLIN_AND_SWIFT
    | _roles(
        ignored="nullable_type function_type binding_pattern_kind",
        number="long_literal unsigned_literal",
        hole="interpolated_identifier",
        first="variable_declaration",
        wrapper="when_condition annotated_lambda",
        new="constructor_invocation",
        block="control_structure_body",
        parameters="function_value_parameters primary_constructor",
        function="secondary_constructor",
        closure="anonymous_function",
        switch="when_expression",
        case="when_entry",
    ),
    hole_marks=r"\$\{\x00\}|\$\x00",
)
_SWIFT = Dialect(
    _KOTLIN_AND_SWIFT
    | _roles(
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
    ),
    zero_means_octal=False,
)
_SCALA = Dialect(
    _with(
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
)
_LUA = Dialect(
    _with(
        member="dot_index_expression method_index_expression",
        index="bracket_index_expression",
        call="function_call",
        list="table_constructor",
        several="variable_list",
        argument="field",
        closure="function_definition",
    ),
    fallbacks=_words("or"),
    raisers=_words("error"),
    zero_means_octal=False,
)
_BASH = Dialect(
    _with(
        name="variable_name special_variable_name",
        token="test_operator",
        word="word extglob_pattern number",
        string="raw_string ansi_c_string concatenation heredoc_body",
        expansion="simple_expansion expansion",
        wrapper="command_name",
        command="command",
        assignment="variable_assignment",
        switch="case_statement",
        case="case_item",
    ),
    unquotes_variable=True,
    raw_quotes="'",
)
_YAML = Dialect(
    _with(
        ignored="anchor tag",
        word="plain_scalar",
        string="single_quote_scalar double_quote_scalar",
        lines="block_scalar",
        wrapper="block_node flow_node block_sequence_item",
        pair="block_mapping_pair flow_pair",
        list="block_mapping flow_mapping block_sequence flow_sequence",
    ),
    raw_quotes="'",
)
_TOML = Dialect(
    _with(
        name="bare_key",
        string="quoted_key",
        word="local_date local_time local_date_time offset_date_time",
        member="dotted_key",
        list="inline_table",
        table="table table_array_element",
    ),
    raw_quotes="'",
)

DIALECTS = {
    "bash": _BASH,
    "c": _C,
    "cpp": _C,
    "csharp": _CSHARP,
    "go": _GO,
    "header": _C,
    "java": _JAVA,
    "javascript": _JAVASCRIPT,
    "json": Dialect(_with(list="object")),
    "kotlin": _KOTLIN,
    "lua": _LUA,
    "php": _PHP,
    "python": _PYTHON,
    "ruby": _RUBY,
    "rust": _RUST,
    "scala": _SCALA,
    "swift": _SWIFT,
    "toml": _TOML,
    "tsx": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "yaml": _YAML,
}

# The idioms of standard libraries, by the last part of the callee's name.
ADD_NOTHING = _words("to_string to_owned into freeze")  # after a literal
WRAP_A_VALUE = _words("String.from Object.freeze frozenset Collections.unmodifiableList")
MAKE_A_LIST = _words(
    """vec! listOf setOf arrayOf mutableListOf mutableSetOf List.of Set.of Arrays.asList EnumSet.of
    List Seq Vector"""
)
LOOK_UP = _words(
    """get fetch getenv env pop setdefault getattr getOrDefault getOrElse getProperty getint
    getbool getfloat GetValueOrDefault"""
)
FALL_BACK = _words("unwrap_or orElse getOrElse value_or GetValueOrDefault")
MODIFIERS = _words(
    """async static public private protected abstract final synchronized volatile transient unsafe
    readonly override sealed virtual"""
)
