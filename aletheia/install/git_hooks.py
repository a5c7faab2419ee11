"""Installing the four git hooks in the folder from which a repository runs its hooks."""

import hashlib
import os
import re
import sys
from os.path import expanduser, expandvars
from pathlib import Path

import yaml

from aletheia.errors import AletheiaError
from aletheia.install import hook_file
from aletheia.install.hook_file import BEGIN, END, HEAD, HOOKS, PYTHON_KEY, HookFile
from aletheia.install.paragraphs import line_end
from aletheia.install.shared_files import LARGEST_FILE, read_head, read_script, write_script
from aletheia.repo.git.command import Git

_USER_MARK = ".aletheia-user-"
_RC = '"$0.aletheia"'
_SOURCE_LINE = f"[ ! -f {_RC} ] || . {_RC}"
_RC_SETTING = re.compile(r"""^(?:rc|\s*"rc")\s*[:=]\s*["']?([^"'\r\n]*)""", re.MULTILINE)
_PREFIXES = ("", ".", ".config/")
_FORMATS = ("yml", "yaml", "toml", "json", "jsonc")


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
        self.uses_lfs = b"filter=lfs" in read_head(self.top / ".gitattributes")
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
    def lacks_lfs(self) -> bool:
        """Tell whether a script with our block stands where Git LFS wants one of its own."""
        wanted = [hook for hook in self.hooks if hook.name != "post-rewrite" and not hook.husky]
        scripts = [hook.script for hook in wanted if hook.has_block]
        return any("git lfs" not in script and "call_lefthook" not in script for script in scripts)

    @property
    def lfs_remedy(self) -> str:
        is_only_ours = all(hook_file.remove_block(hook.script) == HEAD for hook in self.hooks)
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


class Lefthook:
    """A work tree's lefthook configuration, which it may well not have.

    Lefthook rewrites its scripts whenever it syncs, and each first sources the file that its `rc`
    setting names. So the local configuration names a file beside the script, which has the block.
    """

    def __init__(self, top: Path, git_folder: Path, hooks_folder: Path) -> None:
        self._top = top
        self._exclude = git_folder / "info/exclude"
        self._folder = hooks_folder
        self._configs = self._found("lefthook-local") + self._found("lefthook")
        # Older versions want the two names to start alike.
        dot = "." if self._configs and self._configs[0].name.startswith(".") else ""
        self._local = [*self._found("lefthook-local"), top / f"{dot}lefthook-local.yml"][0]

    @property
    def remedy(self) -> str:
        """Return what the user must do where the setting is not ours to make, else nothing."""
        texts = [hook_file.remove_block(read_script(config)) for config in self._configs]
        if rc := next(filter(None, map(_RC_SETTING.search, texts)), None):
            rc_file = self._top / expanduser(expandvars(rc[1].strip()))
            if _RC in rc.string or _RC in read_script(rc_file):
                return ""
            return f"add the line `{_SOURCE_LINE}` to its rc file"
        if self._configs and self._with_setting() is None:
            return f"set `rc` to '{_RC}' in {self._local.name}"
        return ""

    def runs(self, hook: HookFile) -> bool:
        """Tell whether the hook's script is lefthook's, and sources our block."""
        sources_a_file = "call_lefthook" in hook.script and " ] && . " in hook.script
        return sources_a_file and not self.remedy and self._beside(hook.name, "aletheia").has_block

    def install(self, opt_in: bool) -> bool:
        if not self._configs:
            return False
        changed = [self._beside(name, "aletheia").install(opt_in) for name in HOOKS]
        has_rc = any(_RC_SETTING.search(read_script(config)) for config in self._configs)
        if has_rc or (text := self._with_setting()) is None:
            return any(changed)
        if not self._local.exists():
            rule = f"{BEGIN}\n/{self._local.name}\n{END}\n"
            write_script(self._exclude, hook_file.add_block(read_script(self._exclude), rule))
        write_script(self._local, text)
        return True

    def uninstall(self) -> bool:
        for file in (self._local, self._exclude):
            rest = hook_file.remove_block(read_script(file))
            if rest == read_script(file) or file.is_symlink():
                continue
            if rest:
                write_script(file, rest)
            else:
                file.unlink()
        # Lefthook renames a script that is in its way to `.old`.
        files = [self._beside(name, suffix) for name in HOOKS for suffix in ("aletheia", "old")]
        removed = [file.uninstall() for file in files]
        return any(removed)

    def _with_setting(self) -> str | None:
        """Return the local configuration with the setting added, if it can be appended."""
        old = read_script(self._local)
        is_plain = not self._local.is_symlink() and len(read_head(self._local)) < LARGEST_FILE
        if not is_plain or self._local.suffix not in (".yml", ".yaml"):
            return None
        gap = "\n" if old and not old.endswith("\n") else ""
        new = old + f"{gap}{BEGIN}\nrc: '{_RC}'\n{END}\n".replace("\n", line_end(old))
        try:
            return new if isinstance(yaml.safe_load(new), dict) else None
        except yaml.YAMLError:
            return None

    def _beside(self, name: str, suffix: str) -> HookFile:
        return HookFile(name, self._folder / f"{name}.{suffix}", husky=True)

    def _found(self, stem: str) -> list[Path]:
        names = [f"{prefix}{stem}.{suffix}" for suffix in _FORMATS for prefix in _PREFIXES]
        return [self._top / name for name in names if (self._top / name).is_file()]
