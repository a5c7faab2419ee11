"""Whatever state the cache is in, the answers are those of a cold run."""

import os
import random
import shutil
import sqlite3
import sys
import time
from pathlib import Path

import pytest

import aletheia
from aletheia.repo import cache
from tests.conftest import UPLOAD, Repo


@pytest.fixture
def answers(app, settled):
    app.write("old.py", "def wander():\n    return 1\n\n\ndef vanish():\n    return 2\n")
    app.remember("Uploads are retried", "app/upload.py:12")
    app.remember("Uploads are never printed", "absent:*.py::print")
    app.remember("Uploads can wander", "symbol:wander")
    app.remember("Uploads may vanish", "symbol:vanish")
    app.move("old.py", "new.py")
    app.edit("new.py", "return 2", "return 3")
    time.sleep(0.05)  # past one tick of the file system's clock

    def ask():
        return app.project.recall("uploads"), app.project.verify(), app.project.map("upload")

    shutil.rmtree(app.root / ".git/aletheia/state/cache")
    cold = ask()
    assert sorted(it.freshness for it in cold[1]) == ["moved", "stale", "verified", "verified"]
    return ask, cold


def database_file(repo):
    [path] = (repo.root / ".git/aletheia/state/cache").glob("*.db")
    return path


def test_warm_truncated_and_scribbled_caches_agree(app, answers):
    ask, cold = answers
    assert ask() == cold
    sound = database_file(app).read_bytes()
    chance = random.Random(7)
    damaged = [b"", b"not a database" * 100, sound[:5000], sound[: len(sound) // 2]]
    for _ in range(12):
        at, length = chance.randrange(len(sound)), chance.choice([1, 50, 4096])
        damaged.append(sound[:at] + chance.randbytes(length) + sound[at + length :])
    for content in damaged:
        database_file(app).write_bytes(content)
        assert ask() == cold


def test_an_altered_fact_is_not_believed(app, answers):
    ask, cold = answers
    file = database_file(app)
    times = file.stat()
    file.write_bytes(file.read_bytes().replace(b'"wander"', b'"wonder"'))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))  # as a failing disk would leave it
    assert ask() == cold


def test_a_locked_cache_is_left_alone(app, answers, monkeypatch):
    ask, cold = answers
    monkeypatch.setattr(cache, "_WAIT_FOR_LOCK_SECONDS", 0.01)
    inode = database_file(app).stat().st_ino
    other = sqlite3.connect(database_file(app), isolation_level=None)
    other.execute("BEGIN EXCLUSIVE")
    assert ask() == cold
    other.close()
    assert database_file(app).stat().st_ino == inode


def test_a_read_only_cache_still_sees_edits(app, answers, monkeypatch):
    ask, _ = answers
    connect = sqlite3.connect

    def read_only(path, **options):  # permissions would not bind root
        address = path if path == ":memory:" else f"file:{path}?mode=ro"
        return connect(address, uri=True, **options)

    app.write("app/upload.py", UPLOAD.replace("range(5)", "range(6)"))
    app.remember("Uploads are new")
    with monkeypatch.context() as patch:
        patch.setattr("_sqlite3.connect", read_only)
        without_writing = ask()
    shutil.rmtree(app.root / ".git/aletheia/state/cache")
    assert without_writing == ask()


def test_a_cache_that_cannot_be_created_is_done_without(app, answers):
    ask, cold = answers
    shutil.rmtree(app.root / ".git/aletheia/state/cache")
    app.write(".git/aletheia/state/cache", "a file")
    assert ask() == cold


def test_a_copied_cache_is_never_opened(app, tmp_path):
    theirs = cache.Cache(str(tmp_path / "theirs"))
    theirs.put("fact", "forged")
    theirs.close()
    assert cache.Cache(str(tmp_path / "theirs")).get("fact") == "forged"
    shutil.copytree(tmp_path / "theirs", tmp_path / "ours")
    assert cache.Cache(str(tmp_path / "ours")).get("fact") is None


UPGRADED_WHILE_RUNNING = """
import pathlib, sys
from aletheia.repo.cache import Cache

def store(value):
    cache = Cache("cache")
    print(cache.get("fact"))
    cache.put("fact", value)
    cache.close()

store("before")
changed = pathlib.Path(sys.argv[1])
changed.parent.mkdir(parents=True, exist_ok=True)
changed.write_bytes(changed.read_bytes() if changed.exists() else b"")
store("from the old code")
"""


@pytest.mark.parametrize(
    "changed", ["aletheia/model.py", "site-packages/tree_sitter_yaml-9.0.dist-info/METADATA"]
)
def test_an_upgrade_starts_afresh_even_under_a_running_process(tmp_path, changed):
    shutil.copytree(Path(aletheia.__file__).parent, tmp_path / "aletheia")
    env = {"PYTHONPATH": str(tmp_path / "site-packages")}
    for _ in range(2):
        done = Repo(tmp_path).run(sys.executable, "-c", UPGRADED_WHILE_RUNNING, changed, env=env)
        assert done.stdout.split() == ["None", "before"]
