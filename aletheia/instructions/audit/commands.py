"""The commands that a document shows, and those whose task, file or test is not there."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from aletheia.documents.document import CODE
from aletheia.instructions.audit.losses import LossHistory
from aletheia.instructions.audit.paths import report_missing
from aletheia.instructions.audit.references import FENCE, Reference
from aletheia.instructions.audit.reports import COMMAND, TEST, StaleReference
from aletheia.instructions.audit.sentences import WORDS, Sentence, has_phrase, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.audit.written_paths import (
    bases_of,
    ending_of,
    has_usual_ending,
    places_from,
)
from aletheia.instructions.manifests.catalogue import plain_name, serves
from aletheia.instructions.manifests.entries import (
    ANY_TASK,
    EXTRA,
    JUST,
    MAKE,
    NPM,
    POE,
    PYTHON,
    ManifestEntry,
)
from aletheia.instructions.manifests.shell import ShellCall, calls_in
from aletheia.instructions.manifests.tasks import TaskCall, tasks_of
from aletheia.repo.paths import base_name, folder_of

_LEAVE_THE_PROJECT = frozenset(("clone", "create", "init", "new", "mkdir", "ssh"))
_NOUNS = {NPM: "script", MAKE: "target", JUST: "recipe", POE: "task", PYTHON: "entry point"}
_INPUT_OPTIONS = ("-f", "--file", "-r", "--requirement", "-c", "--config", "--manifest-path")
_RUN_A_FILE = frozenset(
    ("python", "python3", "node", "bash", "sh", "source", "tsx", "ts-node", "ruby", "pytest")
)
_RUNNERS = frozenset(("uv", "poetry", "pdm", "pipenv", "bun", "deno", "go", "vitest"))
_MAKE_FILES = frozenset(("cp", "mv", "touch", "mkdir", "tee", "curl", "wget", "rm"))
_EXTRAS = re.compile(r"\binstall\b.* \.\[([\w,-]+)\]|^uv .*--extra[ =]([\w-]+)")
_BUILT = re.compile(r"(?:\./)?(?:bin|target/(?:debug|release))/([a-z]+(?:-[a-z]+)+)")
_LITERAL_PATH = r"[\w.][\w./-]*"
_STAND_INS = ("script", "file", "app")  # as in `python script.py`
_MOST_WORDS_UNMARKED = 4


class DocumentedCommand(NamedTuple):
    """A call in a document."""

    sentence: Sentence
    line: int
    call: ShellCall
    folders: tuple[str, ...]  # to which earlier lines of its block may have gone


def commands_in(sentences: list[Sentence], today: WorkTreeIndex) -> Iterator[DocumentedCommand]:
    for passage, group in groupby(sentences, key=lambda sentence: sentence.passage):
        if passage.kind == CODE:
            by_line = {sentence.line: sentence for sentence in group}
            lines = [(by_line[each.line], each) for each in passage.commands()]
        else:
            lines = [(sentence, span) for sentence in group for span in sentence.spans]
        folders: tuple[str, ...] = ()
        for sentence, excerpt in lines:
            if sentence.is_skipped or (" " not in excerpt.text and passage.kind != CODE):
                continue
            calls = calls_in(excerpt.text)
            gone_to = [_destinations(call, sentence, folders, today) for call in calls]
            if None in gone_to:
                break  # the rest happens somewhere else
            for call in calls:
                yield DocumentedCommand(sentence, excerpt.line, call, folders)
            folders += tuple(folder for places in gone_to for folder in places or ())


def _destinations(
    call: ShellCall, sentence: Sentence, folders: tuple[str, ...], today: WorkTreeIndex
) -> list[str] | None:
    """Return the project's folders that a `cd` may lead to, or None if the call leaves it."""
    if call.program != "cd" or len(call.words) < 2:
        return [] if _LEAVE_THE_PROJECT.isdisjoint(call.words[:2]) else None
    target = posixpath.join(call.folder, call.words[1])
    places = places_from([*folders, *bases_of(sentence)], [target])
    return [place for place in places if today.has(place)] or None


