"""The store in numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from aletheia.anchors.kinds import anchors_of
from aletheia.model import MOVED, STALE, UNVERIFIABLE, VERIFIED
from aletheia.workspace import Workspace

_MOST_FILES = 10


@dataclass(frozen=True)
class Stats:
    """The store in numbers. The tables count active memories, largest first."""

    active: int
    superseded: int
    archived: int
    verdicts: dict[str, int]
    anchors: dict[str, int]
    tags: dict[str, int]
    sources: dict[str, int]
    files: dict[str, int]  # those that carry most memories


def stats(workspace: Workspace) -> Stats:
    store = workspace.store
    live = workspace.checker.live_verdicts(store.active())
    active = [verdict.memory for verdict in live]
    verdicts = Counter(verdict.freshness for verdict in live)
    anchors = [anchors_of(memory) for memory in active]
    files: list[str] = []
    for own in anchors:
        files += {anchor.path for anchor in own if not anchor.is_glob}
    return Stats(
        active=len(active),
        superseded=len(store.versions()) - len(store.active()),
        archived=len(store.archived_files()),
        verdicts={name: verdicts[name] for name in (VERIFIED, MOVED, UNVERIFIABLE, STALE)},
        anchors=_tally(anchor.kind for own in anchors for anchor in own),
        tags=_tally(tag for memory in active for tag in memory.tags),
        sources=_tally(memory.source for memory in active if memory.source),
        files=_tally(files, _MOST_FILES),
    )


def _tally(items: Iterable[str], most: int | None = None) -> dict[str, int]:
    return dict(Counter(sorted(items)).most_common(most))
