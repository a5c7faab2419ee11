"""The kinds of anchor, and reading an anchor of any kind."""

from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module

from aletheia.anchors.anchor import Anchor, CheckResult, Evidence
from aletheia.errors import AletheiaError
from aletheia.model import AnchorState, Memory, Verdict

# The module and class of each kind. The module is imported on first use, for speed.
KINDS = {
    "symbol": "symbol.Symbol",
    "contains": "contains.Contains",
    "exists": "file.Exists",
    "file": "file.File",
    "within": "contains.Within",
    "body": "symbol.Body",
    "absent": "absent.Absent",
    "quote": "quote.Quote",
    "mention": "mention.Mention",
    "fact": "fact.FactAnchor",
    "sites": "sites.Sites",
    "uses": "uses.Uses",
    "missing": "absent.NoFile",
}


@dataclass(frozen=True)
class MalformedAnchor(Anchor):
    """Text that is no anchor. It never holds, and says why."""

    text: str = ""
    fault: str = ""

    def __str__(self) -> str:
        return self.text

    def check(self, evidence: Evidence) -> CheckResult:
        raise AletheiaError(self.fault)


def parse(text: str, root: str | None = None) -> Anchor:
    """Read one anchor. Given `root`, an absolute path inside it is accepted too."""
    name, _, rest = text.lstrip().partition(":")
    if name not in KINDS:
        raise AletheiaError(f"anchor {text!r} does not start with a kind: {', '.join(KINDS)}")
    module, _, class_name = KINDS[name].partition(".")
    kind: type[Anchor] = getattr(import_module(f"{__name__}.{module}"), class_name)
    return kind.parse(rest, root)


def all_anchors(memory: Memory) -> list[Anchor]:
    """Return one anchor for each that the memory lists, malformed or not."""
    return [parse_stored(text) for text in memory.anchors]


def anchors_of(memory: Memory) -> list[Anchor]:
    """Return those that are well formed; the checker is the one to report the others."""
    return [anchor for anchor in all_anchors(memory) if not isinstance(anchor, MalformedAnchor)]


def anchors_with_states(verdict: Verdict) -> list[tuple[Anchor, AnchorState]]:
    """Return each anchor that was checked for a verdict, with its outcome."""
    return [(parse_stored(state.anchor), state) for state in verdict.anchors]


@lru_cache(maxsize=50_000)
def parse_stored(text: str) -> Anchor:
    """Read an anchor of a stored memory. This never raises: what is no anchor is Malformed."""
    try:
        return parse(text)
    except AletheiaError as error:
        return MalformedAnchor("", text=text, fault=str(error))
