"""JavaScript with JSX: declarations, object literals, CommonJS exports and prototypes."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.bindings import WILDCARD, ImportedName
from aletheia.code.parsing import rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, operands, raw, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types

_EMBEDDING_TAG = rb"(?:css|keyframes|createGlobalStyle|html|gql|graphql)$|styled\b"
_FUNCTIONS = types("function_expression arrow_function generator_function")
_AROUND_A_VALUE = types("parenthesized_expression as_expression satisfies_expression")
_PARENTHESES = types("parenthesized_expression parenthesized_type")
_TEXT = types("jsx_text html_character_reference")
_BINDINGS = types("identifier shorthand_property_identifier_pattern")
_PATH = r"[\w$.]+"
_MERGES = r"(?:assign|extend|mixin|defineProperties)$"


def _unwrapped(node: Node) -> Node:
    while node.type in _PARENTHESES and len(operands(node)) == 1:
        [node] = operands(node)
    return node


def _parenthesized(node: Node, children: list[Node]) -> Sequence[Part]:
    """The parentheses of `(a?.b).c` end the optional chain, so they do more than wrap."""
    outer = node.parent
    if outer and _chained(outer) == node and not _is_optional(outer):
        link: Node | None = _unwrapped(node)
        while link and not _is_optional(link):
            link = _chained(link)
        if link:
            return children
    return tokens.unwrap(node, children)


def _chained(node: Node) -> Node | None:
    return node.child_by_field_name("object") or node.child_by_field_name("function")


def _is_optional(node: Node) -> bool:
    return child_of(node, "optional_chain", "?.") is not None


def _keyed(node: Node, children: list[Node]) -> Sequence[Part]:
    """A property's name is the same with or without quotes."""
    key = node.child_by_field_name("key") or node.child_by_field_name("name")
    key = key or node.child_by_field_name("property")
    if key is None or key.type not in ("string", "property_identifier", "number"):
        return children
    name = tokens.quoted(key)[0] if key.type == "string" else b'"' + raw(key)
    return [name if child == key else child for child in children]


def _array(node: Node, children: list[Node]) -> Sequence[Part]:
    """A last comma counts after a hole: `[,]` has one element."""
    kinds = [child.type for child in node.children if child.type != "comment"]
    return [*children, b","] if kinds[-3:-1] in (["[", ","], [",", ","]) else children


def _binary(node: Node, children: list[Node]) -> Sequence[Part]:
    """`a && (b && c)` is `a && b && c`."""
    operator = field_text(node, "operator")
    if operator not in ("&&", "||", "??"):
        return children
    parts: list[Part] = [operator.encode()]
    pending = [node]
    while pending:
        operand = _unwrapped(pending.pop())
        if operand.type == node.type and field_text(operand, "operator") == operator:
            pending += reversed(operands(operand))
        else:
            parts.append(operand)
    return parts


def _alternatives(_node: Node, children: list[Node]) -> Sequence[Part]:
    """A union may open with `|`, and an intersection with `&`."""
    return children if children[0].is_named else children[1:]


def _markup(node: Node) -> Sequence[Part]:
    """Return an element as it renders: lines are trimmed and joined, and `{" "}` is a space."""
    children = [child for child in operands(node) if child.type not in _TEXT]
    parts: list[Part] = []
    run = b""
    for piece in tokens.pieces(node, children):
        if isinstance(piece, bytes):
            lines = re.split(rb"[ \t]*\n[ \t\n]*", piece)
            run += b" ".join(line for line in lines if line)
        elif piece.type == "jsx_expression" and not operands(piece):
            continue
        elif piece.type == "jsx_expression" and re.fullmatch(rb"""{\s*["'] ["']\s*}""", raw(piece)):
            run += b" "
        else:
            parts += [re.sub(rb"[ \t]+", b" ", run), piece]
            run = b""
    return parts


def _attribute(node: Node, children: list[Node]) -> Sequence[Part]:
    """Markup has entities for quotes, and no escapes."""
    value = child_of(node, "string")
    if value is None:
        return children
    content = raw(value)[1:-1].replace(b"&quot;", b'"').replace(b"&apos;", b"'")
    return [*children[:-1], b'"' + content]


