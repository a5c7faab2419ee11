"""How each real client is set up and started, and how its model calls tools."""

import json
import os
import platform
import subprocess
from pathlib import Path

from tests.clients.model import ADDRESS

_PROCESSOR = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
_LONGEST_WAIT_MS = 90_000


def _installed(path):
    return Path(os.environ["CLIENTS_FOLDER"], "node_modules", path).resolve()


class Driver:
    """The methods that return steps give what the scripted model is to answer."""

    name: str
    server = ""  # what `--mcp` takes, if that is not the name
    tokens_that_compact = 190_000
    copies_of_a_request = 1

    def __init__(self, sandbox):
        self.sandbox = sandbox

    def prepare(self, compacts):
        """Point the client at the scripted model. `init` has run by now."""
        raise NotImplementedError

    def wait_for_subagent(self):
        """Return the steps, by name, that wait for a subagent which runs in the background."""
        return {}

    def finish_task(self):
        return {"say": "The task is done."}

    def _path(self, path):
        return str(self.sandbox.project / path)


class Claude(Driver):
    name = "claude"
    copies_of_a_request = 2  # it passes a Stop hook's reason on as feedback and as an error

    @property
    def program(self):
        return _installed(f"@anthropic-ai/claude-code-linux-{_PROCESSOR}/claude")

    def prepare(self, compacts):
        self._flags = ["--autocompact", "100000"] if compacts else []
        self.sandbox.environment |= {
            "ANTHROPIC_BASE_URL": ADDRESS,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CONFIG_DIR": str(self.sandbox.home / ".claude"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def trust_project(self):
        """Record in the scratch home what a user accepts in a dialog. Allow rules need it."""
        projects = {str(self.sandbox.project): {"hasTrustDialogAccepted": True}}
        state = self.sandbox.home / ".claude/.claude.json"
        self.sandbox.write(state, json.dumps({"projects": projects}))

    def command(self, prompt):
        tools = "Read,Edit,Bash,Agent,EnterWorktree,mcp__aletheia"
        permissions = ["--permission-mode", "acceptEdits", "--allowedTools", tools]
        return [self.program, "-p", prompt, *self._flags, *permissions]

    def shell(self, command):
        return {"tool": "Bash", "input": {"command": command}}

    def read(self, path):
        return {"tool": "Read", "input": {"file_path": self._path(path)}}

    def edit(self, path, old, new):
        change = {"file_path": self._path(path), "old_string": old, "new_string": new}
        return {"tool": "Edit", "input": change}

    def delegate(self, task):
        order = {"description": "Help", "prompt": task, "subagent_type": "general-purpose"}
        return {"tool": "Agent", "input": {**order, "run_in_background": False}}

    def mcp(self, tool, server="aletheia", **arguments):
        return {"tool": f"mcp__{server}__{tool}", "input": arguments}


class Codex(Driver):
    name = "codex"

    @property
    def _program(self):
        return ["node", _installed("@openai/codex/bin/codex.js")]

    def prepare(self, compacts):
        config = self.sandbox.home / ".codex/config.toml"
        self.sandbox.environment |= {"CODEX_HOME": str(config.parent), "SCRIPTED_KEY": "dummy"}
        settings = f"""
            model_provider = "scripted"
            check_for_update_on_startup = false
            model_auto_compact_token_limit = 50000
            analytics.enabled = false
            projects.{json.dumps(str(self.sandbox.project))}.trust_level = "trusted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{ADDRESS}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
        """
        self.sandbox.write(config, settings)
        # What a user does under /hooks, recorded in the scratch home.
        for hook in self._hooks():
            settings += f"[hooks.state.{json.dumps(hook['key'])}]\n"
            settings += f"trusted_hash = {json.dumps(hook['currentHash'])}\n"
        self.sandbox.write(config, settings)

    def _hooks(self):
        caller = {"clientInfo": {"name": "test", "version": "1"}}
        calls = [
            {"id": 1, "method": "initialize", "params": caller},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.sandbox.project)]}},
        ]
        with subprocess.Popen(
            self.sandbox.confined([*self._program, "app-server"]),
            cwd=self.sandbox.project,
            env=self.sandbox.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            print(*map(json.dumps, calls), sep="\n", file=server.stdin, flush=True)
            reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
            server.kill()
        return reply["result"]["data"][0]["hooks"]

    def command(self, prompt):
        return [*self._program, "exec", "-s", "workspace-write", prompt]

    def shell(self, command):
        return self._script("exec_command", {"cmd": command, "login": False})

    def read(self, path):
        return self.shell(f"sed -n 1,200p {path}")

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return self._script("apply_patch", patch)

    def delegate(self, task):
        order = {"task_name": "help", "message": task, "fork_turns": "none"}
        return {"tool": "spawn_agent", "namespace": "collaboration", "input": order}

    def wait_for_subagent(self):
        patience = {"timeout_ms": _LONGEST_WAIT_MS}
        return {"wait": {"tool": "wait_agent", "namespace": "collaboration", "input": patience}}

    def mcp(self, tool, **arguments):
        return self._script(f"mcp__aletheia__{tool}", arguments)

    def _script(self, tool, argument):
        return {"tool": "exec", "input": f"text(await tools.{tool}({json.dumps(argument)}))"}


class Gemini(Driver):
    name = "gemini"
    tokens_that_compact = 400_000

    def prepare(self, compacts):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "model": {"compressionThreshold": 0.05 if compacts else 0.9},
            "tools": {"useRipgrep": False},
        }
        trusted = {str(self.sandbox.project): "TRUST_FOLDER"}
        self.sandbox.write(self.sandbox.home / ".gemini/settings.json", json.dumps(settings))
        self.sandbox.write(self.sandbox.home / ".gemini/trustedFolders.json", json.dumps(trusted))
        self.sandbox.environment |= {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": ADDRESS,
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def command(self, prompt):
        return ["node", _installed(".bin/gemini"), "-m", "gemini-2.5-pro", "-y", "-p", prompt]

    def shell(self, command):
        return {"tool": "run_shell_command", "input": {"command": command}}

    def read(self, path):
        return {"tool": "read_file", "input": {"file_path": path}}

    def edit(self, path, old, new):
        change = {"file_path": path, "instruction": "Edit", "old_string": old, "new_string": new}
        return {"tool": "replace", "input": change}

    def delegate(self, task):
        return {"tool": "invoke_agent", "input": {"agent_name": "generalist", "prompt": task}}

    def finish_task(self):
        return {"tool": "complete_task", "input": {"result": {"response": "The task is done."}}}

    def mcp(self, tool, **arguments):
        return {"tool": f"mcp_aletheia_{tool}", "input": arguments}


class Opencode(Driver):
    name = "opencode"

    def prepare(self, compacts):
        settings = {
            "model": "anthropic/claude-sonnet-4-5",
            "autoupdate": False,
            "provider": {
                "anthropic": {
                    "options": {"baseURL": f"{ADDRESS}/v1", "apiKey": "dummy"},
                    "models": {
                        "claude-sonnet-4-5": {"limit": {"context": 100_000, "output": 8000}}
                    },
                }
            },
        }
        config = self.sandbox.home / ".config/opencode/opencode.json"
        self.sandbox.write(config, json.dumps(settings))
        for feature in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"):
            self.sandbox.environment[f"OPENCODE_DISABLE_{feature}"] = "1"
        # It waits for npm to install a package for plugins, which ours does not need.
        self.sandbox.environment["npm_config_offline"] = "true"

    def command(self, prompt):
        """Use a server, as its terminal interface does. A bare `run` exits before any request."""
        script = """
            "$0" serve --hostname 127.0.0.1 --port 4096 &
            until (: </dev/tcp/127.0.0.1/4096) 2>/dev/null; do sleep 0.2; done
            "$0" run --attach http://127.0.0.1:4096 "$1"
        """
        program = _installed(f"opencode-linux-{_PROCESSOR}/bin/opencode")
        return ["bash", "-c", script, program, prompt]

    def shell(self, command):
        return {"tool": "bash", "input": {"command": command, "description": "Run"}}

    def read(self, path):
        return {"tool": "read", "input": {"filePath": self._path(path)}}

    def edit(self, path, old, new):
        change = {"filePath": self._path(path), "oldString": old, "newString": new}
        return {"tool": "edit", "input": change}

    def delegate(self, task):
        order = {"description": "Help", "prompt": task, "subagent_type": "general"}
        return {"tool": "task", "input": order}

    def mcp(self, tool, **arguments):
        return {"tool": f"aletheia_{tool}", "input": arguments}


class Copilot(Driver):
    name = "copilot"
    server = "claude"

    def prepare(self, compacts):
        self.sandbox.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": ADDRESS,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }

    def command(self, prompt):
        program = _installed(f"@github/copilot-linux-{_PROCESSOR}/copilot")
        return [program, "-p", prompt, "--trust-folder", "--allow-all-tools"]

    def shell(self, command):
        return {"tool": "bash", "input": {"command": command, "description": "Run"}}

    def read(self, path):
        return {"tool": "view", "input": {"path": self._path(path)}}

    def edit(self, path, old, new):
        return {"tool": "edit", "input": {"path": self._path(path), "old_str": old, "new_str": new}}

    def delegate(self, task):
        order = {"name": "help", "description": "Help", "prompt": task}
        return {"tool": "task", "input": {**order, "agent_type": "general-purpose"}}

    def mcp(self, tool, **arguments):
        return {"tool": f"aletheia-{tool}", "input": arguments}
