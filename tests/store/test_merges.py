"""Merges, stashes and crashes lose no memory and bring none back."""

import random

import pytest

from tests.agent import Agent
from tests.conftest import Repo


@pytest.fixture
def sums(app):
    memory = app.remember("Sums are short", cite=["app/upload.py:20"])
    app.commit()
    return memory


def served(repo):
    """Return the ids that are served, on which a search and a full check must agree."""
    ids = {verdict.id for verdict in repo.project.verify() if not verdict.stale}
    assert {hit.id for hit in repo.project.recall(limit=999, budget=99_999).hits} == ids
    return ids


def in_review(repo):
    return {concern.verdict.id for concern in repo.project.review()}


def diverge(repo, on_main, on_topic, command="merge"):
    """Do something on each of two branches, and join them. Return what each function returned."""
    repo.git("branch", "topic")
    first = on_main()
    repo.commit("on main")
    repo.git("checkout", "-q", "topic")
    second = on_topic()
    repo.commit("on topic")
    repo.git(command, "main")
    return first, second


def by_hand(repo, file, supersedes, day=1):
    header = f"claim: It is {file}\ncreated: 2026-01-0{day}\nanchors: [exists:app]"
    repo.write(f".aletheia/{file}.md", f"---\n{header}\nsupersedes: [{supersedes}]\n---\n")


def test_a_stash_does_not_bring_back_what_was_superseded(app, sums):
    agent = Agent(app)
    assert sums in agent.ask("are sums short?")
    new = app.remember("Sums are tiny", "symbol:checksum", supersedes=[sums])
    app.git("stash")
    assert '"active"' in app.read(f".aletheia/memories/{sums}.md")
    assert served(app) == {new}
    assert app.json("get", sums)["superseded_by"] == new
    assert f"{sums} [stale: superseded by {new}]" in agent.ask("are sums short?")
    assert app.project.stats().superseded == 1


def test_a_successor_counts_even_when_it_is_retired_itself(app, sums, settled):
    assert served(app) == {sums}
    by_hand(app, "archive/second", sums)
    assert served(app) == served(app) == set()
    app.edit(".aletheia/archive/second.md", sums, "another")
    assert served(app) == {sums}


def test_a_local_memory_retires_no_shared_one(app, sums):
    by_hand(app, "local/mine", f"{sums}, older")
    by_hand(app, "local/older", "")
    assert served(app) == {sums, "mine"}


def test_the_newest_of_a_circle_lives(app):
    by_hand(app, "memories/one", "three", day=1)
    by_hand(app, "memories/two", "one", day=3)
    by_hand(app, "memories/three", "two", day=2)
    by_hand(app, "memories/itself", "itself")
    assert served(app) == {"two", "itself"}


def test_two_successors_of_one_memory_meet_in_review(app, sums):
    successors = diverge(
        app,
        lambda: app.remember("Sums are tiny", "symbol:checksum", supersedes=[sums]),
        lambda: app.remember("Nothing verifies an upload", "exists:app", supersedes=[sums]),
    )
    assert served(app) == in_review(app) == set(successors)
    app.project.forget(successors[0])
    assert in_review(app) == set()


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_main_forgets_its_last_memory_while_a_branch_adds_one(app, sums, command):
    _, new = diverge(
        app,
        lambda: app.project.forget(sums),
        lambda: app.remember("Files are sent", "symbol:send"),
        command,
    )
    assert served(app) == {new}
    assert in_review(app) == set()


@pytest.mark.parametrize("command", ["merge", "rebase"])
@pytest.mark.parametrize("decision", ["confirm", "forget"])
def test_main_archives_a_stale_memory_while_a_branch_repairs_it(app, command, decision):
    memory = app.remember("Sums are short", "symbol:checksum")
    app.commit()
    app.edit("app/upload.py", "checksum", "digest")
    app.commit()
    diverge(
        app,
        lambda: app.project.lethe(days=0, apply=True),
        lambda: app.project.repair(apply=True),
        command,
    )
    assert (served(app), in_review(app)) == (set(), {memory})
    getattr(app.project, decision)(memory)
    for _ in range(2):
        assert (served(app), in_review(app)) == (
            {memory} if decision == "confirm" else set(),
            set(),
        )
        app.commit()


def test_an_archiving_that_is_rebased_over_the_mending(app, sums, monkeypatch):
    def mend():
        app.edit("app/upload.py", "251", "257")
        app.project.confirm(sums)

    def forget_long_ago():
        monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
        app.project.forget(sums)

    diverge(app, mend, forget_long_ago, "rebase")
    assert in_review(app) == {sums}


