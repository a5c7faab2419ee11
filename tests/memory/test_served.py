"""The count of served memories."""

import json

from aletheia.memory.session import served_counts

SEND = "symbol:app/upload.py::Uploader.send"


def test_recall_and_the_hook_count_what_they_serve(app):
    memory_id = app.remember("Uploader.send retries uploads", SEND)
    app.commit()
    app.project.recall("retries")
    for _ in range(2):  # the second time it is not sent
        app.project.recall("retries", session="one")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "two", "cwd": str(app.root)}
    prompt = "how does Uploader.send retry uploads"
    assert memory_id in app.aletheia("hook", stdin=json.dumps({**event, "prompt": prompt})).stdout
    assert memory_id in app.aletheia("hook", "--dry-run", prompt).stdout
    assert served_counts(app.root) == {memory_id: 3}
    assert app.status() == ""


def test_a_long_file_is_summed_up_and_a_damaged_line_skipped(app):
    memory_id = app.remember("Uploader.send retries uploads", SEND)
    others = "".join(f"\nid-{number}" for number in range(60_000))
    lines = f"\n{memory_id}" * 1_000 + f"\n{memory_id} 7\n{memory_id} x\n 3" + others
    file = app.write(".git/aletheia/state/served", lines.encode() + b"\n\xff")
    app.project.recall("retries")
    assert file.stat().st_size <= 256 * 1024
    assert served_counts(app.root)[memory_id] == 1_008


def test_a_count_that_cannot_be_written_costs_no_answer(app):
    app.remember("Uploader.send retries uploads", SEND)
    (app.root / ".git/aletheia/state/served").mkdir()
    assert app.project.recall("retries").hits
    assert not served_counts(app.root)
