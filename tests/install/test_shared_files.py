import codecs

import pytest

from aletheia.errors import AletheiaError
from aletheia.install.agent_notes import GEMINI_CONTEXT, NOTES
from aletheia.install.hook_settings import HOOKS
from aletheia.install.installer import PARTS
from aletheia.install.mcp_clients import ALLOW_RULES, SERVERS
from aletheia.install.shared_files import SharedFile

BOM = codecs.BOM_UTF8


def install(root, part):
    return SharedFile(root, part).install()


def uninstall(root, part):
    return SharedFile(root, part).uninstall()


def test_files_and_folders_that_held_only_our_part_go_again(tmp_path):
    parts = [part for part in PARTS if part != NOTES["CLAUDE.md"]]  # which imports them
    assert all(install(tmp_path, part) for part in parts)
    assert not any(install(tmp_path, part) for part in PARTS)
    assert all(uninstall(tmp_path, part) for part in parts)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("part", "data"),
    [
        (NOTES["AGENTS.md"], b""),
        (NOTES["AGENTS.md"], b"no final line end"),
        (NOTES["AGENTS.md"], BOM + "# 说明\r\n".encode()),
        (NOTES["AGENTS.md"], "café\n".encode("latin-1")),
        (NOTES["AGENTS.md"], "# 说明\r\n".encode("utf-16")),
        (HOOKS["claude"], b"{}"),
        (HOOKS["claude"], b"\n"),
        (HOOKS["claude"], BOM + b'{\r\n\t"hooks": {"Stop": [ ]}\r\n}'),
        (SERVERS["claude"], b'{\n  "mcpServers": {}\n}\n'),
        (HOOKS["cursor"], b'{"version": 1, "hooks": {}}'),
        (HOOKS["cursor"], b'{"hooks": {"stop": [{"command": "./mine.sh"}]}}'),
        (HOOKS["gemini"], b'{\r\n  // mine\r\n  "theme": "dark"\r\n}'),
        (ALLOW_RULES, b'{"permissions": {"allow": ["Bash(ls)"], "deny": []}}'),
        (GEMINI_CONTEXT, b'{"context": {"fileName": "NOTES.md"}}'),
        (GEMINI_CONTEXT, b'{"context": {"fileName": ["GEMINI.md"]}}'),
        (SERVERS["opencode"], b'{"$schema": "https://opencode.ai/config.json"}'),
        (SERVERS["opencode"], b'{"mcp": {"other": {}}} // mine'),
        (SERVERS["vscode"], b"// nothing yet"),
        (SERVERS["codex"], BOM + b"model = 'x'"),
        (SERVERS["codex"], b"mcp_servers = {}\n"),
    ],
)
def test_the_bytes_and_the_mode_come_back(tmp_path, part, data):
    path = tmp_path / part.path
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    path.chmod(0o600)
    mode = path.stat().st_mode
    assert install(tmp_path, part)
    assert SharedFile(tmp_path, part).may_hold_part
    assert path.read_bytes().startswith(BOM) == data.startswith(BOM)
    assert uninstall(tmp_path, part)
    assert (path.read_bytes(), path.stat().st_mode) == (data, mode)


def test_what_the_user_wrote_since_is_never_rolled_back(tmp_path):
    path = tmp_path / ".mcp.json"
    path.write_text("{}")
    install(tmp_path, SERVERS["claude"])
    path.write_text(path.read_text().replace("{", '{\n  "mine": 1,', 1))
    uninstall(tmp_path, SERVERS["claude"])
    assert path.read_text() == '{\n  "mine": 1\n}'


def test_a_folder_in_the_files_place_is_refused(tmp_path):
    (tmp_path / "AGENTS.md").mkdir()
    with pytest.raises(AletheiaError, match=r"AGENTS\.md is not a regular file"):
        install(tmp_path, NOTES["AGENTS.md"])
