"""The report's data, escaping and command, with no browser."""

import json
import re
import shlex
from html.parser import HTMLParser

import pytest

from aletheia import Project
from aletheia.frontends.report import highlight, page
from tests.conftest import Repo, posix_only

SEND = "symbol:app/upload.py::Uploader.send"


class Page(HTMLParser):
    def __init__(self, project):
        super().__init__()
        self.tags, self.data = [], None
        self.html = page(project.overview()).decode()
        self.feed(self.html)
        self.memories = {memory["id"]: memory for memory in self.data["memories"]}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if self.data is None and self.tags and self.tags[-1][1].get("id") == "data":
            self.data = json.loads(text)

    def lines(self, block):
        return ["".join(runs[1::2]) for runs in self.data["snippets"][block["code"]]]

    def changes(self, diff):
        signed = zip(diff["margins"], self.lines(diff), strict=True)
        return [sign + line.strip() for sign, line in signed if sign in ("-", "+")]


def test_each_state_comes_worst_first_with_its_command(app, team):
    drawn = Page(app.project)
    order = ["broken", "stale", "check", "moved", "unanchored", "agreed", "ok"]
    assert [(each["state"], each["id"]) for each in drawn.data["memories"]] == [
        (state, team[state]) for state in order
    ]
    assert drawn.memories[team["check"]]["commands"][0][1] == f"aletheia confirm {team['check']}"
    assert "commands" not in drawn.memories[team["ok"]]


def test_the_commands_do_settle(app, team):
    memories = Page(app.project).memories
    for state, which in [("check", 0), ("moved", 0), ("broken", -1), ("stale", -1)]:
        app.run(*shlex.split(memories[team[state]]["commands"][which][1]))
    states = {memory["state"] for memory in Page(app.project).memories.values()}
    assert states == {"ok", "agreed", "unanchored"}


def test_evidence_is_shown_then_and_now(app, team):
    drawn = Page(app.project)
    changed = drawn.memories[team["check"]]["evidence"][0]
    assert drawn.changes(changed["diffs"][0]) == [
        "-return connect(host, port=443)",
        "+return connect(host, port=8080)",
    ]
    gone = drawn.memories[team["stale"]]["evidence"][0]
    assert drawn.lines(gone["code"]) == ["return wave(name) + bow(name)"]
    intact = drawn.memories[team["ok"]]["evidence"][0]["code"]
    assert intact["margins"] == ["20"]
    assert drawn.data["snippets"][intact["code"]][0][:2] == ["k", "return"]
    violations = drawn.memories[team["broken"]]["violations"]
    assert violations["margins"] == ["app/debug.py:1"]
    assert drawn.lines(violations) == ["print('here')"]


def test_still_true_works_on_what_expired_and_on_what_the_code_contradicts(app):
    expired = app.remember("Deploys are slow", ttl="1d")
    file = f".aletheia/memories/{expired}.md"
    app.write(file, re.sub(r"(?m)^expires: .*", "expires: 2020-01-01T00:00:00Z", app.read(file)))
    wrong = app.remember("MAX_TRIES is 9", cite=["app/upload.py:3"], pin=True)
    outdated = app.remember("MAX_TRIES = 5", cite=["app/upload.py:3"], pin=True, force=True)
    app.edit("app/upload.py", "MAX_TRIES = 5", "MAX_TRIES = 6")
    memories = Page(app.project).memories
    commands = [
        dict(memories[each]["commands"])["Still true"] for each in (expired, wrong, outdated)
    ]
    assert [command.split()[3:] for command in commands] == [[], ["--force"], ["--force"]]
    for command in commands:
        app.run(*shlex.split(command))
    assert {each["state"] for each in Page(app.project).memories.values()} == {"ok", "unanchored"}


def test_a_change_to_what_a_quote_uses_and_a_new_site_are_shown_where_they_are(app):
    app.write("lib/limits.py", "WAIT = 3\n")
    app.write("lib/nap.py", "from lib.limits import WAIT\n\n\ndef nap():\n    sleep(WAIT)\n")
    uses = app.remember("It naps briefly", cite=["lib/nap.py:5"])
    sites = app.remember("One place sleeps", r"sites:lib/*.py::sleep\(")
    assert Page(app.project).memories[uses]["evidence"][1]["says"] == "WAIT"
    app.write("lib/limits.py", "WAIT = 300\nsleep(1)\n")
    drawn = Page(app.project)
    [used] = [each for each in drawn.memories[uses]["evidence"] if each["kind"] == "uses"]
    assert used["diffs"][0]["title"].endswith("in lib/limits.py:1")
    assert drawn.changes(used["diffs"][0]) == ["-WAIT = 3", "+WAIT = 300"]
    [places] = drawn.memories[sites]["evidence"]
    assert drawn.changes(places["diffs"][0]) == ["+sleep(1)"]
    assert drawn.lines(places["code"]) == ["sleep(1)", "sleep(WAIT)"]


def test_uncommitted_changes_are_owned_up_to(app, team):
    assert "uncommitted changes included" in Page(app.project).html
    app.commit()
    assert "uncommitted changes included" not in Page(app.project).html


def test_a_shared_memory_shows_no_line_of_a_file_that_became_private(app):
    app.write("app/conf.py", "def conf():\n    return 1\n")
    app.remember("There is a conf", "symbol:app/conf.py::conf")
    app.commit()
    app.git("rm", "-q", "--cached", "app/conf.py")
    app.write(".gitignore", "app/conf.py\n")
    app.edit("app/conf.py", "return 1", "return 'zebra'")
    assert "zebra" not in Page(app.project).html


