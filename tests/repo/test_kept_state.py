"""A process that keeps its state gives the answers of one that has just started."""

import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from aletheia import workspace
from aletheia.codemap.sources import source_files_in
from aletheia.history import change
from aletheia.workspace import Workspace, keep_state
from tests.agent import Agent
from tests.conftest import posix_only

FOLDERS = ("a", "b", "a/deep", "empty/inner")
NAMES = ("one", "two", "three")
pytestmark = posix_only


def source(name, number):
    return f"def {name}(blob):\n    return post(blob, tries={number})\n"


@pytest.fixture
def kept(app, settled):
    for folder, name in zip(FOLDERS, NAMES, strict=False):
        app.write(f"{folder}/{name}.py", source(name, 1))
        app.remember(f"{name} posts once", cite=[f"{folder}/{name}.py:2"], force=True)
        app.remember(f"{name} exists", f"symbol:{folder}/{name}.py::{name}", force=True)
    (app.root / "empty/inner").mkdir(parents=True)
    app.remember("Nothing tries 3 times", "absent:*.py::tries=3", force=True)
    app.commit()
    keep_state()
    yield app
    keep_state(0)


def answers(repo):
    with Workspace(str(repo.root)) as opened:
        edit = change.since(opened, "HEAD")
        affected, active = edit.affected(opened), opened.store.active()
        assert affected == list(filter(edit.files.affect, active))
        return (
            opened.checker.verdicts(active),
            opened.tree.files(),
            source_files_in(opened.tree),
            opened.symbols.mentions.in_code("post tries"),
            opened.search.best("posts tries", 10),
            affected,
            [opened.tree.private_paths([f"{at}/{name}.py"]) for at in FOLDERS for name in NAMES],
        )


def assert_agree(repo, note=""):
    warm = answers(repo)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workspace, "_kept", {})
        patch.setattr(workspace, "_most_kept", 0)
        patch.setattr(workspace, "cache_folder", lambda root: None)
        assert warm == answers(repo), note


class Edits:
    """Each method is one kind of edit. Those that find nothing to work on raise OSError."""

    def __init__(self, repo, chance):
        self.repo, self.root, self.pick = repo, repo.root, chance.choice
        self.outside = repo.root.parent / "outside"

    def _file(self):
        return self.pick(sorted(self.root.glob("[a-z]*/**/*.py")) or [self.root / "none"])

    def _place(self):
        return f"{self.pick(FOLDERS)}/{self.pick(NAMES)}.py"

    def _same_size(self, file):
        text = file.read_text()
        with open(file, "r+") as opened:
            opened.write(f"{text[:-3]}{self.pick('123')})\n")

    def write(self):
        self.repo.write(self._place(), source(self.pick(NAMES), self.pick("123")))

    def keep_size_and_time(self):
        file = self._file()
        status = file.stat()
        self._same_size(file)
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    def rename(self):
        os.replace(self._file(), self.root / self._place())

    def delete(self):
        self._file().unlink()

    def swap_folders(self):
        for old, new in (("a", "c"), ("b", "a"), ("c", "b")):
            os.rename(self.root / old, self.root / new)

    def write_through_a_hard_link(self):
        os.link(self._file(), self.outside)
        self._same_size(self.outside)
        self.outside.unlink()

    def link_a_folder(self):
        if (self.root / "b").is_symlink():
            (self.root / "b").unlink()
            os.rename(self.root / "real", self.root / "b")
        elif not (self.root / "real").exists():
            os.rename(self.root / "b", self.root / "real")
            (self.root / "b").symlink_to("real")

    def ignore(self):
        files = (
            ".gitignore",
            "a/.gitignore",
            ".git/info/exclude",
            Path.home() / ".config/git/ignore",
        )
        self.repo.write(self.pick(files), self.pick(["deep/\n", "one.py\n", "empty\n", "\n"]))

    def encrypt(self):
        files = (".gitattributes", "a/.gitattributes", ".git/info/attributes")
        self.repo.write(self.pick(files), f"{self.pick(NAMES)}.py filter=secret\n")

    def keep_own_text(self):
        option = self.pick(["--assume-unchanged", "--no-assume-unchanged"])
        self.repo.git("update-index", option, str(self._file()), code=None)

    def reword(self):
        file = self.pick(sorted(self.root.glob(".aletheia/memories/*.md")))
        file.write_text(file.read_text().replace("claim: ", "claim: So ", 1))

    def commit(self):
        self.repo.commit()

    def untrack(self):
        self.repo.git("rm", "-rq", "--cached", self.pick(FOLDERS), code=None)

    def check_out(self):
        self.repo.git("checkout", "-qf", self.pick(["main", "HEAD~"]), code=None)


def test_random_edits_are_all_seen(kept):
    chance = random.Random(1)
    edits = Edits(kept, chance)
    kinds = [name for name in vars(Edits) if not name.startswith("_")] * 3 + ["write"] * 6
    chance.shuffle(kinds)
    for step, kind in enumerate(kinds):
        try:
            getattr(edits, kind)()
        except OSError:
            continue
        assert_agree(kept, kinds[: step + 1])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has its files watched")
def test_git_is_asked_again_only_when_its_listing_may_differ(kept):
    def listing():
        with Workspace(str(kept.root)) as opened:
            if not opened.tree.disk.is_watched:
                pytest.skip("this file system cannot be watched")
            return opened.tree.files()

    first = listing()
    os.replace(kept.write("a/one.tmp", source("one", 2)), kept.root / "a/one.py")
    assert listing() is first
    kept.write("empty/inner/new.py", "")
    assert "empty/inner/new.py" in listing()


def test_an_edit_is_seen_after_more_events_than_the_queue_holds(kept):
    assert_agree(kept)
    for _ in range(8_200):
        os.utime(kept.root / "app/upload.py")
        os.utime(kept.root / "b/two.py")
    kept.write("a/one.py", source("one", 3))
    assert_agree(kept)


def test_a_project_that_is_replaced_by_its_copy_is_read_anew(kept):
    assert_agree(kept)
    os.rename(kept.root, moved := kept.root.with_name("moved"))
    shutil.copytree(moved, kept.root)
    kept.write("a/one.py", source("one", 3))
    assert_agree(kept)


def test_a_command_is_seen_to_break_a_memory_after_looks_that_found_nothing(kept):
    agent = Agent(kept)
    agent.ask("hello")
    assert agent.shell("true") == agent.shell("true") == ""
    assert "Nothing tries 3 times" in agent.shell("echo tries=3 > empty/inner/new.py")
    assert agent.shell("true") == agent.shell("true") == ""
    assert "one exists" in agent.shell("rm a/one.py")
