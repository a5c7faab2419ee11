"""The project's files as the resolver sees them, with a record of all that it has asked.

Files that git ignores are not there, so that every clone resolves a name alike. Whatever was worked
out from these answers can be kept for as long as the same questions get the same answers.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable

from aletheia.code.bindings import Bindings
from aletheia.code.symbols import Symbols
from aletheia.errors import BeyondLimits, Missing, Unreadable
from aletheia.repo.paths import folder_of

CONTENT, EXISTS, NAMED, IN_FOLDER, MENTIONING = "content", "exists", "named", "folder", "mentions"

Question = tuple[str, ...]

_NEAR = 1_000  # bytes of a line


class Sources:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.answers: dict[Question, list[str]] = {}

    def bindings(self, path: str) -> Bindings | None:
        """Return None for a file that can never be parsed; raise if it is only out of reach."""
        self.ask(CONTENT, path)
        try:
            return self.symbols.bindings(path)
        except (Missing, BeyondLimits):
            return None

    def text(self, path: str) -> str:
        return self._source(path).decode(errors="replace")

    def has(self, path: str, name: str, before: str) -> bool:
        """Tell whether a file has a name after a pattern, which spares parsing most files."""
        source, word, at = self._source(path), name.encode(errors="replace"), -1
        while word and (at := source.find(word, at + 1)) >= 0:
            # With a stand-in for the name, one compiled pattern serves for all names.
            start, end = source.rfind(b"\n", max(0, at - _NEAR), at) + 1, at + len(word)
            line = source[max(start, at - _NEAR) : at] + b"NAME" + source[end : end + 1]
            if re.search(rf"{before}NAME\b", line.decode(errors="replace")):
                return True
        return False

    def _source(self, path: str) -> bytes:
        return self.symbols.view.source(path) if self.ask(CONTENT, path) else b""

    def exists(self, path: str) -> bool:
        return bool(self.ask(EXISTS, path))

    def named(self, file_name: str) -> list[str]:
        return self.ask(NAMED, file_name)

    def in_folder(self, folder: str) -> list[str]:
        return self.ask(IN_FOLDER, "" if folder == "." else folder)

    def mentioning(self, name: str, family: str) -> list[str]:
        return self.ask(MENTIONING, name, family)

    def ask(self, *question: str) -> list[str]:
        if question not in self.answers:
            self.symbols.view.deadline.check()
            self.answers[question] = self._answer(*question)
        return self.answers[question]

    def still_answers(self, earlier: Iterable[tuple[Question, list[str]]]) -> bool:
        try:
            return all(self.ask(*question) == answer for question, answer in earlier)
        except Unreadable:
            return False

    def _answer(self, kind: str, subject: str, family: str = "") -> list[str]:
        tree = self.symbols.view.tree
        if kind == CONTENT:
            try:
                return [tree.content_id(subject)]
            except (Missing, BeyondLimits):
                return []
        if kind == MENTIONING:
            paths = self.symbols.mentions.in_code(subject, family)
        elif kind == EXISTS:
            start = bisect_left(tree.files(), subject)
            paths = [path for path in tree.files()[start : start + 1] if path == subject]
        elif kind == NAMED:
            paths = tree.derived(
                f"with {subject}", lambda: [path for path in tree.files() if subject in path]
            )
            paths = [path for path in paths if f"/{path}".endswith(f"/{subject}")]
        else:
            start, end = (bisect_left(tree.files(), subject + last) for last in ("", "\U0010ffff"))
            paths = [path for path in tree.files()[start:end] if folder_of(path) == subject]
        # Git lists a deleted file until the deletion is staged.
        return [path for path in paths if tree.version(path) is not None]
