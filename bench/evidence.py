"""What becomes of memories as agents write them, across months of history and under small edits.

    python bench/evidence.py CLONES [--held-out] [--sets hono edits] [--show true:doubted]

CLONES is a folder with a clone of each repository, named as its set in bench/data/memories/ is.
Each memory is saved with --cite and --pin at its old commit, and checked at its new one.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from claimkit.scratch import check_out, scratch_project

from aletheia import AletheiaError, Draft, Project
from aletheia.memory.verdict_text import line

DATA = Path(__file__).parent / "data/memories"
TUNING = ("hono", "hugo", "scrapy", "edits")
HELD_OUT = ("just", "javalin", "spectre", "edits")
ROWS = [
    ("True, but doubted when saved", "saved", "doubted"),
    ("Became false, plain [ok]", "false", "plain"),
    ("Became false, hidden", "false", "hidden"),
    ("Still true, plain [ok]", "true", "plain"),
    ("Still true, hidden", "true", "hidden"),
    ("Doubts with no diff, or a wrong one", "doubt", "undiffed"),
    ("Edits: falsified, plain [ok]", "falsified", "plain"),
    ("Edits: harmless, with no doubt", "harmless", "plain"),
]


def fate(verdict):
    if verdict is None or verdict.stale:
        return "hidden"
    return "doubted" if verdict.doubts else "plain"


def texts_of(project, verdict):
    """Return the text of every file that a memory rests on or points to, without its spaces."""
    named = " ".join([*verdict.memory.anchors, *map(str, verdict.pointers), *verdict.changed_lines])
    listing = subprocess.run(["git", "ls-files", "-co"], cwd=project.root, capture_output=True)
    paths = [Path(project.root, path) for path in listing.stdout.decode().split() if path in named]
    return "".join("".join(path.read_text().split()) for path in paths if path.is_file())


def has_true_diff(verdict, then, now):
    """Tell whether it has a diff whose removed lines were there, and whose added lines are."""
    signed = [text for text in verdict.changed_lines if text.startswith(("-", "+"))]
    for each in signed:
        text = "".join(each[1:].split()).strip("…")
        if "[redacted]" not in text and text not in (then if each[0] == "-" else now):
            return False
    return bool(signed)


def carried(project, cases, change, pin):
    """Yield each case with its verdict when saved and after the change, and its diff's truth."""
    drafts = [Draft(case["claim"], cite=case["lines"], pin=pin, force=True) for case in cases]
    outcomes = project.remember_all(drafts)
    saved = [None if isinstance(each, AletheiaError) else each.verdict for each in outcomes]
    old_texts = [texts_of(project, verdict) if verdict else "" for verdict in saved]
    change()
    later = {verdict.id: verdict for verdict in project.verify()}
    for case, first, then in zip(cases, saved, old_texts, strict=True):
        last = later[first.id] if first else None
        yield case, first, last, last and has_true_diff(last, then, texts_of(project, last))


def across_history(clone, cases, pin):
    with scratch_project(clone) as project:
        check_out(project, cases[0]["old"])
        yield from carried(project, cases, lambda: check_out(project, cases[0]["new"]), pin)


def write_files(root, files):
    for path, text in files.items():
        Path(root, path).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            Path(root, path).unlink()
        else:
            Path(root, path).write_text(text, encoding="utf-8")


def across_edit(case, pin):
    label = "harmless" if case["truth_after"] else "falsified"
    case |= {"lines": case["cite"], "later": label}
    with tempfile.TemporaryDirectory() as root:
        subprocess.run(["git", "init", "-q", root], check=True)
        write_files(root, case["files"])
        yield from carried(
            Project.init(root), [case], lambda: write_files(root, case["after"]), pin
        )


def outcomes_of(name, options):
    file = DATA / ("held-out" if options.held_out else "") / f"{name}.jsonl"
    cases = [json.loads(text) for text in file.read_bytes().splitlines()]
    if name != "edits":
        return across_history(options.clones / name, cases, not options.no_pin)
    return (outcome for case in cases for outcome in across_edit(case, not options.no_pin))


def show(title, case, verdict):
    print(f"{title} {case['claim']} {case['lines']}\n  why: {case.get('why') or case['kind']}")
    for text in [*verdict.reasons, *verdict.doubts, *verdict.changed_lines] if verdict else []:
        print(f"    {text}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--no-pin", action="store_true", help="save with --cite alone")
    parser.add_argument("--show", nargs="+", default=[], help="such as false:plain doubt:undiffed")
    parser.add_argument("--doubts", type=Path, help="write each doubt as served, with its label")
    options = parser.parse_args()
    counts = Counter()
    doubts = []
    for name in options.sets or (HELD_OUT if options.held_out else TUNING):
        for case, first, last, is_diff_true in outcomes_of(name, options):
            groups = [(case["later"], fate(last), last)]
            if name != "edits":
                groups.append(("saved", "plain" if fate(first) == "plain" else "doubted", first))
            if fate(last) == "doubted":
                groups.append(("doubt", "diffed" if is_diff_true else "undiffed", last))
                doubts.append({"set": name, "served": line(last), "later": case["later"]})
            for group, outcome, verdict in groups:
                counts.update([group, (group, outcome)])
                if f"{group}:{outcome}" in options.show:
                    show(f"{name} {group}:{outcome}", case, verdict)
    if options.doubts:
        options.doubts.write_text("".join(json.dumps(each) + "\n" for each in doubts))
    for title, group, outcome in ROWS:
        if total := counts[group]:
            count = counts[group, outcome]
            print(f"{title:<40}{count:>4} of {total:<4}{count / total:7.1%}")


if __name__ == "__main__":
    main()
