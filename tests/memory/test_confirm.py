"""Confirming: the evidence is taken afresh, or nothing changes."""

import pytest

from aletheia import AletheiaError

LOOP = "app/upload.py:12"
SUM = "app/upload.py:20"


def file_of(app, memory_id):
    return app.read(f".aletheia/memories/{memory_id}.md")


@pytest.fixture
def sums(app):
    """A memory in doubt, though still true."""
    memory_id = app.remember("The checksum adds up the bytes", cite=[SUM])
    app.commit()
    app.edit("app/upload.py", "% 251", "% 257")
    assert app.project.get(memory_id).doubts
    return memory_id


def test_a_doubt_is_settled_under_the_same_id(app, sums):
    [confirmed] = app.json("confirm", sums[:4], code=0)
    assert (confirmed["id"], confirmed["freshness"], confirmed["doubts"]) == (sums, "verified", [])
    assert "% 257" in file_of(app, sums)
    app.edit("app/upload.py", "% 257", "% 263")
    assert app.project.get(sums).doubts


def test_a_confirm_that_changes_nothing_leaves_the_file_alone(app):
    memory_id = app.remember("Uploader.send retries 5 times", cite=[LOOP], pin=True)
    file = app.root / f".aletheia/memories/{memory_id}.md"
    before = file.stat()
    app.project.confirm(memory_id)
    app.project.reseal(memory_id)
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_one_bad_id_or_memory_stops_them_all(app, sums):
    gone = app.remember("There is a limit", "contains:app/upload.py::MAX_TRIES")
    app.edit("app/upload.py", "MAX_TRIES", "LIMIT")
    before = file_of(app, sums)
    assert "no memory has the id 'nobody'" in app.aletheia("confirm", sums, "nobody", code=1).stderr
    with pytest.raises(AletheiaError, match=f"{gone} was not confirmed.*--cite"):
        app.project.confirm([sums, gone], force=True)
    assert file_of(app, sums) == before


def test_a_stale_memory_needs_a_citation_that_holds(app):
    memory_id = app.remember("The checksum adds up the bytes", cite=[SUM])
    app.edit("app/upload.py", "def checksum(blob):\n    return sum(blob) % 251\n", "")
    app.write("app/digest.py", "import functools\n\nDIGEST = functools.partial(fold, add)\n")
    assert app.freshness(memory_id) == "stale"
    for cite, message in [([], "is gone"), (["app/digest.py:9"], "has no line 9")]:
        with pytest.raises(AletheiaError, match=message):
            app.project.confirm(memory_id, cite=cite)
    [saved] = app.project.confirm(memory_id, cite="app/digest.py:3")
    assert (saved.verdict.freshness, saved.verdict.doubts) == ("verified", ())
    assert [str(pointer) for pointer in saved.verdict.pointers] == ["app/digest.py:3"]


@pytest.mark.parametrize("kind", ["symbol", "body"])
def test_a_stale_memory_follows_one_clear_successor(app, kind):
    memory_id = app.remember("Failed uploads are retried", f"{kind}:app/upload.py::Uploader.send")
    app.commit()
    app.move("app/upload.py", "net/upload.py")
    app.edit("net/upload.py", "log(attempt)", "log(attempt, blob)")
    app.commit()
    assert app.freshness(memory_id) == "stale"
    [saved] = app.project.confirm(memory_id)
    assert (saved.verdict.freshness, saved.verdict.doubts) == ("verified", ())
    assert saved.verdict.pointers[0].path == "net/upload.py"


@pytest.mark.parametrize("cite", [[], [LOOP]])
def test_a_pinned_value_that_changed_is_refused_unless_forced(app, cite):
    memory_id = app.remember("Uploader.send retries 5 times", cite=cite, pin=True)
    app.edit("app/upload.py", "range(5)", "range(3)")
    before = file_of(app, memory_id)
    with pytest.raises(AletheiaError, match=f"--supersedes {memory_id}"):
        app.project.confirm(memory_id)
    assert file_of(app, memory_id) == before
    [saved] = app.project.confirm(memory_id, cite=[LOOP], force=True)
    assert (saved.verdict.freshness, saved.verdict.doubts) == ("verified", ())


@pytest.mark.parametrize("pin", [False, True])
def test_citing_the_line_that_contradicts_a_claim_does_not_confirm_it(app, pin):
    memory_id = app.remember("MAX_TRIES is 5", cite=["app/upload.py:3"], pin=pin)
    app.edit("app/upload.py", "MAX_TRIES = 5", "MAX_TRIES = 3")
    for cite in ([], ["app/upload.py:3"]):
        with pytest.raises(AletheiaError, match="was not confirmed"):
            app.project.confirm(memory_id, cite=cite)
    [concern] = app.project.review()
    assert "--supersedes" in concern.command


def test_a_doubt_kept_from_saving_yields_only_to_force(app):
    memory_id = app.remember("MAX_TRIES is 7", pin=True)
    with pytest.raises(AletheiaError, match="--force"):
        app.project.confirm(memory_id)
    [saved] = app.project.confirm(memory_id, force=True)
    assert (saved.verdict.doubts, saved.verdict.stale) == ((), False)


