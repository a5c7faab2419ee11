"""Memory for coding agents that checks itself against the code.

The names in `__all__` are the public API; every module of the package is private.
"""

__version__ = "0.2.0"

_HOMES = {
    "Project": "project",
    "CodeMap": "codemap.mapper",
    "Stats": "memory.stats",
    "Draft": "memory.draft",
    "Recall": "memory.recall",
    "Audit": "audit",
    "Import": "importing",
    "Impact": "history.affected",
    "Fate": "history.archive_stale",
    "Repair": "upkeep.repair",
    "Explanation": "history.why",
    "Overview": "overview",
    "Concern": "upkeep.review",
    "Memory": "model",
    "Pointer": "model",
    "Saved": "model",
    "Verdict": "model",
    "AletheiaError": "errors",
    "Conflict": "errors",
    "NoStore": "errors",
}
__all__ = [
    "AletheiaError",
    "Audit",
    "CodeMap",
    "Concern",
    "Conflict",
    "Draft",
    "Explanation",
    "Fate",
    "Impact",
    "Import",
    "Memory",
    "NoStore",
    "Overview",
    "Pointer",
    "Project",
    "Recall",
    "Repair",
    "Saved",
    "Stats",
    "Verdict",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from aletheia.audit import Audit
    from aletheia.codemap.mapper import CodeMap
    from aletheia.errors import AletheiaError, Conflict, NoStore
    from aletheia.history.affected import Impact
    from aletheia.history.archive_stale import Fate
    from aletheia.history.why import Explanation
    from aletheia.importing import Import
    from aletheia.memory.draft import Draft
    from aletheia.memory.recall import Recall
    from aletheia.memory.stats import Stats
    from aletheia.model import Memory, Pointer, Saved, Verdict
    from aletheia.overview import Overview
    from aletheia.project import Project
    from aletheia.upkeep.repair import Repair
    from aletheia.upkeep.review import Concern
else:

    def __getattr__(name):
        # On demand, because the hook imports this package before every prompt.
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'aletheia' has no attribute {name!r}")
        return getattr(import_module(f"aletheia.{_HOMES[name]}"), name)
