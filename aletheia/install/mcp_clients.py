"""The entry for `aletheia serve` in each MCP client's project file."""

import re
from dataclasses import dataclass, field
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError

from aletheia.errors import AletheiaError
from aletheia.install import json_text
from aletheia.install.paragraphs import with_paragraph, without_paragraph

NAME = "aletheia"
SERVER = {"command": "aletheia", "args": ["serve"]}
# An earlier version wrote this, which keeps Codex from starting for anyone who lacks Aletheia.
_REQUIRED_SERVER = {**SERVER, "required": True}
_REQUIRED = re.compile(r"^required = true\s*?(\n|\Z)", re.MULTILINE)

# The header, and the lines under it up to the last that is neither blank nor a comment.
_OUR_TABLE = re.compile(
    r"^\[mcp_servers\.aletheia\].*\n(?:(?:[ \t]*(?:#.*|\r)?\n)*[ \t]*[^\s#\[].*\n?)*", re.MULTILINE
)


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

    def entry(self, text: str) -> Any:
        servers = _parse_toml(text).get(self.servers_key)
        return servers.get(NAME) if isinstance(servers, dict) else None

    def add(self, text: str) -> str:
        entry = self.entry(text)
        if entry == _REQUIRED_SERVER:  # a table that was written another way is the user's
            return _OUR_TABLE.sub(lambda table: _REQUIRED.sub("", table[0]), text)
        if entry is not None:
            return text
        document = _parse_toml(text)
        servers = document.get(self.servers_key, {})
        if not isinstance(servers, dict):
            line = text.count("\n", 0, max(0, text.find(self.servers_key))) + 1
            raise AletheiaError(f'line {line}: "{self.servers_key}" must be a table')
        if not isinstance(servers, tomlkit.items.InlineTable):
            return with_paragraph(text, tomlkit.dumps({self.servers_key: {NAME: SERVER}}))
        # No later header may extend an inline table.
        servers[NAME] = tomlkit.inline_table()
        servers[NAME].update(SERVER)
        return document.as_string()

    def remove(self, text: str) -> str:
        if not _is_ours(self.entry(text)):
            return text
        # Cut as text where that is right, because tomlkit takes the comments below a table with it.
        table = _OUR_TABLE.search(text)
        document: Any = _parse_toml(text)
        del document[self.servers_key][NAME]
        cut = without_paragraph(text, *table.span()) if table else text
        return cut if _same_settings(cut, document) else str(document.as_string())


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


def _is_ours(entry: Any) -> bool:
    command = entry.get("command") if isinstance(entry, dict) else None
    program = command[0] if isinstance(command, list) and command else command
    return bool(program == SERVER["command"])


def _same_settings(text: str, document: tomlkit.TOMLDocument) -> bool:
    try:
        return tomlkit.parse(text).unwrap() == tomlkit.parse(document.as_string()).unwrap()
    except TOMLKitError:
        return False


def _parse_toml(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except ParseError as error:
        cause = str(error).rpartition(" at line ")[0]
        raise AletheiaError(f"line {error.line}: not valid TOML ({cause})") from None
    except (TOMLKitError, RecursionError) as error:
        raise AletheiaError(f"not valid TOML ({error})") from None
