import json

import pytest

from aletheia.errors import AletheiaError
from aletheia.hooks.clients import client_named
from aletheia.install.hook_settings import HOOKS, HookSettings, hooks_part

CLAUDE = HookSettings(client_named("claude"))
add, remove = CLAUDE.add, CLAUDE.remove
EVENTS = [hook.event for hook in CLAUDE.client.hooks]
HANDLER = {"type": "command", "command": CLAUDE.client.guarded("aletheia hook"), "timeout": 10}
RELEASED_MATCHER = "Read|Edit|Write|MultiEdit|NotebookEdit"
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
    assert len(json.loads(add(text))["hooks"]["Stop"]) == 1
    assert remove(add(text)) == text


def test_a_tuned_entry_leaves_a_group_that_the_user_has_joined():
    tuned = {**HANDLER, "command": "aletheia hook --budget 300"}
    text = settings(Stop=[{"hooks": [tuned, THEIRS]}])
    assert remove(text) == settings(Stop=[{"hooks": [THEIRS]}])


def test_entries_of_an_unknown_shape_are_left_alone():
    text = settings(Stop=["odd", {"hooks": None}, {"hooks": [7, {"command": ["a"]}]}])
    assert remove(add(text)) == text


def test_what_the_release_wrote_is_upgraded_and_keeps_its_flags():
    tuned = {**HANDLER, "command": "aletheia hook --budget 300"}
    text = settings(PostToolUse=[{"matcher": RELEASED_MATCHER, "hooks": [tuned]}])
    [group] = json.loads(add(text))["hooks"]["PostToolUse"]
    assert "Bash" in group["matcher"].split("|")
    assert group["hooks"] == [{**tuned, "command": CLAUDE.client.guarded(tuned["command"])}]
    assert set(json.loads(add(text))["hooks"]) == set(EVENTS)


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "cursor", "copilot"])
def test_unguarded_entries_are_brought_up_to_date_and_removed(name):
    part = hooks_part(name, ["--capture"])
    older = part.add("")
    for piece in client_named(name).guard:
        older = older.replace(json.dumps(piece)[1:-1], "")
    assert older != part.add("") == HOOKS[name].add(older)
    assert part.remove(older) == ""


def test_an_upgrade_gives_no_new_tools_to_the_users_handler_or_matcher():
    text = settings(PostToolUse=[{"matcher": RELEASED_MATCHER, "hooks": [HANDLER, THEIRS]}])
    theirs, ours = json.loads(add(text))["hooks"]["PostToolUse"]
    assert theirs == {"matcher": RELEASED_MATCHER, "hooks": [THEIRS]}
    assert "Bash" in ours["matcher"]
    narrowed = [{"matcher": "Edit", "hooks": [HANDLER]}]
    assert json.loads(add(settings(PostToolUse=narrowed)))["hooks"]["PostToolUse"] == narrowed


def test_hooks_written_by_hand_for_codex_stay():
    text = settings(Stop=[{"hooks": [HANDLER]}])
    added = HOOKS["codex"].add(text)
    assert len(json.loads(added)["hooks"]["Stop"]) == 1
    assert HOOKS["codex"].remove(added) == text


@pytest.mark.parametrize("name", HOOKS)
def test_a_flag_is_added_once_and_outlives_a_plain_init(name):
    plain, capturing = HOOKS[name], hooks_part(name, ["--capture"])
    added = capturing.add(plain.add(""))
    assert added.count("--capture") == 1
    assert added == capturing.add("") == capturing.add(added) == plain.add(added)
    assert plain.remove(added) == ""


def test_the_opencode_plugin_is_renewed_with_its_flags_and_another_is_left_alone():
    plugin = HOOKS["opencode"]
    reformatted = plugin.add("").replace("FLAGS = []", "FLAGS = [\n  '--budget',\n  '300',\n]")
    renewed = plugin.add(reformatted.replace("\n", "\r\n") + "// outdated\r\n")
    assert 'const FLAGS = ["--budget", "300"];\r\n' in renewed
    assert "outdated" not in renewed
    by_hand = "export const Mine = ({ $ }) => $`aletheia hook`;\n"
    assert plugin.add(by_hand) == plugin.remove(by_hand) == by_hand
    with pytest.raises(AletheiaError, match="another plugin"):
        plugin.add("export const Other = {};\n")


@pytest.mark.parametrize("name", HOOKS)
def test_capture_can_be_turned_off_and_on_again(name):
    off, on = hooks_part(name, ["--no-capture"]), hooks_part(name, ["--capture"])
    assert on.add(off.add("")) == on.add("") != off.add(on.add("")) == off.add("")
