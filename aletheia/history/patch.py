"""Reading a unified diff that is already applied, and undoing it in memory."""

import codecs
import os
import re
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchSet

from aletheia.errors import AletheiaError, Unreadable
from aletheia.history.change import Change
from aletheia.repo.git.log import FILE_MODE, TreeEntry
from aletheia.repo.git.objects import Objects
from aletheia.repo.paths import normalise
from aletheia.text.decoding import decode
from aletheia.workspace import Workspace

MAX_DIFF_BYTES = 64 << 20

_NOWHERE = "/dev/null"
_FARTHEST_DRIFT = 2_000
_REMEDY = "give the output of `git diff`"
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_GIT_HEADER = re.compile(r"(?m)^(rename from|rename to|copy to|new file|deleted file) (.*)")
# Git quotes an unusual path as C does a string, with the bytes beyond ASCII in octal.
_QUOTED_PATH = re.compile(r'"((?:[^\\]|\\[abfnrtv"\\]|\\[0-3][0-7][0-7])*)"')


class _FilePatch(NamedTuple):
    old: str | None  # None if the file was created
    new: str | None  # None if it was deleted
    hunks: list[Hunk]
    old_id: str = ""  # git's, often shortened


def of_diff(workspace: Workspace, diff: bytes) -> Change:
    """Return the change that `diff` describes, which must already be in the work tree."""
    if len(diff) > MAX_DIFF_BYTES:
        raise AletheiaError("the diff is over the limit of 64 MiB; use `verify --since REV`")
    objects = Objects(workspace.git)
    old: dict[str, TreeEntry | None] = {}
    # Backwards, since a series of patches may change one file several times.
    for patch in reversed(_parse(decode(diff))):
        source = _in_project(workspace, patch.old)
        target = _in_project(workspace, patch.new)
        text = ""
        if target:
            text = _text(workspace, objects, target, old.get(target))
            old[target] = None
        if source and (entry := _filtered_original(objects, source, patch.old_id)):
            old[source] = entry
        elif source:
            text = _undo(text, patch.hunks)
            if source == target and not patch.hunks:
                text += "\0"  # a binary file or a mode changed, and the diff does not show how
            old[source] = objects.entry_for(text.encode())
    return Change(workspace.view, objects, old)


def _filtered_original(objects: Objects, path: str, old_id: str) -> TreeEntry | None:
    """Return the old file from git if it has a filter, as the hunks are then of its stored form."""
    if not old_id or not objects.git.in_repository or not objects.filters.attributes(path):
        return None
    full_id = objects.git.text("rev-parse", "-q", "--verify", old_id + "^{blob}", ok=(0, 1, 128))
    return TreeEntry(FILE_MODE, full_id) if full_id else None


def _text(workspace: Workspace, objects: Objects, path: str, undone: TreeEntry | None) -> str:
    """Return the file's text, with the later patches of the series `undone` if there were any."""
    try:
        return decode(objects.read_file(path, undone.id) if undone else workspace.tree.read(path))
    except Unreadable:
        return ""


def _in_project(workspace: Workspace, path: str | None) -> str | None:
    """Return the path from the project's root, or None if it is outside.

    Git writes paths from the top of the repository, unless told to be `--relative`.
    """
    if path is None:
        return None
    try:
        path = normalise(path, workspace.root)
    except AletheiaError:
        return None
    if path.startswith(workspace.git.prefix):
        return path.removeprefix(workspace.git.prefix)
    first_part = path.partition("/")[0]
    return path if workspace.tree.kind(first_part) else None


def _undo(text: str, hunks: list[Hunk]) -> str:
    lines = text.split("\n")
    for hunk in reversed(hunks):
        now = [line.value.removesuffix("\n") for line in hunk.target_lines()]
        then = [line.value.removesuffix("\n") for line in hunk.source_lines()]
        # An empty range is named by the line before it.
        stated = hunk.target_start - 1 if now else hunk.target_start
        start = _nearest_match(lines, now, stated)
        lines[start : start + len(now)] = then
    return "\n".join(lines)


