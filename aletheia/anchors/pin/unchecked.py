"""The values that a claim states and that none of its anchors checks."""

import re
from collections.abc import Sequence

from aletheia.anchors.anchor import Anchor
from aletheia.claims import quantities
from aletheia.claims.reader import read
from aletheia.claims.words import SNIPPET, Word, tokenize
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.text.display import listed

_NUMBER = re.compile(r"(?<![\d.])-?\d[\w.]*")


def unchecked_values(symbols: Symbols, claim: str, anchors: Sequence[Anchor]) -> str:
    """List the stated values that no anchor checks."""
    stated = list(filter(_states_a_value, read(claim)))
    checked = "\n".join(_checked_text(symbols, anchor) for anchor in anchors) if stated else ""
    return listed([word.shown for word in stated if not _is_in(word, checked)])


def _states_a_value(word: Word) -> bool:
    if not word.firm or word.negated:
        return False
    if word.kind == SNIPPET:
        return any(part.is_value for part in tokenize(word.text.replace("(", " ")))
    return word.is_value or word.is_a_code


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
        return _bare(word.text) in _bare(text)
    amounts = (quantities.amount(number) for number in set(_NUMBER.findall(text)))
    known = (amount for amount in amounts if amount is not None)
    return any(quantities.agree(word.amount, word.unit, amount, None) for amount in known)


def _bare(text: str) -> str:
    return re.sub(r"[\s'\"]", "", text).lower()
