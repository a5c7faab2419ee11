"""How a file is written into the full-text index, and read back.

FTS5 gives only a finished BM25 score, and the ranking needs the counts behind it. So each term of
a file is indexed once with its counts attached, as in `retri§12§2§0§0`, and found by its prefix.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MARK = "§"  # the tokenizer keeps it inside a term, and no word contains it
FILE = f"{MARK}file{MARK}"  # then the role, and the length in terms
FAILED = f"{MARK}failed{MARK}"


class Uses:
    """Where one term occurs: for each place, the number of times by path."""

    def __init__(self, entries: Iterable[tuple[str, list[str]]]) -> None:
        self.text: dict[str, int] = {}
        self.names: dict[str, int] = {}
        self.file_name: dict[str, int] = {}
        self.folder: dict[str, int] = {}
        places = (self.text, self.names, self.file_name, self.folder)
        for counts, paths in entries:
            for place, count in zip(places, counts.split(MARK), strict=False):
                if count != "0":
                    place.update(dict.fromkeys(paths, int(count)))


def entry(role: str, text: dict[str, int], *others: dict[str, int]) -> str:
    """All that the index holds of one file, given its counts in the order of `Uses`."""
    written = {term: f"{term}{MARK}{count}" for term, count in text.items()}
    for term in set().union(*others):
        written[term] = MARK.join([term, *(str(place.get(term, 0)) for place in (text, *others))])
    return " ".join([f"{FILE}{role}{MARK}{sum(text.values())}", *written.values()])
