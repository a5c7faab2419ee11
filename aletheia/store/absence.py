"""Why a folder has no store: none was made, or a sparse checkout leaves it out."""

import os
import shlex

from aletheia.errors import GitError, NoStore
from aletheia.repo.git.command import Git
from aletheia.repo.paths import MEMORIES, STORE, find_root, find_top


class StoreLeftOut(NoStore):
    """The repository has a store, which this sparse checkout does not include."""


def no_store(folder: str) -> NoStore:
    """Return the error for a folder that has no store in or above it."""
    where = find_top(folder) or folder
    advice = NoStore(f"there is no memory store here; run `aletheia init` in {where}")
    return left_out(folder) or advice


def refuse_left_out(folder: str) -> None:
    if error := left_out(folder):
        raise error


def left_out(folder: str) -> StoreLeftOut | None:
    """Return the error if a sparse checkout leaves out the nearest store's memories."""
    git, root = Git(folder), find_root(folder)
    if git.top is None or (root and os.path.isdir(os.path.join(root, MEMORIES))):
        return None
    try:
        listing = Git(git.top).text("ls-files", "-t", "-z", "--", f":(glob)**/{STORE}/**")
    except GitError:
        return None
    hidden = [entry[2:] for entry in listing.split("\0") if entry.startswith("S ")]
    prefixes = {path[: path.index(f"{STORE}/")] for path in hidden}
    nearest = max(filter(git.prefix.startswith, prefixes), key=len, default=None)
    if nearest is None or (root and len(Git(root).prefix) > len(nearest)):
        return None
    return StoreLeftOut(
        "the memory store is outside this sparse checkout; "
        f"run `git sparse-checkout add {shlex.quote(nearest + STORE)}` in {git.top}"
    )
