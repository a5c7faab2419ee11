"""Task maps: what earlier tasks changed, kept on this machine and found again by a like prompt."""

import json
from contextlib import suppress
from typing import NamedTuple

from aletheia.anchors.places import namesakes
from aletheia.code.declaration import file_line, owner_of
from aletheia.code.symbols import Symbols
from aletheia.errors import Unreadable
from aletheia.memory.prompts import content_terms, is_task
from aletheia.repo.atomic import read_disposable, write_atomically
from aletheia.repo.git.log import renamed_files
from aletheia.repo.state import TASK_MAPS, state_file
from aletheia.repo.tree import FILE
from aletheia.text import credentials
from aletheia.text.display import shorten
from aletheia.text.terms import listed_stems, terms
from aletheia.workspace import Workspace

_LONGEST_SUMMARY = 160
_PROMPT_START = 600  # the characters of a prompt that are redacted and compared
_MOST_TASKS = 50
_MOST_FILES = 12
_MOST_NAMES = 6
_MOST_RECALLED = 2
_ALIKE = 0.4  # the share of the shorter prompt that two must have in common
_SAME_TASK = 0.7  # the share of both prompts
_COMMON_TERMS = listed_stems("chores") | listed_stems("parts of any task")


class TaskMap(NamedTuple):
    """One earlier task, and the places that it changed."""

    prompt: str
    words: list[str]  # the prompt's terms
    files: dict[str, list[str]]  # by path, the declarations that were changed
    commit: str = ""  # HEAD at the time, from which git can follow a rename


def summarize_prompt(prompt: str) -> str | None:
    """Return the start of a prompt without its credentials, or None if it describes no task."""
    words = prompt[:2_000].split()
    if not words or words[0].rfind("/") == 0:  # a slash command, unlike a path
        return None
    # Redacted before it is shortened, since half a secret no longer looks like one.
    summary = shorten(credentials.redact_eagerly(" ".join(words)[:_PROMPT_START]), _LONGEST_SUMMARY)
    return summary if terms(summary) else None


def load_task_maps(root: str) -> list[TaskMap]:
    """Return the task maps, newest first. They are only hints, so a damaged file counts as none."""
    try:
        rows = json.loads(read_disposable(state_file(root, TASK_MAPS)) or "[]")
        return [
            TaskMap(str(row["prompt"]), list(row["words"]), dict(row["files"]), str(row["commit"]))
            for row in rows
        ]
    except (ValueError, TypeError, KeyError):
        return []


def task_maps_like(root: str, prompt: str) -> list[TaskMap]:
    """Return the few earlier tasks that are like this prompt, the most alike first."""
    tasks = load_task_maps(root)
    if not tasks or not is_task(prompt):
        return []
    prompt_terms = content_terms(prompt[:_PROMPT_START])
    scored = [(_likeness(prompt_terms, set(task.words)), task) for task in tasks]
    scored.sort(key=lambda pair: -pair[0])
    return [task for score, task in scored[:_MOST_RECALLED] if score >= _ALIKE]


def save_task_map(workspace: Workspace, prompt: str, changed: dict[str, list[str]]) -> None:
    """Add a task map, merged with any earlier one for the same task."""
    from aletheia.store.writer import Writer  # a prompt only reads

    files = {path: names for path, names in changed.items() if _is_file(workspace, path)}
    if not files:
        return
    prompt_terms = content_terms(prompt)
    with Writer(workspace.root).lock():
        other_tasks = []
        for task in load_task_maps(workspace.root):
            words = set(task.words)
            if len(prompt_terms & words) < _SAME_TASK * len(prompt_terms | words):
                other_tasks.append(task)
                continue
            for path, names in _files_today(workspace, task).items():
                files[path] = files.get(path, []) + names
        head = workspace.git.commit("HEAD") if workspace.git.in_repository else None
        paths = list(files)[:_MOST_FILES]
        kept = {path: list(dict.fromkeys(files[path]))[:_MOST_NAMES] for path in paths}
        new_task = TaskMap(prompt, sorted(prompt_terms), kept, head or "")
        rows = [task._asdict() for task in [new_task, *other_tasks][:_MOST_TASKS]]
        text = json.dumps(rows, ensure_ascii=False).encode("utf-8", "replace")
        write_atomically(state_file(workspace.root, TASK_MAPS), text, durable=False, private=True)


def lines_today(workspace: Workspace, task: TaskMap) -> list[str]:
    """Return a line for each of a task's files, with the places where its declarations now are."""
    lines = []
    for path, names in _files_today(workspace, task).items():
        declarations = []
        with suppress(Unreadable):
            for name in names:
                declarations += workspace.symbols.declared(path, name)[:1]
        lines.append(file_line(path, declarations))
    return lines


def file_contains_any(symbols: Symbols, path: str, texts: list[str]) -> bool:
    """Return whether any of these texts, which an agent meant to write, is in the file."""
    try:
        source = symbols.view.source(path)
    except Unreadable:
        return False
    return any(_as_source(text) in source for text in texts)


def names_containing(symbols: Symbols, path: str, texts: list[str]) -> list[str]:
    """Return the innermost declarations in which these texts, just written to the file, stand."""
    try:
        source, outline = symbols.view.source(path), symbols.outline(path)
    except Unreadable:
        return []
    names = []
    for text in map(_as_source, texts):
        if not text or source.count(text) != 1:
            continue
        start = source.find(text)
        end = start + len(text)
        overlapping = [at.name for at in outline if at.start_byte < end and start < at.end_byte]
        owners = set(map(owner_of, overlapping))
        names += [name for name in overlapping if name not in owners]
    return list(dict.fromkeys(names))


def _likeness(first: set[str], second: set[str]) -> float:
    """Return how much of the shorter prompt the two share, from 0 to 1."""
    shared = first & second
    if shared <= _COMMON_TERMS or (len(shared) == 1 and first != second):
        return 0
    return _weight(shared) / min(_weight(first), _weight(second))


def _weight(prompt_terms: set[str]) -> float:
    return len(prompt_terms) - 0.5 * len(prompt_terms & _COMMON_TERMS)


def _files_today(workspace: Workspace, task: TaskMap) -> dict[str, list[str]]:
    """Return a task's files, with renamed ones under their new paths and deleted ones left out."""
    if all(_is_file(workspace, path) for path in task.files):
        return task.files
    renamed = renamed_files(workspace.git, task.commit) if task.commit.isalnum() else {}
    files = {}
    for path, names in task.files.items():
        if not _is_file(workspace, path):
            path = renamed.get(path) or _new_home(workspace.symbols, path, names)
        if path and _is_file(workspace, path):
            files[path] = names
    return files


def _new_home(symbols: Symbols, path: str, names: list[str]) -> str:
    """Return the one file that declares what the task changed, for a move that git has not seen."""
    homes = {home for name in names for home in namesakes(symbols, path, name)}
    return homes.pop() if len(homes) == 1 else ""


def _is_file(workspace: Workspace, path: str) -> bool:
    return workspace.tree.kind(path) == FILE


def _as_source(text: str) -> bytes:
    return text.replace("\r\n", "\n").strip().encode("utf-8", "replace")
