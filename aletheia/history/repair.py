"""New anchors for stale memories whose evidence can be found again."""

from __future__ import annotations

import math
import re
import shlex

from aletheia.anchors import moves
from aletheia.anchors.seal import Sealed, Sealer
from aletheia.anchors.spec import Anchor
from aletheia.clock import DAY
from aletheia.errors import AletheiaError
from aletheia.history.likeness import changed_parts
from aletheia.history.past import NotFetched, Past
from aletheia.history.relocate import Relocation
from aletheia.history.renames import Renames
from aletheia.history.successors import Successors
from aletheia.memory.amend import anchor_changes
from aletheia.memory.workspace import Workspace
from aletheia.memory.writer import Writer
from aletheia.model import ACTIVE, DEFAULT_CONFIDENCE, STALE, Memory, Verdict
from aletheia.record import Record


class Repair(Record):
    verdict: Verdict  # before the repair
    summary: str  # what was found, or why nothing is proposed
    anchors: tuple[str, ...] = ()
    diff: str = ""
    command: str = ""  # to run instead, where the claim's own words have to change
    applied: bool = False


def repairs(
    workspace: Workspace, prefix: str | None = None, *, apply: bool = False
) -> list[Repair]:
    """One for the memory named, or for each that is stale."""
    checker, store = workspace.checker, workspace.store
    if prefix is None:
        verdicts = [verdict for verdict in checker.verdicts(store.active()) if verdict.stale]
    else:
        verdicts = [checker.verdict(store.find(prefix))]
    repairer = _Repairer(workspace, apply)
    return [repairer.repair(verdict) for verdict in verdicts]


class _Repairer:
    def __init__(self, workspace: Workspace, apply: bool) -> None:
        past = Past(workspace)
        self._workspace = workspace
        self._apply = apply
        self._renames = Renames(past)
        self._successors = Successors(past, self._renames)

    def repair(self, verdict: Verdict) -> Repair:
        if needless := _nothing_to_find(verdict):
            return Repair(verdict, needless)
        try:
            return self._proposal(verdict)
        except AletheiaError as error:
            return Repair(verdict, f"no repair: {error}")
        except NotFetched:
            return Repair(verdict, "no repair: this partial clone lacks the old files to compare")

    def _proposal(self, verdict: Verdict) -> Repair:
        workspace, memory = self._workspace, verdict.memory
        found = Relocation(workspace, self._renames, self._successors, memory)
        draft = memory.replace(anchors=tuple(map(str, found.anchors)), exact_names=True)
        # Resealing would accept any content for a `body` or `file` anchor, so they are tried first.
        for state in workspace.checker.states(draft):
            if state.freshness == STALE:
                raise AletheiaError(state.reason)
        sealed = Sealer(workspace.checker, workspace.git).reseal(draft)
        paths = found.files | {old.path: new.path for old, new in found.places.items()}
        paths = {old: new for old, new in paths.items() if old != new}
        names = {old.name: new.name for old, new in found.places.items() if old.name != new.name}
        changes = "; ".join(f"{old} → {new}" for old, new in (names | paths).items())
        repair = Repair(verdict, f"found again: {changes}", sealed.texts, "\n".join(found.diffs))
        if _names_the_old(memory.claim, paths, names):
            advice = "the claim names what has changed, so check this wording and run it"
            command = _command(memory, sealed, paths, names, workspace.checker.now)
            return repair.replace(summary=f"{repair.summary}; {advice}", command=command)
        if self._apply:
            self._write(memory, sealed)
            return repair.replace(summary=f"repaired: {changes}", applied=True)
        return repair

    def _write(self, memory: Memory, sealed: Sealed) -> None:
        writer = Writer(self._workspace.root)
        with writer.lock():
            if self._workspace.current_store().load(memory.file) != memory:
                raise AletheiaError("another process has just changed the memory; try again")
            writer.update(memory, anchor_changes(memory, sealed))


def _nothing_to_find(verdict: Verdict) -> str | None:
    memory = verdict.memory
    if memory.error:
        return f"no repair: its file cannot be read; mend {memory.file}"
    if memory.archived or memory.status != ACTIVE:
        return f"no repair: it is {'archived' if memory.archived else 'superseded'}"
    if any(state.freshness == STALE for state in verdict.anchors):
        return None
    if verdict.stale:
        return f"it has only expired; `aletheia verify {memory.id} --reseal` renews it"
    return "it holds, so there is nothing to repair"


def _names_the_old(claim: str, paths: dict[str, str], names: dict[str, str]) -> bool:
    lost = {
        part for old, new in names.items() for part in set(old.split(".")) - set(new.split("."))
    }
    if any(moves.mentions(claim, part) for part in lost):
        return True
    return any(moves.names_old_place(claim, old, new) for old, new in paths.items())


def _command(
    memory: Memory, sealed: Sealed, paths: dict[str, str], names: dict[str, str], now: float
) -> str:
    words = ["aletheia", "remember", "--supersedes", memory.id]
    for anchor in sealed.anchors:
        if anchor.kind != "exists" or anchor.path not in paths:
            words += ["--anchor", str(_as_typed(anchor))]
    words += [word for tag in memory.tags for word in ("--tag", tag)]
    if memory.body:
        words += ["--body", " ".join(memory.body.split())]
    if memory.confidence != DEFAULT_CONFIDENCE:
        words += ["--confidence", str(memory.confidence)]
    if memory.expires and memory.expires > now:
        words += ["--ttl", f"{math.ceil((memory.expires - now) / DAY)}d"]
    claim = _new_claim(memory.claim, paths, names)
    return shlex.join([*words, *["--local"] * memory.local, *["--"] * claim.startswith("-"), claim])


def _as_typed(anchor: Anchor) -> Anchor:
    return anchor.replace(seal="") if anchor.kind == "symbol" else anchor


def _new_claim(claim: str, paths: dict[str, str], names: dict[str, str]) -> str:
    """The longest spelling of each old path and name gives way to the new one."""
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
        re.escape(it) + ("" if it.endswith("/") else r"(?!\w)") for it in longest_first
    )
    any_spelling = re.compile(rf"(?a)(?<![\w-])(?:{whole})")
    return any_spelling.sub(lambda it: spellings[it[0]], " ".join(claim.split()))


def _module(path: str) -> str:
    return path.rpartition(".")[0].replace("/", ".")
