"""Cutting a document into statements, each of which makes sense alone, and telling their kinds."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

from aletheia.documents.markdown import CODE, HEADING, HTML, ITEM, ROW, Document, Excerpt, Passage
from aletheia.documents.statements import ONLY_IMPORTS
from aletheia.instructions.audit.references import Sentence, references_in, sentences_in
from aletheia.instructions.finding import home_of
from aletheia.instructions.phrases import phrase_pattern
from aletheia.instructions.tasks import calls_in
from aletheia.model import DECISION, FACT, RULE
from aletheia.text.display import shorten
from aletheia.text.terms import terms
from aletheia.text.wordlists import word_sets

_INDEX_ENTRY = re.compile(r"[\W\d]*\[[^\]]*\]\((?:[^):]*\.md|(?=#))(?:#[^)]*)?\)\**(?:$| [-–—]|:)")
_BLANK_TO_FILL = re.compile(r"\[[^\]]*\]|(?i:tbd|todo|n/a|none)\W*")
_NAMED_PROCEDURE = re.compile(
    r"(?:^|/)\.(?:claude|agents)/(command|agent|skill)s/(.+?)(?:/SKILL)?\.md$"
)
_NAMES_THE_FILE = re.compile(r"(?i)\W*(?:[\w.-]+\.mdc?|claude|agents?|gemini|memory)\W*")
_MOST_HEADINGS = 2
_LONGEST_CONTEXT = 120  # characters of each part
_LONGEST_ITEM = 400  # above this, an item is cut into sentences as a paragraph is
_LEAST_TERMS = 2
_TRAILING_COMMENT = re.compile(r"\s+#+\s+(?=[^\"']*(?:(?:\"[^\"]*\"|'[^']*')[^\"']*)*$|[^\"]*$)")
_REMARK = re.compile(r"\S*\s+(?:#+|//|<-+|←|-+|—|–)?\s*(\S.*)")
_FILE_OF_RULES = re.compile(r"(?:^|/)(?:\.\w*rules(?:/|$)|\.\w+/(?:rules|instructions)/)|\.mdc$")
WORDS = word_sets("importing")

_CODE = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
_LINK = re.compile(r"(!?)\[([^\[\]]*)\]\(\s*<?([^()\s>]*)>?(?: \"[^\"]*\")?\)")
_EMPHASIS = re.compile(r"(?<![\w*/.])(\*{1,3})(?=[^\s*/.])(.{1,400}?)(?<=[^\s*])\1(?![*/A-Za-z])")
_TAG = re.compile(r"(?i)</?(?:a|b|br|details|div|em|h\d|i|img|p|strong|sub|summary)\b[^<>]*>")
_COMPONENT = re.compile(r"^<([A-Z]\w+)>(.*)</\1>$")  # of MDX, such as <Note>
_CHECKBOX = re.compile(r"^\[[ xX]\] |^\[![A-Z]+\] ")
_AFTER_A_LABEL = re.compile(r"(?<!:)[:：](?: |$)| [-–—→]+ |：")
_LONGEST_LABEL = 80


@dataclass(frozen=True, eq=False)
class WrittenStatement:
    """A sentence, an item, a row, a command, or an entry of a drawn tree."""

    origin: Sentence  # the part of a passage that it was made from
    text: str
    context: tuple[str, ...] = ()  # headings and lead-ins, outermost first
    body: str = ""  # an example or a reason that goes with it

    @cached_property
    def claim(self) -> str:
        return f"{' > '.join(self.context)}: {self.text}" if self.context else self.text

    def part(self, start: int, end: int, text: str) -> Self:
        """Return the statement that is made from some of its passage."""
        origin = replace(self.origin, line=self.origin.passage.line_at(start), start=start, end=end)
        return replace(self, origin=origin, text=text)


def statements_of(document: Document) -> list[WrittenStatement]:
    """Return what the document says, in its order."""
    passages = _worth_reading(document)
    statements: list[WrittenStatement] = []
    for passage, following in zip(passages, [*passages[1:], None], strict=False):
        if passage.kind == HEADING:
            continue
        # Each statement of the passage is made from this one.
        origin = Sentence(document, passage, passage.line, 0, len(passage.text))
        whole = WrittenStatement(origin, passage.text, _context(document, passage))
        if passage.kind == CODE:
            statements += _in_block(whole) or _example(whole, statements)
        elif _explains(passage, statements):
            statements[-1] = _with_body(statements[-1], passage.text.strip())
        else:
            said = _in_prose(whole)
            if said and following and _only_leads_to(said[-1], following):
                said.pop()
            statements += filter(_says_something, said)
    return statements


def _worth_reading(document: Document) -> list[Passage]:
    our_lines = document.agent_notes
    our_headings = {
        each.text for each in document.passages if each.kind == HEADING and each.line in our_lines
    }
    passages = []
    for passage in document.passages:
        if passage.is_ignored or passage.line in our_lines or _is_navigation(passage):
            continue
        headings = tuple(title for title in passage.headings if title not in our_headings)
        passages.append(replace(passage, headings=headings))
    return passages


def _is_navigation(passage: Passage) -> bool:
    """Return whether the passage only points elsewhere, as an index or a link's definition does."""
    if passage.kind == HTML and passage.links and passage.text.lstrip().startswith("["):
        return True
    if passage.kind == ITEM:
        titles = [label_of(plain(title)) for title in (*passage.headings[-1:], *passage.lead_ins)]
        if any(len(title.split()) <= 4 and has_phrase(title, "heads contents") for title in titles):
            return True
    is_an_entry = passage.kind == ITEM and _INDEX_ENTRY.match(passage.text)
    return bool(is_an_entry or ONLY_IMPORTS.fullmatch(passage.text.strip()))


