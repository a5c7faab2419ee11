"""What a rule needs beyond a fact when it is saved or confirmed: scopes and a baseline."""

from __future__ import annotations

from collections.abc import Sequence

from aletheia.anchors import baseline, user_input
from aletheia.anchors.anchor import Anchor
from aletheia.anchors.kinds.absent import Absent
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import EVERYWHERE, RULE, Memory, Note, Violation
from aletheia.repo import globs
from aletheia.repo.view import View
from aletheia.text.display import listed, plural

_MOST_EXCUSED = 5_000


def _excusing(violations: tuple[Violation, ...]) -> Note:
    count = plural(len(violations), "violation")
    places = listed([str(violation) for violation in violations])
    return Note(f"its baseline excuses {count} ({places}); only a new one fails")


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
    if memory.kind != RULE:
        return []
    return [anchor for anchor in anchors if anchor.is_ban]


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
        notes.append(_excusing(tuple(excused)))
    return baseline.entries(excused)
