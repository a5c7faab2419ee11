"""The manual describes the program that exists."""

import re
import shlex
from pathlib import Path

import click
import pytest

import aletheia
from aletheia.frontends.cli import aletheia as cli
from tests.conftest import Repo, posix_only

TOP = Path(__file__).parents[1]
README = (TOP / "README.md").read_text(encoding="utf-8")
COMMANDS = cli.list_commands(click.Context(cli))
MEMORY_ID = re.compile(r"\b[0-9a-f]{6}\b")
SHOWN_ID = "b41e07"


def steps_of(page):
    """Yield each command of a page's console blocks with its output, and each sh block whole."""
    for kind, block in re.findall(r"^```(console|sh)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if kind == "sh":
            yield block, ""
        else:
            yield from re.findall(r"\$ (.*)\n((?:(?!\$ ).*\n)*)", block)


def assert_shown(output, expected):
    """Any memory's id reads as the manual's, and … stands for anything."""
    pattern = ".*".join(re.escape(part) for part in re.split("…\n?", expected))
    assert re.fullmatch(pattern, MEMORY_ID.sub(SHOWN_ID, output), re.DOTALL), output


def test_the_readme_example(repo):
    source = re.search(r"```python\n# (\S+)\n(.*?)```", README, re.DOTALL)
    repo.write(source[1], f"# {source[1]}\n{source[2]}")
    repo.commit()
    aletheia.Project.init(repo.root)
    steps = [*steps_of(README.partition("```sh")[0])]
    assert len(steps) > 4
    for command, expected in steps:
        words = shlex.split(command)
        if words[0] == "sed":  # not on every platform
            repo.edit(words[-1], *words[-2].split("/")[1:3])
        else:
            assert_shown(repo.run(*words).stdout, expected)


@posix_only
def test_the_tutorial(tmp_path):
    (setup, _), *steps = steps_of((TOP / "docs/tutorial.md").read_text(encoding="utf-8"))
    Repo(tmp_path).run("sh", "-ec", setup)
    shop = Repo(tmp_path / "shop")
    assert len(steps) > 9
    memory_id = SHOWN_ID
    for command, expected in steps:
        output = shop.run("sh", "-ec", f"exec 2>&1; {command}".replace(SHOWN_ID, memory_id)).stdout
        assert_shown(output, expected)
        if output.startswith("saved"):
            memory_id = MEMORY_ID.search(output)[0]
    assert not shop.status()


def test_the_manual_is_short():
    words = sum(len(page.read_text("utf-8").split()) for page in TOP.glob("docs/*.md"))
    assert words <= 12_000


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_documented(name):
    manual = (TOP / "docs/commands.md").read_text(encoding="utf-8")
    section = re.search(rf"^## {name}\n.*?(?=^## )", manual, re.DOTALL | re.MULTILINE)
    row = re.search(rf"^\| (?:`\w+`, )?`{name}[ `].*", manual, re.MULTILINE)
    assert section or row
    command = cli.get_command(click.Context(cli), name)
    flags = {flag for option in command.params for flag in option.opts if flag.startswith("--")}
    assert flags - {"--dir"} <= set(re.findall(r"--[a-z-]+", (section or row)[0]))
    assert "--dir" in flags
    assert f"aletheia {name}" in command.epilog


def sections_of(page):
    """Return the headings of a page, spelled as in a link."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    manual = [*TOP.glob("docs/*.md")]
    for page in [*TOP.glob("*.md"), TOP / "bench/README.md", *manual]:
        links = re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))
        for path, section in links:
            target = page.parent / (path or page.name)
            assert target.exists(), f"{page.name}: {path}"
            assert not section or section in sections_of(target), f"{page.name}: {path}#{section}"
    assert all(f"(docs/{page.name})" in README for page in manual)


def test_no_summary_is_cut_off_in_the_help():
    listing = cli.get_help(click.Context(cli, terminal_width=78)).partition("Commands:")[2]
    assert all(name in listing for name in COMMANDS)
    assert "..." not in listing


def test_the_whole_public_api_is_documented():
    manual = (TOP / "docs/commands.md").read_text(encoding="utf-8").partition("## From Python")[2]
    methods = [name for name in vars(aletheia.Project) if not name.startswith("_")]
    assert {*aletheia.__all__, *methods} <= set(re.findall(r"`(\w+)", manual))
