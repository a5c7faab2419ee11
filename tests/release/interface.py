"""Everything that a program can rely on, as lines of text.

At a release, `python -m tests.release.interface > fixtures/interface-N.txt` freezes them.
"""

import asyncio
import inspect
import json
import re
import tempfile
from pathlib import Path

import click
import mcp
import yaml

import aletheia
from aletheia.frontends.cli import aletheia as cli
from aletheia.frontends.mcp import Server
from tests.conftest import UPLOAD, Repo

TOP = Path(__file__).parents[2]
# Programs make these themselves, so the order of their fields matters. The others they only read.
MADE_BY_PROGRAMS = ("Answer", "Draft", "Pointer")


def command_line():
    context = click.Context(cli)
    for name in cli.list_commands(context):
        for parameter in cli.get_command(context, name).params:
            if isinstance(parameter, click.Argument):
                continue
            takes = "nothing" if parameter.is_flag else "a value"
            for flag in parameter.opts:
                yield f"command {name} {flag} takes {takes}"
                if parameter.multiple:
                    yield f"command {name} {flag} repeats"
                for choice in getattr(parameter.type, "choices", ()):
                    yield f"command {name} {flag} accepts {choice}"


def mcp_tools(folder):
    async def listed():
        async with mcp.Client(Server(str(folder))) as client:
            return (await client.list_tools()).tools, (await client.list_prompts()).prompts

    tools, prompts = asyncio.run(listed())
    for prompt in prompts:
        yield f"MCP prompt {prompt.name} takes {[each.name for each in prompt.arguments]}"
    for tool in tools:
        yield f"tool {tool.name} requires {tool.input_schema.get('required', [])}"
        for name, schema in tool.input_schema["properties"].items():
            for choice in schema.get("anyOf", [schema]):
                yield f"tool {tool.name} {name} accepts {choice['type']}"


def integrations():
    for hook in yaml.safe_load((TOP / ".pre-commit-hooks.yaml").read_bytes()):
        for stage in hook["stages"]:
            yield f"pre-commit hook {hook['id']} runs at {stage}"
    for name, settings in yaml.safe_load((TOP / "action.yml").read_bytes())["inputs"].items():
        yield f"action input {name} defaults to {settings['default']!r}"


def python_api():
    for name in aletheia.__all__:
        public = getattr(aletheia, name)
        for base in public.__mro__:
            if base.__name__ in aletheia.__all__:
                yield f"python {name} is a {base.__name__}"
        for position, field in enumerate(vars(public).get("__annotations__", ())):
            yield f"python {name}.{field} is readable"
            if name in MADE_BY_PROGRAMS:
                yield f"python {name}.{field} is field {position}"
        for member_name, member in vars(public).items():
            if member_name.startswith("_"):
                continue
            if isinstance(member, property):
                yield f"python {name}.{member_name} is readable"
            elif inspect.isroutine(member):
                yield from _signature(f"{name}.{member_name}", getattr(public, member_name))


def _signature(name, function):
    parameters = inspect.signature(function).parameters.values()
    yield f"python {name} requires {[it.name for it in parameters if it.default is it.empty]}"
    for position, parameter in enumerate(parameters):
        where = "by name" if parameter.kind == parameter.KEYWORD_ONLY else f"at {position}"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"python {name} takes {parameter.name}{default} {where}"


def outcomes(repo):
    """Exit codes and JSON keys, over one memory's life."""

    def run(title, *arguments, **options):
        done = repo.aletheia(*arguments, code=None, **options)
        yield f"{title} exits {done.returncode}"
        if "--json" in arguments:
            yield from _keys(f"{title} prints ", json.loads(done.stdout))

    repo.git("init", "-q")
    repo.write("app/upload.py", UPLOAD)
    repo.write("app/old.py", "def retired_helper():\n    return 1\n")
    repo.write("CLAUDE.md", "Helpers are in `app/old.py`.\n")
    yield from run("recall with no store", "recall")
    yield from run("init", "init")
    claim = "Uploader.send retries 5 times"
    yield from run("remember", "remember", "--pin", claim, "--tag", "net", "--body", "x", "--json")
    memory_id = repo.project.verify()[0].id
    repo.commit()
    yield from run("a repeated claim", "remember", claim)
    yield from run("a batch with a conflict", "remember", "-", stdin=json.dumps({"claim": claim}))
    yield from run("a batch with an error", "remember", "-", stdin="nonsense")
    yield from run("a failing anchor", "remember", "Other", "--anchor", "exists:nowhere")
    yield from run("an unknown flag", "recall", "--nonsense")
    yield from run("an unknown id", "get", "nonsense")
    yield from run("recall", "recall", "retries", "--full", "--json")
    yield from run("get", "get", memory_id, "--json")
    yield from run("verify", "verify", "--json")
    yield from run("reseal", "verify", memory_id, "--reseal", "--json")
    yield from run("map", "map", "upload", "--json")
    yield from run("list", "list", "--json")
    yield from run("the queue", "audit", "--queue", "--json")
    yield from run("daemon status", "daemon", "status", "--json")
    for name in ("check", "learn", "review"):
        yield from run(f"prompt {name}", "prompt", name)
    yield from run("a hook given nonsense", "hook", "--nonsense", stdin="nonsense")
    repo.edit("app/upload.py", "range(5)", "range(3)")
    repo.git("rm", "-q", "app/old.py")
    repo.git("add", "-A")
    yield from run("a staged break", "verify", "--staged", "--json")
    repo.commit()
    yield from run("a break since a commit", "verify", "--since", "HEAD^", "--json")
    yield from run("an old break", "verify", "--staged")
    yield from run("verify of a stale memory", "verify", "--json")
    yield from run("review", "review", "--json")
    yield from run("why", "why", memory_id, "--json")
    yield from run("repair", "repair", "--json")
    yield from run("audit", "audit", "--json")
    yield from run("lethe", "lethe", "--days", "0", "--json")
    yield from run("forget", "forget", memory_id)
    yield from run("remember", "remember", "Deploys are on Tuesdays", "--json")  # it has a note
    yield from run("stats", "stats", "--json")
    other_id = repo.project.verify()[0].id
    yield from run("confirm", "confirm", other_id, "--when", "planning a release", "--json")
    for name in ("doctor", "uninstall", "version"):
        yield from run(name, name)


def _keys(path, data):
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _keys(f"{path}.{key}", value)
    if isinstance(data, list):
        for item in data:
            yield from _keys(f"{path}[]", item)
    yield path if data is None else f"{path} as {type(data).__name__}"


def promised(line):
    """Return what a frozen line promises. Some give the position of a field that is only read."""
    if (field := re.match(r"python (\w+)\.\w+ is (?=field)", line)) is None:
        return line
    return line if field[1] in MADE_BY_PROGRAMS else f"{field[0]}readable"


def describe(folder):
    parts = (
        command_line(),
        mcp_tools(folder),
        integrations(),
        python_api(),
        outcomes(Repo(folder)),
    )
    return sorted({line for part in parts for line in part})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("\n".join(describe(scratch)))
