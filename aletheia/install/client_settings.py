"""Two edits to clients' settings: Claude Code's allow rules, and Gemini's reading of AGENTS.md."""

from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install import json_text
from aletheia.install.shared_files import read_head

_ALLOW = ("permissions", "allow")
# Not `verify`, which can reseal. The plugin's copy of the server has a longer name.
_COMMANDS = ("recall", "map", "get", "list", "why", "stats")
_SERVERS = ("aletheia", "plugin_aletheia_aletheia")
_TOOL_RULES = [f"mcp__{server}__{tool}" for server in _SERVERS for tool in ("recall", "get")]
RULES = [*(f"Bash(aletheia {command}:*)" for command in _COMMANDS), *_TOOL_RULES]
_CONTEXT_FILES = ("context", "fileName")
_NOTES = "AGENTS.md"
_DEFAULT_AND_NOTES = ["GEMINI.md", _NOTES]


def add_allow_rules(text: str) -> str:
    """Append the rules, even one that the user has too: `remove` then leaves theirs."""
    present = _our_rules(text)
    for rule in RULES:
        if rule not in present:
            text = json_text.append(text, (*_ALLOW, -1), rule)
    return text


def remove_allow_rules(text: str) -> str:
    for index in sorted(_our_rules(text).values(), reverse=True):
        text = json_text.delete(text, (*_ALLOW, index))
    return text


def _our_rules(text: str) -> dict[str, int]:
    """Return the last place of each rule, if `add` has run: nobody else allows both servers."""
    rules = json_text.value_at(text, _ALLOW)
    if not isinstance(rules, list) or not all(rule in rules for rule in _TOOL_RULES):
        return {}
    return {rule: index for index, rule in enumerate(rules) if rule in RULES}


def add_gemini_context(text: str) -> str:
    names = json_text.value_at(text, _CONTEXT_FILES, comments=True)
    if names is None:
        for name in _new_setting():
            text = json_text.append(text, (*_CONTEXT_FILES, -1), name)
        return text
    if isinstance(names, str):
        return text if names == _NOTES else json_text.replace(text, _CONTEXT_FILES, [names, _NOTES])
    if isinstance(names, list) and _NOTES in names:
        return text
    return json_text.append(text, (*_CONTEXT_FILES, -1), _NOTES)


def remove_gemini_context(text: str) -> str:
    names = json_text.value_at(text, _CONTEXT_FILES, comments=True)
    if names in (_new_setting(), _DEFAULT_AND_NOTES, _NOTES):
        return json_text.delete(text, _CONTEXT_FILES)
    if isinstance(names, list) and _NOTES in names:
        return json_text.delete(text, (*_CONTEXT_FILES, names.index(_NOTES)))
    return text


def _new_setting() -> list[str]:
    """Return the user's own names and the default too, since a project's setting replaces both."""
    text = read_head(Path.home() / ".gemini/settings.json").decode("utf-8-sig", "replace")
    try:
        own = json_text.value_at(text, _CONTEXT_FILES, comments=True)
    except AletheiaError:
        own = None
    # Gemini saves its own notes in the first file named.
    names = [*(own if isinstance(own, list) else [own]), *_DEFAULT_AND_NOTES]
    return list(dict.fromkeys(name for name in names if isinstance(name, str)))