def _context(document: Document, passage: Passage) -> tuple[str, ...]:
    headings = [plain(title) for title in passage.headings]
    titles = [each for each in document.passages[:1] if each.kind == HEADING]
    if len(headings) > 1 and titles and plain(titles[0].text) == headings[0]:
        del headings[0]  # the document's title says little about any one section
    headings = [title for title in headings if not _NAMES_THE_FILE.fullmatch(title)]
    lead_ins = [label_of(_last_sentence(plain(text))) for text in passage.lead_ins]
    parts = [*headings[-_MOST_HEADINGS:], *lead_ins]
    if procedure := _NAMED_PROCEDURE.search(document.path):
        parts.insert(0, f"{procedure[1]} {posixpath.basename(procedure[2])}")
    if home := home_of(document.path):
        parts.insert(0, f"{home}/")
    tidy = [re.sub(r"^(?:[^\w`(.@/]|\d+\. )+", "", part).rstrip(":：. ") for part in parts]
    return tuple(dict.fromkeys(shorten(part, _LONGEST_CONTEXT) for part in tidy if part))


def _last_sentence(text: str) -> str:
    return re.split(r"(?<=[a-z`)][.!?]) (?=[A-Z])", text)[-1] if text.endswith(":") else text


def _in_prose(whole: WrittenStatement) -> list[WrittenStatement]:
    """Return a statement for each sentence, together with those that lean on it."""
    passage, text = whole.origin.passage, whole.text
    if passage.kind == ROW:
        return [replace(whole, text=_row_in_words(passage))]
    starts = {0, *(label.start() for label in re.finditer(r"(?m)^\*\*.+?:", text))}
    is_one_thought = passage.kind == ITEM or text.startswith("**")
    if not is_one_thought or len(text) > _LONGEST_ITEM:
        for sentence in passage.sentences():
            is_a_fragment = len(terms(sentence.text)) < _LEAST_TERMS
            if first_word(sentence.text) not in WORDS["continues"] and not is_a_fragment:
                starts.add(sentence.start)
    bounds = pairwise([*sorted(starts), len(text)])
    return [whole.part(start, end, plain(text[start:end])) for start, end in bounds]


def _row_in_words(row: Passage) -> str:
    cells = [(plain(title), plain(cell)) for title, cell in row.cells]
    filled = [(title, cell) for title, cell in cells if re.search(r"[^\s–—-]", cell)]
    if len(filled) < 2:
        return ""
    if len(cells) == 2 and re.fullmatch(r"(?i)description|purpose|role|what.*|", cells[1][0]):
        return f"{cells[0][1]} - {cells[1][1]}"
    others = [f"{title}: {cell}" if title else cell for title, cell in filled[1:]]
    return f"{filled[0][1]} - {'; '.join(others)}"


def _only_leads_to(statement: WrittenStatement, following: Passage) -> bool:
    """Return whether all of it is in the context of what follows, as a list's label is."""
    own = " ".join(statement.origin.passage.text.split())
    if own not in following.lead_ins:
        return False
    is_only_a_label = len(parts_of(statement.text)) == 1
    is_short = len(statement.text.split()) <= 5 and not statement.text.endswith(".")
    fits = len(statement.text) <= _LONGEST_CONTEXT
    return is_only_a_label and fits and (is_short or statement.text.endswith((":", "：")))


