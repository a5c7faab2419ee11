"""How many false claims each rule serves, and how many true ones it hides, after real history.

    python bench/claims.py CLONE[@OLD[..NEW]] ... [--chart docs/claims.svg]

The claims are templated, not written by people. Python's `ast` and Go's go/parser list facts at
OLD (a constant's value, a default argument, a call, a raised error, a base class; in Go a field
that a literal sets, a returned sentinel error and an embedded type), and each is put in one of
several wordings. The same parser says at NEW whether it still holds, following a declaration to
another file even if it was edited on the way. A literal that became an expression counts as
changed. OLD and NEW are commits or dates; the default is the last two years.

With --pin, a claim has no anchor at all where its declaration's name is unique, and else a symbol.
"""

import argparse
import random
import re
from collections import Counter
from functools import cache
from pathlib import Path

from claimkit import chart, templates
from claimkit.scratch import check_out, outline_at, scratch_project, short
from judges import git

from aletheia.errors import AletheiaError
from aletheia.memory.draft import Draft

PIN = "Aletheia with --pin"
RULES = {"The file's hash": "file", "The body's hash": "body", "The symbol exists": "symbol"}
TWO_YEARS = 2 * 365 * 86400


def span(argument):
    clone, _, revisions = argument.partition("@")
    old, _, new = revisions.partition("..")
    new = commit(clone, new or "HEAD")
    if not old:
        before = int(git(clone, "log", "-1", "--format=%ct", new)) - TWO_YEARS
        old = git(clone, "rev-list", "-1", "--first-parent", f"--before={before}", new).decode()
    return clone, commit(clone, old.strip()), new


def commit(clone, revision):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", revision):
        limit = [f"--before={revision}T00:00Z", "--first-parent", "HEAD"]
        return git(clone, "rev-list", "-1", *limit).decode().strip()
    return git(clone, "rev-parse", revision).decode().strip()


def draft(claim, rule):
    place = f"{claim.path}::{claim.name}"
    if rule == PIN:
        return (claim.text, () if claim.is_unique else (f"symbol:{place}",), True)
    return ("A fact", (f"{RULES[rule]}:{claim.path if RULES[rule] == 'file' else place}",), False)


def outcomes(clone, old, new, per_kind):
    """Each claim, its fate, and each rule's verdict, which is None if it refused to save."""
    before, after = outline_at(clone, old), outline_at(clone, new)
    with scratch_project(clone) as project:
        check_out(project, old)
        source_of = cache(lambda path: Path(project.root, path).read_text(errors="replace"))
        claims = templates.generate(before, source_of, random.Random(0), per_kind)
        judged = [(it, fate) for it in claims if (fate := templates.fate(it, before, after))]
        wanted = list(dict.fromkeys(draft(it, rule) for it, _ in judged for rule in (*RULES, PIN)))
        saved = project.remember_all(Draft(*each, force=True) for each in wanted)
        ids = {
            each: outcome.verdict.id
            for each, outcome in zip(wanted, saved, strict=True)
            if not isinstance(outcome, AletheiaError)
        }
        check_out(project, new)
        verdicts = {verdict.id: verdict for verdict in project.verify()}
    for claim, fate in judged:
        yield (
            claim,
            fate,
            {rule: verdicts.get(ids.get(draft(claim, rule))) for rule in (*RULES, PIN)},
        )


def measure(clone, old, new, options):
    counts = Counter()
    for claim, (is_true, has_left), verdicts in outcomes(clone, old, new, options.per_kind):
        counts[is_true] += 1
        for rule, verdict in verdicts.items():
            is_served = verdict is not None and not verdict.stale
            counts[rule, is_true] += is_served != is_true
        anchors = verdict.memory.anchors if verdict else ()
        is_bare = not any(anchor.startswith("within:") for anchor in anchors)
        counts["unpinned"] += is_bare
        counts["left"] += is_true and has_left and not is_served
        is_miss = is_served != is_true and not (is_true and has_left)
        if options.misses and (is_miss or is_bare):
            fault = "unpinned" if is_bare else "hidden" if is_true else "served"
            print(f"  {fault}: {claim.text} ({claim.path}) {anchors} {verdict and verdict.reasons}")
    return counts


def shares(counts, rule):
    return tuple(counts[rule, truth] / max(counts[truth], 1) for truth in (False, True))


def report(title, counts, rules):
    print(f"{title}: {counts[False]} claims became false, {counts[True]} stayed true")
    for rule in rules:
        served, hidden = shares(counts, rule)
        print(
            f"  {rule:<22}false served {served:>6.1%} ({counts[rule, False]:>4})"
            f"   true hidden {hidden:>6.1%} ({counts[rule, True]:>4})"
        )
    print(
        f"  with --pin, {counts['left']} of the hidden had left their file; "
        f"{counts['unpinned']} claims got no pin",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("spans", nargs="+", metavar="CLONE[@OLD[..NEW]]")
    parser.add_argument("--per-kind", type=int, default=200, help="claims of each kind in a span")
    parser.add_argument("--chart", type=Path, help="write the chart to this SVG file")
    parser.add_argument("--misses", action="store_true", help="show what --pin got wrong")
    options = parser.parse_args()
    total = Counter()
    for clone, old, new in map(span, options.spans):
        counts = measure(clone, old, new, options)
        report(f"{Path(clone).name} {short(clone, old)} to {short(clone, new)}", counts, [PIN])
        total += counts
    report("All (the claims are templated)", total, [*RULES, PIN])
    if options.chart:
        clones = len({each.partition("@")[0] for each in options.spans})
        caption = (
            f"{total[True] + total[False]:,} templated claims carried across the history of "
            f"{clones} repositories, judged by Python's and Go's own parsers."
        )
        rows = [(rule, *shares(total, rule)) for rule in (*RULES, PIN)]
        options.chart.write_text(chart.draw(rows, caption), encoding="utf-8")


if __name__ == "__main__":
    main()
