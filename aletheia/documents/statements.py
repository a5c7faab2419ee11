"""The statements of a document, each known by its words, and writing one in another's place.

"- Uploads retry **3** times." keeps its id when it is rewrapped, loses its emphasis, becomes a
paragraph or gets another heading. With "5" for "3" it is a new statement. Only where a document
has the same words under different headings or items do those count as well.
"""

import hashlib
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher

from aletheia.documents import markdown
from aletheia.documents.markdown import CODE, HEADING, ITEM, PARAGRAPH, ROW, Document, Passage
from aletheia.errors import AletheiaError

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_CHECKBOX = re.compile(r"\s*\[[ xX]\]\s")
_MARKERS = re.compile(r"(?:>\s+)*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[[ xX]\]\s+)?")
_FENCED = re.compile(r"(?s)\s*(`{3,}|~{3,})[^\n]*\n(.*)\n\s*\1\s*")
_LABEL = re.compile(r"[^\w`]*(?:[A-Za-z]+ ){0,2}[A-Za-z]+[*_]*:[*_]*")
ONLY_IMPORTS = re.compile(r"(?:@\S+\s*)+")
# A heading can be false if it has code, or a number that is not its own, as that of "Step 2" is.
_CHECKABLE = re.compile(r"`|\w/|\b\d")
_NUMBERING = re.compile(r"^\W*(?:[A-Za-z]+ )?\d[\d.]*(?:[.:)]| [-–—])|^\d[\d.]* (?=[A-Z])")
_COMMENT = r"<!--(?:(?!-->)[\s\S])*-->"
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class Statement:
    """A paragraph, a list's item, a table's row, a block of code or a heading with a fact in it."""

    id: str
    document: Document
    passage: Passage
    file: str
    line: int
    text: str  # its Markdown, without markers, and on one line unless it is code

    @property
    def is_code(self) -> bool:
        return self.passage.kind == CODE


def statements_in(document: Document) -> list[Statement]:
    """Return the statements in their order. One that is repeated exactly has one id."""
    passages = [each for each in document.passages if _is_a_statement(document, each)]
    keys = [(_words_of(each), _words(" ".join(each.headings + each.lead_ins))) for each in passages]
    settings = Counter(words for words, _ in set(keys))
    statements = []
    for passage, (words, setting) in zip(passages, keys, strict=True):
        key = f"{document.path}\n{words}\n{setting if settings[words] > 1 else ''}"
        its_id, text = id_prefix(document.path) + _digest(key)[:7], _text_of(passage)
        statements.append(Statement(its_id, document, passage, document.path, passage.line, text))
    return statements


def id_prefix(path: str) -> str:
    """Return how the ids of a file's statements start, which narrows the search for one."""
    return "s" + _digest(path)[:2]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _is_a_statement(document: Document, passage: Passage) -> bool:
    if passage.is_ignored or passage.line in document.agent_notes:
        return False
    text = _text_of(passage)
    if passage.kind == HEADING:
        return bool(_CHECKABLE.search(_NUMBERING.sub("", text)))
    says_nothing = _LABEL.fullmatch(text) or ONLY_IMPORTS.fullmatch(text)
    has_words = bool(re.search(r"\w", text))
    return passage.kind in (PARAGRAPH, ITEM, ROW, CODE) and has_words and not says_nothing


def _text_of(passage: Passage) -> str:
    if passage.kind == CODE:
        return passage.text.strip("\n")
    checkbox = _CHECKBOX.match(passage.text)
    return " ".join(passage.text[checkbox.end() if checkbox else 0 :].split())


def _words_of(passage: Passage) -> str:
    text = _text_of(passage)
    if passage.kind == CODE:
        return "".join(text.split())
    return "|".join(map(_words, _cells(text))) if passage.kind == ROW else _words(text)


def _words(source: str) -> str:
    """Return the text and the links' targets, without markup, spaces or a closing full stop."""
    tokens = markdown.INLINE.parseInline(source)[0].children or ()
    text = "".join(token.content + str(token.attrs.get("href", "")) for token in tokens)
    text = unicodedata.normalize("NFC", text).translate(_STRAIGHT_QUOTES)
    return "".join(text.split()).rstrip(".")


def _cells(row: str) -> list[str]:
    return _CELL_BORDER.split(row.strip().removeprefix("|").removesuffix("|"))


# Rewriting


def tidied(statement: Statement, correction: str) -> str:
    """Return a correction in the form of a statement's `text`. Raises if it does not fit."""
    if statement.is_code:
        fenced = _FENCED.fullmatch(correction)
        return "\n".join((fenced[2] if fenced else correction).splitlines()).strip("\n")
    text = " ".join(correction.split())
    if statement.passage.kind == HEADING:
        return re.sub(r"^#+ ", "", text)
    if statement.passage.kind != ROW:
        return _MARKERS.sub("", text, count=1)
    if len(_cells(text)) != (count := len(_cells(statement.text))):
        raise AletheiaError(f"its correction must be the whole row, with {count} cells")
    return text


def rewritten(source: str, statement: Statement, correction: str) -> str:
    """Return a file's text with a correction in the statement's place, and no other change."""
    line_starts = [0, *(end.end() for end in _LINE_END.finditer(source))]
    line_start = line_starts[statement.line - 1]
    words = [f"({re.escape(word)})" for word in statement.text.split()]
    old = re.compile(rf"(?:[\s>]|{_COMMENT})+".join(words)).search(source, line_start)
    if old is None:
        raise AletheiaError(f"line {statement.line} is written in a way that cannot be replaced")
    if statement.passage.kind == ROW:
        new = _row(old[0], correction)
    elif statement.is_code:
        line_end = _LINE_END.search(source)
        margin = _LINE_END.split(source[line_start : old.start()])[-1]
        new = _block(statement.text, correction, margin, line_end[0] if line_end else "\n")
    else:
        new = _prose(old, correction)
    comments = [each for each in re.findall(_COMMENT, old[0]) if each not in new + statement.text]
    return source[: old.start()] + " ".join([new, *comments]) + source[old.end() :]


def _prose(old: re.Match[str], correction: str) -> str:
    """Replace the words that differ, keeping the line breaks between the others."""
    words = correction.split()
    ends = range(1, len(old.groups()))
    old_gaps = [*(old.string[old.end(group) : old.start(group + 1)] for group in ends), " "]
    gaps: list[str] = []  # after each word
    matcher = SequenceMatcher(None, old.groups(), words)
    for _, old_start, old_end, start, end in matcher.get_opcodes():
        kept = old_gaps[old_start:old_end]
        gaps += ([" "] * (end - start) + kept)[len(kept) :]
    return "".join(word + gap for word, gap in zip(words, [*gaps[:-1], ""], strict=True))


def _row(old: str, correction: str) -> str:
    """Replace the cells that differ, keeping the borders and the padding."""
    parts = _CELL_BORDER.split(old)
    for at, cell in enumerate(_cells(correction), int(old.startswith("|"))):
        if at < len(parts) and parts[at].split() != cell.split():
            parts[at] = parts[at].replace(parts[at].strip(), cell.strip(), 1)
    return "|".join(parts)


def _block(old: str, correction: str, margin: str, line_end: str) -> str:
    """Indent the lines as the block is, whose first word comes after `margin`."""
    own_indent = len(old) - len(old.lstrip())
    margin = margin[: len(margin) - own_indent]
    first, *rest = correction.strip().split("\n")
    return line_end.join([first, *(margin + line if line else margin.rstrip() for line in rest)])
