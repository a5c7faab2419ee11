"""One git hook's file: how to share it with the script that is already there."""

import os
from dataclasses import dataclass
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install import hook_scripts
from aletheia.install.hook_scripts import HEAD, HOOKS
from aletheia.install.shared_files import LARGEST_FILE, remove_if_empty
from aletheia.repo.atomic import remove_drafts, write_atomically

# This stands for the text of a hook that is too large to be a script.
_A_PROGRAM = "\0"


@dataclass(frozen=True)
class HookFile:
    """The script in which one hook's block belongs."""

    name: str
    path: Path
    husky: bool  # or anything else that hands the script to a shell, executable or not

    @classmethod
    def find(cls, folder: Path, name: str) -> "HookFile":
        # Husky and pre-commit overwrite their own scripts, and each calls one that is the user's.
        if folder.name == "_" and (folder.parent.name == ".husky" or (folder / "h").is_file()):
            return cls(name, folder.parent / name, husky=True)
        if hook_scripts.is_from_pre_commit(_read(folder / name)):
            return cls(name, folder / f"{name}.legacy", husky=False)
        return cls(name, folder / name, husky=False)

    @property
    def script(self) -> str:
        return _read(self.path)

    @property
    def runnable(self) -> bool:
        return self.husky or os.access(self.path, os.X_OK)

    @property
    def has_block(self) -> bool:
        return not self.path.is_symlink() and hook_scripts.remove(self.script) != self.script

    @property
    def is_added_by_hand(self) -> bool:
        return hook_scripts.calls_aletheia(hook_scripts.remove(self.script), self.name)

    @property
    def must_move(self) -> bool:
        """Tell whether another script is in the way, and cannot take a block."""
        if not os.path.lexists(self.path) or self.has_block or self.is_added_by_hand:
            return False
        editable = self.husky or (self.runnable and hook_scripts.is_shell(self.script))
        return self.path.is_symlink() or self.script == _A_PROGRAM or not editable

    @property
    def aside(self) -> Path:
        """Return where such a script goes: at the same depth, so its relative paths still work."""
        folder = self.path.parent
        return folder.with_name(f"{folder.name}.before-aletheia") / self.name

    @property
    def forwards(self) -> bool:
        return self._forwarder() in self.script

    @property
    def is_half_moved(self) -> bool:
        """Tell whether an installation was stopped after it had moved the user's script aside."""
        if os.path.lexists(self.path) or not os.path.lexists(self.aside):
            return False
        return not self._links_to_neighbour(self.aside)

    def check(self) -> None:
        """Refuse a move that would change the name under which some other hook runs."""
        if not self.must_move or self.path.is_symlink():
            return
        for other in self.path.parent.iterdir():
            if other.name not in HOOKS and other.is_symlink() and other.resolve() == self.path:
                raise AletheiaError(
                    f"{self.path} cannot be moved aside, because {other.name} links to it; "
                    f"make it run `aletheia git-hook {self.name}` with its arguments, then retry"
                )

    def install(self, opt_in: bool) -> bool:
        self._recover()
        if self.is_added_by_hand:
            return False
        old = self.script
        host = old if self.path.exists() else HEAD
        if self.must_move:
            self._move_aside()
            host = HEAD + self._forwarder()
        new = hook_scripts.add(host, hook_scripts.block(self.name, opt_in))
        if new == old and self.runnable:
            return False
        _write(self.path, new)
        if host == HEAD or not self.runnable:
            self.path.chmod(self.path.stat().st_mode | 0o111)
        return True

    def uninstall(self) -> bool:
        was_half_moved = self.is_half_moved
        self._recover()
        if not self.has_block:
            return was_half_moved
        rest = hook_scripts.remove(self.script)
        if rest == HEAD + self._forwarder():
            self._move_back()
        elif rest == HEAD:
            self.path.unlink()
        else:
            _write(self.path, rest)
        return True

    def _recover(self) -> None:
        """Undo what a killed installation left half done."""
        for path in (self.path, self.aside.with_name(".gitignore")):
            remove_drafts(str(path))
        if self.is_half_moved:
            self._move_back()

    def _links_to_neighbour(self, entry: Path) -> bool:
        neighbour = Path("..", self.path.parent.name, entry.name)
        return entry.is_symlink() and entry.readlink() == neighbour

    def _forwarder(self) -> str:
        folder, aside = self.path.parent.name, self.aside.parent.name
        return hook_scripts.forwarder(folder, aside, self.name, self.husky)

    def _move_aside(self) -> None:
        # In a tracked folder, the links that the forwarder makes must not show up as changes.
        ignore = self.aside.with_name(".gitignore")
        _write(ignore, (_read(ignore) or "*\n!.gitignore\n") + f"!{self.name}\n")
        self.path.replace(self.aside)

    def _move_back(self) -> None:
        folder = self.aside.parent
        for entry in list(folder.glob("*")):
            if self._links_to_neighbour(entry):
                entry.unlink()
        if os.path.lexists(self.aside):
            self.aside.replace(self.path)
        else:
            self.path.unlink()
        if not any(os.path.lexists(folder / name) for name in HOOKS):
            (folder / ".gitignore").unlink(missing_ok=True)
            remove_if_empty(folder)


def _read(path: Path) -> str:
    if not path.is_file():
        return ""
    if path.stat().st_size > LARGEST_FILE:
        return _A_PROGRAM
    return path.read_bytes().decode("utf-8", "surrogateescape")


def _write(path: Path, script: str) -> None:
    write_atomically(str(path.resolve()), script.encode("utf-8", "surrogateescape"))
