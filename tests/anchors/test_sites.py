"""A claim about every place notices one more, or one fewer."""

import pytest

from tests.agent import Agent

AGENT = """\
class Agent:
    def finalize(self):
        self.n_steps += 1

    def step(self):
        # never do self.n_steps += 1 here
        self.act()
"""
SITES = r"sites:*.py::n_steps\s*\+="
CLAIM = "finalize is the only place that increments n_steps"


@pytest.fixture
def only(app):
    app.write("app/agent.py", AGENT)
    memory_id = app.remember(CLAIM, SITES)
    app.commit()
    return memory_id


def test_a_new_place_is_a_doubt_that_shows_it_until_it_is_confirmed(app, only):
    assert list(map(str, app.project.get(only).pointers)) == ["app/agent.py:3"]
    app.write("lib/retry.py", "def retry(agent):\n    agent.n_steps += 1\n")
    verdict = app.project.get(only)
    assert verdict.changed_lines == ["@@ lib/retry.py:2", "+ agent.n_steps += 1"]
    assert verdict.freshness == "verified" and verdict.doubts
    assert not app.project.confirm(only)[0].verdict.doubts


def test_a_place_that_goes_to_another_function_is_lost_and_added(app, only):
    app.edit("app/agent.py", "        self.n_steps += 1\n\n", "        pass\n\n")
    assert app.project.get(only).changed_lines == ["@@ app/agent.py", "- self.n_steps += 1"]
    app.edit("app/agent.py", "self.act()", "self.n_steps += 1")
    assert "is new at app/agent.py:7 and has lost" in app.project.get(only).doubts[0]


@pytest.mark.parametrize("lost", ["first", "second"])
def test_of_two_like_places_the_one_that_went_is_shown(app, lost):
    app.write("app/ids.py", "def pair():\n    first = new_id()\n    second = new_id()\n")
    memory_id = app.remember("Only pair makes ids", r"sites:*.py::new_id\(")
    app.edit("app/ids.py", f"    {lost} = new_id()\n", "")
    assert app.project.get(memory_id).changed_lines == ["@@ app/ids.py", f"- {lost} = new_id()"]


def test_shifting_reformatting_and_renaming_are_no_doubt(app, only):
    app.edit("app/agent.py", "self.n_steps += 1\n\n", "log()\n\n        self.n_steps+=1\n\n")
    app.move("app/agent.py", "core/runner.py")
    verdict = app.project.get(only)
    assert (verdict.doubts, list(map(str, verdict.pointers))) == ((), ["core/runner.py:5"])


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("app/upload.py", "log(attempt)", "log.n_steps += 1"), ("app/agent.py", "n_steps", "count")],
)
def test_the_hooks_and_the_staged_check_notice(app, only, path, old, new):
    agent = Agent(app)
    agent.ask("tidy up the logging")
    assert only in agent.edit(path, old, new)
    app.git("add", "-A")
    assert only in app.aletheia("verify", "--staged", "--strict", code=1).stdout
    app.commit()
    assert only in app.aletheia("git-hook", "post-commit").stderr


def test_a_claim_about_every_place_is_offered_an_anchor(app):
    app.write("app/agent.py", AGENT)
    [note] = app.project.remember(CLAIM, cite=["app/agent.py:3"]).unexpected[-1:]
    assert r"'sites:*.py::\bn_steps\b'" in note
    saved = app.project.remember("Only finished steps count", cite=["app/agent.py:3"])
    assert not any("sites" in note for note in saved.notes)


def test_one_that_is_written_by_hand_is_sealed_by_confirming(app):
    app.write("app/agent.py", AGENT)
    app.write(".aletheia/memories/steps.md", f"---\nclaim: {CLAIM}\nanchors: '{SITES}'\n---\n")
    assert app.freshness("steps") == "stale"
    assert app.project.confirm("steps")[0].verdict.freshness == "verified"
