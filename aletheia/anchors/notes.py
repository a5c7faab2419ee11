"""What the author of a memory is told about its anchors."""

from __future__ import annotations

from aletheia.model import OWN_ID, Note


def unchecked_values(values: str) -> Note:
    remedy = f"aletheia verify {OWN_ID} --reseal --pin"
    return Note(f"no anchor checks {values}; `{remedy}` can add that")


def about_every_place(anchor: str) -> Note:
    remedy = f"--supersedes {OWN_ID} --anchor '{anchor}'"
    return Note(f"a cite cannot show that there is no other place; save it again with {remedy}")
