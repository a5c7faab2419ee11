"""Cues, lessons, and batches that settle as well as save."""

import json

import pytest

from aletheia import AletheiaError

SUM = ["app/upload.py:20"]


def test_cues_are_stored_set_and_inherited_but_never_served(app):
    saved = app.aletheia("remember", "--cite", *SUM, "--when", "corrupt download", "Sums wrap")
    memory_id = saved.stdout.split()[1]
    assert app.json("get", memory_id)["when"] == ["corrupt download"]
    assert "corrupt" not in app.aletheia("recall", "sums").stdout
    app.aletheia("confirm", memory_id, "--when", "files  differ", "--when", "bad digest")
    successor = app.remember("Sums fit in a byte", cite=SUM, supersedes=[memory_id])
    assert app.project.get(successor).memory.when == ("files differ", "bad digest")


def test_cues_are_held_to_the_limits_and_to_no_secret(app):
    with pytest.raises(AletheiaError, match="two or three"):
        app.remember("Sums wrap", when=[f"cue {number}" for number in range(20)])
    with pytest.raises(AletheiaError, match="credential"):
        app.project.confirm(app.remember("Sums wrap"), when=["gh" + "p_" + "a1B2" * 9])


def test_review_of_all_lists_what_has_no_cues(app):
    app.remember("Sums wrap", cite=SUM, when=["bad digest"])
    bare = app.remember("Uploads are retried", cite=["app/upload.py:12"])
    assert app.project.review() == []
    [concern] = app.project.review(all=True)
    assert (concern.verdict.id, concern.problems) == (bare, ("no-cues",))
    assert "--when" in concern.command


def test_a_lesson_is_never_ok_and_a_change_to_its_evidence_is_a_doubt(app):
    app.write("requirements.txt", "flask==2.0\n")
    lesson = app.remember("Reloading hangs", kind="lesson", cite=["requirements.txt:1"])
    assert app.aletheia("recall", "reloading").stdout.startswith(f"{lesson} [lesson] ")
    assert app.project.list(state="ok") == []
    app.write("requirements.txt", "django==5.0\n")
    verdict = app.project.get(lesson)
    assert verdict.doubts and not verdict.stale


def test_a_lesson_with_no_evidence_expires(app):
    lesson = app.project.remember("Run the tests with -p no:cacheprovider", kind="lesson").verdict
    assert lesson.memory.expires
    app.edit(lesson.memory.file, 'expires: "2', 'expires: "1')
    assert app.freshness(lesson.id) == "stale"


def test_each_line_of_a_batch_stands_or_fails_alone(app):
    doubted, old = app.remember("Sums wrap", cite=SUM), app.remember("Deploys are manual")
    app.edit("app/upload.py", "251", "257")
    lines = [
        {"confirm": doubted, "when": ["bad digest"]},
        {"confirm": "nothing"},
        {"forget": old},
        {"claim": "Deploys are manual"},
        {"forget": old, "cite": []},
    ]
    done = app.aletheia("remember", "-", stdin="\n".join(map(json.dumps, lines)), code=1)
    words = [line.split()[0] for line in done.stdout.splitlines()]
    assert words == ["confirmed", "error", "archived", "saved", "error"]
    assert app.project.get(doubted).memory.when == ("bad digest",)


def test_forget_takes_several_ids_or_a_tag(app):
    ids = [
        app.remember(f"Note {word}", tags=[word[0]], force=True) for word in ("aa", "ab", "c", "d")
    ]
    app.aletheia("forget", ids[2], "nothing", code=1)
    assert len(app.project.list()) == 4
    app.aletheia("forget", "--tag", "A")
    app.aletheia("forget", *ids[2:])
    assert app.project.list() == []
    app.aletheia("forget", code=2)


def test_a_prompt_that_has_a_whole_cue_finds_its_memory_in_a_new_store(app):
    wanted = app.remember("Uploads are retried", cite=["app/upload.py:12"], when=["rate limiting"])
    app.remember("Sums wrap", cite=SUM, when=["bad digest"])
    prompt = "A site keeps rate-limiting our crawler and some pages never arrive. Where do I look?"
    assert [hit.id for hit in app.project.recall(prompt).hits] == [wanted]
