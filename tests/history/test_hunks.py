"""Printed diffs are ones that a reader of unified diffs can apply."""

from hypothesis import given
from hypothesis import strategies as st
from unidiff import PatchSet

from aletheia.history.hunks import FileVersion, focused_diff

texts = st.lists(st.sampled_from(["a", "b", "  c", "d", "e", "f"]), max_size=15)


@given(texts, texts)
def test_applying_the_diff_gives_the_new_text(old, new):
    patched = list(old)
    for file in PatchSet(focused_diff(FileVersion("old", old), FileVersion("new", new)) + "\n"):
        for hunk in reversed(file):
            start = hunk.source_start - 1 if hunk.source_length else hunk.source_start
            lines = [line.value.rstrip("\n") for line in hunk.target_lines()]
            patched[start : start + hunk.source_length] = lines
    assert patched == new


def test_a_long_diff_is_cut_short():
    diff = focused_diff(
        FileVersion("old", []), FileVersion("new", [str(number) for number in range(100)])
    )
    assert diff.endswith("\n+58\n… and 41 more lines")
