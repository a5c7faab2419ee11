"""Where the project and its store are, and how paths inside it are spelled."""

import os
import posixpath
import unicodedata
from functools import lru_cache
from itertools import accumulate

from aletheia.errors import AletheiaError

STORE = ".aletheia"
MEMORIES = f"{STORE}/memories"
ARCHIVE = f"{STORE}/archive"
LOCAL = f"{STORE}/local"
LOCAL_ARCHIVE = f"{LOCAL}/archive"
CACHE = f"{STORE}/cache"

_LONGEST_POINTER = 1 << 16


def start_folder(given: str | os.PathLike[str] | None) -> str:
    chosen = os.fspath(given or os.environ.get("ALETHEIA_DIR") or ".")
    folder = os.path.realpath(os.path.expanduser(chosen))
    if not os.path.isdir(folder):
        raise AletheiaError(f"{chosen} is not a folder; check --dir and ALETHEIA_DIR")
    return folder


def find_root(start: str) -> str | None:
    """Return the nearest folder with a store, never above the top of the work tree."""
    for folder in upward(start):
        if has_store(folder):
            return folder
        if _is_top(folder):
            break
    return None


def has_store(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, STORE))


def find_top(start: str) -> str | None:
    """Return the top of the git work tree around `start`."""
    return next((folder for folder in upward(start) if _is_top(folder)), None)


def is_linked_work_tree(top: str) -> bool:
    """Tell whether `git worktree add` made it, so that it holds another copy of some project."""
    own = folder_named_by(os.path.join(top, ".git")) or ""
    return os.path.basename(os.path.dirname(own)) == "worktrees"


def folder_named_by(pointer: str) -> str | None:
    """Return the folder whose path is in this file, if it is one."""
    try:
        with open(pointer, "rb") as file:
            path = os.fsdecode(file.read(_LONGEST_POINTER)).rstrip("\r\n").removeprefix("gitdir: ")
        return os.path.realpath(os.path.join(os.path.dirname(pointer), path))
    except (OSError, ValueError):
        return None


def _is_top(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def upward(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def normalise(path: str, root: str | None = None) -> str:
    """Return `path` as it is stored: relative to the root, with `/`. The root itself is `.`.

    Given the root, it is spelled as on disk, so that it also holds where case matters.
    """
    relative = _from_root(path, root)
    if root is None or relative == ".":
        return relative
    parts: list[str] = []
    for name in relative.split("/"):
        parts.append(_as_on_disk(os.path.join(root, *parts), name))
    return "/".join(parts)


def _as_on_disk(folder: str, name: str) -> str:
    spellings = (name, name.swapcase(), unicodedata.normalize("NFD", name))
    if not all(os.path.lexists(os.path.join(folder, each)) for each in spellings):
        return name  # it is not there, or this file system tells spellings apart
    try:
        return spelling_among(os.listdir(folder), name)
    except OSError:
        return name


def spelling_among(names: list[str], typed: str) -> str:
    """Return the name that a file system which ignores case would take `typed` for."""
    if typed in names:
        return typed
    # Git on macOS composes accents, whichever form is on disk.
    wanted = unicodedata.normalize("NFC", typed).casefold()
    composed = (unicodedata.normalize("NFC", name) for name in names)
    return next((name for name in composed if name.casefold() == wanted), typed)


@lru_cache(maxsize=20_000)
def _from_root(path: str, root: str | None) -> str:
    spelled = path.replace("\\", "/")
    if root is not None and os.path.isabs(spelled):
        spelled = _relative(spelled, root)
    relative = posixpath.normpath(spelled)
    is_absolute = spelled.startswith("/") or spelled[1:3] == ":/"
    if is_absolute or is_inside(relative, "..") or "\0" in spelled:
        raise AletheiaError(f"{path} is outside the project; give a path relative to its root")
    return relative


def _relative(absolute: str, root: str) -> str:
    # The root may be reached through a symlink, as /tmp is on macOS, or in another case.
    whole = os.path.normpath(absolute)
    for folder in reversed(upward(whole)):
        if os.path.isdir(folder) and os.path.isdir(root) and os.path.samefile(folder, root):
            return os.path.relpath(whole, folder).replace(os.sep, "/")
    return absolute


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    """Return the folder that holds `path`, which is empty for a file at the root."""
    return path.rpartition("/")[0]


def folders_above(path: str) -> list[str]:
    """Return the folders on the way to `path`: `a/b/c` gives `a` and `a/b`."""
    return list(accumulate(path.split("/")[:-1], "{}/{}".format))


def is_inside(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(folder + "/")


def in_a_store(path: str) -> bool:
    return f"/{STORE}/" in f"/{path}"
