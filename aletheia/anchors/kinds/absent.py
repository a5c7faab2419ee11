"""The anchors that say that something is not there."""

from contextlib import suppress
from dataclasses import replace
from typing import Self

from aletheia.anchors import baseline, matches
from aletheia.anchors.anchor import Anchor, Broken, CheckResult, Evidence, Forbidden, Relocator
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError, Missing, Withheld
from aletheia.model import EXISTENCE, RULE, Pointer
from aletheia.repo import globs, roles
from aletheia.repo.paths import normalise
from aletheia.text.display import listed, plural


class Absent(Anchor):
    """`absent:GLOB::REGEX` holds while some file fits the glob, and none of them matches.

    In a rule, the matches that its baseline excuses do not count.
    """

    kind = "absent"
    form = "absent:GLOB::REGEX"
    is_glob = True
    is_ban = True

    @classmethod
    def parse_path(cls, text: str, root: str | None) -> str:
        """Read a glob. As in .gitignore, `*.py` fits at any depth and `/*.py` only at the root."""
        glob = globs.plain(text)
        try:
            path = normalise(glob, root)
        except AletheiaError:
            if not glob.startswith("/"):
                raise
            path = normalise(glob[1:])
        is_tied = "/" in glob.rstrip("/")
        return f"/{path}" if is_tied and "/" not in path and path != "." else path

    def check(self, evidence: Evidence) -> CheckResult:
        view = evidence.view
        paths = globs.files_fitting(view, self.path)
        if not paths:
            reason = f"no file fits {self.path}"
            raise Broken(reason, refusal=f"{reason}; to say that, write missing:{self.path}")
        try:
            self._search(evidence, paths)
        except Withheld:
            # A match in another file still counts, and nobody means a picture by a pattern.
            withheld = {}
            for path in paths:
                try:
                    view.tree.content_id(path)
                except Withheld as error:
                    withheld[path] = error
            self._search(evidence, [path for path in paths if path not in withheld])
            for path in sorted(withheld):
                if not roles.is_media(path):
                    raise withheld[path] from None
        return CheckResult([])

    def _search(self, evidence: Evidence, paths: list[str]) -> None:
        view = evidence.view
        if evidence.memory.kind == RULE:
            present = baseline.violations(view, paths, self.pattern)
            if new := baseline.beyond(view, paths, present, evidence.memory.baseline):
                raise Forbidden(f"the code breaks this rule at {listed(list(map(str, new)))}", new)
        elif offenders := matches.files_matching(view, paths, self.pattern):
            first = matches.in_file(view, offenders[0], self.pattern) or Pointer(offenders[0])
            others = f" and in {plural(len(offenders) - 1, 'other file')}" if offenders[1:] else ""
            raise Forbidden(f"`{self.pattern}` should be absent but is at {first}{others}")

    def as_meant(self, symbols: Symbols) -> Self:
        paths = globs.files_fitting(symbols.view, self.path)
        matches.refuse_misspelt(symbols.view, paths, self.pattern)
        return self

    def suspects(self, symbols: Symbols) -> list[Pointer]:
        """Return the first match in each file that has what it forbids."""
        view = symbols.view
        try:
            fitting = globs.files_fitting(view, self.path)
            offenders = matches.files_matching(view, fitting, self.pattern)
        except AletheiaError:
            return []
        return [matches.in_file(view, path, self.pattern) or Pointer(path) for path in offenders]

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        """Keep what it forbade forbidden in the code that has left its reach."""
        try:
            self.check(relocator.evidence)
            glob = self.path
        except AletheiaError:
            glob = relocator.glob_today(self.path)
        anchors: list[Anchor] = [replace(self, path=glob)]
        for old, new in relocator.places.items():
            if globs.select(self.path, [old.path]) and not globs.select(glob, [new.path]):
                anchors.append(replace(self, path=new.path))
        return anchors


class NoFile(Anchor):
    """`missing:GLOB` holds while no file or folder fits the glob."""

    kind = "missing"
    form = "missing:GLOB"
    is_glob = True
    basis = EXISTENCE
    is_kept_in_repair = True

    @classmethod
    def parse_path(cls, text: str, root: str | None) -> str:
        return Absent.parse_path(text, root)

    def check(self, evidence: Evidence) -> CheckResult:
        tree = evidence.view.tree
        # The path itself is tried too, since git lists no ignored file.
        for path in [self.path.lstrip("/"), *globs.select(self.path, tree.files())]:
            with suppress(Missing):
                tree.resolve(path)
                raise Broken(f"{path} exists")
        return CheckResult([])
