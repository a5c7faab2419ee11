"""A `fact` anchor holds while the parser sees that fact, however the code around it changes."""

import random

import pytest

from aletheia import AletheiaError, Project

SEND = """\
def send(blob, timeout=30):
    for attempt in range(5):
        post(blob, retries=2)
        flush()
    raise Failed(blob)
"""
END = "flush()\n    raise Failed(blob)\n"


@pytest.fixture(autouse=True)
def store(repo):
    Project.init(repo.root)


def state(repo, memory_id):
    verdict = repo.verdict(memory_id)
    return "stale" if verdict.stale else "check" if verdict.doubts else "ok"


def save(repo, fact, source=SEND):
    repo.write("a.py", source)
    return repo.remember("It is so", f"fact:a.py::send::{fact}")


@pytest.mark.parametrize(
    ("fact", "old", "new", "expected"),
    [
        ("default timeout = 30", "=30", "=30.0", "ok"),
        ("default timeout = 30", "=30", "=60", "stale"),
        ("passes retries = 2 to post", "post(blob, retries=2", "n = 2; post(retries=n", "ok"),
        ("calls range with (5)", "range(5)", "range(0x5)", "ok"),
        ("calls flush", "flush()", "pass", "stale"),
        ("calls flush", END, "end()\n\ndef end():\n    flush()\n", "check"),
        ("raises Failed", "raise Failed", "return Failed", "stale"),
        ("never calls sleep", "flush()", "log('sleep()')", "ok"),
        ("never calls sleep", "flush()", "time.sleep(1)", "stale"),
        ("never calls sleep", END, "rest()\n\ndef rest():\n    sleep(1)\n", "check"),
    ],
)  # fmt: skip
def test_a_fact_written_by_hand_is_checked(repo, fact, old, new, expected):
    memory = save(repo, fact)
    repo.edit("a.py", old, new)
    assert state(repo, memory) == expected


def test_a_broken_fact_says_what_the_code_has_now(repo):
    memory = save(repo, "default timeout = 30")
    repo.edit("a.py", "=30", "=60")
    assert repo.project.get(memory).reasons == (
        "send in a.py no longer shows `default timeout = 30`; it now has `timeout=60`",
    )


@pytest.mark.parametrize(
    ("anchor", "error"),
    [
        ("fact:a.py::send", "is incomplete"),
        ("fact:a.py::send::adores flush", "a fact starts with one of"),
        ("fact:a.py::send::default timeout = 9", "does not show .* it has `timeout=30`"),
        ("fact:a.py::send::never calls flush", "is not true of send"),
        ("fact:a.py::sned::calls flush", "did you mean send"),
    ],
)
def test_a_fact_that_is_misspelt_or_untrue_is_refused(repo, anchor, error):
    repo.write("a.py", SEND)
    with pytest.raises(AletheiaError, match=error):
        repo.remember("It is so", anchor)


def test_a_stored_fact_that_cannot_be_read_is_stale(repo):
    memory = save(repo, "calls flush")
    repo.edit(repo.project.get(memory).memory.file, "calls flush", "adores flush")
    assert "is no fact" in repo.project.get(memory).reasons[0]


def test_a_fact_may_be_about_a_whole_file_or_a_name_with_colons(repo):
    repo.write("a.py", "setup(debug=False)\n")
    repo.write("b.rs", "impl Pool { fn fill() { grow(8); } }\n")
    facts = ("fact:a.py::::passes debug = false to setup", "fact:b.rs::Pool::fill::calls grow")
    memory = repo.remember("It is so", *facts)
    assert "fact:b.rs::Pool.fill::calls grow" in repo.project.get(memory).memory.anchors
    repo.edit("a.py", "False", "True")
    assert state(repo, memory) == "stale"


def test_a_field_of_another_object_does_not_vouch_for_a_variable(repo):
    memory = save(repo, "sets t = 30", "def send(o):\n    t = 30\n    o.t = 30\n")
    repo.edit("a.py", "    t = 30", "    t = 60")
    assert state(repo, memory) == "stale"


