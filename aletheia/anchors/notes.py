"""What the author of a memory is told about its anchors."""

import re
from collections.abc import Sequence

from aletheia.anchors.anchor import Anchor
from aletheia.claims import quantities
from aletheia.claims.words import NAME, SNIPPET, Word, read, tokenize
from aletheia.code.declaration import leaf_of
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import OWN_ID, Note
from aletheia.repo.paths import base_name
from aletheia.text.display import listed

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
_CODE = re.compile(r"([A-Z]{2,}|[a-z]{2,})-?\d+[A-Z]*")  # a value such as HS256, SHA-256 or utf8
_NUMBER = re.compile(r"(?<![\d.])-?\d[\w.]*")


def about_every_place(claim: str, anchors: Sequence[Anchor]) -> list[Note]:
    """Return a note with a `sites` anchor to use, if the claim needs one."""
    if not _ABOUT_EVERY_PLACE.search(claim) or any(anchor.is_glob for anchor in anchors):
        return []
    located = [anchor for anchor in anchors if anchor.is_quote or anchor.locates_others]
    code = " ".join(f"{anchor.name} {anchor.kept_code()}" for anchor in located)
    holders = {leaf_of(anchor.name) for anchor in located}
    shared = [name for name in _NAME.findall(claim) if re.search(rf"\b{re.escape(name)}\b", code)]

    def promise(name: str) -> tuple[bool, bool, int]:
        return not name.isalpha() or not name[1:].islower(), leaf_of(name) not in holders, len(name)

    name = max(shared, key=promise, default="")
    stem, _, ending = base_name(located[0].path if located else "GLOB").rpartition(".")
    glob = f"*.{ending}" if stem else ending
    pattern = rf"\b{re.escape(name)}\b" if name else "REGEX"
    remedy = f"--supersedes {OWN_ID} --anchor 'sites:{glob}::{pattern}'"
    return [Note(f"a cite cannot show that there is no other place; save it again with {remedy}")]


def about_unchecked_values(symbols: Symbols, claim: str, anchors: Sequence[Anchor]) -> list[Note]:
    """Return a note if the claim states values that no anchor checks."""
    stated = list(filter(_states_a_value, read(claim)))
    checked = "\n".join(_checked_text(symbols, anchor) for anchor in anchors) if stated else ""
    values = listed([word.shown for word in stated if not _is_in(word, checked)])
    remedy = f"aletheia verify {OWN_ID} --reseal --pin"
    return [Note(f"no anchor checks {values}; `{remedy}` can add that")] if values else []


def _states_a_value(word: Word) -> bool:
    if not word.firm or word.negated:
        return False
    if word.kind == SNIPPET:
        return any(part.is_value for part in tokenize(word.text.replace("(", " ")))
    return word.is_value or (word.kind == NAME and bool(_CODE.fullmatch(word.text)))


def _checked_text(symbols: Symbols, anchor: Anchor) -> str:
    """Return the text that cannot change without the anchor noticing."""
    if anchor.kind not in ("body", "file"):
        return f"{anchor.name} {anchor.kept_code()}"
    try:
        source = symbols.view.source(anchor.path)
        overloads = symbols.declared(anchor.path, anchor.name) if anchor.name else []
    except AletheiaError:
        return ""
    parts = [source[each.start_byte : each.end_byte] for each in overloads] or [source]
    return b"\n".join(parts).decode(errors="replace")


def _is_in(word: Word, text: str) -> bool:
    if word.amount is None:
        said, code = (re.sub(r"[\s'\"]", "", each).lower() for each in (word.text, text))
        return said in code
    amounts = (quantities.amount(number) for number in set(_NUMBER.findall(text)))
    known = (amount for amount in amounts if amount is not None)
    return any(quantities.agree(word.amount, word.unit, amount, None) for amount in known)
