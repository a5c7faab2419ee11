"""Rust. An `impl` lends its type's name to its items, and a `mod` lends none."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from aletheia.code.bindings import WILDCARD, ImportedName
from aletheia.code.parsing import nodes, rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, operands, raw, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types

_JUMPS = types("return_expression break_expression continue_expression")


def _impl(node: Node) -> list[Declared]:
    owner = node.child_by_field_name("type")
    while owner and (
        inner := owner.child_by_field_name("type")
        or owner.child_by_field_name("name")
        or owner.child_by_field_name("trait")
    ):
        owner = inner
    name = "".join(text(owner).split()).replace("::", ".")
    return [Declared(name, "", node, rules.body_of(node))]


def _constant(node: Node) -> list[Declared]:
    name = field_text(node, "name")
    return [] if name == "_" else [Declared(name, "value", node)]


def _macro_call(node: Node) -> Iterator[Declared]:
    """Items are often written inside a macro that switches them on or off."""
    bodies = children_of(node, "token_tree")
    if bodies and field_text(node, "macro").endswith("cfg_if"):
        bodies = children_of(bodies[0], "token_tree")
    yield Declared("", "", node, [body for body in bodies if body.children[0].type == "{"])


def _only_expression(node: Node) -> Node:
    """rustfmt adds and drops the braces around the one expression of a closure or match arm."""
    while node.type == "block" and len(code := nodes.code_children(node)) == 3:
        inner = code[1]
        if inner.type == "expression_statement":
            if child_of(inner, ";") and inner.children[0].type not in _JUMPS:
                break
            inner = inner.children[0]
        node = inner
    return node


def _arm(_node: Node, children: list[Node]) -> Sequence[Part]:
    return [*children[:-1], _only_expression(children[-1])]


def _statement(_node: Node, children: list[Node]) -> Sequence[Part]:
    """A semicolon discards a value, but a jump has none."""
    return children[:1] if children[0].type in _JUMPS else children


def _alternatives(_node: Node, children: list[Node]) -> Sequence[Part]:
    return children[1:] if children[0].type == "|" else children


def _pattern(node: Node, children: list[Node]) -> Sequence[Part]:
    is_wrapper = len(operands(node)) == 1 and not child_of(node, ",")
    return tokens.unwrap(node, children) if is_wrapper else tokens.one_tuple(node, children)


def _macro_arguments(node: Node, children: list[Node]) -> Sequence[Part]:
    """Bare parentheses among a macro's tokens may be a tuple; those of a call are not."""
    parts: list[Part] = []
    previous = ""
    for child in children:
        parts.append(child)
        is_bare = previous not in ("identifier", "!", ">", "token_tree")
        if child.type == "token_tree" and is_bare and raw(child.children[0]) == b"(":
            commas = children_of(child, ",")
            if len(commas) == 1 and nodes.code_children(child)[-2] == commas[0]:
                parts.append(b",")
        previous = child.type
    return parts


def _shorthand(node: Node) -> Sequence[Part]:
    """`S { a }` is `S { a: a }`."""
    *attributes, name = nodes.code_children(node) or [node]
    return [*attributes, tokens.PlainName(raw(name)), b":", tokens.Variable(raw(name))]


def _macro_tokens(node: Node, children: list[Node]) -> Sequence[Part]:
    """Among a macro's tokens, only its neighbours tell a field or a path from a variable."""
    words = set()
    for left, right in pairwise(children):
        if right.type == "identifier" and left.type in (".", "::"):
            words.add(right)
        if left.type == "identifier" and right.type in ("::", "!", ":"):
            words.add(left)
    return [
        tokens.PlainName(raw(part)) if isinstance(part, Node) and part in words else part
        for part in _macro_arguments(node, children)
    ]