def _says_something(statement: WrittenStatement) -> bool:
    text = statement.text
    if has_phrase(text, "says nothing") or _BLANK_TO_FILL.fullmatch(text):
        return False
    if statement.origin.passage.kind == ITEM and statement.context:
        return bool(terms(text)) and not (text.endswith(":") and len(text.split()) < 4)
    is_an_order = len(text.split()) > 1 and text.endswith((".", "!"))
    return len(terms(text)) >= _LEAST_TERMS or (is_an_order and bool(terms(text)))


def _explains(passage: Passage, statements: list[WrittenStatement]) -> bool:
    """Return whether the passage is the "Why:" of the statement before it."""
    if not statements or statements[-1].origin.passage.headings != passage.headings:
        return False
    label, *rest = parts_of(plain(passage.text)) or [""]
    return bool(rest) and len(label.split()) <= 3 and has_phrase(label, "explains")


def _example(whole: WrittenStatement, statements: list[WrittenStatement]) -> list[WrittenStatement]:
    """Make a block the body of the statement that leads to it, or else of its own lead-in."""
    block, context = whole.origin.passage, whole.context
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
    body = f"{fence}{block.language}\n{block.text}\n{fence}"
    if statements:
        before = statements[-1].origin.passage
        is_its_lead_in = " ".join(before.text.split()) in block.lead_ins[-1:]
        if is_its_lead_in or (before.headings == block.headings and not block.lead_ins):
            statements[-1] = _with_body(statements[-1], body)
            return []
    if not context or not block.lead_ins:
        return []
    return [WrittenStatement(whole.origin, f"{context[-1]} (see the body)", context[:-1], body)]


def _with_body(statement: WrittenStatement, text: str) -> WrittenStatement:
    return replace(statement, body="\n\n".join(filter(None, [statement.body, text])))


def _in_block(whole: WrittenStatement) -> list[WrittenStatement]:
    """Return the block's statements. An example, a script or a diagram has none of its own."""
    block = whole.origin.passage
    if re.search(r"[├└]─|[|`+]-- ", block.text):
        return list(_entries(whole))
    lines = [_TRAILING_COMMENT.split(command.text)[0] for command in block.commands()]
    programs = [line.split()[0] for line in lines]
    runs_on = any("<<" in line or line.count('"') % 2 for line in lines)
    if not lines or runs_on or not WORDS["shell keywords"].isdisjoint(programs):
        return []
    is_shell = block.language or programs[0] in WORDS["programs"] or programs[0].startswith("./")
    return list(_commands(whole)) if is_shell else []


def _commands(whole: WrittenStatement) -> Iterator[WrittenStatement]:
    folder = ""
    for comment, commands in _under_comments(whole.origin.passage):
        steps = []
        for command in commands:
            code, *remark = _TRAILING_COMMENT.split(command.text, maxsplit=1)
            steps.append(as_code(code) + "".join(f" - {words}" for words in remark))
        calls = calls_in(" && ".join(_TRAILING_COMMENT.split(each.text)[0] for each in commands))
        moves = [call for call in calls if call.program == "cd" and len(call.words) > 1]
        if not calls or len(moves) < len(calls):
            text = f"{comment}: {', '.join(steps)}" if comment else ", ".join(steps)
            statement = whole.part(commands[0].start, commands[-1].end, text)
            place = (f"after {as_code('cd ' + folder)}",) if folder and not moves else ()
            yield replace(statement, context=(*whole.context, *place))
        # A `cd` that is joined to a command is meant for that line alone.
        for command in commands:
            if match := re.fullmatch(r"cd +([^\s;&|]+)(?:\s+#.*)?", command.text):
                folder = posixpath.normpath(posixpath.join(folder, match[1])).removeprefix(".")


def _under_comments(block: Passage) -> Iterator[tuple[str, list[Excerpt]]]:
    """Yield each comment with the commands below it. One with its own remark stands alone."""
    comment, end = "", 0
    group: list[Excerpt] = []
    for command in block.commands():
        between = block.text[end : command.start]
        end = command.end
        is_new_part = "#" in between or between.count("\n") > 1
        has_remark = any(_TRAILING_COMMENT.search(each.text) for each in (command, *group))
        if group and (is_new_part or has_remark or not comment):
            yield comment, group
            group = []
        if is_new_part:
            remarks = re.findall(r"(?m)^\s*#+ +(.*\w.*)", between.rpartition("\n\n")[2])
            comment = " ".join(remark.strip() for remark in remarks).rstrip(":.")
        group.append(command)
    yield comment, group


def _entries(whole: WrittenStatement) -> Iterator[WrittenStatement]:
    """Yield each entry that has a remark, under its whole path."""
    lines = sentences_in(whole.origin.document, whole.origin.passage)
    entries = {entry.line: entry for entry in references_in(lines) if entry.is_drawn}
    for entry in entries.values():
        remark = _REMARK.match(entry.after)
        if remark and re.search(r"\w", remark[1]):
            name = entry.text + entry.after.partition(" ")[0]
            path = as_code(posixpath.join(entry.folder, name))
            text = f"{path} - {' '.join(remark[1].split())}"
            yield replace(whole, origin=entry.sentence, text=text)


