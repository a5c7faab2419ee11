"""Rows that are put together from cached chunks are those of one pass over the whole file."""

import json
import random
from pathlib import Path

import pytest

from aletheia.code.facts import Fact
from aletheia.code.languages import language_of
from aletheia.code.statement import Statement
from aletheia.code.worker import read
from aletheia.workspace import Workspace

SAMPLES = Path(__file__).parents[2] / "fixtures" / "languages"
FUNCTIONS = "".join(f"def f{n}(a):\n    self.b = a + {n}\n    return g(a)\n\n" for n in range(400))
PACKAGES = {f"p{n}": {"version": f"1.0.{n}", "needs": ["a", "b"]} for n in range(400)}
LARGE = {
    "a.py": "class A:\n" + "".join(f"    {line}\n" for line in FUNCTIONS.splitlines()),
    "a.json": json.dumps({"name": "a", "packages": PACKAGES}, indent=2),
}


def assert_as_whole(app, path, source):
    """Returns how many bytes the cache gained."""
    app.write(path, source.encode())
    whole = read(language_of(path).name, source.encode())
    with Workspace(str(app.root)) as workspace:
        symbols, cache = workspace.symbols, workspace.symbols.view.cache
        size = "SELECT total(length(value)) FROM facts"
        [before] = cache.db.execute(size).fetchone()
        assert symbols.outline(path) == whole.outline()
        assert symbols.statements(path) == list(map(Statement.from_row, whole.statement_rows()))
        if path != "a.json":  # whose every fact depends on its neighbours
            assert symbols.facts(path) == list(map(Fact.from_row, whole.fact_rows()))
        cache.save()
        return cache.db.execute(size).fetchone()[0] - before


def test_edited_samples_read_as_new_ones_do(app):
    chance = random.Random(1)
    for sample in sorted(SAMPLES.iterdir()):
        if language_of(sample.name):
            lines = sample.read_text().split("\n")
            assert_as_whole(app, sample.name, "\n".join(lines))
            lines.insert(chance.randrange(len(lines)), "")
            assert_as_whole(app, sample.name, "\n".join(lines))


@pytest.mark.parametrize("path", LARGE)
def test_an_edit_adds_little_to_the_cache(app, path):
    first = assert_as_whole(app, path, LARGE[path])
    edited = "\n" + LARGE[path].replace("200", "2000")
    assert assert_as_whole(app, path, edited) < first / 5


def test_a_skipped_functions_locals_still_hide_the_names_after_it(app):
    assert_as_whole(app, "a.py", "import b\ndef f(c):\n    d = c\nprint(c, d, e)\n")
