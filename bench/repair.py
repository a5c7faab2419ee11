"""How many stale symbol anchors `repair` finds again across real history, and how many rightly.

    python bench/repair.py CLONE OLD NEW [--sample 300]

Declarations of OLD, listed by Python's ast and go/parser, are anchored and then checked at NEW.
A proposal is right if that parser or git's tracing of lines, which `repair` does not use, agrees:

- the name, or a member's own name, is declared just once at OLD and once at NEW;
- or the name is the same, and stayed in its Go package;
- or most lines of the proposal that `git blame` traces back to OLD are the original's;
- or `git log -L` shows the proposal's lines taking the place of a line with the old name;
- or it is the same member of a type for which one of these holds.

Any other proposal counts as wrong, and is printed.
"""

import argparse
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from posixpath import dirname

from judges import declarations_at, git

from aletheia import Project
from aletheia.anchors.kinds import parse
from aletheia.errors import AletheiaError
from aletheia.memory.draft import Draft
from aletheia.memory.repair import repairs
from aletheia.workspace import Workspace


def by_place(clone, revision):
    found = defaultdict(list)
    for path, declared in declarations_at(clone, revision).items():
        for each in declared or ():
            found[path, each.name].append(each)
    return dict(found)


def remember(project, places):
    """The place of each memory that could be saved, by id."""
    drafts = [
        Draft(f"Claim {number}", [f"symbol:{path}::{name}"], force=True)
        for number, (path, name) in enumerate(places)
    ]
    saved = zip(project.remember_all(drafts), places, strict=True)
    return {it.verdict.id: place for it, place in saved if not isinstance(it, AletheiaError)}


def spellings(name):
    """The full name, and a member's name whatever type has it."""
    return [name, name[name.rfind(".") :]] if "." in name else [name]


class Judge:
    def __init__(self, clone, old, new):
        self.clone, self.old, self.new = clone, old, new
        self.before, self.after = by_place(clone, old), by_place(clone, new)
        self.times_before = Counter(it for _, name in self.before for it in spellings(name))
        self.times_after = Counter(it for _, name in self.after for it in spellings(name))

    def confirms(self, was, now):
        if now not in self.after or now in self.before:
            return False
        shared = set(spellings(was[1])) & set(spellings(now[1]))
        if any(self.times_before[it] == self.times_after[it] == 1 for it in shared):
            return True
        if was[1] == now[1] and was[0].endswith(".go") and dirname(was[0]) == dirname(now[0]):
            return (
                sum(it[1] == was[1] and dirname(it[0]) == dirname(was[0]) for it in self.after) == 1
            )
        origins = self.origins(now)
        lines = [range(each.start, each.end + 1) for each in self.before[was]]
        own = sum(path == was[0] and any(line in it for it in lines) for path, line in origins)
        return 2 * own > len(origins) or self.replaced(was, now) or self.went_along(was, now)

    def went_along(self, was, now):
        (owner, _, member), (heir, _, same) = (it[1].rpartition(".") for it in (was, now))
        is_member = member == same and (was[0], owner) in self.before
        return is_member and self.confirms((was[0], owner), (now[0], heir))

    def replaced(self, was, now):
        lost = set(was[1].split(".")) - set(now[1].split("."))
        ranges = [f"-L{each.start},{each.end}:{now[0]}" for each in self.after[now]]
        log = git(self.clone, "log", "--format=", *ranges, f"{self.old}..{self.new}")
        text = log.decode(errors="replace")
        removed = (set(re.findall(r"\w+", line)) for line in re.findall(r"(?m)^-(?!--).*", text))
        return bool(lost) and f"--- a/{was[0]}\n" in text and any(lost <= it for it in removed)

    def origins(self, place):
        """The file and line at OLD of each line of a declaration that is as old as that."""
        ranges = [f"-L{each.start},{each.end}" for each in self.after[place]]
        options = ("--line-porcelain", "-w", "-M", "-C20", "-C20", "--first-parent")
        span = f"{self.old}..{self.new}"
        blame = git(self.clone, "blame", *options, *ranges, span, "--", place[0])
        entries = re.findall(
            rf"(?m)^{self.old} (\d+) .*\n(?:[^\t].*\n)*?filename (.*)\n",
            blame.decode(errors="replace"),
        )
        return [(path, int(line)) for line, path in entries]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("clone", "old", "new"):
        parser.add_argument(name)
    parser.add_argument("--sample", type=int, default=300)
    given = parser.parse_args()
    new = git(given.clone, "rev-parse", given.new).decode().strip()
    old = git(given.clone, "rev-parse", given.old).decode().strip()
    judge = Judge(given.clone, old, new)
    gone = sorted(judge.before.keys() - judge.after.keys())
    with tempfile.TemporaryDirectory() as folder:
        git(".", "clone", "-q", "--shared", "--no-checkout", Path(given.clone).resolve(), folder)
        git(folder, "checkout", "-qf", old)
        project = Project.init(folder)
        places = remember(project, random.Random(1).sample(gone, min(given.sample, len(gone))))
        git(folder, "checkout", "-qf", new)
        started = time.monotonic()
        with Workspace(project.root) as workspace:
            found = repairs(workspace)
        seconds = time.monotonic() - started
    count = Counter()
    for repair in found:
        was = places[repair.verdict.id]
        is_findable = judge.times_before[was[1]] == judge.times_after[was[1]] == 1
        count.update(findable=is_findable, found=is_findable and bool(repair.anchors))
        if repair.anchors:
            anchor = parse(repair.anchors[0])
            is_right = judge.confirms(was, (anchor.path, anchor.name))
            count.update(proposed=1, right=is_right, renamed=anchor.name != was[1])
            if not is_right:
                print(f"unconfirmed: {'::'.join(was)} → {anchor.path}::{anchor.name}")
    print(
        f"{old[:10]}..{new[:10]}: {len(places)} anchors left their file, {len(found)} are stale; "
        f"{count['proposed']} proposals ({count['renamed']} with a new name), "
        f"{count['right']} confirmed; {count['found']} of the {count['findable']} whose name "
        f"is still declared just once; {seconds:.1f} s"
    )


if __name__ == "__main__":
    main()
