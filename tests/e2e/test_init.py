import json
import os
import re
import shlex
import shutil
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from aletheia.hooks.clients import NAMES, client_named
from aletheia.install.agent_notes import BLOCK
from tests.conftest import SCRIPTS, posix_only

CLIENTS = {
    "claude": (".mcp.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "vscode": (".vscode/mcp.json", "servers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
}
EVERYTHING = [
    *("--agents", "--claude-hooks", "--git-hooks", "--capture", "--allow-reads", "--mcp=opencode"),
    *(f"--mcp={name}" for name in CLIENTS),
    *(f"--hooks={name}" for name in NAMES),
]


def test_init_twice_then_uninstall_leaves_only_the_memories(app):
    app.write("CLAUDE.md", "# 约定\r\n\r\nUse tabs.".encode())
    app.write(".claude/settings.json", b'{\n\t"permissions": {"allow": ["Bash(ls)"]}\n}\n')
    app.write(".mcp.json", b'{"mcpServers": {}}')
    app.write(".codex/config.toml", b"# mine\nmodel = 'x'\n")
    memory = app.remember("Uploads are summed by checksum", "symbol:app/upload.py::checksum")
    app.commit()

    assert "Next steps" in app.aletheia("init", *EVERYTHING).stdout
    assert "wrote" not in app.aletheia("init", *EVERYTHING).stdout
    for path, key in CLIENTS.values():
        text = app.read(path)
        server = (tomllib if path.endswith("toml") else json).loads(text)[key]["aletheia"]
        assert (server["command"], server["args"]) == ("aletheia", ["serve"])
    for client in map(client_named, NAMES):
        assert all(f'"{hook.event}"' in app.read(client.config_path) for hook in client.hooks)
    assert "no faults" in app.aletheia("doctor").stdout

    app.aletheia("uninstall", cwd=app.root / "app")
    assert app.status() == ""
    assert not any((app.root / name).exists() for name in (".cursor", ".opencode", ".github"))
    assert app.freshness(memory) == "verified"
    assert "nothing was installed" in app.aletheia("uninstall").stdout


def test_the_example_that_agents_are_taught_works(app):
    app.aletheia("init", "--agents")
    example = re.search(r"`aletheia (remember --pin .*?)`", app.read("AGENTS.md"))[1]
    assert "[ok]" in app.aletheia(*shlex.split(example)).stdout


def test_a_file_that_does_not_parse_stops_everything(repo):
    broken = '{\n  "model": "x",\n}\n'
    repo.write(".claude/settings.json", broken)
    repo.commit()
    error = repo.aletheia("init", *EVERYTHING, code=1).stderr
    assert ".claude/settings.json: line 2: JSON allows no trailing comma" in error
    assert repo.status() == ""
    assert not (repo.root / ".aletheia").exists()
    assert not (repo.root / ".git/hooks/post-commit").exists()
    repo.aletheia("uninstall")
    assert repo.read(".claude/settings.json") == broken


@posix_only
@pytest.mark.parametrize(
    ("link", "real", "text"), [("CLAUDE.md", "AGENTS.md", "mine"), ("AGENTS.md", "CLAUDE.md", None)]
)
def test_linked_notes_get_one_block_and_the_link_survives(app, link, real, text):
    if text:
        app.write(real, text)
    (app.root / link).symlink_to(real)
    app.commit()
    app.aletheia("init", "--agents")
    assert (app.root / link).is_symlink()
    assert app.read(real).count("aletheia:begin") == 1
    app.aletheia("uninstall")
    assert app.status() == ""


@posix_only
def test_nothing_outside_the_project_is_touched(app, tmp_path):
    app.aletheia("init", "--claude-hooks")
    outside = (app.root / ".claude").rename(tmp_path / "dotfiles")
    before = (outside / "settings.json").read_text()
    (app.root / ".claude").symlink_to(outside)
    assert "leads out of the project" in app.aletheia("init", "--allow-reads", code=1).stderr
    assert "outside the project" in app.aletheia("uninstall").stdout
    assert (outside / "settings.json").read_text() == before


def test_what_git_ignores_and_a_missing_command_are_pointed_out(repo):
    repo.write(".gitignore", "CLAUDE.md\n.aletheia/\n")
    path = shutil.which("git").rpartition("git")[0]
    output = repo.aletheia("init", "--agents", env={"PATH": path}).stdout
    assert "git ignores CLAUDE.md (.gitignore:1)" in output
    assert "git ignores .aletheia/memories/ (.gitignore:2)" in output
    assert "ignores AGENTS.md" not in output
    assert f"add {SCRIPTS} to PATH" in output


def test_a_folder_outside_git_gets_a_store_but_no_git_hooks(repo, tmp_path):
    assert "git init" in repo.aletheia("init", "--git-hooks", "../plain", code=1).stderr
    assert not (tmp_path / "plain/.aletheia").exists()
    repo.aletheia("--dir", tmp_path, "init", "plain", "--agents")
    assert (tmp_path / "plain/.aletheia").is_dir()
    assert (tmp_path / "plain/AGENTS.md").is_file()


def test_a_store_inside_another_project_is_pointed_out(app):
    assert f"hides the one in {app.root}" in app.aletheia("init", "app").stdout


@pytest.fixture
def bare_path(tmp_path):
    """A PATH with git and nothing else, so that no agent of this machine is seen."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    return folder


@posix_only
def test_auto_gives_copilot_a_server_in_its_cli_and_in_vs_code(app, scratch_home, bare_path):
    (scratch_home / ".copilot").mkdir()
    assert "--trust-folder" in app.aletheia("init", "--auto", env={"PATH": str(bare_path)}).stdout
    assert "aletheia" in app.read(".mcp.json")
    assert "aletheia" in app.read(".vscode/mcp.json")


def test_auto_sets_up_the_clients_of_the_project_the_home_and_the_path(
    app, scratch_home, bare_path
):
    env = {"PATH": str(bare_path)}
    assert "found no agent" in app.aletheia("init", "--auto", env=env).stdout
    assert app.status() == ""

    (app.root / ".cursor").mkdir()
    (scratch_home / ".gemini").mkdir()
    (bare_path / "codex").touch(0o755)
    assert "not trusted" in app.aletheia("init", "--auto", env=env).stdout
    assert sorted(line[3:] for line in app.status().splitlines()) == [
        *(".codex/config.toml", ".codex/hooks.json", ".cursor/hooks.json", ".cursor/mcp.json"),
        *(".gemini/settings.json", "AGENTS.md"),
    ]
    gemini = json.loads(app.read(".gemini/settings.json"))
    assert gemini["context"]["fileName"] == ["GEMINI.md", "AGENTS.md"]
    assert list((scratch_home / ".gemini").iterdir()) == []
    assert "wrote" not in app.aletheia("init", "--auto", env=env).stdout


def test_gemini_goes_on_reading_the_files_that_the_user_chose(app, scratch_home):
    (scratch_home / ".gemini").mkdir()
    (scratch_home / ".gemini/settings.json").write_text('{"context": {"fileName": "MINE.md"}}')
    app.aletheia("init", "--agents", "--hooks", "gemini")
    assert '["MINE.md", "GEMINI.md", "AGENTS.md"]' in app.read(".gemini/settings.json")
    app.aletheia("uninstall")
    assert app.status() == ""


def test_a_context_setting_that_the_user_wrote_outlives_uninstall(app):
    app.write(".gemini/settings.json", '{"context": {"fileName": ["GEMINI.md", "AGENTS.md"]}}')
    app.commit()
    app.aletheia("init", "--agents", "--hooks", "gemini")
    app.aletheia("uninstall")
    assert app.status() == ""


@pytest.mark.parametrize(
    "text", ["@AGENTS.md", "\ufeff@./AGENTS.md\r\n", "See @AGENTS.md first.\n"]
)
def test_a_claude_md_that_imports_agents_md_gets_no_block(app, text):
    app.write("CLAUDE.md", text.encode())
    steps, _advice = app.aletheia("init", "--agents").stdout.split("Next steps:")
    assert "CLAUDE.md" not in steps
    assert app.read("CLAUDE.md") == text
    assert app.read("AGENTS.md").count("aletheia:begin") == 1


def test_capture_goes_to_the_hooks_that_are_there(app):
    assert "--hooks CLIENT" in app.aletheia("init", "--capture", code=1).stderr
    app.aletheia("init", "--hooks", "codex")
    app.aletheia("init", "--capture")
    assert "aletheia hook --client codex --capture" in app.read(".codex/hooks.json")
    assert not (app.root / ".claude").exists()


def test_init_builds_the_index(app):
    app.aletheia("init")
    counts = []
    assert app.project.map("checksum", progress=lambda done, total: counts.append(total)).files
    assert not any(counts)


@posix_only
def test_links_that_git_checked_out_as_text_are_followed(app):
    app.write("docs/notes.md", "Use tabs.\n")
    app.write("settings/keep", "")
    links = {"CLAUDE.md": "AGENTS.md", "AGENTS.md": "docs/notes.md", ".claude": "settings"}
    for link, target in links.items():
        (app.root / link).symlink_to(target)
    app.commit()
    app.git("config", "core.symlinks", "false")
    for link in links:
        (app.root / link).unlink()
    app.git("checkout", "--", ".")
    app.aletheia("init", "--agents", "--claude-hooks")
    assert {link: app.read(link) for link in links} == links
    assert app.read("docs/notes.md").count("aletheia:begin") == 1
    assert "aletheia hook" in app.read("settings/settings.json")
    app.aletheia("uninstall")
    assert app.status() == ""


def test_the_users_own_allow_rule_outlives_uninstall_in_any_clone(app):
    app.write(".claude/settings.json", '{"permissions": {"allow": ["Bash(aletheia recall:*)"]}}')
    app.commit()
    assert "nothing was installed" in app.aletheia("uninstall").stdout
    app.aletheia("init", "--allow-reads")
    shutil.rmtree(app.root / ".aletheia/local", ignore_errors=True)
    app.aletheia("uninstall")
    assert app.status() == ""


def test_inits_at_once_lose_nothing(app):
    # The hooks record their interpreter, which pytest may know by another name.
    app.starts_processes = True
    flags = ["--claude-hooks", "--allow-reads", "--hooks=gemini", "--mcp=gemini"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda flag: app.aletheia("init", "--git-hooks", flag), flags))
    assert "wrote" not in app.aletheia("init", "--git-hooks", *flags).stdout


@posix_only
@pytest.mark.parametrize("has_earlier_notes", [False, True])
def test_a_project_with_only_agents_md_has_claude_import_it(app, bare_path, has_earlier_notes):
    app.write("AGENTS.md", "Use tabs.\n")
    app.commit()
    if has_earlier_notes:
        app.write("CLAUDE.md", BLOCK)
    (app.root / ".claude").mkdir()
    env = {"PATH": str(bare_path)}
    app.aletheia("init", "--auto", env=env)
    assert app.read("CLAUDE.md") == "@AGENTS.md\n"
    assert app.read("AGENTS.md") == f"Use tabs.\n\n{BLOCK}"
    assert "wrote" not in app.aletheia("init", "--auto", env=env).stdout
    app.aletheia("uninstall")
    assert app.status() == ""


@posix_only
def test_huge_files_are_refused_unread(app):
    for path in ("CLAUDE.md", ".mcp.json", ".git/hooks/post-commit", "lefthook-local.yml"):
        app.write(path, "")
        os.truncate(app.root / path, 3 << 30)
    assert "CLAUDE.md is over the limit" in app.aletheia("init", "--agents", code=1).stderr
    app.aletheia("init", "--git-hooks")
    assert app.aletheia("doctor", code=1).stdout.count("over the limit of 2 MiB") == 2
    for path in (".git/hooks.before-aletheia/post-commit", "lefthook-local.yml"):
        assert (app.root / path).stat().st_size == 3 << 30
    os.truncate(app.root / ".aletheia/.gitignore", 3 << 30)
    assert ".gitignore is over the limit" in app.aletheia("init", code=1).stderr
