"""Which files the map lists as source, and what part each one plays."""

from collections.abc import Iterable
from functools import lru_cache

from aletheia.code.languages import CODE_ENDINGS
from aletheia.code.notebook import is_notebook
from aletheia.repo import roles
from aletheia.repo.paths import base_name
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
        return [path for path in paths if is_own(tree, path)]

    return tree.derived("source files", listed)


def is_own(tree: Tree, path: str) -> bool:
    """Return whether a file is neither a dependency's nor a program's, going by where it is."""
    if tree.is_vendored(path):
        return False
    is_plain = base_name(path).rpartition(".")[0].isalpha()  # which spares most the next test
    return is_plain or not roles.is_generated(path) or tree.is_declared_own(path)


def is_handwritten(path: str, source: bytes, *, is_declared_own: bool = False) -> bool:
    """Return whether a file's content shows it to be source that somebody wrote."""
    if is_notebook(source):  # its long lines are its outputs
        return True
    if is_binary(source):
        return False
    if not ending(path) and not source.startswith(b"#!"):
        return False
    return is_declared_own or not (roles.is_minified(source) or roles.has_generated_notice(source))


def is_hidden(folder: str) -> bool:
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
    if is_hidden(folder):
        return frozenset()
    endings = CODE_ENDINGS if roles.is_example_folder(folder) else _ENDINGS
    if _SCRIPT_FOLDERS.isdisjoint(folder.split("/")):
        return endings
    return endings | {""}
