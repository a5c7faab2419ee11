"""Installing the four git hooks in the folder from which a repository runs its hooks."""

import hashlib
import os
import sys
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install.hook_file import HookFile
from aletheia.install.hook_scripts import HEAD, HOOKS, PYTHON_KEY, remove
from aletheia.install.lefthook import Lefthook
from aletheia.install.shared_files import read_head
from aletheia.repo.git.command import Git

_USER_MARK = ".aletheia-user-"


class GitHooks:
    """The hooks of the repository around a folder."""

    def __init__(self, start: Path) -> None:
        self.git = Git(str(start))
        if not self.git.in_repository:
            raise AletheiaError(
                f"git hooks need a git repository, and {start} is in none; "
                "run `git init` first, or leave out --git-hooks"
            )
        self.top = self._path("--show-toplevel")
        self.git_folder = self._path("--git-common-dir")
        self.folder = self._path("--git-path", "hooks")
        self.hooks = [HookFile.find(self.folder, name) for name in HOOKS]
        self.lefthook = Lefthook(self.top, self.git_folder, self.folder)

    @property
    def shared(self) -> bool:
        """Tell whether the hooks are outside this repository, where others may use them too."""
        main = self.git_folder.parent if self.git_folder.name == ".git" else self.git_folder
        return not any(self.folder.is_relative_to(own) for own in (self.top, main))

    @property
    def python(self) -> str:
        """Return the interpreter that `install` recorded, if it has run in this repository."""
        return self.git.text("config", "--local", PYTHON_KEY, ok=(0, 1))

    @property
    def uses_lfs(self) -> bool:
        return b"filter=lfs" in read_head(self.top / ".gitattributes")

    @property
    def lacks_lfs(self) -> bool:
        """Tell whether a script with our block stands where Git LFS wants one of its own."""
        wanted = [hook for hook in self.hooks if hook.name != "post-rewrite" and not hook.husky]
        scripts = [hook.script for hook in wanted if hook.has_block]
        return any("git lfs" not in script and "call_lefthook" not in script for script in scripts)

    @property
    def lfs_remedy(self) -> str:
        is_only_ours = all(remove(hook.script) == HEAD for hook in self.hooks)
        pre_push = read_head(self.folder / "pre-push").splitlines()[1:]
        # Forcing would overwrite the user's own lines.
        if not is_only_ours or not all(b"lfs" in line for line in pre_push):
            return "add to them the lines that `git lfs install --manual` prints"
        return "run `git lfs install --force`, then `aletheia init --git-hooks`"

    def check(self) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise AletheiaError(
                f"git runs no hooks here, because {self.folder} is not a folder; "
                "change or unset core.hooksPath, or leave out --git-hooks"
            )
        for hook in self.hooks:
            hook.check()

    def install(self) -> bool:
        """Install or mend all four hooks, and return whether anything changed."""
        hooks = [hook for hook in self.hooks if not self.lefthook.runs(hook)]
        changed = [hook.install(opt_in=self.shared) for hook in hooks]
        changed.append(self.lefthook.install(opt_in=self.shared))
        if self.shared:
            self._user_mark().touch()
        python = Path(sys.executable).as_posix()
        if self.python == python:
            return any(changed)
        self.git.run("config", "--local", "--replace-all", PYTHON_KEY, python)
        return True

    def uninstall(self) -> bool:
        """Remove the blocks, but leave those that another repository has asked for too."""
        # The default folder as well, in case core.hooksPath was set after the installation.
        folders = {self.git_folder / "hooks", self.folder}
        if self.shared and self.folder.is_dir():
            self._user_mark().unlink(missing_ok=True)
            if any(self.folder.glob(f"{_USER_MARK}*")):
                folders = {folder for folder in folders if folder.resolve() != self.folder}
        removed = [HookFile.find(folder, name).uninstall() for folder in folders for name in HOOKS]
        if self.folder in folders:
            removed.append(self.lefthook.uninstall())
        if not self.python:
            return any(removed)
        self.git.run("config", "--local", "--unset-all", PYTHON_KEY)
        return True

    def _user_mark(self) -> Path:
        digest = hashlib.sha256(os.fsencode(self.git_folder)).hexdigest()
        return self.folder / (_USER_MARK + digest[:12])

    def _path(self, *question: str) -> Path:
        return Path(self.git.root, self.git.text("rev-parse", *question)).resolve()
