"""Declarations, strings and environment variables that are gone, found in old versions of files."""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from aletheia.anchors import patterns
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.code.declaration import leaf_of, owner_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.history.tracing.successors import Successors
from aletheia.instructions.audit.fixing import safe_fix
from aletheia.instructions.audit.losses import LossHistory, describe_fate
from aletheia.instructions.audit.names import WrittenName
from aletheia.instructions.audit.references import FENCE, SPAN, Reference
from aletheia.instructions.audit.reports import NAME, VARIABLE, Reports, StaleReference, report_of
from aletheia.instructions.audit.worktree_index import (
    WorkTreeIndex,
    is_comment,
    is_sample,
    line_around,
    spellings,
)
from aletheia.instructions.finding import is_foreign
from aletheia.instructions.phrases import WORDS, has_phrase, is_placeholder
from aletheia.repo.git.diff import FILE_MODE, FileChange, TreeEntry
from aletheia.repo.git.trees import EarlierTree
from aletheia.repo.roles import has_generated_notice

_ALL_READ = 1500  # of the most recent versions; older ones are thinned out ever more
_MOST_PARSED = 12
_DECLARING = (
    r"(?:\b(?:def|class|func|fn|fun|function|type|struct|interface|enum|trait|const|let|var|val"
    r"|public|private|protected|static|define)\b[^=\n]*[^.\w\n]|^\s*\"?){}\b"
)
# A bare `a-b` is left out: it may be a program that has moved to another repository.
_FLAG_OR_EVENT = re.compile(r"(?:--|(?=.*:))([a-z]{2,}(?:[-:][a-z]{2,})+)")
_ROUTE = re.compile(r"/(?:[\w:-]+/)*([a-z][a-z_-]{3,})")
_DATA_FILE = re.compile(r"(?:~|\$\w+)/.*/(\w[\w-]*\.[a-z]{2,7})")
_KEY = re.compile(r"([a-z]+(?:[_-][a-z]+|[A-Z][a-z]+)+)")
_SETTINGS = ("toml", "yaml", "yml", "json", "jsonc", "ini")
_METHOD = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE)[ `|]+$")
_VARIABLE = re.compile(r"[A-Z][A-Z\d]+(?:_[A-Z\d]+)+")
_ASSIGNED = re.compile(r"\s*(?:export +)?")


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
        self._succession = cache(Successors(history, history.renames).follow)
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
        symbols = {name: self._last_declaration(name) for name in dict.fromkeys(names.values())}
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
                line = line_around(text, match.start())
                lines.setdefault(match.group().decode(), []).append(line)
            if lines and not has_generated_notice(text):
                for word, its_lines in lines.items():
                    is_declared = any(_seems_to_declare(line, word) for line in its_lines)
                    code = [line for line in its_lines if not is_comment(line)]
                    is_quoted = any(_quotes(line, word) for line in code)
                    versions[word].append(_OldVersion(change, is_declared, bool(code), is_quoted))
        return versions

    def _last_declaration(self, name: WrittenName) -> Symbol | None:
        """Return the most recent declaration that the name can have meant."""
        tried: set[tuple[str, bool]] = set()
        for version in sorted(self._versions[name.leaf], key=lambda each: not each.seems_declared):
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


def unused_strings(references: list[Reference], today: WorkTreeIndex) -> dict[Reference, str]:
    """Return the string that each reference stands for, where no code or path has it today."""
    strings = {}
    for reference in references:
        string = _string_in(reference)
        if not string or is_placeholder(string) or not reference.is_firm:
            continue
        if not _is_there(string, today):
            strings[reference] = string
    return strings


def _string_in(reference: Reference) -> str | None:
    if reference.style in (SPAN, FENCE) and _METHOD.search(reference.before):
        match = _ROUTE.fullmatch(reference.text)
    elif _is_a_key(reference):
        match = _KEY.fullmatch(reference.text)
    elif reference.fills_its_span:
        match = _FLAG_OR_EVENT.fullmatch(reference.text) or _DATA_FILE.fullmatch(reference.text)
    else:
        match = _DATA_FILE.fullmatch(reference.text)
    return match[1] if match else None


def _is_a_key(reference: Reference) -> bool:
    """Return whether a block of settings gives it a plain value."""
    if reference.sentence.passage.language not in _SETTINGS or reference.before.strip(' "'):
        return False
    return bool(re.match(r'"? *[=:] *[^\s{]', reference.after))


def _is_there(string: str, today: WorkTreeIndex) -> bool:
    if today.uses(string) or any(string in path for path in today.files):
        return True
    if "." in string:
        return False
    return any(map(today.uses, spellings(string.removeprefix("no-").replace(":", "-"))))


def variables_among(references: list[Reference], today: WorkTreeIndex) -> list[Reference]:
    """Return the references that are meant as environment variables, and that nothing reads."""
    variables = []
    for reference in references:
        if not _VARIABLE.fullmatch(reference.text) or is_placeholder(reference.text):
            continue
        sentence = reference.sentence
        is_its_own = re.search(rf"\$\{{?{reference.text}\b", sentence.document.text)
        if is_its_own or not sentence.is_set_in_this_project or reference.ends_in_a_wildcard:
            continue
        if _is_meant_as_one(reference) and not _may_be_read(reference.text, today):
            variables.append(reference)
    return variables


def _is_meant_as_one(reference: Reference) -> bool:
    sentence = reference.sentence
    around = (sentence.prose, *sentence.context[-2:])
    speaks_of_them = any(has_phrase(text, "environment") for text in around)
    if not sentence.is_code:
        return speaks_of_them and not reference.is_rejected
    if not reference.after.startswith("=") or not _ASSIGNED.fullmatch(reference.before):
        return False
    return speaks_of_them or sentence.passage.language in ("bash", "sh", "env", "dotenv")


def missing_variables(
    variables: list[Reference], once_used: set[str], today: WorkTreeIndex
) -> Reports:
    """Yield those that the code once read, or that start as the project's own variables do."""
    for reference in variables:
        prefix = reference.text.partition("_")[0]
        if prefix in WORDS["prefixes of others"] or today.catalogue.depends_on(prefix):
            continue
        if reference.text in once_used or _is_the_projects_prefix(prefix, today):
            yield report_of(reference, VARIABLE, reference.text, "is read nowhere in the code")


def _is_the_projects_prefix(prefix: str, today: WorkTreeIndex) -> bool:
    """Return whether the project reads other variables that start so."""
    start = prefix.encode() + b"_"
    after_a_read = rb"(?:(?<=env\.%s)|(?<=(?i:env|get|var)\([\"']%s)|(?<=environ\[[\"']%s))"
    return today.has_pattern(start + after_a_read % (start, start, start))


def _may_be_read(variable: str, today: WorkTreeIndex) -> bool:
    """Return whether code has the name, or the parts from which a settings library builds it."""
    if today.uses(variable) or today.has_in_any_spelling(variable, as_part=True):
        return True
    parts = variable.encode().split(b"_")
    for cut in range(1, len(parts)):
        start, rest = b"_".join(parts[:cut]), b"_".join(parts[cut:])
        is_a_prefix = rb"""%s(?<=["'`]%s)(?:_+["'`]|_*[{%%]|_*\$\{)""" % (start, start)
        is_a_suffix = rb"""_%s(?<=[}"']_%s)["'`]""" % (rest, rest)
        if today.has_pattern(is_a_prefix) or today.has_pattern(is_a_suffix):
            return True
        # A library that is told the prefix adds the underscore itself.
        if today.has_pattern(rb"""%s(?<=["']%s)["']""" % (start, start)) and _sets_a_prefix(today):
            return True
    return False


def _sets_a_prefix(today: WorkTreeIndex) -> bool:
    return any(map(today.own_code_with, WORDS["setters of a prefix"]))
