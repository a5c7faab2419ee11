"""Personal memories, which follow the user into every project."""

import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from aletheia import AletheiaError, Project
from aletheia.errors import Conflict, NoStore
from aletheia.install.doctor import examine
from tests.agent import Agent
from tests.conftest import Repo, posix_only
from tests.e2e.test_mcp import converse

VIPER = "contains:go.mod::spf13/viper"
TIP = "Viper ignores environment variables until AutomaticEnv is called"
RETRIES = "Uploads are retried 5 times"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ALETHEIA_PERSONAL", str(tmp_path / "mine"))
    return tmp_path / "mine"


@pytest.fixture
def go(tmp_path):
    """A project that uses viper, with neither git nor a store."""
    made = Repo(tmp_path / "go")
    made.write("go.mod", "require github.com/spf13/viper v1\n")
    made.write("main.go", "package main\n")
    return made


def mine(repo, claim, *anchors, **options):
    return Project(repo.root).remember(claim, anchors, personal=True, **options).verdict.id


def found(repo, query):
    return [hit.id for hit in Project(repo.root).recall(query).hits]


def by_hand(folder, name, header):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.md").write_text(f"---\nkind: rule\n{header}\n---\n")


def test_anchors_say_where_it_applies(app, go, scratch_home):
    saved = app.aletheia("remember", "--personal", "--anchor", VIPER, TIP).stdout
    tip = saved.split()[1]
    assert "[personal: does not apply here]" in saved and "go.mod does not exist" in saved
    [file] = scratch_home.rglob(f"{tip}.md")
    if os.name == "posix":
        assert [stat.S_IMODE(each.stat().st_mode) for each in (file, file.parent)] == [0o600, 0o700]

    assert go.aletheia("recall", "viper").stdout == f"{tip} [?] [personal] {TIP} (go.mod:1)\n"
    assert go.json("recall", "viper")["hits"][0]["personal"]
    assert sorted(os.listdir(go.root)) == ["go.mod", "main.go"]

    answer = app.project.recall("viper", stale=True)
    assert not (answer.hits or answer.closest or answer.hidden_stale or answer.omitted)
    assert app.project.verify() == app.project.review(all=True) == app.project.list(state="stale")
    assert [verdict.freshness for verdict in app.project.list()] == ["absent"]
    assert "does not apply here" in app.aletheia("get", tip).stdout
    assert app.project.confirm(tip, when=["no env"])[0].verdict.memory.anchors == (VIPER,)
    assert app.project.forget(tip).archived
    assert found(go, "viper") == [] and app.status() == ""


def test_it_keeps_nothing_of_the_project(app, folder):
    for evidence in (
        {"cite": ["app/upload.py:3"]},
        {"pin": True},
        {"anchors": ["app/upload.py:3"]},
        {"anchors": ["symbol:app/upload.py::checksum"]},
    ):
        with pytest.raises(AletheiaError, match="cannot cite or pin"):
            app.project.remember("Sums are short", personal=True, **evidence)
    for bad in ("contains:go.mod::(", "exists:*.csproj"):
        with pytest.raises(AletheiaError):
            mine(app, "Sums are short", bad)
    with pytest.raises(AletheiaError, match="neither local nor shared"):
        mine(app, "Sums are short", shared=True)
    assert not list(folder.glob("*.md"))

    anchors = ("contains:app/upload.py::sum\\(blob", "absent:*.py::sleep")
    saved = mine(app, "Keep `checksum` in app/upload.py short", *anchors, kind="rule")
    verdict = app.project.get(saved)
    assert verdict.memory.anchors == anchors and not verdict.memory.baseline
    assert verdict.freshness == "absent" and not verdict.violations
    with pytest.raises(AletheiaError, match="cannot cite or pin"):
        app.project.confirm(saved, cite=["app/upload.py:3"])


def test_the_two_stores_leave_each_other_alone(app, folder):
    theirs, own = app.remember(RETRIES), mine(app, RETRIES, body="my secret")
    with pytest.raises(Conflict):
        mine(app, RETRIES)
    with pytest.raises(AletheiaError, match="cannot supersede each other"):
        app.remember("Uploads give up", supersedes=[own], keep_body=True)
    with pytest.raises(AletheiaError, match="cannot supersede each other"):
        mine(app, "Uploads give up", supersedes=[theirs])
    by_hand(folder, "one", f"claim: Use tabs\nsupersedes: [{theirs}]")
    by_hand(app.root / ".aletheia/memories", "two", f"claim: Use spaces\nsupersedes: [{own}]")
    assert found(app, "uploads retried") == [theirs, own]
    assert [saved.verdict.id for saved in app.project.confirm([own, theirs])] == [own, theirs]

    by_hand(app.root / ".aletheia/memories", own, "claim: Log in JSON")
    assert not app.project.forget(own).personal
    assert own in found(app, "uploads retried")
    assert "Use tabs" not in app.aletheia("report", "--local", "--output", "-").stdout


