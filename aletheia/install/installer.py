"""`init` and `uninstall`: which parts the flags ask for, and writing or removing those.

Each looks at every file first, so that a refusal changes nothing.
"""

import shutil
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install import semantic
from aletheia.install.agent_notes import AGENTS_IMPORT, GEMINI_CONTEXT, NOTES, imports_agents_md
from aletheia.install.git_hooks import GitHooks
from aletheia.install.hook_settings import HOOKS, hooks_part
from aletheia.install.mcp_clients import ALLOW_RULES, SERVERS
from aletheia.install.shared_files import Part, SharedFile, followed
from aletheia.project import Project
from aletheia.repo.atomic import Lock, make_ignored_folder
from aletheia.repo.git.command import Git
from aletheia.repo.paths import MEMORIES, STORE, find_root, find_top, folders_above
from aletheia.repo.state import clone_folder
from aletheia.server import control
from aletheia.workspace import Workspace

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
# What shows that a client is in use, beside its command. Nothing is opened or run to find out.
_SIGNS = {
    "claude": "~/.claude .claude CLAUDE.md",
    "codex": "~/.codex .codex",
    "gemini": "~/.gemini .gemini GEMINI.md",
    "opencode": "~/.config/opencode .opencode opencode.json opencode.jsonc",
    "cursor": "~/.cursor .cursor .cursorrules",
    "copilot": "~/.copilot .github/copilot-instructions.md .github/instructions .github/hooks",
}
PARTS = [
    AGENTS_IMPORT,
    *NOTES.values(),
    *HOOKS.values(),
    *SERVERS.values(),
    GEMINI_CONTEXT,
    ALLOW_RULES,
]
ANY_MEMORY = f"{MEMORIES}/a1b2c3.md"


def is_installed(root: Path, part: Part) -> bool:
    """Tell whether the part is installed, whole or not. A file that does not parse holds none."""
    try:
        return SharedFile(root, part).has_part
    except AletheiaError:
        return False


def gemini_is_set_up(root: Path) -> bool:
    return is_installed(root, HOOKS["gemini"]) or is_installed(root, SERVERS["gemini"])


@dataclass(frozen=True)
class InitOptions:
    """The flags of `init` that ask for parts."""

    agents: bool
    hooks: Sequence[str]
    claude_hooks: bool
    servers: Sequence[str]
    no_capture: bool
    capture: bool
    no_stop_request: bool
    allow_reads: bool


def clients_present(root: Path) -> list[str]:
    """Return the clients that the project or the user already has."""
    present = []
    for name, signs in _SIGNS.items():
        places = [root / Path(sign).expanduser() for sign in signs.split()]
        commands = ("cursor", "cursor-agent") if name == "cursor" else (name,)
        if any(place.exists() for place in places) or any(map(shutil.which, commands)):
            present.append(name)
    return present


def parts_for(root: Path, options: InitOptions, clients: Sequence[str]) -> list[Part]:
    """Return the parts that the options ask for, and all those that these clients use."""
    notes = set(NOTES) if options.agents else set()
    hooks, servers = {*options.hooks, *clients}, set(options.servers)
    if options.claude_hooks:
        hooks.add("claude")
    for client in clients:
        notes.add("CLAUDE.md" if client == "claude" else "AGENTS.md")
        # Copilot's CLI reads Claude Code's file.
        servers.update(("vscode", "claude") if client == "copilot" else (client,))

    chosen = _notes(root, notes) + _hooks(root, hooks, options)
    chosen += [part for name, part in SERVERS.items() if name in servers]
    wants_gemini = "gemini" in hooks | servers
    if NOTES["AGENTS.md"] in chosen:
        needs_context = wants_gemini or gemini_is_set_up(root)
    else:
        needs_context = wants_gemini and is_installed(root, NOTES["AGENTS.md"])
    if needs_context:
        chosen.append(GEMINI_CONTEXT)
    if options.allow_reads:
        chosen.append(ALLOW_RULES)
    return chosen


def _notes(root: Path, paths: set[str]) -> list[Part]:
    if "CLAUDE.md" in paths:
        if imports_agents_md(SharedFile(root, NOTES["CLAUDE.md"]).text):
            return list(NOTES.values())
        agents, claude = (SharedFile(root, part).without_part().strip() for part in NOTES.values())
        # Claude Code would miss the project's own instructions if AGENTS.md alone has them.
        if agents and not claude and not (root / ".claude/CLAUDE.md").exists():
            return [AGENTS_IMPORT, *NOTES.values()]
    return [part for path, part in NOTES.items() if path in paths]


def _hooks(root: Path, names: set[str], options: InitOptions) -> list[Part]:
    is_given = {
        "--no-capture": options.no_capture,
        "--capture": options.capture and not options.no_capture,
        "--no-stop-request": options.no_stop_request,
    }
    flags = [flag for flag in is_given if is_given[flag]]
    if flags and not names:
        names = {name for name, part in HOOKS.items() if is_installed(root, part)}
        if not names:
            raise AletheiaError(f"{flags[0]} needs an agent's hooks; add --hooks CLIENT or --auto")
    return [hooks_part(name, flags) for name in HOOKS if name in names]


