"""Declarations, strings and environment variables that are gone, found in old versions of files."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from aletheia.anchors import patterns
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.code.declaration import leaf_of, owner_of
from aletheia.code.languages import is_code
from aletheia.code.symbols import Symbols
from aletheia.code.words import words_in
from aletheia.errors import AletheiaError
from aletheia.history.tracing.successors import Successors
from aletheia.instructions.audit import worktree_index
from aletheia.instructions.audit.fixing import safe_fix
from aletheia.instructions.audit.losses import DatedChange, LossHistory, describe_fate
from aletheia.instructions.audit.names import MissingNames, WrittenName, is_still_used, own_names
from aletheia.instructions.audit.references import Reference, Reports, StaleReference
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_sample, spellings
from aletheia.instructions.finding import is_foreign
from aletheia.instructions.phrases import WORDS, has_phrase, is_placeholder
from aletheia.repo.git.log import FILE_MODE, TreeEntry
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
_IS_SET = re.compile(r'"? *[=:] *[^\s{]')  # to a plain value
_SETTINGS = ("toml", "yaml", "yml", "json", "jsonc", "ini")
_METHOD = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE)[ `|]+$")
_VARIABLE = re.compile(r"[A-Z][A-Z\d]+(?:_[A-Z\d]+)+")
_ASSIGNED = re.compile(r"\s*(?:export +)?")


def stale_names(
    references: list[Reference], today: WorkTreeIndex, history: LossHistory, copied: set[str]
) -> Reports:
    """Yield a report for each name, variable or string that the code lost or never had."""
    written = own_names(today, references)
    lacking = {name for name in set(written.values()) if not is_still_used(today, name)}
    meant = filter(_is_a_variable, references)
    variables = [variable for variable in meant if not _may_be_read(variable.text, today)]
    strings = {ref: string for ref in references if (string := _unused_string(ref, today))}
    words = {name.leaf for name in lacking} | {variable.text for variable in variables}
    lost = LostDeclarations(history, words | set(strings.values()))
    unexplained = []
    for reference, name in written.items():
        if name in lacking:
            if report := lost.report(reference, name):
                yield report
            else:
                unexplained.append(reference)
    for variable in variables:
        if _is_the_projects(variable.text, lost, today):
            yield variable.report("variable", variable.text, "is read nowhere in the code")
    for reference, string in strings.items():
        if lost.was_quoted(string):
            yield reference.report("name", string, "is no longer in the code")
    once_used = set(filter(lost.was_used, {written[reference].leaf for reference in unexplained}))
    yield from MissingNames(written, today).among(unexplained, once_used, copied)


class _OldVersion:
    """An old version of a file, and what its lines that have a certain word do with it."""

    def __init__(self, dated: DatedChange, word: str, lines: list[bytes]) -> None:
        self.commit, change = dated  # that replaced it
        self.path, self.blob = change.path, change.old
        declaring = re.compile(_DECLARING.format(re.escape(word)))
        self.seems_declared = any(declaring.search(line.decode(errors="replace")) for line in lines)
        code = [line for line in lines if not worktree_index.COMMENT_LINE.match(line)]
        self.may_be_used = bool(code) and not is_sample(self.path)
        in_a_string = rb"""["'][\w/.:~-]*%s[\w/.:{}-]*["', ]""" % re.escape(word.encode())
        self.is_quoted = self.may_be_used and any(re.search(in_a_string, line) for line in code)


class LostDeclarations:
    """Finds the references to names that history declared and the work tree does not use."""

    def __init__(self, history: LossHistory, words: set[str]) -> None:
        """Look through old versions for the words that code may have had."""
        self._history = history
        self._succession = cache(Successors(history, history.renames).follow)
        self._last_declaration = cache(self._find_last_declaration)
        self._versions = _versions_with(words, history)

    def was_used(self, word: str) -> bool:
        """Return whether the project's code once had the word, outside comments and docstrings."""
        versions = [old for old in self._versions[word] if old.may_be_used][:_MOST_PARSED]
        try:
            codes = (self._symbols(version).code(version.path) for version in versions)
            return any(word.encode() in words_in(code) for code in codes)
        except AletheiaError:
            return True

    def was_quoted(self, string: str) -> bool:
        return any(old.is_quoted for old in self._versions[string])

    def report(self, reference: Reference, name: WrittenName) -> StaleReference | None:
        """Return the report on a reference, if history declared its name."""
        symbol = self._last_declaration(name)
        if symbol is None:
            return None
        if name.is_plain or is_sample(symbol.path):  # a weak match must be older than the loss
            last = next(old for old in self._versions[name.leaf] if old.path == symbol.path)
            if self._history.was_written_before(reference, last.commit) is False:
                return None
        target = f"{symbol.path}::{symbol.name}"
        succession = self._succession(symbol)
        if succession.old is None:
            return reference.report("name", target, "is no longer declared")
        successor = fix = None
        if len(succession.candidates) == 1:
            [candidate] = succession.candidates
            successor = f"{candidate.path}::{candidate.name}"
            fix = _respelled(reference, name, symbol, Symbol(candidate.path, candidate.name))
            fix = safe_fix(reference, fix, self._history, succession.commit)
        return reference.report("name", target, describe_fate(succession.commit, successor), fix)

    def _find_last_declaration(self, name: WrittenName) -> Symbol | None:
        """Return the most recent declaration that the name can have meant."""
        tried: set[tuple[str, bool]] = set()
        for version in sorted(self._versions[name.leaf], key=lambda each: not each.seems_declared):
            path = version.path
            is_elsewhere = name.file and not f"/{path}".endswith(f"/{name.file}")
            if is_elsewhere or (path, version.seems_declared) in tried:
                continue
            if len(tried) == _MOST_PARSED:
                break
            tried.add((path, version.seems_declared))
            symbols = self._symbols(version)
            with suppress(AletheiaError):
                source = symbols.view.source(path)
                for each in symbols.outline(path):
                    if name.fits(path, each, source[each.start_byte : each.end_byte]):
                        return Symbol(path, each.name)
        return None

    def _symbols(self, version: _OldVersion) -> Symbols:
        view = self._history.workspace.view
        old_file = {version.path: TreeEntry(FILE_MODE, version.blob)}
        return Symbols(view.of(EarlierTree(self._history.objects, view.tree, old_file)))


def _respelled(reference: Reference, name: WrittenName, old: Symbol, new: Symbol) -> str | None:
    """Return the reference with the new name, if nothing else in it has become wrong."""
    has_moved = (old.path, owner_of(old.name)) != (new.path, owner_of(new.name))
    if name.is_plain or (has_moved and (name.file or name.qualifiers)):
        return None
    if leaf_of(new.name) == name.leaf or not reference.text.endswith(name.leaf):
        return None
    return reference.text.removesuffix(name.leaf) + leaf_of(new.name)


def _versions_with(words: set[str], history: LossHistory) -> dict[str, list[_OldVersion]]:
    """Return the old versions that have each word, newest first."""
    versions: dict[str, list[_OldVersion]] = {word: [] for word in sorted(words)}
    if not words:
        return versions
    longest_first = sorted(versions, key=len, reverse=True)
    any_word = patterns.compiled(rf"\b(?:{'|'.join(map(patterns.escape, longest_first))})\b")
    for commit, change in _thinned_out(history.changes):
        text = history.old_content(change)
        lines: dict[str, list[bytes]] = {}
        for match in any_word.finditer(text):
            line = worktree_index.line_around(text, match.start())
            lines.setdefault(match.group().decode(), []).append(line)
        if lines and not has_generated_notice(text):
            for word, its_lines in lines.items():
                versions[word].append(_OldVersion((commit, change), word, its_lines))
    return versions


def _thinned_out(changes: list[DatedChange]) -> Iterator[DatedChange]:
    """Yield the changes to code whose old versions are worth reading.

    Those are every recent version, every file's last, and one of each file in each older stretch.
    """
    blobs_read: set[str] = set()
    stretches_read: set[tuple[str, int]] = set()
    paths = {change.path for _, change in changes}
    own_code = {path for path in paths if is_code(path) and not is_foreign(path)}
    with_old_version = (pair for pair in changes if pair[1].old and pair[1].path in own_code)
    for rank, (commit, change) in enumerate(with_old_version):
        if change.old in blobs_read:
            continue
        stretch = (change.path, int(2 * math.log2(rank + 1)))
        is_last_version = not change.new
        if rank < _ALL_READ or is_last_version or stretch not in stretches_read:
            blobs_read.add(change.old)
            stretches_read.add(stretch)
            yield commit, change


def _unused_string(reference: Reference, today: WorkTreeIndex) -> str | None:
    """Return the route, key, flag or file that it stands for, if no code or path has that today."""
    is_in_settings = reference.sentence.passage.language in _SETTINGS
    if reference.style in ("span", "fence") and _METHOD.search(reference.before):
        match = _ROUTE.fullmatch(reference.text)
    elif is_in_settings and not reference.before.strip(' "') and _IS_SET.match(reference.after):
        match = _KEY.fullmatch(reference.text)
    elif reference.fills_its_span:
        match = _FLAG_OR_EVENT.fullmatch(reference.text) or _DATA_FILE.fullmatch(reference.text)
    else:
        match = _DATA_FILE.fullmatch(reference.text)
    if not match or is_placeholder(string := match[1]) or not reference.is_firm:
        return None
    if today.uses(string) or any(string in path for path in today.files):
        return None
    others = spellings(string.removeprefix("no-").replace(":", "-"))
    return string if "." in string or not any(map(today.uses, others)) else None


def _is_a_variable(reference: Reference) -> bool:
    """Return whether it is meant as an environment variable that the project reads."""
    sentence, text = reference.sentence, reference.text
    if not _VARIABLE.fullmatch(text) or is_placeholder(text) or reference.ends_in_a_wildcard:
        return False
    is_the_documents_own = re.search(rf"\$\{{?{text}\b", sentence.document.text)
    if is_the_documents_own or not sentence.is_set_in_this_project:
        return False
    around = (sentence.prose, *sentence.context[-2:])
    speaks_of_them = any(has_phrase(words, "environment") for words in around)
    if not sentence.is_code:
        return speaks_of_them and not reference.is_rejected
    if not reference.after.startswith("=") or not _ASSIGNED.fullmatch(reference.before):
        return False
    return speaks_of_them or sentence.passage.language in ("bash", "sh", "env", "dotenv")


def _is_the_projects(variable: str, lost: LostDeclarations, today: WorkTreeIndex) -> bool:
    """Return whether the code once read the variable, or reads others that start as it does."""
    prefix = variable.partition("_")[0]
    if prefix in WORDS["prefixes of others"] or today.catalogue.depends_on(prefix):
        return False
    start = prefix.encode() + b"_"
    after_a_read = rb"(?:(?<=env\.%s)|(?<=(?i:env|get|var)\([\"']%s)|(?<=environ\[[\"']%s))"
    has_siblings = today.has_pattern(start + after_a_read % (start, start, start))
    return has_siblings or lost.was_used(variable)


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
        is_a_string = today.has_pattern(rb"""%s(?<=["']%s)["']""" % (start, start))
        if is_a_string and any(map(today.own_code_with, WORDS["setters of a prefix"])):
            return True
    return False
