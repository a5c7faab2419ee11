"""Each command that writes: killed or out of space at each of its writes, and run twice at once."""

import asyncio
import io
import itertools
import os
import shutil
import sys
import traceback
from unittest import mock

import click
import mcp
import pytest

from aletheia.frontends import cli
from aletheia.frontends.cli.interactive_review import InteractiveReview
from aletheia.frontends.mcp import Server
from aletheia.workspace import Workspace
from tests.conftest import Repo, posix_only

# Measuring each of the many forks would take most of the time.
pytestmark = [posix_only, pytest.mark.no_cover]
KILLED, CRASHED, UNHARMED = 9, 70, 71


def start(repo, work, fault=None):
    """Run `work` in a fork, and return a function that waits for its status."""
    if (child := os.fork()) == 0:
        status = CRASHED
        try:
            os.chdir(repo.root)
            if fault:
                sys.addaudithook(fault)
            status = work(repo)
            if fault and not fault.has_struck:
                status = status or UNHARMED
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    return lambda: os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


class Fault:
    """An audit hook that strikes after so many writes, not counting those of disposable files."""

    def __init__(self, spared):
        self._spared = spared
        self.has_struck = False

    def __call__(self, event, arguments):
        path = str(arguments[0]) if arguments else ""
        if self.is_write(event, path) and "/cache/" not in path and "/.revision." not in path:
            self._spared -= 1
            if self._spared == -1:
                self.has_struck = True
                self.strike()


class Kill(Fault):
    def is_write(self, event, _path):
        return event == "os.rename"

    def strike(self):
        os._exit(KILLED)


class FullDisk(Fault):
    def is_write(self, event, path):
        return event == "open" and path.endswith(".tmp")

    def strike(self):
        import resource

        # A limit on file size fails a write halfway, as a full disk does.
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))
        sys.stdout = sys.stderr = io.StringIO()


def command(*arguments):
    return lambda _repo: cli.main(list(arguments))


def walk(keys, line=""):
    def work(repo):
        presses = iter(keys)
        typing = mock.patch("builtins.input", return_value=line)
        with typing, mock.patch("click.getchar", lambda: next(presses, "q")):
            InteractiveReview(repo.project).run(repo.project.review())
        return 0

    return work


def over_mcp(**arguments):
    async def call(repo):
        async with mcp.Client(Server(str(repo.root))) as client:
            return int((await client.call_tool("remember", arguments)).is_error)

    return lambda repo: asyncio.run(call(repo))


CITED = ("--pin", "--cite", "app/upload.py:12")
WRITERS = {
    "confirm": command("confirm", "tries", "sums"),
    "walk": walk("cf"),
    "reword": walk("r", "Uploads have a digest"),
    "cite": command("remember", "send retries 7 times", *CITED, "--supersedes", "tries"),
    "rule": command("remember", "Never sleep", "--kind", "rule", "--anchor", "absent:*.py::sleep"),
    "local": command("remember", "I run it by hand", "--local"),
    "mcp": over_mcp(confirm=["tries"], forget=["sums"]),
    "report": command("report", "--output", "report.html"),
    "hooks": command("init", "--hooks", "claude", "--hooks", "codex", "--agents"),
    "audit": command("audit", "--fix"),
    "import": command("import", "CLAUDE.md", "--apply"),
}


@pytest.fixture
def drifted(app):
    """Two memories whose quoted code has changed, and files that name a path that has moved."""
    for name, claim, line in (("tries", "Uploads are retried", 12), ("sums", "Sums are short", 20)):
        memory = app.project.remember(claim, cite=[f"app/upload.py:{line}"]).verdict.memory
        app.edit(memory.file, memory.id, name)
        app.move(memory.file, f".aletheia/memories/{name}.md")
    app.write("app/old.py", "print('a script that is about to move')\n")
    for document in ("AGENTS.md", "CLAUDE.md"):
        app.write(document, f"Always run `app/old.py` first, says {document}.\n")
    app.write(".claude/settings.json", '{"model": "theirs"}\n')
    app.write("report.html", "an earlier report")
    app.commit()
    app.move("app/old.py", "app/new.py")
    app.edit("app/upload.py", "range(5)", "range(7)")
    app.edit("app/upload.py", "251", "241")
    app.commit()
    return app


