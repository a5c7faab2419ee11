"""The rules in Claude Code's settings that let it make read-only calls without asking."""

from aletheia.install import json_text

_ROUTE = ("permissions", "allow")
# Not `verify`, which can reseal. The plugin's copy of the server has a longer name.
_COMMANDS = ("recall", "map", "get", "list", "why", "stats")
_SERVERS = ("aletheia", "plugin_aletheia_aletheia")
_TOOL_RULES = [f"mcp__{server}__{tool}" for server in _SERVERS for tool in ("recall", "get")]
RULES = [*(f"Bash(aletheia {command}:*)" for command in _COMMANDS), *_TOOL_RULES]


def add(text: str) -> str:
    """Append the rules, even one that the user has too: `remove` then leaves theirs."""
    present = _our_rules(text)
    for rule in RULES:
        if rule not in present:
            text = json_text.append(text, (*_ROUTE, -1), rule)
    return text


def remove(text: str) -> str:
    for index in sorted(_our_rules(text).values(), reverse=True):
        text = json_text.delete(text, (*_ROUTE, index))
    return text


def _our_rules(text: str) -> dict[str, int]:
    """Return the last place of each rule, if `add` has run: nobody else allows both servers."""
    rules = json_text.value_at(json_text.parse(text), _ROUTE)
    if not isinstance(rules, list) or not all(rule in rules for rule in _TOOL_RULES):
        return {}
    return {rule: index for index, rule in enumerate(rules) if rule in RULES}
