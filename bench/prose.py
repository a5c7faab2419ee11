"""What becomes of claims in free prose, carried across years of real history.

    python bench/prose.py CLONES [--sets hono hugo] [--rule cite+pin]

CLONES is a folder with a clone of each repository, named as its set in bench/data/prose/ is;
the README there says how the claims were written and labelled. Each claim is saved at its old
commit and checked at its new one. A claim that was refused counts as hidden, and as warned about.
"Plain" means served with no doubt: as [ok], as moved, or with no anchor at all.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from claimkit.scratch import check_out, scratch_project

from aletheia import AletheiaError, Draft

DATA = Path(__file__).parent / "data/prose"
TUNING = ("hono", "hugo", "scrapy", "ripgrep", "gson")
HELD_OUT = ("rack",)
RULES = ("symbol", "body", "symbol+pin", "cite", "cite+pin")
PLAIN, DOUBTED, HIDDEN = "plain", "doubted", "hidden"


def claims_of(name):
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_bytes().splitlines()]


def draft(claim, rule):
    anchors = [] if "cite" in rule else claim["anchors"]
    if rule == "body":
        anchors = [anchor.replace("symbol:", "body:", 1) for anchor in anchors]
    cite = claim["lines"] if "cite" in rule else []
    return Draft(claim["claim"], anchors, pin="pin" in rule, cite=cite, force=True)


def outcomes(clone, claims, rules):
    """Yield each rule and claim, with the outcome of saving it and its verdict later."""
    pairs = [(rule, claim) for rule in rules for claim in claims]
    with scratch_project(clone) as project:
        check_out(project, claims[0]["old"])
        saved = list(project.remember_all(draft(claim, rule) for rule, claim in pairs))
        check_out(project, claims[0]["new"])
        later = {verdict.id: verdict for verdict in project.verify()}
    for (rule, claim), outcome in zip(pairs, saved, strict=True):
        is_refused = isinstance(outcome, AletheiaError)
        yield rule, claim, outcome, None if is_refused else later[outcome.verdict.id]


def fate(verdict):
    if verdict is None or verdict.stale:
        return HIDDEN
    return DOUBTED if verdict.doubts else PLAIN


def measure(clone, name, options):
    counts = Counter()
    for rule, claim, saved, verdict in outcomes(clone, claims_of(name), options.rule):
        is_doubted = verdict is not None and bool(saved.verdict.doubts)
        if claim["now"] == "false":
            groups = [("wrong", "doubted" if is_doubted else "accepted")]
        else:
            is_warned = verdict is None or any("WARNING" in note for note in saved.notes)
            groups = [("right", "warned" if is_doubted or is_warned else "accepted")]
            if claim["later"] in ("true", "false"):
                groups.append((claim["later"], fate(verdict)))
        for group, outcome in groups:
            counts[rule, group] += 1
            counts[rule, group, outcome] += 1
            if f"{group}:{outcome}" in options.show:
                show(f"{name} {rule} {group}:{outcome}", claim, saved, verdict)
    return counts


def show(title, claim, saved, verdict):
    print(f"{title} [{claim['kind']}] {claim['claim']} {claim['lines']}\n  why: {claim.get('why')}")
    if verdict is None:
        print(f"  refused: {saved}")
        return
    headings = [anchor.partition("\n")[0] for anchor in verdict.memory.anchors]
    remarks = [*verdict.reasons, *verdict.doubts, *verdict.changed_lines]
    for line in [*(heading.partition("@")[0] for heading in headings), *remarks]:
        print(f"    {line}")


def share(counts, rule, group, outcome):
    return counts[rule, group, outcome] / max(counts[rule, group], 1)


def report(title, counts, rules):
    sizes = (counts[rules[0], group] for group in ("false", "true", "wrong"))
    print("{}: {} became false, {} stayed true, {} were wrong when saved".format(title, *sizes))
    columns = [("false", PLAIN), ("false", HIDDEN), ("true", HIDDEN), ("true", PLAIN)]
    columns += [("right", "warned"), ("wrong", "doubted")]
    print(" " * 13 + "".join(f"{' '.join(column):>15}" for column in columns))
    for rule in rules:
        cells = (f"{share(counts, rule, *at):.1%} ({counts[rule, *at]})" for at in columns)
        print(f"  {rule:<11}" + "".join(f"{cell:>15}" for cell in cells), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("--sets", nargs="+", default=TUNING, help=f"held out: {HELD_OUT}")
    parser.add_argument("--rule", nargs="+", choices=RULES, default=list(RULES))
    parser.add_argument("--show", nargs="+", default=[], help="such as false:plain true:hidden")
    options = parser.parse_args()
    total = Counter()
    for name in options.sets:
        counts = measure(options.clones / name, name, options)
        report(name, counts, options.rule)
        total += counts
    report("Together", total, options.rule)


if __name__ == "__main__":
    main()
