"""Scratch repositories under a scratch HOME, driven by real git and the command."""

import compileall
import gc
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import textwrap
import threading
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from coverage import Coverage
from hypothesis import HealthCheck, is_hypothesis_test, settings

import aletheia
from aletheia import Project
from aletheia.code import pool
from aletheia.frontends import cli
from aletheia.hooks.answer import answer
from aletheia.hooks.request import Request
from aletheia.repo import disk

SCRIPTS = sysconfig.get_path("scripts")
PATIENCE = str(Path(__file__).parent / "patience")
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


def save_coverage_and_exit(status, leave=os._exit):
    """This is for forked parsers. Coverage's own patch also saves the parent's data, slowly."""
    try:
        if measuring := Coverage.current():
            measuring.save()
    finally:
        leave(status)


def pytest_sessionstart():
    os._exit = save_coverage_and_exit
    gc.set_threshold(100_000)  # as the command does
    # Where Python is told to write no bytecode, each command would compile the package anew.
    if "PYTEST_XDIST_WORKER" not in os.environ:
        compileall.compile_dir(Path(aletheia.__file__).parent, quiet=2)


def pytest_collection_modifyitems(items):
    # Measuring slows a test by half, and those that draw their input run the same lines many times.
    for item in items:
        if is_hypothesis_test(item.function) or {"seed", "chance"} & set(item.fixturenames):
            item.add_marker(pytest.mark.no_cover)


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """Under xdist, pytest-cov starts measuring twice, and `no_cover` pauses only one of the two."""
    if not (pyfuncitem.get_closest_marker("no_cover") and (measuring := Coverage.current())):
        return (yield)
    measuring.stop()
    try:
        return (yield)
    finally:
        measuring.start()


def in_this_process(arguments, stdin, folder, environment):
    """Does what the installed command would, without the time that Python takes to load it."""
    request = Request(arguments[0], arguments[1:], stdin, str(folder), environment)
    if request.command in ("hook", "git-hook") and "--help" not in arguments:
        reply = answer(request)
        return subprocess.CompletedProcess(arguments, reply.status, reply.stdout, reply.stderr)
    with request.surroundings(), CliRunner().isolation(stdin) as (stdout, stderr, _both):
        status = cli.main(arguments)
        sys.stdout.flush()
        sys.stderr.flush()
        return subprocess.CompletedProcess(arguments, status, stdout.getvalue(), stderr.getvalue())


def in_a_new_process(command, stdin, folder, environment):
    return subprocess.run(
        command, cwd=folder, input=stdin, capture_output=True, env=environment, timeout=200
    )


class Repo:
    starts_processes = False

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

    def run(self, *command, stdin="", code=0, cwd=None, env=None, runner=in_a_new_process):
        """`code` is the exit status to insist on, or None for any."""
        done = runner(
            [str(part) for part in command],
            stdin.encode() if isinstance(stdin, str) else stdin,
            cwd or self.root,
            {**os.environ, **(env or {})},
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
        # Threads share one environment, and the model's hub reads it only when it is imported.
        is_in_thread = threading.current_thread() is not threading.main_thread()
        if self.starts_processes or is_in_thread or "--semantic" in arguments:
            return self.run(os.path.join(SCRIPTS, "aletheia"), *arguments, **options)
        return self.run(*arguments, runner=in_this_process, **options)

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


def move_home(home, monkeypatch):
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))  # for platformdirs
    return home


@pytest.fixture(scope="session", autouse=True)
def scratch_environment(tmp_path_factory, pytestconfig):
    """It is set for the whole run, so that fixtures which outlive a test have it too."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "ALETHEIA_", "GITHUB_", "PRE_COMMIT", "CLAUDE_", "XDG_")):
                patch.delenv(name)
        move_home(tmp_path_factory.mktemp("home"), patch)
        if measuring := Coverage.current():  # or a fork would write it where it was started
            measuring.set_option("run:data_file", str(pytestconfig.rootpath / ".coverage"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("ALETHEIA_DEBUG", "1")
        patch.setenv("ALETHEIA_BACKGROUND", "0")
        patch.setenv("PATH", SCRIPTS, prepend=os.pathsep)
        patch.setenv("PYTHONPATH", PATIENCE, prepend=os.pathsep)
        yield
    pool.stop_workers()  # the parsers write their coverage as they end


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    home = tmp_path.with_name(f"{tmp_path.name}-home")
    home.mkdir()
    return move_home(home, monkeypatch)


@pytest.fixture
def installed(monkeypatch):
    """`Repo.aletheia` starts the installed command, as a user does."""
    monkeypatch.setattr(Repo, "starts_processes", True)


@pytest.fixture
def settled(monkeypatch):
    """In this process, file times are trusted at once, and not only after two seconds."""
    monkeypatch.setattr(disk, "clock", a_minute_ahead)


@pytest.fixture(autouse=True)
def measured_parsers(request):
    """Later tests must not get a parser that was forked while coverage was off."""
    yield
    if request.node.get_closest_marker("no_cover"):
        pool.stop_workers()


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, scratch_environment):
    """A folder of repositories to copy, which is quicker than running git."""
    folder = tmp_path_factory.mktemp("prepared")
    Repo(folder).git("init", "-q", "repo")
    for sample in folder.glob("repo/.git/hooks/*.sample"):
        sample.unlink()
    app = Repo(shutil.copytree(folder / "repo", folder / "app"))
    Project.init(app.root)
    app.write("app/upload.py", UPLOAD)
    app.commit("start")
    return folder


@pytest.fixture
def repo(tmp_path, prepared):
    """An empty git repository with no store."""
    return Repo(shutil.copytree(prepared / "repo", tmp_path / "repo"))


@pytest.fixture
def app(repo, prepared):
    """A repository with a store and app/upload.py, committed."""
    shutil.copytree(prepared / "app", repo.root, dirs_exist_ok=True, copy_function=shutil.copy)
    repo.git("update-index", "-q", "--refresh")  # the copies have other times
    return repo


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files or signals")
