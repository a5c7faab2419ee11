"""`missing:GLOB` holds while no file or folder fits the glob."""

from aletheia.anchors.anchor import Anchor, Broken, CheckResult, Evidence, Relocator
from aletheia.anchors.kinds.absent import Absent
from aletheia.errors import Missing
from aletheia.model import EXISTENCE
from aletheia.repo import globs


class NoFile(Anchor):
    kind = "missing"
    form = "missing:GLOB"
    is_glob = True
    basis = EXISTENCE

    @classmethod
    def parse_path(cls, text: str, root: str | None) -> str:
        return Absent.parse_path(text, root)

    def check(self, evidence: Evidence) -> CheckResult:
        tree = evidence.view.tree
        # The path itself is tried too, since git lists no ignored file.
        for path in [self.path.lstrip("/"), *globs.select(self.path, tree.files())]:
            try:
                tree.resolve(path)
            except Missing:
                continue
            raise Broken(f"{path} exists")
        return CheckResult([])

    def relocated(self, relocator: Relocator) -> list[Anchor]:
        return [self]
