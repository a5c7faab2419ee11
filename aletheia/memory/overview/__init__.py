"""The whole store at once, for whoever leads the team: what `report` draws."""

from __future__ import annotations

import os
from dataclasses import dataclass

from aletheia.anchors.kinds import anchors_of
from aletheia.codemap import sources
from aletheia.errors import GitError
from aletheia.memory.overview.authorship import Authorship
from aletheia.memory.overview.excerpts import AnchorExcerpt, ExcerptReader, shown_violations
from aletheia.memory.session import served_counts
from aletheia.model import Verdict, Violation
from aletheia.repo.git.log import Commit
from aletheia.repo.globs import fixed_folder
from aletheia.workspace import Workspace


@dataclass(frozen=True)
class Profile:
    """One active memory, with its evidence, its origin and its use."""

    verdict: Verdict
    exhibits: tuple[AnchorExcerpt, ...]
    violations: tuple[Violation, ...]  # the first few, fit to be shown
    paths: tuple[str, ...]  # the files and folders that it is about, by today's names
    added: Commit | None  # None if git cannot tell
    is_committed: bool
    served: int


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


def overview(workspace: Workspace, *, with_local: bool) -> Overview:
    store = workspace.store
    active = store.active()
    every = workspace.checker.verdicts([each for each in active if with_local or not each.local])
    verdicts = [verdict for verdict in every if not verdict.is_dormant]
    authorship = Authorship(workspace.git)
    excerpts = ExcerptReader(workspace, authorship)
    served = served_counts(workspace.root)
    profiles = [
        Profile(
            verdict,
            excerpts.of(verdict),
            shown_violations(verdict),
            _paths_of(verdict),
            authorship.added(verdict.memory.file),
            authorship.last_written(verdict.memory.file) is not None,
            served[verdict.id],
        )
        for verdict in verdicts
    ]
    return Overview(
        name=os.path.basename(workspace.root),
        time=workspace.checker.now,
        commit=_head(workspace),
        profiles=tuple(profiles),
        source_files=_source_files(workspace, profiles),
        retired=len(store.versions()) - len(active) + len(store.archived_files()),
        history_gap=authorship.gap,
        statements=_statements(every),
    )


def _statements(verdicts: list[Verdict]) -> tuple[Verdict, ...]:
    by_place = {(at.path, at.start): each for each in verdicts if (at := each.statement)}
    return tuple(by_place[place] for place in sorted(by_place))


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


def _head(workspace: Workspace) -> str:
    try:
        return workspace.git.commit("HEAD") or ""
    except GitError:
        return ""
