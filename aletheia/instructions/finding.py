"""Finding and opening instruction files, and the files that they import."""

import os
import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import product

from aletheia.code.languages import has_code_ending
from aletheia.documents.markdown import Document, parse
from aletheia.errors import AletheiaError, Missing, Unreadable
from aletheia.model import Memory
from aletheia.repo.git.worktree import WorkTree
from aletheia.repo.paths import folders_above, normalise
from aletheia.repo.roles import has_vendored_name
from aletheia.repo.tree import FILE, MIB
from aletheia.text.decoding import decode, is_binary
from aletheia.workspace import Workspace

_INSTRUCTION_FILE = re.compile(
    r"""(?:^|/)(?:
        (?:CLAUDE|AGENTS?|GEMINI|QWEN|CRUSH|WARP)(?:\.local|\.override)?\.md
      | \.(?:cursor|windsurf|cline|roo)rules | \.rules | \.goosehints
      | \.github/copilot-instructions\.md
      | \.junie/guidelines\.md
      | (?: \.(?:cursor|windsurf|roo|continue|amazonq|augment|trae)/rules | \.clinerules
          | \.claude/(?:rules|commands|agents|skills) | \.agents/skills | \.kiro/steering
          | \.github/instructions | \.serena/memories | memory-bank )/.+\.mdc?
    )$""",
    re.VERBOSE,
)
# People often have git ignore these, and agents read them all the same.
_OFTEN_IGNORED = (
    *("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", "AGENTS.override.md"),
    *("GEMINI.md", ".cursorrules"),
)
_OFTEN_IGNORED_FOLDERS = (".serena/memories", "memory-bank", ".cursor/rules", ".claude/rules")
# Of names with a bar between them, a client loads only the first that a folder has.
_LOADED_BY = {
    "claude": "CLAUDE.md CLAUDE.local.md .claude/CLAUDE.md .claude/rules/",
    "codex": "AGENTS.override.md|AGENTS.md",
    "copilot": "AGENTS.md CLAUDE.md .claude/CLAUDE.md GEMINI.md .github/copilot-instructions.md "
    ".github/instructions/",
    "cursor": "AGENTS.md CLAUDE.md .cursorrules .cursor/rules/",
    "gemini": "GEMINI.md AGENTS.md",  # the second by the setting that `init` adds
    "opencode": "AGENTS.md|CLAUDE.md",
}
_FOLLOW_IMPORTS = ("claude", "copilot", "gemini")
# Clients load these only if their settings say so.
ON_REQUEST = re.compile(r"\.mdc$|(?:^|/)(?:\.github/instructions|\.cursor/rules)/")
_MARKDOWN = (".md", ".mdc", ".markdown")
_FROM_HIDDEN_FOLDER_ON = re.compile(r"(?:^|/)(?:\.[a-z].*|memory-bank(?:/.*)?)$")
_DEEPEST_IMPORT = 20


def is_instruction_file(path: str) -> bool:
    """Return whether some coding agent reads a file at this path as its instructions."""
    return bool(_INSTRUCTION_FILE.search(path))


def is_foreign(path: str) -> bool:
    """Return whether its folders are named as a dependency's or a build's, hidden ones too."""
    folders = path.split("/")[:-1]
    return has_vendored_name("/".join(folder.lstrip(".") for folder in folders))


def is_ignored(workspace: Workspace, path: str) -> bool:
    """Return whether git's ignore rules fit the path, which need not exist."""
    try:
        return bool(workspace.git.ignored([path], tracked_too=True))
    except AletheiaError:
        return False


def home_of(path: str) -> str:
    """Return the folder that a document speaks of: `web` for web/.cursor/rules/style.mdc."""
    return "" if os.path.isabs(path) else _FROM_HIDDEN_FOLDER_ON.sub("", posixpath.dirname(path))


def places_from(folders: Sequence[str], path: str, root: str | None = None) -> list[str]:
    """Return the path from each folder, but for those that leave the project."""
    places = []
    for folder in folders:
        with suppress(AletheiaError):
            places.append(normalise(posixpath.join(folder, path.lstrip("/")), root))
    return places


def read_documents(
    workspace: Workspace, given: Sequence[str] = (), start: str | None = None
) -> tuple[list[Document], list[str]]:
    """Return the documents, each once, and a note for each that was skipped or imports itself.

    They are the files and folders `given`, named from `start`, or else all that agents read here,
    and any other that has judged statements.
    """
    reader = _Reader(workspace)
    if given:
        named = [os.path.join(workspace.root, locate(workspace, name, start)) for name in given]
        paths = [path for location in named for path in _files_at(os.path.normpath(location))]
    else:
        judged = {memory.statement_of for memory in judgements(workspace).values()}
        paths = [*_usual_files(workspace), *sorted(judged)]
    for path in paths:
        reader.read(_from_root(path, workspace.root))
    return list(reader.documents.values()), list(dict.fromkeys(reader.notes))


def judgements(workspace: Workspace) -> dict[str, Memory]:
    """Return the memories of judged statements by id. A shared one goes before a local one."""
    memories = sorted(workspace.store.active(), key=lambda memory: not memory.local)
    return {memory.id: memory for memory in memories if memory.statement_of}