def kind_of(statement: WrittenStatement, *, is_doubted: bool) -> str:
    """Return the kind that its words or its file's type make plain, or else the likeliest."""
    text, nearest = statement.text, statement.context[-1:]
    if statement.origin.is_code and not statement.body:
        return FACT
    if has_phrase(text, "decides"):
        return DECISION
    clauses = [clause for part in parts_of(text) for clause in re.split(r"[.;,!] ", part)]
    demands = any(has_phrase(part, "demands") for part in (text, *nearest))
    # The `type` of one of Claude Code's memories may stand under `metadata`.
    settings = statement.origin.document.front_matter
    metadata = settings.get("metadata")
    nested = metadata.get("type") if isinstance(metadata, dict) else None
    is_feedback = str(settings.get("type") or nested).lower() == "feedback"
    if is_feedback or demands or any(map(_is_a_demand, (*clauses, *nearest))):
        return RULE
    if any(has_phrase(part, "heads decisions") for part in statement.context):
        return DECISION
    return RULE if not is_doubted and _seems_a_rule(statement) else FACT


def _is_a_demand(clause: str) -> bool:
    # "Never retries" tells what code does, and "never retry" what people are to do.
    describes = re.match(r"(?i)\W*(?:always|never) [a-z]+[^su\W]s\b", clause)
    opening = re.sub(r"^\W+", "", _prose(clause))
    return not describes and bool(phrase_pattern("importing", "opens a demand").match(opening))


def _seems_a_rule(statement: WrittenStatement) -> bool:
    document, passage = statement.origin.document, statement.origin.passage
    if document.globs or _FILE_OF_RULES.search(document.path):
        return True
    *labels, last_part = parts_of(statement.text) or [""]
    # "Run one test: `pytest -k name`" only says how.
    is_labelled_code = labels and [span[0] for span in _CODE.finditer(last_part)] == [last_part]
    says_how = re.match(r"(?i)\W*(?:run .*`|use `[^`]+` to )", last_part)
    if passage.kind == ROW or is_labelled_code or says_how:
        return False
    if any(has_phrase(part, "heads rules") for part in (*passage.headings[-1:], *passage.lead_ins)):
        return True
    is_a_sentence = len(last_part.split()) > 2 and not statement.text.startswith("`")
    return is_a_sentence and first_word(last_part) in WORDS["orders"]


def plain(markdown: str) -> str:
    """Return the text on one line, with its inline code but no emphasis, tags or link syntax."""
    text = _COMPONENT.sub(r"\2", " ".join(markdown.replace("\0", "").split()))
    spans = iter([match[0] for match in _CODE.finditer(text)])
    text = _CHECKBOX.sub("", _TAG.sub(" ", _CODE.sub("\0", text)))
    text = _EMPHASIS.sub(r"\2", _LINK.sub(_link_in_words, text)).replace("\\_", "_")
    return re.sub("\0", lambda _: next(spans), " ".join(text.split()))


def _link_in_words(link: re.Match[str]) -> str:
    is_image, words, target = link[1], link[2], link[3].removeprefix("mdc:")
    if is_image:
        return "\0" * link[0].count("\0")
    if not target or target.startswith("#") or target.removeprefix("./") == words:
        return words
    return f"{words} ({target})"


def as_code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def parts_of(text: str) -> list[str]:
    """Return the text cut after each label: `Linting: ruff - quick` has three parts."""
    masked = _CODE.sub(lambda span: "x" * len(span[0]), text)
    parts, start = [], 0
    for mark in _AFTER_A_LABEL.finditer(masked):
        parts.append(text[start : mark.start()])
        start = mark.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def label_of(text: str) -> str:
    """Return what a lead-in is about: its opening label if it has a short one, else all of it."""
    parts = parts_of(text)
    return parts[0] if parts and len(parts[0]) <= _LONGEST_LABEL else text.rstrip(":： ")


def has_phrase(text: str, heading: str) -> bool:
    """Return whether the prose has one of the phrases under a heading of the word list."""
    return bool(phrase_pattern("importing", heading).search(_prose(text)))


def first_word(text: str) -> str:
    match = re.match(r"[^\w`]*([^\W\d]+)(?![\w/-]|\.\w)", text)
    return match[1].lower() if match else ""


def _prose(text: str) -> str:
    return _CODE.sub("code", text).lower().replace("’", "'")
