"""Making anchors fit to store: checked, sealed, and completed with those that they imply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from aletheia.anchors import citations, notes, pin, places, user_input
from aletheia.anchors.anchor import MAX_ANCHORS, Anchor, Evidence, Place
from aletheia.anchors.check import first_failure, state_of
from aletheia.anchors.kinds.exists import Exists
from aletheia.anchors.kinds.fact import FactAnchor
from aletheia.anchors.kinds.quote import Quote
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.kinds.uses import uses_of
from aletheia.anchors.named_files import NamedFiles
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


class Sealer:
    def __init__(self, symbols: Symbols, root: str) -> None:
        self._symbols = symbols
        self._root = root
        self._named_files = NamedFiles(symbols.view.tree, root)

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
        draft = _Draft(self._symbols, claim, is_prose=is_prose)
        claim = claim if is_prose else ""
        for spec in specs:
            for anchor in user_input.read(self._symbols, self._root, spec):
                draft.add(anchor)
        typed = list(draft.anchors)
        draft.add_quotes(self._root, cite)
        draft.require_holding()
        draft.add_holders(typed)
        if pin:
            draft.add_pins(self._named_files.of(claim, draft.anchors))
        draft.add_mentions()
        draft.add_files(self._named_files.of(claim, draft.anchors))
        if not pin:
            draft.note_unchecked_values()
        return draft.finish()

    def reseal(self, evidence: Evidence, *, pin: bool = False, confirm: bool = True) -> Sealed:
        """Return the anchors at today's places, with today's seals. Raises if one has failed.

        Unless the claim is being confirmed, an anchor with doubts stays as it is and keeps them.
        """
        draft = _Draft(self._symbols, evidence.memory.claim)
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
                draft.notes.append(
                    Note(
                        f"accepted this change to its code: {'  '.join(state.changed_lines)}",
                        is_routine=True,
                    )
                )
            successors = _renewed(evidence, anchor, state)
            if isinstance(anchor, FactAnchor) and not successors:
                pin = True  # what the fact stood for needs other evidence
            for successor in successors:
                draft.add(successor)
        draft.lead_facts()
        if pin:
            draft.add_pins()
            draft.add_mentions()
        return draft.finish()


def _renewed(evidence: Evidence, anchor: Anchor, state: AnchorState) -> list[Anchor]:
    if anchor.is_self_locating:
        return anchor.renewed(evidence)
    if anchor.name:
        anchor = anchor.at(places.place_of(evidence, anchor))
    elif state.pointers:
        anchor = replace(anchor, path=state.pointers[0].path)
    return [anchor.sealed(evidence.symbols)]


class _Draft:
    """The anchors of one claim, while they are being put together."""

    def __init__(self, symbols: Symbols, claim: str, *, is_prose: bool = True) -> None:
        self._symbols = symbols
        self._stored_claim = claim  # which every check will be given
        self._claim = claim if is_prose else ""  # in which names and paths are read
        self.anchors: list[Anchor] = []
        self.notes: list[Note] = []
        self.doubts: list[str] = []

    def add(self, anchor: Anchor) -> bool:
        """Seal and add the anchor, and tell whether it is new."""
        sealed = anchor if anchor.seal else anchor.sealed(self._symbols)
        if sealed in self.anchors:
            return False
        self.anchors.append(sealed)
        return True

    def add_quotes(self, root: str, cited: Sequence[str]) -> None:
        for anchor in citations.cited_anchors(self._symbols, root, self._claim, cited, self.notes):
            self.add(anchor)

    def add_mentions(self) -> None:
        """Note the other declarations that a quoted claim names, so that their loss is a doubt."""
        if self._quotes():
            for mention in citations.mentions_in(self._symbols, self._claim, self.anchors):
                self.add(mention)

    def _quotes(self) -> list[Quote]:
        return [anchor for anchor in self.anchors if isinstance(anchor, Quote)]

    def add_holders(self, typed: list[Anchor]) -> None:
        """Add a `symbol` for each declaration that holds evidence, so that it can travel."""
        given = list(self.anchors)
        for anchor in typed:
            name = anchor.holder(self._symbols, given, self.notes)
            if name and self.add(Symbol(anchor.path, name)):
                self.notes.append(
                    Note(
                        f"added symbol:{Place(anchor.path, name)}, which holds the evidence",
                        is_routine=True,
                    )
                )

    def add_pins(self, named_files: Sequence[str] = ()) -> None:
        """Add facts and quotes for what the claim says, and a doubt for what the code denies."""
        files = [Exists(path) for path in named_files]
        pinning = pin.pin(self._symbols, self._claim, self.anchors, files)
        self.notes += pinning.notes
        self.doubts += pinning.doubts
        for anchor in pinning.anchors:
            self.add(anchor)
        self.lead_facts()

    def lead_facts(self) -> None:
        """Add a `symbol` for each fact that has neither that nor a quote to travel with."""
        led = [Place(anchor.path, anchor.name) for anchor in self.anchors if anchor.locates_others]
        for fact in [anchor for anchor in self.anchors if isinstance(anchor, FactAnchor)]:
            name = fact.holder(self._symbols, self.anchors, self.notes)
            if name and Place(fact.path, name) not in led:
                self.add(Symbol(fact.path, name))

    def add_files(self, named: list[str]) -> None:
        """Add an `exists` for each file that the claim names."""
        given = list(self.anchors)
        for path in named:
            in_file = [anchor for anchor in given if anchor.path == path]
            if all(anchor.name or anchor.pattern or anchor.is_self_locating for anchor in in_file):
                self.add(Exists(path))
                self.notes.append(
                    Note(f"added exists:{path}, since the claim names that file", is_routine=True)
                    if given
                    else Note(
                        f"its one anchor is exists:{path}, which checks nothing of what it says"
                    )
                )
            if is_code(path) and any(anchor.locates_others for anchor in in_file):
                self.notes.append(
                    Note(
                        f"the claim names {path}, so it will not survive a move of that code; "
                        "say what the code does, not where it is"
                    )
                )

    def note_unchecked_values(self) -> None:
        if self._quotes():
            return
        if values := pin.unchecked_values(self._symbols, self._claim, self.anchors):
            self.notes.append(notes.unchecked_values(values))

    def require_holding(self) -> None:
        memory = Memory("ID", "", self._claim, exact_names=True)
        failure = first_failure(Evidence(self._symbols, memory, self.anchors))
        if failure:
            refusal = failure.refusal or failure.reason
            raise AletheiaError(f"anchor {failure.anchor} does not hold: {refusal}")

    def finish(self) -> Sealed:
        kept = {anchor.seal: anchor for anchor in self.anchors if anchor.is_derived}
        own = [anchor for anchor in self.anchors if not anchor.is_derived]
        self.anchors = [self._unsealed_if_twin(anchor) for anchor in own]
        _require_few(len(self.anchors))
        self.require_holding()
        for quote in self._quotes():
            uses = kept.get(quote.seal) or uses_of(self._symbols, quote, self._stored_claim)
            self.anchors.insert(self.anchors.index(quote) + 1, uses)
        doubts = tuple(map(redact, self.doubts))
        return Sealed(self.anchors, self.notes, doubts)

    def _unsealed_if_twin(self, anchor: Anchor) -> Anchor:
        """Drop the seal of a declaration with a twin: deleting it would look like moving it."""
        if not anchor.is_followed:
            return anchor
        real_path = self._symbols.view.tree.resolve(anchor.path)
        try:
            others = places.namesakes(self._symbols, real_path, anchor.name, certain=True)
            twins = places.copies(self._symbols, others, anchor.name, anchor.seal)
        except Unreadable as error:
            self.notes.append(
                Note(f"{anchor.name} may have an identical twin ({error!s}), {_UNSEALED}")
            )
            return replace(anchor, seal="")
        if twins:
            self.notes.append(
                Note(f"{anchor.name} has an identical twin in {twins[0]}, {_UNSEALED}")
            )
            return replace(anchor, seal="")
        return anchor


def _require_few(count: int) -> None:
    if count > MAX_ANCHORS:
        raise AletheiaError(
            f"{count} anchors is over the limit of {MAX_ANCHORS}; split the claim into several"
        )