def test_only_the_first_folder_is_written(app, tmp_path, monkeypatch):
    first, team = Repo(tmp_path / "local"), tmp_path / "archive"
    first.write("README.md", "# My memories\n")
    first.git("init", "-q")
    first.commit()
    by_hand(team, "tabs", "claim: Indent with tabs\ntags: [style]")
    before = (team / "tabs.md").read_bytes()
    monkeypatch.setenv("ALETHEIA_PERSONAL", f"{first.root}{os.pathsep}{team}")
    assert [(each.id, each.memory.archived) for each in app.project.list()] == [("tabs", False)]
    with pytest.raises(AletheiaError, match="only read"):
        app.project.forget("tabs")

    spaces = mine(app, "Indent with spaces", kind="rule", supersedes=["tabs"], tags=["style"])
    assert found(app, "indent") == [spaces] and first.status() == f"?? {spaces}.md\n"
    assert [memory.id for memory in app.project.forget_all(tag="style")] == [spaces]
    assert [file.read_bytes() for file in team.iterdir()] == [before]


def test_writers_in_two_projects_share_a_lock(app, go, folder):
    def save(repo):
        return repo.aletheia("remember", "--personal", TIP, code=None).returncode

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(save, [app, go])) == [0, 3]


@posix_only
def test_a_bad_folder_never_stops_the_project(app, tmp_path, monkeypatch):
    theirs = app.remember(RETRIES, "exists:app")
    (tmp_path / "file").write_text("")
    by_hand(tmp_path / "broken", "abc123", "claim: [")
    folders = [str(tmp_path / name) for name in ("file", "missing", "broken")]
    monkeypatch.setenv("ALETHEIA_PERSONAL", os.pathsep.join([*folders, "relative"]))

    done = app.aletheia("recall", "uploads retried")
    assert theirs in done.stdout and "broken/abc123.md:" in done.stdout
    for cause in ("is not a folder", "does not exist", "is a relative path"):
        assert cause in done.stderr
    assert theirs in Agent(app).ask("are uploads retried")
    assert [verdict.id for verdict in app.project.verify()] == [theirs]
    assert [each.level for each in examine(app.root) if each.subject == "personal"].count(
        "fault"
    ) == 4
    with pytest.raises(AletheiaError, match="is not a folder"):
        mine(app, TIP)
    if os.geteuid():
        Path(folders[2]).chmod(0o500)
        monkeypatch.setenv("ALETHEIA_PERSONAL", folders[2])
        with pytest.raises(AletheiaError, match="cannot be written"):
            mine(app, TIP)
        assert app.project.forget_all([theirs], tag="none")[0].archived


@pytest.mark.parametrize("has_store", [False, True])
def test_the_hook_sends_and_retracts_them(go, folder, scratch_home, has_store):
    agent = Agent(go)
    assert agent.ask("why does viper ignore environment variables") == ""
    assert os.listdir(scratch_home) == [".gitconfig"]
    if has_store:
        Project.init(go.root)
    tip = mine(go, TIP, VIPER, kind="lesson")
    short = mine(go, "Keep answers short", kind="rule", scope=["**"])
    wrap = mine(go, "Wrap errors with %w", kind="rule", scope=["*.go"])
    mine(go, "Prefer pnpm", "exists:package.json", kind="rule", scope=["**"])

    start = agent.send("SessionStart", source="startup")
    assert start.splitlines()[1:] == [f"{short} [rule] [personal] Keep answers short"]
    assert tip in agent.ask("why does viper ignore environment variables")
    assert wrap in agent.read("main.go")
    assert wrap in Agent(go, "two").edit("main.go", "main", "app")
    assert agent.ask("does viper read environment variables") == ""
    assert wrap in agent.send("SessionStart", source="compact")

    go.write("go.mod", "module app\n")
    Project(go.root).forget(short)
    retracted = agent.ask("go on")
    assert f"{tip} [lesson] [personal: does not apply here]" in retracted
    assert f"{short} [stale: it was removed" in retracted
    assert agent.ask("go on again") == ""
    if not has_store:
        assert agent.stop("--capture") == ""
        assert sorted(os.listdir(go.root)) == ["go.mod", "main.go"]


def test_batches_and_mcp_with_no_store(go, folder):
    with pytest.raises(NoStore):
        Project(go.root).recall("viper")
    lines = [{"claim": "Keep answers short", "personal": True}, {"claim": "Ours"}]
    batch = go.aletheia("remember", "-", stdin=json.dumps(lines), code=1).stdout
    assert [line.split()[0] for line in batch.splitlines()] == ["saved", "error"]

    async def script(client, call):
        tip = (await call("remember", claim=TIP, anchors=[VIPER], personal=True)).split()[1]
        assert f"{tip} [?] [personal]" in await call("recall", query="viper")
        assert "go.mod:1" in await call("get", id=tip)
        assert "aletheia init" in await call("remember", claim="Ours")
        assert f"archived {tip}" in await call("remember", forget=[tip])

    converse(go, script)
    assert sorted(os.listdir(go.root)) == ["go.mod", "main.go"]
