"""Reading a document: its front matter, and its passages, which each make a statement."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from aletheia.repo.globs import split_list

HEADING, PARAGRAPH, ITEM, ROW, CODE, HTML = "heading", "paragraph", "item", "row", "code", "html"

_SHELLS = frozenset(
    ("", "bash", "sh", "shell", "zsh", "fish", "console", "terminal", "powershell", "pwsh", "cmd")
)
_AGENT_NOTES = re.compile(r"(?ms)^[ \t]*<!-- aletheia:begin -->.*?<!-- aletheia:end -->")
_PROMPT = re.compile(r"\s*(?:[$%>]|PS>) +")
_END_OF_SENTENCE = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?][*_)]*\s+(?![a-z])|[。！？]"
)
_BLOCKS = MarkdownIt().enable("table").disable("inline")
_WITHOUT_HTML = MarkdownIt().disable(["inline", "html_block"])
INLINE = MarkdownIt()
_SPAN_OR_COMMENT = re.compile(r"(?s)(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)|<!--.*?(?:-->|\Z)")
_IGNORE = re.compile(r"<!--\s*aletheia:\s*ignore\b")
_IMPORT = re.compile(r"(?<![^\s(*])@([\w.~/](?:[\w./~-]|\\ )*\w)")
_LONE_TAG = re.compile(
    r"(?m)^[ \t]*</?(?!pre\b|script\b|style\b)[A-Za-z][\w-]*(?: [^<>\n]*)?>[ \t]*$"
)
_INDENTED_FENCE = re.compile(
    r"(?m)^( {4,}|\t+)(`{3,}|~{3,})[^`\n]*\n(?:\1.*\n|[ \t]*\n)*?\1\2[ \t]*$"
)
_NO_SECTION = 7  # deeper than any heading
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w#-])((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)")
_ENTRY = re.compile(r"(?m)^([\w-]+)[ \t]*:(.*(?:\n[ \t-].*)*)")
# A list that is no YAML, such as `[*.ts, *.js]`, but not the one glob `[lang]/*.[jt]`.
_LIST = re.compile(r"\[(?:[^\[\]]|\[+[^\[\]]*\]+)*\]")
# As Cursor, Copilot, Claude Code and Kiro name it.
_KEYS_FOR_GLOBS = ("globs", "applyTo", "paths", "fileMatchPattern")


class Excerpt(NamedTuple):
    """A piece of a passage: some inline code, a link's target, a sentence or a command."""

    text: str
    line: int
    start: int  # with its backticks, it is `passage.text[start:end]`
    end: int


@dataclass(frozen=True, eq=False)
class Passage:
    """A heading, a paragraph, a list's item, a table's row, or a block of code or HTML."""

    kind: str
    line: int  # where `text` starts, counted from 1
    text: str  # Markdown with its line breaks, without list or quote marks; comments are blanked
    headings: tuple[str, ...] = ()  # those above it, outermost first
    lead_ins: tuple[str, ...] = ()  # the items around it, and a paragraph that announces it
    spans: tuple[Excerpt, ...] = ()  # inline code
    links: tuple[Excerpt, ...] = ()  # the targets of links and images
    cells: tuple[tuple[str, str], ...] = ()  # of a row: each column's title, and its cell
    language: str = ""  # of fenced code, in lower case
    is_ignored: bool = False  # by `<!-- aletheia:ignore -->`

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)

    @cached_property
    def prose(self) -> str:
        """The text with blanks in place of inline code and links' targets."""
        text = self.text
        for excerpt in (*self.spans, *self.links):
            text = _blanked(text, excerpt.start, excerpt.end)
        return text

    def sentences(self) -> list[Excerpt]:
        """Return the sentences, each on one line. A row is one, and code has one for each line."""
        if self.kind == CODE:
            ends = [match.end() for match in re.finditer("\n", self.text)]
        elif self.kind == ROW:
            ends = []
        else:
            in_code = {at for span in self.spans for at in range(span.start, span.end)}
            matches = _END_OF_SENTENCE.finditer(self.text)
            ends = [match.end() for match in matches if match.start() not in in_code]
        sentences = []
        for start, end in zip([0, *ends], [*ends, len(self.text)], strict=True):
            if words := self.text[start:end].split():
                sentences.append(Excerpt(" ".join(words), self.line_at(start), start, end))
        return sentences

    def commands(self) -> list[Excerpt]:
        """Return the command lines of a shell's block, without prompts, output or comment lines.

        A line that ends in a backslash is joined to the next.
        """
        if self.kind != CODE or self.language not in _SHELLS:
            return []
        commands = []
        for match in re.finditer(r"(?:.*\\\n)*.+", self.text):
            prompt = _PROMPT.match(match[0])
            if not prompt and self.language == "console":
                continue
            start = match.start() + (prompt.end() if prompt else 0)
            command = re.sub(r"\s*\\\n\s*", " ", self.text[start : match.end()]).strip()
            if command and not command.startswith("#"):
                commands.append(Excerpt(command, self.line_at(start), start, match.end()))
        return commands


