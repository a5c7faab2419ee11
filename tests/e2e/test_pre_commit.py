"""With the real pre-commit."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml

SOURCE = Path(__file__).parents[2]
STAGES = ["pre-commit", "post-commit", "post-checkout"]


def configure(repo, source):
    config = {"default_install_hook_types": STAGES, "repos": [source]}
    repo.write(".pre-commit-config.yaml", json.dumps(config))
    repo.commit()


def pre_commit(repo, *arguments):
    return repo.run(sys.executable, "-m", "pre_commit", *arguments)


@pytest.fixture
def memory(app, scratch_home, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(scratch_home / "pre-commit"))
    return app.remember("Uploads are summed by checksum", "symbol:app/upload.py::checksum")


def test_the_published_hooks_install_block_and_report(app, memory, tmp_path, monkeypatch):
    # pip builds and installs the real wheel, but offline, borrowing the dependencies from here.
    monkeypatch.setenv("PYTHONPATH", str(Path(yaml.__file__).parents[1]), prepend=os.pathsep)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_NO_BUILD_ISOLATION", "0")  # to pip, this means no isolation
    # A repository of the files as they are now, committed or not.
    source = tmp_path / "source"
    for folder in ("aletheia", "githooks"):
        shutil.copytree(SOURCE / folder, source / folder, ignore=shutil.ignore_patterns("*.pyc"))
    for file in ("pyproject.toml", "README.md", ".gitignore", ".pre-commit-hooks.yaml"):
        shutil.copy(SOURCE / file, source)
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "release"]):
        app.git(*step, cwd=source)
    revision = app.git("rev-parse", "HEAD", cwd=source).stdout.strip()
    ids = [hook["id"] for hook in yaml.safe_load((source / ".pre-commit-hooks.yaml").read_text())]
    assert ids == [
        "aletheia-verify",
        "aletheia-post-commit",
        "aletheia-post-checkout",
        "aletheia-audit",
    ]
    configure(app, {"repo": str(source), "rev": revision, "hooks": [{"id": id} for id in ids]})
    pre_commit(app, "install")

    app.git("rm", "-q", "app/upload.py")
    assert f"{memory} [stale" in app.git("commit", "-qm", "delete", code=1).stderr
    assert f"{memory} [stale" in app.git("commit", "-qm", "delete", "--no-verify").stderr
    app.write("notes.txt", "old debt blocks nobody")
    assert memory not in app.commit().stderr
    assert f"{memory} [ok]" in app.git("checkout", "-q", "HEAD~2").stderr
    assert app.status() == ""
    app.write("CLAUDE.md", "Retries are in `app/retry.py`.\n")
    app.git("add", "CLAUDE.md")
    assert "app/retry.py does not exist" in app.git("commit", "-qm", "advise", code=1).stderr


@pytest.mark.parametrize("pre_commit_first", [True, False])
def test_git_hooks_and_pre_commit_both_run_in_either_order(app, memory, pre_commit_first):
    theirs = {"id": "theirs", "name": "their hook", "entry": "git --version", "language": "system"}
    theirs |= {"stages": ["post-commit"], "always_run": True}
    configure(app, {"repo": "local", "hooks": [theirs]})
    if pre_commit_first:
        pre_commit(app, "install")
    app.aletheia("init", "--git-hooks")
    pre_commit(app, "install")

    app.edit("app/upload.py", "checksum", "digest")
    output = app.commit().stderr
    assert (output.count("their hook"), output.count(f"{memory} [stale")) == (1, 1)
    app.aletheia("uninstall")
    hooks = {path.name for path in (app.root / ".git/hooks").iterdir() if path.suffix != ".sample"}
    assert hooks == set(STAGES)
