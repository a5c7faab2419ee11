"""Which work tree a call is answered for. The wrong one could serve a false claim as `[ok]`."""

import os
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from aletheia.errors import AletheiaError
from aletheia.memory.journal import trees_in_use
from aletheia.project import Project
from aletheia.repo import paths
from aletheia.repo.git import submodules
from aletheia.repo.state import clone_folder
from aletheia.text.display import one_line

_MOST_NAMED = 3


def folder_for(start: str, is_named: bool, root_uris: list[str]) -> str:
    """Return the folder to answer for, given the client's roots, of which the first leads."""
    roots = [folder for folder in map(_folder_at, root_uris) if os.path.isdir(folder)]
    top = submodules.outermost_top(start)
    for root in roots:
        their_top = submodules.outermost_top(root)
        if top and their_top == top:
            break
        if top and their_top and _clone_of(their_top) == _clone_of(top):
            # The same subproject in another work tree, if that has it.
            twin = os.path.normpath(os.path.join(their_top, os.path.relpath(start, top)))
            return twin if os.path.isdir(twin) else root
    own = paths.find_root(start)
    offered = [store for store in map(paths.find_root, roots) if store]
    is_within_roots = any(Path(start).is_relative_to(root) for root in roots)
    if is_named or not roots or (own and (own in offered or is_within_roots)):
        return start
    if offered:
        return offered[0]
    return start if own or is_within_roots else roots[0]


def folder_in(base: str, chosen: str) -> str:
    """Return the folder that a call's `dir` names. Another project must have a store."""
    folder = os.path.join(base, os.path.expanduser(chosen))
    if not os.path.isdir(folder):
        raise AletheiaError(f"dir {chosen} is not a folder; give a whole path, or one from {base}")
    root = Project.around(folder).root
    return root if root == Project.around(base).root else Project.open(folder).root


def warning_about(folder: str) -> str:
    """Return a line that names the other work trees in which hooks have seen agents, if any."""
    top = submodules.outermost_top(folder)
    others = [tree for tree in trees_in_use(folder) if tree != top]
    if top is None or not others:
        return ""
    warning = (
        f"Note: this answer is for the work tree {top}, but an agent is working in "
        f"{', '.join(others[:_MOST_NAMED])}. If that is you, call again with that folder as dir."
    )
    return one_line(warning) + "\n"


def _folder_at(uri: str) -> str:
    parts = urlsplit(uri)
    path = url2pathname(parts.path)
    is_local = parts.scheme == "file" and parts.netloc in ("", "localhost")
    return os.path.realpath(path) if is_local and "\0" not in path else ""


def _clone_of(top: str) -> str:
    return os.path.realpath(os.path.join(top, clone_folder(top)))