def documents_where(workspace: Workspace, fits: Callable[[str], bool]) -> list[Document]:
    """Return the project's documents whose paths fit, even those that git ignores."""
    on_disk = [_from_root(path, workspace.root) for path in _files_at(workspace.root)]
    listed = [path for path in workspace.tree.files() if not has_code_ending(path)]
    reader = _Reader(workspace)
    for path in filter(fits, dict.fromkeys([*on_disk, *listed])):
        reader.read(path)
    return [document for document in reader.documents.values() if fits(document.path)]


class LoadedFiles:
    """Tells which documents one client puts into its model's context by itself."""

    def __init__(self, workspace: Workspace, client: str) -> None:
        self._names = _LOADED_BY[client].split()
        self._reader = _Reader(workspace, _DEEPEST_IMPORT if client in _FOLLOW_IMPORTS else 0)

    def __contains__(self, file: object) -> bool:
        path = str(file)
        for folder, name in product(("", *folders_above(path)), self._names):
            if not name.endswith("/"):
                # Each is read for its imports, and for where a symlink leads.
                for choice in name.split("|"):
                    if self._reader.read(posixpath.join(folder, choice)):
                        break
            elif path.startswith(posixpath.join(folder, name)):
                rule = self._reader.read(path)
                is_on_request = ON_REQUEST.search(path)
                return bool(rule and (rule.globs or rule.always_applies or not is_on_request))
        return path in self._reader.documents


class _Reader:
    def __init__(self, workspace: Workspace, deepest_import: int = _DEEPEST_IMPORT) -> None:
        self._deepest_import = deepest_import
        self.documents: dict[str, Document] = {}
        self.notes: list[str] = []
        self._workspace = workspace

    def read(self, path: str, importers: tuple[str, ...] = ()) -> Document | None:
        """Add and return the document at `path`, if there is one. Add those that it imports too."""
        try:
            real = path if os.path.isabs(path) else self._workspace.tree.resolve(path)
            if real in importers:
                between = importers[importers.index(real) + 1 :]
                through = f" through {', '.join(between)}" if between else ""
                self.notes.append(f"{real} imports itself{through}; it was read once")
            is_file = os.path.isabs(real) or self._workspace.tree.kind(real) == FILE
            if real in self.documents or not is_file:
                return self.documents.get(real)
            document = self.documents[real] = parse(real, self._text(real))
        except Missing:
            return None
        except Unreadable as error:
            self.notes.append(f"skipped, as {error}")
            return None
        if len(importers) < self._deepest_import:
            for imported in document.imports:
                if target := self._imported_file(real, imported):
                    self.read(target, (*importers, real))
        return document

    def _text(self, path: str) -> str:
        if os.path.isabs(path):
            folder, name = os.path.split(path)
            content = WorkTree(folder, self._workspace.cache).read(name)
        else:
            content = self._workspace.tree.read(path)
        if len(content) > MIB:
            raise Unreadable(f"{path} is over 1 MiB, too large for instructions; split it")
        if is_binary(content):
            raise Unreadable(f"{path} is not text, or is UTF-16 with no BOM; save it as UTF-8")
        return decode(content)

    def _imported_file(self, importer: str, written: str) -> str | None:
        """Return the project's document that an import names. Code and data are no documents."""
        is_prose = written.endswith((*_MARKDOWN, ".txt")) or is_instruction_file(written)
        if not is_prose or written.startswith(("~", "/")):
            return None
        root = self._workspace.root
        places = places_from([posixpath.dirname(importer), home_of(importer)], written, root)
        return next((path for path in places if os.path.lexists(os.path.join(root, path))), None)


def _usual_files(workspace: Workspace) -> list[str]:
    paths = []
    for path in filter(is_instruction_file, workspace.tree.files()):
        is_hidden_dependency = is_foreign(path) and not has_vendored_name(path)  # as in .venv
        if not is_hidden_dependency and not workspace.tree.is_vendored(path):
            paths.append(path)
    paths += _OFTEN_IGNORED
    for folder in _OFTEN_IGNORED_FOLDERS:
        location = os.path.join(workspace.root, folder)
        if os.path.isdir(location) and not os.path.islink(location):
            paths += _files_at(location)
    return paths


def _files_at(location: str) -> list[str]:
    """Return the file itself, or the Markdown files in a folder and below it."""
    if not os.path.isdir(location):
        return [location]
    files = []
    for folder, subfolders, names in os.walk(location):
        own = [name for name in subfolders if name not in (".git", ".aletheia")]
        subfolders[:] = [name for name in own if not is_foreign(f"{name}/")]
        wanted = [name for name in names if name.endswith(_MARKDOWN) or is_instruction_file(name)]
        files += [os.path.join(folder, name) for name in wanted]
    return sorted(files)


def locate(workspace: Workspace, name: str, start: str | None) -> str:
    """Return the path that a user means by `name`: from the root, or absolute if outside it."""
    for folder in (start or workspace.root, ".", workspace.root):
        real = os.path.realpath(os.path.join(folder, name))
        if os.path.exists(real):
            return _from_root(real, workspace.root)
    raise AletheiaError(f"{name} does not exist; name an instruction file, or none for all")


def _from_root(path: str, root: str) -> str:
    """Return a path from the project's root, unless it lies outside."""
    try:
        return normalise(path, root) if os.path.isabs(path) else path
    except AletheiaError:
        return path
