"""Turning bytes into text.

Text is UTF-8 unless a BOM says otherwise. In a project's files a stray byte is read as Latin-1,
on which stored seals depend, and only what is shown to people is read in its likely encoding.
"""

import codecs
import json
import math
import re
from functools import lru_cache
from typing import Any

import webencodings

from aletheia.errors import AletheiaError

UTF8 = "utf-8"
_WESTERN = "cp1252"
_LEGACY_ENCODINGS = [_WESTERN, "gb18030", "big5", "cp932", "euc_jp", "cp949", "cp1251"]
_STRAYS = "aletheia.strays"
_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_AS_WESTERN = dict(enumerate(bytes(range(0x80, 0xA0)).decode(_WESTERN, "replace"), 0x80))
_WORD = re.compile(rb"[0-9@-\xff]+")  # no legacy encoding has the other bytes inside a character


class WrongEncoding(AletheiaError):
    """One of Aletheia's own inputs is in an encoding that would garble it."""


def _read_strays(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    if error.encoding != UTF8:
        return "\N{REPLACEMENT CHARACTER}", error.end
    # All the rest at once, since a binary file would otherwise cost a call for each byte.
    rest = error.object[error.start :].decode(UTF8, "surrogateescape")
    return rest.translate(_LATIN_1), len(error.object)


codecs.register_error(_STRAYS, _read_strays)


# A project's files


def decode(raw: bytes) -> str:
    """Return a file's text with LF line ends and no BOM. A byte that is not UTF-8 is Latin-1."""
    text: str = webencodings.decode(raw, webencodings.UTF8, _STRAYS)[0]
    return text.replace("\r\n", "\n")


def to_source(raw: bytes) -> bytes:
    """Return a file as parsers and patterns see it: valid UTF-8, LF line ends, no BOM."""
    return decode(raw).encode()


def decode_losslessly(raw: bytes) -> tuple[bytes, str, str]:
    """Return the BOM, text and encoding of a file that is to be edited and written back.

    Stray bytes become surrogate escapes. Broken UTF-16 raises UnicodeError.
    """
    text, encoding = webencodings.decode(raw, webencodings.UTF8, "surrogateescape")
    bom_length = len(raw) - len(text.encode(encoding.name, "surrogateescape"))
    return raw[:bom_length], text, encoding.name


def is_utf16(raw: bytes) -> bool:
    """Tell whether the file starts with the BOM of UTF-16."""
    return raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def with_ascii_intact(raw: bytes) -> bytes:
    """Return bytes in which ASCII words can be found, at far less cost than `to_source`."""
    return to_source(raw) if is_utf16(raw) else raw


def is_binary(raw: bytes) -> bool:
    """Tell whether the file has a NUL near its start, as git does, and is not UTF-16."""
    return b"\0" in raw[:8000] and not is_utf16(raw)


def is_uncertain(raw: bytes) -> bool:
    """Tell whether the file may be text that `to_source` misreads: legacy, or UTF-16 with no BOM.

    Such UTF-16 passes for binary, but unlike most binary files it never has three NULs in a row.
    """
    return b"\0\0\0" not in raw if is_binary(raw) else not _is_unicode(raw)


def readings(raw: bytes) -> list[bytes]:
    """Return the file's source, and if that is uncertain, what it would be in other encodings.

    None is left out for being unlikely: a check that something is absent must hold in all.
    """
    encodings = ["utf_16_le", "utf_16_be"] if is_binary(raw) else _LEGACY_ENCODINGS
    fitting = _encodings_fitting(raw, encodings, most_mess=math.inf) if is_uncertain(raw) else []
    texts = (raw.decode(name, "replace").removeprefix("\N{BOM}") for name in fitting)
    others = (text.replace("\r\n", "\n").encode() for text in texts if "\0" not in text)
    return [to_source(raw), *others]


def legible(source: bytes, raw: bytes) -> bytes:
    """Return some of the source of the file `raw` for display, with its legacy text put right."""
    if source.isascii() or not (words := _legacy_words(raw)):
        return source
    return _WORD.sub(lambda word: words.get(word[0], word[0]), source)


@lru_cache(maxsize=2)
def _legacy_words(raw: bytes) -> dict[bytes, bytes]:
    """Return each word that is not UTF-8 as it is meant, by how `to_source` reads it."""
    if is_binary(raw) or is_utf16(raw) or _is_unicode(raw):
        return {}
    encoding = _legacy_encoding(raw)
    words = set(_WORD.findall(_legacy_lines(raw)))
    if encoding == _WESTERN:  # in which some of a word may be UTF-8 all the same
        return {to_source(word): decode(word).translate(_AS_WESTERN).encode() for word in words}
    return {to_source(word): word.decode(encoding, "replace").encode() for word in words}


def _legacy_lines(raw: bytes) -> bytes:
    return b"\n".join(line for line in raw.splitlines() if not _is_unicode(line))


def _legacy_encoding(raw: bytes) -> str:
    """Return the encoding that charset-normalizer finds: the Western one unless it is ruled out."""
    fitting = _encodings_fitting(_legacy_lines(raw), _LEGACY_ENCODINGS, most_mess=0.05)
    return _WESTERN if _WESTERN in fitting or not fitting else fitting[0]


def _encodings_fitting(raw: bytes, names: list[str], most_mess: float) -> list[str]:
    """Return those of the encodings in which the text can be read, the likeliest first."""
    from charset_normalizer import from_bytes  # slow to load, and seldom needed

    # A `coding:` line may be wrong, so it must not end the search.
    matches = from_bytes(raw, cp_isolation=names, threshold=most_mess, preemptive_behaviour=False)
    return [name for match in matches for name in match.could_be_from_charset]


def line_at(source: bytes, offset: int) -> int:
    """Return the number of the line that holds this offset, counting from 1."""
    return source.count(b"\n", 0, offset) + 1


# Aletheia's own inputs


def decode_input(raw: bytes) -> str:
    """Return what was piped in, which must be UTF-8, or UTF-16 with a BOM."""
    if is_binary(raw[:2]) or not _is_unicode(raw):
        raise WrongEncoding(
            "standard input is not valid UTF-8, as happens with GBK, Windows-1252 and UTF-16 "
            "with no BOM; send it as UTF-8"
        )
    return decode(raw)


def decode_event(raw: bytes) -> dict[str, object]:
    """Return the fields of a hook's event, where a command's output may have left stray bytes."""
    fields = json.loads(raw.decode(json.detect_encoding(raw), "replace"))
    return fields if isinstance(fields, dict) else {}


def decode_state(raw: bytes | None) -> dict[str, Any]:
    """Return the fields of a disposable JSON file, or none if it is missing or damaged."""
    try:
        return decode_event(raw or b"{}")
    except ValueError:
        return {}


def decode_argument(text: str) -> str:
    """Return an argument as UTF-8, whose bytes Python leaves escaped under an ASCII locale."""
    try:
        return text.encode(UTF8, "surrogateescape").decode()
    except UnicodeError:
        raise WrongEncoding("the text is not valid Unicode; send it as UTF-8") from None


def decode_memory(raw: bytes) -> str:
    """Return a memory file's text. Western legacy text is read; other scripts must be Unicode."""
    if is_binary(raw[:2]):
        raise WrongEncoding("it looks like UTF-16 with no BOM; save it as UTF-8")
    if _legacy_words(raw) and (encoding := _legacy_encoding(raw)) != _WESTERN:
        raise WrongEncoding(f"it is not UTF-8 but perhaps {encoding}; save it as UTF-8")
    return legible(to_source(raw), raw).decode()


def join_surrogates(text: str) -> str:
    """Return `text` with each surrogate pair made one character, and lone halves replaced."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_unicode(raw: bytes) -> bool:
    try:
        webencodings.decode(raw, webencodings.UTF8, "strict")
    except UnicodeDecodeError:
        return False
    return True
