"""A memory as the search index holds it."""

from collections import Counter
from itertools import pairwise

from aletheia.anchors.anchor import Anchor, reach_of
from aletheia.anchors.kinds import anchors_of
from aletheia.model import EVERYWHERE, FACT, Memory
from aletheia.repo import globs
from aletheia.store.search.keys import ASIDE, IN_CODE, REPEATED, SHORT_CUE, key, phrase
from aletheia.store.search.query import dotted_terms, spelling_keys, translations
from aletheia.text import cjk
from aletheia.text.terms import terms

# BM25's discount for length, against the terms of a usual claim.
_K1, _B, _USUAL_LENGTH = 0.5, 0.5, 14
_UNANCHORED = 0.001  # so that it ranks below every memory that can be checked
_LATEST_DATE = 2**63 - 1  # SQLite has no larger integer
_TASK_MAP_OPENING = "Map: a task like"


def index_entry(memory: Memory) -> tuple[str, list[int]]:
    """Return a memory's terms, and its weight, whether it is anchored, its confidence and date."""
    anchors = [anchor for anchor in anchors_of(memory) if not anchor.is_derived]
    names = " ".join([*dict.fromkeys(anchor.name for anchor in anchors), *memory.tags])
    paths = " ".join(dict.fromkeys(anchor.path for anchor in anchors))
    claim = searched_claim(memory)
    claim_terms = terms(claim)
    name_terms = set(terms(names))
    cues = "\n".join(memory.when)
    main_terms = {*claim_terms, *name_terms, *terms(cues)}
    main_terms.update(_further_terms(f"{claim} {names} {cues}"))
    aside_text = f"{paths} {memory.body}"
    aside_terms = {*terms(aside_text), *_further_terms(aside_text)}
    counts = Counter([*claim_terms, *name_terms, *aside_terms])
    aside_terms -= main_terms
    code = " ".join(anchor.kept_code() for anchor in anchors)
    code_terms = {*terms(code), *_further_terms(code)} - main_terms - aside_terms

    all_terms = [
        *main_terms,
        *(ASIDE + term for term in aside_terms),
        *(IN_CODE + term for term in code_terms),
        *(REPEATED + term for term, count in counts.items() if count > 1),
        *spelling_keys(claim, names),
        *(phrase(*pair) for text in (claim, *memory.when) for pair in pairwise(terms(text))),
        *_keys(memory, anchors),
    ]
    # The weight is a factor on all of a memory's scores, which favours the short and the sure.
    length = len(claim_terms) + len(aside_terms) / 20
    brevity = (1 + _K1) / (1 + _K1 * (1 - _B + _B * length / _USUAL_LENGTH))
    is_anchored = bool(memory.anchors) or memory.kind != FACT
    weight = max(0.4, brevity) * (1 + memory.confidence) * (1 if is_anchored else _UNANCHORED)
    date = min(max(0, int(memory.updated or memory.created or 0)), _LATEST_DATE)
    sort_values = [round(weight * 1e6), is_anchored, round(memory.confidence * 100), date]
    return " ".join(all_terms), sort_values


def searched_claim(memory: Memory) -> str:
    """Return the claim without the opening that all of the Go program's task maps share."""
    return memory.claim.removeprefix(_TASK_MAP_OPENING)


def _further_terms(text: str) -> list[str]:
    """Return dotted names whole, each CJK character alone, and the English for Chinese words."""
    further = dotted_terms(text)
    if not text.isascii():
        further += [char for char in text if cjk.script(char)]
        for _start, _end, english in translations(text):
            further += english
    return further


def _keys(memory: Memory, anchors: list[Anchor]) -> list[str]:
    keys = [key("error" if memory.error else "readable")]
    keys += [key("path", path) for anchor in anchors for path in anchor.paths]
    keys += [key("name", anchor.name) for anchor in anchors if anchor.name]
    keys += [key("tag", tag.casefold()) for tag in memory.tags]
    reach = reach_of(memory.scopes, [] if memory.kind == FACT else anchors)
    keys += [key("under", globs.fixed_folder(glob)) for glob in reach]
    keys += [key("everywhere")] if EVERYWHERE in memory.scopes else []
    keys += [key("cue", " ".join(cue)) for cue in map(terms, memory.when) if len(cue) in SHORT_CUE]
    keys += [key("cues")] if memory.when else []
    return keys
