"""Every committed hook entry, run as its client runs it, with and without Aletheia on PATH."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from aletheia.install.hook_settings import HOOKS
from tests.conftest import PATIENCE, SCRIPTS, posix_only

pytestmark = posix_only

# What a client makes of an entry's command.
PLAIN = "COMMAND"
GEMINI_ON_WINDOWS = "COMMAND; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
APPENDED = "COMMAND <<'END'\nEVENT\nEND"
PIPED = ["@'\nEVENT\n'@ | & COMMAND", "'EVENT' | & { $input | COMMAND }"]


def commands_in(data):
    if isinstance(data, dict) and "command" in data:
        return {data["command"]}
    parts = data.values() if isinstance(data, dict) else data if isinstance(data, list) else []
    return {command for part in parts for command in commands_in(part)}


def forms_for(name, shell):
    if shell == "pwsh":
        return {"cursor": PIPED, "gemini": [GEMINI_ON_WINDOWS]}.get(name, [PLAIN])
    return [PLAIN, APPENDED] if name == "cursor" else [PLAIN]


@pytest.fixture
def run(app, tmp_path):
    """Runs a program with only git on PATH, and with Aletheia if asked."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))

    def run(program, *arguments, stdin="", has_aletheia):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
        path = f"{tmp_path}/bin:{SCRIPTS}" if has_aletheia else f"{tmp_path}/bin"
        quiet = {"ALETHEIA_BACKGROUND": "0", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        done = subprocess.run(
            [shutil.which(program), *arguments],
            cwd=app.root,
            env={"PATH": path, "HOME": str(tmp_path), "PYTHONPATH": PATIENCE, **quiet},
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "pwsh"])
def test_an_entry_is_silent_without_aletheia_and_answers_with_it(app, run, shell):
    memory = app.remember("Uploads are fun", "exists:app")
    for name in [name for name in HOOKS if name != "opencode"]:
        [command] = commands_in(json.loads(HOOKS[name].add("")))
        moment = {"cursor": "beforeSubmitPrompt", "gemini": "BeforeAgent"}.get(name)
        event = json.dumps({"hook_event_name": moment or "UserPromptSubmit", "prompt": "uploads"})
        for form in forms_for(name, shell):
            line = form.replace("COMMAND", command).replace("EVENT", event)
            stdin = "" if "EVENT" in form else event
            assert run(shell, "-c", line, stdin=stdin, has_aletheia=False) == ""
            assert memory in run(shell, "-c", line, stdin=stdin, has_aletheia=True)


def test_the_opencode_plugin_is_silent_without_aletheia(app, run):
    app.write("plugin.mjs", HOOKS["opencode"].add(""))
    script = f"""
        const {{ Aletheia }} = await import("{Path(app.root, "plugin.mjs").as_uri()}");
        const client = {{ session: {{ get: async () => ({{}}) }} }};
        const hooks = await Aletheia({{ client, directory: "." }});
        const parts = [{{ type: "text", text: "uploads" }}];
        const call = {{ tool: "task", sessionID: "s" }};
        await hooks["chat.message"](call, {{ message: {{}}, parts }});
        await hooks["tool.execute.before"](call, {{}});
        await hooks["tool.execute.after"](call, {{}});
        await hooks.event({{ event: {{ type: "session.idle", properties: call }} }});
        console.log(parts.length);
    """
    assert run("node", "--input-type=module", "-e", script, has_aletheia=False) == "1\n"
