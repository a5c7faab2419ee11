"""The incremental answer is the full one, for less work."""

import random
import re

import pytest

from aletheia.history import change, patch
from aletheia.repo.git.log import committed_changes
from aletheia.repo.git.objects import Objects
from aletheia.workspace import Workspace
from tests.conftest import posix_only

FILES = ["a.py", "pkg/b.py", "pkg/c.py", "pkg/deep/d.py", "lib/e.py"]
NAMES = [f"f{number}" for number in range(8)]


class Editor:
    """Random changes to a small project of one-line functions."""

    def __init__(self, repo, seed):
        self.repo = repo
        self.chance = random.Random(seed)

    def lines(self, path):
        return self.repo.read(path).splitlines() if (self.repo.root / path).exists() else []

    def put(self, path, lines):
        self.repo.write(path, "".join(line + "\n" for line in lines))

    def step(self):
        source, target = self.chance.sample(FILES, 2)
        lines = self.lines(source)
        action = self.chance.choice(
            ["edit", "move", "move", "copy", "drop", "add", "rename", "ignore"]
        )
        picked = lines.pop(self.chance.randrange(len(lines))) if lines else None
        if action == "ignore":
            self.put(".gitignore", self.chance.choice([[], ["lib/"]]))
        elif action == "add" or picked is None:
            self.put(target, [*self.lines(target), f"def {self.chance.choice(NAMES)}(): return 1"])
        elif action == "rename":
            self.put(target, self.lines(source))
            self.repo.git("rm", "-qf", "--ignore-unmatch", source)
            (self.repo.root / source).unlink(missing_ok=True)
        else:
            if action == "edit":
                lines.append(picked[:-1] + self.chance.choice("12"))
            if action != "copy":
                self.put(source, lines)
            if action in ("move", "copy"):
                self.put(target, [picked, *self.lines(target)])


def incremental(repo, make):
    with Workspace(str(repo.root)) as workspace:
        made = make(workspace)
        return {it.verdict.id: it for it in change.impacts(made, made.affected(workspace))}


def between(old, new):
    def make(workspace):
        objects = Objects(workspace.git)
        return change.of_deltas(workspace, committed_changes(objects.git, old, new))

    return make


def full(repo):
    return {verdict.id: verdict for verdict in repo.project.verify()}


def agree(found, before, after):
    for memory_id, verdict in after.items():
        if memory_id in found:
            assert found[memory_id].verdict == verdict
            assert found[memory_id].before.freshness == before[memory_id].freshness
            assert found[memory_id].before.doubts == before[memory_id].doubts
        else:
            assert verdict == before[memory_id]


@pytest.mark.parametrize("seed", range(6))
def test_incremental_checks_equal_a_full_verify(app, seed):
    editor = Editor(app, seed)
    for number, name in enumerate(NAMES):
        path = FILES[number % len(FILES)]
        editor.put(path, [*editor.lines(path), f"def {name}(): return 1"])
        for anchor in (
            f"symbol:{path}::{name}",
            f"within:{path}::{name}::1",
            f"body:{path}::{name}",
        ):
            app.remember("A fact", anchor, force=True)
        app.remember("A fact", f"contains:{path}::{name}.*1", force=True)
    for anchor in ("exists:pkg/deep", "file:a.py", "absent:pkg/**::return 2", "absent:lib/*::f1"):
        app.remember("A fact", anchor, force=True)
    app.commit()

    def head():
        return app.git("rev-parse", "HEAD").stdout.strip()

    commits, skipped = [head()], 0
    for _ in range(12):
        old, before = head(), full(app)
        if editor.chance.random() < 0.3:
            app.git("checkout", "-q", editor.chance.choice(commits))
        else:
            for _ in range(editor.chance.randint(1, 2)):
                editor.step()
            app.git("add", "--all", "--force", "--", ".", ":!.aletheia")
            diff = app.git("diff", "--cached").stdout.encode()
            agree(incremental(app, change.staged), before, full(app))
            agree(incremental(app, lambda it, old=old: change.since(it, old)), before, full(app))
            agree(
                incremental(app, lambda it, diff=diff: patch.of_diff(it, diff)), before, full(app)
            )
            app.commit()
            commits.append(head())
        found = incremental(app, between(old, head()))
        agree(found, before, full(app))
        skipped += len(before) - len(found)
    assert skipped > 100


