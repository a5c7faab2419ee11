"""Go. A method is named after its receiver, and each spec of a group stands alone."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.bindings import WILDCARD, ImportedName
from aletheia.code.parsing import nodes, rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, operands, raw, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types

_AROUND_A_TYPE = types("pointer_type parenthesized_type generic_type qualified_type")
_AROUND_MEMBERS = types("pointer_type slice_type array_type")


def _type_name(node: Node | None) -> str:
    names = nodes.descend(node, _AROUND_A_TYPE, "type_identifier")
    return text(names[0]) if names else ""


def _members(node: Node) -> list[Node]:
    written = node.child_by_field_name("type")
    body = nodes.descend(written, _AROUND_MEMBERS)[-1] if written else None
    if body and body.type == "interface_type":
        return body.children
    return children_of(child_of(body, "field_declaration_list"))


def _method(node: Node) -> Iterator[Declared]:
    for receiver in operands(node.child_by_field_name("receiver"))[:1]:
        owner = _type_name(receiver.child_by_field_name("type"))
        yield Declared(f"{owner}.{field_text(node, 'name')}", "function", node)


def _field(node: Node) -> list[Declared]:
    names = [text(name) for name in node.children_by_field_name("name")]
    if not names:  # an embedded type is a field of that name
        return [Declared(_type_name(node.child_by_field_name("type")), "field", node)]
    return [Declared(name, "field", node, _members(node)) for name in names if name != "_"]


def _specs(node: Node) -> Iterator[Declared]:
    group = child_of(node, "var_spec_list") or node
    is_group = child_of(group, "(") is not None
    keyword = node.children[0]
    kind = "type" if keyword.type == "type" else "value"
    specs = children_of(group, "type_spec", "type_alias", "var_spec", "const_spec")
    repeated: list[Node] = []
    for position, spec in enumerate(specs):
        sealed: list[Part] = [keyword, spec]
        if keyword.type == "const":
            # A constant with no value repeats the one before, and iota is its position.
            if value := spec.children_by_field_name("value"):
                repeated = [*spec.children_by_field_name("type"), *value]
            else:
                sealed += repeated
            if repeated and _has_iota(repeated[-1]):
                sealed.append(b"%d" % position)
        for name in children_of(spec, "identifier") or spec.children_by_field_name("name"):
            if raw(name) != b"_":
                members = _members(spec) if kind == "type" else ()
                yield Declared(text(name), kind, spec if is_group else node, members, sealed=sealed)


def _has_iota(value: Node) -> bool:
    """The printed tree tells the keyword from a string or a longer name."""
    return b"iota" in raw(value) and "(iota)" in str(value)


def _signature(node: Node, children: list[Node]) -> Sequence[Part]:
    """gofmt drops the parentheses of `func f() (T)` and `func f() ()`."""
    result = node.child_by_field_name("result")
    if result is None or result.type != "parameter_list":
        return children
    results = operands(result)
    if len(results) > 1 or any(each.child_by_field_name("name") for each in results):
        return children
    return [part for child in children for part in (results if child == result else [child])]


def _without_result_types(node: Node, children: list[Node]) -> Sequence[Part]:
    """Results that have names are variables, and the others are only an annotation."""
    result = node.child_by_field_name("result")
    results = children_of(result, "parameter_declaration")
    if any(each.child_by_field_name("name") for each in results):
        return children
    return [child for child in children if child != result]


def _empty_interface(node: Node, children: list[Node]) -> Sequence[Part]:
    """`interface{}` is `any`."""
    return children if operands(node) else [tokens.PlainName(b"any")]


def _string(node: Node) -> Sequence[Part]:
    """Read a string, whose kind of quote matters only if it has a backslash."""
    spelling = raw(node)
    return [spelling if b"\\" in spelling else b'"' + spelling[1:-1] + b'"']


def _imports(declaration: Node) -> Iterator[ImportedName]:
    for spec in operands(child_of(declaration, "import_spec_list") or declaration):
        module, alias = field_text(spec, "path")[1:-1], field_text(spec, "name")
        # A package is named after its folder, less a version and the `go` that repositories add.
        usual = re.sub(r"^go-|[-.]go$", "", re.sub(r"[./]v\d+$", "", module).rpartition("/")[2])
        line = spec.start_point[0] + 1
        yield ImportedName(WILDCARD if alias == "." else alias or usual, module, "", line, line)


_STATEMENTS = StatementSyntax(
    blocks="block statement_list",
    statements="""expression_case type_case communication_case default_case
        if_statement.alternative interface_type>_ type_declaration+(""",
    lists="literal_value",
    items="import_spec_list>_ var_spec_list>_ const_declaration+(",
    alternatives="if_statement>else",
    ifs="if_statement",
    functions="func_literal method_elem",
    types="type_spec struct_type",
    conditions="expression_case type_case communication_case default_case",
    switches="expression_switch_statement type_switch_statement select_statement",
    imports="package_clause import_declaration import_spec",
    wrappers="type_declaration",
    words="package_identifier label_name function_declaration.name keyed_element.key",
    scopes="function_type",
    bindings="""parameter_declaration.name variadic_parameter_declaration.name var_spec.name
        const_spec.name short_var_declaration.left range_clause<:= receive_statement<:=
        type_switch_statement.alias""",
    patterns="expression_list literal_element",
    ignored="var_declaration>var",
    annotations="""parameter_declaration.type?name variadic_parameter_declaration.type?name
        var_spec.type?value const_spec.type?value function_declaration.type_parameters
        type_spec.type_parameters""",
    definitions="function_type",
    declarers="var_spec>= short_var_declaration>:=",
    flat="parameter_declaration var_spec short_var_declaration.left",
    literals={"interpreted_string_literal raw_string_literal": _string},
    exit_calls={"call_expression": rb"(?:panic|os\.Exit|log\.(?:Fatal|Panic)\w*)\s*\("},
    rewrites={
        "interface_type": _empty_interface,
        "function_declaration method_declaration method_elem func_literal": _without_result_types,
    },
)

SYNTAX = Syntax(
    grammar="go",
    rules={
        "function_declaration method_elem": rules.FUNCTION,
        "method_declaration": _method,
        "field_declaration": _field,
        "type_declaration const_declaration var_declaration": _specs,
    },
    rewrites={
        "parenthesized_expression parenthesized_type": tokens.unwrap,
        "for_clause": tokens.loop_header,
        "statement_list": tokens.block,
        """function_declaration method_declaration method_elem func_literal
        function_type""": _signature,
    },
    literals={
        "interpreted_string_literal raw_string_literal": tokens.exact,
        "int_literal float_literal imaginary_literal": tokens.number,
    },
    optional="; empty_statement",
    statements=_STATEMENTS,
    roles=roles(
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
    raisers=["panic"],
    raw_quotes="`",
    imports={"import_declaration": _imports},
)
