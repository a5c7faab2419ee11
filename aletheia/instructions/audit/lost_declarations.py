"""References to declarations that are gone, found in the old versions of files."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from aletheia.anchors import patterns
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.code.declaration import leaf_of, owner_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.history.tracing.successors import Succession, Successors
from aletheia.instructions.audit.fixing import safe_fix
from aletheia.instructions.audit.losses import LossHistory, describe_fate, report_of
from aletheia.instructions.audit.references import Reference
from aletheia.instructions.audit.reports import NAME, StaleReference
from aletheia.instructions.audit.worktree_index import is_comment, is_sample, line_around
from aletheia.instructions.audit.written_names import WrittenName
from aletheia.instructions.finding import is_foreign
from aletheia.repo.git.diff import FILE_MODE, FileChange, TreeEntry
from aletheia.repo.git.trees import EarlierTree
from aletheia.repo.roles import has_generated_notice

_ALL_READ = 1500  # of the most recent versions; older ones are thinned out ever more
_MOST_PARSED = 12
_DECLARING = (
    r"(?:\b(?:def|class|func|fn|fun|function|type|struct|interface|enum|trait|const|let|var|val"
    r"|public|private|protected|static|define)\b[^=\n]*[^.\w\n]|^\s*\"?){}\b"
)


class _OldVersion(NamedTuple):
    """An old version of a file whose text has a name."""

    change: FileChange  # that replaced it
    seems_declared: bool
    is_code: bool  # and not just a comment
    is_quoted: bool

    @property
    def path(self) -> str:
        return self.change.path


class LostDeclarations:
    """Finds the references to names that history declared and the work tree does not use."""

    def __init__(self, history: LossHistory, names: set[WrittenName], words: set[str]) -> None:
        """Look through old versions for `names`, and for other `words` that code may have had."""
        self._history = history
        self._successors = Successors(history, history.renames)
        self._successions: dict[Symbol, Succession] = {}
        self._versions = self._versions_with({name.leaf for name in names} | words)

    @property
    def once_used(self) -> set[str]:
        """The words that the project's own code had, outside comments, tests and examples."""
        return {
            word
            for word, versions in self._versions.items()
            if any(each.is_code and not is_sample(each.path) for each in versions)
        }

    def was_quoted(self, word: str) -> bool:
        """Return whether that code had one of the words in a string with no spaces."""
        return any(each.is_quoted and not is_sample(each.path) for each in self._versions[word])

    def among(self, names: dict[Reference, WrittenName]) -> dict[Reference, StaleReference]:
        """Return the report on each reference whose name history declared."""
        distinct = dict.fromkeys(names.values())
        symbols = {
            name: self._last_declaration(name, self._versions[name.leaf]) for name in distinct
        }
        reports = {}
        for reference, name in names.items():
            symbol = symbols[name]
            if symbol is not None and self._is_meant(reference, name, symbol):
                reports[reference] = self._report(reference, name, symbol)
        return reports

    def _versions_with(self, words: set[str]) -> dict[str, list[_OldVersion]]:
        """Return the old versions that have each word, newest first."""
        versions: dict[str, list[_OldVersion]] = {word: [] for word in sorted(words)}
        if not words:
            return versions
        longest_first = sorted(versions, key=len, reverse=True)
        any_word = patterns.compiled(rf"\b(?:{'|'.join(map(patterns.escape, longest_first))})\b")
        changes = self._history.changes
        paths = {change.path for change in changes}
        homes = {path for path in paths if is_code(path) and not is_foreign(path)}
        for change in _thinned_out(changes, homes):
            text = self._history.old_content(change)
            lines: dict[str, list[bytes]] = {}
            for match in any_word.finditer(text):
                lines.setdefault(match.group().decode(), []).append(
                    line_around(text, match.start())
                )
            if lines and not has_generated_notice(text):
                for word, its_lines in lines.items():
                    is_declared = any(_seems_to_declare(line, word) for line in its_lines)
                    code = [line for line in its_lines if not is_comment(line)]
                    is_quoted = any(_quotes(line, word) for line in code)
                    versions[word].append(_OldVersion(change, is_declared, bool(code), is_quoted))
        return versions

    def _last_declaration(self, name: WrittenName, versions: list[_OldVersion]) -> Symbol | None:
        """Return the most recent declaration that the name can have meant."""
        tried: set[tuple[str, bool]] = set()
        for version in sorted(versions, key=lambda version: not version.seems_declared):
            attempt = (version.path, version.seems_declared)
            if attempt in tried or not name.may_be_in(version.path):
                continue
            if len(tried) == _MOST_PARSED:
                break
            tried.add(attempt)
            if symbol := self._declaration_in(version, name):
                return symbol
        return None

    def _declaration_in(self, version: _OldVersion, name: WrittenName) -> Symbol | None:
        view, path = self._history.workspace.view, version.path
        old_file = {path: TreeEntry(FILE_MODE, version.change.old)}
        symbols = Symbols(view.of(EarlierTree(self._history.objects, view.tree, old_file)))
        try:
            source = symbols.view.source(path)
            outline = symbols.outline(path)
        except AletheiaError:
            return None
        for declaration in outline:
            if name.fits(path, declaration, source[declaration.start_byte : declaration.end_byte]):
                return Symbol(path, declaration.name)
        return None

    def _is_meant(self, reference: Reference, name: WrittenName, symbol: Symbol) -> bool:
        """Return False for a weak match that was written only after the loss."""
        is_weak = name.is_plain or is_sample(symbol.path)
        if not is_weak:
            return True
        last = next(each for each in self._versions[name.leaf] if each.path == symbol.path)
        commit = self._history.commit_of(last.change)
        return self._history.was_written_before(reference, commit) is not False

    def _report(self, reference: Reference, name: WrittenName, symbol: Symbol) -> StaleReference:
        target = f"{symbol.path}::{symbol.name}"
        succession = self._succession(symbol)
        if succession.old is None:
            return report_of(reference, NAME, target, "is no longer declared")
        successor = fix = None
        if len(succession.candidates) == 1:
            [candidate] = succession.candidates
            successor = f"{candidate.path}::{candidate.name}"
            fix = _respelled(reference, name, symbol, Symbol(candidate.path, candidate.name))
            fix = safe_fix(reference, fix, self._history, succession.commit)
        return report_of(reference, NAME, target, describe_fate(succession.commit, successor), fix)

    def _succession(self, symbol: Symbol) -> Succession:
        if symbol not in self._successions:
            self._successions[symbol] = self._successors.follow(symbol)
        return self._successions[symbol]


