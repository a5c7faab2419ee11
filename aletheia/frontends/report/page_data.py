"""An overview as the JSON that the page's script draws. Empty values are left out."""

from __future__ import annotations

from typing import Any

from aletheia.clock import day_of
from aletheia.frontends.report.highlight import Snippets
from aletheia.memory.overview import Overview, Profile
from aletheia.memory.overview.excerpts import AnchorExcerpt
from aletheia.memory.verdict_text import command_on, superseding_advice
from aletheia.model import FACT, MOVED, STALE, UNVERIFIABLE, Verdict, Violation
from aletheia.text.display import visible

Json = dict[str, Any]

# Worst first, which is the order of the list. The script has a label for each.
STATES = ("broken", "stale", "check", "moved", "unanchored", "agreed", "ok")


def page_data(overview: Overview) -> Json:
    snippets = Snippets()
    profiles = sorted(overview.profiles, key=lambda each: STATES.index(state_of(each.verdict)))
    return {
        "memories": [_memory(profile, snippets) for profile in profiles],
        "files": _shown(overview.source_files),
        "snippets": snippets.all,
    }


def state_of(verdict: Verdict) -> str:
    if verdict.stale:
        return "stale"
    if verdict.violations:
        return "broken"
    if verdict.doubts:
        return "check"
    if verdict.freshness == MOVED:
        return "moved"
    if verdict.memory.kind != FACT:
        return "agreed"
    return "unanchored" if verdict.freshness == UNVERIFIABLE else "ok"


def _memory(profile: Profile, snippets: Snippets) -> Json:
    verdict, memory, added = profile.verdict, profile.verdict.memory, profile.added
    fields: Json = {
        "id": visible(memory.id),
        "state": state_of(verdict),
        "kind": memory.kind,
        "scopes": _shown(memory.scopes),
        "claim": visible(" ".join(memory.claim.split())),
        "body": "\n".join(_shown(memory.body.splitlines())),
        "tags": _shown(memory.tags),
        "paths": _shown(profile.paths),
        "reasons": _shown((*verdict.doubts, *verdict.reasons)),
        "violations": [_violation(each, snippets) for each in profile.violations],
        "evidence": [_evidence(excerpt, snippets) for excerpt in profile.exhibits],
        "commands": _commands(verdict),
        "file": visible(memory.file),
        "source": visible(memory.source),
        "local": memory.local,
        "committed": profile.is_committed,
        "served": profile.served,
    }
    if added:
        fields |= {"author": visible(added.author), "commit": added.id[:10]}
    if when := added.time if added else memory.created:
        fields["day"] = day_of(when)
    return _filled(fields)


def _evidence(excerpt: AnchorExcerpt, snippets: Snippets) -> Json:
    anchor, state = excerpt.anchor, excerpt.state
    at = state.pointers[0] if state.pointers else None
    fields: Json = {
        "kind": anchor.kind or "malformed",
        "place": visible(str(at) if at else anchor.path or state.anchor),
        "name": visible(anchor.name),
        "says": visible(excerpt.statement),
        "state": _anchor_state(excerpt),
    }
    if excerpt.quoted:
        fields["quoted"] = {"code": snippets.add(anchor.path, _shown(excerpt.quoted))}
    if excerpt.diff:
        code = snippets.add(anchor.path, [line[2:] for line in _shown(excerpt.diff)])
        fields["diff"] = {"code": code, "signs": "".join(line[:1] or " " for line in excerpt.diff)}
    if at and excerpt.today:
        code = snippets.add(at.path, _shown(excerpt.today))
        more = max(0, at.end - at.start + 1 - len(excerpt.today))
        fields["today"] = {"code": code, "start": at.start, "more": more}
    return _filled(fields)


def _violation(at: Violation, snippets: Snippets) -> Json:
    code = snippets.add(at.path, [visible(at.code)])
    today = {"code": code, "start": at.start}
    return {"kind": "violation", "place": visible(str(at)), "state": "broken", "today": today}


def _anchor_state(excerpt: AnchorExcerpt) -> str:
    if excerpt.state.freshness == STALE:
        return "stale"
    if excerpt.state.doubts:
        return "check"
    return "moved" if excerpt.state.freshness == MOVED else "ok"


def _commands(verdict: Verdict) -> list[tuple[str, str]]:
    """Return each way to settle the memory: when it applies, and the command."""
    memory = verdict.memory
    if memory.error:
        return []
    confirm = command_on(memory, "confirm")
    cite = f"{confirm} --cite PATH:LINES"
    otherwise = [
        ("No longer true", superseding_advice(memory)),
        ("Not needed", command_on(memory, "forget")),
    ]
    by_state = {
        "broken": [
            ("Code mended", command_on(memory, "verify")),
            ("Excuse it", f"{confirm} --force"),
        ],
        "stale": [("See the cause", command_on(memory, "why")), ("Still true", cite), *otherwise],
        "check": [("Still true", confirm), *otherwise],
        "moved": [("Record the move", confirm)],
        "unanchored": [("Give it evidence", cite)],
    }
    return by_state.get(state_of(verdict), [])


def _shown(texts: list[str] | tuple[str, ...]) -> list[str]:
    return [visible(text) for text in texts]


def _filled(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value}
