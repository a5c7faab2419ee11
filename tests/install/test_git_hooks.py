"""Real git runs the installed scripts; a recorder stands in for the interpreter that they call."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from aletheia.errors import AletheiaError
from aletheia.install.git_hooks import GitHooks
from aletheia.install.hook_file import HOOKS, PYTHON_KEY

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks and mode bits")

RECORDER = '#!/bin/sh\nshift 4\necho "ours $1 $(($# - 1)) $(wc -w | tr -d " ")" >> "$HOME/log"\n'
LOG_CALL = 'echo "theirs ${0##*/} $# $(wc -w | tr -d " ")" >> "$HOME/log"\n'


class Scratch:
    def __init__(self, root):
        self.root = root
        self.hooks = root / ".git/hooks"

    def git(self, *arguments, status=0):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    def commit(self, *flags):
        return self.git("commit", "-q", "--allow-empty", "-m", "change", *flags)

    def install(self):
        GitHooks(self.root).check()
        GitHooks(self.root).install()
        assert not GitHooks(self.root).install()
        self.git("config", PYTHON_KEY, str(script(Path.home() / "it's a $python", RECORDER)))

    def uninstall(self):
        assert GitHooks(self.root).uninstall()


def script(path, text, mode=0o755):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)
    return path


def calls():
    """Who ran since the last look, with the hook's name and counts of arguments and input words."""
    log = Path.home() / "log"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return lines


def snapshot(*folders):
    return {
        path: path.readlink() if path.is_symlink() else (path.read_bytes(), path.stat().st_mode)
        for folder in folders
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }


@pytest.fixture
def new_repository(tmp_path):
    def create(name):
        scratch = Scratch(tmp_path / name)
        scratch.root.mkdir()
        scratch.git("init", "-q")
        scratch.commit()
        return scratch

    return create


@pytest.fixture
def scratch(new_repository):
    return new_repository("my repo")


def test_each_hook_gets_gits_arguments_and_input(scratch):
    before = snapshot(scratch.hooks), (scratch.root / ".git/config").read_text()
    scratch.install()
    scratch.git("checkout", "-qb", "topic")
    scratch.commit("--amend", "-m", "more")
    scratch.git("checkout", "-q", "main")
    scratch.git("merge", "-q", "--allow-unrelated-histories", "--no-edit", "topic")
    assert calls() == [
        "ours post-checkout 3 0",
        "ours post-commit 0 0",
        "ours post-rewrite 1 2",
        "ours post-checkout 3 0",
        "ours post-merge 1 0",
    ]
    scratch.uninstall()
    assert (snapshot(scratch.hooks), (scratch.root / ".git/config").read_text()) == before


PYTHON_HOOK = """
import os, pathlib, sys
here = pathlib.Path(sys.argv[0])
assert (here.parent / "later.d/part").exists() and (here.parent / "../../.git").exists()
with open(os.path.expanduser("~/log"), "a") as log:
    print("theirs", here.name, len(sys.argv) - 1, len(sys.stdin.read().split()), file=log)
sys.exit(7)
"""
FINDS_ITS_FOLDER = 'test -e "$(dirname "$0")/later.d/part" || exit 9\n'
EXISTING = {
    "ends in exec": f"#!/bin/sh -eu\n{FINDS_ITS_FOLDER}{LOG_CALL}exec sh -c 'exit 7'",
    "no first line": f"{LOG_CALL}exit 7\n",
    "restarts itself": f'#!/bin/sh\n[ -n "$2$AGAIN" ] || {{ AGAIN=1 sh "$0" "$@"; exit; }}\n'
    f"{LOG_CALL}exit 7\n",
    "python": f"#!/usr/bin/env python3{PYTHON_HOOK}",
    "starts as shell": f"#!/bin/sh\n'''exec' {shlex.quote(sys.executable)} \"$0\" \"$@\"\n' '''"
    + PYTHON_HOOK,
    "link": f"#!/bin/sh\n{FINDS_ITS_FOLDER}{LOG_CALL}exit 7\n",
}


@pytest.mark.parametrize("kind", EXISTING)
def test_an_existing_hook_runs_once_as_before(scratch, monkeypatch, kind):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    for name in ("post-checkout", "post-rewrite"):
        if kind == "link":
            script(scratch.root / "tools/dispatch", EXISTING[kind])
            (scratch.hooks / name).symlink_to("../../tools/dispatch")
        else:
            script(scratch.hooks / name, EXISTING[kind])
    before = snapshot(scratch.hooks, scratch.root / "tools")
    scratch.install()
    part = script(scratch.hooks / "later.d/part", "")

    scratch.git("checkout", "-qb", "topic", status=1)
    assert calls() == ["ours post-checkout 3 0", "theirs post-checkout 3 0"]
    scratch.commit("--amend", "-m", "more")
    assert calls()[1:] == ["ours post-rewrite 1 2", "theirs post-rewrite 1 2"]

    part.unlink()
    scratch.uninstall()
    assert snapshot(scratch.hooks, scratch.root / "tools") == before
    assert not list((scratch.root / ".git").glob("hooks.*"))


