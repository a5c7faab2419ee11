"""Whether recall finds the right memory, and stays silent when there is none.

    python bench/recall.py CLONE [--data flask] [--questions held_out] [--misses]
                           [--off-topic OTHER_CLONE ...] [--semantic]

CLONE holds the commit named at the top of bench/data/DATA_memories.tsv. The memories are saved,
without --force, in a scratch copy of it. A model wrote the claims and the questions and labelled
the answers. Ranking was tuned on `tuning` and `tuning_more`; of `held_out`, only totals were seen.
With --off-topic, other projects' commit subjects are asked too: what they find is mostly noise.
"""

import argparse
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from aletheia import Project
from aletheia.errors import AletheiaError
from aletheia.install import semantic
from aletheia.memory.draft import Draft

DATA = Path(__file__).parent / "data"


def rows(file):
    lines = file.read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def fill_store(clone, file, folder):
    """The project, and the name of each memory by its id."""
    commit = re.search("[0-9a-f]{40}", file.read_text(encoding="utf-8"))[0]
    subprocess.run(["git", "clone", "-qn", "--shared", clone, folder], check=True)
    subprocess.run(["git", "checkout", "-q", commit], cwd=folder, check=True)
    project, memories, names = Project.init(folder), rows(file), {}
    outcomes = list(project.remember_all(Draft(claim, [anchor]) for _, anchor, claim in memories))
    for (name, _, _), outcome in zip(memories, outcomes, strict=True):
        if isinstance(outcome, AletheiaError):
            print(f"refused {name}: {outcome}")
        else:
            names[outcome.verdict.id] = name
    print(f"{len(names)} of {len(memories)} memories saved")
    return project, names


def measure(project, names, questions, show_misses):
    right, asked, returned = Counter(), Counter(), []
    for answers, question in questions:
        found = [names[hit.id] for hit in project.recall(question.replace("\\n", "\n")).hits]
        if answers == "-":
            outcomes = {"nothing, when there is no answer": not found}
        else:
            returned.append(len(found))
            outcomes = {
                "right within three": bool(set(answers.split()) & set(found[:3])),
                "right first": bool(set(answers.split()) & set(found[:1])),
            }
        for label, is_right in outcomes.items():
            for row in [label] if question.isascii() else [label, f"{label} (Chinese only)"]:
                asked[row] += 1
                right[row] += is_right
        if show_misses and not any(outcomes.values()):
            print(f"  missed {question[:90]!r}: wanted {answers}, got {found[:3]}")
    for row in sorted(asked):
        print(f"  {row:48} {right[row]:3}/{asked[row]:<3} {right[row] / asked[row]:6.1%}")
    print(f"  memories returned for a question with an answer: {sum(returned) / len(returned):.1f}")


def measure_noise(project, clone):
    log = ["git", "log", "--no-merges", "--format=%s", "-n", "1000"]
    subjects = set(subprocess.check_output(log, cwd=clone, encoding="utf-8").splitlines())
    noisy = sum(bool(project.recall(subject).hits) for subject in subjects)
    label = f"commit subjects of {Path(clone).name} that find a memory"
    print(f"{label:50} {noisy:3}/{len(subjects):<3} {noisy / len(subjects):6.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clone")
    parser.add_argument("--data", default="flask")
    parser.add_argument("--questions", nargs="+", default=["tuning", "tuning_more", "held_out"])
    parser.add_argument("--off-topic", nargs="+", default=[])
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--semantic", action="store_true", help="with the model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ALETHEIA_PERSONAL"] = f"{folder}/.git/personal"  # none, and not the user's
        project, names = fill_store(options.clone, DATA / f"{options.data}_memories.tsv", folder)
        if options.semantic:
            semantic.turn_on(Path(project.root), None, None)
        for name in options.questions:
            print(f"{name} (model-labelled)")
            questions = rows(DATA / f"{options.data}_questions_{name}.tsv")
            measure(project, names, questions, options.misses)
        for clone in options.off_topic:
            measure_noise(project, clone)


if __name__ == "__main__":
    main()
