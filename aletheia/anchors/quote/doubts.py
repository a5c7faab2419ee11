"""What can be said against a quote that is no longer plainly as it was."""

from __future__ import annotations

from aletheia.anchors.anchor import Place

LOST_CONDITION = "the quoted code is no longer inside the condition, loop or list that held it"


def quote_changed(old: Place, new: Place) -> str:
    changed = f"the code quoted from {old.worded()} has changed"
    return changed if old == new else f"{changed}, and is now in {new.worded()}"


def left_named_place(name: str, new: Place) -> str:
    return f"the claim names {name}, but the quoted code is now in {new.worded()}"


def may_be_another(old: Place, new: Place) -> str:
    return (
        f"the quoted code has left {old.worded()}, and the same code in "
        f"{new.worded()} may be unrelated"
    )
