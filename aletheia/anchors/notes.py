"""What the author of a memory is told about its anchors."""

import re
from collections.abc import Sequence

from aletheia.anchors.anchor import Anchor
from aletheia.code.declaration import leaf_of
from aletheia.model import OWN_ID, Note
from aletheia.repo.paths import base_name

_ABOUT_EVERY_PLACE = re.compile(
    r"""\b(?: (?:only|sole|one|single|no\ other|every|all|all\ the|two|three|four|five|six|\d+)
              \ (?:\w+\ )?(?:places?|callers?|call\ sites?)
          | nowhere\ else | nothing\ else\ (?:calls|uses|sets|writes|reads)
          | only\ \S+\ (?:calls|uses|sets|writes|reads|imports|increments)
          | (?:called|used|set|written|read|imported)\ only\ (?:in|from|by)
          | only\ (?:called|used|set|written|read|imported)\ (?:in|from|by)
        )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NAME = re.compile(r"[A-Za-z_]\w+(?:\.\w+)*")


def unchecked_values(values: str) -> Note:
    remedy = f"aletheia verify {OWN_ID} --reseal --pin"
    return Note(f"no anchor checks {values}; `{remedy}` can add that")


def about_every_place(anchor: str) -> Note:
    remedy = f"--supersedes {OWN_ID} --anchor '{anchor}'"
    return Note(f"a cite cannot show that there is no other place; save it again with {remedy}")


def suggested_sites(claim: str, anchors: Sequence[Anchor]) -> str | None:
    """Return an anchor for the name that the claim shares with its code, if it needs one."""
    if not _ABOUT_EVERY_PLACE.search(claim) or any(anchor.is_glob for anchor in anchors):
        return None
    located = [anchor for anchor in anchors if anchor.is_quote or anchor.locates_others]
    if not located:
        return "sites:GLOB::REGEX"
    code = " ".join(f"{anchor.name} {anchor.kept_code()}" for anchor in located)
    holders = {leaf_of(anchor.name) for anchor in located}
    shared = [name for name in _NAME.findall(claim) if re.search(rf"\b{re.escape(name)}\b", code)]

    def promise(name: str) -> tuple[bool, bool, int]:
        return not name.isalpha() or not name[1:].islower(), leaf_of(name) not in holders, len(name)

    name = max(shared, key=promise, default="")
    stem, _, ending = base_name(located[0].path).rpartition(".")
    glob = f"*.{ending}" if stem else ending
    pattern = rf"\b{re.escape(name)}\b" if name else "REGEX"
    return f"sites:{glob}::{pattern}"
