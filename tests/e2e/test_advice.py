"""The commands that agents are taught work as they are printed."""

import re
from pathlib import Path

import pytest

from aletheia.install.agent_notes import BLOCK
from aletheia.memory.verdict_text import superseding_advice
from tests.conftest import posix_only

pytestmark = posix_only


def test_the_examples_of_the_notes_and_the_skill(app):
    skill = (Path(__file__).parents[2] / "plugin/skills/memories/SKILL.md").read_text("utf-8")
    [example] = re.findall(r"`(aletheia remember --pin [^`]*)`", BLOCK)
    [sites] = re.findall(r"`(--anchor [^`]*)`", BLOCK)
    assert example in skill and sites in skill
    app.write("app/main.py", "def main():\n    Uploader.send(1)\n")
    commands = [f"{example} {sites}", *re.findall(r"(?m)^aletheia remember --(?:k|pe).*", skill)]
    app.run("sh", "-ec", "\n".join(commands))
    assert [verdict.doubts for verdict in app.project.list()] == [()] * 4


@pytest.mark.parametrize(
    "options",
    [
        {"cite": ["app/upload.py:3"]},
        {"kind": "lesson"},
        {"kind": "decision", "cite": ["app/upload.py:3"], "scope": ["app/**"]},
        {"kind": "rule", "scope": ["app/**"], "anchors": [r"absent:app/**::\btime\.sleep\('?"]},
        {"kind": "rule", "scope": ["**"], "anchors": ["exists:app"], "personal": True},
    ],
)
def test_the_advice_saves_a_successor_of_the_same_sort(app, options):
    old = app.project.remember("Uploads are patient", **options).verdict.memory
    app.run("sh", "-c", superseding_advice(old).replace("PATH:LINES", "app/upload.py:3"))
    [new] = [verdict.memory for verdict in app.project.list()]
    assert new.supersedes == (old.id,)
    for field in ("kind", "scopes", "anchors", "personal"):
        assert getattr(new, field) == getattr(old, field)
