"""The installed hooks with the real package behind them."""

import os
import shutil
import sys

import pytest

from tests.conftest import posix_only

# As in a GUI client: git and the system's tools, but not the command.
GUI = {"PATH": os.pathsep.join([shutil.which("git").rpartition("git")[0], os.defpath])}


@pytest.fixture
def memory(app):
    saved = app.remember("Uploads are summed by checksum", "symbol:app/upload.py::checksum")
    app.commit()
    app.aletheia("init", "--git-hooks")
    app.edit("app/upload.py", "checksum", "digest")
    return saved


def test_news_comes_without_the_command_on_path_or_imports_from_the_project(app, memory):
    for module in ("aletheia", "json"):
        app.write(f"{module}.py", "open('imported', 'w')")
    app.git("add", "-A")
    assert app.git("commit", "-qm", "rename", env=GUI).stderr.count(f"{memory} [stale") == 1
    assert app.status() == ""


def test_a_linked_worktree_gets_news_of_its_own_commits(app, memory, tmp_path):
    linked = tmp_path / "linked"
    app.git("worktree", "add", "-q", linked)
    shutil.copy(app.root / "app/upload.py", linked / "app")
    assert f"{memory} [stale" in app.git("commit", "-qam", "rename", cwd=linked, env=GUI).stderr


@posix_only
def test_hooks_are_silent_once_the_package_is_gone(app, memory, tmp_path):
    app.run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    app.git("config", "aletheia.python", tmp_path / "bare/bin/python")
    assert app.git("commit", "-qam", "rename", env=GUI).stderr == ""
    shutil.rmtree(tmp_path / "bare")
    assert app.git("checkout", "-q", "HEAD~1", env=GUI).stderr == ""


def test_a_branch_with_no_store_is_silent(app, memory):
    app.git("checkout", "-q", "--orphan", "pages")
    app.git("rm", "-qrf", ".")
    app.write("index.html", "hello")
    assert app.commit().stderr == ""
    assert app.status() == ""
