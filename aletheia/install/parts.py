"""Every part that `init` can keep in a project's files, in the order in which it writes them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.hooks.clients import NAMES, client_named
from aletheia.install import agent_notes, allow_rules, gemini_context
from aletheia.install.hook_settings import HookSettings
from aletheia.install.mcp_clients import CLIENTS
from aletheia.install.opencode_plugin import OpencodePlugin
from aletheia.install.shared_files import Part, SharedFile

TRUST = "start codex here, trust the project, and accept each hook under /hooks"
TRUST_FOLDER = "start copilot here and trust the folder, or give `copilot -p` --trust-folder"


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
    names_us=False,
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
    gemini_context.add,
    gemini_context.remove,
    names_us=False,
)
ALLOW_RULES = Part(
    HOOKS["claude"].path, "allow rules", "--allow-reads", allow_rules.add, allow_rules.remove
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


def claude_lacks_agents_md(root: Path) -> bool:
    """Tell whether the project's own instructions are in AGENTS.md, and none in a CLAUDE.md."""
    agents_md, claude_md = (
        SharedFile.read(root, part).without_part().text.strip() for part in NOTES.values()
    )
    return bool(agents_md) and not claude_md and not (root / ".claude/CLAUDE.md").exists()


def gemini_is_wired(root: Path) -> bool:
    return is_installed(root, HOOKS["gemini"]) or is_installed(root, SERVERS["gemini"])


def gemini_lacks_notes(root: Path) -> bool:
    has_notes = is_installed(root, NOTES["AGENTS.md"])
    return has_notes and gemini_is_wired(root) and not is_installed(root, GEMINI_CONTEXT)


def advice_on(root: Path, written: Sequence[Part]) -> Iterator[str]:
    """Yield what only the user may do about the parts that were just written."""
    flags = {part.flag for part in written}
    if HOOKS["codex"].flag in flags:
        yield f"Codex skips hooks that you have not trusted, without a word: {TRUST}"
    if HOOKS["copilot"].flag in flags:
        yield f"Copilot CLI skips hooks in a folder that you have not trusted: {TRUST_FOLDER}"
    is_for_claude = HOOKS["claude"].flag in flags or SERVERS["claude"].flag in flags
    if is_for_claude and not is_installed(root, ALLOW_RULES):
        yield "Claude Code may ask before each recall; `aletheia init --allow-reads` allows them"
