"""The calls of a command line, and the script, target, recipe or entry point that each runs."""

import posixpath
import re
from fnmatch import fnmatchcase
from itertools import dropwhile
from typing import NamedTuple

from aletheia.instructions import manifests
from aletheia.instructions.manifests import JUST, MAKE, NPM, POE, PYTHON, Catalogue, ManifestEntry
from aletheia.repo.paths import folder_of
from aletheia.text.shell import has_open_quote, simple_commands
from aletheia.text.wordlists import word_sets

_BEFORE_THE_PROGRAM = re.compile(r"\w+=|(?:sudo|time|env|exec|corepack|cross-env|\$)\Z")
_PLACEHOLDER = re.compile(r"<([\w][^<>]*)>")
_LONGEST = 2000
_WORDS = word_sets("manifests")
_TOOLS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), NPM),
    **dict.fromkeys(("uv", "poetry"), PYTHON),
    "make": MAKE,
    "just": JUST,
    "poe": POE,
}
_FOLDER_OPTIONS = ("-C", "--dir", "--cwd", "--prefix", "--directory", "--project")
_WORKSPACE_OPTIONS = ("--filter", "-F", "--workspace", "--package")
# After the name, these let it be missing, or send the runner to a file that may not be read here.
_UNCLEAR = {NPM: ("--if-present",), MAKE: ("-f", "--file", "--makefile")}
_TASK_NAME = re.compile(r"[A-Za-z_][\w:-]*(?<![:_-])")


class ShellCall(NamedTuple):
    """One program with its arguments."""

    words: tuple[str, ...]
    folder: str = ""  # where a `cd` earlier on its line went
    targets: tuple[str, ...] = ()  # the files that it is redirected to

    @property
    def program(self) -> str:
        return self.words[0]


def calls_in(line: str) -> list[ShellCall]:
    """Return the calls of a line, each `cd` among them. A line that is no shell's has none."""
    # A document's `<name>` is no redirection.
    code = _PLACEHOLDER.sub("{}", re.split(r"(?:^|\s)//\s", line[:_LONGEST])[0])
    code = code.replace("\\", "/")
    if has_open_quote(code):
        return []
    calls = []
    folder = ""
    for command in simple_commands(code):
        if words := tuple(dropwhile(_BEFORE_THE_PROGRAM.match, command.words)):
            calls.append(ShellCall(words, folder, tuple(command.targets)))
            if words[0] == "cd" and len(words) > 1:
                folder = posixpath.normpath(posixpath.join(folder, words[1]))
    return calls


class TaskCall(NamedTuple):
    """What a call asks a manifest for."""

    runner: str  # the program: pnpm
    tool: str  # whose manifests it reads: NPM
    name: str
    written: str  # the call up to the name: pnpm run lint
    folder: str = ""  # that the call or its line goes to
    workspace: str = ""  # the package that it names
    may_be_program: bool = False  # the runner also starts a dependency's program by this name

    def fits(self, entry: ManifestEntry) -> bool:
        """Return whether an entry is a task of this name, for this tool."""
        is_a_task = entry.kind == manifests.TASK and entry.tool == self.tool
        return is_a_task and fnmatchcase(self.name, entry.name)

    def served_by(self, catalogue: Catalogue) -> list[ManifestEntry]:
        """Return the entries that may be what it runs, in its own folder if it names one."""
        files = set(self.files(catalogue))
        return [entry for entry in catalogue.entries if self.fits(entry) and entry.file in files]

    def is_implied(self, catalogue: Catalogue) -> bool:
        """Return whether the runner makes up the task from a file, as `hello` from hello.c."""
        if self.tool == MAKE:
            names = [self.name + ending for ending in _WORDS["sources of make"]]
        elif (self.tool, self.name) == (NPM, "start"):
            names = ["server.js"]
        else:
            return False
        folders = {self.folder, *map(folder_of, self.files(catalogue))}
        paths = (posixpath.join(folder, name) for folder in folders for name in names)
        return any(map(catalogue.tree.kind, paths))

    def files(self, catalogue: Catalogue) -> list[str]:
        """Return the files in which it would be declared."""
        files = dict.fromkeys(entry.file for entry in catalogue.entries if entry.tool == self.tool)
        if self.workspace:
            packages = catalogue.of_kind(manifests.PACKAGE)
            if folders := {folder_of(one.file) for one in packages if one.name == self.workspace}:
                return [file for file in files if folder_of(file) in folders]
        # Other tools also look in the folders above, or in included files.
        elif self.folder and self.runner in ("npm", "pnpm"):
            return [file for file in files if folder_of(file) == self.folder] or list(files)
        return list(files)

    def may_be_installed(self, catalogue: Catalogue) -> bool:
        """Return whether the name may be a program that some dependency installs."""
        if not self.may_be_program or self.name in _WORDS["usual tasks"] or ":" in self.name:
            return False
        first_word, *others = re.split(r"[-_]", self.name)
        return not others or self.name in _WORDS["programs"] or catalogue.depends_on(first_word)


