"""Finding the commit at which a memory last stopped holding.

While an anchor fails where it stands, nothing can mend it but a change to that file. So the
search hops from one such change to the one before, with the memory tied to one set of files at a
time, and bisects only where something else, such as a twin, must be the cause.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from aletheia.anchors.anchor import Anchor
from aletheia.anchors.kinds import anchors_of
from aletheia.anchors.places import namesakes
from aletheia.code.languages import is_code
from aletheia.history.tracing.in_place_check import InPlaceCheck
from aletheia.history.tracing.old_trees import Past
from aletheia.history.tracing.similarity import declared_in
from aletheia.model import MOVED, Memory
from aletheia.repo.git.log import Commit, FirstParents, read_log

# How far back to look for a declaration that was deleted, put back elsewhere and deleted again.
_RECENT_COMMITS = 100
_MOST_HOMES = 3  # whose whole history is read, for a declaration that was never at its own


class Break(NamedTuple):
    held: str  # the last commit at which the memory held
    commit: Commit | None  # the next one, or None for the work tree
    merge: Commit | None = None  # the merge that brought that commit to this branch


def last_break(past: Past, memory: Memory) -> Break | None:
    """Return where a memory that fails now last held; None if in no commit of this branch."""
    if past.head is None or len(anchors_of(memory)) < len(memory.anchors):
        return None
    if past.holds(past.head, memory):
        return Break(past.head, None)
    return _BreakSearch(past, memory, past.line(past.head)).run() or _on_merged_branch(past, memory)


def culprit(past: Past, memory: Memory, latest: Break) -> Break:
    """Look inside a merge that broke the memory for the merged commit that did so."""
    merge = latest.commit
    if merge is None or merge.parents[0] != latest.held:
        return latest
    for side in merge.parents[1:]:
        own = int(past.git.text("rev-list", "--count", "--first-parent", side, "^" + latest.held))
        if past.holds(side, memory):
            continue
        if inner := _BreakSearch(past, memory, past.line(side), own).run():
            return culprit(past, memory, inner)._replace(merge=merge)
    return latest


def holds_in_place(past: Past, commit: str, memory: Memory) -> bool:
    """Tell whether the memory holds there with nothing moved, which takes no search."""
    return InPlaceCheck(memory, {}, strict=past.strict).obstacle(past.view(commit)) is None


class _BreakSearch:
    """A search along one line of commits, whose newest fails, as far as the index `depth`."""

    def __init__(
        self, past: Past, memory: Memory, line: FirstParents, depth: int | None = None
    ) -> None:
        self._past = past
        self._memory = memory
        self._line = line
        self._depth = depth
        self._sealed = [anchor for anchor in anchors_of(memory) if anchor.is_followed]

    def run(self) -> Break | None:
        good = self._newest_holding({}, self._depth)
        if good is not None and not self._holds(good):
            good = None
        while good != 1 and (later := self._later_than(good)) is not None:
            good = later
        if good is None:
            return None
        return Break(self._line.commits[good].id, self._line.commits[good - 1])

    def _later_than(self, good: int | None) -> int | None:
        """Return a newer commit at which the memory holds with its declarations elsewhere."""
        if good is not None and self._holds(good - 1):
            newest = self._newest_holding(self._places_at(good - 1), good - 1)
            if newest is not None and self._holds(newest):
                return newest
            return _bisect(newest or 0, good - 1, self._holds)
        depth = self._depth if good is None else good - 1
        for anchor in self._sealed:
            for path in self._other_homes(anchor, good):
                places = {other.name: path for other in self._sealed if other.path == anchor.path}
                for tried in (places, {anchor.name: path}):
                    if (newest := self._newest_holding(tried, depth)) is None:
                        continue
                    if self._holds(newest):
                        return newest
                    arrival = self._line.next_touching([path], newest, depth)
                    if arrival is not None and self._holds(arrival):
                        return _bisect(newest, arrival, self._holds)
        return None

    def _holds(self, index: int) -> bool:
        return index > 0 and self._past.holds(self._line.commits[index].id, self._memory)

    def _newest_holding(self, places: dict[str, str], depth: int | None) -> int | None:
        check = InPlaceCheck(self._memory, places, strict=self._past.strict)
        line, index = self._line, 0
        while paths := check.obstacle(self._past.view(line.commits[index].id)):
            change = line.next_touching(paths, index, depth)
            if change is None or not line.has(index := change + 1):
                return None
        return index

    def _places_at(self, index: int) -> dict[str, str]:
        checker = self._past.checker(self._line.commits[index].id, self._memory)
        homes = {}
        states = checker.states(self._memory)
        for anchor, state in zip(anchors_of(self._memory), states, strict=True):
            if anchor.locates_others and state.freshness == MOVED:
                homes[anchor.name] = state.pointers[0].path
        return homes

    def _other_homes(self, anchor: Anchor, good: int | None) -> list[str]:
        """Return the files that gained the name after `good`, and have it or lost it lately."""
        past, commits, today = self._past, self._line.commits, self._past.workspace.checker.symbols
        if declared_in(today, anchor.path, anchor.name):
            return []
        homes = namesakes(today, anchor.path, anchor.name)
        for commit in commits[:good][:_RECENT_COMMITS]:
            edits = [edit for edit in commit.changes if edit.old and is_code(edit.path)]
            had = past.mentioning([(edit.path, edit.old) for edit in edits], anchor.name)
            after = [(edit.path, edit.new) for edit in edits if edit.new and edit.path in had]
            kept = past.mentioning(after, anchor.name)
            homes += [path for path in had if path not in kept]
        homes = [path for path in dict.fromkeys(homes) if path != anchor.path]
        if good is None:
            return homes if len(homes) <= _MOST_HOMES else []
        then = past.search(commits[good].id).symbols
        return [path for path in homes if not declared_in(then, path, anchor.name)]


def _bisect(bad: int, good: int, holds: Callable[[int], bool]) -> int:
    """Return an index that holds where the one before it does not."""
    while good - bad > 1:
        middle = (good + bad) // 2
        bad, good = (bad, middle) if holds(middle) else (middle, good)
    return good


def _on_merged_branch(past: Past, memory: Memory) -> Break | None:
    """Find the break of evidence that came and went within a branch merged into this one."""
    line = past.line(str(past.head))
    if not any(commit.parents[1:] for commit in line.commits):
        return None
    paths = [f":(literal){anchor.path}" for anchor in anchors_of(memory) if not anchor.is_glob]
    on_line = {commit.id: commit for commit in line.commits}
    touching = past.git.text("rev-list", "--full-history", "--no-merges", "HEAD", "--", *paths)
    aside = (commit for commit in touching.split() if paths and commit not in on_line)
    held = next((commit for commit in aside if holds_in_place(past, commit, memory)), None)
    if held is None:
        return None
    later = {commit.id: commit for commit in read_log(past.git, "--ancestry-path", f"{held}..HEAD")}
    chain = [later[str(past.head)]]
    while parent := next(filter(later.__contains__, chain[-1].parents), None):
        chain.append(later[parent])
    good = _bisect(0, len(chain), lambda index: past.holds(chain[index].id, memory))
    bad = good - 1
    landed = [commit for commit in chain[: bad + 1] if commit.id in on_line][-1]
    last = chain[good].id if good < len(chain) else held
    return Break(last, chain[bad], None if landed is chain[bad] else landed)
