"""Python. Definitions and assignments count wherever a module or class body runs them."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.bindings import WILDCARD, ImportedName
from aletheia.code.chunks import Span
from aletheia.code.parsing import nodes, rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, operands, raw, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types

_STRINGS = types("string concatenated_string")
_TARGETS = types("pattern_list tuple_pattern list_pattern list_splat_pattern")
_BODIES = types("module block")


def _is_docstring(statement: Node) -> bool:
    """Whether a statement is a lone string, which may also document an attribute."""
    return statement.type in _STRINGS and not any(
        child_of(string, "interpolation") for string in _strings_of(statement)
    )


def _without_docstrings(_node: Node, children: list[Node]) -> list[Node]:
    return [child for child in children if not _is_docstring(child)]


def _block(node: Node, children: list[Node]) -> Sequence[Part]:
    return tokens.block(node, _without_docstrings(node, children))


def _strings_of(node: Node) -> list[Node]:
    return [node] if node.type == "string" else children_of(node, "string")


def _string(node: Node) -> Sequence[Part]:
    """Return the value, however it is quoted, prefixed or split into adjacent strings."""
    parts: list[Part] = []
    run: list[bytes] = []
    is_bytes = False
    for string in _strings_of(node):
        prefix = raw(string.children[0]).lower()
        is_bytes = b"b" in prefix
        if b"t" in prefix:
            parts.append(b"t")
        for child in string.children[1:-1]:
            if child.type == "interpolation":
                parts += [b'"' + b"".join(run), child]
                run = []
            else:
                run.append(_content(raw(child), prefix))
    return [*parts, (b'b"' if is_bytes else b'"') + b"".join(run)]


def _content(content: bytes, prefix: bytes) -> bytes:
    if b"f" in prefix or b"t" in prefix:
        content = re.sub(rb"([{}])\1", rb"\1", content)
    return content.replace(b"\\", b"\\\\") if b"r" in prefix else tokens.plain_escapes(content)


def _interpolation(node: Node, children: list[Node]) -> Sequence[Part]:
    """`{x = }` prints its own text, spaces and all."""
    return [raw(node)] if child_of(node, "=") else children


def _tuple(node: Node, _children: list[Node]) -> Sequence[Part]:
    """`a, b` is `(a, b)`, and `(a,)` is not `(a)`."""
    items = [child for child in operands(node) if child.type != "line_continuation"]
    return items if len(items) == 1 and not child_of(node, ",") else [b",", *items]


def _keyword_and_tuple(node: Node, children: list[Node]) -> Sequence[Part]:
    """`del (a, b)` and `del a, b`; `x[(a, b)]` and `x[a, b]`; `x[a,]` but not `x[a]`."""
    parts: list[Part] = []
    has_comma = child_of(node, ",") is not None
    for index, child in enumerate(children):
        if index and not has_comma and child.type in ("tuple", "expression_list"):
            return [*parts, *operands(child), *children[index + 1 :], b","]
        if child.type != ",":
            parts.append(child)
    return [*parts, b","] if has_comma else parts


def _with_items(node: Node, _children: list[Node]) -> Sequence[Part]:
    items = nodes.descend(node, types("with_clause with_item tuple parenthesized_expression"))
    return [item for item in items if item.is_named]


def _arguments(node: Node, children: list[Node]) -> Sequence[Part]:
    """`f((x for x in y))` is `f(x for x in y)`."""
    inner = operands(node)
    return inner if [each.type for each in inner] == ["generator_expression"] else children


def _generic_type(node: Node, children: list[Node]) -> Sequence[Part]:
    """The grammar reads `a[b]` in an annotation as a type, but in parentheses as a subscript."""
    arguments = children[-1]
    comma = b"," if child_of(arguments, ",") else b""
    return [children[0], b"[", *operands(arguments), b"]", comma]


def _union(node: Node, children: list[Node]) -> Sequence[Part]:
    """The grammar also nests `a | b | c` differently in the two."""
    if not child_of(node, "|"):
        return children
    parts: list[Part] = [b"|"]
    pending = [node]
    while pending:
        part = pending.pop()
        is_union = part.type in ("union_type", "binary_operator") and child_of(part, "|")
        if is_union or part.type in ("type", "parenthesized_expression"):
            pending += reversed(operands(part))
        else:
            parts.append(part)
    return parts


def _assignment(statement: Node) -> Iterator[Declared]:
    node: Node | None = statement
    while node and node.type == "assignment":  # a = b = 1
        for target in nodes.descend(node.children[0], _TARGETS, "identifier"):
            yield Declared(text(target), "value", statement)
        node = node.child_by_field_name("right")


def _type_alias(node: Node) -> list[Declared]:
    name = nodes.descend(operands(node)[0], types("type generic_type"))[0]
    return [Declared(text(name), "type", node)] if name.type == "identifier" else []


def _comments(root: Node, source: bytes) -> Iterator[Span]:
    yield from nodes.comment_nodes(root, source)
    for opener in nodes.nodes_at(root, source, rb"""(?m)(?:^|(?<=[:;]))[ \t]*+(\w{0,2}["'])"""):
        node = opener
        while (parent := node.parent) and parent.start_byte == opener.start_byte:
            if parent.type in _BODIES or node.type not in {"string_start", *_STRINGS}:
                break
            node = parent
        if parent and parent.type in _BODIES and _is_docstring(node):
            yield node.byte_range


def _imports(node: Node) -> Iterator[ImportedName]:
    module = field_text(node, "module_name")
    if child_of(node, "wildcard_import"):
        yield ImportedName(WILDCARD, module)
    for each in node.children_by_field_name("name"):
        name, alias = field_text(each, "name") or text(each), field_text(each, "alias")
        if module:
            yield ImportedName(alias or name, module, name)
        else:
            package = name.partition(".")[0]
            yield ImportedName(alias, name) if alias else ImportedName(package, package)


_STATEMENTS = StatementSyntax(
    blocks="block",
    lists="list set dictionary tuple tuple_expression expression_list",
    clauses="except_clause",
    types="type_alias_statement",
    switches="match_statement",
    handlers="except_clause",
    exits="raise_statement",
    imports="import_from_statement future_import_statement",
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
        "module block": _without_docstrings,
        "return_statement": tokens.without("none"),
    },
)

SYNTAX = Syntax(
    grammar="python",
    rules={
        "function_definition": rules.FUNCTION,
        "class_definition": rules.TYPE,
        "assignment": _assignment,
        "type_alias_statement": _type_alias,
    },
    containers="""block decorated_definition if_statement elif_clause else_clause try_statement
        except_clause finally_clause with_statement for_statement while_statement match_statement
        case_clause""",
    prefixes="decorator",
    rewrites={
        "generic_type": _generic_type,
        "union_type binary_operator": _union,
        "block": _block,
        "class_definition": tokens.without_empty_arguments,
        "interpolation": _interpolation,
        "argument_list": _arguments,
        "with_clause": _with_items,
        "delete_statement subscript": _keyword_and_tuple,
        "parenthesized_expression": tokens.unwrap,
        "import_from_statement": tokens.without("(", ")", ","),
        "tuple tuple_expression expression_list pattern_list tuple_pattern": _tuple,
    },
    literals={
        "string concatenated_string": _string,
        "format_specifier": tokens.template("format_expression"),
        "integer float": tokens.number,
    },
    optional="; line_continuation",
    comments=_comments,
    statements=_STATEMENTS,
    roles=roles(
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
    fallbacks=["or"],
    imports={"import_statement import_from_statement": _imports},
    has_block_scopes=False,
)
