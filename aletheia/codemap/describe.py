"""What the index keeps of one file's content. This runs in the worker processes."""

from __future__ import annotations

import re
from collections import Counter

from aletheia.symbols import keywords, worker
from aletheia.words import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_WORD = re.compile(r"\w+")
_GENERATED = re.compile(
    rb"^[ \t]*(?://|/?\*|#|--|;|%|<!--|\"\"\"|''').{0,120}?"
    rb"(?:@generated\b|<auto-?generated|\bgenerated\b.{0,120}\bdo not (?:edit|modify)"
    rb"|\bdo not (?:edit|modify)\b.{0,120}\bgenerated\b"
    rb"|\bthis (?:file|code) (?:is|was|has been) (?:auto-?|automatically |machine.)?generated\b)"
    rb"|^\W{1,9}(?:auto-?|automatically )generated (?:by|from|file|code)\b",
    re.IGNORECASE | re.MULTILINE,
)
_HEADER_BYTES = 1_500
_LONGEST_AVERAGE_LINE = 300


def is_generated(source: bytes) -> bool:
    """Its header says so, or it is minified."""
    is_minified = len(source) > 1_000 + _LONGEST_AVERAGE_LINE * source.count(b"\n")
    return is_minified or bool(_GENERATED.search(source, 0, _HEADER_BYTES))


def describe(language: str, source: bytes) -> dict[str, Any]:
    if language:
        outline = worker.outline(language, source)
    else:
        outline = [list(found.as_dict().values()) for found in keywords.outline(source)]
    return {
        "outline": outline,
        "names": count_terms(row[0].rpartition(".")[2] for row in outline),
        "text": count_terms(_WORD.findall(source.decode())),
    }


def count_terms(words: Iterable[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word, times in Counter(words).items():
        for term in terms(word):
            counts[term] = counts.get(term, 0) + times
    return counts
