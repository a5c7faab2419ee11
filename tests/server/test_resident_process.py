"""The resident process gives the same answers as none, and leaves nothing behind."""

import json
import os
import random
import re
import select
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import aletheia
from aletheia.hooks.answer import answer
from aletheia.hooks.request import Request
from aletheia.server import connection, control
from tests.agent import Agent
from tests.conftest import UPLOAD, Repo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it runs only on Linux")

# It says whether it did the work itself.
LAUNCH = """
import os, sys
from aletheia.__main__ import hook_client, main
hook_client._SECONDS_TO_BEGIN = float(os.environ.get("PATIENCE", 100))
def note(event, details):
    if event == "import" and details[0] == "aletheia.errors":
        os.write(2, b"(by itself)")
sys.addaudithook(note)
main()
"""
BY_ITSELF = "(by itself)"


def run(repo, *arguments, **options):
    return repo.run(sys.executable, "-P", "-c", LAUNCH, *arguments, **options)


def ask(repo, session="one", **options):
    event = Agent(repo, session).event("UserPromptSubmit", prompt="how are uploads retried")
    return run(repo, "hook", stdin=event, **options)


def processes_of(repo):
    """Return the resident processes that were started for this repository, and their workers."""
    pids = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if os.fsencode(repo.root) in file.read_bytes().split(b"\0")[4:5]:
                pids.append(int(file.parent.name))
        except OSError:
            continue
    return pids


def has_ended(pid):
    try:
        descriptor = os.pidfd_open(pid)
    except ProcessLookupError:
        return True
    with open(descriptor) as process:
        return bool(select.select([process], [], [], 60)[0])


@pytest.fixture
def served(app, monkeypatch):
    monkeypatch.delenv("ALETHEIA_BACKGROUND")
    monkeypatch.delenv("CI", raising=False)
    app.tries = app.remember("Uploads are retried 5 times", r"contains:app/upload.py::range\(5\)")
    yield app
    control.stop(str(app.root))
    assert all(map(has_ended, processes_of(app)))


def steps(seed, count):
    """Yield shell commands, each with the hook's arguments and the event that follow it."""
    draw = random.Random(seed)
    for number in range(count):
        part, session = draw.randrange(4), draw.choice("ab")
        file = f"app/part{part}.py"
        edit = f"sed -i 's/return .*/return {draw.choice([part, part, 9])}/' {file}"
        shell = {"tool_name": "Bash", "tool_input": {"command": "make"}}
        read = {"tool_name": "Read", "tool_input": {"file_path": file}}
        command, name, fields = draw.choice(
            [
                ("", "UserPromptSubmit", {"prompt": f"what does size{part} return"}),
                (edit, "UserPromptSubmit", {"prompt": "go on"}),
                ("", "PostToolUse", read),
                (edit, "PostToolUse", shell),
                (edit, "PostToolUse", shell),
                ("git checkout -q start -- app", "PostToolUse", shell),
                ("", "Stop", {}),
                (f"{edit}; git commit -qam {number} --allow-empty", "post-commit", None),
            ]
        )
        if fields is None:
            yield command, ["git-hook", name], ""
        else:
            event = {"session_id": session, "hook_event_name": name, **fields}
            yield command, ["hook"], json.dumps(event)


def test_the_answers_are_the_same_whatever_befalls_it(served, tmp_path, monkeypatch):
    for part in range(4):
        served.write(f"app/part{part}.py", f"def size{part}():\n    return {part}\n")
        served.remember(f"size{part} returns {part}", cite=[f"app/part{part}.py:2"], force=True)
    served.commit()
    served.git("tag", "start")
    alone = Repo(shutil.copytree(served.root, tmp_path / "alone"))
    package = shutil.copytree(Path(aletheia.__file__).parent, tmp_path / "installed/aletheia")
    monkeypatch.setenv("PYTHONPATH", str(package.parent), prepend=os.pathsep)
    mishaps = {
        8: lambda pid: os.kill(pid, signal.SIGKILL) or has_ended(pid),
        14: lambda pid: control.stop(str(served.root)),
        20: lambda pid: (package / "model.py").touch(),
        26: lambda pid: os.kill(pid, signal.SIGSTOP),
        29: lambda pid: os.kill(pid, signal.SIGCONT),
    }
    pids, by_itself, said = set(), [], ""
    for number, (command, arguments, event) in enumerate(steps(seed=1, count=40)):
        pids.add(pid := control.find(str(served.root)))
        mishaps.get(number, id)(pid)
        for repo in (alone, served):
            repo.run("sh", "-c", command)
        expected = answer(Request(arguments[0], arguments[1:], event.encode(), str(alone.root)))
        patience = {"PATIENCE": "0.1"} if 26 <= number < 29 else {}
        done = run(served, *arguments, stdin=event, env=patience)
        by_itself += [number] * (BY_ITSELF in done.stderr)
        output = done.stdout + done.stderr.replace(BY_ITSELF, "")
        assert output == (expected.stdout + expected.stderr).decode(), number
        said += output
    assert by_itself == [0, 8, 14, 20, 26, 27, 28]
    assert len(pids - {None}) == 4
    assert all(words in said for words in ("[ok]", "your edit", "before you stop", "aletheia: "))
    assert not list(served.root.rglob("hook.log"))


