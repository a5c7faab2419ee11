"""Claude Code."""

from aletheia.hooks.clients.client import COMMAND, Action, Client, Fields, Hook, Moment

TOOLS = {
    "Read": Action.READS,
    "Edit": Action.EDITS,
    "Write": Action.EDITS,
    "MultiEdit": Action.EDITS,
    "NotebookEdit": Action.EDITS,
    "Bash": Action.RUNS,
    "PowerShell": Action.RUNS,
    "Agent": Action.DELEGATES,
    "Task": Action.DELEGATES,
}
# Other clients use the same names for their events, but add one of these.
_FOREIGN_FIELDS = ("turn_id", "timestamp", "conversation_id", "client")


class Claude(Client):
    name = "claude"
    config_path = ".claude/settings.json"
    tools = TOOLS | {"apply_patch": Action.EDITS}  # from a Codex that gives no turn id
    hooks = (
        Hook("UserPromptSubmit", Moment.PROMPT),
        Hook("Stop", Moment.STOP),
        Hook("PostToolUse", Moment.TOOL, "|".join([*TOOLS, "mcp__.*"])),
        Hook("SessionStart", Moment.START),
        Hook("PostToolUseFailure", Moment.TOOL, "Bash|PowerShell"),
        Hook("PreToolUse", Moment.DELEGATION, "Agent|Task", is_heard=False),
        Hook("SubagentStart", Moment.SUBAGENT),
        Hook("SessionEnd", Moment.END, is_heard=False),
    )

    @property
    def command(self) -> str:
        """Return it without the client's name, since Cursor and Copilot run these hooks too."""
        return COMMAND

    def recognises(self, fields: Fields) -> bool:
        return super().recognises(fields) and fields.keys().isdisjoint(_FOREIGN_FIELDS)

    def failure(self, fields: Fields) -> str:
        if fields.get("is_interrupt"):
            return ""
        error = super().failure(fields)
        # Those words would match memories that have nothing to do with the error.
        return error.partition("\n")[2] if error.startswith("Exit code ") else error
