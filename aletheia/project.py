"""The one door to the library. Each method looks at the files afresh, and none prints or exits.

A method imports the readers of prose and Markdown itself, since they are slow to load.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from aletheia.clock import parse_duration
from aletheia.codemap import MAP_BUDGET
from aletheia.codemap.mapper import CodeMap, code_map
from aletheia.errors import AletheiaError
from aletheia.history import change, patch
from aletheia.history.lethe import Fate, fates, forget_all
from aletheia.history.why import Explainer, Explanation
from aletheia.memory.draft import Draft, as_list, checked_cues, draft_of
from aletheia.memory.listing import Stats, listing, stats
from aletheia.memory.recall import DEFAULT_BUDGET, DEFAULT_LIMIT, Question, Recall, recall
from aletheia.memory.session import Session
from aletheia.memory.stores import Stores
from aletheia.model import ACTIVE, DEFAULT_CONFIDENCE, FACT, Memory, Saved, Verdict
from aletheia.repo import paths
from aletheia.store.absence import no_store, refuse_left_out
from aletheia.store.writer import create_store
from aletheia.workspace import Workspace

if TYPE_CHECKING:
    from aletheia.instructions.answers import Answer
    from aletheia.instructions.audit import Audit
    from aletheia.instructions.importing import Import
    from aletheia.instructions.judging import Queue
    from aletheia.memory.overview import Overview
    from aletheia.memory.repair import Repair
    from aletheia.memory.review import Concern


Folder = str | os.PathLike[str]


class Project:
    """A folder of code and its store of memories."""

    def __init__(self, root: Folder) -> None:
        self.root = self._start = os.path.realpath(root)

    @classmethod
    def open(cls, start: Folder | None = None) -> Project:
        """Open the nearest project with a store, from `start`, else ALETHEIA_DIR, else here."""
        folder = paths.start_folder(start)
        if (root := paths.find_root(folder)) is None:
            raise no_store(folder)
        return cls(root)

    @classmethod
    def around(cls, start: Folder | None = None) -> Project:
        """Do as `open`, but with no store take the work tree or folder.

        That is enough for `map`, `audit` and personal memories.
        """
        folder = paths.start_folder(start)
        project = cls(paths.find_root(folder) or paths.find_top(folder) or folder)
        project._start = folder
        return project

    @classmethod
    def init(cls, folder: Folder | None = None) -> Project:
        """Create the store in `folder`. Safe to repeat."""
        project = cls(paths.start_folder(folder))
        create_store(project.root)
        return project

    def remember(
        self,
        claim: str,
        anchors: Sequence[str] = (),
        *,
        cite: Sequence[str] = (),
        pin: bool = False,
        body: str = "",
        tags: Sequence[str] = (),
        ttl: str | None = None,
        confidence: float = DEFAULT_CONFIDENCE,
        supersedes: Sequence[str] = (),
        source: str = "api",
        local: bool = False,
        force: bool = False,
        kind: str = FACT,
        scope: Sequence[str] = (),
        keep_body: bool = False,
        shared: bool = False,
        when: Sequence[str] = (),
        personal: bool = False,
    ) -> Saved:
        """Save one claim. Raises Conflict if it repeats or contradicts an active memory."""
        [outcome] = self.remember_all([draft_of(locals())])
        if isinstance(outcome, AletheiaError):
            raise outcome
        return outcome

    def remember_all(self, drafts: Iterable[Draft]) -> Iterator[Saved | AletheiaError]:
        """Save each draft on its own as it is drawn, yielding what was saved or why not."""
        from aletheia.memory.remember import MemorySaver

        saver_for = cache(MemorySaver)
        with self._stores() as stores:
            if isinstance(drafts, Sequence) and len(drafts) > 1:
                with suppress(AletheiaError):  # each draft meets the fault again
                    saver_for(stores.project).prepare(drafts)
            for draft in drafts:
                try:
                    workspace = stores.to_save_in(draft.personal, as_list(draft.supersedes))
                    yield saver_for(workspace).save(draft)
                except AletheiaError as error:
                    yield error

    def recall(
        self,
        query: str = "",
        *,
        budget: int = DEFAULT_BUDGET,
        limit: int = DEFAULT_LIMIT,
        full: bool = False,
        stale: bool = False,
        tag: str | None = None,
        path: str | None = None,
        session: str | None = None,
    ) -> Recall:
        """Find the memories that answer `query` and still hold, within `budget` tokens.

        If none matches well, the answer has the `closest` instead.
        """
        within = paths.normalise(path, self.root) if path else None
        question = Question(
            query, budget, limit, full, stale, tag, within, by_meaning=True, closest=True
        )
        with self._stores() as stores:
            sessions = {
                workspace: Session(self.root, session, personal=workspace.store.is_personal)
                for workspace in stores.all()
            }
            answer = recall(sessions, question)
        for conversation in sessions.values():
            for verdict in answer.hidden_stale:
                conversation.withdraw(verdict.memory.file)
            conversation.save()
        return answer

    def get(self, memory_id: str) -> Verdict:
        """Check one memory, archived or not, by its id or a unique prefix of it."""
        with self._stores() as stores:
            workspace = stores.holding(memory_id)
            return workspace.checker.verdict(workspace.store.find(memory_id))

    def verify(self) -> list[Verdict]:
        """Check every active memory, in order of id."""
        with self._workspace() as workspace:
            return workspace.checker.live_verdicts(workspace.store.active())

    def verify_staged(self) -> list[change.Impact]:
        """Check the memories that the staged changes affect or edit, against the index."""
        with self._workspace() as workspace:
            return change.staged_report(workspace)

    def verify_since(self, revision: str) -> list[change.Impact]:
        """Check the memories that the changes since the merge base with `revision` affect."""
        with self._workspace() as workspace:
            return change.report(workspace, change.since(workspace, revision))

    def verify_diff(self, diff: bytes) -> list[change.Impact]:
        """Check the memories that a unified diff affects, which is already applied."""
        with self._workspace() as workspace:
            applied = patch.of_diff(workspace, diff)
            return change.report(workspace, applied, spare_old_debt=False)

    def why(self, memory_id: str) -> Explanation:
        """Find the commit or edit at which a memory stopped holding."""
        with self._workspace() as workspace:
            memory = workspace.store.find(memory_id)
            return Explainer(workspace).explain(workspace.checker.verdict(memory))

    def repair(self, memory_id: str | None = None, *, apply: bool = False) -> list[Repair]:
        """Propose new anchors for one memory or all that are stale; `apply` writes them."""
        from aletheia.memory.repair import repairs

        with self._workspace() as workspace:
            return repairs(workspace, memory_id, apply=apply)

    def lethe(self, *, days: int = 30, apply: bool = False) -> list[Fate]:
        """Tell which stale memories are due for the archive; `apply` moves them there."""
        with self._workspace() as workspace:
            return fates(workspace, days, apply=apply)

    def audit(
        self, files: Sequence[str] = (), *, start: Folder | None = None, fix: bool = False
    ) -> Audit:
        """Check instruction files, given from `start` or the root; by default, all known ones.

        With `fix`, rewrite the paths and names in them that have one certain successor, and
        the false statements that have a correction.
        """
        from aletheia.instructions.judging import full_audit

        return full_audit(self.root, files, os.fspath(start or self.root), fix=fix)

    def queue(
        self,
        files: Sequence[str] = (),
        *,
        start: Folder | None = None,
        limit: int | None = None,
        code: bool = False,
    ) -> Queue:
        """List the statements that nobody has judged yet; `code` adds code and headings."""
        from aletheia.instructions.judging import queue

        with Workspace(self.root) as workspace:
            return queue(workspace, files, os.fspath(start or self.root), limit, code=code)

    def answer_all(self, answers: Iterable[Answer]) -> Iterator[Saved | AletheiaError]:
        """Save each answer to the queue on its own, yielding its memory or why there is none."""
        from aletheia.instructions.answers import AnswerSaver

        with self._workspace() as workspace:
            saver = AnswerSaver(workspace)
            for answer in answers:
                try:
                    yield saver.save(answer)
                except AletheiaError as error:
                    yield error

    def import_files(
        self, files: Sequence[str] = (), *, start: Folder | None = None, apply: bool = False
    ) -> Import:
        """Make a memory of each statement in the files that `audit` takes; `apply` saves them."""
        from aletheia.instructions.importing import import_files

        with self._workspace() if apply else Workspace(self.root) as workspace:
            return import_files(workspace, files, os.fspath(start or self.root), apply=apply)

    def reseal(self, memory_id: str, *, pin: bool = False, ttl: str | None = None) -> Saved:
        """Confirm one memory, and with `pin` anchor what its claim states."""
        from aletheia.memory.confirm import Request, confirm

        request = Request(life=parse_duration(ttl) if ttl else None, pin=pin)
        with self._stores() as stores:
            return confirm(stores.grouped([memory_id]), request)[0]

    def review(self, *, all: bool = False) -> list[Concern]:
        """List the memories that need a decision; `all` adds the edited and the weakly anchored."""
        from aletheia.memory.review import review

        with self._workspace() as workspace:
            return review(workspace, include_all=all)

    def is_current(self, concern: Concern) -> bool:
        """Tell whether a memory and its code are still as `review` gave them."""
        from aletheia.memory.review import is_current

        with self._workspace() as workspace:
            return is_current(workspace, concern)

    def confirm(
        self,
        ids: str | Sequence[str],
        *,
        cite: Sequence[str] = (),
        force: bool = False,
        when: Sequence[str] = (),
    ) -> list[Saved]:
        """Say that memories are still true. If one cannot be, this raises and changes nothing."""
        from aletheia.memory.confirm import Request, confirm

        request = Request(as_list(cite), checked_cues(when), force=force)
        with self._stores() as stores:
            return confirm(stores.grouped(as_list(ids)), request)

    def forget(self, memory_id: str) -> Memory:
        """Move a memory to the archive."""
        return self.forget_all([memory_id])[0]

    def forget_all(self, ids: Sequence[str] = (), *, tag: str | None = None) -> list[Memory]:
        """Archive these memories, and all with this tag. An unknown id changes nothing."""
        with self._stores() as stores:
            groups = stores.grouped(ids)
            archived = []
            for workspace in groups if tag is None else reversed(stores.all()):
                archived += forget_all(workspace, groups.get(workspace, ()), tag)
            return archived

    def stats(self) -> Stats:
        """Count memories by verdict, anchor kind, tag, source and file."""
        with self._workspace() as workspace:
            return stats(workspace)

    def overview(self, *, local: bool = False) -> Overview:
        """Gather what `report` shows of the shared memories, and with `local` of the others too."""
        from aletheia.memory.overview import overview

        with self._workspace() as workspace:
            return overview(workspace, with_local=local)

    def map(
        self,
        topic: str = "",
        *,
        budget: int = MAP_BUDGET,
        progress: Callable[[int, int], None] | None = None,
    ) -> CodeMap:
        """List the files that matter most to `topic`. `progress` gets files done and in all."""
        with Workspace(self.root) as workspace:
            return code_map(workspace.symbols, workspace.git, topic, budget, progress)

    def _stores(self) -> Stores:
        return Stores(self.root, self._workspace)

    def _workspace(self) -> Workspace:
        if not os.path.isdir(os.path.join(self.root, paths.MEMORIES)):
            if not paths.has_store(self.root):
                raise no_store(self._start)
            refuse_left_out(self.root)  # its cache may have stayed behind
        return Workspace(self.root)

    # This stays last: below it, `list` in an annotation would mean this method.
    def list(
        self,
        *,
        state: str = ACTIVE,
        kind: str | None = None,
        tag: str | None = None,
        path: str | None = None,
    ) -> list[Verdict]:
        """Check the memories of one state, kind, tag or place, by id, the personal last."""
        with self._stores() as stores:
            listings = [listing(workspace, state, kind, tag, path) for workspace in stores.all()]
        return [verdict for verdicts in listings for verdict in verdicts]
