"""Python. Definitions and assignments count wherever a module or class body runs them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.parsing.comments import Span, comment_nodes, nodes_at
from aletheia.code.parsing.nodes import descend, operands, text
from aletheia.code.parsing.rules import FUNCTION, TYPE
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, types
from aletheia.code.parsing.syntaxes.python_tokens import LITERALS, REWRITES, STRINGS, is_docstring

_TARGETS = types("pattern_list tuple_pattern list_pattern list_splat_pattern")
_BODIES = types("module block")


def _assignment(statement: Node) -> Iterator[Declared]:
    node: Node | None = statement
    while node and node.type == "assignment":  # a = b = 1
        for target in descend(node.children[0], _TARGETS):
            if target.type == "identifier":
                yield Declared(text(target), "value", statement)
        node = node.child_by_field_name("right")


def _type_alias(node: Node) -> list[Declared]:
    name = descend(operands(node)[0], types("type generic_type"))[0]
    return [Declared(text(name), "type", node)] if name.type == "identifier" else []


def _comments(root: Node, source: bytes) -> Iterator[Span]:
    yield from comment_nodes(root, source)
    for opener in nodes_at(root, source, rb"""(?m)(?:^|(?<=[:;]))[ \t]*+(\w{0,2}["'])"""):
        node = opener
        while (parent := node.parent) and parent.start_byte == opener.start_byte:
            if parent.type in _BODIES or node.type not in {"string_start", *STRINGS}:
                break
            node = parent
        if parent and parent.type in _BODIES and is_docstring(node):
            yield node.byte_range


def _without_docstrings(_node: Node, children: list[Node]) -> Sequence[Part]:
    return [child for child in children if not is_docstring(child)]


def _without_none(_node: Node, children: list[Node]) -> Sequence[Part]:
    return [child for child in children if child.type != "none"]


_STATEMENTS = StatementSyntax(
    blocks="block",
    lists="list set dictionary tuple tuple_expression expression_list",
    clauses="except_clause finally_clause",
    alternatives="elif_clause else_clause",
    functions="function_definition lambda",
    types="class_definition type_alias_statement",
    conditions="if_statement case_clause",
    loops="while_statement for_statement",
    switches="match_statement",
    handlers="except_clause",
    compounds="with_statement try_statement finally_clause",
    exits="return_statement raise_statement break_statement continue_statement assert_statement",
    imports="import_statement import_from_statement future_import_statement",
    wrappers="decorated_definition",
    words="""attribute.attribute keyword_argument.name function_definition.name
        class_definition.name keyword_pattern<= dotted_name+. import_statement>_
        import_from_statement>_""",
    scopes="list_comprehension set_comprehension dictionary_comprehension generator_expression",
    bindings="""parameters lambda_parameters assignment.left augmented_assignment.left
        for_statement.left for_in_clause.left named_expression.name as_pattern_target
        case_pattern""",
    patterns="""parameters lambda_parameters typed_parameter default_parameter
        typed_default_parameter list_splat_pattern dictionary_splat_pattern pattern_list
        tuple_pattern list_pattern tuple list parenthesized_expression as_pattern_target
        case_pattern as_pattern union_pattern class_pattern keyword_pattern dict_pattern
        splat_pattern dotted_name aliased_import global_statement""",
    uses="default_parameter.value typed_default_parameter.value class_pattern<( dotted_name<.",
    globals="global_statement",
    annotations="""typed_parameter.type typed_parameter>: typed_default_parameter.type
        typed_default_parameter>: function_definition.return_type function_definition>->
        function_definition.type_parameters class_definition.type_parameters
        assignment.type?right assignment>:?right""",
    hints={"decorator": rb"@(?:typing\.)?(?:override|final)\b"},
    exit_calls={"call": rb"(?:sys\.exit|os\._exit|os\.abort|exit|quit)\s*\("},
    rewrites={
        **dict.fromkeys(types("module block"), _without_docstrings),
        "return_statement": _without_none,
    },
)

SYNTAX = Syntax(
    grammar="python",
    rules={
        "function_definition": FUNCTION,
        "class_definition": TYPE,
        "assignment": _assignment,
        "type_alias_statement": _type_alias,
    },
    containers=types(
        """block decorated_definition if_statement elif_clause else_clause
        try_statement except_clause finally_clause with_statement
        for_statement while_statement match_statement case_clause"""
    ),
    prefixes=types("decorator"),
    rewrites=REWRITES,
    literals=LITERALS,
    optional=types("; line_continuation"),
    comments=_comments,
    statements=_STATEMENTS,
)
