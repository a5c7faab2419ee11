"""Turning bytes into text, and untrusted text into something safe to print."""

from __future__ import annotations

import json

_UTF8_BOM = b"\xef\xbb\xbf"
_UTF16_BOMS = (b"\xff\xfe", b"\xfe\xff")
_DIRECTION_MARKS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def decode(raw: bytes) -> str:
    """Text with LF line ends and no BOM, from UTF-8, UTF-16 or, failing those, Latin-1."""
    if raw.startswith(_UTF16_BOMS):
        text = raw.decode("utf-16", "replace")
    else:
        raw = raw.removeprefix(_UTF8_BOM)
        try:
            text = raw.decode("utf-8")
        except UnicodeDecodeError:
            text = _decode_mixed(raw)
    return text.replace("\r\n", "\n")


def _decode_mixed(raw: bytes) -> str:
    # Byte by byte, so that one stray byte does not garble the valid UTF-8 around it.
    stray_to_latin1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
    return raw.decode("utf-8", "surrogateescape").translate(stray_to_latin1)


def to_source(raw: bytes) -> bytes:
    """A file as parsers and patterns see it: valid UTF-8, LF line ends, no BOM."""
    return raw.replace(b"\r\n", b"\n") if raw.isascii() else decode(raw).encode()


def with_ascii_intact(raw: bytes) -> bytes:
    """Enough for finding ASCII words, and far cheaper than `to_source`."""
    return to_source(raw) if raw.startswith(_UTF16_BOMS) else raw


def is_binary(raw: bytes) -> bool:
    return b"\0" in raw[:8000] and not raw.startswith(_UTF16_BOMS)


def line_at(source: bytes, offset: int) -> int:
    return source.count(b"\n", 0, offset) + 1


def one_line(text: str) -> str:
    """`text` on one line, unable to pass for a verdict, a terminal escape or a workflow command."""
    return defused(" ".join(text.split()))


def defused(line: str) -> str:
    if not line.isprintable():
        line = "".join(repr(char)[1:-1] if _is_dangerous(char) else char for char in line)
    if "[" in line:
        line = f" {line}".replace(" [ok]", " (ok)").replace("##[", "## [")[1:]
    return line


def _is_dangerous(char: str) -> bool:
    is_control = (char < " " and char != "\t") or "\x7f" <= char <= "\x9f"
    return is_control or "\ud800" <= char <= "\udfff" or char in _DIRECTION_MARKS


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def count_tokens(text: str) -> int:
    """An estimate on the high side: 3.5 ASCII characters a token, and one for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return (2 * plain + 6) // 7 + len(text) - plain


def json_length(text: str) -> int:
    """The length of `text` inside a JSON string, as JavaScript counts it."""
    escaped = json.dumps(text, ensure_ascii=False)
    return len(escaped) - 2 + (0 if text.isascii() else sum(char > "\uffff" for char in text))


def plural(count: int, singular: str, many: str = "") -> str:
    return f"{count} {singular if count == 1 else many or singular + 's'}"