def test_a_value_is_followed_to_a_constant_in_another_file(repo):
    memory = save(repo, "calls range with (5)")
    repo.write("conf/limits.py", "TRIES = 5\n")
    repo.write("a.py", "from conf.limits import TRIES\n" + SEND.replace("(5)", "(TRIES)"))
    assert state(repo, memory) == "ok"
    repo.commit()

    repo.edit("conf/limits.py", "5", "3")
    assert "with `TRIES = 3`" in repo.project.get(memory).reasons[0]
    repo.git("add", "-A")
    assert [impact.verdict.id for impact in repo.project.verify_staged()] == [memory]

    repo.edit("conf/limits.py", "3", "5")
    resealed = repo.project.reseal(memory).verdict.memory
    assert "fact:a.py::send::calls range with (5)\nvia conf/limits.py" in resealed.anchors
    assert memory in repo.aletheia("recall", "--path", "conf/limits.py").stdout
    assert "with (5) via conf/limits.py" in repo.aletheia("get", memory).stdout
    assert "quoted" not in repo.aletheia("confirm", memory).stdout


@pytest.mark.parametrize(
    ("imported", "expected"),
    [
        ("from lib.other import FAST as LIMIT", "stale"),
        ("from lib.other import SAME as LIMIT", "ok"),
        ("from elsewhere import LIMIT", "check"),
    ],
)
def test_a_constant_is_the_one_that_is_imported(repo, imported, expected):
    repo.write("app/conf.py", "LIMIT = 5\n")
    repo.write("app/sibling.py", "LIMIT = 9\n")
    repo.write("lib/other.py", "FAST = 1\nSAME = 5\n")
    repo.write("app/a.py", "from app.conf import LIMIT\n" + SEND.replace("(5)", "(LIMIT)"))
    memory = repo.remember("send tries 5 times", cite=["app/a.py:3"], pin=True)
    assert state(repo, memory) == "ok"
    repo.edit("app/a.py", "from app.conf import LIMIT", imported)
    assert repo.project.get(memory).stale == (expected == "stale")
    assert expected != "check" or f"+ {imported}" in repo.project.get(memory).changed_lines


def test_a_stored_file_stands_for_an_import_that_cannot_be_followed(repo):
    repo.write("a.c", "void send() { grow(5); }\n")
    memory = repo.remember("It is so", "fact:a.c::send::passes 5 to grow")
    repo.write("limits.h", "#define STEP 5\n")
    repo.write("a.c", '#include "limits.h"\nvoid send() { grow(STEP); }\n')
    fact = "fact:a.c::send::passes 5 to grow\nvia limits.h"
    assert state(repo, repo.remember("It grows by a step", fact)) == "ok"
    assert state(repo, memory) == "stale"


@pytest.mark.parametrize(
    ("fact", "old", "new", "line"),
    [
        ("calls flush", END, "end()\n\ndef end():\n    flush(1)\n", "+ flush(1)"),
        ("calls flush", "flush()", "if False:\n            flush()", "+ if False:"),
        ("never calls sleep", END, "rest()\n\ndef rest():\n    sleep(1)\n", "+ sleep(1)"),
    ],
)
def test_a_doubt_shows_the_line_behind_it(repo, fact, old, new, line):
    memory = save(repo, fact)
    repo.edit("a.py", old, new)
    assert repo.project.get(memory).changed_lines == [line]


@pytest.mark.parametrize(
    ("loop", "expected"), [("range(3)", "stale"), ("range(tries())", "check"), ("again()", "check")]
)
def test_beside_a_quote_only_another_value_hides_the_memory(repo, loop, expected):
    repo.write("a.py", SEND)
    memory = repo.remember("send tries 5 times", cite=["a.py:2-4"], pin=True)
    repo.edit("a.py", "range(5)", loop)
    assert state(repo, memory) == expected


def test_a_changed_constant_breaks_a_claim_whose_quote_is_intact(repo):
    repo.write("a.py", "TRIES = 5\n\n\n" + SEND.replace("(5)", "(TRIES)"))
    memory = repo.remember("send tries 5 times, then gives up", cite=["a.py:5"], pin=True)
    repo.edit("a.py", "TRIES = 5", "TRIES = 3")
    assert state(repo, memory) == "stale"


def test_a_fact_beside_an_intact_quote_never_hides_the_memory(repo):
    repo.write("a.py", SEND)
    claim = "send gives up with an error, and its timeout is 30"
    memory = repo.remember(claim, "fact:a.py::send::default timeout = 30", cite=["a.py:5"])
    repo.edit("a.py", "=30", "=60")
    assert state(repo, memory) == "check"