def _respelled(reference: Reference, name: WrittenName, old: Symbol, new: Symbol) -> str | None:
    """Return the reference with the new name, if nothing else in it has become wrong."""
    has_moved = (old.path, owner_of(old.name)) != (new.path, owner_of(new.name))
    if name.is_plain or (has_moved and (name.file or name.qualifiers)):
        return None
    if leaf_of(new.name) == name.leaf or not reference.text.endswith(name.leaf):
        return None
    return reference.text.removesuffix(name.leaf) + leaf_of(new.name)


def _seems_to_declare(line: bytes, leaf: str) -> bool:
    return bool(re.search(_DECLARING.format(re.escape(leaf)), line.decode(errors="replace")))


def _quotes(line: bytes, word: str) -> bool:
    string = rb"""["'][\w/.:~-]*%s[\w/.:{}-]*["', ]""" % re.escape(word.encode())
    return bool(re.search(string, line))


def _thinned_out(changes: list[FileChange], paths: set[str]) -> Iterator[FileChange]:
    """Yield the changes to `paths` whose old versions are worth reading.

    Those are every recent version, every file's last, and one of each file in each older stretch.
    """
    blobs_read: set[str] = set()
    stretches_read: set[tuple[str, int]] = set()
    with_old_version = (change for change in changes if change.old and change.path in paths)
    for rank, change in enumerate(with_old_version):
        if change.old in blobs_read:
            continue
        stretch = (change.path, int(2 * math.log2(rank + 1)))
        is_last_version = not change.new
        if rank < _ALL_READ or is_last_version or stretch not in stretches_read:
            blobs_read.add(change.old)
            stretches_read.add(stretch)
            yield change
