"""What the hook gives an agent at each moment of its work."""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from aletheia import Project
from aletheia.memory.journal import trees_in_use
from aletheia.memory.tasks import load_task_maps
from aletheia.repo.state import cache_folder
from tests.agent import Agent
from tests.conftest import UPLOAD, Repo, posix_only

pytestmark = posix_only

TRIES = ("Uploads are tried 5 times", r"within:app/upload.py::send::range\(5\)")
SUMS = ("Checksums are taken modulo 251", "within:app/upload.py::checksum::251")


def sed(old, new, path="app/upload.py"):
    return f"sed -i.old 's/{old}/{new}/' {path} && rm {path}.old"


BREAK = sed("range(5)", "range(3)")


@pytest.fixture
def tries(app):
    return app.remember(*TRIES)


@pytest.fixture
def agent(app):
    return Agent(app)


def test_a_read_through_the_shell_brings_what_bears_on_the_file_and_its_folders(app, agent, tries):
    folder = app.remember("The app has no framework", "exists:app")
    rule = app.remember("Log in English", kind="rule", scope=["app/**"])
    app.write("docs/guide.md", "Read me\n")
    elsewhere = app.remember("Docs use Markdown", kind="rule", scope=["docs/**"])
    assert agent.ask("hello") == agent.shell("wc -l app/upload.py") == ""
    context = agent.shell("cd app && cat 'upload.py' | head -15")
    assert all(memory in context for memory in (tries, folder, rule))
    assert elsewhere not in context
    assert agent.shell("cat app/upload.py") == ""


@pytest.mark.parametrize("ending", ["", "; false"])
def test_a_shell_edit_is_reported_at_once_and_joins_the_task_map(app, agent, tries, ending):
    agent.ask("make the transfer give up sooner")
    assert f"--supersedes {tries}" in agent.shell(BREAK + ending)
    assert agent.shell("true") == agent.shell(sed("range(3)", "range(2)")) == ""
    agent.stop()
    assert load_task_maps(app.root)[0].files == {"app/upload.py": ["Uploader.send"]}


def test_a_command_is_not_blamed_for_what_the_user_did(app, agent, tries):
    sums = app.remember(*SUMS)
    agent.ask("hello")
    app.edit("app/upload.py", "251", "257")
    agent.ask("go on")
    assert agent.shell("true") == ""
    context = agent.shell(f"{BREAK} && git commit -qam shorter")
    assert tries in context
    assert sums not in context + agent.stop()


def test_a_shell_edit_to_a_constant_that_a_claim_is_pinned_to(app, agent):
    app.write("app/conf.py", "LIMIT = 5\n")
    app.write("app/send.py", "from app.conf import LIMIT\n\ndef post():\n    return range(LIMIT)\n")
    pinned = app.remember("post retries 5 times", cite=["app/send.py:3-4"], pin=True)
    agent.ask("hello")
    assert f"--supersedes {pinned}" in agent.shell(sed("5", "3", "app/conf.py"))
    assert pinned in agent.stop()


def test_a_change_is_put_down_to_the_conversation_that_made_it(app, agent, tries):
    sums = app.remember(*SUMS)
    other, newcomer = Agent(app, "other"), Agent(app, "newcomer")
    agent.ask("hello")
    assert tries in other.ask("uploads")
    app.edit("app/upload.py", "range(5)", "range(3)")  # by a command that has yet to end
    assert other.shell("ls") == newcomer.ask("hello") == ""
    assert f"--supersedes {tries}" in agent.shell("true")
    context = other.shell("true")
    assert f"{tries} [stale" in context
    assert "your edit" not in context
    assert other.stop() == newcomer.shell("true") == ""
    assert sums in newcomer.shell(sed("251", "257"))
    assert agent.shell("touch app/upload.py") == ""
    assert sums not in agent.stop()


def test_a_command_that_names_the_file_is_told_though_another_took_the_blame(app, agent, tries):
    other = Agent(app, "other")
    assert agent.ask("hello") == other.ask("hello") == ""
    app.run("sh", "-c", BREAK)
    other.shell("true")
    assert tries in agent.send("PostToolUse", tool_name="Bash", tool_input={"command": BREAK})


