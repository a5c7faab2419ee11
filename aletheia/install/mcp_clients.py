"""The entry for `aletheia serve` in each MCP client's project file, and the allow rules."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError

from aletheia.errors import AletheiaError
from aletheia.hooks.clients.client import member
from aletheia.install import json_text
from aletheia.install.paragraphs import with_paragraph, without_paragraph
from aletheia.install.shared_files import Part

NAME = "aletheia"
SERVER = {"command": "aletheia", "args": ["serve"]}
# An earlier version wrote this, which keeps Codex from starting for anyone who lacks Aletheia.
_REQUIRED_SERVER = {**SERVER, "required": True}
_REQUIRED = re.compile(r"^required = true\s*?(\n|\Z)", re.MULTILINE)

# The header, and the lines under it up to the last that is neither blank nor a comment.
_OUR_TABLE = re.compile(
    r"^\[mcp_servers\.aletheia\].*\n(?:(?:[ \t]*(?:#.*|\r)?\n)*[ \t]*[^\s#\[].*\n?)*", re.MULTILINE
)

_ALLOW = ("permissions", "allow")
# Not `verify`, which can reseal. The plugin's copy of the server has a longer name.
_COMMANDS = ("recall", "map", "get", "list", "why", "stats")
_SERVER_NAMES = (NAME, "plugin_aletheia_aletheia")
_TOOL_RULES = [f"mcp__{name}__{tool}" for name in _SERVER_NAMES for tool in ("recall", "get")]
_RULES = [*(f"Bash(aletheia {command}:*)" for command in _COMMANDS), *_TOOL_RULES]


@dataclass(frozen=True)
class JsonClient:
    path: str
    servers_key: str = "mcpServers"
    allows_comments: bool = False
    server: dict[str, Any] = field(default_factory=SERVER.copy)
    schema: str = ""  # which the client would add to a new file, so that it showed as changed
    waits_by: str = ""  # the key that has the client wait for the tools before its first request

    def entry(self, text: str) -> Any:
        return json_text.value_at(text, (self.servers_key, NAME), self.allows_comments)

    def add(self, text: str) -> str:
        if self.schema and not text.strip():
            text = json_text.append(text, ("$schema",), self.schema)
        if self.entry(text) is None:
            text = json_text.append(text, (self.servers_key, NAME), self.server)
        entry = self.entry(text)
        if self.waits_by and _is_ours(entry) and self.waits_by not in entry:
            return json_text.append(text, (self.servers_key, NAME, self.waits_by), True)
        return text

    def remove(self, text: str) -> str:
        if not _is_ours(self.entry(text)):
            return text
        rest = json_text.delete(text, (self.servers_key, NAME))
        if json_text.parse(rest, self.allows_comments) == {"$schema": self.schema}:
            return json_text.delete(rest, ("$schema",))
        return rest


@dataclass(frozen=True)
class TomlClient:
    path: str
    servers_key: str = "mcp_servers"

    def add(self, text: str) -> str:
        document = _parse_toml(text)
        servers = document.get(self.servers_key, {})
        if not isinstance(servers, dict):
            line = text.count("\n", 0, max(0, text.find(self.servers_key))) + 1
            raise AletheiaError(f'line {line}: "{self.servers_key}" must be a table')
        if servers.get(NAME) == _REQUIRED_SERVER:  # one that was written another way is the user's
            return _OUR_TABLE.sub(lambda table: _REQUIRED.sub("", table[0]), text)
        if NAME in servers:
            return text
        if not isinstance(servers, tomlkit.items.InlineTable):
            return with_paragraph(text, tomlkit.dumps({self.servers_key: {NAME: SERVER}}))
        # No later header may extend an inline table.
        servers[NAME] = tomlkit.inline_table()
        servers[NAME].update(SERVER)
        return document.as_string()

    def remove(self, text: str) -> str:
        document = _parse_toml(text)
        servers = document.get(self.servers_key)
        if not isinstance(servers, dict) or not _is_ours(servers.get(NAME)):
            return text
        del servers[NAME]
        rest = document.as_string()
        # Cut as text where that is right, because tomlkit takes the comments below a table with it.
        table = _OUR_TABLE.search(text)
        cut = without_paragraph(text, *table.span()) if table else text
        with suppress(TOMLKitError):
            if tomlkit.parse(cut).unwrap() == tomlkit.parse(rest).unwrap():
                return cut
        return rest


CLIENTS: dict[str, JsonClient | TomlClient] = {
    "claude": JsonClient(".mcp.json", waits_by="alwaysLoad"),
    "cursor": JsonClient(".cursor/mcp.json", allows_comments=True),
    "vscode": JsonClient(".vscode/mcp.json", "servers", True, {"type": "stdio", **SERVER}),
    "codex": TomlClient(".codex/config.toml"),
    "gemini": JsonClient(".gemini/settings.json", allows_comments=True),
    "opencode": JsonClient(
        "opencode.json",
        servers_key="mcp",
        allows_comments=True,
        server={"type": "local", "command": ["aletheia", "serve"]},
        schema="https://opencode.ai/config.json",
    ),
}
SERVERS = {
    name: Part(client.path, "MCP server", f"--mcp {name}", client.add, client.remove)
    for name, client in CLIENTS.items()
}


def _is_ours(entry: Any) -> bool:
    words = member(entry, "command", list) or [member(entry, "command", str)]
    return bool(words[0] == SERVER["command"])


def _parse_toml(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except ParseError as error:
        cause = str(error).rpartition(" at line ")[0]
        raise AletheiaError(f"line {error.line}: not valid TOML ({cause})") from None
    except (TOMLKitError, RecursionError) as error:
        raise AletheiaError(f"not valid TOML ({error})") from None


def _add_allow_rules(text: str) -> str:
    """Append the rules, even one that the user has too: removal then leaves theirs."""
    present = _our_rules(text)
    for rule in _RULES:
        if rule not in present:
            text = json_text.append(text, (*_ALLOW, -1), rule)
    return text


def _remove_allow_rules(text: str) -> str:
    for index in sorted(_our_rules(text).values(), reverse=True):
        text = json_text.delete(text, (*_ALLOW, index))
    return text


def _our_rules(text: str) -> dict[str, int]:
    """Return the last place of each rule, if `init` has run: nobody else allows both servers."""
    rules = json_text.value_at(text, _ALLOW)
    if not isinstance(rules, list) or not all(rule in rules for rule in _TOOL_RULES):
        return {}
    return {rule: index for index, rule in enumerate(rules) if rule in _RULES}


ALLOW_RULES = Part(
    ".claude/settings.json", "allow rules", "--allow-reads", _add_allow_rules, _remove_allow_rules
)