def stale_commands(
    commands: list[DocumentedCommand], today: WorkTreeIndex, history: LossHistory
) -> Iterator[StaleReference]:
    """Yield a report for each task, input file or test that a command needs in vain."""
    made = {
        (command.sentence.file, name) for command in commands for name in _made_by(command.call)
    }
    for command in commands:
        tasks = tasks_of(command.call)
        for task in tasks[:1] if _has_a_remark(command) else tasks:
            yield from _missing_task(command, task, today, history)
        if _is_meant_to_be_run(command.sentence):
            yield from _missing_go_test(command, today)
            yield from _missing_extras(command, today)
            yield from _missing_binary(command, today)
            for written in _inputs_of(command.call):
                if (command.sentence.file, base_name(written)) not in made:
                    yield from _missing_input(command, written, today)


def _is_meant_to_be_run(sentence: Sentence) -> bool:
    """Return whether a command is this project's. A comment on it only says what it does."""
    if sentence.is_code:
        return sentence.is_set_in_this_project and not has_phrase(sentence.prose, "qualifies")
    return sentence.is_firm or (
        sentence.is_set_in_this_project and sentence.text.lstrip("*").startswith("`")
    )


def _missing_task(
    command: DocumentedCommand, task: TaskCall, today: WorkTreeIndex, history: LossHistory
) -> Iterator[StaleReference]:
    catalogue, sentence = today.catalogue, command.sentence
    if task.folder:
        places = places_from([*command.folders, *bases_of(sentence)], [task.folder])
        places = list(dict.fromkeys(filter(today.has, places)))
        if not places:
            return
        task = task._replace(folder=places[0] if len(places) == 1 else "")
    if _may_be_prose(command, task) or catalogue.is_implied(task):
        return
    if serving := catalogue.serving(task):
        yield from _broken_script(command, task, serving, today)
        return
    if task.may_be_program and _is_a_program(task, today):
        return
    manifests = catalogue.manifests_for(task)

    def was_it(entry: ManifestEntry) -> bool:
        return serves(entry, task) and ANY_TASK not in entry.name

    if not catalogue.serving(task._replace(folder="", workspace="")) and (
        loss := history.last_entry(task.name, was_it)
    ):
        entry, fate = loss
        reason = f"({entry.file}::{entry.key or entry.name}) {fate}"
    elif (
        not manifests
        or is_placeholder(task.name)
        or not _is_meant_to_be_run(sentence)
        or (task.may_be_program and catalogue.may_have_program(task))
    ):
        return
    else:
        others = " or the others" if len(manifests) > 1 else ""
        reason = f"names no {_NOUNS[task.tool]} of {manifests[0]}{others}"
    yield _report_on(command, task, reason)


def _report_on(command: DocumentedCommand, task: TaskCall, reason: str) -> StaleReference:
    file, cause = command.sentence.file, f"{task.tool} {_NOUNS[task.tool]} {task.name}"
    return StaleReference(file, command.line, task.written, reason, COMMAND, cause)


def _broken_script(
    command: DocumentedCommand, task: TaskCall, serving: list[ManifestEntry], today: WorkTreeIndex
) -> Iterator[StaleReference]:
    """Yield a report if a script is still declared, but the file that it runs is not there."""
    if task.tool != NPM or not _is_meant_to_be_run(command.sentence):
        return
    lacking = [_file_lacked_by(entry, today) for entry in serving]
    if all(lacking):
        yield _report_on(command, task, f"runs {lacking[0]}, which does not exist")


def _file_lacked_by(script: ManifestEntry, today: WorkTreeIndex) -> str | None:
    # Only the first call counts: a later one may run what an earlier one has built.
    for call in calls_in(script.value)[:1]:
        for written in _inputs_of(call):
            path = posixpath.normpath(posixpath.join(folder_of(script.file), written))
            is_literal = re.fullmatch(_LITERAL_PATH, written) and not path.startswith("..")
            if is_literal and not today.has(path) and not today.is_made_by_a_build(path):
                return path
    return None


def _may_be_prose(command: DocumentedCommand, task: TaskCall) -> bool:
    """Return whether `make` or `just` may open a sentence, as in a block that names no language."""
    if task.tool not in (MAKE, JUST):
        return False
    is_unmarked = command.sentence.is_code and not command.sentence.passage.language
    plain_words = [word for word in command.call.words if word.strip(".,").isalpha()]
    return task.name in ("sure", "a", "the", "it") or (
        is_unmarked and len(plain_words) >= _MOST_WORDS_UNMARKED
    )


