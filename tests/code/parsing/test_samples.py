"""Each sample states what it declares: `@@ kind name +further lines`, on the first line."""

import re
from itertools import pairwise
from pathlib import Path

from aletheia.code.languages import LANGUAGES, language_of
from aletheia.code.worker import prepare, read

SAMPLES = Path(__file__).parents[3] / "fixtures" / "languages"


def stated(source):
    for number, line in enumerate(source.decode().split("\n"), 1):
        note = re.search(r" @@ (.*?)( \*/.*)?$", line)
        for entry in note[1].split("; ") if note else ():
            kind, name, further = re.fullmatch(r"(\w+) (.+?)(?: \+(\d+))?", entry).groups()
            yield name, kind, number, number + int(further or 0)


def test_every_language_has_a_sample():
    covered = {language_of(path.name) for path in SAMPLES.iterdir()}
    assert covered >= set(LANGUAGES)


def test_names_kinds_and_lines_are_as_stated(sample):
    prepare(sample.language)
    found = read(sample.language, sample.source).outline()
    assert sorted((d.name, d.kind, d.start, d.end) for d in found) == sorted(stated(sample.source))


def test_spans_agree_with_lines_and_come_outermost_first(sample):
    found = read(sample.language, sample.source).outline()
    assert found == sorted(found, key=lambda d: (d.start_byte, -d.end_byte))
    for declaration in found:
        code = sample.source[declaration.start_byte : declaration.end_byte]
        assert code == code.strip()
        assert sample.source.count(b"\n", 0, declaration.start_byte) + 1 == declaration.start
        assert declaration.start + code.count(b"\n") == declaration.end


def test_comments_hold_every_note_and_nothing_that_only_looks_like_one(sample):
    code = bytearray(sample.source)
    comments = read(sample.language, sample.source).comments()
    for start, end in comments:
        code[start:end] = b" " * (end - start)
    assert b" @@ " not in code
    assert code.count(b"not a comment") == sample.source.count(b"not a comment")
    assert all(end <= start for (_, end), (start, _) in pairwise(comments))


def test_seals_are_frozen(sample):
    """People have stored these. If one changes, mend the change; add lines only for new names."""
    lines = (SAMPLES / "seals.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split(maxsplit=2) for line in lines if not line.startswith("#"))
    frozen = {name: seal for file, seal, name in rows if file == sample.path.name}
    assert read(sample.language, sample.source).fingerprints() == frozen
