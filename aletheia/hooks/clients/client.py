"""What every client offers, and the neutral event into which each one's are read.

The defaults are those of Claude Code's protocol, which the other clients vary.
"""

import json
import re
from enum import StrEnum
from typing import Any, NamedTuple

from aletheia.text.display import json_length

Fields = dict[str, Any]  # an event as it was sent: any field may be absent or of another type

COMMAND = "aletheia hook"

# Words in the names of other tools. A change that they hide is still noticed at the stop.
_WRITING = re.compile(r"\b(write|edit|replace|insert|create|update|delete|apply|run|exec|fix)")
_LOOKING = re.compile(
    r"\b(read|get|list|ls|find|search|grep|glob|\w*fetch|view|show|query|recall)\b"
)
_NO_CODE = re.compile(r"\b(aletheia|todo\w*|task|plan|agent|web|ask|question|intent|topic)\b")
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "relative_path", "path")
_BACKGROUND_KEYS = ("run_in_background", "is_background", "isBackground", "backgroundTaskId")
_PATCH_KEYS = ("command", "input", "patch", "patchText")
_PATCH_MARKS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")


class Moment(StrEnum):
    """A moment of a conversation."""

    START = "start"  # it begins, or goes on after a compaction, a resume or a fork
    COMPACTION = "compaction"  # it is about to be compacted, and no START will follow
    PROMPT = "prompt"
    TOOL = "tool"  # a tool has run, with or without success
    DELEGATION = "delegation"  # the tool that starts a subagent is about to run
    SUBAGENT = "subagent"  # a subagent begins
    STOP = "stop"
    END = "end"


class Action(StrEnum):
    """What a tool does."""

    READS = "reads"
    EDITS = "edits"
    RUNS = "runs"
    DELEGATES = "delegates"
    LOOKS = "looks"  # it changes no file, and shows none
    SAVES = "saves"  # a memory, through our own MCP server
    MAY_WRITE = "may write"


class Hook(NamedTuple):
    """One of a client's events that we listen to."""

    event: str  # the client's name for it
    moment: Moment
    matcher: str = ""  # the tools that it is wanted for; empty for all
    is_heard: bool = True  # whether the client passes our reply on to the model


class Edit(NamedTuple):
    """One file that a tool changed."""

    path: str  # as the client gave it
    replacements: tuple[tuple[str, str], ...] = ()  # old and new text; none if it is not known


class Read(NamedTuple):
    """One file that the agent was shown."""

    path: str
    cuts: tuple[slice, ...] = ()  # taken in turn from its lines, as by `head -9 | tail -3`


class Event(NamedTuple):
    """What happened, in the same terms for every client."""

    name: str = ""  # the client's name for it
    moment: str = ""  # empty for an event that we do not listen to
    is_heard: bool = False  # whether a reply would reach the model
    session: str = ""
    agent: str = ""  # the subagent in which it happened
    agent_type: str = ""  # of that subagent, or of the one that is being started
    folder: str = ""
    transcript: str = ""
    source: str = ""  # of a START: startup, resume, clear, compact or fork
    prompt: str = ""  # the user's, or the task that is given to a subagent
    may_prolong: bool = False  # at a STOP: no hook has prolonged this turn, nor was it cut short
    action: str = ""  # what the tool does
    call: str = ""  # the id of the tool's call
    is_unique: bool = False  # it bears an id or a time, so no later event reads the same
    reads: tuple[Read, ...] = ()
    edits: tuple[Edit, ...] = ()
    original_file: str = ""  # what the edited file held before, where the client says
    command: str = ""
    command_folder: str = ""  # where the command started, if that is not `folder`
    command_seconds: float | None = None  # how long it ran, where the client says
    is_in_background: bool = False  # the command goes on after the event
    has_failed: bool = False
    error: str = ""  # what a command printed, if it failed


