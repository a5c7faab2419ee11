import random
import shutil
import sys

import pytest

from aletheia import Project
from aletheia.clock import Deadline
from aletheia.codemap import commit_signals, index
from aletheia.codemap.mapper import code_map, prepare
from aletheia.errors import OutOfTime
from aletheia.workspace import Workspace

WORDS = ("cart", "price", "stock", "mail", "token", "queue")


def mapped(repo, topic, deadline=None, progress=None):
    with Workspace(str(repo.root), deadline) as workspace:
        return code_map(workspace.checker.symbols, workspace.git, topic, 600, progress)


def refreshed(repo):
    with Workspace(str(repo.root)) as workspace:
        prepare(workspace.checker.symbols, workspace.git)


def files_read(repo):
    totals = [0]
    mapped(repo, "upload", progress=lambda _done, total: totals.append(total))
    return totals[-1]


def test_an_updated_index_answers_as_a_new_one_does(app, settled, monkeypatch):
    monkeypatch.setattr(commit_signals, "_MOST_COMMITS", 5)
    monkeypatch.setattr(commit_signals, "_COMMITS_A_STEP", 2)
    chance = random.Random(1)

    def edit():
        functions = ("_".join(chance.sample(WORDS, 2)) for _ in range(chance.randint(1, 9)))
        app.write(
            f"app/{chance.choice(WORDS)}.py", "".join(f"def {it}(): ...\n" for it in functions)
        )

    def commit():
        edit()
        app.commit(" ".join(chance.sample(WORDS, 2)))

    def delete():
        chance.choice(sorted((app.root / "app").iterdir())).unlink()

    def git(*arguments):
        return lambda: app.git(*arguments)

    steps = [commit, commit, edit, commit, git("checkout", "-qb", "side"), commit, delete, commit]
    steps += [
        git("checkout", "-q", "main"),
        commit,
        git("merge", "-s", "ours", "--no-edit", "side"),
    ]
    steps += [commit, git("commit", "--amend", "-m", "token"), git("reset", "--hard", "HEAD~2")]
    for number, step in enumerate(steps):
        step()
        if chance.random() < 0.5:
            refreshed(app)
        copy = app.root.parent / f"copy{number}"
        cold = Project(shutil.copytree(app.root, copy, ignore=shutil.ignore_patterns(".aletheia")))
        for topic in ("", " ".join(chance.sample(WORDS, 2))):
            assert mapped(app, topic) == cold.map(topic)


def test_lines_are_todays(app):
    assert "MAX_TRIES 3" in mapped(app, "tries").text
    app.edit("app/upload.py", "import time\n", "\n" * 12)
    assert "MAX_TRIES 14" in mapped(app, "tries").text


def test_only_what_changed_is_read_again(app):
    app.write("app/other.py", "x = 1\n")
    assert [files_read(app), files_read(app)] == [2, 0]
    app.write("app/other.py", "x = 2\n")
    assert files_read(app) == 1


class Countdown(Deadline):
    """Passes at a given check, so that no test depends on the clock."""

    def __init__(self, checks):
        super().__init__(60)
        self.checks = checks

    def check(self):
        self.checks -= 1
        if self.checks < 0:
            raise OutOfTime("out of checks")


def test_work_done_before_a_deadline_is_kept(app):
    for number in range(9):
        app.write(f"app/part{number}.py", f"def upload{number}(): ...\n")
    with pytest.raises(OutOfTime):
        mapped(app, "upload", Countdown(20))
    assert 0 < files_read(app) < 10


def test_a_file_that_outlasts_the_deadline_is_left_to_a_run_without_one(app, monkeypatch):
    monkeypatch.setattr(index, "_SLOW_SECONDS", 0)
    app.write("app/a_slow.py", "def upload_slowly(): ...\n")
    with pytest.raises(OutOfTime):
        mapped(app, "upload", Countdown(3))
    hurried = mapped(app, "upload", Deadline(60))
    assert [file.path for file in hurried.files] == ["app/upload.py"]
    assert "app/a_slow.py" in hurried.skipped[0]
    assert len(mapped(app, "upload").files) == 2
    assert len(mapped(app, "upload", Deadline(60)).files) == 2


def test_deepening_a_shallow_clone_is_seen(app):
    app.edit("app/upload.py", "251", "257")
    app.commit("Avoid collisions")
    shallow = type(app)(app.root.parent / "shallow")
    app.git("clone", "-q", "--depth=1", app.root.as_uri(), shallow.root)
    assert mapped(shallow, "upload").files
    assert not mapped(shallow, "collisions").files
    shallow.git("fetch", "-q", "--unshallow")
    assert mapped(shallow, "collisions").files


def test_files_outside_a_sparse_checkout_are_not_missed(app):
    app.write("other/upload.py", "x = 1\n")
    app.commit()
    app.git("sparse-checkout", "set", "app", ".aletheia")
    found = mapped(app, "upload")
    assert ([file.path for file in found.files], found.skipped) == (["app/upload.py"], [])


def test_a_warm_map_imports_nothing_heavy(app):
    mapped(app, "upload")
    script = "import sys, aletheia; aletheia.Project('.').map('upload'); print(*sys.modules)"
    loaded = set(app.run(sys.executable, "-c", script).stdout.split())
    assert "aletheia.codemap.rank" in loaded
    assert not loaded & {"click", "tree_sitter", "pygit2"}
