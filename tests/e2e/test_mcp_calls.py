"""Where a call is answered and how its arguments are read, with the official client."""

import asyncio
import json
from pathlib import Path

import mcp
import pytest
from mcp.types import INTERNAL_ERROR, ErrorData, ListRootsResult, Root

from aletheia import Project
from aletheia.frontends.mcp import Server
from tests.conftest import Repo

CLAIM = "Uploader.send retries 5 times"


def call(start, tool, *, roots=None, named=False, fails=False, mode="auto", **arguments):
    async def list_roots(_context):
        if isinstance(roots, ErrorData):
            return roots
        return ListRootsResult(roots=[Root(uri=Path(root).as_uri()) for root in roots])

    async def run():
        server = Server(str(start), named)
        callback = None if roots is None else list_roots
        async with mcp.Client(server, list_roots_callback=callback, mode=mode) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(run())
    assert result.is_error == fails, result
    return result.content[0].text


@pytest.fixture
def tree(app):
    """A work tree, inside the main one, in which the committed memory is no longer true."""
    app.remember(CLAIM, r"contains:app/upload.py::range\(5\)")
    app.write(".gitignore", "trees/\n")
    app.commit()
    app.git("worktree", "add", "-q", "--detach", "trees/新 one")
    made = Repo(app.root / "trees/新 one")
    made.edit("app/upload.py", "range(5)", "range(3)")
    return made


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_roots_lead_to_a_work_trees_answer_and_store(app, tree, mode):
    assert "[ok]" in call(app.root, "recall", query="retries", roots=[app.root], mode=mode)
    entered = {"roots": [tree.root, app.root], "mode": mode}
    assert "[ok]" not in call(app.root, "recall", query="retries", **entered)
    assert "[ok]" not in call(app.root, "recall", query="retries", named=True, **entered)
    call(app.root, "remember", claim="Logs rotate daily", **entered)
    assert (len(app.project.verify()), len(tree.project.verify())) == (1, 2)
    assert "[ok]" in call(tree.root, "recall", query="retries", roots=[app.root], mode=mode)


def test_every_tool_takes_a_dir(app, tree):
    [memory] = app.project.verify()
    assert "[ok]" not in call(app.root, "recall", query="retries", dir="trees/新 one")
    assert "[stale" in call(app.root, "get", id=memory.id, dir=str(tree.root))
    assert "1 stale" in call(app.root, "verify", dir=str(tree.root / "app"))
    call(app.root, "remember", claim="Logs rotate daily", dir=str(tree.root))
    assert len(tree.project.verify()) == 2
    assert "dir nowhere is not a folder" in call(app.root, "verify", dir="nowhere", fails=True)
    outside = call(app.root, "recall", query="checksum", map=True, dir=str(app.root.parent))
    assert "no memory store" in outside
    assert "Code map" not in outside


def test_an_answer_says_so_when_an_agent_is_at_work_in_another_tree(app, tree):
    assert "Note" not in call(app.root, "recall", query="retries")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "go on"}
    tree.aletheia("hook", stdin=json.dumps({**event, "cwd": str(tree.root)}))
    for answer in (
        call(app.root, "recall", query="retries", roots=[app.root]),
        call(app.root, "remember", claim=CLAIM, fails=True),
    ):
        assert f"an agent is working in {tree.root}" in answer.split("\n")[0]
    assert "Note" not in call(app.root, "recall", query="retries", roots=[tree.root])
    assert "Note" not in call(app.root, "recall", query="retries", dir=".")


def test_roots_lead_to_another_project_only_if_none_is_ours_and_none_was_named(app, tmp_path):
    app.remember(CLAIM)
    other = tmp_path / "other"
    other.mkdir()
    assert CLAIM in call(other, "recall", query="retries", roots=[tmp_path / "gone", app.root])
    Project.init(other)
    assert CLAIM in call(other, "recall", query="retries", roots=[app.root])
    assert CLAIM not in call(other, "recall", query="retries", roots=[app.root], named=True)
    assert CLAIM in call(app.root, "recall", query="retries", roots=[other, app.root])
    assert CLAIM in call(app.root, "recall", query="retries", roots=[other, tmp_path])


def test_a_client_that_will_not_list_its_roots_is_still_answered(app):
    app.remember(CLAIM)
    refusal = ErrorData(code=INTERNAL_ERROR, message="no")
    assert CLAIM in call(app.root, "recall", query="retries", roots=refusal, mode="legacy")


def test_arguments_are_read_as_they_were_meant(app, monkeypatch):
    monkeypatch.setenv("ALETHEIA_SOURCE", "night-shift")
    loose = {"anchors": "symbol:checksum", "tags": '["net", "io"]', "cite": "", "body": None}
    saved = call(app.root, "remember", claim="Sums are short", pin=None, **loose)
    memory = app.project.get(saved.split()[1]).memory
    assert (len(memory.anchors), list(memory.tags), memory.body) == (1, ["net", "io"], "")
    assert memory.source == "night-shift"
    assert "saved" in call(app.root, "remember", memories={"claim": "Logs rotate daily"})
    assert "Sums" in call(app.root, "recall", query="sums", budget=None, limit=None)
    assert "No memory matches" not in call(app.root, "recall", query="sums", budget=0)


def test_a_misspelt_key_is_named_and_nothing_is_saved(app):
    error = call(app.root, "remember", claim=CLAIM, anchor="symbol:checksum", fails=True)
    assert "unknown key 'anchor'; did you mean 'anchors'?" in error
    assert "the keys are id, dir" in call(app.root, "get", zzz=1, fails=True)
    assert app.project.verify() == []


def test_a_broken_rule_is_not_cut_from_a_long_list(app, monkeypatch):
    monkeypatch.setattr("aletheia.frontends.mcp.tools._MOST_LISTED", 1)
    app.remember("There is a limit", "contains:app/upload.py::MAX_TRIES")
    app.remember("Never print", r"absent:app/**::print\(", kind="rule")
    app.edit("app/upload.py", "MAX_TRIES", "LIMIT")
    app.write("app/debug.py", "print(1)\n")
    assert "app/debug.py:1" in call(app.root, "verify")
