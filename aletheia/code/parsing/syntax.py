"""The terms in which a language is described to the language-neutral engine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self, TypeVar

from tree_sitter import Node

from aletheia.code.bindings import ImportedName
from aletheia.code.chunks import Span
from aletheia.code.declaration import Declaration
from aletheia.code.parsing.nodes import COMMENTS, comment_nodes

T = TypeVar("T")
Part = Node | bytes  # a subtree still to be read, or a finished token

# Roles. A prototype announces a name, and gives way when the same file fulfils it.
ANNOUNCES = "announces"
FULFILS = "fulfils"


@dataclass(eq=False, slots=True)
class Located:
    """A declaration with what its fingerprint covers."""

    declaration: Declaration
    parts: Sequence[Part]
    role: str = ""

    def order(self) -> tuple[int, int]:
        return self.declaration.start_byte, -self.declaration.end_byte


@dataclass(eq=False, slots=True)
class Declared:
    """A declaration as a rule sees it, before the enclosing types qualify its name."""

    name: str
    kind: str  # empty for what declares nothing but has members, such as an `impl`
    node: Node
    members: Sequence[Node] = ()  # the nodes in which to look for further declarations
    last: Node | None = None  # where the range ends, if not with `node`
    sealed: Sequence[Part] = ()  # what the fingerprint covers, if not `node`
    role: str = ""


Rule = Callable[[Node], Iterable[Declared]]
Rewrite = Callable[[Node, list[Node]], Sequence[Part]]
Literal = Callable[[Node], Sequence[Part]]


@dataclass(frozen=True, eq=False)
class StatementSyntax:
    """How a language is cut into statements. Each string is a list of selectors.

    | Selector         | Selects                                                     |
    |------------------|-------------------------------------------------------------|
    | `type`           | a node of that type                                         |
    | `parent.field`   | the children in that field                                  |
    | `parent>type`    | the children or tokens of that type; `_` is any named child |
    | `parent+token`   | the named children after the first such token               |
    | `parent<token`   | the named children before it                                |

    A selector with a parent may end in `?x`. It then applies only where the parent has a field `x`,
    or a child or grandchild of the type `x`.
    """

    # Where statements are.
    blocks: str = ""  # their named children are statements, and their other tokens do not count
    statements: str = ""  # a statement wherever it stands, unless it is a block
    lists: str = ""  # their named children are items
    items: str = ""
    clauses: str = ""  # a statement that is a branch of its own, such as `catch`
    alternatives: str = ""  # an `elif` or `else` clause; a keyword takes along what follows it
    ifs: str = ""  # after `else`, these continue the chain
    prefixes: str = ""  # belong to the statement after them
    suffixes: str = ""  # belong to the statement before them

    # Their roles.
    functions: str = ""
    types: str = ""
    conditions: str = ""
    loops: str = ""
    switches: str = ""  # their cases are conditions
    handlers: str = ""  # `catch` and its like
    compounds: str = ""  # `try`, `with` and the like, which always run; their role is "block"
    exits: str = ""
    # By node type, a pattern for how such a call starts.
    exit_calls: Mapping[str, bytes] = field(default_factory=dict)
    # The same for what passes on an error from within an expression, as Rust's `?` does.
    failures: Mapping[str, bytes] = field(default_factory=dict)
    imports: str = ""
    wrappers: str = ""  # take the role of their child

    # Their identifiers.
    variables: str = "identifier"
    words: str = ""  # never a variable
    keys: str = ""  # a word, with or without quotes
    scopes: str = ""  # have locals, as functions do
    bindings: str = ""  # declare a local
    patterns: str = ""  # if they are a binding or a word, so are their children
    uses: str = ""  # the children of a pattern that are not, such as a default value
    globals: str = ""  # declare that a name is not local
    capitals_bind: bool = True  # otherwise `None` in a pattern is a constant

    # What does not count.
    ignored: str = ""
    # To a linter or compiler, by node type and how they start.
    hints: Mapping[str, bytes] = field(default_factory=dict)
    annotations: str = ""
    definitions: str = ""  # types that are all that is said, so that annotations in them count
    declarers: str = ""  # `let`, `const` and the like, which are all one inside a function
    indirections: str = ""  # stand for their last named child, as `*p` does in a parameter
    flat: str = ""  # their tokens count as their parent's
    # In addition to the fingerprint's, or in their place.
    rewrites: Mapping[str, Rewrite] = field(default_factory=dict)
    literals: Mapping[str, Literal] = field(default_factory=dict)
    has_directives: bool = False  # of a preprocessor, which the mask hides

    def extended(self, more: Self) -> Self:
        """Return the table of a dialect, which has the selectors and rewrites of both."""
        changes: dict[str, Any] = {}
        for name, value in vars(more).items():
            if isinstance(value, str):
                changes[name] = f"{getattr(self, name)} {value}"
            elif isinstance(value, Mapping):
                changes[name] = {**getattr(self, name), **value}
        return replace(self, **changes)


# The node types that mean the same in every grammar that has them. A language adds its own.
SHARED_STATEMENTS = StatementSyntax(
    variables="",
    blocks="""class_body compound_statement declaration_list field_declaration_list match_block
        statements switch_block switch_body""",
    clauses="catch_block catch_clause finally_clause",
    alternatives="elif_clause else_clause",
    ifs="if_expression",
    functions="""anonymous_function arrow_function constructor_declaration function_declaration
        function_definition lambda lambda_expression lambda_literal method_declaration""",
    types="""class_declaration class_definition enum_declaration interface_declaration
        record_declaration type_alias type_definition""",
    conditions="case_clause if_expression if_statement",
    loops="for_expression for_statement foreach_statement while_expression while_statement",
    switches="match_expression switch_expression switch_statement",
    handlers="catch_block",
    compounds="finally_clause try_statement with_statement",
    exits="""assert_statement break_statement continue_statement goto_statement return_expression
        return_statement throw_expression throw_statement""",
    imports="import_statement",
    wrappers="expression_statement labeled_statement",
    words="field_identifier statement_identifier type_identifier",
    definitions="type_definition",
)


def roles(**types_by_role: str) -> dict[str, str]:
    """Return the role in facts of each node type."""
    return {name: role for role, names in types_by_role.items() for name in names.split()}


_SHARED_ROLES = dict.fromkeys(COMMENTS, "ignored") | roles(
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


@dataclass
class Syntax:
    """One language. Each key of a table is one or more node types of its grammar."""

    grammar: str

    # What is declared. No other node is ever entered, which keeps function bodies out.
    rules: Mapping[str, Rule]
    containers: str = ""  # looked through, as if their children stood here
    prefixes: str = ""  # belong to the declaration that follows them
    embedded: str = ""  # brackets around code that the grammar left unparsed

    # What the fingerprint sees, where that is not simply every token.
    # Given a node and its children, comments left out.
    rewrites: Mapping[str, Rewrite] = field(default_factory=dict)
    # Read as a whole, since their spaces may matter.
    literals: Mapping[str, Literal] = field(default_factory=dict)
    optional: str = ";"  # dropped wherever they stand

    statements: StatementSyntax = field(default_factory=StatementSyntax)

    # How facts are read.
    roles: Mapping[str, str] = field(default_factory=dict)  # beside the shared ones
    unquotes_variable: bool = False  # quotes around one variable add nothing
    fallbacks: Sequence[str] = ("??", "?:")  # operators that supply a default
    raisers: Sequence[str] = ()  # calls that raise their first argument
    includers: Sequence[str] = ()  # calls that add a base
    raw_quotes: str = ""  # between which a backslash is only a backslash
    returns_last: bool = False  # a function's last expression is its result
    hole_marks: str = ""  # a pattern for what the grammar leaves around a hole in a string
    calls_bare: bool = False  # a call needs no parentheses
    zero_means_octal: bool = True

    # What a name means. An import with no name is the package that the file itself is in.
    imports: Mapping[str, Callable[[Node], Iterable[ImportedName]]] = field(default_factory=dict)
    has_block_scopes: bool = True  # otherwise a local belongs to its whole function
    closures_share_locals: bool = False  # assigning to an outer function's local makes no other
    has_implicit_self: bool = False  # a member can be named without its object

    comments: Callable[[Node, bytes], Iterable[Span]] = comment_nodes
    # Hides from the grammar what it cannot parse, keeping every offset.
    mask: Callable[[bytes], bytes] | None = None
    masked_declarations: Callable[[bytes], Iterable[Located]] | None = None
    layout: str = "indentation"  # or "braces", or empty: what guides the recovery from an error
    preamble: bytes = b""  # a pattern for what any piece of the file needs before it

    def __post_init__(self) -> None:
        self.rules = by_type(self.rules)
        self.rewrites = by_type(self.rewrites)
        self.literals = by_type(self.literals)
        self.imports = by_type(self.imports)
        self.roles = {**_SHARED_ROLES, **self.roles}


def by_type(table: Mapping[str, T]) -> dict[str, T]:
    """Return a table with an entry of its own for each of the node types in a key."""
    return {name: value for names, value in table.items() for name in names.split()}


@cache
def types(names: str) -> frozenset[str]:
    return frozenset(names.split())
