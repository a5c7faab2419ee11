"""Finding the commit at which a memory last stopped holding.

While an anchor fails where it stands, nothing can mend it but a change to that file. So the
search hops from one such change to the one before, with the memory tied to one set of files at a
time, and bisects only where something else, such as a second copy, must be the cause.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from aletheia.anchors.anchor import SEAL_DIGITS, Anchor, Evidence
from aletheia.anchors.check import state_of
from aletheia.anchors.kinds import anchors_of
from aletheia.anchors.kinds.symbol import Body
from aletheia.anchors.places import namesakes
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.code.words import words_of
from aletheia.errors import AletheiaError
from aletheia.history.tracing.git_history import GitHistory
from aletheia.history.tracing.similarity import declared_in
from aletheia.model import MOVED, Memory
from aletheia.repo import globs
from aletheia.repo.git.log import Commit, FirstParents, read_log
from aletheia.repo.paths import folders_above
from aletheia.repo.tree import LINK, Tree
from aletheia.repo.view import View

# How far back to look for a declaration that was deleted, put back elsewhere and deleted again.
_RECENT_COMMITS = 100
_MOST_OTHER_FILES = 3  # whose whole history is read, for a declaration that was never at its own


class Break(NamedTuple):
    held: str  # the last commit at which the memory held
    commit: Commit | None  # the next one, or None for the work tree
    merge: Commit | None = None  # the merge that brought that commit to this branch


def last_break(history: GitHistory, memory: Memory) -> Break | None:
    """Return where a memory that fails now last held; None if in no commit of this branch."""
    if history.head is None or len(anchors_of(memory)) < len(memory.anchors):
        return None
    if history.holds(history.head, memory):
        return Break(history.head, None)
    on_this_branch = _BreakSearch(history, memory, history.line(history.head)).run()
    return on_this_branch or _on_merged_branch(history, memory)


def inside_merges(history: GitHistory, memory: Memory, latest: Break) -> Break:
    """Look inside a merge that broke the memory for the merged commit that did so."""
    merge = latest.commit
    if merge is None or merge.parents[0] != latest.held:
        return latest
    for side in merge.parents[1:]:
        if history.holds(side, memory):
            continue
        own = history.git.text("rev-list", "--count", "--first-parent", side, "^" + latest.held)
        if inner := _BreakSearch(history, memory, history.line(side), int(own)).run():
            return inside_merges(history, memory, inner)._replace(merge=merge)
    return latest


def holds_in_place(history: GitHistory, commit: str, memory: Memory) -> bool:
    """Tell whether the memory holds there with nothing moved, which takes no search."""
    return _InPlaceCheck(memory, {}, strict=history.strict).obstacle(history.view(commit)) is None


@dataclass
class _BreakSearch:
    """A search along one line of commits, whose newest fails, as far as the index `depth`."""

    history: GitHistory
    memory: Memory
    line: FirstParents
    depth: int | None = None

    def run(self) -> Break | None:
        good = self._newest_holding({}, self.depth)
        if good is not None and not self._holds(good):
            good = None
        while good != 1 and (later := self._later_than(good)) is not None:
            good = later
        if good is None:
            return None
        return Break(self.line.commits[good].id, self.line.commits[good - 1])

    def _later_than(self, good: int | None) -> int | None:
        """Return a newer commit at which the memory holds with its declarations elsewhere."""
        if good is not None and self._holds(good - 1):
            newest = self._newest_holding(self._places_at(good - 1), good - 1)
            if newest is not None and self._holds(newest):
                return newest
            return _bisect(newest or 0, good - 1, self._holds)
        depth = self.depth if good is None else good - 1
        sealed = [anchor for anchor in anchors_of(self.memory) if anchor.is_followed]
        for anchor in sealed:
            for path in self._other_files(anchor, good):
                places = {other.name: path for other in sealed if other.path == anchor.path}
                for tried in (places, {anchor.name: path}):
                    if (newest := self._newest_holding(tried, depth)) is None:
                        continue
                    if self._holds(newest):
                        return newest
                    arrival = self.line.next_touching([path], newest, depth)
                    if arrival is not None and self._holds(arrival):
                        return _bisect(newest, arrival, self._holds)
        return None

    def _holds(self, index: int) -> bool:
        return index > 0 and self.history.holds(self.line.commits[index].id, self.memory)

    def _newest_holding(self, places: dict[str, str], depth: int | None) -> int | None:
        check = _InPlaceCheck(self.memory, places, strict=self.history.strict)
        line, index = self.line, 0
        while paths := check.obstacle(self.history.view(line.commits[index].id)):
            change = line.next_touching(paths, index, depth)
            if change is None or not line.has(index := change + 1):
                return None
        return index

    def _places_at(self, index: int) -> dict[str, str]:
        checker = self.history.checker(self.line.commits[index].id, self.memory)
        homes = {}
        states = checker.states(self.memory)
        for anchor, state in zip(anchors_of(self.memory), states, strict=True):
            if anchor.locates_others and state.freshness == MOVED:
                homes[anchor.name] = state.pointers[0].path
        return homes

    def _other_files(self, anchor: Anchor, good: int | None) -> list[str]:
        """Return the files that gained the name after `good`, and have it or lost it lately."""
        history, commits = self.history, self.line.commits
        today = history.workspace.checker.symbols
        if declared_in(today, anchor.path, anchor.name):
            return []
        homes = namesakes(today, anchor.path, anchor.name)
        for commit in commits[:good][:_RECENT_COMMITS]:
            edits = [edit for edit in commit.changes if edit.old and is_code(edit.path)]
            had = history.mentioning([(edit.path, edit.old) for edit in edits], anchor.name)
            after = [(edit.path, edit.new) for edit in edits if edit.new and edit.path in had]
            kept = history.mentioning(after, anchor.name)
            homes += [path for path in had if path not in kept]
        homes = [path for path in dict.fromkeys(homes) if path != anchor.path]
        if good is None:
            return homes if len(homes) <= _MOST_OTHER_FILES else []
        then = history.search(commits[good].id).symbols
        return [path for path in homes if not declared_in(then, path, anchor.name)]


def _bisect(bad: int, good: int, holds: Callable[[int], bool]) -> int:
    """Return an index that holds where the one before it does not."""
    while good - bad > 1:
        middle = (good + bad) // 2
        bad, good = (bad, middle) if holds(middle) else (middle, good)
    return good


def _on_merged_branch(history: GitHistory, memory: Memory) -> Break | None:
    """Find the break of evidence that came and went within a branch merged into this one."""
    line = history.line(str(history.head))
    if not any(commit.parents[1:] for commit in line.commits):
        return None
    paths = [f":(literal){anchor.path}" for anchor in anchors_of(memory) if not anchor.is_glob]
    on_line = {commit.id: commit for commit in line.commits}
    touching = history.git.text("rev-list", "--full-history", "--no-merges", "HEAD", "--", *paths)
    aside = (commit for commit in touching.split() if paths and commit not in on_line)
    held = next((commit for commit in aside if holds_in_place(history, commit, memory)), None)
    if held is None:
        return None
    descendants = read_log(history.git, "--ancestry-path", f"{held}..HEAD")
    later = {commit.id: commit for commit in descendants}
    chain = [later[str(history.head)]]
    while parent := next(filter(later.__contains__, chain[-1].parents), None):
        chain.append(later[parent])
    good = _bisect(0, len(chain), lambda index: history.holds(chain[index].id, memory))
    bad = good - 1
    landed = [commit for commit in chain[: bad + 1] if commit.id in on_line][-1]
    last = chain[good].id if good < len(chain) else held
    return Break(last, chain[bad], None if landed is chain[bad] else landed)


class _InPlaceCheck:
    """A memory with no move to search for, and the declarations in `homes` in those files."""

    def __init__(self, memory: Memory, homes: dict[str, str], *, strict: bool) -> None:
        self._strict = strict
        anchors = anchors_of(memory)
        has_full_names = any(len(anchor.seal) == SEAL_DIGITS for anchor in anchors if anchor.name)
        self._memory = replace(memory, exact_names=memory.exact_names or has_full_names)
        moved = [anchor for anchor in anchors if anchor.is_followed and anchor.name in homes]
        fixed = (_fixed(anchor, moved, homes) for anchor in anchors)
        self._anchors = [anchor for anchor in fixed if anchor]

    def obstacle(self, view: View) -> list[str] | None:
        """Return paths of which one has to change before the memory holds; None if it does."""
        for anchor in self._anchors:
            if anchor.name and not anchor.is_self_locating and _is_never_mentioned(view, anchor):
                return _ways_to(view.tree, anchor.path)
        evidence = Evidence(Symbols(view), self._memory, self._anchors, may_search=False)
        cheapest_first = sorted(self._anchors, key=lambda each: (each.is_glob, bool(each.name)))
        for anchor in cheapest_first:
            if not state_of(evidence, anchor).fails(self._strict):
                continue
            if not anchor.is_glob:
                return [way for path in anchor.paths for way in _ways_to(view.tree, path)]
            if suspects := anchor.suspects(evidence.symbols):
                return [suspects[0].path]
            return [globs.fixed_folder(anchor.path) or "."]
        return None


def _fixed(anchor: Anchor, moved: list[Anchor], homes: dict[str, str]) -> Anchor | None:
    """Return the anchor where it is to be checked, or None if only the full check can tell."""
    if anchor in moved:
        return Body(homes[anchor.name], anchor.name, seal=anchor.seal)
    beside = [leader for leader in moved if leader.path == anchor.path]
    if beside and anchor.pattern and not anchor.name:
        return None  # it may stay or travel
    for leader in beside:
        if not anchor.is_followed and f"{anchor.name}.".startswith(f"{leader.name}."):
            return replace(anchor, path=homes[leader.name])
    return replace(anchor, seal="") if anchor.locates_others else anchor


def _is_never_mentioned(view: View, anchor: Anchor) -> bool:
    """Tell whether the file lacks a word of the name, which spares parsing each old version."""
    try:
        source = view.source(anchor.path)
    except AletheiaError:
        return True
    return is_code(anchor.path) and any(word not in source for word in words_of(anchor.name))


def _ways_to(tree: Tree, path: str) -> list[str]:
    links = [part for part in (*folders_above(path), path) if tree.kind(part) == LINK]
    try:
        return [path, *links, tree.resolve(path)]
    except AletheiaError:
        return ["."] if links else [path]
