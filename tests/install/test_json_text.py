import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aletheia.errors import AletheiaError
from aletheia.install.json_text import append, delete, indented_like, parse

words = st.text('ab/*"\\{},:é订 ', max_size=5)
values = st.recursive(
    st.none() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(words, values, min_size=1, max_size=3)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(objects, st.none() | objects, st.sampled_from([None, 0, 2, 4, "\t"]), st.booleans())
def test_any_layout_gains_the_value_and_comes_back_whole(document, servers, indent, crlf):
    if servers:
        document = {"servers": servers, **document}
    text = json.dumps(document, indent=indent, ensure_ascii=False) + "\n"
    text = text.replace("\n", "\r\n") if crlf else text
    added = append(text, ("servers", "new"), {"args": [1]})
    assert json.loads(added) == {**document, "servers": {**(servers or {}), "new": {"args": [1]}}}
    assert added.count("\r") == (added.count("\n") if crlf else 0)
    assert delete(added, ("servers", "new")) == text


def test_new_lines_are_indented_like_the_old():
    added = append('{\n\t"a": 1.50\n}', ("b", -1), 2)
    assert added == '{\n\t"a": 1.50,\n\t"b": [2]\n}'


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "s": {\n    "a": "//x" // about a\n  } /* } */\n}\n',
        '// top\n{\n  "s": {\n    // none yet\n  }\n}\n',
        '{ "s": { "a": 1 /* , */ } }',
        '{ "s": { "a": 1 // about a\n} }',
    ],
)
def test_comments_stay_with_what_they_describe(text):
    added = append(text, ("s", "new"), 2)
    assert parse(added, comments=True)["s"]["new"] == 2
    assert "2 //" not in added
    assert delete(added, ("s", "new")) == text


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ('{"x": 0, "a": 1, "y": 2}', {"x": 0, "y": 2}),
        ('{\n"a": 1,\n"y": 2\n}', {"y": 2}),
        ('{ // note\n"a": 1, "y": 2}', {"y": 2}),
        ('{"x": 0, // note\n"a": 1}', {"x": 0}),
    ],
)
def test_a_member_goes_from_any_position(text, rest):
    assert parse(delete(text, ("a",)), comments=True) == rest


def test_of_two_equal_keys_the_last_one_counts():
    assert json.loads(append('{"s": {"a": 1}, "s": {"b": 2}}', ("s", "c"), 3)) == {
        "s": {"b": 2, "c": 3}
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": 1,\n}', "line 2: JSON allows no trailing comma"),
        ('{\n// note\n"a": 1}', "line 2: this file allows no such comment"),
        ("{\n\n'a': 1}", "line 3: not valid JSON at column 1"),
        ("[]", "top level must be an object"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:12],
)
def test_what_does_not_parse_is_explained(text, message):
    with pytest.raises(AletheiaError, match=message):
        parse(text)


def test_a_container_of_the_wrong_kind_is_refused():
    with pytest.raises(AletheiaError, match='line 2: "hooks" must be an object'):
        append('{\n"hooks": []}', ("hooks", "Stop", -1), 1)


def test_what_prettier_formatted_stays_as_it_would_write_it():
    text = append('{ "s": { "a": [1] } }\n', ("s", "new"), {"args": ["serve"]})
    assert text == (
        '{\n  "s": {\n    "a": [1],\n    "new": {\n      "args": ["serve"]\n    }\n  }\n}\n'
    )
    assert '"a": [1, 2],' in append(text, ("s", "a", -1), 2)
    long = "x" * 70
    assert f'"a": [\n      1,\n      "{long}"\n    ],' in append(text, ("s", "a", -1), long)
    assert indented_like('{\n\t"name": 1}', text) == text.replace("  ", "\t")