def _tagged_call(_node: Node, children: list[Node]) -> Sequence[Part]:
    """Prettier also formats the CSS, HTML and GraphQL in tagged templates."""
    template = children[-1]
    if template.type != "template_string" or not re.match(_EMBEDDING_TAG, raw(children[0])):
        return children
    parts: list[Part] = [*children[:-1]]
    for piece in tokens.pieces(template, children_of(template, "template_substitution")):
        if isinstance(piece, bytes):
            parts += re.findall(rb"[\w.-]+|[^\s;]", piece.replace(b"'", b'"'))
        else:
            parts.append(piece)
    return parts


def _regex(node: Node) -> Sequence[Part]:
    pattern, _, flags = raw(node).rpartition(b"/")
    return [pattern + b"/" + bytes(sorted(flags))]


def _number(node: Node) -> Sequence[Part]:
    """There is one type of number, so `1.0` is `1`."""
    return [re.sub(rb"\.(?!\d)", b"", tokens.plain_number(raw(node)))]


def _name_of(path: str) -> str:
    return re.sub(r"^(?:module\.)?exports(?:\.|$)|\.prototype\b", "", path)


def _bare(value: Node | None) -> Node | None:
    while value:
        if value.type == "assignment_expression":
            value = value.child_by_field_name("right")
        elif value.type in _AROUND_A_VALUE:
            value = next(iter(operands(value)), None)
        else:
            break
    return value


def _holding(name: str, value: Node | None, node: Node) -> Declared:
    """Declare a name whose kind and members come from the value that it is given."""
    value = _bare(value)
    if value is None:
        return Declared(name, "value", node)
    if value.type in _FUNCTIONS:
        return Declared(name, "function", node)
    if value.type == "class":
        return Declared(name, "type", node, rules.body_of(value))
    # Calls such as Object.freeze({...}) hand their argument's members on.
    objects = children_of(value.child_by_field_name("arguments"), "object")
    members = children_of(value if value.type == "object" else next(reversed(objects), None))
    return Declared(name, "value", node, members)


def _is_import(value: Node | None) -> bool:
    pattern = rb"""(?:await\s+)?(?:require|import)\(\s*["'][^"']*["'],?\s*\)[\w.\s]*"""
    return value is not None and re.fullmatch(pattern, raw(value)) is not None


def _bound_names(pattern: Node) -> Iterator[str]:
    pending = [pattern]
    while pending:
        node = pending.pop()
        if node.type in _BINDINGS:
            yield text(node)
        elif target := node.child_by_field_name("value") or node.child_by_field_name("left"):
            pending.append(target)
        else:
            pending += reversed(operands(node))


def _variables(node: Node) -> Iterator[Declared]:
    keyword = node.children[0]
    for position, declarator in enumerate(children_of(node, "variable_declarator")):
        target, value = declarator.children[0], declarator.child_by_field_name("value")
        if _is_import(value):
            continue
        for name in _bound_names(target):
            declared = _holding(name, value if target.type == "identifier" else None, declarator)
            declared.sealed = (keyword, declarator)
            if not position:
                declared.node, declared.last = keyword, declarator
            yield declared


def member_name(node: Node) -> str:
    key = node.child_by_field_name("name") or node.child_by_field_name("key")
    key = key or node.child_by_field_name("property")
    if key and key.type == "string":
        return text(key)[1:-1]
    name = "".join(text(key).split())
    return re.sub(r"""^\[(["'])([^"']+)\1\]$""", r"\2", name)


def member(node: Node) -> list[Declared]:
    return [_holding(member_name(node), node.child_by_field_name("value"), node)]


def _pair(node: Node) -> list[Declared]:
    """`{ send: send }` only passes on what is declared elsewhere."""
    return [] if field_text(node, "value") == member_name(node) else member(node)


