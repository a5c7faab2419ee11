"""Subcommands and flags that the project's own command-line programs do not have."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from aletheia.code.words import words_in
from aletheia.instructions.audit.commands import DocumentedCommand
from aletheia.instructions.audit.reports import COMMAND, StaleReference
from aletheia.instructions.audit.sentences import WORDS, Sentence, has_phrase, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_sample, spellings
from aletheia.instructions.manifests.entries import CARGO, GO, PACKAGE, PROGRAM
from aletheia.instructions.manifests.shell import ShellCall
from aletheia.repo.paths import base_name, folder_of

UNKNOWN_GROUP = ""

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


class Programs:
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

    def groups_with(self, subcommand: str) -> set[str]:
        """Return the objects on which a subcommand is registered; none if it is not seen to be."""
        return self._subcommands.get(subcommand, set())

    def may_know(self, word: str) -> bool:
        """Return whether a string or a file has this name, or a parser may derive it from one."""
        if any(each.encode() in self._parsing_words for each in spellings(word)):
            return True
        if any(base_name(path).partition(".")[0] == word for path in self._today.files):
            return True
        escaped = re.escape(word.encode())
        string = re.compile(rb"""(?:["'`]-?|--)%s(?![\w-])""" % escaped)
        paths = [path for path in self._today.mentioning(word) if not is_sample(path)]
        return any(string.search(self._today.source(path)) for path in paths)

    @cached_property
    def _names(self) -> set[str]:
        today = self._today
        names = set()
        for entry in today.catalogue.entries:
            is_compiled = entry.kind == PACKAGE and entry.tool in (GO, CARGO)
            if (entry.kind == PROGRAM or is_compiled) and not is_sample(entry.file):
                names.add(base_name(entry.name))
        mains = [path for path in today.files if path.endswith("/main.go") and not is_sample(path)]
        return names | {base_name(folder_of(path)) for path in mains}

    @cached_property
    def _parsing_files(self) -> set[str]:
        return {path for word in _PARSERS.split() for path in self._today.own_code_with(word)}

    @cached_property
    def _parsing_words(self) -> set[bytes]:
        return words_in(b"\n".join(map(self._today.source, self._parsing_files)))

    @cached_property
    def _subcommands(self) -> dict[str, set[str]]:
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
                groups[name].add(UNKNOWN_GROUP)
        return groups


def stale_arguments(
    commands: list[DocumentedCommand], today: WorkTreeIndex
) -> Iterator[StaleReference]:
    """Yield a report for each call of an own program that has a word which it would refuse."""
    programs = Programs(today)
    meant = [command for command in commands if _is_meant(command.sentence)]
    calls = [(command, words) for command in meant if (words := programs.words_of(command.call))]
    shown_after: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for _, words in calls:
        for parents, word in _subcommands_in(words):
            shown_after[parents].add(word)
    for command, words in calls:
        for parents, word in _subcommands_in(words):
            if _is_no_subcommand(word, shown_after[parents] - {word}, programs):
                yield _report(command, word, f"is no subcommand of {' '.join(parents)}", words[0])
                break
        else:
            for flag in _unknown_flags(words, programs):
                yield _report(command, flag, f"is no option of {words[0]}", words[0])


def _is_meant(sentence: Sentence) -> bool:
    return sentence.is_set_in_this_project and not has_phrase(sentence.prose, "qualifies")


def _subcommands_in(words: list[str]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each word that may be a subcommand, after the words before it."""
    for depth, word in enumerate(takewhile(_SUBCOMMAND.fullmatch, words[1 : _DEEPEST + 1]), 1):
        yield tuple(words[:depth]), word
        if word in WORDS["run others"]:
            return


def _is_no_subcommand(word: str, siblings: set[str], programs: Programs) -> bool:
    """Return whether the word stands where real subcommands do, and is not one of them."""
    real = list(filter(None, map(programs.groups_with, siblings)))
    if word in _BUILT_IN or is_placeholder(word) or len(real) < max(_LEAST_REAL, len(siblings) / 2):
        return False
    its_groups = programs.groups_with(word)
    if not its_groups:
        return not programs.may_know(word)
    if UNKNOWN_GROUP in its_groups:
        return False
    # It exists, but may belong to another group than most of those around it.
    members = Counter(group for groups in real for group in groups - {UNKNOWN_GROUP})
    beside_it = max(members[group] for group in its_groups)
    return max(members.values(), default=0) >= max(_LEAST_REAL + 1, 2 * beside_it)


def _unknown_flags(words: list[str], programs: Programs) -> Iterator[str]:
    for word in words[1:]:
        if word == "--" or word in WORDS["run others"]:
            return
        flag = _FLAG.fullmatch(word)
        if not flag or flag[2] in _BUILT_IN or is_placeholder(flag[2]):
            continue
        may_be_several_letters = not word.startswith("--") and len(flag[2]) <= _MOST_JOINED
        if not may_be_several_letters and not any(map(programs.may_know, (flag[2], flag[1][2:]))):
            yield flag[1]


def _report(command: DocumentedCommand, word: str, reason: str, program: str) -> StaleReference:
    file = command.sentence.file
    return StaleReference(file, command.line, word, reason, COMMAND, f"{program} {word}")