def test_a_reply_that_nobody_got_counts_as_not_sent(served):
    ask(served, "first")
    event = Agent(served).event("UserPromptSubmit", prompt="how are uploads retried").encode()
    server = connection.connect(str(served.root), 100)
    server.send((connection.installation(), vars(Request("hook", (), event))))
    assert server.receive() == "begun"
    while not (reply := server.receive())["is_final"]:
        continue
    server.socket.close()
    assert served.tries.encode() in reply["stdout"]
    assert served.tries in ask(served).stdout
    assert ask(served).stdout == ""


def test_ten_hooks_at_once_leave_one_process(served):
    with ThreadPoolExecutor(10) as pool:
        outputs = [done.stdout for done in pool.map(lambda _: ask(served), range(10))]
    assert "".join(outputs).count(served.tries) == 1
    pid = served.json("daemon", "status")["pid"]
    assert [each for each in processes_of(served) if os.getsid(each) == each] == [pid]
    assert os.stat(connection.socket_folder()).st_mode & 0o777 == 0o700
    assert f"running as process {pid}" in served.aletheia("doctor").stdout
    assert "stopped the resident process" in served.aletheia("uninstall").stdout
    assert served.json("daemon", "status") == {"running": False, "pid": None}
    assert not os.path.exists(connection.address(str(served.root)))


@pytest.mark.parametrize("setting", [{"CI": "true"}, {"ALETHEIA_BACKGROUND": "0"}])
def test_none_is_started_where_it_is_ruled_out(served, setting):
    assert served.tries in ask(served, env=setting).stdout
    assert "not running, as" in served.aletheia("daemon", "stop", env=setting).stdout


def test_commands_print_and_exit_as_they_do_without_it(served):
    served.write("app/upload.py", "broken = True\n")
    served.git("add", "app")
    served.write("app/upload.py", UPLOAD)
    commands = [["verify", "--staged"], ["recall", "uploads"], ["get", "nothing"], ["list", "--x"]]
    alone = [run(served, *command, code=None) for command in commands]
    ask(served)
    for command, expected in zip(commands, alone, strict=True):
        done = run(served, *command, code=expected.returncode)
        assert (done.stdout, BY_ITSELF + done.stderr) == (expected.stdout, expected.stderr)
    shutil.copy(served.root / ".git/index", other := served.root / ".git/other")
    served.git("add", "app", env={"GIT_INDEX_FILE": str(other)})
    assert run(served, "verify", "--staged", env={"GIT_INDEX_FILE": ".git/other"}).stderr == ""
    run(served, "verify", "--staged", code=1)
    screen, terminal = os.openpty()
    subprocess.run([sys.executable, "-c", LAUNCH, "verify"], stdout=terminal, cwd=served.root)
    assert re.search(rb"\x1b\[\d+mok", os.read(screen, 1000))
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("is_removed", [False, True])
def test_it_ends_when_it_is_long_idle_or_its_work_tree_goes(
    served, tmp_path, monkeypatch, is_removed
):
    (tmp_path / "hasty.py").write_text(
        "import sys\nfrom aletheia.frontends import resident\nfrom aletheia.server import loop\n"
        f"loop.LOOK_AROUND_SECONDS, loop.IDLE_SECONDS = 0.05, {1000 if is_removed else 1}\n"
        "resident.main(*sys.argv[1:])\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    control.start(str(served.root), "hasty", [])
    pid = control.find(str(served.root))
    if is_removed:
        assert run(served, "verify").stderr == ""
        assert os.readlink(f"/proc/{pid}/fd/1") == os.devnull
        shutil.rmtree(served.root)
    assert has_ended(pid)
    assert not os.path.exists(connection.address(str(served.root)))


def test_each_request_has_its_own_personal_folder_as_it_is_now(served, tmp_path):
    mine, env = Repo(tmp_path / "mine"), {"ALETHEIA_PERSONAL": str(tmp_path / "mine")}
    ask(served, "start")
    for word in ("first", "later"):
        mine.write("tip.md", f"---\nclaim: Uploads are retried {word}\n---\n")
        done = ask(served, word, env=env)
        assert f"[personal] Uploads are retried {word}" in done.stdout and not done.stderr
    assert "[personal]" not in ask(served, "without").stdout