def _has_a_remark(command: DocumentedCommand) -> bool:
    """Return whether the words after a task may describe it, as in `make test   runs them`."""
    words = command.call.words[2:]
    is_in_columns = command.sentence.is_code and re.search(r"\w  +\w", command.sentence.text)
    return bool(is_in_columns) or any(word in WORDS["joining words"] for word in words)


def _is_a_program(task: TaskCall, today: WorkTreeIndex) -> bool:
    name = task.name
    if task.runner == "bun" and any(map(today.has_ending, (f"{name}.ts", f"{name}.js"))):
        return True
    is_installed = today.has(f"node_modules/.bin/{name}") or today.has(f".venv/bin/{name}")
    return is_installed or today.catalogue.depends_on(name)


def _inputs_of(call: ShellCall) -> Iterator[str]:
    """Yield the words of a call that name a file or package which it reads or runs."""
    if call.program in _MAKE_FILES:
        return
    if "/" in call.program and call.program.endswith((".sh", ".py", ".ps1")):
        yield call.program
    for previous, word in pairwise(call.words):
        option, _, value = word.partition("=")
        if option in _INPUT_OPTIONS and value:
            previous, word = option, value
        path = word.partition("::")[0]
        is_run = previous in _RUN_A_FILE or (previous == "run" and call.program in _RUNNERS)
        if previous in _INPUT_OPTIONS or is_run:
            if has_usual_ending(path) or base_name(path).startswith("Dockerfile"):
                yield path
        elif call.program == "go" and word.startswith("./") and previous != "-o":
            yield word.removesuffix("...")


def _made_by(call: ShellCall) -> Iterator[str]:
    """Yield the names of the files that a call may write."""
    yield from map(base_name, call.targets)
    for previous, word in pairwise(call.words):
        if call.program in _MAKE_FILES or previous in ("-o", "--output", "--out"):
            yield base_name(word)


def _missing_input(
    command: DocumentedCommand, written: str, today: WorkTreeIndex
) -> Iterator[StaleReference]:
    if not re.fullmatch(_LITERAL_PATH, written) or is_placeholder(written):
        return
    if written.startswith("..") or base_name(written).partition(".")[0] in _STAND_INS:
        return
    sentence = command.sentence
    bases = [*reversed(command.folders), *bases_of(sentence)]
    places = places_from(bases, [posixpath.join(command.call.folder, written)])
    if not places or any(map(today.has, places)):
        return
    knows_its_folder = bool(command.folders or command.call.folder)
    if not knows_its_folder and today.has_ending(ending_of(written)):
        return
    if not today.may_be_made(places[0], written):
        yield report_missing(Reference(sentence, command.line, written, FENCE), places[0], today)


def _missing_go_test(command: DocumentedCommand, today: WorkTreeIndex) -> Iterator[StaleReference]:
    match = re.match(r"go test .*-run[ =]\^?(Test\w+)\$?(?: |/|$)", " ".join(command.call.words))
    if not match or is_placeholder(match[1]):
        return
    tests = [file for file in today.files if file.endswith("_test.go")]
    if tests and not any(match[1].encode() in today.source(file) for file in tests):
        file, name = command.sentence.file, match[1]
        yield StaleReference(file, command.line, name, "fits no test", TEST, name)


def _missing_extras(command: DocumentedCommand, today: WorkTreeIndex) -> Iterator[StaleReference]:
    match = _EXTRAS.search(" ".join(command.call.words))
    if not match or not today.has_ending("pyproject.toml") or today.has_ending("setup.py"):
        return
    extras = [plain_name(entry.name) for entry in today.catalogue.entries if entry.kind == EXTRA]
    for name in (match[1] or match[2]).split(","):
        if ANY_TASK not in extras and plain_name(name) not in extras and not is_placeholder(name):
            file, reason = command.sentence.file, "is no extra of pyproject.toml"
            yield StaleReference(file, command.line, name, reason, COMMAND, f"extra {name}")


def _missing_binary(command: DocumentedCommand, today: WorkTreeIndex) -> Iterator[StaleReference]:
    """Yield a report if a build's output is run, and no build knows its name."""
    path = command.call.program
    match = _BUILT.fullmatch(path)
    if not match or is_placeholder(match[1]):
        return
    name = match[1]
    if not any(name in file for file in today.files) and not today.uses(name):
        reason = "is built by nothing here"
        yield StaleReference(command.sentence.file, command.line, path, reason, COMMAND, path)
