"""What a git hook has to report on: how HEAD has moved, and what has been said already."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aletheia.errors import AletheiaError
from aletheia.model import Memory
from aletheia.repo import records
from aletheia.repo.atomic import make_ignored_folder, read_disposable
from aletheia.repo.git.command import Git
from aletheia.repo.state import clone_folder

_MOST_KEPT = 20_000
_REFLOG = ("log", "--walk-reflogs", "--format=%H %gs")


class HeadMove(NamedTuple):
    old: str | None  # None before the first commit
    new: str
    is_commit: bool = False
    is_merge: bool = False  # it brings in the work of others: a merge, a pull or a rebase


def head_move(git: Git, hook: str, arguments: list[str]) -> HeadMove | None:
    """Return the move that a hook should report on.

    It is None if there is nothing to do, or if another hook of the same operation will do it.
    The pre-commit framework passes a hook's arguments in the environment instead.
    """
    folder = Path(git.root, ".git")
    if not os.path.isdir(folder):
        folder = Path(git.text("rev-parse", "--absolute-git-dir"))
    # Where the branch stood before the rebase that is under way, if one is.
    start = _read(folder / "rebase-merge/orig-head") or _read(folder / "rebase-apply/orig-head")
    if hook == "post-checkout":
        return _checkout(git, folder, arguments, start)
    if hook == "post-rewrite":
        # An amend has had its post-commit.
        is_rebase = _first_argument(arguments, "PRE_COMMIT_REWRITE_COMMAND") == "rebase"
        return _move_to_head(git, start) if is_rebase else None
    if hook == "post-commit" and not start:
        return _commit(git)
    if hook == "post-merge" and not start:
        # A squash is about to have its post-commit.
        is_squash = _first_argument(arguments, "PRE_COMMIT_IS_SQUASH_MERGE") == "1"
        return None if is_squash else _move_to_head(git, None)
    return None


def saved_during(git: Git, move: HeadMove, created: float) -> bool:
    """Return whether a memory of this age was saved while the move's commit was being prepared."""
    if not move.is_commit:
        return False
    if move.old is None:
        return True
    return created > float(git.text("log", "-1", "--format=%ct", move.old, "--"))


def _first_argument(arguments: list[str], variable: str) -> str | None:
    return arguments[0] if arguments else os.environ.get(variable)


def _move_to_head(git: Git, start: str | None) -> HeadMove | None:
    head = git.commit("HEAD")
    if head is None:
        return None
    return HeadMove(start or git.commit("ORIG_HEAD") or head, head, is_merge=True)


def _commit(git: Git) -> HeadMove:
    new, *parents = git.text("log", "-1", "--format=%H %P", "HEAD", "--").split()
    latest, _, previous = git.text(*_REFLOG, "-2", "HEAD", "--").partition("\n")
    if previous and latest.startswith(f"{new} commit (amend)"):
        amended = previous.partition(" ")[0]
        return HeadMove(amended, new, is_commit=True)
    old = parents[0] if parents else None
    return HeadMove(old, new, is_commit=True, is_merge=len(parents) > 1)


def _checkout(git: Git, folder: Path, arguments: list[str], start: str | None) -> HeadMove | None:
    if arguments:
        old, new, *_ = [*arguments, ""]
    else:
        old = os.environ.get("PRE_COMMIT_FROM_REF", "")
        new = os.environ.get("PRE_COMMIT_TO_REF", "")
    if not new.strip("0"):
        return None
    if not old.strip("0"):  # a new clone or work tree, where nothing is news
        return HeadMove(new, new)
    if start:
        # With nothing to replay, no post-rewrite will follow.
        return None if _has_commits_to_replay(folder) else HeadMove(start, new, is_merge=True)
    # `rebase --apply` checks out its new base before it leaves any trace but the reflog's.
    if old != new and "(start): checkout" in git.text(*_REFLOG, "-1", "HEAD", "--"):
        is_fast_forward = git.text("merge-base", old, new, ok=(0, 1)) == old
        return HeadMove(old, new, is_merge=True) if is_fast_forward else None
    return HeadMove(old, new)


def _has_commits_to_replay(git_folder: Path) -> bool:
    """Return whether the rebase under way has, or had, any step to take.

    Steps already done count, since a checkout in a rebase that has stopped is the user's own.
    """
    todo = _read(git_folder / "rebase-merge/git-rebase-todo")
    if todo is None:
        return True
    done = _read(git_folder / "rebase-merge/done") or ""
    steps = [line for line in f"{done}\n{todo}".split("\n") if line and not line.startswith("#")]
    return any(step != "noop" for step in steps)


def _read(file: Path) -> str | None:
    try:
        return file.read_text("utf-8", "replace").strip()
    except OSError:
        return None


class Announced:
    """Digests of news, shared by the work trees. If they are lost, something is said twice."""

    def __init__(self, root: str) -> None:
        self._path = os.path.join(root, clone_folder(root), "announced")
        self._known = set(read_disposable(self._path).split())
        self._unsaved: list[bytes] = []

    def is_new(self, memory: Memory, *news: object) -> bool:
        """Tell whether this is unheard of since the memory was last confirmed, and note it."""
        said = ascii((memory.id, memory.claim, memory.anchors, news)).encode()
        digest = hashlib.sha256(said).hexdigest()[:16].encode()
        if digest in self._known:
            return False
        self._known.add(digest)
        self._unsaved.append(digest)
        return True

    def save(self) -> None:
        if not self._unsaved:
            return
        saved = records.replacement(self._path) or read_disposable(self._path)
        digests = saved.split() + self._unsaved
        with suppress(OSError, AletheiaError):
            make_ignored_folder(os.path.dirname(self._path))
            records.replace(self._path, b"\n".join(digests[-_MOST_KEPT:]))
        self._unsaved = []
