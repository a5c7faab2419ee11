"""The command line's own promises: finding the project, exit codes, errors and output."""

import os
import re
import sys

import pytest

from aletheia import __version__
from tests.conftest import SCRIPTS, posix_only


def test_the_main_job(app):
    saved = app.aletheia(
        "remember", "Sums are short", "--anchor", "symbol:checksum", "--tag", "math"
    )
    memory = re.fullmatch(r"saved ([0-9a-f]{6}) \[ok\] Sums are short\n", saved.stdout)[1]
    app.commit()
    assert app.json("verify", code=0) == [
        {
            "id": memory,
            "claim": "Sums are short",
            "freshness": "verified",
            "reasons": [],
            "pointers": ["app/upload.py:19-20"],
            "doubts": [],
            "basis": "existence",
            "edited": False,
            "changed_lines": [],
            "kind": "fact",
            "personal": False,
            "scopes": [],
            "violations": [],
        }
    ]
    assert app.json("get", memory[:3])["anchor_states"][0]["freshness"] == "verified"
    assert "tags: math 1" in app.aletheia("stats").stdout
    assert app.json("stats")["files"] == {"app/upload.py": 1}
    assert memory in app.aletheia("remember", "Sums are short.", code=3).stderr
    assert app.status() == ""
    app.aletheia("forget", memory)
    assert app.json("recall")["hits"] == []
    assert app.json("get", memory)["archived"] is True


def test_the_body_can_come_from_input(app):
    memory = app.json("remember", "Sums are short", "--body", "-", stdin="one\r\n[ok] two\r\n")[
        "id"
    ]
    assert app.json("get", memory)["body"] == "one\n[ok] two"
    assert app.aletheia("recall", "--full").stdout.endswith("\n  | one\n  | (ok) two\n")


def test_finding_the_project(app, tmp_path):
    memory = app.remember("Sums are short")
    elsewhere = {"cwd": tmp_path}
    for done in (
        app.aletheia("recall", cwd=app.root / "app"),
        app.aletheia("--dir", "repo/app", "recall", **elsewhere),
        app.aletheia("recall", "--dir", "repo", env={"ALETHEIA_DIR": "wrong"}, **elsewhere),
        app.aletheia("recall", env={"ALETHEIA_DIR": "repo"}, **elsewhere),
    ):
        assert memory in done.stdout
    app.git("init", "-q", "nested")
    assert "aletheia init" in app.aletheia("recall", "--dir", "nested", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["nonsense"], 2),
        (["remember"], 2),
        (["recall", "--budget", "lots"], 2),
        (["verify", "--reseal"], 2),
        (["verify", "--staged", "--since", "HEAD"], 2),
        (["get", "nobody"], 1),
        (["recall", "--dir", "nowhere"], 1),
        (["remember", "x", "--anchor", "symbol:app/upload.py::gone"], 1),
    ],
)
def test_an_error_is_one_line_on_standard_error(app, arguments, code):
    done = app.aletheia(*arguments, code=code)
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1


def test_version(repo):
    assert repo.aletheia("version").stdout == f"aletheia {__version__}\n"


@posix_only
@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(app, no_color, is_coloured):
    app.remember("Sums are short", "exists:app")
    on_terminal = "import pty, sys; pty.spawn(sys.argv[1:])"
    command = (sys.executable, "-c", on_terminal, os.path.join(SCRIPTS, "aletheia"), "recall")
    output = app.run(*command, env={"NO_COLOR": no_color}).stdout
    assert "Sums are short" in output
    assert ("\x1b[" in output) is is_coloured