@dataclass(frozen=True, eq=False)
class Document:
    """One instruction file."""

    path: str  # from the project's root with symlinks followed, or absolute if it lies outside
    text: str  # with LF line ends
    passages: list[Passage]
    front_matter: dict[str, object]  # every scalar is a string
    globs: tuple[Excerpt, ...]  # the files that a rule is for; these have no offsets

    @cached_property
    def imports(self) -> list[str]:
        """Each `@path` in prose, without the `@`."""
        passages = [each for each in self.passages if "@" in each.text and each.kind != CODE]
        prose = "\n".join(passage.prose for passage in passages if not passage.is_ignored)
        return [path.replace("\\ ", " ") for path in _IMPORT.findall(prose)]

    @property
    def always_applies(self) -> bool:
        return str(self.front_matter.get("alwaysApply")).lower() == "true"

    @cached_property
    def agent_notes(self) -> set[int]:
        """The numbers of the lines that `init --agents` wrote."""
        lines: set[int] = set()
        for notes in _AGENT_NOTES.finditer(self.text):
            first = self.text.count("\n", 0, notes.start()) + 1
            lines.update(range(first, first + notes[0].count("\n") + 1))
        return lines


def _blanked(text: str, start: int, end: int) -> str:
    """Return the text with spaces in place of a part of it, so that lines and offsets stay."""
    return text[:start] + re.sub(".", " ", text[start:end]) + text[end:]


def parse(path: str, text: str) -> Document:
    """Return the document that has this text."""
    text = text.replace("\r", "\n")
    body = text
    settings: dict[str, object] = {}
    globs: tuple[Excerpt, ...] = ()
    header = _FRONT_MATTER.match(text)
    if header and (settings := _settings_in(header[1])):
        globs = _globs_in(settings, header[0])
        body = "\n" * header[0].count("\n") + text[header.end() :]
    # Markdown misses a fence that stands right under a tag, as in MDX, or is indented too far.
    body = _outside_fences(_LONE_TAG, lambda _: "", body)
    body = _outside_fences(_INDENTED_FENCE, textwrap.dedent, body)
    return Document(path, text, _Cutter(body).passages(), settings, globs)


def _outside_fences(pattern: re.Pattern[str], edit: Callable[[str], str], text: str) -> str:
    if not pattern.search(text):
        return text
    tokens = _WITHOUT_HTML.parse(text)
    fenced = {line for t in tokens if t.type == "fence" and t.map for line in range(*t.map)}

    def edited(match: re.Match[str]) -> str:
        return match[0] if text.count("\n", 0, match.start()) in fenced else edit(match[0])

    return pattern.sub(edited, text)