def test_a_command_is_not_blamed_for_a_change_from_before_it_began(app, agent, tries):
    waiting = Agent(app, "waiting")
    assert agent.ask("hello") == waiting.ask("hello") == ""
    background = {"command": "make", "run_in_background": True}
    waiting.send("PostToolUse", tool_name="Bash", tool_input=background)
    app.edit("app/upload.py", "range(5)", "range(3)")
    agent.seconds_ahead = waiting.seconds_ahead = 3
    assert agent.shell("true", duration_ms=5) == agent.stop() == ""
    assert tries in waiting.shell("ls", duration_ms=5)
    assert tries in agent.shell("true", duration_ms=60_000)


def test_the_watch_outlasts_the_cache_and_is_private(app, agent, tries):
    sums = app.remember(*SUMS)
    app.edit("app/upload.py", "251", "257")
    agent.ask("hello")
    shutil.rmtree(cache_folder(str(app.root)))
    context = agent.shell(BREAK)
    assert tries in context
    assert sums not in context
    files = [path for path in app.root.rglob("*") if path.is_file() and path.name != "upload.py"]
    copies = [path for path in files if path.read_bytes() == app.read("app/upload.py").encode()]
    assert {path.parent.stat().st_mode & 0o777 for path in copies} == {0o700}


# The hook's time runs out just when git, which never answers, is started.
STALLED_GIT = """#!/bin/sh
echo > "$0.started"
while kill -0 $PPID; do sleep 0.05; done
"""
ENDED_BY_GIT = """
import os, types
from aletheia.__main__ import hook_client, main
wait = lambda _seconds: open(os.environ["STARTED"]).read()
hook_client.time = types.SimpleNamespace(time=hook_client.time.time, sleep=wait)
main()
"""


def test_what_a_late_hook_sent_is_retracted(app, agent, tries, tmp_path):
    Repo(tmp_path).write("slow/git", STALLED_GIT).chmod(0o755)
    os.mkfifo(started := tmp_path / "slow/git.started")
    app.project.recall("uploads")
    slow = {"PATH": f"{tmp_path}/slow:{os.environ['PATH']}", "STARTED": str(started)}
    event = agent.event("UserPromptSubmit", prompt="uploads")
    late = app.run(sys.executable, "-c", ENDED_BY_GIT, "hook", stdin=event, env=slow).stdout
    assert f"{tries} [ok]" in late
    assert "out of time" in late
    next(app.root.rglob("hook.log")).unlink()
    app.edit("app/upload.py", "range(5)", "range(3)")
    assert f"{tries} [stale" in agent.ask("go on")


@pytest.mark.parametrize("is_by_shell", [False, True])
@pytest.mark.parametrize("next_event", ["prompt", "stop"])
def test_a_change_that_was_not_judged_in_time_comes_later(
    app, agent, tries, is_by_shell, next_event
):
    agent.ask("go on")
    if is_by_shell:
        late = agent.shell("sed -i.old 's/range(5)/range(3)/' app/upload.py", seconds=0)
    else:
        late = agent.edit("app/upload.py", "range(5)", "range(3)", seconds=0)
    for number in range(2):
        late += agent.shell(f"touch {number}", seconds=0)
    assert tries not in late
    assert f"{tries} [stale" in (agent.ask("and now") if next_event == "prompt" else agent.stop())


def test_the_stop_speaks_of_a_change_that_is_never_judged_in_time(app, agent, tries):
    agent.edit("app/upload.py", "range(5)", "range(3)", seconds=0)
    assert "Run `aletheia verify`" in agent.stop(seconds=0)
    assert agent.stop() == ""


