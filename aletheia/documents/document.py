"""An instruction file, cut into passages that each make a statement."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

HEADING, PARAGRAPH, ITEM, ROW, CODE, HTML = "heading", "paragraph", "item", "row", "code", "html"

_SHELLS = frozenset(
    ("", "bash", "sh", "shell", "zsh", "fish", "console", "terminal", "powershell", "pwsh", "cmd")
)
_AGENT_NOTES = re.compile(r"(?ms)^[ \t]*<!-- aletheia:begin -->.*?<!-- aletheia:end -->")
_PROMPT = re.compile(r"\s*(?:[$%>]|PS>) +")
_END_OF_SENTENCE = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?][*_)]*\s+(?![a-z])|[。！？]"
)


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
            text = blanked(text, excerpt.start, excerpt.end)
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
    front_matter: dict[str, object] = field(default_factory=dict)  # every scalar is a string
    globs: tuple[Excerpt, ...] = ()  # the files that a rule is for; these have no offsets
    imports: tuple[Excerpt, ...] = ()  # each `@path` in prose, without the `@`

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


def blanked(text: str, start: int, end: int) -> str:
    """Return the text with spaces in place of a part of it, so that lines and offsets stay."""
    return text[:start] + re.sub(".", " ", text[start:end]) + text[end:]
