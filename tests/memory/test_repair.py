import shlex

import pytest

from aletheia import Project
from aletheia.memory.repair import repairs
from aletheia.workspace import Workspace

CHECKSUM = "def checksum(blob):\n    return sum(blob) % 251\n"
SYMBOL = "symbol:app/upload.py::checksum"
TRIES = r"within:app/upload.py::Uploader.send::range\(5\)"


def repair(repo, memory_id):
    with Workspace(repo.project.root) as workspace:
        [found] = repairs(workspace, memory_id, apply=True)
    return found


def places(repo, memory_id):
    verdict = repo.project.get(memory_id)
    assert verdict.freshness == "verified", verdict.reasons
    return {anchor.split("@")[0] for anchor in verdict.memory.anchors}


def move_checksum(app, old="251", new="257", to="app/sums.py"):
    app.edit("app/upload.py", CHECKSUM, "")
    app.write(to, CHECKSUM.replace(old, new))


@pytest.mark.parametrize("how", ["committed", "staged", "moved"])
def test_every_kind_of_anchor_follows_a_renamed_file(app, how):
    anchors = [
        *("exists:app/upload.py", "file:app/upload.py", "contains:app/upload.py::import time"),
        *("body:app/upload.py::checksum", TRIES, "absent:app/*.py::pickle", "exists:app"),
    ]
    memory = app.remember("Sending is bounded", *anchors)
    app.move("app/upload.py", "模块/send v2.py")
    if how != "moved":
        app.commit() if how == "committed" else app.git("add", "-A")
    assert repair(app, memory).applied
    moved = {
        it.replace("app/upload.py", "模块/send v2.py").replace(":app", ":模块") for it in anchors
    }
    assert moved <= places(app, memory)


def test_follows_a_chain_of_renames(app):
    memory = app.remember("Time is used", "contains:app/upload.py::import time")
    for old, new in [("app/upload.py", "a.py"), ("a.py", "b.py")]:
        app.move(old, new)
        app.commit()
    app.move("b.py", "c.py")
    repair(app, memory)
    assert places(app, memory) == {"contains:c.py::import time"}


def test_proposes_with_a_diff_and_writes_only_on_request(app):
    memory = app.remember("Bytes are summed", r"contains:app/upload.py::sum\(blob\)")
    move_checksum(app)
    app.commit()
    text = app.aletheia("repair").stdout
    assert "  + symbol:app/sums.py::checksum@" in text and "| +    return sum(blob) % 257" in text
    assert app.status() == ""
    assert app.json("repair", memory, "--apply", code=0)[0]["applied"]
    assert places(app, memory) == {
        r"contains:app/sums.py::sum\(blob\)",
        "symbol:app/sums.py::checksum",
    }


@pytest.mark.parametrize(
    "anchor",
    [
        "body:app/upload.py::checksum",
        "within:app/upload.py::checksum::251",
        "file:app/upload.py",
        "contains:app/upload.py::251",
    ],
)
@pytest.mark.parametrize("renamed", [False, True])
def test_changed_evidence_is_never_resealed(app, anchor, renamed):
    memory = app.remember("The modulus is what it was", anchor)
    app.edit("app/upload.py", "251", "257")
    if renamed:
        app.move("app/upload.py", "app/send.py")
    assert not repair(app, memory).anchors
    assert app.freshness(memory) == "stale"


def test_what_was_forbidden_stays_forbidden_after_a_move(app):
    memory = app.remember("Sums need no zlib", SYMBOL, "absent:app/upload.py::zlib")
    move_checksum(app, "251", "zlib.MAX")
    assert "should be absent" in repair(app, memory).summary


def test_two_candidates_are_one_too_many(app):
    memory = app.remember("Bytes are summed", SYMBOL)
    move_checksum(app)
    app.write("app/other.py", CHECKSUM.replace("251", "13"))
    assert "several candidates" in repair(app, memory).summary


