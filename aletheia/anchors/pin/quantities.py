"""Numbers and their units, as prose and code spell them."""

from __future__ import annotations

import re
from fractions import Fraction

from aletheia.record import Record


class Unit(Record):
    measure: str  # time, size, share or count
    factors: tuple[Fraction, ...]  # to seconds or bytes; a kilobyte has two readings


def _units(measure: str, spellings: str, *factors: int | str) -> dict[str, Unit]:
    return dict.fromkeys(spellings.split(), Unit(measure, tuple(map(Fraction, factors))))


UNITS = {
    **_units("time", "ns nanos nanosecond nanoseconds 纳秒", "1e-9"),
    **_units("time", "µs usec micros microsecond microseconds 微秒", "1e-6"),
    **_units("time", "ms msec millis millisecond milliseconds 毫秒", "1e-3"),
    **_units("time", "s sec secs second seconds 秒 秒钟", 1),
    **_units("time", "m min mins minute minutes 分钟", 60),
    **_units("time", "h hr hrs hour hours 小时", 3600),
    **_units("time", "d day days 天", 86400),
    **_units("time", "week weeks 周", 604800),
    **_units("size", "byte bytes 字节", 1),
    **_units("size", "kb kib kilobyte kilobytes", 1 << 10, 10**3),
    **_units("size", "mb mib megabyte megabytes", 1 << 20, 10**6),
    **_units("size", "gb gib gigabyte gigabytes", 1 << 30, 10**9),
    **_units("share", "% percent", "1/100"),
    **_units("count", "k thousand", 10**3, 1 << 10),
    **_units("count", "万", 10**4),
    **_units("count", "million", 10**6),
    **_units("count", "billion", 10**9),
}
_ENGLISH = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
_TEENS = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_SPELLED = {
    **{word: number for number, word in enumerate((_ENGLISH + _TEENS).split())},
    **{word: 10 * number for number, word in enumerate(_TENS.split(), 2)},
    **{char: number for number, char in enumerate("零一二三四五六七八九")},
    "once": 1,
    "twice": 2,
    "thrice": 3,
    "两": 2,
}
# Code that names no unit counts in one of these.
_USUAL = {"time": ("1", "1e-3", "1e-6", "1e-9"), "size": ("1",), "share": ("1",), "count": ("1",)}
_NAME_PART = re.compile(r"[KMG]iB|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_DECIMAL = re.compile(r"(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:e[+-]?\d{1,3})?(?![\d.])")


def amount(literal: str) -> Fraction | None:
    """The value of `10_000`, `10,000`, `-0x1F`, `0644`, `1.5e3f` and their like."""
    text = re.sub(r"[_,']", "", literal.lower())
    sign, text = -1 if text[:1] in "-−" else 1, text.lstrip("+-−")
    if based := re.match(r"0x[\da-f]{1,40}|0b[01]{1,130}|0o[0-7]{1,40}", text):
        return Fraction(sign * int(based[0], 0))
    if re.fullmatch(r"0[0-7]{2,40}", text):
        return Fraction(sign * int(text, 8))
    decimal = _DECIMAL.match(text)
    return sign * Fraction(decimal[0]) if decimal else None


def spelled(word: str) -> int | None:
    """The value of `five`, `twenty-four`, `twice` or `三十`."""
    if "十" in word:
        tens, _, ones = word.partition("十")
        return 10 * _SPELLED.get(tens, 1) + _SPELLED.get(ones, 0)
    parts = [_SPELLED.get(part) for part in word.lower().split("-")]
    return None if None in parts else sum(filter(None, parts))


def unit_named(name: str) -> Unit | None:
    """The unit in a name such as `Minute`, `from_secs` or `TIMEOUT_MS`."""
    parts = [part.lower() for part in _NAME_PART.findall(name)]
    if not parts or "per" in parts or parts[0] in ("to", "as"):
        return None
    for part in (parts[-1], parts[0]):
        if len(part) > 1 and part != "min" and part in UNITS:
            return UNITS[part]
    return None


def agree(said: Fraction, said_in: Unit | None, coded: Fraction, coded_in: Unit | None) -> bool:
    """Whether a quantity in a claim is the one in the code."""
    if said_in is None:
        return said == coded
    meant = {said * factor for factor in said_in.factors}
    if coded_in and coded_in.measure == said_in.measure:
        return any(coded * factor in meant for factor in coded_in.factors)
    if said == coded:
        return said_in.measure != "count"
    return any(coded * Fraction(factor) in meant for factor in _USUAL[said_in.measure])
