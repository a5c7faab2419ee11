"""Reading the text of an instruction file: its front matter, and its passages."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from aletheia.documents.document import (
    CODE,
    HEADING,
    HTML,
    ITEM,
    PARAGRAPH,
    ROW,
    Document,
    Excerpt,
    Passage,
    blanked,
)
from aletheia.repo.globs import split_list

_BLOCKS = MarkdownIt().enable("table").disable("inline")
_WITHOUT_HTML = MarkdownIt().disable(["inline", "html_block"])
_INLINE = MarkdownIt()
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
    passages = _Cutter(_with_fences_uncovered(body)).passages()
    imports = tuple(path for passage in passages for path in _imports_in(passage))
    return Document(path, text, passages, settings, globs, imports)


def _with_fences_uncovered(text: str) -> str:
    """Let Markdown see the fences that stand right under a tag, as in MDX, or are indented too far.

    The tag's line is blanked, or the fence moved to the margin. Every line keeps its number.
    """
    text = _outside_fences(_LONE_TAG, lambda _: "", text)
    return _outside_fences(_INDENTED_FENCE, textwrap.dedent, text)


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
        self._headings: list[tuple[int, str]] = []  # with their levels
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
        if node.type == "heading":
            yield from self._heading(node, is_ignored)
            return
        passage = self._leaf(node)
        if passage is None:
            yield from self._children(node, lead_ins, is_ignored)
        elif passage.text.strip():
            yield replace(
                passage,
                headings=tuple(title for _, title in self._headings),
                lead_ins=lead_ins,
                is_ignored=is_ignored or passage.is_ignored or self._ignored_level < _NO_SECTION,
            )

    def _heading(self, node: SyntaxTreeNode, is_ignored: bool) -> Iterator[Passage]:
        level = int(node.tag[1])
        heading = _with_inline_parts(HEADING, _line_of(node), node.children[0].content)
        if level <= self._ignored_level:
            self._ignored_level = level if is_ignored or heading.is_ignored else _NO_SECTION
        self._headings = [above for above in self._headings if above[0] < level]
        titles = tuple(title for _, title in self._headings)
        yield replace(heading, headings=titles, is_ignored=self._ignored_level < _NO_SECTION)
        self._headings.append((level, " ".join(heading.text.split())))

    def _leaf(self, node: SyntaxTreeNode) -> Passage | None:
        """Return the passage that a block is, or None if it only holds others."""
        line = _line_of(node)
        if node.type == "paragraph":
            is_item = node.parent is not None and node.parent.type == "list_item"
            return _with_inline_parts(
                ITEM if is_item else PARAGRAPH, line, node.children[0].content
            )
        if node.type == "html_block":
            return _with_inline_parts(HTML, line, node.content.rstrip("\n"))
        if node.type == "code_block":
            return Passage(CODE, line, node.content.rstrip("\n"))
        if node.type == "fence":
            language = re.split(r"[\s{,]", node.info.strip().lower())[0]
            return Passage(CODE, line + 1, node.content.rstrip("\n"), language=language)
        if node.type == "thead":
            return Passage(ROW, line, "")  # its titles go with each row
        if node.type == "tr":
            row = _with_inline_parts(ROW, line, self._lines[line - 1].lstrip("> \t").rstrip())
            return replace(row, cells=_cells(node))
        return None


def _line_of(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 0


def _cells(row: SyntaxTreeNode) -> tuple[tuple[str, str], ...]:
    assert row.parent is not None and row.parent.parent is not None
    titles = row.parent.parent.children[0].children[0]
    pairs = zip(titles.children, row.children, strict=False)
    return tuple((title.children[0].content, cell.children[0].content) for title, cell in pairs)


def _with_inline_parts(kind: str, line: int, source: str) -> Passage:
    text = source
    spans = []
    is_ignored = False
    for match in _SPAN_OR_COMMENT.finditer(source):
        if match[1]:
            at_line = line + source.count("\n", 0, match.start())
            spans.append(Excerpt(" ".join(match[2].split()), at_line, *match.span()))
        elif match[0].endswith("-->") or kind == HTML:
            text = blanked(text, *match.span())
            is_ignored = is_ignored or bool(_IGNORE.match(match[0]))
    passage = Passage(kind, line, text, spans=tuple(spans), is_ignored=is_ignored)
    return replace(passage, links=tuple(_links_in(passage))) if "](" in text else passage


def _links_in(passage: Passage) -> Iterator[Excerpt]:
    """Yield the targets of links. Inline tokens carry no position, so each is looked up."""
    prose = passage.prose
    for token in _INLINE.parseInline(passage.text)[0].children or ():
        target = str(token.attrs.get("href") or token.attrs.get("src") or "")
        spellings = f"{re.escape(target)}|{re.escape(unquote(target))}"
        if target and (match := re.search(rf"(?<=\]\()\s*<?({spellings})", prose)):
            yield Excerpt(target, passage.line_at(match.start(1)), *match.span(1))
            prose = blanked(prose, *match.span())


def _imports_in(passage: Passage) -> Iterator[Excerpt]:
    if passage.kind == CODE or passage.is_ignored or "@" not in passage.text:
        return
    for match in _IMPORT.finditer(passage.prose):
        yield Excerpt(match[1].replace("\\ ", " "), passage.line_at(match.start()), *match.span())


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
