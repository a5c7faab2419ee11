"""The languages, and which one a path is written in.

A language is a row of the table here and a module of the same name, which has either the `SYNTAX`
of a grammar or a `read(source)` that returns a `worker.ParsedFile`. The modules load tree-sitter,
so only a worker imports them. What the main process must know of a language is in its row.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Language:
    name: str  # also the name of its module
    family: str  # declarations may move between the files of one family
    is_code: bool  # configuration is not, and its keys never move
    patterns: str  # extensions with their dot, and whole file names
    comments: str = "// /*"  # what opens one
    has_overloads: bool = True  # otherwise a later declaration of a name replaces the earlier
    break_ends_switch: bool = True  # otherwise it ends the loop around the switch
    return_ends_closure: bool = True  # otherwise it ends the function around the closure
    directives: str = ""  # its conditional lines are those of the "preprocessor" or of "make"


def _code(name: str, patterns: str, **traits: Any) -> Language:
    return Language(name, name, True, patterns, **traits)


def _data(name: str, patterns: str, **traits: Any) -> Language:
    return Language(name, name, False, patterns, **traits)


_C = _code("c", ".c", directives="preprocessor")
_JAVASCRIPT = _code("javascript", ".js .jsx .mjs .cjs", has_overloads=False)
_SCRIPT: dict[str, Any] = {"comments": "#", "has_overloads": False, "break_ends_switch": False}

LANGUAGES = (
    _code("bash", ".sh .bash .bashrc .bash_profile .bash_aliases", **_SCRIPT),
    _C,
    replace(_C, name="cpp", patterns=".cc .cpp .cxx .c++ .inl .ipp .tpp .tcc .C"),
    replace(_C, name="header", patterns=".h .hh .hpp .hxx .h++"),  # of C or C++
    _code("csharp", ".cs .csx", directives="preprocessor"),
    _code("go", ".go"),
    _code("java", ".java"),
    _JAVASCRIPT,
    _code("kotlin", ".kt .kts", break_ends_switch=False, return_ends_closure=False),
    _code("lua", ".lua", comments="--", has_overloads=False),
    _code("php", ".php .phtml", comments="# // /*"),
    _code("python", ".py .pyi .pyw", **_SCRIPT),
    _code(
        "ruby",
        ".rb .rake .gemspec .ru Rakefile Gemfile Guardfile Podfile",
        return_ends_closure=False,
        **_SCRIPT,
    ),
    _code("rust", ".rs", break_ends_switch=False),
    _code("scala", ".scala .sc .sbt", break_ends_switch=False, return_ends_closure=False),
    _code("swift", ".swift", directives="preprocessor"),
    replace(_JAVASCRIPT, name="tsx", patterns=".tsx"),
    replace(_JAVASCRIPT, name="typescript", patterns=".ts .mts .cts"),
    _data("json", ".json .jsonc .babelrc .webmanifest .code-workspace"),
    _data(
        "make",
        ".mk .mak Makefile makefile GNUmakefile",
        comments="#",
        has_overloads=False,
        directives="make",
    ),
    _data("toml", ".toml Pipfile Cargo.lock poetry.lock uv.lock", comments="#"),
    _data("yaml", ".yaml .yml .clang-format .clang-tidy", comments="#"),
)

# Markup with scripts, and manifests and schemas, which have named entries and no code.
FORMATS = (
    replace(_JAVASCRIPT, name="component", patterns=".vue .svelte .astro"),
    _data("dockerfile", "Dockerfile Containerfile .dockerfile .Dockerfile", comments="#"),
    _data("dotenv", ".env.example .env.dist example.env", comments="#"),
    _data("gomod", "go.mod go.work"),
    _data("just", "justfile Justfile .justfile .just", comments="#"),
    _data("pom", "pom.xml"),
    _data("protobuf", ".proto"),
    _data("requirements", "requirements.txt", comments="#"),
    _data("sql", ".sql", comments="--"),
    _data("terraform", ".tf .tfvars .hcl", comments="#"),
)

_ALL = LANGUAGES + FORMATS
_BY_PATTERN = {pattern: language for language in _ALL for pattern in language.patterns.split()}


def language_of(path: str) -> Language | None:
    """Return the language of a `/`-separated path, by its file name or else its extension."""
    name = path[path.rfind("/") + 1 :]
    extension = name[name.rfind(".") :]
    known = (
        _BY_PATTERN.get(name) or _BY_PATTERN.get(extension) or _BY_PATTERN.get(extension.lower())
    )
    return known or _variant_of(path, name, extension)


def _variant_of(path: str, name: str, extension: str) -> Language | None:
    """Return the format of a file such as `Dockerfile.dev` or `requirements/test.txt`."""
    if extension in (".txt", ".in"):
        nearest_names = "/".join(path.split("/")[-2:])
        is_listing = "requirements" in nearest_names or name.startswith("constraints")
        return _BY_PATTERN["requirements.txt"] if is_listing else None
    if name.startswith("Dockerfile.") and extension not in (".md", ".dockerignore"):
        return _BY_PATTERN["Dockerfile"]
    if extension in (".example", ".sample", ".template") and "env" in name.split("."):
        return _BY_PATTERN[".env.example"]
    return None


def is_code(path: str) -> bool:
    """Tell whether the path is source code with a grammar, whose declarations can move."""
    language = language_of(path)
    return language is not None and language.is_code


def code_files(paths: Iterable[str], family: str | None = None) -> list[str]:
    """Return the paths that are code, of one family or of any."""
    wanted = [each for each in _ALL if each.is_code and family in (None, each.family)]
    endings = tuple(" ".join(language.patterns for language in wanted).lower().split())
    names = {language.name for language in wanted}
    # The first test is only a sieve, but many times the cheaper.
    likely = [path for path in paths if path.lower().endswith(endings)]
    return [path for path in likely if (language := language_of(path)) and language.name in names]


_WITHOUT_GRAMMAR = """
adb ads asm astro bat bats cbl cl clj cljc cljs coffee cr cu cuh d dart el elm erl ex exs f f03 f90
f95 fish fs fsi fsx gd gleam glsl groovy hlsl hrl hs hx ipynb jl lean lisp m metal ml mli mm mojo
nim nix odin pas pl pm ps1 psm1 purs pyx r raku re res rkt scm sml sol sv svelte tcl tf v vala vb
vhd vim vue wgsl y zig zsh
"""
_CODE_PATTERNS = " ".join(language.patterns for language in LANGUAGES if language.is_code).split()
_WITH_GRAMMAR = {pattern[1:] for pattern in _CODE_PATTERNS if pattern.startswith(".")}
CODE_ENDINGS = frozenset(_WITHOUT_GRAMMAR.split()) | _WITH_GRAMMAR


def has_code_ending(path: str) -> bool:
    """Return whether a file's extension is a programming language's, with a grammar or not."""
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return bool(dot) and ending.lower() in CODE_ENDINGS
