"""Work that is broken off leaves nothing behind that could change a later verdict."""

import os
import random
import shutil
import signal
from pathlib import Path

import pytest

from aletheia import Project
from aletheia.anchors.check import Checker
from aletheia.clock import Deadline
from aletheia.code import pool
from aletheia.errors import OutOfTime
from aletheia.repo.cache import Cache
from aletheia.repo.git.worktree import WorkTree
from aletheia.repo.view import View
from aletheia.workspace import Workspace
from tests.conftest import posix_only

STORE = Path(__file__).parents[2] / "fixtures/store-2"


class Countdown(Deadline):
    """Passes when it has been looked at so many times."""

    def __init__(self, looks):
        super().__init__()
        self.looks = looks

    @property
    def remaining(self):
        self.looks -= 1
        return 60 if self.looks > 0 else 0

    @property
    def remaining_for_a_step(self):
        return self.remaining


def verdicts(root, memories, cache, deadline=None):
    return Checker(View(WorkTree(str(root), cache), cache, deadline)).verdicts(memories)


@pytest.mark.no_cover  # each of its many parsers would start measuring anew
def test_a_cache_that_met_many_deadlines_agrees_with_an_empty_one(repo, settled):
    shutil.copytree(STORE, repo.root, dirs_exist_ok=True)
    with Workspace(str(repo.root)) as workspace:
        memories = workspace.store.active()
    expected = verdicts(repo.root, memories, Cache(None))
    cache, draw, missed = Cache(None), random.Random(0), 0
    for _ in range(300):
        try:
            verdicts(repo.root, draw.sample(memories, 2), cache, Countdown(draw.randrange(1, 7)))
        except OutOfTime:
            missed += 1
    assert missed > 80
    assert verdicts(repo.root, memories, cache) == expected


@pytest.mark.no_cover
def test_a_parser_that_is_stopped_at_the_deadline_is_not_blamed(app):
    entries = "".join(
        f'"package-{number}": {{"version": "1.{number}"}},\n' for number in range(3000)
    )
    app.write("lock.json", f'{{\n"name": "shop",\n{entries}"end": 1}}\n')
    memory_id = app.remember("The lock file is the shop's", cite=["lock.json:2"])
    app.edit("lock.json", '"end": 1', '"end": 2')
    for step in range(1, 30):
        with Workspace(str(app.root), Deadline(step / 1000)) as workspace:
            try:
                assert not workspace.checker.verdict(workspace.store.find(memory_id)).stale
            except OutOfTime:
                continue
    assert Project.open(app.root).get(memory_id).freshness == "verified"


def crash_once(language, source):
    marker = Path(source.decode())
    if not marker.exists():
        marker.touch()
        signal.signal(signal.SIGSEGV, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGSEGV)
    return "parsed"


@posix_only
def test_one_crash_is_not_blamed_on_the_file(tmp_path):
    assert pool.run(crash_once, "", bytes(tmp_path / "crashed"), Deadline()) == "parsed"
    assert (tmp_path / "crashed").exists()
