"""What keeps the hook on time in a large project, shown by counting at a small size."""

import pytest

from aletheia import Draft
from aletheia.anchors import patterns
from aletheia.clock import Deadline
from aletheia.errors import OutOfTime
from aletheia.history import change
from aletheia.memory.recall import Question, recall
from aletheia.memory.session import Session
from aletheia.repo.git.worktree import WorkTree
from aletheia.workspace import Workspace


@pytest.fixture
def reads(monkeypatch):
    """The files outside the store that have been read, in order."""
    paths, read = [], WorkTree._read

    def counting(tree, path):
        if not path.startswith(".aletheia/"):
            paths.append(path)
        return read(tree, path)

    monkeypatch.setattr(WorkTree, "_read", counting)
    return paths


def opened(repo, seconds=float("inf")):
    return Workspace(str(repo.root), Deadline(seconds))


def answer(workspace, query):
    return recall({workspace: Session(workspace.root, None)}, Question(query))


def put_many(repo, count):
    for number in range(count):
        claim = f"The widget number{number} is kept in the shed"
        repo.write(f".aletheia/memories/m{number:04}.md", f"---\nclaim: {claim}\n---\n")


def test_no_dependency_is_searched_for_code_that_has_gone(app, reads):
    app.write("src/text.js", "function parse(text) {\n  return splitWords(trimEnds(text));\n}\n")
    by_symbol = app.remember("parse is about words", "symbol:src/text.js::parse")
    by_quote = app.remember("parse calls splitWords", cite=["src/text.js:2"], pin=True, force=True)
    for number in range(30):
        app.move("src/text.js", moved := f"node_modules/p{number}/text.js")
        app.write("src/text.js", app.read(moved))
    app.write("src/text.js", "const other = 1;\n")
    assert app.freshness(by_symbol) == app.freshness(by_quote) == "stale"
    assert not [path for path in reads if path.startswith("node_modules/")]


def test_a_slow_memory_costs_the_others_nothing_and_is_not_served(app, monkeypatch):
    slow = app.remember("The checksum is a checksum", "symbol:app/upload.py::checksum")
    quick = app.remember("Uploads of a blob are sent with a checksum", "exists:app/upload.py")
    with opened(app, 3_600) as workspace:
        assert [hit.id for hit in answer(workspace, "checksum").hits] == [slow, quick]
        deadline, verdict = workspace.view.deadline, workspace.checker.verdict

        def endless_for_one(memory):
            if memory.id == slow:
                assert deadline.remaining < 3_000
                raise OutOfTime
            return verdict(memory)

        monkeypatch.setattr(workspace.checker, "verdict", endless_for_one)
        result = answer(workspace, "checksum")
    assert [hit.id for hit in result.hits] == [quick]
    assert result.closing == "1 left out for lack of time"


def test_work_that_outlasts_its_first_share_comes_last():
    deadline = Deadline(1_000)

    def needing(seconds):
        if deadline.remaining < seconds:
            raise OutOfTime

    assert [item for item, _ in deadline.in_turn([500, 1, 2], needing)] == [1, 2, 500]


def test_after_an_edit_only_that_file_is_searched_for_what_is_banned(app, settled, reads):
    for number in range(40):
        app.write(f"lib/part{number}.py", f"size = {number}\n")
    drafts = [
        Draft(f"Nothing calls old{number}", [rf"absent:*.py::old{number}\("], force=True)
        for number in range(30)
    ]
    ids = [saved.verdict.id for saved in app.project.remember_all(drafts)]
    app.commit()
    app.write("lib/part7.py", "old21()\n")
    reads.clear()
    with opened(app) as workspace:
        edit = change.since(workspace, "HEAD")
        affected = edit.affected(workspace)
        spared = edit.files.spare(affected)
    assert [memory.id for memory in affected if memory.file not in spared] == [ids[21]]
    assert [verdict.id for verdict in app.project.verify() if verdict.stale] == [ids[21]]
    assert set(reads) == {"lib/part7.py"}


def test_patterns_that_are_tried_together_are_told_apart():
    many = [f"word{number}!" for number in range(500)] + ["(?i)loud", r"\Qa|b", "quiet", "(broken"]
    assert patterns.occurring(many, b"word7! LOUD QUIET b") == ["word7!", "(?i)loud", "(broken"]


def test_a_search_with_no_time_to_index_every_memory_finds_the_likeliest(app):
    class Ticking(Deadline):
        ticks = 300  # of which 201 go on comparing the files with the index

        @property
        def remaining(self):
            self.ticks -= 1
            return self.ticks

    claims = {f"{number:06}": f"Widget {number} is blue" for number in range(200)}
    for name, claim in (claims | {"ffffff": "Uploads have retries"}).items():
        app.write(f".aletheia/memories/{name}.md", f"---\nclaim: {claim}\n---\n")
    with Workspace(str(app.root), Ticking()) as workspace:
        assert not workspace.search.refresh_in_haste("upload retry")
        [(file, _)], _ = workspace.search.best("upload retry", 5)
    assert file.endswith("ffffff.md")
    with Workspace(str(app.root)) as workspace:
        assert workspace.search.refresh_in_haste("widget")
        assert workspace.search.best("blue widget", 5)[1] == 200
