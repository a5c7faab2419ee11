"""The sentences of a document, how firm each is, and the words that may name something in it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby
from typing import Literal
from urllib.parse import unquote

from aletheia.documents.markdown import CODE, HEADING, ITEM, ROW, Document, Excerpt, Passage
from aletheia.instructions import phrases
from aletheia.instructions.finding import home_of, is_instruction_file, places_from
from aletheia.instructions.phrases import WORDS, has_phrase, is_placeholder

# How a reference is written. A whole span is a path with brackets or spaces: app/[id]/page.tsx
Style = Literal["span", "whole span", "fence", "link", "prose"]
# The kinds of report. The last two are of a statement that an agent has judged.
_OfCode = Literal["name", "variable", "test", "value"]
Kind = _OfCode | Literal["path", "glob", "command", "version", "dependency", "refuted", "doubt"]

_PROCEDURE = re.compile(r"(?:^|/)\.(?:claude|agents)/(?:commands|agents|skills)/|rules/workflows/")
_DIARY = re.compile(r"(?i)(?:^|/)memory-bank/(?:.*/)?(?:progress|decisionLog|archive/.*)\.md$")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|<-|←|--\s|—)(.*)")
_PURPOSE = re.compile(r" to avoid(?= \w)")  # which, unlike "what to avoid", heads no bad example
_URL = re.compile(r"\b(?:[a-z]{2,12}://|www\.|git@|mailto:)[^\s<>)\]`]*")
_WORD = re.compile(r"[\w./\\@+~$:#%-]+")
# Chinese prose runs on into a name with no space, and a path may be Chinese too, so both are tried.
_ASCII_WORD = re.compile(_WORD.pattern, re.ASCII)
_NOT_A_FILE_LINK = re.compile(r"[a-zA-Z][\w+-]*:|//|#")
_BRANCH = re.compile(r"([\s│|]*)(?:[├└]─*|[|`+\\]--) *([\w.@\[(<{*][^\s#]*)")
_INDENTED = re.compile(r"( +)(\w[\w./-]*(?:/|\.[a-z]+))(?= {2}| [#—←-]|$)")
_TOP_OF_A_DRAWING = re.compile(r"\s*([\w.-][\w./-]*)/(?:\s|$)")
_END_OF_A_SUBJECT = r"(?:\([^()]*\))?[*`]*\s*(?:$|[:|(—–→]|- )"
_RUNNER = re.compile(r"\b(?:npm|pnpm|yarn) +run +$")
_RUNTIMES = re.compile(r"[A-Z][a-z]+\.js|node\.js")  # Node.js, Next.js and so on, in prose
_REACH_OF_A_NO = 4  # in words
_SHORTEST = 3
_LONGEST = 300


@dataclass(frozen=True)
class StaleReference:
    """A place in an instruction file that says something which the repository does not bear out."""

    file: str
    line: int
    reference: str  # as it is written
    reason: str
    kind: Kind
    cause: str  # the thing that is gone or has changed; reports that share it are one group
    fix: str | None = None  # what to write in its place, if that is certain
    fixed: bool = False

    def fails(self, strict: bool) -> bool:
        return strict or self.kind != "doubt"


Reports = Iterator[StaleReference]


@dataclass(frozen=True, eq=False)
class Sentence:
    """A sentence, a table's row or a line of code, in its document."""

    document: Document
    passage: Passage
    line: int
    start: int  # in the passage's text
    end: int

    @property
    def file(self) -> str:
        return self.document.path

    @property
    def bases(self) -> list[str]:
        """The folders from which it may name a path."""
        return list(dict.fromkeys([posixpath.dirname(self.file), home_of(self.file), ""]))

    @property
    def is_code(self) -> bool:
        return self.passage.kind == CODE

    @property
    def is_in_a_procedure(self) -> bool:
        """Whether it is in a skill or the like, which is often copied from project to project."""
        return bool(_PROCEDURE.search(self.file))

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def spans(self) -> list[Excerpt]:
        return [span for span in self.passage.spans if self.start <= span.start < self.end]

    @cached_property
    def prose(self) -> str:
        """Its words without inline code; of a line of code, its comment."""
        if not self.is_code:
            return self.passage.prose[self.start : self.end]
        comment = _COMMENT.search(self.text)
        return comment[1] if comment else ""

    @property
    def context(self) -> tuple[str, ...]:
        """What stands above it: headings, lead-ins, and the titles of its table."""
        passage = self.passage
        return (*passage.headings, *passage.lead_ins, *(title for title, _ in passage.cells))

    def report(
        self, offset: int, written: str, reason: str, kind: Kind, cause: str
    ) -> StaleReference:
        """Return the report on the words that are `written` at an offset in its text."""
        line = self.passage.line_at(self.start + offset)
        return StaleReference(self.file, line, written, reason, kind, cause)

    @cached_property
    def is_skipped(self) -> bool:
        """Whether it is marked to be ignored, says that something is gone, or records past work."""
        passage = self.passage
        if passage.is_ignored or _DIARY.search(self.file) or has_phrase(self.prose, "gone"):
            return True
        first_word = re.match(r"[\W\d]*(\w+)\b(?![*_]*:)", self.text)
        if first_word and not self.is_code and has_phrase(first_word[1], "opens a record"):
            return True
        if any(has_phrase(lead_in, "gone") for lead_in in passage.lead_ins[-1:]):
            return True
        return any(
            has_phrase(heading, "heads a record") or re.match(r"\W*20\d\d-\d\d-", heading)
            for heading in passage.headings[1:]
        )

    @cached_property
    def wording(self) -> str:
        """Its passage and what stands above that. In code, its line and the last comment line."""
        said = self.passage.text
        if self.is_code:
            comments = re.findall(r"(?m)^\s*(?:#|//).*", said[: self.start])
            said = " ".join([*comments[-1:], self.text])
        return " ".join(" ".join([*self.context, said]).split())

    @cached_property
    def is_set_in_this_project(self) -> bool:
        """Whether nothing above it makes it part of an example, a plan or a general procedure."""
        if self.is_skipped or self.is_in_a_procedure:
            return False
        context = (_PURPOSE.sub("", above) for above in self.context)
        return not any(has_phrase(above, "heads an illustration") for above in context)

    @property
    def is_unqualified(self) -> bool:
        """Whether it is set in this project, and has no "if", "for example" or the like."""
        return self.is_set_in_this_project and not has_phrase(self.prose, "qualifies")

    @cached_property
    def is_firm(self) -> bool:
        """Whether it says how this project is. Only then is a lack reported with no history."""
        if self.passage.kind == HEADING and has_phrase(self.prose, "heads an illustration"):
            return False
        return self.is_set_in_this_project and not has_phrase(self.prose, "illustrates")


