"""New anchors for stale memories whose evidence can be found again."""

import math
import re
import shlex
from dataclasses import dataclass, replace

from aletheia.anchors.anchor import Evidence
from aletheia.claims.paths import mentions, names_old_place
from aletheia.clock import DAY
from aletheia.errors import AletheiaError
from aletheia.history.tracing.git_history import NotFetched
from aletheia.history.tracing.relocate import Relocation
from aletheia.history.tracing.similarity import changed_parts
from aletheia.memory.confirm import Confirmer, Plan, anchor_changes, carry_out
from aletheia.memory.verdict_text import kind_options
from aletheia.model import DEFAULT_CONFIDENCE, EXISTENCE, Memory, Verdict
from aletheia.workspace import Workspace


@dataclass(frozen=True)
class Repair:
    """What can be done for one stale memory."""

    verdict: Verdict  # before the repair
    summary: str  # what was found, or why nothing is proposed
    anchors: tuple[str, ...] = ()
    diff: str = ""
    command: str = ""  # to run instead, where the claim's own words have to change
    applied: bool = False


def repairs(workspace: Workspace, prefix: str | None = None, apply: bool = False) -> list[Repair]:
    """Return one repair for the memory named, or for each that is stale."""
    checker, store = workspace.checker, workspace.store
    if prefix is None:
        verdicts = [verdict for verdict in checker.verdicts(store.active()) if verdict.stale]
    else:
        verdicts = [checker.verdict(store.find(prefix))]
    confirmer = Confirmer(workspace)
    return [_repair(confirmer, verdict, apply) for verdict in verdicts]


def _repair(confirmer: Confirmer, verdict: Verdict, apply: bool) -> Repair:
    if needless := _nothing_to_find(verdict):
        return Repair(verdict, needless)
    try:
        return _proposal(confirmer, verdict, apply)
    except AletheiaError as error:
        return Repair(verdict, f"no repair: {error}")
    except NotFetched:
        return Repair(verdict, "no repair: this clone lacks the old files to compare")


def _proposal(confirmer: Confirmer, verdict: Verdict, apply: bool) -> Repair:
    workspace, memory = confirmer.workspace, verdict.memory
    moves = Relocation(confirmer.successors, memory)
    sealed = confirmer.follow(memory, moves)
    paths = moves.files | {old.path: new.path for old, new in moves.places.items()}
    paths = {old: new for old, new in paths.items() if old != new}
    names = {old.name: new.name for old, new in moves.places.items() if old.name != new.name}
    renames = "; ".join(f"{old} → {new}" for old, new in (names | paths).items())
    diff = "\n".join(filter(None, moves.diffs))
    repair = Repair(verdict, f"found again: {renames}", sealed.texts, diff)
    if _names_the_old(memory.claim, paths, names):
        advice = "the claim names what has changed, so check this wording and run it"
        words = ["aletheia", "remember", "--supersedes", memory.id]
        words += _evidence_options(Evidence(workspace.symbols, memory, sealed.anchors), paths)
        words += _other_options(memory, workspace.checker.now)
        claim = _new_claim(memory.claim, paths, names)
        command = shlex.join([*words, "--", claim] if claim.startswith("-") else [*words, claim])
        return replace(repair, summary=f"{repair.summary}; {advice}", command=command)
    if not apply:
        return repair
    changes = anchor_changes(memory, sealed)
    if moves.is_edited:
        doubts = [*memory.doubts, "a repair followed its code through an edit"]
        changes["doubts"] = list(dict.fromkeys(doubts))
    carry_out(workspace, [Plan(memory, changes, [])])
    return replace(repair, summary=f"repaired: {renames}", applied=True)


def _nothing_to_find(verdict: Verdict) -> str | None:
    memory = verdict.memory
    if memory.error:
        return f"no repair: its file cannot be read; mend {memory.file}"
    if memory.is_retired:
        return f"no repair: it is {'archived' if memory.archived else 'superseded'}"
    if verdict.has_failed_anchor:
        return None
    if verdict.stale:
        return f"it has only expired; `aletheia confirm {memory.id}` renews it"
    if verdict.doubts:
        return f"it needs no repair; if it is still true, run `aletheia confirm {memory.id}`"
    return "it holds, so there is nothing to repair"


def _names_the_old(claim: str, paths: dict[str, str], names: dict[str, str]) -> bool:
    """Tell whether the claim has a path, or a part of a name, that these renames do away with."""
    for old, new in names.items():
        lost_parts = set(old.split(".")) - set(new.split("."))
        if any(mentions(claim, part) for part in lost_parts):
            return True
    return any(names_old_place(claim, old, new) for old, new in paths.items())


def _evidence_options(evidence: Evidence, old_paths: dict[str, str]) -> list[str]:
    words = []
    for anchor in evidence.anchors:
        is_only_a_path = anchor.basis == EXISTENCE and not anchor.name
        if anchor.is_quote:
            words += ["--cite", str(anchor.check(evidence).pointers[0])]
        elif anchor.is_self_locating or (is_only_a_path and anchor.path in old_paths):
            continue  # saving derives it from the new claim, if that still calls for it
        else:
            typed = replace(anchor, seal="") if anchor.locates_others else anchor
            words += ["--anchor", str(typed)]
    if any(anchor.is_pin and anchor.is_self_locating for anchor in evidence.anchors):
        words.append("--pin")
    return words


def _other_options(memory: Memory, now: float) -> list[str]:
    words = []
    for tag in memory.tags:
        words += ["--tag", tag]
    if memory.body:
        words.append("--keep-body")  # on one line, it would lose its layout
    words += kind_options(memory)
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
    whole = [re.escape(old) + ("" if old.endswith("/") else r"(?!\w)") for old in longest_first]
    any_spelling = re.compile(rf"(?a)(?<![\w-])(?:{'|'.join(whole)})")
    return any_spelling.sub(lambda match: spellings[match[0]], " ".join(claim.split()))


def _module(path: str) -> str:
    return path.rpartition(".")[0].replace("/", ".")
