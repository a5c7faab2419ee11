"""A coding agent's side of the hook."""

import json
import os
import time
from math import inf

from aletheia.hooks.answer import answer
from aletheia.hooks.request import Request
from tests.conftest import SCRIPTS


class Agent:
    """Claude Code, unless `common` has the fields that mark another client's events.

    Its events are answered in this process, with no deadline unless `seconds` gives one.
    """

    runs_the_command = False
    seconds_ahead = 0  # of the clock, for an event that comes later

    def __init__(self, repo, session="one", folder=".", **common):
        self.repo = repo
        self.session = session
        self.folder = repo.root / folder
        self.common = common
        self.last_output = ""

    def event(self, name, **fields):
        always = {"session_id": self.session, "cwd": str(self.folder), "hook_event_name": name}
        return json.dumps(always | self.common | fields, ensure_ascii=False)

    def reply_to(self, name, arguments=(), env=None, seconds=inf, **fields):
        """Returns the hook's output as data, which is empty if it printed nothing."""
        stdin = self.event(name, **fields)
        if self.runs_the_command:
            command = (os.path.join(SCRIPTS, "aletheia"), "hook", *arguments)
            done = self.repo.run(*command, stdin=stdin, env=env, cwd=self.folder)
            self.last_output, errors = done.stdout, done.stderr
        else:
            place = str(self.repo.root.parent), os.environ | (env or {})
            started = time.time() + self.seconds_ahead
            reply = answer(Request("hook", arguments, stdin.encode(), *place, started, seconds))
            self.last_output, errors = reply.stdout.decode(), reply.stderr
        assert not errors
        logs = [log.read_text() for log in self.repo.root.glob("**/hook.log")]
        assert not logs
        return json.loads(self.last_output or "{}")

    def send(self, name, **options):
        """Returns the context that the hook added."""
        if not (reply := self.reply_to(name, **options)):
            return ""
        assert reply["hookSpecificOutput"]["hookEventName"] == name
        return reply["hookSpecificOutput"]["additionalContext"]

    def stop(self, *arguments, **fields):
        """Returns what the hook asked for before the agent may stop."""
        reply = self.reply_to("Stop", arguments=arguments, **fields)
        assert not reply or reply["decision"] == "block"
        return reply.get("reason", "")

    def shell(self, command, **options):
        """Runs the command, and sends the event for its success or its failure."""
        done = self.repo.run("sh", "-c", command, cwd=self.folder, code=None)
        options |= {"tool_name": "Bash", "tool_input": {"command": command}}
        if done.returncode:
            error = f"Exit code {done.returncode}\n{done.stderr}"
            return self.send("PostToolUseFailure", error=error, is_interrupt=False, **options)
        response = {"stdout": done.stdout, "stderr": done.stderr, "interrupted": False}
        return self.send("PostToolUse", tool_response=response, **options)

    def ask(self, prompt, **options):
        return self.send("UserPromptSubmit", prompt=prompt, **options)

    def read(self, path, **options):
        file = {"file_path": str(self.repo.root / path)}
        return self.send("PostToolUse", tool_name="Read", tool_input=file, **options)

    def use(self, tool, **arguments):
        return self.send("PostToolUse", tool_name=tool, tool_input=arguments)

    def edit(self, path, old, new, **options):
        self.repo.edit(path, old, new)
        change = {"file_path": str(self.repo.root / path), "old_string": old, "new_string": new}
        return self.send("PostToolUse", tool_name="Edit", tool_input=change, **options)
