"""Kotlin. An extension is named after its receiver, and a companion's members after the class."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.bindings import WILDCARD, ImportedName
from aletheia.code.parsing import rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, descend, operands, text
from aletheia.code.parsing.preprocessor import COMMENT, STRING, hide
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types

_AROUND_A_TYPE = types("receiver_type nullable_type user_type parenthesized_type")
_AROUND_AN_OBJECT = types(
    "object_literal call_expression call_suffix value_arguments value_argument"
)
_ANNOTATION = rb'(?<!\w)@[\w.:]++(?P<arguments>\((?:"(?:[^"\\\n]|\\.)*+"|[^()"]|\([^()]*+\))*+\))'
_BEFORE_CONSTRUCTOR = (
    rb"(?P<name>\bclass \w+(?:<[^\n]*>)?)(?P<between>(?:\s|%b|@[\w.]+|public|protected|private"
    rb"|internal|actual)++)(?=constructor\b)" % COMMENT
)


def _mask(source: bytes) -> bytes:
    """The grammar may take `@A(x)` for an expression, and ends a class at a line break."""
    annotations = re.finditer(rb"%b|%b|%b" % (COMMENT, STRING, _ANNOTATION), source)
    masked = hide(source, (match.span("arguments") for match in annotations if match["arguments"]))
    return re.sub(_BEFORE_CONSTRUCTOR, _on_one_line, masked)


def _on_one_line(match: re.Match[bytes]) -> bytes:
    between = re.sub(rb"%b|\n" % COMMENT, lambda gap: b" " * len(gap[0]), match["between"])
    return match["name"] + between


def _name(node: Node | None) -> str:
    return text(child_of(node, "simple_identifier", "type_identifier")).strip("`")


def _members(node: Node) -> list[Node]:
    parameters = children_of(child_of(node, "primary_constructor"))
    return parameters + children_of(child_of(node, "class_body", "enum_class_body"))


def _extending(node: Node, name: str) -> str:
    receiver = child_of(node, "receiver_type")
    if receiver is None or ((parent := node.parent) and parent.type.endswith("class_body")):
        return name
    return ".".join([*map(text, descend(receiver, _AROUND_A_TYPE, "type_identifier")), name])


def _companion(node: Node) -> Iterator[Declared]:
    yield Declared(_name(node) or "Companion", "type", node)
    yield Declared("", "", node, _members(node))


def _property(node: Node) -> Iterator[Declared]:
    # The grammar leaves accessors on their own lines outside the property.
    nodes = [node]
    following = node.next_named_sibling
    while following and (following.is_extra or following.type in ("getter", "setter")):
        if not following.is_extra:
            nodes.append(following)
        following = following.next_named_sibling
    sealed: list[Part] = [*node.children, *nodes[1:]]
    bodies = descend(node.children[-1], _AROUND_AN_OBJECT, "class_body")
    members = [each for body in bodies for each in body.children]
    variables = child_of(node, "multi_variable_declaration") or node
    for variable in children_of(variables, "variable_declaration"):
        name = _extending(node, _name(variable))
        yield Declared(name, "value", node, members, last=nodes[-1], sealed=sealed)


def _parameter(node: Node) -> list[Declared]:
    return [Declared(_name(node), "field", node)] if child_of(node, "binding_pattern_kind") else []


def _keeping_lone_type(node: Node, children: list[Node]) -> Sequence[Part]:
    """The type of a property that has no value is all that it says."""
    if child_of(node, "=", "property_delegate"):
        return children
    return [*children, *operands(child_of(node, "variable_declaration"))[1:]]


def _imports(node: Node) -> Iterator[ImportedName]:
    path = text(child_of(node, "identifier")).replace(".Companion.", ".")
    alias = text(child_of(child_of(node, "import_alias"), "type_identifier"))
    name = WILDCARD if child_of(node, "wildcard_import") else alias or path.rpartition(".")[2]
    line = node.start_point[0] + 1  # the node takes in what follows it
    yield ImportedName("" if node.type == "package_header" else name, path, "", line, line)


_STATEMENTS = StatementSyntax(
    blocks="control_structure_body import_list",
    statements="when_entry enum_class_body>_",
    lists="collection_literal",
    items="enum_entry",
    clauses="finally_block",
    alternatives="if_expression>else",
    suffixes="getter setter",
    functions="secondary_constructor anonymous_initializer getter setter",
    types="object_declaration companion_object object_literal",
    conditions="when_entry",
    loops="do_while_statement",
    switches="when_expression",
    compounds="try_expression finally_block",
    exits="jump_expression",
    imports="import_header package_header",
    variables="simple_identifier interpolated_identifier",
    words="""navigation_suffix>simple_identifier value_argument<=
        function_declaration>simple_identifier callable_reference>simple_identifier""",
    bindings="""parameter>simple_identifier parameter_with_optional_type>simple_identifier
        variable_declaration>simple_identifier catch_block>simple_identifier""",
    annotations="""type_parameters type_constraints parameter>: parameter+:
        variable_declaration>: variable_declaration+: function_declaration>:
        function_declaration>user_type function_declaration>nullable_type
        function_declaration>function_type""",
    definitions="type_alias class_parameter",
    declarers="property_declaration>binding_pattern_kind",
    flat="property_declaration",
    hints={"annotation": rb"@Suppress\w*\("},
    exit_calls={"call_expression": rb"(?:error|TODO|exitProcess|require|check|assert)\s*\("},
    failures={"call_expression": rb"(?:require|check)NotNull\s*\("},
    rewrites={"property_declaration": _keeping_lone_type},
    literals={
        "string_literal": tokens.template("interpolated_expression", "interpolated_identifier")
    },
)

SWIFT_LIKE_ROLES = roles(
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
_ROLES = SWIFT_LIKE_ROLES | roles(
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
)

SYNTAX = Syntax(
    grammar="kotlin",
    rules={
        "class_declaration object_declaration type_alias": rules.named("type", _name, _members),
        "companion_object": _companion,
        "function_declaration": rules.named("function", lambda node: _extending(node, _name(node))),
        "secondary_constructor": rules.always("constructor", "function"),
        "property_declaration": _property,
        "class_parameter": _parameter,
        "enum_entry": rules.named("field", _name, _members),
    },
    containers="prefix_expression",
    prefixes="annotation",
    rewrites={
        "parenthesized_expression": tokens.unwrap_unless_operand,
        "statements": tokens.block,
        "enum_class_body lambda_literal when_entry": tokens.without(","),
    },
    literals={
        "string_literal": tokens.template("interpolated_expression"),
        "character_literal": tokens.exact,
        "hex_literal real_literal": tokens.number,
    },
    mask=_mask,
    statements=_STATEMENTS,
    roles=_ROLES,
    hole_marks=r"\$\{\x00\}|\$\x00",
    imports={"import_header package_header": _imports},
    has_implicit_self=True,
)
