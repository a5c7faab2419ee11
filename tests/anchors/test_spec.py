import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aletheia import AletheiaError
from aletheia.anchors import patterns
from aletheia.anchors.kinds import KINDS, parse
from aletheia.repo import globs

PIECES = ["::", ":", "@", "@0123456789abcdef", "/", "\\", "..", ".", " ", "a", "é", "*", "\0", "C:"]
REGEX_PIECES = [*" \\[]^(){}*+?|a1,", "[:alpha:]", "\\Q", "\\E", "\ud800"]


@settings(max_examples=600)
@given(st.sampled_from([*KINDS, "", "x"]), st.lists(st.sampled_from(PIECES), max_size=9))
def test_any_text_is_refused_or_stays_inside_the_project_and_reads_back(kind, pieces):
    try:
        anchor = parse(f"{kind}:{''.join(pieces)}")
    except AletheiaError:
        return
    assert ".." not in anchor.path.split("/")
    assert anchor.is_glob or not anchor.path.startswith("/")
    assert parse(str(anchor)) == anchor


@pytest.mark.parametrize(
    ("pattern", "text", "matches"),
    [
        ("a = 1", "a \t =  1", True),
        ("a   =", "a =", True),
        ("a = 1", "a\n= 1", False),
        (r"a\ =", "a  =", False),
        ("a ?=", "a=", True),
        ("a ?=", "a  =", False),
        ("a {2}=", "a  =", True),
        ("a {2}=", "a   =", False),
        ("a {", "a   {", True),
        ("a[ ]=", "a  =", False),
        ("a[] ]=", "a\t=", False),
        ("a[[:digit:] ]=", "a =", True),
        (r"\Qa =\E", "a  =", False),
        ("^b$", "a\nb\nc", True),
    ],
)
def test_spaces(pattern, text, matches):
    assert patterns.occurs(pattern, text.encode()) is matches


@settings(max_examples=500)
@given(st.lists(st.sampled_from(REGEX_PIECES), max_size=8).map("".join))
def test_any_pattern_or_glob_runs_or_is_refused(pattern):
    try:
        assert patterns.occurs(pattern, b"a 1") in (True, False)
        assert set(globs.select(pattern or "a", ["a", "b/a"])) <= {"a", "b/a"}
    except AletheiaError as error:
        assert "valid" in str(error)


@given(st.text(st.characters(codec="utf-8")))
def test_escaped_text_matches_itself(text):
    assert patterns.occurs(patterns.escape(text), text.encode())


@pytest.mark.parametrize(
    ("glob", "fitting"),
    [
        ("*.py", ["a.py", "src/b.py", "src/x/c.py"]),
        ("/*.py", ["a.py"]),
        ("/src/*.py", ["src/b.py"]),
        ("./*.py", ["a.py"]),
        (r"my pages/\[id\].js", ["my pages/[id].js"]),
        ("src/*.py", ["src/b.py"]),
        ("src/**/*.py", ["src/b.py", "src/x/c.py"]),
        ("src", ["src/b.py", "src/x/c.py"]),
        ("my pages/[id].js", ["my pages/[id].js"]),
        ("my pages/*", ["my pages/[id].js"]),
        ("*a" * 30 + "b", []),
    ],
)
def test_globs(glob, fitting):
    paths = ["a.py", "src/b.py", "src/x/c.py", "my pages/[id].js", "a" * 200]
    assert globs.select(parse(f"absent:{glob}::x").path, paths) == fitting
