"""Codex. It reads files through the shell, and skips a hook until the user has trusted it."""

import re

from aletheia.hooks.clients.client import Action, Client, Fields, Hook, Moment, text_in

_TOOLS = {
    "Bash": Action.RUNS,
    "apply_patch": Action.EDITS,
    "spawn_agent": Action.DELEGATES,
    "collaborationspawn_agent": Action.DELEGATES,
}
# The way that tools report a failure, as opposed to code or prose that mentions one.
_REPORT_OF_FAILURE = (
    r"(?m)^(?:\S+: |E +)?(?:[\w.]*(?:Error|Exception)|error(?:\[\w+\]| \w+)?|ERROR|fatal|panic):"
    r"|^(?:--- )?FAIL|^npm (?:ERR!|error)\s|: (?:command )?not found\r?$"
    r"|^(?:\S*make(?:\[\d+\])?|\S+:\d+): \*\*\* "
)


class Codex(Client):
    name = "codex"
    config_path = ".codex/hooks.json"
    tools = _TOOLS
    most_context = 9_000
    counts_bytes = True
    hooks = (
        Hook("UserPromptSubmit", Moment.PROMPT),
        Hook("Stop", Moment.STOP),
        Hook("PostToolUse", Moment.TOOL, "Bash|apply_patch|.*spawn_agent|.*wait_agent|mcp__.*"),
        Hook("SessionStart", Moment.START),
        Hook("PreToolUse", Moment.DELEGATION, ".*spawn_agent", is_heard=False),
        Hook("SubagentStart", Moment.SUBAGENT),
    )

    def recognises(self, fields: Fields) -> bool:
        """Go by the turn's id. A SessionStart has none, and is read as well as Claude Code's."""
        return "turn_id" in fields

    def failure(self, fields: Fields) -> str:
        """Judge by a command's output, since Codex does not pass on its exit status."""
        output = text_in(fields, "tool_response")
        return output if re.search(_REPORT_OF_FAILURE, output) else super().failure(fields)
