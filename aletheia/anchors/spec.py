"""An anchor, and the one-line form in which it is stored."""

from __future__ import annotations

from functools import lru_cache

from aletheia.errors import AletheiaError
from aletheia.files.paths import normalise
from aletheia.record import Record

MAX_ANCHORS = 64
SEAL_DIGITS = 16

FORMS = {
    "symbol": "symbol:PATH::NAME",
    "contains": "contains:PATH::REGEX",
    "exists": "exists:PATH",
    "file": "file:PATH",
    "within": "within:PATH::NAME::REGEX",
    "body": "body:PATH::NAME",
    "absent": "absent:GLOB::REGEX",
}
_SEALED_KINDS = ("symbol", "body", "file")


class Anchor(Record):
    kind: str
    path: str  # for `absent`, a glob
    name: str = ""
    pattern: str = ""
    seal: str = ""

    def __str__(self) -> str:
        place = "::".join(part for part in (self.path, self.name, self.pattern) if part)
        return f"{self.kind}:{place}@{self.seal}" if self.seal else f"{self.kind}:{place}"


@lru_cache(maxsize=50_000)
def parse(text: str, root: str | None = None) -> Anchor:
    """Given `root`, an absolute path inside it is accepted too."""
    kind, _, rest = text.lstrip().partition(":")
    form = FORMS.get(kind)
    if form is None:
        raise AletheiaError(f"anchor {text!r} does not start with a kind: {', '.join(FORMS)}")
    seal = ""
    if kind in _SEALED_KINDS:
        head, at, tail = rest.rstrip().rpartition("@")
        if at and 6 <= len(tail) <= 64 and not tail.lower().strip("0123456789abcdef"):
            rest, seal = head, tail.lower()
    parts = rest.split("::", form.count("::"))
    if len(parts) <= form.count("::") or not all(part.strip() for part in parts):
        raise AletheiaError(f"anchor {text!r} is incomplete; write {form}")
    path = (_normalise_glob if kind == "absent" else normalise)(parts[0].strip(), root)
    name = parts[1].strip() if "NAME" in form else ""
    # Either would be read back as something else.
    if path != path.strip() or path.endswith(":") or name.endswith(":"):
        raise AletheiaError(f"anchor {text!r} has a stray colon or space; write {form}")
    return Anchor(kind, path, name, parts[-1] if "REGEX" in form else "", seal)


def parse_valid(texts: tuple[str, ...]) -> list[Anchor]:
    """Leaves out what does not parse; the checker is the one to report that."""
    anchors = []
    for text in texts:
        try:
            anchors.append(parse(text))
        except AletheiaError:
            continue
    return anchors


def _normalise_glob(glob: str, root: str | None) -> str:
    """As in .gitignore, `*.py` fits at any depth and a leading slash ties it to the root."""
    if "\\]" in glob:  # escaped brackets, not Windows folders; the path stands for itself
        glob = glob.replace("\\[", "[").replace("\\]", "]")
    try:
        path = normalise(glob, root)
    except AletheiaError:
        if not glob.startswith("/"):
            raise
        path = normalise(glob[1:])
    is_tied = "/" in glob.replace("\\", "/").rstrip("/")
    return f"/{path}" if is_tied and "/" not in path and path != "." else path
