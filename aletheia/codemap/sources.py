"""Which files the map lists: source, with the part that each plays, and those of the build."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from aletheia.code.languages import CODE_ENDINGS
from aletheia.code.notebook import is_notebook
from aletheia.repo import roles
from aletheia.repo.paths import base_name, folder_of
from aletheia.repo.tree import Tree
from aletheia.text.decoding import is_binary

CODE, TEST, MARKUP = "code", "test", "markup"
ASIDE = "aside"  # an example, a benchmark or part of the documentation

_MARKUP = """
css less sass scss styl html htm erb haml slim hbs ejs njk jinja j2 twig liquid tmpl gohtml cshtml
razor xaml heex eex sql proto thrift graphql gql prisma
"""
_MARKUP_ENDINGS = frozenset(_MARKUP.split())
_ENDINGS = CODE_ENDINGS | _MARKUP_ENDINGS
_SCRIPT_FOLDERS = frozenset(("bin", "sbin", "exe", "libexec", "script", "scripts", "tools", ""))
_MANIFESTS = """
pyproject.toml setup.py package.json deno.json go.mod go.work Cargo.toml pom.xml build.gradle.kts
build.gradle build.sbt build.mill build.sc Package.swift CMakeLists.txt meson.build configure.ac
MODULE.bazel WORKSPACE BUILD.bazel Gemfile composer.json mix.exs rebar.config pubspec.yaml build.zig
stack.yaml dune-project deps.edn project.clj Project.toml DESCRIPTION Makefile.PL SConstruct
Makefile GNUmakefile makefile Makefile.am justfile Justfile Taskfile.yml Taskfile.yaml Rakefile
magefile.go tox.ini noxfile.py requirements.txt Pipfile build.sh build.ps1 build.xml flake.nix
Dockerfile compose.yaml docker-compose.yml .goreleaser.yml .goreleaser.yaml
"""
_MANIFEST_ENDINGS = (".sln", ".slnx", ".csproj", ".fsproj", ".gemspec", ".rockspec", ".cabal")
_BUILD_SCRIPT_FOLDERS = ("scripts", "script", "ci", ".ci", "hack")
_WORKFLOW_FOLDERS = (".github/workflows", ".gitea/workflows", ".forgejo/workflows", ".buildkite")
_PIPELINES = """
.gitlab-ci.yml .circleci/config.yml Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml
.travis.yml .drone.yml .woodpecker.yml .cirrus.yml appveyor.yml .appveyor.yml
"""
_MAIN_WORKFLOWS = ("ci", "test", "build", "main", "release", "publish")
_MOST_OF_A_KIND = 5


def source_files(paths: Iterable[str]) -> list[str]:
    """Return the paths that may be source: code, markup, and scripts with no extension."""
    sources = []
    for path in paths:
        after_last_dot = path.rpartition(".")[2]
        has_ending = "/" not in after_last_dot and after_last_dot != path
        if has_ending and after_last_dot.lower() not in _ENDINGS:
            continue  # most other files end here, which keeps a large tree quick
        folder, _, name = path.lower().rpartition("/")
        if not name or name[0] == ".":
            continue
        if (name.rpartition(".")[2] if has_ending else "") in _endings_listed_in(folder):
            sources.append(path)
    return sources


def source_files_in(tree: Tree) -> list[str]:
    """Return the files of a tree that may be the project's own source."""

    def listed() -> list[str]:
        paths = source_files(tree.files() + tree.nested_files())
        return [path for path in paths if not (tree.is_vendored(path) or is_generated(path))]

    def is_generated(path: str) -> bool:
        is_plain = base_name(path).rpartition(".")[0].isalpha()  # which spares most the next test
        return not is_plain and roles.is_generated(path) and not tree.is_declared_own(path)

    return tree.derived("source files", listed)


def is_handwritten(path: str, source: bytes, *, is_declared_own: bool = False) -> bool:
    """Return whether a file's content shows it to be source that somebody wrote."""
    if is_notebook(source):  # its long lines are its outputs
        return True
    if is_binary(source) or not (ending(path) or source.startswith(b"#!")):
        return False
    return is_declared_own or not (roles.is_minified(source) or roles.has_generated_notice(source))


def _is_hidden(folder: str) -> bool:
    return "/." in "/" + folder


def ending(path: str) -> str:
    """Return a file's extension in lower case and without its dot, or "" if it has none."""
    name = base_name(path)
    return name.rpartition(".")[2].lower() if "." in name else ""


def role(path: str) -> str:
    """Return TEST, ASIDE, MARKUP or CODE, the first that fits a source file."""
    if roles.is_test(path):
        return TEST
    if roles.is_example(path):
        return ASIDE
    return MARKUP if ending(path) in _MARKUP_ENDINGS else CODE


@lru_cache(maxsize=4_096)
def _endings_listed_in(folder: str) -> frozenset[str]:
    if _is_hidden(folder):
        return frozenset()
    endings = CODE_ENDINGS if roles.is_example(folder + "/") else _ENDINGS
    return endings if _SCRIPT_FOLDERS.isdisjoint(folder.split("/")) else endings | {""}


def build_files(tree: Tree) -> list[str]:
    """Return a project's manifests, then its folders of scripts, then what its CI runs."""
    chosen: list[str] = []
    for paths in tree.derived("build files", lambda: _candidates(tree.files())):
        present = (path for path in paths if tree.kind(path.removesuffix("/")))
        chosen += islice(present, _MOST_OF_A_KIND)
    return chosen


def _candidates(paths: list[str]) -> list[list[str]]:
    paths_by_folder: dict[str, list[str]] = {}
    for path in paths:
        if path.count("/") < 3:
            paths_by_folder.setdefault(folder_of(path), []).append(path)
    top_folders = {folder.partition("/")[0] for folder in paths_by_folder}
    script_folders = [f"{folder}/" for folder in _BUILD_SCRIPT_FOLDERS if folder in top_folders]
    return [_manifests(paths_by_folder), script_folders, _ci_files(paths_by_folder)]


def _manifests(paths_by_folder: dict[str, list[str]]) -> list[str]:
    """Return the manifests at the top, or else one from each folder, the nearest first."""
    if at_top := _manifests_among(paths_by_folder.get("", [])):
        return at_top
    nested = []
    for folder, paths in paths_by_folder.items():
        if not _is_hidden(folder) and not roles.has_vendored_name(folder):
            nested += _manifests_among(paths)[:1]
    return sorted(nested, key=lambda path: path.count("/"))


def _manifests_among(paths: list[str]) -> list[str]:
    by_name = {base_name(path): path for path in paths}
    named = [by_name[name] for name in _MANIFESTS.split() if name in by_name]
    return [path for path in paths if path.endswith(_MANIFEST_ENDINGS)] + named


def _ci_files(paths_by_folder: dict[str, list[str]]) -> list[str]:
    pipelines = [
        path for path in _PIPELINES.split() if path in paths_by_folder.get(folder_of(path), ())
    ]
    workflows = []
    for folder in _WORKFLOW_FOLDERS:
        paths = paths_by_folder.get(folder, [])
        workflows += [path for path in paths if path.endswith((".yml", ".yaml"))]
    return pipelines + sorted(workflows, key=_workflow_rank)


def _workflow_rank(path: str) -> int:
    name = base_name(path).lower()
    ranks = (rank for rank, word in enumerate(_MAIN_WORKFLOWS) if name.startswith(word))
    return next(ranks, len(_MAIN_WORKFLOWS))
