"""`file:PATH` holds while the file's content is unchanged."""

import hashlib
from dataclasses import replace
from typing import Self

from aletheia.anchors.anchor import Anchor, Broken, CheckResult, Evidence
from aletheia.code.symbols import Symbols
from aletheia.model import Pointer
from aletheia.repo.view import View
from aletheia.text.decoding import is_binary


class File(Anchor):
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
