"""Stated values, defaults and counts that the code contradicts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from aletheia.anchors.fact.file_facts import Lookup
from aletheia.anchors.kinds.symbol import Symbol
from aletheia.anchors.pin import pin
from aletheia.claims import quantities
from aletheia.claims.paths import path_like_words
from aletheia.claims.words import ASIDE, KEYWORD, OTHER, Word, has_code_shape, read
from aletheia.code import names
from aletheia.code.declaration import leaf_of, owner_of
from aletheia.code.facts import is_literal, kind_of
from aletheia.code.languages import has_code_ending
from aletheia.errors import AletheiaError, Unreadable
from aletheia.instructions.audit.references import Reference, Reports, Sentence, StaleReference
from aletheia.instructions.audit.worktree_index import COMMENT_LINE, WorkTreeIndex, is_sample
from aletheia.instructions.finding import home_of, is_foreign
from aletheia.instructions.phrases import has_phrase, has_usual_ending
from aletheia.repo.paths import base_name, folder_of
from aletheia.repo.roles import is_test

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
_COUNTED_KINDS = re.compile(
    r"(?i)\b(?:supports|has|are|defines|all) \**(\d\d?) ([a-z]+) ([a-z]+?)(?:(?<=us)es|s)\b"
)
_UNION = re.compile(rb"""[\w ]+=\s*\|?(?:\s*["'][^"']+["']\s*\|?)+;?""")
_TESTS = re.compile(r"(?<![\w~>.,/-])(\d[\d,]*) (tests|test files)\b")
_A_TEST = re.compile(
    rb"(?m)^[ \t]*(?:(?:async )?def test|func Test|(?:it|test)\(|#\[(?:\w+::)?test\]|@Test\b)"
)
_DRIFT = 0.1  # by which a count may be off
# The count stands apart from the words around it: in brackets, a cell or a clause of its own.
_LENGTH = re.compile(r"[(|,:#—–-] *((~ ?)?(\d[\d,]*\d)(\+)? (?:lines|LOC))\b(?= *(?:$|[)|,;.—–-]))")
_LINE_NUMBER = re.compile(r":(\d+)(?:-\d+)?$")
_ROUND_DRIFT = 0.5


class _Stated(NamedTuple):
    name: str
    value: Word
    offset: int


class _Setting(NamedTuple):
    """A place where code gives a name a value."""

    place: str  # its file and line
    value: str  # as a fact spells it
    is_default: bool
    owner: str  # the type or function in whose body it is set


def stale_values(sentence: Sentence, today: WorkTreeIndex) -> Reports:
    """Yield a report for each value in a sentence that every setting of its name contradicts."""
    for stated in () if sentence.is_code else _stated_in(sentence):
        lead = sentence.passage.prose[sentence.start : sentence.start + stated.offset]
        if not sentence.is_set_in_this_project or has_phrase(lead, "supposes"):
            continue
        with suppress(Unreadable):
            if setting := _contradiction(stated, sentence, today):
                name, said = stated.name, stated.value.written.strip("`")
                verb = "defaults to" if setting.is_default else "is set to"
                reason = f"{verb} {setting.value} in {setting.place}, not {said}"
                yield sentence.report(stated.offset, name, reason, "value", f"value of {name}")


def stale_amounts(sentence: Sentence, today: WorkTreeIndex) -> Reports:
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
        yield StaleReference(sentence.file, subject.line, name, reason, "value", f"value of {name}")


def _stated_in(sentence: Sentence) -> Iterator[_Stated]:
    for name, written, offset in _names_with_values(sentence):
        words = [word for word in read(written) if word.kind not in (ASIDE, OTHER)]
        is_a_name = has_code_shape(name) or f"`{name}`" in sentence.text
        if is_a_name and len(words) == 1 and (words[0].value is not None or words[0].in_backticks):
            yield _Stated(name, words[0], offset)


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


def _contradiction(stated: _Stated, sentence: Sentence, today: WorkTreeIndex) -> _Setting | None:
    """Return where the name gets its value, if that is sure and nowhere the stated one."""
    leaf = leaf_of(stated.name)
    paths = _files_setting(leaf, sentence, today)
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


def _files_setting(name: str, sentence: Sentence, today: WorkTreeIndex) -> list[str]:
    """Return the files that may set a name; if any are named, or their folder is, only those."""
    is_given_a_value = re.compile(rb"%s\b.{0,80}[=:,|?]" % re.escape(name.encode()))
    paths = [path for path in today.mentioning(name) if not is_sample(path)]
    paths = [path for path in paths if is_given_a_value.search(today.source(path))]
    named = {path for ending in _files_named(sentence) for path in today.files_ending(ending)}
    topics = set(re.findall(r"\w+", " ".join(sentence.passage.headings).lower()))
    in_topic = [path for path in paths if base_name(folder_of(path)) in topics]
    return [path for path in paths if path in named] or in_topic or paths


def _is_always_overridden(owner: str, field: str, today: WorkTreeIndex) -> bool:
    """Return whether the project makes the type, and gives the field a value each time."""
    maker = leaf_of(owner)
    facts = (fact for path in today.own_code_with(maker) for fact in today.symbols.facts(path))
    calls = [fact for fact in facts if fact.verb == "calls" and leaf_of(fact.name) == maker]
    keyword = re.compile(rf"\b{re.escape(leaf_of(field))}: |…")  # a long call is cut short
    return bool(calls) and all(keyword.search(call.value) for call in calls)


def _has_both(stated: _Stated, source: bytes) -> bool:
    """Return whether a line has the name and then the value, in a form that facts may miss."""
    name, value = (re.escape(text.encode()) for text in (leaf_of(stated.name), stated.value.text))
    code = b"\n".join(line for line in source.split(b"\n") if not COMMENT_LINE.match(line))
    return re.search(rb"(?i)%s\b.{0,200}(?<![\w.])%s(?![\w.])" % (name, value), code) is not None


def _settings_of(name: str, path: str, today: WorkTreeIndex) -> Iterator[_Setting]:
    facts = today.symbols.facts(path)
    # As in `tries = Field(default=5)`.
    arguments = [fact for fact in facts if (fact.verb, fact.name) == ("passes", "default")]
    for fact in facts:
        if fact.verb not in ("default", "sets") or leaf_of(fact.name) != name:
            continue
        inside = [each for each in arguments if fact.start_byte <= each.start_byte < fact.end_byte]
        giver = inside[0] if inside else fact
        place, value = f"{path}:{giver.start}", giver.value
        is_a_name = kind_of(value) == "name"
        if is_a_name and (known := Lookup(today.symbols).constant(path, value, giver.start_byte)):
            place, value = f"{known.at.path}:{known.at.start}", known.value
        yield _Setting(place, value, fact.verb == "default" or bool(inside), fact.scope[2])


def _differs(stated: _Stated, coded: str) -> bool:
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


def stale_test_counts(sentence: Sentence, today: WorkTreeIndex) -> Reports:
    """Yield a report if the whole suite has more tests, or files of them, than a sentence says."""
    tests = _TESTS.search(sentence.text)
    if not tests or sentence.is_code or len(_TESTS.findall(sentence.passage.text)) > 1:
        return
    before = sentence.text[: tests.start()]
    names_a_part = re.search(r"\w/\w|\w\.[a-z]", before) or has_phrase(before, "part of the tests")
    names_all = has_phrase(before.replace("/", " "), "all the tests")
    if names_a_part or not names_all or not sentence.is_firm:
        return
    home = home_of(sentence.file)
    paths = [path for path in today.files if path.startswith(home) and has_code_ending(path)]
    own = [path for path in paths if is_test(path) and not is_foreign(path)]
    counts = [count for path in own if (count := len(_A_TEST.findall(today.source(path))))]
    # Parameters and loops make more tests than can be counted, so only "too few" is sure.
    least = sum(counts) if tests[2] == "tests" else len(counts)
    if least > (1 + _DRIFT) * int(tests[1].replace(",", "")):
        reason = f"is too few: there are at least {least}"
        yield sentence.report(tests.start(), tests[0], reason, "value", f"count of {tests[2]}")


def stale_enum_sizes(sentence: Sentence, today: WorkTreeIndex) -> Reports:
    """Yield a report if "supports 7 target types" is not what `TargetType` has."""
    for match in _COUNTED_KINDS.finditer(sentence.text):
        name = match[2].capitalize() + match[3].capitalize()
        sizes = _sizes_of_enum(name, today) if sentence.is_firm else []
        # One member more may stand for "unknown".
        if sizes and all(size - int(match[1]) not in (0, 1) for size in sizes):
            written = sentence.text[match.start(1) : match.end()]
            reason = f"is not what {name} has: {sizes[0]}"
            yield sentence.report(match.start(1), written, reason, "value", f"size of {name}")


def _sizes_of_enum(name: str, today: WorkTreeIndex) -> list[int]:
    """Return the number of members of each enum, or union of strings, that has this name."""
    sizes = []
    for declared in today.declarations_named(name):
        if _UNION.fullmatch(declared.text):
            sizes.append(len(re.findall(rb"""["'][^"']+["']""", declared.text)))
        elif re.search(rb"\benum +%s\b|Enum\):" % name.encode(), declared.text):
            outline = today.symbols.outline(declared.path)
            members = [each for each in outline if owner_of(each.name) == declared.name]
            sizes.append(sum(member.kind != "function" for member in members))
    return list(filter(None, sizes))


def stale_length(reference: Reference, today: WorkTreeIndex) -> Reports:
    """Yield a report if a wrong length follows a file's name, or a line past its end does."""
    number, length = _LINE_NUMBER.search(reference.text), _LENGTH.search(reference.after)
    path = _file_meant(reference, today) if (number or length) and reference.is_firm else None
    if not path or not (lines := today.source(path).count(b"\n")):
        return
    sentence, line, cause = reference.sentence, reference.line, f"length of {path}"
    if number:
        if int(number[1]) > lines + 1:
            reason = f"is past the end of {path}, which has {lines} lines"
            yield StaleReference(sentence.file, line, reference.text, reason, "value", cause)
        return
    # What follows inline code runs on into the next sentence of its line.
    if not length or length[1] not in sentence.text or has_phrase(reference.lead, "limits"):
        return
    names_something_else = re.search(r"\w\.[a-z]|\w\(|\w/| `", reference.after[: length.start()])
    written, about, digits, or_more = length.groups()
    stated = int(digits.replace(",", ""))
    if names_something_else or (or_more and lines >= stated):
        return
    drift = _ROUND_DRIFT if about or stated % 10 == 0 else _DRIFT
    if max(lines, stated) > (1 + drift) * min(lines, stated):
        reason = f"is not the length of {path}: {lines}"
        yield StaleReference(sentence.file, line, written, reason, "value", cause)


def _file_meant(reference: Reference, today: WorkTreeIndex) -> str | None:
    if not has_usual_ending(reference.path):
        return None
    present = [place for place in reference.places if today.has(place)]
    if present and ("/" in reference.path or reference.folder):
        return present[0]
    namesakes = today.files_ending(reference.ending)
    return namesakes[0] if len(namesakes) == 1 else None
