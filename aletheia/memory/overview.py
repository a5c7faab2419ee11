"""The whole store at once, for whoever leads the team: what `report` draws."""

import os
import textwrap
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache

from aletheia.anchors.anchor import Anchor
from aletheia.anchors.kinds import anchors_of, anchors_with_states
from aletheia.anchors.kinds.mention import Mention
from aletheia.anchors.kinds.uses import Uses
from aletheia.anchors.uses.dependency import FUNCTION, IMPORT, VALUE
from aletheia.codemap import sources
from aletheia.errors import AletheiaError, GitError
from aletheia.history.why import Explanation
from aletheia.memory.review import Inquiry
from aletheia.memory.rules import files_under, globs_of
from aletheia.memory.session import served_counts
from aletheia.model import EXISTENCE, MOVED, STALE, AnchorState, Pointer, Verdict
from aletheia.repo.git.command import Git
from aletheia.repo.git.log import Commit, read_log
from aletheia.repo.globs import fixed_folder
from aletheia.repo.paths import MEMORIES, folders_above
from aletheia.repo.view import View
from aletheia.text.display import listed, shorten
from aletheia.workspace import Workspace

_SECONDS_OF_HISTORY = 30
_SHALLOW = "this clone is shallow; `git fetch --unshallow` brings the rest"
_MOST_LINES = 16  # of an excerpt
_MOST_QUOTED_LINES = 60
_MOST_PLACES = 20
_LONGEST_LINE = 200


@dataclass(frozen=True)
class AnchorExcerpt:
    """One anchor as a reader would want it shown. Its state has the changed lines."""

    anchor: Anchor
    state: AnchorState
    statement: str = ""  # a fact, a pattern, or the names that are used
    quoted: tuple[str, ...] = ()  # the kept code, if it is gone
    today: tuple[str, ...] = ()  # the first lines of the state's first pointer
    places: tuple[tuple[Pointer, str], ...] = ()  # the first few that a glob's pattern matches


@dataclass(frozen=True)
class Profile:
    """One active memory, with its evidence, its origin and its use."""

    verdict: Verdict
    exhibits: tuple[AnchorExcerpt, ...]
    violations: tuple[tuple[Pointer, str], ...]  # the first few, each with its line
    paths: tuple[str, ...]  # the files and folders that it is about, by today's names
    added: Commit | None  # None if git cannot tell
    is_committed: bool
    served: int
    change: Explanation | None  # of its code; None if there is none, or no time to find it
    confirm_command: str  # empty if there is nothing to confirm


@dataclass(frozen=True)
class Overview:
    """Every active memory as it stands, and the source files that memories could cover."""

    name: str  # of the project's folder
    time: float
    commit: str  # empty without one
    profiles: tuple[Profile, ...]
    source_files: tuple[str, ...]  # tests, examples and the like only if a memory is about them
    retired: int  # superseded or archived
    history_gap: str  # why some authors are unknown, if any are
    statements: tuple[Verdict, ...] = ()  # the judged ones, unprovable too, by file and line
    has_edits: bool = False  # that are not committed
    reach: dict[str, list[str]] = field(default_factory=dict)  # the places of each rule's globs


