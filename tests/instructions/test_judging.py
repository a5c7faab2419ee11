"""A document's statements, judged by an agent and watched from then on."""

import json

import pytest

from aletheia.instructions.answers import Answer
from aletheia.instructions.finding import LoadedFiles
from aletheia.workspace import Workspace
from tests.agent import Agent

DOCUMENT = """\
# Notes

## Uploads

Facts:

- An upload gets 3 tries, by `MAX_TRIES`.
- The `checksum` of a blob is its
  sum modulo 251.
- Be kind to reviewers.

```sh
python -m app
```
"""
VAGUE = "Press `Backspace` to `register/remove` a `*Slice.ts`, as settings.json says of fooBar.\n"
CORRECTION = "An upload gets 5 tries, by `MAX_TRIES`."


def answer(repo, *answers, code=0):
    return repo.aletheia("remember", "-", stdin=json.dumps(answers), code=code).stdout


def judge(repo, file="CLAUDE.md"):
    repo.write(file, DOCUMENT)
    false, true, advice = [entry.id for entry in repo.project.queue([file]).entries]
    answers = [
        Answer(false, "false", ["app/upload.py:3"], correction=CORRECTION),
        Answer(true, "true", ["app/upload.py:20"]),
        Answer(advice, "unprovable"),
    ]
    return [saved.verdict.id for saved in repo.project.answer_all(answers)]


def kinds(repo):
    return [(report.file, report.line, report.kind) for report in repo.project.audit().reports]


def test_the_queue_lists_statements_with_leads_and_needs_no_store(repo):
    repo.write("app/a.py", "def send_all(): ...\n")
    repo.write(".claude/settings.json", '{"fooBar": 1}')
    repo.write("CLAUDE.md", DOCUMENT + "\n`send_all` calls `send_one`.\n" + VAGUE)
    entries = repo.json("audit", "--queue", code=0)
    assert [entry["line"] for entry in entries] == [7, 8, 10, 16]
    assert entries[1]["text"] == "The `checksum` of a blob is its sum modulo 251."
    assert entries[3]["section"] == "Uploads"
    assert entries[3]["candidates"] == ["app/a.py:1", "not found: send_one"]
    listed = repo.aletheia("audit", "--queue", "--code", "--limit=2")
    assert "2 of 5 statements" in listed.stdout and "run `aletheia init` first" in listed.stderr
    assert not (repo.root / ".aletheia").exists()


def test_a_bad_answer_is_refused_by_name_and_the_check_goes_on(app):
    app.write("CLAUDE.md", DOCUMENT)
    first, second, third = [entry.id for entry in app.project.queue().entries]
    app.edit("CLAUDE.md", "3 tries", "4 tries")
    lines = answer(
        app,
        {"statement": first, "verdict": "true", "cite": ["app/upload.py:3"]},
        {"statement": second, "verdict": True},
        {"statement": second, "verdict": "true", "cite": ["CLAUDE.md:8"]},
        {"statement": third, "verdict": "unprovable"},
        code=1,
    ).splitlines()
    assert lines[0].startswith(f"error {first}: ") and "changed" in lines[0]
    assert "need" in lines[1] and "cannot prove itself" in lines[2]
    assert lines[3] == f"{third} unprovable"
    assert [entry.line for entry in app.project.queue().entries] == [7, 8]


def test_a_false_statement_fails_the_audit_until_its_correction_is_written(app):
    judge(app)
    [report] = app.json("audit", code=1)
    assert (report["line"], report["kind"], report["fix"]) == (7, "refuted", CORRECTION)
    served = app.project.recall("upload tries").text
    assert f"[corrects CLAUDE.md:7] {CORRECTION}" in served and "3 tries" not in served
    app.aletheia("audit", "--fix")
    assert app.read("CLAUDE.md") == DOCUMENT.replace("3 tries", "5 tries")
    assert not kinds(app) and not app.project.queue().entries
    app.edit("app/upload.py", "MAX_TRIES = 5", "MAX_TRIES = 6")
    assert kinds(app) == [("CLAUDE.md", 7, "doubt")]


