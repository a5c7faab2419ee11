"""The queue, and the plain list."""

import shlex

import pytest

from aletheia import AletheiaError
from aletheia.memory.review import reworded

SUM = "app/upload.py:20"


def queue(app, **options):
    return {each.verdict.id: each.problems for each in app.project.review(**options)}


def test_each_entry_has_its_code_its_commit_and_a_command_that_settles_it(app):
    doubted = app.remember("The checksum adds up the bytes", cite=[SUM])
    rule = app.remember("Never print", r"absent:app/**::print\(", kind="rule")
    app.remember("Uploads go to the bucket", cite=["app/upload.py:16"])
    app.commit()
    assert app.aletheia("review").stdout == "nothing to review\n"
    app.edit("app/upload.py", "% 251", "% 257")
    app.commit("Use a larger prime")
    app.write("app/loud.py", "print(1)\n")
    app.commit("Say more")
    app.commit("Something else")

    broken, doubt = app.json("review", code=0)
    assert (broken["id"], broken["now"]) == (rule, "app/loud.py:1: print(1)")
    assert broken["commit"]["subject"] == "Say more"
    assert (doubt["id"], doubt["problems"]) == (doubted, ["doubted"])
    assert (doubt["then"], doubt["now"]) == ("return sum(blob) % 251", "return sum(blob) % 257")
    told = app.aletheia("review").stdout
    assert all(part in told for part in ("% 251", "% 257", "larger prime", doubt["command"]))
    assert f"if not: aletheia remember --pin --supersedes {doubted} " in told
    for entry in (broken, doubt):
        app.run(*shlex.split(entry["command"]))
    assert queue(app) == {}


def test_a_stale_memory_that_confirm_would_refuse_is_to_be_superseded(app):
    memory_id = app.remember("There is a limit", "contains:app/upload.py::MAX_TRIES")
    app.edit("app/upload.py", "MAX_TRIES", "LIMIT")
    [concern] = app.project.review()
    assert f"--supersedes {memory_id}" in concern.command
    assert "-MAX_TRIES = 5" in concern.hunk


def test_all_adds_the_edited_and_the_weak(app):
    edited = app.remember("Sums are short", "symbol:checksum", when=["bad digest"])
    bare = app.remember("Deploys are manual", when=["shipping"])
    app.remember("Be kind", kind="rule", scope=["**"])
    app.commit()
    app.edit("app/upload.py", "% 251", "% 257")
    app.commit("Use a larger prime")
    assert queue(app) == {}
    first, second = app.project.review(all=True)
    assert (first.verdict.id, first.problems) == (edited, ("edited", "weak"))
    assert first.commit.subject == "Use a larger prime"
    assert (second.verdict.id, second.problems) == (bare, ("weak",))


def test_a_pair_stays_until_one_is_forgotten_or_both_are_confirmed(app):
    one = app.remember("Deploys are manual")
    copy = app.remember("Deploys are manual.", force=True)
    assert queue(app) == {one: ("repeats",), copy: ("repeats",)}
    app.project.confirm(one)
    assert len(queue(app)) == 2
    app.project.confirm([one, copy])
    assert queue(app) == {}


def test_a_scope_that_lost_its_files_and_an_unreadable_file_are_in_the_queue(app):
    rule = app.remember("Be careful", kind="rule", scope=["app/**"])
    app.move("app/upload.py", "net/upload.py")
    app.write(".aletheia/memories/torn.md", "---\nclaim: x\n")
    assert queue(app) == {rule: ("scope",), "torn": ("stale",)}
    assert f"--supersedes {rule} --kind rule --scope GLOB" in app.project.review()[-1].command


def test_a_long_queue_is_whole_though_history_is_cut_short(app, monkeypatch):
    monkeypatch.setattr("aletheia.memory.review._SECONDS_OF_HISTORY", 0)
    memory_id = app.remember("The checksum adds up the bytes", cite=[SUM])
    app.edit("app/upload.py", "% 251", "% 257")
    [concern] = app.project.review()
    assert f"aletheia why {memory_id}" in concern.remarks[0]
    assert concern.command == f"aletheia confirm {memory_id}"


def test_list_filters(app):
    doubted = app.remember("The checksum adds up the bytes", cite=[SUM], tags=["Math"])
    rule = app.remember("Be careful", kind="rule", scope=["*.py"])
    old = app.remember("Deploys are manual")
    new = app.remember("Deploys run on each tag", supersedes=[old])
    forgotten = app.project.forget(app.remember("Logs rotate")).id
    app.edit("app/upload.py", "% 251", "% 257")

    def listed(**filters):
        return {verdict.id for verdict in app.project.list(**filters)}

    assert {each["id"] for each in app.json("list")} == {doubted, rule, new}
    assert listed(state="check") == listed(tag="math") == {doubted}
    assert listed(state="ok") == listed(state="stale") == set()
    assert listed(path="app/upload.py") == listed(path="app/") == {doubted, rule}
    assert (listed(state="superseded"), listed(state="archived")) == ({old}, {forgotten})
    assert app.aletheia("list", "--kind", "rule").stdout.startswith(f"{rule} [rule] Be careful\n1 ")
    for wrong in ({"state": "fine"}, {"kind": "wish"}):
        with pytest.raises(AletheiaError, match="give one of"):
            app.project.list(**wrong)


@pytest.mark.parametrize(("ttl", "days"), [("2d", 2), (None, None)])
def test_a_reworded_memory_keeps_the_life_that_its_author_gave_it(app, ttl, days):
    old = app.project.get(app.remember("Sums wrap around", cite=["app/upload.py:20"], ttl=ttl))
    [saved] = app.project.remember_all([reworded(old, "The result is below 251")])
    new = saved.verdict.memory
    assert new.expires == (days and new.created + days * 86_400)


def test_an_id_stays_one_word_in_the_command_that_settles_it(app):
    app.write(".aletheia/memories/a; touch b.md", "---\nclaim: [\n---\n")
    [concern] = app.project.review()
    assert shlex.split(concern.command) == ["aletheia", "forget", "a; touch b"]


def test_the_advice_to_replace_a_rule_keeps_it_a_rule(app):
    app.remember("Sums stay small", cite=["app/upload.py:20"], kind="rule", scope=["app/**"])
    app.edit("app/upload.py", "% 251", "% 257")
    assert "--kind rule --scope 'app/**' --cite PATH:LINES" in app.aletheia("verify").stdout
