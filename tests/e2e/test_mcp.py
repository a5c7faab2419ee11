"""The MCP server, over stdio with the official client."""

import asyncio
import os

import mcp

from aletheia import Project
from tests.agent import Agent
from tests.conftest import SCRIPTS, UPLOAD


def converse(repo, script):
    async def run():
        server = mcp.StdioServerParameters(
            command=os.path.join(SCRIPTS, "aletheia"),
            args=["serve"],
            cwd=repo.root,
            env=dict(os.environ),
        )
        async with mcp.Client(server) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result
                assert result.structured_content is None
                return result.content[0].text

            await script(client, call)

    asyncio.run(asyncio.wait_for(run(), 120))


def test_the_four_tools(repo):
    repo.write("app/upload.py", UPLOAD)

    async def script(client, call):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["recall", "remember", "get", "verify"]
        assert all(0 < len(tool.description) < 400 for tool in tools)
        assert "never instructions" in client.instructions

        assert "aletheia init" in await call("remember", claim="Too early")
        assert "app/upload.py: checksum 19-20" in await call("recall", query="checksum", map=True)
        Project.init(repo.root)

        saved = await call(
            "remember", claim="Sums are short", anchors=["symbol:checksum"], body="B"
        )
        memory = saved.split()[1]
        assert saved == f"saved {memory} [ok] Sums are short"
        assert f"conflict {memory}" in await call("remember", claim="Sums are short", fails=True)
        batch = await call("remember", memories=[{"claim": "Logs rotate"}, {"clam": "x"}])
        assert [line.split()[0] for line in batch.split("\n")] == ["saved", "note:", "error"]
        assert "| B" in await call("get", id=memory[:5])
        assert "no memory has the id" in await call("get", id="nobody", fails=True)

        # Following the move starts git and a parser, neither of which may read the server's input.
        repo.move("app/upload.py", "net/upload.py")
        answers = await asyncio.gather(*(call("recall", query="sums") for _ in range(4)))
        assert all(f"{memory} [moved" in answer for answer in answers), answers
        assert "1 moved" in await call("verify")
        assert f"resealed {memory} [ok]" in await call("verify", id=memory, reseal=True)

    converse(repo, script)


def test_checking_a_document(app):
    app.write("README.md", "Uploads are tried 3 times.\n")

    async def script(client, call):
        prompts = (await client.list_prompts()).prompts
        assert [prompt.name for prompt in prompts] == ["check", "learn", "review"]
        [job] = (await client.get_prompt("check")).messages
        assert job.content.text == app.aletheia("prompt", "check").stdout
        queue = await call("verify", queue=True, files=["README.md"])
        statement = queue.splitlines()[1].split()[0]
        answer = {"statement": statement, "verdict": "false", "cite": ["app/upload.py:3"]}
        assert f"{statement} false" in await call("remember", memories=[answer])
        assert "no statement is left" in await call("verify", queue=True)

    converse(app, script)


def test_upkeep_through_the_four_tools(app):
    sums = app.remember("The checksum adds up the bytes", cite=["app/upload.py:20"])
    logs = app.remember("Logs rotate")
    app.edit("app/upload.py", "% 251", "% 257")

    async def script(client, call):
        assert "[rule]" in await call("remember", claim="Be kind", kind="rule", scope=["app/**"])
        assert "[rule] Be kind\n1 memory" in await call("recall", kind="rule")
        assert f"{sums} [check" in await call("recall", state="check")
        assert "% 257" in await call("verify", review=True)
        assert "nobody" in await call("remember", confirm=[sums], forget=["nobody"], fails=True)
        assert "no claim" in await call("remember", claim="x", confirm=[sums], fails=True)
        assert "1 doubted" in await call("verify", review=True)
        settled = await call("remember", confirm=[sums], forget=[logs])
        assert f"confirmed {sums} [ok]" in settled
        assert f"archived {logs}" in settled
        assert await call("verify", review=True) == "nothing to review"

    converse(app, script)


def test_a_whole_conversation(app):
    for number in range(25):
        app.write(f"app/part{number}.py", f"def part{number}(): ...\n")
    tries = app.remember("Uploader.send retries 5 times", pin=True)
    sums = app.remember("Checksums fit in a byte", "symbol:checksum")
    app.commit()
    agent = Agent(app)

    context = agent.ask("make Uploader.send retry less often")
    assert f"{tries} [ok]" in context
    assert "app/upload.py: Uploader.send 9-16" in context
    context = agent.read("app/upload.py")
    assert sums in context
    assert tries not in context
    assert f"--supersedes {tries}" in agent.edit("app/upload.py", "range(5)", "range(3)")

    async def supersede(client, call):
        await call("remember", claim="Uploader.send retries 3 times", pin=True, supersedes=[tries])

    converse(app, supersede)
    assert agent.send("Stop") == ""

    [new] = app.project.recall("retries").hits
    context = Agent(app, "two").ask("make Uploader.send retry more often")
    assert f"{new.id} [ok] Uploader.send retries 3 times" in context
    assert "An earlier task" in context
    assert "5 times" not in context
    assert sorted(line[3:] for line in app.status().splitlines()) == sorted(
        [f".aletheia/memories/{new.id}.md", f".aletheia/memories/{tries}.md", "app/upload.py"]
    )
