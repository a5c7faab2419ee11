"""What only Claude Code has: the plugin, allow rules, and roots that follow it to a work tree."""

from pathlib import Path

import pytest

from tests.clients.drivers import Claude
from tests.clients.shop import PROMPT, RULE, TASK, Shop, shell_edit

TOP = Path(__file__).parents[2]
DONE = {"say": "Done."}


def run_claude(shop, *arguments):
    return shop.sandbox.run(*shop.sandbox.confined([shop.driver.program, *arguments]))


def test_the_marketplace_and_the_plugin_are_valid(tmp_path):
    shop = Shop(tmp_path, Claude)
    for folder in (TOP, TOP / "plugin"):
        report = run_claude(shop, "plugin", "validate", folder)
        assert report.rstrip().endswith("Validation passed"), report


@pytest.mark.parametrize("flags", [[], ["--claude-hooks", "--mcp", "claude"]])
def test_the_plugin_sends_everything_once_alone_or_beside_settings(tmp_path, flags):
    shop = Shop(tmp_path, Claude, *flags)
    run_claude(shop, "plugin", "marketplace", "add", TOP)
    run_claude(shop, "plugin", "install", "aletheia@aletheia")
    steps = {
        "read": shop.driver.read("app/billing.py"),
        "edit": shop.driver.shell(shell_edit("cache")),
        "failure": shop.driver.shell("sh check.sh"),
        "success": shop.driver.shell("echo : > check.sh && sh check.sh"),
        "stop": DONE,
        "stop again": DONE,
    }
    sent = shop.converse(steps)
    first = sent.before("read")
    assert first.count(shop.ok("upload")) == 1
    assert first.count("Find what is known about a topic") == 1
    assert "Save and review this project's Aletheia memories" in first
    assert sent.news("read", shop.ok("billing")) == 1
    assert sent.news("edit", shop.stale("cache")) == 1
    assert sent.news("stop", shop.stale("cache")) == Claude.copies_of_a_request
    assert sent.news("stop", "Saving nothing is fine") == Claude.copies_of_a_request
    assert sent.after("stop again") == ""


def test_mcp_follows_the_agent_into_a_work_tree(tmp_path):
    shop = Shop(tmp_path, Claude, "--mcp", "claude")
    agent = shop.driver
    steps = {
        "enter": {"tool": "EnterWorktree", "input": {"name": "side"}},
        "edit": agent.shell(shell_edit("login")),
        "verify": agent.mcp("verify"),
        "remember": agent.mcp("remember", claim="Logs rotate daily"),
        "stop": DONE,
    }
    assert shop.converse(steps).news("verify", shop.stale("login")) == 1
    assert "Logs rotate" in shop.sandbox.run("aletheia", "list", "--dir", ".claude/worktrees/side")
    assert "Logs rotate" not in shop.sandbox.run("aletheia", "list")


def test_a_subagent_in_its_own_work_tree_is_told_that_mcp_answers_for_another(tmp_path):
    shop = Shop(tmp_path, Claude, "--claude-hooks", "--mcp", "claude")
    agent = shop.driver
    delegation = agent.delegate(TASK)
    delegation["input"]["isolation"] = "worktree"
    subagent_steps = {
        "edit": agent.shell(shell_edit("login")),
        "recall": agent.mcp("recall", query="LOCKOUT_MINUTES"),
        "end": DONE,
    }
    sent = shop.converse({"delegate": delegation, "stop": DONE}, subagent_steps)
    assert sent.news("edit", shop.stale("login")) == 1
    assert sent.news("recall", f"an agent is working in {shop.sandbox.project}/.claude/") == 1


@pytest.mark.parametrize("flags", [["--continue"], ["--continue", "--fork-session"]])
def test_a_resumed_or_forked_conversation_hears_what_broke_meanwhile(tmp_path, flags):
    shop = Shop(tmp_path, Claude, "--claude-hooks")
    shop.converse({"read": shop.driver.read("app/billing.py"), "stop": DONE})
    shop.sandbox.run("sh", "-c", shell_edit("billing"))
    sent = shop.converse({"stop": DONE}, command=[*shop.driver.command(PROMPT), *flags])
    assert sent.before("stop").count(shop.stale("billing")) == 1
    if "--fork-session" not in flags:  # a fork's first prompt may repeat what its parent was sent
        assert sent.before("stop").count(shop.ok("upload")) == 1
        assert sent.before("stop").count(RULE) == 1


def test_the_allow_rules_let_reads_through_and_nothing_else(tmp_path):
    shop = Shop(tmp_path, Claude, "--mcp", "claude", "--allow-reads")
    agent = shop.driver
    agent.trust_project()
    steps = {
        "mcp": agent.mcp("recall", query="LOCKOUT_MINUTES"),
        "shell": agent.shell("aletheia recall VAT_PERCENT"),
        "mcp write": agent.mcp("remember", claim="Logs rotate daily"),
        "shell write": agent.shell("aletheia remember 'Logs rotate daily'"),
        "stop": DONE,
    }
    sent = shop.converse(
        steps, command=[agent.program, "-p", PROMPT, "--permission-mode", "manual"]
    )
    assert sent.news("mcp", shop.ok("login")) == 1
    assert sent.news("shell", shop.ok("billing")) == 1
    assert "Logs rotate" not in shop.sandbox.run("aletheia", "list")
