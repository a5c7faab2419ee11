"""Which documents are imported, whose they are, and which files they are for."""

import os
import posixpath
import re
from collections.abc import Sequence

from aletheia.documents.document import Document
from aletheia.errors import AletheiaError
from aletheia.instructions import finding
from aletheia.model import EVERYWHERE, FACT, RULE
from aletheia.repo.globs import choices, plain
from aletheia.text.display import listed
from aletheia.workspace import Workspace

_NOTES = re.compile(r"(?:^|/)(?:memory-bank|\.serena/memories)/")
_README = re.compile(r"(?i)(?:^|/)readme(?:\.[\w-]+)*$")
# Skills, slash commands and subagents, which say how to do one job and nothing of the project.
_PROCEDURE = re.compile(
    r"(?:^|/)(?:\.[\w-]+/(?:skills?|commands?|agents?|prompts|workflows)/|SKILL\.md$)"
)
_INDEX = "MEMORY.md"
_LONGEST_SOURCE = 100


def documents_to_import(
    workspace: Workspace, given: Sequence[str], start: str
) -> tuple[list[Document], list[str]]:
    """Return the documents that were `given`, or else the notes that no client loads."""
    documents, notes = finding.read_documents(workspace, given, start)
    if not given:
        return _unloaded_notes(documents, notes), notes
    if indexed := [path for each in documents for path in _listed_in(each, workspace.root)]:
        documents, notes = finding.read_documents(workspace, [*given, *indexed], start)
    named = [finding.locate(workspace, name, start) for name in given]
    unasked = [each.path for each in documents if _is_unasked(each.path, named)]
    if unasked:
        notes.append(f"left out {listed(unasked, 5)}; name a README, skill or command to import it")
    return [each for each in documents if each.path not in unasked], notes


def _unloaded_notes(documents: list[Document], notes: list[str]) -> list[Document]:
    """Return the documents that no client loads, and add to `notes` what became of the rest."""
    own = [each for each in documents if finding.is_instruction_file(each.path)]
    loaded = _with_imports([each.path for each in own if not _NOTES.search(each.path)], documents)
    taken = [each for each in own if each.path not in loaded and not _README.search(each.path)]
    if loaded:
        notes.append(f"left {listed(loaded, 5)} to `aletheia audit`, as clients load them anyway")
    if not taken:
        notes.append("found no memory bank or other notes; name a file or folder to import it")
    return taken


def _is_unasked(path: str, named: list[str]) -> bool:
    if path in named:
        return False
    if _PROCEDURE.search(path):
        return not any(path.startswith(f"{at}/") and _PROCEDURE.search(f"{at}/") for at in named)
    return bool(_README.search(path))


def _with_imports(paths: list[str], documents: list[Document]) -> list[str]:
    """Return the paths, and those of the documents that they import with `@path`, at any depth."""
    by_path = {document.path: document for document in documents}
    reached = list(paths)
    for path in reached:
        for imported in by_path[path].imports:
            for folder in (posixpath.dirname(path), finding.home_of(path)):
                target = posixpath.normpath(posixpath.join(folder, imported.text))
                if target in by_path and target not in reached:
                    reached.append(target)
    return reached


def always_loaded(documents: list[Document]) -> list[str]:
    """Return the paths of the documents that a client reads for any work in their folder."""
    return _with_imports([each.path for each in documents if _is_always_loaded(each)], documents)


def _is_always_loaded(document: Document) -> bool:
    path, settings = document.path, document.front_matter
    if when := settings.get("trigger") or settings.get("inclusion"):  # Windsurf's key, and Kiro's
        return when in ("always_on", "always")
    is_on_request = any(form.search(path) for form in (_NOTES, _PROCEDURE, finding.ON_REQUEST))
    return finding.is_instruction_file(path) and not document.globs and not is_on_request


def _listed_in(document: Document, root: str) -> list[str]:
    folder, name = os.path.split(os.path.join(root, document.path))
    if name != _INDEX:
        return []
    targets = [link.text for passage in document.passages for link in passage.links]
    names = [target.removeprefix("./") for target in targets if target.endswith(".md")]
    paths = [os.path.join(folder, name) for name in names if name == posixpath.basename(name)]
    return [path for path in paths if os.path.isfile(path) and not os.path.islink(path)]


def is_personal(workspace: Workspace, document: Document) -> bool:
    """Return whether the team does not share the file, and so must not get its memories."""
    path = document.path
    return os.path.isabs(path) or path.endswith(".local.md") or finding.is_ignored(workspace, path)


def source_of(document: Document) -> str:
    """Return the file's name for a memory. It has no line, which would differ between branches."""
    path = document.path
    home = os.path.join(os.path.realpath(os.path.expanduser("~")), "")
    if path.startswith(home):
        path = f"~/{path.removeprefix(home)}"
    return path if len(path) <= _LONGEST_SOURCE else f"…{path[1 - _LONGEST_SOURCE :]}"


def scopes_of(document: Document, kind: str, is_always_loaded: bool = False) -> tuple[str, ...]:
    """Return the globs of the files for which a statement of this document is delivered."""
    home = finding.home_of(document.path)
    all_of_home = f"{home}/**" if home else EVERYWHERE
    if document.always_applies:
        return (all_of_home,)
    globs = [choice for glob in document.globs for choice in _choices(glob.text)]
    scopes = [_from_root(glob, home) or all_of_home for glob in globs if not glob.startswith("!")]
    if not scopes and ((home and kind != FACT) or (is_always_loaded and kind == RULE)):
        return (all_of_home,)
    return tuple(dict.fromkeys(scopes))


def _from_root(glob: str, home: str) -> str:
    """Return the glob as .gitignore at the root would spell it, or nothing if it fits all."""
    glob = plain(glob).removeprefix("./")
    if not glob.strip("*/."):
        return ""
    if not home or glob.startswith(f"{home}/"):
        return glob
    return f"{home}/{glob.lstrip('/')}" if "/" in glob.rstrip("/") else f"{home}/**/{glob}"


def _choices(glob: str) -> list[str]:
    """Return the glob's choices, since each may start in another folder."""
    try:
        return choices(glob)
    except AletheiaError:
        return [re.sub(r"\{.*\}", "*", glob)]