def test_many_watched_files_are_compared_with_their_commit(app, agent, tries):
    for number in range(210):
        app.write(f"app/part{number}.py", "print(1)\n" if number == 7 else "x = 1\n")
    rule = app.remember("Never print", "absent:app/**::print", kind="rule")
    sums = app.remember(*SUMS)
    app.commit()
    app.edit("app/upload.py", "251", "257")
    agent.ask("hello", arguments=["--map-budget=0"])
    context = agent.shell(f"{BREAK}; echo 'print(2)' >> app/part7.py; git commit -qam more")
    assert tries in context
    assert rule in context
    assert "| app/part7.py:2: print(2)" in context
    assert sums not in context
    app.write("app/part9.py", "print('theirs')\n")
    agent.ask("go on")
    context = agent.shell("for file in app/part?.py app/part[1-3]?.py; do echo >> $file; done")
    assert "violates" not in context
    assert "out of time" not in context


def test_a_memory_that_is_saved_during_the_task_is_watched(app, agent, tries, settled):
    app.write("late.py", "LIMIT = 4\n")
    agent.ask("hello")
    late = app.remember("The limit is 4", "contains:late.py::LIMIT = 4")
    assert f"--supersedes {late}" in agent.shell(sed("4", "9", "late.py"))


def test_deleting_and_moving_through_the_shell(app, agent, tries):
    app.write("docs/guide.md", "Read me\n")
    docs = app.remember("Guides are kept apart", "exists:docs")
    agent.ask("hello")
    assert f"--supersedes {docs}" in agent.shell("rm -r docs")
    assert agent.shell("mv app/upload.py app/sender.py") == ""
    assert f"--supersedes {tries}" in agent.shell(sed("range(5)", "range(3)", "app/sender.py"))


def test_a_new_violation_is_reported_once_and_an_old_one_never(app, agent, settled):
    rule = app.remember("Never print", "absent:app/**/*.py::print", kind="rule")
    app.write("app/theirs.py", "print('theirs')\n")
    agent.ask("hello")
    context = agent.shell("mkdir app/new && echo 'print(1)' > app/new/mine.py")
    assert f"{rule} [rule]" in context
    assert "| app/new/mine.py:1: print(1)" in context
    assert "theirs" not in context
    assert "| app/upload.py:1: print(2)" in agent.edit("app/upload.py", "import time", "print(2)")
    assert agent.shell("true") == ""
    assert rule in agent.stop()


def test_a_change_brings_the_rules_for_that_file(app, agent):
    rule = app.remember("Log in English", kind="rule", scope=["*.py"])
    agent.ask("hello")
    assert rule in agent.shell("echo 'x = 1' > new.py")


def test_a_failing_command_brings_the_memories_for_its_error(app, agent, tries):
    cure = app.remember("BucketNotFoundError means that the storage emulator is off", "exists:app")
    assert agent.shell("echo BucketNotFoundError") == agent.shell("exit 3") == ""
    context = agent.shell("echo 'storage.BucketNotFoundError: no such thing' >&2; exit 1")
    assert cure in context
    assert tries not in context


def delegate(agent, call, task, event="PreToolUse"):
    arguments = {"description": "Help", "prompt": task, "subagent_type": "Explore"}
    return agent.send(event, tool_name="Agent", tool_input=arguments, tool_use_id=call)


def test_each_subagent_gets_what_matches_its_own_task(app, agent, tries):
    sums = app.remember(*SUMS)
    rule = app.remember("Write in English", kind="rule", scope=["**"])
    assert rule in agent.send("SessionStart", source="startup")
    assert rule not in agent.ask("how often are uploads tried?")
    assert (
        delegate(agent, "a", "are uploads tried 5 times?")
        == delegate(agent, "b", "checksums")
        == ""
    )
    first = agent.send("SubagentStart", agent_id="1", agent_type="Explore")
    second = agent.send("SubagentStart", agent_id="2", agent_type="Explore")
    assert [memory in first for memory in (rule, tries, sums)] == [True, True, False]
    assert [memory in second for memory in (rule, tries, sums)] == [True, False, True]


