"""What it adds to a verdict that the memory is the evidence for a statement in a document."""

from dataclasses import replace

from aletheia.errors import Missing, Unreadable
from aletheia.model import STALE, UNPROVABLE, UNVERIFIABLE, Pointer, Verdict
from aletheia.repo.view import View
from aletheia.text.decoding import decode


def with_statement(view: View, verdict: Verdict) -> Verdict:
    """Return the verdict with the statement's line today, and what the evidence means for it."""
    path = verdict.memory.statement_of
    try:
        line = _lines_by_id(view, path).get(verdict.id)
    except Missing:
        line = None
    except Unreadable as error:
        if verdict.memory.judged != UNPROVABLE:
            return Verdict(
                verdict.memory, STALE, (str(error),), verdict.anchors, statement=Pointer(path)
            )
        line = 0
    if line is None:
        gone = f"its statement is no longer in {path}"
        return Verdict(verdict.memory, UNVERIFIABLE, (gone,), verdict.anchors)
    verdict = replace(verdict, statement=Pointer(path, line))
    warning = f"this puts {verdict.statement} in doubt"
    if verdict.stale:
        return replace(verdict, reasons=(warning, *verdict.reasons))
    return replace(verdict, doubts=(warning, *verdict.doubts)) if verdict.doubts else verdict


def _lines_by_id(view: View, path: str) -> dict[str, int]:
    def read() -> dict[str, int]:
        # The Markdown parser is slow to load, and the cache mostly spares it.
        from aletheia.documents.markdown import parse
        from aletheia.documents.statements import statements_in

        statements = statements_in(parse(path, decode(view.tree.read(path))))
        return {statement.id: statement.line for statement in reversed(statements)}

    return view.fact(path, f"statements:{path}", read)
