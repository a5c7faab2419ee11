import json
import tomllib

import pytest

from aletheia.errors import AletheiaError
from aletheia.install.mcp_clients import CLIENTS, SERVER

CODEX = CLIENTS["codex"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# 我的设置\nmodel = 'x' # the best\n",
        "[mcp_servers.other]\r\ncommand = 'a'\r\n\r\n[tui]\r\nquiet = true\r\n",
        "[mcp_servers]\nother = { command = 'a' }\n",
        "mcp_servers.other.command = 'a'\n",
    ],
)
def test_toml_gains_the_server_and_comes_back_whole(text):
    added = CODEX.add(text)
    expected = tomllib.loads(text)
    expected.setdefault("mcp_servers", {})["aletheia"] = SERVER
    assert added.startswith(text)
    assert tomllib.loads(added) == expected
    assert CODEX.add(added) == added
    assert CODEX.remove(added) == text


def test_an_inline_table_of_servers_is_extended():
    text = "mcp_servers = { other = { command = 'a' } } # mine\n"
    added = CODEX.add(text)
    assert tomllib.loads(added)["mcp_servers"] == {
        "other": {"command": "a"},
        "aletheia": SERVER,
    }
    assert tomllib.loads(CODEX.remove(added)) == tomllib.loads(text)
    assert "# mine" in CODEX.remove(added)


@pytest.mark.parametrize("tuning", ["", "startup_timeout_sec = 20\n"])
def test_a_comment_below_our_table_survives(tuning):
    later = "\n# about the terminal\n[tui]\nquiet = true\n"
    assert CODEX.remove(CODEX.add("a = 1\n") + tuning + later) == "a = 1\n" + later


@pytest.mark.parametrize(
    ("text", "message"),
    [("a = 1\nb = \n", "line 2: not valid TOML"), ("\nmcp_servers = 3\n", "line 2: .* a table")],
)
def test_bad_toml_is_refused_with_its_line(text, message):
    with pytest.raises(AletheiaError, match=message):
        CODEX.add(text)


def test_an_entry_written_by_hand_is_neither_replaced_nor_removed():
    text = '{"mcpServers": {"aletheia": {"command": "uvx", "args": ["aletheia", "serve"]}}}'
    assert CLIENTS["claude"].add(text) == CLIENTS["claude"].remove(text) == text


def test_comments_are_read_only_where_the_client_reads_them():
    text = '{\n  // mine\n  "inputs": []\n}\n'
    assert CLIENTS["vscode"].entry(CLIENTS["vscode"].add(text)) == {"type": "stdio", **SERVER}
    with pytest.raises(AletheiaError, match="line 2"):
        CLIENTS["claude"].add(text)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_server_is_no_longer_required_unless_the_user_tuned_it(end):
    table = f'[mcp_servers.aletheia]{end}command = "aletheia"{end}args = ["serve"]{end}'
    required = f"{table}required = true{end}"
    assert CODEX.add(required) == table
    assert CODEX.remove(required) == ""
    tuned = f"{required}startup_timeout_sec = 20{end}"
    assert CODEX.add(tuned) == tuned


def test_claude_code_is_made_to_wait_for_the_released_entry_unless_the_user_chose():
    claude = CLIENTS["claude"]
    released = json.dumps({"mcpServers": {"aletheia": SERVER}}, indent=2) + "\n"
    assert json.loads(claude.add(released)) == json.loads(claude.add(""))
    assert claude.entry(claude.add(released))["alwaysLoad"] is True
    chosen = claude.add("").replace("true", "false")
    assert claude.add(chosen) == chosen