def function(name, number):
    """Return a function whose statements are its own, so that a quote of one can be followed."""
    return [
        f"def {name}(items, limit={number}):",
        f"    total = gather_{name}(items) * {number + 10}",
        f"    flush_{name}(total, LIMIT_{name})",
        "    return total",
    ]


class BlockEditor(Editor):
    """Random changes to functions of several statements, and to the constants that they use."""

    def blocks(self, path):
        text = "".join(line + "\n" for line in self.lines(path))
        return [block.splitlines() for block in text.split("\n\n") if block.strip()]

    def put_blocks(self, path, blocks):
        self.put(path, [line for block in blocks for line in [*block, ""]])

    def step(self):
        source, target = self.chance.sample(FILES, 2)
        blocks, arriving = self.blocks(source), []
        if not blocks:
            return
        block = self.chance.choice(blocks)
        at = self.chance.randrange(len(block))
        for action in self.chance.sample(
            ["value", "constant", "guard", "rename", "extract", "move", "copy", "drop", "empty"],
            self.chance.randint(1, 2),
        ):
            if action == "value":
                block[at] = re.sub(r"\b\d+", str(self.chance.randint(1, 12)), block[at])
            elif action == "constant" and (default := re.search(r"limit=(\d+)", block[0])):
                name, module = f"USUAL_{default[1]}", target.removesuffix(".py").replace("/", ".")
                block[0] = block[0].replace(default[0], f"limit={name}")
                blocks.insert(0, [f"from {module} import {name}"])
                arriving.append([f"{name} = {default[1]}"])
            elif action == "guard" and len(block) > 1:
                block.insert(1, "    if not items: return None")
            elif action == "rename":
                block[0] = block[0].replace("def ", "def new_")
            elif action == "extract" and at:
                helper = f"helper_{self.chance.randrange(99)}(items, total)"
                arriving.append([f"def {helper}:", block[at]])
                block[at] = f"    {helper}"
            elif action == "empty":
                arriving, blocks = arriving + blocks, []
            if action in ("move", "copy"):
                arriving.append(block)
            if action in ("move", "drop") and block in blocks:
                blocks.remove(block)
        self.put_blocks(source, blocks)
        self.put_blocks(target, self.blocks(target) + arriving)


@pytest.mark.parametrize("seed", range(3))
def test_so_do_those_of_quotes_and_facts(app, seed):
    editor = BlockEditor(app, seed)
    for number, name in enumerate(NAMES):
        path = FILES[number % len(FILES)]
        blocks = [*editor.blocks(path), [f"LIMIT_{name} = {number + 20}"], function(name, number)]
        editor.put_blocks(path, blocks)
        last = len(editor.lines(path)) - 1
        app.remember("Items are scaled", cite=[f"{path}:{last - 2}"], force=True)
        app.remember(f"`{name}` flushes", cite=[f"{path}:{last - 2}-{last - 1}"], force=True)
        app.remember(f"`{name}` calls `flush_{name}`", pin=True, force=True)
        app.remember(f"`{name}` has a default `limit` of {number}", pin=True, force=True)
        app.remember(f"`LIMIT_{name}` is {number + 20}", pin=True, force=True)
        app.remember(f"`{name}` never calls `sleep`", pin=True, force=True)
    app.commit()
    before, skipped, outcomes = full(app), 0, set()
    for _ in range(10):
        editor.step()
        app.git("add", "--all")
        after = full(app)
        for make in (change.staged, lambda workspace: change.since(workspace, "HEAD")):
            found = incremental(app, make)
            agree(found, before, after)
        app.commit()
        skipped += len(after) - len(found)
        outcomes |= {"check" if each.doubts else each.freshness for each in after.values()}
        before = after
    assert skipped > 50
    assert len(outcomes) >= 3


@posix_only
def test_a_change_behind_a_symlink_counts(app):
    (app.root / "current").symlink_to("app")
    memory = app.remember("Five tries", "contains:current/upload.py::MAX_TRIES = 5")
    app.commit()
    app.edit("app/upload.py", "= 5", "= 6")
    assert incremental(app, lambda it: change.since(it, "HEAD"))[memory].broke


def test_ignoring_the_only_copy_of_a_moved_declaration_counts(app):
    memory = app.remember("Sums are short", "symbol:checksum")
    app.move("app/upload.py", "out/upload.py")
    app.git("commit", "-qam", "remove")
    app.write(".gitignore", "out/\n")
    assert incremental(app, lambda it: change.since(it, "HEAD"))[memory].verdict.stale
