"""Each client's own events, in the shapes that it sends, and the replies that it takes."""

import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aletheia.hooks.clients import NAMES, client_named
from aletheia.memory.tasks import load_task_maps
from tests.agent import Agent

NOW = "2026-12-01T10:00:00Z"
ERROR = "storage.BucketNotFoundError: no such thing"


@pytest.fixture
def tries(app):
    return app.remember("Uploads are tried 5 times", r"within:app/upload.py::send::range\(5\)")


@pytest.fixture
def cure(app):
    app.write("emulator.toml", "on = false\n")
    return app.remember("BucketNotFoundError means that storage is off", "exists:emulator.toml")


def shorten_tries(app):
    app.edit("app/upload.py", "range(5)", "range(3)")


def test_codex(app, tries, cure):
    codex = Agent(app, turn_id="t", model="m", permission_mode="default", transcript_path=None)

    def tool(name, response="", **arguments):
        use = {"tool_name": name, "tool_input": arguments, "tool_response": response}
        return codex.send("PostToolUse", tool_use_id=name, **use)

    assert codex.ask("make the transfer give up sooner") == ""
    assert tool("Bash", "class BucketNotFoundError(Exception):", command="grep -r Bucket") == ""
    assert cure in tool("Bash", f"Traceback\n{ERROR}", command="pytest")
    assert tries in tool("Bash", command="nl -ba app/upload.py | sed -n '1,80p'")
    assert tool("collaborationspawn_agent", task_name="t", message="uploads", fork_turns="") == ""
    assert tries in codex.send("SubagentStart", agent_id="1", agent_type="default")
    shorten_tries(app)
    patch = "*** Begin Patch\n*** Update File: app/upload.py\n*** End Patch"
    assert f"--supersedes {tries}" in tool("apply_patch", command=patch)
    assert tries in codex.stop(stop_hook_active=False, last_assistant_message="Done")
    assert list(load_task_maps(app.root)[0].files) == ["app/upload.py"]


@pytest.mark.parametrize(
    ("line", "has_failed"),
    [
        ("npm ERR! code E404", True),
        ("npm error code ENOENT", True),
        ("make: *** No rule to make target 'x'.  Stop.", True),
        ("gmake[1]: *** [Makefile:2: all] Error 1", True),
        ("Makefile:2: *** missing separator.  Stop.", True),
        ("sh: 1: tsc: not found", True),
        ("npm WARN deprecated inflight@1.0.6", False),
        ("npm errors are retried twice", False),
        ("make: Nothing to be done for 'all'.", False),
        ("make sure that it is ***never*** run twice", False),
        ('makeBanner("***")', False),
    ],
)
def test_a_failure_is_told_from_the_output_that_codex_passes_on(line, has_failed):
    for end in ("\n", "\r\n"):
        output = f"building{end}{line}{end}"
        use = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": output}
        event = client_named("codex").read({"hook_event_name": "PostToolUse", **use})
        assert (event.has_failed, event.error) == (has_failed, output if has_failed else "")


def test_codex_is_sent_no_more_bytes_than_it_passes_on(app):
    for number in range(60):
        header = f'claim: "上传规则 {number} {"很长" * 40}"\nanchors:\n  - "exists:app"\n'
        app.write(f".aletheia/memories/m{number:03}.md", f"---\n{header}---\n")
    app.project.recall("上传")
    codex, sent = Agent(app, turn_id="t"), []
    while context := codex.ask("上传规则", arguments=["--budget=99999"]):
        assert len(context.encode()) <= 9_000
        sent += [line.split()[0] for line in context.split("\n") if "[ok]" in line]
    assert len(sent) == len(set(sent)) == 60


def test_gemini(app, tries, cure):
    gemini = Agent(app, timestamp=NOW, transcript_path="")

    def tool(name, content="", event="AfterTool", **arguments):
        response = {"llmContent": content, "returnDisplay": ""}
        use = {"tool_name": name, "tool_input": arguments, "tool_response": response}
        return gemini.send(event, timestamp=datetime.now().isoformat(), **use)

    assert gemini.send("BeforeAgent", prompt="give up sooner") == ""
    task = {"agent_name": "generalist", "prompt": "why BucketNotFoundError?"}
    assert tool("invoke_agent", event="BeforeTool", **task) == ""
    context = tool("read_file", file_path="app/upload.py")
    assert cure in context
    assert tries in context
    assert tool("invoke_agent", **task) == ""
    # What only the subagent saw is still news to its parent.
    assert tries in tool("read_file", file_path="app/upload.py")
    assert cure in tool("run_shell_command", f"Output: {ERROR}\nExit Code: 1", command="pytest")
    shorten_tries(app)
    edit = {"file_path": "app/upload.py", "old_string": "range(5)", "new_string": "range(3)"}
    assert f"--supersedes {tries}" in tool("replace", **edit)
    request = gemini.reply_to("AfterAgent", stop_hook_active=False)
    assert request["decision"] == "deny"
    assert gemini.send("BeforeAgent", prompt=request["reason"]) == ""


def test_opencode(app, tries):
    opencode = Agent(app, client="opencode")
    file = {"filePath": str(app.root / "app/upload.py")}
    assert tries in opencode.send("PostToolUse", tool_name="read", tool_input=file)
    shorten_tries(app)
    edit = file | {"oldString": "range(5)", "newString": "range(3)"}
    assert f"{tries} [stale" in opencode.send("PostToolUse", tool_name="edit", tool_input=edit)


