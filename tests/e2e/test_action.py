"""The action's own check step, on checkouts made as actions/checkout makes them."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.conftest import SCRIPTS, Repo, posix_only

pytestmark = posix_only

SOURCE = Path(__file__).parents[2]
ACTION = yaml.safe_load((SOURCE / "action.yml").read_text())
PULL_REQUEST = {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_BASE_REF": "main"}


@pytest.fixture
def debt(app):
    """A memory that is already stale on main."""
    app.write("old.py", "def retired():\n    return 1\n")
    memory = app.remember("The first version is kept by retired", "symbol:old.py::retired")
    app.write("old.py", "")
    return memory


@pytest.fixture
def memory(app, debt):
    saved = app.remember("Uploads are summed by checksum", "symbol:app/upload.py::checksum")
    app.commit()
    return saved


def open_pull_request(origin, old, new):
    """Two commits on a branch, one more on main, and the test merge of the two."""
    origin.git("checkout", "-qb", "topic")
    origin.edit("app/upload.py", old, new)
    origin.commit()
    origin.commit("polish")
    origin.git("checkout", "-q", "main")
    origin.commit("meanwhile")
    origin.git("checkout", "-q", "--detach")
    origin.git("merge", "-q", "--no-edit", "topic")
    origin.git("update-ref", "refs/pull/1/merge", "HEAD")
    origin.git("checkout", "-q", "main")


def check_out(origin, ref, depth=("--depth=1",)):
    clone = Repo(origin.root.with_name("workspace"))
    origin.git("init", "-q", clone.root)
    clone.git("remote", "add", "origin", origin.root.as_uri())
    clone.git("fetch", "-q", "--no-tags", *depth, "origin", f"+{ref}:refs/remotes/checked-out")
    clone.git("checkout", "-q", "--detach", "checked-out")
    return clone


def run_action(clone, event, code, **inputs):
    """Returns the step's errors, all its output, and its summary."""
    temp = clone.root.with_name("runner temp")
    (temp / "aletheia-venv").mkdir(parents=True)
    (temp / "aletheia-venv/bin").symlink_to(SCRIPTS)  # in place of the install step
    step = ACTION["runs"]["steps"][-1]
    values = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | inputs
    values["python"] = sys.executable
    env = {name: values[text.split()[1].split(".")[1]] for name, text in step["env"].items()}
    env |= {"RUNNER_TEMP": str(temp), "GITHUB_STEP_SUMMARY": str(temp / "summary")}
    env |= {"GITHUB_ACTION_PATH": str(SOURCE), **event}
    output = clone.run("bash", "-eo", "pipefail", "-c", step["run"], env=env, code=code).stdout
    assert clone.status() == ""
    errors = [line for line in output.splitlines() if line.startswith("::error")]
    return errors, output, (temp / "summary").read_text()


@pytest.mark.parametrize("ref", ["refs/pull/1/merge", "topic"])
def test_a_pull_request_fails_for_what_it_broke_and_nothing_else(app, memory, ref):
    open_pull_request(app, "checksum", "digest")
    [error], _, summary = run_action(check_out(app, ref), PULL_REQUEST, code=1)
    assert memory in error
    assert "file=app/upload.py" in error
    assert memory in summary


def test_old_debt_blocks_nobody_and_a_full_clone_stays_full(app, memory):
    open_pull_request(app, "MAX_TRIES", "MOST_TRIES")
    clone = check_out(app, "topic", depth=())
    assert run_action(clone, PULL_REQUEST, code=0)[0] == []
    assert clone.git("rev-parse", "--is-shallow-repository").stdout == "false\n"


def test_without_its_base_it_says_so_and_checks_everything(app, memory):
    open_pull_request(app, "checksum", "digest")
    clone = check_out(app, "refs/pull/1/merge")
    shutil.rmtree(app.root)
    errors, output, _ = run_action(clone, PULL_REQUEST, code=1)
    assert "fetch-depth: 0" in output
    assert len(errors) == 2


def test_a_push_checks_everything(app, memory, debt):
    [error], _, _ = run_action(check_out(app, "main"), {"GITHUB_EVENT_NAME": "push"}, code=1)
    assert debt in error


