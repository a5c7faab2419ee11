"""Why a memory is stale: the change that broke it, or the reason that none can be named."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial

from aletheia.anchors.check import Checker, expiry
from aletheia.anchors.kinds import all_anchors
from aletheia.clock import day_of
from aletheia.history.hunks import file_version, focused_diff
from aletheia.history.tracing.find_break import Break, holds_in_place, inside_merges, last_break
from aletheia.history.tracing.git_history import GitHistory, NotFetched
from aletheia.model import ACTIVE, STALE, Memory, Pointer, Verdict
from aletheia.repo.git.log import Commit
from aletheia.repo.git.trees import IndexTree
from aletheia.text.display import listed
from aletheia.workspace import Workspace

_MOST_BRANCHES = 200
_MOST_FILES = 4


class Cause(StrEnum):
    """What `why` found; docs/upkeep.md explains each."""

    COMMIT = "commit"
    UNCOMMITTED = "uncommitted"
    BRANCH = "branch"
    NEVER = "never"
    SHALLOW = "shallow"
    PARTIAL = "partial"
    NO_HISTORY = "no-history"
    UNCHECKED = "unchecked"
    DOUBTED = "doubted"
    HOLDS = "holds"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Explanation:
    """Why one memory has its verdict."""

    verdict: Verdict
    cause: Cause
    summary: str
    commit: Commit | None = None
    merge: Commit | None = None
    branches: tuple[str, ...] = ()
    hunk: str = ""


class Explainer:
    """Explains any number of verdicts, and shares what it reads of history between them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._history = cache(partial(GitHistory, workspace))

    def explain(self, verdict: Verdict) -> Explanation:
        if plain := _without_history(self._workspace, verdict):
            return Explanation(verdict, *plain)
        memory = verdict.memory
        history = self._history(strict=not verdict.has_failed_anchor)
        try:
            if latest := last_break(history, memory):
                return _broken(history, verdict, inside_merges(history, memory, latest))
            return _never_here(history, verdict)
        except NotFetched as lack:
            return Explanation(verdict, Cause.PARTIAL, str(lack))


def _without_history(workspace: Workspace, verdict: Verdict) -> tuple[Cause, str] | None:
    memory = verdict.memory
    if memory.error:
        return Cause.UNREADABLE, f"its file cannot be read; mend {memory.file}"
    if memory.status != ACTIVE:
        pointer = f"; see `aletheia get {memory.superseded_by}`" if memory.superseded_by else ""
        return Cause.SUPERSEDED, f"it was superseded{pointer}"
    if not verdict.has_failed_anchor:
        if verdict.stale:
            day = day_of(expiry(memory) or 0)
            remedy = f"if it is still true, run `aletheia confirm {memory.id}`"
            return Cause.EXPIRED, f"it expired on {day}, and no anchor has failed; {remedy}"
        if not verdict.doubts:
            summary = "it holds" if memory.anchors else "it has no anchors, so nothing breaks it"
            return Cause.HOLDS, summary
        if not any(state.doubts for state in verdict.anchors):
            return Cause.DOUBTED, "its anchors hold, and it is in doubt until somebody confirms it"
    if obstacle := next((state.reason for state in verdict.anchors if state.unchecked), None):
        return Cause.UNCHECKED, f"it cannot be checked here: {obstacle}"
    if not workspace.git.in_repository:
        return Cause.NO_HISTORY, "this is not a git repository, so no history tells when it broke"
    return None


def _broken(history: GitHistory, verdict: Verdict, at: Break) -> Explanation:
    commit, memory = at.commit, verdict.memory
    after = history.checker(commit.id, memory) if commit else history.workspace.checker
    shown = _hunks(memory, history.checker(at.held, memory), after, history.strict)
    if commit is None:
        effect = "put it in doubt" if history.strict else "broke it"
        summary = f"an uncommitted edit {effect}; it holds at HEAD"
        return Explanation(verdict, Cause.UNCOMMITTED, summary, hunk=shown)
    summary = f"it {'came into doubt' if history.strict else 'stopped holding'} at {commit}"
    if at.merge:
        summary += f", merged in {at.merge.id[:10]}"
    then = []
    for state in after.states(memory):
        if state.freshness == STALE:
            then.append(state.reason)
        elif history.strict:
            then += state.doubts
    summary += f": {'; '.join(dict.fromkeys(then))}"
    return Explanation(verdict, Cause.COMMIT, summary, commit, at.merge, hunk=shown)


def _never_here(history: GitHistory, verdict: Verdict) -> Explanation:
    memory, workspace = verdict.memory, history.workspace
    staged = Checker(workspace.view.of(IndexTree(history.objects, workspace.tree)))
    if staged.holds(memory, strict=history.strict):
        summary = "an unstaged edit broke it; it holds in what is staged"
        shown = _hunks(memory, staged, workspace.checker, history.strict)
        return Explanation(verdict, Cause.UNCOMMITTED, summary, hunk=shown)
    if branches := _branches(history, memory):
        summary = f"its evidence lives on another branch: {listed(list(branches), most=3)}"
        return Explanation(verdict, Cause.BRANCH, summary, branches=branches)
    if history.head is None:
        return Explanation(verdict, Cause.NO_HISTORY, "this branch has no commit yet")
    if history.is_shallow:
        summary = "history is too shallow to tell when it broke; run `git fetch --unshallow`"
        return Explanation(verdict, Cause.SHALLOW, summary)
    summary = (
        "it never held in any commit of this branch, and holds on no other branch: "
        "its evidence was never committed, or is on a branch that was not fetched"
    )
    return Explanation(verdict, Cause.NEVER, summary)


def _branches(history: GitHistory, memory: Memory) -> tuple[str, ...]:
    """Return those at whose tip the memory holds: local ones first, then the most recent."""
    listing = history.git.text(
        *("for-each-ref", "--sort=-committerdate", f"--count={_MOST_BRANCHES}"),
        *("--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes"),
    )
    tips = [words for words in map(str.split, listing.split("\n")) if len(words) == 2]
    branches = []
    for tip, name in sorted(tips, key=lambda pair: not pair[1].startswith("refs/heads/")):
        with suppress(NotFetched):
            if holds_in_place(history, tip, memory) or history.holds(tip, memory):
                branches.append(name.split("/", 2)[2])
    return tuple(branches)


def _hunks(memory: Memory, before: Checker, after: Checker, strict: bool) -> str:
    """Return the changes between two trees that bear on the anchors which fail in the second."""
    old: list[Pointer] = []
    new: list[Pointer] = []
    outcomes = zip(all_anchors(memory), before.states(memory), after.states(memory), strict=True)
    for anchor, then, now in outcomes:
        if now.fails(strict):
            old += then.pointers
            new += [*now.pointers, *anchor.suspects(after.symbols)]
    hunks: list[str] = []
    for path in dict.fromkeys(pointer.path for pointer in old + new):
        earlier = file_version(before.view, "a", path, old)
        if shown := focused_diff(earlier, file_version(after.view, "b", path, new)):
            hunks.append(shown)
        if len(hunks) == _MOST_FILES:
            break
    return "\n".join(hunks)
