"""Local memories belong to the clone, whichever work tree saved them."""

import os
import shutil

import pytest

from aletheia import AletheiaError, Project
from aletheia.errors import Conflict
from aletheia.store.writer import Writer
from tests.conftest import Repo, posix_only

BY_HAND = "---\nclaim: {}\nanchors: [exists:app]\n---\n"


@pytest.fixture
def linked(app, tmp_path):
    app.git("worktree", "add", "-q", tmp_path / "linked")
    return Repo(tmp_path / "linked")


def claims(repo):
    return sorted(verdict.memory.claim for verdict in repo.project.verify())


def test_it_outlives_the_work_tree_that_saved_it(app, linked):
    memory = linked.remember("My sums are short", "symbol:checksum", local=True)
    for tree in (app, linked):
        details = tree.json("get", memory)
        assert (details["freshness"], details["local"]) == ("verified", True)
        assert "My sums" in tree.read(details["file"])
        assert tree.status() == ""
    app.git("worktree", "remove", linked.root)
    app.git("clean", "-qxdf")
    assert [hit.id for hit in app.project.recall("sums").hits] == [memory]


def test_what_one_work_tree_does_to_it_the_other_sees(app, linked):
    old = app.remember("Sums are short", "symbol:checksum", local=True)
    new = linked.remember("Sums are tiny", "symbol:checksum", local=True, supersedes=[old])
    assert claims(app) == ["Sums are tiny"]
    linked.edit(linked.project.get(new).memory.file, "tiny", "modular")
    assert [hit.id for hit in linked.project.recall("modular").hits] == [new]
    forgotten = app.project.forget(new)
    assert forgotten.local
    assert forgotten.archived
    assert claims(app) == claims(linked) == []
    assert app.status() == linked.status() == ""


def test_each_project_of_a_repository_has_its_own(app, linked):
    for tree in (app, linked):
        tree.write("archive/readme", "")
        Project.init(tree.root / "archive")
    Repo(linked.root / "archive").remember("It is inside", local=True)
    [verdict] = Project(app.root / "archive").verify()
    assert (verdict.memory.local, verdict.memory.archived) == (True, False)
    assert claims(app) == []


@posix_only
def test_it_follows_a_project_whose_folder_is_renamed(app):
    app.write("web/readme", "")
    Project.init(app.root / "web").remember("It is mine", local=True)
    app.write(".git/aletheia/web/state/model", "chosen")
    app.move("web", "site")
    assert claims(Repo(app.root / "site")) == ["It is mine"]
    assert app.read(".git/aletheia/site/state/model") == "chosen"
    app.git("clean", "-qXdf")
    assert claims(Repo(app.root / "site")) == ["It is mine"]


def test_a_released_store_is_carried_over_by_reading_it(app, linked):
    linked.write(".aletheia/local/mine.md", BY_HAND.format("It is mine"))
    linked.write(".aletheia/local/archive/gone.md", BY_HAND.format("It is gone"))
    assert claims(linked) == ["It is mine"]
    app.git("worktree", "remove", linked.root)
    assert claims(app) == ["It is mine"]
    assert app.project.get("gone").memory.archived


@posix_only
def test_the_links_of_an_earlier_release_are_cleared_away(app):
    memory = app.remember("It is mine", local=True)
    (app.root / ".aletheia/local").mkdir()
    for name in (memory, "archived-elsewhere"):
        link = app.root / f".aletheia/local/{name}.md"
        link.symlink_to(f"../../.git/aletheia/local/{name}.md")
    assert claims(app) == ["It is mine"]
    assert not list(app.root.glob(".aletheia/local/*.md"))


@pytest.mark.parametrize("where", ["linked", "subfolder"])
def test_it_can_be_confirmed_and_forgotten_anywhere(app, linked, where):
    repo = linked if where == "linked" else Repo(app.root / "app")
    Project.init(repo.root)
    repo.write("limits.py", "LIMIT = 5\n")
    memory = repo.remember("There is a limit", "body:limits.py::LIMIT", local=True)
    repo.edit("limits.py", "5", "6")
    repo.aletheia("confirm", memory)
    assert repo.freshness(memory) == "verified"
    assert repo.project.forget(memory).archived
    assert repo.project.get(memory).memory.claim == "There is a limit"


@pytest.mark.parametrize("is_colocated", [True, False])
def test_it_belongs_to_the_repository_of_a_jj_workspace(app, tmp_path, is_colocated):
    # The files that `jj git init` and `jj workspace add` write.
    app.write(".jj/repo/store/git_target", "../../../.git" if is_colocated else "git")
    if not is_colocated:
        app.move(".git", ".jj/repo/store/git")
    second = Repo(tmp_path / "second")
    second.write(".jj/repo", "../../repo/.jj/repo")
    Project.init(second.root).remember("It is mine", local=True)
    shutil.rmtree(second.root)
    assert claims(app) == ["It is mine"]


def test_two_memories_of_one_name_are_both_kept(app, linked):
    app.write(".aletheia/local/notes.md", BY_HAND.format("Ours"))
    linked.write(".aletheia/local/notes.md", BY_HAND.format("Theirs"))
    assert claims(app) == ["Ours"]
    assert claims(linked) == claims(app) == ["Ours", "Theirs"]


def test_of_two_versions_the_newer_counts(app, linked):
    text = "---\nclaim: {}\ncreated: 2026-01-01\n---\n"
    app.write(".aletheia/local/notes.md", text.format("New"))
    os.utime(linked.write(".aletheia/local/notes.md", text.format("Old")), (1e9, 1e9))
    assert claims(app) == claims(linked) == ["New"]
    assert "Old" in app.read(".git/aletheia/local/replaced/notes-2.md")


def test_a_tracked_file_there_leaves_with_its_branch(app):
    app.git("checkout", "-qb", "topic")
    app.write(".aletheia/local/theirs.md", BY_HAND.format("Theirs"))
    app.git("add", "-f", ".aletheia/local/theirs.md")
    app.commit()
    assert claims(app) == ["Theirs"]
    assert app.status() == ""
    app.git("checkout", "-q", "main")
    assert claims(app) == []


def test_it_waits_in_the_work_tree_while_gits_folder_cannot_be_written(app, linked):
    obstacle = app.write(".git/aletheia", "")
    memory = linked.remember("It is mine", local=True)
    assert linked.project.get(memory).memory.file == f".aletheia/local/{memory}.md"
    obstacle.unlink()
    assert claims(linked) == claims(app) == ["It is mine"]


def test_with_no_git_it_stays_in_the_store(app):
    shutil.rmtree(app.root / ".git", ignore_errors=True)
    memory = app.remember("It is mine", local=True)
    assert app.project.get(memory).memory.file == f".aletheia/local/{memory}.md"


def test_writers_in_two_work_trees_exclude_and_notice_each_other(app, linked):
    with Writer(str(app.root)).lock():
        with pytest.raises(AletheiaError, match="another process"):
            Writer(str(linked.root)).lock(wait=False).__enter__()
        linked.write(".aletheia/local/mine.md", BY_HAND.format("It is mine"))
        assert claims(linked) == ["It is mine"]  # a reader does not wait
    revision = Writer(str(app.root)).revision()
    linked.remember("Sums are short", local=True)
    assert Writer(str(app.root)).revision() != revision
    with pytest.raises(Conflict):
        app.remember("Sums are short", local=True)
