"""Input that is far too large or slow, and a store that a sparse checkout leaves out."""

import asyncio
import io
import json
import random

import mcp
import pytest

from aletheia import AletheiaError
from aletheia.frontends import cli
from aletheia.frontends.mcp import Server
from aletheia.memory import conflicts
from tests.conftest import Repo

SLOW = "(?s)a.{1000}z"


class Endless(io.RawIOBase):
    served = 0

    def readable(self):
        return True

    def readinto(self, buffer):
        self.served += len(buffer)
        assert self.served < 200_000_000
        buffer[:] = b"x" * len(buffer)
        return len(buffer)


def call(repo, tool, **arguments):
    async def run():
        async with mcp.Client(Server(str(repo.root))) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(run()).content[0].text


@pytest.mark.parametrize("arguments", [["A claim", "--body", "-"], ["-"]])
def test_endless_input_is_refused_unread(app, monkeypatch, capsys, arguments):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(Endless())))
    assert cli.main(["remember", "--dir", str(app.root), *arguments]) == 1
    assert "is over the limit of" in capsys.readouterr().err
    assert app.status() == ""


def test_a_huge_event_is_passed_over_and_logged(app):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "sums " * 4_000_000}
    assert app.aletheia("hook", stdin=json.dumps(event)).stdout == ""
    assert "over the limit of 16 MiB" in app.aletheia("doctor", code=None).stdout


def test_a_huge_mcp_argument_is_refused(app):
    huge = "x" * 5_000_000
    assert "query is over the limit" in call(app, "recall", query=huge)
    assert "memories is over the limit" in call(app, "remember", memories=[{"claim": huge}])
    refusal = call(app, "remember", claim="A claim", cite=[huge[:100_000]])
    assert len(refusal) < 5_000 and refusal.endswith("PATH:START-END")


def test_a_slow_pattern_is_refused_and_a_stored_one_is_stale(app):
    app.write("data.txt", b"b")
    stored = app.remember("No z follows an a", f"absent:data.txt::{SLOW}")
    app.write("data.txt", bytes(random.Random(1).choices(b"ab", k=1_000_000)))
    with pytest.raises(AletheiaError, match="too slow"):
        app.remember("A z follows an a", f"contains:data.txt::{SLOW}")
    verdict = app.project.get(stored)
    assert verdict.stale and "too slow" in verdict.reasons[0]


def test_a_wide_pattern_that_is_quick_still_holds_across_a_large_file(app):
    app.write("data.txt", b"b" * (16_384 * 60 - 500) + b"a" + b"b" * 1_000 + b"z")
    assert app.freshness(app.remember("z follows a", f"contains:data.txt::{SLOW}")) == "verified"


def test_review_compares_each_claim_with_few_and_still_finds_a_contradiction(app, monkeypatch):
    claims = [f"The job_{number} task retries 5 times at night" for number in range(100)]
    for number, claim in enumerate([*claims, claims[3].replace("5", "6")]):
        app.write(f".aletheia/memories/m{number:03}.md", f"---\nclaim: {claim}\n---\n")
    compared, relation = [], conflicts.relation
    monkeypatch.setattr(conflicts, "relation", lambda *two: compared.append(1) or relation(*two))
    assert [concern.verdict.id for concern in app.project.review()] == ["m003", "m100"]
    assert len(compared) <= 8 * len(claims)


@pytest.mark.parametrize("lines", ["2000", "1000-2000"])
def test_thousands_of_identical_lines_are_not_quoted(app, lines):
    app.write("same.txt", "the same line\n" * 4_000)
    with pytest.raises(AletheiaError, match="repeats the quoted code too often"):
        app.remember("It is the same", cite=[f"same.txt:{lines}"])


@pytest.mark.parametrize("has_cache", [False, True])
def test_every_command_says_that_the_store_is_outside_a_sparse_checkout(app, capsys, has_cache):
    memory = app.remember("Sums are short", "symbol:checksum")
    app.commit()
    sparse = Repo(app.root.with_name("sparse"))
    app.git("clone", "-q", "--sparse", app.root, sparse.root)
    sparse.git("sparse-checkout", "add", "app")
    answers = [sparse.aletheia("hook", "--dry-run", "sums").stdout]
    if has_cache:
        sparse.write(".aletheia/cache/.gitignore", "*\n")
    answers.append(call(sparse, "recall"))
    lines = "init,doctor,recall,remember x,verify,verify --staged,review,list,stats,report,repair"
    by_id = [f"{name} {memory}" for name in ("get", "why", "confirm", "forget")]
    for line in [*lines.split(","), "lethe", *by_id]:
        status = cli.main(["--dir", str(sparse.root / "app"), *line.split()])
        assert status == (0 if "--staged" in line else 1)
        answers.append("".join(capsys.readouterr()).strip().splitlines()[0])
    for answer in answers:
        assert "run `git sparse-checkout add .aletheia`" in answer
        assert "aletheia init" not in answer
    sparse.git("sparse-checkout", "add", ".aletheia")
    assert sparse.freshness(memory) == "verified"
