"""What a git hook has to report on: how HEAD has moved, and what has been said already."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass

from aletheia.errors import AletheiaError
from aletheia.model import Memory
from aletheia.repo import records
from aletheia.repo.atomic import make_ignored_folder, read_disposable
from aletheia.repo.git.command import Git
from aletheia.repo.state import clone_folder

_MOST_KEPT = 20_000


@dataclass(frozen=True)
class HeadMove:
    old: str | None  # None before the first commit
    new: str
    is_commit: bool = False
    is_merge: bool = False  # it brings in the work of others: a merge, a pull or a rebase


def head_move(git: Git, hook: str, arguments: list[str]) -> HeadMove | None:
    """Return the move that a hook should report on.

    It is None if there is nothing to do, or if another hook of the same operation will do it.
    The pre-commit framework passes a hook's arguments in the environment instead.
    """
    git_folder = _git_folder(git)
    rebase_start = _rebase_start(git_folder)
    if hook == "post-checkout":
        return _checkout(git, git_folder, arguments, rebase_start)
    if hook == "post-rewrite":
        # An amend has had its post-commit.
        is_rebase = _first_argument(arguments, "PRE_COMMIT_REWRITE_COMMAND") == "rebase"
        return _move_to_head(git, rebase_start) if is_rebase else None
    if rebase_start:
        return None
    if hook == "post-commit":
        return _commit(git)
    if hook == "post-merge":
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
    reflog = git.text("log", "--walk-reflogs", "-2", "--format=%H %gs", "HEAD", "--")
    latest, _, previous = reflog.partition("\n")
    if previous and latest.startswith(f"{new} commit (amend)"):
        amended = previous.partition(" ")[0]
        return HeadMove(amended, new, is_commit=True)
    old = parents[0] if parents else None
    return HeadMove(old, new, is_commit=True, is_merge=len(parents) > 1)


def _checkout(
    git: Git, git_folder: str, arguments: list[str], rebase_start: str | None
) -> HeadMove | None:
    if arguments:
        old, new, *_ = [*arguments, ""]
    else:
        old = os.environ.get("PRE_COMMIT_FROM_REF", "")
        new = os.environ.get("PRE_COMMIT_TO_REF", "")
    if _is_no_commit(new):
        return None
    if _is_no_commit(old):  # a new clone or work tree, where nothing is news
        return HeadMove(new, new)
    if rebase_start:
        # With nothing to replay, no post-rewrite will follow.
        if _has_commits_to_replay(git_folder):
            return None
        return HeadMove(rebase_start, new, is_merge=True)
    if old != new and _is_starting_a_rebase(git):
        is_fast_forward = git.text("merge-base", old, new, ok=(0, 1)) == old
        return HeadMove(old, new, is_merge=True) if is_fast_forward else None
    return HeadMove(old, new)


def _is_no_commit(commit: str) -> bool:
    return not commit.strip("0")


def _is_starting_a_rebase(git: Git) -> bool:
    # `rebase --apply` checks out its new base before it leaves any trace but the reflog's.
    latest_move = git.text("log", "--walk-reflogs", "-1", "--format=%gs", "HEAD", "--")
    return "(start): checkout" in latest_move


def _git_folder(git: Git) -> str:
    usual = os.path.join(git.root, ".git")
    return usual if os.path.isdir(usual) else git.text("rev-parse", "--absolute-git-dir")


def _rebase_start(git_folder: str) -> str | None:
    """Return where the branch stood before the rebase that is under way, if one is."""
    by_merge = _read_state(git_folder, "rebase-merge/orig-head")
    return by_merge or _read_state(git_folder, "rebase-apply/orig-head")


def _has_commits_to_replay(git_folder: str) -> bool:
    """Return whether the rebase under way has, or had, any step to take.

    Steps already done count, since a checkout in a rebase that has stopped is the user's own.
    """
    todo = _read_state(git_folder, "rebase-merge/git-rebase-todo")
    if todo is None:
        return True
    done = _read_state(git_folder, "rebase-merge/done") or ""
    steps = [line for line in f"{done}\n{todo}".split("\n") if line and not line.startswith("#")]
    return any(step != "noop" for step in steps)


def _read_state(git_folder: str, file: str) -> str | None:
    try:
        with open(os.path.join(git_folder, file), encoding="utf-8", errors="replace") as state:
            return state.read().strip()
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
        digests = (
            records.replacement(self._path) or read_disposable(self._path)
        ).split() + self._unsaved
        with suppress(OSError, AletheiaError):
            make_ignored_folder(os.path.dirname(self._path))
            records.replace(self._path, b"\n".join(digests[-_MOST_KEPT:]))
        self._unsaved = []
