"""Writing the successors of paths and names into the documents, where that keeps the meaning.

"The CLI is in old.py" means the thing. "Never add old.py back" means the old name, and a rewrite
would make nonsense of it. No list of words can tell all of the second sort, so a rewrite needs a
reason: git shows that the words were written while the name was good, or they have one of a few
forms that only point. Any sign of doubt then overrules that reason.
"""

import os
import re
from dataclasses import replace
from pathlib import Path

from aletheia.documents.markdown import CODE, Document
from aletheia.errors import AletheiaError
from aletheia.instructions.audit.losses import LossHistory
from aletheia.instructions.audit.references import Reference, Sentence, StaleReference
from aletheia.instructions.phrases import WORDS, has_phrase
from aletheia.repo.atomic import remove_drafts, write_atomically
from aletheia.repo.git.log import Commit
from aletheia.text.decoding import decode, decode_losslessly

_NEARBY = 3  # lines before and after a passage
_LEAST_ENGLISH = 0.05  # the share of a document's words that are among the commonest in English
_DOUBTS = ("gone", "opens a record", "heads a record", "may mean the name")
_MARKS = re.compile(r"~~|<(?:s|del|strike)>|[→⇒≠✗✘❌🚫⛔?？]|[-=]>|!=|\b(?:foo|baz)\b")
_THING = re.compile(r"\[[^\]]*\]\([^)]*\)|`[^`\s]+`|[\w.-]+/[\w./-]*\w")
_POINTER = re.compile(
    r"(?:always )?(?:see|read|edit|run|call|use) @(?:(?:,| and) @)*(?: first| (?:for|to) [\w ]+)?"
    r"|[\w @]+ (?:is|are|lives?) (?:defined |implemented )?in @"
    r"|@ (?:holds|contains|handles|defines|implements) [\w ]+"
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_COMMENT = r"<!--.*?(?:-->|$)"


def safe_fix(
    reference: Reference, fix: str | None, history: LossHistory, loss: Commit | None
) -> str | None:
    """Return the fix if it keeps the passage's meaning. `loss` is the commit that took the name."""
    if fix is None or fix == reference.text:
        return None
    sentence = reference.sentence
    if _is_in_doubt(reference, fix) or _has_new_name_nearby(reference, fix):
        return None
    if _only_points(sentence):
        return fix
    if not _is_english(sentence):  # in which alone the signs of doubt are known well
        return None
    earlier = history.sentences_at(loss.parents[0] if loss else str(history.head), sentence.file)
    return fix if any(each.wording == sentence.wording for each in earlier) else None


def _is_in_doubt(reference: Reference, fix: str) -> bool:
    wording = reference.sentence.wording
    # A move to `archive/` or to a `.bak` file retires the thing.
    new_words = set(re.findall(r"[a-z]+", fix)) - set(re.findall(r"[a-z]+", reference.text))
    said = re.sub(r"\b_+|_+\b", " ", " ".join([wording, *new_words]))
    if _MARKS.search(wording) or reference.sentence.passage.language == "diff":
        return True
    return any(has_phrase(said, doubt) for doubt in _DOUBTS)


def _is_english(sentence: Sentence) -> bool:
    if re.search(r"[^\W\x00-\x7f]", sentence.wording):
        return False
    prose = " ".join(each.prose for each in sentence.document.passages if each.kind != CODE)
    words = re.findall(r"\w+", prose.lower())
    return sum(word in WORDS["english"] for word in words) >= _LEAST_ENGLISH * len(words)


def _has_new_name_nearby(reference: Reference, fix: str) -> bool:
    """Return whether the writer knew both names, and so may have been telling them apart."""
    sentence, passage = reference.sentence, reference.sentence.passage
    first, last = passage.line, passage.line_at(len(passage.text))
    lines = sentence.document.text.split("\n")[max(0, first - 1 - _NEARBY) : last + _NEARBY]
    nearby = "\n".join([*sentence.context, *lines])
    old_parts, new_parts = (re.findall(r"[\w.-]+", text) for text in (reference.text, fix))
    names = [fix, *(part for part in new_parts[-1:] if part not in old_parts)]
    either = "|".join(map(re.escape, names))
    others = nearby.replace(reference.text, " ") if fix in reference.text else nearby
    return bool(re.search(rf"(?<![\w-])(?:{either})(?![\w-])", others, re.ASCII))


def _only_points(sentence: Sentence) -> bool:
    """Return whether all that the passage says is "See X" or the like, under plain headings."""
    passage = sentence.passage
    if sentence.is_code or passage.lead_ins:
        return False
    words = re.findall(r"[\w-]+", " ".join(passage.headings).lower())
    unknown = set(words) - WORDS["plain headings"]
    # One word of the document's title may be the project's name.
    title = re.match(r"# (.*)", sentence.document.text.lower())
    if len(unknown) > 1 or any(not title or word not in title[1] for word in unknown):
        return False
    form = _THING.sub("@", " ".join(passage.text.lower().split()))
    return bool(_POINTER.fullmatch(form.removesuffix(".")))


def apply_fixes(
    root: str, documents: list[Document], reports: list[StaleReference]
) -> tuple[list[StaleReference], list[str]]:
    """Rewrite what has a fix. Return the reports, marked, and a note for each file left alone."""
    fixed: set[StaleReference] = set()
    notes = []
    for document in documents:
        if fixable := [each for each in reports if each.fix and each.file == document.path]:
            try:
                fixed |= _rewrite(OpenFile(root, document), fixable)
            except (AletheiaError, OSError, UnicodeError) as error:
                notes.append(f"{document.path} was not fixed: {error}")
    return [replace(report, fixed=report in fixed) for report in reports], notes


class OpenFile:
    """A document's text as it is on disk, line ends included."""

    def __init__(self, root: str, document: Document) -> None:
        self._location = os.path.join(root, document.path)
        content = Path(self._location).read_bytes()
        if decode(content).replace("\r", "\n") != document.text:
            raise AletheiaError("it changed during the audit; run this again")
        self._bom, self.text, self._encoding = decode_losslessly(content)

    def save(self, text: str) -> None:
        """Write a new text in the file's own encoding."""
        if text != self.text:
            content = self._bom + text.encode(self._encoding, "surrogateescape")
            write_atomically(self._location, content)
            remove_drafts(self._location)


def _rewrite(file: OpenFile, reports: list[StaleReference]) -> set[StaleReference]:
    fixed: set[StaleReference] = set()
    lines = _LINE.findall(file.text)
    for number in {report.line for report in reports}:
        on_line = [report for report in reports if report.line == number]
        fixes = {report.reference: str(report.fix) for report in on_line}
        lines[number - 1], replaced = _with_fixes(lines[number - 1], fixes)
        fixed.update(report for report in on_line if report.reference in replaced)
    file.save("".join(lines))
    return fixed


def _with_fixes(line: str, fixes: dict[str, str]) -> tuple[str, set[str]]:
    """Return the line with whole words replaced outside comments, and those that it had."""
    olds = "|".join(map(re.escape, sorted(fixes, key=len, reverse=True)))
    pattern = re.compile(rf"{_COMMENT}|(?<![\w./\\-])({olds})(?![\w/\\-]|\.\w)", re.ASCII)
    fixed_line = pattern.sub(lambda match: fixes.get(match[1], match[0]), line)
    return fixed_line, set(pattern.findall(line))