def _format_string(node: Node) -> Sequence[Part]:
    """In a macro, `"{name}"` uses a variable."""
    [content] = tokens.continued(node)
    if not isinstance(content, bytes) or not node.parent or node.parent.type != "token_tree":
        return [content]
    pieces = re.split(rb"(?<=\{)(?<!\{\{)([a-z_]\w*)(?=[:}])", content)
    return [tokens.Variable(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _imports(node: Node) -> Iterator[ImportedName]:
    pending = [("", each) for each in node.children_by_field_name("argument")]
    while pending:
        prefix, part = pending.pop()
        if part.type in ("use_list", "scoped_use_list"):
            listed = part.child_by_field_name("list") or part
            prefix += f"{field_text(part, 'path')}::"
            pending += [(prefix, each) for each in operands(listed)]
            continue
        alias = field_text(part, "alias")
        names = re.findall(r"\w+", prefix + (field_text(part, "path") if alias else text(part)))
        if len(names) > 1 and names[-1] == "self":
            names.pop()
        if names:
            name = WILDCARD if part.type == "use_wildcard" else alias or names[-1]
            yield ImportedName(name, ".".join(names))


_STATEMENTS = StatementSyntax(
    blocks="block",
    statements="else_clause>_ match_arm.value closure_expression.body macro_rule",
    lists="field_initializer_list enum_variant_list",
    items="array_expression>_",
    prefixes="attribute_item",
    functions="""function_item function_signature_item closure_expression async_block
        macro_definition""",
    types="struct_item enum_item union_item trait_item impl_item type_item",
    conditions="match_arm let_declaration.alternative",
    loops="loop_expression",
    compounds="unsafe_block mod_item",
    exits="break_expression continue_expression",
    imports="use_declaration extern_crate_declaration",
    words="""function_item.name function_signature_item.name scoped_identifier>_
        scoped_type_identifier>_ macro_invocation.macro lifetime>_ label>_""",
    bindings="""parameter.pattern closure_parameters let_declaration.pattern
        let_condition.pattern for_expression.pattern match_pattern""",
    patterns="""closure_parameters match_pattern tuple_pattern tuple_struct_pattern
        struct_pattern field_pattern slice_pattern or_pattern ref_pattern mut_pattern
        reference_pattern captured_pattern shorthand_field_identifier""",
    uses="match_pattern.condition tuple_struct_pattern.type",
    ignored="""expression_statement>; let_declaration>mutable_specifier
        parameter>mutable_specifier""",
    annotations="""type_parameters where_clause parameter.type parameter>: let_declaration.type
        let_declaration>: const_item.type?value const_item>:?value static_item.type?value
        static_item>:?value function_item.return_type function_item>->
        function_signature_item.return_type function_signature_item>->
        closure_expression.return_type closure_expression>->""",
    definitions="type_item",
    capitals_bind=False,
    failures={"try_expression": b""},
    hints={"attribute_item": rb"#\[(?:inline|cold|must_use|allow|expect|rustfmt)\b"},
    exit_calls={
        "macro_invocation": rb"(?:\w+::)?(?:panic|unreachable|todo|unimplemented|bail|ensure"
        rb"|assert\w*)!",
        "call_expression": rb"(?:std::)?process::(?:exit|abort)\(",
    },
    rewrites={
        "token_tree": _macro_tokens,
        "match_arm closure_expression": tokens.unchanged,
    },
    literals={
        "string_literal": _format_string,
        "shorthand_field_initializer shorthand_field_identifier": _shorthand,
    },
)

SYNTAX = Syntax(
    grammar="rust",
    rules={
        "function_item function_signature_item macro_definition": rules.FUNCTION,
        "struct_item enum_item union_item trait_item type_item associated_type": rules.TYPE,
        "const_item static_item": _constant,
        "field_declaration": rules.FIELD,
        "enum_variant": rules.named("field", members=rules.body_of),
        "impl_item": _impl,
        "mod_item foreign_mod_item": rules.namespace,
        "macro_invocation": _macro_call,
    },
    containers="expression_statement",
    prefixes="attribute_item",
    embedded="token_tree",
    rewrites={
        "parenthesized_expression": tokens.unwrap,
        "expression_statement": _statement,
        "match_arm closure_expression": _arm,
        "or_pattern": _alternatives,
        "tuple_pattern": _pattern,
        "tuple_type": tokens.one_tuple,
        "token_tree": _macro_arguments,
        "token_repetition token_repetition_pattern": tokens.every_child,
    },
    literals={
        "string_literal": tokens.continued,
        "raw_string_literal": tokens.exact,
        "integer_literal float_literal": tokens.number,
    },
    optional="empty_statement",
    statements=_STATEMENTS,
    roles=roles(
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
    raisers=["Err"],
    returns_last=True,
    zero_means_octal=False,
    imports={"use_declaration": _imports},
)
