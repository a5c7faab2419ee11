"""Memory files as this program writes them, and as people do."""

import os
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aletheia import AletheiaError
from aletheia.store import memory_file, yaml_header

FILE = ".aletheia/memories/012345.md"
CLEAN = """\
---
id: "012345"
claim: "Sums are short: yes"
created: "2026-12-01T00:00:00Z"
tags:
  - "auth"
anchors:
  - "symbol:app/upload.py::checksum"
---
Body
"""
BY_HAND = """\
---
id: 012345
claim: 'Sums are short: yes'  # really
created: 2026-12-01
tags: auth
anchors: [symbol:app/upload.py::checksum]
---
Body
"""
SPELLINGS = {
    "by hand": BY_HAND.encode(),
    "crlf and bom": BY_HAND.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "blank first line, spaces after fences": ("\n" + CLEAN.replace("---\n", "--- \n")).encode(),
    "folded": CLEAN.replace('"Sums are short: yes"', ">\n  Sums are\n  short: yes").encode(),
    "unindented list": CLEAN.replace("  - ", "- ").encode(),
    "one anchor": BY_HAND.replace("[symbol", "symbol").replace("]", "").encode(),
    "space after the kind": CLEAN.replace('"symbol:', "symbol: ").replace('sum"', "sum").encode(),
    "time zone": CLEAN.replace('"2026-12-01T00:00:00Z"', "2026-12-01 01:00:00+01:00").encode(),
    "merge key": CLEAN.replace("anchors:\n", "<<:\n anchors:\n").encode(),
    "comment after the fence": CLEAN.replace("---", "--- # fact", 1).encode(),
    "json": b'---\n{"claim": "Sums are short: yes", "created": "2026-12-01", "tags": ["auth"],\n'
    b' "anchors": ["symbol:app/upload.py::checksum"], "expires": null}\n---\nBody',
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_reads_and_reseals_like_a_clean_file(app, spelling):
    def read_and_reseal(content):
        app.write(FILE, content)
        before = app.project.get("012345")
        return before, replace(app.project.reseal("012345").verdict.memory, updated=None)

    assert read_and_reseal(SPELLINGS[spelling]) == read_and_reseal(CLEAN.encode())


def test_a_rewrite_keeps_unknown_keys_comments_line_ends_and_the_body(app):
    text = (
        "---\n# reviewed\nclaim: Sums are short\nowner: {team: web}\nanchors:\n"
        "  # the function\n  - symbol:app/upload.py::checksum  # keep\n  -\n  - exists:app\n"
        "# the end\n---\nabove\n---\nbelow\n"
    ).replace("\n", "\r\n") + "a line with LF alone\n"
    app.write(FILE, text.encode())
    memory = app.project.reseal("012345").verdict.memory
    header = memory_file.header_of(memory)
    added = "".join(f'{key}: "{header[key]}"\r\n' for key in ("claim_seal",))
    assert app.read(FILE) == text.replace(
        "symbol:app/upload.py::checksum", f'"{memory.anchors[0]}"'
    ).replace("# the end\r\n", f"# the end\r\n{added}")
    assert app.json("get", "012")["owner"] == {"team": "web"}


def test_a_rewrite_keeps_the_bytes_of_a_latin_1_file(app):
    claim, body = "---\nclaim: Größe\n".encode("latin-1"), "---\nCafé\n".encode("latin-1")
    rewritten = app.write(FILE, claim + body)
    app.project.reseal("012345", ttl="1d")
    assert rewritten.read_bytes().startswith(claim + b"updated: ")
    assert rewritten.read_bytes().endswith(body)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("---\n<<<<<<< HEAD\nclaim: a\n=======\nclaim: b\n>>>>>>> x\n---\n", 2, "conflict markers"),
        ("---\nclaim: a\n---\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", 4, "conflict markers"),
        ("Just a note\n", 1, "no header"),
        ("---\nclaim: a\n", 1, "never closed"),
        ("---\ntags: a\n---\n", 1, "no claim"),
        ("---\nid: a\nclaim: a: b\n---\n", 3, "not valid YAML"),
        ('---\nclaim: "open\ntags: a\nid: b\n---\n', 2, "not valid YAML"),
        ("---\nclaim: a\nanchors: []\nanchors: []\n---\n", 4, "given twice"),
        ("---\nclaim: a\nanchor: exists:gone\n---\n", 3, "spelled anchors"),
        ("---\nclaim: Bug #12 is why\n---\n", 2, "put it in quotes"),
        ("---\nclaim: a\nexpires: soon\n---\n", 3, "must be a date"),
        ("---\nclaim: a\nconfidence: nan\n---\n", 3, "from 0 to 1"),
        ("---\nclaim: a\nstatus: gone\n---\n", 3, "active or superseded"),
        ("---\nclaim: a\nx: " + "[" * 1000 + "\n---\n", 2, "nested too deeply"),
        ("---\nclaim: a\nx: &x [*x]\n---\n", 3, "nested too deeply"),
        ("---\nclaim: " + "a" * 2001 + "\n---\n", 2, "2,000"),
        ("---\nclaim: a\n---\n" + "a" * 65537, 4, "64 KiB"),
        ("---\nclaim: a\n---\n" + "\n" * 262144, 1, "256 KiB"),
        ("---\nclaim: a\nanchors: [" + "exists:app, " * 65 + "]\n---\n", 3, "limit of 64"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 22 else "",
)
def test_an_unreadable_file_is_named_left_alone_and_stops_no_other(app, content, line, cause):
    good = app.remember("Sums are short", "symbol:checksum")
    app.write(FILE, content.encode())
    found = app.project.recall("sums")
    assert [hit.id for hit in found.hits] == [good]
    [reason] = found.hidden_stale[0].reasons
    assert reason.startswith(f"{FILE}:{line}: ")
    assert cause in reason
    with pytest.raises(AletheiaError):
        app.project.reseal("012345")
    with pytest.raises(AletheiaError):
        app.remember("Something else", supersedes=["012345"])
    assert app.read(FILE) == content
    assert len(app.project.verify()) == 2


def test_an_edit_of_the_same_size_and_time_counts_at_once(app):
    file = app.write(FILE, CLEAN)
    times = file.stat()
    assert app.project.recall("short").hits
    app.edit(FILE, "short", "quick")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert app.project.recall("quick").hits[0].memory.claim == "Sums are quick: yes"
    app.write(".aletheia/memories/a-copy.md", CLEAN)
    assert [hit.id for hit in app.project.recall("short").hits] == ["a-copy"]


TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from("\"'\\#:-\n\t \x85\u2028\ufeff"))
HEADERS = st.fixed_dictionaries({"claim": TEXT, "tags": st.lists(TEXT, min_size=1, max_size=3)})


