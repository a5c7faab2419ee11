"""Claude Code."""

from aletheia.hooks.clients.client import (
    COMMAND,
    DELEGATES,
    DELEGATION,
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
    Fields,
    Hook,
)

TOOLS = {
    "Read": READS,
    "Edit": EDITS,
    "Write": EDITS,
    "MultiEdit": EDITS,
    "NotebookEdit": EDITS,
    "Bash": RUNS,
    "PowerShell": RUNS,
    "Agent": DELEGATES,
    "Task": DELEGATES,
}
# Other clients use the same names for their events, but add one of these.
_FOREIGN_FIELDS = ("turn_id", "timestamp", "conversation_id", "client")


class Claude(Client):
    name = "claude"
    title = "Claude Code"
    config_path = ".claude/settings.json"
    tools = TOOLS | {"apply_patch": EDITS}  # from a Codex that gives no turn id
    hooks = (
        Hook("UserPromptSubmit", PROMPT),
        Hook("Stop", STOP),
        Hook("PostToolUse", TOOL, "|".join([*TOOLS, "mcp__.*"])),
        Hook("SessionStart", START),
        Hook("PostToolUseFailure", TOOL, "Bash|PowerShell"),
        Hook("PreToolUse", DELEGATION, "Agent|Task", is_heard=False),
        Hook("SubagentStart", SUBAGENT),
        Hook("SessionEnd", END, is_heard=False),
    )

    @property
    def command(self) -> str:
        """Return it without the client's name, since Cursor and Copilot run these hooks too."""
        return COMMAND

    def recognises(self, fields: Fields) -> bool:
        return self.hook_of(fields) is not None and fields.keys().isdisjoint(_FOREIGN_FIELDS)

    def failure(self, fields: Fields) -> str:
        if fields.get("is_interrupt"):
            return ""
        error = super().failure(fields)
        # Those words would match memories that have nothing to do with the error.
        return error.partition("\n")[2] if error.startswith("Exit code ") else error


CLIENT = Claude()
