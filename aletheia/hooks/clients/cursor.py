"""Cursor, by its documentation and the source of its SDK."""

import json

from aletheia.hooks.clients.client import Action, Client, Event, Fields, Hook, Moment, text_in

_TOOLS = {
    "Read": Action.READS,
    "Write": Action.EDITS,
    "Edit": Action.EDITS,
    "Delete": Action.EDITS,
    "Shell": Action.RUNS,
}


class Cursor(Client):
    name = "cursor"
    config_path = ".cursor/hooks.json"
    config_base = (("version", 1),)
    groups_handlers = False
    tools = _TOOLS
    # Cursor pipes the event into a line's first command on Windows, and elsewhere may append it to
    # the last. So the line is one command, and git lends it the same shell on every platform.
    guard = ('git -c "alias.agent=!unset GIT_DIR GIT_WORK_TREE; ', ' 2>/dev/null || true" agent')
    hooks = (
        Hook("beforeSubmitPrompt", Moment.PROMPT),
        Hook("stop", Moment.STOP),
        Hook("postToolUse", Moment.TOOL),
        Hook("sessionStart", Moment.START),
        Hook("postToolUseFailure", Moment.TOOL, "Shell"),
        Hook("subagentStart", Moment.SUBAGENT),
        Hook("preCompact", Moment.COMPACTION, is_heard=False),
        Hook("sessionEnd", Moment.END, is_heard=False),
    )

    def handler(self, command: str) -> dict[str, object]:
        return {"command": command, "timeout": self.timeout}

    def read(self, fields: Fields) -> Event:
        event = super().read(fields)
        roots = fields.get("workspace_roots")
        first_root = str(roots[0]) if isinstance(roots, list) and roots else ""
        is_complete = fields.get("status") == "completed"
        if event.moment == Moment.SUBAGENT:
            event = event._replace(
                agent=text_in(fields, "subagent_id"), prompt=text_in(fields, "task")
            )
        return event._replace(
            session=text_in(fields, "parent_conversation_id", "conversation_id", "session_id"),
            folder=event.folder or first_root,
            may_prolong=is_complete and not fields.get("loop_count"),
        )

    def failure(self, fields: Fields) -> str:
        try:
            outcome = json.loads(text_in(fields, "tool_output"))
        except (ValueError, RecursionError):
            outcome = None
        if isinstance(outcome, dict) and outcome.get("exitCode"):
            return text_in(outcome, "stderr", "stdout", "output")
        return "" if fields.get("is_interrupt") else text_in(fields, "error_message")

    def context(self, event: Event, text: str) -> dict[str, object]:
        return {"additional_context": text}

    def request(self, text: str) -> dict[str, object]:
        return {"followup_message": text}
