"""The report: an overview drawn as one HTML page that needs nothing outside itself.

Text from the project reaches the page only through Jinja's escaping or as JSON, which the script
shows as text nodes. The page's policy then lets nothing run or load but that script and the styles.
"""

import base64
import hashlib
import re
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import Any

import jinja2

from aletheia import __version__
from aletheia.clock import day_of, timestamp
from aletheia.frontends.report.highlight import Snippets
from aletheia.history.why import Cause, Explanation
from aletheia.memory.overview import AnchorExcerpt, Overview, Profile
from aletheia.memory.rules import globs_of
from aletheia.memory.verdict_text import command_on, superseding_advice
from aletheia.model import FACT, FALSE, LESSON, MOVED, STALE, UNVERIFIABLE, Pointer, Verdict
from aletheia.text.display import plural, visible

Json = dict[str, Any]
Row = tuple[str, str]  # what stands in the margin, and a line of code

# Worst first, which is the order of the list. The script has a label for each.
STATES = ("broken", "stale", "check", "moved", "unanchored", "lesson", "agreed", "ok")

_ANCHOR_STATES = {STALE: "stale", MOVED: "moved"}
_MOST_LINES = 60
_FILE_HEADER = re.compile(r"(?m)^--- (a/.*|/dev/null)\n\+\+\+ (b/.*|/dev/null)\n")


def page(overview: Overview) -> bytes:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    style, script = _package_file("page.css"), _package_file("page.js")
    html = environment.from_string(_package_file("page.html")).render(
        overview=overview,
        data=_page_data(overview),
        written=timestamp(overview.time),
        version=__version__,
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
    )
    return html.encode("utf-8", "replace")


