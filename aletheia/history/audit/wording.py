"""What paths and declarations share: the mark of generated text, and the wording of a reason."""

from __future__ import annotations

import re

from aletheia.clock import timestamp
from aletheia.history.log import Commit

_GENERATED = re.compile(rb"(?i)@generated|auto-?generated|generated (?:by|from|file)|do not edit")


def is_generated(content: bytes) -> bool:
    return bool(_GENERATED.search(b"\n".join(content[:1000].split(b"\n")[:5])))


def removed(commit: Commit | None, successor: str | None) -> str:
    when = (
        f"{commit.id[:10]} ({timestamp(commit.time)[:10]})" if commit else "an uncommitted change"
    )
    return f"is now {successor}; it went in {when}" if successor else f"was removed in {when}"
