"""opencode. It has plugins in place of hooks: ours sends events in Claude Code's shape."""

from aletheia.hooks.clients.claude import TOOLS
from aletheia.hooks.clients.client import (
    DELEGATES,
    DELEGATION,
    EDITS,
    PROMPT,
    READS,
    RUNS,
    START,
    STOP,
    SUBAGENT,
    TOOL,
    Client,
    Fields,
    Hook,
)

_OWN_TOOLS = {
    "read": READS,
    "edit": EDITS,
    "write": EDITS,
    "multiedit": EDITS,
    "apply_patch": EDITS,
    "bash": RUNS,
    "task": DELEGATES,
}


class Opencode(Client):
    name = "opencode"
    title = "opencode"
    config_path = ".opencode/plugins/aletheia.js"
    tools = TOOLS | _OWN_TOOLS
    hooks = (
        Hook("UserPromptSubmit", PROMPT),
        Hook("Stop", STOP),
        Hook("PostToolUse", TOOL),
        Hook("SessionStart", START),
        Hook("PostToolUseFailure", TOOL, "bash"),
        Hook("PreToolUse", DELEGATION, "task", is_heard=False),
        Hook("SubagentStart", SUBAGENT),
    )

    def recognises(self, fields: Fields) -> bool:
        return fields.get("client") == self.name


CLIENT = Opencode()
