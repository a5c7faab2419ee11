"""Bash: functions, and variables that are set outside them."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aletheia.code.parsing import rules, tokens
from aletheia.code.parsing.nodes import child_of, children_of, field_text, raw, text
from aletheia.code.parsing.syntax import Declared, Part, StatementSyntax, Syntax, roles


def _variables(node: Node) -> Iterator[Declared]:
    for assignment in children_of(node, "variable_assignment") or [node]:
        name = field_text(assignment, "name")
        if name.isidentifier():
            yield Declared(name, "value", node)
    if text(node.children[0]) in ("declare", "typeset"):
        for variable in children_of(node, "variable_name"):
            yield Declared(text(variable), "value", node)


def _function(node: Node, children: list[Node]) -> Sequence[Part]:
    """`function f`, `f()` and `function f()` are one thing."""
    return [b"function", *tokens.without("function", "(", ")")(node, children)]


def _string(node: Node) -> Sequence[Part]:
    """Quote style is free only where nothing is expanded or escaped."""
    content = raw(node)
    if not re.search(rb"[$`\\!]", content):
        return [b'"' + content[1:-1]]
    return tokens.template("command_substitution", "arithmetic_expansion")(node)


def _substitution(_node: Node, children: list[Node]) -> Sequence[Part]:
    """Backticks are `$(...)`."""
    return [b"$(", *children[1:-1]]


def _command(_node: Node, children: list[Node]) -> Sequence[Part]:
    """A command is marked, so that `a b` is not the word `ab` or the commands `a; b`."""
    return [b"$", *children]


def _counting_loop(node: Node, children: list[Node]) -> Sequence[Part]:
    """The semicolons of the header count, and the one before `do` does not."""
    return [*tokens.loop_header(node, children[:-2]), *children[-2:]]


def _heredoc(node: Node, children: list[Node]) -> Sequence[Part]:
    """`<<-` strips the tabs that indent its text."""
    body = child_of(node, "heredoc_body")
    content = raw(body) if body else b""
    if child_of(node, "<<-"):
        content = re.sub(rb"(?m)^\t+", b"", content)
    return [content if child == body else child for child in children]


def _expanded_string(node: Node) -> Sequence[Part]:
    holes = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
    return tokens.template(*holes)(node) if child_of(node, *holes) else _string(node)


_STATEMENTS = StatementSyntax(
    blocks="do_group",
    statements="""if_statement+then elif_clause+then else_clause>_ case_item case_item+)
        subshell>_""",
    lists="array",
    conditions="case_item",
    loops="c_style_for_statement",
    switches="case_statement",
    compounds="subshell",
    wrappers="redirected_statement",
    variables="variable_name",
    words="command_name>word function_definition.name",
    bindings="declaration_command+local declaration_command+declare for_statement.variable",
    patterns="variable_assignment",
    uses="variable_assignment.value",
    exit_calls={"command": rb"(?:return|exit|break|continue)(?![\w./-])|exec +[^\s\d<>&{]"},
    literals={
        "string": _expanded_string,
        "expansion": tokens.template(
            "variable_name", "command_substitution", "simple_expansion", "expansion"
        ),
    },
)

SYNTAX = Syntax(
    grammar="bash",
    rules={
        "function_definition": rules.FUNCTION,
        "variable_assignment declaration_command": _variables,
    },
    containers="""if_statement elif_clause else_clause case_statement case_item compound_statement
        list variable_assignments redirected_statement subshell for_statement while_statement
        do_group""",
    rewrites={
        "function_definition": _function,
        "command": _command,
        "command_substitution": _substitution,
        "case_item": tokens.without("(", ";;"),
        "c_style_for_statement": _counting_loop,
        "heredoc_redirect": _heredoc,
    },
    literals={
        "string raw_string": _string,
        "expansion": tokens.template("command_substitution"),
    },
    statements=_STATEMENTS,
    roles=roles(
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
    has_block_scopes=False,
)
