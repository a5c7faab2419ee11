"""What an agent's recorded answers add to `audit`, what they cost, and when they come into doubt.

    python bench/statements.py CLONES [--held-out] [--only NAME]... [--show] [--commits N]
    python bench/statements.py CLONES [--held-out] --only NAME --record CHECKED --method TEXT

CLONES and the labels are those of bench/audit.py. An agent follows `aletheia prompt check` on the
labelled files in a copy, CHECKED, and --record writes its answers to bench/data/statements/. They
are then replayed in a scratch clone.

A label is found if `audit` names it, or if it lies in a statement that was judged false. A false
verdict on a statement with no stale label is printed, for a person to judge. Labels are scored only
if the answers were given at the labelled commit.

--commits carries the store over that many later commits, with the documents held as they were
judged. It prints where each true statement first comes into doubt, and where its authors edit it.
Answers that were given at an earlier commit for this purpose are recorded as NAME@EARLIER.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from audit import LABELS, names_the_same, place

from aletheia import Project
from aletheia.anchors.kinds import anchors_of
from aletheia.documents.markdown import parse
from aletheia.documents.statements import statements_in
from aletheia.memory.review import quoted_lines
from aletheia.text.display import count_tokens

ANSWERS = Path(__file__).parent / "data" / "statements"
PROGRAM = str(Path(sys.executable).with_name("aletheia"))
PAGE = 30  # statements, as the prompt asks for them


def run(folder, *command, stdin=""):
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, encoding="utf-8")
    if done.returncode and not done.stdout:
        sys.exit(f"{' '.join(command)}: {done.stderr}")
    return done.stdout


def record(checked, file, method):
    """Write the answers from which the store in `checked` can be made again."""
    lines = []
    for verdict in Project.open(checked).overview().statements:
        memory = verdict.memory
        cite = [str(lines) for lines in quoted_lines(verdict)]
        given = [each for each in anchors_of(memory) if each.is_glob or not cite]
        answer = {"statement": memory.id, "verdict": memory.judged, "cite": cite}
        answer |= {"anchors": [str(each).partition("\n")[0] for each in given]}
        answer |= {"correction": memory.body}
        lines.append(json.dumps({key: value for key, value in answer.items() if value}))
    head = {"commit": run(checked, "git", "rev-parse", "HEAD").strip(), "method": method}
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join([json.dumps(head), *lines, ""]), encoding="utf-8")


def statements_of(folder, files):
    texts = {file: Path(folder, file) for file in files if Path(folder, file).is_file()}
    documents = [parse(file, path.read_text("utf-8-sig")) for file, path in texts.items()]
    return [each for document in documents for each in statements_in(document)]


def replay(folder, files, answers):
    """Send the answers, and count the tokens that Aletheia printed beyond the statements."""
    listing = [PROGRAM, "audit", "--queue", "--code", *files]
    entries = json.loads(run(folder, *listing, "--json"))
    queue = run(folder, *listing)
    closings = count_tokens(queue.splitlines()[-1]) * (len(entries) // PAGE)
    own_words = sum(count_tokens(entry["text"]) for entry in entries)
    receipts = run(folder, PROGRAM, "remember", "-", stdin="\n".join(answers))
    refusals = [line for line in receipts.splitlines() if line.startswith("error")]
    for refusal in refusals:
        print(f"  {refusal}")
    return Counter(
        queued=len(entries),
        answered=len(answers) - len(refusals),
        queue_tokens=count_tokens(queue) + closings - own_words,
        receipt_tokens=count_tokens(receipts),
    )


def score(folder, labels, show):
    reports = json.loads(run(folder, PROGRAM, "audit", "--json", *labels["files"]))
    refuted = {place(report): report for report in reports if report["kind"] == "refuted"}
    count, covered = Counter(), set()
    stale, unsure = (set(map(place, labels[key])) for key in ("stale", "unsure"))
    for statement in statements_of(folder, labels["files"]):
        if report := refuted.get((statement.file, statement.line)):
            last = statement.passage.line_at(len(statement.passage.text))
            lines = {(statement.file, line) for line in range(statement.line, last + 1)}
            covered |= lines
            count["false"] += 1
            count["labelled"] += bool(lines & stale)
            if not lines & stale:
                word = "unsure" if lines & unsure else "unlabelled"
                print(f"  {word} {statement.file}:{statement.line}: {statement.text}")
                print(f"    {report['reason']}")
    for label in labels["stale"]:
        beside = [each for each in reports if place(each) == place(label)]
        alone = any(names_the_same(each, label) for each in beside if each["kind"] != "refuted")
        is_found = alone or place(label) in covered
        count.update(stale=1, alone=alone, found=is_found)
        if show and not is_found:
            print(f"  missed {label['file']}:{label['line']}: {label['reference']}")
    return count


def carry(folder, files, start, most):
    """Print the first commit at which each true statement is in doubt, or is edited."""
    later = run(folder, "git", "for-each-ref", "--contains", start, "--format=%(objectname)")
    tip = run(folder, "git", "rev-list", "-1", start, *later.split()).strip()
    commits = run(folder, "git", "rev-list", "--first-parent", "--reverse", f"{start}..{tip}")
    project = Project.open(folder)
    true = {each.id: each for each in project.verify() if each.memory.judged == "true"}
    judged_text = {file: Path(folder, file).read_bytes() for file in files}
    doubted, edited = set(), set()
    for commit in commits.split()[:most]:
        run(folder, "git", "checkout", "-qf", commit)
        for gone in true.keys() - edited - {each.id for each in statements_of(folder, files)}:
            edited.add(gone)
            print(f"  {commit[:10]} edits {true[gone].statement}")
        for file, text in judged_text.items():
            Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, file).write_bytes(text)
        for verdict in project.verify():
            if verdict.id in true.keys() - doubted and (verdict.stale or verdict.doubts):
                doubted.add(verdict.id)
                print(f"  {commit[:10]} {'; '.join(verdict.doubts or verdict.reasons)}")
                print(f"    {verdict.memory.claim}")
    return Counter(commits=len(commits.split()[:most]), true=len(true), doubted=len(doubted))


def summary(count):
    tokens = count["queue_tokens"] / max(count["queued"], 1)
    tokens += count["receipt_tokens"] / max(count["answered"], 1)
    text = (
        f"{count['answered']} of {count['queued']} statements answered, at {tokens:.0f} tokens "
        f"each; found {count['found']} of {count['stale']} labels ({count['alone']} by audit "
        f"alone); {count['labelled']} of {count['false']} false verdicts match a label"
    )
    carried = f"; {count['doubted']} of {count['true']} in doubt over {count['commits']} commits"
    return text + carried if count["commits"] else text


def measure(clone, labels, recorded, given):
    head, *answers = recorded.read_text(encoding="utf-8").splitlines()
    commit = json.loads(head)["commit"]
    with tempfile.TemporaryDirectory() as folder:
        run(folder, "git", "clone", "-q", "--shared", "--no-checkout", str(clone.resolve()), ".")
        run(folder, "git", "checkout", "-q", commit)
        Project.init(folder)
        count = replay(folder, labels["files"], answers)
        if commit == labels["commit"]:
            count.update(score(folder, labels, given.show))
        if given.commits:
            count.update(carry(folder, labels["files"], commit, given.commits))
    return count


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--only", action="append", metavar="NAME")
    parser.add_argument("--show", action="store_true", help="print the labels that were missed")
    parser.add_argument("--commits", type=int, default=0, metavar="N")
    parser.add_argument("--record", type=Path, metavar="CHECKED")
    parser.add_argument("--method", default="", help="with --record: who answered, and how")
    given = parser.parse_args()
    part = "held-out" if given.held_out else ""
    if given.record:
        [name] = given.only
        record(given.record, ANSWERS / part / f"{name}.jsonl", given.method)
        return
    total = Counter()
    for recorded in sorted((ANSWERS / part).glob("*.jsonl")):
        if not given.only or recorded.stem in given.only:
            name = recorded.stem.partition("@")[0]
            labels = json.loads((LABELS / part / f"{name}.json").read_text(encoding="utf-8"))
            count = measure(given.clones / part / name, labels, recorded, given)
            print(f"{labels['repo']}: {summary(count)}", flush=True)
            total.update(count)
    print(f"in all: {summary(total)}")


if __name__ == "__main__":
    main()
