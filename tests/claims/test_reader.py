from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aletheia.claims.quantities import UNITS, Quantity, amount, spelled, unit_named
from aletheia.claims.words import read
from aletheia.code.languages import _BY_PATTERN


def word(claim, text):
    (match,) = [word for word in read(claim) if word.text == text]
    return match


def texts(claim, attribute):
    return [word.text for word in read(claim) if getattr(word, attribute)]


@pytest.mark.parametrize(
    ("written", "kind", "text"),
    [
        ("send", "plain", "send"),
        ("doesn't", "plain", "not"),
        ("`send`", "name", "send"),
        ("Uploader.send()", "name", "Uploader.send"),
        ("`(*Conn).Close`", "name", "Conn.Close"),
        ("Redis", "name", "Redis"),
        ("app/upload.py:12", "file", "app/upload.py"),
        ("Makefile", "file", "Makefile"),
        ("`len(key) > 250`", "snippet", "len(key) > 250"),
        ("30 seconds", "number", "30"),
        ("two hundred", "number", "two hundred"),
        ("“Not Found”", "string", "Not Found"),
        ("`'a b'`", "string", "a b"),
        ("--dry-run", "string", "--dry-run"),
        ("v1.2.3", "string", "1.2.3"),
        ("None", "keyword", "None"),
        ("2024-05-01", "aside", "2024-05-01"),
    ],
)
def test_kind_text_and_position(written, kind, text):
    _, only, _ = read(f"see {written} here")
    assert (only.kind, only.text, only.start, only.end) == (kind, text, 4, 4 + len(written))


def test_the_parts_of_a_setting_have_their_own_positions():
    claim = "with `tries = 5`"
    assert [claim[word.start : word.end] for word in read(claim)] == ["with", "tries", "=", "5"]


@pytest.mark.parametrize(
    ("claim", "values"),
    [
        ("waits 1.5s", [Quantity(Fraction(3, 2), UNITS["s"])]),
        ("has a five-minute wait", [Quantity(Fraction(5), UNITS["min"])]),
        ("lasts for a day", [Quantity(Fraction(1), UNITS["day"])]),
        ("最多重试一百二十次", [Quantity(Fraction(120))]),
        ('returns "ok", None or the empty string', ["ok", None, ""]),
        ("DEBUG is off by default, and caching is enabled", [False, True]),
        ("the cache is on the server", []),
    ],
)
def test_values(claim, values):
    assert [word.value for word in read(claim) if word.is_value] == values


def test_words_that_look_like_code():
    claim = "send passes `key`, max_size and close() to Redis over HTTP"
    assert texts(claim, "looks_like_code") == ["key", "max_size", "close"]


@pytest.mark.parametrize(
    ("claim", "denied", "stated"),
    [
        ("send never calls flush, but it calls log", "flush", "log"),
        ("send never calls a1, b1, or c1", "c1", "send"),
        ("send uses post instead of put", "put", "post"),
        ("the limit was 30, and is now 60", "30", "60"),
        ("it follows no RFC 7519", "RFC 7519", "follows"),
        ("send没调用flush", "flush", "send"),
    ],
)
def test_negation(claim, denied, stated):
    assert word(claim, denied).negated
    assert not word(claim, stated).negated


@pytest.mark.parametrize("claim", ["it never waits more than 5", "not only 5", "重试不超过5次"])
def test_a_bound_is_stated_and_not_denied(claim):
    assert not word(claim, "5").negated


def test_conditions():
    assert texts("if size is 0, send returns None", "supposed") == ["size", "is", "0"]


def test_a_file_of_every_supported_language_reads_as_a_file():
    names = [f"a{pattern}" if pattern.rfind(".") == 0 else pattern for pattern in _BY_PATTERN]
    assert [name for name in names if read(f"`{name}`")[0].kind != "file"] == []


def test_numbers_and_units():
    assert [amount(text) for text in ("10_000", "-0x1F", "0644", "x")] == [10_000, -31, 420, None]
    assert [spelled(text) for text in ("twenty-four", "十五", "两千", "x")] == [24, 15, 2000, None]
    assert unit_named("TIMEOUT_MS") == UNITS["ms"]
    assert unit_named("maxMiB") == UNITS["mb"]
    assert unit_named("bytes_per_second") is None


PIECES = [*"`'\"()[]=:,. 不被时三次", "calls", "not", "a", "day", "5", "is", "on", "and", "x.py"]


@settings(derandomize=True)
@given(st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_any_text_reads_as_words_in_order(claim):
    words = read(claim)
    positions = [0, *(at for word in words for at in (word.start, word.end)), len(claim)]
    assert positions == sorted(positions)
