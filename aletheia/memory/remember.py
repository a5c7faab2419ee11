"""Letting a new memory into the store."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from aletheia import model
from aletheia.anchors import patterns
from aletheia.anchors.anchor import MAX_ANCHORS, Anchor
from aletheia.anchors.check import UNANCHORED_LIFE, seal_of_claim
from aletheia.anchors.kinds import parse
from aletheia.anchors.notes import about_every_place
from aletheia.anchors.seal import Sealed, Sealer
from aletheia.clock import parse_duration
from aletheia.codemap.mapper import code_map
from aletheia.errors import AletheiaError, Conflict
from aletheia.memory import rules, sharing
from aletheia.memory.conflicts import ClashFinder
from aletheia.memory.draft import Draft, checked
from aletheia.memory.verdict_text import superseding_advice
from aletheia.model import FACT, Memory, Note, Pointer, Saved
from aletheia.repo.paths import MEMORIES
from aletheia.store.memory_file import header_of
from aletheia.store.personal_writer import writer_for
from aletheia.store.yaml_header import HeaderChanges
from aletheia.text.display import shorten
from aletheia.text.terms import terms
from aletheia.workspace import Workspace

_MOST_PLACES = 3
_MAP_BUDGET = 300  # tokens


class MemorySaver:
    """Saves any number of drafts, each on its own, against one view of the code."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._sealer = Sealer(workspace.symbols, workspace.root)
        self._writer = writer_for(workspace.root, workspace.store)
        self._finder: ClashFinder | None = None
        self._revision = b""
        self._prepared: dict[str, tuple[Sealed, tuple[str, ...]]] = {}

    def prepare(self, drafts: Sequence[Draft]) -> None:
        """Take the evidence of a batch file by file, so that few files are parsed twice."""
        citing = [draft for draft in drafts if draft.cite and not draft.personal]
        for draft in sorted(citing, key=lambda each: str(each.cite)):
            with suppress(AletheiaError):  # `save` raises it in its turn
                draft = checked(draft)
                self._prepared[repr(draft)] = self._evidence(draft)

    def save(self, draft: Draft) -> Saved:
        draft = checked(draft)
        life = parse_duration(draft.ttl) if draft.ttl else None
        view, root = self._workspace.view, self._workspace.root
        scopes = rules.checked_scopes(view, root, draft.scope, must_fit=not draft.personal)
        prepared = self._prepared.pop(repr(draft), None)
        sealed, baseline = prepared or self._evidence(draft)
        notes = list(sealed.notes)
        if not draft.force:
            written = [draft.claim, draft.body, draft.source, *draft.tags, *draft.when]
            sharing.refuse_written_credentials(written)
            sharing.refuse_kept_credentials(self._workspace.symbols, sealed.anchors)
        if draft.kind not in (FACT, model.LESSON):
            if life:
                notes.append(Note(f"a {draft.kind} does not expire, so the ttl was left out"))
            life = None
        elif not sealed.anchors:
            if draft.pin:
                notes += _places_to_cite(self._workspace, draft.claim)
            if draft.kind == FACT:
                fate = f"it ranks low and expires in {draft.ttl or '90 days'}"
                remedy = "; a preference lasts as --kind rule" if draft.personal else ""
                notes.append(Note(f"no anchor checks this, so {fate}{remedy}"))
            life = life or UNANCHORED_LIFE
        if draft.kind == FACT and not draft.personal:
            notes += about_every_place(draft.claim, sealed.anchors)
        now = int(time.time())
        with self._writer.lock():
            replaced = self._to_supersede(draft)
            is_local = sharing.is_local(view, draft, sealed.anchors, replaced, notes)
            memory_id = self._writer.new_id()
            inherited_cues = dict.fromkeys(cue for old in replaced for cue in old.when)
            memory = Memory(
                id=memory_id,
                file=f"{self._writer.local_folder if is_local else MEMORIES}/{memory_id}.md",
                claim=draft.claim,
                anchors=sealed.texts,
                tags=tuple(draft.tags),
                body=_body(draft, replaced),
                confidence=float(draft.confidence),
                source=draft.source,
                created=now,
                updated=now,
                expires=now + life if life else None,
                supersedes=tuple(old.id for old in replaced),
                exact_names=sealed.needs_exact_names,
                claim_seal=seal_of_claim(draft.claim) if sealed.anchors else "",
                doubts=sealed.doubts if draft.kind == FACT else (),
                kind=draft.kind,
                scopes=scopes,
                baseline=baseline,
                when=tuple(draft.when or inherited_cues),  # a successor matters to the same tasks
            )
            if self._writer.revision() != self._revision:
                self._finder = None
            if not draft.force:
                self._refuse_conflict(memory)
            self._write(memory, replaced)
        notes += [Note(f"superseded {old.id}") for old in replaced]
        verdict = self._workspace.checker.verdict(memory)
        for why in (state.reason for state in verdict.anchors if state.freshness == model.ABSENT):
            notes.append(Note(f"it is served only where its anchors hold, and here {why}"))
        return Saved.of(verdict, notes)

    def _evidence(self, draft: Draft) -> tuple[Sealed, tuple[str, ...]]:
        """Return the draft's anchors, and the baseline if it is a rule."""
        workspace = self._workspace
        if draft.personal:
            sharing.refuse_project_code(draft.anchors, draft.cite, draft.pin)
            return _conditions(workspace.root, draft.anchors), ()
        bans: list[Anchor] = []
        specs = draft.anchors
        if draft.kind == model.RULE:
            bans, specs = rules.split_bans(workspace.symbols, workspace.root, specs)
        sealed = self._sealer.seal(draft.claim, specs, cite=draft.cite, pin=draft.pin)
        baseline = rules.take_baseline(workspace.view, bans, sealed.notes)
        return replace(sealed, anchors=[*bans, *sealed.anchors]), baseline

    def _to_supersede(self, draft: Draft) -> list[Memory]:
        if not draft.supersedes:
            return []
        store = self._workspace.current_store()
        by_id = {old.id: old for old in map(store.find, draft.supersedes)}
        for old in by_id.values():
            if old.statement_of:
                raise AletheiaError(
                    f"{old.id} is a statement of {old.statement_of}, which would still say it; "
                    f"edit that file, or run `{superseding_advice(old)}`"
                )
            if old.status != model.ACTIVE:
                newer = old.superseded_by or old.id
                raise Conflict(
                    f"{old.id} was already superseded by {newer}; read that with "
                    f"`aletheia get {newer}`, and supersede it if it is wrong",
                    newer,
                )
        return list(by_id.values())

    def _refuse_conflict(self, memory: Memory) -> None:
        if self._finder is None:
            self._revision = self._writer.revision()
            active = self._workspace.current_store().active()
            self._finder = ClashFinder(self._workspace.checker, active)
        if clash := next(self._finder.clashes_with(memory), None):
            old, how = clash.other, clash.how
            raise Conflict(
                f'this {how} {old.id} ("{shorten(old.claim, 200)}"); '
                f"replace that with --supersedes {old.id}, or keep both with --force",
                old.id,
            )

    def _write(self, memory: Memory, replaced: list[Memory]) -> None:
        # It names no successor and no time, so that two branches that do this agree.
        retirement: HeaderChanges = {"status": model.SUPERSEDED}
        rewritten = [old for old in replaced if self._writer.may_change(old.file)]
        for old in rewritten:
            self._writer.updated(old, retirement)  # fail before anything is written
        # The new one first: it retires the others even if a crash comes in between.
        self._writer.create(memory.file, header_of(memory), memory.body)
        for old in rewritten:
            self._writer.update(old, retirement)
        self._revision = self._writer.revision()
        if self._finder:
            self._finder.add(memory)
            self._finder.retired.update(memory.supersedes)


