"""Short jobs for the user's own agent: for `aletheia prompt`, MCP's prompts and the plugin."""

from pathlib import Path

PURPOSES = {
    "check": "Try to refute each statement in CLAUDE.md and its kin, and keep the evidence",
    "learn": "Study this project, or one topic, and save what would spare real work",
    "review": "Settle the memories that are in doubt, and add missing cues",
}
_FOLDER = Path(__file__).with_name("prompt_texts")


def prompt_text(name: str, subject: str = "") -> str:
    """Return a job, which is kept to `subject` if that names some files or a topic."""
    text = (_FOLDER / f"{name}.md").read_text(encoding="utf-8")
    return f"{text}\nIf files or a topic follow, keep to them: {subject}\n" if subject else text
