"""--pin through the installed command."""

import json

CLAIM = "Uploader.send retries 5 times"


def test_a_claim_with_no_anchor_is_pinned_and_then_hidden_by_the_edit_that_falsifies_it(app):
    output = app.aletheia("remember", "--pin", CLAIM).stdout
    assert f"[ok] {CLAIM}" in output
    assert "note:" not in output

    app.edit("app/upload.py", "log(attempt)", "trace(attempt, 5)")
    assert CLAIM in app.aletheia("recall", "retries").stdout

    app.edit("app/upload.py", "range(5)", "range(3)")
    assert CLAIM not in app.aletheia("recall", "retries").stdout
    assert (
        "no longer shows `calls range with (5)`; it now has `range(3)`"
        in app.aletheia("verify", code=1).stdout
    )


def test_reseal_adds_the_pins_later_and_only_once(app):
    saved = app.json("remember", CLAIM, "--anchor", "symbol:Uploader.send")
    assert any("no anchor checks 5" in note for note in saved["notes"])

    def anchors_after_reseal():
        app.aletheia("verify", saved["id"], "--reseal", "--pin")
        return app.project.get(saved["id"]).memory.anchors

    pinned = anchors_after_reseal()
    assert [anchor.partition(":")[0] for anchor in pinned] == ["symbol", "fact"]
    assert anchors_after_reseal() == pinned


def test_a_batch_warns_on_standard_error(app):
    lines = [{"claim": "MAX_TRIES is 5"}, {"claim": "Uploader.send tries 9 times"}]
    done = app.aletheia("remember", "-", "--pin", stdin="\n".join(map(json.dumps, lines)))
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["saved", "saved"]
    assert (
        "WARNING: the claim says 9, but Uploader.send has `for attempt in range(5)`" in done.stderr
    )
