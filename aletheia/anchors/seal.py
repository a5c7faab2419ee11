"""Making anchors fit to store: checked, sealed, and completed with those that they imply."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from aletheia.anchors import named, notes, places, user_input
from aletheia.anchors.anchor import MAX_ANCHORS, Anchor, Evidence
from aletheia.anchors.check import first_failure, state_of
from aletheia.anchors.kinds.fact import FactAnchor
from aletheia.anchors.kinds.file import Exists
from aletheia.anchors.kinds.quote import Quote
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.kinds.uses import uses_of
from aletheia.anchors.pin import pin as pinned
from aletheia.anchors.quote.search import status_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError, Unreadable
from aletheia.model import STALE, AnchorState, Memory, Note
from aletheia.text.credentials import redact

_UNSEALED = "so it is left unsealed and will not be followed if it moves"


@dataclass(frozen=True)
class Sealed:
    anchors: list[Anchor]
    notes: list[Note]  # what was added, and what the author should know
    doubts: tuple[str, ...] = ()  # for the memory to keep

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(str(anchor) for anchor in self.anchors)

    @property
    def needs_exact_names(self) -> bool:
        """Tell whether the memory must say that its names are in full, as no seal shows it."""
        return any(anchor.locates_others and not anchor.seal for anchor in self.anchors)


@dataclass
class Sealer:
    symbols: Symbols
    root: str

    def seal(
        self,
        claim: str,
        specs: Sequence[str],
        *,
        cite: Sequence[str] = (),
        pin: bool,
        is_prose: bool = True,
    ) -> Sealed:
        """Return the anchors of a new memory. Raises unless every one holds now."""
        _require_few(len(specs) + len(cite))
        symbols, root, prose = self.symbols, self.root, claim if is_prose else ""
        draft = _Draft(symbols, claim, prose)
        for spec in specs:
            draft.add(*user_input.read(symbols, root, spec))
        typed = list(draft.anchors)
        draft.add(*user_input.cited_anchors(symbols, root, prose, cite, draft.notes))
        draft.require_holding()
        draft.add_holders(typed)
        if pin:
            draft.add_pins(named.files_in(symbols.view.tree, root, prose, draft.anchors))
        draft.add_mentions()
        draft.add_files(named.files_in(symbols.view.tree, root, prose, draft.anchors))
        if not pin and not draft.quotes():
            draft.notes += notes.about_unchecked_values(symbols, prose, draft.anchors)
        return draft.finish()

    def reseal(self, evidence: Evidence, *, pin: bool = False, confirm: bool = True) -> Sealed:
        """Return the anchors at today's places, with today's seals. Raises if one has failed.

        Unless the claim is being confirmed, an anchor with doubts stays as it is and keeps them.
        """
        draft = _Draft(self.symbols, evidence.memory.claim, evidence.memory.claim)
        is_doubted = False
        for anchor in evidence.anchors:
            state = state_of(evidence, anchor)
            if state.freshness == STALE and not anchor.reseal_accepts_change:
                raise AletheiaError(state.reason)
            # What a doubted quote used is part of its old evidence.
            is_doubted = bool(state.doubts) or (anchor.is_derived and is_doubted)
            if is_doubted and not confirm:
                draft.add(anchor)
                continue
            if state.changed_lines:
                change = "  ".join(state.changed_lines)
                draft.note(f"accepted this change to its code: {change}", is_routine=True)
            successors = _renewed(evidence, anchor, state)
            if isinstance(anchor, FactAnchor) and not successors:
                pin = True  # what the fact stood for needs other evidence
            draft.add(*successors)
        draft.lead_facts()
        if pin:
            draft.add_pins()
            draft.add_mentions()
        return draft.finish(keeps_order=not confirm)


def _renewed(evidence: Evidence, anchor: Anchor, state: AnchorState) -> list[Anchor]:
    if anchor.is_self_locating:
        return anchor.renewed(evidence)
    if anchor.name:
        anchor = anchor.at(places.place_of(evidence, anchor))
    elif state.pointers:
        anchor = replace(anchor, path=state.pointers[0].path)
    return [anchor.sealed(evidence.symbols)]


@dataclass
class _Draft:
    """The anchors of one claim, while they are being put together."""

    symbols: Symbols
    claim: str  # which every check will be given
    prose: str  # in which names and paths are read: the claim, unless that is code
    anchors: list[Anchor] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def add(self, *anchors: Anchor) -> bool:
        """Seal and add the anchors, and tell whether any is new."""
        count = len(self.anchors)
        sealed = [anchor if anchor.seal else anchor.sealed(self.symbols) for anchor in anchors]
        self.anchors = list(dict.fromkeys([*self.anchors, *sealed]))
        return len(self.anchors) > count

    def note(self, text: str, *, is_routine: bool = False) -> None:
        self.notes.append(Note(text, is_routine))

    def quotes(self) -> list[Quote]:
        return [anchor for anchor in self.anchors if isinstance(anchor, Quote)]

    def add_mentions(self) -> None:
        """Note the other declarations that a quoted claim names, so that their loss is a doubt."""
        if self.quotes():
            self.add(*named.mentions_in(self.symbols, self.prose, self.anchors))

    def add_holders(self, typed: list[Anchor]) -> None:
        """Add a `symbol` for each declaration that holds evidence, so that it can travel."""
        given = list(self.anchors)
        for anchor in typed:
            holder = Symbol(anchor.path, anchor.holder(self.symbols, given, self.notes))
            if holder.name and self.add(holder):
                self.note(f"added {holder}, which holds the evidence", is_routine=True)

    def add_pins(self, named_files: Sequence[str] = ()) -> None:
        """Add facts and quotes for what the claim says, and a doubt for what the code denies."""
        pinning = pinned(self.symbols, self.prose, self.anchors, list(map(Exists, named_files)))
        self.notes += pinning.notes
        self.doubts += pinning.doubts
        self.add(*pinning.anchors)
        self.lead_facts()

    def lead_facts(self) -> None:
        """Add a `symbol` for each fact that has neither that nor a quote to travel with."""
        led = [anchor.place for anchor in self.anchors if anchor.locates_others]
        for fact in [anchor for anchor in self.anchors if isinstance(anchor, FactAnchor)]:
            if fact.holder(self.symbols, self.anchors, self.notes) and fact.place not in led:
                self.add(Symbol(fact.path, fact.name))

    def add_files(self, paths: list[str]) -> None:
        """Add an `exists` for each file that the claim names."""
        given = list(self.anchors)
        for path in paths:
            in_file = [anchor for anchor in given if anchor.path == path]
            if all(anchor.name or anchor.pattern or anchor.is_self_locating for anchor in in_file):
                self.add(exists := Exists(path))
                if given:
                    self.note(f"added {exists}, since the claim names that file", is_routine=True)
                else:
                    self.note(f"its one anchor is {exists}, which checks nothing of what it says")
            if is_code(path) and any(anchor.locates_others for anchor in in_file):
                risk = f"the claim names {path}, so it will not survive a move of that code"
                self.note(f"{risk}; say what the code does, not where it is")

    def require_holding(self) -> None:
        memory = Memory("ID", "", self.prose, exact_names=True)
        if failure := first_failure(Evidence(self.symbols, memory, self.anchors)):
            refusal = failure.refusal or failure.reason
            raise AletheiaError(f"anchor {failure.anchor} does not hold: {refusal}")

    def finish(self, *, keeps_order: bool = False) -> Sealed:
        kept = {anchor.seal: anchor for anchor in self.anchors if anchor.is_derived}
        own = [anchor for anchor in self.anchors if not anchor.is_derived]
        self.anchors = [self._unsealed_if_twin(anchor) for anchor in own]
        _require_few(len(self.anchors))
        self.require_holding()
        if not keeps_order:
            self._sort_quotes()
        for quote in self.quotes():
            uses = kept.get(quote.seal) or uses_of(self.symbols, quote, self.claim)
            self.anchors.insert(self.anchors.index(quote) + 1, uses)
        return Sealed(self.anchors, self.notes, tuple(map(redact, self.doubts)))

    def _sort_quotes(self) -> None:
        """Put each file's quotes in today's order, since any other is a doubt."""
        evidence = Evidence(self.symbols, Memory("ID", "", self.claim), self.anchors)
        paths = [quote.path for quote in self.quotes()]
        lines = {quote: status_of(evidence, quote).stretch.start for quote in self.quotes()}
        in_order = iter(sorted(lines, key=lambda quote: (paths.index(quote.path), lines[quote])))
        self.anchors = [next(in_order) if each in lines else each for each in self.anchors]

    def _unsealed_if_twin(self, anchor: Anchor) -> Anchor:
        """Drop the seal of a declaration with a twin: deleting it would look like moving it."""
        if not anchor.is_followed:
            return anchor
        real_path = self.symbols.view.tree.resolve(anchor.path)
        try:
            others = places.namesakes(self.symbols, real_path, anchor.name, certain=True)
            if not (twins := places.copies(self.symbols, others, anchor.name, anchor.seal)):
                return anchor
            self.note(f"{anchor.name} has an identical twin in {twins[0]}, {_UNSEALED}")
        except Unreadable as error:
            self.note(f"{anchor.name} may have an identical twin ({error!s}), {_UNSEALED}")
        return replace(anchor, seal="")


def _require_few(count: int) -> None:
    if count > MAX_ANCHORS:
        remedy = "split the claim into several"
        raise AletheiaError(f"{count} anchors is over the limit of {MAX_ANCHORS}; {remedy}")
