"""Which of the project's files an import means, by each language's own rules.

Each function here takes the importing file, the module as it is written and the names that follow
it. It yields the files of each module that this may be, with the names to look for in them.
"""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from aletheia.code.languages import code_files, language_of
from aletheia.code.sources import Sources
from aletheia.repo.paths import base_name, folder_of, folders_above

Candidates = Iterator[tuple[Iterable[str], list[str]]]

_SCRIPT_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_JSON_EXTRAS = re.compile(r'(?s)("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/')
_MOST_EXTENDED = 5
# What stands on a line before a name that it may declare.
_GO_DECLARES = r"^(?:func (?:\(.*?\) )?|(?:type |var |const |\t)(?=\w+(?:[ ,\[]|$))(?:\w+, )*)"
_DECLARES = (
    r"\b(?:class|interface|enum|struct|record|object|typealias|fun|val|var) (?:[^\n(=:]*[ .])?"
)


def candidates(sources: Sources, path: str, module: str, names: list[str]) -> Candidates:
    language = language_of(path)
    if language and language.family in _BY_FAMILY:
        yield from _BY_FAMILY[language.family](sources, path, module, names)


def package_files(sources: Sources, path: str, packages: list[str], name: str) -> Iterator[str]:
    """Yield the files that may declare a name for `path` with no import, nearest package first."""
    language = language_of(path)
    if language and language.family == "go":
        siblings = _go_files(sources, folder_of(path), with_tests=path.endswith("_test.go"))
        yield from (each for each in siblings if sources.has(each, name, _GO_DECLARES))
    elif language and language.family in ("java", "kotlin", "csharp"):
        visible = packages or [""]
        if language.family == "csharp":  # which also sees the namespaces around its own
            visible = [*(outer for each in packages for outer, _ in _splits(each.split("."))), ""]
        for package in dict.fromkeys(visible):
            yield from _in_package(sources, path, package, name)


def files_sharing_types(
    sources: Sources, path: str, packages: list[str], member: str
) -> Iterator[str]:
    """Yield the other files that may add this member to a type that `path` declares."""
    if path.endswith(".go"):
        yield from package_files(sources, path, packages, member.rpartition(".")[2])
    elif path.endswith(".cs") and "partial " in sources.text(path):
        yield from package_files(sources, path, packages, member.partition(".")[0])


def files_importing_for(sources: Sources, path: str) -> Iterator[str]:
    """Yield the files whose wildcard imports hold in this one: itself, and C#'s global ones."""
    yield path
    if path.endswith(".cs"):
        for each in (*sources.named("GlobalUsings.cs"), *sources.named("Usings.cs")):
            if folder_of(each) in _upward(path):
                yield each


def passes_on_imports(path: str) -> bool:
    """Tell whether what a file imports can be imported from it in turn."""
    return not path.endswith((".go", ".java", ".kt", ".cs"))


def _splits(parts: list[str]) -> list[tuple[str, list[str]]]:
    """Return each way to read a dotted name as a module and the rest, the longest module first."""
    return [(".".join(parts[:count]), parts[count:]) for count in range(len(parts), 0, -1)]


def _upward(path: str) -> list[str]:
    """Return the folders around a file, innermost first. The root is the empty one."""
    return [*reversed(folders_above(path)), ""]


def _joined(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts)).removeprefix("/")


def _first(sources: Sources, paths: list[str]) -> list[str]:
    return next(([path] for path in paths if sources.exists(path)), [])


def _python(sources: Sources, path: str, module: str, names: list[str]) -> Candidates:
    dots = len(module) - len(module.lstrip("."))
    parts = [*filter(None, module.split(".")), *names]
    around = _upward(path)
    splits = _splits(parts)
    if dots:
        roots = around[dots - 1 : dots]
        splits.append(("", parts))
    else:
        roots = [each for each in around if not sources.exists(_joined(each, "__init__.py"))]
        roots += ["", *(_joined(each, "src") for each in roots)]
        if not any(sources.exists(_joined(root, parts[0], "__init__.py")) for root in roots):
            roots += _other_python_roots(sources, parts[0])
    for dotted, rest in splits:
        stems = [_joined(root, *dotted.split(".")) for root in roots]
        paths = [each for stem in stems for each in (_joined(stem, "__init__.py"), f"{stem}.py")]
        if files := _first(sources, paths):
            yield files, rest


