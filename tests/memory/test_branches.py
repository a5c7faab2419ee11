"""Upkeep on two branches, merged by real git."""

import shlex
import time

import pytest

DAY = 86_400
SEND = "symbol:app/upload.py::Uploader.send"


def on_two_branches(app, ours, theirs):
    app.commit()
    app.git("checkout", "-q", "-b", "side")
    theirs()
    app.commit("theirs")
    app.git("checkout", "-q", "main")
    ours()
    app.commit("ours")
    return app.git("merge", "-q", "--no-edit", "side")


@pytest.mark.parametrize("how", ["confirm", "reseal", "repair"])
def test_the_same_mending_days_apart_gives_the_same_bytes(app, monkeypatch, how):
    memory_id = app.remember("Failed uploads are retried", SEND, cite=["app/upload.py:12"])
    app.commit()
    app.move("app/upload.py", "net/upload.py")
    if how == "repair":
        app.edit("net/upload.py", "log(attempt)", "log(attempt, blob)")
    written, now = [], time.time()

    def mend():
        monkeypatch.setattr(time, "time", lambda: now + 3 * DAY * (1 + len(written)))
        getattr(app.project, how)(memory_id, **({"apply": True} if how == "repair" else {}))
        written.append(app.read(f".aletheia/memories/{memory_id}.md"))

    on_two_branches(app, mend, mend)
    assert written[0] == written[1]
    assert "symbol:net/upload.py" in written[0]


def test_the_same_baseline_merges_though_its_lines_differ(app):
    rule = app.remember("Never print", r"absent:app/**::print\(", kind="rule")
    app.write("app/loud.py", "\n\n\ndef shout():\n    print(1)\n")

    def shift_and_excuse():
        app.edit("app/loud.py", "\n\n\ndef", "def")
        app.project.confirm(rule, force=True)

    on_two_branches(app, shift_and_excuse, lambda: app.project.confirm(rule, force=True))
    assert app.project.get(rule).violations == ()


def test_claims_that_a_merge_sets_against_each_other_are_in_review(app):
    on_two_branches(
        app,
        lambda: app.remember("send is thread-safe", SEND),
        lambda: app.remember("send is not thread-safe", SEND),
    )
    one, other = app.project.review()
    assert one.problems == other.problems == ("contradicts",)
    assert (one.rivals, other.rivals) == ((other.verdict.id,), (one.verdict.id,))
    app.run(*shlex.split(one.command))
    assert app.project.review() == []


@pytest.mark.parametrize(("settle", "active"), [("confirm", 1), ("forget", 0)])
def test_a_memory_archived_here_and_repaired_there_is_in_review(app, settle, active):
    body = "\n".join(f"Detail {number} of how uploads are retried." for number in range(9))
    memory_id = app.remember("Failed uploads are retried", SEND, body=body)
    app.commit()
    app.move("app/upload.py", "net/upload.py")
    app.edit("net/upload.py", "log(attempt)", "log(attempt, blob)")
    on_two_branches(
        app,
        lambda: app.project.forget(memory_id),
        lambda: app.project.repair(memory_id, apply=True),
    )
    [concern] = app.project.review()
    assert (concern.problems, concern.command) == (("archived",), f"aletheia confirm {memory_id}")
    getattr(app.project, settle)(memory_id)
    assert (app.project.review(), len(app.project.list())) == ([], active)


def test_a_body_with_a_code_block_survives_a_repair(app):
    body = "Call it so:\n\n```python\nif ready:\n    send(blob)\n```"
    plain = app.remember("Failed uploads are retried", SEND, body=body)
    named = app.remember("Uploader.send takes a blob", SEND, body=body)
    app.commit()
    app.edit("app/upload.py", "def send", "def transmit")
    app.commit()
    assert app.project.repair(plain, apply=True)[0].applied
    [repair] = app.json("repair", named)
    app.run(*shlex.split(repair["command"]))
    assert [verdict.memory.body for verdict in app.project.list(state="verified")] == [body, body]