def test_a_fact_is_shown_in_its_own_words(app):
    fact = "fact:app/upload.py::Uploader.send::default timeout = 30"
    memory_id = app.remember("It waits half a minute", fact)
    app.commit()
    app.edit("app/upload.py", "timeout=30", "timeout=60")
    drawn = Page(app.project)
    evidence = drawn.memories[memory_id]["evidence"]
    [shown] = [each for each in evidence if each["kind"] == "fact"]
    assert (shown["says"], shown["state"]) == ("default timeout = 30", "stale")
    [diff] = drawn.memories[memory_id]["change"]["blocks"]
    assert "+def send(blob, timeout=60):" in drawn.changes(diff)


def test_coverage_is_of_todays_source_files(app, team):
    drawn = Page(app.project)
    assert drawn.data["files"] == [
        *("app/debug.py", "app/upload.py"),
        *("lib/lonely.py", "lib/net/dial.py", "lib/new.py"),
    ]
    assert drawn.memories[team["moved"]]["paths"] == ["lib/new.py"]
    assert drawn.memories[team["stale"]]["paths"] == ["lib/gone.py"]
    assert drawn.memories[team["agreed"]]["paths"] == ["lib/net"]


def test_a_declaration_with_no_quote_is_compared_with_history(app):
    memory_id = app.remember("It sends", SEND)
    app.commit()
    app.edit("app/upload.py", "range(5)", "range(3)")
    drawn = Page(app.project)
    assert drawn.changes(drawn.memories[memory_id]["change"]["blocks"][0]) == [
        "-for attempt in range(5):",
        "+for attempt in range(3):",
    ]


def test_the_author_is_who_added_it_and_not_who_merged_it(app):
    app.git("checkout", "-qb", "side")
    memory_id = app.remember("It sends", SEND)
    app.git("add", "-A")
    app.git("commit", "-qm", "add", env={"GIT_AUTHOR_NAME": "Ada"})
    app.git("checkout", "-q", "main")
    app.remember("Deploys are slow")
    app.commit()
    app.git("merge", "-q", "--no-ff", "--no-edit", "side")
    unsaved = app.remember("Tuesdays are quiet")
    app.project.recall("sends")
    memories = Page(app.project).memories
    assert (memories[memory_id]["author"], memories[memory_id]["served"]) == ("Ada", 1)
    assert not {"author", "committed", "served"} & set(memories[unsaved])


def test_a_shallow_clone_blames_nobody_for_older_memories(app, tmp_path):
    old = app.remember("It sends", SEND)
    app.commit()
    app.commit()
    new = app.remember("Deploys are slow")
    app.commit()
    app.git("clone", "-q", "--depth=2", app.root.as_uri(), tmp_path / "shallow")
    drawn = Page(Project.open(tmp_path / "shallow"))
    assert [drawn.memories[each].get("author") for each in (old, new)] == [None, "Test"]
    assert "--unshallow" in drawn.html


@pytest.mark.parametrize("has_git", [False, True])
def test_with_no_history(tmp_path, has_git):
    if has_git:
        Repo(tmp_path).git("init", "-q")
    project = Project.init(tmp_path)
    assert "Nothing is remembered yet" in Page(project).html
    project.remember("Deploys are slow")
    drawn = Page(project)
    assert drawn.data["memories"][0]["day"]
    assert ("not a git repository" in drawn.html) != has_git


def test_a_credential_in_todays_lines_is_redacted(app):
    secret = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3"
    app.write("app/keys.py", f"def login():\n    return enter('{secret}')\n")
    app.remember("There is a login", "symbol:app/keys.py::login")
    drawn = Page(app.project)
    assert "enter" in drawn.html
    assert secret not in drawn.html


@posix_only
def test_hostile_text_adds_no_markup(app, hostile):
    drawn = Page(app.project)
    tags = [tag for tag, _ in drawn.tags]
    assert (tags.count("script"), tags.count("svg")) == (2, 1)
    names = {name for _, attributes in drawn.tags for name in attributes}
    assert not {"src", "href", "onerror", "onload", "onfocus"} & names
    assert any(hostile in memory.get("claim", "") for memory in drawn.memories.values())
    assert "\u202e" not in json.dumps(drawn.data, ensure_ascii=False)
    [policy] = [meta["content"] for _, meta in drawn.tags if "http-equiv" in meta]
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    assert "unsafe" not in policy


@posix_only
def test_the_projects_name_is_escaped(tmp_path):
    (folder := tmp_path / "<img src=x>\udcff").mkdir()
    assert "img" not in [tag for tag, _ in Page(Project.init(folder)).tags]


@pytest.mark.parametrize("path", ["a.py", "a.ts", "a.php", "Makefile", "a.json", "a.unheard-of"])
@pytest.mark.parametrize("lines", [[""], ["", "\tx = '''a", "", "b /* é", ""], ["<b>&amp;"]])
def test_highlighting_keeps_every_line(path, lines):
    snippets = highlight.Snippets()
    index = snippets.add(path, lines)
    assert ["".join(runs[1::2]) for runs in snippets.all[index]] == lines
    assert snippets.add(path, lines) == index


def test_the_command(app):
    app.remember("It sends", SEND)
    app.commit()
    printed = app.aletheia("report").stdout.strip()
    assert printed == str(app.root / ".aletheia/local/report.html")
    assert "It sends" in app.read(printed)
    assert "It sends" in app.aletheia("report", "--output", "-").stdout
    assert "is not a file" in app.aletheia("report", "--output", "app", code=1).stderr
    assert app.status() == ""
    app.aletheia("report", "--output", "out/page.html", cwd=app.root / "app")
    assert app.status() == "?? app/out/page.html\n"
