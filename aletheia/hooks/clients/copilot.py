"""GitHub Copilot's CLI, and its agent in VS Code.

Both send Claude Code's shape to hooks that are set under its names, but each looks for context in
a place of its own.
"""

import re

from aletheia.hooks.clients.claude import TOOLS
from aletheia.hooks.clients.client import Action, Client, Event, Fields, Hook, Moment, text_in

_OWN_TOOLS = {
    "view": Action.READS,
    "read_file": Action.READS,
    "edit": Action.EDITS,
    "create": Action.EDITS,
    "create_file": Action.EDITS,
    "replace_string_in_file": Action.EDITS,
    "multi_replace_string_in_file": Action.EDITS,
    "edit_notebook_file": Action.EDITS,
    "insert_edit_into_file": Action.EDITS,
    "apply_patch": Action.EDITS,
    "bash": Action.RUNS,
    "powershell": Action.RUNS,
    "run_in_terminal": Action.RUNS,
    "runSubagent": Action.DELEGATES,
}
# How the CLI and VS Code say that a command failed.
_FAILED = r"(?m)^<.*exit code -?[1-9]\d*>\s*\Z|^Command exited with code -?[1-9]\d*"


class Copilot(Client):
    name = "copilot"
    config_path = ".github/hooks/aletheia.json"
    config_base = (("version", 1),)
    groups_handlers = False
    tools = TOOLS | _OWN_TOOLS
    most_context = 9_000
    counts_bytes = True
    hooks = (
        Hook("UserPromptSubmit", Moment.PROMPT),
        Hook("Stop", Moment.STOP),
        Hook("PostToolUse", Moment.TOOL),
        Hook("SessionStart", Moment.START),
        Hook("PostToolUseFailure", Moment.TOOL),
        Hook("SubagentStart", Moment.SUBAGENT),
        Hook("PreCompact", Moment.COMPACTION, is_heard=False),
        Hook("SessionEnd", Moment.END, is_heard=False),
    )

    def recognises(self, fields: Fields) -> bool:
        return "timestamp" in fields and super().recognises(fields)

    def read(self, fields: Fields) -> Event:
        # In the CLI a subagent has a session of its own, but belongs to its parent's conversation.
        session = text_in(fields, "parent_agent_id", "session_id", "sessionId")
        event = super().read(fields)._replace(session=session)
        if event.action == Action.DELEGATES:  # it has ended, so its task is for no subagent to come
            return event._replace(prompt="")
        # The CLI's SubagentStart has neither a name nor the task, which follows as a prompt.
        if event.moment == Moment.PROMPT and event.agent:
            return event._replace(moment=Moment.SUBAGENT)
        return event

    def failure(self, fields: Fields) -> str:
        if self.tools.get(text_in(fields, "tool_name")) == Action.RUNS:
            output = text_in(fields.get("tool_result"), "text_result_for_llm")
            printed, marks = re.subn(_FAILED, "", output or text_in(fields, "tool_response"))
            if marks:
                return printed
        return super().failure(fields)

    def context(self, event: Event, text: str) -> dict[str, object]:
        return {"additionalContext": text, **super().context(event, text)}

    def request(self, text: str) -> dict[str, object]:
        decision = super().request(text)
        return {**decision, "hookSpecificOutput": {"hookEventName": "Stop", **decision}}
