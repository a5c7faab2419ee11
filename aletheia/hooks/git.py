"""What the git hooks run: re-verify the memories that a git operation affects, and print news."""

from __future__ import annotations

import os

from aletheia.errors import OutOfTime
from aletheia.history import change
from aletheia.history.git_event import head_move
from aletheia.hooks.git_news import News
from aletheia.hooks.request import HandOver, Reply, Request, take_option
from aletheia.repo import paths
from aletheia.repo.git.command import Git
from aletheia.repo.git.diff import FileChange
from aletheia.repo.git.objects import Objects
from aletheia.repo.hook_log import log_failure
from aletheia.workspace import Workspace

_TOO_SLOW = "too much changed to check it all now; run `aletheia verify`"


def answer_git(request: Request, hand_over: HandOver) -> Reply:
    arguments = list(request.arguments)
    report: list[str] = []
    roots: list[str] = []

    def reply(*last_lines: str, is_final: bool = True) -> Reply:
        text = "".join(f"aletheia: {line}\n" for line in [*report, *last_lines])
        # Even if all was checked in time, what has come with the move is yet to be indexed.
        return Reply(stderr=text.encode(), roots=roots, has_work_left=True, is_final=is_final)

    top = paths.find_top(paths.start_folder(take_option(arguments, "--dir") or "."))
    if top is None or not arguments:
        return Reply()
    roots += filter(_has_store, [top])
    hand_over(reply(_TOO_SLOW, is_final=False))
    try:
        git = Git(top)
        move = head_move(git, arguments[0], arguments[1:])
        if move is None:
            return Reply()
        deltas = Objects(git).diff(move.old, move.new)
        deadline = request.deadline()
        roots[:] = _projects(top, deltas)
        for root in roots:
            with Workspace(root, deadline) as workspace:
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


def _projects(top: str, deltas: list[FileChange]) -> list[str]:
    """Return the roots of the stores that have a change in or below their folder."""
    folders = {folder for delta in deltas for folder in paths.folders_above(delta.path)}
    roots = [top, *(os.path.join(top, *folder.split("/")) for folder in sorted(folders))]
    return [root for root in roots if _has_store(root)]


def _has_store(root: str) -> bool:
    """Tell whether there is more than the ignored folders, which a branch with no store keeps."""
    signs = (paths.MEMORIES, f"{paths.STORE}/.gitignore")
    return any(os.path.exists(os.path.join(root, sign)) for sign in signs)