def test_a_parent_hears_what_its_subagent_broke_and_a_sibling_does_not(app, agent, tries):
    agent.ask("hello")
    assert tries in agent.shell(BREAK, agent_id="1")
    assert agent.shell("true", agent_id="2") == ""
    context = delegate(agent, "a", "shorten it", "PostToolUse")
    assert "a subagent's edit broke" in context
    assert tries in context
    assert agent.ask("go on") == ""


def test_a_notice_is_no_task(app, agent, tries):
    sums = app.remember(*SUMS)
    agent.ask("are uploads tried 5 times?")
    app.edit("app/upload.py", "range(5)", "range(3)")
    context = agent.ask("<task-notification>checksums modulo</task-notification>")
    assert f"{tries} [stale" in context
    assert sums not in context
    agent.edit("app/upload.py", "import time", "import os, time")
    agent.stop()
    assert [task.prompt for task in load_task_maps(app.root)] == ["are uploads tried 5 times?"]


def test_what_is_not_sent_again_after_a_compaction_is_still_retracted(app, agent, tries):
    agent.ask("uploads")
    assert agent.send("SessionStart", source="compact", arguments=["--budget=0"]) == ""
    app.edit("app/upload.py", "range(5)", "range(3)")
    assert f"{tries} [stale" in agent.send("SessionStart", source="resume")


def test_a_fork_knows_what_its_transcript_says_was_sent(app, agent, tries, tmp_path):
    sums = app.remember(*SUMS)
    attachment = {"type": "hook_additional_context", "content": [agent.read("app/upload.py")]}
    fork = Agent(app, "fork", transcript_path=str(tmp_path / "fork.jsonl"))
    assert fork.send("SessionStart", source="fork") == ""
    app.write("../fork.jsonl", json.dumps({"type": "attachment", "attachment": attachment}))
    app.edit("app/upload.py", "range(5)", "range(3)")
    context = fork.ask("checksums")
    assert f"{tries} [stale" in context
    assert sums not in context


def test_a_fork_with_no_transcript_yet_hears_what_its_likely_parent_lost(app, agent, tries):
    sums = app.remember(*SUMS)
    attachment = {"type": "hook_additional_context", "content": [agent.read("app/upload.py")]}
    app.write("../parent.jsonl", json.dumps({"type": "attachment", "attachment": attachment}))
    app.edit("app/upload.py", "range(5)", "range(3)")
    fork = Agent(app, "fork", transcript_path=str(app.root.parent / "fork.jsonl"))
    assert f"{tries} [stale" in fork.send("SessionStart", source="fork")
    assert sums in fork.ask("checksums")


def test_the_request_at_a_stop_names_five_memories_and_each_only_once(app, agent):
    app.write("limits.py", "".join(f"LIMIT_{number} = 1\n" for number in range(8)))
    harmed = [
        app.remember(f"LIMIT_{number} is 1", f"contains:limits.py::LIMIT_{number} = 1", force=True)
        for number in range(8)
    ]
    agent.ask("hello")
    agent.shell(sed("= 1", "= 2", "limits.py"))
    app.project.forget(harmed.pop())
    assert agent.stop("--no-stop-request") == agent.stop(stop_hook_active=True) == ""
    first, second = agent.stop(), agent.stop()
    assert (first.count("[stale"), second.count("[stale")) == (5, 2)
    assert all((memory in first) != (memory in second) for memory in harmed)
    agent.send("SessionStart", source="compact")
    assert agent.stop() == ""


def test_a_doubt_is_asked_about_unless_it_was_settled(app, agent):
    quoted = app.remember("Checksums are taken modulo 251", cite=["app/upload.py:20"])
    agent.ask("hello")
    assert f"{quoted} [check" in agent.shell(sed("251", "257"))
    agent.shell("git checkout -q app")
    assert agent.stop() == ""
    agent.shell(sed("251", "263"))
    assert f"{quoted} [check" in agent.stop()


def test_no_request_is_made_that_cannot_be_recorded(app, tries):
    nameless = Agent(app, None)
    assert tries in nameless.edit("app/upload.py", "range(5)", "range(3)")
    assert nameless.stop("--capture") == ""


