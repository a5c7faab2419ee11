"""The index terms that are not plain words. Those who write entries and queries must agree."""

from binascii import crc32

ASIDE = "·"  # starts the term of a word that is only in a memory's body or paths
IN_CODE = "¶"  # starts the term of a word that is only in the code that a memory keeps
REPEATED = "²"  # starts the term of a word that a memory has more than once
SHORT_CUE = (2, 3)  # the terms of a cue that a prompt may well have whole


def key(kind: str, text: str = "") -> str:
    """Return the term for a fact about a memory, such as a tag. No word of a query equals it."""
    return f"§{kind}{crc32(text.encode('utf-8', 'surrogatepass')):x}"


def phrase(first: str, second: str) -> str:
    """Return the term for two terms side by side, which is the same in either order."""
    return f"{first}·{second}" if first < second else f"{second}·{first}"
