"""All that the manifests of one tree declare."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import cached_property

from aletheia.errors import Missing, Unreadable
from aletheia.instructions.manifests import entries
from aletheia.instructions.manifests.entries import DEPENDENCY, PACKAGE, TASK, ManifestEntry
from aletheia.instructions.manifests.tasks import TaskCall
from aletheia.repo.paths import folder_of
from aletheia.repo.tree import Tree
from aletheia.text.decoding import decode
from aletheia.text.wordlists import word_sets

_WORDS = word_sets("manifests")


class Catalogue:
    """Reads the project's own manifests on first use. Those nearest the root come first."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @cached_property
    def entries(self) -> list[ManifestEntry]:
        manifests = filter(entries.is_manifest, self._tree.files())
        paths = [path for path in manifests if not self._tree.is_vendored(path)]
        declared = []
        for path in sorted(paths, key=lambda path: path.count("/")):
            try:
                declared += entries.entries_in(path, decode(self._tree.read(path)))
            except Missing:
                continue
            except Unreadable:
                declared += entries.entries_in(path, None)
        return declared

    def of_kind(self, *kinds: str) -> list[ManifestEntry]:
        return [entry for entry in self.entries if entry.kind in kinds]

    def serving(self, task: TaskCall) -> list[ManifestEntry]:
        """Return the entries that may be what a call runs, in its own folder if it names one."""
        manifests = set(self.manifests_for(task))
        return [entry for entry in self.entries if serves(entry, task) and entry.file in manifests]

    def is_implied(self, task: TaskCall) -> bool:
        """Return whether the runner makes up the task from a file, as `hello` from hello.c."""
        if task.tool == entries.MAKE:
            names = [task.name + ending for ending in _WORDS["sources of make"]]
        elif (task.tool, task.name) == (entries.NPM, "start"):
            names = ["server.js"]
        else:
            return False
        folders = {task.folder, *map(folder_of, self.manifests_for(task))}
        paths = (posixpath.join(folder, name) for folder in folders for name in names)
        return any(map(self._tree.kind, paths))

    def manifests_for(self, task: TaskCall) -> list[str]:
        """Return the files in which the task would be declared."""
        files = dict.fromkeys(entry.file for entry in self.entries if entry.tool == task.tool)
        if task.workspace:
            packages = [each for each in self.of_kind(PACKAGE) if each.name == task.workspace]
            if folders := {folder_of(package.file) for package in packages}:
                return [file for file in files if folder_of(file) in folders]
        # Other tools also look in the folders above, or in included files.
        elif task.folder and task.runner in ("npm", "pnpm"):
            return [file for file in files if folder_of(file) == task.folder] or list(files)
        return list(files)

    def packages_called(self, name: str) -> list[ManifestEntry]:
        """Return the dependencies and own packages that prose may mean by a name."""
        return self._by_spelling.get(plain_name(name), [])

    def depends_on(self, name: str) -> bool:
        return any(entry.kind == DEPENDENCY for entry in self.packages_called(name))

    def may_be_installed(self, task: TaskCall) -> bool:
        """Return whether the name may be a program that some dependency installs."""
        if not task.may_be_program or task.name in _WORDS["usual tasks"] or ":" in task.name:
            return False
        first_word, *others = re.split(r"[-_]", task.name)
        return not others or task.name in _WORDS["programs"] or self.depends_on(first_word)

    @cached_property
    def _by_spelling(self) -> dict[str, list[ManifestEntry]]:
        packages: dict[str, list[ManifestEntry]] = {}
        for entry in self.of_kind(DEPENDENCY, PACKAGE):
            for spelling in spellings_of(entry):
                packages.setdefault(spelling, []).append(entry)
        return packages


def serves(entry: ManifestEntry, task: TaskCall) -> bool:
    """Return whether an entry is a task of that name, for that tool."""
    return entry.kind == TASK and entry.tool == task.tool and fnmatchcase(task.name, entry.name)


def plain_name(name: str) -> str:
    """Return a package's name without case or marks, so that `Next.js` is `next`."""
    return re.sub(r"[-_. ]", "", name.lower().removesuffix(".js"))


def spellings_of(package: ManifestEntry) -> set[str]:
    """Return the plain names by which prose may know a package, its full name among them."""
    name = re.sub(r"/v\d+$", "", package.name) if package.tool == entries.GO else package.name
    parts = name.removeprefix("@").split("/")
    names = {package.name, name, "/".join(parts[-2:]), *parts[-2:]}
    stems = re.findall(r"^(?:python-|go-|py)?(.+?)(?:-?(?:js|cli|go|py|rs|binary))?$", parts[-1])
    return set(map(plain_name, [*names, *stems]))
