"""What the git hooks run: re-verify the memories that a git operation affects, and print news."""

import os

from aletheia.errors import OutOfTime
from aletheia.history import change
from aletheia.history.change import Change, Impact, impacts
from aletheia.history.contested import contested
from aletheia.history.git_event import Announced, HeadMove, head_move, saved_during
from aletheia.hooks.request import HandOver, Reply, Request, take_option
from aletheia.memory.conflicts import clashes
from aletheia.memory.verdict_text import line, next_steps
from aletheia.model import EXISTENCE, MOVED, Memory, Verdict
from aletheia.repo import paths
from aletheia.repo.git.command import Git
from aletheia.repo.git.log import committed_changes
from aletheia.repo.paths import ARCHIVE, folder_of
from aletheia.repo.state import log_failure
from aletheia.store.reader import is_shared_memory
from aletheia.text.display import one_line, shorten
from aletheia.workspace import Workspace

_TOO_SLOW = "too much changed to check it all now; run `aletheia verify`"
_MOST_LINES = 20
_LONGEST_CLAIM = 160


def answer_git(request: Request, hand_over: HandOver) -> Reply:
    arguments = list(request.arguments)
    top = paths.find_top(paths.start_folder(take_option(arguments, "--dir") or "."))
    if top is None or not arguments:
        return Reply()
    roots = [top] if _has_store(top) else []
    report: list[str] = []

    def reply(*last_lines: str, is_final: bool = True) -> Reply:
        text = "".join(f"aletheia: {line}\n" for line in [*report, *last_lines])
        # Even if all was checked in time, what has come with the move is yet to be indexed.
        return Reply(stderr=text.encode(), roots=roots, has_work_left=True, is_final=is_final)

    hand_over(reply(_TOO_SLOW, is_final=False))
    try:
        git = Git(top)
        move = head_move(git, arguments[0], arguments[1:])
        if move is None:
            return Reply()
        deltas = committed_changes(git, move.old, move.new)
        folders = {folder for delta in deltas for folder in paths.folders_above(delta.path)}
        below = [os.path.join(top, *folder.split("/")) for folder in sorted(folders)]
        roots[:] = filter(_has_store, [top, *below])  # those with a change in or below them
        for root in roots:
            with Workspace(root, request.deadline()) as workspace:
                news = News(workspace, change.of_deltas(workspace, deltas), move)
                for find_news in (news.of_the_code, news.of_the_merge):
                    report += find_news()
                    hand_over(reply(_TOO_SLOW, is_final=False))
    except OutOfTime:
        return reply(_TOO_SLOW)
    except Exception as error:
        for root in roots[:1]:
            log_failure(root, arguments[0], error)
    return reply()


def _has_store(root: str) -> bool:
    """Tell whether there is more than the ignored folders, which a branch with no store keeps."""
    signs = (paths.MEMORIES, f"{paths.STORE}/.gitignore")
    return any(os.path.exists(os.path.join(root, sign)) for sign in signs)


class News:
    def __init__(self, workspace: Workspace, change: Change, move: HeadMove) -> None:
        self._workspace = workspace
        self._change = change
        self._move = move
        self._announced = Announced(workspace.root)

    def of_the_code(self) -> list[str]:
        """Say which memories broke, moved, came back or came into doubt, and what to do next."""
        memories = self._change.affected(self._workspace)
        spared = self._change.files.spare(memories)
        affected = impacts(self._change, [each for each in memories if each.file not in spared])
        broken = [impact.verdict for impact in affected if impact.broke]
        lines = [line(verdict) for verdict in broken]
        reported = []
        for impact in sorted(affected, key=lambda each: not each.new_violations):
            if not impact.verdict.stale and (text := self._of_a_served_memory(impact)):
                lines.append(text)
                reported.append(impact.verdict)
        self._announced.save()
        return _abridged(lines, "verify") + next_steps(broken, reported)

    def of_the_merge(self) -> list[str]:
        """Say where the memories of two branches disagree, although git saw no conflict."""
        if not self._move.is_merge or not any(map(is_shared_memory, self._change.paths)):
            return []
        lines = self._clashes() + self._contested()
        self._announced.save()
        if not lines:
            return []
        return [*_abridged(lines, "review"), "next: `aletheia review` helps to settle that"]

    def _of_a_served_memory(self, impact: Impact) -> str | None:
        now, before = impact.verdict, impact.before
        marks = [violation.mark for violation in impact.new_violations]
        unheard = [mark for mark in marks if self._announced.is_new(now.memory, "broken", mark)]
        came_back = "came back" if before and before.stale else ""
        if now.doubts:
            # Noted even if it stays unsaid, so that a later checkout does not take it for new.
            is_new = self._announced.is_new(now.memory, "doubt", now.changed_lines)
            has_arisen = is_new and not (before and before.doubts)
            return line(now, remark=came_back) if has_arisen or unheard else None
        has_just_moved = now.freshness == MOVED and (not before or before.reasons != now.reasons)
        if unheard or has_just_moved:
            return line(now, remark=came_back)
        if before is None or before.unchecked or before.memory.anchors != now.memory.anchors:
            return None
        is_home_again = before.freshness == MOVED and now.freshness != MOVED
        if before.stale or is_home_again:
            return None if self._is_just_saved(now, before) else line(now, remark="came back")
        # Nothing else watches the code of a memory whose anchors only show that it exists.
        is_edited = now.basis == EXISTENCE and now.edited and not before.edited
        if is_edited and self._announced.is_new(now.memory, "edited"):
            return line(now, remark="its lines were edited")
        return None

    def _is_just_saved(self, now: Verdict, before: Verdict) -> bool:
        if before.memory != now.memory:
            return True
        return saved_during(self._workspace.git, self._move, now.memory.created or 0)

    def _clashes(self) -> list[str]:
        active = self._workspace.store.active()
        arrived = [memory for memory in active if self._has_new_words(memory)]
        lines = []
        for clash in clashes(self._workspace.checker, active, arrived):
            first, second = sorted([clash.memory, clash.other], key=lambda memory: memory.id)
            if self._announced.is_new(first, "clash", second.id, second.claim):
                verb = "contradicts" if clash.is_contradiction else clash.how
                lines.append(f"{_named(clash.memory)} {verb} {_named(clash.other)}")
        return lines

    def _has_new_words(self, memory: Memory) -> bool:
        earlier = self._change.earlier(memory)
        return earlier is None or earlier.claim != memory.claim

    def _contested(self) -> list[str]:
        touches_the_archive = ARCHIVE in map(folder_of, self._change.paths)
        if not touches_the_archive and not self._workspace.store.put_back():
            return []
        return [
            f"{_named(memory)} is not served: {reason}"
            for memory, reason in contested(self._workspace).items()
            if self._announced.is_new(memory, "contested")
        ]


def _named(memory: Memory) -> str:
    return one_line(f'{memory.id} ("{shorten(memory.claim, _LONGEST_CLAIM)}")')


def _abridged(lines: list[str], command: str) -> list[str]:
    if len(lines) <= _MOST_LINES:
        return lines
    return [*lines[:_MOST_LINES], f"and {len(lines) - _MOST_LINES} more; see `aletheia {command}`"]
