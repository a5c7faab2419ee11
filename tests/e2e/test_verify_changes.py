"""verify --staged, --since, --diff and --format github, over real git."""

import pytest

from aletheia import Project
from tests.conftest import UPLOAD, Repo


@pytest.fixture
def tries(app):
    memory = app.remember("There are five tries", r"within:app/upload.py::send::range\(5\)")
    app.remember("Sums are short", "symbol:checksum")
    app.write("notes.txt", "hello\n")
    app.remember("Notes greet", "contains:notes.txt::hello")
    app.commit()
    return memory


def brief(found):
    return sorted((it["claim"], it["freshness"], it["touched"]) for it in found)


BROKEN = [("Sums are short", "verified", False), ("There are five tries", "stale", True)]


def test_staged_judges_the_index_not_the_work_tree(app, tries):
    app.edit("app/upload.py", "range(5)", "range(3)")
    assert app.json("verify", "--staged", code=0) == []
    app.git("add", "-A")
    app.write("app/upload.py", UPLOAD)
    assert brief(app.json("verify", "--staged", code=1)) == BROKEN
    app.git("rm", "-qf", "--cached", "app/upload.py")
    app.aletheia("verify", "--staged", code=1)


def test_old_debt_blocks_nobody_but_a_memory_added_broken_does(app, tries):
    app.edit("app/upload.py", "range(5)", "range(3)")
    app.commit()
    app.edit("app/upload.py", "251", "257")
    app.git("add", "-A")
    assert "stale before this change" in app.aletheia("verify", "--staged").stdout
    app.aletheia("verify", "--since", "HEAD")
    app.write(".aletheia/memories/new.md", "---\nclaim: x\nanchors: [exists:gone]\n---\n")
    app.aletheia("verify", "--since", "HEAD", code=1)
    app.git("add", "-A")
    app.aletheia("verify", "--staged", code=1)


def test_superseding_in_the_same_commit_unblocks_it_once_staged(app, tries):
    app.edit("app/upload.py", "range(5)", "range(3)")
    app.git("add", "-A")
    app.remember("There are three tries", "app/upload.py:12", supersedes=[tries])
    app.aletheia("verify", "--staged", code=1)
    app.git("add", "-A")
    app.aletheia("verify", "--staged")


def test_since_starts_from_the_merge_base(app, tries):
    app.git("branch", "topic")
    app.write("notes.txt", "bye\n")
    app.commit()
    app.git("checkout", "-q", "topic")
    app.edit("app/upload.py", "range(5)", "range(3)")
    assert brief(app.json("verify", "--since", "main", code=1)) == BROKEN


@pytest.mark.parametrize(
    "command",
    [
        "diff",
        "diff -U0",
        "diff --no-prefix",
        "diff --color=always",
        "-c diff.mnemonicPrefix=true diff",
    ],
)
def test_diffs_however_they_are_written(app, tries, command):
    app.write("模块/a b.py", b"def f():\n\x0c\n    return 1  # caf\xe9\n")
    app.remember("It gives one", "within:模块/a b.py::f::1")
    app.commit()
    app.edit("app/upload.py", "range(5)", "range(3)")
    app.write("模块/a b.py", b"def f():\n\x0c\n    return 1 + g()")
    diff = app.git(*command.split()).stdout
    expected = [("It gives one", "verified", True), *BROKEN]
    for text in (diff.encode(), diff.replace("\n", "\r\n").encode("utf-16")):
        assert brief(app.json("verify", "--diff", "-", stdin=text, code=1)) == expected


def test_a_diff_of_a_pure_rename_a_binary_file_and_a_plain_one(app, tries):
    app.write("logo.bin", b"\0a")
    app.remember("The logo is final", "file:logo.bin")
    app.commit()
    app.git("mv", "app/upload.py", "app/sender.py")
    app.write("logo.bin", b"\0b")
    app.commit()
    app.write("../change.patch", app.git("format-patch", "-1", "--stdout").stdout.encode())
    found = app.json("verify", "--diff", "../change.patch")
    assert sorted(it["freshness"] for it in found) == ["moved", "moved", "stale"]
    plain = "--- notes.txt.orig\t2026-01-01\n+++ notes.txt\t2026-01-02\n@@ -1 +1 @@\n-hi\n+hello\n"
    assert brief(app.json("verify", "--diff", "-", stdin=plain)) == [
        ("Notes greet", "verified", True)
    ]
    assert app.json("verify", "--diff", "-", code=0) == []


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["--since", "nowhere"], "", "unknown revision 'nowhere'"),
        (["--since=--output=x"], "", "unknown revision"),
        (["--diff", "-"], "hello\n", "not a unified diff"),
        (["--diff", "-"], "--- a/x\n+++ b/x\n@@ -1,5 +1,5 @@\n-a\n", "malformed"),
        (["--diff", "gone.diff"], "", "gone.diff"),
    ],
)
def test_bad_input_names_its_cause(app, arguments, stdin, cause):
    assert cause in app.aletheia("verify", *arguments, stdin=stdin, code=1).stderr


