"""A memory that somebody asks to save, before any of it is trusted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from aletheia.errors import AletheiaError
from aletheia.model import DEFAULT_CONFIDENCE, FACT, MEMORY_KINDS
from aletheia.store.memory_file import MAX_BODY_BYTES, MAX_CLAIM_CHARACTERS
from aletheia.text.decoding import decode_argument

BODY_TOO_LONG = "the body is over the limit of 64 KiB; shorten it, or point to a file"
_LONGEST_LABEL = 100
_MOST_CUES, _LONGEST_CUE = 12, 300
_LISTS = ("anchors", "cite", "scope", "tags", "supersedes", "when")
_FLAGS = ("pin", "local", "force", "keep_body", "shared", "personal")


@dataclass(frozen=True)
class Draft:
    """The arguments of `remember`, which are also the keys of a batch line."""

    claim: str
    anchors: Sequence[str] = ()
    pin: bool = False
    body: str = ""
    tags: Sequence[str] = ()
    ttl: str | None = None
    confidence: float = DEFAULT_CONFIDENCE
    supersedes: Sequence[str] = ()
    source: str = "api"
    local: bool = False
    force: bool = False
    cite: Sequence[str] = ()
    kind: str = FACT
    scope: Sequence[str] = ()
    keep_body: bool = False
    shared: bool = False
    when: Sequence[str] = ()
    personal: bool = False


def draft_of(arguments: Mapping[str, Any]) -> Draft:
    """Return the draft that a call's arguments describe, passing over None and other names."""
    given = [field.name for field in fields(Draft) if arguments.get(field.name) is not None]
    return Draft(**{name: arguments[name] for name in given})


def checked(draft: Draft) -> Draft:
    """Return `draft` tidied, or raise if it is beyond the limits."""
    lists: dict[str, Any] = {name: as_list(getattr(draft, name)) for name in _LISTS}
    draft = replace(
        replace(draft, **lists),
        claim=decode_argument(draft.claim).strip(),
        body=decode_argument(draft.body).replace("\r\n", "\n").strip("\n"),
        source=decode_argument(draft.source).strip(),
        when=checked_cues(draft.when),
    )
    if not draft.claim:
        raise AletheiaError("the claim is empty; state one fact in a sentence")
    if len(draft.claim) > MAX_CLAIM_CHARACTERS:
        raise AletheiaError(
            f"the claim has {len(draft.claim):,} characters, over the limit of 2,000; "
            "state one fact and move the detail to the body"
        )
    if len(draft.body.encode()) > MAX_BODY_BYTES:
        raise AletheiaError(BODY_TOO_LONG)
    require_kind(draft.kind)
    if not 0 <= draft.confidence <= 1:
        raise AletheiaError(f"confidence {draft.confidence} is out of range; give 0 to 1")
    if any(len(label) > _LONGEST_LABEL for label in (*draft.tags, draft.source)):
        raise AletheiaError(f"a tag or source is over {_LONGEST_LABEL} characters; shorten it")
    tags = [tag.strip() for tag in draft.tags if tag.strip()]
    return replace(draft, tags=list(dict.fromkeys(tags)))


def checked_cues(when: str | Sequence[str]) -> list[str]:
    """Return the phrases of `when` tidied, or raise if they are beyond the limits."""
    cues = list(dict.fromkeys(" ".join(cue.split()) for cue in as_list(when) if cue.strip()))
    if len(cues) > _MOST_CUES or any(len(cue) > _LONGEST_CUE for cue in cues):
        raise AletheiaError(
            f"when takes at most {_MOST_CUES} phrases of {_LONGEST_CUE} characters; "
            "give two or three short ones"
        )
    return cues


def require_kind(kind: str) -> None:
    if kind not in MEMORY_KINDS:
        raise AletheiaError(f"{kind!r} is no kind; give one of {', '.join(MEMORY_KINDS)}")


def from_data(data: object, defaults: Draft) -> Draft:
    """Return the draft that a JSON object describes, with `defaults` for the keys it lacks."""
    if not isinstance(data, dict):
        raise AletheiaError('not a JSON object; write {"claim": "…"}, one on each line')
    if "scopes" in data:  # as a memory's file and its JSON spell it
        data = {"scope" if key == "scopes" else key: value for key, value in data.items()}
    given = checked_keys(data, [field.name for field in fields(Draft)])
    if "claim" not in given:
        raise AletheiaError('there is no claim; write {"claim": "…"}')
    draft = replace(defaults, **given)
    # In JSON `\b` is a backspace, which no pattern wants: it was a word boundary.
    return replace(draft, anchors=[text.replace("\b", r"\b") for text in as_list(draft.anchors)])


def checked_keys(data: dict[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """Return an object without its nulls. Raises for an unknown key or a value of a wrong type."""
    given = {key: value for key, value in data.items() if value is not None}
    for key, value in given.items():
        if key not in known:
            raise AletheiaError(f"unknown key {key!r}; the keys are {', '.join(known)}")
        if expected := _type_error(key, value):
            raise AletheiaError(f"{key} must be {expected}")
    return given


def _type_error(key: str, value: object) -> str | None:
    if key in _FLAGS:
        return None if isinstance(value, bool) else "true or false"
    if key == "confidence":
        return None if type(value) in (int, float) else "a number from 0 to 1"
    if key in _LISTS and not isinstance(value, str):
        is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
        return None if is_texts else "a list of strings"
    return None if isinstance(value, str) else "a string"


def as_list(value: str | Sequence[str]) -> list[str]:
    """Return arguments as a list of text; one string is a list of one."""
    texts = [value] if isinstance(value, str) else value
    return [decode_argument(text) for text in texts]
