"""The whole store, listed or counted, with no ranking and no budget."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from aletheia.anchors.kinds import anchors_of
from aletheia.errors import AletheiaError
from aletheia.memory.draft import require_kind
from aletheia.memory.rules import rules_for_folder
from aletheia.model import ACTIVE, LESSON, MOVED, STALE, SUPERSEDED, UNVERIFIABLE, VERIFIED, Verdict
from aletheia.repo import globs
from aletheia.repo.paths import normalise
from aletheia.workspace import Workspace

_ARCHIVED = "archived"
STATES: dict[str, Callable[[Verdict], object]] = {
    ACTIVE: lambda verdict: True,
    "ok": lambda verdict: (
        verdict.freshness == VERIFIED and not verdict.doubts and verdict.memory.kind != LESSON
    ),
    "check": lambda verdict: verdict.doubts,
    "broken": lambda verdict: verdict.violations,
    "edited": lambda verdict: verdict.edited,
    VERIFIED: lambda verdict: verdict.freshness == VERIFIED,
    MOVED: lambda verdict: verdict.freshness == MOVED,
    UNVERIFIABLE: lambda verdict: verdict.freshness == UNVERIFIABLE,
    STALE: lambda verdict: verdict.stale,
    SUPERSEDED: lambda verdict: True,
    _ARCHIVED: lambda verdict: True,
}
_MOST_FILES = 10


def listing(
    workspace: Workspace, state: str, kind: str | None, tag: str | None, path: str | None
) -> list[Verdict]:
    """Return the verdicts on the memories that pass every filter, in order of id."""
    if state not in STATES:
        raise AletheiaError(f"{state!r} is no state; give one of {', '.join(STATES)}")
    store = workspace.store
    if state == _ARCHIVED:
        memories = [store.load(file) for file in sorted(store.archived_files())]
    elif state == SUPERSEDED:
        memories = [memory for memory in store.all() if memory.status == SUPERSEDED]
    else:
        memories = store.active()
    if kind:
        require_kind(kind)
        memories = [memory for memory in memories if memory.kind == kind]
    if tag:
        wanted = tag.strip().casefold()
        memories = [memory for memory in memories if wanted in map(str.casefold, memory.tags)]
    verdicts = list(filter(STATES[state], workspace.checker.verdicts(memories)))
    verdicts = [each for each in verdicts if each.memory.is_retired or not each.is_dormant]
    return _within(workspace, verdicts, normalise(path, workspace.root)) if path else verdicts


def _within(workspace: Workspace, verdicts: list[Verdict], path: str) -> list[Verdict]:
    """Keep those that are anchored in a file or folder, have moved there, or rule it."""
    ruling = {memory.file for memory in rules_for_folder(workspace, path)}
    kept = []
    for verdict in verdicts:
        paths = [anchor.path for anchor in anchors_of(verdict.memory)]
        paths += [pointer.path for pointer in verdict.pointers]
        if verdict.memory.file in ruling or any(globs.covers(path, each) for each in paths):
            kept.append(verdict)
    return kept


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
