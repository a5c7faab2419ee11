"""`init` and `uninstall`. Each looks at every file first, so that a refusal changes nothing."""

import shutil
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install import semantic
from aletheia.install.git_hooks import GitHooks
from aletheia.install.parts import PARTS, advice_on
from aletheia.install.shared_files import Part, SharedFile, followed
from aletheia.project import Project
from aletheia.repo.atomic import Lock, make_ignored_folder
from aletheia.repo.git.command import Git
from aletheia.repo.paths import MEMORIES, STORE, find_root, find_top, folders_above
from aletheia.repo.state import clone_folder
from aletheia.server import control
from aletheia.workspace import Workspace

ANY_MEMORY = f"{MEMORIES}/a1b2c3.md"


@dataclass
class Outcome:
    """What was done, a line for each piece, and what the user should know about it."""

    steps: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def init(root: Path, parts: Sequence[Part] = (), git_hooks: bool = False) -> Outcome:
    git = Git(str(root))
    for part in parts:
        file = SharedFile.read(root, part)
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
    outcome = Outcome([f"{verb} the store in {root / STORE}"])
    if nearest not in (None, str(root)):
        outcome.notes.append(f"in this folder, the new store hides the one in {nearest}")
    with _lock(root):
        for part in parts:
            # Read again: CLAUDE.md may be a link to the file that was just written.
            outcome.steps += _install(root, part)
        if git_hooks:
            hooks = GitHooks(root)
            verb = "wrote" if hooks.install() else "kept"
            folder = shown(hooks.hooks[0].path.parent, root)
            outcome.steps.append(f"{verb} the git hooks in {folder}")
            outcome.notes += _hook_notes(hooks, root)

    if rule := ignore_rule(git, ANY_MEMORY):
        outcome.notes.append(f"git ignores {MEMORIES}/ ({rule}), so memories will not be shared")
    for path in dict.fromkeys(part.path for part in parts):
        if rule := ignore_rule(git, path):
            outcome.notes.append(f"git ignores {path} ({rule}), so it will not be shared")
    outcome.notes += advice_on(root, parts)
    if parts and not shutil.which("aletheia"):
        outcome.notes.append(f"agents will not find aletheia on PATH; {path_remedy()}")
    return outcome


def build_index(root: Path, progress: Callable[[int, int], None] | None = None) -> Outcome:
    """Index the code and the memories now, so that the first prompt does not have to."""
    project = Project(root)
    try:
        project.map(progress=progress)
        project.verify()
        with Workspace(project.root) as workspace:
            workspace.search.refresh()
    except AletheiaError as error:
        return Outcome(notes=[f"the index is left for the first use to build: {error}"])
    return Outcome(["indexed the code and the memories"])


def uninstall(root: Path) -> Outcome:
    outcome = Outcome()
    # Within a file the last part goes first, so that each removal finds what its own init left.
    parts = [part for part in reversed(PARTS) if followed(root, part.path).is_file()]
    files = [SharedFile.read(root, part) for part in sorted(parts, key=lambda part: part.path)]
    # A file that never names us is none of our business, even if it does not parse.
    files = [file for file in files if file.may_hold_part and file.without_part() != file]

    with _lock(root):
        for file in files:
            title, path = file.part.title, file.part.path
            if file.is_outside:
                outcome.notes.append(f"left the {title} in {file.target}, outside the project")
            elif SharedFile.read(root, file.part).uninstall():
                outcome.steps.append(f"removed the {title} from {path}")
        if find_top(str(root)) and GitHooks(root).uninstall():
            outcome.steps.append("removed the git hooks")
    if control.stop(str(root)):
        outcome.steps.append("stopped the resident process")
    if model := semantic.turn_off(root):
        outcome.steps.append("turned off recall by meaning")
        outcome.notes.append(f"the model stays in {model}, for other projects")
    if (root / STORE).is_dir():
        outcome.notes.append(f"the memories stay in {root / STORE}")
    return outcome


def ignore_rule(git: Git, path: str) -> str | None:
    """Return the `file:line` of the rule that makes git ignore a path, if there is one."""
    # Git refuses to answer for a path behind a link.
    if any(Path(git.root, folder).is_symlink() for folder in folders_above(path)):
        return None
    if not git.ignored([path]):
        return None
    answer = git.run("check-ignore", "--verbose", "-z", "--stdin", stdin=path.encode() + b"\0")
    return ":".join(answer.decode(errors="replace").split("\0")[:2])


def path_remedy() -> str:
    return f"add {sysconfig.get_path('scripts')} to PATH, or install with pipx or uv tool"


def shown(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)


def _install(root: Path, part: Part) -> Iterator[str]:
    has_changed = SharedFile.read(root, part).install()
    if not part.mentions_aletheia or SharedFile.read(root, part).may_hold_part:
        yield f"{'wrote' if has_changed else 'kept'} the {part.title} in {part.path}"
    elif has_changed:
        yield f"removed the {part.title} from {part.path}, which imports them"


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
        if hook.forwards:
            yield f"the earlier {hook.name} hook works as before, from {shown(hook.aside, root)}"
    if hooks.shared:
        yield "other repositories may share that folder; the hooks act only where init has run"
    elif not hooks.folder.is_relative_to(hooks.git_folder):
        yield "those scripts name no path of this machine, so they can be committed"
    if remedy := hooks.lefthook.remedy:
        yield f"lefthook will overwrite the hooks that it manages; {remedy}"
    if hooks.lacks_lfs and (hooks.uses_lfs or shutil.which("git-lfs")):
        yield f"`git lfs install` refuses to share these hooks; if you need it, {hooks.lfs_remedy}"
