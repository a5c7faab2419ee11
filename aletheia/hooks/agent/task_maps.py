"""Saving what each of a conversation's tasks changed."""

from aletheia.hooks.agent import transcript
from aletheia.hooks.agent.conversation import EDITED, Conversation, StoreContext
from aletheia.memory.tasks import (
    file_contains_any,
    names_containing,
    save_task_map,
    summarize_prompt,
)

_SAVED = "saved:"


def save_tasks(conversation: Conversation, tasks: list[transcript.Task]) -> None:
    prompts = [summarize_prompt(task.prompt) for task in tasks]
    noted_prompt = conversation.journal.task
    if noted_prompt in prompts[:-1] and noted_prompt != prompts[-1]:
        # A later prompt came without its event, so the recorded edits may be that one's.
        for store in conversation.stores_visited():
            store.shared.clear(EDITED)
    for task, prompt in zip(tasks, prompts, strict=True):
        if prompt and task.edits:
            _save_from_transcript(conversation, task, prompt)
    # The transcript is written late, and some clients have none.
    for store in conversation.stores_visited():
        save_recorded_task(store)


def save_recorded_task(store: StoreContext) -> None:
    edited = store.shared.with_prefix(EDITED)
    if edited and (prompt := store.conversation.journal.task):
        save_task_map(store.workspace, prompt, edited)
    store.shared.clear(EDITED)


def _save_from_transcript(conversation: Conversation, task: transcript.Task, prompt: str) -> None:
    changed: dict[StoreContext, dict[str, list[str]]] = {}
    for edit, is_confirmed in task.edits:
        written = [new for _, new in edit.replacements]
        for store, (*_, path) in conversation.places_of(edit.path):
            if store.shared.get(_SAVED + task.id) == len(task.edits):
                continue
            symbols = store.workspace.symbols
            if is_confirmed or not written or file_contains_any(symbols, path, written):
                names = changed.setdefault(store, {}).setdefault(path, [])
                names += names_containing(symbols, path, written)
    for store, files in changed.items():
        save_task_map(store.workspace, prompt, files)
        store.shared.set(_SAVED + task.id, len(task.edits))
