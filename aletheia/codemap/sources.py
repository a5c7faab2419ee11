"""What a path alone says about a file: whether the map lists it, and what part it plays."""

from __future__ import annotations

import re
from functools import lru_cache

from aletheia.files.paths import base_name
from aletheia.symbols.languages import LANGUAGES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from aletheia.files.tree import Tree

CODE, TEST, MARKUP = "code", "test", "markup"
ASIDE = "aside"  # an example, a benchmark or part of the documentation

_WITHOUT_GRAMMAR = """
adb ads asm astro bat bats cbl cl clj cljc cljs coffee cr cu cuh d dart el elm erl ex exs f f03 f90
f95 fish fs fsi fsx gd gleam glsl groovy hlsl hrl hs hx jl lean lisp m metal ml mli mm mojo nim nix
odin pas pl pm ps1 psm1 purs pyx r raku re res rkt scm sml sol sv svelte tcl tf v vala vb vhd vim
vue wgsl y zig zsh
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
_ENDINGS = _CODE_ENDINGS | _MARKUP_ENDINGS
_SCRIPT_FOLDERS = frozenset(("bin", "sbin", "exe", "libexec", "script", "scripts", "tools", ""))

_FOREIGN_FOLDERS = """
node_modules bower_components jspm_packages vendor vendored _vendor third_party third-party
thirdparty 3rdparty site-packages venv __pycache__ carthage dist _build generated __generated__
htmlcov
"""
_FOREIGN = frozenset(_FOREIGN_FOLDERS.split())
# Elsewhere these are ordinary names of packages.
_FOREIGN_AT_TOP = re.compile(
    r"(?:build|out|_site|(?:ios/)?pods|coverage/lcov-report)(?:/|$)|(?:deps|extern|external|obj)/"
    r"|target/(?:debug|release|classes|generated|scala|site|doc)"
)
_GENERATED_NAME = re.compile(
    r"[._-](?:min\.(?:[cm]?js|css)$|pb2?(?:_grpc)?\.|generated\.|gen\.go$)"
    r"|\.(?:bundle\.js|chunk\.js|g\.cs|g\.dart|freezed\.dart|designer\.cs|gen\.ts)$"
)

# Compiled on first use: a warm map needs neither.
_TEST_FOLDER = (
    r"(?i:(?:^|[/._-])(?:(?:unit)?tests?|specs?|testdata|testsuite|e2e|fixtures|mocks)_*/)"
    r"|[a-z]Tests?/"
)
_TEST_NAME = (
    r"^(?:tests?[_.-]|conftest\.)|[._-](?:(?:unit)?tests?|spec|test-d|cy)\.|.(?:Tests?|Spec)\."
)
_ASIDE_FOLDERS = """
example examples sample samples demo demos doc docs documentation website benchmark benchmarks bench
benches playground sandbox
"""
_ASIDE = frozenset(_ASIDE_FOLDERS.split())


def listed(paths: Iterable[str]) -> list[str]:
    """The paths that may be source: code, markup, and scripts with no extension."""
    found = []
    for path in paths:
        last = path.rpartition(".")[2]
        if last.lower() in _ENDINGS or "/" in last or last == path:
            folder, _, name = path.lower().rpartition("/")
            stem, dot, ending = name.rpartition(".")
            is_source = name[:1] not in "." and (dot and ending) in _endings_listed_in(folder)
            if is_source and (stem.isalpha() or not _GENERATED_NAME.search(name)):
                found.append(path)
    return found


@lru_cache(maxsize=1)  # the hook counts them just before it asks for the map
def listed_in(tree: Tree) -> Sequence[str]:
    return listed(tree.files())


def is_own_folder(folder: str) -> bool:
    """Neither hidden, nor a dependency's, nor a build's output."""
    lowered = folder.lower()
    is_foreign = _FOREIGN_AT_TOP.match(lowered) or not _FOREIGN.isdisjoint(lowered.split("/"))
    return not is_foreign and "/." not in "/" + folder


def ending(path: str) -> str:
    name = base_name(path)
    return name.rpartition(".")[2].lower() if "." in name else ""


def is_code(path: str) -> bool:
    return ending(path) in _CODE_ENDINGS


def role(path: str) -> str:
    folder, _, name = path.rpartition("/")
    if re.search(_TEST_FOLDER, folder + "/") or re.search(_TEST_NAME, name):
        return TEST
    if _is_aside(folder.lower()):
        return ASIDE
    return MARKUP if ending(path) in _MARKUP_ENDINGS else CODE


@lru_cache(maxsize=4_096)
def _endings_listed_in(folder: str) -> frozenset[str]:
    if not is_own_folder(folder):
        return frozenset()
    endings = _CODE_ENDINGS if _is_aside(folder) else _ENDINGS
    return endings if _SCRIPT_FOLDERS.isdisjoint(folder.split("/")) else endings | {""}


def _is_aside(folder: str) -> bool:
    # Deeper down, such a name is more often part of a package's: src/main/java/com/example.
    return not _ASIDE.isdisjoint(folder.split("/")[:2])