def test_cursor(app, tries, cure):
    cursor = Agent(app, None, conversation_id="c", workspace_roots=[str(app.root)], cwd=None)

    def shell(event="postToolUse", **fields):
        reply = cursor.reply_to(event, tool_name="Shell", tool_input={"command": "make"}, **fields)
        return reply.get("additional_context", "")

    asked = "how often are uploads tried?"
    assert tries in cursor.reply_to("beforeSubmitPrompt", prompt=asked)["additional_context"]
    helper = {"subagent_id": "1", "parent_conversation_id": "c", "task": asked}
    assert tries in cursor.reply_to("subagentStart", **helper)["additional_context"]
    assert cursor.reply_to("preCompact") == {}
    assert f"{tries} [ok]" in shell()
    assert cure in shell(tool_output=json.dumps({"exitCode": 2, "stderr": ERROR}))
    assert cure in shell("postToolUseFailure", error_message=ERROR, conversation_id="other")
    shorten_tries(app)
    assert f"--supersedes {tries}" in shell("postToolUseFailure", error_message="timed out")
    assert cursor.reply_to("stop", status="aborted", loop_count=0) == {}
    assert tries in cursor.reply_to("stop", status="completed", loop_count=0)["followup_message"]


def test_copilots_cli(app, tries, cure):
    copilot = Agent(app, timestamp=NOW)
    helper = Agent(app, "helper", timestamp=NOW, agent_id="helper", parent_agent_id="one")
    asked = "how often are uploads tried?"
    assert tries in copilot.reply_to("UserPromptSubmit", prompt=asked)["additionalContext"]
    result = {"text_result_for_llm": f"{ERROR}\n<shellId: 0 completed with exit code 1>"}
    use = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_result": result}
    assert cure in copilot.send("PostToolUse", **use)
    assert tries in helper.ask(asked)
    assert "your edit broke" in helper.edit("app/upload.py", "range(5)", "range(3)")
    assert helper.stop() == ""
    assert "a subagent's edit broke" in copilot.send("PostToolUse", tool_name="Agent")
    assert tries in copilot.stop()


def test_vs_code(app, tries, cure):
    editor = Agent(app, None, timestamp=NOW, sessionId="one")

    def tool(name, response="", **arguments):
        use = {"tool_name": name, "tool_input": arguments, "tool_response": response}
        return editor.send("PostToolUse", **use)

    assert tool("run_in_terminal", ERROR, command="grep -r Bucket") == ""
    assert cure in tool("run_in_terminal", f"{ERROR}\n\nCommand exited with code 1", command="make")
    shorten_tries(app)
    replacements = [
        {"filePath": "emulator.toml", "oldString": "true", "newString": "false"},
        {"filePath": "app/upload.py", "oldString": "range(5)", "newString": "range(3)"},
    ]
    assert f"{tries} [stale" in tool("multi_replace_string_in_file", replacements=replacements)
    assert tries in editor.stop()


def test_one_event_is_answered_once_by_two_clients_hooks_in_a_row(app, tries):
    copilot = Agent(app, timestamp=NOW)
    shorten_tries(app)
    edit = {"path": "app/upload.py", "old_str": "range(5)", "new_str": "range(3)"}
    use = {"tool_name": "Edit", "tool_input": edit}
    assert tries in copilot.send("PostToolUse", arguments=["--client", "copilot"], **use)
    assert copilot.send("PostToolUse", **use) == ""
    assert tries in copilot.stop("--client", "copilot")


@pytest.mark.parametrize("name", NAMES)
def test_a_process_of_its_own_answers_each_client(app, tries, name):
    [event] = [hook.event for hook in client_named(name).hooks if hook.moment == "prompt"]
    agent = Agent(app)
    agent.runs_the_command = True
    agent.reply_to(event, arguments=["--client", name], prompt="uploads")
    assert tries in agent.last_output


def test_the_client_can_be_named(app, tries):
    named = ["--client", "copilot"]
    reply = Agent(app).reply_to("UserPromptSubmit", prompt="uploads", arguments=named)
    assert tries in reply["additionalContext"]


KEYS = ["tool_input", "tool_response", "tool_result", "tool_output", "error", "command", "edits"]
KEYS += [
    "file_path",
    "old_string",
    "llmContent",
    "workspace_roots",
    "prompt",
    "cwd",
    "replacements",
]
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "x", "[", "*** Add File: a"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)


@given(st.data(), st.sampled_from(NAMES), st.dictionaries(st.sampled_from(KEYS), VALUES))
def test_fields_of_any_type_are_read_as_text(data, name, fields):
    client = client_named(name)
    hook = data.draw(st.sampled_from(client.hooks))
    fields["tool_name"] = data.draw(st.sampled_from(list(client.tools)))
    fields["hook_event_name"] = hook.event
    event = client.read(fields)
    assert event.moment == hook.moment
    texts = (
        event.command,
        event.error,
        event.prompt,
        event.folder,
        *(read.path for read in event.reads),
    )
    assert all(isinstance(text, str) for text in texts)


def test_context_that_gemini_puts_before_a_prompt_is_no_part_of_it():
    prompt = "<hook_context>Project memory &lt;b&gt;</hook_context>\n\nretry less often"
    event = client_named("gemini").read({"hook_event_name": "BeforeAgent", "prompt": prompt})
    assert event.prompt == "retry less often"
