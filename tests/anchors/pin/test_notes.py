"""What the author is told, with and without --pin."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aletheia.anchors import pin
from aletheia.anchors.anchor import MAX_ANCHORS
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.notes import about_unchecked_values
from aletheia.workspace import Workspace

SEND = "symbol:app/upload.py::Uploader.send"


def remember(repo, claim, *anchors, **options):
    saved = repo.project.remember(claim, anchors, force=True, **options)
    facts = [a for a in saved.verdict.memory.anchors if a.startswith("fact:")]
    return [fact.split("::", 2)[2] for fact in facts], saved.notes


@pytest.mark.parametrize(
    "claim",
    [
        "It never calls post",
        "It doesn't call log, sleep or post",
        "It no longer uses `time.sleep`",
        "It streams instead of calling `post`",
        "It works without `log`",
        "post is not called by Uploader.send",
        "Its timeout was 30",
        "它不调用post",
    ],
)
def test_what_a_claim_denies_is_not_pinned(app, claim):
    assert remember(app, claim, SEND, pin=True)[0] == []


@pytest.mark.parametrize(
    "claim",
    ["It never tries more than 5 times", "重试不超过5次", "It has no lock and tries 5 times"],
)
def test_a_denial_ends_where_a_value_is_stated(app, claim):
    assert "calls range with (5)" in remember(app, claim, SEND, pin=True)[0]


@pytest.mark.parametrize(
    ("claim", "anchor", "named"),
    [
        ("It retries 5 times for 30s", SEND, "5, 30s"),
        ("It retries 5 times for 30s", r"contains:app/upload.py::range\(5\)", "30s"),
        ("It retries five times", r"contains:app/upload.py::range\(5\)", None),
        ("It retries 3 times", "contains:app/upload.py::timeout=30", "3"),
        ("It retries 5 times", "body:app/upload.py::Uploader.send", None),
        ("It waits 99 seconds", "file:app/upload.py", "99 seconds"),
        ("One of them uploads, as of 2026-01-02", SEND, None),
    ],
)
def test_without_pin_a_note_names_the_unchecked_values(app, claim, anchor, named):
    pins, notes = remember(app, claim, anchor)
    assert pins == []
    remarks = [note.partition(";")[0] for note in notes if note.startswith("no anchor checks")]
    assert remarks == ([f"no anchor checks {named}"] if named else [])


def test_a_long_claim_stays_within_the_limit_of_anchors(app):
    names = [f"step_{number}" for number in range(70)]
    app.write("app/all.py", "def run_all():\n" + "".join(f"    {name}()\n" for name in names))
    pins, notes = remember(app, "run_all calls " + ", ".join(names), pin=True)
    assert len(pins) < MAX_ANCHORS
    assert [note for note in notes if "WARNING" in note] == []


def test_any_claim_gives_anchors_that_hold(app):
    pieces = "send Uploader timeout range log post bucket calls called by raises is not to base"
    pieces += " 5 30 4 -1 0x 1e999 30s five 不 调用 被 None its"
    marks = list("``\"'()[].,:=\\$@#/-   \n")
    words = st.sampled_from([f" {word} " for word in pieces.split()] + pieces.split() + marks)

    with Workspace(str(app.root)) as workspace:
        symbols = workspace.checker.symbols

        @settings(max_examples=200)
        @given(st.lists(words | st.text(max_size=2), max_size=12).map("".join), st.booleans())
        def check(claim, is_anchored):
            anchors = [Symbol("app/upload.py", "Uploader.send")] * is_anchored
            assert all(
                "\n" not in note.text for note in about_unchecked_values(symbols, claim, anchors)
            )
            for anchor in pin.pin(symbols, claim, anchors).anchors:
                assert anchor.kind != "fact" or anchor.as_it_holds(symbols) == anchor

        check()
