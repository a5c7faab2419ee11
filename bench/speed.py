"""How long whole processes take, as multiples of a bare Python start.

    python bench/speed.py CLONE [--scale 10] [--runs 21] [--keep FOLDER] [--beside COMMAND]

Works on a copy of the clone with 1,000 memories, which carry quotes and facts, and a few rules.
With --scale N, the tree is repeated N times under other names and gets N times the memories. Run it
on an idle machine, from an environment in which the package is installed as users install it, not
editable. With the semantic extra, it also downloads the model and times a prompt with it.
"""

import argparse
import itertools
import json
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from aletheia.code.languages import is_code
from aletheia.hooks.request import Request
from aletheia.repo import records
from aletheia.repo.state import CHOSEN_MODEL, cache_folder, state_file
from aletheia.server import connection, control
from aletheia.text.terms import terms
from aletheia.workspace import Workspace

ALETHEIA = os.path.join(sysconfig.get_path("scripts"), "aletheia")
GIT = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
GIT += ["-c", "core.hooksPath=none"]
SETTLE_SECONDS = 2.1  # until then, file times are not trusted and contents are compared
RULES_A_COPY = 5
EVENTS = 5_000


def family_of(pid):
    """Returns the folders in /proc of a resident process and its workers."""
    if pid is None:
        return []
    workers = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [Path(f"/proc/{each}") for each in (pid, *workers)]


def seconds_used_by(pid):
    """Returns its processor time, with that of its workers and of the commands that it has run."""
    if pid is None:
        return 0
    own = 0
    for each in family_of(pid):
        with suppress(OSError):  # a worker may just have ended
            own += int((each / "schedstat").read_text().split()[0])
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
    return own / 1e9 + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def megabytes_used_by(pid):
    """Counts what the process and its workers share only once."""
    sizes = [(each / "smaps_rollup").read_text() for each in family_of(pid)]
    own = re.findall(r"Rss: +(\d+)", sizes[0])[:1]
    workers = re.findall(r"Private_\w+: +(\d+)", "".join(sizes[1:]))
    return sum(map(int, own + workers)) / 1024


class Subject:
    """One command in one repository. Each row's method sets up a run and returns what to time."""

    def __init__(self, command, root, saved=(), counts_processor=False):
        self.command = command
        self.root = root
        self.saved = saved
        self.counts_processor = counts_processor
        self.server = None

    def clock(self):
        if not self.counts_processor:
            return time.perf_counter()
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime + seconds_used_by(self.server)

    def run(self, command, stdin=""):
        """Returns the seconds taken, and the output."""
        start = self.clock()
        done = subprocess.run(command, cwd=self.root, input=stdin.encode(), capture_output=True)
        return self.clock() - start, (done.stdout + done.stderr).decode()

    def git(self, *arguments):
        subprocess.run([*GIT, *arguments], cwd=self.root, check=True)

    def aletheia(self, *arguments, stdin=""):
        return self.run([self.command, *arguments], stdin)

    def event(self, name, session=None, **fields):
        session = session or os.urandom(8).hex()
        data = {"hook_event_name": name, "session_id": session, "cwd": str(self.root), **fields}
        return [self.command, "hook"], json.dumps(data)

    def started_session(self):
        session = os.urandom(8).hex()
        self.run(*self.event("UserPromptSubmit", session, prompt="explain the configuration"))
        return session

    def after_tool(self, session, name, **arguments):
        return self.event("PostToolUse", session, tool_name=name, tool_input=arguments)

    def restore(self):
        """Puts the repository back as it was built, with a warm cache."""
        self.git("reset", "-q", "--hard", "built")
        time.sleep(SETTLE_SECONDS)
        for arguments in (["verify"], ["recall", "anything"], ["map", "configuration"]):
            self.aletheia(*arguments)
        self.started_session()
        self.await_background()

    def await_background(self):
        """Waits for the resident process's idle work, which would slow what is timed next."""
        self.server = control.find(str(self.root))
        used = None
        while self.server and used != (used := seconds_used_by(self.server)):
            time.sleep(0.25)

    def touch(self, number):
        with open(self.root / self.saved[number]["path"], "a") as file:
            file.write("\n")

    def first_prompt(self, number, session=None):
        prompt = f"please look at how {self.saved[number]['name']} handles errors, and add a test"
        return self.event("UserPromptSubmit", session, prompt=prompt)

    def later_prompt(self, number):
        return self.first_prompt(number, self.started_session())

    def first_file_read(self, number, session=None):
        """It brings the rule over all Go files, for which every one of them is looked at."""
        file = self.root / self.saved[number]["path"]
        return self.after_tool(session or self.started_session(), "Read", file_path=str(file))

    def file_read(self, number):
        session = self.started_session()
        self.run(*self.first_file_read(-number - 1, session))
        return self.first_file_read(number, session)

    def shell_command(self, _number, session=None):
        return self.after_tool(session or self.started_session(), "Bash", command="go vet ./...")

    def verify(self, _number):
        return [self.command, "verify"], ""

    def cold_map(self, _number):
        shutil.rmtree(cache_folder(str(self.root)))
        return [self.command, "map", "configuration"], ""

    def prompt_after_edit(self, number):
        command = self.later_prompt(number)
        self.touch(number)
        return command

    def post_commit(self, number):
        self.touch(number)
        self.git("commit", "-qm", "Edit", self.saved[number]["path"])
        return [self.command, "git-hook", "post-commit"], ""

    def breaking_edit(self, number):
        """Makes the function call something else."""
        memory = self.saved[-number - 1]
        callee = memory["claim"].split()[2]
        return self.edit(memory, memory["code"].replace(f"{callee}(", f"another{number}("))

    def deletion(self, number):
        """Deletes the function, which is the worst case: the project is searched for it."""
        return self.edit(self.saved[-number - 101], f"// removal {number}")

    def edit(self, memory, new):
        """The file has been read first, as a client demands."""
        file, session = self.root / memory["path"], self.started_session()
        self.run(*self.after_tool(session, "Read", file_path=str(file)))
        self.await_background()
        file.write_bytes(file.read_bytes().decode().replace(memory["code"], new).encode())
        edit = {"file_path": str(file), "old_string": memory["code"], "new_string": new}
        return self.after_tool(session, "Edit", **edit)


