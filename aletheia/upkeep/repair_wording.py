"""A new wording for a claim that names a path or a declaration which has changed."""

from __future__ import annotations

import math
import re
import shlex

from aletheia.anchors.anchor import Evidence
from aletheia.anchors.check import Checker
from aletheia.anchors.seal import Sealed
from aletheia.claims.paths import mentions, names_old_place
from aletheia.clock import DAY
from aletheia.history.tracing.similarity import changed_parts
from aletheia.model import DEFAULT_CONFIDENCE, EXISTENCE, FACT, Memory


def names_the_old(claim: str, paths: dict[str, str], names: dict[str, str]) -> bool:
    """Tell whether the claim has a path, or a part of a name, that these renames do away with."""
    for old, new in names.items():
        lost_parts = set(old.split(".")) - set(new.split("."))
        if any(mentions(claim, part) for part in lost_parts):
            return True
    return any(names_old_place(claim, old, new) for old, new in paths.items())


def superseding_command(
    checker: Checker, memory: Memory, sealed: Sealed, paths: dict[str, str], names: dict[str, str]
) -> str:
    """Return the whole command that saves the memory again, in new words and on these anchors."""
    words = ["aletheia", "remember", "--supersedes", memory.id]
    words += _evidence_options(Evidence(checker.symbols, memory, sealed.anchors), paths)
    words += _other_options(memory, checker.now)
    claim = _new_claim(memory.claim, paths, names)
    if claim.startswith("-"):
        words.append("--")
    return shlex.join([*words, claim])


def _evidence_options(evidence: Evidence, old_paths: dict[str, str]) -> list[str]:
    words = []
    for anchor in evidence.anchors:
        is_only_a_path = anchor.basis == EXISTENCE and not anchor.name
        if anchor.is_quote:
            words += ["--cite", str(anchor.check(evidence).pointers[0])]
        elif anchor.finds_itself or (is_only_a_path and anchor.path in old_paths):
            continue  # saving derives it from the new claim, if that still calls for it
        else:
            words += ["--anchor", str(anchor.replace(seal="") if anchor.leads else anchor)]
    if any(anchor.is_pin and anchor.finds_itself for anchor in evidence.anchors):
        words.append("--pin")
    return words


def _other_options(memory: Memory, now: float) -> list[str]:
    words = []
    for tag in memory.tags:
        words += ["--tag", tag]
    if memory.body:
        words.append("--keep-body")  # on one line, it would lose its layout
    if memory.kind != FACT:
        words += ["--kind", memory.kind]
    for scope in memory.scopes:
        words += ["--scope", scope]
    if memory.confidence != DEFAULT_CONFIDENCE:
        words += ["--confidence", str(memory.confidence)]
    if memory.expires and memory.expires > now:
        words += ["--ttl", f"{math.ceil((memory.expires - now) / DAY)}d"]
    if memory.local:
        words.append("--local")
    return words


def _new_claim(claim: str, paths: dict[str, str], names: dict[str, str]) -> str:
    """Return the claim with the longest spelling of each old path and name made the new one."""
    spellings: dict[str, str] = {}
    for old, new in paths.items():
        old_folder, _, old_file = old.rpartition("/")
        new_folder, _, new_file = new.rpartition("/")
        spellings |= {old_file: new_file, old: new}
        if old_folder and new_folder:
            spellings |= {_module(old): _module(new), old_folder + "/": new_folder + "/"}
    for old, new in names.items():
        spellings |= dict(changed_parts(old, new)) | {old: new}
    longest_first = sorted(filter(None, spellings), key=len, reverse=True)
    whole = "|".join(
        re.escape(old) + ("" if old.endswith("/") else r"(?!\w)") for old in longest_first
    )
    any_spelling = re.compile(rf"(?a)(?<![\w-])(?:{whole})")
    return any_spelling.sub(lambda match: spellings[match[0]], " ".join(claim.split()))


def _module(path: str) -> str:
    return path.rpartition(".")[0].replace("/", ".")
