"""What the git hooks run: re-verify the memories that a git operation affects, and print news."""

from __future__ import annotations

import gc
import os
import sys
from typing import NoReturn

from aletheia.clock import Deadline
from aletheia.codemap.index import is_large
from aletheia.codemap.mapper import refresh
from aletheia.errors import OutOfTime
from aletheia.history import change
from aletheia.history.git_event import head_move
from aletheia.hooks import background
from aletheia.hooks.git_news import News
from aletheia.hooks.unattended import run_and_exit, take_option
from aletheia.repo import paths
from aletheia.repo.git.command import Git
from aletheia.repo.git.diff import FileChange
from aletheia.repo.git.objects import Objects
from aletheia.repo.hook_log import log_failure
from aletheia.repo.process import fork, may_fork
from aletheia.repo.versions import Versions
from aletheia.workspace import Workspace

_SECONDS_TO_CHECK = 5
_SECONDS_TO_WARM = 1
_TOO_SLOW = "too much changed to check it all now; run `aletheia verify`"


def main(arguments: list[str]) -> NoReturn:
    report: list[str] = []

    def finish(is_late: bool) -> None:
        lines = report or ([_TOO_SLOW] if is_late else [])
        sys.stderr.buffer.write("".join(f"aletheia: {line}\n" for line in lines).encode())

    gc.disable()
    run_and_exit(lambda: _run(arguments, report), finish, _SECONDS_TO_CHECK + 1)


def _run(arguments: list[str], report: list[str]) -> None:
    top = paths.find_top(paths.start_folder(take_option(arguments, "--dir") or "."))
    if top is None or not arguments:
        return
    root = top
    try:
        disk = Versions()
        disk.start_on(top, paths.MEMORIES)
        git = Git(top)
        move = head_move(git, arguments[0], arguments[1:])
        if move is None:
            return
        # Git compares the commits while another core warms the cache for the checks.
        warming = {top: fork(lambda: _warm(top))} if may_fork() and _has_store(top) else {}
        objects = Objects(git, reads_few=True)
        deltas = objects.diff(move.old, move.new)
        deadline = Deadline(_SECONDS_TO_CHECK)
        for root in _projects(top, deltas):
            if root in warming:
                warming[root]()
            else:
                _warm(root)
            with Workspace(root, deadline, disk) as workspace:
                news = News(workspace, change.of_deltas(workspace, deltas), move)
                report += news.of_the_code()
                report += news.of_the_merge()
    except OutOfTime:
        report.append(_TOO_SLOW)
        background.start(root, is_thorough=True)
    except Exception as error:
        if _has_store(root):
            log_failure(root, arguments[0], error)


def _projects(top: str, deltas: list[FileChange]) -> list[str]:
    """Return the roots of the stores that have a change in or below their folder."""
    folders = {folder for delta in deltas for folder in paths.folders_above(delta.path)}
    roots = [top, *(os.path.join(top, *folder.split("/")) for folder in sorted(folders))]
    return [root for root in roots if _has_store(root)]


def _has_store(root: str) -> bool:
    """Tell whether there is more than the ignored folders, which a branch with no store keeps."""
    signs = (paths.MEMORIES, f"{paths.STORE}/.gitignore")
    return any(os.path.exists(os.path.join(root, sign)) for sign in signs)


def _warm(root: str) -> None:
    """Bring the cache up to date, so that the next prompt is quick."""
    with Workspace(root, Deadline(_SECONDS_TO_WARM)) as workspace:
        if not (background.is_allowed() and is_large(workspace.view)):
            try:
                workspace.search.refresh()
                refresh(workspace.symbols, workspace.git)
                return
            except OutOfTime:
                pass
    background.start(root, is_thorough=False)
