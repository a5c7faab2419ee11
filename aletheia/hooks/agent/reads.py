"""What a read brings: the memories about its lines, and the rules of its file and folders."""

import os
import re

from aletheia.errors import Unreadable
from aletheia.hooks.agent.conversation import Conversation, StoreContext
from aletheia.hooks.clients.client import Read
from aletheia.repo.paths import folders_above
from aletheia.store.search.keys import key

MOST_FILES = 8
_LONGEST_PROMPT = 10_000
_LINES = r"(?:(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?)?"
# A name in quotes, a word, and the ASCII in a word, since Chinese puts no space around a name.
_NAMES = (r"[`\"']([^`\"'\n]+)[`\"']", r"([^\s`\"'<>:#,;]+)", r"([-@./0-9A-Z_a-z]+)")


def answer(conversation: Conversation, reads: list[Read]) -> None:
    for read in reads[:MOST_FILES]:
        places = conversation.places_of(read.path) + conversation.personal_places_of(read.path)
        for store, spellings in places:
            for path in spellings:
                store.add_answer(path=path, lines=_lines(store, path, read))
                keys = [key("path", folder) for folder in folders_above(path)]
                store.add_memories(store.workspace.search.with_keys(keys))


def named_in(conversation: Conversation, prompt: str) -> list[Read]:
    """Return the files that a prompt names, as in `@app/send.py`, `send.py:12` or `Makefile`."""
    mentions = [
        (word.lstrip("([*").rstrip(".?!)]*"), first, last)
        for pattern in _NAMES
        for word, first, last in re.findall(pattern + _LINES, prompt[:_LONGEST_PROMPT])
    ]
    paths = _paths_of(conversation, {word for word, _, _ in mentions})
    reads: list[Read] = []
    for word, first, last in mentions:
        cuts = (slice(max(int(first) - 1, 0), int(last or first)),) if first else ()
        if word in paths and Read(paths[word], cuts) not in reads:
            reads.append(Read(paths[word], cuts))
    return reads


def _paths_of(conversation: Conversation, words: set[str]) -> dict[str, str]:
    """Take a word for the file at that path, else the only one so named, else one to come."""
    paths, sought = {}, {}
    for word in words:
        name = word.removeprefix("@")
        path = os.path.join(conversation.event.folder, name)
        if os.path.isfile(path) and not (word.isalpha() and word.islower()):  # as "test" may be
            paths[word] = path
        elif re.fullmatch(r"\S+\.[A-Za-z]\w*", name):
            sought[word] = name
            if "/" in name and os.path.isdir(os.path.dirname(path)):
                paths[word] = path
    for store in conversation.stores_here()[:1] if sought else []:
        by_name = store.workspace.tree.files_by_name()
        for word, name in sought.items():
            files = by_name.get(os.path.basename(name), [])
            if len(fitting := [file for file in files if f"/{file}".endswith(f"/{name}")]) == 1:
                paths[word] = os.path.join(store.root, fitting[0])
    return paths


def _lines(store: StoreContext, path: str, read: Read) -> range | None:
    """Return the numbers of the lines that were read; None for the whole file."""
    if not read.cuts:
        return None
    try:
        whole = lines = range(1, len(store.workspace.view.source(path).splitlines()) + 1)
    except Unreadable:
        return None
    for cut in read.cuts:
        lines = lines[cut]
    return None if lines == whole else lines
