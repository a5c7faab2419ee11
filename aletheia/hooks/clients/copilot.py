"""GitHub Copilot's CLI, and its agent in VS Code.

Both send Claude Code's shape to hooks that are set under its names, but each looks for context in
a place of its own.
"""

import re

from aletheia.hooks.clients.claude import TOOLS
from aletheia.hooks.clients.client import (
    COMPACTION,
    DELEGATES,
    EDITS,
    END,
    PROMPT,
    READS,
    RUNS,
    START,
    STOP,
    SUBAGENT,
    TOOL,
    Client,
    Event,
    Fields,
    Hook,
    size_in_bytes,
    text_in,
)

_OWN_TOOLS = {
    "view": READS,
    "read_file": READS,
    "edit": EDITS,
    "create": EDITS,
    "create_file": EDITS,
    "replace_string_in_file": EDITS,
    "multi_replace_string_in_file": EDITS,
    "edit_notebook_file": EDITS,
    "insert_edit_into_file": EDITS,
    "apply_patch": EDITS,
    "bash": RUNS,
    "powershell": RUNS,
    "run_in_terminal": RUNS,
    "runSubagent": DELEGATES,
}
# How the CLI and VS Code say that a command failed.
_FAILED = r"(?m)^<.*exit code -?[1-9]\d*>\s*\Z|^Command exited with code -?[1-9]\d*"


class Copilot(Client):
    name = "copilot"
    title = "GitHub Copilot"
    config_path = ".github/hooks/aletheia.json"
    config_base = (("version", 1),)
    tools = TOOLS | _OWN_TOOLS
    most_context = 9_000
    hooks = (
        Hook("UserPromptSubmit", PROMPT),
        Hook("Stop", STOP),
        Hook("PostToolUse", TOOL),
        Hook("SessionStart", START),
        Hook("PostToolUseFailure", TOOL),
        Hook("SubagentStart", SUBAGENT),
        Hook("PreCompact", COMPACTION, is_heard=False),
        Hook("SessionEnd", END, is_heard=False),
    )

    def config_entry(self, hook: Hook, command: str) -> dict[str, object]:
        return self.handler(command)

    def recognises(self, fields: Fields) -> bool:
        return "timestamp" in fields and self.hook_of(fields) is not None

    def read(self, fields: Fields) -> Event:
        # In the CLI a subagent has a session of its own, but belongs to its parent's conversation.
        session = text_in(fields, "parent_agent_id", "session_id", "sessionId")
        event = super().read(fields)._replace(session=session)
        if event.action == DELEGATES:  # it has ended, so its task is for no subagent to come
            return event._replace(prompt="")
        # The CLI's SubagentStart has neither a name nor the task, which follows as a prompt.
        return event._replace(moment=SUBAGENT) if event.moment == PROMPT and event.agent else event

    def failure(self, fields: Fields) -> str:
        if self.tools.get(text_in(fields, "tool_name")) == RUNS:
            output = text_in(fields.get("tool_result"), "text_result_for_llm")
            printed, marks = re.subn(_FAILED, "", output or text_in(fields, "tool_response"))
            if marks:
                return printed
        return super().failure(fields)

    def size_of(self, text: str) -> int:
        return max(size_in_bytes(text), super().size_of(text))

    def context(self, event: Event, text: str) -> dict[str, object]:
        return {"additionalContext": text, **super().context(event, text)}

    def request(self, text: str) -> dict[str, object]:
        decision = super().request(text)
        return {**decision, "hookSpecificOutput": {"hookEventName": "Stop", **decision}}


CLIENT = Copilot()
