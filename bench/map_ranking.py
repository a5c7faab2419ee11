"""How often `map` names a file that a real, later commit went on to change.

    python bench/map_ranking.py CLONE ... [--windows 2] [--misses]

A task is a commit that is no merge and that modified 1 to 10 source files, tests aside, which
exist at the base. Its subject is the topic, whatever it says, and those files are the hits. The
base is the newest commit on the first-parent line, in steps of ten, with at least 60 tasks after
it; the map sees only the base's tree and history. Each further window ends at the previous base.
The baseline is BM25 over the paths and declaration names of the same files.
"""

import argparse
import re
import sqlite3
import subprocess
import tempfile
from pathlib import Path

from aletheia import Project
from aletheia.codemap.sources import source_files_in
from aletheia.errors import Unreadable
from aletheia.text.terms import terms
from aletheia.workspace import Workspace

FEWEST_TASKS = 60
MOST_FILES = 10
# The judge's own idea of source and test, apart from the map's.
SOURCE = re.compile(r"\.(go|py|[cm]?[jt]sx?|rs|java|c|cc|cpp|h|hpp|cs|rb|php|kt|swift|scala|lua)$")
TEST = re.compile(r"(?i:(^|[/._-])(tests?|specs?|testdata|__tests__)[/._-])|[a-z]Tests?[/.]")


def git(clone, *arguments, check=True):
    command = ["git", "-c", "core.quotepath=false", "-C", clone, *arguments]
    return subprocess.run(command, capture_output=True, check=check).stdout.decode(errors="replace")


def tasks_between(clone, base, tip):
    present = set(git(clone, "ls-tree", "-r", "--name-only", base).splitlines())
    options = ("--no-merges", "--no-renames", "--diff-filter=M", "--name-only", "--format=%x01%s")
    tasks = []
    for entry in git(clone, "log", *options, f"{base}..{tip}").split("\x01")[1:]:
        subject, *paths = entry.split("\n")
        hits = {it for it in paths if it in present and SOURCE.search(it) and not TEST.search(it)}
        if 1 <= len(hits) <= MOST_FILES:
            tasks.append((subject, hits))
    return tasks


def windows(clone, count):
    """Up to `count` pairs of a base and its tasks, newest first."""
    tip, *bases = git(clone, "rev-list", "--first-parent", "HEAD").split()[::10]
    for base in bases:
        if len(tasks := tasks_between(clone, base, tip)) >= FEWEST_TASKS:
            yield base, tasks
            tip, count = base, count - 1
            if not count:
                return


def check_out(clone, base, folder):
    git(clone, "clone", "--quiet", "--shared", "--no-checkout", ".", folder)
    git(folder, "update-ref", "--no-deref", "HEAD", base)
    git(folder, "read-tree", "HEAD")
    git(folder, "checkout-index", "--all", check=False)  # a partial copy may lack a large file
    return Project.init(folder)


def baseline(project):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE files USING fts5(path UNINDEXED, words, tokenize = ascii)")
    with Workspace(project.root) as workspace:
        for path in source_files_in(workspace.tree):
            try:
                names = [it.name for it in workspace.checker.symbols.outline(path)]
            except Unreadable:
                continue
            words = terms(" ".join([path, *names]))
            db.execute("INSERT INTO files VALUES (?, ?)", (path, " ".join(words)))

    def search(topic):
        query = " OR ".join(f'"{term}"' for term in terms(topic)) or '""'
        ranked = "SELECT path FROM files WHERE files MATCH ? ORDER BY rank LIMIT 5"
        return [path for (path,) in db.execute(ranked, (query,))]

    return search


def measure(clone, count, show_misses):
    """For each task, whether the map and the baseline were right at first and within five."""
    outcomes = []
    for base, tasks in windows(clone, count):
        with tempfile.TemporaryDirectory() as folder:
            project = check_out(clone, base, folder)
            answers = [[file.path for file in project.map(topic).files] for topic, _ in tasks]
            search = baseline(project)
        for (topic, hits), answer in zip(tasks, answers, strict=True):
            rankings = (answer, search(topic))
            outcomes.append([bool(hits & set(it[:top])) for it in rankings for top in (1, 5)])
            if show_misses and not outcomes[-1][1]:
                print(f"  {topic}\n    wanted {sorted(hits)}\n    got {answer[:5]}")
    return outcomes


def report(name, outcomes):
    shares = "".join(f"{sum(it) / len(it):>12.1%}" for it in zip(*outcomes, strict=True))
    print(f"{name:<40}{len(outcomes):>6}{shares}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", nargs="+", metavar="CLONE")
    parser.add_argument("--windows", type=int, default=2)
    parser.add_argument("--misses", action="store_true", help="print each task that was missed")
    options = parser.parse_args()
    titles = ("map first", "map in 5", "BM25 first", "BM25 in 5")
    print(f"{'':<40}{'tasks':>6}" + "".join(f"{title:>12}" for title in titles))
    together = []
    for clone in options.clones:
        outcomes = measure(clone, options.windows, options.misses)
        head = git(clone, "rev-parse", "--short", "HEAD").strip()
        report(f"{Path(clone).resolve().name} {head}", outcomes)
        together += outcomes
    report("together", together)


if __name__ == "__main__":
    main()
