"""How often this work tree has served each memory. A `Session` appends an id for each time."""

from __future__ import annotations

import os
from collections import Counter

from aletheia.repo.atomic import read_disposable, write_atomically
from aletheia.repo.state import SERVED, state_folder


def served_counts(root: str) -> Counter[str]:
    """Return the count for each id. A line holds an id, and a count unless that is 1."""
    counts: Counter[str] = Counter()
    lines = Counter(read_disposable(os.path.join(state_folder(root), SERVED)).split(b"\n"))
    for line, repeats in lines.items():
        memory_id, _, count = line.partition(b" ")
        if memory_id and not count:
            count = b"1"
        if count.isdigit() and len(count) < 12:
            counts[os.fsdecode(memory_id)] += int(count) * repeats
    return counts


def sum_up(root: str, most_bytes: int) -> None:
    """Rewrite the file with one line an id, dropping the least served that do not fit.

    It takes no lock, since a prompt must not wait: a line appended meanwhile goes uncounted.
    """
    text = bytearray()
    for memory_id, count in served_counts(root).most_common():
        line = os.fsencode(f"\n{memory_id} {count}")
        if len(text) + len(line) > most_bytes:
            break
        text += line
    write_atomically(
        os.path.join(state_folder(root), SERVED), bytes(text), durable=False, private=True
    )
