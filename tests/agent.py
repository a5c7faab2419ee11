"""A coding agent's side of the hook."""

import json


class Agent:
    def __init__(self, repo, session="one"):
        self.repo = repo
        self.session = session
        self.last_output = ""

    def send(self, name, arguments=(), env=None, **fields):
        """Returns the context that the hook added."""
        event = {"session_id": self.session, "cwd": str(self.repo.root), "hook_event_name": name}
        stdin = json.dumps(event | fields, ensure_ascii=False)
        done = self.repo.aletheia(
            "hook", *arguments, stdin=stdin, env=env, cwd=self.repo.root.parent
        )
        assert done.stderr == ""
        assert not (self.repo.root / ".aletheia/local/hook.log").exists()
        self.last_output = done.stdout
        if not done.stdout:
            return ""
        reply = json.loads(done.stdout)["hookSpecificOutput"]
        assert reply["hookEventName"] == name
        return reply["additionalContext"]

    def ask(self, prompt, **options):
        return self.send("UserPromptSubmit", prompt=prompt, **options)

    def read(self, path, **options):
        file = {"file_path": str(self.repo.root / path)}
        return self.send("PostToolUse", tool_name="Read", tool_input=file, **options)

    def edit(self, path, old, new):
        self.repo.edit(path, old, new)
        change = {"file_path": str(self.repo.root / path), "old_string": old, "new_string": new}
        return self.send("PostToolUse", tool_name="Edit", tool_input=change)
