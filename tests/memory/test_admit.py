"""Saving, superseding and archiving."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aletheia import AletheiaError, Conflict, Draft
from aletheia.frontends.batch import read_batch
from aletheia.memory import draft


def test_the_file_has_the_documented_form(app):
    memory = app.remember("Sums are short", "exists:app", tags=["math"], body="More.", source="cli")
    time = app.json("get", memory)["created"]
    assert app.read(f".aletheia/memories/{memory}.md") == (
        f'---\nid: "{memory}"\nclaim: "Sums are short"\nconfidence: 0.8\nstatus: "active"\n'
        f'source: "cli"\ncreated: "{time}"\nupdated: "{time}"\ntags:\n  - "math"\n'
        'anchors:\n  - "exists:app"\nclaim_seal: "812f0013"\n---\nMore.\n'
    )


def test_superseding_retires_the_old_memory_once(app):
    old = app.remember("the timeout is 30s")
    new = app.remember("the timeout is 60s", supersedes=[old[:5]])
    assert [verdict.id for verdict in app.project.verify()] == [new]
    assert app.project.get(old).reasons == (f"superseded by {new}",)
    assert app.project.get(new).memory.supersedes == (old,)
    with pytest.raises(Conflict) as raised:
        app.remember("the timeout is 90s", supersedes=[old], force=True)
    assert raised.value.existing_id == new


def test_local_memories_never_reach_git(app):
    shared = app.remember("Deploys happen on Fridays")
    app.commit()
    local = app.remember("My editor needs a restart", local=True)
    assert app.project.recall("editor").hits[0].id == local
    with pytest.raises(AletheiaError, match="everyone else"):
        app.remember("Nobody deploys", local=True, supersedes=[shared])
    app.project.forget(local)
    assert app.project.get(local).memory.archived
    assert app.status() == ""


def test_forgetting_overwrites_nothing(app):
    for claim in ("first", "second"):
        app.write(".aletheia/memories/same.md", f"---\nclaim: {claim}\n---\n")
        app.project.forget("same")
    assert [app.project.get(it).memory.claim for it in ("same", "same-2")] == ["first", "second"]
    assert app.project.verify() == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"claim": "  "}, "empty"),
        ({"claim": "a" * 2001}, "2,000"),
        ({"claim": "\ud800"}, "Unicode"),
        ({"body": "é" * 32769}, "64 KiB"),
        ({"body": "<<<<<<< HEAD"}, "conflict markers"),
        ({"anchors": ["exists:app"] * 65}, "limit of 64"),
        ({"tags": [f"{number:099}" for number in range(3000)]}, "256 KiB"),
        ({"ttl": "soon"}, "30d"),
        ({"confidence": 2}, "0 to 1"),
        ({"supersedes": ["nobody"]}, "no memory has the id"),
        ({"anchors": ["symbol:big.py::x"]}, "2 MiB"),
    ],
)
def test_limits_and_bad_input_save_nothing(app, options, cause):
    app.write("big.py", "x = 1\n" * 350_000)
    with pytest.raises(AletheiaError, match=cause):
        app.project.remember(**{"claim": "Fine", **options})
    assert app.project.verify() == []


def test_a_batch_answers_each_line_in_order(app):
    app.write("version.txt", "python 3.11\n")
    lines = [
        r'{"claim": "Python is pinned", "anchors": ["contains:version.txt::\b3\.11\b"]}',
        "",
        '{"claim": "Python is pinned"}',
        '{"claim": "Cut',
        '{"claim": "A typo", "anchor": "exists:app"}',
        '{"claim": "Line\u2028separators stay inside", "tags": "one", "ttl": "1d"}',
    ]
    done = app.aletheia("remember", "-", stdin="\r\n".join(lines).encode("utf-8-sig"), code=1)
    words = [line.split()[:2] for line in done.stdout.split("\n")[:-1]]
    assert [word for word, _ in words] == ["saved", "conflict", "error", "error", "saved"]
    assert words[0][1] == words[1][1]
    assert app.project.get(words[0][1]).memory.anchors == (r"contains:version.txt::\b3\.11\b",)
    assert "note:" in done.stderr
    app.aletheia("remember", "-", stdin=lines[2], code=3)
    app.aletheia("remember", "-", "--force", stdin=lines[2])


def test_a_batch_notices_what_another_writer_saves_meanwhile(app):
    outcomes = app.project.remember_all([Draft("Deploys are manual"), Draft("Logs rotate daily")])
    next(outcomes)
    other = app.remember("Logs rotate daily")
    assert next(outcomes).existing_id == other


VALUES = st.recursive(st.none() | st.booleans() | st.floats() | st.text(), st.lists, max_leaves=3)
OBJECTS = st.dictionaries(st.sampled_from(list(Draft.__annotations__)), VALUES).map(json.dumps)


@settings(max_examples=400)
@given(OBJECTS | st.text('{}[]"\\:, claim1u'))
def test_any_batch_line_is_a_draft_or_a_clear_error(line):
    for item in read_batch(line):
        try:
            assert draft.checked(draft.from_data(item, Draft(""))).claim
        except AletheiaError as error:
            assert str(error)