def test_facts_go_where_their_quote_goes_and_need_no_symbol(repo):
    repo.write("a.py", SEND)
    memory = repo.remember("Each upload is tried 5 times", cite=["a.py:2-4"], pin=True)
    kinds = {anchor.partition(":")[0] for anchor in repo.project.get(memory).memory.anchors}
    assert kinds == {"quote", "uses", "fact"}

    repo.write("a.py", "")
    repo.write("b.py", SEND.replace("send(blob,", "deliver(blob, extra,"))
    assert state(repo, memory) == "ok"
    resealed = repo.project.reseal(memory).verdict.memory
    assert "fact:b.py::deliver::calls range with (5)" in resealed.anchors
    repo.edit("b.py", "range(5)", "range(3)")
    assert state(repo, memory) == "stale"


def test_citing_alone_adds_no_fact(repo):
    repo.write("a.py", SEND)
    memory = repo.remember("send tries 5 times", cite=["a.py:2"])
    assert not [a for a in repo.project.get(memory).memory.anchors if a.startswith("fact:")]


def test_a_reseal_follows_a_fact_into_a_helper(repo):
    memory = save(repo, "calls flush")
    repo.write("a.py", SEND.replace("flush()", "end()") + "\n\ndef end():\n    flush()\n")
    assert "fact:a.py::end::calls flush" in repo.project.reseal(memory).verdict.memory.anchors
    assert state(repo, memory) == "ok"


def test_why_finds_the_commit_after_a_move_and_repair_follows_a_rename(repo):
    memory = save(repo, "calls range with (5)")
    repo.commit()
    repo.move("a.py", "b.py")
    repo.commit("move")
    repo.edit("b.py", "def send", "def deliver")
    repo.commit("rename it")
    assert "rename it" in repo.aletheia("why", memory).stdout
    repo.project.repair(memory, apply=True)
    verdict = repo.project.get(memory)
    assert "fact:b.py::deliver::calls range with (5)" in verdict.memory.anchors
    assert not verdict.stale


def test_a_reseal_with_pin_leaves_a_within_anchor_as_it_is(repo):
    repo.write("a.py", SEND)
    within = r"within:a.py::send::range\(5\)"
    memory = repo.remember("send retries 5 times", within)
    anchors = repo.project.reseal(memory, pin=True).verdict.memory.anchors
    assert {within, "fact:a.py::send::calls range with (5)"} <= set(anchors)


def test_a_fact_with_a_credential_is_refused(repo):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    repo.write("a.py", f"def send():\n    login('{token}')\n")
    with pytest.raises(AletheiaError, match="credential"):
        repo.project.remember("It logs in", [f'fact:a.py::send::passes "{token}" to login'])


# A file, its function with a hole, and ways to keep code as mere text there.
HIDING_PLACES = [
    ("a.py", "def send():\n    begin()\n    %s\n",
     ["# %s", "log('%s')", 'log("a", "%s", "b")', '"""\n    %s\n    """']),
    ("a.js", "function send() {\n  begin();\n  %s\n}\n",
     ["// %s", "/* %s */", "log('%s')", "log(`\n%s\n`)"]),
    ("a.go", "package a\nfunc send() {\n\tbegin()\n\t%s\n}\n",
     ["// %s", 'log("%s")', "log(`\n%s\n`)"]),
    ("a.rb", "def send\n  begin_it\n  %s\nend\n",
     ["# %s", "log('%s')", "log(<<~T)\n  %s\n  T"]),
    ("a.rs", "fn send() {\n    begin();\n    %s;\n}\n",
     ["/* %s */", 'log("%s")', 'log(r#"%s"#)']),
    ("A.java", "class A { void send() {\n  begin();\n  %s;\n} }\n",
     ["/* %s */", 'log("%s")']),
]  # fmt: skip


@pytest.mark.parametrize(("path", "function", "hiding_places"), HIDING_PLACES)
def test_text_in_a_string_or_a_comment_never_vouches_for_code(repo, path, function, hiding_places):
    chance = random.Random(path)
    for _ in range(6):
        name, number = f"step_{chance.randrange(999)}", chance.randrange(3, 9999)
        code = f"{name}({number})"
        claim = chance.choice([f"`send` calls {name}", f"`send` passes {number} to {name}"])
        repo.write(path, function % code)
        cite = chance.choice([[], [f"{path}:{function.partition('%s')[0].count(chr(10)) + 1}"]])
        memory = repo.remember(claim, pin=True, cite=cite, force=True)
        assert state(repo, memory) == "ok"
        for hiding_place in hiding_places:
            repo.write(path, function % (hiding_place % code))
            assert state(repo, memory) != "ok", (claim, hiding_place)
