"""The `git` command, run so that it reads no input, reaches no network and starts nothing else."""

import os
from collections.abc import Iterable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import IO

from aletheia.errors import GitError
from aletheia.repo.paths import find_top

_COMMAND = (
    "git",
    *("-c", "core.quotepath=false"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "log.showSignature=false"),
    *("-c", "color.ui=false"),
)
_SETTINGS = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # for versions that do not know the line above
    "GIT_LFS_SKIP_SMUDGE": "1",
    "LC_ALL": "C",
}
# Git sets these for its hooks, and they are wrong anywhere but at the top of that work tree.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_LITERAL_PATHSPECS")


class Git:
    """Runs git in a project's root, which may be a subfolder of the work tree or in none."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.top = find_top(root)
        self.in_repository = self.top is not None

    @property
    def prefix(self) -> str:
        """The root's path from the top of the work tree: empty, or ending in `/`."""
        relative = os.path.relpath(self.root, self.top or self.root).replace(os.sep, "/")
        return "" if relative == "." else relative + "/"

    def require_top(self) -> str:
        if self.top is None:
            raise GitError(f"{self.root} is not in a git repository, and this needs git's history")
        return self.top

    def run(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        """Return git's output. Raise GitError unless its exit status is among `ok`."""
        with self._start(arguments, PIPE) as process:
            output, complaint = process.communicate(stdin)
        if process.returncode not in ok:
            raise GitError(f"git {arguments[0]} failed: {_cause(complaint)}")
        return output

    def _start(self, arguments: Iterable[str], stderr: int, **more: str) -> Popen[bytes]:
        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        if index := self.index_being_committed():
            environment["GIT_INDEX_FILE"] = index
        environment |= _SETTINGS | more
        command = [*_COMMAND, "-C", self.root, *arguments]
        try:
            return Popen(command, env=environment, stdin=PIPE, stdout=PIPE, stderr=stderr)
        except OSError as error:
            raise GitError(f"cannot run git: {error.strerror}; install it or mend PATH") from error

    def settings(self, pattern: str, *options: str) -> dict[str, str]:
        """Return the configuration's values for the keys that match a regular expression."""
        entries = self.fields("config", *options, "-z", "--get-regexp", pattern, ok=(0, 1))
        return {key: value for key, _, value in (entry.partition("\n") for entry in entries)}

    def text(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self.run(*arguments, ok=ok)).strip()

    def fields(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        """Return the NUL-terminated fields of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments, stdin=stdin, ok=ok)).split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        """Return the id of the commit that `revision` names, if it names one."""
        lookup = ("rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}")
        return self.text(*lookup, ok=(0, 1)) or None

    @property
    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def ignored(self, paths: Iterable[str], *, tracked_too: bool = False) -> set[str]:
        """Return those of the paths that git ignores, or would if they were not tracked."""
        # After `./`, a colon is no sign of a special pathspec.
        asked = b"".join(os.fsencode(f"./{path}\0") for path in paths)
        if not asked or not self.in_repository:
            return set()
        options = ["--no-index"] if tracked_too else []
        answer = self.fields("check-ignore", "-z", "--stdin", *options, stdin=asked, ok=(0, 1))
        return {path.removeprefix("./") for path in answer}

    def attributes(self, paths: Iterable[str], *names: str) -> dict[str, dict[str, str]]:
        """Return each path's value of each attribute, or `set`, `unset` or `unspecified`."""
        asked = b"".join(os.fsencode(path) + b"\0" for path in paths)
        fields = self.fields("check-attr", "-z", "--stdin", *names, stdin=asked)
        values: dict[str, dict[str, str]] = {}
        for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            values.setdefault(path, {})[name] = value
        return values

    def index_being_committed(self) -> str | None:
        """Return the temporary index of a `git commit -a`, which only the environment names."""
        top, named = self.require_top(), os.environ.get("GIT_INDEX_FILE")
        if named and find_top(os.path.realpath(".")) == top:
            return os.path.abspath(named)
        return None


def _cause(stderr: bytes) -> str:
    """Return the line of git's complaint that says why it failed."""
    lines = stderr.decode(errors="replace").splitlines()
    fatal = (line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: "))
    return next(fatal, lines[0] if lines else "no reason given")


class Conversation:
    """One git process that answers request after request. It starts when it is needed."""

    def __init__(self, git: Git, *arguments: str) -> None:
        self._git = git
        self._arguments = arguments
        self._process: Popen[bytes] | None = None

    def ask(self, request: bytes) -> IO[bytes]:
        """Send a request, and return the stream from which to read the answer."""
        if self._process is None or self._process.poll() is not None:
            self._process = self._git._start(self._arguments, DEVNULL, GIT_FLUSH="1")
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(request)
        self._process.stdin.flush()
        return self._process.stdout

    def end(self) -> None:
        if self._process is not None:
            # Not `communicate`, since the garbage collector may have closed the pipes already.
            for pipe in filter(None, (self._process.stdin, self._process.stdout)):
                with suppress(BrokenPipeError):
                    pipe.close()
            self._process.wait()
            self._process = None

    __del__ = end
