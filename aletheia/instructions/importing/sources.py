"""Which documents are imported, and whose they are."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence

from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.document import Document
from aletheia.instructions.finding import read_documents
from aletheia.workspace import Workspace

_INDEX = "MEMORY.md"
_LONGEST_SOURCE = 100


def documents_to_import(
    workspace: Workspace, given: Sequence[str], start: str
) -> tuple[list[Document], list[str]]:
    """Return what `read_documents` does, and the files beside an index that it lists."""
    documents, notes = read_documents(workspace, given, start)
    listed = [path for document in documents for path in _listed_in(document, workspace.root)]
    if given and listed:
        return read_documents(workspace, [*given, *listed], start)
    return documents, notes


def _listed_in(document: Document, root: str) -> list[str]:
    folder, name = os.path.split(os.path.join(root, document.path))
    if name != _INDEX:
        return []
    targets = [link.text for passage in document.passages for link in passage.links]
    names = [target.removeprefix("./") for target in targets if target.endswith(".md")]
    paths = [os.path.join(folder, name) for name in names if name == posixpath.basename(name)]
    return [path for path in paths if os.path.isfile(path) and not os.path.islink(path)]


def is_personal(document: Document, today: WorkTreeIndex) -> bool:
    """Return whether the team does not share the file, and so must not get its memories."""
    path = document.path
    return os.path.isabs(path) or path.endswith(".local.md") or today.is_ignored(path)


def source_of(document: Document) -> str:
    """Return the file's name for a memory. It has no line, which would differ between branches."""
    path = document.path
    home = os.path.join(os.path.realpath(os.path.expanduser("~")), "")
    if path.startswith(home):
        path = f"~/{path.removeprefix(home)}"
    return path if len(path) <= _LONGEST_SOURCE else f"…{path[1 - _LONGEST_SOURCE :]}"
