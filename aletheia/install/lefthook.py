"""Keeping the git hooks through lefthook, which rewrites its scripts whenever it syncs.

Each script that it writes first sources the file that its `rc` setting names. So the user's local
configuration names a file beside the script, which holds the block.
"""

import re
from os.path import expanduser, expandvars
from pathlib import Path

import yaml

from aletheia.install import hook_scripts
from aletheia.install.hook_file import HookFile
from aletheia.install.hook_scripts import BEGIN, END, HOOKS
from aletheia.install.paragraphs import line_end
from aletheia.install.shared_files import LARGEST_FILE, read_head
from aletheia.repo.atomic import write_atomically

_RC = '"$0.aletheia"'
_SOURCE_LINE = f"[ ! -f {_RC} ] || . {_RC}"
_RC_SETTING = re.compile(r"""^(?:rc|\s*"rc")\s*[:=]\s*["']?([^"'\r\n]*)""", re.MULTILINE)
_PREFIXES = ("", ".", ".config/")
_FORMATS = ("yml", "yaml", "toml", "json", "jsonc")


class Lefthook:
    """A work tree's lefthook configuration, which it may well not have."""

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
        texts = [hook_scripts.remove(_read(config)) for config in self._configs]
        if rc := next(filter(None, map(_RC_SETTING.search, texts)), None):
            if _RC in rc.string or _RC in _read(self._top / expanduser(expandvars(rc[1].strip()))):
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
        has_rc = any(_RC_SETTING.search(_read(config)) for config in self._configs)
        if has_rc or (text := self._with_setting()) is None:
            return any(changed)
        if not self._local.exists():
            rule = f"{BEGIN}\n/{self._local.name}\n{END}\n"
            _write(self._exclude, hook_scripts.add(_read(self._exclude), rule))
        _write(self._local, text)
        return True

    def uninstall(self) -> bool:
        for file in (self._local, self._exclude):
            if (rest := hook_scripts.remove(_read(file))) == _read(file) or file.is_symlink():
                continue
            if rest:
                _write(file, rest)
            else:
                file.unlink()
        # Lefthook renames a script that is in its way to `.old`.
        files = [self._beside(name, suffix) for name in HOOKS for suffix in ("aletheia", "old")]
        removed = [file.uninstall() for file in files]
        return any(removed)

    def _with_setting(self) -> str | None:
        """Return the local configuration with the setting added, if it can be appended."""
        old = _read(self._local)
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


def _read(path: Path) -> str:
    return read_head(path).decode("utf-8", "surrogateescape")


def _write(path: Path, text: str) -> None:
    write_atomically(str(path), text.encode("utf-8", "surrogateescape"))
