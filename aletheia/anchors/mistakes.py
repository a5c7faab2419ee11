"""Slips that people make in anchors, caught while they can still be told."""

from __future__ import annotations

from difflib import get_close_matches

from aletheia.anchors import globs, matches, patterns
from aletheia.anchors.spec import Anchor
from aletheia.errors import AletheiaError
from aletheia.files.paths import base_name
from aletheia.files.tree import Tree
from aletheia.files.view import View


def refuse_misspelt_pattern(view: View, anchor: Anchor) -> None:
    pattern = anchor.pattern
    if pattern and patterns.occurs(pattern, b""):
        raise AletheiaError(
            f"pattern `{pattern}` matches even an empty file, so it proves nothing; "
            "escape | ? and * with a backslash to mean them literally"
        )
    # `absent:*.py::exit(2)` would hold for ever, though that very text is there.
    literal = patterns.escape(pattern)
    if set(pattern) & set("([+*$") and not set(pattern) & set("\\|"):
        paths = globs.files_fitting(view, anchor.path) if anchor.kind == "absent" else [anchor.path]
        holding = matches.files_matching(view, paths, literal)
        if holding and not matches.files_matching(view, holding, pattern):
            raise AletheiaError(
                f"{holding[0]} has the text `{pattern}`, but as a pattern that does not match it; "
                f"write `{literal}`"
            )


def advice_on_missing(tree: Tree, root: str, path: str) -> str:
    files = tree.files()
    for ending in ("/" + path, "/" + base_name(path)):
        if near := [file for file in files if file.endswith(ending)]:
            break
    else:
        near = get_close_matches(path, files, 3, 0.8)
    start = f"paths start at {root}"
    return f"did you mean {' or '.join(near[:3])}? ({start})" if near else start
