"""The terms in which a language says how its facts are read: mostly the role of each node type."""

from collections.abc import Mapping
from dataclasses import dataclass, field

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
    roles: Mapping[str, str] = field(default_factory=dict)
    unquotes_variable: bool = False  # quotes around one variable add nothing
    fallbacks: frozenset[str] = _words("?? ?:")  # operators that supply a default
    raisers: frozenset[str] = frozenset()  # calls that raise their first argument
    includers: frozenset[str] = frozenset()  # calls that add a base
    raw_quotes: str = ""  # between which a backslash is only a backslash
    returns_last: bool = False  # a function's last expression is its result
    hole_marks: str = ""  # a pattern for what the grammar leaves around a hole in a string
    calls_bare: bool = False  # a call needs no parentheses
    zero_means_octal: bool = True


def roles(base: Mapping[str, str] = _SHARED, /, **types_by_role: str) -> dict[str, str]:
    """Return the role of each node type: those of `base`, and a language's own."""
    return {**base, **_roles(**types_by_role)}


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
