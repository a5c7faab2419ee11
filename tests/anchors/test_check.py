"""Verdicts, as code is edited, moved and deleted."""

import os

import pytest

from aletheia import AletheiaError
from tests.conftest import UPLOAD, posix_only

SEND = "symbol:app/upload.py::Uploader.send"


def pointers(repo, memory_id):
    return [str(pointer) for pointer in repo.project.get(memory_id).pointers]


def move_upload(repo, text=UPLOAD, to="net/sender.py"):
    repo.write("app/upload.py", "import time\n")
    repo.write(to, text)


def test_a_deleted_class_is_hidden_until_it_is_restored(app):
    memory = app.remember("Uploader sends files", "symbol:app/upload.py::Uploader")
    app.write("app/upload.py", "import time\n")
    assert app.json("recall", "uploader") == {
        "hits": [],
        "hidden_stale": [memory],
        "already_sent": 0,
        "omitted": 0,
        "closest": [],
    }
    app.aletheia("verify", code=1)
    app.git("checkout", "app/upload.py")
    assert app.aletheia("recall", "uploader").stdout == (
        f"{memory} [ok] Uploader sends files (app/upload.py:6-16)\n"
    )


def test_an_edit_in_place_keeps_a_symbol_and_shifts_its_lines(app):
    memory = app.remember("Uploads are retried", SEND, r"contains:app/upload.py::range\(5\)")
    assert pointers(app, memory) == ["app/upload.py:9-16", "app/upload.py:12"]
    app.write("app/upload.py", "\n" * 10 + UPLOAD.replace("< 4", "< 3"))
    assert app.freshness(memory) == "verified"
    assert pointers(app, memory) == ["app/upload.py:19-26", "app/upload.py:22"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("< 4", "<= 4"), ("    @staticmethod\n", ""), ("                log(", "            log(")],
)
def test_a_move_with_a_change_is_stale(app, old, new):
    memory = app.remember("Uploads are retried", SEND)
    move_upload(app, UPLOAD.replace(old, new))
    verdict = app.project.get(memory)
    assert verdict.stale
    assert "the one in net/sender.py has different code" in verdict.reasons[0]


def test_a_move_with_only_new_layout_is_followed_and_can_be_recorded(app):
    anchors = [
        r"contains:app/upload.py::range\(5\)",
        "within:app/upload.py::send::timeout=30",
        "body:app/upload.py::send",
    ]
    memory = app.remember("Uploads are retried", *anchors)
    reformatted = UPLOAD.replace("give up in the end", "stop").replace(
        '(blob, "bucket", timeout)', "(\n            blob,\n            'bucket',\n timeout,\n)"
    )
    move_upload(app, reformatted, to="模块/订单 v2.py")
    assert app.aletheia("verify", memory).stdout.startswith(
        f"{memory} [moved: app/upload.py → 模块/订单 v2.py] Uploads are retried "
        "(模块/订单 v2.py:9-20)\n"
    )
    app.aletheia("verify", memory, "--reseal")
    verdict = app.project.get(memory)
    assert verdict.freshness == "verified"
    assert all(":模块/订单 v2.py::" in anchor for anchor in verdict.memory.anchors)


def test_a_match_outside_the_moved_declaration_does_not_travel(app):
    memory = app.remember("There are five tries", SEND, "contains:app/upload.py::import time")
    app.move("app/upload.py", "net/sender.py")
    assert [state.freshness for state in app.project.get(memory).anchors] == ["moved", "stale"]


def test_a_method_travels_with_its_sealed_class(app):
    app.write(
        ".aletheia/memories/by-hand.md",
        '---\nclaim: "Retried"\nanchors:\n  - symbol:app/upload.py::Uploader\n'
        "  - within:app/upload.py::Uploader.send::range\n---\n",
    )
    app.project.reseal("by-hand")
    move_upload(app)
    assert app.freshness("by-hand") == "moved"


def test_several_copies_are_no_move_and_ignored_files_are_no_copies(app):
    memory = app.remember("Uploads are retried", SEND)
    move_upload(app)
    app.write("old/sender.py", UPLOAD)
    assert "2 identical copies" in app.project.get(memory).reasons[0]
    app.write(".gitignore", "old/\n")
    assert app.freshness(memory) == "moved"


def test_a_project_outside_git_honours_its_gitignore(app):
    memory = app.remember("Uploads are retried", SEND)
    app.move(".git", "../away")
    move_upload(app)
    app.write("net/.gitignore", "old/\n")
    app.write("net/old/sender.py", UPLOAD)
    assert pointers(app, memory) == ["net/sender.py:9-16"]