def overview(workspace: Workspace, *, with_local: bool) -> Overview:
    store = workspace.store
    active = store.active()
    every = workspace.checker.verdicts([each for each in active if with_local or not each.local])
    verdicts = [verdict for verdict in every if not verdict.is_dormant]
    # History may take longer than there is time for, so the worst go first.
    verdicts.sort(key=lambda verdict: verdict.has_problem, reverse=True)
    added, history_gap = _authorship(workspace.git)
    excerpts = _ExcerptReader(workspace.view)
    inquiry = Inquiry(workspace, _SECONDS_OF_HISTORY)
    unsettled = [each for each in verdicts if each.has_problem or each.freshness == MOVED]
    commands = {it.id: inquiry.confirm_command(it) for it in unsettled if not it.memory.error}
    served = served_counts(workspace.root)
    profiles = [
        Profile(
            verdict,
            excerpts.of(verdict),
            excerpts.violations(verdict),
            _paths_of(verdict),
            added.get(verdict.memory.file),
            verdict.memory.file in added,
            served[verdict.id],
            _change_of(workspace, inquiry, verdict),
            commands.get(verdict.id, ""),
        )
        for verdict in verdicts
    ]
    by_place = {(at.path, at.start): each for each in every if (at := each.statement)}
    commit, has_edits = _head(workspace.git)
    return Overview(
        name=os.path.basename(workspace.root),
        time=workspace.checker.now,
        commit=commit,
        profiles=tuple(profiles),
        source_files=_source_files(workspace, profiles),
        retired=len(store.versions()) - len(active) + len(store.archived_files()),
        history_gap=history_gap,
        statements=tuple(by_place[place] for place in sorted(by_place)),
        has_edits=has_edits,
        reach=_reach(workspace, verdicts),
    )


def _authorship(git: Git) -> tuple[dict[str, Commit | None], str]:
    """Return the commit that added each committed memory's file, and why any is unknown."""
    try:
        if git.commit("HEAD") is None:
            return {}, ""
        is_shallow = git.is_shallow
        # Parents come first, so a branch's author is met before whoever merged the branch.
        commits = read_log(git, "--topo-order", "--reverse", "HEAD", paths=[MEMORIES])
    except GitError as error:
        return {}, str(error) if git.in_repository else "this is not a git repository"
    added: dict[str, Commit | None] = {}
    for commit in commits:
        # Where a shallow clone is cut off, one commit seems to add every file.
        is_cut_off = is_shallow and not commit.parents
        for change in commit.changes:
            added.setdefault(change.path, None if is_cut_off else commit)
    return added, _SHALLOW if is_shallow else ""


def _change_of(workspace: Workspace, inquiry: Inquiry, verdict: Verdict) -> Explanation | None:
    """Return who changed its code and how, but no lines of a private file for a shared memory."""
    is_unchecked_edit = verdict.edited and verdict.basis == EXISTENCE
    if not (verdict.has_problem or is_unchecked_edit):
        return None
    change = inquiry.explanation(verdict)
    paths = [path for each in anchors_of(verdict.memory) if not each.is_glob for path in each.paths]
    paths += [at.path for at in (*verdict.pointers, *verdict.violations)]
    if change and not verdict.memory.local and workspace.view.private_paths(paths):
        return replace(change, hunk="")
    return change


def _reach(workspace: Workspace, verdicts: list[Verdict]) -> dict[str, list[str]]:
    """Return the files that each rule's globs fit. Where all of a folder fits, that is `a/`."""
    sizes = _files_by_folder(files_under(workspace.view, "."))
    reach = {}
    for glob in {glob for verdict in verdicts for glob in globs_of(verdict.memory)}:
        files = files_under(workspace.view, glob)
        fitting = _files_by_folder(files)
        places = set()
        for path in files:
            whole = (f"{each}/" for each in folders_above(path) if fitting[each] == sizes[each])
            places.add(next(whole, path))
        reach[glob] = sorted(places)
    return reach


def _files_by_folder(files: list[str]) -> Counter[str]:
    return Counter(folder for path in files for folder in folders_above(path))


def _paths_of(verdict: Verdict) -> tuple[str, ...]:
    """Return where its evidence stands or else stood, where it is broken, and its scopes."""
    anchors = anchors_of(verdict.memory)
    paths = [pointer.path for pointer in (*verdict.pointers, *verdict.violations)]
    if verdict.stale or not paths:
        paths += [anchor.path for anchor in anchors if not anchor.is_glob]
    globs = [*verdict.memory.scopes, *(anchor.path for anchor in anchors if anchor.is_glob)]
    paths += filter(None, (fixed_folder("/" + glob) for glob in globs))
    return tuple(dict.fromkeys(paths))


