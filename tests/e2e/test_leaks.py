"""Secrets are planted in ignored files and in changed lines, and sought in all that comes out."""

import json
import random
import re
import string

import pytest

from aletheia import AletheiaError
from tests.agent import Agent
from tests.e2e.test_mcp import converse

LETTERS = string.ascii_letters + string.digits
CLIENT = """\
import requests

KEY = '''
none yet
'''


def fetch(url):
    headers = {"Authorization": "anonymous"}
    return requests.get(url, headers=headers, timeout=30)


def connect():
    return open_database("sqlite://")


def ping(host):
    return probe(host, 3)
"""


class Secrets:
    """Makes secrets, and finds any part of one that is long enough to matter."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.recognised, self.unrecognised = [], []

    def noise(self, length, into):
        into.append("7aZ" + "".join(self.random.choices(LETTERS, k=length - 3)))
        return into[-1]

    def token(self):
        prefix = self.random.choice(["gh" + "p_", "sk" + "-ant-", "gl" + "pat-", "np" + "m_"])
        return prefix + self.noise(36, self.recognised)

    def private_key(self):
        lines = [self.noise(length, self.recognised) for length in (64, 64, 64, 24)]
        marker = "RSA PRIVATE" + " KEY-----"
        return "\n".join([f"-----BEGIN {marker}", *lines, f"-----END {marker}"])

    def padding(self):
        """Push what follows to around one of the lengths at which lines are cut."""
        return "x " * (self.random.choice([0, 35, 60, 80, 100, 150]) - self.random.randrange(25))

    def among(self, secrets, text):
        return [secret for secret in secrets if secret[:10] in text or secret[-10:] in text]


def planted(app, secrets):
    """Return the ids of memories whose evidence has just been filled with secrets."""

    def settings():
        value = secrets.noise(20, secrets.unrecognised)
        return f"MODE=fast\nREDIS_LOGIN={value}\nDEPLOY={secrets.token()}\n"

    app.write("app/client.py", CLIENT)
    app.write("later.env", "SLOT=1\nREDIS_LOGIN=none\n")
    app.write(".gitignore", ".env\nlocal_limits.py\n")
    app.write(".env", settings())
    app.write("local_limits.py", f'SALT = "{secrets.noise(20, secrets.unrecognised)}"\n')
    app.write("CLAUDE.md", "Start from `app/client.py`.\n")
    ids = [
        app.remember("Redis needs a login", cite=[".env:2"], pin=True),
        app.remember("The login is set by hand", ".env:2"),
        app.remember("SALT differs on each machine", cite=["local_limits.py:1"], pin=True),
        app.remember("The slot has a login", "later.env:2"),
        app.remember("The second line holds the login", cite=["later.env:2"]),
        app.remember("fetch sends the anonymous header", cite=["app/client.py:9-10"], pin=True),
        app.remember('connect calls `open_database("sqlite://")`', pin=True),
        app.remember("The key is a placeholder", cite=["app/client.py:3-5"]),
        app.remember("Three probes go out", r"within:app/client.py::ping::probe\(host, 3\)"),
        app.remember("Pinging is frozen", "body:app/client.py::ping"),
        app.remember("Never print", r"absent:app/**::print\(", kind="rule"),
    ]
    app.commit("remember")
    app.git("rm", "-q", "--cached", "later.env")
    app.write(".gitignore", ".env\nlocal_limits.py\nlater.env\n")
    app.write("later.env", f"SLOT=1\nREDIS_LOGIN={secrets.noise(20, secrets.unrecognised)}\n")
    app.write(".env", settings())
    password = secrets.noise(16, secrets.recognised)
    for old, new in [
        ("none yet", secrets.private_key()),
        ('"anonymous"', f'"{secrets.padding()}{secrets.token()}"'),
        ("sqlite://", f"postgres://app:{password}@db/shop"),
        ("probe(host, 3)", f'probe(host, "{secrets.token()}", print("{secrets.token()}"))'),
    ]:
        app.edit("app/client.py", old, new)
    app.write("CLAUDE.md", f"Run `app/gone.py --token {secrets.token()}` after `app/client.py`.\n")
    return ids


def outputs_of_commands(app, ids, secrets):
    def run(*arguments, stdin=""):
        env = {"GITHUB_STEP_SUMMARY": str(app.root / "summary.md")}
        done = app.aletheia(*arguments, stdin=stdin, code=None, env=env)
        assert done.returncode in (0, 1), done.stderr
        return done.stdout + done.stderr

    yield run("verify", "--diff", "-", stdin=app.git("diff", "HEAD").stdout)
    app.git("add", "-A")
    yield run("verify", "--staged", "--format", "github")
    app.commit(f"Sign in with {secrets.token()}")
    yield run("git-hook", "post-commit")
    for command in (["verify", "--since", "HEAD~"], ["verify"], ["audit"]):
        yield run(*command, "--format", "github")
    for command in ("recall --stale --full", "review --all", "repair", "map client", "import"):
        yield run(*command.split()) + run(*command.split(), "--json")
    for command in ("list", "stats", "lethe", "audit", "doctor"):
        yield run(command)
    for memory_id in secrets.random.sample(ids[5:], 2):
        yield run("why", memory_id) + run("why", memory_id, "--json")
        yield run("get", memory_id, "--json") + run("verify", memory_id, "--reseal")
    yield run("report", "--output", "report.html") + run("import", "--apply")


@pytest.mark.parametrize("seed", range(2))
def test_no_secret_reaches_a_shared_file_and_no_credential_any_output(app, seed):
    secrets = Secrets(seed)
    ids = planted(app, secrets)
    agent = Agent(app)
    said = [agent.ask("fetch the header, the key and the login"), agent.read("app/client.py")]
    said.append(agent.edit("app/client.py", "timeout=30", f'timeout=30, key="{secrets.token()}"'))
    said.append(agent.stop())

    said += outputs_of_commands(app, ids, secrets)

    async def script(client, call):
        said.append(await call("recall", query="client", stale=True, full=True, map=True))
        said.extend([await call("verify"), await call("verify", review=True, all=True)])
        for memory_id in ids:
            said.append(await call("get", id=memory_id))
            for force in (False, True):
                result = await client.call_tool("remember", {"confirm": memory_id, "force": force})
                said.append(result.content[0].text)

    converse(app, script)
    assert "[redacted]" in "".join(said)
    assert secrets.among(secrets.recognised, "\n".join(said)) == []
    shared = app.git("ls-files", "-co", "--exclude-standard", ".aletheia").stdout.split()
    for path in [*shared, "report.html", "summary.md"]:
        # The report cuts its code into coloured runs.
        text = re.sub(r'","\w?","', "", app.read(path))
        assert secrets.among(secrets.recognised + secrets.unrecognised, text) == [], path


@pytest.fixture
def ignoring(app):
    app.write(".gitignore", ".env\n")
    app.write(".env", "MODE=fast\nPORT=8080\n")
    return app


def test_a_memory_that_cites_an_ignored_file_is_local_and_says_so(ignoring):
    output = ignoring.aletheia(
        "remember", "--cite", ".env:2", "The server is on a high port"
    ).stdout
    assert "it is local" in output and ".env" in output
    assert ignoring.project.get(output.split()[1]).memory.local
    with pytest.raises(AletheiaError, match="cannot be shared"):
        ignoring.remember("Work is quick", cite=[".env:1"], shared=True, force=True)


def test_a_shared_memory_is_not_confirmed_or_replaced_on_an_ignored_file(ignoring):
    memory_id = ignoring.remember("Sums wrap around", cite=["app/upload.py:20"])
    with pytest.raises(AletheiaError, match="git ignores"):
        ignoring.project.confirm(memory_id, cite=[".env:1"], force=True)
    with pytest.raises(AletheiaError, match="everyone else would lose it"):
        ignoring.remember("Work is quick", cite=[".env:1"], supersedes=[memory_id])


def test_the_successor_of_a_local_memory_is_local_unless_it_is_shared(app):
    first = app.remember("Staging is down on Fridays", body="Ask Ada", local=True)
    second = app.remember("Staging is down on Mondays", supersedes=[first], keep_body=True)
    assert app.project.get(second).memory.local
    assert app.status() == ""
    third = app.aletheia("remember", "--shared", "--supersedes", second, "Staging is up").stdout
    assert not app.project.get(third.split()[1]).memory.local


def test_the_report_has_local_memories_only_if_asked(app):
    app.remember("Staging is down on Fridays", local=True)
    assert "Fridays" not in app.aletheia("report", "--output", "-").stdout
    assert "Fridays" in app.aletheia("report", "--local", "--output", "-").stdout


@pytest.mark.parametrize(
    "claim", ["The pool has five connections", "The pool is never more than 5", "Only 5 are open"]
)
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("secrets.yml", "db:\n  user: app\n  phrase: open sesame\n  pool: 5\n"),
        ("secrets.json", '{\n"user": "app",\n"phrase": "open sesame",\n"pool": 5\n}\n'),
        ("secrets.toml", '[db]\nuser = "app"\nphrase = "open sesame"\npool = 5\n'),
        ("secrets.ini", "[db]\nuser = app\nphrase = open sesame\npool = 5\n"),
    ],
)
def test_a_cited_key_is_quoted_without_its_neighbours(app, claim, path, text):
    app.write(path, text)
    saved = app.project.remember(claim, cite=[f"{path}:4"], pin=True)
    assert "sesame" not in json.dumps(saved.verdict.memory.anchors)


def test_a_forced_quote_holds_without_keeping_the_credential(app):
    token = Secrets(0).token()
    app.write("app/keys.py", f'DEMO = "{token}"\n')
    with pytest.raises(AletheiaError, match="credential"):
        app.remember("The demo key is built in", cite=["app/keys.py:1"])
    memory_id = app.remember("The demo key is built in", cite=["app/keys.py:1"], force=True)
    assert token not in app.read(f".aletheia/memories/{memory_id}.md")
    assert app.freshness(memory_id) == "verified"
