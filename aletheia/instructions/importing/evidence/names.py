"""Names and values, which `--pin` finds. Here is only the test of whether it found them all."""

from __future__ import annotations

import re

from aletheia.anchors import pin
from aletheia.anchors.anchor import Anchor
from aletheia.anchors.kinds.quote import Quote
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.pin.lookup import last_part, lookup_for
from aletheia.anchors.seal import Sealed, Sealer
from aletheia.claims.reader import read_in_full
from aletheia.claims.words import NAME, Word
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_sample
from aletheia.instructions.importing.evidence.support import (
    Allowance,
    is_a_brand,
    is_checkable,
    only_describes,
    telling_terms,
    without,
)
from aletheia.repo.paths import is_inside

_BESIDE_A_QUOTE = Allowance(in_all=7, unwitnessed=1)
_MOST_OVERLOADS = 5
_MOST_TERMS = 20  # a longer text is never accounted for, so pinning it would only take time


def pinned(
    text: str, files: list[str], setting: str, sealer: Sealer, today: WorkTreeIndex
) -> Sealed | None:
    """Return the evidence for a text about declarations, or the doubt that they contradict it.

    `files` are those that the text names, and have been taken out of it.
    """
    words = read_in_full(text)
    names = [word for word in words if word.kind == NAME and word.looks_like_code]
    names = [word for word in names if not is_a_brand(word)]
    if not names or len(telling_terms(text)) > _MOST_TERMS:
        return None
    if any(_is_a_column_of_data(word, today) for word in names):
        return None
    subjects = _declared_in(files or [setting], names, today)
    if files and not subjects:
        return None
    pinning = pin.pin(today.symbols, text, subjects)
    anchors = [*subjects, *pinning.anchors]
    if not anchors or not all(_is_meant(anchor, names, files, setting) for anchor in anchors):
        return None
    if not files and len({anchor.path for anchor in anchors}) > 1:
        return None
    # A long sentence is easily misread, so a contradiction has to meet the same test.
    if not _is_accounted_for(text, words, pinning.examined, anchors):
        return None
    specs = [str(subject) for subject in subjects] + [f"exists:{path}" for path in files]
    return sealer.seal(text, specs, pin=True)


def _is_a_column_of_data(word: Word, today: WorkTreeIndex) -> bool:
    """Return whether the name is a key of many records, none of which is the one meant."""
    keys = lookup_for(today.symbols).in_config(".".join(word.parts))
    return any(len(today.symbols.declared(key.path, key.name)) > _MOST_OVERLOADS for key in keys)


def _declared_in(paths: list[str], names: list[Word], today: WorkTreeIndex) -> list[Anchor]:
    """Return the declarations of these names in the files that the statement is about."""
    lookup = lookup_for(today.symbols)
    subjects: list[Anchor] = []
    for word in names:
        files = [path for path in paths if path and today.source(path)]
        found = [place for path in files for place in lookup.in_file(path, word.parts[-1])]
        if len(found) == 1 and set(word.parts) <= set(found[0].name.split(".")):
            subjects.append(Symbol(found[0].path, found[0].name))
    return subjects


def _is_meant(anchor: Anchor, names: list[Word], files: list[str], setting: str) -> bool:
    """Return whether the anchor is where the statement points, and not on a mere namesake."""
    if files:
        return anchor.path in files
    if is_sample(anchor.path) or (setting and not is_inside(anchor.path, setting)):
        return False
    # One plain word in backticks is as often a value, a command or a field as a declaration.
    distinct = [word for word in names if not re.fullmatch(r"`[a-z\d]+`", word.written)]
    subjects = names if setting == anchor.path else distinct
    spelled = {part for word in subjects for part in word.parts}
    return not spelled.isdisjoint(map(last_part, anchor.name.split(".")))


def _is_accounted_for(
    text: str, words: list[Word], settled: set[str], anchors: list[Anchor]
) -> bool:
    if any(is_checkable(word) and word.written not in settled for word in words):
        return False
    quotes = [anchor for anchor in anchors if isinstance(anchor, Quote)]
    if not quotes and any(anchor.kind == "fact" for anchor in anchors):
        return True  # pin leaves a claim unquoted only where its facts cover it
    witness = " ".join(f"{anchor.path} {anchor.name} {anchor.kept_code()}" for anchor in anchors)
    return only_describes(without(text, list(settled)), witness, _BESIDE_A_QUOTE)
