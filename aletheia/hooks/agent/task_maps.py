"""Saving what each of a conversation's tasks changed."""

from __future__ import annotations

import os

from aletheia.hooks.agent import transcript
from aletheia.hooks.agent.conversation import Conversation
from aletheia.hooks.agent.turn import EDITED, StoreContext
from aletheia.memory.tasks import (
    file_contains_any,
    names_containing,
    save_task_map,
    summarize_prompt,
)

_SAVED = "saved:"


def save_tasks(conversation: Conversation) -> None:
    tasks = transcript.tasks(os.path.expanduser(conversation.event.transcript))
    prompts = [summarize_prompt(task.prompt) for task in tasks]
    noted_prompt = conversation.journal.task
    if noted_prompt in prompts[:-1] and noted_prompt != prompts[-1]:
        # A later prompt came without its event, so the recorded edits may be that one's.
        for turn in conversation.turns_visited():
            turn.shared.clear(EDITED)
    for task, prompt in zip(tasks, prompts, strict=True):
        if prompt and task.edits:
            conversation.journal.has_used_tools = True
            _save_from_transcript(conversation, task, prompt)
    # The transcript is written late, and some clients have none.
    for turn in conversation.turns_visited():
        save_recorded_task(turn)


def save_recorded_task(turn: StoreContext) -> None:
    edited = turn.shared.with_prefix(EDITED)
    if edited and (prompt := turn.occasion.journal.task):
        save_task_map(turn.workspace, prompt, edited)
    turn.shared.clear(EDITED)


def _save_from_transcript(conversation: Conversation, task: transcript.Task, prompt: str) -> None:
    changed: dict[StoreContext, dict[str, list[str]]] = {}
    for edit, is_confirmed in task.edits:
        written = [new for _, new in edit.replacements]
        for turn, (*_, path) in conversation.places_of(edit.path):
            if turn.shared.get(_SAVED + task.id) == len(task.edits):
                continue
            symbols = turn.workspace.symbols
            if is_confirmed or not written or file_contains_any(symbols, path, written):
                names = changed.setdefault(turn, {}).setdefault(path, [])
                names += names_containing(symbols, path, written)
    for turn, files in changed.items():
        save_task_map(turn.workspace, prompt, files)
        turn.shared.set(_SAVED + task.id, len(task.edits))