def test_an_edit_puts_todays_line_in_doubt_everywhere(app):
    _, true, _ = judge(app)
    app.project.audit(fix=True)
    app.edit("CLAUDE.md", "# Notes\n", "# Notes\n\n\n")
    app.aletheia("init", "--git-hooks")
    app.commit()
    warning = "puts CLAUDE.md:10 in doubt"
    agent = Agent(app)
    agent.ask("go ahead")
    assert warning in agent.shell("sed -i.bak s/251/257/ app/upload.py; rm app/*.bak")
    assert warning in app.commit().stderr
    assert warning in app.aletheia("review", code=None).stdout
    github = app.aletheia("verify", "--since", "HEAD~", "--format", "github", code=None).stdout
    assert any(line.startswith("::") and warning in line for line in github.splitlines())
    assert "::warning file=CLAUDE.md,line=10" in app.aletheia("audit", "--format=github").stdout
    assert warning in app.aletheia("audit", "--strict", code=1).stdout
    answer(app, {"claim": "It is 257", "supersedes": [true]}, code=1)
    answer(app, {"statement": true, "verdict": "false", "cite": ["app/upload.py:20"]})
    assert kinds(app) == [("CLAUDE.md", 10, "refuted")]


def test_a_statement_is_known_by_its_words(app):
    judge(app)
    app.edit("CLAUDE.md", "## Uploads", "## Sending")
    app.edit(
        "CLAUDE.md",
        "- The `checksum` of a blob is its\n  sum",
        "1. The checksum of\na **blob** is its sum",
    )
    assert not app.project.queue().entries
    app.edit("CLAUDE.md", "modulo", "mod")
    [entry] = app.project.queue().entries
    assert entry.candidates[0] == "app/upload.py:20"


def test_the_same_words_under_two_headings_are_judged_apart(app):
    app.write("CLAUDE.md", "# A\n\n- It retries.\n\n# B\n\n- It retries.\n")
    assert len(app.project.queue().entries) == 2


def test_deleted_and_unprovable_statements_are_not_served_and_fail_nothing(app):
    false, true, advice = judge(app)
    app.commit()
    app.write("CLAUDE.md", "Be kind to reviewers.\n")
    app.write("app/upload.py", "")
    app.git("add", "-A")
    app.aletheia("verify", "--staged", "--strict")
    project = app.project
    assert not (project.verify() or project.review(all=True) or project.recall().text or kinds(app))
    assert [each.id for each in project.overview().statements] == [advice]
    assert {fate.verdict.id for fate in project.lethe(apply=True) if fate.archived} == {false, true}
    app.git("checkout", "HEAD", "app")
    app.write("CLAUDE.md", DOCUMENT)
    answer(app, {"statement": true, "verdict": "true", "cite": ["app/upload.py:20"]})
    assert [entry.id for entry in project.queue().entries] == [false]


def test_two_branches_that_give_the_same_answers_merge(app):
    for branch in ("one", "two"):
        app.git("checkout", "-qb", branch, "main")
        judge(app)
        app.commit(branch)
    assert not app.git("diff", "one", "two").stdout


@pytest.mark.parametrize("file", ["CLAUDE.local.md", "private/notes.md"])
def test_a_personal_or_ignored_files_statements_stay_out_of_git(app, file):
    app.write(".gitignore", "private/\n")
    judge(app, file)
    assert ".aletheia" not in app.status()
    assert kinds(app) == [(file, 7, "refuted")]


@pytest.mark.parametrize(
    ("file", "is_loaded"), [("CLAUDE.md", True), ("docs/more.md", True), ("README.md", False)]
)
def test_the_hook_sends_what_the_client_has_loaded_only_as_a_correction(app, file, is_loaded):
    app.write("CLAUDE.md", "@docs/more.md\n")
    judge(app, file)
    assert ("modulo 251" not in Agent(app).ask("what is the checksum of a blob?")) == is_loaded
    assert f"[corrects {file}:7]" in Agent(app, "two").ask("raise MAX_TRIES for an upload")


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n")])
def test_a_correction_changes_no_other_byte(app, encoding, line_end):
    text = (
        "* [ ] Top é\n    1) Tries: 3 <!-- why -->  \n\n"
        "> It tries 3 times, and\n> then gives up.\n\n"
        "| Name  | Value |\n|---|---|\n| tries |   3   |\n\n- Run it\n  ```\n  cd a\n  up 3\n  ```"
    ).replace("\n", line_end)
    file = app.write("CLAUDE.md", text.encode(encoding))
    answers = [
        Answer(entry.id, "false", ["app/upload.py:3"], correction=entry.text.replace("3", "5"))
        for entry in app.project.queue(code=True).entries
        if "3" in entry.text
    ]
    assert len([saved.verdict for saved in app.project.answer_all(answers)]) == 4
    assert all(report.fixed for report in app.project.audit(fix=True).reports)
    assert file.read_bytes() == text.replace("3", "5").encode(encoding)
    assert [entry.text for entry in app.project.queue(code=True).entries] == ["Top é", "Run it"]


