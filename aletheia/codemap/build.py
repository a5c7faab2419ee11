"""The files that say how a project is built."""

from __future__ import annotations

from aletheia.codemap.sources import is_own_folder
from aletheia.files.paths import base_name, folder_of
from aletheia.files.tree import Tree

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
_SCRIPT_FOLDERS = ("scripts/", "script/", "ci/", ".ci/", "hack/")
_WORKFLOW_FOLDERS = (".github/workflows", ".gitea/workflows", ".forgejo/workflows", ".buildkite")
_PIPELINES = """
.gitlab-ci.yml .circleci/config.yml Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml
.travis.yml .drone.yml .woodpecker.yml .cirrus.yml appveyor.yml .appveyor.yml
"""
_MAIN_WORKFLOWS = ("ci", "test", "build", "main", "release", "publish")
_MOST_OF_A_KIND = 5


def build_files(tree: Tree) -> list[str]:
    """Manifests, folders of scripts, then what CI runs."""
    by_folder: dict[str, list[str]] = {}
    for path in tree.files():
        if path.count("/") < 3:
            by_folder.setdefault(folder_of(path), []).append(path)
    manifests = _manifests(by_folder.get("", [])) or [
        path
        for folder, paths in by_folder.items()
        if folder and is_own_folder(folder)
        for path in _manifests(paths)[:1]
    ]
    workflows = [
        path
        for folder in _WORKFLOW_FOLDERS
        for path in by_folder.get(folder, ())
        if path.endswith((".yml", ".yaml"))
    ]
    pipelines = [it for it in _PIPELINES.split() if it in by_folder.get(folder_of(it), ())]
    scripts = [it for it in _SCRIPT_FOLDERS if any(f"{at}/".startswith(it) for at in by_folder)]

    def present(paths: list[str]) -> list[str]:
        return [path for path in paths if tree.kind(path)][:_MOST_OF_A_KIND]

    manifests.sort(key=lambda path: path.count("/"))
    return present(manifests) + present(scripts) + present(pipelines + sorted(workflows, key=_rank))


def _manifests(paths: list[str]) -> list[str]:
    by_name = {base_name(path): path for path in paths}
    named = [by_name[name] for name in _MANIFESTS.split() if name in by_name]
    return [path for path in paths if path.endswith(_MANIFEST_ENDINGS)] + named


def _rank(workflow: str) -> list[bool]:
    name = base_name(workflow).lower()
    return [not name.startswith(word) for word in _MAIN_WORKFLOWS]
