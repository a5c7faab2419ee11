"""Whether the prompt hook sends the memory that a task needs, and little else.

    python bench/delivery.py CLONES STORES [--held-out] [--semantic] [--misses]

Each set of bench/data/memories/ becomes two stores, with its cues and without, and scrapy a third
of 500 memories. The hook is given each memory's task, and the tasks of the other projects. The
stores are kept in the folder STORES, and a later run uses them again.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from claimkit.scratch import check_out
from judges import git

from aletheia import AletheiaError, Project
from aletheia.hooks.answer import answer
from aletheia.hooks.request import Request
from aletheia.install import semantic
from aletheia.memory.draft import Draft

DATA = Path(__file__).parent / "data" / "memories"
TUNING = ("hono", "hugo", "scrapy")
HELD_OUT = ("held-out/just", "held-out/javalin", "held-out/spectre")
MEMORY_LINE = re.compile(r"^([a-z0-9-]+) \[", re.MULTILINE)


def rows_of(name):
    lines = (DATA / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def fill_store(clone, folder, rows, with_cues):
    """Return each row's id, which is None if it was refused. A kept store is not filled again."""
    listing = folder / ".git" / "ids.json"
    if not listing.exists():
        git(clone, "clone", "-q", "--shared", "--no-checkout", ".", str(folder))
        project = Project.init(folder)
        check_out(project, rows[0]["old"])
        drafts = [
            Draft(row["claim"], cite=row["lines"], when=row["when"] * with_cues, force=True)
            for row in rows
        ]
        saved = project.remember_all(drafts)
        ids = [None if isinstance(each, AletheiaError) else each.verdict.id for each in saved]
        listing.write_text(json.dumps(ids))
    return json.loads(listing.read_text())


def sent_for(folder, prompt):
    """Return the ids of the memories that the hook sends with a conversation's first prompt."""
    event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt, "cwd": str(folder)}
    arguments = ["--client", "claude", "--map-budget", "0"]
    reply = answer(Request("hook", arguments, json.dumps(event).encode(), str(folder)))
    if not reply.stdout:
        return []
    return MEMORY_LINE.findall(json.loads(reply.stdout)["hookSpecificOutput"]["additionalContext"])


def measure(folder, tasks, other_tasks, show_misses):
    counts = Counter(tasks=len(tasks), others=len(other_tasks))
    for task, right in tasks:
        sent = sent_for(folder, task)
        counts["right"] += right in sent
        counts["sent"] += len(sent)
        if show_misses and right not in sent:
            print(f"  missed {right}, sent {len(sent)}: {task}")
    counts["silent"] = sum(not sent_for(folder, task) for task in other_tasks)
    return counts


def report(title, counts):
    right, silent = counts["right"] / counts["tasks"], counts["silent"] / counts["others"]
    print(f"{title:<24}{right:>14.1%}{counts['sent'] / counts['tasks']:>14.2f}{silent:>14.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("stores", type=Path)
    parser.add_argument("--held-out", action="store_true", help="never tune on these")
    parser.add_argument("--semantic", action="store_true", help="with the model")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    sets = {Path(name).name: rows_of(name) for name in (HELD_OUT if options.held_out else TUNING)}
    stores = [(name, kind, rows) for kind in ("cues", "no-cues") for name, rows in sets.items()]
    if not options.held_out:
        stores.append(("scrapy", "full", sets["scrapy"] + rows_of("scrapy-more")))

    print(f"{'model-labelled':<24}{'right sent':>14}{'sent a task':>14}{'silent':>14}")
    totals = {}
    for name, kind, rows in stores:
        folder = options.stores.resolve() / f"{name}-{kind}"
        ids = fill_store(options.clones / name, folder, rows, with_cues=kind != "no-cues")
        if options.semantic:
            semantic.turn_on(folder, None, None)
        else:
            semantic.turn_off(folder)
        tasks = [(row["task"], own) for row, own in zip(rows, ids, strict=True) if "task" in row]
        other_tasks = [row["task"] for other in sets if other != name for row in sets[other]]
        counts = measure(folder, tasks, other_tasks, options.misses)
        report(f"{name}, {kind}", counts)
        totals.setdefault(kind, Counter()).update(counts)
    for kind in ("cues", "no-cues"):
        report(f"together, {kind}", totals[kind])


if __name__ == "__main__":
    main()
