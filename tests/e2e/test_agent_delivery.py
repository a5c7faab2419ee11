"""How exactly the hook follows what an agent reads and changes, and when it asks it to save."""

import json

import pytest

from aletheia.hooks.clients import client_named
from tests.agent import Agent
from tests.conftest import posix_only

pytestmark = posix_only

SHOP = """\
class Shop:
    def open(self):
        hour = 9
        return hour

    def close(self):
        lock()
        sweep()
        return 17
"""
CAPTURE = "took work to find"


@pytest.fixture
def agent(app):
    return Agent(app)


@pytest.fixture
def shop(app):
    app.write("app/shop.py", SHOP)
    app.commit()
    return {
        "open": app.remember("Trade begins at nine", cite=["app/shop.py:3"]),
        "close": app.remember("Doors are bolted first", cite=["app/shop.py:7"]),
        "rule": app.remember("Log in English", kind="rule", scope=["app/**"]),
    }


def sent(shop, context):
    return " ".join(name for name, memory in shop.items() if memory in context)


def test_a_read_of_some_lines_brings_those_of_their_declaration(agent, shop):
    assert sent(shop, agent.use("Read", file_path="app/shop.py", offset=5, limit=1)) == "rule"
    assert sent(shop, agent.shell("tail -1 app/shop.py")) == "close"
    assert sent(shop, agent.shell("sed -n 4,5p app/shop.py")) == "open"


@pytest.mark.parametrize(
    ("client", "tool", "lines"),
    [
        ("opencode", "read", {"offset": "4", "limit": 2}),
        ("gemini", "read_file", {"start_line": 4, "end_line": 5}),
        ("copilot", "read_file", {"startLine": 4, "endLine": 5}),
        ("copilot", "view", {"view_range": [4, 5]}),
    ],
)
def test_each_client_has_its_words_for_a_range(client, tool, lines):
    name = "AfterTool" if client == "gemini" else "PostToolUse"
    fields = {"hook_event_name": name, "tool_name": tool, "tool_input": {"path": "a", **lines}}
    assert client_named(client).read(fields).reads[0].cuts == (slice(3, 5),)


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("add a column in @app/shop.py.", "open close rule"),
        ("what is wrong with (`shop.py:8`)?", "open close rule"),
        ("修改app/shop.py中的错误", "open close rule"),
        ("write app/0007.sql", "rule"),
        ("see https://example.org/other.py, e.g. for os.path", ""),
    ],
)
def test_a_prompt_that_names_a_file_reads_it(agent, shop, prompt, expected):
    assert sent(shop, agent.ask(prompt)) == expected


def test_git_show_is_a_read(agent, shop):
    assert sent(shop, agent.shell("git show HEAD:app/shop.py")) == "open close rule"


def test_a_change_is_put_down_only_to_a_tool_that_can_write(app, agent, shop):
    agent.ask("hello")
    app.edit("app/shop.py", "hour = 9", "hour = 8")
    for tool in ("mcp__serena__find_symbol", "mcp__aletheia__verify", "Grep", "TodoWrite"):
        assert agent.use(tool) == ""
    context = agent.use("mcp__serena__replace_content", relative_path="app/shop.py")
    assert "your edit" in context and shop["open"] in context
    assert "your edits" in agent.stop()


@pytest.mark.parametrize("tool", ["", "Read", "mcp__serena__replace_content"])
def test_the_stop_tells_of_a_change_that_had_no_event(app, agent, shop, tmp_path, tool):
    lines = [
        {"type": "user", "message": {"content": "rework the timetable"}},
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": tool}]}},
    ]
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text("\n".join(map(json.dumps, lines if tool else [])))
    agent.ask("rework the timetable")
    app.edit("app/shop.py", "hour = 9", "hour = 8")
    request = agent.stop(transcript_path=str(transcript))
    assert sent(shop, request) == ("" if tool == "Read" else "open")
    assert "your edit" not in request


def read_files(app, agent, numbers):
    for number in numbers:
        app.write(f"lib/{number}.txt", "text\n")
    agent.shell("cat " + " ".join(f"lib/{number}.txt" for number in numbers))


def test_capture_is_asked_for_once_after_a_dozen_files(app, agent):
    read_files(app, agent, [*range(11), 3])
    assert agent.stop() == ""
    read_files(app, agent, [11])
    assert agent.stop("--no-capture") == agent.stop("--no-stop-request") == ""
    assert agent.stop(stop_hook_active=True) == ""
    assert CAPTURE in agent.stop("--no-stop-request", "--capture")
    assert agent.stop() == ""


def test_capture_can_be_turned_off_for_a_hook_with_no_flags(app, agent, monkeypatch):
    read_files(app, agent, range(12))
    with monkeypatch.context() as patch:
        patch.setenv("ALETHEIA_CAPTURE", "0")
        assert agent.stop() == ""
    agent.ask("go ahead", arguments=["--no-capture"])
    assert agent.stop() == ""


def test_capture_is_asked_for_after_a_failure_that_was_overcome(agent):
    for command in ("grep -q absent app/upload.py", "grep -c . app/upload.py", "rmdir x", "true"):
        agent.shell(command)
    assert agent.stop() == ""
    agent.shell("mkdir x && rmdir x")
    assert CAPTURE in agent.stop()


@pytest.mark.parametrize(
    ("tool", "arguments", "has_saved"),
    [
        ("Bash", {"command": "cd app && uv run aletheia remember --kind lesson 'It is so'"}, True),
        ("Bash", {"command": "aletheia remember --help; echo aletheia remember it"}, False),
        ("mcp__plugin_aletheia_aletheia__remember", {"memories": [{"claim": "It is so"}]}, True),
        ("mcp__aletheia__remember", {"confirm": ["abc"]}, False),
    ],
)
def test_an_agent_that_has_saved_is_not_asked(app, agent, tool, arguments, has_saved):
    read_files(app, agent, range(12))
    agent.use(tool, **arguments)
    assert (agent.stop() == "") == has_saved
