"""The entries in a client's JSON settings that call `aletheia hook`, and opencode's plugin."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aletheia.errors import AletheiaError
from aletheia.hooks.clients import NAMES, client_named
from aletheia.hooks.clients.client import Client, Hook, Moment, member
from aletheia.install import json_text
from aletheia.install.paragraphs import line_end
from aletheia.install.shared_files import Part

# Any way of calling the hook spares an event a second entry, such as `uv run aletheia hook`.
_CALLS_HOOK = re.compile(r"""\baletheia(\.exe)?["']? +hook\b""")
_READERS_OF_COMMENTS = ("gemini", "cursor")
# What earlier versions wrote. Any other matcher is the user's choice.
_OUTDATED_MATCHERS = (
    "Read|Edit|Write|MultiEdit|NotebookEdit",
    "Read|Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|Agent|Task",
    "Bash|apply_patch|.*spawn_agent|.*wait_agent",
    "read_file|replace|write_file|run_shell_command|invoke_agent",
)
_OPPOSITES = {"--capture": "--no-capture", "--no-capture": "--capture"}
_MARK = "// Written by `aletheia init`"
_FLAGS_LINE = re.compile(r"^const FLAGS = (\[[^\]]*\]);?", re.MULTILINE)
_STATEMENT = re.compile(r"^(?=(import|const|let|function|async|export) )", re.MULTILINE)
_QUOTED = re.compile(r"""["']([^"']*)["']""")


@dataclass(frozen=True)
class _Handler:
    """One handler that calls the hook."""

    command: str
    route: json_text.Route
    entry_route: json_text.Route  # to the group that it is alone in, or else to itself
    matcher: str  # of its group


@dataclass(frozen=True)
class HookSettings:
    """One client's hooks. `stop_flags` are added to the command that runs when the agent stops."""

    client: Client
    stop_flags: Sequence[str] = ()

    def add(self, text: str) -> str:
        """Add the events that are missing, and bring our own entries up to date."""
        for key, value in self.client.config_base:
            if key not in self._parse(text):
                text = json_text.append(text, (key,), value)
        for hook in self.client.hooks:
            if not self._calls(text, hook):
                entry = self.client.config_entry(hook, self.client.guarded(self.client.command))
                text = json_text.append(text, ("hooks", hook.event, -1), entry)
            for call in self._own_calls(text, hook):
                text = self._updated(text, hook, call)
        return text

    def remove(self, text: str) -> str:
        rest = text
        for hook in self.client.hooks:
            while calls := self._own_calls(rest, hook):
                rest = json_text.delete(rest, calls[0].entry_route)
        base = dict(self.client.config_base)
        if rest != text and self._parse(rest) == base:
            for key in base:
                rest = json_text.delete(rest, (key,))
        return rest

    def _parse(self, text: str) -> dict[str, Any]:
        return json_text.parse(text, comments=self.client.name in _READERS_OF_COMMENTS)

    def _updated(self, text: str, hook: Hook, call: _Handler) -> str:
        words = self.client.unguarded(call.command).split(" ")
        if hook.moment == Moment.STOP:
            words = _with_flags(words, self.stop_flags)
        command = self.client.guarded(" ".join(words))
        if command != call.command:
            text = json_text.replace(text, (*call.route, "command"), command)
        if call.matcher not in _OUTDATED_MATCHERS:
            return text
        if call.entry_route != call.route:
            return json_text.replace(text, (*call.entry_route, "matcher"), hook.matcher)
        # The user's own handlers share the group, and must not gain tools.
        entry = self.client.config_entry(hook, command)
        text = json_text.delete(text, call.route)
        return json_text.append(text, ("hooks", hook.event, -1), entry)

    def _own_calls(self, text: str, hook: Hook) -> list[_Handler]:
        """Return the calls by our own command, with any flags, guarded or not, the last first."""
        ours = re.compile(re.escape(self.client.command) + r"( [-\w =]*)?")
        calls = reversed(self._calls(text, hook))
        return [call for call in calls if ours.fullmatch(self.client.unguarded(call.command))]

    def _calls(self, text: str, hook: Hook) -> list[_Handler]:
        calls = []
        for number, entry in enumerate(member(self._parse(text).get("hooks"), hook.event, list)):
            route = ("hooks", hook.event, number)
            # An entry is a handler for some clients, and a group of them for others.
            calls.append(_Handler(member(entry, "command", str), route, route, ""))
            handlers, matcher = member(entry, "hooks", list), member(entry, "matcher", str)
            for index, handler in enumerate(handlers):
                inner = (*route, "hooks", index)
                whole = route if len(handlers) == 1 else inner
                calls.append(_Handler(member(handler, "command", str), inner, whole, matcher))
        return [call for call in calls if _CALLS_HOOK.search(call.command)]


def _with_flags(words: list[str], flags: Sequence[str]) -> list[str]:
    """Return a command's words with these flags, and without those that they undo."""
    kept = [word for word in words if _OPPOSITES.get(word) not in flags]
    return kept + [flag for flag in flags if flag not in kept]


@dataclass(frozen=True)
class OpencodePlugin:
    """The file that opencode loads in place of hooks. It is ours whole, bar its line of flags."""

    added_flags: Sequence[str] = ()

    def add(self, text: str) -> str:
        if text.strip() and not text.startswith(_MARK):
            if "aletheia" in text:
                return text  # written by hand
            raise AletheiaError("it holds another plugin; give that another name")
        line = _FLAGS_LINE.search(text)
        flags = _with_flags(_QUOTED.findall(line[1]) if line else [], self.added_flags)
        source = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
        source = _FLAGS_LINE.sub(lambda _: f"const FLAGS = {json.dumps(flags)};", source)
        # No one layout suits every project's Prettier, which has no comment for a whole file.
        source = _STATEMENT.sub("// prettier-ignore\n", source)
        return source.replace("\n", line_end(text))

    def remove(self, text: str) -> str:
        return "" if text.startswith(_MARK) else text


def hooks_part(name: str, stop_flags: Sequence[str] = ()) -> Part:
    client = client_named(name)
    editor = OpencodePlugin(stop_flags) if name == "opencode" else HookSettings(client, stop_flags)
    return Part(client.config_path, "agent hook", f"--hooks {name}", editor.add, editor.remove)


HOOKS = {name: hooks_part(name) for name in NAMES}
