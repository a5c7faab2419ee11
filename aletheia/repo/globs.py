"""The one reader of globs: the rules of .gitignore, with braces for choices.

Web frameworks name folders `[slug]`, and templates `{{name}}`. So brackets and braces also stand
for themselves, and a path fits a glob if it fits any of its readings.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product, takewhile
from typing import Any

from aletheia.errors import AletheiaError
from aletheia.repo.paths import is_inside
from aletheia.repo.tree import blob_id
from aletheia.repo.view import View

_MOST_CHOICES = 256
_MOST_READINGS = 1_024
_BRACKETS = re.compile(r"((?<!\\)\[+[^\]/]*\]*)")
_SPECIAL = re.compile(r"[*?[{\\]")


def select(glob: str, paths: Iterable[str]) -> list[str]:
    """Return the paths that fit. Raises for a glob that cannot be read."""
    if glob == ".":
        return list(paths)
    search = _pattern(glob).search
    return [path for path in paths if search(path.encode("utf-8", "replace"))]


def covers(place: str, path: str) -> bool:
    """Tell whether the path is in a place that is given as a file, a folder or a glob."""
    return is_inside(path, place) or (has_wildcard(place) and bool(select(place, [path])))


def files_fitting(view: View, glob: str) -> list[str]:
    """Return the tree's regular files that fit."""
    tree = view.tree

    def listed() -> list[str]:
        top = fixed_folder(glob)
        paths = tree.files_from(top) if top else tree.files()
        digest = blob_id("\0".join(paths).encode("utf-8", "surrogatepass"))
        known_digest, fitting = view.cache.get(f"glob:{glob}") or (None, [])
        if digest != known_digest:
            view.cache.put(f"glob:{glob}", (digest, fitting := select(glob, paths)))
        return fitting

    if glob not in view.files_by_glob:
        view.files_by_glob[glob] = list(tree.versions(tree.derived(f"glob:{glob}", listed)))
    return view.files_by_glob[glob]


def plain(typed: str) -> str:
    """Return the glob with `/` between its folders, and without escapes, which it does not need."""
    for opening, closing in ("[]", "()", "{}"):
        if "\\" + closing in typed:  # no Windows folder starts so
            typed = typed.replace("\\" + opening, opening).replace("\\" + closing, closing)
    return typed.replace("\\", "/")


def has_wildcard(text: str) -> bool:
    return _SPECIAL.search(text) is not None


def fixed_folder(glob: str) -> str:
    """Return the path that all which fits the glob is, or lies in; empty if it can be anywhere."""
    if "/" not in glob.rstrip("/"):
        return ""
    return "/".join(takewhile(lambda part: not has_wildcard(part), glob.strip("/").split("/")))


def split_list(text: str) -> list[str]:
    """Cut a list of globs at its line ends, and at the commas outside braces and brackets."""
    globs = []
    for line in text.split("\n"):
        depth = 0
        for piece in line.split(","):
            if depth <= 0:
                globs.append(piece)
                depth = 0
            else:
                globs[-1] += "," + piece
            depth += sum(map(piece.count, "{[")) - sum(map(piece.count, "}]"))
    return [glob.strip() for glob in globs if glob.strip()]


def choices(glob: str) -> list[str]:
    """Return `*.ts` and `*.tsx` for `*.{ts,tsx}`. Raises if there are too many."""
    if "{" not in glob:
        return [glob]
    import bracex  # slow to load

    # A shell would take `{ts, tsx}` and `.{ts}` literally, which nobody who writes them means.
    tidy = re.sub(r"\.\{(\w+)\}", r".\1", ",".join(part.strip() for part in glob.split(",")))
    try:
        return list(dict.fromkeys(bracex.expand(tidy, keep_escapes=True, limit=_MOST_CHOICES)))
    except (bracex.ExpansionLimitException, RecursionError):
        raise _invalid(glob, f"its braces give over {_MOST_CHOICES} choices; use `*`") from None


@lru_cache(maxsize=1_024)
def _pattern(glob: str) -> Any:
    readings = list(islice(_readings(glob), _MOST_READINGS + 1))
    if len(readings) > _MOST_READINGS:
        raise _invalid(glob, "it has too many brackets and braces; use `*` for some")
    regexes = [regex for regex in map(_regex, readings) if regex]
    if not regexes:
        raise _invalid(glob, "write it as in .gitignore")
    if pattern := _compiled("|".join(regexes)):
        return pattern
    raise _invalid(glob, "it is too long; shorten it")


def _readings(glob: str) -> Iterator[str]:
    """Yield each choice, with each pair of brackets both as a class and as plain text."""
    for choice in dict.fromkeys([glob, *choices(glob)]):
        ways = [[piece] for piece in _BRACKETS.split(choice)]
        for brackets in ways[1::2]:
            brackets.append(re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", brackets[0]))
        yield from map("".join, product(*ways))


def _regex(reading: str) -> str | None:
    """Return None for a reading that makes no sense, as `[user-id]` does as a class."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # slow to load

    line = "\\" + reading if reading.startswith(("#", "!")) else reading
    try:
        regex = GitIgnoreSpecPattern.pattern_to_regex(line)[0] or ""
    except ValueError:
        return None
    regex = re.sub(r"\(\?P<\w+>", "(?:", regex)
    return regex if _compiled(regex) else None


def _compiled(regex: str) -> Any:
    import re2  # a glob of many stars would make Python's own engine backtrack for ever

    options = re2.Options()
    options.log_errors = False
    options.dot_nl = True
    try:
        return re2.compile(regex.encode(errors="replace"), options)
    except re2.error:
        return None


def _invalid(glob: str, cause: str) -> AletheiaError:
    return AletheiaError(f"`{glob}` is not a valid glob: {cause}")
