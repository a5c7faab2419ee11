"""Rules and decisions: what the team wants, which code cannot undo."""

import json

import pytest

from aletheia import AletheiaError
from aletheia.memory.rules import rules_at_start, rules_for_file
from aletheia.workspace import Workspace

NO_PRINT = r"absent:tools/**::\bprint\("
OLD = """\
def report(rows):
    for row in rows:
        print("row", row.name, len(row))
    return rows


def finish():
    return 0
"""


@pytest.fixture
def rule(app):
    app.write("tools/old.py", OLD)
    rule_id = app.remember("Tools never call print", NO_PRINT, kind="rule")
    app.commit("a rule")
    return rule_id


def violations(app, rule):
    return [str(violation) for violation in app.project.get(rule).violations]


def test_breaking_a_rule_blames_the_code_and_leaves_the_rule_in_sight(app, rule):
    app.aletheia("verify")
    app.write("tools/new.py", "import os\n\nprint(os.name)\n")
    told = app.aletheia("verify", code=1).stdout
    assert (
        f"{rule} [rule] Tools never call print - the code breaks this rule at tools/new.py:3"
        in told
    )
    [hit] = app.json("recall", "tools print")["hits"]
    assert (hit["kind"], hit["violations"]) == ("rule", ["tools/new.py:3"])
    assert hit["freshness"] != "stale"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def report", "import os\n\n\ndef report"),
        ('print("row", row.name, len(row))', "print(\n  'row',\n  row.name,\n  len(row),\n)"),
        ("len(row))", "len(row))  # noqa"),
        ("    for row in rows:\n", "    for row in rows:\n        row.load()\n"),
        ("\n", "\r\n"),
    ],
)
def test_an_old_violation_stays_excused(app, rule, old, new):
    app.edit("tools/old.py", old, new)
    assert violations(app, rule) == []
    app.move("tools/old.py", "tools/renamed.py")
    assert violations(app, rule) == []


def test_a_second_copy_is_new_and_is_the_one_named(app, rule):
    line = '    print("row", row.name, len(row))\n'
    app.edit("tools/old.py", "def report", f"def first(row):\n{line}\n\ndef report")
    assert violations(app, rule) == ["tools/old.py:2"]
    app.write("tools/old.py", OLD)
    app.write("tools/copy.py", OLD)
    assert violations(app, rule) == ["tools/copy.py:3"]


def test_mending_one_violation_does_not_excuse_another(app, rule):
    app.edit("tools/old.py", 'print("row", row.name, len(row))', "log(row)")
    app.edit("tools/old.py", "return 0", 'print("done")')
    assert violations(app, rule) == ["tools/old.py:8"]


def test_a_change_fails_only_for_the_violations_that_it_brings(app, rule):
    app.write("tools/new.py", "print(1)\n")
    app.git("add", "-A")
    assert [impact.fails for impact in app.project.verify_staged()] == [True]
    app.commit()
    app.write("tools/new.py", "import os\nprint(1)\n")
    app.git("add", "-A")
    assert [impact.fails for impact in app.project.verify_staged()] == [False]
    app.write("tools/new.py", "print(1)\nprint(1)\n")
    assert [impact.fails for impact in app.project.verify_since("HEAD")] == [True]


def test_a_decision_outlives_its_code_and_any_date(app):
    saved = app.project.remember(
        "We checksum by hand, to stay free of zlib",
        ["symbol:app/upload.py::checksum"],
        kind="decision",
        ttl="1d",
    )
    assert any("does not expire" in note for note in saved.notes)
    app.edit(saved.verdict.memory.file, "anchors:", "expires: 2001-01-01\nanchors:")
    app.edit("app/upload.py", "def checksum(blob):\n    return sum(blob) % 251\n", "")
    told = app.aletheia("verify").stdout
    assert "[decision] We checksum by hand" in told
    assert "check: checksum is no longer declared" in told


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scope": ["nowhere/**"]}, r"nowhere/\*\* fits no file"),
        ({"scope": [" "]}, "a scope is empty"),
        ({"anchors": ["absent:nowhere/**::x"]}, "no file fits"),
        ({"kind": "wish"}, "'wish' is no kind"),
    ],
)
def test_a_rule_that_would_never_apply_is_refused(app, options, message):
    with pytest.raises(AletheiaError, match=message):
        app.project.remember("Be brief", **{"kind": "rule", **options})
    assert app.status() == ""


def test_a_path_brings_the_rules_that_cover_it(app, rule):
    lines = [
        {"claim": "Type every signature", "kind": "rule", "scope": "*.py"},
        {"claim": "Ask before a release", "kind": "rule", "scopes": ["**"]},
        {"claim": "Keep uploads small", "kind": "decision", "anchors": ["exists:app"]},
    ]
    told = app.aletheia("remember", "-", stdin="\n".join(map(json.dumps, lines))).stdout
    typed, always, small = (line.split()[1] for line in told.splitlines())

    def recalled(path):
        return {hit.id for hit in app.project.recall(path=path).hits}

    assert recalled("app/upload.py") == recalled("app") == {typed, always, small}
    assert recalled("tools/not_yet.txt") == {rule, always}
    with Workspace(str(app.root)) as workspace:
        assert [memory.id for memory in rules_at_start(workspace)] == [always]
        assert {each.id for each in rules_for_file(workspace, "toolshed/a.py")} == {typed, always}


def test_a_kind_of_the_users_own_is_a_fact(app):
    memory_id = app.remember("checksum adds bytes", "symbol:app/upload.py::checksum")
    app.edit(f".aletheia/memories/{memory_id}.md", "anchors:", "kind: gotcha\nanchors:")
    assert app.project.get(memory_id).memory.kind == "fact"


def test_a_rule_written_by_hand(app):
    text = "\ufeff---\r\nclaim: Be careful\r\nkind: Rule\r\nscope: app/**\r\n---\r\n"
    app.write(".aletheia/memories/careful.md", text.encode())
    [hit] = app.project.recall(path="app/upload.py").hits
    assert (hit.memory.kind, hit.memory.scopes) == ("rule", ("app/**",))
