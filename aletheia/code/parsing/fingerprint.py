"""The fingerprint: a hash of a declaration's tokens and their nesting.

Seals are stored in people's repositories, so what this computes must never change. No node
type enters the hash. A node left with one part is that part, which is how wrapping parentheses
vanish; a node with more becomes the digest of its parts, which is how `(a + b) * c` still
differs from `a + b * c`.
"""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import pairwise

from tree_sitter import Node

from aletheia.code.parsing.nodes import COMMENTS, dissect
from aletheia.code.parsing.syntax import Located, Part, Syntax, types
from aletheia.code.parsing.tokens import loose_tokens

# Neither byte occurs in UTF-8, so no token can pass for a separator or a digest.
_SEPARATOR = b"\xfe"
_NESTED = b"\xff"
_FINISHED_TOKENS = Syntax(grammar="", rules={})  # for a file that is read without a tree


def fingerprints(
    located: Sequence[Located], source: bytes, only: str, syntax: Syntax = _FINISHED_TOKENS
) -> dict[str, str]:
    """Return the fingerprint of each name or `only` of one, over its overloads in any order."""
    reader = _TokenHasher(syntax, source)
    overloads: dict[str, list[bytes]] = {}
    # Members come first, so that the type around them does not read them again.
    for item in reversed(located):
        if only in ("", item.declaration.name):
            overloads.setdefault(item.declaration.name, []).append(reader.read(item.parts))
    return {
        name: blake2b(_SEPARATOR.join(sorted(digests)), digest_size=8).hexdigest()
        for name, digests in overloads.items()
    }


def _nest(tokens: list[bytes]) -> bytes:
    if len(tokens) < 2:
        return tokens[0] if tokens else b""
    return _NESTED + blake2b(_SEPARATOR.join(tokens), digest_size=16).digest()


class _TokenHasher:
    def __init__(self, syntax: Syntax, source: bytes) -> None:
        self._syntax = syntax
        self._source = source
        self._ignored = COMMENTS | types(syntax.optional)
        self._known: dict[Node, bytes] = {}

    def read(self, parts: Iterable[Part]) -> bytes:
        tokens = []
        for part in parts:
            if not isinstance(part, bytes):
                if part not in self._known:
                    self._known[part] = self._reduce(part)
                part = self._known[part]
            if part:
                tokens.append(part)
        return _nest(tokens)

    def _reduce(self, root: Node) -> bytes:
        """Return one token for a whole subtree, without recursion, as trees can be very deep."""
        source, known, ignored = self._source, self._known, self._ignored
        literals, rewrites = self._syntax.literals, self._syntax.rewrites
        stack: list[tuple[Iterator[Part], list[bytes]]] = []
        parts: Iterator[Part] = iter((root,))
        tokens: list[bytes] = []
        while True:
            for part in parts:
                if isinstance(part, bytes):
                    token = part
                elif (node_type := part.type) in ignored:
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
                    parts, tokens = iter(self._parts_of(part)), []
                    break
                if token:
                    tokens.append(token)
            else:
                token = _nest(tokens)
                if not stack:
                    return token
                parts, tokens = stack.pop()
                if token:
                    tokens.append(token)

    def _parts_of(self, node: Node) -> Sequence[Part]:
        children, _, gaps = dissect(node, self._source, node.byte_range)
        rewrite = self._syntax.rewrites.get(node.type)
        parts = rewrite(node, children) if rewrite else children
        for start, end, index in gaps:
            parts = [*parts, *_placed(self._source[start:end], index)]
        return parts


def _placed(text: bytes, index: int) -> list[bytes]:
    """Return the tokens of text that has no node, after its position among the children."""
    tokens = []
    for word, following in pairwise([*loose_tokens(text), b")"]):
        is_trailing_comma = word == b"," and following in (b")", b"]", b"}")
        if word != b";" and not is_trailing_comma:
            tokens.append(word)
    return [b"%d" % index, *tokens] if tokens else []
