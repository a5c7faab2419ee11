"""`exists:PATH` holds while the file or folder is there."""

from dataclasses import replace

from aletheia.anchors.anchor import Anchor, Broken, CheckResult, Evidence, Relocator
from aletheia.claims.paths import names_old_place
from aletheia.errors import AletheiaError
from aletheia.model import EXISTENCE, Pointer
from aletheia.repo.tree import SPECIAL


class Exists(Anchor):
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
