"""Cached answers about the declarations in one tree."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Self, TypeVar, cast

from aletheia.code import keywords, worker
from aletheia.code.bindings import Bindings
from aletheia.code.chunks import Chunk, Span
from aletheia.code.declaration import Declaration
from aletheia.code.facts import Fact
from aletheia.code.languages import language_of
from aletheia.code.pool import Job, ParseFailure, ParserCrash, ParserTooSlow, Task, run, run_many
from aletheia.code.statement import Statement, line_rows
from aletheia.code.words import Mentions
from aletheia.errors import BeyondLimits, Unreadable
from aletheia.repo.tree import MIB
from aletheia.repo.view import View

T = TypeVar("T")

MAX_PARSED_BYTES = 2 * MIB
_MOST_BYTES_KEPT = 16 * MIB  # of source, counted once for each thing that was built from it
_MOST_SINGLE_FINGERPRINTS = 4  # of one file; then all its others are computed together


class Symbols:
    """Methods that take a path raise Unreadable, with the cause, if it cannot be examined."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.mentions = Mentions(view)
        self._outlines: dict[str, list[Declaration]] = {}
        self._by_name: dict[str, dict[str, list[Declaration]]] = {}
        self._fingerprinted: dict[str, set[str]] = {}
        self._built: dict[tuple[Callable[..., Any], str], tuple[Any, int]] = {}  # oldest first
        self._bytes_kept = 0

    def built(self, build: Callable[[Self, str], T], path: str) -> T:
        """Return `build(self, path)`, which is kept for as long as there is room."""
        if (build, path) not in self._built:
            self._built[build, path] = build(self, path), len(self.view.source(path))
            self._bytes_kept += self._built[build, path][1]
        self._built[build, path] = latest = self._built.pop((build, path))
        while self._bytes_kept > _MOST_BYTES_KEPT:
            self._bytes_kept -= self._built.pop(next(iter(self._built)))[1]
        return cast(T, latest[0])

    def outline(self, path: str) -> list[Declaration]:
        """Return the declarations in source order, outer before inner."""
        if path not in self._outlines:
            [self._outlines[path]] = self._rows(path, "outline", Declaration.from_row)
        return list(self._outlines[path])

    def names(self, path: str) -> list[str]:
        """Return the name of each declaration in the outline."""
        return [declaration.name for declaration in self.outline(path)]

    def declared(self, path: str, name: str) -> list[Declaration]:
        """Return the declarations with exactly this name: one, or its overloads, or none."""
        if path not in self._by_name:
            by_name: dict[str, list[Declaration]] = {}
            for declaration in self.outline(path):
                by_name.setdefault(declaration.name, []).append(declaration)
            self._by_name[path] = by_name
        return list(self._by_name[path].get(name, ()))

    def fingerprint(self, path: str, name: str) -> str | None:
        """Return the hash of a declaration's code, or None in a language with no grammar."""
        if language_of(path) is None:
            return None
        asked = self._fingerprinted.setdefault(path, set())
        asked.add(name)
        if len(asked) > _MOST_SINGLE_FINGERPRINTS:
            return self.built(Symbols._fingerprints, path).get(name)
        return self._fingerprints(path, name).get(name)

    def code(self, path: str) -> bytes:
        """Return the source with comments and docstrings blanked out, and every offset kept."""
        return self.built(Symbols._code, path) if language_of(path) else self.view.source(path)

    def statements(self, path: str) -> list[Statement]:
        """Return the statements in source order. Without a grammar, each line is one."""
        return self.built(Symbols._statements, path)

    def statements_around(self, path: str, spans: Sequence[Span]) -> list[list[Statement]]:
        """Return lists of consecutive statements, which hold at least those at these bytes."""
        if language_of(path) is None or (Symbols._statements, path) in self._built:
            return [self.statements(path)]
        return self._rows(path, "statements", Statement.from_row, spans)

    def facts(self, path: str) -> list[Fact]:
        """Return what the code does, in source order; nothing in a language with no grammar."""
        return self._rows(path, "facts", Fact.from_row)[0] if language_of(path) else []

    def facts_outside_chunks(self, path: str) -> tuple[list[Fact], list[Chunk]]:
        """Return some of the facts, and the chunks of functions that have the rest."""
        items = self._cached(path, "facts", worker.first_pass, "facts")
        facts = [Fact.from_row(item) for item in items if not isinstance(item, dict)]
        return facts, [Chunk(*item["chunk"]) for item in items if isinstance(item, dict)]

    def facts_in(self, path: str, chunks: list[Chunk]) -> list[Fact]:
        stored = self._stored(path, "facts", chunks)
        facts = []
        for chunk in chunks:
            place, rows = stored[chunk.start_byte]
            facts += chunk.moved(rows, Chunk(*place), Fact.from_row)
        return facts

    def bindings(self, path: str) -> Bindings:
        """Return what a file of code defines, refers to and imports."""
        return self.built(Symbols._bindings, path)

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
            if path in self._outlines or not (language := language_of(path)):
                continue
            with contextlib.suppress(Unreadable):
                key = self.outline_key(path)
                if self.view.cache.get(key) is None:
                    missing[key] = (path, language.name)
                else:
                    self.outline(path)  # while the cache still has it decoded
        if len(missing) < 2:
            return

        def jobs() -> Iterator[Job]:
            for key, (path, language) in missing.items():
                with contextlib.suppress(Unreadable):
                    yield key, language, self._source(path)

        for key, result in run_many(worker.outline, jobs(), len(missing), self.view.deadline):
            if not isinstance(result, ParseFailure):
                self.view.cache.put(key, result)
            elif isinstance(result, ParserCrash):
                self.view.cache.put(key, {"failed": str(result)})

    def outline_key(self, path: str) -> str:
        """Return the cache's key for what `worker.outline` returns for this file."""
        return self.view.key(path, _question(path, "outline"))

    def _fingerprints(self, path: str, name: str = "") -> dict[str, str]:
        return dict(self._cached(path, f"fingerprints {name}", worker.fingerprints, name))

    def _bindings(self, path: str) -> Bindings:
        table = self._cached(path, "binding chunks", worker.binding_chunks)
        return Bindings(table, self._source(path), partial(self._stored, path, "bindings"))

    def _code(self, path: str) -> bytes:
        code = bytearray(self.view.source(path))
        for start, end in self._cached(path, "comments", worker.comments):
            code[start:end] = b"\n".join(b" " * len(line) for line in code[start:end].split(b"\n"))
        return bytes(code)

    def _statements(self, path: str) -> list[Statement]:
        if language_of(path):
            return self._rows(path, "statements", Statement.from_row)[0]
        return [Statement.from_row(row) for row in line_rows(self._source(path))]

    def _rows(
        self,
        path: str,
        question: str,
        from_row: Callable[..., T],
        spans: Sequence[Span] | None = None,
    ) -> list[list[T]]:
        """Return the rows of a first pass together with those of its chunks; see `chunks`.

        They are one list, unless `spans` leaves chunks out: a new list starts after each of those.
        """
        items = self._cached(path, question, worker.first_pass, question)
        chunks = [Chunk(*item["chunk"]) for item in items if isinstance(item, dict)]
        wanted = [chunk for chunk in chunks if spans is None or chunk.overlaps(spans)]
        stored = self._stored(path, question, wanted)
        joined: list[list[T]] = [[]]
        for item in items:
            if not isinstance(item, dict):
                joined[-1].append(from_row(item))
            elif (chunk := Chunk(*item["chunk"])).start_byte in stored:
                place, rows = stored[chunk.start_byte]
                joined[-1] += chunk.moved(rows, Chunk(*place), from_row)
            else:
                joined.append([])
        return joined

    def _stored(self, path: str, question: str, chunks: list[Chunk]) -> dict[int, Any]:
        """Return, by each chunk's first byte, where it stood when it was read, and its rows."""
        prefix, cache = _question(path, question), self.view.cache
        stored = {chunk.start_byte: cache.get(f"{chunk.key}:{prefix}") for chunk in chunks}
        missing = [chunk for chunk in chunks if stored[chunk.start_byte] is None]
        if missing:
            spans = [(chunk.start_byte, chunk.end_byte) for chunk in missing]
            answers = _checked(path, self._ask(path, worker.second_pass, question, spans))
            for chunk, rows in zip(missing, answers, strict=True):
                stored[chunk.start_byte] = chunk, rows
                cache.put(f"{chunk.key}:{prefix}", (chunk, rows))
        return stored

    def _cached(self, path: str, question: str, task: Task, *more: Any) -> Any:
        """Return what `task` makes of the file, from the cache if that has it."""
        ask = partial(self._ask, path, task, *more)
        return _checked(path, self.view.fact(path, _question(path, question), ask))

    def _ask(self, path: str, task: Task, *more: Any) -> Any:
        """Return a worker's answer, or the failure for which the file's content is to blame."""
        source, language = self._source(path), language_of(path)
        if language is None:
            return keywords.outline(source)
        try:
            return run(task, language.name, source, self.view.deadline, *more)
        except ParserCrash as failure:
            return {"failed": str(failure)}
        except ParseFailure as failure:
            self.view.tree.is_repeatable = False
            fault = BeyondLimits if isinstance(failure, ParserTooSlow) else Unreadable
            raise fault(f"{path} was not parsed: {failure}") from None

    def _source(self, path: str) -> bytes:
        source = self.view.source(path)
        if len(source) > MAX_PARSED_BYTES:
            raise BeyondLimits(f"{path} was not parsed: its source is over the limit of 2 MiB")
        return source


def _checked(path: str, answer: Any) -> Any:
    if isinstance(answer, dict) and "failed" in answer:
        raise BeyondLimits(f"{path} was not parsed: {answer['failed']}")
    return answer


def _question(path: str, question: str) -> str:
    language = language_of(path)
    return f"{question}:{language.name if language else ''}"
