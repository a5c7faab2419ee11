"""The commands that a document shows, and the tasks, files, tests and flags that they lack."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from aletheia.code.words import words_in
from aletheia.documents.markdown import CODE
from aletheia.instructions import manifests
from aletheia.instructions.audit.losses import LossHistory
from aletheia.instructions.audit.paths import report_missing
from aletheia.instructions.audit.references import Reference, Reports, Sentence, StaleReference
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_sample, spellings
from aletheia.instructions.finding import places_from
from aletheia.instructions.manifests import ANY_TASK, JUST, MAKE, NPM, ManifestEntry
from aletheia.instructions.phrases import WORDS, has_usual_ending, is_placeholder
from aletheia.instructions.tasks import ShellCall, TaskCall, calls_in, tasks_of
from aletheia.repo.paths import base_name, folder_of

_LEAVE_THE_PROJECT = frozenset(("clone", "create", "init", "new", "mkdir", "ssh"))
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
_UNKNOWN_GROUP = ""
_LAUNCHERS = re.compile(r"(?:(?:uv|poetry|pdm|pipenv|go) run|pnpm exec|npx|uvx|bunx) ")
_PARSERS = "argparse click typer cobra urfave kong pflag clap commander yargs argv Args Subcommand"
_DECORATED = re.compile(
    r"""@(\w+)\.(?:command|group)\((?:\s*(?:name=)?["']([\w-]+)|(?s:.*?)\bdef (\w+))"""
)
_REGISTERED = re.compile(
    r"""(?:\.command\(|Command\(|add_parser\(|\bUse:|\b[Nn]ame ?[=:]|\bcase)\s*["'`]([a-z][\w-]*)"""
)
_VARIANT = re.compile(r"(?m)^ {4}([A-Z]\w+)(?: \{|\(|,)")
_SUBCOMMAND = re.compile(r"[a-z]+(?:-[a-z]+)*")
_FLAG = re.compile(r"(--?(?:no-)?([a-z]{2,}(?:-[a-z]+)*))(?:=.*)?")
_BUILT_IN = ("help", "version", "completion", "install-completion", "show-completion")
_MOST_JOINED = 4  # flags of one letter, as in `-xvzf`
_DEEPEST = 2  # words after these are more often values
_LEAST_REAL = 2  # subcommands that must be shown in a place, before another there counts as one


class DocumentedCommand(NamedTuple):
    """A call in a document."""

    sentence: Sentence
    line: int
    call: ShellCall
    folders: tuple[str, ...]  # to which earlier lines of its block may have gone

    def report(self, written: str, reason: str, cause: str) -> StaleReference:
        return StaleReference(self.sentence.file, self.line, written, reason, "command", cause)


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
    places = places_from([*folders, *sentence.bases], target)
    return [place for place in places if today.has(place)] or None


def stale_commands(
    commands: list[DocumentedCommand], today: WorkTreeIndex, history: LossHistory
) -> Reports:
    """Yield a report for each task, input file or test that a command needs in vain."""
    made = {(each.sentence.file, name) for each in commands for name in _made_by(each.call)}
    for command in commands:
        sentence, tasks = command.sentence, tasks_of(command.call)
        # The words after a task may describe it, as in `make test   runs them`.
        is_in_columns = sentence.is_code and re.search(r"\w  +\w", sentence.text)
        is_wordy = not WORDS["joining words"].isdisjoint(command.call.words[2:])
        for task in tasks[:1] if is_in_columns or is_wordy else tasks:
            yield from _missing_task(command, task, today, history)
        if _is_meant_to_be_run(sentence):
            yield from _missing_go_test(command, today)
            yield from _missing_extras(command, today)
            yield from _missing_binary(command, today)
            for written in _inputs_of(command.call):
                if (sentence.file, base_name(written)) not in made:
                    yield from _missing_input(command, written, today)


def _is_meant_to_be_run(sentence: Sentence) -> bool:
    """Return whether a command is this project's. A comment on it only says what it does."""
    if sentence.is_code:
        return sentence.is_unqualified
    opens_with_code = sentence.text.lstrip("*").startswith("`")
    return sentence.is_firm or (opens_with_code and sentence.is_set_in_this_project)


def _missing_task(
    command: DocumentedCommand, task: TaskCall, today: WorkTreeIndex, history: LossHistory
) -> Reports:
    catalogue, sentence = today.catalogue, command.sentence
    if task.folder:
        places = places_from([*command.folders, *sentence.bases], task.folder)
        places = list(dict.fromkeys(filter(today.has, places)))
        if not places:
            return
        task = task._replace(folder=places[0] if len(places) == 1 else "")
    if _may_be_prose(command, task) or task.is_implied(catalogue):
        return
    noun = manifests.TASK_NOUNS[task.tool]
    cause = f"{task.tool} {noun} {task.name}"
    if serving := task.served_by(catalogue):
        if task.tool == NPM and _is_meant_to_be_run(sentence):
            lacking = [_file_lacked_by(script, today) for script in serving]
            if all(lacking):
                reason = f"runs {lacking[0]}, which does not exist"
                yield command.report(task.written, reason, cause)
        return
    if task.may_be_program and _is_a_program(task, today):
        return
    loss = history.last_entry(task.name, lambda old: task.fits(old) and ANY_TASK not in old.name)
    if loss and not any(map(task.fits, catalogue.entries)):
        old, fate = loss
        yield command.report(task.written, f"({old.file}::{old.key or old.name}) {fate}", cause)
        return
    is_unsure = is_placeholder(task.name) or task.may_be_installed(catalogue)
    if not is_unsure and _is_meant_to_be_run(sentence) and (files := task.files(catalogue)):
        others = " or the others" if len(files) > 1 else ""
        yield command.report(task.written, f"names no {noun} of {files[0]}{others}", cause)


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
    is_wordy = is_unmarked and len(plain_words) >= _MOST_WORDS_UNMARKED
    return is_wordy or task.name in ("sure", "a", "the", "it")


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


def _missing_input(command: DocumentedCommand, written: str, today: WorkTreeIndex) -> Reports:
    if not re.fullmatch(_LITERAL_PATH, written) or is_placeholder(written):
        return
    if written.startswith("..") or base_name(written).partition(".")[0] in _STAND_INS:
        return
    bases = [*reversed(command.folders), *command.sentence.bases]
    places = places_from(bases, posixpath.join(command.call.folder, written))
    knows_its_folder = bool(command.folders or command.call.folder)
    may_be_short = not knows_its_folder and today.has_ending(posixpath.normpath(written))
    if places and not any(map(today.has, places)) and not may_be_short:
        reference = Reference(command.sentence, command.line, written, "fence")
        yield from report_missing(reference, places[0], today)


def _missing_go_test(command: DocumentedCommand, today: WorkTreeIndex) -> Reports:
    match = re.match(r"go test .*-run[ =]\^?(Test\w+)\$?(?: |/|$)", " ".join(command.call.words))
    if not match or is_placeholder(match[1]):
        return
    tests = [file for file in today.files if file.endswith("_test.go")]
    if tests and not any(match[1].encode() in today.source(file) for file in tests):
        yield replace(command.report(match[1], "fits no test", match[1]), kind="test")


def _missing_extras(command: DocumentedCommand, today: WorkTreeIndex) -> Reports:
    match = _EXTRAS.search(" ".join(command.call.words))
    if not match or not today.has_ending("pyproject.toml") or today.has_ending("setup.py"):
        return
    extras = [manifests.plain_name(each.name) for each in today.catalogue.of_kind(manifests.EXTRA)]
    for name in (match[1] or match[2]).split(","):
        if {ANY_TASK, manifests.plain_name(name)}.isdisjoint(extras) and not is_placeholder(name):
            yield command.report(name, "is no extra of pyproject.toml", f"extra {name}")


def _missing_binary(command: DocumentedCommand, today: WorkTreeIndex) -> Reports:
    """Yield a report if a build's output is run, and no build knows its name."""
    match = _BUILT.fullmatch(command.call.program)
    if not match or is_placeholder(match[1]) or any(match[1] in file for file in today.files):
        return
    if not today.uses(match[1]):
        yield command.report(match[0], "is built by nothing here", match[0])


class _Programs:
    """Reads the files that parse a command line, on first use."""

    def __init__(self, today: WorkTreeIndex) -> None:
        self._today = today

    def words_of(self, call: ShellCall) -> list[str]:
        """Return a call from the program's name on, or nothing if that is not the project's."""
        words = list(call.words)
        if launcher := _LAUNCHERS.match(" ".join(words)):
            words = words[len(launcher[0].split()) :]
        if not words or base_name(words[0]) not in self._names or not self._parsing_files:
            return []
        return [base_name(words[0]), *words[1:]]

    def may_know(self, word: str) -> bool:
        """Return whether a string or a file has this name, or a parser may derive it from one."""
        if any(each.encode() in self._parsing_words for each in spellings(word)):
            return True
        if any(base_name(path).partition(".")[0] == word for path in self._today.files):
            return True
        string = re.compile(rb"""(?:["'`]-?|--)%s(?![\w-])""" % re.escape(word.encode()))
        paths = [path for path in self._today.mentioning(word) if not is_sample(path)]
        return any(string.search(self._today.source(path)) for path in paths)

    @cached_property
    def _names(self) -> set[str]:
        mains = [path for path in self._today.files_ending("main.go") if not is_sample(path)]
        names = {base_name(folder_of(path)) for path in mains}
        for entry in self._today.catalogue.of_kind(manifests.PROGRAM, manifests.PACKAGE):
            is_compiled = entry.tool in (manifests.GO, manifests.CARGO)
            if (entry.kind == manifests.PROGRAM or is_compiled) and not is_sample(entry.file):
                names.add(base_name(entry.name))
        return names - {""}

    @cached_property
    def _parsing_files(self) -> set[str]:
        return {path for word in _PARSERS.split() for path in self._today.own_code_with(word)}

    @cached_property
    def _parsing_words(self) -> set[bytes]:
        return words_in(b"\n".join(map(self._today.source, self._parsing_files)))

    @cached_property
    def groups(self) -> dict[str, set[str]]:
        """The objects on which each subcommand is registered; none if it is not seen to be."""
        groups = defaultdict(set)
        for path in self._parsing_files:
            source = self._today.source(path).decode(errors="replace")
            for group, name, function in _DECORATED.findall(source):
                derived = re.sub(r"_(?:command|cmd|group)$", "", function).replace("_", "-")
                groups[name or derived].add(group)
            names = _REGISTERED.findall(_DECORATED.sub("", source))
            if path.endswith(".rs"):
                variants = _VARIANT.findall(source)
                names += [re.sub(r"\B(?=[A-Z])", "-", variant).lower() for variant in variants]
            for name in names:
                groups[name].add(_UNKNOWN_GROUP)
        return groups


def stale_arguments(commands: list[DocumentedCommand], today: WorkTreeIndex) -> Reports:
    """Yield a report for each call of an own program that has a word which it would refuse."""
    programs = _Programs(today)
    meant = [command for command in commands if command.sentence.is_unqualified]
    calls = [(command, words) for command in meant if (words := programs.words_of(command.call))]
    shown_after: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for _, words in calls:
        for parents, word in _subcommands_in(words):
            shown_after[parents].add(word)
    for command, words in calls:
        for parents, word in _subcommands_in(words):
            if _is_no_subcommand(word, shown_after[parents] - {word}, programs):
                reason = f"is no subcommand of {' '.join(parents)}"
                yield command.report(word, reason, f"{words[0]} {word}")
                break
        else:
            for flag in _unknown_flags(words, programs):
                yield command.report(flag, f"is no option of {words[0]}", f"{words[0]} {flag}")


def _subcommands_in(words: list[str]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each word that may be a subcommand, after the words before it."""
    for depth, word in enumerate(takewhile(_SUBCOMMAND.fullmatch, words[1 : _DEEPEST + 1]), 1):
        yield tuple(words[:depth]), word
        if word in WORDS["run others"]:
            return


def _is_no_subcommand(word: str, siblings: set[str], programs: _Programs) -> bool:
    """Return whether the word stands where real subcommands do, and is not one of them."""
    real = list(filter(None, map(programs.groups.get, siblings)))
    if word in _BUILT_IN or is_placeholder(word) or len(real) < max(_LEAST_REAL, len(siblings) / 2):
        return False
    its_groups = programs.groups.get(word)
    if not its_groups:
        return not programs.may_know(word)
    if _UNKNOWN_GROUP in its_groups:
        return False
    # It exists, but may belong to another group than most of those around it.
    members = Counter(group for groups in real for group in groups - {_UNKNOWN_GROUP})
    beside_it = max(members[group] for group in its_groups)
    return max(members.values(), default=0) >= max(_LEAST_REAL + 1, 2 * beside_it)


def _unknown_flags(words: list[str], programs: _Programs) -> Iterator[str]:
    for word in words[1:]:
        if word == "--" or word in WORDS["run others"]:
            return
        flag = _FLAG.fullmatch(word)
        if not flag or flag[2] in _BUILT_IN or is_placeholder(flag[2]):
            continue
        may_be_several_letters = not word.startswith("--") and len(flag[2]) <= _MOST_JOINED
        if not may_be_several_letters and not any(map(programs.may_know, (flag[2], flag[1][2:]))):
            yield flag[1]