def _nearest_match(lines: list[str], wanted: list[str], stated: int) -> int:
    """Return where `wanted` starts in `lines`: in a test merge, other changes may shift a hunk."""
    for drift in range(_FARTHEST_DRIFT):
        for start in (stated + drift, stated - drift):
            if start >= 0 and lines[start : start + len(wanted)] == wanted:
                return start
    return stated


def _parse(diff: str) -> list[_FilePatch]:
    plain_diff, *git_sections = re.split(r"(?m)^diff --git ", _COLOUR.sub("", diff))
    if git_sections:
        return list(map(_parse_git_section, git_sections))
    files = _patch_set(plain_diff)
    if plain_diff.strip() and not any(files):
        raise AletheiaError(f"the input is not a unified diff: it has no hunk; {_REMEDY}")
    return [_FilePatch(*_unprefixed(it.source_file, it.target_file), list(it)) for it in files]


def _parse_git_section(section: str) -> _FilePatch:
    header, marker, body = section.partition("\n@@")
    header_fields = dict(_GIT_HEADER.findall(header))
    old, new = _paths_in_header(header, header_fields)
    hunks = list(_patch_set(f"--- a\n+++ b{marker}{body}")[0]) if marker else []
    if "\n+++ " in header and not hunks:
        raise AletheiaError(f"the diff is malformed: {new or old} has no valid hunk; {_REMEDY}")
    if "new file" in header_fields:
        old = None
    if "deleted file" in header_fields:
        new = None
    ids = re.search(r"(?m)^index ([0-9a-f]+)\.\.", header)
    return _FilePatch(old, new, hunks, ids[1] if ids else "")


def _paths_in_header(header: str, fields: dict[str, str]) -> tuple[str | None, str | None]:
    """Return the old and the new path, since unidiff knows neither escapes nor other prefixes."""
    if destination := fields.get("rename to") or fields.get("copy to"):
        old = _unquoted(fields["rename from"]) if "rename from" in fields else None
        return old, _unquoted(destination)
    # A path may have spaces, but a file that keeps its name has it on both halves of the line.
    both = header.partition("\n")[0]
    middle = len(both) // 2
    if both[middle : middle + 1] == " ":
        return _unprefixed(both[:middle], both[middle + 1 :])
    if names := re.search(r"(?m)^--- (.*)\n\+\+\+ (.*)", header):
        return _unprefixed(names[1], names[2])
    raise AletheiaError(f"the diff is malformed at `diff --git {both[:80]}`; {_REMEDY}")


def _patch_set(diff: str) -> PatchSet:
    try:
        return PatchSet(diff)
    except UnidiffParseError as error:
        cause = str(error)[:100].strip()
        raise AletheiaError(f"the diff is malformed ({cause}); {_REMEDY}") from None


def _unprefixed(old: str, new: str) -> tuple[str | None, str | None]:
    """Return both paths without `a/` and `b/`, or whatever stands in their place."""
    old, new = _unquoted(old), _unquoted(new)
    if old == _NOWHERE:
        return None, new.removeprefix("b/")
    if new == _NOWHERE:
        return old.removeprefix("a/"), None
    old_prefix, _, old_rest = old.partition("/")
    new_prefix, _, new_rest = new.partition("/")
    have_usual_prefixes = old.startswith("a/") and new.startswith("b/")
    differ_only_in_prefix = old_prefix != new_prefix and old_rest == new_rest
    if old_rest and (have_usual_prefixes or differ_only_in_prefix):
        return old_rest, new_rest
    return new, new  # `diff -u x.orig x`


def _unquoted(name: str) -> str:
    path = name.partition("\t")[0]  # `diff -u` puts a time after it
    if quoted := _QUOTED_PATH.fullmatch(path):
        unescaped, _length = codecs.escape_decode(os.fsencode(quoted[1]))
        return os.fsdecode(unescaped)
    return path
