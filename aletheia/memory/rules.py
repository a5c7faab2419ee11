"""Rules: their scopes and baselines, and which of them bear on a file or a folder."""

from collections.abc import Sequence

from aletheia.anchors import baseline
from aletheia.anchors.anchor import Anchor, reach_of
from aletheia.anchors.kinds import anchors_of
from aletheia.anchors.kinds.absent import Absent
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import EVERYWHERE, FACT, RULE, Memory, Note, Violation
from aletheia.repo import globs
from aletheia.repo.paths import folders_above
from aletheia.repo.view import View
from aletheia.store.search.keys import key
from aletheia.text.display import listed, plural
from aletheia.workspace import Workspace

_MOST_EXCUSED = 5_000


def checked_scopes(
    view: View, root: str, typed: Sequence[str], *, must_fit: bool = True
) -> tuple[str, ...]:
    """Return the scopes as they are stored. Raises for one that must fit a file and does not."""
    scopes = []
    for text in typed:
        if not text.strip():
            raise AletheiaError("a scope is empty; give a glob such as 'src/**', or '**' for all")
        scope = Absent.parse_path(text.strip(), root)
        if scope in (".", EVERYWHERE, f"/{EVERYWHERE}", f"{EVERYWHERE}/*"):
            scope = EVERYWHERE
        elif not globs.files_fitting(view, scope) and must_fit:
            raise AletheiaError(
                f"the scope {text} fits no file; write it as in .gitignore, starting at {root}"
            )
        scopes.append(scope)
    return tuple(dict.fromkeys(scopes))


def split_bans(symbols: Symbols, root: str, specs: Sequence[str]) -> tuple[list[Anchor], list[str]]:
    """Return a rule's `absent` anchors, which need not hold yet, and its other specs."""
    from aletheia.anchors import user_input  # only saving needs it

    bans: list[Anchor] = []
    others = []
    for spec in specs:
        if spec.strip().partition(":")[0] == Absent.kind:
            bans += user_input.read(symbols, root, spec)
        else:
            others.append(spec)
    return list(dict.fromkeys(bans)), others


def bans_among(memory: Memory, anchors: Sequence[Anchor]) -> list[Anchor]:
    """Return those of a memory's anchors that check the code against it, as only a rule's do."""
    return [anchor for anchor in anchors if anchor.is_ban and memory.kind == RULE]


def take_baseline(view: View, bans: Sequence[Anchor], notes: list[Note]) -> tuple[str, ...]:
    """Return the baseline that excuses all that violates these anchors today."""
    by_file: dict[tuple[str, str], list[Violation]] = {}
    for ban in bans:
        paths = globs.files_fitting(view, ban.path)
        if not paths:
            raise AletheiaError(f"anchor {ban} checks nothing: no file fits {ban.path}")
        # Two globs may cover one file, whose violations must not count twice.
        unseen = [path for path in paths if (path, ban.pattern) not in by_file]
        for violation in baseline.violations(view, unseen, ban.pattern):
            by_file.setdefault((violation.path, ban.pattern), []).append(violation)
    excused = [violation for in_file in by_file.values() for violation in in_file]
    if len(excused) > _MOST_EXCUSED:
        raise AletheiaError(
            f"the code breaks this rule {len(excused):,} times, and a baseline holds at most "
            f"{_MOST_EXCUSED:,}; narrow the glob or the pattern"
        )
    if excused:
        count, places = plural(len(excused), "violation"), listed(list(map(str, excused)))
        notes.append(Note(f"its baseline excuses {count} ({places}); only a new one fails"))
    return baseline.entries(excused)


def rules_at_start(workspace: Workspace) -> list[Memory]:
    """Return the memories with the scope `**`, which every conversation starts with."""
    return workspace.search.with_keys([key("everywhere")])


def rules_for_file(workspace: Workspace, path: str) -> list[Memory]:
    """Return the memories whose scope covers a file, and the rules anchored on a glob or folder
    that does. The file need not exist yet, and no anchor is checked."""
    folders = ["", *folders_above(path), path]
    candidates = workspace.search.with_keys(key("under", folder) for folder in folders)
    every_glob = {glob for memory in candidates for glob in globs_of(memory)}
    whole = f"{path}/**"
    fitting = {glob for glob in every_glob if glob.lstrip("/") == whole or _fits_any(glob, [path])}
    return [memory for memory in candidates if not fitting.isdisjoint(globs_of(memory))]


def rules_for_folder(workspace: Workspace, folder: str) -> list[Memory]:
    """Return the memories that `rules_for_file` gives for any file in a folder or of a glob."""
    scoped = [memory for memory in workspace.store.active() if globs_of(memory)]
    if not scoped:
        return []
    paths = [path for path in workspace.tree.files() if globs.covers(folder, path)] or [folder]
    every_glob = {glob for memory in scoped for glob in globs_of(memory)}
    fitting = {glob for glob in every_glob if _fits_any(glob, paths)}
    return [memory for memory in scoped if not fitting.isdisjoint(globs_of(memory))]


def globs_of(memory: Memory) -> list[str]:
    return reach_of(memory.scopes, [] if memory.kind == FACT else anchors_of(memory))


def files_under(view: View, glob: str) -> list[str]:
    """Return the files that a rule's glob fits; none if it was mistyped by hand."""
    try:
        return globs.files_fitting(view, glob)
    except AletheiaError:
        return []


def _fits_any(glob: str, paths: list[str]) -> bool:
    try:
        return bool(globs.select(glob, paths))
    except AletheiaError:
        return False  # a scope that was mistyped by hand; `review` names it