# Each row's title, its method, a pattern for what most runs must print, and its aim by scale.
LATER = {1: 2.5, 10: 4}
ROWS = [
    ("a later prompt", Subject.later_prompt, r"\[ok\]", LATER),
    ("a read", Subject.file_read, r"\[ok\]", LATER),
    ("a read that brings a rule", Subject.first_file_read, r"\[ok\]", {}),
    ("a shell command", Subject.shell_command, "^$", LATER),
    ("a first prompt with the map", Subject.first_prompt, "Code map", {1: 4, 10: 8}),
    ("verify, warm", Subject.verify, "verified", {1: 12, 10: 80}),
    ("a prompt after an anchored file's edit", Subject.prompt_after_edit, r"\[ok\]", {}),
    ("the post-commit hook", Subject.post_commit, "", {1: 8, 10: 12}),
    ("an edit that breaks a memory", Subject.breaking_edit, r"\[stale|\[check", {1: 6, 10: 10}),
    ("an edit that deletes its function", Subject.deletion, r"\[stale|\[check", {}),
]
ALONE = ("a later prompt with no resident process", Subject.later_prompt, r"\[ok\]", {1: 9, 10: 14})
WITH_MODEL = ("a later prompt with the model", Subject.later_prompt, r"\[ok\]", {1: 4, 10: 6})


def measure(subjects, runs, scale, title, prepare, expected, aims):
    """Prints the median ratio for each subject. They take turns, so that noise falls on all."""
    results = {subject: [] for subject in subjects}
    for number, subject in itertools.product(range(runs), subjects):
        command, stdin = prepare(subject, number)
        subject.await_background()
        bare = statistics.median(subject.run([sys.executable, "-c", "pass"])[0] for _ in range(3))
        seconds, output = subject.run(command, stdin)
        results[subject].append((seconds / bare, seconds, output))
    columns = []
    for ratios, seconds, outputs in (zip(*rows, strict=True) for rows in results.values()):
        late = sum("out of time" in output for output in outputs)
        unexpected = [output for output in outputs if not re.search(expected, output)]
        assert len(unexpected) - late <= runs // 4, f"{title}: {unexpected[0][:500]}"
        column = (
            f"{statistics.median(ratios):8.1f} times {statistics.median(seconds) * 1e3:6.0f} ms"
        )
        columns.append(f"{column} (worst {max(ratios):.1f}; {late} late)".ljust(48))
    aim = f"aim {aims[scale]}" if scale in aims else ""
    print(f"{title:<42}{aim:<8}{''.join(columns)}".rstrip(), flush=True)


