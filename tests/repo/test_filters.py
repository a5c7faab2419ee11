"""Files that git stores in another form get the verdicts of the work tree."""

import shutil

import pytest

from tests.conftest import posix_only

pytestmark = posix_only
ROT13 = "tr a-zA-Z n-za-mN-ZA-M"
TEXT = "# $Id$\nhost = alpha\nport = 80\n"


def set_up(repo, kind):
    if kind.startswith("git-") and not shutil.which(kind):
        pytest.skip(f"needs {kind}")
    attribute = "filter=lfs" if kind == "git-lfs" else f"filter={kind}"
    if kind == "git-crypt":
        repo.run("git-crypt", "init")
    elif kind == "git-lfs":
        repo.git("lfs", "install", "--local")
    elif kind == "rot13":
        repo.git("config", "filter.rot13.clean", ROT13)
        repo.git("config", "filter.rot13.smudge", ROT13)
    else:
        attribute = kind
    repo.write(".gitattributes", f"*.conf {attribute}\n")


def failures(repo, *arguments, **options):
    done = repo.aletheia("verify", *arguments, code=None, **options)
    assert "could not be checked" not in done.stdout
    return done.returncode


@pytest.mark.parametrize("kind", ["rot13", "git-crypt", "git-lfs", "ident"])
def test_a_change_is_judged_as_it_is_checked_out(repo, kind):
    set_up(repo, kind)
    repo.write("p/a.conf", TEXT)
    inside = {"cwd": repo.root / "p"}
    repo.aletheia("init", "--dir", "p")
    repo.commit()
    (repo.root / "p/a.conf").unlink()
    repo.git("checkout", "p/a.conf")
    repo.aletheia("remember", "The host is alpha", "--cite", "a.conf:1-2", **inside)
    repo.commit()
    assert failures(repo, "--since", "HEAD~", **inside) == 0
    repo.edit("p/a.conf", "80", "81")
    repo.git("add", "-A")
    assert failures(repo, "--staged", **inside) == 0
    repo.write("p/a.conf", "gone\n")
    assert failures(repo, "--staged", **inside) == 0
    assert failures(repo, "--since", "HEAD", **inside) == 1
    [impact] = repo.json("verify", "--diff", "-", stdin=repo.git("diff").stdout, **inside)
    assert impact["broke"]
    repo.git("add", "-A")
    assert failures(repo, "--staged", **inside) == 1
    repo.commit("Drop the host")
    repo.commit("Later")
    assert repo.json("why", impact["id"], **inside)["commit"]["subject"] == "Drop the host"


def test_a_file_in_another_encoding_keeps_its_seal(app):
    app.write(".gitattributes", "*.conf working-tree-encoding=UTF-16LE\n")
    app.write("a.conf", TEXT.encode("utf-16-le"))
    app.remember("The settings are final", "file:a.conf")
    app.git("add", "-A")
    app.write("a.conf", "x".encode("utf-16-le"))
    assert failures(app, "--staged") == 0


def test_a_file_from_before_its_filter_is_read_as_it_was(app):
    app.write("a.conf", TEXT)
    app.remember("The host is alpha", "contains:a.conf::alpha")
    app.commit()
    set_up(app, "rot13")
    app.edit("a.conf", "alpha", "beta")
    assert failures(app, "--since", "HEAD") == 1


def test_a_filter_that_fails_leaves_no_answer_behind(app):
    set_up(app, "rot13")
    app.write("a.conf", TEXT)
    app.remember("No debugging", "absent:*.conf::debug")
    app.commit()
    app.write("a.conf", TEXT + "debug = 1\n")
    app.git("add", "-A")
    app.write("a.conf", TEXT)
    app.git("config", "filter.rot13.smudge", "false")
    assert "which failed" in app.aletheia("verify", "--staged").stdout
    app.git("config", "filter.rot13.smudge", ROT13)
    assert "a.conf:4" in app.aletheia("verify", "--staged", code=1).stdout


@pytest.mark.parametrize(
    "stand_in",
    [
        b"\0GITCRYPT\0\x8f\x01",
        b"version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 9\n" % (b"a" * 64),
    ],
)
def test_a_file_that_is_locked_or_not_fetched_is_unchecked(app, stand_in):
    app.write("app/a.conf", TEXT)
    host = app.remember("The host is alpha", "contains:app/a.conf::alpha")
    quiet = app.remember("Nothing is debugged", "absent:app/**::debug", kind="rule")
    clean = app.remember("The code prints nothing", "absent:*.{py,png}::print")
    app.commit()
    app.write("app/a.conf", stand_in)
    app.write("app/logo.png", stand_in)
    app.commit()
    for memory_id in (host, quiet):
        assert app.project.get(memory_id).unchecked
    assert app.freshness(clean) == "verified"
    assert app.json("lethe", "--days", "0") == []
    app.write("app/b.py", "debug()\n")
    assert "app/b.py:1" in app.aletheia("verify", "--since", "HEAD", code=1).stdout
    app.write("app/a.conf", "gone\n")
    assert app.json("why", host)["cause"] == "partial"
