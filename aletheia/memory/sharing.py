"""The one rule for what a memory may keep, and for whether it may be shared."""

from collections.abc import Sequence

from aletheia.anchors.anchor import Anchor, Evidence
from aletheia.anchors.check import state_of
from aletheia.anchors.kinds.file import Exists
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.memory.draft import Draft
from aletheia.model import Memory, Note
from aletheia.repo.view import View
from aletheia.text import credentials

_CONDITIONS = ("exists", "contains", "absent")


def is_local(
    view: View, draft: Draft, anchors: Sequence[Anchor], replaced: list[Memory], notes: list[Note]
) -> bool:
    """Tell whether a new memory stays out of git. Raises if it can be neither that nor shared."""
    if draft.local and draft.shared:
        raise AletheiaError("a memory cannot be both local and shared; give one of the two")
    if draft.personal:
        if draft.local or draft.shared:
            raise AletheiaError("a personal memory is neither local nor shared; give only one")
        return True
    if draft.local:
        cause, remedy = "", "drop --local"
    elif path := _private_source(view, anchors):
        cause, remedy = _is_private(path), "cite a file that git shares"
        if draft.shared:
            raise AletheiaError(f"it cannot be shared, because {cause}; {remedy}")
    elif (local := [old.id for old in replaced if old.local]) and not draft.shared:
        cause, remedy = f"it replaces {local[0]}, which is local", "give --shared"
    else:
        return False
    if shared := [old.id for old in replaced if not old.local]:
        why = f" (because {cause})" if cause else ""
        raise AletheiaError(
            f"a local memory{why} cannot supersede {shared[0]}, which is shared: everyone else "
            f"would lose it; {remedy}"
        )
    if cause:
        text = f"it is local and stays out of git, because {cause}; to share it, {remedy}"
        notes.append(Note(text))
    return True


def refuse_project_code(anchors: Sequence[str], cite: Sequence[str], pin: bool) -> None:
    """Raise if a personal memory would keep some of a project's text, or a seal of it."""
    if cite or pin or any(text.strip().partition(":")[0] not in _CONDITIONS for text in anchors):
        raise AletheiaError(
            "a personal memory cannot cite or pin code; say where it applies with exists:PATH, "
            "contains:PATH::REGEX or absent:GLOB::REGEX, or save it in the project instead"
        )


def _private_source(view: View, anchors: Sequence[Anchor]) -> str:
    """Return a private file of which these anchors keep more than the name, if there is one."""
    keeping = [each for each in anchors if not (each.is_glob or isinstance(each, Exists))]
    return min(view.private_paths(path for each in keeping for path in each.paths), default="")


def refuse_private_source(view: View, anchors: Sequence[Anchor]) -> None:
    """Raise unless these anchors may be written to a shared memory."""
    if path := _private_source(view, anchors):
        raise AletheiaError(
            f"the memory is shared, but {_is_private(path)}; cite a file that git shares, or "
            "forget the memory and save it again, which makes it local"
        )


def _is_private(path: str) -> str:
    return f"its evidence is in {path}, which git ignores or encrypts"


def refuse_written_credentials(texts: Sequence[str]) -> None:
    for text in texts:
        if kind := credentials.find(text):
            raise AletheiaError(
                f"the text seems to hold a credential ({kind}), and memories are shared; "
                "say where the secret is kept instead, or use --force if it is none"
            )


def refuse_kept_credentials(symbols: Symbols, anchors: Sequence[Anchor]) -> None:
    """Raise if the code that these anchors keep seems to hold a credential."""
    for anchor in anchors:
        if kind := _credential_behind(symbols, anchor):
            raise AletheiaError(
                f"the code to be kept from {anchor.path} seems to hold a credential ({kind}), and "
                "memories are shared; anchor other lines, or use --force if it is none"
            )


def _credential_behind(symbols: Symbols, anchor: Anchor) -> str | None:
    kept = anchor.kept_code()
    if not (anchor.is_quote and credentials.REDACTED in kept):
        return credentials.find(kept)
    # A quote is redacted as it is taken, so its file has to tell what stood there.
    evidence = Evidence(symbols, Memory("ID", "", exact_names=True), [anchor])
    code = symbols.code(anchor.path).decode(errors="replace")
    for at in state_of(evidence, anchor).pointers:
        lines = code.split("\n")[at.start - 1 : at.end]
        if lines != credentials.without_key_lines(code).split("\n")[at.start - 1 : at.end]:
            return "a private key"
        if kind := credentials.find("\n".join(lines)):
            return kind
    return None
