"""Outlining one file and counting its terms. This runs in the worker processes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from aletheia.codemap import sources
from aletheia.codemap.entries import entry
from aletheia.symbols import keywords, worker
from aletheia.words import terms

# Several times quicker than a pattern. Beyond ASCII, `terms` finds the word ends itself.
_ONLY_WORDS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256)
)
_LONGEST_WORD = 100


def describe(language: str, job: bytes) -> tuple[list[list[Any]], str]:
    """The outline and the index entry, for a path and a source with a NUL between them."""
    name, _, source = job.partition(b"\0")
    path = name.decode()
    if language:
        outline = worker.outline(language, source)
    else:
        outline = [list(found.as_dict().values()) for found in keywords.outline(source)]
    folder, _, file_name = path.rpartition("/")
    return outline, entry(
        sources.role(path),
        _count_terms(source.translate(_ONLY_WORDS).split()),
        _count_terms(row[0].rpartition(".")[2].encode() for row in outline),
        Counter(terms(file_name.rsplit(".", 1)[0])),
        Counter(terms(folder)),
    )


def _count_terms(words: Iterable[bytes]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word, times in Counter(words).items():
        for term in _terms(word):
            counts[term] = counts.get(term, 0) + times
    return counts


@lru_cache(maxsize=200_000)
def _terms(word: bytes) -> list[str]:
    is_data = len(word) > _LONGEST_WORD and word.isascii()
    return [] if is_data else terms(word.decode())
