"""The files that say how a project is built."""

from itertools import islice

from aletheia.codemap.sources import is_hidden
from aletheia.repo.paths import base_name, folder_of
from aletheia.repo.roles import has_vendored_name
from aletheia.repo.tree import Tree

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
_SCRIPT_FOLDERS = ("scripts", "script", "ci", ".ci", "hack")
_WORKFLOW_FOLDERS = (".github/workflows", ".gitea/workflows", ".forgejo/workflows", ".buildkite")
_PIPELINES = """
.gitlab-ci.yml .circleci/config.yml Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml
.travis.yml .drone.yml .woodpecker.yml .cirrus.yml appveyor.yml .appveyor.yml
"""
_MAIN_WORKFLOWS = ("ci", "test", "build", "main", "release", "publish")
_MOST_OF_A_KIND = 5


def build_files(tree: Tree) -> list[str]:
    """Return a project's manifests, then its folders of scripts, then what its CI runs."""
    chosen: list[str] = []
    for paths in tree.derived("build files", lambda: _candidates(tree.files())):
        chosen += islice(filter(tree.kind, paths), _MOST_OF_A_KIND)
    return chosen


def _candidates(paths: list[str]) -> list[list[str]]:
    paths_by_folder: dict[str, list[str]] = {}
    for path in paths:
        if path.count("/") < 3:
            paths_by_folder.setdefault(folder_of(path), []).append(path)
    return [find(paths_by_folder) for find in (_manifests, _script_folders, _ci_files)]


def _manifests(paths_by_folder: dict[str, list[str]]) -> list[str]:
    """Return the manifests at the top, or else one from each folder, the nearest first."""
    if at_top := _manifests_among(paths_by_folder.get("", [])):
        return at_top
    nested = []
    for folder, paths in paths_by_folder.items():
        if not is_hidden(folder) and not has_vendored_name(folder):
            nested += _manifests_among(paths)[:1]
    return sorted(nested, key=lambda path: path.count("/"))


def _manifests_among(paths: list[str]) -> list[str]:
    by_name = {base_name(path): path for path in paths}
    named = [by_name[name] for name in _MANIFESTS.split() if name in by_name]
    return [path for path in paths if path.endswith(_MANIFEST_ENDINGS)] + named


def _script_folders(paths_by_folder: dict[str, list[str]]) -> list[str]:
    top_folders = {folder.partition("/")[0] for folder in paths_by_folder}
    return [f"{folder}/" for folder in _SCRIPT_FOLDERS if folder in top_folders]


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
    for rank, word in enumerate(_MAIN_WORKFLOWS):
        if name.startswith(word):
            return rank
    return len(_MAIN_WORKFLOWS)