def _other_python_roots(sources: Sources, package: str) -> Iterator[str]:
    """Yield where another distribution of the same repository keeps this package."""
    packages = map(folder_of, sources.named("__init__.py"))
    for root in [folder_of(each) for each in packages if base_name(each) == package]:
        if sources.exists(_joined(root.removesuffix("src"), "pyproject.toml")):
            yield root


def _javascript(sources: Sources, path: str, module: str, names: list[str]) -> Candidates:
    if module.startswith("."):
        stems = [_joined(folder_of(path), module)]
    else:
        stems = _aliased(sources, path, module)
    for stem in stems:
        bare = re.sub(r"\.[cm]?jsx?$", "", stem)  # TypeScript imports `a.ts` as `a.js`
        starts = (bare, _joined(stem, "index"))
        paths = [stem, *(start + ending for start in starts for ending in _SCRIPT_ENDINGS)]
        if files := _first(sources, code_files(paths)):
            yield files, names
            return


def _aliased(sources: Sources, path: str, module: str) -> list[str]:
    """Return what the nearest tsconfig's `paths` and `baseUrl` make of a module."""
    names = ("tsconfig.json", "jsconfig.json")
    configs = _first(sources, [_joined(each, name) for each in _upward(path) for name in names])
    base, home = None, ""
    aliases: dict[str, Any] = {}
    for config in configs:  # which grows by those that it extends or refers to
        settings, folder = _json(sources.text(config)), folder_of(config)
        options = _object(settings.get("compilerOptions"))
        if base is None and isinstance(options.get("baseUrl"), str):
            base = _joined(folder, options["baseUrl"])
        if not aliases:
            aliases, home = _object(options.get("paths")), folder
        referred = [_object(each).get("path") for each in _list(settings.get("references"))]
        for other in [*_list(settings.get("extends")), *referred]:
            if isinstance(other, str) and len(configs) <= _MOST_EXTENDED:
                configs += _first(sources, [_joined(folder, other + end) for end in ("", ".json")])
    stems = []
    for alias in sorted(aliases, key=lambda each: -len(each.partition("*")[0])):
        if match := re.fullmatch(re.escape(alias).replace(r"\*", "(.*)", 1), module):
            starred = "".join(match.groups())
            targets = [str(each).replace("*", starred) for each in _list(aliases[alias])]
            stems += [_joined(base or home, target) for target in targets]
    return [*stems, _joined(base, module)] if base else stems


def _json(text: str) -> dict[str, Any]:
    """Read JSON that may have comments and last commas."""
    plain = _JSON_EXTRAS.sub(lambda match: match[1] or "", text)
    try:
        return _object(json.loads(re.sub(r",(?=\s*[\]}])", "", plain)))
    except (ValueError, RecursionError):
        return {}


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _go(sources: Sources, path: str, module: str, names: list[str]) -> Candidates:
    for manifest in sorted(sources.named("go.mod"), key=len, reverse=True):
        declared = re.search(r'(?m)^module\s+"?([^\s"]+)', sources.text(manifest))
        if declared and f"{module}/".startswith(f"{declared[1]}/"):
            folder = _joined(folder_of(manifest), "." + module.removeprefix(declared[1]))
            if files := _go_files(sources, folder, with_tests=False):
                name = "".join(names[:1])
                yield filter(partial(sources.has, name=name, before=_GO_DECLARES), files), names


def _go_files(sources: Sources, folder: str, *, with_tests: bool) -> list[str]:
    files = [each for each in sources.in_folder(folder) if each.endswith(".go")]
    return [each for each in files if with_tests or not each.endswith("_test.go")]


