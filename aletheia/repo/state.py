"""Where Aletheia keeps what git does not share: the cache, sessions, logs and local memories.

They are in git's own directory, which `git stash`, `git clean` and other tools leave alone. The
store's ignored folders serve where there is no git, or while a sandbox guards its directory.
What concerns personal memories, or a project with no store, is in the user's cache folder.
"""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_dir

from aletheia.clock import DAY, timestamp
from aletheia.errors import AletheiaError
from aletheia.repo.atomic import make_ignored_folder, read_disposable, write_atomically
from aletheia.repo.paths import CACHE, LOCAL, folder_named_by, has_store
from aletheia.text.decoding import decode
from aletheia.text.display import one_line, shorten

SERVED = "served"
CHOSEN_MODEL = "model"
TASK_MAPS = "task-maps.json"
SESSIONS = "sessions"
HOOK_LOG = "hook.log"
BEFORE_INIT = "before-init"
FILES, FOLDERS = (SERVED, CHOSEN_MODEL, TASK_MAPS, HOOK_LOG), (SESSIONS, BEFORE_INIT)
IDENTITY = "store-inode"  # which a store keeps when a folder above it is renamed
_KEPT_FOR = 30 * DAY
_MOST_LOGGED = 20


class Checkout(NamedTuple):
    """A git work tree or a jj workspace, with its own directory and that of its repository."""

    top: str
    own: str
    common: str

    def folder(self, directory: str, root: str, name: str) -> str:
        """Return the folder of this name that the project at `root` has in `directory`."""
        return os.path.join(directory, "aletheia", *Path(root).relative_to(self.top).parts, name)


def state_folder(root: str) -> str:
    """Return the folder in which this work tree's state can be written."""
    if not has_store(root):
        return user_folder(root)
    return _writable_in_git(root) or os.path.join(root, os.path.normpath(LOCAL))


def user_folder(root: str) -> str:
    """Return the project's folder in the user's cache, whether it exists or not."""
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    return os.path.join(user_cache_dir("aletheia", appauthor=False), "projects", name)


def personal_cache_folder(root: str) -> str:
    """Return where to index personal memories, and clear away what unused projects have left."""
    folder = user_folder(root)
    with suppress(OSError, AletheiaError):
        if not os.path.isdir(folder):
            make_ignored_folder(folder)
            for other in Path(folder).parent.iterdir():
                if other.stat().st_mtime < time.time() - _KEPT_FOR:
                    shutil.rmtree(other)
        os.utime(folder)
    return os.path.join(folder, "cache")


def state_file(root: str, name: str) -> str:
    """Return where this part of the state is, even if read-only, or else where to put it."""
    for folder in filter(None, [state_in_git(root), os.path.join(root, LOCAL)]):
        if os.path.lexists(path := os.path.join(folder, name)):
            return path
    return os.path.join(state_folder(root), name)


def cache_folder(root: str) -> str:
    folder = _writable_in_git(root)
    return os.path.join(folder, "cache") if folder else os.path.join(root, os.path.normpath(CACHE))


def state_in_git(root: str) -> str | None:
    """Return the state's folder in git's directory, whether it exists or not."""
    checkout = find_checkout(root)
    return checkout.folder(checkout.own, root, "state") if checkout else None


def is_state_in_place(root: str) -> bool:
    """Tell whether there is surely nothing to bring to git's directory."""
    if (folder := state_in_git(root)) is None:
        return True
    is_left = any(os.path.exists(os.path.join(root, LOCAL, name)) for name in FILES + FOLDERS)
    return os.path.exists(os.path.join(folder, IDENTITY)) and not is_left


def clone_folder(root: str) -> str:
    """Return the way from `root` to the project's private folder that all work trees share.

    It is in git's common directory, and so outlives them. With no git, it is `LOCAL`.
    """
    checkout = find_checkout(root)
    if checkout is None:
        return LOCAL
    folder = checkout.folder(checkout.common, root, "local")
    if os.path.isdir(folder) and not os.access(folder, os.R_OK):
        return LOCAL  # it is another user's
    try:
        return os.path.relpath(folder, root).replace(os.sep, "/")
    except ValueError:  # on another drive
        return LOCAL


def can_write_in(folder: str) -> bool:
    """Make the folder and try it, since some sandboxes refuse what the permissions allow."""
    try:
        make_ignored_folder(folder)
        open(os.path.join(folder, ".gitignore"), "ab").close()
    except (OSError, AletheiaError):
        return False
    return True


def find_checkout(start: str) -> Checkout | None:
    if os.path.lexists(git := os.path.join(start, ".git")):
        own = folder_named_by(git) or git
        common = folder_named_by(os.path.join(own, "commondir")) or own
    elif os.path.isdir(own := os.path.join(start, ".jj")):
        repository = folder_named_by(os.path.join(own, "repo")) or os.path.join(own, "repo")
        common = folder_named_by(os.path.join(repository, "store", "git_target")) or repository
    else:
        parent = os.path.dirname(start)
        return None if parent == start else find_checkout(parent)
    return Checkout(start, own, common) if os.path.isfile(os.path.join(common, "HEAD")) else None


def _writable_in_git(root: str) -> str | None:
    folder = state_in_git(root)
    return folder if folder and has_store(root) and can_write_in(folder) else None


def log_failure(root: str, where: str, error: BaseException) -> None:
    """Note a hook's failure for `doctor` to show, since a hook may not complain aloud."""
    line = one_line(f"{timestamp(time.time())} {where}: {type(error).__name__}: {error}")
    lines = [*recent_failures(root), shorten(line, 400)][-_MOST_LOGGED:]
    path = state_file(root, HOOK_LOG)
    with suppress(AletheiaError):
        make_ignored_folder(os.path.dirname(path))
        write_atomically(path, "\n".join([*lines, ""]).encode(), durable=False, private=True)


def recent_failures(root: str) -> list[str]:
    """Return the latest failures, oldest first, each starting with its time."""
    return decode(read_disposable(state_file(root, HOOK_LOG))).splitlines()
