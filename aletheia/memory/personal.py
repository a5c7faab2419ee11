"""The anchors of a personal memory, which say where it applies and prove nothing."""

from __future__ import annotations

from collections.abc import Sequence

from aletheia.anchors import patterns
from aletheia.anchors.anchor import MAX_ANCHORS
from aletheia.anchors.kinds import parse
from aletheia.anchors.seal import Sealed
from aletheia.errors import AletheiaError
from aletheia.model import ABSENT, Note, Verdict


def conditions(root: str, specs: Sequence[str]) -> Sealed:
    """Return the anchors as they were typed. None is added, and none need hold in this project."""
    if len(specs) > MAX_ANCHORS:
        raise AletheiaError(f"a memory takes at most {MAX_ANCHORS} anchors; give fewer")
    anchors = list(dict.fromkeys(parse(spec, root) for spec in specs))
    for anchor in anchors:
        if anchor.pattern:
            patterns.occurs(anchor.pattern, b"")  # raises if it is malformed
        if "*" in anchor.path and not anchor.is_glob:
            raise AletheiaError(f"anchor {anchor} takes one path; for a glob, give --scope")
    return Sealed(anchors, [])


def notes_on(verdict: Verdict) -> list[Note]:
    return [
        Note(f"it is served only where its anchors hold, and here {state.reason}")
        for state in verdict.anchors
        if state.freshness == ABSENT
    ]
