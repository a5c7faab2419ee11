import shutil

from aletheia.repo.state import log_failure
from tests.conftest import posix_only

WITHOUT_COMMAND = {"PATH": shutil.which("git").rpartition("git")[0]}


def faults(repo, **options):
    """Each fault that doctor reports, joined to the remedy below it."""
    lines = repo.aletheia("doctor", code=1, **options).stdout.splitlines()
    found = [(line, lines[at + 1]) for at, line in enumerate(lines) if line.startswith("fault ")]
    assert all(remedy.startswith(" ") for _, remedy in found)
    return [f"{line}; {remedy.strip()}" for line, remedy in found]


def test_missing_options_stale_memories_and_old_failures_are_no_faults(app):
    app.remember("Uploads are summed by checksum", "symbol:app/upload.py::checksum")
    app.edit("app/upload.py", "checksum", "digest")
    app.commit()
    log_failure(str(app.root), "hook", ValueError("cut-off event"))
    output = app.aletheia("doctor", env=WITHOUT_COMMAND).stdout
    assert "1 stale" in output
    assert "cut-off event" in output
    assert app.status() == ""


def test_no_store(repo):
    [fault] = faults(repo)
    assert "aletheia init" in fault
    assert not (repo.root / ".aletheia").exists()


def test_faults_of_the_store_and_the_cache(app):
    app.write(".aletheia/memories/abc123.md", "---\n<<<<<<< HEAD\nclaim: a\n=======\n---\n")
    app.write(".gitignore", "# tools\n.aletheia/\n")
    app.write(".aletheia/local/note.txt", "private")
    app.git("add", "-f", ".aletheia/local/note.txt")
    shutil.rmtree(app.root / ".git/aletheia/state/cache", ignore_errors=True)
    app.write(".git/aletheia/state/cache", "in the way")
    unreadable, ignored, tracked, cache = faults(app)
    assert "abc123.md:2" in unreadable
    assert ".gitignore:2" in ignored
    assert "git rm -r --cached .aletheia/local" in tracked
    assert "delete .git/aletheia/state/cache" in cache


@posix_only
def test_faults_of_the_git_hooks_are_mended_by_init(app):
    app.aletheia("init", "--git-hooks")
    app.git("config", "aletheia.python", "/gone/python")
    (app.root / ".git/hooks/post-commit").chmod(0o644)
    app.write(".git/hooks/post-merge", "#!/bin/sh\necho overwritten\n")
    disabled, overwritten, dead = faults(app)
    assert "post-commit is not executable" in disabled
    assert "post-merge does not call aletheia" in overwritten
    assert "/gone/python is gone" in dead
    app.aletheia("init", "--git-hooks")
    assert "no faults" in app.aletheia("doctor").stdout


def test_faults_of_the_agents_settings(app):
    app.aletheia("init", "--claude-hooks", "--mcp", "claude", "--mcp", "codex")
    app.edit(".claude/settings.json", '{\n  "hooks"', '{"disableAllHooks": true, "hooks"')
    app.edit(".mcp.json", '"serve"', '"serve",')
    broken, disabled, path = faults(app, env=WITHOUT_COMMAND)
    assert "disableAllHooks" in disabled
    assert ".mcp.json: line 5" in broken
    assert "to PATH" in path


def test_what_keeps_a_client_from_using_its_parts_is_pointed_out(app):
    released = '{"hooks": {"Stop": [{"hooks": [{"command": "aletheia hook"}]}]}}'
    app.write(".claude/settings.json", released)
    app.aletheia("init", "--agents", "--hooks", "codex", "--hooks", "gemini", "--mcp", "gemini")
    app.edit(".gemini/settings.json", '"AGENTS.md"', '"OTHER.md"')
    output = app.aletheia("doctor").stdout
    assert ".claude/settings.json is out of date" in output
    assert "Codex skips hooks that you have not trusted" in output
    assert "Gemini CLI does not read AGENTS.md" in output
    app.edit(".gemini/settings.json", '"serve"', '"serve",')
    [fault] = faults(app)
    assert "trailing comma" in fault
