"""Cached answers about the declarations in one tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from aletheia.code import keywords, worker
from aletheia.code.bindings import Bindings
from aletheia.code.declaration import Declaration, as_rows
from aletheia.code.facts import Fact, from_table
from aletheia.code.languages import Language, language_of
from aletheia.code.pool import Job, ParseFailure, ParserCrash, ParserTooSlow, Task, run, run_many
from aletheia.code.statement import Statement, from_row, line_rows
from aletheia.code.words import Mentions
from aletheia.errors import BeyondLimits, Unreadable
from aletheia.repo.tree import MIB
from aletheia.repo.view import View

MAX_PARSED_BYTES = 2 * MIB
_TOO_LARGE = {"failed": "it is over the limit of 2 MiB for a parsed source file"}
_MOST_BULKY_KEPT = 256


class Symbols:
    """Methods that take a path raise Unreadable, with the cause, if it cannot be examined."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.mentions = Mentions(view)
        self._answers: dict[tuple[str, Task], Any] = {}
        self._bulky: list[tuple[str, Task]] = []
        self._by_name: dict[str, dict[str, list[list[Any]]]] = {}

    def outline(self, path: str) -> list[Declaration]:
        """Return the declarations in source order, outer before inner."""
        return [Declaration(*row) for row in self._parsed(path, worker.outline)]

    def names(self, path: str) -> list[str]:
        """Return the name of each declaration in the outline."""
        return [row[0] for row in self._parsed(path, worker.outline)]

    def declared(self, path: str, name: str) -> list[Declaration]:
        """Return the declarations with exactly this name: one, or its overloads, or none."""
        if path not in self._by_name:
            rows: dict[str, list[list[Any]]] = {}
            for row in self._parsed(path, worker.outline):
                rows.setdefault(row[0], []).append(row)
            self._by_name[path] = rows
        return [Declaration(*row) for row in self._by_name[path].get(name, ())]

    def fingerprint(self, path: str, name: str) -> str | None:
        """Return the hash of a declaration's code, or None in a language with no grammar."""
        if language_of(path) is None:
            return None
        fingerprints: dict[str, str] = self._parsed(path, worker.details)["fingerprints"]
        return fingerprints.get(name)

    def code(self, path: str) -> bytes:
        """Return the source with comments and docstrings blanked out, and every offset kept."""
        if language_of(path) is None:
            return self.view.source(path)
        comments = self._parsed(path, worker.details)["comments"]
        code = bytearray(self.view.source(path))
        for start, end in comments:
            code[start:end] = b"\n".join(b" " * len(line) for line in code[start:end].split(b"\n"))
        return bytes(code)

    def statements(self, path: str) -> list[Statement]:
        """Return the statements in source order. Without a grammar, each line is one."""
        return [from_row(row) for row in self._parsed(path, worker.statements)]

    def facts(self, path: str) -> list[Fact]:
        """Return what the code does, in source order; nothing in a language with no grammar."""
        if language_of(path) is None:
            return []
        return from_table(self._parsed(path, worker.facts))

    def bindings(self, path: str) -> Bindings:
        """Return what a file of code defines, refers to and imports."""
        table = self._parsed(path, worker.bindings)
        if not isinstance(table, Bindings):
            table = self._answers[path, worker.bindings] = Bindings(table)
        return table

    def files_mentioning(self, name: str, family: str | None = None, origin: str = "") -> list[str]:
        """Return the code files that might declare `name`, parsed and ready for `declared`."""
        paths = self.mentions.in_code(name, family, origin)
        self.prepare(paths)
        return paths

    def files_declaring(self, name: str, family: str, origin: str, *, certain: bool) -> list[str]:
        """Return the code files that declare exactly `name`, leaving out those beyond the limits.

        If `certain`, raises rather than pass over one that is merely out of reach here.
        """
        found = []
        for path in self.files_mentioning(name, family, origin):
            try:
                if self.declared(path, name):
                    found.append(path)
            except Unreadable as error:
                if certain and not isinstance(error, BeyondLimits):
                    raise
        return found

    def prepare(self, paths: Iterable[str]) -> None:
        """Outline those of `paths` that the cache lacks, on all cores."""
        missing: dict[str, tuple[str, str]] = {}
        for path in paths:
            if (path, worker.outline) in self._answers or not (language := language_of(path)):
                continue
            try:
                key = self.outline_key(path)
            except Unreadable:
                continue
            if (fact := self.view.cache.get(key)) is None:
                missing[key] = (path, language.name)
            else:
                self._answers[path, worker.outline] = fact
        if len(missing) > 1:
            self._outline_all(missing)

    def outline_key(self, path: str) -> str:
        """Return the cache's key for what `worker.outline` returns for this file."""
        return self.view.key(path, _question(worker.outline, language_of(path)))

    def _outline_all(self, missing: dict[str, tuple[str, str]]) -> None:
        def jobs() -> Iterator[Job]:
            for key, (path, language) in missing.items():
                try:
                    if len(source := self.view.source(path)) <= MAX_PARSED_BYTES:
                        yield key, language, source
                except Unreadable:
                    continue

        for key, result in run_many(worker.outline, jobs(), len(missing), self.view.deadline):
            if not isinstance(result, ParseFailure):
                self.view.cache.put(key, result)
            elif isinstance(result, ParserCrash):
                self.view.cache.put(key, {"failed": str(result)})

    def _parsed(self, path: str, task: Task) -> Any:
        """Return what `task` makes of the file, from the cache if that has it."""
        if (path, task) not in self._answers:
            question = _question(task, language_of(path))
            answer = self.view.fact(path, question, lambda: self._parse(path, task))
            self._keep(path, task, answer)
        fact = self._answers[path, task]
        if isinstance(fact, dict) and "failed" in fact:
            raise BeyondLimits(f"{path} was not parsed: {fact['failed']}")
        return fact

    def _keep(self, path: str, task: Task, answer: Any) -> None:
        """Hold every outline, but only the latest of the bulkier answers; the cache has all."""
        self._answers[path, task] = answer
        if task is not worker.outline:
            self._bulky.append((path, task))
            if len(self._bulky) > _MOST_BULKY_KEPT:
                del self._answers[self._bulky.pop(0)]

    def _parse(self, path: str, task: Task) -> Any:
        source, language = self.view.source(path), language_of(path)
        if len(source) > MAX_PARSED_BYTES:
            return _TOO_LARGE
        if language is None:
            if task is worker.statements:
                return line_rows(source)
            if task is not worker.outline:
                return {"failed": "there is no grammar for its language"}
            return as_rows(keywords.outline(source))
        try:
            return run(task, language.name, source, self.view.deadline)
        except ParserCrash as failure:
            return {"failed": str(failure)}
        except ParserTooSlow as failure:
            raise BeyondLimits(f"{path} was not parsed: {failure}") from None
        except ParseFailure as failure:
            raise Unreadable(f"{path} was not parsed: {failure}") from None


def _question(task: Task, language: Language | None) -> str:
    return f"{task.__name__}:{language.name if language else ''}"