class Client:
    """One coding agent: its events, the replies that it takes, and where its hooks are set."""

    name: str
    config_path: str  # from the top of the project
    config_base: tuple[tuple[str, object], ...] = ()  # what that file needs beside "hooks"
    groups_handlers = True  # whether an entry there is a list of handlers, or else one handler
    timeout = 10  # of a handler, in the client's own unit
    hooks: tuple[Hook, ...]
    tools: dict[str, Action]  # what each tool does, by its name
    most_context = 9_750  # that reaches the model whole, as `size_of` measures it
    counts_bytes = False  # whether it has to fit in so many bytes too
    names_subagents = True  # whether a subagent's events tell it from its parent
    # What stands before and after the command, so that it is silent and succeeds for a teammate
    # who lacks Aletheia. One line must serve sh and, on Windows, PowerShell 5. To PowerShell the
    # variable is $null, and its trap holds for the whole line; sh never gets that far.
    guard = ("", " 2>${null-/dev/null}; exit 0; trap {continue}")

    # Its settings

    @property
    def command(self) -> str:
        return f"{COMMAND} --client {self.name}"

    def guarded(self, command: str) -> str:
        before, after = self.guard
        return before + command + after

    def unguarded(self, command: str) -> str:
        before, after = self.guard
        return command.removeprefix(before).removesuffix(after)

    def config_entry(self, hook: Hook, command: str) -> dict[str, object]:
        """Return the item for the list at "hooks", `hook.event` in the client's settings."""
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        handler = self.handler(command)
        return {**matcher, "hooks": [handler]} if self.groups_handlers else {**matcher, **handler}

    def handler(self, command: str) -> dict[str, object]:
        return {"type": "command", "command": command, "timeout": self.timeout}

    # Its events

    def recognises(self, fields: Fields) -> bool:
        return self.hook_of(fields) is not None

    def hook_of(self, fields: Fields) -> Hook | None:
        name = text_in(fields, "hook_event_name")
        return next((hook for hook in self.hooks if hook.event == name), None)

    def read(self, fields: Fields) -> Event:
        hook = self.hook_of(fields)
        if hook is None:
            return Event()
        event = Event(
            name=hook.event,
            moment=hook.moment,
            is_heard=hook.is_heard,
            session=text_in(fields, "session_id"),
            agent=text_in(fields, "agent_id"),
            agent_type=text_in(fields, "agent_type"),
            folder=text_in(fields, "cwd"),
            transcript=text_in(fields, "transcript_path"),
            source=text_in(fields, "source"),
            prompt=text_in(fields, "prompt"),
            may_prolong=not fields.get("stop_hook_active"),
            is_unique=bool(text_in(fields, "timestamp", "tool_use_id")),
        )
        if hook.moment in (Moment.TOOL, Moment.DELEGATION):
            return event._replace(call=text_in(fields, "tool_use_id"), **self._tool_use(fields))
        return event

    def failure(self, fields: Fields) -> str:
        """Return what a tool said if it failed, and nothing if it did not."""
        response = member(fields, "tool_response", dict)
        if response.get("error") or response.get("isError") or response.get("success") is False:
            return text_in(response, "error") or "failed"
        return text_in(fields, "error")

    def action_of(self, tool: str, arguments: object) -> Action:
        """Return what a tool does. One that is not the client's own is told by its name."""
        if tool in self.tools:
            return self.tools[tool]
        words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", tool).lower()
        if words.endswith("remember"):
            return Action.SAVES if '"claim": "' in json.dumps(arguments) else Action.LOOKS
        if _NO_CODE.search(words) and not text_in(arguments, *_PATH_KEYS):
            return Action.LOOKS
        if _WRITING.search(words) or not _LOOKING.search(words):
            return Action.MAY_WRITE
        return Action.READS if "read" in words.split() else Action.LOOKS

    def _tool_use(self, fields: Fields) -> dict[str, Any]:
        arguments, response = fields.get("tool_input"), member(fields, "tool_response", dict)
        action = self.action_of(text_in(fields, "tool_name"), arguments)
        has_failed = bool(self.failure(fields)) or "Failure" in text_in(fields, "hook_event_name")
        use: dict[str, Any] = {"action": action, "has_failed": has_failed}
        if isinstance(milliseconds := fields.get("duration_ms"), int):
            use["command_seconds"] = milliseconds / 1_000
        if action == Action.RUNS:
            use["command"] = text_in(arguments, "command", "cmd")
            use["command_folder"] = text_in(arguments, "workdir", "dir_path", "working_directory")
            holders = (member(fields, "tool_input", dict), response)
            use["is_in_background"] = any(it.get(key) for it in holders for key in _BACKGROUND_KEYS)
            use["error"] = self.failure(fields)
        elif action == Action.DELEGATES:
            use["prompt"] = text_in(arguments, "prompt", "message")
            use["agent_type"] = text_in(arguments, "subagent_type", "agent_type", "agent_name")
        elif action == Action.READS and not has_failed and isinstance(arguments, dict):
            use["reads"] = (Read(text_in(arguments, *_PATH_KEYS), (_lines_asked_for(arguments),)),)
        elif action == Action.EDITS and not has_failed:
            use["edits"] = edits_in(arguments)
            use["original_file"] = text_in(response, "originalFile")
        return use

    # Its replies

    def size_of(self, text: str) -> int:
        in_bytes = len(text.encode("utf-8", "replace")) if self.counts_bytes else 0
        return max(json_length(text), in_bytes)

    def reply(self, event: Event, text: str) -> str:
        """Return the output that passes `text` to the model. At a STOP, the agent then goes on."""
        fields = self.request(text) if event.moment == Moment.STOP else self.context(event, text)
        return json.dumps(fields, ensure_ascii=False)

    def context(self, event: Event, text: str) -> dict[str, object]:
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}

    def request(self, text: str) -> dict[str, object]:
        return {"decision": "block", "reason": text}


