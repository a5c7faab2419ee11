import json

from aletheia.install.claude_hooks import EVENTS, HANDLER, add, missing_events, remove

THEIRS = {"type": "command", "command": "make lint"}


def settings(**events):
    return json.dumps({"model": "x", "hooks": events}, indent=4)


def test_entries_go_after_those_of_the_user():
    text = settings(Stop=[{"hooks": [THEIRS]}], PreToolUse=[{"matcher": "Bash", "hooks": [THEIRS]}])
    added = add(text)
    hooks = json.loads(added)["hooks"]
    assert hooks["Stop"] == [{"hooks": [THEIRS]}, {"hooks": [HANDLER]}]
    assert {"Read", "Edit", "Write"} <= set(hooks["PostToolUse"][0]["matcher"].split("|"))
    assert set(hooks) == {"PreToolUse", *EVENTS}
    assert add(added) == added
    assert remove(added) == text


def test_a_call_written_by_hand_is_neither_doubled_nor_removed():
    text = settings(Stop=[{"hooks": [{"type": "command", "command": "uv run aletheia hook"}]}])
    assert "Stop" not in missing_events(text)
    assert len(json.loads(add(text))["hooks"]["Stop"]) == 1
    assert remove(add(text)) == text


def test_a_tuned_entry_leaves_a_group_that_the_user_has_joined():
    tuned = {**HANDLER, "command": "aletheia hook --budget 300"}
    text = settings(Stop=[{"hooks": [tuned, THEIRS]}])
    assert remove(text) == settings(Stop=[{"hooks": [THEIRS]}])


def test_entries_of_an_unknown_shape_are_left_alone():
    text = settings(Stop=["odd", {"hooks": None}, {"hooks": [7, {"command": ["a"]}]}])
    assert remove(add(text)) == text
