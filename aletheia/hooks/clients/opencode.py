"""opencode. It has plugins in place of hooks: ours sends events in Claude Code's shape."""

from aletheia.hooks.clients.claude import TOOLS
from aletheia.hooks.clients.client import Action, Client, Fields, Hook, Moment

_OWN_TOOLS = {
    "read": Action.READS,
    "edit": Action.EDITS,
    "write": Action.EDITS,
    "multiedit": Action.EDITS,
    "apply_patch": Action.EDITS,
    "bash": Action.RUNS,
    "task": Action.DELEGATES,
}


class Opencode(Client):
    name = "opencode"
    config_path = ".opencode/plugins/aletheia.js"
    tools = TOOLS | _OWN_TOOLS
    hooks = (
        Hook("UserPromptSubmit", Moment.PROMPT),
        Hook("Stop", Moment.STOP),
        Hook("PostToolUse", Moment.TOOL),
        Hook("SessionStart", Moment.START),
        Hook("PostToolUseFailure", Moment.TOOL, "bash"),
        Hook("PreToolUse", Moment.DELEGATION, "task", is_heard=False),
        Hook("SubagentStart", Moment.SUBAGENT),
    )

    def recognises(self, fields: Fields) -> bool:
        return fields.get("client") == self.name
