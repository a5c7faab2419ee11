"""One git hook: a shim of `githooks/` as a marked block in whatever script is already there.

No text here names a path of this machine, so a hook may be tracked and shared. The shims find
the interpreter in the repository's git configuration.
"""

import os
import re
import shlex
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from aletheia.errors import AletheiaError
from aletheia.install.shared_files import LARGEST_FILE, remove_if_empty
from aletheia.repo.atomic import remove_drafts, write_atomically

HOOKS = ("post-commit", "post-checkout", "post-merge", "post-rewrite")
PYTHON_KEY = "aletheia.python"
HEAD = "#!/bin/sh\n# Created by aletheia init.\n"
BEGIN = "# aletheia:begin (aletheia uninstall removes this block)"
END = "# aletheia:end"

_BLOCK = re.compile(r"^# aletheia:begin\b.*?^# aletheia:end\r?(\n|\Z)", re.MULTILINE | re.DOTALL)
_FIRST_LINES = re.compile(rf"{re.escape(HEAD)}|#!.*\n|")
_SHELL = re.compile(r"#!.*[/ ](ba|da|a|k|mk|z)?sh(\.exe)?(\s.*)?\n")
# A script in another language may start as a shell script, only to hand itself to its interpreter.
_POLYGLOT = re.compile(r"""(.*\n){0,4}.*\bexec\b.*\s"?\$0"?\s""")
# This stands for the text of a hook that is too large to be a script.
_A_PROGRAM = "\0"


def shim(name: str) -> str:
    package = Path(__file__).parent.parent
    # A wheel has the folder inside the package, a source checkout beside it.
    folder = package / "githooks"
    if not folder.is_dir():
        folder = package.parent / "githooks"
    return (folder / name).read_text(encoding="utf-8")


def block(name: str, opt_in: bool) -> str:
    """Return a shim, wrapped so that the script around it keeps its variables, input and status.

    With `opt_in` it runs only in repositories where `init` has recorded an interpreter.
    """
    condition = '[ ! -L "$0" ] && [ "${ALETHEIA_HOOKED-}" != "$PWD" ]'
    if opt_in:
        condition += f" && git config {PYTHON_KEY} >/dev/null"
    run = "(\n" + shim(name).partition("\n")[2] + ") || true\n"
    if name == "post-rewrite":
        run = (
            "aletheia_input=$(cat)\n"
            f"printf '%s\\n' \"$aletheia_input\" | {run}"
            '[ -z "$aletheia_input" ] || exec <<EOF\n$aletheia_input\nEOF\n'
        )
    return (
        f"{BEGIN}\n"
        "# Once only, even if this script restarts itself or another hook links to it.\n"
        f"if {condition}; then\n"
        'export ALETHEIA_HOOKED="$PWD"\n'
        f"{run}fi\n{END}\n"
    )


def forwarder(folder: str, aside: str, name: str, husky: bool) -> str:
    """Return lines that run a hook which was moved from `folder` to its sibling `aside`."""
    # Husky hands its scripts to the shell, executable or not.
    test, run = ("-f", "exec sh -e") if husky else ("-x", "exec")
    return f"""\
# The hook that was here keeps its name, and links give it its neighbours.
here=$(dirname "$0")
aside="$here"/../{shlex.quote(aside)}
for entry in "$here"/* "$here"/.[!.]*; do
    link="$aside/${{entry##*/}}"
    [ ! -e "$entry" ] || [ -e "$link" ] || ln -s ../{shlex.quote(folder)}/"${{entry##*/}}" "$link"
done 2>/dev/null
[ ! {test} "$aside/{name}" ] || [ "$aside/{name}" -ef "$0" ] || {run} "$aside/{name}" "$@"
"""


def add_block(script: str, new_block: str) -> str:
    """Put the block first, where no `exec` or `exit` can skip it, or update it where it stands."""
    if old := _BLOCK.search(script):
        start, end = old.span()
        new_block += _added_lines(old)
    else:
        first_lines = _FIRST_LINES.match(script)
        start = end = first_lines.end() if first_lines else 0
    return script[:start] + new_block + script[end:]


def remove_block(script: str) -> str:
    return _BLOCK.sub(_added_lines, script)


def _added_lines(old: re.Match[str]) -> str:
    """Return the lines that the user put into a block that is otherwise whole."""
    for name, opt_in in product(HOOKS, (False, True)):
        ours = block(name, opt_in).splitlines()
        added = ""
        for line in old[0].splitlines(keepends=True):
            if ours and line.strip() == ours[0].strip():
                del ours[0]
            else:
                added += line
        if not ours:
            return added
    return ""


def calls_aletheia(script: str, name: str) -> bool:
    call = rf"""^[^#\n]*\baletheia["']? git-hook +["']?({name}|\$)"""
    return re.search(call, script, re.MULTILINE) is not None


def is_shell(script: str) -> bool:
    if "\0" in script or _POLYGLOT.match(script):
        return False
    return not script.startswith("#!") or _SHELL.match(script) is not None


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
        if "File generated by pre-commit" in read_script(folder / name):
            return cls(name, folder / f"{name}.legacy", husky=False)
        return cls(name, folder / name, husky=False)

    @property
    def script(self) -> str:
        return read_script(self.path)

    @property
    def runnable(self) -> bool:
        return self.husky or os.access(self.path, os.X_OK)

    @property
    def has_block(self) -> bool:
        return not self.path.is_symlink() and remove_block(self.script) != self.script

    @property
    def is_added_by_hand(self) -> bool:
        return calls_aletheia(remove_block(self.script), self.name)

    @property
    def must_move(self) -> bool:
        """Tell whether another script is in the way, and cannot take a block."""
        if not os.path.lexists(self.path) or self.has_block or self.is_added_by_hand:
            return False
        editable = self.husky or (self.runnable and is_shell(self.script))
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
        new = add_block(host, block(self.name, opt_in))
        if new == old and self.runnable:
            return False
        write_script(self.path, new)
        if host == HEAD or not self.runnable:
            self.path.chmod(self.path.stat().st_mode | 0o111)
        return True

    def uninstall(self) -> bool:
        was_half_moved = self.is_half_moved
        self._recover()
        if not self.has_block:
            return was_half_moved
        rest = remove_block(self.script)
        if rest == HEAD + self._forwarder():
            self._move_back()
        elif rest == HEAD:
            self.path.unlink()
        else:
            write_script(self.path, rest)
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
        return forwarder(folder, aside, self.name, self.husky)

    def _move_aside(self) -> None:
        # In a tracked folder, the links that the forwarder makes must not show up as changes.
        ignore = self.aside.with_name(".gitignore")
        write_script(ignore, (read_script(ignore) or "*\n!.gitignore\n") + f"!{self.name}\n")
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


def read_script(path: Path) -> str:
    if not path.is_file():
        return ""
    if path.stat().st_size > LARGEST_FILE:
        return _A_PROGRAM
    return path.read_bytes().decode("utf-8", "surrogateescape")


def write_script(path: Path, script: str) -> None:
    write_atomically(str(path.resolve()), script.encode("utf-8", "surrogateescape"))
