"""The anchors that rest on a whole file."""

import hashlib
from dataclasses import replace
from typing import Self

from aletheia.anchors.anchor import Anchor, Broken, CheckResult, Evidence, Relocator
from aletheia.claims.paths import names_old_place
from aletheia.code.symbols import Symbols
from aletheia.errors import AletheiaError
from aletheia.model import EXISTENCE, Pointer
from aletheia.repo.tree import SPECIAL
from aletheia.repo.view import View
from aletheia.text.decoding import is_binary


class File(Anchor):
    """`file:PATH` holds while the file's content is unchanged."""

    kind = "file"
    form = "file:PATH"
    has_seal = True
    reseal_accepts_change = True

    def check(self, evidence: Evidence) -> CheckResult:
        today = file_seal(evidence.view, self.path)
        self.require_seal(evidence.memory)
        if not today.startswith(self.seal):
            raise Broken(f"{self.path} has changed")
        return CheckResult([Pointer(self.path)])

    def sealed(self, symbols: Symbols) -> Self:
        return replace(self, seal=file_seal(symbols.view, self.path))


def file_seal(view: View, path: str) -> str:
    """Return the SHA-256 of the content, in which a text file's CRLF counts as LF."""

    def digest() -> str:
        data = view.tree.read(path)
        return hashlib.sha256(data if is_binary(data) else data.replace(b"\r\n", b"\n")).hexdigest()

    return view.fact(path, "sha256", digest)


class Exists(Anchor):
    """`exists:PATH` holds while the file or folder is there."""

    kind = "exists"
    form = "exists:PATH"
    basis = EXISTENCE

    def check(self, evidence: Evidence) -> CheckResult:
        tree = evidence.view.tree
        if tree.kind(tree.resolve(self.path)) == SPECIAL:
            raise Broken(f"{self.path} is a pipe, socket or device, not a regular file")
        return CheckResult([Pointer(self.path)])

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        try:
            return super().relocated(relocator)
        except AletheiaError:
            # The claim may name the file only as the home of declarations that have a new one.
            homes = {new.path for old, new in relocator.places.items() if old.path == self.path}
            if len(homes) != 1:
                raise
            [home] = homes
            if not names_old_place(relocator.evidence.memory.claim, self.path, home):
                raise
            return [replace(self, path=home)]
