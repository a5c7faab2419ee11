"""Where the project and its store are, and how paths inside it are spelled."""

from __future__ import annotations

import os
from functools import lru_cache

from aletheia.errors import AletheiaError

STORE = ".aletheia"
MEMORIES = f"{STORE}/memories"
ARCHIVE = f"{STORE}/archive"
LOCAL = f"{STORE}/local"
LOCAL_ARCHIVE = f"{LOCAL}/archive"
CACHE = f"{STORE}/cache"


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


def _named_in(file: str) -> str:
    try:
        with open(file, "rb") as pointer:
            return os.fsdecode(pointer.read()).rstrip("\r\n")
    except OSError:
        return ""


def _is_top(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def upward(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


@lru_cache(maxsize=20_000)
def normalise(path: str, root: str | None = None) -> str:
    """Return `path` as it is stored: relative to the root, with `/`. The root itself is `.`."""
    spelled = path.replace("\\", "/")
    if root is not None and os.path.isabs(spelled):
        spelled = _relative(spelled, root)
    parts: list[str] = []
    escapes = spelled.startswith("/") or spelled[1:3] == ":/"
    for part in spelled.split("/"):
        if part == "..":
            escapes = escapes or not parts
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    if escapes or "\0" in spelled:
        raise AletheiaError(f"{path} is outside the project; give a path relative to its root")
    return "/".join(parts) or "."


def _relative(absolute: str, root: str) -> str:
    # The root may be reached through a symlink, as /tmp is on macOS.
    whole = os.path.normpath(absolute)
    for folder in reversed(upward(whole)):
        if os.path.normcase(os.path.realpath(folder)) == os.path.normcase(root):
            return os.path.relpath(whole, folder).replace(os.sep, "/")
    return absolute


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    """Return the folder that holds `path`, which is empty for a file at the root."""
    return path.rpartition("/")[0]


def folders_above(path: str) -> list[str]:
    """Return the folders on the way to `path`: `a/b/c` gives `a` and `a/b`."""
    folders = []
    at = -1
    while (at := path.find("/", at + 1)) >= 0:
        folders.append(path[:at])
    return folders


def is_inside(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(folder + "/")


def in_a_store(path: str) -> bool:
    return f"/{STORE}/" in f"/{path}"
