"""Making untrusted text safe to print, and measuring it.

All text of the project leaves the program through `visible` or `redacted_data`, which take out
credentials. `shorten` does so too, since half of a credential could no longer be recognised.
"""

import json
import re
from typing import Any

from aletheia.text.credentials import redact, without_key_lines

# Control characters other than the tab, surrogates, and the marks that change text's direction.
_DANGEROUS = r"[\0-\x08\n-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]"
_END_OF_AN_ERROR = 2_000
_LONGEST_CREDENTIAL = 8_000
_AUTHORS_KEYS = ("claim", "old_claim", "body")


def one_line(text: str) -> str:
    """Return `text` on one line, and defused."""
    return defused(" ".join(text.split()))


def defused(line: str, *, is_authors: bool = False) -> str:
    """Return `line` unable to pass for a verdict, a terminal escape or a workflow command."""
    line = visible(line, is_authors=is_authors)
    return f" {line}".replace(" [ok]", " (ok)").replace("##[", "## [")[1:]


def visible(line: str, *, is_authors: bool = False) -> str:
    """Return `line` without credentials, and with control characters spelled as escapes.

    A claim or a body `is_authors` text: a seeming credential there was saved with --force.
    """
    if not is_authors:
        line = redact(line)
    if line.replace("\t", "").isprintable():
        return line
    return re.sub(_DANGEROUS, lambda char: repr(char[0])[1:-1], line)


def redacted_data(data: Any) -> Any:
    """Return JSON data without credentials, but for what a memory's author wrote."""
    if isinstance(data, str):
        return "\n".join(map(redact, without_key_lines(data).split("\n")))
    if isinstance(data, dict):
        return {
            key: value if key in _AUTHORS_KEYS else redacted_data(value)
            for key, value in data.items()
        }
    if isinstance(data, list | tuple):
        return [redacted_data(item) for item in data]
    return data


def lines_of(source: bytes) -> list[str]:
    """Return a whole file's lines, less what only the whole file shows to be a credential."""
    text = without_key_lines(source.decode(errors="replace")).removesuffix("\n")
    return text.split("\n") if text else []


def shorten(text: str, length: int) -> str:
    """Return `text` without credentials, and then cut to length."""
    text = redact(text[: length + _LONGEST_CREDENTIAL])
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def error_line(message: str) -> str:
    """Return an error on one line. One that repeats a huge input keeps its start and its remedy."""
    if len(message) > 2 * _END_OF_AN_ERROR:
        ending = redact(message[-_END_OF_AN_ERROR - _LONGEST_CREDENTIAL :])[-_END_OF_AN_ERROR:]
        message = f"{shorten(message, _END_OF_AN_ERROR)} {ending}"
    return one_line(message)


def count_tokens(text: str) -> int:
    """Estimate tokens on the high side: one for 3.5 ASCII characters, and one for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return (2 * plain + 6) // 7 + len(text) - plain


def json_length(text: str) -> int:
    """Return the length of `text` inside a JSON string, as JavaScript counts it."""
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]
    return len(escaped.encode("utf-16-le", "surrogatepass")) // 2


def plural(count: int, singular: str, many: str = "") -> str:
    """Return the count with its noun, such as `2 files`; `many` is an irregular plural."""
    if count == 1:
        return f"1 {singular}"
    return f"{count} {many or singular + 's'}"


def listed(items: list[str], most: int = 6) -> str:
    """Return the first few distinct items with commas between, and a count of the rest."""
    unique = list(dict.fromkeys(items))
    shown = ", ".join(unique[:most])
    return f"{shown} and {len(unique) - most} more" if len(unique) > most else shown
