"""Stated values and defaults that the code contradicts."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.pin import pin
from aletheia.claims import quantities
from aletheia.claims.paths import path_like_words
from aletheia.claims.reader import read
from aletheia.claims.words import ASIDE, KEYWORD, OTHER, Word, has_code_shape
from aletheia.code import names
from aletheia.code.declaration import leaf_of, owner_of
from aletheia.code.facts import Fact, is_literal, kind_of
from aletheia.code.resolve import Resolver
from aletheia.errors import AletheiaError, Unreadable
from aletheia.instructions.audit.reports import VALUE, StaleReference
from aletheia.instructions.audit.sentences import Sentence, has_phrase
from aletheia.instructions.audit.worktree_index import WorkTreeIndex, is_comment, is_sample
from aletheia.instructions.audit.written_paths import has_usual_ending
from aletheia.repo.paths import base_name, folder_of

_NAME = r"(?P<name>[A-Za-z_][\w.]*\w)"
_CONSTANT = r"(?P<name>[A-Z][A-Z\d]*_[A-Z\d_]+)"
_NUMBER = r"`?-?\d[\d,_.]*(?<![,.])`?(?: ?[A-Za-z]+)?"
_VALUE = rf"(?P<value>{_NUMBER}|`[^`]+`|\"[^\"]+\"|[Tt]rue|[Ff]alse)"
_ENDS = r"(?=[*`]*\s*(?:$|[,.;)|(—–]|-\s|by default))"
_IN_A_FILE = r"(?= in (?:\[|\S+\.[a-z]))"
_DEFAULT = r"\b[Dd]efault(?:s to|s|(?: value)? is| of)?[*:= ]+"
_FORMS = (
    re.compile(rf"`{_NAME}`[^`]{{0,120}}?{_DEFAULT}{_VALUE}{_ENDS}"),
    re.compile(rf"^[*\s]*{_NAME}[*:\s][^`]{{0,120}}?{_DEFAULT}{_VALUE}{_ENDS}"),
    re.compile(rf"`{_NAME}` is {_VALUE} by default"),
    re.compile(rf"`{_CONSTANT}`\**(?: is(?: set to)?| =) {_VALUE}(?:{_ENDS}|{_IN_A_FILE})"),
    re.compile(rf"`{_CONSTANT}`\**(?:: | \()(?P<value>{_NUMBER}){_ENDS}"),
    re.compile(rf"`{_CONSTANT} = (?P<value>[^`]+)`"),
)
# "Batch size: 45", under a heading that names the file with `batch_size` in it.
_LABELLED = re.compile(r"[*\s]*([A-Za-z]+(?: [a-z]+){1,2})\**:\** (\d[\d.]*)(?: [a-z]+)?\s*$")
_GIVES_AN_AMOUNT = re.compile(r"[* ]*(?:[a-z]+ ){1,6}(?![01]\b)\d[\d.]*[A-Za-z]{0,2}(?![\w+-])")
_MOST_PARSED = 12


class _StatedValue(NamedTuple):
    name: str
    value: Word
    offset: int


class _Setting(NamedTuple):
    """A place where code gives a name a value."""

    path: str
    line: int
    value: str  # as a fact spells it
    is_default: bool
    owner: str  # the type or function in whose body it is set


def stale_values(sentence: Sentence, today: WorkTreeIndex) -> Iterator[StaleReference]:
    """Yield a report for each value in a sentence that every setting of its name contradicts."""
    for stated in () if sentence.is_code else _stated_in(sentence):
        lead = sentence.passage.prose[sentence.start : sentence.start + stated.offset]
        if not sentence.is_set_in_this_project or has_phrase(lead, "supposes"):
            continue
        try:
            setting = _contradiction(stated, sentence, today)
        except Unreadable:
            continue
        if setting:
            said = stated.value.written.strip("`")
            verb = "defaults to" if setting.is_default else "is set to"
            reason = f"{verb} {setting.value} in {setting.path}:{setting.line}, not {said}"
            line, cause = sentence.line_at(stated.offset), f"value of {stated.name}"
            yield StaleReference(sentence.file, line, stated.name, reason, VALUE, cause)


def stale_amounts(sentence: Sentence, today: WorkTreeIndex) -> Iterator[StaleReference]:
    """Yield what `--pin` would hold against a sentence that gives a declaration an amount."""
    if not sentence.spans or not sentence.is_firm or any(_stated_in(sentence)):
        return
    subject = sentence.spans[0]
    name = subject.text.removesuffix("()")
    is_a_name = re.fullmatch(_NAME, name) and has_code_shape(name)
    if not is_a_name or not _GIVES_AN_AMOUNT.match(sentence.passage.text, subject.end):
        return
    try:
        homes = [each for each in names.in_project(today.symbols, name) if not is_sample(each[0])]
        if len(homes) != 1:
            return
        [(path, declared)] = homes
        claim = " ".join(sentence.text.replace("**", "").split())
        against = pin(today.symbols, claim, [Symbol(path, declared)]).doubts
    except AletheiaError:
        return
    if against and not _is_always_overridden(owner_of(declared), leaf_of(name), today):
        reason = f"in {path}, {against[0]}".replace("the claim says", "this says")
        yield StaleReference(sentence.file, subject.line, name, reason, VALUE, f"value of {name}")


def _stated_in(sentence: Sentence) -> Iterator[_StatedValue]:
    for name, written, offset in _names_with_values(sentence):
        words = [word for word in read(written) if word.kind not in (ASIDE, OTHER)]
        is_a_name = has_code_shape(name) or f"`{name}`" in sentence.text
        if is_a_name and len(words) == 1 and (words[0].value is not None or words[0].in_backticks):
            yield _StatedValue(name, words[0], offset)


def _names_with_values(sentence: Sentence) -> Iterator[tuple[str, str, int]]:
    text = sentence.text
    for form in _FORMS if "`" in text or "efault" in text else ():
        for match in form.finditer(text):
            yield match["name"], match["value"], match.start("value")
    if (labelled := _LABELLED.match(text)) and _files_named(sentence):
        yield labelled[1].lower().replace(" ", "_"), labelled[2], labelled.start(2)
    cells = sentence.passage.cells
    for title, cell in cells[1:]:
        first_cell = re.fullmatch(rf"[*`]*{_NAME}[*`]*", cells[0][1])
        if first_cell and re.fullmatch(r"(?i)\W*default(?: value)?\W*", title):
            yield first_cell["name"], cell, 0


def _files_named(sentence: Sentence) -> list[str]:
    words = path_like_words(" ".join([sentence.text, *sentence.context[-1:]]))
    return list(filter(has_usual_ending, words))


def _contradiction(
    stated: _StatedValue, sentence: Sentence, today: WorkTreeIndex
) -> _Setting | None:
    """Return where the name gets its value, if that is sure and nowhere the stated one."""
    leaf = leaf_of(stated.name)
    paths = _narrowed(_files_setting(leaf, today), sentence)
    if len(paths) > _MOST_PARSED or any(_has_both(stated, today.source(path)) for path in paths):
        return None
    settings = [setting for path in paths for setting in _settings_of(leaf, path, today)]
    if any(setting.is_default and not is_literal(setting.value) for setting in settings):
        return None
    known = [each for each in settings if is_literal(each.value) and each.value != "null"]
    if not known or not all(_differs(stated, setting.value) for setting in known):
        return None
    best = max(known, key=lambda setting: setting.is_default)
    if _is_always_overridden(best.owner, leaf, today):
        return None
    return best if best.is_default or has_code_shape(leaf) or leaf.isupper() else None


def _files_setting(name: str, today: WorkTreeIndex) -> list[str]:
    is_given_a_value = re.compile(rb"%s\b.{0,80}[=:,|?]" % re.escape(name.encode()))
    paths = [path for path in today.mentioning(name) if not is_sample(path)]
    return [path for path in paths if is_given_a_value.search(today.source(path))]


def _is_always_overridden(owner: str, field: str, today: WorkTreeIndex) -> bool:
    """Return whether the project makes the type, and gives the field a value each time."""
    maker = leaf_of(owner)
    facts = (fact for path in today.own_code_with(maker) for fact in today.symbols.facts(path))
    calls = [fact for fact in facts if fact.verb == "calls" and leaf_of(fact.name) == maker]
    keyword = re.compile(rf"\b{re.escape(leaf_of(field))}: |…")  # a long call is cut short
    return bool(calls) and all(keyword.search(call.value) for call in calls)


def _narrowed(paths: list[str], sentence: Sentence) -> list[str]:
    """Return the files that the sentence names, or else those in a folder that its heading does."""
    endings = tuple(f"/{name}" for name in _files_named(sentence))
    if named := [path for path in paths if f"/{path}".endswith(endings)]:
        return named
    topics = set(re.findall(r"\w+", " ".join(sentence.passage.headings).lower()))
    return [path for path in paths if base_name(folder_of(path)) in topics] or paths


def _has_both(stated: _StatedValue, source: bytes) -> bool:
    """Return whether a line has the name and then the value, in a form that facts may miss."""
    name, value = (re.escape(text.encode()) for text in (leaf_of(stated.name), stated.value.text))
    code = b"\n".join(line for line in source.split(b"\n") if not is_comment(line))
    return re.search(rb"(?i)%s\b.{0,200}(?<![\w.])%s(?![\w.])" % (name, value), code) is not None


def _settings_of(name: str, path: str, today: WorkTreeIndex) -> Iterator[_Setting]:
    facts = today.symbols.facts(path)
    for fact in facts:
        if fact.verb not in ("default", "sets") or leaf_of(fact.name) != name:
            continue
        giver = _default_argument(fact, facts) or fact
        is_default = fact.verb == "default" or giver is not fact
        home, giver = _followed(path, giver, today)
        yield _Setting(home, giver.start, giver.value, is_default, fact.scope[2])


def _followed(path: str, setting: Fact, today: WorkTreeIndex) -> tuple[str, Fact]:
    """Follow a setting such as `wait=PATIENCE` to the constant's one value, in whichever file."""
    if kind_of(setting.value) != "name":
        return path, setting
    found = Resolver(today.symbols).resolve(path, setting.value, setting.start_byte)
    if len(found.definitions) == 1 and not found.rest:
        for fact in today.symbols.facts(found.path):
            is_its_value = fact.verb == "sets" and leaf_of(fact.name) == leaf_of(found.name)
            if is_its_value and found.definitions[0].holds(fact.start_byte):
                return found.path, fact
    return path, setting


def _default_argument(setting: Fact, facts: list[Fact]) -> Fact | None:
    """Return the `default=5` of `tries = Field(default=5)`."""
    for fact in facts:
        is_inside = setting.start_byte <= fact.start_byte < setting.end_byte
        if is_inside and (fact.verb, fact.name) == ("passes", "default"):
            return fact
    return None


def _differs(stated: _StatedValue, coded: str) -> bool:
    """Return whether the two are values of one kind, and not the same."""
    word = stated.value
    text: str = json.loads(coded) if kind_of(coded) == "string" else coded
    if word.amount is not None:
        amount = quantities.amount(text) if kind_of(text) == "number" else None
        if not amount:  # a zero often stands for "not set"
            return False
        unit = quantities.unit_named(leaf_of(stated.name))
        return not quantities.agree(word.amount, word.unit, amount, unit)
    if isinstance(word.value, bool):
        return {text.lower(), word.text.lower()} == {"true", "false"}
    if kind_of(coded) != "string" or word.kind == KEYWORD or word.text.isupper():
        return False
    said = word.written.strip("`\"'").lower()
    return said not in text.lower() and text.lower() not in said