def _body(draft: Draft, replaced: list[Memory]) -> str:
    if draft.keep_body and not replaced:
        raise AletheiaError("there is no body to keep; name its memory with --supersedes ID")
    kept = [old.body for old in replaced] if draft.keep_body else []
    return "\n\n".join(filter(None, [*kept, draft.body]))


def _conditions(root: str, specs: Sequence[str]) -> Sealed:
    """Return a personal memory's anchors as typed. They say where it applies, and need not hold."""
    if len(specs) > MAX_ANCHORS:
        raise AletheiaError(f"a memory takes at most {MAX_ANCHORS} anchors; give fewer")
    anchors = list(dict.fromkeys(parse(spec, root) for spec in specs))
    for anchor in anchors:
        if anchor.pattern:
            patterns.occurs(anchor.pattern, b"")  # raises if it is malformed
        if "*" in anchor.path and not anchor.is_glob:
            raise AletheiaError(f"anchor {anchor} takes one path; for a glob, give --scope")
    return Sealed(anchors, [])


def _places_to_cite(workspace: Workspace, claim: str) -> list[Note]:
    """Return a note with the declarations that best fit the claim's words, if any do."""
    try:
        mapped = code_map(workspace.symbols, workspace.git, claim, _MAP_BUDGET)
    except AletheiaError:
        return []
    said = set(terms(claim))
    fitting = []
    for file in mapped.files:
        lines = workspace.view.lines(file.path)
        for declaration in file.declarations:
            code = " ".join([declaration.name, *lines[declaration.start - 1 : declaration.end]])
            shared = said.intersection(terms(code))
            if shared and declaration.kind != "type":
                at = Pointer(file.path, declaration.start, declaration.end)
                fitting.append((len(shared), at, declaration.name))
    fitting.sort(key=lambda entry: -entry[0])
    places = ", ".join(f"{at} ({name})" for _, at, name in fitting[:_MOST_PLACES])
    remedy = f"aletheia confirm {model.OWN_ID} --cite PATH:LINE"
    return [Note(f"its proof may be in {places}; `{remedy}` adds it")] if places else []
