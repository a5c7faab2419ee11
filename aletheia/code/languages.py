"""Which language a path is written in. On the prompt hook's path, so it imports nothing heavy."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str  # also the name of the module that reads it
    family: str  # declarations may move between the files of one family
    is_code: bool  # configuration is not, and its keys never move
    patterns: str  # extensions with their dot, and whole file names


LANGUAGES = (
    Language("bash", "bash", True, ".sh .bash .bashrc .bash_profile .bash_aliases"),
    Language("c", "c", True, ".c"),
    Language("cpp", "c", True, ".cc .cpp .cxx .c++ .inl .ipp .tpp .tcc .C"),
    Language("header", "c", True, ".h .hh .hpp .hxx .h++"),  # of C or C++
    Language("csharp", "csharp", True, ".cs .csx"),
    Language("go", "go", True, ".go"),
    Language("java", "java", True, ".java"),
    Language("javascript", "javascript", True, ".js .jsx .mjs .cjs"),
    Language("kotlin", "kotlin", True, ".kt .kts"),
    Language("lua", "lua", True, ".lua"),
    Language("php", "php", True, ".php .phtml"),
    Language("python", "python", True, ".py .pyi .pyw"),
    Language("ruby", "ruby", True, ".rb .rake .gemspec .ru Rakefile Gemfile Guardfile Podfile"),
    Language("rust", "rust", True, ".rs"),
    Language("scala", "scala", True, ".scala .sc .sbt"),
    Language("swift", "swift", True, ".swift"),
    Language("tsx", "javascript", True, ".tsx"),
    Language("typescript", "javascript", True, ".ts .mts .cts"),
    Language("json", "json", False, ".json .jsonc .babelrc .webmanifest .code-workspace"),
    Language("make", "make", False, ".mk .mak Makefile makefile GNUmakefile"),
    Language("toml", "toml", False, ".toml Pipfile Cargo.lock poetry.lock uv.lock"),
    Language("yaml", "yaml", False, ".yaml .yml .clang-format .clang-tidy"),
)

# Their scripts are TypeScript; see parsing/components.py.
COMPONENTS = (Language("component", "javascript", True, ".vue .svelte .astro"),)

# Each is a module in parsing/formats.
FORMATS = (
    Language("dockerfile", "dockerfile", False, "Dockerfile Containerfile .dockerfile .Dockerfile"),
    Language("dotenv", "dotenv", False, ".env.example .env.dist example.env"),
    Language("gomod", "gomod", False, "go.mod go.work"),
    Language("just", "just", False, "justfile Justfile .justfile .just"),
    Language("pom", "pom", False, "pom.xml"),
    Language("protobuf", "protobuf", False, ".proto"),
    Language("requirements", "requirements", False, "requirements.txt"),
    Language("sql", "sql", False, ".sql"),
    Language("terraform", "terraform", False, ".tf .tfvars .hcl"),
)

_BY_PATTERN = {
    pattern: language
    for language in (*LANGUAGES, *COMPONENTS, *FORMATS)
    for pattern in language.patterns.split()
}
_EXAMPLE_ENDINGS = (".example", ".sample", ".template")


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
    if extension in _EXAMPLE_ENDINGS and "env" in name.split("."):
        return _BY_PATTERN[".env.example"]
    return None


def is_code(path: str) -> bool:
    """Tell whether the path is source code with a grammar, whose declarations can move."""
    language = language_of(path)
    return language is not None and language.is_code


def code_files(paths: Iterable[str], family: str | None = None) -> list[str]:
    """Return the paths that are code, of one family or of any."""
    wanted = [each for each in (*LANGUAGES, *COMPONENTS) if each.is_code]
    wanted = [each for each in wanted if family in (None, each.family)]
    endings = tuple(" ".join(language.patterns for language in wanted).lower().split())
    names = {language.name for language in wanted}
    # The first test is only a sieve, but many times the cheaper.
    likely = [path for path in paths if path.lower().endswith(endings)]
    return [path for path in likely if (language := language_of(path)) and language.name in names]


def _endings_with_a_grammar() -> set[str]:
    endings = set()
    for language in LANGUAGES:
        if language.is_code:
            patterns = language.patterns.split()
            endings |= {pattern[1:] for pattern in patterns if pattern.startswith(".")}
    return endings


_WITHOUT_GRAMMAR = """
adb ads asm astro bat bats cbl cl clj cljc cljs coffee cr cu cuh d dart el elm erl ex exs f f03 f90
f95 fish fs fsi fsx gd gleam glsl groovy hlsl hrl hs hx jl lean lisp m metal ml mli mm mojo nim nix
odin pas pl pm ps1 psm1 purs pyx r raku re res rkt scm sml sol sv svelte tcl tf v vala vb vhd vim
vue wgsl y zig zsh
"""
CODE_ENDINGS = frozenset(_WITHOUT_GRAMMAR.split()) | _endings_with_a_grammar()


def has_code_ending(path: str) -> bool:
    """Return whether a file's extension is a programming language's, with a grammar or not."""
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return bool(dot) and ending.lower() in CODE_ENDINGS
