import pytest

from aletheia import Project

CHECKSUM = "def checksum(blob):\n    return sum(blob) % 251\n"
SYMBOL = "symbol:app/upload.py::checksum"
TRIES = r"within:app/upload.py::Uploader.send::range\(5\)"


def why(repo, memory_id):
    return repo.project.why(memory_id)


def move_checksum(app, to="app/sums.py"):
    app.edit("app/upload.py", CHECKSUM, "")
    app.write(to, CHECKSUM)


def idle(app, count=2):
    for number in range(count):
        app.write("notes.txt", f"{number} {app.git('rev-parse', 'HEAD').stdout}")
        app.commit("unrelated")


def test_names_the_commit_and_shows_only_its_relevant_hunk(app):
    memory = app.remember("Sending is tried 5 times", TRIES)
    app.edit("app/upload.py", "range(5)", "range(3)")
    app.edit("app/upload.py", "import time", "import os, time")
    app.commit("Try less \x1b[31m often")
    broke = app.git("rev-parse", "HEAD").stdout.strip()
    app.edit("app/upload.py", "251", "257")
    app.commit("later")
    text = app.aletheia("why", memory).stdout
    assert broke[:10] in text and "Test" in text and "\x1b" not in text
    assert "  | -        for attempt in range(5):\n  | +        for attempt in range(3):" in text
    assert "import os" not in text and "257" not in text
    answer = app.json("why", memory, code=0)
    assert (answer["cause"], answer["commit"]["id"]) == ("commit", broke)


def test_an_uncommitted_edit(app):
    memory = app.remember("There is a checksum", SYMBOL)
    (app.root / "app/upload.py").unlink()
    found = why(app, memory)
    assert found.cause == "uncommitted"
    assert "-def checksum" in found.hunk and "class Uploader" not in found.hunk


def test_the_last_of_several_breaks(app):
    memory = app.remember("Sending is tried 5 times", TRIES)
    for old, new, subject in [("5", "3", "first"), ("3", "5", "back"), ("5", "4", "second")]:
        app.edit("app/upload.py", f"range({old})", f"range({new})")
        app.commit(subject)
    assert why(app, memory).commit.subject == "second"


@pytest.mark.parametrize("change", ["edit", "delete", "twin"])
@pytest.mark.parametrize("gap", [False, True])
def test_a_break_after_a_move(app, change, gap):
    memory = app.remember("There is a checksum", SYMBOL)
    if gap:
        app.edit("app/upload.py", CHECKSUM, "")
        app.commit("take out")
        app.write("app/sums.py", CHECKSUM)
    else:
        move_checksum(app)
    app.commit("move")
    idle(app)
    path = "app/twin.py" if change == "twin" else "app/sums.py"
    app.write(path, {"edit": CHECKSUM.replace("251", "7"), "delete": "", "twin": CHECKSUM}[change])
    app.commit("culprit")
    idle(app)
    found = why(app, memory)
    assert found.commit.subject == "culprit" and path in found.hunk


def test_an_absent_anchor(app):
    memory = app.remember("Nothing is pickled", "absent:app/**/*.py::pickle")
    idle(app)
    app.write("app/a.py", "x = 1\n" * 20 + "import pickle\n")
    app.commit("culprit")
    app.write("app/b.py", "import pickle\n")
    app.commit("another")
    app.write("app/a.py", "")
    app.commit("one left")
    found = why(app, memory)
    assert found.commit.subject == "culprit"
    assert "+import pickle" in found.hunk and "x = 1" not in found.hunk


def test_looks_inside_a_merge(app):
    memory = app.remember("Sending is tried 5 times", TRIES)
    app.commit("remember")
    app.git("checkout", "-qb", "side")
    app.edit("app/upload.py", "range(5)", "range(3)")
    app.commit("culprit")
    app.edit("app/upload.py", "251", "257")
    app.commit("more")
    app.git("checkout", "-q", "main")
    idle(app)
    app.git("merge", "-qm", "merge", "side")
    found = why(app, memory)
    assert (found.commit.subject, found.merge.subject) == ("culprit", "merge")


def test_evidence_that_came_and_went_on_a_merged_branch(app):
    app.git("checkout", "-qb", "side")
    app.write("app/new.py", "def fresh():\n    return 1\n")
    memory = app.remember("It is fresh", "symbol:app/new.py::fresh")
    app.commit("add")
    (app.root / "app/new.py").unlink()
    app.commit("culprit")
    app.git("checkout", "-q", "main")
    app.git("merge", "-q", "--no-ff", "-m", "merge", "side")
    assert why(app, memory).commit.subject == "culprit"


def test_another_branch_and_no_commit_at_all(app):
    app.git("checkout", "-qb", "feature/x")
    app.write("app/new.py", "def fresh():\n    return 1\n")
    memory = app.remember("It is fresh", "symbol:app/new.py::fresh", local=True)
    app.commit()
    app.git("checkout", "-q", "main")
    assert why(app, memory).branches == ("feature/x",)
    app.git("branch", "-qD", "feature/x")
    assert why(app, memory).cause == "never"


@pytest.mark.parametrize(
    ("option", "cause"), [("--depth=1", "shallow"), ("--filter=blob:none", "partial")]
)
def test_a_clone_that_lacks_the_history(app, tmp_path, option, cause):
    memory = app.remember("Sending is tried 5 times", TRIES)
    app.edit("app/upload.py", "range(5)", "range(3)")
    app.commit()
    app.git("config", "uploadpack.allowFilter", "true")
    app.git("clone", "-q", option, app.root.as_uri(), tmp_path / "clone")
    assert why(type(app)(tmp_path / "clone"), memory).cause == cause


def test_a_subfolder_of_a_sha256_repository(repo, tmp_path):
    repo.git("init", "-q", "--object-format=sha256", tmp_path / "top")
    sub = type(repo)(tmp_path / "top/模块")
    sub.write("a.py", CHECKSUM)
    Project.init(sub.root)
    memory = sub.remember("There is a checksum", "symbol:a.py::checksum")
    sub.commit()
    sub.write("a.py", "")
    sub.commit("culprit")
    assert why(sub, memory).commit.subject == "culprit"


@pytest.mark.parametrize("in_repository", [True, False])
def test_no_history(repo, tmp_path, in_repository):
    place = repo if in_repository else type(repo)(tmp_path / "plain")
    place.write("a.py", CHECKSUM)
    Project.init(place.root)
    memory = place.remember("There is a checksum", "symbol:a.py::checksum")
    place.write("a.py", "")
    assert why(place, memory).cause == "no-history"


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("anchors: [exists:app]", "holds"),
        ("expires: 2020-01-01", "expired"),
        ("status: superseded", "superseded"),
        ("tags: [", "unreadable"),
        ("anchors: [nonsense]", "unchecked"),
    ],
)
def test_causes_that_need_no_history(app, header, cause):
    app.write(".aletheia/memories/abc.md", f"---\nclaim: Something\n{header}\n---\n")
    assert why(app, "abc").cause == cause