@pytest.mark.parametrize("then_moved", [False, True])
def test_a_namesake_that_was_already_there_is_no_candidate(app, then_moved):
    memory = app.remember("Bytes are summed", SYMBOL)
    app.write("app/other.py", CHECKSUM.replace("251", "13"))
    app.commit()
    app.edit("app/upload.py", CHECKSUM, "")
    if then_moved:
        app.move("app/other.py", "app/third.py")
    app.commit()
    assert not repair(app, memory).anchors


def test_unrelated_code_is_no_candidate(app):
    function = app.remember("Bytes are summed", SYMBOL)
    constant = app.remember("Tries are bounded", "symbol:app/upload.py::MAX_TRIES")
    app.edit("app/upload.py", CHECKSUM, "")
    app.write("app/other.py", "def checksum(path):\n    return md5(open(path).read())\n")
    app.edit("app/upload.py", "MAX_TRIES", "POOL_SIZE")
    assert not repair(app, function).anchors and not repair(app, constant).anchors


@pytest.mark.parametrize("history", [True, False])
@pytest.mark.parametrize(
    ("anchor", "old", "new", "expected"),
    [
        ("body:app/upload.py::checksum", "checksum", "digest", "digest"),
        (TRIES, "Uploader", "Sender", "Sender.send"),
        (TRIES, "send", "push", "Uploader.push"),
        (r"within:app/upload.py::MAX_TRIES::\bMAX_TRIES = 5", "MAX_TRIES", "MAX_GOES", "MAX_GOES"),
    ],
)
def test_a_new_name_for_the_same_body(app, tmp_path, history, anchor, old, new, expected):
    if not history:
        source, app = app.read("app/upload.py"), type(app)(tmp_path / "plain")
        app.write("app/upload.py", source)
        Project.init(app.root)
    memory = app.remember("It works as it did", anchor)
    app.edit("app/upload.py", old, new)
    assert repair(app, memory).applied
    assert f"symbol:app/upload.py::{expected}" in places(app, memory)


def test_a_go_method_whose_receiver_was_renamed_in_a_sha256_subfolder(repo, tmp_path):
    repo.git("init", "-q", "--object-format=sha256", tmp_path / "top")
    sub = type(repo)(tmp_path / "top/service")
    sub.write("a.go", "package a\n\nfunc (q *Queue) Len() int { return len(q.items) }\n")
    Project.init(sub.root)
    memory = sub.remember("Length is constant time", "body:a.go::Queue.Len")
    sub.commit()
    sub.edit("a.go", "Queue", "Deque")
    sub.commit()
    repair(sub, memory)
    assert "body:a.go::Deque.Len" in places(sub, memory)


def test_a_new_name_and_a_new_body_is_another_declaration(app):
    memory = app.remember("Bytes are summed", SYMBOL)
    app.edit("app/upload.py", CHECKSUM, CHECKSUM.replace("checksum", "digest").replace("%", "//"))
    assert not repair(app, memory).anchors


@pytest.mark.parametrize(
    ("claim", "reworded"),
    [
        ("`checksum` doesn't cost $(much)", "`digest` doesn't cost $(much)"),
        ("Bytes are summed in app/upload.py", "Bytes are summed in lib/send.py"),
    ],
)
def test_a_claim_that_names_the_old_gets_a_command(app, claim, reworded):
    memory = app.remember(claim, SYMBOL, tags=["sums"])
    app.edit("app/upload.py", "checksum", "digest")
    app.move("app/upload.py", "lib/send.py")
    found = repair(app, memory)
    assert not found.applied and app.freshness(memory) == "stale"
    app.aletheia(*shlex.split(found.command)[1:])
    [verdict] = app.project.verify()
    assert (verdict.memory.claim, verdict.freshness) == (reworded, "verified")
    assert verdict.memory.tags == ("sums",)


def test_a_named_file_that_was_dissolved_into_another(app):
    app.write("app/sums.py", "import zlib\n")
    memory = app.remember("Bytes are summed in upload.py", SYMBOL)
    app.commit()
    (app.root / "app/upload.py").unlink()
    app.write("app/sums.py", "import zlib\n" + CHECKSUM)
    assert repair(app, memory).command.endswith("'Bytes are summed in sums.py'")
