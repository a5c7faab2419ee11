"""Memory for coding agents that checks itself against the code.

The names in `__all__` are the public API; every module of the package is private.
"""

__version__ = "0.2.0"

_HOMES = {
    "Project": "project",
    "CodeMap": "codemap.mapper",
    "Stats": "memory.listing",
    "Draft": "memory.draft",
    "Recall": "memory.recall",
    "Audit": "instructions.audit",
    "Queue": "instructions.judging",
    "Answer": "instructions.answers",
    "Import": "instructions.importing",
    "Impact": "history.change",
    "Fate": "history.lethe",
    "Repair": "memory.repair",
    "Explanation": "history.why",
    "Overview": "memory.overview",
    "Concern": "memory.review",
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
    "Answer",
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
    "Queue",
    "Recall",
    "Repair",
    "Saved",
    "Stats",
    "Verdict",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from aletheia.codemap.mapper import CodeMap
    from aletheia.errors import AletheiaError, Conflict, NoStore
    from aletheia.history.change import Impact
    from aletheia.history.lethe import Fate
    from aletheia.history.why import Explanation
    from aletheia.instructions.answers import Answer
    from aletheia.instructions.audit import Audit
    from aletheia.instructions.importing import Import
    from aletheia.instructions.judging import Queue
    from aletheia.memory.draft import Draft
    from aletheia.memory.listing import Stats
    from aletheia.memory.overview import Overview
    from aletheia.memory.recall import Recall
    from aletheia.memory.repair import Repair
    from aletheia.memory.review import Concern
    from aletheia.model import Memory, Pointer, Saved, Verdict
    from aletheia.project import Project
else:

    def __getattr__(name):
        # On demand, because the hook imports this package before every prompt.
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'aletheia' has no attribute {name!r}")
        return getattr(import_module(f"aletheia.{_HOMES[name]}"), name)