def _source_files(workspace: Workspace, profiles: list[Profile]) -> tuple[str, ...]:
    tree = workspace.tree
    remembered = {path for profile in profiles for path in profile.paths}
    wanted = {path for path in sources.source_files_in(tree) if sources.role(path) == sources.CODE}
    wanted |= remembered.intersection(tree.files())
    # Git still lists a file whose deletion is not yet staged.
    return tuple(sorted(path for path in wanted if tree.version(path) is not None))


def _head(git: Git) -> tuple[str, bool]:
    """Return the commit, and whether the project's files differ from it."""
    try:
        edits = git.run("status", "--porcelain", "--ignore-submodules", "-unormal", "--", ".")
        return git.commit("HEAD") or "", bool(edits)
    except GitError:
        return "", False


class _ExcerptReader:
    """Makes the excerpts of any number of memories, and reads each file once."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._lines = cache(view.lines)

    def of(self, verdict: Verdict) -> tuple[AnchorExcerpt, ...]:
        """Return one for each anchor, quotes first, with no code shown twice."""
        pairs = sorted(anchors_with_states(verdict), key=lambda pair: not pair[0].is_quote)
        excerpts: list[AnchorExcerpt] = []
        shown: list[Pointer] = []
        for anchor, state in pairs:
            excerpt = AnchorExcerpt(anchor, state, _statement(anchor, state))
            pointers = self._showable(verdict, state.pointers)
            if anchor.is_quote and state.freshness == STALE:
                then = anchor.kept_code().split("\n")[:_MOST_QUOTED_LINES]
                excerpt = replace(excerpt, quoted=_shortened(then))
            elif anchor.is_glob:
                excerpt = replace(excerpt, places=self._first_lines(pointers))
            elif pointers and not any(map(replace(pointers[0], end=0).is_within, shown)):
                shown.append(replace(pointers[0], end=_last_shown(pointers[0])))
                excerpt = replace(excerpt, today=self._lines_at(pointers[0]))
            # What was added by itself and holds is worth a line only if it has something to say.
            is_automatic = isinstance(anchor, (Uses, Mention))
            if not is_automatic or state.fails(strict=True) or excerpt.statement:
                excerpts.append(excerpt)
        return tuple(excerpts)

    def violations(self, verdict: Verdict) -> tuple[tuple[Pointer, str], ...]:
        return self._first_lines(self._showable(verdict, verdict.violations))

    def _showable(self, verdict: Verdict, places: tuple[Pointer, ...]) -> list[Pointer]:
        """Return the first few that have lines. A private file's are for local memories only."""
        first = [place for place in places[:_MOST_PLACES] if place.start]
        private = self._view.private_paths(place.path for place in first)
        return [place for place in first if verdict.memory.local or place.path not in private]

    def _first_lines(self, places: list[Pointer]) -> tuple[tuple[Pointer, str], ...]:
        return tuple((at, "".join(self._lines_at(at)[:1]).strip()) for at in places)

    def _lines_at(self, at: Pointer) -> tuple[str, ...]:
        try:
            lines = self._lines(at.path)[at.start - 1 : _last_shown(at)]
        except AletheiaError:
            return ()
        return _shortened(textwrap.dedent("\n".join(map(str.rstrip, lines))).split("\n"))


def _statement(anchor: Anchor, state: AnchorState) -> str:
    if isinstance(anchor, Uses):
        named = [each for each in anchor.dependencies if each.kind in (VALUE, FUNCTION, IMPORT)]
        names = list(dict.fromkeys(each.name for each in named))
        return listed(names) if names and not state.doubts else ""  # a doubt names its own
    if anchor.pattern:
        return anchor.pattern
    return "" if anchor.is_quote else anchor.kept_code()


def _last_shown(at: Pointer) -> int:
    return min(max(at.start, at.end), at.start + _MOST_LINES - 1)


def _shortened(lines: list[str]) -> tuple[str, ...]:
    return tuple(shorten(line, _LONGEST_LINE) for line in lines)
