"""Many processes, hostile source files, crashes and a full disk."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.conftest import posix_only

BUSY = """
import sys
from aletheia import Project
project, worker, shared = Project.open(), sys.argv[1], sys.argv[2]
for number in range(int(sys.argv[3])):
    project.remember(f"Worker {worker} noted {number}", ["symbol:app/upload.py::send"], force=True)
    assert project.reseal(shared).verdict.freshness == "verified"
    found = project.recall("sums")
    assert [hit.id for hit in found.hits] == [shared] and not found.hidden_stale, found
    print(flush=True)
"""


def at_once(count, work):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(work, range(count)))


def test_eight_processes_remember_reseal_and_recall(app):
    shared = app.remember("Sums are short", "symbol:checksum")
    at_once(8, lambda worker: app.run(sys.executable, "-c", BUSY, worker, shared, 5))
    assert [verdict.freshness for verdict in app.project.verify()] == ["verified"] * 41
    assert len(app.project.recall("worker noted", limit=99).hits) == 40


def test_two_batches_lose_nothing_and_save_a_shared_claim_once(app):
    def batch(worker):
        lines = [{"claim": f"job_{worker}_{number} is nightly"} for number in range(20)]
        text = "\n".join(map(json.dumps, [*lines, {"claim": "Everyone knows this"}]))
        return app.aletheia("remember", "-", stdin=text, code=None).returncode

    assert sorted(at_once(2, batch)) == [0, 3]
    assert [verdict.freshness for verdict in app.project.verify()] == ["unverifiable"] * 41


def test_of_two_that_supersede_one_memory_one_wins_and_the_other_is_told(app):
    old = app.remember("Deploys are manual")
    claims = ["Robots ship releases", "Nothing is published any more"]
    runs = at_once(2, lambda n: app.aletheia("remember", claims[n], "--supersedes", old, code=None))
    winner, loser = sorted(runs, key=lambda run: run.returncode)
    assert (winner.returncode, loser.returncode) == (0, 3)
    [active] = app.project.verify()
    assert f"already superseded by {active.id}" in loser.stderr


HOSTILE = {
    "big.js": ("x", "var x=1;" + "x+=1;" * 2_000_000),
    "deep.yaml": ("a", "".join(" " * level + "a:\n" for level in range(300))),
    "deep.py": (
        "x",
        "x = 1\n" + "".join(" " * n + "if x:\n" for n in range(600)) + " " * 600 + "''",
    ),
}


@pytest.mark.parametrize("path", HOSTILE)
def test_a_file_that_defeats_the_parser_is_named_and_the_process_lives(app, path):
    name, text = HOSTILE[path]
    app.write(path, text.encode())
    app.write(".aletheia/memories/abc.md", f"---\nclaim: x\nanchors: symbol:{path}::{name}\n---\n")
    sums = app.remember("Sums are short", "symbol:checksum")
    verdicts = {it["id"]: it for it in app.json("verify", code=1)}
    assert verdicts["abc"]["reasons"][0].startswith(f"{path} was not parsed")
    assert verdicts[sums]["freshness"] == "verified"
    assert "app/upload.py" in app.aletheia("map", "checksum").stdout


@posix_only
def test_kill_9_leaves_every_memory_whole(app):
    shared = app.remember("Sums are short", "symbol:checksum")
    chance = random.Random(3)
    for worker in range(8):
        command = [sys.executable, "-c", BUSY, str(worker), shared, "9999"]
        with subprocess.Popen(command, cwd=app.root, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline() == b"\n"
            time.sleep(chance.random() / 20)
            process.send_signal(signal.SIGKILL)
    assert {verdict.freshness for verdict in app.project.verify()} == {"verified"}
    assert all(line.endswith(".md") for line in app.status().splitlines())


@posix_only
def test_a_full_disk_changes_nothing(app):
    memory = app.remember("Sums are short", "symbol:checksum", body="long " * 1_000)
    app.commit()
    # A limit on file size fails a write halfway, as a full disk does.
    limited = ("sh", "-c", 'ulimit -f 2; exec aletheia "$@"', "sh")
    renewal = ["verify", memory, "--reseal", "--ttl", "30d"]
    for arguments in (renewal, ["remember", "New", "--body", "x" * 5_000]):
        assert "cannot write" in app.run(*limited, *arguments, code=1).stderr
    assert f"{memory} [ok]" in app.run(*limited, "recall", "sums").stdout
    assert os.listdir(app.root / ".aletheia/memories") == [f"{memory}.md"]
    assert app.status() == ""
