"""Codex. It reads files through the shell, and skips a hook until the user has trusted it."""

import re

from aletheia.hooks.clients.client import (
    DELEGATES,
    DELEGATION,
    EDITS,
    PROMPT,
    RUNS,
    START,
    STOP,
    SUBAGENT,
    TOOL,
    Client,
    Fields,
    Hook,
    size_in_bytes,
    text_in,
)

_TOOLS = {
    "Bash": RUNS,
    "apply_patch": EDITS,
    "spawn_agent": DELEGATES,
    "collaborationspawn_agent": DELEGATES,
}
_SIGNS_OF_FAILURE = ("rror", "ERROR", "xception", "FAIL", "failed", "atal", "panic", "not found")
# The way that tools report a failure, as opposed to code or prose that mentions one.
_REPORT_OF_FAILURE = (
    r"(?m)^(?:\S+: |E +)?(?:[\w.]*(?:Error|Exception)|error(?:\[\w+\]| \w+)?|ERROR|fatal|panic):"
    r"|^(?:--- )?FAIL|^npm (?:ERR!|error)|^make.*\*\*\*|: (?:command )?not found$"
)


class Codex(Client):
    name = "codex"
    title = "Codex"
    config_path = ".codex/hooks.json"
    tools = _TOOLS
    most_context = 9_000
    hooks = (
        Hook("UserPromptSubmit", PROMPT),
        Hook("Stop", STOP),
        Hook("PostToolUse", TOOL, "Bash|apply_patch|.*spawn_agent|.*wait_agent|mcp__.*"),
        Hook("SessionStart", START),
        Hook("PreToolUse", DELEGATION, ".*spawn_agent", is_heard=False),
        Hook("SubagentStart", SUBAGENT),
    )

    def recognises(self, fields: Fields) -> bool:
        """Go by the turn's id. A SessionStart has none, and is read as well as Claude Code's."""
        return "turn_id" in fields

    def failure(self, fields: Fields) -> str:
        """Judge by a command's output, since Codex does not pass on its exit status."""
        output = text_in(fields, "tool_response")
        if any(sign in output for sign in _SIGNS_OF_FAILURE) and re.search(
            _REPORT_OF_FAILURE, output
        ):
            return output
        return super().failure(fields)

    def size_of(self, text: str) -> int:
        return max(size_in_bytes(text), super().size_of(text))


CLIENT = Codex()