@pytest.mark.parametrize(("real", "link"), [HOOKS[:2], HOOKS[1::-1]])
def test_hooks_that_link_to_each_other_keep_their_names(scratch, real, link):
    script(scratch.hooks / real, f"#!/bin/sh\n{LOG_CALL}")
    for name in (link, "pre-commit"):
        (scratch.hooks / name).symlink_to(real)
    before = snapshot(scratch.hooks)
    scratch.install()
    scratch.commit()
    scratch.git("checkout", "-qb", "topic")
    assert calls() == [
        "theirs pre-commit 0 0",
        *("ours post-commit 0 0", "theirs post-commit 0 0"),
        *("ours post-checkout 3 0", "theirs post-checkout 3 0"),
    ]
    scratch.uninstall()
    assert snapshot(scratch.hooks) == before


def test_a_move_that_would_rename_another_hook_is_refused(scratch):
    script(scratch.hooks / "post-commit", "#!/usr/bin/env ruby\n")
    (scratch.hooks / "pre-push").symlink_to("post-commit")
    with pytest.raises(AletheiaError, match="pre-push links to it"):
        scratch.install()


def test_a_disabled_hook_stays_disabled(scratch):
    script(scratch.hooks / "post-commit", f"#!/bin/sh\n{LOG_CALL}", 0o644)
    before = snapshot(scratch.hooks)
    scratch.install()
    scratch.commit()
    assert calls() == ["ours post-commit 0 0"]
    scratch.uninstall()
    assert snapshot(scratch.hooks) == before


def test_a_moved_hook_may_be_deleted(scratch):
    script(scratch.hooks / "post-commit", "#!/usr/bin/env ruby\n")
    scratch.install()
    (scratch.root / ".git/hooks.before-aletheia/post-commit").unlink()
    assert scratch.commit() == ""
    assert calls() == ["ours post-commit 0 0"]
    scratch.uninstall()
    assert not os.path.lexists(scratch.hooks / "post-commit")


def test_lines_added_later_survive_uninstall(scratch):
    scratch.install()
    with (scratch.hooks / "post-commit").open("a") as hook:
        hook.write(LOG_CALL)
    scratch.uninstall()
    scratch.commit()
    assert calls() == ["theirs post-commit 0 0"]


def test_a_call_written_by_hand_is_not_doubled(scratch):
    hook = script(
        scratch.hooks / "post-commit", "#!/bin/sh\nuv run aletheia git-hook post-commit\n"
    )
    before = hook.read_text()
    scratch.install()
    assert hook.read_text() == before


def test_path_stands_in_for_a_dead_interpreter_and_cannot_fail_git(scratch, monkeypatch):
    on_path = script(Path.home() / "bin/aletheia", '#!/bin/sh\necho "$2" >> "$HOME/log"; exit 3\n')
    monkeypatch.setenv("PATH", str(on_path.parent), prepend=os.pathsep)
    scratch.install()
    scratch.git("config", PYTHON_KEY, "/gone/python")
    assert scratch.git("checkout", "-qb", "topic") == ""
    assert calls() == ["post-checkout"]


def test_one_installation_serves_all_worktrees(scratch):
    linked = Scratch(scratch.root.with_name("linked"))
    scratch.git("worktree", "add", "-q", str(linked.root))
    linked.install()
    scratch.commit()
    linked.commit()
    assert calls() == ["ours post-commit 0 0"] * 2


def test_husky_gets_portable_scripts_outside_its_generated_folder(scratch):
    husky = scratch.root / ".husky"
    for name in HOOKS:
        run = f'own="$(dirname "$0")/../{name}"\n[ ! -f "$own" ] || sh -e "$own" "$@"\n'
        script(husky / "_" / name, f"#!/bin/sh\n{run}")
    script(husky / "post-rewrite", LOG_CALL, 0o644)
    (husky / "post-commit").symlink_to(script(husky / "common.sh", LOG_CALL, 0o644).name)
    scratch.git("config", "core.hooksPath", ".husky/_")
    before, generated = snapshot(husky), snapshot(husky / "_")
    scratch.install()
    scratch.commit("--amend", "-m", "more")
    assert calls() == [
        *("ours post-commit 0 0", "theirs post-commit 0 0"),
        *("ours post-rewrite 1 2", "theirs post-rewrite 1 2"),
    ]
    assert snapshot(husky / "_") == generated
    assert not any(sys.prefix in (husky / name).read_text() for name in HOOKS)
    scratch.uninstall()
    assert snapshot(husky) == before