class _Cutter:
    """Walks through the blocks of a text, keeping track of what stands above each."""

    def __init__(self, text: str) -> None:
        self._text = text.replace("\N{NO-BREAK SPACE}", " ")
        self._lines = self._text.split("\n")
        self._headings: dict[int, str] = {}  # by their levels
        self._columns: list[str] = []  # the titles of the table that is being read
        self._ignored_level = _NO_SECTION  # of the heading whose section is being ignored

    def passages(self) -> list[Passage]:
        environment: dict[str, Any] = {}
        root = SyntaxTreeNode(_BLOCKS.parse(self._text, environment))
        passages = list(self._children(root, (), is_ignored=False))
        for definition in environment.get("references", {}).values():
            line = definition["map"][0] + 1
            text = self._lines[line - 1]
            link = Excerpt(definition["href"], line, 0, len(text))
            passages.append(Passage(HTML, line, text, links=(link,)))
        return sorted(passages, key=lambda passage: passage.line)

    def _children(
        self, parent: SyntaxTreeNode, lead_ins: tuple[str, ...], is_ignored: bool
    ) -> Iterator[Passage]:
        announcement: tuple[str, ...] = ()
        follows_a_mark = False
        for node in parent.children:
            is_marked = is_ignored or follows_a_mark
            passages = list(self._block(node, (*lead_ins, *announcement), is_marked))
            yield from passages
            if node.type == "html_block" and not passages:
                follows_a_mark = follows_a_mark or bool(_IGNORE.search(node.content))
                continue
            follows_a_mark = False
            announcement = ()
            if node.type == "paragraph" and passages:
                text = " ".join(passages[0].text.split())
                if parent.type == "list_item" and node.previous_sibling is None:
                    lead_ins = (*lead_ins, text)
                elif text.rstrip("*_").endswith((":", "：")) or text.endswith("**"):
                    announcement = (text,)

    def _block(
        self, node: SyntaxTreeNode, lead_ins: tuple[str, ...], is_ignored: bool
    ) -> Iterator[Passage]:
        line = node.map[0] + 1 if node.map else 0
        if node.type == "heading":
            yield self._heading(node, line, is_ignored)
        elif node.type == "thead":
            self._columns = [cell.children[0].content for cell in node.children[0].children]
        elif (passage := self._leaf(node, line)) is None:
            yield from self._children(node, lead_ins, is_ignored)
        elif passage.text.strip():
            headings = tuple(self._headings.values())
            is_ignored = is_ignored or passage.is_ignored or self._ignored_level < _NO_SECTION
            yield replace(passage, headings=headings, lead_ins=lead_ins, is_ignored=is_ignored)

    def _heading(self, node: SyntaxTreeNode, line: int, is_ignored: bool) -> Passage:
        level = int(node.tag[1])
        heading = _with_inline_parts(HEADING, line, node.children[0].content)
        if level <= self._ignored_level:
            self._ignored_level = level if is_ignored or heading.is_ignored else _NO_SECTION
        above = {outer: title for outer, title in self._headings.items() if outer < level}
        self._headings = above | {level: " ".join(heading.text.split())}
        is_ignored = self._ignored_level < _NO_SECTION
        return replace(heading, headings=tuple(above.values()), is_ignored=is_ignored)

    def _leaf(self, node: SyntaxTreeNode, line: int) -> Passage | None:
        """Return the passage that a block is, or None if it only holds others."""
        if node.type == "paragraph":
            kind = ITEM if node.parent and node.parent.type == "list_item" else PARAGRAPH
            return _with_inline_parts(kind, line, node.children[0].content)
        if node.type == "html_block":
            return _with_inline_parts(HTML, line, node.content.rstrip("\n"))
        if node.type == "code_block":
            return Passage(CODE, line, node.content.rstrip("\n"))
        if node.type == "fence":
            language = re.split(r"[\s{,]", node.info.strip().lower())[0]
            return Passage(CODE, line + 1, node.content.rstrip("\n"), language=language)
        if node.type == "tr":
            row = _with_inline_parts(ROW, line, self._lines[line - 1].lstrip("> \t").rstrip())
            cells = [cell.children[0].content for cell in node.children]
            return replace(row, cells=tuple(zip(self._columns, cells, strict=False)))
        return None


def _with_inline_parts(kind: str, line: int, source: str) -> Passage:
    text = source
    spans = []
    is_ignored = False
    for match in _SPAN_OR_COMMENT.finditer(source):
        if match[1]:
            at_line = line + source.count("\n", 0, match.start())
            spans.append(Excerpt(" ".join(match[2].split()), at_line, *match.span()))
        elif match[0].endswith("-->") or kind == HTML:
            text = _blanked(text, *match.span())
            is_ignored = is_ignored or bool(_IGNORE.match(match[0]))
    passage = Passage(kind, line, text, spans=tuple(spans), is_ignored=is_ignored)
    return replace(passage, links=tuple(_links_in(passage))) if "](" in text else passage


def _links_in(passage: Passage) -> Iterator[Excerpt]:
    """Yield the targets of links. Inline tokens carry no position, so each is looked up."""
    prose = passage.prose
    for token in INLINE.parseInline(passage.text)[0].children or ():
        target = str(token.attrs.get("href") or token.attrs.get("src") or "")
        spellings = f"{re.escape(target)}|{re.escape(unquote(target))}"
        if target and (match := re.search(rf"(?<=\]\()\s*<?({spellings})", prose)):
            yield Excerpt(target, passage.line_at(match.start(1)), *match.span(1))
            prose = _blanked(prose, *match.span())


def _settings_in(header: str) -> dict[str, object]:
    """Return each key's value. Keys are read one by one, as Cursor's `globs: *.ts` is no YAML."""
    settings: dict[str, object] = {}
    for key, written in _ENTRY.findall(header):
        try:
            settings[key] = yaml.load(f"value:{written}", yaml.BaseLoader)["value"]
        except (yaml.YAMLError, TypeError, KeyError, RecursionError):
            settings[key] = written.strip()
    return settings


def _globs_in(settings: dict[str, object], header: str) -> tuple[Excerpt, ...]:
    """Return the globs that the settings give, each with its line in `header`."""
    globs = []
    for key in _KEYS_FOR_GLOBS:
        value = settings.get(key, [])
        for entry in value if isinstance(value, list) else [value]:
            if not isinstance(entry, str):
                continue
            for written in split_list(entry[1:-1] if _LIST.fullmatch(entry) else entry):
                if glob := written.removeprefix("- ").strip("\"' "):
                    offset = max(header.find(glob, header.find(f"{key}:")), 0)
                    globs.append(Excerpt(glob, header.count("\n", 0, offset) + 1, 0, 0))
    return tuple(globs)
