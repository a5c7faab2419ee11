"""The cite is the evidence, and a doubt shows just the lines that changed."""

import pytest

from aletheia import AletheiaError
from aletheia.anchors import diff

STEPS = "".join(f"    step_{number} = advance_{number}(state)\n" for number in range(200))
LONG = f"def run(state):\n{STEPS}    return state\n"
SAVE = """\
def save(rows):
    connect()
    for row in rows:
        db.add(row)
        db.commit()
    report(rows)
"""
OPTIONS = "".join(f"    option_{number}={number},\n" for number in range(8))


def changes(repo, memory_id):
    verdict = repo.project.get(memory_id)
    assert verdict.doubts
    return [line for line in verdict.changed_lines if not line.startswith("@@")]


def cited(repo, text, lines, claim="It works this way"):
    repo.write("a.py", text.encode())
    return repo.remember(claim, cite=[f"a.py:{lines}"])


@pytest.mark.parametrize(
    "claim", ["The exe is a preference, not a requirement", "It is set in three places", "No wait"]
)
def test_no_wording_reaches_into_a_long_function(app, claim):
    memory_id = cited(app, LONG, 42, claim)
    assert list(map(str, app.project.get(memory_id).pointers)) == ["a.py:42"]
    app.edit("a.py", "advance_40(", "retreat(")
    assert changes(app, memory_id) == [
        "- step_40 = advance_40(state)",
        "+ step_40 = retreat(state)",
    ]


def test_a_denial_watches_a_short_function_and_says_so(app):
    app.write("a.py", SAVE)
    output = app.aletheia("remember", "--cite", "a.py:5", "save never rolls back").stdout
    assert "(a.py:1-6 `def save(rows):`)" in output and "a.py:1-6 is watched" in output


def test_saving_and_confirming_print_one_line(app):
    claim = "Uploader.send tries 5 times"
    saved = app.aletheia("remember", "--pin", "--cite", "app/upload.py:12", claim).stdout
    memory_id = saved.split()[1]
    place = "(app/upload.py:12-15 `for attempt in range(5):`)"
    assert saved == f"saved {memory_id} [ok] {claim} {place}\n"
    assert app.aletheia("recall", "tries").stdout.endswith(" (app/upload.py:12-15)\n")
    app.edit("app/upload.py", "log(attempt)", "trace(attempt)")
    confirmed = app.aletheia("confirm", memory_id).stdout
    assert confirmed == f"confirmed {memory_id} [ok] {claim} {place}\n"


def test_one_parameter_of_a_long_signature_is_that_parameter(app):
    memory_id = cited(app, f"def start(\n{OPTIONS}):\n    pass\n", 5)
    app.edit("a.py", "option_1=1,", "option_1=10,\n    extra=None,")
    verdict = app.project.get(memory_id)
    assert (verdict.doubts, list(map(str, verdict.pointers))) == ((), ["a.py:6"])
    app.edit("a.py", "option_3=3", "option_3=30")
    assert changes(app, memory_id) == ["- option_3=3,", "+ option_3=30,"]
    assert not app.project.confirm(memory_id)[0].verdict.doubts


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("        db.commit()", "    db.commit()", ["-     db.commit()", "+ db.commit()"]),
        ("        db.commit()\n", "", ["- db.commit()"]),
        ("db.commit()\n", "db.commit()\n        log(row)\n", ["+ log(row)"]),
        ("db.commit()", "flush_later()", ["- db.commit()", "+ flush_later()"]),
        ("for row in rows:", "while ready():", ["- for row in rows:", "+ while ready():"]),
    ],
)
def test_a_diff_has_no_line_that_did_not_change(app, old, new, expected):
    memory_id = cited(app, SAVE, "3-5")
    app.edit("a.py", old, new)
    assert changes(app, memory_id)[: len(expected)] == expected
    assert not {"+ connect()", "+ report(rows)", "- db.add(row)"} & set(changes(app, memory_id))


def test_many_insertions_are_all_there_and_recall_names_the_command_for_the_rest(app):
    memory_id = cited(app, SAVE, "1-6", "Each row is committed")
    added = [f"prepare_{number}(queue)" for number in range(16)]
    app.edit("a.py", "    for row", "".join(f"    {line}\n" for line in added) + "    for row")
    assert changes(app, memory_id) == [f"+ {line}" for line in added]
    assert f"4 more: aletheia get {memory_id}" in app.aletheia("recall", "committed").stdout
    assert added[-1] in app.aletheia("get", memory_id).stdout


def test_the_end_of_a_long_line_is_shown(app):
    words = ", ".join(f"word{number}" for number in range(50))
    memory_id = cited(app, f"def f():\n    return join({words}, 1)\n", 2)
    app.edit("a.py", ", 1)", ", 2)")
    removed, added = changes(app, memory_id)
    assert removed.endswith("word49, 1)") and added.endswith("word49, 2)")


def test_git_has_the_middle_of_a_long_quote(app):
    memory_id = cited(app, LONG, "1-202")
    app.commit()
    app.edit("a.py", "advance_100(", "retreat(")
    app.commit()
    expected = ["- step_100 = advance_100(state)", "+ step_100 = retreat(state)"]
    assert changes(app, memory_id) == expected


def test_layout_shows_only_when_nothing_else_has_changed():
    assert diff.changed_lines(["f(a,", "  b)", "g(1)"], ["f(a, b)", "h()", "g(1)"]) != []
    assert diff.changed_lines(["f( a )", "x", "g(1)"], ["f(a)", "x", "g(2)"]) == [
        "- g(1)",
        "+ g(2)",
    ]
    assert diff.changed_lines(['say("a b")'], ['say("ab")']) == ['- say("a b")', '+ say("ab")']


def test_what_was_overruled_is_not_raised_again(app):
    app.write("a.py", "MAX_ROWS = 100\n")
    memory_id = app.remember("MAX_ROWS is 500", cite=["a.py:1"], pin=True)
    with pytest.raises(AletheiaError, match="the claim says 500"):
        app.project.confirm(memory_id)
    app.project.confirm(memory_id, force=True)
    assert not app.project.reseal(memory_id, pin=True).verdict.doubts
    app.edit("a.py", "100", "7")
    with pytest.raises(AletheiaError, match="the claim says 500"):
        app.project.confirm(memory_id)


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_confirm_settles_a_merge_conflict_in_the_evidence(app, style):
    memory_id = cited(app, SAVE, "1-6")
    app.commit()
    for branch, old, new in [("one", "connect", "dial"), ("two", "report", "tell")]:
        app.git("checkout", "-qb", branch, "main")
        app.edit("a.py", old, new)
        app.project.confirm(memory_id)
        app.commit()
    app.git("-c", f"merge.conflictStyle={style}", "merge", "one", code=1)
    [concern] = app.project.review()
    assert concern.command == f"aletheia confirm {memory_id}"
    assert "git add" in app.aletheia("confirm", memory_id).stdout
    verdict = app.project.get(memory_id)
    assert (verdict.freshness, verdict.doubts) == ("verified", ())
    assert "dial()" in verdict.memory.anchors[0] and "tell(rows)" in verdict.memory.anchors[0]


def test_a_conflict_in_the_claim_is_left_to_a_person(app):
    file = f".aletheia/memories/{cited(app, SAVE, 2, 'One')}.md"
    app.edit(file, 'claim: "One"', '<<<<<<< a\nclaim: "One"\n=======\nclaim: "Two"\n>>>>>>> b')
    with pytest.raises(AletheiaError, match="conflict"):
        app.project.confirm(app.project.verify()[0].id)