def member(holder: object, key: str, kind: type) -> Any:
    """Return what `holder` has under a key if it is of this type, or else an empty one."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def text_in(holder: object, *keys: str) -> str:
    """Return the first text that `holder`, if it is a mapping, has under one of these keys."""
    if isinstance(holder, dict):
        for key in keys:
            if (value := holder.get(key)) and isinstance(value, str):
                return value
    return ""


def edits_in(arguments: object) -> tuple[Edit, ...]:
    """Return the changes that an editing tool was asked for, by paths or by a patch."""
    path = text_in(arguments, *_PATH_KEYS)
    listed = member(arguments, "edits", list) or member(arguments, "replacements", list)
    by_path: dict[str, list[tuple[str, str]]] = {}
    for step in listed or [arguments]:
        if file := text_in(step, *_PATH_KEYS) or path:
            replacements = by_path.setdefault(file, [])
            if old := text_in(step, "old_string", "oldString", "old_str"):
                replacements.append((old, text_in(step, "new_string", "newString", "new_str")))
    if by_path:
        return tuple(Edit(file, tuple(replacements)) for file, replacements in by_path.items())
    patch = arguments if isinstance(arguments, str) else text_in(arguments, *_PATCH_KEYS)
    marked = [line for line in patch.splitlines() if line.startswith(_PATCH_MARKS)]
    return tuple(Edit(line.partition(": ")[2].strip()) for line in marked)


def _lines_asked_for(arguments: Fields) -> slice:
    """Read a range in any client's words. Lines count from 1, or from the end if negative."""

    def number(*keys: str) -> int:
        given = (str(arguments.get(key)) for key in keys)
        return next((int(text) for text in given if re.fullmatch(r"-?[0-9]{1,9}", text)), 0)

    if isinstance(pair := arguments.get("view_range"), list):
        arguments = dict(zip(("start_line", "end_line"), pair, strict=False))
    first, last = number("offset", "start_line", "startLine"), number("end_line", "endLine")
    start = first - 1 if first > 0 else first
    if count := number("limit"):
        last = start + count
    return slice(start, last if last > 0 and start >= 0 else None)