@pytest.mark.parametrize("place", ["upload.py", "app/upload.py", "app.upload", "app/"])
def test_a_claim_that_names_the_old_place_does_not_move(app, place):
    memory = app.remember(f"Retries happen in {place} only", SEND)
    move_upload(app)
    assert "the claim names the old place" in app.project.get(memory).reasons[0]


def test_deleting_one_of_two_twins_is_not_a_move(app):
    app.write("copy.py", UPLOAD)
    saved = app.project.remember("Uploads are retried", [SEND])
    assert saved.verdict.memory.anchors == (SEND,)
    assert "identical twin in copy.py" in saved.notes[0]
    app.write("app/upload.py", "")
    assert app.freshness(saved.verdict.id) == "stale"


def test_a_namesake_does_not_stand_in_for_a_deleted_declaration(app):
    app.write("package.json", '{"node": 1, "engines": {"node": "22"}}')
    app.write("app/upload.py", UPLOAD + "def send(): pass\n")
    function = app.remember("There is a shortcut", "symbol:app/upload.py::send")
    key = app.remember("A flag is set", "symbol:package.json::node")
    app.write("package.json", '{"engines": {"node": "22"}}')
    app.write("app/upload.py", UPLOAD)
    assert [app.freshness(function), app.freshness(key)] == ["stale", "stale"]


@pytest.mark.parametrize("name", ["send", "Uploader::send", "Uploader#send", "send@0123456789ab"])
def test_a_name_written_by_hand_may_be_short(app, name):
    app.write(
        ".aletheia/memories/abc.md", f"---\nclaim: x\nanchors: symbol:app/upload.py::{name}\n---"
    )
    assert pointers(app, "abc") == ["app/upload.py:9-16"]
    assert app.project.reseal("abc").verdict.memory.anchors[0].startswith(SEND + "@")


def test_overloads_share_a_name_and_a_seal(app):
    one, two = "  void put(int a) {}\n", "  void put(long a) {}\n"
    app.write("Box.java", f"class Box {{\n{one}{two}}}\n")
    symbol = app.remember("Boxes can be filled", "symbol:Box.java::put")
    body = app.remember("Both overloads do nothing", "body:Box.java::put")
    assert pointers(app, symbol) == ["Box.java:2", "Box.java:3"]
    app.edit("Box.java", two, "")
    assert [app.freshness(symbol), app.freshness(body)] == ["verified", "stale"]


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("import time", "import time  # 上传 🚀").encode(),
        lambda text: text.replace("import time", "import time  # café").encode("latin-1"),
        lambda text: text.encode() + b"\n\ndef half(a,\n",
    ],
    ids=["crlf", "bom", "utf-16", "chinese", "latin-1", "syntax error below"],
)
def test_how_a_source_file_is_saved_changes_nothing(app, saved_as):
    memory = app.remember("Retried", "body:app/upload.py::send", r"contains:app/upload.py::\(5\):$")
    before = app.project.get(memory)
    app.write("app/upload.py", saved_as(UPLOAD))
    assert app.project.get(memory) == before


def test_a_file_seal_reads_crlf_as_lf_only_in_text(app):
    app.write("logo.bin", b"\0a\nb")
    text = app.remember("The module is final", "file:app/upload.py")
    binary = app.remember("The logo is fixed", "file:logo.bin")
    app.edit("app/upload.py", "\n", "\r\n")
    app.write("logo.bin", b"\0a\r\nb")
    assert [app.freshness(text), app.freshness(binary)] == ["verified", "stale"]
    assert app.project.reseal(binary).verdict.freshness == "verified"


def test_within_sees_neither_comments_nor_the_rest_of_the_file(app):
    memory = app.remember("Five tries", r"within:app/upload.py::send::range\(5\)")
    app.edit("app/upload.py", "range(5):", "range(3):  # was range(5)")
    app.edit("app/upload.py", "MAX_TRIES = 5", "TRIES = range(5)")
    assert app.freshness(memory) == "stale"
    with pytest.raises(AletheiaError, match="was not confirmed"):
        app.project.reseal(memory)