def _assignment(statement: Node) -> Iterator[Declared]:
    value = _bare(statement)
    node: Node | None = statement
    while node and value and node.type == "assignment_expression" and not _is_import(value):
        target = "".join(field_text(node, "left").split())
        name = _name_of(target)
        node = node.child_by_field_name("right")
        if not re.fullmatch(_PATH, target) or name.rpartition(".")[2] == text(value):
            continue
        declared = _holding(name, value, statement)
        if not name and declared.kind != "value":
            declared.name = field_text(value, "name") or "module.exports"
        elif not name or target.endswith(".prototype"):
            declared.kind = ""
        elif "." not in target and declared.kind == "value":
            continue  # sets a variable that is declared elsewhere
        yield declared


def _call(node: Node) -> Iterator[Declared]:
    """Look into calls that define things, and into wrappers that run at once."""
    callee = _bare(node.child_by_field_name("function"))
    arguments = operands(node.child_by_field_name("arguments"))
    if len(arguments) > 1 and re.fullmatch(_PATH, text(arguments[0])):
        owner, second = _name_of(text(arguments[0])), arguments[1]
        if second.type == "object" and re.search(_MERGES, text(callee)):
            yield Declared(owner, "", node, second.children)
        elif second.type == "string" and text(callee) == "Object.defineProperty":
            yield Declared(f"{owner}.{text(second)[1:-1]}".lstrip("."), "value", node)
    for argument in arguments:
        if argument.type == "function_expression":
            yield from rules.FUNCTION(argument)
    if callee and field_text(callee, "property") in ("call", "apply"):
        callee = _bare(callee.child_by_field_name("object"))
    if callee and callee.type in _FUNCTIONS and not child_of(callee, "async"):
        # A UMD wrapper is handed the module as an argument.
        factories = [each for each in map(_bare, arguments) if each and each.type in _FUNCTIONS]
        yield Declared("", "", node, rules.body_of(factories[-1] if factories else callee))


def _export(node: Node) -> list[Declared]:
    value = node.child_by_field_name("value")
    if value is None:
        return [Declared("", "", node, node.children)]
    return [] if value.type == "identifier" else [_holding("default", value, node)]


def _shorthand(node: Node) -> Sequence[Part]:
    """`{a}` is `{a: a}`."""
    return [tokens.PlainName(raw(node)), b":", tokens.Variable(raw(node))]


def _private_name(node: Node) -> Sequence[Part]:
    """`this.#x` is `this.x`."""
    return [tokens.PlainName(raw(node)[1:])]


def _arrow(node: Node, children: list[Node]) -> Sequence[Part]:
    """`x => x` is `(x) => x`."""
    if bare := node.child_by_field_name("parameter"):
        index = children.index(bare)
        return [*children[:index], b"(", bare, b")", *children[index + 1 :]]
    return children


def _imports(node: Node) -> Iterator[ImportedName]:
    module = field_text(node, "source")[1:-1]
    for part in operands(child_of(node, "import_clause")):
        if part.type == "identifier":
            yield ImportedName(text(part), module, "default")
        elif part.type == "namespace_import":
            yield ImportedName(text(child_of(part, "identifier")), module)
        else:
            yield from _specified(part, module)


def _specified(listed: Node | None, module: str) -> Iterator[ImportedName]:
    for each in operands(listed):
        name, alias = field_text(each, "name"), field_text(each, "alias")
        if name and (module or alias):
            yield ImportedName(alias or name, module, name)


def _exports(node: Node) -> Iterator[ImportedName]:
    """Yield what a file passes on from another, or offers under a second name."""
    module = field_text(node, "source")[1:-1]
    yield from _specified(child_of(node, "export_clause"), module)
    if namespace := child_of(child_of(node, "namespace_export"), "identifier"):
        yield ImportedName(text(namespace), module)
    elif child_of(node, "*"):
        yield ImportedName(WILDCARD, module)
    elif child_of(node, "default"):
        declared = node.child_by_field_name("declaration")
        name = field_text(declared, "name") if declared else text(child_of(node, "identifier"))
        if name:
            line = node.start_point[0] + 1
            yield ImportedName("default", "", name, line, line)


