"""The tasks, dependencies and versions that a project's manifests declare."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from aletheia.errors import Missing, Unreadable
from aletheia.repo.paths import base_name
from aletheia.repo.tree import Tree
from aletheia.text.decoding import decode

TASK = "task"  # a script, target, recipe or entry point
DEPENDENCY = "dependency"
EXTRA = "extra"  # a named set of optional dependencies
PROGRAM = "program"  # a command that installing the package provides
PACKAGE = "package"  # the manifest's own name
RELEASE = "release"  # the manifest's own version
REQUIRED = "required"  # the versions of a language or tool that the project can be built with
PINNED = "pinned"  # the version of one that its developers use

NPM, MAKE, JUST, POE, PYTHON, GO, CARGO = "npm", "make", "just", "poe", "python", "go", "cargo"
TASK_NOUNS = {NPM: "script", MAKE: "target", JUST: "recipe", POE: "task", PYTHON: "entry point"}
ANY_TASK = "*"

_PINNING_FILES = {f".{tool}-version": tool for tool in ("node", "python", "go", "ruby", "bun")}
_PINNING_FILES |= {".nvmrc": "node", "rust-toolchain": "rust"}
USUAL_NAMES = {"nodejs": "node", "golang": "go", "rustc": "rust", "msrv": "rust"}
_MAKE_RULE = re.compile(r"(?m)^(?!\t)((?:\$\([^)\n]*\)|[^\n:=#])+?)&?::?(?![:=])")
_MAKE_VARIABLE = re.compile(
    r"(?m)^[ \t]*(?:export +|override +)*(\w+)[ \t]*([:?+!]*)=[ \t]*([^#\n]*)"
)
_MAKE_EXPANSION = re.compile(r"\$[({]([^)}]*)[)}]+|\$\w")
# An included file, a call that may expand to rules, a search path, or a rule for a bare suffix.
_MAKE_TAKES_ANY = re.compile(
    r"(?m)^ *(?:[-s]?include\s+(?!\S*\.env\s*$)|\$[({](?:call|if)\b|VPATH\b|vpath\b|\.[a-z]+ *:)"
    r"|^[ \t]*\$[({](?:eval|foreach)\b|^\$[({]\w+[)}] *$"
)
_GO_REQUIRED = re.compile(r"(?m)^(?:require)?[ \t]+(\S+\.\S+)[ \t]+v(\d\S*)")
# A folder in a module's place has no version, and so admits any.
_GO_REPLACED = re.compile(r"(?m)^(?:replace)?[ \t]+(\S+).*=>[ \t]*\S+(?:[ \t]+v(\d\S*))?")
_JUST_RECIPE = re.compile(r"(?m)^(?:(?:alias|mod\??) +([\w-]+)|@?([\w-]+)(?: [^\n]*?)?:(?!=))")
_JUST_TAKES_ANY = re.compile(r"""(?m)^import\b(?! +["']\w[\w/-]*\.just["'])(?!.*:)""")


class ManifestEntry(NamedTuple):
    """One thing that a manifest declares."""

    kind: str
    tool: str  # whose manifest it is: NPM stands for pnpm, yarn and bun too, PYTHON for uv, poetry
    name: str  # a task's may hold `*`, where the manifest makes up names or cannot be read
    value: str = ""  # a script's command, or a version or range as it is written
    key: str = ""  # its dotted name in the file, as in `symbol:FILE::KEY`; empty if it has none
    file: str = ""


class _Format(NamedTuple):
    read: Callable[[str], Iterable[ManifestEntry]] | None
    tools: tuple[str, ...] = ()  # whose tasks it may have


def is_manifest(path: str) -> bool:
    return _format_of(path) is not None


def entries_in(path: str, text: str | None) -> list[ManifestEntry]:
    """Return what a manifest declares. One that is malformed or has no text may have any task."""
    read, tools = _format_of(path) or _Format(None)
    with suppress(ValueError, RecursionError):
        if read and text is not None:
            return [entry._replace(file=path) for entry in read(text)]
    return [ManifestEntry(TASK, tool, ANY_TASK, file=path) for tool in tools]


def _format_of(path: str) -> _Format | None:
    name = base_name(path)
    if name in _PINNING_FILES:
        return _Format(lambda text: [_pinned(_PINNING_FILES[name], text)])
    if name.endswith(".mk") or name in ("Makefile", "makefile", "GNUmakefile"):
        return _Format(_makefile, (MAKE,))
    if name.endswith(".just") or name.lower() in ("justfile", ".justfile"):
        return _Format(_justfile, (JUST,))
    if name.endswith((".txt", ".in")) and "requirements" in path and name not in _FORMATS:
        return _Format(_requirements)
    return _FORMATS.get(name)


def _at(data: Any, key: str) -> Any:
    for part in key.split("."):
        data = data.get(part) if isinstance(data, dict) else None
    return data


def _items(data: Any, key: str) -> list[tuple[str, Any]]:
    table = _at(data, key)
    return list(table.items()) if isinstance(table, dict) else []


def _tables(kind: str, tool: str, data: Any, *keys: str) -> Iterator[ManifestEntry]:
    """Yield an entry for each member of the tables under these keys."""
    for key in keys:
        for name, value in _items(data, key):
            text = value.get("version") if isinstance(value, dict) else value
            text = text if isinstance(text, str) else ""
            yield ManifestEntry(kind, tool, name, text, f"{key}.{name}")


def _version(kind: str, tool: str, name: str, data: Any, *keys: str) -> Iterator[ManifestEntry]:
    for key in keys:
        if isinstance(value := _at(data, key), str):
            yield ManifestEntry(kind, tool, name, value, key)


def _identity(tool: str, data: Any, *prefixes: str) -> Iterator[ManifestEntry]:
    """Yield the package's own name and version, which may stand under any of these prefixes."""
    for prefix in prefixes:
        if isinstance(name := _at(data, f"{prefix}name"), str):
            yield ManifestEntry(PACKAGE, tool, name, key=f"{prefix}name")
        yield from _version(RELEASE, tool, "version", data, f"{prefix}version")


def _package_json(text: str) -> Iterator[ManifestEntry]:
    data = json.loads(text)
    yield from _identity(NPM, data, "")
    yield from _tables(TASK, NPM, data, "scripts", "bin")
    yield from _tables(PROGRAM, NPM, data, "bin")
    if isinstance(_at(data, "bin"), str):
        yield ManifestEntry(PROGRAM, NPM, base_name(str(_at(data, "name"))))
    yield from _tables(REQUIRED, NPM, data, "engines")
    yield from _tables(PINNED, NPM, data, "volta")
    keys = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
    yield from _tables(DEPENDENCY, NPM, data, *keys, "overrides", "resolutions", "pnpm.overrides")
    if isinstance(manager := _at(data, "packageManager"), str):
        name, _, version = manager.partition("+")[0].partition("@")
        yield ManifestEntry(PINNED, NPM, name, version, "packageManager")


def _pyproject(text: str) -> Iterator[ManifestEntry]:
    data = tomllib.loads(text)
    yield from _identity(PYTHON, data, "project.", "tool.poetry.")
    yield from _version(REQUIRED, PYTHON, "python", data, "project.requires-python")
    scripts = ("project.scripts", "project.gui-scripts", "tool.poetry.scripts")
    yield from _tables(TASK, PYTHON, data, *scripts)
    yield from _tables(PROGRAM, PYTHON, data, *scripts)
    yield from _tables(EXTRA, PYTHON, data, "project.optional-dependencies", "tool.poetry.extras")
    if "optional-dependencies" in str(_at(data, "project.dynamic")):
        yield ManifestEntry(EXTRA, PYTHON, ANY_TASK)
    yield from _poe_table(data, "tool.poe.")
    lists = ["project.dependencies", "build-system.requires"]
    lists += ["tool.uv.dev-dependencies", "tool.uv.override-dependencies"]
    for key in ("project.optional-dependencies", "dependency-groups", "tool.pdm.dev-dependencies"):
        lists += [f"{key}.{group}" for group, _ in _items(data, key)]
    for key in lists:
        if isinstance(lines := _at(data, key), list):
            yield from _requirements("\n".join(map(str, lines)))
    groups = [f"group.{group}.dependencies" for group, _ in _items(data, "tool.poetry.group")]
    for key in ("dependencies", "dev-dependencies", *groups):
        for entry in _tables(DEPENDENCY, PYTHON, data, f"tool.poetry.{key}"):
            yield entry._replace(kind=REQUIRED) if entry.name == "python" else entry


def _requirements(text: str) -> Iterator[ManifestEntry]:
    for line in text.split("\n"):
        with suppress(InvalidRequirement):
            requirement = Requirement(re.split(r"#| --|\\", line)[0].strip())
            yield ManifestEntry(DEPENDENCY, PYTHON, requirement.name, str(requirement.specifier))


def _cargo(text: str) -> Iterator[ManifestEntry]:
    data = tomllib.loads(text)
    yield from _identity(CARGO, data, "package.", "workspace.package.")
    floors = ("package.rust-version", "workspace.package.rust-version")
    for entry in _version(REQUIRED, CARGO, "rust", data, *floors):
        yield entry._replace(value=f">={entry.value}")
    keys = ("dependencies", "dev-dependencies", "build-dependencies", "workspace.dependencies")
    yield from _tables(DEPENDENCY, CARGO, data, *keys)
    for _, tables in _items(data, "target"):
        yield from _tables(DEPENDENCY, CARGO, tables, "dependencies")


def _go_mod(text: str) -> Iterator[ManifestEntry]:
    for module in re.findall(r"(?m)^module\s+(\S+)", text):
        yield ManifestEntry(PACKAGE, GO, module)
    for version in re.findall(r"(?m)^go\s+(\S+)", text):
        yield ManifestEntry(REQUIRED, GO, "go", f">={version}")
    for version in re.findall(r"(?m)^toolchain\s+go(\S+)", text):
        yield ManifestEntry(PINNED, GO, "go", version)
    for module, version in _GO_REQUIRED.findall(text) + _GO_REPLACED.findall(text):
        yield ManifestEntry(DEPENDENCY, GO, module, version)


def _tool_versions(text: str) -> Iterator[ManifestEntry]:
    for name, versions in re.findall(r"(?m)^([\w-]+)[ \t]+([^#\n]+)", text):
        yield _pinned(USUAL_NAMES.get(name, name), versions)


def _pinned(name: str, versions: str) -> ManifestEntry:
    return ManifestEntry(PINNED, "", name, " || ".join(versions.split()))


def _makefile(text: str) -> Iterator[ManifestEntry]:
    text = text.replace("\\\n", " ")
    variables: dict[str, str] = {}
    for name, operator, value in _MAKE_VARIABLE.findall(text):
        is_known = name not in variables and operator not in ("+", "!")
        variables[name] = value.strip() if is_known else ANY_TASK
    for targets in _MAKE_RULE.findall(text):
        expanded = _MAKE_EXPANSION.sub(lambda use: variables.get(use[1], ANY_TASK), targets)
        for target in _MAKE_EXPANSION.sub(ANY_TASK, expanded).replace("%", "*").split():
            if target == ".DEFAULT":
                yield ManifestEntry(TASK, MAKE, ANY_TASK)
            elif not target.startswith("."):
                key = target if target in targets.split() else ""
                yield ManifestEntry(TASK, MAKE, target, key=key)
    if _MAKE_TAKES_ANY.search(text):
        yield ManifestEntry(TASK, MAKE, ANY_TASK)


def _justfile(text: str) -> Iterator[ManifestEntry]:
    for alias, recipe in _JUST_RECIPE.findall(text.replace("\\\n", " ")):
        yield ManifestEntry(TASK, JUST, alias or recipe, key=recipe)
    if _JUST_TAKES_ANY.search(text):
        yield ManifestEntry(TASK, JUST, ANY_TASK)


def _poe_tasks(text: str) -> Iterator[ManifestEntry]:
    for prefix in ("tool.poe.", ""):
        yield from _poe_table(tomllib.loads(text), prefix)


def _poe_table(data: Any, prefix: str) -> Iterator[ManifestEntry]:
    yield from _tables(TASK, POE, data, f"{prefix}tasks")
    if any(_at(data, prefix + key) for key in ("include", "include_script", "groups")):
        yield ManifestEntry(TASK, POE, ANY_TASK)


def _rust_toolchain(text: str) -> Iterator[ManifestEntry]:
    return _version(PINNED, CARGO, "rust", tomllib.loads(text), "toolchain.channel")


def _setup_script(text: str) -> Iterator[ManifestEntry]:
    for name in re.findall(r"([\w.-]+) *= *[\w.]+:\w+", text):
        yield ManifestEntry(TASK, PYTHON, name)


def _mise(text: str) -> Iterator[ManifestEntry]:
    return _tables(PINNED, "", tomllib.loads(text), "tools")


_FORMATS = {
    "package.json": _Format(_package_json, (NPM,)),
    "pyproject.toml": _Format(_pyproject, (PYTHON, POE)),
    "poe_tasks.toml": _Format(_poe_tasks, (POE,)),
    "Cargo.toml": _Format(_cargo),
    "go.mod": _Format(_go_mod),
    ".tool-versions": _Format(_tool_versions),
    "rust-toolchain.toml": _Format(_rust_toolchain),
    **dict.fromkeys(("setup.py", "setup.cfg"), _Format(_setup_script)),
    **dict.fromkeys(("mise.toml", ".mise.toml"), _Format(_mise)),
    # These have tasks, or make a file that has, in a form that is not read here.
    **dict.fromkeys(("CMakeLists.txt", "Makefile.am", "Makefile.in"), _Format(None, (MAKE,))),
    **dict.fromkeys(("poe_tasks.yaml", "poe_tasks.json"), _Format(None, (POE,))),
    **dict.fromkeys(("package.yaml", "package.json5"), _Format(None, (NPM,))),
}


class Catalogue:
    """Reads the project's own manifests on first use. Those nearest the root come first."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def entries(self) -> list[ManifestEntry]:
        manifests = filter(is_manifest, self.tree.files())
        paths = [path for path in manifests if not self.tree.is_vendored(path)]
        declared = []
        for path in sorted(paths, key=lambda path: path.count("/")):
            try:
                declared += entries_in(path, decode(self.tree.read(path)))
            except Missing:
                continue
            except Unreadable:
                declared += entries_in(path, None)
        return declared

    def of_kind(self, *kinds: str) -> list[ManifestEntry]:
        return [entry for entry in self.entries if entry.kind in kinds]

    def packages_called(self, name: str) -> list[ManifestEntry]:
        """Return the dependencies and own packages that prose may mean by a name."""
        return self._by_spelling.get(plain_name(name), [])

    def depends_on(self, name: str) -> bool:
        return any(entry.kind == DEPENDENCY for entry in self.packages_called(name))

    @cached_property
    def _by_spelling(self) -> dict[str, list[ManifestEntry]]:
        packages: dict[str, list[ManifestEntry]] = {}
        for entry in self.of_kind(DEPENDENCY, PACKAGE):
            for spelling in _spellings_of(entry):
                packages.setdefault(spelling, []).append(entry)
        return packages


def plain_name(name: str) -> str:
    """Return a package's name without case or marks, so that `Next.js` is `next`."""
    return re.sub(r"[-_. ]", "", name.lower().removesuffix(".js"))


def _spellings_of(package: ManifestEntry) -> set[str]:
    """Return the plain names by which prose may know a package, its full name among them."""
    name = re.sub(r"/v\d+$", "", package.name) if package.tool == GO else package.name
    parts = name.removeprefix("@").split("/")
    names = {package.name, name, "/".join(parts[-2:]), *parts[-2:]}
    stems = re.findall(r"^(?:python-|go-|py)?(.+?)(?:-?(?:js|cli|go|py|rs|binary))?$", parts[-1])
    return set(map(plain_name, [*names, *stems]))