def _package_file(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _page_data(overview: Overview) -> Json:
    snippets = Snippets()
    profiles = sorted(overview.profiles, key=lambda each: STATES.index(_state_of(each.verdict)))
    return {
        "memories": [_memory(profile, snippets) for profile in profiles],
        "files": _shown(overview.source_files),
        "reach": {visible(glob): _shown(places) for glob, places in overview.reach.items()},
        "statements": [_statement(verdict) for verdict in overview.statements],
        "snippets": snippets.all,
    }


def _state_of(verdict: Verdict) -> str:
    if verdict.stale:
        return "stale"
    if verdict.violations:
        return "broken"
    if verdict.doubts:
        return "check"
    if verdict.freshness == MOVED:
        return "moved"
    if verdict.memory.kind != FACT:
        return "lesson" if verdict.memory.kind == LESSON else "agreed"
    return "unanchored" if verdict.freshness == UNVERIFIABLE else "ok"


def _memory(profile: Profile, snippets: Snippets) -> Json:
    verdict, memory, added = profile.verdict, profile.verdict.memory, profile.added
    anchored = {each.anchor.path for each in profile.exhibits if not each.anchor.is_glob}
    places = [*verdict.pointers, *verdict.violations]
    fields: Json = {
        "id": visible(memory.id),
        "state": _state_of(verdict),
        "kind": memory.kind,
        "scopes": _shown(memory.scopes),
        "globs": _shown(globs_of(memory)),
        "claim": _claim(verdict),
        "body": "\n".join(_shown(memory.body.splitlines())),
        "tags": _shown(memory.tags),
        "paths": _shown(profile.paths),
        "formerPaths": _shown(sorted(anchored.difference(profile.paths))),
        "lines": [(visible(at.path), at.start, at.end) for at in places if at.start],
        "reasons": _shown((*verdict.doubts, *verdict.reasons)),
        "violations": _places(profile.violations, len(verdict.violations), snippets),
        "evidence": _evidence(profile.exhibits, snippets),
        "commands": _commands(profile),
        "statement": visible(str(verdict.statement or "")),
        "corrects": memory.judged == FALSE,
        "file": visible(memory.file),
        "source": visible(memory.source),
        "local": memory.local,
        "committed": profile.is_committed,
        "served": profile.served,
    }
    if profile.change:
        fields["change"] = _change(profile.change, snippets)
    if added:
        fields |= {"author": visible(added.author), "commit": added.id[:10]}
    if when := added.time if added else memory.created:
        fields["day"] = day_of(when)
    return _filled(fields)


def _claim(verdict: Verdict) -> str:
    return visible(" ".join(verdict.memory.claim.split()))


def _statement(verdict: Verdict) -> Json:
    state, memory = _state_of(verdict), verdict.memory
    if verdict.is_dormant:
        state = "unprovable"
    elif state not in ("stale", "check"):
        state = "false" if memory.judged == FALSE else "true"
    return {
        "id": visible(verdict.id),
        "state": state,
        "file": visible(memory.statement_of),
        "line": verdict.statement and verdict.statement.start,
        "claim": _claim(verdict),
        "corrects": memory.judged == FALSE,
    }


def _change(change: Explanation, snippets: Snippets) -> Json:
    fields: Json = {"uncommitted": change.cause == Cause.UNCOMMITTED}
    if commit := change.commit:
        fields |= {"author": visible(commit.author), "commit": commit.id[:10]}
        fields |= {"day": day_of(commit.time), "subject": visible(commit.subject)}
    elif change.cause in (Cause.BRANCH, Cause.NEVER, Cause.SHALLOW, Cause.PARTIAL):
        fields["remark"] = visible(change.summary)
    if not (change.verdict.changed_lines or change.verdict.violations):
        fields["blocks"] = _hunks(change.hunk, snippets)
    return _filled(fields)


def _evidence(excerpts: Iterable[AnchorExcerpt], snippets: Snippets) -> list[Json]:
    exhibits = []
    shown: set[str] = set()
    for excerpt in excerpts:
        anchor, state = excerpt.anchor, excerpt.state
        place = str(state.pointers[0]) if state.pointers and not anchor.is_glob else anchor.path
        is_doubted = state.doubts and state.freshness != STALE
        is_news = not shown.issuperset(state.changed_lines)
        shown.update(state.changed_lines)
        fields = {
            "kind": anchor.kind or "malformed",
            "place": "" if anchor.is_derived else visible(place or state.anchor),
            "name": visible(anchor.name),
            "says": visible(excerpt.statement),
            "state": "check" if is_doubted else _ANCHOR_STATES.get(state.freshness, "ok"),
            "diffs": is_news and _diffs(anchor.path, state.changed_lines, snippets),
            "code": _code(excerpt, snippets),
        }
        exhibits.append(_filled(fields))
    return exhibits


def _code(excerpt: AnchorExcerpt, snippets: Snippets) -> Json | None:
    pointers = excerpt.state.pointers
    if excerpt.quoted:
        rows = [("", line) for line in excerpt.quoted]
        return _block("As it was quoted", excerpt.anchor.path, rows, snippets)
    if excerpt.today:
        at = pointers[0]
        rows = [(str(number), line) for number, line in enumerate(excerpt.today, at.start)]
        return _block("Today's lines", at.path, rows, snippets, at.end - at.start + 1)
    return _places(excerpt.places, len(pointers), snippets)


def _places(places: Sequence[tuple[Pointer, str]], total: int, snippets: Snippets) -> Json | None:
    if not places:
        return None
    width = max(len(str(at)) for at, _ in places)
    rows = [(str(at).ljust(width), line) for at, line in places]
    return _block(plural(total, "place"), places[0][0].path, rows, snippets, total)


def _diffs(path: str, changed_lines: Iterable[str], snippets: Snippets) -> list[Json]:
    """Return a block for the anchor's own lines, and one for each place that `@@` names."""
    by_place: dict[str, list[Row]] = {}
    place = ""
    for line in changed_lines:
        if line.startswith("@@ "):
            place = line[3:]
        else:
            by_place.setdefault(place, []).append((line[:1], line[2:]))
    return [
        _block(_diff_title(place), place.partition(":")[0] or path, rows, snippets)
        for place, rows in by_place.items()
    ]


def _hunks(unified_diff: str, snippets: Snippets) -> list[Json]:
    """Return a block for each file of a diff."""
    pieces = _FILE_HEADER.split(unified_diff)[1:]
    blocks = []
    for old, new, hunks in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        path = (old if new == "/dev/null" else new)[2:]
        lines = ["…" if line.startswith("@@") else line for line in hunks.split("\n")[1:] if line]
        rows = [(line[:1], line[1:]) for line in lines]
        blocks.append(_block(_diff_title(path), path, rows, snippets))
    return blocks


def _diff_title(place: str) -> str:
    return f"Then (−) and now (+) in {place}" if place else "Then (−) and now (+)"


def _block(title: str, path: str, rows: list[Row], snippets: Snippets, total: int = 0) -> Json:
    """Return lines of code with their margins. If they are only the first, `total` counts all."""
    first = rows[:_MOST_LINES]
    return {
        "title": visible(title),
        "margins": _shown(margin for margin, _ in first),
        "code": snippets.add(path, _shown(line for _, line in first)),
        "more": max(total, len(rows)) - len(first),
    }


def _commands(profile: Profile) -> list[tuple[str, str]]:
    """Return each way to settle the memory: when it applies, and the command."""
    memory, confirm = profile.verdict.memory, profile.confirm_command
    if memory.error:
        return [("See what to do", "aletheia review")]
    in_doubt = [
        ("Still true", confirm),
        ("No longer true", superseding_advice(memory)),
        ("Not needed", command_on(memory, "forget")),
    ]
    if not profile.change:
        in_doubt.insert(0, ("See the cause", command_on(memory, "why")))
    by_state = {
        "broken": [("Code mended", command_on(memory, "verify")), ("Excuse it", confirm)],
        "stale": in_doubt,
        "check": in_doubt,
        "moved": [("Record the move", confirm)],
        "unanchored": [("Give it evidence", f"{command_on(memory, 'confirm')} --cite PATH:LINES")],
    }
    commands = by_state.get(_state_of(profile.verdict), [])
    if memory.judged == FALSE and commands is not in_doubt:
        return [("Correct the file", "aletheia audit --fix"), *commands]
    return commands


def _shown(texts: Iterable[str]) -> list[str]:
    return [visible(text) for text in texts]


def _filled(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value}