def test_two_hooks_for_one_event_send_everything_once(app, tries, monkeypatch):
    monkeypatch.setattr(Agent, "runs_the_command", True)

    def both(send):
        with ThreadPoolExecutor() as pool:
            return "".join(pool.map(send, [Agent(app), Agent(app)]))

    assert both(lambda agent: agent.ask("uploads")).count(tries) == 1
    app.edit("app/upload.py", "range(5)", "range(3)")
    assert both(lambda agent: agent.shell("true")).count(f"{tries} [stale") == 1
    assert both(Agent.stop).count(tries) == 1


def package_in(repo):
    package = Repo(repo.root / "pk/a")
    package.write("app/upload.py", UPLOAD)
    (package.root / ".aletheia").mkdir()
    Project.init(package.root)
    return package


def test_a_file_belongs_to_the_nearest_store_though_the_root_has_none(repo):
    package, agent = package_in(repo), Agent(repo)
    tries, sums = package.remember(*TRIES), package.remember(*SUMS)
    repo.commit()
    assert agent.ask("hello") == ""
    assert tries in agent.shell(sed("range(5)", "range(3)", "pk/a/app/upload.py"))
    context = agent.edit("pk/a/app/upload.py", "251", "257")
    assert sums in context
    assert "the store in pk/a" in context
    assert tries in agent.stop()


def test_a_command_that_names_no_path_is_checked_against_nested_stores(app, agent):
    tries = package_in(app).remember(*TRIES)
    app.write("fix.sh", sed("range(5)", "range(3)", "pk/a/app/upload.py"))
    app.commit()
    agent.ask("hello")
    assert tries in agent.shell("sh fix.sh")


def test_an_agent_inside_a_submodule_is_told(app, tmp_path):
    library = Repo(tmp_path / "library")
    library.write("limits.py", "LIMIT = 4\n")
    library.git("init", "-q")
    library.commit()
    app.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    limit = app.remember("The limit is 4", "contains:lib/limits.py::LIMIT = 4")
    agent = Agent(app, folder="lib")
    assert limit in agent.ask("limit")
    assert f"--supersedes {limit}" in agent.shell(sed("4", "9", "limits.py"))


def test_an_agent_that_enters_a_work_tree_is_followed(app, agent, tries):
    app.commit()
    agent.ask("make the transfer give up sooner")
    assert trees_in_use(str(app.root)) == [str(app.root)]
    app.git("worktree", "add", "-q", "trees/side")
    agent.folder = side = app.root / "trees/side"
    assert f"--supersedes {tries}" in agent.shell(BREAK)
    assert app.freshness(tries) == "verified"
    assert trees_in_use(str(app.root)) == trees_in_use(str(side)) == [str(side)]
    assert tries in agent.stop()
    assert list(load_task_maps(str(side))[0].files) == ["app/upload.py"]
    agent.send("SessionEnd", reason="other")
    assert trees_in_use(str(app.root)) == []


def test_a_new_work_trees_old_debt_is_nobodys_doing(app, agent, tries):
    sums = app.remember(*SUMS)
    app.edit("app/upload.py", "251", "257")
    app.write("notes.txt", "one\n")
    app.commit()
    agent.ask("hello")
    app.git("worktree", "add", "-q", "trees/side")
    agent.folder = app.root / "trees/side"
    assert agent.edit("trees/side/notes.txt", "one", "two") == ""
    context = agent.shell(BREAK)
    assert tries in context
    assert sums not in context


def test_a_project_with_no_store_is_left_untouched(repo):
    repo.write("a.py", "x = 1\n")
    before = set(repo.root.rglob("*"))
    agent = Agent(repo)
    assert agent.ask("hello") == agent.shell("cat a.py") == agent.stop("--capture") == ""
    assert set(repo.root.rglob("*")) == before


def test_shell_edits_are_noticed_without_git(tmp_path):
    plain = package_in(Repo(tmp_path))
    tries, agent = plain.remember(*TRIES), Agent(plain)
    agent.ask("hello")
    assert tries in agent.shell(BREAK)
    assert tries in agent.stop()