def _requires(node: Node) -> Iterator[ImportedName]:
    value, pattern = node.child_by_field_name("value"), node.child_by_field_name("name")
    if not (value and pattern and value.type in ("call_expression", "member_expression")):
        return
    if call := re.fullmatch(r"""require\(\s*['"]([^'"]+)['"]\s*\)(?:\.([\w.]+))?""", text(value)):
        if pattern.type == "identifier":
            yield ImportedName(text(pattern), call[1], call[2] or "")
        for each in operands(pattern):
            member = field_text(each, "key") or text(each)
            yield ImportedName(field_text(each, "value") or member, call[1], member)


_STATEMENTS = StatementSyntax(
    blocks="statement_block",
    statements="""if_statement.consequence else_clause>_ for_statement.body
        for_in_statement.body while_statement.body do_statement.body with_statement.body
        switch_case.body switch_default.body""",
    lists="object array",
    ifs="if_statement",
    prefixes="class_body>decorator",
    functions="""generator_function_declaration function_expression generator_function
        method_definition class_static_block""",
    types="class",
    conditions="switch_case switch_default",
    loops="do_statement for_in_statement",
    handlers="catch_clause",
    wrappers="export_statement",
    words="""property_identifier function_declaration.name generator_function_declaration.name
        function_expression.name class_declaration.name jsx_opening_element.name
        jsx_closing_element.name jsx_self_closing_element.name""",
    keys="pair.key pair_pattern.key method_definition.name field_definition.property",
    bindings="""formal_parameters arrow_function.parameter variable_declarator.name
        catch_clause.parameter for_in_statement.left?kind""",
    patterns="""formal_parameters object_pattern array_pattern pair_pattern rest_pattern
        assignment_pattern object_assignment_pattern shorthand_property_identifier_pattern""",
    uses="assignment_pattern.right object_assignment_pattern.right",
    declarers="lexical_declaration.kind variable_declaration>var for_in_statement.kind",
    flat="""arrow_function.parameters shorthand_property_identifier_pattern assignment_pattern
        object_assignment_pattern pair_pattern""",
    exit_calls={"call_expression": rb"(?:(?:process|Deno)\.exit|assert(?:\.\w+)?|invariant)\s*\("},
    rewrites={
        "arrow_function": _arrow,
        "pair pair_pattern method_definition field_definition": tokens.unchanged,
    },
    literals={
        "private_property_identifier": _private_name,
        "shorthand_property_identifier shorthand_property_identifier_pattern": _shorthand,
    },
)

SYNTAX = Syntax(
    grammar="javascript",
    rules={
        "function_declaration generator_function_declaration": rules.FUNCTION,
        "class_declaration": rules.TYPE,
        "method_definition": rules.named("function", member_name),
        "field_definition": member,
        "pair": _pair,
        "lexical_declaration variable_declaration": _variables,
        "assignment_expression": _assignment,
        "call_expression": _call,
        "export_statement": _export,
    },
    containers="""expression_statement parenthesized_expression unary_expression statement_block
        if_statement else_clause try_statement catch_clause finally_clause""",
    prefixes="decorator export default",
    rewrites={
        "parenthesized_expression": _parenthesized,
        "parenthesized_type": tokens.unwrap,
        "for_statement": tokens.loop_header,
        "arrow_function": tokens.lambda_of_one,
        "new_expression": tokens.without_empty_arguments,
        "binary_expression": _binary,
        "call_expression": _tagged_call,
        "object": tokens.block,  # `() => ({a})` is not `() => {a}`
        "jsx_attribute": _attribute,
        "array array_pattern": _array,
        "union_type intersection_type": _alternatives,
        "object_type interface_body": tokens.without(","),
        """pair pair_pattern method_definition field_definition public_field_definition
        property_signature method_signature enum_assignment""": _keyed,
    },
    literals={
        "string": tokens.quoted,
        "template_string": tokens.template("template_substitution"),
        "template_literal_type": tokens.template("template_type"),
        "regex": _regex,
        "number": _number,
        "jsx_element": _markup,
    },
    optional="; empty_statement",
    statements=_STATEMENTS,
    roles=roles(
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
    fallbacks=["??", "||"],
    imports={
        "import_statement": _imports,
        "export_statement": _exports,
        "variable_declarator": _requires,
    },
)
