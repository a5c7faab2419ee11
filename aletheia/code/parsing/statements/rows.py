"""Turns a source into the rows of its statements."""

import re
from typing import Any

from tree_sitter import Node

from aletheia.code.chunks import Chunker, Span
from aletheia.code.parsing.nodes import parse
from aletheia.code.parsing.preprocessor import hidden_lines, hide, hide_directives
from aletheia.code.parsing.recovery import broken_lines
from aletheia.code.parsing.statements.cutter import StatementCutter, StatementDraft
from aletheia.code.parsing.tokens import loose_tokens
from aletheia.code.parsing.tree import SourceTree
from aletheia.code.statement import CONDITION, IMPORT, PLAIN

_BRACKETS = (b"()", b"[]", b"{}")
_DIRECTIVE_ROLES = dict.fromkeys(b"if ifdef ifndef elif elseif else".split(), CONDITION)
_DIRECTIVE_ROLES |= {b"include": IMPORT, b"import": IMPORT}


def cut_into_rows(tree: SourceTree, chunker: Chunker | None) -> list[list[Any]]:
    """Return the fields of each statement, in source order."""
    syntax, root = tree.syntax, tree.root
    source = visible = tree.source
    unparsed: list[Span] = []
    if syntax.statements.has_directives:
        unparsed = hidden_lines(source)
        visible = hide_directives(source)
    if syntax.layout and _may_have_spread(root):
        for broken in broken_lines(tree):
            mended = parse(syntax.grammar, hide(tree.masked, broken))
            if not _may_have_spread(mended):
                root, visible = mended, hide(visible, broken)
                unparsed = sorted(unparsed + broken)
                break
    cutter = StatementCutter(syntax, visible, chunker)
    cutter.walk(root)
    comment_starts = cutter.reader.comment_starts
    for draft in cutter.drafts:
        draft.end = _end_of_code(visible, draft.start, draft.end, comment_starts)
    drafts = _with_lines(cutter.drafts, cutter.file, unparsed, source)

    rows = []
    for index, draft in enumerate(drafts):
        head_end = draft.end
        if index + 1 < len(drafts) and drafts[index + 1].parent is draft:
            head_end = _end_of_code(visible, draft.start, drafts[index + 1].start, comment_starts)
        lines = tree.lines.of(draft.start, draft.end)
        nesting = tree.lines.at(head_end - 1), draft.depth, draft.branch
        role = draft.role, draft.may_fail
        rows.append([*lines, draft.start, draft.end, *nesting, *role, *draft.digest()])
    return rows


def _may_have_spread(root: Node) -> bool:
    """Whether the tree has an error that can reach beyond its own line."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        if node.is_missing and node.type != ";":
            return True
        if node.is_error:
            code = node.text or b""
            if b"\n" in code or any(code.count(a) != code.count(b) for a, b in _BRACKETS):
                return True
        else:
            pending += [child for child in node.children if child.has_error]
    return False


def _end_of_code(source: bytes, start: int, end: int, comment_starts: dict[int, int]) -> int:
    """Return where a stretch ends without its trailing comments and white space."""
    while end > start + 1:
        if source[end - 1] in b" \t\n":
            end -= 1
        elif comment_starts.get(end, start) > start:
            end = comment_starts[end]
        else:
            break
    return max(end, start + 1)


def _with_lines(
    drafts: list[StatementDraft], file: StatementDraft, lines: list[Span], source: bytes
) -> list[StatementDraft]:
    """Return the drafts with one more for each line that the grammar did not see."""
    merged: list[StatementDraft] = []
    taken = 0
    for start, end in lines:
        while taken < len(drafts) and drafts[taken].start < start:
            merged.append(drafts[taken])
            taken += 1
        parent, branch = merged[-1] if merged else file, 0
        while parent.parent and parent.end <= start:
            parent, branch = parent.parent, parent.branch
        following = drafts[taken] if taken < len(drafts) else file
        if following.parent is parent and not following.is_alternative:
            branch = following.branch
        merged.append(_line(StatementDraft(parent, start, end, branch=branch), source))
    return merged + drafts[taken:]


def _line(draft: StatementDraft, source: bytes) -> StatementDraft:
    """Return the draft of a line with its tokens and role filled in."""
    code = source[draft.start : draft.end]
    draft.tokens = tokens = loose_tokens(code)
    first_word = 0
    if len(tokens) > 1 and tokens[0] == b"#":
        draft.role = _DIRECTIVE_ROLES.get(tokens[1], PLAIN)
        first_word = 2
    for index in range(first_word, len(tokens)):
        if tokens[index].decode(errors="replace").isidentifier():
            draft.identifiers.append((index, None))
    if re.match(rb"#\s*define\s+\w+\(", code):
        tokens.append(b"()")  # `#define F(x)` takes an argument, and `#define F (x)` does not
    return draft
