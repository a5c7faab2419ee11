"""What the model is sent at each moment, by each real client, after a plain `init`."""

import re

import pytest

from tests.clients.drivers import Claude, Codex, Copilot, Gemini, Opencode
from tests.clients.shop import FAILING_COMMAND, PROMPT, RULE, TASK, Shop, changing, shell_edit

DONE = {"say": "Done."}
STOP_REQUEST = "before you stop"


def wired_shop(folder, driver, **options):
    flags = ["--agents", "--hooks", driver.name, "--mcp", driver.server or driver.name]
    return Shop(folder, driver, *flags, **options)


@pytest.fixture(
    scope="module", params=[Claude, Codex, Gemini, Opencode, Copilot], ids=lambda cls: cls.name
)
def driver(request):
    return request.param


@pytest.fixture(scope="module")
def shop(driver, tmp_path_factory):
    return wired_shop(tmp_path_factory.mktemp(driver.name), driver)


@pytest.fixture(scope="module")
def sent(shop):
    """One conversation that passes through most moments, since a client is slow to start."""
    agent = shop.driver
    shop.sandbox.run("git", "worktree", "add", "-q", "../other")
    shop.sandbox.run("sh", "-c", f"cd ../other && {shell_edit('login')}")
    # Codex waits only a second for a server that is not required.
    opening = {"start": agent.shell("sleep 5")} if agent.name == "codex" else {}
    steps = {
        **opening,
        "mcp": agent.mcp("recall", query="LOCKOUT_MINUTES"),
        "mcp in a work tree": agent.mcp("verify", dir=str(shop.sandbox.folder / "other")),
        "read": agent.read("app/billing.py"),
        "shell read": agent.shell("cat app/mail.py"),
        "git show": agent.shell("git show HEAD:app/search.py"),
        "read again": agent.read("app/upload.py"),
        "edit": agent.edit(*changing("upload")),
        "shell edit": agent.shell(shell_edit("cache")),
        "failure": agent.shell(FAILING_COMMAND),
        "delegate": agent.delegate(TASK),
        **agent.wait_for_subagent(),
        "stop": DONE,
        "stop again": DONE,
    }
    subagent_steps = {
        "subagent reads": agent.read("app/billing.py"),
        "subagent edits": agent.shell(shell_edit("search")),
        "subagent ends": agent.finish_task(),
    }
    return shop.converse(steps, subagent_steps)


def test_the_first_request_has_the_notes_the_tools_and_the_prompts_memory(shop, sent):
    first = sent.before("start" if shop.driver.name == "codex" else "mcp")
    assert first.count("Aletheia keeps facts about this code") == 1
    assert first.count(shop.ok("upload")) == 1
    assert first.count(RULE) == 1
    assert shop.ok("billing") not in first
    if shop.driver.name != "codex":  # its model looks tools up from a script
        assert "Find what is known about a topic" in first


def test_mcp_answers_at_once_and_for_the_work_tree_that_is_named(shop, sent):
    assert sent.news("mcp", shop.ok("login")) == 1
    assert sent.news("mcp in a work tree", shop.stale("login")) == 1


def test_a_read_brings_the_files_memory_once(shop, sent):
    assert sent.news("read", shop.ok("billing")) == 1
    assert sent.news("shell read", shop.ok("mail")) == 1
    assert sent.news("git show", shop.ok("search")) == 1
    assert sent.news("read again", shop.ok("upload")) == 0


def test_an_edit_is_told_what_it_broke(shop, sent):
    assert sent.news("edit", shop.stale("upload")) == 1
    assert sent.news("shell edit", shop.stale("cache")) == 1


def test_a_failing_command_brings_the_memory_about_its_error(shop, sent):
    assert sent.news("failure", shop.ok("queue")) == 1


def test_a_subagent_gets_its_tasks_memory_and_what_its_parent_already_had(shop, sent):
    # Gemini CLI has no event for a subagent's start, so it is briefed after its first tool.
    request = sent.after if shop.driver.name == "gemini" else sent.before
    assert request("subagent reads").count(shop.ok("images")) == 1
    assert request("subagent reads").count(RULE) == 1
    assert sent.news("subagent reads", shop.ok("billing")) == 1


def test_a_subagent_and_its_parent_hear_what_it_broke(shop, sent):
    assert sent.news("subagent edits", shop.stale("search")) == 1
    assert sent.before("stop").count(shop.stale("search")) == 1


