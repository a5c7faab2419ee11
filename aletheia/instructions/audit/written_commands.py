"""The calls that a document shows, each with the folders in which it may run."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from aletheia.instructions.audit.sentences import Sentence
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.audit.written_paths import bases_of, places_from
from aletheia.instructions.document import CODE
from aletheia.instructions.manifests.shell import Call, calls_in

_LEAVE_THE_PROJECT = frozenset(("clone", "create", "init", "new", "mkdir", "ssh"))


class Command(NamedTuple):
    """A call in a document."""

    sentence: Sentence
    line: int
    call: Call
    folders: tuple[str, ...]  # to which earlier lines of its block may have gone


def commands_in(sentences: list[Sentence], today: WorkTreeIndex) -> Iterator[Command]:
    for passage, group in groupby(sentences, key=lambda sentence: sentence.passage):
        if passage.kind == CODE:
            by_line = {sentence.line: sentence for sentence in group}
            lines = [(by_line[each.line], each) for each in passage.commands()]
        else:
            lines = [(sentence, span) for sentence in group for span in sentence.spans]
        folders: tuple[str, ...] = ()
        for sentence, excerpt in lines:
            if sentence.is_passed_over or (" " not in excerpt.text and passage.kind != CODE):
                continue
            calls = calls_in(excerpt.text)
            gone_to = [_destinations(call, sentence, folders, today) for call in calls]
            if None in gone_to:
                break  # the rest happens somewhere else
            for call in calls:
                yield Command(sentence, excerpt.line, call, folders)
            folders += tuple(folder for places in gone_to for folder in places or ())


def _destinations(
    call: Call, sentence: Sentence, folders: tuple[str, ...], today: WorkTreeIndex
) -> list[str] | None:
    """Return the project's folders that a `cd` may lead to, or None if the call leaves it."""
    if call.program != "cd" or len(call.words) < 2:
        return [] if _LEAVE_THE_PROJECT.isdisjoint(call.words[:2]) else None
    target = posixpath.join(call.folder, call.words[1])
    places = places_from([*folders, *bases_of(sentence)], [target])
    return [place for place in places if today.has(place)] or None
