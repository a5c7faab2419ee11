"""Telling the author what the code contradicts, or why nothing could be pinned."""

from __future__ import annotations

from aletheia.anchors.anchor import Place
from aletheia.model import OWN_ID, Note
from aletheia.text.display import listed


def contradicted(reason: str) -> Note:
    return Note(
        f"WARNING: {reason}. It is served with that doubt until you correct it "
        f"with --supersedes {OWN_ID}, or run `aletheia confirm {OWN_ID} --force`"
    )


def ambiguous(name: str, places: tuple[Place, ...]) -> Note:
    where = listed([f"symbol:{place}" for place in places])
    return Note(f"could not pin {name}, which is ambiguous; give --anchor one of {where}")


def no_subject(names: tuple[str, ...]) -> Note:
    cause = "the claim names no declaration"
    if names:
        cause = f"no source file declares {listed(list(names))}"
    return Note(f"could not pin anything: {cause}; give --cite PATH:LINE, or name what it is about")
