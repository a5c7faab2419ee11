"""Subcommands and flags that the project's own programs do not have."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile

from aletheia.instructions.audit.programs import UNKNOWN_GROUP, Programs
from aletheia.instructions.audit.reports import COMMAND, StaleReference
from aletheia.instructions.audit.sentences import WORDS, Sentence, has_phrase, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.audit.written_commands import Command

_SUBCOMMAND = re.compile(r"[a-z]+(?:-[a-z]+)*")
_FLAG = re.compile(r"(--?(?:no-)?([a-z]{2,}(?:-[a-z]+)*))(?:=.*)?")
_BUILT_IN = ("help", "version", "completion", "install-completion", "show-completion")
_MOST_JOINED = 4  # flags of one letter, as in `-xvzf`
_DEEPEST = 2  # words after these are more often values
_LEAST_REAL = 2  # subcommands that must be shown in a place, before another there counts as one


def stale_arguments(commands: list[Command], today: WorkTreeIndex) -> Iterator[StaleReference]:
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


def _report(command: Command, word: str, reason: str, program: str) -> StaleReference:
    file = command.sentence.file
    return StaleReference(file, command.line, word, reason, COMMAND, f"{program} {word}")
