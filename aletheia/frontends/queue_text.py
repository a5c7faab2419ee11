"""The queue of statements as JSON and as text, for the command line and the MCP server alike."""

from itertools import groupby

from aletheia.instructions.judging import Entry, Queue
from aletheia.memory.verdict_text import quoted
from aletheia.text.display import one_line, plural

_HOW_TO_ANSWER = (
    'answer through remember: {"statement": ID, "verdict": "true", "false" or "unprovable", '
    '"cite": ["PATH:LINES"], "correction": "…"}'
)


def entry_json(entry: Entry) -> dict[str, object]:
    return {key: value for key, value in vars(entry).items() if value or key != "context"}


def queue_text(queue: Queue) -> str:
    """Return each statement with its id and line, under a heading that is given only once."""
    if not queue.entries:
        return "no statement is left to judge"
    lines = []
    for heading, entries in groupby(queue.entries, _heading):
        lines.append(one_line(f"# {heading}"))
        for entry in entries:
            text = f"\n{quoted(entry.text)}" if "\n" in entry.text else f" {one_line(entry.text)}"
            lines.append(f"{entry.id} {entry.line}:{text}")
            if leads := [lead for lead in entry.candidates if lead not in entry.text]:
                lines.append("  " + one_line(f"-> {', '.join(leads)}"))
    count = f"{len(queue.entries)} of {plural(queue.waiting, 'statement')} to judge"
    return "\n".join([*lines, f"{count}; {_HOW_TO_ANSWER}"])


def _heading(entry: Entry) -> str:
    return " > ".join(filter(None, [entry.file, entry.section, entry.context]))
