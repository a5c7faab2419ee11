"""Reading Claude Code's transcript, a format that is unstable and written late."""

import glob
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from aletheia.hooks.clients.claude import TOOLS, Claude
from aletheia.hooks.clients.client import Action, Edit, edits_in, text_in
from aletheia.memory.prompts import is_task

_MOST_BYTES = 16 << 20
_MOST_TASKS = 5
# The user turned to something else, but with no words that describe a task.
_COMMANDS = ("<command-name>", "<bash-input>")
_NOT_FROM_THE_USER = ("<local-command-", "<bash-stdout>", "<bash-stderr>", "<task-notification>")
_NOTICES = ("[Request interrupted by user", "Stop hook feedback:")
_CONTEXT = re.compile(
    r"<(ide_opened_file|ide_selection|system-reminder)>.*?(?:</\1>|\Z)", re.DOTALL
)
_MEMORY_LINE = re.compile(r"^([a-z0-9-]{3,32}) \[(\w+|\?).*", re.MULTILINE)


@dataclass
class Task:
    id: str
    prompt: str  # empty for a slash command or an image
    started: str = ""  # an ISO time, if the line has one
    edits: list[tuple[Edit, bool]] = field(default_factory=list)  # each with: did it succeed?
    actions: set[str] = field(default_factory=set)  # what its tools do; none until it is answered


def tasks(path: str) -> list[Task]:
    """Return the last few tasks, oldest first. An edit that failed is in none."""
    found = parse(_entries(path))[-_MOST_TASKS:]
    subagents = os.path.join(glob.escape(path.removesuffix(".jsonl")), "subagents", "*.jsonl")
    for side_path in sorted(glob.glob(subagents)) if found else ():
        entries = _entries(side_path)
        outcomes = _outcomes(entries)
        for entry in entries:
            when = text_in(entry, "timestamp")
            if owners := [task for task in found if task.started and task.started <= when]:
                owners[-1].edits += _edits(entry, outcomes)
    return found


def latest_beside(path: str) -> str | None:
    """Return the transcript in the same folder that was written last."""
    if not os.path.isabs(path):
        return None
    others = glob.glob(os.path.join(glob.escape(os.path.dirname(path)), "*.jsonl"))
    return max(filter(os.path.isfile, others), key=os.path.getmtime, default=None)


def memories_sent(path: str) -> dict[str, str]:
    """Return, by id, the line with which a hook last sent each memory that it has not retracted.

    The line is empty if a compaction has since taken it out of the agent's sight.
    """
    sent: dict[str, str] = {}
    for entry in _entries(path):
        attachment = entry.get("attachment")
        if entry.get("isCompactSummary"):
            sent = dict.fromkeys(sent, "")
        elif isinstance(attachment, dict) and attachment.get("type") == "hook_additional_context":
            content = attachment.get("content")
            text = "\n".join(map(str, content)) if isinstance(content, list) else str(content)
            for line in _MEMORY_LINE.finditer(text):
                sent[line[1]] = line[0]
                if line[2] == "stale":
                    del sent[line[1]]
    return sent


def parse(entries: list[dict[str, Any]]) -> list[Task]:
    outcomes = _outcomes(entries)
    found = []
    for at, entry in enumerate(entries):
        if (prompt := _prompt(entry)) is not None:
            task_id = f"{text_in(entry, 'uuid')}:{at}:{len(prompt)}"
            found.append(Task(task_id, prompt, text_in(entry, "timestamp")))
        if found:
            found[-1].edits += _edits(entry, outcomes)
        if found and entry.get("type") == "assistant":
            for block in _blocks(entry.get("message")):
                tool = text_in(block, "name")
                action = Claude().action_of(tool, block.get("input")) if tool else Action.LOOKS
                found[-1].actions.add(action)
    return found


def _entries(path: str) -> list[dict[str, Any]]:
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - _MOST_BYTES))
        lines = file.read().split(b"\n")
    entries = []
    for line in lines:
        with suppress(ValueError, RecursionError):
            entries.append(json.loads(line))
    return [entry for entry in entries if isinstance(entry, dict)]


def _blocks(holder: object, key: str = "content") -> list[dict[str, Any]]:
    content = holder.get(key) if isinstance(holder, dict) else None
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [it for it in content if isinstance(it, dict)] if isinstance(content, list) else []


def _prompt(entry: dict[str, Any]) -> str | None:
    """Return the words of the user who starts a task here; None if this line starts none."""
    if text_in(entry.get("attachment"), "type") == "queued_command":
        blocks = _blocks(entry["attachment"], "prompt")
    else:
        blocks = _blocks(entry.get("message")) if entry.get("type") == "user" else []
    kinds = [block.get("type") for block in blocks]
    if "tool_result" in kinds or any(map(entry.get, ("isMeta", "isCompactSummary", "isSidechain"))):
        return None
    text = _CONTEXT.sub("", "\n".join(text_in(block, "text") for block in blocks)).strip()
    if any(mark in text for mark in _COMMANDS):
        return ""
    if text.startswith(_NOTICES) or any(mark in text for mark in _NOT_FROM_THE_USER):
        return None
    if is_task(text):
        return text
    return "" if "image" in kinds else None


def _outcomes(entries: list[dict[str, Any]]) -> dict[str, bool]:
    """Tell, by the id of a tool call, whether it succeeded."""
    blocks = (block for entry in entries for block in _blocks(entry.get("message")))
    results = (block for block in blocks if block.get("type") == "tool_result")
    return {text_in(block, "tool_use_id"): not block.get("is_error") for block in results}


def _edits(entry: dict[str, Any], outcomes: dict[str, bool]) -> Iterator[tuple[Edit, bool]]:
    """Yield each edit that is not known to have failed, and whether its result was seen."""
    for block in _blocks(entry.get("message")):
        outcome = outcomes.get(text_in(block, "id"))
        action = block.get("type") == "tool_use" and TOOLS.get(text_in(block, "name"))
        if action == Action.EDITS and outcome is not False:
            for edit in edits_in(block.get("input")):
                yield edit, bool(outcome)
