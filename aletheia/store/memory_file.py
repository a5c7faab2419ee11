"""Reading, writing and editing a memory file: a YAML header between `---` lines, then a body."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from aletheia.anchors.anchor import MAX_ANCHORS
from aletheia.anchors.kinds import KINDS
from aletheia.clock import parse_timestamp, timestamp
from aletheia.errors import AletheiaError
from aletheia.model import ACTIVE, FACT, MEMORY_KINDS, SUPERSEDED, Memory
from aletheia.repo.paths import normalise
from aletheia.store import yaml_header
from aletheia.store.yaml_header import Bare, HeaderChanges, MalformedMemory
from aletheia.text.decoding import WrongEncoding, decode_memory, is_utf16

MAX_CLAIM_CHARACTERS = 2_000
MAX_BODY_BYTES = 64 * 1024
MAX_FILE_BYTES = 256 * 1024
_CUT_SHORT = r"^claim:[^#\n]* #\d"  # as in "see #12", which nobody means as a comment
_FENCED = re.compile(
    r"\A\s*---(?:[ \t]+#[^\n]*|[ \t]*)\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)",
    re.DOTALL | re.MULTILINE,
)


def read(raw: bytes) -> dict[str, Any]:
    """Return the arguments for a Memory, as JSON data, or raise Malformed."""
    if len(raw) > MAX_FILE_BYTES:
        raise MalformedMemory(1, "it is over the limit of 256 KiB for a memory file; shorten it")
    text = text_of(raw)
    header, body = parse(text)
    if len(body.encode()) > MAX_BODY_BYTES:
        line = _line_at(text, split(text)[2])
        raise MalformedMemory(line, "the body is over the limit of 64 KiB; shorten it")
    if "scope" in header and _kind(header.get("kind")) != FACT:  # as the option is spelled
        header.setdefault("scopes", header["scope"])
    fields: dict[str, Any] = {"body": body}
    for key, value in header.items():
        try:
            if key in _READERS and value not in (None, ""):
                fields[key] = _READERS[key](value)
            elif key not in _READERS and key.lower() in ("anchor", "anchors"):
                raise ValueError("would never be checked; the key is spelled anchors")
        except ValueError as error:
            raise MalformedMemory(_line_of(key, text), f"{key} {error}") from None
    if isinstance(header.get("claim"), Bare) and re.search(_CUT_SHORT, text, re.MULTILINE):
        raise MalformedMemory(_line_of("claim", text), "YAML ends the claim at #; put it in quotes")
    if not fields.get("claim"):
        raise MalformedMemory(1, 'it has no claim; add a line claim: "…" to the header')
    return fields


def text_of(raw: bytes) -> str:
    """Return the file's text with LF line ends, even if it was saved with CR alone."""
    try:
        text = decode_memory(raw)
    except WrongEncoding as error:
        raise MalformedMemory(1, str(error)) from None
    return text if "\n" in text else text.replace("\r", "\n")


def parse(text: str) -> tuple[dict[str, Any], str]:
    """Return the header's fields, whose scalars are all text or None, and the body."""
    start, end, body_start = split(text)
    header = text[start:end]
    fields = yaml_header.load_own(header) or yaml_header.load_any(header, _line_at(text, start))
    return fields, text[body_start:].strip("\n")


def split(text: str) -> tuple[int, int, int]:
    """Return the offsets of the header's start, of its end, and of the body."""
    if line := conflict_marker_line(text):
        raise MalformedMemory(line, "it has merge conflict markers; keep one side and delete them")
    if fenced := _FENCED.match(text):
        return fenced.start(1), fenced.end(1), fenced.end()
    if text.lstrip().startswith("---"):
        raise MalformedMemory(1, "the header is never closed; end it with a line of ---")
    raise MalformedMemory(1, 'it has no header; start it with the lines ---, claim: "…" and ---')


def conflict_marker_line(text: str) -> int:
    """Return the line of the first marker that is not an example in a code block, or 0."""
    if "<<<<<<<" not in text:
        return 0
    in_code = False
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith(("```", "~~~")):
            in_code = not in_code
        elif not in_code and line.partition(" ")[0] == "<<<<<<<":
            return number
    return 0


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _line_of(key: str, text: str) -> int:
    match = re.search(rf"^[ {{\"']*{re.escape(key)}\b", text, re.MULTILINE)
    return _line_at(text, match.start()) if match else 1


# Writing and editing


def header_of(memory: Memory) -> dict[str, Any]:
    """Return the fields in the order in which they are written, with None for those not set."""
    created, updated, expires = (
        None if moment is None else timestamp(moment)
        for moment in (memory.created, memory.updated, memory.expires)
    )
    return {
        "id": memory.id,
        "claim": memory.claim,
        "kind": None if memory.kind == FACT else memory.kind,
        "statement_of": memory.statement_of or None,
        "judged": memory.judged or None,
        "when": list(memory.when),
        "scopes": list(memory.scopes),
        "confidence": memory.confidence,
        "status": memory.status,
        "source": memory.source or None,
        "created": created,
        "updated": updated,
        "expires": expires,
        "supersedes": list(memory.supersedes),
        "superseded_by": memory.superseded_by or None,
        "tags": list(memory.tags),
        "anchors": list(memory.anchors),
        "exact_names": memory.exact_names or None,
        "claim_seal": memory.claim_seal or None,
        "doubts": list(memory.doubts),
        "baseline": list(memory.baseline),
        "kept_with": list(memory.kept_with),
        "overruled": list(memory.overruled),
    }