def test_outside_a_repository(app):
    app.move(".git", "../away")
    assert "not in a git repository" in app.aletheia("verify", "--staged", code=1).stderr


@pytest.mark.parametrize("setup", [[], ["--object-format=sha256"]], ids=["sha1", "sha256"])
def test_a_first_commit_in_a_subfolder(tmp_path, setup):
    repo = Repo(tmp_path)
    repo.git("init", "-q", *setup)
    repo.write("web/app/upload.py", UPLOAD)
    Project.init(repo.root / "web").remember("There are five tries", ["app/upload.py:12"])
    repo.git("add", "-A")
    assert len(repo.json("--dir", "web", "verify", "--staged", code=0)) == 1
    repo.commit()
    repo.git("update-index", "--split-index")
    repo.edit("web/app/upload.py", "range(5)", "range(3)")
    repo.git("add", "-A")
    diff = repo.git("diff", "HEAD").stdout
    for mode in (["--staged"], ["--since", "HEAD"], ["--diff", "-"]):
        done = repo.aletheia("verify", *mode, "--format=github", "--dir=web", stdin=diff, code=1)
        assert "::error file=web/app/upload.py,line=9,endLine=16," in done.stdout


def test_shallow_partial_and_sparse_clones(app, tries, tmp_path):
    app.git("tag", "first")
    app.edit("app/upload.py", "range(5)", "range(3)")
    app.commit()
    app.git("config", "uploadpack.allowFilter", "true")

    def clone(name, *options):
        app.git("clone", "-q", *options, app.root.as_uri(), tmp_path / name)
        return Repo(tmp_path / name)

    assert "shallow" in clone("a", "--depth=1").aletheia("verify", "--since=first", code=1).stderr
    partial = clone("b", "--filter=blob:none").aletheia("verify", "--since=first", code=1)
    assert "partial" in partial.stdout + partial.stderr
    sparse = clone("c")
    sparse.git("sparse-checkout", "set", ".aletheia")
    assert "outside the sparse checkout" in sparse.aletheia("verify", tries, code=1).stdout


def test_what_a_sparse_checkout_hides_is_neither_guessed_nor_archived(app):
    moved = app.remember("Sums are short", "symbol:checksum")
    app.remember("Nothing prints", "absent:*.py::print")
    app.commit()
    app.write("here/upload.py", UPLOAD)
    app.move("app/upload.py", "there/upload.py")
    app.commit()
    app.git("sparse-checkout", "set", ".aletheia", "here")
    assert "there/upload.py is outside the sparse" in app.project.get(moved).reasons[0]
    assert app.json("lethe", "--days", "0") == []
    assert "may have an identical twin" in app.project.remember("Sent", ["symbol:send"]).notes[0]


def test_submodules(app, tmp_path):
    app.git("clone", "-q", ".", tmp_path / "library")
    app.edit("app/upload.py", "251", "13")
    app.git(
        "-c", "protocol.file.allow=always", "submodule", "-q", "add", tmp_path / "library", "lib"
    )
    memory = app.remember("The library sums", "symbol:lib/app/upload.py::checksum")
    app.git("add", "-A")
    assert [it["freshness"] for it in app.json("verify", "--staged", code=0)] == ["verified"]
    app.commit()
    app.git("rm", "-q", "app/upload.py", cwd=app.root / "lib")
    app.write("lib/README", "")
    app.git("commit", "-qm", "empty", cwd=app.root / "lib")
    app.git("add", "-A")
    app.aletheia("verify", "--staged", code=1)
    app.git("submodule", "-q", "deinit", "-f", "lib")
    assert "submodule lib, which is not checked out" in app.project.get(memory).reasons[0]


def test_a_claim_cannot_forge_a_workflow_command_or_markup(app, tmp_path):
    claim = "100% sure\n::error::forged ##[error]x | <img src=x> [a](b) \x1b[31m"
    app.remember(claim, "exists:app")
    app.move("app", "lib")
    summary = tmp_path / "summary.md"
    environment = {"GITHUB_STEP_SUMMARY": str(summary)}
    output = app.aletheia("verify", "--format", "github", env=environment, code=1).stdout
    [command] = [line for line in output.splitlines() if line.lstrip().startswith("::")]
    assert "::100%25 sure" in command
    assert "##[" not in output
    assert "\x1b" not in output
    row = summary.read_text(encoding="utf-8").splitlines()[4]
    assert row.count("|") == 5
    assert not set("<[") & set(row)