@settings(max_examples=200)
@given(HEADERS, st.lists(st.sampled_from(["---", "a", "", "  b", "..."])).map("\n".join))
def test_files_round_trip_through_both_readers(header, body):
    text = memory_file.render(header, body.strip("\n"))
    assert memory_file.parse(text) == (header, body.strip("\n"))
    start, end, _ = memory_file.split(text)
    assert yaml_header.load_any(text[start:end], 2) == header


LINES = [
    *["claim: a", 'claim: "b"', "anchors:", '  - "exists:a"', "  - 1", "- x", "  -", "tags: [a,"],
    *["]", "a: &x b", "c: *x", "<<: *x", "? [a]", "\tx", "d: !!python/object:os.system x", "e: |"],
    *["  text", "# c", "confidence: 0.5", 'f: "\\U99999999"', 'g: "\\ud800"', "\x01", "%TAG", ""],
    *[
        "created: 0000-01-01",
        "expires: 9999-12-31T23:59:59-23:00",
        "created: 0001-01-01T00:00+23:00",
    ],
]


@settings(max_examples=700)
@given(st.lists(st.sampled_from(LINES), max_size=6))
def test_any_header_is_read_or_refused_and_the_quick_reader_agrees(lines):
    header = "".join(line + "\n" for line in lines)
    if (quick := yaml_header.load_own(header)) is not None:
        assert quick == yaml_header.load_any(header, 2)
    try:
        assert memory_file.read(f"---\n{header}---\n".encode())["claim"]
    except yaml_header.MalformedMemory as error:
        assert 1 <= error.line <= len(lines) + 2


def test_a_page_for_people_is_passed_over_and_a_damaged_memory_is_not(app):
    pages = {"README": "Ours.\n\n---\nclaim: An example\n---\n", "how-to": "# How to\n"}
    damaged = {"abc123": "# Lost\n", "My Note": "---\nclaim: a\n---\n", "by-hand": "claim: a\n"}
    for name, text in pages.items():
        app.write(f".aletheia/memories/{name}.md", text)
        app.write(f".aletheia/archive/{name}.md", text)
    app.git("add", "-A")
    for options in ([], ["--staged"]):
        assert "README" not in app.aletheia("verify", *options).stdout
    for name, text in damaged.items():
        app.write(f".aletheia/memories/{name}.md", text)
    assert {verdict.id for verdict in app.project.verify() if verdict.stale} == set(damaged)
