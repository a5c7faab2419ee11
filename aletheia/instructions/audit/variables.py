"""Environment variables that a document tells of, and that nothing reads."""

from __future__ import annotations

import re
from collections.abc import Iterator

from aletheia.instructions.audit.losses import report_of
from aletheia.instructions.audit.references import Reference
from aletheia.instructions.audit.reports import VARIABLE, StaleReference
from aletheia.instructions.audit.sentences import WORDS, has_phrase, is_placeholder
from aletheia.instructions.audit.worktree_index import WorkTreeIndex

_VARIABLE = re.compile(r"[A-Z][A-Z\d]+(?:_[A-Z\d]+)+")
_ASSIGNED = re.compile(r"\s*(?:export +)?")


def variables_among(references: list[Reference], today: WorkTreeIndex) -> list[Reference]:
    """Return the references that are meant as environment variables, and that nothing reads."""
    variables = []
    for reference in references:
        if not _VARIABLE.fullmatch(reference.text) or is_placeholder(reference.text):
            continue
        sentence = reference.sentence
        is_its_own = re.search(rf"\$\{{?{reference.text}\b", sentence.document.text)
        if is_its_own or not sentence.is_set_in_this_project or reference.ends_in_a_wildcard:
            continue
        if _is_meant_as_one(reference) and not _may_be_read(reference.text, today):
            variables.append(reference)
    return variables


def _is_meant_as_one(reference: Reference) -> bool:
    sentence = reference.sentence
    around = (sentence.prose, *sentence.context[-2:])
    speaks_of_them = any(has_phrase(text, "environment") for text in around)
    if not sentence.is_code:
        return speaks_of_them and not reference.is_rejected
    if not reference.after.startswith("=") or not _ASSIGNED.fullmatch(reference.before):
        return False
    return speaks_of_them or sentence.passage.language in ("bash", "sh", "env", "dotenv")


def missing_variables(
    variables: list[Reference], once_used: set[str], today: WorkTreeIndex
) -> Iterator[StaleReference]:
    """Yield those that the code once read, or that start as the project's own variables do."""
    for reference in variables:
        prefix = reference.text.partition("_")[0]
        if prefix in WORDS["prefixes of others"] or today.catalogue.depends_on(prefix):
            continue
        if reference.text in once_used or _is_the_projects_prefix(prefix, today):
            yield report_of(reference, VARIABLE, reference.text, "is read nowhere in the code")


def _is_the_projects_prefix(prefix: str, today: WorkTreeIndex) -> bool:
    """Return whether the project reads other variables that start so."""
    start = prefix.encode() + b"_"
    after_a_read = rb"(?:(?<=env\.%s)|(?<=(?i:env|get|var)\([\"']%s)|(?<=environ\[[\"']%s))"
    return today.has_pattern(start + after_a_read % (start, start, start))


def _may_be_read(variable: str, today: WorkTreeIndex) -> bool:
    """Return whether code has the name, or the parts from which a settings library builds it."""
    if today.uses(variable) or today.has_in_any_spelling(variable, as_part=True):
        return True
    parts = variable.encode().split(b"_")
    for cut in range(1, len(parts)):
        start, rest = b"_".join(parts[:cut]), b"_".join(parts[cut:])
        is_a_prefix = rb"""%s(?<=["'`]%s)(?:_+["'`]|_*[{%%]|_*\$\{)""" % (start, start)
        is_a_suffix = rb"""_%s(?<=[}"']_%s)["'`]""" % (rest, rest)
        if today.has_pattern(is_a_prefix) or today.has_pattern(is_a_suffix):
            return True
        # A library that is told the prefix adds the underscore itself.
        if today.has_pattern(rb"""%s(?<=["']%s)["']""" % (start, start)) and _sets_a_prefix(today):
            return True
    return False


def _sets_a_prefix(today: WorkTreeIndex) -> bool:
    return any(map(today.own_code_with, WORDS["setters of a prefix"]))
