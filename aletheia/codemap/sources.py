"""What a path alone says about a file: whether the map lists it, and what part it plays."""

from __future__ import annotations

import re

from aletheia.symbols.languages import LANGUAGES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_WITHOUT_GRAMMAR = """
adb ads asm astro bat cbl cl clj cljc cljs coffee cr cu cuh cxx d dart el elm erl ex exs f f03 f90
f95 fish fs fsi fsx gd gleam glsl groovy hlsl hrl hs hx jl lean lisp m metal ml mli mm mojo nim nix
odin pas pl pm ps1 psm1 purs pyx r raku re res rkt scm sml sol sv svelte tcl tf v vala vb vhd vim
vue wgsl y zig zsh bats
"""
_MARKUP = """
css less sass scss styl html htm erb haml slim hbs ejs njk jinja j2 twig liquid tmpl gohtml cshtml
razor xaml heex eex sql proto thrift graphql gql prisma
"""
_CODE_ENDINGS = frozenset(_WITHOUT_GRAMMAR.split()) | {
    pattern[1:]
    for language in LANGUAGES
    for pattern in language.patterns.split()
    if language.is_code and pattern[0] == "."
}
_MARKUP_ENDINGS = frozenset(_MARKUP.split())
_SCRIPT_FOLDERS = frozenset(("bin", "sbin", "exe", "libexec", "script", "scripts", "tools", ""))

_FOREIGN_FOLDERS = """
node_modules bower_components jspm_packages vendor vendored _vendor third_party third-party
thirdparty 3rdparty site-packages venv __pycache__ pods carthage dist _build generated __generated__
htmlcov
"""
_FOREIGN = frozenset(_FOREIGN_FOLDERS.split())
# Inside a source tree these are ordinary names.
_FOREIGN_AT_TOP = frozenset(("deps", "target", "out", "obj", "_site"))
_GENERATED_MARKS = (
    *(".min.", "-min.js", ".bundle.", ".chunk.", ".pb.", "_pb2.", "_pb2_grpc.", "_pb.", ".g."),
    *(".gen.", "_gen.go", "generated.", ".freezed.", ".designer."),
)

_TEST_FOLDER = re.compile(
    r"(?:^|[/._-])(?:(?:unit)?tests?|specs?|testdata|testsuite|e2e|fixtures?|mocks?)_*/|[a-z]Tests?/"
)
_TEST_NAME = re.compile(
    r"^(?:tests?[_.-]|conftest\.)|[._-](?:(?:unit)?tests?|specs?|test-d|cy)\.|.(?:Tests?|Spec)\."
)
_ASIDE_FOLDERS = """
example examples sample samples demo demos doc docs documentation website benchmark benchmarks bench
benches playground sandbox
"""
_ASIDE = frozenset(_ASIDE_FOLDERS.split())


def listed(paths: Iterable[str]) -> list[str]:
    """The paths that may be source: code, markup, and scripts with no extension."""
    allowed: dict[str, bool] = {}
    found = []
    for path in paths:
        folder, _, name = path.rpartition("/")
        _, dot, ending = name.lower().rpartition(".")
        if dot:
            is_source = ending in _CODE_ENDINGS or ending in _MARKUP_ENDINGS
        else:
            is_source = not _SCRIPT_FOLDERS.isdisjoint(folder.split("/"))
        if is_source and name[0] != ".":
            if folder not in allowed:
                allowed[folder] = is_own_folder(folder)
            if allowed[folder] and not _is_generated(name):
                found.append(path)
    return found


def is_own_folder(folder: str) -> bool:
    """Neither hidden, nor a dependency's, nor a build's output."""
    parts = folder.lower().split("/")
    is_hidden = "/." in "/" + folder
    return not is_hidden and _FOREIGN.isdisjoint(parts) and parts[0] not in _FOREIGN_AT_TOP


def _is_generated(name: str) -> bool:
    lowered = name.lower()
    return lowered.count(".") + lowered.count("gen") + lowered.count("_pb") + lowered.count(
        "-min"
    ) > 1 and any(mark in lowered for mark in _GENERATED_MARKS)


def ending(path: str) -> str:
    _, dot, found = path[path.rfind("/") + 1 :].rpartition(".")
    return found.lower() if dot else ""


def is_code(path: str) -> bool:
    return ending(path) in _CODE_ENDINGS


def is_markup(path: str) -> bool:
    return ending(path) in _MARKUP_ENDINGS


def is_test(path: str) -> bool:
    return bool(_TEST_FOLDER.search(path) or _TEST_NAME.search(path[path.rfind("/") + 1 :]))


def is_aside(path: str) -> bool:
    """An example, a benchmark or part of the documentation."""
    return not _ASIDE.isdisjoint(path.lower().split("/")[:-1][:2])
