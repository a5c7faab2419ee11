"""Scratch repositories under a scratch HOME, driven by real git and the installed command."""

import compileall
import json
import os
import subprocess
import sys
import sysconfig
import textwrap
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import aletheia
from aletheia import Project
from aletheia.repo import disk

SCRIPTS = sysconfig.get_path("scripts")
UPLOAD = '''\
import time

MAX_TRIES = 5


class Uploader:
    """Sends files."""

    @staticmethod
    def send(blob, timeout=30):
        # give up in the end
        for attempt in range(5):
            if attempt < 4:
                time.sleep(attempt)
                log(attempt)
        return post(blob, "bucket", timeout)


def checksum(blob):
    return sum(blob) % 251
'''

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_sessionstart():
    # Where Python is told to write no bytecode, each command would compile the package anew.
    if "PYTEST_XDIST_WORKER" not in os.environ:
        compileall.compile_dir(Path(aletheia.__file__).parent, quiet=2)


class Repo:
    def __init__(self, root):
        self.root = Path(root).resolve()

    @property
    def project(self):
        return Project.open(self.root)

    def write(self, path, content):
        """Text is dedented; bytes are written as they are."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(textwrap.dedent(content).encode() if isinstance(content, str) else content)
        os.utime(file, ns=(time.time_ns(),) * 2)  # finer than the file system's own clock
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def edit(self, path, old, new):
        text = self.read(path)
        assert old in text
        self.write(path, text.replace(old, new).encode())

    def move(self, old, new):
        os.renames(self.root / old, self.root / new)

    def run(self, *command, stdin="", code=0, cwd=None, env=None):
        """`code` is the exit status to insist on, or None for any."""
        done = subprocess.run(
            [str(part) for part in command],
            cwd=cwd or self.root,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=200,
        )
        done.stdout, done.stderr = (
            text.decode(errors="replace").replace("\r\n", "\n")
            for text in (done.stdout, done.stderr)
        )
        assert code in (None, done.returncode), f"{command}: {done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options)

    def commit(self, message="change"):
        self.git("add", "-A")
        return self.git("commit", "-q", "--allow-empty", "-m", message)

    def status(self):
        return self.git("status", "--porcelain", "-uall").stdout

    def aletheia(self, *arguments, **options):
        return self.run(os.path.join(SCRIPTS, "aletheia"), *arguments, **options)

    def json(self, *arguments, code=None, **options):
        return json.loads(self.aletheia(*arguments, "--json", code=code, **options).stdout)

    def remember(self, claim, *anchors, **options):
        """Through the library, which is quicker. Returns the id."""
        return self.project.remember(claim, anchors, **options).verdict.id

    def verdict(self, memory_id):
        """It must be the same whether files are told apart by their content or by their times."""
        by_content = self.project.get(memory_id)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(disk, "clock", a_minute_ahead)
            assert self.project.get(memory_id) == by_content
        return by_content

    def freshness(self, memory_id):
        return self.verdict(memory_id).freshness


def a_minute_ahead():
    return time.time_ns() + 60 * 10**9


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    for name in list(os.environ):
        if name.startswith(("GIT_", "ALETHEIA_", "GITHUB_", "PRE_COMMIT", "CLAUDE_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))  # for platformdirs
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("ALETHEIA_DEBUG", "1")
    monkeypatch.setenv("ALETHEIA_BACKGROUND", "0")  # on a busy machine, any hook may be late
    monkeypatch.setenv("PATH", SCRIPTS + os.pathsep + os.environ["PATH"])
    return home


@pytest.fixture
def settled(monkeypatch):
    """In this process, file times are trusted at once, and not only after two seconds."""
    monkeypatch.setattr(disk, "clock", a_minute_ahead)


@pytest.fixture
def unmeasured(monkeypatch):
    """Commands run without coverage, which imports much and writes a file as they exit."""
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)


@pytest.fixture
def repo(tmp_path):
    """An empty git repository with no store."""
    made = Repo(tmp_path / "repo")
    made.root.mkdir()
    made.git("init", "-q")
    return made


@pytest.fixture
def app(repo):
    """A repository with a store and app/upload.py, committed."""
    Project.init(repo.root)
    repo.write("app/upload.py", UPLOAD)
    repo.commit("start")
    return repo


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files or signals")