def sentences_of(document: Document) -> Iterator[Sentence]:
    """Yield the sentences, but for the notes that `init` wrote, whose examples are made up."""
    for passage in document.passages:
        if passage.line not in document.agent_notes:
            yield from sentences_in(document, passage)


def sentences_in(document: Document, passage: Passage) -> list[Sentence]:
    return [Sentence(document, passage, *each[1:]) for each in passage.sentences()]


@dataclass(frozen=True, eq=False)
class Reference:
    """A word or a link's target in a document."""

    sentence: Sentence
    line: int
    text: str
    style: Style
    before: str = ""  # what stands around it on its line
    after: str = ""
    folder: str = ""  # what a drawn tree puts it in
    is_drawn: bool = False  # it is an entry of such a tree

    def report(self, kind: Kind, target: str, fate: str, fix: str | None = None) -> StaleReference:
        """Return the report that it means `target`: a path, a name or `path::name`."""
        reason = fate if target in self.text else f"({target}) {fate}"
        return StaleReference(self.sentence.file, self.line, self.text, reason, kind, target, fix)

    @property
    def fills_its_span(self) -> bool:
        """Whether it stands alone in backticks, but for the parentheses of a call."""
        return self.before.endswith("`") and self.after.startswith(("`", "()`"))

    @property
    def ends_in_a_wildcard(self) -> bool:
        """Whether a star follows it that does not close an emphasis."""
        return self.after.startswith("*") and not (self.style == "prose" and "**" in self.before)

    @property
    def section(self) -> tuple[str, ...]:
        return (self.sentence.file, *self.sentence.passage.headings)

    @property
    def lead(self) -> str:
        """The prose of its sentence that comes before it."""
        sentence = self.sentence
        said = sentence.prose if sentence.is_code else sentence.text
        itself = re.search(rf"(?<!\w){re.escape(self.text)}(?!\w)", said)
        return sentence.prose[: itself.start()] if itself else sentence.prose

    @property
    def is_firm(self) -> bool:
        """Whether it is named as a part of this project, whatever is then said that it does."""
        sentence = self.sentence
        if sentence.is_firm:
            return True
        if not sentence.is_set_in_this_project or sentence.passage.kind == HEADING:
            return False
        return not has_phrase(self.lead, "illustrates") and not has_phrase(sentence.prose, "doubts")

    @property
    def is_rejected(self) -> bool:
        """Whether its clause advises against it, which holds just as well once it is gone."""
        clause = re.split(r"[,;:(—] ", self.lead)[-1]
        return has_phrase(" ".join(clause.split()[-_REACH_OF_A_NO:]), "rejects")

    @property
    def opens_an_item(self) -> bool:
        """Whether it is what a list's item or a table's row is about."""
        sentence = self.sentence
        if sentence.start or sentence.passage.kind not in (ITEM, ROW):
            return False
        return bool(re.match(rf"[|*`\s]*{re.escape(self.text)}{_END_OF_A_SUBJECT}", sentence.text))

    @cached_property
    def path(self) -> str:
        """The path in it, if any, without a line number, a name in it or a wildcard's part."""
        if self.style in ("link", "whole span"):
            return self.text
        text = re.split("[:#]", self.text.replace("\\", "/").removeprefix("@"))[0]
        if self.style != "prose" and self.after.startswith(phrases.WILDCARDS):
            text = text[: text.rfind("/") + 1]
        if not text.strip("./") or text.startswith(("~", "$", "-")) or _RUNNER.search(self.before):
            return ""
        # It may be only a path's tail, as in `*.test.ts` or `{name}/index.ts`.
        follows_a_star = self.style != "prose" and self.before.endswith("*")
        if follows_a_star or (not text[0].isalnum() and self.before.endswith(("}", "]", ")", ">"))):
            return ""
        if "/" not in text:
            return text if self._may_be_file_name(text) else ""
        is_route = text.startswith("/") and not phrases.looks_like_a_path(text)
        is_in_a_tutorial = not self.sentence.is_firm and phrases.is_surely_made_up(text)
        return "" if is_route or is_in_a_tutorial else text

    @property
    def ending(self) -> str:
        """How the paths end for which its own may be short."""
        return posixpath.normpath(self.path).lstrip("/")

    @cached_property
    def places(self) -> list[str]:
        """Where its path would be: from the document's folder, the root or a drawn tree."""
        written = self.text if self.is_drawn else self.path
        # The top of a drawing is often the repository's own name.
        tops = [self.folder, self.folder.partition("/")[2]] if self.folder else [""]
        bases = [""] if written.startswith("/") else self.sentence.bases
        return places_from([posixpath.join(base, top) for base in bases for top in tops], written)

    @property
    def is_plausible_path(self) -> bool:
        """Whether it is written as a real folder, or as a file of a usual kind."""
        is_usual = phrases.has_usual_ending(self.path) or self.path.endswith("/")
        return is_usual and not is_placeholder(self.path)

    def _may_be_file_name(self, text: str) -> bool:
        if self.after.startswith("("):
            return False
        if self.folder:
            return True
        if self.style == "prose" and _RUNTIMES.fullmatch(text):
            return False
        if is_instruction_file(text):  # said of whichever file the agent reads
            return False
        if text in WORDS["usual files"] and has_phrase(self.sentence.prose, "generalises"):
            return False
        return phrases.looks_like_a_path(text)