def init(root: Path, parts: Sequence[Part], git_hooks: bool) -> tuple[list[str], list[str]]:
    """Return what was done, a line for each piece, and what the user should know about it."""
    for part in parts:
        file = SharedFile(root, part)
        if file.is_outside:
            raise AletheiaError(
                f"{part.path} leads out of the project, to {file.target}; nothing was changed, so "
                f"replace the link, or choose flags other than --auto and {part.flag}"
            )
        file.with_part()
    if git_hooks:
        GitHooks(root).check()

    nearest = find_root(str(root))
    Project.init(root)
    verb = "kept" if nearest == str(root) else "created"
    steps, notes = [f"{verb} the store in {root / STORE}"], []
    if nearest not in (None, str(root)):
        notes.append(f"in this folder, the new store hides the one in {nearest}")
    with _lock(root):
        for part in parts:
            # Read again: CLAUDE.md may be a link to the file that was just written.
            has_changed = SharedFile(root, part).install()
            if not part.is_marked or SharedFile(root, part).may_hold_part:
                verb = "wrote" if has_changed else "kept"
                steps.append(f"{verb} the {part.title} in {part.path}")
            elif has_changed:
                steps.append(f"removed the {part.title} from {part.path}, which imports them")
        if git_hooks:
            hooks = GitHooks(root)
            verb = "wrote" if hooks.install() else "kept"
            steps.append(f"{verb} the git hooks in {shown(hooks.hooks[0].path.parent, root)}")
            notes += _hook_notes(hooks, root)
    return steps, [*notes, *_part_notes(root, parts)]


def build_index(root: Path, progress: Callable[[int, int], None] | None) -> str:
    """Index the code and the memories now, so that the first prompt does not have to."""
    project = Project(root)
    try:
        project.map(progress=progress)
        project.verify()
        with Workspace(project.root) as workspace:
            workspace.search.refresh()
    except AletheiaError as error:
        return f"note: the index is left for the first use to build: {error}"
    return "indexed the code and the memories"


def uninstall(root: Path) -> tuple[list[str], list[str]]:
    """Return what was removed, and what was left."""
    steps, notes = [], []
    # Within a file the last part goes first, so that each removal finds what its own init left.
    parts = [part for part in reversed(PARTS) if followed(root, part.path).is_file()]
    files = [SharedFile(root, part) for part in sorted(parts, key=lambda part: part.path)]
    # A file that never names us is none of our business, even if it does not parse.
    files = [file for file in files if file.may_hold_part and file.has_part]

    with _lock(root):
        for file in files:
            title, path = file.part.title, file.part.path
            if file.is_outside:
                notes.append(f"left the {title} in {file.target}, outside the project")
            elif SharedFile(root, file.part).uninstall():
                steps.append(f"removed the {title} from {path}")
        if find_top(str(root)) and GitHooks(root).uninstall():
            steps.append("removed the git hooks")
    if control.stop(str(root)):
        steps.append("stopped the resident process")
    if model := semantic.turn_off(root):
        steps.append("turned off recall by meaning")
        notes.append(f"the model stays in {model}, for other projects")
    if (root / STORE).is_dir():
        notes.append(f"the memories stay in {root / STORE}")
    return steps, notes


def ignore_rule(root: Path, path: str) -> str | None:
    """Return the `file:line` of the rule that makes git ignore a path, if there is one."""
    git = Git(str(root))
    # Git refuses to answer for a path behind a link.
    is_behind_link = any((root / folder).is_symlink() for folder in folders_above(path))
    if is_behind_link or not git.ignored([path]):
        return None
    answer = git.run("check-ignore", "--verbose", "-z", "--stdin", stdin=path.encode() + b"\0")
    return ":".join(answer.decode(errors="replace").split("\0")[:2])


def path_remedy() -> str:
    return f"add {sysconfig.get_path('scripts')} to PATH, or install with pipx or uv tool"


def shown(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)


def _part_notes(root: Path, parts: Sequence[Part]) -> Iterator[str]:
    """Yield what only the user may do about the store and the parts that were just written."""
    if rule := ignore_rule(root, ANY_MEMORY):
        yield f"git ignores {MEMORIES}/ ({rule}), so memories will not be shared"
    for path in dict.fromkeys(part.path for part in parts):
        if rule := ignore_rule(root, path):
            yield f"git ignores {path} ({rule}), so it will not be shared"
    flags = {part.flag for part in parts}
    for name, (detail, remedy) in NEEDS_TRUST.items():
        if f"--hooks {name}" in flags:
            yield f"{detail}: {remedy}"
    if flags & {"--hooks claude", "--mcp claude"} and not is_installed(root, ALLOW_RULES):
        yield "Claude Code may ask before each recall; `aletheia init --allow-reads` allows them"
    if parts and not shutil.which("aletheia"):
        yield f"agents will not find aletheia on PATH; {path_remedy()}"


def _lock(root: Path) -> AbstractContextManager[object]:
    """Take turns with any other `init` or `uninstall` in the clone, whose git hooks are shared."""
    top = find_top(str(root))
    if not top and not (root / STORE).is_dir():
        return nullcontext()
    folder = Path(top or root, clone_folder(top or str(root)))
    make_ignored_folder(str(folder))
    return Lock(str(folder / "init.lock"))


def _hook_notes(hooks: GitHooks, root: Path) -> Iterator[str]:
    for hook in hooks.hooks:
        if hook.forwarder in hook.script:
            yield f"the earlier {hook.name} hook works as before, from {shown(hook.aside, root)}"
    if hooks.shared:
        yield "other repositories may share that folder; the hooks act only where init has run"
    elif not hooks.folder.is_relative_to(hooks.git_folder):
        yield "those scripts name no path of this machine, so they can be committed"
    if remedy := hooks.lefthook.remedy:
        yield f"lefthook will overwrite the hooks that it manages; {remedy}"
    if hooks.lacks_lfs and (hooks.uses_lfs or shutil.which("git-lfs")):
        yield f"`git lfs install` refuses to share these hooks; if you need it, {hooks.lfs_remedy}"