def test_the_inputs_choose_the_folder_and_the_base(app, memory):
    for name in ("app", ".aletheia"):
        app.move(name, f"my $service/{name}")
    app.commit()
    app.edit("my $service/app/upload.py", "checksum", "digest")
    app.commit()
    clone, push = check_out(app, "main"), {"GITHUB_EVENT_NAME": "push"}
    [error], _, _ = run_action(clone, push, code=1, dir="my $service", since="HEAD~1")
    assert "file=my $service/app/upload.py" in error


@pytest.mark.parametrize(("old", "code"), [("MAX_TRIES", 0), ("checksum", 1)])
def test_a_merge_queue_is_judged_like_a_pull_request(app, memory, tmp_path, old, code):
    base = app.git("rev-parse", "HEAD").stdout.strip()
    app.git("checkout", "-qb", "queue")
    app.edit("app/upload.py", old, "other")
    app.commit()
    app.commit("a queue that rebases has every commit")
    (tmp_path / "event.json").write_text(json.dumps({"merge_group": {"base_sha": base}}))
    event = {"GITHUB_EVENT_NAME": "merge_group", "GITHUB_EVENT_PATH": str(tmp_path / "event.json")}
    errors, _, _ = run_action(check_out(app, "queue"), event, code=code)
    assert [memory in error for error in errors] == [True] * code


@pytest.mark.parametrize(("ref", "code"), [("main", 0), ("topic", 1)])
def test_pull_request_target_says_when_it_lacks_the_change(app, memory, ref, code):
    open_pull_request(app, "checksum", "digest")
    event = PULL_REQUEST | {"GITHUB_EVENT_NAME": "pull_request_target"}
    _, output, summary = run_action(check_out(app, ref), event, code=code)
    assert ("checked nothing" in output) == ("checked nothing" in summary) == (ref == "main")


@pytest.mark.parametrize(("strict", "code"), [("false", 0), ("true", 1)])
def test_strict_fails_on_a_doubt(app, strict, code):
    doubted = app.remember("Sums are short", cite=["app/upload.py:20"])
    app.commit()
    open_pull_request(app, "251", "257")
    clone = check_out(app, "refs/pull/1/merge")
    assert f"| {doubted} | check |" in run_action(clone, PULL_REQUEST, code, strict=strict)[2]


def test_the_summary_lists_what_is_forgotten_and_reworded(app, memory):
    timeout = app.remember("The timeout is 240 seconds", "symbol:send")
    app.commit()
    app.project.forget(memory)
    app.edit(f".aletheia/memories/{timeout}.md", "is 240", "is 30")
    open_pull_request(app, "checksum", "digest")
    _, output, summary = run_action(check_out(app, "refs/pull/1/merge"), PULL_REQUEST, code=0)
    assert f"| {memory} | archived | Uploads are summed by checksum | this change also" in summary
    assert 'reworded | The timeout is 30 seconds | it said "The timeout is 240 seconds"' in summary
    assert f"::warning file=.aletheia/archive/{memory}.md," in output


@pytest.mark.parametrize(("audit", "code"), [("false", 0), ("true", 1), ("only", 1)])
def test_the_audit_is_an_input(app, audit, code):
    app.write("CLAUDE.md", "Retries are in `app/retry.py`.\n")
    app.commit()
    errors, _, summary = run_action(check_out(app, "main"), {}, code=code, audit=audit)
    assert ["file=CLAUDE.md,line=1" in error for error in errors] == [True] * code
    assert summary.count("### Aletheia") == (2 if audit == "true" else 1)


@pytest.mark.parametrize("step", ACTION["runs"]["steps"][1:], ids=lambda step: step["name"])
def test_each_step_lets_python_find_its_library(repo, tmp_path, step):
    programs = tmp_path / "aletheia-venv/bin"
    programs.mkdir(parents=True)
    for name in ("python", "aletheia"):
        (programs / name).write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH"\n')
        (programs / name).chmod(0o755)
    assert "python-path" in step["env"]["PYTHON"]
    env = {"RUNNER_OS": "Linux", "RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(SOURCE)}
    env |= {"PYTHON": str(programs / "python"), "LD_LIBRARY_PATH": "/theirs"}
    output = repo.run("bash", "-c", step["run"], env=env).stdout
    assert set(output.splitlines()) == {f"{programs.parent}/lib:/theirs"}
