"""Every part that `init` can keep in a project's files, and which of them its flags ask for."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.hooks.clients import NAMES, client_named
from aletheia.install import agent_notes, client_settings
from aletheia.install.hook_settings import HookSettings, OpencodePlugin
from aletheia.install.mcp_clients import CLIENTS
from aletheia.install.shared_files import Part, SharedFile

# The clients that skip hooks until the user has done something, and what that is.
NEEDS_TRUST = {
    "codex": (
        "Codex skips hooks that you have not trusted",
        "start codex here, trust the project, and accept each hook under /hooks",
    ),
    "copilot": (
        "Copilot CLI skips hooks in a folder that you have not trusted",
        "start copilot here and trust the folder, or give `copilot -p` --trust-folder",
    ),
}


def hooks_part(name: str, stop_flags: Sequence[str] = ()) -> Part:
    client = client_named(name)
    editor = OpencodePlugin(stop_flags) if name == "opencode" else HookSettings(client, stop_flags)
    return Part(client.config_path, "agent hook", f"--hooks {name}", editor.add, editor.remove)


NOTES = {
    path: Part(path, "agent notes", "--agents", add, agent_notes.remove)
    for path, add in (
        ("AGENTS.md", agent_notes.add),
        ("CLAUDE.md", agent_notes.add_unless_imported),
    )
}
AGENTS_IMPORT = Part(
    "CLAUDE.md",
    "import of AGENTS.md",
    "--agents",
    agent_notes.add_import,
    agent_notes.remove_import,
    mentions_aletheia=False,
)
HOOKS = {name: hooks_part(name) for name in NAMES}
SERVERS = {
    name: Part(client.path, "MCP server", f"--mcp {name}", client.add, client.remove)
    for name, client in CLIENTS.items()
}
GEMINI_CONTEXT = Part(
    HOOKS["gemini"].path,
    "setting that reads AGENTS.md",
    "--agents",
    client_settings.add_gemini_context,
    client_settings.remove_gemini_context,
    mentions_aletheia=False,
)
ALLOW_RULES = Part(
    HOOKS["claude"].path,
    "allow rules",
    "--allow-reads",
    client_settings.add_allow_rules,
    client_settings.remove_allow_rules,
)
PARTS = [
    AGENTS_IMPORT,
    *NOTES.values(),
    *HOOKS.values(),
    *SERVERS.values(),
    GEMINI_CONTEXT,
    ALLOW_RULES,
]


def is_installed(root: Path, part: Part) -> bool:
    """Tell whether the part is installed, whole or not. A file that does not parse holds none."""
    try:
        file = SharedFile.read(root, part)
        return file.without_part() != file
    except AletheiaError:
        return False


def gemini_is_set_up(root: Path) -> bool:
    return is_installed(root, HOOKS["gemini"]) or is_installed(root, SERVERS["gemini"])


def gemini_lacks_notes(root: Path) -> bool:
    has_notes = is_installed(root, NOTES["AGENTS.md"])
    return has_notes and gemini_is_set_up(root) and not is_installed(root, GEMINI_CONTEXT)


def advice_on(root: Path, written: Sequence[Part]) -> Iterator[str]:
    """Yield what only the user may do about the parts that were just written."""
    flags = {part.flag for part in written}
    for name, (detail, remedy) in NEEDS_TRUST.items():
        if HOOKS[name].flag in flags:
            yield f"{detail}: {remedy}"
    is_for_claude = HOOKS["claude"].flag in flags or SERVERS["claude"].flag in flags
    if is_for_claude and not is_installed(root, ALLOW_RULES):
        yield "Claude Code may ask before each recall; `aletheia init --allow-reads` allows them"


# What shows that a client is in use, beside its command. Nothing is opened or run to find out.
_SIGNS = {
    "claude": "~/.claude .claude CLAUDE.md",
    "codex": "~/.codex .codex",
    "gemini": "~/.gemini .gemini GEMINI.md",
    "opencode": "~/.config/opencode .opencode opencode.json opencode.jsonc",
    "cursor": "~/.cursor .cursor .cursorrules",
    "copilot": "~/.copilot .github/copilot-instructions.md .github/instructions .github/hooks",
}


@dataclass
class InitOptions:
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
        places = [root / Path(sign).expanduser() for sign in signs.split()]
        commands = ("cursor", "cursor-agent") if name == "cursor" else (name,)
        if any(place.exists() for place in places) or any(map(shutil.which, commands)):
            present.append(name)
    return present


def parts_for(root: Path, options: InitOptions) -> list[Part]:
    chosen = [*_notes(root, options), *_hooks(root, options)]
    chosen += [part for name, part in SERVERS.items() if name in options.servers]
    wants_gemini = "gemini" in options.hooks | options.servers
    if NOTES["AGENTS.md"] in chosen:
        needs_context = wants_gemini or gemini_is_set_up(root)
    else:
        needs_context = wants_gemini and is_installed(root, NOTES["AGENTS.md"])
    if needs_context:
        chosen.append(GEMINI_CONTEXT)
    if options.allow_reads:
        chosen.append(ALLOW_RULES)
    return chosen


def _notes(root: Path, options: InitOptions) -> list[Part]:
    if "CLAUDE.md" in options.notes:
        if agent_notes.imports_agents_md(SharedFile.read(root, NOTES["CLAUDE.md"]).text):
            return list(NOTES.values())
        agents_md, claude_md = (
            SharedFile.read(root, part).without_part().text.strip() for part in NOTES.values()
        )
        # Claude Code would miss the project's own instructions if AGENTS.md alone has them.
        if agents_md and not claude_md and not (root / ".claude/CLAUDE.md").exists():
            return [AGENTS_IMPORT, *NOTES.values()]
    return [part for path, part in NOTES.items() if path in options.notes]


def _hooks(root: Path, options: InitOptions) -> list[Part]:
    names = [name for name in HOOKS if name in options.hooks]
    if options.stop_flags and not names:
        names = [name for name, part in HOOKS.items() if is_installed(root, part)]
        if not names:
            flag = options.stop_flags[0]
            raise AletheiaError(f"{flag} needs an agent's hooks; add --hooks CLIENT or --auto")
    return [hooks_part(name, options.stop_flags) for name in names]