def rewind(repo):
    """Undo a run. The cache stays, which spares each run the parsing."""
    repo.git("reset", "-q", "--hard")
    repo.git("clean", "-qfdx", "--exclude", "cache")
    shutil.rmtree(repo.root / ".git/aletheia", ignore_errors=True)


def strikes(repo, work):
    """Yield after each run that a fault has cut short, at every write in turn."""
    for fault, statuses in ((Kill, {KILLED}), (FullDisk, {0, 1})):
        for spared in itertools.count():
            rewind(repo)
            if (status := start(repo, work, fault(spared))()) == UNHARMED:
                assert spared
                break
            assert status in statuses
            yield


def users_files(repo):
    listed = repo.git("ls-files", "-co", "--exclude-standard", "--", ":!.aletheia").stdout.split()
    files = {path: repo.read(path) for path in listed}
    # A report says when it was made, so all that can be compared is that it is whole.
    if files["report.html"].rstrip().endswith("</html>"):
        files["report.html"] = "a whole report"
    return files


def states(repo):
    """Return what the store says of each claim. No memory may be unreadable, or lost."""
    with Workspace(str(repo.root)) as workspace:
        store = workspace.store
        memories = {*store.active(), store.find("tries"), store.find("sums")}
    assert not any(memory.error for memory in memories)
    return sorted((each.claim, each.status, each.archived, each.anchors) for each in memories)


@pytest.mark.parametrize("name", WRITERS)
def test_a_writer_is_safe_from_kills_full_disks_and_its_twin(drifted, name, monkeypatch):
    work = WRITERS[name]
    monkeypatch.chdir(drifted.root)
    old_files, old_states = users_files(drifted), states(drifted)
    assert work(drifted) == 0  # in this process, so that the forks have nothing to import
    new_files, new_states = users_files(drifted), states(drifted)
    assert (old_files, old_states) != (new_files, new_states)

    for _ in strikes(drifted, work):
        assert set(states(drifted)) <= {*old_states, *new_states}
        for path, text in users_files(drifted).items():
            assert path.endswith(".tmp") or text in (old_files.get(path), new_files.get(path))
        if old_files != new_files:
            assert work(drifted) == 0
            assert users_files(drifted) == new_files

    if name not in ("walk", "reword"):  # a second walk may start on a shorter queue
        rewind(drifted)
        waits = [start(drifted, work), start(drifted, work)]
        assert {wait() for wait in waits} <= {0, 1, 3}
        assert (users_files(drifted), states(drifted)) == (new_files, new_states)


def test_a_walk_does_not_bring_back_what_was_superseded_meanwhile(drifted, monkeypatch, capsys):
    concerns = drifted.project.review()
    newer = drifted.remember("Digests are bytes", supersedes=["sums"])
    keys = iter("cq")
    monkeypatch.setattr(click, "getchar", lambda: next(keys))
    monkeypatch.setattr("builtins.input", lambda _prompt: "")
    InteractiveReview(drifted.project).run(concerns)
    assert "sums or its code has just changed" in capsys.readouterr().out
    assert drifted.project.get("sums").memory.superseded_by == newer


def test_two_work_trees_save_local_memories_at_once(app):
    other = Repo(app.root.with_name("other"))
    app.git("worktree", "add", "-q", other.root)

    def save(repo):
        for number in range(5):
            repo.remember(f"{repo.root.name}_{number} is nightly", local=True)
        return cli.main(["remember", "Both trees know this", "--local"])

    waits = [start(app, save), start(other, save)]
    assert sorted(wait() for wait in waits) == [0, 3]
    assert [len(repo.project.verify()) for repo in (app, other)] == [11, 11]
    assert app.status() == other.status() == ""