def test_config_keys_have_ranges_and_values_but_never_move(app):
    app.write("ci.yml", "jobs:\n  test:\n    timeout: 10  # was 20\n")
    value = app.remember("Tests get ten minutes", r"within:ci.yml::timeout::\b10\b")
    body = app.remember("The job is settled", "body:ci.yml::jobs.test")
    assert pointers(app, body) == ["ci.yml:2-3"]
    app.edit("ci.yml", "10  # was 20", "20  # was 10")
    assert [app.freshness(value), app.freshness(body)] == ["stale", "stale"]
    app.edit("ci.yml", "20  #", "10  #")
    app.move("ci.yml", "test.yml")
    assert app.freshness(value) == "stale"


def test_a_language_with_no_grammar_is_read_by_keyword(app):
    app.write("lib/shop.ex", "defmodule Shop do\n  # def gone\n  def total(cart) do\n  end\nend\n")
    memory = app.remember("Carts have totals", "symbol:lib/shop.ex::total")
    assert app.project.get(memory).memory.anchors == ("symbol:lib/shop.ex::total",)
    assert pointers(app, memory) == ["lib/shop.ex:3"]
    app.edit("lib/shop.ex", "  def total", "  # def total")
    assert app.freshness(memory) == "stale"


def test_absent_needs_a_file_and_no_match(app):
    app.write(".gitignore", "app/made.py\n")
    memory = app.remember("Nothing prints", r"absent:app/**/*.py::\bprint\(")
    app.write("app/made.py", "print(1)\n")
    app.write("tool.py", "print(1)\n")
    assert app.freshness(memory) == "verified"
    app.write("app/deep/new.py", "\nprint(1)\n")
    assert "app/deep/new.py:2" in app.project.get(memory).reasons[0]
    app.move("app", "lib")
    assert app.project.get(memory).reasons == ("no file fits app/**/*.py",)


def test_absent_does_not_hold_over_a_file_that_it_could_not_search(app):
    memory = app.remember("Nothing prints", "absent:app/*::print")
    app.write("app/huge.txt", b"x" * (32 * 2**20 + 1))
    assert "32 MiB" in app.project.get(memory).reasons[0]


def test_a_pattern_cannot_hang(app):
    app.write("long.txt", "a" * 100_000)
    memory = app.remember("It ends in a", "contains:long.txt::(a+)+$")
    app.write("long.txt", "a" * 100_000 + "b")
    assert app.freshness(memory) == "stale"


@posix_only
def test_a_pipe_and_a_link_out_of_the_project_fail_with_their_cause(app, tmp_path):
    app.write("real.txt", "text")
    (app.root / "link.txt").symlink_to("real.txt")
    linked = app.remember("It is linked", "contains:link.txt::text")
    piped = app.remember("Some words are there", "contains:real.txt::text")
    (tmp_path / "outside.txt").write_text("text")
    (app.root / "link.txt").unlink()
    (app.root / "link.txt").symlink_to(tmp_path / "outside.txt")
    (app.root / "real.txt").unlink()
    os.mkfifo(app.root / "real.txt")
    assert "outside the project" in app.project.get(linked).reasons[0]
    assert "not a regular file" in app.project.get(piped).reasons[0]


@pytest.mark.parametrize(
    ("anchor", "cause"),
    [
        ("exists:../secret", "outside the project"),
        ("exists:/etc", "outside the project"),
        ("file:app/upload.py", "no seal"),
        ("body:app/upload.py::checksum", "no seal"),
        ("contains:app/upload.py::(", "not valid RE2"),
        ("contains:app::x", "is a folder"),
        ("runs:make", "does not start with a kind"),
    ],
)
def test_an_anchor_that_cannot_be_checked_is_stale(app, anchor, cause):
    app.write(".aletheia/memories/abc.md", f"---\nclaim: x\nanchors: ['{anchor}']\n---\n")
    assert cause in app.project.get("abc").reasons[0]


def test_expiry(app):
    app.write(
        ".aletheia/memories/old.md", "---\nclaim: Deploys are manual\nupdated: 2020-01-01\n---"
    )
    app.write(
        ".aletheia/memories/due.md",
        "---\nclaim: x\nupdated: 2020-01-01\nexpires: 2020-01-31\nanchors: [exists:app]\n---\n",
    )
    assert app.project.get("old").reasons == ("expired on 2020-03-31",)
    assert app.project.get("due").reasons == ("expired on 2020-01-31",)
    assert app.project.reseal("old").verdict.freshness == "unverifiable"
    renewed = app.project.reseal("due").verdict
    assert renewed.freshness == "verified"
    assert renewed.memory.expires - renewed.memory.updated == pytest.approx(30 * 86_400, abs=1)