def task_of(call: ShellCall) -> TaskCall | None:
    """Return the task that a call runs, or None for a built-in command or one that is unclear."""
    runner = call.program
    if runner not in _TOOLS:
        return None
    task = TaskCall(runner, _TOOLS[runner], "", "", call.folder)
    has_run = False
    words = list(call.words[1:])
    while words:
        word = words.pop(0)
        if word.startswith("-") or (runner, word) == ("yarn", "workspace"):
            with_option = _with_option(task, word, words)
            if with_option is None:
                return None
            task = with_option
        elif word in ("run", "run-script") and not has_run and task.tool in (NPM, PYTHON):
            has_run = True
        elif "=" not in word:
            if task.tool == PYTHON and has_run and word == "poe":
                return task_of(ShellCall((word, *words), task.folder))
            written = " ".join(call.words[: len(call.words) - len(words)])
            task = task._replace(name=word, written=written)
            if any(later.startswith((*_WORKSPACE_OPTIONS, "-w", "-C")) for later in words):
                task = task._replace(folder="")
            is_unclear = any(later.startswith(_UNCLEAR.get(task.tool, ())) for later in words)
            return None if is_unclear else _if_declared(task, has_run)
    return None


def tasks_of(call: ShellCall) -> list[TaskCall]:
    """Return every task that a call runs, as `make` takes several."""
    first = task_of(call)
    if first is None:
        return []
    tasks = [first]
    for index in range(len(first.written.split()), len(call.words)):
        word = call.words[index]
        if first.tool != MAKE or not ("=" in word or _TASK_NAME.fullmatch(word)):
            break
        if "=" not in word:
            tasks.append(first._replace(name=word, written=" ".join(call.words[: index + 1])))
    return tasks


def _with_option(task: TaskCall, word: str, following: list[str]) -> TaskCall | None:
    """Return the task as an option changes it, taking the option's value from `following`."""
    option, has_value, value = word.partition("=")
    if option in _WORDS["options with no value"] or re.fullmatch(r"-j\d+", option):
        return task
    if option == "-w" and task.runner == "pnpm":
        return task._replace(folder="")
    if not has_value and following:
        value = following.pop(0)
    if option in _FOLDER_OPTIONS:
        return task._replace(folder=posixpath.normpath(posixpath.join(task.folder, value)))
    if option in (*_WORKSPACE_OPTIONS, "workspace", "-w"):
        return task._replace(workspace=value, folder="")
    return task if option in ("--extra", "--group", "--python", "--env-file") else None


def _if_declared(task: TaskCall, has_run: bool) -> TaskCall | None:
    """Return the task unless it is one of its runner's own commands."""
    if task.tool == JUST:
        task = task._replace(name=task.name.partition("::")[0])
    if not _TASK_NAME.fullmatch(task.name):
        return None
    if task.tool == PYTHON:
        return task._replace(may_be_program=True) if has_run else None
    if task.tool != NPM:
        return task
    if task.name in ("env", "restart"):  # which run with no script of that name
        return None
    if has_run:
        return task._replace(may_be_program=task.runner in ("yarn", "bun"))
    if task.runner == "npm":
        return task if task.name in ("test", "start", "stop") else None
    built_in = _WORDS["built in"] | _WORDS[f"built into {task.runner}"]
    return None if task.name in built_in else task._replace(may_be_program=True)