def references_in(sentences: list[Sentence]) -> list[Reference]:
    """Return the references in the sentences that are not passed over."""
    references: list[Reference] = []
    for passage, in_passage in groupby(sentences, key=lambda sentence: sentence.passage):
        if passage.kind == CODE:
            references += _code_block(in_passage)
        else:
            references += chain.from_iterable(map(_inline, in_passage))
    return [reference for reference in references if not reference.sentence.is_skipped]


def _inline(sentence: Sentence) -> Iterator[Reference]:
    for span in sentence.spans:
        yield from _span(sentence, span)
    for link in sentence.passage.links:
        href = link.text.removeprefix("mdc:")  # as Cursor's rules link to files
        if sentence.start <= link.start < sentence.end and not _NOT_A_FILE_LINK.match(href):
            yield Reference(sentence, link.line, unquote(re.split("[#?]", href)[0]), "link")
    yield from _words(sentence, sentence.line, sentence.prose.replace("\\_", "_"), "prose")


def _span(sentence: Sentence, span: Excerpt) -> Iterator[Reference]:
    source = sentence.passage.text
    before = source[max(0, span.start - _LONGEST) : span.start].rpartition("\n")[2]
    after = source[span.end : span.end + _LONGEST].partition("\n")[0]
    is_path = "/" in span.text and re.fullmatch(r"[\w./@\[\]() -]+", span.text)
    if is_path and re.search(r"[\[( ]", span.text):
        yield Reference(sentence, span.line, span.text, "whole span")
    for word in _words(sentence, span.line, span.text, "span"):
        yield replace(word, before=f"{before}`{word.before}", after=f"{word.after}`{after}")


