"""What git does not share is kept out of the work tree, and away from other users."""

from aletheia.memory.session import served_counts
from aletheia.memory.tasks import load_task_maps
from aletheia.store.semantic.choice import chosen_folder
from tests.agent import Agent
from tests.conftest import posix_only

TASK_MAPS = '[{"prompt": "Retry uploads", "words": ["retri"], "files": {}, "commit": ""}]'


def use(app):
    app.remember("Sums are short", "symbol:checksum", local=True, force=True)
    Agent(app).ask("Are sums short?")
    app.aletheia("map", "sums")


def test_a_stash_of_everything_pops_after_any_use(app):
    use(app)
    app.edit("app/upload.py", "251", "241")
    app.git("stash", "-aq")
    use(app)
    assert app.git("status", "--porcelain", "--ignored").stdout == ""
    app.git("stash", "pop")
    assert "241" in app.read("app/upload.py")


@posix_only
def test_only_the_user_can_read_it(app):
    use(app)
    paths = list(app.root.glob(".git/aletheia/**/*"))
    assert {"cache", "sessions", "served", "conversations"} <= {path.name for path in paths}
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_what_a_release_or_a_sandbox_left_in_the_store_is_carried_over(app):
    app.write(".aletheia/local/task-maps.json", TASK_MAPS)
    app.write(".aletheia/local/model", "chosen\n")
    app.write(".aletheia/local/before-init/receipt", "kept")
    app.write(".aletheia/cache/old.db", "copies of files")
    for _ in range(2):
        app.write(".aletheia/local/served", "\nabc123 3")
        app.project.verify()
    assert not (app.root / ".aletheia/cache").exists()
    app.git("clean", "-qxdf")
    root = str(app.root)
    assert served_counts(root) == {"abc123": 6}
    assert [task.prompt for task in load_task_maps(root)] == ["Retry uploads"]
    assert chosen_folder(root).endswith("chosen")
    assert app.read(".git/aletheia/state/before-init/receipt") == "kept"


def test_a_tracked_file_is_not_carried_over(app):
    app.write(".aletheia/local/task-maps.json", TASK_MAPS)
    app.git("add", "-f", ".aletheia/local")
    app.commit()
    app.project.verify()
    assert app.status() == ""


def test_the_store_serves_while_gits_directory_cannot_be_written(app):
    app.write(".git/aletheia", "")
    use(app)
    assert list(app.root.glob(".aletheia/cache/*.db"))
    assert served_counts(str(app.root))
    assert app.status() == ""
