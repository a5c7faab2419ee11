"""Numbers and their units, as prose and code spell them."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from aletheia.text.terms import identifier_parts
from aletheia.text.wordlists import sections

TIME, SIZE, SHARE, COUNT = "time", "size", "share", "count"


@dataclass(frozen=True)
class Unit:
    measure: str  # TIME, SIZE, SHARE or COUNT
    factors: tuple[Fraction, ...]  # to seconds or bytes; a kilobyte has two readings


@dataclass(frozen=True)
class Quantity:
    amount: Fraction
    unit: Unit | None = None

    def equals(self, other: Self) -> bool:
        """Return whether two stated quantities can be the same, as 30 s, 30000 ms and 30 can."""
        if self.unit is None:
            return agree(other.amount, other.unit, self.amount, None)
        if other.unit and other.unit.measure != self.unit.measure:
            return False
        return agree(self.amount, self.unit, other.amount, other.unit)


def _load() -> tuple[dict[str, Unit], dict[str, int]]:
    """Return the units and the numbers by each of their spellings."""
    lists = sections("claims_quantities")
    units: dict[str, Unit] = {}
    for measure in (TIME, SIZE, SHARE, COUNT):
        for sizes, *spellings in map(str.split, lists[measure]):
            unit = Unit(measure, tuple(map(Fraction, sizes.split(","))))
            units.update(dict.fromkeys(spellings, unit))
    numbers: dict[str, int] = {}
    for number, *spellings in map(str.split, lists["numbers"]):
        numbers.update(dict.fromkeys(spellings, int(number)))
    return units, numbers


UNITS, _NUMBERS = _load()
CHINESE_NUMERALS = "".join(spelling for spelling in _NUMBERS if not spelling.isascii())

# Code that names no unit counts time in one of these.
_USUAL_TIME_FACTORS = [UNITS[name].factors[0] for name in ("s", "ms", "usec", "ns")]
_BASED = re.compile(r"0x[\da-f]{1,40}|0b[01]{1,130}|0o[0-7]{1,40}")
_OLD_OCTAL = re.compile(r"0[0-7]{2,40}")
_DECIMAL = re.compile(r"(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:e[+-]?\d{1,3})?(?![\d.])")


def amount(literal: str) -> Fraction | None:
    """Return the value of `10_000`, `10,000`, `-0x1F`, `0644`, `1.5e3f` and their like."""
    text = re.sub(r"[_,']", "", literal.lower())
    sign = -1 if text.startswith(("-", "−")) else 1
    digits = text.lstrip("+-−")
    if based := _BASED.match(digits):
        return Fraction(sign * int(based[0], 0))
    if _OLD_OCTAL.fullmatch(digits):
        return Fraction(sign * int(digits, 8))
    if decimal := _DECIMAL.match(digits):
        return sign * Fraction(decimal[0])
    return None


def spelled(word: str) -> int | None:
    """Return the value of `five`, `twenty-four`, `twice` or `三十`, and None for other words."""
    if word and not word.strip(CHINESE_NUMERALS):
        return _chinese_number(word)
    total = 0
    for part in word.lower().split("-"):
        if part not in _NUMBERS:
            return None
        if part == "hundred" and total:
            total *= 100
        else:
            total += _NUMBERS[part]
    return total


def _chinese_number(numerals: str) -> int:
    total = pending = 0
    for number in (_NUMBERS[numeral] for numeral in numerals):
        if number < 10:
            pending = number
        else:
            total += (pending or 1) * number
            pending = 0
    return total + pending


def unit_named(name: str) -> Unit | None:
    """Return the unit in a name such as `Minute`, `from_secs` or `TIMEOUT_MS`."""
    unsplit = re.sub(r"([KMG])iB", r"_\1IB_", name)
    parts = [part.lower() for part in identifier_parts(unsplit) if part.isalpha()]
    is_a_rate = "per" in parts
    if not parts or is_a_rate or parts[0] in ("to", "as"):
        return None
    return unit_by_itself(parts[-1]) or unit_by_itself(parts[0])


def unit_by_itself(word: str) -> Unit | None:
    """Return the unit that a word names with no number before it, which `s` and `min` do not."""
    if word == "min" or (len(word) == 1 and word.isascii()):
        return None
    return UNITS.get(word)


def agree(said: Fraction, said_in: Unit | None, coded: Fraction, coded_in: Unit | None) -> bool:
    """Return whether a quantity in a claim is the one in the code."""
    if said_in is None:
        return said == coded
    meant = {said * factor for factor in said_in.factors}
    if coded_in and coded_in.measure == said_in.measure:
        return any(coded * factor in meant for factor in coded_in.factors)
    if said == coded:
        return said_in.measure != COUNT
    if said_in.measure == TIME:
        return any(coded * factor in meant for factor in _USUAL_TIME_FACTORS)
    return coded in meant
