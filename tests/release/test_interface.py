"""What a release offered to programs is still offered. Never edit the frozen lists."""

from tests.release.interface import TOP, describe, promised


def test_nothing_that_was_released_is_gone(tmp_path):
    frozen = sorted(TOP.glob("fixtures/interface-*.txt"))
    released = {promised(line) for file in frozen for line in file.read_text("utf-8").splitlines()}
    assert released
    assert sorted(released.difference(describe(tmp_path))) == []
