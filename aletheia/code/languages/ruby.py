"""Ruby. Modules qualify like classes, and `attr_*` and `alias` declare what they name."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.parsing import nodes, rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, operands, raw, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles, types

_ATTRIBUTES = r"[cm]?attr(_reader|_writer|_accessor)?|class_attribute"
_DEFINERS = types("define_method define_singleton_method alias_method scope")
_TYPE_MAKERS = types("Struct Class Module Data")
_TARGETS = types("left_assignment_list rest_assignment destructured_left_assignment")
_GLOBAL = types("constant scope_resolution global_variable class_variable")


def _dotted(name: str) -> str:
    return name.removeprefix("self::").replace("::", ".").lstrip(".")


def _type(node: Node) -> list[Declared]:
    return [Declared(_dotted(field_text(node, "name")), "type", node, rules.body_of(node))]


def _method_name(node: Node) -> str:
    name, owner = field_text(node, "name").lstrip(":"), field_text(node, "object")
    if owner not in ("", "self"):
        around = node.parent and node.parent.parent
        if not around or owner != field_text(around, "name").rpartition("::")[2]:
            return f"{_dotted(owner)}.{name}"
    return name


def _assignment(node: Node) -> Iterator[Declared]:
    value = node.child_by_field_name("right")
    is_type = value is not None and field_text(value, "receiver") in _TYPE_MAKERS
    members = value.children_by_field_name("block") if value and is_type else []
    whole = [node, *_heredocs_after(node)]
    for target in nodes.descend(node.children[0], _TARGETS):
        is_script_variable = target.type == "identifier" and not node.start_point[1]
        if target.type in _GLOBAL or is_script_variable:
            kind = "type" if is_type else "value"
            yield Declared(_dotted(text(target)), kind, node, members, last=whole[-1], sealed=whole)


def _heredocs_after(node: Node) -> Iterator[Node]:
    """The text of a heredoc follows the statement that opens it."""
    if b"<<" not in raw(node):
        return
    for statement in filter(None, [node, node.parent]):
        following = statement.next_named_sibling
        while following and following.type in ("heredoc_body", "comment"):
            if following.type == "heredoc_body":
                yield following
            following = following.next_named_sibling
        if following:
            return


def _call(node: Node) -> Iterator[Declared]:
    method = field_text(node, "method")
    arguments = operands(node.child_by_field_name("arguments"))
    symbols = [each for each in arguments if each.type in ("simple_symbol", "string")]
    names = [text(each).strip(":'\"") for each in symbols if not child_of(each, "interpolation")]
    if re.fullmatch(_ATTRIBUTES, method):
        suffix = "=" if method.endswith("writer") else ""
        yield from (Declared(name + suffix, "field", node) for name in names)
    elif method in _DEFINERS:
        if not node.child_by_field_name("receiver") and (method != "scope" or len(arguments) > 1):
            yield from (Declared(name, "function", node) for name in names[:1])
    elif arguments and arguments[0].type in ("method", "singleton_method"):  # private def x
        yield Declared(_method_name(arguments[0]), "function", node)
    elif method not in ("lambda", "proc"):
        yield Declared("", "", node, node.children_by_field_name("block"))


def _string(node: Node) -> Sequence[Part]:
    """Single quotes are double quotes in which backslashes and `#{` are escaped."""
    content = raw(node)
    if content.startswith(b"'"):
        value = re.sub(rb"\\([\\'])", rb"\1", content[1:-1])
        return [b'"' + re.sub(rb"(\\|#(?=[{$@]))", rb"\\\1", value)]
    if not content.startswith(b'"'):
        return tokens.template("interpolation")(node)
    return tokens.interpolated(node, children_of(node, "interpolation"))


def _parentheses(node: Node, children: list[Node]) -> Sequence[Part]:
    return tokens.unwrap(node, children) if len(operands(node)) == 1 else children


def _block_parameters(node: Node, children: list[Node]) -> Sequence[Part]:
    """`|a,|` takes an array apart, and `|a; b|` makes `b` local."""
    return [*tokens.one_tuple(node, children), b";" if child_of(node, ";") else b""]


def _pair(_node: Node, children: list[Node]) -> Sequence[Part]:
    """`a:` is `a: a`, and `:a => 1` is `a: 1`."""
    key = children[0]
    if key.type == "simple_symbol":
        return [tokens.PlainName(raw(key)[1:]), b":", *children[2:]]
    return [*children, tokens.Variable(raw(key))] if len(children) == 2 else children


_STATEMENTS = StatementSyntax(
    blocks="body_statement block_body then do",
    statements="""when in_clause else>_ ensure>_ begin>_ if_modifier.body unless_modifier.body
        while_modifier.body until_modifier.body""",
    lists="array hash string_array symbol_array",
    clauses="rescue ensure",
    alternatives="elsif else",
    suffixes="heredoc_body",
    functions="method singleton_method block do_block",
    types="class module singleton_class",
    conditions="if unless if_modifier unless_modifier when in_clause",
    loops="while until while_modifier until_modifier for",
    switches="case case_match",
    handlers="rescue",
    compounds="begin ensure",
    exits="return break next redo retry",
    words="""constant instance_variable class_variable global_variable hash_key_symbol
        call.method method.name singleton_method.name setter.name""",
    bindings="""method_parameters block_parameters lambda_parameters assignment.left
        operator_assignment.left for.pattern exception_variable in_clause.pattern""",
    patterns="""method_parameters block_parameters lambda_parameters optional_parameter
        keyword_parameter splat_parameter hash_splat_parameter block_parameter
        destructured_parameter left_assignment_list destructured_left_assignment rest_assignment
        exception_variable array_pattern find_pattern hash_pattern keyword_pattern as_pattern""",
    uses="optional_parameter.value keyword_parameter.value",
    ignored="if>end unless>end while>end until>end do_block>do do_block>end block>{ block>}",
    exit_calls={"call": rb"(?:raise|fail|throw|exit!?|abort)[ (]", "identifier": rb"raise\b"},
    rewrites={
        "call": tokens.without_empty_arguments,
        "argument_list": tokens.call_arguments,
        "pair": _pair,
    },
)

SYNTAX = Syntax(
    grammar="ruby",
    rules={
        "class module": _type,
        "method singleton_method alias": rules.named("function", _method_name),
        "assignment operator_assignment": _assignment,
        "call": _call,
    },
    containers="""body_statement singleton_class if unless elsif else then case when begin rescue
        ensure if_modifier unless_modifier do_block block block_body""",
    rewrites={
        "parenthesized_statements": _parentheses,
        "method_parameters": tokens.unwrap,
        "block_parameters": _block_parameters,
        "left_assignment_list": tokens.one_tuple,
        "then": lambda node, children: tokens.block(node, operands(node)),
        "body_statement block_body": tokens.block,
    },
    literals={
        "string": _string,
        "regex subshell delimited_symbol bare_string bare_symbol": tokens.template("interpolation"),
        "heredoc_body": tokens.heredoc(tokens.template("interpolation", "heredoc_end")),
        "integer float": tokens.number,
    },
    statements=_STATEMENTS,
    roles=roles(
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
    fallbacks=["||"],
    raisers=["raise", "fail"],
    includers=["include", "extend", "prepend"],
    raw_quotes="'",
    returns_last=True,
    calls_bare=True,
    has_block_scopes=False,
    closures_share_locals=True,
    has_implicit_self=True,
)