def test_running_a_tracked_hooks_folder_leaves_the_tree_clean(scratch):
    script(scratch.root / ".githooks/post-commit", f"#!/usr/bin/env sh\n{LOG_CALL}")
    (scratch.root / ".githooks/post-checkout").symlink_to("post-commit")
    scratch.git("config", "core.hooksPath", ".githooks")
    (scratch.root / "sub").mkdir()
    Scratch(scratch.root / "sub").install()
    scratch.git("add", ".")
    scratch.commit()
    scratch.git("checkout", "-qb", "topic")
    assert calls()[2:] == ["ours post-checkout 3 0", "theirs post-checkout 3 0"]
    assert scratch.git("status", "--porcelain") == ""


def test_a_shared_folder_serves_only_the_repositories_that_asked(new_repository, monkeypatch):
    first, second, other = map(new_repository, ["first", "second", "other"])
    on_path = script(Path.home() / "bin/aletheia", '#!/bin/sh\necho path >> "$HOME/log"\n')
    monkeypatch.setenv("PATH", str(on_path.parent), prepend=os.pathsep)
    first.git("config", "--global", "core.hooksPath", "~/hooks")
    first.install()
    second.install()
    first.uninstall()
    for scratch in (first, second, other):
        scratch.commit()
    assert calls() == ["ours post-commit 0 0"]
    second.uninstall()
    assert list((Path.home() / "hooks").iterdir()) == []


def test_hooks_that_are_switched_off_are_refused(scratch):
    scratch.git("config", "core.hooksPath", os.devnull)
    with pytest.raises(AletheiaError, match=r"core\.hooksPath"):
        scratch.install()


KILLED_AT_A_RENAME = """
import itertools, os, pathlib, sys
from aletheia.install.git_hooks import GitHooks

renames = itertools.count()

def kill_before_one(event, _arguments):
    if event == "os.rename" and next(renames) == int(sys.argv[1]):
        os._exit(9)

sys.addaudithook(kill_before_one)
GitHooks(pathlib.Path.cwd()).install()
"""


@pytest.mark.parametrize("rename", range(4))
def test_an_installation_that_was_killed_is_finished_by_the_next(tmp_path, rename):
    scratch = Scratch(tmp_path)
    scratch.git("init", "-q")
    scratch.git("config", "core.hooksPath", "hooks")
    theirs = f"#!{sys.executable}\nprint('their hook ran')\n"
    script(tmp_path / "hooks/post-commit", theirs)
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME, str(rename)], cwd=tmp_path)
    assert killed.returncode == 9

    scratch.install()
    assert "their hook ran" in scratch.commit()
    assert ".tmp" not in scratch.git("status", "--porcelain", "-uall", "--ignored")
    scratch.uninstall()
    assert (tmp_path / "hooks/post-commit").read_text() == theirs


def test_lines_added_inside_a_block_outlive_it(scratch):
    scratch.install()
    hook = scratch.hooks / "post-commit"
    edited = hook.read_text().replace("# aletheia:end", LOG_CALL + "# aletheia:end")
    hook.write_text(edited)
    scratch.install()
    assert hook.read_text().endswith("# aletheia:end\n" + LOG_CALL)
    hook.write_text(edited)
    scratch.uninstall()
    scratch.commit()
    assert calls() == ["theirs post-commit 0 0"]


@pytest.mark.parametrize("local", [None, "---\r\ncolors: false\r\n"])
def test_the_block_runs_once_before_and_after_lefthook_rewrites_the_script(scratch, local):
    (scratch.root / "lefthook.yml").write_text("post-commit: {}\n")
    config = scratch.root / "lefthook-local.yml"
    if local:
        config.write_bytes(local.encode())
    scratch.git("add", "-A")
    scratch.commit()
    scratch.install()
    assert ("lefthook" in scratch.git("status", "--short")) == bool(local)
    scratch.commit()
    rc = yaml.safe_load(config.read_text())["rc"]
    synced = f"#!/bin/sh\n[ -f {rc} ] && . {rc}\n# call_lefthook\n{LOG_CALL}"
    hook = script(scratch.hooks / "post-commit", synced)
    scratch.commit()
    assert calls() == ["ours post-commit 0 0"] * 2 + ["theirs post-commit 0 0"]
    scratch.install()
    assert hook.read_text() == synced
    scratch.uninstall()
    assert scratch.git("status", "--short", "--ignored") == ""
    assert not list(scratch.hooks.glob("*.aletheia"))


def test_the_users_own_lefthook_rc_is_never_overridden(scratch):
    (scratch.root / "lefthook.toml").write_text('rc = "./env.sh"\n')
    scratch.install()
    assert not (scratch.root / "lefthook-local.yml").exists()
    (scratch.root / "env.sh").write_text(GitHooks(scratch.root).lefthook.remedy.split("`")[1])
    assert GitHooks(scratch.root).lefthook.remedy == ""


def test_lfs_is_to_be_forced_only_where_that_loses_nothing(scratch):
    scratch.install()
    assert GitHooks(scratch.root).lacks_lfs
    assert "--force" in GitHooks(scratch.root).lfs_remedy
    script(scratch.hooks / "pre-push", "#!/bin/sh\nmake test\n")
    assert "--manual" in GitHooks(scratch.root).lfs_remedy
