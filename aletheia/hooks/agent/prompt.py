"""Before a prompt: retractions, the memories that match, earlier tasks like it, and the map."""

import time

from aletheia.codemap import MAP_BUDGET
from aletheia.hooks.agent import breakage, changes, reads
from aletheia.hooks.agent.conversation import TOLD, Conversation, StoreContext
from aletheia.hooks.agent.watch import start_watching
from aletheia.memory.prompts import is_about_code, is_task
from aletheia.memory.tasks import lines_today, summarize_prompt, task_maps_like
from aletheia.text.display import one_line

# How a client starts a prompt of its own. Some also hand our request at a stop back as a prompt.
NOTICES = ("<task-notification>", "<subagent_notification>", "Aletheia, before you stop")

_ROOM_FOR_MAP = 2_600
_MAP_BUDGETS = ((25, 0), (150, 300))  # below so many source files, so many tokens


def answer(conversation: Conversation) -> None:
    event = conversation.event
    if event.prompt.lstrip().startswith(NOTICES):
        catch_up(conversation)
        return
    if not event.agent:
        _begin_task(conversation)
    prompt, stores = event.prompt, conversation.stores_here()
    is_first = bool(stores) and not stores[0].listener.get(TOLD + "map")
    catch_up(conversation)
    keep_free = _ROOM_FOR_MAP if is_first else 0
    for store in stores:
        store.message.is_late |= not store.workspace.search.refresh_in_haste(prompt)
        store.add_standing_rules()
        _add_matches(store, prompt, keep_free)
    for store in conversation.personal:
        store.add_standing_rules()
        if prompt.strip():
            store.add_answer(prompt, is_task=True, keep_free=keep_free)
    for store in stores:
        _add_task_maps(store, prompt)
    reads.answer(conversation, reads.named_in(conversation, prompt))
    if is_first:
        _add_map(stores[0], prompt, conversation.options.map_budget)
    if event.session and not event.agent:
        # What the user changed since the last task is not the agent's doing.
        for store in stores:
            start_watching(store.workspace, event.session)


def catch_up(conversation: Conversation) -> None:
    """Add what has become of the memories that the agent believes, or has broken."""
    if conversation.journal.was_compacted or conversation.journal.has_history:
        from aletheia.hooks.agent.start import restore  # it loads the reader of transcripts

        restore(conversation)
    breakage.report_all(conversation)
    for store in conversation.stores_visited() + conversation.personal:
        store.retract()


def _begin_task(conversation: Conversation) -> None:
    journal = conversation.journal
    conversation.agent = ""
    for store in conversation.stores_visited():
        changes.save_recorded_task(store)  # if the last task was interrupted before its Stop
    prompt = conversation.event.prompt
    if is_task(prompt) or not prompt.strip():  # an image alone is a task with no words
        journal.task = summarize_prompt(prompt)
    journal.task_started = time.time_ns()
    journal.is_looking = journal.has_background_command = False
    journal.delegations.clear()
    journal.unnamed_subagents.clear()


def _add_matches(store: StoreContext, prompt: str, keep_free: int) -> None:
    if not prompt.strip():
        store.message.silences.append('no memory: the prompt is empty; try --dry-run "some words"')
        return
    matches = store.add_answer(prompt, is_task=True, keep_free=keep_free)
    if not matches.hits:
        store.message.silences.append(f"no memory: {matches.closing or 'none matches the prompt'}")


def _add_task_maps(store: StoreContext, prompt: str) -> None:
    for task in task_maps_like(store.root, prompt):
        if store.listener.get(TOLD + task.prompt):
            continue
        heading = f'An earlier task like this one ("{one_line(task.prompt)}") changed:'
        if store.say(heading, lines_today(store.workspace, task)):
            store.listener.set(TOLD + task.prompt, True)


def _add_map(store: StoreContext, prompt: str, budget: int | None) -> None:
    """Add the map. If time runs out, the index keeps its work and a later prompt has it."""
    from aletheia.codemap.mapper import code_map, count_source_files  # once a conversation

    workspace = store.workspace
    if budget is None:
        count = count_source_files(workspace.tree)
        budget = next((size for below, size in _MAP_BUDGETS if count < below), MAP_BUDGET)
        why = f"{count} source files are too few to need one"
    else:
        why = "--map-budget is 0"
    if budget and not is_about_code(workspace.symbols, prompt):
        store.message.silences.append("no map: the prompt is not about the code")
        return
    if budget:
        text = code_map(workspace.symbols, workspace.git, prompt, budget).text
        heading = "Code map from Aletheia, with today's lines; most relevant first:"
        why = "" if store.say(heading, text.splitlines()) else "no file matches the prompt"
    if why:
        store.message.silences.append(f"no map: {why}")
    store.listener.set(TOLD + "map", True)