@pytest.mark.parametrize("decision", ["confirm", "forget"])
def test_a_branch_that_was_squashed_does_not_bring_back_what_main_forgot(app, decision):
    app.git("checkout", "-qb", "topic")
    memory = app.remember("Sums are short", "symbol:checksum")
    app.commit()
    app.git("checkout", "-q", "main")
    app.git("merge", "--squash", "topic")
    app.commit("squashed")
    app.project.forget(memory)
    app.commit()
    app.git("merge", "topic")
    assert len(list(app.root.glob(".aletheia/*/*.md"))) == 2
    assert (served(app), in_review(app)) == (set(), {memory})
    getattr(app.project, decision)(memory)
    assert (served(app), in_review(app)) == ({memory} if decision == "confirm" else set(), set())
    assert len(list(app.root.glob(".aletheia/*/*.md"))) == 1


class Clone(Repo):
    """A developer who does things to memories, and notes what since the last merge."""

    def __init__(self, root):
        super().__init__(root)
        self.retired = set()
        self.forgotten = set()
        self.mended = {}

    def act(self, chance, numbers):
        """`numbers` has the file that each memory is about, and gains the new ones."""
        known = served(self)
        active = [memory for memory in numbers if memory in known]
        action = chance.choice(["remember", "supersede", "forget", *["confirm", "repair"] * 2])
        memory = chance.choice(active[:3]) if active else None
        if action == "remember" or memory is None:
            self.add(numbers)
        elif action == "supersede":
            self.add(numbers, supersedes=[memory])
            self.retired.add(memory)
        elif action == "forget":
            self.project.forget(memory)
            self.retired.add(memory)
            self.forgotten.add(memory)
        else:
            self.mend(memory, f"job{numbers[memory]}.py", action)
        self.commit(action)

    def add(self, numbers, **options):
        n = len(numbers)
        body = "".join(f"    step{n}_{line}(load)\n" for line in range(5))
        self.write(f"job{n}.py", f"def job{n}(load):\n{body}    return load * 1\n")
        anchor = f"symbol:job{n}.py::job{n}"
        numbers[self.remember(f"Job {n} scales its load", anchor, force=True, **options)] = n

    def mend(self, memory, file, action):
        if action == "confirm":
            self.edit(file, "* 1", "* 11")
            self.project.confirm(memory)
        else:
            self.edit(file, "def job", "def job_")
            self.project.repair(memory, apply=True)
        assert self.freshness(memory) == "verified"
        self.mended.setdefault(memory, []).append(action)


def merge(ours, theirs, numbers):
    """Join two clones, and check that git objects only where they mended a memory differently."""
    ours.git("pull", "--no-rebase", "--no-edit", theirs.root, "main", code=None)
    conflicts = ours.git("diff", "--name-only", "--diff-filter=U").stdout.split()
    disputed = [
        memory
        for memory in ours.mended.keys() & theirs.mended.keys()
        if ours.mended[memory] != theirs.mended[memory]
    ]
    names = {name for memory in disputed for name in (memory + ".md", f"job{numbers[memory]}.py")}
    assert {path.rpartition("/")[2] for path in conflicts} <= names
    if conflicts:
        ours.git("checkout", "--theirs", "--", *conflicts)
        ours.commit("merge")
    theirs.git("pull", "--ff-only", ours.root, "main")


@pytest.mark.parametrize("seed", range(4))
def test_two_clones_at_random(app, tmp_path, seed):
    chance, numbers, retired = random.Random(seed), {}, set()
    first = Clone(app.root)
    for _ in range(3):
        first.add(numbers)
    first.commit()
    app.git("clone", "-q", ".", tmp_path / "second")
    clones = [first, Clone(tmp_path / "second")]
    for _ in range(4):
        for clone in chance.choices(clones, k=5):
            clone.act(chance, numbers)
        ours, theirs = chance.sample(clones, 2)
        merge(ours, theirs, numbers)
        retired |= ours.retired | theirs.retired
        assert {verdict.id for verdict in ours.project.verify()} == numbers.keys() - retired
        assert served(ours).isdisjoint(retired)
        queue = in_review(ours)
        assert numbers.keys() - retired <= served(ours) | queue
        for memory in numbers:
            assert not ours.project.get(memory).memory.error
        for one, other in (clones, clones[::-1]):
            unseen = one.forgotten & other.mended.keys() - one.mended.keys() - other.retired
            assert unseen <= queue
        clones = [Clone(clone.root) for clone in clones]