def _rust(sources: Sources, path: str, module: str, names: list[str]) -> Candidates:
    parts = [*filter(None, module.split(".")), *names]
    is_folder_root = base_name(path) in ("mod.rs", "lib.rs", "main.rs")
    own = folder_of(path) if is_folder_root else path.removesuffix(".rs")
    if parts[0] == "crate":
        tops = [_joined(each, name) for each in _upward(path) for name in ("lib.rs", "main.rs")]
        starts = [(folder_of(top), parts[1:]) for top in _first(sources, tops)]
    elif parts[0] in ("self", "super"):
        parts = parts[parts[0] == "self" :]
        while parts[:1] == ["super"]:
            own, parts = folder_of(own), parts[1:]
        starts = [(own, parts)]
    elif child := _first(sources, [_joined(own, parts[0] + end) for end in (".rs", "/mod.rs")]):
        starts = [(child[0].removesuffix(".rs").removesuffix("/mod"), parts[1:])]
    else:
        starts = [(folder, parts[1:]) for folder in _crates_named(sources, parts[0])]
    for folder, inside in starts:
        for dotted, rest in [*_splits(inside), ("", inside)]:
            stem = _joined(folder, *dotted.split("."))
            roots = [_joined(stem, name) for name in ("mod.rs", "lib.rs", "main.rs")]
            if files := [each for each in (f"{stem}.rs", *roots) if sources.exists(each)]:
                yield files, rest


def _crates_named(sources: Sources, name: str) -> list[str]:
    spelled = re.escape(name).replace("_", "[-_]")
    naming = re.compile(rf'(?m)^\[(?:package|lib)\][^\[]*?^name\s*=\s*"{spelled}"')
    manifests = [each for each in sources.named("Cargo.toml") if naming.search(sources.text(each))]
    return [_joined(folder_of(manifest), "src") for manifest in manifests]


def _packaged(sources: Sources, path: str, module: str, names: list[str]) -> Candidates:
    for package, rest in _splits([*filter(None, module.split(".")), *names]):
        if rest and (files := list(_in_package(sources, path, package, rest[0]))):
            yield files, rest


def _in_package(sources: Sources, path: str, package: str, name: str) -> Iterator[str]:
    """Yield the files of a package that have a name, or only the one that is named after it."""
    heading = re.compile(r"(?m)^\s*(?:package|namespace)\s+([\w.]+)")
    families = ("csharp",) if path.endswith((".cs", ".csx")) else ("java", "kotlin")

    def in_it(paths: list[str]) -> list[str]:
        return [each for each in paths if package in (heading.findall(sources.text(each)) or [""])]

    endings = (".cs",) if "csharp" in families else (".java", ".kt")
    own = in_it([each for ending in endings for each in sources.named(name + ending)])
    if own and not any("partial " in sources.text(each) for each in own):
        yield from _nearest_first(own, path)
    elif path.endswith(".java"):  # where only a class that is not public can stand elsewhere
        beside = [each for each in sources.in_folder(folder_of(path)) if each.endswith(endings)]
        yield from in_it([each for each in beside if sources.has(each, name, _DECLARES)])
    else:
        others = [each for family in families for each in sources.mentioning(name, family)]
        declaring = [each for each in others if sources.has(each, name, _DECLARES)]
        yield from _nearest_first(in_it(declaring), path)


def _nearest_first(paths: list[str], origin: str) -> list[str]:
    return sorted(paths, key=lambda path: -len(posixpath.commonprefix([path, origin])))


_BY_FAMILY: dict[str, Callable[[Sources, str, str, list[str]], Candidates]] = {
    "python": _python,
    "javascript": _javascript,
    "go": _go,
    "rust": _rust,
    **dict.fromkeys(("java", "kotlin", "csharp"), _packaged),
}


def resolves_imports(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.family in _BY_FAMILY