@pytest.mark.parametrize(
    ("old", "correction", "new"),
    [
        (
            "**Tries:** 3  \n**Kind:** x\n",
            "**Tries:** up to 5 **Kind:** x",
            "**Tries:** up to 5  \n**Kind:** x\n",
        ),
        ("+ It tries <!-- a --> 3 times\n", "- It loops", "+ It loops <!-- a -->\n"),
        ("a | b\n-|-\ntries | 3\n", "| tries | 5 |", "a | b\n-|-\ntries | 5\n"),
    ],
)
def test_a_correction_takes_the_form_of_its_statement(app, old, correction, new):
    app.write("CLAUDE.md", old)
    [entry] = app.project.queue().entries
    list(app.project.answer_all([Answer(entry.id, "false", "app/upload.py:3", (), correction)]))
    app.project.audit(fix=True)
    assert app.read("CLAUDE.md") == new


def test_a_sent_statement_is_retracted_once_it_is_judged_false(app):
    _, true, _ = judge(app, "README.md")
    agent = Agent(app)
    assert "modulo 251" in agent.ask("what is the checksum of a blob?")
    answer(app, {"statement": true, "verdict": "false", "cite": ["app/upload.py:20"]})
    assert f"{true} [stale: it has been judged false]" in agent.ask("go ahead")
    assert "Retracted" not in agent.ask("what is the checksum of a blob?")


def test_each_client_loads_its_own_files(repo):
    rules = {".cursor/rules/manual.mdc": "A.", ".cursor/rules/go.mdc": "---\nglobs: *.go\n---\nA."}
    files = {"AGENTS.md": "@more.md", "CLAUDE.md": "@more.md", "more.md": "A.", **rules}
    for path, text in files.items():
        repo.write(path, text)
    with Workspace(str(repo.root)) as workspace:
        for client, loaded in {
            "claude": ["CLAUDE.md", "more.md"],
            "opencode": ["AGENTS.md"],
            "cursor": ["AGENTS.md", "CLAUDE.md", ".cursor/rules/go.mdc"],
        }.items():
            assert [path for path in files if path in LoadedFiles(workspace, client)] == loaded


def test_a_heading_a_block_and_a_missing_file_are_judged_and_shown(app):
    app.write("CLAUDE.md", "# Step 1: Go\n## 2. Parts (12 total)\n```\nsetup.py\napp\nlib\n```\n")
    assert app.project.queue().entries == []
    heading, block = [entry.id for entry in app.project.queue(code=True).entries]
    false = {"verdict": "false", "anchors": ["missing:setup.py"]}
    answer(
        app,
        {"statement": heading, "correction": "## 2. Parts", **false},
        {"statement": block, "correction": "app\nlib", **false},
    )
    lines = app.aletheia("audit", code=1).stdout.splitlines()
    assert lines[1].endswith("is false (see missing:setup.py)") and lines[3].endswith("lib")
    assert lines[-1].endswith("--fix rewrites 2")
    app.project.audit(fix=True)
    assert app.read("CLAUDE.md") == "# Step 1: Go\n## 2. Parts\n```\napp\nlib\n```\n"
    agent = Agent(app)
    agent.ask("go ahead")
    assert "puts CLAUDE.md:4 in doubt" in agent.shell("touch app/setup.py")
    assert kinds(app) == [("CLAUDE.md", 4, "doubt")]


def test_init_ends_with_the_prompt_that_fits(repo):
    assert "aletheia prompt learn" in repo.aletheia("init", "--agents").stdout
    repo.write("GEMINI.md", DOCUMENT)
    assert "aletheia prompt check" in repo.aletheia("init").stdout
    assert repo.aletheia("prompt", "check", "README.md").stdout.endswith("README.md\n")
