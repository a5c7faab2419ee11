import time

from aletheia.history.lethe import fates
from aletheia.workspace import Workspace


def commit_days_ago(repo, days):
    repo.git("add", "-A")
    date = f"{int(time.time()) - days * 86400} +0000"
    repo.git("commit", "-qm", "change", env={"GIT_COMMITTER_DATE": date})


def due(repo, days=30):
    with Workspace(repo.project.root) as workspace:
        return {fate.verdict.id for fate in fates(workspace, days) if fate.due}


def by_hand(repo, name, header):
    repo.write(f".aletheia/memories/{name}.md", f"---\nclaim: About {name}\n{header}\n---\n")


def test_days_count_from_the_break(app):
    old = app.remember("There is a checksum", "symbol:app/upload.py::checksum")
    recent = app.remember("Tries are bounded", "symbol:app/upload.py::MAX_TRIES")
    today = app.remember("A class sends files", "symbol:app/upload.py::Uploader")
    for text, days in [("def checksum", 40), ("MAX_TRIES", 10)]:
        app.edit("app/upload.py", text, text + "2")
        commit_days_ago(app, days)
    app.edit("app/upload.py", "class Uploader", "class Other")
    assert [due(app, days) for days in (50, 30, 5, 0)] == [
        set(),
        {old},
        {old, recent},
        {old, recent, today},
    ]


def test_lists_first_and_archives_on_request(app):
    by_hand(app, "replaced", "status: superseded")
    by_hand(app, "expired", "expires: 2020-01-01")
    by_hand(app, "elsewhere", "anchors: [exists:never.py]")
    by_hand(app, "unreadable", "tags: [")
    by_hand(app, "fine", "anchors: [exists:app]")
    app.commit()
    text = app.aletheia("lethe", "--days", "0").stdout
    assert "2 memories to archive" in text and "never been on this branch" in text
    assert app.status() == ""
    assert [it["id"] for it in app.json("lethe", "--apply", code=0)] == ["expired", "replaced"]
    assert app.project.get("expired").memory.archived
    assert {verdict.id for verdict in app.project.verify()} == {"elsewhere", "unreadable", "fine"}


def test_spares_what_a_shallow_clone_cannot_date(app, tmp_path):
    memory = app.remember("There is a checksum", "symbol:app/upload.py::checksum")
    app.write("app/upload.py", "")
    commit_days_ago(app, 90)
    app.git("clone", "-q", "--depth=1", app.root.as_uri(), tmp_path / "clone")
    assert (due(app), due(type(app)(tmp_path / "clone"))) == ({memory}, set())


def test_an_old_commit_that_was_merged_today_broke_it_today(app):
    app.remember("There is a checksum", "symbol:app/upload.py::checksum")
    app.git("checkout", "-qb", "side")
    app.write("app/upload.py", "")
    commit_days_ago(app, 90)
    app.git("checkout", "-q", "main")
    app.git("merge", "-q", "--no-ff", "-m", "merge", "side")
    assert due(app) == set()
