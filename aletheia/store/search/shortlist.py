"""Which memories to index first, when there are too many new ones for a hook to wait for."""

from __future__ import annotations

from math import log

from aletheia.errors import Unreadable
from aletheia.repo.tree import Tree
from aletheia.text.decoding import with_ascii_intact
from aletheia.text.terms import terms

_MOST_TERMS = 40
_OF_A_RULE = b"\nscope"


def shortlist(tree: Tree, files: list[str], topic: str, count: int) -> list[str]:
    """Return the files whose raw text has most of the topic's rarer words. None is parsed."""
    texts = {}
    for file in files:
        try:
            texts[file] = with_ascii_intact(tree.read(file)).lower()
        except Unreadable:
            texts[file] = b""
    scores = dict.fromkeys(files, 0.0)
    wanted = list(dict.fromkeys(terms(topic)))[:_MOST_TERMS]
    # A stem may end in a letter that its word lacks, as `retri` does.
    roots = [term.removesuffix("i").encode("utf-8", "replace") for term in wanted]
    for root in (*roots, _OF_A_RULE):
        having = [file for file, text in texts.items() if root in text]
        for file in having:
            scores[file] += log(len(files) / len(having))
    return sorted(files, key=scores.__getitem__, reverse=True)[:count]
