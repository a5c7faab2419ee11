"""Whether a statement is a fact, a rule or a decision, and which files it is for."""

from __future__ import annotations

import re

from aletheia.documents.document import CODE, ROW, Document
from aletheia.errors import AletheiaError
from aletheia.instructions.finding import home_of
from aletheia.instructions.importing.statements import WrittenStatement
from aletheia.instructions.importing.wording import (
    WORDS,
    code_spans,
    first_word,
    has_phrase,
    opens_with,
    parts_of,
)
from aletheia.model import DECISION, EVERYWHERE, FACT, RULE
from aletheia.repo.globs import choices, plain

_FILE_OF_RULES = re.compile(r"(?:^|/)(?:\.\w*rules(?:/|$)|\.\w+/(?:rules|instructions)/)|\.mdc$")


def stated_kind(statement: WrittenStatement) -> str | None:
    """Return the kind that its words or its file's type make plain, if they do."""
    if statement.origin.passage.kind == CODE and not statement.body:
        return FACT
    text = statement.text
    if has_phrase(text, "decides"):
        return DECISION
    if _type_of(statement.document) == "feedback" or has_phrase(text, "demands"):
        return RULE
    clauses = [clause for part in parts_of(text) for clause in re.split(r"[.;,!] ", part)]
    if any(map(_is_a_demand, clauses)):
        return RULE
    if any(_is_a_demand(part) or has_phrase(part, "demands") for part in statement.context[-1:]):
        return RULE
    if any(has_phrase(part, "heads decisions") for part in statement.context):
        return DECISION
    return None


def _is_a_demand(clause: str) -> bool:
    # "Never retries" tells what code does, and "never retry" what people are to do.
    describes = re.match(r"(?i)\W*(?:always|never) [a-z]+[^su\W]s\b", clause)
    return opens_with(clause, "opens a demand") and not describes


def likely_kind(statement: WrittenStatement) -> str:
    """Return the kind of a statement that does not say what it is."""
    document = statement.document
    if document.globs or _FILE_OF_RULES.search(document.path):
        return RULE
    if statement.origin.passage.kind == ROW:
        return FACT
    *labels, last_part = parts_of(statement.text) or [""]
    if labels and code_spans(last_part) == [last_part]:
        return FACT  # "Run one test: `pytest -k name`"
    if re.match(r"(?i)\W*(?:run .*`|use `[^`]+` to )", last_part):
        return FACT
    passage = statement.origin.passage
    if any(has_phrase(part, "heads rules") for part in (*passage.headings[-1:], *passage.lead_ins)):
        return RULE
    is_a_sentence = len(last_part.split()) > 2 and not statement.text.startswith("`")
    is_an_order = is_a_sentence and first_word(last_part) in WORDS["orders"]
    return RULE if is_an_order else FACT


def scopes_of(document: Document, kind: str, is_always_loaded: bool = False) -> tuple[str, ...]:
    """Return the globs of the files for which a statement of this document is delivered."""
    home = home_of(document.path)
    all_of_home = f"{home}/**" if home else EVERYWHERE
    if document.always_applies:
        return (all_of_home,)
    globs = [choice for glob in document.globs for choice in _choices(glob.text)]
    scopes = [_from_root(glob, home) or all_of_home for glob in globs if not glob.startswith("!")]
    if not scopes and ((home and kind != FACT) or (is_always_loaded and kind == RULE)):
        return (all_of_home,)
    return tuple(dict.fromkeys(scopes))


def _from_root(glob: str, home: str) -> str:
    """Return the glob as .gitignore at the root would spell it, or nothing if it fits all."""
    glob = plain(glob).removeprefix("./")
    if not glob.strip("*/."):
        return ""
    if not home or glob.startswith(f"{home}/"):
        return glob
    return f"{home}/{glob.lstrip('/')}" if "/" in glob.rstrip("/") else f"{home}/**/{glob}"


def _choices(glob: str) -> list[str]:
    """Return the glob's choices, since each may start in another folder."""
    try:
        return choices(glob)
    except AletheiaError:
        return [re.sub(r"\{.*\}", "*", glob)]


def _type_of(document: Document) -> str:
    """Return the `type` of one of Claude Code's memories, which may stand under `metadata`."""
    settings = document.front_matter
    metadata = settings.get("metadata")
    nested = metadata.get("type") if isinstance(metadata, dict) else None
    return str(settings.get("type") or nested or "").lower()
