"""Gemini CLI. It gives no sign of a compaction, and does not mark the events of a subagent."""

from aletheia.hooks.clients.client import Action, Client, Event, Fields, Hook, Moment, text_in

_TOOLS = {
    "read_file": Action.READS,
    "replace": Action.EDITS,
    "write_file": Action.EDITS,
    "run_shell_command": Action.RUNS,
    "invoke_agent": Action.DELEGATES,
}
_CONTEXT_BEGINS, _CONTEXT_ENDS = "<hook_context>", "</hook_context>"


class Gemini(Client):
    name = "gemini"
    config_path = ".gemini/settings.json"
    timeout = 10_000
    tools = _TOOLS
    names_subagents = False
    hooks = (
        Hook("BeforeAgent", Moment.PROMPT),
        Hook("AfterAgent", Moment.STOP),
        Hook("AfterTool", Moment.TOOL, "|".join([*_TOOLS, "mcp_.*"])),
        Hook("SessionStart", Moment.START),
        Hook("BeforeTool", Moment.DELEGATION, "invoke_agent", is_heard=False),
        Hook("SessionEnd", Moment.END, is_heard=False),
    )

    def recognises(self, fields: Fields) -> bool:
        hook = self.hook_of(fields)
        if hook and hook.moment in (Moment.START, Moment.END):  # Copilot has these names too
            return "timestamp" in fields and "transcript_path" in fields
        return hook is not None

    def read(self, fields: Fields) -> Event:
        event = super().read(fields)
        if event.prompt.startswith(_CONTEXT_BEGINS):  # what hooks said at the session's start
            return event._replace(prompt=event.prompt.partition(_CONTEXT_ENDS)[2].lstrip())
        if not event.edits:
            return event
        shown = _response(fields).get("returnDisplay")
        return event._replace(original_file=text_in(shown, "originalContent"))

    def failure(self, fields: Fields) -> str:
        response = _response(fields)
        output = text_in(response, "llmContent")
        if text_in(fields, "tool_name") == "run_shell_command":
            printed, mark, status = output.rpartition("\nExit Code: ")
            if mark and not status.startswith("0"):
                return printed.removeprefix("Output: ")
        return text_in(response.get("error"), "message") or super().failure(fields)

    def request(self, text: str) -> dict[str, object]:
        return {"decision": "deny", "reason": text}


def _response(fields: Fields) -> Fields:
    response = fields.get("tool_response")
    return response if isinstance(response, dict) else {}