def test_the_agent_is_asked_once_to_settle_what_it_broke(shop, sent):
    assert sent.news("stop", STOP_REQUEST) == shop.driver.copies_of_a_request
    assert sent.news("stop", shop.stale("upload")) == shop.driver.copies_of_a_request
    assert sent.after("stop again") == ""


def test_an_investigation_ends_in_one_request_to_save(driver, tmp_path):
    shop = wired_shop(tmp_path, driver)
    for number in range(12):
        shop.sandbox.write(shop.sandbox.project / f"notes/{number}.txt", "text\n")
    steps = {"read": shop.driver.shell("cat notes/*.txt"), "stop": DONE, "stop again": DONE}
    sent = shop.converse(steps)
    assert sent.news("stop", "Saving nothing is fine") == shop.driver.copies_of_a_request
    assert sent.after("stop again") == ""


def test_a_save_through_mcp_reaches_the_hook_and_spares_that_request(driver, tmp_path):
    shop = wired_shop(tmp_path, driver)
    agent = shop.driver
    for number in range(12):
        shop.sandbox.write(shop.sandbox.project / f"notes/{number}.txt", "text\n")
    steps = {
        "read": agent.shell("cat notes/*.txt; sleep 5"),  # Codex does not wait for the server
        "save": agent.mcp("remember", claim="Logs rotate daily"),
        "stop": DONE,
    }
    assert shop.converse(steps).after("stop") == ""


def test_the_task_is_saved_for_a_later_conversation(shop, sent):
    assert "An earlier task" in shop.sandbox.run("aletheia", "hook", "--dry-run", PROMPT)


def test_no_hook_failed_and_only_the_edits_show_in_git(shop, sent):
    changed = shop.sandbox.run("git", "status", "--porcelain").split()[1::2]
    assert changed == ["app/cache.py", "app/search.py", "app/upload.py"]
    assert "hook log: no failures" in shop.sandbox.run("aletheia", "doctor")


def test_what_a_compaction_lost_is_sent_again(driver, tmp_path):
    if driver is Gemini:
        pytest.skip("Gemini CLI gives no sign of a compaction")
    shop = wired_shop(tmp_path, driver, compacts=True)
    agent = shop.driver
    steps = {
        "read": agent.shell("cat app/billing.py"),
        "wait": agent.shell("ls"),
        "overflow": {**agent.shell("ls app"), "tokens": agent.tokens_that_compact},
        "go on": agent.shell("ls"),
        "stop": DONE,
    }
    sent = shop.converse(steps)
    assert shop.ok("billing") in sent.before("overflow")
    # Copilot compacts while the next tool runs.
    compacted = sent.after("go on" if driver is Copilot else "overflow")
    assert "Work went on." in compacted
    assert compacted.count(shop.ok("billing")) == 1
    assert compacted.count(RULE) == 1


def test_a_teammate_without_aletheia_is_not_disturbed(driver, tmp_path):
    shop = wired_shop(tmp_path, driver)
    shop.sandbox.run("aletheia", "init", "--claude-hooks")  # which Copilot runs too
    (shop.sandbox.folder / "bin/aletheia").unlink()
    # The event for this file is more than a pipe holds, and nobody reads it.
    shop.sandbox.write(shop.sandbox.project / "long.py", "SIZE = 1\n" + "# filler\n" * 100_000)
    agent = shop.driver
    steps = {
        "read": agent.shell("cat long.py"),
        "edit": agent.edit("long.py", "SIZE = 1", "SIZE = 2"),
        "delegate": agent.delegate(TASK),
        **agent.wait_for_subagent(),
        "stop": DONE,
    }
    command = agent.command(PROMPT)
    if driver is Claude:
        command += ["--verbose", "--output-format", "stream-json", "--include-hook-events"]
    sent = shop.converse(steps, {"subagent ends": agent.finish_task()}, command)
    assert TASK in sent.before("subagent ends")
    shown = sent.before("stop") + (shop.sandbox.folder / "output.txt").read_text()
    assert not re.findall(
        r'(?i)hook[^\n"]{0,40}(?:error|fail(?!ure))|"outcome":"error|EPIPE', shown
    )


def test_copilot_hears_everything_once_beside_claude_codes_hooks(tmp_path):
    shop = Shop(tmp_path, Copilot, "--hooks", "copilot", "--claude-hooks")
    steps = {"edit": shop.driver.edit(*changing("upload")), "stop": DONE, "stop again": DONE}
    sent = shop.converse(steps)
    assert sent.before("edit").count(shop.ok("upload")) == 1
    assert sent.news("edit", shop.stale("upload")) == 1
    assert sent.news("stop", STOP_REQUEST) == 1