def render(header: Mapping[str, object], body: str) -> str:
    """Return the text of a new file, leaving out the fields that are None."""
    given = {key: value for key, value in header.items() if value is not None}
    fields = "".join(yaml_header.render_field(key, value) for key, value in given.items())
    return f"---\n{fields}---\n{body}\n" if body else f"---\n{fields}---\n"


def edit(raw: bytes, changes: HeaderChanges) -> bytes | None:
    """Return the file with these fields set, keeping unknown keys, comments and the body.

    The result is read back, and is None if anything else in it would change its meaning.
    """
    try:
        text = text_of(raw)
        expected_header, expected_body = parse(text)
        start, end, _ = split(text)
        edited = _with_header(raw, text, start, end, yaml_header.update(text[start:end], changes))
        header, body = parse(text_of(edited))
    except (MalformedMemory, ValueError):
        return None
    for key, value in changes.items():
        expected_header[key] = value if isinstance(value, str) else list(value)
        if not value:
            del expected_header[key]
            header.pop(key, None)
    if "anchors" in changes and isinstance(header.get("anchors"), list):
        header["anchors"] = [anchor for anchor in header["anchors"] if anchor]
    return edited if (header, body) == (expected_header, expected_body) else None


def _with_header(raw: bytes, text: str, start: int, end: int, header: str) -> bytes:
    """Return `raw`, which reads as `text`, with that span replaced and every other byte kept."""
    if is_utf16(raw) or b"\n" not in raw:
        raw = text.encode()
    lines = raw.split(b"\n")
    first, last = text.count("\n", 0, start), text.count("\n", 0, end)
    ending = b"\r" if lines[first - 1].endswith(b"\r") else b""
    old_bytes = dict(zip(text[start:end].split("\n"), lines[first:last], strict=False))
    new_lines = header.split("\n")[:-1]
    lines[first:last] = [old_bytes.get(line, line.encode() + ending) for line in new_lines]
    return b"\n".join(lines)


# The fields. Each reader returns JSON data, or raises ValueError with what follows the key's name.


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text; put it in quotes")
    return str(value).strip()


def _claim(value: Any) -> str:
    if len(claim := _text(value)) > MAX_CLAIM_CHARACTERS:
        raise ValueError("is over the limit of 2,000 characters; move the detail to the body")
    return claim


def _words(value: Any) -> list[str]:
    items = value if isinstance(value, list) else _text(value).split(",")
    return [word for item in items if item is not None and (word := _text(item))]


def _texts(value: Any) -> list[str]:
    return _words(value if isinstance(value, list) else [value])


def _anchors(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    uses = sum(str(item).startswith("uses:") for item in items)  # one follows each quote
    if max(len(items) - uses, uses) > MAX_ANCHORS:
        raise ValueError(f"are over the limit of {MAX_ANCHORS}; split the claim into several")
    return [_anchor(item) for item in items if item is not None]


def _anchor(item: Any) -> str:
    # `- symbol: a.py::f`, with a space, is a mapping to YAML and an anchor to anyone else.
    if isinstance(item, dict) and len(item) == 1 and (kind := next(iter(item))) in KINDS:
        return f"{kind}:{_text(item[kind])}"
    if not isinstance(item, str):
        raise ValueError("must each be one piece of text; put each in 'single quotes'")
    return str(item).strip("\n")


def _confidence(value: Any) -> float:
    with suppress(ValueError):
        if 0 <= (number := float(_text(value))) <= 1:
            return number
    raise ValueError("must be a number from 0 to 1, such as 0.8")


def _status(value: Any) -> str:
    if (status := _text(value).lower()) not in (ACTIVE, SUPERSEDED):
        raise ValueError(f"must be {ACTIVE} or {SUPERSEDED}")
    return status


def _kind(value: Any) -> str:
    """Return the kind. Any other word is a fact, as people have used this key for their own."""
    kind = str(value).strip().lower()
    return kind if kind in MEMORY_KINDS else FACT


def _document(value: Any) -> str:
    try:
        return normalise(_text(value), None)
    except AletheiaError:
        raise ValueError("must be the path of a file in the project") from None


def _time(value: Any) -> float:
    try:
        return parse_timestamp(_text(value))
    except (ValueError, OverflowError):
        raise ValueError("must be a date like 2026-12-01 or 2026-12-01T10:00:00Z") from None


_READERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(["source", "superseded_by", "claim_seal"], _text),
    **dict.fromkeys(["when", "scopes", "doubts", "baseline", "overruled"], _texts),
    **dict.fromkeys(["tags", "supersedes", "kept_with"], _words),
    **dict.fromkeys(["created", "updated", "expires"], _time),
    "claim": _claim,
    "anchors": _anchors,
    "confidence": _confidence,
    "status": _status,
    "kind": _kind,
    "statement_of": _document,
    "judged": lambda value: str(value).strip().lower(),
    "exact_names": lambda value: _text(value).lower() in ("true", "yes"),
}
