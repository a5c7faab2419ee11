"""What the work tree has today: its paths, and the words of its code and configuration."""

import os
import re
from collections.abc import Iterable
from functools import cache, cached_property, partial

from aletheia.code.declaration import leaf_of
from aletheia.code.languages import has_code_ending, is_code
from aletheia.code.symbols import MAX_PARSED_BYTES
from aletheia.code.words import words_of
from aletheia.documents.markdown import Document
from aletheia.errors import Missing, Unreadable
from aletheia.history.tracing.similarity import DeclaredCode, declarations_in
from aletheia.instructions.finding import is_foreign, is_ignored, is_instruction_file
from aletheia.instructions.manifests import Catalogue
from aletheia.instructions.phrases import WORDS
from aletheia.repo.paths import base_name, folders_above
from aletheia.repo.roles import is_example, is_generated, is_test
from aletheia.text.decoding import is_binary, to_source
from aletheia.text.terms import identifier_parts
from aletheia.workspace import Workspace

_PROSE = re.compile(
    r"\.(?:md|mdx|mdc|markdown|rst|adoc|txt|po|svg|html?)$|(?:^|/)(?:CHANGE|HISTORY|NEWS)[A-Z]*$"
)
COMMENT_LINE = re.compile(rb"\s*(?://|/\*|\* |-- |#(?!\s*define|\[))")
_CERTAINLY_CODE = re.compile(rb"[=;{(]\s*$|\):\s*$|^\s*(?:def|class|func|fn|import|from|export)\b")
_COMMENT_MARK = re.compile(rb"""#|//|--|\"\"\"|'''""")
_JOINERS = b"_-"
_MOST_PARSED = 3
_MOST_NAMESAKES = 6
_LONGEST_LINE = 300


