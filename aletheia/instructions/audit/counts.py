"""Counts of tests, of an enum's members and of a file's lines that the code rules out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from aletheia.code.declaration import owner_of
from aletheia.code.languages import has_code_ending
from aletheia.instructions.audit.references import Reference
from aletheia.instructions.audit.reports import VALUE, StaleReference
from aletheia.instructions.audit.sentences import Sentence, has_phrase
from aletheia.instructions.audit.worktree_index import WorkTreeIndex
from aletheia.instructions.audit.written_paths import (
    ending_of,
    has_usual_ending,
    possible_places,
    written_path,
)
from aletheia.instructions.finding import is_foreign
from aletheia.repo.roles import is_test

_KINDS = re.compile(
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


def stale_counts(sentence: Sentence, today: WorkTreeIndex) -> Iterator[StaleReference]:
    """Yield a report for each count in a sentence that today's files rule out."""
    yield from _stale_sizes_of_enums(sentence, today)
    tests = _TESTS.search(sentence.text)
    if tests and _counts_the_whole_suite(sentence, tests):
        counts = _tests_by_file(sentence.home, today)
        # Parameters and loops make more tests than can be counted, so only "too few" is sure.
        least = sum(counts) if tests[2] == "tests" else len(counts)
        if least > (1 + _DRIFT) * int(tests[1].replace(",", "")):
            line, cause = sentence.line_at(tests.start()), f"count of {tests[2]}"
            reason = f"is too few: there are at least {least}"
            yield StaleReference(sentence.file, line, tests[0], reason, VALUE, cause)


def _stale_sizes_of_enums(sentence: Sentence, today: WorkTreeIndex) -> Iterator[StaleReference]:
    """Yield a report if "supports 7 target types" is not what `TargetType` has."""
    for match in _KINDS.finditer(sentence.text):
        name = match[2].capitalize() + match[3].capitalize()
        sizes = _sizes_of_enum(name, today) if sentence.is_firm else []
        # One member more may stand for "unknown".
        if sizes and all(size - int(match[1]) not in (0, 1) for size in sizes):
            written = sentence.text[match.start(1) : match.end()]
            line, reason = sentence.line_at(match.start(1)), f"is not what {name} has: {sizes[0]}"
            yield StaleReference(sentence.file, line, written, reason, VALUE, f"size of {name}")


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


def _counts_the_whole_suite(sentence: Sentence, count: re.Match[str]) -> bool:
    if not sentence.is_firm or sentence.is_code or len(_TESTS.findall(sentence.passage.text)) > 1:
        return False
    before = sentence.text[: count.start()]
    names_a_part = re.search(r"\w/\w|\w\.[a-z]", before) or has_phrase(before, "part of the tests")
    return not names_a_part and has_phrase(before.replace("/", " "), "all the tests")


def _tests_by_file(folder: str, today: WorkTreeIndex) -> list[int]:
    paths = [path for path in today.files if path.startswith(folder) and has_code_ending(path)]
    own_tests = [path for path in paths if is_test(path) and not is_foreign(path)]
    return [count for path in own_tests if (count := len(_A_TEST.findall(today.source(path))))]


def stale_lengths(references: list[Reference], today: WorkTreeIndex) -> Iterator[StaleReference]:
    """Yield a report for each length that follows a file's name, and each line past its end."""
    for sentence, in_sentence in groupby(references, key=lambda reference: reference.sentence):
        if not re.search(r"\d (?:lines|LOC)|\w:\d", sentence.text):
            continue
        for reference in in_sentence:
            path = _file_meant(reference, today) if reference.is_firm else None
            if path and (lines := today.source(path).count(b"\n")):
                yield from _contradicted(reference, path, lines)


def _contradicted(reference: Reference, path: str, lines: int) -> Iterator[StaleReference]:
    file, line, cause = reference.file, reference.line, f"length of {path}"
    if number := _LINE_NUMBER.search(reference.text):
        if int(number[1]) > lines + 1:
            reason = f"is past the end of {path}, which has {lines} lines"
            yield StaleReference(file, line, reference.text, reason, VALUE, cause)
        return
    length = _LENGTH.search(reference.after)
    if not length or has_phrase(reference.lead, "limits"):
        return
    names_something_else = re.search(r"\w\.[a-z]|\w\(|\w/| `", reference.after[: length.start()])
    written, about, digits, or_more = length.groups()
    stated = int(digits.replace(",", ""))
    if names_something_else or (or_more and lines >= stated):
        return
    drift = _ROUND_DRIFT if about or stated % 10 == 0 else _DRIFT
    if max(lines, stated) > (1 + drift) * min(lines, stated):
        reason = f"is not the length of {path}: {lines}"
        yield StaleReference(file, line, written, reason, VALUE, cause)


def _file_meant(reference: Reference, today: WorkTreeIndex) -> str | None:
    written = written_path(reference)
    if not written or not has_usual_ending(written):
        return None
    if "/" in written or reference.folder:
        for place in possible_places(reference, written):
            if today.has(place):
                return place
    namesakes = [file for file in today.files if f"/{file}".endswith("/" + ending_of(written))]
    return namesakes[0] if len(namesakes) == 1 else None
