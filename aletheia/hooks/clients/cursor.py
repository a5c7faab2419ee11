"""Cursor, by its documentation and the source of its SDK."""

import json

from aletheia.hooks.clients.client import (
    COMPACTION,
    EDITS,
    END,
    PROMPT,
    READS,
    RUNS,
    START,
    STOP,
    SUBAGENT,
    TIMEOUT_SECONDS,
    TOOL,
    Client,
    Event,
    Fields,
    Hook,
    text_in,
)

_TOOLS = {"Read": READS, "Write": EDITS, "Edit": EDITS, "Delete": EDITS, "Shell": RUNS}


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    config_path = ".cursor/hooks.json"
    config_base = (("version", 1),)
    tools = _TOOLS
    # Cursor pipes the event into a line's first command on Windows, and elsewhere may append it to
    # the last. So the line is one command, and git lends it the same shell on every platform.
    guard = ('git -c "alias.agent=!unset GIT_DIR GIT_WORK_TREE; ', ' 2>/dev/null || true" agent')
    hooks = (
        Hook("beforeSubmitPrompt", PROMPT),
        Hook("stop", STOP),
        Hook("postToolUse", TOOL),
        Hook("sessionStart", START),
        Hook("postToolUseFailure", TOOL, "Shell"),
        Hook("subagentStart", SUBAGENT),
        Hook("preCompact", COMPACTION, is_heard=False),
        Hook("sessionEnd", END, is_heard=False),
    )

    def config_entry(self, hook: Hook, command: str) -> dict[str, object]:
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        return {**matcher, **self.handler(command)}

    def handler(self, command: str) -> dict[str, object]:
        return {"command": command, "timeout": TIMEOUT_SECONDS}

    def recognises(self, fields: Fields) -> bool:
        return self.hook_of(fields) is not None

    def read(self, fields: Fields) -> Event:
        event = super().read(fields)
        roots = fields.get("workspace_roots")
        first_root = str(roots[0]) if isinstance(roots, list) and roots else ""
        is_complete = fields.get("status") == "completed"
        if event.moment == SUBAGENT:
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


CLIENT = Cursor()