def copy_tree(clone, root, scale):
    subprocess.run(["git", "clone", "-qn", "--shared", clone, root], check=True)
    subprocess.run(["git", "reset", "-q"], cwd=root, check=True)
    subprocess.run(["git", "checkout-index", "-aq"], cwd=root, stderr=subprocess.DEVNULL)
    files = [path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts]
    for copy, path in itertools.product(range(1, scale), files):
        target = root / f"copy{copy}" / path.relative_to(root)
        target.parent.mkdir(parents=True, exist_ok=True)
        content = path.read_bytes()
        if is_code(path.name):  # other names, so that no file or declaration is another's twin
            content = re.sub(rb"\b([a-z]*[A-Z]\w+)", rb"\1V%d" % copy, content)
        target.write_bytes(content)
    subprocess.run([*GIT, "add", "-A"], cwd=root, check=True)
    subprocess.run([*GIT, "commit", "-qm", "Set up", "--allow-empty"], cwd=root, check=True)
    return len(files) * scale


def functions_with_a_call(root, count):
    """Yields functions drawn at random, each with a line on which it calls another."""
    with Workspace(str(root)) as workspace:
        symbols = workspace.symbols
        paths = [path for path in workspace.tree.files() if is_code(path) and "test" not in path]
        symbols.prepare(paths)
        functions = [
            (path, declared)
            for path in paths
            if 0 < (root / path).stat().st_size < 200_000
            for declared in symbols.outline(path)
            if declared.kind == "function" and declared.end > declared.start + 2
        ]
    random.Random(1).shuffle(functions)
    for path, function in functions:
        source = (root / path).read_bytes()[function.start_byte : function.end_byte]
        code = source.decode(errors="ignore")
        call = re.compile(r"\n\t[^\n/\"]*?\b([A-Za-z]+[A-Z]\w+)\(").search(code)
        if not call:
            continue
        words = [word for word in dict.fromkeys(re.findall(r"\b[a-z]{5,}\b", code)) if terms(word)]
        claim = f"{function.name} calls {call[1]} when it works with {' '.join(words[1:7])}"
        line = function.start + code.count("\n", 0, call.end())
        yield {"claim": claim, "path": path, "name": function.name, "line": line, "code": code}
        if (count := count - 1) == 0:
            return


def with_quotes(function):
    cite = [f"{function['path']}:{function['line']}"]
    return {"claim": function["claim"], "cite": cite, "pin": True}


def with_symbols(function):
    """As the first release saves them."""
    path = function["path"]
    anchors = [f"symbol:{path}::{function['name']}", f"{path}:{function['line']}"]
    return {"claim": function["claim"], "anchors": anchors}


def rules(functions):
    """Yields a standing rule, one for a kind of file anywhere, and some for folders."""
    yield {"claim": "Commit subjects start with the package", "kind": "rule", "scope": ["**"]}
    ban = r"absent:*.go::ioutil\.ReadDirectory\("
    yield {"claim": "Never list folders through ioutil", "kind": "rule", "anchors": [ban]}
    folders = dict.fromkeys(os.path.dirname(each["path"]) for each in functions)
    count = RULES_A_COPY * len(functions) // 1_000
    for number, folder in enumerate(itertools.islice(filter(None, folders), count)):
        claim = f"Nothing in {folder} may call legacyHelper{number}"
        evidence = {"anchors": [rf"absent:{folder}/**::legacyHelper{number}\("]}
        yield {"claim": claim, "kind": "rule", "scope": [f"{folder}/**"], "force": True, **evidence}


def built(command, root, clone, scale, draft_of):
    """Returns the functions that the repository has memories of, building it unless it is there."""
    record = root.with_suffix(".json")
    if record.exists():
        return json.loads(record.read_text())
    shutil.rmtree(root, ignore_errors=True)
    print(f"{copy_tree(clone, root, scale)} files", flush=True)
    wanted = list(functions_with_a_call(root, 1_000 * scale))
    subject = Subject(command, root)
    subject.aletheia("init")
    time.sleep(SETTLE_SECONDS)
    lines = "\n".join(json.dumps(draft_of(function)) for function in wanted)
    seconds, output = subject.aletheia("remember", "-", stdin=lines)
    outcomes = zip(wanted, output.splitlines(), strict=False)
    saved = [function for function, line in outcomes if line.startswith("saved")]
    print(f"batch remember, no cache: {len(saved)} of {len(wanted)} saved in {seconds:.1f} s")
    if draft_of is with_quotes:
        lines = "\n".join(map(json.dumps, rules(wanted)))
        print(subject.aletheia("remember", "-", stdin=lines)[1].count("saved "), "rules")
    subject.git("add", "-A")
    subject.git("commit", "-qm", "Remember")
    subject.git("tag", "built")
    record.write_text(json.dumps(saved))
    return saved


def ask_directly(root, event):
    """Does what the hook's client does, and spares its start."""
    server = connection.connect(str(root), 60)
    server.send((connection.installation(), vars(Request("hook", (), event.encode(), str(root)))))
    server.receive()
    while not (reply := server.receive())["is_final"]:
        continue
    records.write_all(reply["records"])
    server.socket.close()


