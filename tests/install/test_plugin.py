"""The Claude Code plugin does what `init` sets up."""

import json
import re
from pathlib import Path

import click

from aletheia import __version__
from aletheia.frontends.cli import aletheia as cli
from aletheia.frontends.prompts import PURPOSES, prompt_text
from aletheia.install.hook_settings import HOOKS
from aletheia.install.mcp_clients import SERVERS

TOP = Path(__file__).parents[2]
[LISTED] = json.loads((TOP / ".claude-plugin/marketplace.json").read_bytes())["plugins"]
PLUGIN = TOP / LISTED["source"]


def test_its_hooks_and_server_are_those_of_init():
    for path, part in {"hooks/hooks.json": HOOKS["claude"], ".mcp.json": SERVERS["claude"]}.items():
        assert json.loads((PLUGIN / path).read_bytes()) == json.loads(part.add(""))


def test_it_has_the_listed_name_and_the_packages_version():
    manifest = json.loads((PLUGIN / ".claude-plugin/plugin.json").read_bytes())
    assert (manifest["name"], manifest["version"]) == (LISTED["name"], __version__)


def test_its_commands_are_the_prompts():
    written = {file.stem: file.read_text("utf-8") for file in (PLUGIN / "commands").iterdir()}
    assert written == {
        name: f"---\ndescription: {purpose}\n---\n\n{prompt_text(name, '$ARGUMENTS')}"
        for name, purpose in PURPOSES.items()
    }


def test_it_teaches_commands_and_flags_that_exist():
    skill = "".join(file.read_text(encoding="utf-8") for file in PLUGIN.rglob("*.md"))
    taught = re.findall(r"aletheia (\w+)([^`\n]*)", skill)
    assert len(taught) > 5
    for name, arguments in taught:
        command = cli.get_command(click.Context(cli), name)
        flags = {flag for option in command.params for flag in option.opts}
        assert set(re.findall(r"--[a-z-]+", arguments)) <= flags
