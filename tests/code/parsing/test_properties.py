"""Seeded edits of the samples: layout never changes a fingerprint, and a token always does."""

import random
import re

import pytest
from tree_sitter_language_pack import get_parser

from aletheia.code.worker import read

pytestmark = pytest.mark.no_cover
LINE_COMMENTS = dict.fromkeys(["python", "ruby", "bash", "yaml", "toml", "make"], b"#")
LINE_COMMENTS["lua"] = b"--"
VERBATIM = r"string|heredoc|scalar$|char|rune|regex|jsx_element|raw_text|define_directive|key$"
SWAPS = {b"<": b"<=", b"+": b"-", b"*": b"/", b"==": b"!=", b"true": b"false", b"and": b"or"}


def verbatim_spans(sample):
    """Where spaces are content, as the grammar has it."""
    yield from (match.span() for match in re.finditer(rb'`[\w ]+`|echo "a  b"', sample.source))
    grammar = "cpp" if sample.language == "header" else sample.language
    pending = [get_parser(grammar).parse(sample.source).root_node]
    while pending:
        node = pending.pop()
        if node.is_named and re.search(VERBATIM, node.type):
            yield node.byte_range
        else:
            pending += node.children


def matches_outside(pattern, source, spans):
    spans = list(spans)
    return [
        match
        for match in re.finditer(pattern, source)
        if not any(start <= match.start() < end for start, end in spans)
    ]


def replaced(source, edits):
    for match, text in sorted(edits, key=lambda edit: -edit[0].start()):
        source = source[: match.start()] + text + source[match.end() :]
    return source


def test_comments_and_blank_lines_never_count(sample):
    before = read(sample.language, sample.source)
    opener = LINE_COMMENTS.get(sample.language, b"//")
    fixed = [*verbatim_spans(sample), *before.comments()]
    line_ends = matches_outside(rb"(?<!\\)(?<!EOF)(?<!TEXT)\n", sample.source, fixed)
    chance = random.Random(1)
    for _ in range(10):
        additions = [b"\n\n", b"\n" + opener + b" it's {not} code(\n"]
        edits = [(end, chance.choice(additions)) for end in chance.sample(line_ends, 5)]
        edited = replaced(sample.source, edits).replace(b" @@ ", b" reworded ")
        assert read(sample.language, edited).fingerprints() == before.fingerprints()


def test_spaces_between_tokens_never_count(sample):
    before = read(sample.language, sample.source)
    spaces = matches_outside(rb"(?<=[^\s-]) (?=\S)", sample.source, verbatim_spans(sample))
    chance = random.Random(2)
    for _ in range(10):
        edits = [(space, b"   ") for space in chance.sample(spaces, len(spaces) // 3)]
        edited = replaced(sample.source, edits)
        assert read(sample.language, edited).fingerprints() == before.fingerprints()


def test_any_changed_token_counts(sample):
    before = read(sample.language, sample.source)
    declarations = read(sample.language, sample.source).outline()
    words = matches_outside(
        rb"\b[A-Za-z_]\w*|\b\d+\b|==|(?<= )[<+*](?= )", sample.source, before.comments()
    )
    for word in random.Random(3).sample(words, min(len(words), 60)):
        changed = SWAPS.get(word[0], word[0] + (b"1" if word[0].isdigit() else b"x"))
        after = read(sample.language, replaced(sample.source, [(word, changed)])).fingerprints()
        for declaration in declarations:
            if declaration.start_byte <= word.start() < declaration.end_byte:
                assert after.get(declaration.name) != before.fingerprints()[declaration.name], word


def test_a_sample_cut_off_anywhere_keeps_what_came_before(sample):
    declarations = read(sample.language, sample.source).outline()
    line_ends = [match.start() for match in re.finditer(rb"\n", sample.source)]
    for cut in random.Random(4).sample(line_ends, min(len(line_ends), 25)):
        source = sample.source[:cut] + b"\n"
        found = read(sample.language, source).outline()
        assert set(read(sample.language, source).fingerprints()) == {each.name for each in found}
        complete = {
            (each.name, each.start)
            for each in declarations
            if each.end_byte < cut and "." not in each.name and each.kind != "value"
        }
        assert {(each.name, each.start) for each in found} >= complete, source[-80:]
