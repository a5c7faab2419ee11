"""From what the user asks of `init` to the parts that it writes."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install import parts
from aletheia.install.agent_notes import imports_agents_md
from aletheia.install.parts import HOOKS, NOTES, SERVERS, is_installed
from aletheia.install.shared_files import Part, SharedFile


@dataclass(frozen=True)
class _Signs:
    """What shows that a client is in use. Nothing is opened or run to find out."""

    in_project: tuple[str, ...]
    in_home: str
    commands: tuple[str, ...]


_SIGNS = {
    "claude": _Signs((".claude", "CLAUDE.md"), ".claude", ("claude",)),
    "codex": _Signs((".codex",), ".codex", ("codex",)),
    "gemini": _Signs((".gemini", "GEMINI.md"), ".gemini", ("gemini",)),
    "opencode": _Signs(
        (".opencode", "opencode.json", "opencode.jsonc"), ".config/opencode", ("opencode",)
    ),
    "cursor": _Signs((".cursor", ".cursorrules"), ".cursor", ("cursor", "cursor-agent")),
    "copilot": _Signs(
        (".github/copilot-instructions.md", ".github/instructions", ".github/hooks"),
        ".copilot",
        ("copilot",),
    ),
}


@dataclass
class Wishes:
    """The flags of `init`, as keys of NOTES, HOOKS and SERVERS."""

    notes: set[str] = field(default_factory=set)
    hooks: set[str] = field(default_factory=set)
    servers: set[str] = field(default_factory=set)
    stop_flags: Sequence[str] = ()
    allow_reads: bool = False

    def add_all_for(self, client: str) -> None:
        self.notes.add("CLAUDE.md" if client == "claude" else "AGENTS.md")
        self.hooks.add(client)
        # Copilot's CLI reads Claude Code's file.
        self.servers.update(("vscode", "claude") if client == "copilot" else (client,))


def clients_present(root: Path) -> list[str]:
    """Return the clients that the project or the user already has."""
    present = []
    for name, signs in _SIGNS.items():
        places = [Path.home() / signs.in_home, *(root / path for path in signs.in_project)]
        if any(place.exists() for place in places) or any(map(shutil.which, signs.commands)):
            present.append(name)
    return present


def parts_for(root: Path, wishes: Wishes) -> list[Part]:
    chosen = [*_notes(root, wishes), *_hooks(root, wishes)]
    chosen += [part for name, part in SERVERS.items() if name in wishes.servers]
    wants_gemini = "gemini" in wishes.hooks | wishes.servers
    if NOTES["AGENTS.md"] in chosen:
        needs_context = wants_gemini or parts.gemini_is_wired(root)
    else:
        needs_context = wants_gemini and is_installed(root, NOTES["AGENTS.md"])
    if needs_context:
        chosen.append(parts.GEMINI_CONTEXT)
    if wishes.allow_reads:
        chosen.append(parts.ALLOW_RULES)
    return chosen


def _notes(root: Path, wishes: Wishes) -> list[Part]:
    if "CLAUDE.md" in wishes.notes:
        claude_md = SharedFile.read(root, NOTES["CLAUDE.md"])
        if imports_agents_md(claude_md.text):
            return list(NOTES.values())
        if parts.claude_lacks_agents_md(root):
            return [parts.AGENTS_IMPORT, *NOTES.values()]
    return [part for path, part in NOTES.items() if path in wishes.notes]


def _hooks(root: Path, wishes: Wishes) -> list[Part]:
    names = [name for name in HOOKS if name in wishes.hooks]
    if wishes.stop_flags and not names:
        names = [name for name, part in HOOKS.items() if is_installed(root, part)]
        if not names:
            flag = wishes.stop_flags[0]
            raise AletheiaError(f"{flag} needs an agent's hooks; add --hooks CLIENT or --auto")
    return [parts.hooks_part(name, wishes.stop_flags) for name in names]