def measure_memory(subject):
    """Sends prompts, reads, commands and edits, with a new conversation every fifty events."""
    sizes = []
    for number in range(EVENTS):
        memory, session = number % len(subject.saved), f"{os.getpid()}-{number // 50}"
        if number % 20 == 0:
            subject.touch(memory)
        events = [
            subject.shell_command(memory, session),
            subject.first_prompt(memory, session),
            subject.first_file_read(memory, session),
            subject.first_file_read(-memory, session),
        ]
        ask_directly(subject.root, events[number % 4][1])
        if (number + 1) % (EVENTS // 5) == 0:
            sizes.append(f"{megabytes_used_by(subject.server):.0f}")
    print(f"its memory after each {EVENTS // 5} events: {', '.join(sizes)} MB")


def measure_fresh_clone(subject, scratch):
    """Prompts every two seconds, and types no command."""
    subprocess.run(
        [*GIT, "-c", "advice.detachedHead=false", "clone", "-q", subject.root, scratch / "clone"],
        check=True,
    )
    clone = Subject(subject.command, scratch / "clone", subject.saved)
    start = time.perf_counter()
    seconds, output = clone.run(*clone.first_prompt(0, "fresh"))
    print(f"fresh clone, first prompt: {output.count('[ok]')} memories in {seconds:.1f} s")
    while "Code map" not in output and time.perf_counter() - start < 300:
        time.sleep(2)
        _, output = clone.run(*clone.first_prompt(0, "fresh"))
    print(f"fresh clone, the map: after {time.perf_counter() - start:.0f} s")
    clone.await_background()
    print(f"fresh clone, all checked in the background: after {time.perf_counter() - start:.0f} s")
    print(f"fresh clone, memory by then: {megabytes_used_by(clone.server):.0f} MB")
    control.stop(str(clone.root))


def measure_model(subject, runs, scale):
    seconds, output = subject.aletheia("init", "--semantic")
    assert "by meaning" in output, output
    print(f"init --semantic, with the download: {seconds:.1f} s")
    subject.started_session()
    measure([subject], runs, scale, *WITH_MODEL)
    assert "too late" not in subject.aletheia("doctor")[1], "words served in its place"
    os.unlink(state_file(str(subject.root), CHOSEN_MODEL))


def read_options():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument(
        "--keep", type=Path, help="build the copies here, or use those built before"
    )
    parser.add_argument("--beside", help="a release's command, to compare on a store that it saves")
    parser.add_argument("--only", default="", help="a pattern for the titles of the rows to run")
    parser.add_argument("--processor", action="store_true", help="count processor time instead")
    return parser.parse_args()


def measure_all(subjects, options, scratch):
    def is_wanted(title):
        return re.search(options.only, title)

    ours = subjects[0]
    if is_wanted("map, no cache"):
        measure(subjects, 3, options.scale, "map, no cache", Subject.cold_map, ":", {})
    for subject in subjects:
        subject.restore()
    if is_wanted(ALONE[0]):
        os.environ["ALETHEIA_BACKGROUND"] = "0"
        measure(subjects, options.runs, options.scale, *ALONE)
        del os.environ["ALETHEIA_BACKGROUND"]
    for row in ROWS:
        if is_wanted(row[0]):
            measure(subjects, options.runs, options.scale, *row)
    print(f"the resident process's memory: {megabytes_used_by(ours.server):.0f} MB")
    if is_wanted("growth"):
        measure_memory(ours)
    if is_wanted("fresh clone"):
        measure_fresh_clone(ours, scratch)
    if is_wanted(WITH_MODEL[0]) and find_spec("onnxruntime"):
        measure_model(ours, options.runs, options.scale)


def main():
    options = read_options()
    for name in ("CI", "ALETHEIA_BACKGROUND", "ALETHEIA_PERSONAL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["HOME"] = os.environ["XDG_DATA_HOME"] = scratch
        folder = (options.keep or Path(scratch)).resolve()
        stores = [(ALETHEIA, "quotes", ALETHEIA, with_quotes)]
        if options.beside:
            stores = [(ALETHEIA, "ours", options.beside, with_symbols)]
            stores.append((options.beside, "theirs", options.beside, with_symbols))
        subjects = []
        for command, name, saver, draft_of in stores:
            root = folder / f"{name}-{options.scale}"
            saved = built(saver, root, options.clone, options.scale, draft_of)
            subjects.append(Subject(command, root, saved, options.processor))
        try:
            measure_all(subjects, options, Path(scratch))
        finally:
            control.stop(str(subjects[0].root))


if __name__ == "__main__":
    main()
