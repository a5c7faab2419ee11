"""A store as each version of the format wrote it. Never edit a fixture: make the code fit it.

The sources of the first two have since moved from old/ to src/, so each of those memories is served
only if today's fingerprint equals the stored one.
"""

import shutil
from pathlib import Path

import pytest

from aletheia.anchors.kinds import KINDS, parse
from aletheia.code.languages import LANGUAGES, language_of

FIXTURES = Path(__file__).parents[2] / "fixtures"
WITH_FUNCTIONS = [each for each in LANGUAGES if each.is_code and each.name != "header"]


def first_row(verdict):
    return [verdict.id, verdict.freshness, *map(str, verdict.pointers)]


def second_row(verdict):
    counts = [str(len(verdict.doubts)), str(len(verdict.violations))]
    return [verdict.id, verdict.freshness, *counts, *map(str, verdict.pointers)]


@pytest.mark.parametrize(
    ("store", "row_of", "kinds", "sealed_by", "languages"),
    [
        ("store-1", first_row, list(KINDS)[:7], "body", LANGUAGES),
        ("store-2", second_row, list(KINDS)[7:10], "quote", LANGUAGES),
        ("store-3", second_row, list(KINDS)[10:], "uses", WITH_FUNCTIONS),
    ],
)
def test_it_opens_with_the_same_verdicts(repo, store, row_of, kinds, sealed_by, languages):
    shutil.copytree(FIXTURES / store, repo.root, dirs_exist_ok=True)
    expected = [line.split() for line in repo.read("verdicts.txt").splitlines()]
    verdicts = [repo.project.get(row[0]) for row in expected]
    assert [row_of(verdict) for verdict in verdicts] == expected
    assert len(expected) == len(list(repo.root.glob(".aletheia/*/*.md")))
    assert not any(verdict.memory.error for verdict in verdicts)

    anchors = [parse(text) for verdict in verdicts for text in verdict.memory.anchors]
    assert {anchor.kind for anchor in anchors} >= set(kinds)
    assert {language_of(it.path) for it in anchors if it.kind == sealed_by} >= set(languages)