def test_a_fact_that_went_out_of_sight_is_taken_afresh(app):
    memory_id = app.remember("Uploader.send calls `log`", pin=True)
    app.edit("app/upload.py", "log(attempt)", "note(attempt)")
    app.edit("app/upload.py", "def checksum", "def note(step):\n    log(step)\n\n\ndef checksum")
    assert app.project.get(memory_id).doubts
    [saved] = app.project.confirm(memory_id)
    assert (saved.verdict.doubts, saved.verdict.basis) == ((), "code")


def test_a_citation_does_not_outweigh_what_must_be_absent(app):
    memory_id = app.remember("Nothing prints", r"absent:*.py::print\(")
    app.write("app/loud.py", "print(1)\n")
    with pytest.raises(AletheiaError, match=r"app/loud.py:1.*--force"):
        app.project.confirm(memory_id, cite=[SUM])


def test_a_claim_reworded_by_hand_is_sealed_anew(app):
    memory_id = app.remember("The checksum adds up the bytes", cite=[SUM])
    app.edit(f".aletheia/memories/{memory_id}.md", "adds up", "totals")
    assert app.project.get(memory_id).doubts
    assert not app.project.confirm(memory_id)[0].verdict.doubts


def test_evidence_ends_the_expiry_that_its_lack_brought(app):
    plain, timed = app.remember("Sums are small"), app.remember("Logs rotate", ttl="5d")
    first, second = app.project.confirm([plain, timed], cite=[SUM])
    assert first.verdict.memory.expires is None
    assert second.verdict.memory.expires - second.verdict.memory.updated == 5 * 86_400


def test_a_retired_memory_is_not_brought_back(app, sums):
    app.project.forget(sums)
    with pytest.raises(AletheiaError, match="it is archived"):
        app.project.confirm(sums)


def test_a_rules_baseline_shrinks_freely_and_grows_only_by_force(app):
    app.write("app/a.py", "print(1)\nprint(2)\n")
    rule = app.remember("Never print", r"absent:app/**::print\(", kind="rule")
    app.project.reseal(rule)
    app.write("app/a.py", "print(1)\n")
    app.project.confirm(rule)
    app.write("app/a.py", "print(1)\nprint(2)\n")
    for settle in (app.project.confirm, app.project.reseal):
        with pytest.raises(AletheiaError, match=r"breaks this rule at app/a\.py:2"):
            settle(rule)
    assert app.project.confirm(rule, force=True)[0].verdict.violations == ()


def test_a_decision_is_confirmed_without_the_code_that_it_lost(app):
    decision = app.remember("We sum by hand", "symbol:app/upload.py::checksum", kind="decision")
    app.write("app/upload.py", "")
    [saved] = app.project.confirm(decision)
    assert (saved.verdict.memory.anchors, saved.verdict.doubts) == ((), ())
    assert "dropped symbol:app/upload.py::checksum" in saved.notes[0]


def test_resealing_refuses_a_contradicted_claim_as_confirming_does(app):
    memory_id = app.remember("send retries 5 times", cite=["app/upload.py:12"])
    app.edit("app/upload.py", "range(5)", "range(3)")
    for command in (["confirm", memory_id], ["verify", memory_id, "--reseal"]):
        assert "the claim says 5" in app.aletheia(*command, code=1).stderr
    assert app.project.get(memory_id).doubts


def test_a_repair_refuses_a_contradicted_claim_too(app):
    memory_id = app.remember("send retries 5 times", "symbol:Uploader.send")
    app.commit()
    app.move("app/upload.py", "app/transfer.py")
    app.edit("app/transfer.py", "range(5)", "range(3)")
    [repair] = app.project.repair(memory_id, apply=True)
    assert not repair.applied and "the claim says 5" in repair.summary


def test_quotes_in_another_order_are_settled(app):
    app.write("app/job.py", "def run(db):\n    db.check()\n\n    log()\n\n    db.write()\n")
    memory_id = app.remember("A job checks and writes", cite=["app/job.py:2", "app/job.py:6"])
    app.write("app/job.py", "def run(db):\n    db.write()\n\n    log()\n\n    db.check()\n")
    assert "another order" in app.project.get(memory_id).doubts[0]
    app.project.confirm(memory_id)
    assert not app.project.get(memory_id).doubts
    app.write("app/job.py", "def run(db):\n    db.check()\n\n    log()\n\n    db.write()\n")
    assert "another order" in app.project.get(memory_id).doubts[0]


def test_citing_an_earlier_line_raises_no_doubt_about_order(app):
    app.write("app/job.py", "def run(db):\n    db.check()\n\n    log()\n\n    db.write()\n")
    app.write("app/other.py", "LIMIT = 1\n")
    memory_id = app.remember("A job writes", cite=["app/job.py:6"])
    app.project.confirm(memory_id, cite=["app/other.py:1", "app/job.py:2"])
    assert not app.project.get(memory_id).doubts
