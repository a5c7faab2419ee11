"""How many memories come back as moved after a formatter rewrites a package and it is renamed.

    python bench/reformat.py CLONE PACKAGE [--sample N] [--formatter NAME] [--kind KIND]...

PACKAGE, a folder of the clone, is copied into a scratch repository. Each name that it declares
(or a seeded sample of them) gets one memory through `aletheia remember -`. Then the formatter
runs at another width and quote style, the folder is renamed, and `aletheia verify --json` judges.
A declaration with an identical twin is left unsealed on purpose and cannot move; twins are
counted on their own and in the total.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from aletheia.code.languages import language_of
from aletheia.code.worker import read
from aletheia.text.decoding import to_source

# The languages that each formatter rewrites, and its command without the files.
FORMATTERS = {
    "ruff": (
        {"python"},
        """ruff format --isolated --no-cache --line-length 60
        --config format.quote-style='single' --config format.indent-style='tab' """,
    ),
    "prettier": (
        {"javascript", "typescript", "tsx"},
        """prettier --write --no-config --print-width 50 --use-tabs --arrow-parens avoid
        --quote-props consistent --jsx-single-quote""",
    ),
    "gofmt": ({"go"}, "gofmt -w"),
    "rustfmt": ({"rust"}, "rustfmt --edition 2024 --config max_width=60,hard_tabs=true"),
    "clang-format": ({"c", "cpp", "header", "java", "csharp"}, "clang-format -i --style=GNU"),
}


def run(command, folder, stdin=None):
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, encoding="utf-8")


def aletheia(folder, *arguments, stdin=None):
    return run([sys.executable, "-m", "aletheia", *arguments], folder, stdin).stdout


def copy_package(clone, package, target):
    copied = []
    for path in run(["git", "ls-files", "-z"], clone / package).stdout.split("\0"):
        if language_of(path) and (clone / package / path).is_file():
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            copied.append(Path(shutil.copyfile(clone / package / path, target / path)))
    return copied


def remember(root, files, sample, kinds):
    """Saves the memories, and returns the anchor of each by its id."""
    anchors = sorted(
        {
            f"symbol:{file.relative_to(root).as_posix()}::{declaration.name}"
            for file in files
            for declaration in read(
                language_of(file.name).name, to_source(file.read_bytes())
            ).outline()
            if not kinds or declaration.kind in kinds
        }
    )
    anchors = random.Random(1).sample(anchors, min(sample, len(anchors)))
    lines = [
        json.dumps({"claim": f"fact number {number}", "anchors": [anchor], "force": True})
        for number, anchor in enumerate(anchors)
    ]
    answers = aletheia(root, "remember", "-", stdin="\n".join(lines)).splitlines()
    for anchor, answer in zip(anchors, answers, strict=True):
        if not answer.startswith("saved"):
            sys.exit(f"{anchor}: {answer}")
    return {answer.split()[1]: anchor for anchor, answer in zip(anchors, answers, strict=True)}


def reformat(formatter, files, root):
    """Runs the formatter, and returns how many files it changed."""
    before = [file.read_bytes() for file in files]
    command = FORMATTERS[formatter][1].split()
    if formatter == "prettier":
        everything = b"".join(before)
        uses_single_quotes = everything.count(b"'") > everything.count(b'"')
        uses_semicolons = everything.count(b";\n") > everything.count(b"\n") / 10
        command = command + ["--single-quote"] * (not uses_single_quotes)
        command = command + ["--no-semi"] * uses_semicolons
    done = run([*command, *map(str, files)], root)
    if done.returncode:
        print(f"{formatter} complained: {done.stderr.strip()[-300:]}", file=sys.stderr)
    return sum(file.read_bytes() != content for file, content in zip(files, before, strict=True))


def unformat_go(files):
    """gofmt has no settings and published Go has been through it, so first undo its layout."""
    for file in files:
        stretches = file.read_text(encoding="utf-8").split("`")
        stretches[::2] = [code.replace("\n\t", "\n  ") for code in stretches[::2]]
        file.write_text("`".join(stretches), encoding="utf-8")


def is_sealed(root, memory_id):
    lines = (root / ".aletheia" / "memories" / f"{memory_id}.md").read_text("utf-8").splitlines()
    return any("symbol:" in line and line[-18:-17] == "@" for line in lines)


def measure(clone, package, formatter, sample, kinds, root):
    run(["git", "init"], root)
    aletheia(root, "init")
    copied = copy_package(clone, package, root / "before")
    by_formatter = {
        name: [file for file in copied if language_of(file.name).name in languages]
        for name, (languages, _) in FORMATTERS.items()
    }
    formatter = formatter or max(by_formatter, key=lambda name: len(by_formatter[name]))
    files = by_formatter[formatter]
    if formatter == "gofmt":
        unformat_go(files)
    anchors = remember(root, files, sample, kinds)
    changed = reformat(formatter, files, root)
    (root / "before").rename(root / "after")

    counts = Counter()
    for memory in json.loads(aletheia(root, "verify", "--json")):
        if memory["freshness"] == "moved":
            counts["moved"] += 1
        elif not is_sealed(root, memory["id"]):
            counts["twins"] += 1
        else:
            print(f"    {memory['freshness']}: {anchors[memory['id']]}")
    total, moved, twins = len(anchors), counts["moved"], counts["twins"]
    commit = run(["git", "rev-parse", "--short", "HEAD"], clone).stdout.strip()
    print(
        f"{clone.name} {commit} {package}: {formatter} changed {changed} of {len(files)} files; "
        f"{moved} of {total} memories moved ({moved / total:.1%}); {twins} unsealed twins; "
        f"{moved / (total - twins):.1%} of the sealed"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clone", type=Path)
    parser.add_argument("package", help="a folder of the clone")
    parser.add_argument("--formatter", choices=FORMATTERS, help="by default, by the language")
    parser.add_argument("--sample", type=int, default=2000, help="at most so many memories")
    parser.add_argument("--kind", action="append", choices=["function", "type", "field", "value"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone, root = arguments.clone.resolve(), Path(scratch).resolve()
        measure(
            clone, arguments.package, arguments.formatter, arguments.sample, arguments.kind, root
        )


if __name__ == "__main__":
    main()