class WorkTreeIndex:
    """Answers whether the work tree still has a path or uses a word. Documents do not count."""

    def __init__(self, workspace: Workspace, documents: list[Document]) -> None:
        self.symbols = workspace.symbols
        self._documents = {document.path for document in documents}
        self.catalogue = Catalogue(workspace.tree)
        self._tree = workspace.tree
        self.is_ignored = cache(partial(is_ignored, workspace))
        self.mentioning = cache(self._mentioning)
        self.source = cache(lambda path: to_source(self._content(path)))

    @cached_property
    def files(self) -> list[str]:
        """The files that git lists, without those deleted from the disk."""
        return [path for path in self._tree.files() if self._tree.kind(path) or self.has(path)]

    def has(self, path: str) -> bool:
        """Return whether anything is at the path, or may be, as outside a sparse checkout."""
        try:
            self._tree.resolve(path)
        except Unreadable as error:
            return not isinstance(error, Missing)
        return True

    def has_ending(self, ending: str) -> bool:
        """Return whether the path of any file or folder ends in these whole parts."""
        return ending in self._files_by_ending or ending in self._folders_by_ending

    def files_ending(self, ending: str) -> list[str]:
        return self._files_by_ending.get(ending, [])

    def _mentioning(self, text: str) -> list[str]:
        """Return the files, documentation apart, that have every word of `text`."""
        among = self._is_code_or_configuration
        return self.symbols.mentions.in_text(text, among) if words_of(text) else []

    def uses(self, text: str, among: list[str] | None = None) -> bool:
        """Return whether code or configuration has this very text, outside comments."""
        if among is None:
            among = self.mentioning(text)
            if not re.search(r"[./]", text):  # a list of ignored files outlives the names in it
                among = [path for path in among if not path.endswith("ignore")]
        literal = re.escape(text.encode(errors="replace"))
        # A pattern that starts with its literal is far quicker than one that looks back first.
        whole = re.compile(rb"%s(?<!\w%s)(?!\w)" % (literal, literal))
        doubtful = set()
        for path in among:
            source = self.source(path)
            for match in whole.finditer(source):
                line = line_around(source, match.start())
                if COMMENT_LINE.match(line):
                    continue
                if _CERTAINLY_CODE.search(line) or not _may_be_in_a_comment(source, match.start()):
                    return True
                doubtful.add(path)
            if len(doubtful) > _MOST_PARSED:
                return True
        try:
            return any(whole.search(self.symbols.code(path)) for path in sorted(doubtful))
        except Unreadable:
            return True

    def quotes(self, path: str) -> bool:
        """Return whether a string in the project's own code starts with this path."""
        start = re.escape(path.removeprefix("./").encode(errors="replace"))
        end = b"" if path.endswith("/") else rb"\b"
        quoted = re.compile(rb"""["'](?:\./)?""" + start + end)
        return any(quoted.search(self.source(file)) for file in self.own_code_with(path))

    def own_code_with(self, text: str) -> list[str]:
        """Return the source files, tests and examples apart, that have every word of `text`."""
        paths = self.mentioning(text)
        return [path for path in paths if has_code_ending(path) and not is_sample(path)]

    def declarations_named(self, leaf: str) -> list[DeclaredCode]:
        """Return the project's types and Python functions of this name; none if there are many."""
        headers = [f"{keyword} {leaf}".encode() for keyword in ("def", "class", "enum", "type")]
        paths = filter(is_code, self.own_code_with(leaf))
        homes = [path for path in paths if any(header in self.source(path) for header in headers)]
        if len(homes) > _MOST_NAMESAKES:
            return []
        declared = (code for path in homes for code in declarations_in(self.symbols, path))
        return [code for code in declared if leaf_of(code.name) == leaf]

    def has_pattern(self, pattern: bytes) -> bool:
        return re.search(pattern, self._code) is not None

    def has_in_any_spelling(self, name: str, *, as_part: bool = False) -> bool:
        """Return whether code or a path has the name in any case, with or without `_` and `-`."""
        squeezed = re.escape(name.encode().translate(None, _JOINERS).lower())
        if not as_part:
            squeezed = rb"%s(?<!\w%s)(?!\w)" % (squeezed, squeezed)
        return re.search(squeezed, self._squeezed_code) is not None

    def may_be_made(self, path: str, written: str) -> bool:
        """Return whether a missing path may be one that a build, the code or a developer makes."""
        spelled = path + "/" if written.endswith("/") else path
        name = spelled.rpartition("/")[2]
        if self.is_made_by_a_build(spelled) or name.startswith(".env"):
            return True
        if any(self.has(f"{path}.{ending}") for ending in ("example", "sample", "template", "in")):
            return True
        if has_code_ending(name) and self.has_ending(name):
            return self.uses(written.removeprefix("./"))  # the bare name means its namesake
        return self.uses(name) if name else self.quotes(path)

    def is_made_by_a_build(self, path: str) -> bool:
        """Return whether a path is installed, generated or ignored. A folder's ends in `/`."""
        folders = path.split("/")[:-1]
        return (
            is_foreign(path)
            or is_generated(path.rstrip("/"))
            or not WORDS["made folders"].isdisjoint(folders)
            or self.is_ignored(path)
        )

    def _content(self, path: str) -> bytes:
        """Return a file's bytes, or none if it is unreadable, binary or very large."""
        try:
            content = self._tree.read(path)
        except Unreadable:
            return b""
        return b"" if len(content) > MAX_PARSED_BYTES or is_binary(content) else content

    def _is_code_or_configuration(self, path: str) -> bool:
        is_a_note = is_example(path) and "." not in base_name(path)
        return not (
            is_a_note or path in self._documents or _PROSE.search(path) or is_instruction_file(path)
        )

    @cached_property
    def _code(self) -> bytes:
        """All code and configuration, and the paths of the files, for what words cannot find."""
        paths = [path for path in self.files if self._is_code_or_configuration(path)]
        contents = [self._content(path) for path in paths if not is_generated(path)]
        return b"\n".join([*contents, *map(os.fsencode, self.files)])

    @cached_property
    def _squeezed_code(self) -> bytes:
        return self._code.translate(None, _JOINERS).lower()

    @cached_property
    def _files_by_ending(self) -> dict[str, list[str]]:
        return by_ending(self.files)

    @cached_property
    def _folders_by_ending(self) -> dict[str, list[str]]:
        return by_ending({folder for path in self.files for folder in folders_above(path)})


def _may_be_in_a_comment(source: bytes, offset: int) -> bool:
    """Return False where nothing before the offset could have opened one, which spares a parse."""
    if _COMMENT_MARK.search(source, source.rfind(b"\n", 0, offset) + 1, offset):
        return True
    if source.rfind(b"/*", 0, offset) > source.rfind(b"*/", 0, offset):
        return True
    return any(source.count(mark, 0, offset) % 2 for mark in (b'"""', b"'''"))


def line_around(source: bytes, offset: int) -> bytes:
    """Return the line at an offset, or the part of a very long one that is near it."""
    before = source[max(0, offset - _LONGEST_LINE) : offset].rpartition(b"\n")[2]
    after = source[offset : offset + _LONGEST_LINE].partition(b"\n")[0]
    return before + after


def spellings(name: str) -> set[str]:
    """Return a name as it is, and as each convention for joining words would have it."""
    parts = [part.lower() for word in name.split("-") for part in identifier_parts(word)]
    snake, pascal = "_".join(parts), "".join(map(str.capitalize, parts))
    return {name, snake, snake.upper(), "-".join(parts), pascal, pascal[:1].lower() + pascal[1:]}


def by_ending(paths: Iterable[str]) -> dict[str, list[str]]:
    """File each path under the ways to shorten it: `a/b/c` under itself, `b/c` and `c`."""
    index: dict[str, list[str]] = {}
    for path in paths:
        for ending in (path, *(path[len(folder) + 1 :] for folder in folders_above(path))):
            index.setdefault(ending, []).append(path)
    return index


def is_sample(path: str) -> bool:
    """Return whether the path is a test's or an example's, whose names prove little."""
    return is_test(path) or is_example(path)
