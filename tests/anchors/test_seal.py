"""What `remember` makes of the anchors that it is given."""

import re

import pytest

from aletheia import AletheiaError


def stored(repo, *anchors, claim="Something holds"):
    saved = repo.project.remember(claim, anchors, force=True)
    return [re.sub("@[0-9a-f]+$", "@", text) for text in saved.verdict.memory.anchors], saved.notes


@pytest.mark.parametrize(
    "spec",
    [
        "symbol:app/upload.py::send",
        "symbol:./app\\upload.py::Uploader::send",
        "symbol:{root}/app/upload.py::Uploader#send",
        "app/upload.py::send",
        "symbol:send",
        "symbol:Uploader::send",
        "app/upload.py:9-16",
    ],
)
def test_spellings_of_one_symbol(app, spec):
    anchors, _ = stored(app, spec.format(root=app.root))
    assert anchors == ["symbol:app/upload.py::Uploader.send@"]


def test_within_takes_a_name_with_colons(app):
    anchors, _ = stored(app, "within:app/upload.py::Uploader::send::range")
    assert anchors[0] == "within:app/upload.py::Uploader.send::range"


def test_a_line_is_anchored_by_its_code_and_its_symbol(app):
    memory = app.remember("There are five tries", "app/upload.py:3")
    assert app.project.get(memory).memory.anchors[1].startswith("symbol:app/upload.py::MAX_TRIES@")
    app.edit("app/upload.py", "MAX_TRIES = 5", "MAX_TRIES  =  5  # enough")
    assert app.freshness(memory) == "verified"
    for old, new in (("=  5 ", "=  50 "), ("=  50 ", "=  5 // 2 ")):
        app.edit("app/upload.py", old, new)
        assert app.freshness(memory) == "stale"


def test_a_repeated_line_is_not_vouched_for_by_its_twin(app):
    app.write("two.py", "def a():\n    return None\n\n\ndef b():\n    return None\n")
    memory = app.remember("b gives nothing", "two.py:6")
    app.write("two.py", "def a():\n    return None\n\n\ndef b():\n    return 1\n")
    assert app.freshness(memory) == "stale"


def test_a_match_in_code_gains_its_symbol_and_one_in_a_comment_a_warning(app):
    anchors, notes = stored(app, "contains:app/upload.py::% 251")
    assert anchors[1] == "symbol:app/upload.py::checksum@"
    assert "added symbol" in notes[0]
    anchors, notes = stored(app, "contains:app/upload.py::give up")
    assert len(anchors) == 1
    assert "only comments" in notes[0]


@pytest.mark.parametrize(
    "claim", ["See app/upload.py.", "`upload.py` does it", "见app/upload.py里"]
)
def test_a_file_that_the_claim_names_must_exist(app, claim):
    assert stored(app, claim=claim)[0] == ["exists:app/upload.py"]
    _, notes = stored(app, "symbol:checksum", claim=claim)
    assert any("will not survive a move" in note for note in notes)


def test_a_file_name_that_is_a_pinned_value_is_no_file(app):
    app.write("names.py", 'OUTPUT = "out.json"\n')
    app.write("docs/out.json", "{}")
    memory = app.remember('OUTPUT is "out.json"', pin=True)
    app.move("docs/out.json", "gone")
    assert app.freshness(memory) == "verified"


def test_ignored_and_unknown_files_get_no_anchor(app):
    app.write(".gitignore", "local.env\n")
    app.write("local.env", "")
    assert stored(app, claim="Node.js reads local.env and/or app/gone.py")[0] == []


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("symbol:app/upload.py::sned", "did you mean Uploader.send"),
        ("symbol:upload.py::send", "did you mean app/upload.py"),
        ("symbol:two.py::run", "A.run, B.run"),
        ("symbol:run", "symbol:two.py::A.run, symbol:two.py::B.run"),
        ("symbol:nowhere", "no source file declares"),
        ("contains:app/upload.py::range(5)", r"write `range\(5\)`"),
        ("absent:*.py::range(5)", r"write `range\(5\)`"),
        ("contains:app/upload.py::a||b", "proves nothing"),
        ("contains:app/upload.py::(?=x)", "not valid RE2"),
        ("contains:app/upload.py", "contains:PATH::REGEX"),
        ("within:app/upload.py::send::give up", "does not"),
        ("absent:*.rs::x", "no file fits"),
        ("file:app/upload.py@0123456789ab", "has changed"),
        ("exists:app/../../x", "outside the project"),
        ("app/upload.py:2", "blank"),
        ("app/upload.py:99", "no line 99"),
    ],
)
def test_an_anchor_that_does_not_hold_is_refused_even_by_force(app, spec, advice):
    app.write("two.py", "class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n")
    with pytest.raises(AletheiaError, match=re.escape(advice)):
        stored(app, spec)
    assert app.project.verify() == []
