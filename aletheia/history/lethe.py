"""Archiving memories: on request, or once they are superseded or stale for long enough."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from aletheia.anchors.check import expiry
from aletheia.clock import DAY, day_of
from aletheia.errors import AletheiaError
from aletheia.history.contested import keep_archived
from aletheia.history.tracing.find_break import last_break
from aletheia.history.tracing.git_history import GitHistory, NotFetched
from aletheia.model import ACTIVE, Memory, Verdict
from aletheia.store.personal_writer import writer_for
from aletheia.store.reader import Store
from aletheia.store.writer import Writer
from aletheia.text.display import plural
from aletheia.workspace import Workspace


@dataclass(frozen=True)
class Fate:
    """What becomes of one stale memory."""

    verdict: Verdict
    due: bool
    reason: str
    since: float | None = None
    archived: bool = False


def fates(workspace: Workspace, days: int, *, apply: bool = False) -> list[Fate]:
    """Return the fate of each stale memory; `apply` archives those that are due."""
    history = GitHistory(workspace)
    decided = []
    for verdict in workspace.checker.verdicts(workspace.store.all()):
        if verdict.memory.statement_of and not verdict.statement:
            decided.append(Fate(verdict, True, "its statement is gone"))
        elif verdict.stale:
            decided.append(_fate(history, verdict, days))
    if apply and any(fate.due for fate in decided):
        return _archived(workspace, decided)
    return decided


def _fate(history: GitHistory, verdict: Verdict, days: int) -> Fate:
    memory, now = verdict.memory, history.workspace.checker.now
    if memory.error:
        return Fate(verdict, False, "the file cannot be read")
    if memory.status != ACTIVE:
        return Fate(verdict, True, "superseded", _superseded_at(history.workspace, memory))
    if verdict.statement:  # without its memory, `audit` would fall silent about it
        return Fate(verdict, False, f"{verdict.statement} still says it")
    cutoff = now - days * DAY
    if (end := expiry(memory)) is not None and end <= cutoff:
        return Fate(verdict, True, f"expired on {day_of(end)}", end)
    since = _broke_at(history, verdict) if verdict.has_failed_anchor else end
    if isinstance(since, str):
        return Fate(verdict, False, since)
    if since is not None and since <= cutoff:
        return Fate(verdict, True, f"stale since {day_of(since)}", since)
    return Fate(verdict, False, f"stale for less than {plural(days, 'day')}", since)


def _superseded_at(workspace: Workspace, memory: Memory) -> float | None:
    try:
        return workspace.store.find(memory.superseded_by).created or memory.updated
    except AletheiaError:
        return memory.updated


def _broke_at(history: GitHistory, verdict: Verdict) -> float | str:
    """Return when the evidence broke on this branch, or else why history cannot tell."""
    now = history.workspace.checker.now
    if verdict.unchecked:
        return "an anchor cannot be checked here"
    if history.head is None:
        return "no history tells when the evidence broke"
    try:
        latest = last_break(history, verdict.memory)
    except NotFetched:
        return "this clone lacks the history that tells when the evidence broke"
    if latest:
        commit = latest.merge or latest.commit
        return min(commit.time, now) if commit else now
    if history.is_shallow:
        return "history is too shallow to tell when the evidence broke"
    return "the evidence has never been on this branch"


def _archived(workspace: Workspace, decided: list[Fate]) -> list[Fate]:
    writer = Writer(workspace.root)
    done = []
    with writer.lock():
        store = workspace.current_store()
        for fate in decided:
            memory = fate.verdict.memory
            if fate.due and store.load(memory.file) != memory:
                fate = Fate(fate.verdict, False, "another process has just changed the memory")
            elif fate.due:
                writer.archive(memory)
                fate = replace(fate, archived=True)
            done.append(fate)
    return done


def forget_all(workspace: Workspace, prefixes: Sequence[str], tag: str | None) -> list[Memory]:
    """Archive memories, and return each at its new place. One that is there already stays there."""
    for memory in list(map(workspace.store.find, prefixes)):
        if memory.archived and not memory.personal:
            keep_archived(workspace, memory)
    writer = writer_for(workspace.root, workspace.store)
    if not prefixes and not _tagged(workspace.store, tag, writer):
        return []  # with no need for a lock
    with writer.lock():
        store = workspace.current_store()
        memories = [*map(store.find, prefixes), *_tagged(store, tag, writer)]
        return [
            memory if memory.archived else replace(memory, file=writer.archive(memory))
            for memory in dict.fromkeys(memories)
        ]


def _tagged(store: Store, tag: str | None, writer: Writer) -> list[Memory]:
    if tag is None:
        return []
    own = [memory for memory in store.all() if writer.may_change(memory.file)]
    return [memory for memory in own if tag.strip().casefold() in map(str.casefold, memory.tags)]
