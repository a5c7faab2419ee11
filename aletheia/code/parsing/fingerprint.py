"""The fingerprint: a hash of a declaration's tokens and their nesting.

Seals are stored in people's repositories, so what this computes must never change. No node
type enters the hash. A node left with one part is that part, which is how wrapping parentheses
vanish; a node with more becomes the digest of its parts, which is how `(a + b) * c` still
differs from `a + b * c`.
"""

from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import pairwise

from tree_sitter import Node

from aletheia.code.parsing.nodes import COMMENTS, dissect
from aletheia.code.parsing.syntax import Located, Part, Rewrite, Syntax, types
from aletheia.code.parsing.tokens import loose_tokens

# Neither byte occurs in UTF-8, so no token can pass for a separator or a digest.
_SEPARATOR = b"\xfe"
_NESTED = b"\xff"
_FINISHED_TOKENS = Syntax(grammar="", rules={})  # for a file that is read without a tree


def fingerprints(
    located: Sequence[Located], source: bytes, only: str, syntax: Syntax = _FINISHED_TOKENS
) -> dict[str, str]:
    """Return the fingerprint of each name or `only` of one, over its overloads in any order."""
    known: dict[Node, bytes] = {}
    overloads: dict[str, list[bytes]] = {}
    # Members come first, so that the type around them does not read them again.
    for item in reversed(located):
        if only in ("", item.declaration.name):
            tokens = [_reduce(part, syntax, source, known) for part in item.parts]
            digest = _nest([token for token in tokens if token])
            overloads.setdefault(item.declaration.name, []).append(digest)
    return {
        name: blake2b(_SEPARATOR.join(sorted(digests)), digest_size=8).hexdigest()
        for name, digests in overloads.items()
    }


def _nest(tokens: list[bytes]) -> bytes:
    if len(tokens) < 2:
        return tokens[0] if tokens else b""
    return _NESTED + blake2b(_SEPARATOR.join(tokens), digest_size=16).digest()


def _reduce(root: Part, syntax: Syntax, source: bytes, known: dict[Node, bytes]) -> bytes:
    """Return one token for a whole subtree, without recursion, as trees can be very deep."""
    if isinstance(root, bytes):
        return root
    optional, literals, rewrites = types(syntax.optional), syntax.literals, syntax.rewrites
    stack: list[tuple[Iterator[Part], list[bytes]]] = []
    parts: Iterator[Part] = iter((root,))
    tokens: list[bytes] = []
    while True:
        for part in parts:
            if isinstance(part, bytes):
                token = part
            elif (node_type := part.type) in COMMENTS or node_type in optional:
                continue
            elif node_type in literals and part.is_named:
                stack.append((parts, tokens))
                parts, tokens = iter(literals[node_type](part)), []
                break
            elif not part.child_count and not (node_type in rewrites and part.is_named):
                token = source[part.start_byte : part.end_byte].strip()
            elif part in known:
                token = known[part]
            else:
                stack.append((parts, tokens))
                parts, tokens = iter(_parts_of(part, rewrites.get(node_type), source)), []
                break
            if token:
                tokens.append(token)
        else:
            token = _nest(tokens)
            if not stack:
                known[root] = token
                return token
            parts, tokens = stack.pop()
            if token:
                tokens.append(token)


def _parts_of(node: Node, rewrite: Rewrite | None, source: bytes) -> Sequence[Part]:
    """Return the children, and then any text that has no node, after its position among them."""
    children, _, gaps = dissect(node, source, node.byte_range)
    parts = rewrite(node, children) if rewrite else children
    for start, end, index in gaps:
        tokens = []
        for word, following in pairwise([*loose_tokens(source[start:end]), b")"]):
            is_trailing_comma = word == b"," and following in (b")", b"]", b"}")
            if word != b";" and not is_trailing_comma:
                tokens.append(word)
        if tokens:
            parts = [*parts, b"%d" % index, *tokens]
    return parts
