"""The review queue as text, for the command line and the MCP server alike."""

import shlex
from collections import Counter
from collections.abc import Sequence

from aletheia.memory import verdict_text
from aletheia.memory.review import PAIRED, Concern, Problem
from aletheia.text.display import one_line, plural

_MOST_DIFF_LINES = 30
_REMARKS = {
    Problem.EDITED: "its code was edited since it was confirmed",
    Problem.NO_CUES: "it has no `when`, so only its own words find it",
    Problem.WEAK: "no code is kept that proves it",
}


def concern_text(concern: Concern, paint: verdict_text.Paint = str) -> str:
    """Return the memory, why it is in the queue, and its code then and now."""
    remarks = [_REMARKS[problem] for problem in concern.problems if problem in _REMARKS]
    lines = [verdict_text.line(concern.verdict, paint, brief=True)]
    lines += [f"  {one_line(remark)}" for remark in (*remarks, *concern.remarks)]
    if code := _code(concern):
        if len(code) > _MOST_DIFF_LINES:
            code[_MOST_DIFF_LINES:] = ["…"]
        lines.append(verdict_text.quoted("\n".join(code)))
    return "\n".join(lines)


def queue_text(
    concerns: Sequence[Concern], paint: verdict_text.Paint = str, most: int | None = None
) -> str:
    """Return the first `most` concerns, each with its command, and a count of them all."""
    entries = [f"{concern_text(each, paint)}\n  {_advice(each)}" for each in concerns[:most]]
    return "\n\n".join([*entries, tally(concerns)])


def tally(concerns: Sequence[Concern]) -> str:
    if not concerns:
        return "nothing to review"
    counts = Counter(concern.problems[0] for concern in concerns)
    parts = ", ".join(f"{count} {problem}" for problem, count in counts.items())
    return f"{plural(len(concerns), 'memory', 'memories')} to review: {parts}"


def _advice(concern: Concern) -> str:
    command, problem = one_line(concern.command), concern.problems[0]
    if problem == Problem.BROKEN:
        return f"change that code, or excuse it: {command}"
    if problem in PAIRED:
        both = one_line(shlex.join([concern.verdict.id, *concern.rivals]))
        return f"drop this one: {command}\n  or keep both: aletheia confirm {both}"
    memory = concern.verdict.memory
    if concern.command == verdict_text.command_on(memory, "confirm") and not memory.archived:
        replacing = one_line(verdict_text.superseding_advice(memory))
        return f"if it is still true: {command}\n  if not: {replacing}"
    return f"settle it: {command}"


def _code(concern: Concern) -> list[str]:
    """Return the clearest account of the change that is at hand."""
    verdict = concern.verdict
    if concern.problems == (Problem.NO_CUES,):
        return []
    if verdict.violations:
        return concern.now.splitlines()
    if verdict.changed_lines:
        return verdict.changed_lines
    if concern.hunk:
        return concern.hunk.splitlines()
    if not concern.then or concern.then == concern.now:
        return concern.now.splitlines()
    then = [f"- {line}" for line in concern.then.splitlines()]
    return then + [f"+ {line}" for line in concern.now.splitlines()]
