"""The project's own command-line programs, and the words that their code knows."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from aletheia.code.words import words_in
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_sample, spellings
from aletheia.instructions.manifests.offers import CARGO, GO, PACKAGE, PROGRAM
from aletheia.instructions.manifests.shell import Call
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


class Programs:
    """Reads the files that parse a command line, on first use."""

    def __init__(self, today: WorkTreeIndex) -> None:
        self._today = today

    def words_of(self, call: Call) -> list[str]:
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
        for offer in today.catalogue.offers:
            is_compiled = offer.kind == PACKAGE and offer.tool in (GO, CARGO)
            if (offer.kind == PROGRAM or is_compiled) and not is_sample(offer.file):
                names.add(base_name(offer.name))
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
