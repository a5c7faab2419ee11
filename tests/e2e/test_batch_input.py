"""A batch reads the same however its JSON is laid out."""

import json

import pytest

from aletheia import AletheiaError
from aletheia.frontends.batch import read_batch

ITEMS = [{"claim": "Sums are short", "tags": ["a", "b"]}, {"claim": 'Say "]" in C:\\new\n'}]
LINES = [json.dumps(item) for item in ITEMS]


@pytest.mark.parametrize(
    "text",
    [
        "\r".join(LINES),
        "\n\n  ".join(LINES),
        ",\n".join(LINES),
        json.dumps(ITEMS),
        json.dumps(ITEMS, indent=0),
        "\n".join(json.dumps(item, indent=2) for item in ITEMS),
    ],
)
def test_every_layout_gives_the_same_items(text):
    assert read_batch(text) == ITEMS


def test_a_lone_backslash_stands_for_itself():
    assert read_batch(r'{"anchors": "\brange\(5\\)"}') == [{"anchors": r"\brange\(5\)"}]


@pytest.mark.parametrize(
    ("bad", "line"), [("junk", 2), ('{"claim": "a', 2), ('{\n  "claim": a\n}', 3)]
)
def test_a_bad_item_is_one_error_that_names_its_line(bad, line):
    first, error, last = read_batch("\n".join([LINES[0], bad, LINES[1]]))
    assert [first, last] == ITEMS
    assert isinstance(error, AletheiaError)
    assert f"line {line}" in str(error)


def test_remember_saves_an_array(app):
    assert app.aletheia("remember", "-", stdin=json.dumps(ITEMS)).stdout.count("saved") == 2
