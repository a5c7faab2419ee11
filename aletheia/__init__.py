"""Memory for coding agents that checks itself against the code.

The names in `__all__` are the public API; every module of the package is private.
"""

__version__ = "0.3.0"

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

TYPE_CHECKING = False
if TYPE_CHECKING:
    from aletheia.codemap.mapper import CodeMap as CodeMap
    from aletheia.errors import AletheiaError as AletheiaError
    from aletheia.errors import Conflict as Conflict
    from aletheia.errors import NoStore as NoStore
    from aletheia.history.change import Impact as Impact
    from aletheia.history.lethe import Fate as Fate
    from aletheia.history.why import Explanation as Explanation
    from aletheia.instructions.answers import Answer as Answer
    from aletheia.instructions.audit import Audit as Audit
    from aletheia.instructions.importing import Import as Import
    from aletheia.instructions.judging import Queue as Queue
    from aletheia.memory.draft import Draft as Draft
    from aletheia.memory.listing import Stats as Stats
    from aletheia.memory.overview import Overview as Overview
    from aletheia.memory.recall import Recall as Recall
    from aletheia.memory.repair import Repair as Repair
    from aletheia.memory.review import Concern as Concern
    from aletheia.model import Memory as Memory
    from aletheia.model import Pointer as Pointer
    from aletheia.model import Saved as Saved
    from aletheia.model import Verdict as Verdict
    from aletheia.project import Project as Project
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        # On demand, because the hook imports this package before every prompt.
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'aletheia' has no attribute {name!r}")
        return getattr(import_module(f"aletheia.{_HOMES[name]}"), name)