def _code_block(lines: Iterator[Sentence]) -> Iterator[Reference]:
    open_folders: list[tuple[int, str]] = []  # in a drawn tree: the column and name of each
    for sentence in lines:
        text = sentence.text
        drawn_name = folder = ""
        branch = _BRANCH.match(text)
        if not branch and open_folders and sentence.passage.language in ("", "text", "txt"):
            branch = _INDENTED.match(text)
        if branch:
            column, drawn_name = len(branch[1]), branch[2]
            open_folders = [(start, name) for start, name in open_folders if start < column]
            folder = "/".join(name for _, name in open_folders)
            open_folders.append((column, drawn_name.rstrip("/")))
        elif top := _TOP_OF_A_DRAWING.match(text):
            open_folders = [(-1, top[1])]
        for word in _words(sentence, sentence.line, text, "fence"):
            yield replace(word, folder=folder, is_drawn=True) if word.text == drawn_name else word


def _words(sentence: Sentence, first_line: int, text: str, style: Style) -> Iterator[Reference]:
    for line, row in enumerate(_URL.sub(" ", text).split("\n"), first_line):
        matches = list(_WORD.finditer(row))
        if not row.isascii():
            matches += _ASCII_WORD.finditer(row)
        for match in matches:
            word = match[0].rstrip(".:#\\-")
            start, end = match.start(), match.start() + len(word)
            if not _SHORTEST <= len(word) <= _LONGEST:
                continue
            is_ordinary_word = style == "prose" and word.isalpha() and word.islower()
            if is_ordinary_word and not row.startswith("(", end):
                continue
            before = row[max(0, start - _LONGEST) : start]
            yield Reference(sentence, line, word, style, before, row[end : end + _LONGEST])
