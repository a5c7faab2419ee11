"""The sentences of a document, and how far each can be held against the repository."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from aletheia.documents.document import CODE, HEADING, Document, Excerpt, Passage
from aletheia.instructions.finding import home_of
from aletheia.text.terms import identifier_parts
from aletheia.text.wordlists import sections, word_sets

WORDS = word_sets("audit")

_PROCEDURE = re.compile(r"(?:^|/)\.(?:claude|agents)/(?:commands|agents|skills)/|rules/workflows/")
_DIARY = re.compile(r"(?i)(?:^|/)memory-bank/(?:.*/)?(?:progress|decisionLog|archive/.*)\.md$")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|<-|←|--\s|—)(.*)")
_PURPOSE = re.compile(r" to avoid(?= \w)")  # which, unlike "what to avoid", heads no bad example
_UNFINISHED = re.compile(r"[<>{}$%…]|\.\.\.(?!$)|(?:^|/)path/to\b|(?<![\dv])[12]\.[a-z]+$")
_OF_THE_SPEAKER = frozenset(("your", "my", "foo", "bar", "baz", "xxx", "xyz", "example"))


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
    def home(self) -> str:
        return home_of(self.file)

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

    def line_at(self, offset: int) -> int:
        return self.passage.line_at(self.start + offset)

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
        return any(map(_heads_a_record, passage.headings[1:]))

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

    @cached_property
    def is_firm(self) -> bool:
        """Whether it says how this project is. Only then is a lack reported with no history."""
        if not self.is_set_in_this_project:
            return False
        if self.passage.kind == HEADING and has_phrase(self.prose, "heads an illustration"):
            return False
        return not has_phrase(self.prose, "illustrates")


def sentences_of(document: Document) -> Iterator[Sentence]:
    """Yield the sentences, but for the notes that `init` wrote, whose examples are made up."""
    for passage in document.passages:
        if passage.line in document.agent_notes:
            continue
        for excerpt in passage.sentences():
            yield Sentence(document, passage, excerpt.line, excerpt.start, excerpt.end)


@lru_cache(maxsize=4096)  # headings are asked about for every sentence under them
def has_phrase(text: str, heading: str) -> bool:
    """Return whether the text has one of the phrases under a heading of the audit's word list."""
    words = " ".join(text.lower().replace("’", "'").split())
    return bool(phrase_pattern("audit", heading).search(words))


def is_placeholder(text: str) -> bool:
    """Return whether a name or path may be made up, as `my-app/src` and `test_name` are."""
    return bool(_UNFINISHED.search(text)) or not WORDS["placeholders"].isdisjoint(_parts(text))


def is_surely_made_up(text: str) -> bool:
    """Return whether it is so plainly made up that a namesake in history means nothing."""
    return not _OF_THE_SPEAKER.isdisjoint(_parts(text.partition("/")[0])[:1])


def _heads_a_record(heading: str) -> bool:
    return has_phrase(heading, "heads a record") or bool(re.match(r"\W*20\d\d-\d\d-", heading))


def _parts(text: str) -> list[str]:
    words = re.findall(r"[A-Za-z]+", text)
    return [part.lower() for word in words for part in identifier_parts(word)]


@cache
def phrase_pattern(word_list: str, heading: str) -> re.Pattern[str]:
    """Return a pattern for the phrases under a heading. Those in ASCII must be whole words."""
    lines = sections(word_list)[heading]
    phrases = [phrase.strip() for line in lines for phrase in line.split(",")]
    words = "|".join(re.escape(phrase) for phrase in phrases if phrase.isascii())
    others = [re.escape(phrase) for phrase in phrases if not phrase.isascii()]
    return re.compile("|".join([rf"(?<![\w/.-])(?:{words})(?![\w/-])", *others]))
